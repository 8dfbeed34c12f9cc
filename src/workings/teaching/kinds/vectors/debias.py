"""Hard debiasing: neutralising a word and equalising a pair."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from workings.core.errors import UsageError
from workings.explain.expression import Expression, Given, dot, norm, sequence, sqrt, total
from workings.explain.notation import plain
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Key, Note, Place, Section, Step, Table
from workings.explain.values import show
from workings.teaching.kinds.mistakes import Changes, formulas_of, reworked
from workings.teaching.kinds.vector_fields import (
    coordinates,
    matrix_of,
    turned,
)
from workings.teaching.problems.problem import Misconception, Problem, Solution, Vector, about
from workings.vectors.algorithms import debiasing
from workings.vectors.space import unit
from workings.vectors.vector_formulas import unit_vector, vector_formula

# Vectors whose length is a whole number: in groups of one length, and also without the first coordinate.
_SPACE_VECTORS = [[[1, 2, 2]], [[2, 3, 6]], [[1, 4, 8], [4, 4, 7]]]
_NEUTRAL_WORDS = [[12, 3, 4], [8, 9, 12], [20, 9, 12], [15, 12, 16], [24, 6, 8]]


class Debias(Problem):
    """Scale all vectors to length 1. Neutralise the word: take the direction out, and scale again. Equalise the pair:
    keep their mean without the direction, and add equal and opposite amounts of it, to length 1.
    """

    asks, worth = ("neutralized", "equalized"), 6
    direction: Vector = about("g")
    word: Vector = about("to neutralise")
    pair: tuple[Vector, Vector] = about("to equalise")

    def solve(self) -> Solution:
        given = {"g": self.direction, "word": self.word, "first": self.pair[0], "second": self.pair[1]}
        matrix = matrix_of("direction, word, pair", *given.values())
        if not all(map(any, given.values())):
            raise UsageError(
                "direction, word, pair: a vector of zeros has no length 1", "Give each a value that is not 0."
            )
        if (matrix[0] @ matrix[1]) ** 2 == (matrix[0] @ matrix[0]) * (matrix[1] @ matrix[1]):
            raise UsageError("word: it lies along the direction, so nothing of it is left", "Give another word.")
        units = unit(matrix.astype(float))
        [found_neutral] = debiasing.neutralize(units[1:2], units[0])
        found_equal = debiasing.equalize(units[2:], units[0])

        g, word, first, second = (unit_vector(name, vector) for name, vector in given.items())
        bias = Formula("word · g", dot(word, g))
        rest = vector_formula("word without g", word - bias * g)
        # Rounding grows where a short vector is scaled up, and under the root of what is nearly 0.
        neutral = vector_formula("neutralised", rest / norm(rest), found_neutral, SINGLE)
        mean = vector_formula("μ", (first + second) / 2)
        mean_bias = Formula("μ · g", dot(mean, g))
        shared = vector_formula("ν", mean - mean_bias * g)
        left = Formula("1 − ‖ν‖²", 1 - dot(shared, shared))
        reach = Formula("reach", sqrt(left))
        lean = Formula("(first − second) · g", dot(first, g) - dot(second, g))
        sides: list[Expression] = [shared + reach * g, shared - reach * g]
        if (lean.value or (found_equal[0] - found_equal[1]) @ units[0]) < 0:  # in a tie, either side is right
            sides.reverse()
        equal = [
            vector_formula(f"equalised {name}", side, found, SINGLE)
            for name, side, found in zip(("first", "second"), sides, found_equal, strict=True)
        ]
        cosines = [Formula(f"cos(neutralised, {one.name})", dot(neutral, one)) for one in equal]
        key = Key({"μ": "the pair's mean", "ν": "that mean without g", "reach": "how much of g makes the length 1"})
        side_note = Note("Each of the pair stays on its own side along g.")
        steps: list[Step] = [
            Section("Scale to length 1", [g, word, first, second], True),
            Section("Neutralise", [bias, rest, neutral], True),
            Section("Equalise", [key, mean, mean_bias, shared, left, reach, lean, side_note, *equal, *cosines], True),
        ]
        answer = (
            f"The word becomes {plain(sequence(neutral.value))}, "
            f"and has the cosine {show(cosines[0].value)} with each of the equalised pair."
        )
        rows: list[list[Cell]] = [["w, neutralised", neutral], ["ν", shared]]
        rows += [[f"{name}, equalised", vector] for name, vector in zip("ab", equal, strict=True)]
        conclusion = {"neutralized": neutral, "equalized": equal, "cosines": cosines}
        return Solution(conclusion, steps, Table("After debiasing", ("vector", "value"), rows), answer=answer)

    def statement(self) -> list[Step]:
        rows = [
            ["g", "the bias direction", coordinates(self.direction)],
            ["w", "a word to neutralise", coordinates(self.word)],
            ["a", "one of a pair to equalise", coordinates(self.pair[0])],
            ["b", "the other of the pair", coordinates(self.pair[1])],
        ]
        return [
            Note("Apply hard debiasing to these vectors. First scale each of the four to length 1."),
            Table("The vectors", ("vector", "role", "value"), rows),
            Note("To neutralise w, subtract its projection on g, and scale what is left to length 1."),
            Note(
                "To equalise a and b, take their mean and subtract its projection on g, which leaves ν. "
                f"{self._who_gains()} becomes ν + √(1 − ‖ν‖²) g, and the other ν − √(1 − ‖ν‖²) g."
            ),
        ]

    def _who_gains(self) -> str:
        """Where the pair tie along g, the one that the solution takes is named."""
        formulas = formulas_of(self.solve())
        if formulas["(first − second) · g"].value:
            return "The one whose dot product with g is larger"
        return "Then a" if dot(formulas["equalised first"], self.direction).value >= 0 else "Then b"

    def label(self, name: str, key: Any = "") -> str:
        return {
            "neutralized": "The vector w, neutralised",
            "equalized": "The vectors a and then b, equalised",
            "cosines": "The cosine of the neutralised w with the equalised a, and then with b",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        return f"The vector {table.rows[place[0]][0]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        formulas = formulas_of(solution)
        mistakes: dict[str, Changes] = {
            "You did not scale the neutralised vector to length 1 again.": {"neutralised": formulas["word without g"]},
            "You did not scale a and b to length 1 before you took their mean.": {
                "μ": total(map(Given, self.pair)) / 2
            },
            "You left out the square root.": {"reach": formulas["1 − ‖ν‖²"]},
            "You put each of the pair on the other's side of g.": {"reach": -formulas["reach"].value},
        }
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        return {"word": turned(self.word, random), "pair": [turned(vector, random) for vector in self.pair]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The direction is an axis. The pair are equally long and on opposite sides, and their mean has no 0."""
        along, *across = random.choice(_NEUTRAL_WORDS)
        word = [random.choice((-1, 1)) * along, *turned(across, random)]
        equally_long = random.choice(_SPACE_VECTORS)
        while True:
            first, second = (np.array(turned(random.choice(equally_long), random)) for _ in range(2))
            if first[0] * second[0] < 0 and (first + second).all():
                break
        axis = random.randrange(3)
        direction, word, *pair = np.roll([[1, 0, 0], word, first, second], axis, axis=1).tolist()
        return {"direction": direction, "word": word, "pair": pair}
