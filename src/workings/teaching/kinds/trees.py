"""Charts of constituents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Annotated, Any

from pydantic import Field

from workings.core.errors import UsageError
from workings.explain.steps import Note, Section
from workings.explain.values import show
from workings.teaching.problem import Problem, Solution, Text, about, tenths

_MOST_TIES = 200
_LONGEST_SENTENCE = 20


def _on_fragment(rules: Sequence[Any]) -> list[Note]:
    from workings.grammar.formats.notation import TOLERANCE

    totals = defaultdict[str, Fraction](Fraction)
    for parent, _, probability in rules:
        if probability is not None:
            totals[parent] += probability
    if short := ", ".join(show(parent) for parent, total in totals.items() if total < 1 - TOLERANCE):
        return [Note(f"This is a fragment: the rules of {short} add up to less than 1, and are used as they stand.")]
    return []


class Cky(Problem):
    """Parse the sentence with CKY. Count its parses, and find the best one and the sum over all."""

    asks = ("parses", "probability", "inside")
    grammar: str | None = about("rules in NLTK's notation; those of a symbol may add up to less than 1", None)
    trees: list[str] = about("in place of rules: bracketed trees, whose rules are counted", [])
    parents: Annotated[int, Field(ge=0, le=5)] | None = about(
        "with trees: mark each label, tags too, with so many ancestors", None
    )
    sentence: Text = about("words parted by spaces")

    def solve(self) -> Solution:
        # Imported here, so that the other kinds do not wait for SciPy.
        from workings.grammar.entries import counted_rules
        from workings.grammar.explanation import explain_parse

        if (self.grammar is None) == (not self.trees):
            raise UsageError("grammar, trees: exactly one of them is needed", "Give rules, or bracketed trees.")
        words = self.sentence.split()
        if not 0 < len(words) <= _LONGEST_SENTENCE:
            raise UsageError(f"sentence: it has {len(words)} words", f"Give one of 1 to {_LONGEST_SENTENCE} words.")
        model = self._model(self.parents or 0)
        found = model.parse(words, _MOST_TIES)
        ties = [str(tree) for tree, probability, _ in found.others if probability == found.probability]
        (_, answer, steps, best), sums = explain_parse(
            model.search, replace(found, others=[]), set(), with_counts=False
        )
        conclusion = {"parses": sums["parses"], "tree": best.get("tree")}
        if "inside" in sums:
            conclusion |= {"probability": best.get("probability", sums["inside"]), "inside": sums["inside"]}
        if self.trees:
            conclusion["rules"], counting = counted_rules(model.search)
            steps = [Section("The rules, by relative frequency", counting, True), *steps]
        steps = [*_on_fragment(model.search.pcfg.rules), *steps]
        return Solution(conclusion, steps, others={"tree": ties}, answer=answer)

    def _model(self, parents: int = 0) -> Any:
        from workings.core.model import Card
        from workings.grammar.formats.brackets import parse_brackets
        from workings.grammar.formats.notation import read_rules
        from workings.grammar.model import Grammar
        from workings.grammar.search import Search

        if self.grammar:
            start, rules = read_rules(self.grammar.splitlines(), "grammar", allow_fragment=True)
            return Grammar(Search.written(start, rules), None, Card({"algorithm": "written"}))
        trees = [tree for text in self.trees for tree in parse_brackets(text.splitlines(), "trees")]
        return Grammar.from_trees(trees, parents=parents)

    def varied(self, random: Random) -> dict[str, Any]:
        drawn = self._model().sample(40, seed=random.getrandbits(30), max_words=len(self.sentence.split()) + 1)
        return {"sentence": max(drawn, key=lambda text: len(text.split()))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        sides = {"VP": ["V NP", "VP PP"], "NP": ["NP PP", "'we'", "'fish'", "'nets'"]}
        rules = [
            f"{parent} -> " + " | ".join(f"{side} [{float(p)}]" for side, p in tenths(random, own).items())
            for parent, own in sides.items()
        ]
        grammar = "\n".join(["S -> NP VP [1]", *rules, "PP -> P NP [1]", "V -> 'catch' [1]", "P -> 'with' [1]"])
        return {"grammar": grammar, "sentence": "we catch {} with {}".format(*random.choices(["fish", "nets"], k=2))}
