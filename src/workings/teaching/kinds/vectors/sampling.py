"""What word2vec draws at random: negative samples, words to discard, and the window's width."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.explain.expression import (
    Given,
    Symbol,
    most,
    sequence,
    sqrt,
)
from workings.explain.notation import plain
from workings.explain.steps import Cell, Formula, Note, Place, Rule, Step, Table, premise
from workings.explain.values import quote, show
from workings.teaching.kinds.mistakes import Changes, reworked
from workings.teaching.kinds.softmax_parts import shares_of
from workings.teaching.kinds.vector_fields import (
    similar,
    some_words,
    word_names,
)
from workings.teaching.problems.problem import (
    Count,
    Misconception,
    Number,
    Problem,
    Solution,
    Text,
    about,
    floats,
)
from workings.teaching.problems.unreduced import as_shown
from workings.vectors.algorithms import sampling

# Fourth powers, whose powers of 0.75 are cubes with a round total.
_COUNTS = [[16, 81, 625], [81, 256, 625], [16, 256, 1296], [16, 81, 256], [81, 1296, 6561]]


class Sampling(Problem):
    """Noise words are drawn by count^0.75. A word of frequency f is discarded with the probability max(0, 1 − √(t /
    f)). A window's width is drawn evenly from 1 to its most. Find these chances, and that of each distance being used.
    """

    asks = ("noise", "discard", "distances")
    worth = 5
    counts: list[Count] = about("of the words", min_length=1)
    words: list[Text] = about("their names", [])
    threshold: Number = about("t")
    frequency: Number = about("f")
    window: Annotated[int, Field(ge=1, le=20)] = about("the greatest width")

    def solve(self) -> Solution:
        if not (0 < self.frequency <= 1 and self.threshold > 0):
            raise UsageError("frequency, threshold: they must be above 0, and f at most 1", "Give shares such as 0.01.")
        power = premise("power", sampling.NOISE_POWER)
        weights = {}
        for word, count in self._counts().items():
            root = round(count**0.25)
            weights[word] = Formula(f"weight({word})", Given(count) ** power, root**3 if root**4 == count else None)
        noise, noise_steps = shares_of("noise", weights, sampling.noise_distribution(np.array(self.counts)))
        counts = np.array(floats([self.frequency, 1 - self.frequency])) * 1e15
        kept = sampling.keep_probabilities(counts, float(self.threshold))[0]
        discard = Formula("discard", most(0, 1 - sqrt(Given(self.threshold) / Given(self.frequency))), 1 - kept)
        distances = [
            Formula(f"P(distance {distance})", Given(self.window - distance + 1) / self.window)
            for distance in range(1, self.window + 1)
        ]
        widths = Note("A distance is used by each width that is at least as great.")
        steps: list[Step] = [power, *weights.values(), *noise_steps, discard, widths, *distances]
        answer = (
            f"Noise is drawn with the chances {plain(as_shown(sequence(noise), steps, self.conventions))}, "
            f"and the word is discarded with the chance {show(discard.value)}."
        )
        rows: list[list[Cell]] = [[word, weights[word], share] for word, share in zip(weights, noise, strict=True)]
        table = Table("Negative samples", ("word", "count ^ 0.75", "probability of being drawn"), rows)
        return Solution({"noise": noise, "discard": discard, "distances": distances}, steps, table, answer=answer)

    def _counts(self) -> dict[str, int]:
        return dict(zip(word_names(self.words, len(self.counts)), self.counts, strict=True))

    def usual_asks(self) -> Sequence[str]:
        """A window of 1 always uses its one distance."""
        return self.asks if self.window > 1 else ("noise", "discard")

    def statement(self) -> list[Step]:
        """Its three parts have nothing to do with each other, so those that are not asked are left out."""
        noise: list[Step] = [
            Note(
                "Negative samples: word2vec draws a word with a probability in proportion to its count raised to the "
                "power 0.75. A small corpus has just these words."
            ),
            Table("Counts", ("word", "count"), list(self._counts().items())),
        ]
        discard: list[Step] = [
            Note(
                "Subsampling: in a large corpus, word2vec discards each use of a word of relative frequency f with "
                f"this probability, where the threshold is t = {show(self.threshold)}."
            ),
            Rule("P(discard)", most(0, 1 - sqrt(Symbol("t") / Symbol("f")))),
        ]
        window = Note(
            f"The window: for each target word, word2vec draws a width uniformly from the whole numbers 1 to "
            f"{self.window}. The words up to that distance on either side are its context."
        )
        parts: dict[str, list[Step]] = {"noise": noise, "discard": discard, "distances": [window]}
        asked = {*(self.ask or self.usual_asks()), *(["noise"] if self.blanks else [])}
        return [step for name, steps in parts.items() if name in asked for step in steps]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "noise": "Each word's probability of being drawn as a negative sample, in the table's order",
            "discard": f"The probability of discarding one use of a word with f = {show(self.frequency)}",
            "distances": f"For each distance from 1 to {self.window}, the probability that a word "
            "at that distance from the target is in its context",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"{quote(str(table.rows[row][0]))}: {table.columns[column]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        ratio = Given(self.threshold) / Given(self.frequency)
        mistakes: dict[str, Changes] = {
            "You used the counts as they are, without the power 0.75.": {"power": 1},
            "That is the probability of keeping the word.": {"discard": 1 - solution.result["discard"]},
            "You left out the square root.": {"discard": most(0, 1 - ratio)},
            "That is the probability of one width. A distance is used by every width that is at least as great.": {
                distance.name: Fraction(1, self.window) for distance in solution.conclusion["distances"]
            },
        }
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        """Fourth powers stay fourth powers, and f / t becomes a square, so that the roots come out."""
        roots = [round(count**0.25) for count in self.counts]
        if all(root**4 == count for root, count in zip(roots, self.counts, strict=True)):
            counts = [random.randint(2, max(*roots, 6)) ** 4 for _ in roots]
        else:
            [counts] = similar([self.counts], random)
        frequencies = [self.threshold * root**2 for root in range(2, 11) if self.threshold * root**2 <= 1]
        return {"counts": counts, "frequency": random.choice(frequencies or [self.frequency])}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        threshold = ExactDecimal(1, 10 ** random.randint(3, 5))
        return {
            "counts": random.sample(random.choice(_COUNTS), 3),
            "words": some_words(random, 3),
            "threshold": threshold,
            "frequency": threshold * random.choice([4, 5, 8, 10, 20]) ** 2,
            "window": random.randint(3, 5),
        }
