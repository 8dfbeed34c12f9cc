"""Positive pointwise mutual information, from a table of counts."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.core.errors import UsageError
from workings.explain.expression import (
    Symbol,
    dot,
    most,
    sequence,
    total,
)
from workings.explain.notation import plain
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Note, Rule, Step, Table, premise
from workings.explain.values import quote, show
from workings.teaching.kinds.mistakes import Changes, formulas_of, in_other_bases, reworked
from workings.teaching.kinds.vector_fields import listed, require_distinct, similar
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about
from workings.vectors.model import Vectors
from workings.vectors.vector_formulas import cosine_of

_CELLS_IN_AN_ANSWER = 12
_TOPICS = [
    (["coffee", "tea", "cocoa"], ["drink", "bean", "leaf"]),
    (["dog", "cat", "horse"], ["feed", "walk", "ride"]),
    (["apple", "lemon", "cherry"], ["pie", "juice", "tree"]),
    (["car", "bus", "boat"], ["drive", "ticket", "engine"]),
    (["piano", "violin", "drum"], ["play", "string", "loud"]),
    (["rain", "snow", "wind"], ["heavy", "cold", "fall"]),
]


def _with_totals(rows: Sequence[int], columns: Sequence[int], random: Random) -> list[list[int]]:
    """A small table of counts whose rows and columns add up to these."""
    while True:
        table = [[random.randint(0, min(row, column)) for column in columns[:-1]] for row in rows[:-1]]
        table = [[*counts, row - sum(counts)] for counts, row in zip(table, rows, strict=False)]
        table.append([column - sum(counts) for column, counts in zip(columns, zip(*table, strict=True), strict=True)])
        if min(map(min, table)) >= 0:
            return table


class Ppmi(Problem):
    """Find the positive pointwise mutual information of each cell. A count of zero gives zero."""

    asks, uses, worth = ("count_cosine", "ppmi_cosine"), ("log_base", "orientation"), 6
    columns: list[Text] = about("the context words", min_length=1)
    counts: dict[Text, list[Annotated[int, Field(ge=0, le=10**7)]]] = about("each word's row", min_length=2)
    shift: Number = about("the log of this is taken off first", Fraction(1))

    def solve(self) -> Solution:
        require_distinct("columns", self.columns)
        if not any(map(any, self.counts.values())):
            raise UsageError("counts: they are all 0, so there are no probabilities", "Give some that are above 0.")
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

        of_word = {word: Formula(f"total(word {word})", total(row)) for word, row in counts.items()}
        of_context = [
            Formula(f"total(context {c})", total(column))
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
        if self.shift != 1:
            caption += ", less that of the shift"
        return pmi, [
            Table("Counts", ["", *self.columns, "total"], [*rows, ["total", *of_context, whole]], has_lines=False),
            Table(caption, ["", *self.columns], [[word, *row] for word, row in pmi.items()]),
        ]

    def usual_asks(self) -> Sequence[str]:
        """Of just two words, only one can be above chance in any context, so their PPMI vectors have the cosine 0."""
        return self.asks if len(self.counts) > 2 else ("count_cosine",)

    def statement(self) -> list[Step]:
        by_rows = self.conventions.orientation == "rows"
        caption = "Words in rows, contexts in columns" if by_rows else "Contexts in rows, words in columns"
        table = Table(caption, ["", *self.columns], [[word, *row] for word, row in self.counts.items()])
        log = self.conventions.logarithm(2)
        pmi = log(Symbol("P(w, c)") / (Symbol("P(w)") * Symbol("P(c)"))) - log(self.shift)
        rules = (
            "For P(w, c), P(w) and P(c), divide the cell's count, the word's total and the context's total "
            "by the sum of all the counts."
        )
        name = "positive" if self.shift == 1 else "shifted positive"
        if not all(map(all, self.counts.values())):
            rules += " Where a count is 0, the PPMI is 0."
        return [
            Note("The table counts how often each word w occurs with each context c in a corpus."),
            self.conventions.oriented(table),
            Note(f"Weight the counts by {name} pointwise mutual information:"),
            Rule("PPMI(w, c)", most(0, pmi)),
            Note(rules),
        ]

    def label(self, name: str, key: Any = "") -> str:
        if name == "ppmi":
            return f"The PPMI of {quote(key)} with {listed(self.columns)}, in that order"
        pair = listed(list(self.counts)[:2])
        if name == "ppmi_cosine" and not all(map(any, list(self.solve().result["ppmi"].values())[:2])):
            pair += " (0 if either is all zeros)"
        return {
            "count_dot": f"The dot product of the count vectors of {pair}",
            "count_cosine": f"The cosine similarity of the count vectors of {pair}",
            "ppmi_cosine": f"The cosine similarity of the PPMI vectors of {pair}",
        }[name]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        formulas = formulas_of(solution)
        pmis = [formula for name, formula in formulas.items() if name.startswith("PMI(")]
        mistakes: dict[str, Changes] = {
            "You kept a negative PMI. PPMI replaces it by 0.": {f"P{pmi.name}": pmi for pmi in pmis if pmi.value < 0},
            "That is the dot product. For the cosine, divide it by both vectors' lengths.": {
                "count cosine": formulas["count dot"]
            },
            **in_other_bases(pmis, self.conventions.logarithm(2)),
        }
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        return {"counts": dict(zip(self.counts, similar(list(self.counts.values()), random), strict=True))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The totals make each ratio a number of halves, quarters or the like. The first two words share a context."""
        words, columns = (random.sample(names, 3) for names in random.choice(_TOPICS))
        quarter = random.choice([8, 10, 12, 16, 20])
        while True:
            rows, contexts = (random.sample([quarter, quarter, 2 * quarter], 3) for _ in range(2))
            counts = np.array(_with_totals(rows, contexts, random))
            first, second, _ = counts * counts.sum() > np.outer(rows, contexts)
            if counts.all() and (first & second).any() and (first != second).any():
                return {"columns": columns, "counts": dict(zip(words, counts.tolist(), strict=True))}
