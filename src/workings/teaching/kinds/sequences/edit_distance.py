"""Edit distance, over characters or words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.explain.expression import Operator, argmin
from workings.explain.steps import Formula, Note, Place, Section, Step, Table, rewritten
from workings.explain.values import Quoted, quote, show
from workings.speller.distance import Alignment, edit_distance
from workings.speller.distance_working import count_ways, documented, ways_table
from workings.teaching.kinds.mistaken import solved_as
from workings.teaching.kinds.phrases import in_full, listed, paragraph
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about, tables_in

_MOST_TIES, _LONGEST, _MOST_CANDIDATES = 2000, 29, 12
_FIRST_STAND_IN = 0xE000  # of the characters for private use, which stand for whole words
_WORDS = (
    "acre care cart cast coat cost east form from lane late lean lime line lips list meal mile nest note oats once "
    "pale past plan pole port post rate read rest salt seat sent slip slot soap sort spot star stop tale team tear tone"
)
Spelled = Annotated[str, Field(max_length=_LONGEST)] | Annotated[list[Text], Field(max_length=_LONGEST)]


def _initials(*operations: str) -> tuple[str, ...]:
    return tuple(operation[0].upper() for operation in operations)


_INITIALS = Operator("initials", _initials)


def _as_text(spelled: Spelled) -> str:
    return spelled if isinstance(spelled, str) else " ".join(spelled)


class EditDistance(Problem):
    """Find the least cost of turning the source into the target. Write an alignment as its operations: K keeps, S
    substitutes, D deletes, I inserts and T transposes.
    """

    asks, uses, worth = ("distance", "alignment", "distances", "nearest"), ("orientation",), 6
    source: Spelled = about('a word; or to edit whole words, a list such as ["the", "cat"]')
    target: Spelled | None = about("another", None)
    candidates: list[Spelled] = about(
        "in place of a target: several, of which the nearest is wanted", [], max_length=_MOST_CANDIDATES
    )
    insert: Number = about("its cost", Fraction(1))
    delete: Number = about("its cost", Fraction(1))
    substitute: Number = about("its cost", Fraction(1))
    costs: dict[str, Number] = about('exceptions, such as {"d:s" = 0.5, ":e" = 2}', {})
    transpositions: Literal["none", "restricted", "full"] = about("of two neighbours, at the cost 1", "none")

    def statement(self) -> list[Step]:
        source, unit = in_full(_as_text(self.source)), self._unit
        targets = listed(in_full(_as_text(target)) for target in self._targets)
        steps: list[Step] = [
            paragraph(
                f"Find the minimum edit distance from {source} to {'each of ' if self.candidates else ''}{targets}.",
                f"Inserting a {unit} costs {show(self.insert)}, deleting one costs {show(self.delete)}, and "
                f"substituting one for another costs {show(self.substitute)}. Keeping a {unit} is free.",
                self._about_transpositions(),
            )
        ]
        if self.costs:
            steps.append(Table("These edits have costs of their own", ("edit", "cost"), self._exceptions()))
        if self.target is not None:
            steps.append(
                Note(
                    f"D(i, j) is the least cost of turning the first i {unit}s of {source} into the first j {unit}s "
                    f"of {targets}. In the table, # is the empty start."
                )
            )
        return steps

    def label(self, name: str, key: Any = "") -> str:
        transposes = "" if self.transpositions == "none" else ", T transpose"
        return {
            "distance": "the edit distance",
            "alignment": "the steps of one cheapest alignment, from left to right "
            f"(K keep, S substitute, D delete, I insert{transposes})",
            "best_alignments": "the number of cheapest alignments",
            "matrix": "all of D, row by row",
            "distances": f"the distance to {in_full(key)}",
            "nearest": "the nearest of them",
        }[name]

    def solve(self) -> Solution:
        if (self.target is None) == (not self.candidates):
            raise UsageError("target, candidates: exactly one of them is needed", 'Add a line such as target = "cut".')
        return self._nearest() if self.target is None else self._alignment(self.target)

    def given_cells(self, table: Table) -> list[Place]:
        """The distances from and to the empty string."""
        return [(row, column) for row, column in table.formulas() if row == 0 or column == 1]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        mistakes: dict[str, dict[str, Any]] = {
            f"You charged {cost} for a substitution. Here it costs {show(self.substitute)}.": {"substitute": cost}
            for cost in map(Fraction, (1, 2))
        }
        mistakes["You swapped the costs of inserting and deleting."] = {"insert": self.delete, "delete": self.insert}
        mistakes["You left out the edits that have costs of their own."] = {"costs": {}}
        if self.transpositions == "none":
            mistakes["You swapped two neighbours in one step, which is no edit here."] = {
                "transpositions": "restricted"
            }
        else:
            mistakes["You left out transpositions."] = {"transpositions": "none"}
        for remark, changes in mistakes.items():
            if any(getattr(self, name) != value for name, value in changes.items()):
                yield from solved_as(self, solution, remark, **changes)

    @property
    def _targets(self) -> Sequence[Spelled]:
        return self.candidates if self.target is None else [self.target]

    @property
    def _has_words(self) -> bool:
        return any(isinstance(spelled, list) for spelled in (self.source, *self._targets))

    @property
    def _unit(self) -> str:
        return "word" if self._has_words else "character"

    def _units_of(self, spelled: Spelled) -> list[str]:
        return _as_text(spelled).split() if self._has_words else list(spelled)

    def _about_transpositions(self) -> str:
        swapping = f"Transposing two neighbouring {self._unit}s costs 1"
        return {
            "none": "",
            "restricted": f"{swapping}, and nothing may then be edited again or put between them.",
            "full": f"{swapping}. What lay between them may be deleted first, and more may be inserted there after.",
        }[self.transpositions]

    def _costs_by_pair(self) -> dict[tuple[str, str], Fraction]:
        costs = {}
        for pair, cost in self.costs.items():
            old, colon, new = pair.partition(":")
            if not (colon and (old or new)) or max(len(self._units_of(old)), len(self._units_of(new))) > 1:
                cure = f'Write "a:b" to substitute, "a:" to delete or ":b" to insert, with one {self._unit} to a side.'
                raise UsageError(f"costs: {quote(pair)} names no edit", cure)
            costs["".join(self._units_of(old)), "".join(self._units_of(new))] = cost
        return costs

    def _exceptions(self) -> list[tuple[str, Fraction]]:
        costs, rows = self._costs_by_pair(), []
        for (old, new), cost in costs.items():
            before, after = in_full(show(Quoted(old))), in_full(show(Quoted(new)))
            if not old:
                rows.append((f"inserting {after}", cost))
            elif not new:
                rows.append((f"deleting {before}", cost))
            else:
                rows.append((f"turning {before} into {after}{'' if (new, old) in costs else ', or back'}", cost))
        return rows

    def _nearest(self) -> Solution:
        workings = {_as_text(word): self._align(word).working() for word in self.candidates}
        distances = {word: working.conclusion["distance"] for word, working in workings.items()}
        nearest = Formula("nearest", argmin(distances))
        sections = [Section(word, working.steps) for word, working in workings.items()]
        conclusion = {"distances": rewritten(distances, documented), "nearest": nearest}
        least = distances[nearest.value].value
        ties = {"nearest": [word for word, distance in distances.items() if distance.value == least]}
        answer = f"The nearest is {quote(nearest.value)}, at the distance {show(least)}."
        return Solution(conclusion, [*sections, nearest], others=ties, answer=answer)

    def _alignment(self, target: Spelled) -> Solution:
        alignment = self._align(target)
        working, ways = alignment.working(), count_ways(alignment)
        best = [list(_initials(*operations)) for operations in alignment.all_best(_MOST_TIES)]
        operations = [operation for operation, *_ in working.conclusion["alignment"]]
        letters = Formula("alignment", _INITIALS(*operations), best[0])
        count = Formula("best alignments", ways[len(alignment.source), len(alignment.target)], alignment.count())
        costs = rewritten({name: working.conclusion[name] for name in ("distance", "matrix")}, documented)
        counting = Section("Counting the best alignments", [ways_table(alignment, ways), count])
        return Solution(
            costs | {"alignment": letters, "best_alignments": count},
            [*working.steps, letters, counting],
            list(tables_in(working.steps))[-1],
            {"alignment": [*best, *map("".join, best)]},
            working.answer,
        )

    def _align(self, target: Spelled) -> Alignment:
        prices: dict[str, Any] = {
            name: getattr(self, name) for name in ("insert", "delete", "substitute", "transpositions")
        }
        costs, sides = self._costs_by_pair(), [self._units_of(self.source), self._units_of(target)]
        if max(map(len, sides)) > _LONGEST:
            raise UsageError(f"a text has over {_LONGEST} words, too many for a table", "Shorten it.")
        if not self._has_words:
            return edit_distance(*map("".join, sides), costs=costs, **prices)
        words = dict.fromkeys(word for side in [*sides, *costs] for word in side if word)
        letters = {word: chr(code) for code, word in enumerate(words, _FIRST_STAND_IN)}
        costs = {(letters.get(old, ""), letters.get(new, "")): cost for (old, new), cost in costs.items()}
        alignment = edit_distance(*("".join(map(letters.__getitem__, side)) for side in sides), costs=costs, **prices)
        return replace(alignment, words={letter: word for word, letter in letters.items()})

    def varied(self, random: Random) -> dict[str, Any]:
        """The same letters or words, with a few of them changed round."""
        units = [unit for spelled in (self.source, *self._targets) for unit in self._units_of(spelled)]

        def changed(spelled: Spelled) -> Spelled:
            new = [random.choice(units) if random.random() < 0.4 else unit for unit in self._units_of(spelled)]
            return new if self._has_words else "".join(new)

        source = changed(self.source)
        if self.target is None:
            return {"source": source}
        return {"source": source, "target": changed(self.target)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """Two words that are nearest if their letters are shifted."""
        while True:
            source, target = random.sample(_WORDS.split(), 2)
            mismatches = sum(old != new for old, new in zip(source, target, strict=True))
            if edit_distance(source, target).distance < mismatches:
                return {"source": source, "target": target, "substitute": random.randint(1, 2)}
