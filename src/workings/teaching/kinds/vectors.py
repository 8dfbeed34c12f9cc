"""Word vectors: counting, repairing and comparing."""

from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.core.errors import UsageError, require_choice
from workings.explain.expression import Expression, dot, most, norm, sequence, sqrt, total
from workings.explain.notation import plain
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Key, Note, Section, Step, Table, premise
from workings.explain.values import quote, show
from workings.teaching.problem import Number, Problem, Solution, Text, Vector, about, floats, small
from workings.vectors import explanation, retrofit_working
from workings.vectors.algorithms import debiasing
from workings.vectors.model import Vectors
from workings.vectors.space import unit
from workings.vectors.vector_formulas import cosine_of, unit_vector, vector_formula

Named = dict[Text, Vector]
_CELLS_IN_AN_ANSWER = 12


def matrix_of(field: str, *rows: Any) -> Any:
    if len({len(row) for row in rows}) != 1:
        raise UsageError(f"{field}: the vectors differ in length", "Give all the same number of values.")
    return np.array(rows, object)


class Ppmi(Problem):
    """Find the positive pointwise mutual information of each cell. A count of zero gives zero."""

    asks, varies, uses = ("count_cosine",), ("counts",), ("log_base", "orientation")
    columns: list[Text] = about("the context words", min_length=1)
    counts: dict[Text, list[Annotated[int, Field(ge=0, le=10**7)]]] = about("each word's row", min_length=2)
    shift: Number = about("the log of this is taken off first", Fraction(1))

    def solve(self) -> Solution:
        weighted = Vectors.from_counts(self.counts, self.columns, shift=float(self.shift))
        unweighted = Vectors.from_counts(self.counts, self.columns, algorithm="co-occurrence")
        counts = {
            word: [premise(f"count({word}, {c})", count) for c, count in zip(self.columns, row, strict=True)]
            for word, row in self.counts.items()
        }
        pmi, steps = self._pmi(counts, weighted)
        ppmi = {
            word: [
                Formula(
                    f"PPMI({word}, {c})",
                    count if cell is None else most(0, cell),
                    None if cell and cell.value > 0 else 0.0,
                )
                for c, count, cell in zip(self.columns, counts[word], row, strict=True)
            ]
            for word, row in pmi.items()
        }
        caption = f"PPMI, to base {self.conventions.log_base or 2}"
        table = Table(caption, ["", *self.columns], [[word, *row] for word, row in ppmi.items()])
        first, second = list(self.counts)[:2]
        count_dot = Formula("count dot", dot(sequence(counts[first]), sequence(counts[second])))
        count_cosine, ppmi_cosine = (
            Formula(
                name, cosine_of(sequence(rows[first]), sequence(rows[second])), model.similarity(first, second), SINGLE
            )
            for name, rows, model in (("count cosine", counts, unweighted), ("PPMI cosine", ppmi, weighted))
        )
        note = Note("The cosines are those of the first two rows. With a row of zeros, a cosine is taken to be 0.")
        answer = self._answer(ppmi)
        conclusion = {"ppmi": ppmi, "count_dot": count_dot, "count_cosine": count_cosine, "ppmi_cosine": ppmi_cosine}
        return Solution(conclusion, [*steps, table, note, count_dot, count_cosine, ppmi_cosine], table, answer=answer)

    def _answer(self, ppmi: dict[str, list[Formula]]) -> str:
        """All of a small table, and the highest cell of a large one."""
        if len(ppmi) * len(self.columns) <= _CELLS_IN_AN_ANSWER:
            rows = "; ".join(f"{plain(sequence(row))} for {quote(word)}" for word, row in ppmi.items())
            return f"The PPMI with {', '.join(map(quote, self.columns))} is {rows}."
        cells = {(word, c): cell.value for word, row in ppmi.items() for c, cell in zip(self.columns, row, strict=True)}
        (word, context), highest = max(cells.items(), key=lambda item: item[1])
        if not highest:
            return "Every PPMI is 0."
        return f"The highest PPMI is {show(highest)}, that of {quote(word)} with {quote(context)}."

    def _pmi(
        self, counts: dict[str, list[Formula]], model: Vectors
    ) -> tuple[dict[str, list[Formula | None]], list[Step]]:
        """Each cell's PMI, where its count is not zero, and the steps."""
        from workings.vectors.algorithms.cooccurrence import Pmi

        of_word = {word: Formula(f"total({word})", total(row)) for word, row in counts.items()}
        of_context = [
            Formula(f"total({c})", total(column))
            for c, column in zip(self.columns, zip(*counts.values(), strict=True), strict=True)
        ]
        whole = Formula("total", total(of_word.values()))
        weigher = Pmi.of(model.space.cooccurrences, float(self.shift), 1)
        log = self.conventions.logarithm(2)

        def cell(row: int, word: str, column: int) -> Formula | None:
            count = counts[word][column]
            if not count.value:
                return None
            found = float(weigher.of_cells(np.array(count.value), np.array(row), np.array(column)))
            expression = log(count * whole / (of_word[word] * of_context[column])) - log(self.shift)
            return Formula(f"PMI({word}, {self.columns[column]})", expression, self.conventions.in_base(found, 2))

        pmi = {word: [cell(r, word, c) for c in range(len(self.columns))] for r, word in enumerate(counts)}
        rows: list[list[Cell]] = [[word, *row, of_word[word]] for word, row in counts.items()]
        caption = "PMI: the log of count × total / (the word's total × the context's total)"
        caption += ", less that of the shift" * (self.shift != 1)
        return pmi, [
            Table("Counts", ["", *self.columns, "total"], [*rows, ["total", *of_context, whole]], has_lines=False),
            Table(caption, ["", *self.columns], [[word, *row] for word, row in pmi.items()]),
        ]

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "columns": ["drink", "bean", "leaf"],
            "counts": {
                word: random.choice([random.sample([0, 2, 6], 3), random.sample([1, 3, 4], 3)])
                for word in ("coffee", "tea")
            },
        }


class Retrofit(Problem):
    """Find the fixed point of q(i) = (α × original(i) + Σ β × q(j)) / (α + Σ β), over the words j linked to i."""

    asks, varies = ("vectors",), ("vectors",)
    vectors: Named = about("the originals", min_length=1, max_length=20)
    links: list[tuple[Text, Text]] = about("each holds both ways")
    fixed: list[Text] = about("words that never move, such as translations", [])
    alpha: Number = about("α", Fraction(1))
    beta: Number | None = about("β; by default, 1 over the word's links", None)

    def solve(self) -> Solution:
        matrix_of("vectors", *self.vectors.values())
        names = list(self.vectors)
        for word in [*self.fixed, *(word for link in self.links for word in link)]:
            require_choice("word with a vector", word, names)
        if self.alpha <= 0 or (self.beta or 0) < 0:
            raise UsageError("alpha, beta: α must be above 0, and β not below", "Give 1 for both, as is usual.")
        linked = {word: others for word in names if word not in self.fixed and (others := self._linked(word))}
        points, steps = retrofit_working.fixed_point(self.vectors, linked, self.alpha, self.beta)
        moves = "; ".join(f"{quote(word)} to {plain(sequence(points[word].value))}" for word in linked)
        return Solution({"vectors": points}, steps, answer=f"Retrofitting moves {moves or 'no word'}.")

    def _linked(self, word: str) -> list[str]:
        others = {other for link in self.links if word in link for other in link} - {word}
        return [other for other in self.vectors if other in others]

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "vectors": {word: [3 * n for n in small(random, 2, low=0)] for word in "ab"},
            "links": [["a", "b"]],
            "beta": random.randint(1, 2),
        }


class Debias(Problem):
    """Scale all vectors to length 1. Neutralise the word: take the direction out, and scale again. Equalise the pair:
    keep their mean without the direction, and add equal and opposite amounts of it, to length 1.
    """

    asks, varies = ("neutralized", "equalized"), ("word", "pair")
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
        return Solution({"neutralized": neutral, "equalized": equal, "cosines": cosines}, steps, answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        word, *pair = (random.sample(row, 3) for row in random.sample([[3, 4, 12], [2, 1, 2], [0, 3, 4], [2, 3, 6]], 3))
        return {"direction": [1, 0, 0], "word": word, "pair": pair}


class Analogy(Problem):
    """On vectors of length 1, find the other word nearest to b − a + c; and the word with the lowest mean cosine to all
    the rest.
    """

    asks, varies = ("answer", "cosine", "odd_one_out"), ("vectors",)
    vectors: Named = about("each word's", min_length=4, max_length=50)
    words: tuple[Text, Text, Text] = about("a is to b as c is to what?")

    def solve(self) -> Solution:
        model = Vectors.from_vectors(floats(self.vectors))
        ranked, odd = model.analogy(*self.words), model.odd_one_out(model.words)
        space = model.space
        nearest = explanation.nearest_to_target(space, list(map(space.row, self.words)), ranked)
        farthest = explanation.farthest_from_the_rest(space, range(len(model)))
        conclusion = {
            "answer": nearest.word,
            "cosine": nearest.score,
            "odd_one_out": farthest.word,
            "its_mean_cosine": farthest.score,
        }
        others = {
            name: [row.word for row in rows if abs(row.score - rows[0].score) < 1e-6]
            for name, rows in (("answer", ranked), ("odd_one_out", odd))
        }
        steps = [Section("The analogy", nearest.steps, True), Section("The odd one out", farthest.steps, True)]
        answer = f"The answer is {quote(nearest.word.value)}, and the odd one out is {quote(farthest.word.value)}."
        return Solution(conclusion, steps, others=others, answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        rows = random.sample([[1, 0], [0, 1], [3, 4], [4, 3], [-3, 4], [4, -3], [-1, 0], [0, -1]], 5)
        return {
            "vectors": dict(zip(("man", "woman", "king", "queen", "apple"), rows, strict=True)),
            "words": ["man", "woman", "king"],
        }
