"""The best tree for a square matrix scores[head, word], by any of the decoders, and the next best."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workings.core.arrays import Array
from workings.parser.algorithms import chu_liu_edmonds, collins, eisner

DECODERS = ("eisner", "eisner-shared", "collins", "chu-liu-edmonds")


def decode(scores: Array, decoder: str, single_root: bool) -> tuple[list[int], Any]:
    """The heads and the chart. Past its length, Collins's algorithm gives way to Eisner's, which agrees."""
    if decoder == "chu-liu-edmonds":
        return chu_liu_edmonds.decode(scores, single_root)
    if decoder == "collins" and len(scores) <= collins.LONGEST:
        return collins.decode(scores, single_root)
    return eisner.decode(scores, single_root, shared=decoder == "eisner-shared")


def score_of(scores: Array, heads: Sequence[int]) -> Any:
    return sum(scores[head, word] for word, head in enumerate(heads, 1))


class Search(NamedTuple):
    """What a decoder was asked, and what it found."""

    heads: list[int]
    scores: Array
    decoder: str
    single_root: bool
    chart: Any

    @classmethod
    def of(cls, scores: Array, decoder: str, single_root: bool) -> "Search":
        heads, chart = decode(scores, decoder, single_root)
        return cls(heads, scores, decoder, single_root, chart)

    @property
    def score(self) -> Any:
        return score_of(self.scores, self.heads)

    def rivals(self) -> list[list[int]]:
        """For each word of two or more, the best tree that gives it another head. The runner-up is among them."""
        decoder = "chu-liu-edmonds" if self.decoder == "chu-liu-edmonds" else "eisner"
        more_than_any_lead = 2 * len(self.scores) * abs(self.scores).max() + 1
        trees = []
        for word, head in enumerate(self.heads, 1):
            without_arc = self.scores.copy()
            without_arc[head, word] -= more_than_any_lead
            trees.append(decode(without_arc, decoder, self.single_root)[0])
        return trees
