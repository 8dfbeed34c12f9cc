"""Viterbi and edit distance."""

from collections.abc import Mapping
from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from workings.core.errors import UsageError
from workings.explain.expression import Operator, argmin
from workings.explain.steps import Formula, Place, Section, Step, Table, rewritten
from workings.explain.values import quote, show
from workings.speller.distance import Alignment, edit_distance
from workings.speller.distance_working import count_ways, documented, ways_table
from workings.tagger.given_tables import GivenTables
from workings.tagger.table_mistakes import mistakes
from workings.tagger.table_spellings import without_impossible
from workings.tagger.tables_working import MEASURES, tables_working
from workings.tagger.tag_working import tags_answer
from workings.teaching.problem import Number, Problem, Solution, Text, about, tables_in, tenths
from workings.teaching.word_fields import Words

_PAIRS = "form from, cart cat, brain grain, table cable, stone note, plant lane, drive diver, sport port, water later"
_MOST_TIES = 2000
Short = Annotated[str, Field(max_length=29)]


class Viterbi(Problem):
    """Find the best tags for the words. Probabilities multiply and the most wins; costs add up and the least wins;
    weights add up and the most wins.
    """

    asks, varies, uses = (
        ("tags", "cost", "score", "probability"),
        ("transition", "emission"),
        ("ties", "end_state", "orientation"),
    )
    scores: Literal["costs", "probabilities", "weights"] = about(
        "what the tables hold: probabilities, costs or weights", "probabilities"
    )
    words: Words = about("the sentence", min_length=1, max_length=40)
    transition: dict[Text, dict[Text, Number]] = about(
        "from BOS (or <s>) or a tag, to a tag or EOS (or </s>); what is left out is impossible"
    )
    emission: dict[Text, dict[Text, Number]] = about("from a tag to a word", max_length=30)

    @field_validator("transition", "emission", mode="before")
    @classmethod
    def _without_infinities(cls, table: Any, fields: ValidationInfo) -> Any:
        is_table = isinstance(table, Mapping) and all(isinstance(row, Mapping) for row in table.values())
        return without_impossible(table, fields.data.get("scores", "")) if is_table else table

    def _model(self) -> GivenTables:
        ranked = dict(list(self.emission.items())[:: 1 if self.conventions.ties == "first" else -1])
        return GivenTables.of(self.transition, ranked, self.scores, end=self.conventions.end_state)

    def stated_conventions(self) -> list[Step]:
        """Tables without EOS have no end state, whatever the course says."""
        in_force = self.conventions.model_copy(update={"end_state": self._model().has_end})
        return Problem.stated_conventions(self.model_copy(update={"conventions": in_force}))

    def solve(self) -> Solution:
        model = self._model()
        if mistake := next(mistakes(model, self.words), None):
            raise mistake
        (search, steps, remark), best, total = tables_working(model, self.words)
        scores = {MEASURES[self.scores].name: best} | ({"sum": total} if total else {})
        trellis = next(table for table in tables_in(steps) if table.order)
        ties = {"tags": model.all_best(self.words, _MOST_TIES)}
        return Solution({"tags": search.tags, **scores}, steps, trellis, ties, tags_answer(search.tags, remark))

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


def _initials(*operations: str) -> tuple[str, ...]:
    return tuple(operation[0].upper() for operation in operations)


_INITIALS = Operator("initials", _initials)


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
        return self._nearest() if self.target is None else self._alignment(self.target)

    def given_cells(self, table: Table) -> list[Place]:
        """The distances from and to the empty string."""
        return [(row, column) for row, column in table.formulas() if row == 0 or column == 1]

    def _nearest(self) -> Solution:
        workings = {word: self._align(word).working() for word in self.candidates}
        distances = {word: working.conclusion["distance"] for word, working in workings.items()}
        nearest = Formula("nearest", argmin(distances))
        sections = [Section(word, working.steps) for word, working in workings.items()]
        conclusion = {"distances": rewritten(distances, documented), "nearest": nearest}
        answer = f"The nearest is {quote(nearest.value)}, at the distance {show(distances[nearest.value].value)}."
        return Solution(conclusion, [*sections, nearest], answer=answer)

    def _alignment(self, target: str) -> Solution:
        alignment = self._align(target)
        working, ways = alignment.working(), count_ways(alignment)
        best = [list(_initials(*operations)) for operations in alignment.all_best(_MOST_TIES)]
        operations = [operation for operation, *_ in working.conclusion["alignment"]]
        letters = Formula("alignment", _INITIALS(*operations), best[0])
        count = Formula("best alignments", ways[len(self.source), len(target)], alignment.count())
        costs = rewritten({name: working.conclusion[name] for name in ("distance", "matrix")}, documented)
        counting = Section("Counting the best alignments", [ways_table(alignment, ways), count])
        return Solution(
            costs | {"alignment": letters, "best_alignments": count},
            [*working.steps, letters, counting],
            list(tables_in(working.steps))[-1],
            {"alignment": [*best, *map("".join, best)]},
            working.answer,
        )

    def _align(self, target: str) -> Alignment:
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
