"""The working of a parse: the tree, what decided it, the chart, and the sums over all trees."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from workings.core.sizes import counted
from workings.explain.expression import (
    Expression,
    Given,
    Operator,
    Reference,
    below,
    least,
    length,
    log10,
    most,
    product,
    total,
)
from workings.explain.steps import Cell, Formula, Note, Omitted, Section, Step, Table, expressions_in, premise
from workings.explain.values import quote, show, show_with_decimal
from workings.grammar import latent_working, signs, sums_working
from workings.grammar.algorithms.latent.grammar import PosteriorChart
from workings.grammar.chart_working import BestChart
from workings.grammar.entries import LOG_BEST, Entries, Way
from workings.grammar.forest import Derivation, derivations
from workings.grammar.parse import Parse, Scored, fewest_pieces, pieced_tree, whole_tree
from workings.grammar.pcfg import Chart
from workings.grammar.search import LONGEST_SENTENCE, Search, in_parts
from workings.grammar.transforms import restored
from workings.grammar.tree import Tree
from workings.treebank.explanation import Explained

_MOST_OTHERS_DRAWN = 20


class Worked(NamedTuple):
    """`sums` has those of `inside` and `parses` that are worked out."""

    explained: Explained
    sums: dict[str, Formula]


class _Brackets(str):
    """A tree as it stands in a result. It keeps the `tree`, so that a larger one can be made from it."""

    tree: Tree


def _brackets(tree: Any) -> _Brackets:
    text = _Brackets(tree)
    text.tree = tree
    return text


def _subtrees(ways: Sequence[Way]) -> list[Tree | str]:
    """From the ways of one or more trees, each before those of its children."""
    built: list[list[Tree | str]] = []
    for way in reversed(ways):
        children = [part for _ in range(way.subtrees) for part in built.pop()] or [way.word]
        built.append(restored(way, children, {way: way.labels}))
    return [part for parts in reversed(built) for part in parts]


def _follow(has_outer: bool, *ways: Way) -> str:
    return _brackets(whole_tree(_subtrees(ways), has_outer))


def _follow_pieces(start: str, has_outer: bool, *ways: Way) -> str:
    return _brackets(pieced_tree(_subtrees(ways), start, has_outer))


def _join(start: str, has_outer: bool, *parts: _Brackets) -> str:
    return _brackets(pieced_tree([part.tree for part in parts], start, has_outer))


def _without(words: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    left_out = set(known)
    return tuple(word for word in words if word not in left_out)


_tree_of, _pieces_of = Operator("tree of", _follow), Operator("pieces of", _follow_pieces)
_joined, _all_but = Operator("joined", _join), Operator("all but", _without)


def explain_parses(search: Search, parses: Iterable[Parse], stated: set[Reference] | None = None) -> list[Explained]:
    stated = set() if stated is None else stated
    return [explain_parse(search, parse, stated).explained for parse in parses]


def explain_parse(search: Search, parse: Parse, stated: set[Reference], *, with_counts: bool = True) -> Worked:
    """`stated` has the weights that earlier sentences gave, and gains this one's. `with_counts` shows their counts."""
    text = " ".join(parse.words)
    if len(parse.words) > LONGEST_SENTENCE:
        return Worked(Explained(text, *_too_long(search, parse, stated)), {})
    working = _ParseWorking(search, parse, stated, with_counts)
    return Worked(Explained(text, working.answer, working.steps, working.conclusion), working.sums)


class _ParseWorking:
    """Of a sentence that fits one chart."""

    def __init__(self, search: Search, parse: Parse, stated: set[Reference], with_counts: bool) -> None:
        self._with_counts = with_counts
        self.search, self.parse, self.forest = search, parse, search.forest(parse.words)
        self.entries = Entries(search, self.forest)
        self.conclusion: dict[str, Any] = {}
        self.sums: dict[str, Formula] = {}
        self._unseen: list[Step] = []
        if parse.tree is None:
            self.answer, self.steps = parse.failure, self._no_parse()
        elif parse.pieced:
            self.answer = "The grammar has no tree for the whole sentence, so this one is pieced together."
            self.steps = [parse.tree.drawing(), *self._pieced()]
        else:
            best, *others = islice(derivations(self.forest, self.forest.root), 1 + len(parse.others))
            chart = BestChart(self.entries, best)
            self.steps = [parse.tree.drawing(), *self._parsed(chart, parse.tree, others)]
            self.answer = self._answer(chart)
            if chart.has_tie:
                self.answer += " Another ties with it."
        key = signs.key(self.entries.symbols, search.all_origins, is_latent=isinstance(self.forest, PosteriorChart))
        self.steps += [Omitted("", [*self._weights_to_state(stated), *self._unseen]), key]

    def _weights_to_state(self, stated: set[Reference]) -> list[Formula]:
        """Each that the steps use stands once in a text's working."""
        used = set[Expression]()
        for item in expressions_in([*self.steps, *self._unseen]):
            used.update(item.references() if isinstance(item, Formula) else [item])
        new = {name: weight for name, weight in self.entries.weights.items() if name in used and name not in stated}
        stated.update(new)
        return list(new.values())

    def _answer(self, chart: BestChart) -> str:
        parse, parses = self.parse, self.sums.get("parses")
        which = "The best tree"
        if parses and parses.value == 1:
            which = "The only tree"
        elif parses:
            which = f"The best of {'endlessly many' if parses.value == math.inf else show(parses.value)} trees"
        if parse.log10_probability is None:
            return f"{which} has {counted(chart.scores[self.forest.root].value, 'rule')}."
        chance = show_with_decimal(parse.probability) if parse.probability else f"10^{show(parse.log10_probability)}"
        if isinstance(self.forest, PosteriorChart):
            which = "The tree whose rules have the highest product of posteriors"
        return f"{which} has probability {chance}."

    def _parsed(self, chart: BestChart, tree: Tree, others: Sequence[Derivation]) -> list[Step]:
        forest, best = self.forest, chart.best
        scored = Scored(tree, self.parse.probability, self.parse.log10_probability)
        self.conclusion = self._tree("tree", best, [chart.choices[node] for node, _ in best], scored)
        steps: list[Step] = [*self._fallback(), chart.rules_table("The best tree's rules"), *self._counts(best)]
        if probability := self.conclusion.get("probability"):
            is_in_logs = isinstance(forest, PosteriorChart) or chart.lines.measure is LOG_BEST
            steps.append(self.conclusion["log10_probability"] if is_in_logs and not probability.value else probability)
        if others:
            steps += self._next_best(others)
        steps.append(Section("The chart", chart.steps(), True))
        if isinstance(forest, PosteriorChart):
            return [*steps, Section("All the trees that pruning left", self._latent_sums(forest), True)]
        if isinstance(forest, Chart) and forest.is_guessing:
            return steps
        if self.search.pcfg.is_weighted and chart.lines.measure is not LOG_BEST:
            self.sums["inside"], summed = sums_working.sum_of_trees(self.entries, best)
            share = Formula("the best tree's share", self.conclusion["probability"] / self.sums["inside"])
            summed += [share] if self.sums["inside"].value < math.inf else []
            steps.append(Section("The sum over all trees", summed, True))
        self.sums["parses"], counting = sums_working.number_of_trees(self.entries, best)
        return [*steps, Section("The number of trees searched", counting, True)]

    def _fallback(self) -> list[Step]:
        if isinstance(self.forest, Chart) and self.forest.is_guessing:
            return [Note("No tree has the tags that these words had in training, so every word's tags are guessed.")]
        if isinstance(self.forest, Chart) and self.search.latent:
            return [Note("Pruning left no tree, so this is the best one of the same rules without subcategories.")]
        return []

    def _tree(self, name: str, derivation: Derivation, ways: Sequence[Any], found: Scored) -> dict[str, Any]:
        """The formulas of a Scored."""
        formulas = {"tree": Formula(name, _tree_of(self.search.has_outer, *ways), _brackets(found.tree))}
        if isinstance(self.forest, PosteriorChart):
            logarithm, vectors = latent_working.log10_probability(
                self.entries, self.forest, derivation, name, found.log10_probability
            )
            probability = Formula(f"P({name}), over its subcategories", 10**logarithm, found.probability)
            formulas |= {"probability": probability, "log10_probability": logarithm}
            self._unseen += vectors
        elif self.search.pcfg.is_weighted:
            weights = [weight for node, edge in derivation if (weight := self.entries.weight(node, edge))]
            formulas["probability"] = Formula(f"P({name})", product(weights), found.probability)
            logarithms = total(map(log10, weights))
            formulas["log10_probability"] = Formula(f"log10 P({name})", logarithms, found.log10_probability)
        self._unseen += formulas.values()
        return formulas

    def _counts(self, derivation: Derivation) -> list[Step]:
        """Where the probabilities of a plain grammar's tree come from."""
        if not (self._with_counts and self.search.rule_counts) or isinstance(self.forest, PosteriorChart):
            return []
        weights = {weight.name: weight for step in derivation if (weight := self.entries.weight(*step))}
        shares = [weight for weight in weights.values() if weight.expression is not None]
        steps: list[Step] = []
        if guessed := [name for name, weight in weights.items() if weight.expression is None]:
            steps.append(Note(f"Not counted, but guessed from the word's suffix and capitals: {', '.join(guessed)}."))
        if shares:
            steps += [Note("A rule's probability is its count, divided by that of its parent."), *shares]
        return steps

    def _next_best(self, others: Sequence[Derivation]) -> list[Step]:
        rows: list[list[Cell]] = []
        self.conclusion["others"] = []
        for rank, (derivation, found) in enumerate(zip(others, self.parse.others, strict=True), 2):
            formulas = self._tree(f"tree {rank}", derivation, [self.entries.way(*step) for step in derivation], found)
            self.conclusion["others"].append(formulas)
            if self.search.pcfg.is_weighted:
                rows.append([str(found.tree), formulas["probability"]])
            else:
                rules = total(1 for node, _ in derivation if node.symbol < self.search.pcfg.visible)
                rows.append([str(found.tree), Formula(f"rules of tree {rank}", rules)])
        columns = ["tree", "probability" if self.search.pcfg.is_weighted else "rules"]
        steps: list[Step] = [Table("The next best", columns, rows[:_MOST_OTHERS_DRAWN])]
        if rest := rows[_MOST_OTHERS_DRAWN:]:
            steps.append(Omitted(f"{len(rest):,} more are in the result.", [Table("", columns, rest)]))
        return steps

    def _latent_sums(self, forest: PosteriorChart) -> list[Step]:
        summed = premise("log10 P(sentence), by the inside algorithm", forest.inside[1])
        logarithm = self.conclusion["log10_probability"]
        share = Formula("the best tree's share", 10 ** (logarithm - summed))
        return [*latent_working.trees_left(self.entries), summed, share]

    def _pieced(self) -> list[Step]:
        forest, search = self.forest, self.search
        pieces = fewest_pieces(forest)
        best = [step for node in pieces for step in next(derivations(forest, node))]
        chart = BestChart(self.entries, best)
        tree = _pieces_of(search.start, search.has_outer, *(chart.choices[node] for node, _ in best))
        self.conclusion["tree"] = Formula("tree", tree, _brackets(self.parse.tree))
        fewest = [Formula("pieces up to word 0", Given(0))]
        for end in range(1, len(forest.words) + 1):
            options = least(*(fewest[start] + 1 for start in range(end) if forest.cell(start, end)))
            fewest.append(Formula(f"pieces up to word {end}", options))
        self._unseen += [self.conclusion["tree"], *fewest]
        spans = ", ".join(f"{node.start}–{node.end}" for node in pieces)
        return [
            Note(f"The pieces are the best entries of the fewest spans that cover it: {spans}."),
            Formula("pieces", fewest[-1], len(pieces)),
            chart.rules_table("The pieces' rules"),
            *self._counts(best),
            Section("The chart", chart.steps(), True),
        ]

    def _no_parse(self) -> list[Step]:
        self.conclusion["uncovered"] = uncovered = _uncovered(self.search, self.parse)
        self.conclusion["spans"] = [self._ends(start, end) for start, end, _ in self.parse.spans]
        self._unseen.append(uncovered)
        self.sums["parses"] = sums_working.number_of_trees(self.entries, []).formula
        if self.search.pcfg.is_weighted:
            self.sums["inside"] = sums_working.sum_of_trees(self.entries, []).formula
        missing = f"A parse needs {self.parse.start} over 0–{len(self.parse.words)}, and no rule builds it there."
        return [Section("The chart", BestChart(self.entries, []).steps(), True), Note(missing), *self.sums.values()]

    def _ends(self, start: int, end: int) -> dict[str, Formula]:
        """A largest span reaches as far as anything built from its start, and as far back as anything to its end."""

        def is_built(start: int, end: int) -> bool:
            return any(self.forest.name(node.symbol) not in hidden for node, _ in self.forest.cell(start, end))

        hidden = self.search.all_origins
        ends = (other for other in range(start + 1, len(self.parse.words) + 1) if is_built(start, other))
        starts = (other for other in range(end) if is_built(other, end))
        found = {
            "start": Formula(f"first start to {end}", least(*starts), start),
            "end": Formula(f"last end from {start}", most(*ends), end),
        }
        self._unseen += found.values()
        return found


def _uncovered(search: Search, parse: Parse) -> Formula:
    known = [word for word in dict.fromkeys(parse.words) if not search.pcfg.uncovered([word])]
    return Formula("words that no rule has", _all_but(parse.words, known), parse.uncovered)


def _too_long(search: Search, parse: Parse, stated: set[Reference]) -> tuple[str, list[Step], dict[str, Any]]:
    words = Formula("words", length(Given(parse.words, "the sentence")))
    steps: list[Step] = [words, Formula("too long for one chart", below(LONGEST_SENTENCE, words))]
    limit = f"The sentence has over {LONGEST_SENTENCE} words, so it is"
    if parse.tree is None:
        uncovered = _uncovered(search, parse)
        return f"{limit} not parsed.", [*steps, Omitted("", [uncovered])], {"uncovered": uncovered}
    first, *rest = explain_parses(search, map(search.parse, in_parts(parse.words)), stated)
    parts = (part.conclusion["tree"] for part in (first, *rest))
    tree = Formula("whole tree", _joined(search.start, search.has_outer, *parts), _brackets(parse.tree))
    steps.append(Section(f"The first part, {quote(first.text)}", first.steps, True))
    others = [tree, *(step for part in rest for step in part.steps)]
    steps.append(Omitted(f"The other {len(rest):,} parts are worked in the same way.", others))
    return f"{limit} parsed in {len(rest) + 1:,} parts, which are joined.", steps, {"tree": tree}
