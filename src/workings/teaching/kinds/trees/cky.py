"""Charts of constituents."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from random import Random
from typing import Annotated, Any

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.model import Card
from workings.explain.expression import Operator
from workings.explain.steps import Cell, Formula, Note, Omitted, Place, Section, Step, Table, expressions_in
from workings.grammar.entries import BEST, Entries, counted_rules
from workings.grammar.explanation import explain_parse
from workings.grammar.forest import Node
from workings.grammar.formats.brackets import parse_brackets
from workings.grammar.model import Grammar
from workings.grammar.parse import Parse
from workings.grammar.search import Search
from workings.grammar.transforms import TOP
from workings.grammar.tree import Tree
from workings.teaching.kinds.phrases import in_full
from workings.teaching.kinds.trees.sample_sentences import draw_scene
from workings.teaching.kinds.trees.typed_grammars import (
    drawn_grammar,
    grammar_in_words,
    read_grammar,
    with_new_probabilities,
)
from workings.teaching.problems.problem import Misconception, Problem, Solution, Text, about

_MOST_TIES = 200
_LONGEST_SENTENCE, _LONGEST_FILLED_IN = 20, 8
_MOST_STEPS, _MOST_UNARY_RULES = 30_000, 100


def _parents_of(*ways: str) -> tuple[str, ...]:
    return tuple(sorted((way.partition(" →")[0] for way in ways), key=str.casefold))


_symbols_built_by = Operator("symbols built by", _parents_of)


class Cky(Problem):
    """Parse the sentence with CKY. Count its parses, and find the best one and the sum over all."""

    asks, worth = ("tree", "probability", "parses", "inside"), 8
    grammar: str | None = about("rules in NLTK's notation; those of a symbol may add up to less than 1", None)
    trees: list[str] = about("in place of rules: bracketed trees, whose rules are counted", [])
    parents: Annotated[int, Field(ge=0, le=5)] | None = about(
        "with trees: mark each label, tags too, with so many ancestors", None
    )
    sentence: Text = about("words parted by spaces")

    @property
    def _words(self) -> list[str]:
        return self.sentence.split()

    @cached_property
    def _treebank(self) -> list[Tree]:
        return [tree for text in self.trees for tree in parse_brackets(text.splitlines(), "trees")]

    @cached_property
    def _model(self) -> Grammar:
        if (self.grammar is None) == (not self.trees):
            raise UsageError("grammar, trees: exactly one of them is needed", "Give rules, or bracketed trees.")
        if self.grammar is not None:
            return Grammar(Search.written(*read_grammar(self.grammar)), None, Card({"algorithm": "written"}))
        return Grammar.from_trees(self._treebank, parents=self.parents or 0)

    @cached_property
    def _entries(self) -> Entries:
        return Entries(self._model.search, self._model.search.forest(self._words))

    @cached_property
    def _parse(self) -> Parse:
        return self._model.parse(self._words, _MOST_TIES)

    @property
    def _ties(self) -> list[str]:
        return [str(tree) for tree, probability, _ in self._parse.others if probability == self._parse.probability]

    @property
    def _is_weighted(self) -> bool:
        return self._model.search.pcfg.is_weighted

    @property
    def _has_grid(self) -> bool:
        return 1 < len(self._words) <= _LONGEST_FILLED_IN and self._entries.is_small

    def solve(self) -> Solution:
        self._require_small()
        search = self._model.search
        (_, answer, steps, best), sums = explain_parse(
            search, replace(self._parse, others=[]), set(), with_counts=False
        )
        conclusion = {"parses": sums["parses"], "tree": best.get("tree")}
        if "inside" in sums:
            conclusion |= {"probability": best.get("probability", sums["inside"]), "inside": sums["inside"]}
        if self.trees:
            conclusion["rules"], counting = counted_rules(search)
            steps = [Section("The rules, by relative frequency", counting, True), *steps]
        grid = None
        if self._has_grid:
            formulas = {item.name: item for item in expressions_in(steps) if isinstance(item, Formula)}
            if not self._is_weighted:
                grid = self._chart_of_symbols(formulas)
                steps = [*steps, Omitted("", [grid])]
            else:
                grid = self._chart_of_probabilities(formulas)
                top = self._entries.name(BEST.name, self._entries.forest.root)
                conclusion["probability"] = formulas.get(top, conclusion["probability"])
        return Solution(conclusion, steps, grid if grid and grid.formulas() else None, {"tree": self._ties}, answer)

    def _require_small(self) -> None:
        pcfg, words = self._model.search.pcfg, len(self._words)
        if not 0 < words <= _LONGEST_SENTENCE:
            raise UsageError(f"sentence: it has {words} words", f"Give one of 1 to {_LONGEST_SENTENCE} words.")
        steps = len(pcfg.binary) * math.comb(words + 1, 3) + len(pcfg.unary) ** 2 * math.comb(words + 1, 2)
        if steps > _MOST_STEPS or len(pcfg.unary) > _MOST_UNARY_RULES:
            cure = "Give fewer rules or words, or use `workings grammar explain`."
            raise UsageError(f"this chart takes over {_MOST_STEPS:,} steps, too many to work in exact numbers", cure)

    def _nodes(self, start: int, end: int) -> list[Node]:
        """Those of the grammar's own symbols, without the ones through which long rules are built."""
        visible = self._model.search.pcfg.visible
        return [node for node, _ in self._entries.forest.cell(start, end) if node.symbol < visible]

    def _spans(self) -> Iterator[tuple[int, int]]:
        return combinations(range(len(self._words) + 1), 2)

    def _end_columns(self) -> list[str]:
        return [f"to {end} ({word})" for end, word in enumerate(self._words, 1)]

    def _chart_of_probabilities(self, formulas: Mapping[str, Formula]) -> Table:
        """The usual triangle, with a row for each symbol at each start."""
        entries, rows = self._entries, dict[str, list[Cell]]()
        for start, end in self._spans():
            for node in self._nodes(start, end):
                name = f"{entries.symbol(node)} from {start}"
                row = rows.setdefault(name, [name, *[None] * len(self._words)])
                row[end] = formulas[entries.name(BEST.name, node)]
        caption = "The chart: the probability of each symbol's best tree over each span"
        return Table(caption, ["symbol", *self._end_columns()], list(rows.values()))

    def _chart_of_symbols(self, formulas: Mapping[str, Formula]) -> Table:
        rows: list[list[Cell]] = [[f"from {start}", *[None] * len(self._words)] for start in range(len(self._words))]
        for start, end in self._spans():
            ways = (formulas[self._entries.name("way", node)] for node in self._nodes(start, end))
            rows[start][end] = Formula(f"symbols({start}, {end})", _symbols_built_by(*ways))
        caption = "The chart: the symbols over each span, in alphabetical order, or “none”"
        return Table(caption, ["span", *self._end_columns()], rows, order="spans")

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        """With one tree the sum is that tree's probability, and among very many trees not all that tie are known."""
        parses = results["parses"]
        is_wanted = {
            "tree": parses and len(self._ties) < _MOST_TIES - 1,
            "probability": self._is_weighted and parses,
            "parses": True,
            "inside": self._is_weighted and parses > 1,
        }
        return self.ask or [name for name in self.asks if is_wanted[name]]

    def statement(self) -> list[Step]:
        search = self._model.search
        steps = self._treebank_in_words() if self.trees else grammar_in_words(search.start, search.pcfg.rules)
        task = f"Parse {in_full(' '.join(self._words))} with the CKY algorithm."
        if self._has_grid:
            task += " Positions lie between the words, so the first word spans from 0 to 1."
        return [*steps, Note(f"{task} Write a tree in brackets, as in (X (Y word) (Z word)).")]

    def _treebank_in_words(self) -> list[Step]:
        sentences = ["Estimate a probabilistic context-free grammar from these trees, by relative frequency."]
        if self.parents:
            marks = "its parent's, as in NP^S"
            if self.parents > 1:
                marks = f"those of its {self.parents} nearest ancestors, as in NP^VP^S"
            sentences.append(
                f"First mark each label, those over single words too, with {marks}. "
                "Give the parse tree without these marks."
            )
        if self._model.search.start == TOP:
            sentences.append(f"The start symbol is {TOP}, which stands above each tree's top label and is not written.")
        return [Note(" ".join(sentences)), Table("", (), [[str(tree.cleaned())] for tree in self._treebank])]

    def label(self, name: str, key: Any = "") -> str:
        best = "any one of the most probable trees" if self._ties else "the most probable tree"
        return {
            "tree": best if self._is_weighted else "a parse tree",
            "probability": "the probability of the most probable tree",
            "parses": "the number of parse trees",
            "inside": "the probability of the sentence, summed over all its trees",
            "rules": "the rules, each with its probability",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, end = place
        heading = table.values()[row][0]
        return (
            f"the probability of the best {heading} to {end}"
            if self._is_weighted
            else f"the symbols {heading} to {end}"
        )

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        result = solution.result
        if not self._is_weighted or result["parses"] <= 1:
            return
        sums = self._model.search.pcfg.sums(self._words, "inside")
        cells = {self._entries.name(BEST.name, node): sums.score(node) for node in sums.nodes()}
        remark = "The ways to build a symbol are added up, but the best tree takes only the largest."
        yield Misconception(remark, {"probability": result["inside"]}, cells)
        remark = "That is the best tree alone. The sentence's probability is the sum over all its trees."
        yield Misconception(remark, {"inside": result["probability"]})

    def varied(self, random: Random) -> dict[str, Any]:
        """New probabilities where the rules have any written, and otherwise another sentence that is about as long."""
        search = self._model.search
        if self.grammar and self._is_weighted:
            return {"grammar": with_new_probabilities(search.start, search.pcfg.rules, random)}
        drawn = self._model.sample(40, seed=random.getrandbits(30), max_words=len(self._words) + 1)
        return {"sentence": min(drawn, key=lambda text: abs(len(text.split()) - len(self._words)))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The prepositional phrase can attach to the verb or to the noun, and no tree ties with the best."""
        scene = draw_scene(random)
        sides = {
            "S": ["NP VP"],
            "VP": ["V NP", "VP PP", "V NP PP"][: random.randint(2, 3)],
            "NP": ["NP PP", f"'{scene.subject}'", f"'{scene.object}'", f"'{scene.noun}'"],
            "PP": ["P NP"],
            "V": [f"'{scene.verb}'"],
            "P": [f"'{scene.preposition}'", "'beside'"],
        }
        sentence = f"{scene.subject} {scene.verb} {scene.object} {scene.preposition} {scene.noun}"
        while True:
            grammar = drawn_grammar(sides, random)
            if not Cky.model_validate({"kind": "cky", "grammar": grammar, "sentence": sentence})._ties:
                return {"grammar": grammar, "sentence": sentence}
