"""Analogies, and the odd one out, by word vectors."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from workings.explain.expression import Given, argmax, most, norm
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula, Note, Omitted, Place, Section, Step, Table
from workings.explain.values import Quoted, quote, show
from workings.teaching.kinds.mistakes import Changes, formulas_of, reworked
from workings.teaching.kinds.vector_fields import (
    Named,
    turned,
    vector_table,
)
from workings.teaching.problems.problem import Misconception, Problem, Solution, Text, about, floats
from workings.vectors import explanation
from workings.vectors.model import Vectors
from workings.vectors.space import unit
from workings.vectors.vector_formulas import cosine_of, unit_vector

# The last three of each are all fair guesses, so that only the numbers tell the answer.
_ANALOGIES = [
    ["man", "woman", "king", "queen", "princess", "empress"],
    ["France", "Paris", "Italy", "Rome", "Milan", "Naples"],
    ["walk", "walked", "swim", "swam", "swum", "dived"],
    ["dog", "puppy", "cat", "kitten", "kitty", "cub"],
    ["good", "better", "bad", "worse", "poorer", "worst"],
]
_PLANE_VECTORS = [[3, 4], [6, 8], [0, 1], [0, 2], [9, 12]]  # their lengths are whole numbers
_CLEAR_LEAD = 0.05


class Analogy(Problem):
    """On vectors of length 1, find the other word nearest to b − a + c; and the word with the lowest mean cosine to all
    the rest.
    """

    asks, worth = ("target", "answer"), 5
    vectors: Named = about("each word's", min_length=4, max_length=50)
    words: tuple[Text, Text, Text] = about("a is to b as c is to what?")

    def solve(self) -> Solution:
        model = Vectors.from_vectors(floats(self.vectors))
        ranked, odd = model.analogy(*self.words, top=len(model)), model.odd_one_out(model.words)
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
        steps: list[Step] = [
            Section("The analogy", nearest.steps, True),
            Section("The odd one out", farthest.steps, True),
        ]
        answer = f"The answer is {quote(nearest.word.value)}, and the odd one out is {quote(farthest.word.value)}."
        formulas = formulas_of(Solution({}, nearest.steps))
        conclusion["target"] = target = formulas["target"]
        cosines = {
            word: Formula(
                f"cos({show(word)}, t)", cosine_of(formulas[f"unit({show(Quoted(word))})"], target), precision=SINGLE
            )
            for word in self._candidates()
        }
        table = Table("The candidates", ("word", "cosine with t"), list(cosines.items()))
        conclusion["answer"] = Formula("best candidate", argmax(cosines), nearest.word.value, precision=SINGLE)
        omitted = Omitted("", [*cosines.values(), conclusion["answer"]])
        return Solution(conclusion, [*steps, omitted], table, others, answer)

    def _given_words(self) -> list[str]:
        """a, b and c as the table spells them, which may be in another case."""
        space = Vectors.from_vectors(floats(self.vectors)).space
        return [list(self.vectors)[space.row(word)] for word in self.words]

    def _candidates(self) -> list[str]:
        given = self._given_words()
        return [word for word in self.vectors if word not in given]

    def usual_asks(self) -> Sequence[str]:
        """A lone candidate is the answer whatever the numbers are."""
        return self.asks if len(self._candidates()) > 1 else ("target",)

    def statement(self) -> list[Step]:
        a, b, c = self._given_words()
        return [
            Note(
                f"{quote(a)} is to {quote(b)} as {quote(c)} is to what? "
                "Find the answer that these vectors give, which need not be the one that you would give."
            ),
            vector_table("Word vectors", "word", self.vectors),
            Note(
                f"First scale every vector to length 1. Then form the target t = {show(b)} − {show(a)} + {show(c)}. "
                "The answer is the word with the highest cosine with t, apart from the three words of the question."
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "target": "The target t",
            "answer": "The word that the vectors give",
            "cosine": "The cosine with t of the word that the vectors give",
            "odd_one_out": "The odd one out of all the words: the one with the lowest mean cosine with the others",
            "its_mean_cosine": "The lowest mean cosine that any word has with all the other words",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        return f"The cosine of {quote(str(table.rows[place[0]][0]))} with t"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        assert solution.table
        a, b, c = (Given(self.vectors[word]) for word in self._given_words())
        unit_a, unit_b, unit_c = (unit_vector(word, self.vectors[word]).value for word in self._given_words())
        targets = {
            "You did not scale the vectors to length 1 before you formed t.": b - a + c,
            "You took the difference the wrong way round.": Given(unit_a) - unit_b + unit_c,
        }
        cells = dict(zip(self._candidates(), solution.table.formulas().values(), strict=True))
        choice = {"answer": argmax(cells), solution.conclusion["cosine"].name: most(*cells.values())}
        mistakes: dict[str, Changes] = {
            remark: {"target": t, **choice} for remark, t in targets.items() if any(t.value)
        }
        mistakes["That is the dot product. For the cosine, divide it by the length of t."] = choice | {
            cell.name: cell.value * norm(solution.conclusion["target"]).value for cell in cells.values()
        }
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        return {"vectors": {word: turned(vector, random) for word, vector in self.vectors.items()}}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """All six point in different directions, and the answer leads clearly."""
        words = random.choice(_ANALOGIES)
        names = [*words[:3], *random.sample(words[3:], 3)]
        while True:
            rows = [turned(random.choice(_PLANE_VECTORS), random) for _ in names]
            units = unit(np.array(rows, float)).round(6)
            a, b, c, *candidates = units
            target = b - a + c
            cosines = np.sort(np.array(candidates) @ unit(target))
            is_plain = min(abs(cosines).min(), abs(target).min(), np.diff(cosines).min()) > _CLEAR_LEAD
            if is_plain and len(set(map(tuple, units))) == len(names):
                return {"vectors": dict(zip(names, rows, strict=True)), "words": words[:3]}
