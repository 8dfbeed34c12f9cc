"""Retrofitting word vectors to a lexicon."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from workings.core.errors import UsageError, require_choice
from workings.explain.expression import Given, Symbol, over, sequence, total
from workings.explain.notation import plain
from workings.explain.steps import Note, Place, Rule, Step, Table
from workings.explain.values import quote, show
from workings.teaching.kinds.mistakes import reworked
from workings.teaching.kinds.vector_fields import (
    Named,
    listed,
    matrix_of,
    similar,
    vector_table,
)
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about, small
from workings.vectors import retrofit_working

_SYNONYMS = [
    ["happy", "glad", "pleased"],
    ["big", "large", "broad"],
    ["quick", "fast", "firm"],
    ["sofa", "couch", "bed"],
    ["clever", "smart", "elegant"],
    ["begin", "start", "launch"],
]


class Retrofit(Problem):
    """Find the fixed point of q(i) = (α × original(i) + Σ β × q(j)) / (α + Σ β), over the words j linked to i."""

    asks, worth = ("vectors",), 6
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
        linked = self._moving()
        points, steps = retrofit_working.fixed_point(self.vectors, linked, self.alpha, self.beta)
        moves = "; ".join(f"{quote(word)} to {plain(sequence(points[word].value))}" for word in linked)
        table = Table("After retrofitting", ("word", "new vector q"), [[word, points[word]] for word in linked])
        answer = f"Retrofitting moves {moves or 'no word'}."
        return Solution({"vectors": points}, steps, table if linked else None, answer=answer)

    def _moving(self) -> dict[str, list[str]]:
        """Each word that moves, with those that pull on it."""
        return {word: others for word in self.vectors if word not in self.fixed and (others := self._linked(word))}

    def _linked(self, word: str) -> list[str]:
        others = {other for link in self.links if word in link for other in link} - {word}
        return [other for other in self.vectors if other in others]

    def usual_asks(self) -> Sequence[str]:
        """The table has the words that move. The others' vectors would only be copied."""
        return () if self._moving() else self.asks

    def statement(self) -> list[Step]:
        pairs = {frozenset(link): link for link in self.links if len(set(link)) == 2}
        links = ", and ".join(f"{quote(first)} with {quote(second)}" for first, second in pairs.values()) or "no words"
        alpha, beta = Symbol("α"), Symbol("β")
        pulled = alpha * Symbol("v(i)") + beta * over("sum", "j", Symbol("q(j)"))
        weight = "1 / n(i)" if self.beta is None else show(self.beta)
        rules = f"Here j ranges over the n(i) words that are linked with i, α = {show(self.alpha)} and β = {weight}."
        if self.fixed:
            rules += f" For {listed(self.fixed)} the equation does not apply: q is held fixed at v."
        if any(not self._linked(word) for word in self.vectors):
            rules += " A word with no link keeps its vector."
        return [
            Note(f"These vectors are retrofitted to a lexicon, which links {links}. Each link holds both ways."),
            vector_table("The original vectors v", "word", self.vectors),
            Note(
                "Find the vectors q to which retrofitting converges, by solving this equation for all words i at once:"
            ),
            Rule("q(i)", pulled / (alpha + beta * Symbol("n(i)"))),
            Note(rules),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return f"The new vector of {quote(key)}"

    def cell_label(self, table: Table, place: Place) -> str:
        return self.label("vectors", table.rows[place[0]][0])

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        once = {}
        for word, others in self._moving().items():
            beta = Fraction(1, len(others)) if self.beta is None else self.beta
            pulled = self.alpha * Given(self.vectors[word]) + beta * total(Given(self.vectors[j]) for j in others)
            once[solution.conclusion["vectors"][word].name] = pulled / (self.alpha + beta * len(others))
        remark = "You made one update from the original vectors. At convergence, the neighbours have moved too."
        return reworked(solution, {remark: once})

    def varied(self, random: Random) -> dict[str, Any]:
        return {"vectors": dict(zip(self.vectors, similar(list(self.vectors.values()), random), strict=True))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """A chain of three words, worked backwards from answers that are whole numbers."""
        words, beta = random.choice(_SYNONYMS), random.randint(1, 2)
        pulls = np.array([[1, -1, 0], [-1, 2, -1], [0, -1, 1]])
        while True:
            answers = np.array(small(random, 3, 2, low=1, high=5))
            originals = answers + beta * pulls @ answers
            if len(set(map(tuple, [*answers, *originals]))) == 2 * len(words):
                vectors = dict(zip(words, originals.tolist(), strict=True))
                return {"vectors": vectors, "links": [words[:2], words[1:]], "beta": beta}
