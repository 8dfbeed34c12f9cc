"""Viterbi and edit distance."""

from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from workings.core.errors import UsageError
from workings.explain.steps import Section
from workings.speller.distance import edit_distance
from workings.tagger.given_tables import GivenTables
from workings.teaching.problem import Number, Problem, Solution, Text, about, tables_in, tenths
from workings.treebank.tagset import Tagset

_PAIRS = "form from, cart cat, brain grain, table cable, stone note, plant lane, drive diver, sport port, water later"
_MOST_TIES = 2000
Short = Annotated[str, Field(max_length=29)]
Words = Annotated[list[Text], BeforeValidator(lambda words: words.split() if isinstance(words, str) else words)]


class Viterbi(Problem):
    """Find the best tags for the words. Costs add up and the least wins; probabilities multiply and the most wins."""

    asks, varies, uses = (
        ("tags", "cost", "probability"),
        ("transition", "emission"),
        ("ties", "end_state", "orientation"),
    )
    scores: Literal["costs", "probabilities"] = about("what the tables hold", "probabilities")
    words: Words = about("the sentence", min_length=1, max_length=40)
    transition: dict[Text, dict[Text, Number]] = about(
        "from BOS or a tag, to a tag or EOS; what is left out is impossible"
    )
    emission: dict[Text, dict[Text, Number]] = about("from a tag to a word", max_length=30)

    def solve(self) -> Solution:
        ranked = dict(list(self.emission.items())[:: 1 if self.conventions.ties == "first" else -1])
        model = GivenTables.of(self.transition, ranked, self.scores, end=self.conventions.end_state)
        (tags, score), steps = model.best(self.words), model.explain(self.words, Tagset(["xpos"], []))
        result: dict[str, Any] = {"tags": [model.tags[tag] for tag in tags]}
        result |= {"cost": score} if self.scores == "costs" else {"probability": score, "sum": model.total(self.words)}
        return Solution(result, steps, next(tables_in(steps)), {"tags": model.all_best(self.words, _MOST_TIES)})

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        tags, words, is_costs = ["N", "V"], ["fish", "swim"], random.random() < 0.6

        def row(names: list[str]) -> dict[str, Any]:
            return {name: random.randint(1, 9) for name in names} if is_costs else tenths(random, names)

        transition = {"BOS": row(tags), **{tag: row([*tags, "EOS"]) for tag in tags}}
        scores = "costs" if is_costs else "probabilities"
        return {
            "scores": scores,
            "words": random.choices(words, k=2 + is_costs),
            "transition": transition,
            "emission": {tag: row(words) for tag in tags},
        }


class EditDistance(Problem):
    """Find the least cost of turning the source into the target. Write an alignment as its operations: K keeps, S
    substitutes, D deletes, I inserts and T transposes.
    """

    asks, uses = ("distance", "alignment", "distances"), ("orientation",)
    source: Short = about("a word")
    target: Short | None = about("another", None)
    candidates: list[Short] = about("in place of a target: several, of which the nearest is wanted", [])
    insert: Number = about("its cost", Fraction(1))
    delete: Number = about("its cost", Fraction(1))
    substitute: Number = about("its cost", Fraction(1))
    costs: dict[Annotated[str, Field(pattern="^.?:.?$")], Number] = about(
        'exceptions, such as {"d:s" = 0.5, ":e" = 2}', {}
    )
    transpositions: Literal["none", "restricted", "full"] = about("of two neighbours, at the cost 1", "none")

    def solve(self) -> Solution:
        if (self.target is None) == (not self.candidates):
            raise UsageError("target, candidates: exactly one of them is needed", 'Add a line such as target = "cut".')
        if self.target is None:
            found = {word: self._align(word) for word in self.candidates}
            result = {
                "distances": {word: each.distance for word, each in found.items()},
                "nearest": min(found, key=lambda word: found[word].distance),
            }
            return Solution(result, [Section(word, each.working().steps) for word, each in found.items()])
        alignment = self._align(self.target)
        steps, best = (
            alignment.working().steps,
            [[name[0].upper() for name in row] for row in alignment.all_best(_MOST_TIES)],
        )
        result = {
            "distance": alignment.distance,
            "matrix": alignment.matrix,
            "alignment": best[0],
            "best_alignments": alignment.count(),
        }
        return Solution(
            result, steps, list(tables_in(steps))[-1], {"alignment": [*best, *("".join(row) for row in best)]}
        )

    def _align(self, target: str) -> Any:
        costs: dict[Any, Fraction] = {tuple(pair.split(":", 1)): cost for pair, cost in self.costs.items()}
        prices: dict[str, Any] = {
            name: getattr(self, name) for name in ("insert", "delete", "substitute", "transpositions")
        }
        return edit_distance(self.source, target, costs=costs, **prices)

    def varied(self, random: Random) -> dict[str, Any]:
        """The same letters, with a few of them changed round."""

        def changed(word: str) -> str:
            letters = self.source + (self.target or "")
            return "".join(random.choice(letters) if random.random() < 0.4 else letter for letter in word)

        return {"source": changed(self.source), "target": self.target and changed(self.target)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        source, target = random.sample(random.choice(_PAIRS.split(", ")).split(), 2)
        return {"source": source, "target": target, "substitute": random.randint(1, 2)}
