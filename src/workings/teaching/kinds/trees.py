"""Charts of constituents."""

from random import Random
from typing import Annotated, Any

from pydantic import Field

from workings.core.errors import UsageError
from workings.explain.steps import Step, Table
from workings.teaching.problem import Problem, Solution, Text, about, tenths

_MOST_TIES = 200
_LONGEST_SENTENCE = 20


class Cky(Problem):
    """Parse the sentence with CKY. Count its parses, and find the best one and the sum over all."""

    asks = ("parses", "probability", "inside")
    grammar: str | None = about("rules in NLTK's notation", None)
    trees: list[str] = about("in place of rules: bracketed trees, whose rules are counted", [])
    parents: Annotated[int, Field(ge=0, le=5)] | None = about(
        "with trees: mark each label, tags too, with so many ancestors", None
    )
    sentence: Text = about("words parted by spaces")

    def solve(self) -> Solution:
        if (self.grammar is None) == (not self.trees):
            raise UsageError("grammar, trees: exactly one of them is needed", "Give rules, or bracketed trees.")
        words = self.sentence.split()
        if not 0 < len(words) <= _LONGEST_SENTENCE:
            raise UsageError(f"sentence: it has {len(words)} words", f"Give one of 1 to {_LONGEST_SENTENCE} words.")
        model = self._model(self.parents or 0)
        found, sums = model.parse(words, _MOST_TIES), model._sums(words)
        result = {"parses": sums["parses"], "tree": found.tree and str(found.tree)}
        steps: list[Step] = []
        if "inside" in sums:
            result |= {"probability": found.probability or 0, "inside": sums["inside"]}
        if self.trees:
            result["rules"] = list(map(str, model.rules))
            steps.append(Table("Rules, by relative frequency", (), [[str(rule)] for rule in model.rules]))
        ties = [str(tree) for tree, probability, _ in found.others if probability == found.probability]
        return Solution(result, [*steps, *model.explain(words).steps], others={"tree": ties})

    def _model(self, parents: int = 0) -> Any:
        # Imported here, so that the other kinds do not wait for SciPy.
        from workings.grammar.formats.brackets import parse_brackets
        from workings.grammar.model import Grammar

        if self.grammar:
            return Grammar.from_text(self.grammar, "grammar")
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
