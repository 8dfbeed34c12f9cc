"""Tables of candidates, and the choice among them. Costs are in nats, and the least wins."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.speller.context import NO_TOKEN
from workings.tokenizer.lexicon import UNKNOWN


class Slip(IntEnum):
    """How the typed word came from a candidate."""

    NONE = 0
    LETTERS = 1
    MARKS_LEFT_OUT = 2
    SPACE_LEFT_OUT = 3
    SPACE_PUT_IN = 4
    KNOWN_MISSPELLING = 5


class Ranked(NamedTuple):
    """A row for each typed word, and a column for each candidate. Column 0 is the word as typed.

    `counts` says how often each is used, and `edits` is −ln P(typed | candidate), or infinity where there is none.
    A candidate of two words has the second's id in `seconds`.
    """

    ids: Array
    seconds: Array
    slips: Array
    counts: Array
    edits: Array

    @classmethod
    def of(cls, slip: Slip, ids: Array, counts: Array, edits: Array | float, seconds: Array | None = None) -> "Ranked":
        """A correction whose id is UNKNOWN is none."""
        edits = np.where((ids == UNKNOWN) & (slip is not Slip.NONE), np.inf, edits)
        seconds = np.full(ids.shape, NO_TOKEN, np.int32) if seconds is None else seconds
        return cls(ids, seconds, np.full(ids.shape, slip, np.int8), counts, edits)

    @classmethod
    def beside(cls, parts: Sequence["Ranked"]) -> "Ranked":
        return cls(*map(np.column_stack, zip(*parts, strict=True)))

    @property
    def has_rival(self) -> Array:
        return np.isfinite(self.edits[:, 1:].min(axis=1))

    def rivals(self, row: int) -> list[int]:
        return (1 + np.flatnonzero(np.isfinite(self.edits[row, 1:]))).tolist()

    def take(self, rows: Array | slice) -> "Ranked":
        return Ranked(*(table[rows] for table in self))

    def widened(self, width: int) -> "Ranked":
        """With empty columns."""
        shape = len(self.ids), width - self.ids.shape[1]
        return Ranked.beside([self, Ranked.of(Slip.LETTERS, np.full(shape, UNKNOWN, np.int32), np.zeros(shape), 0.0)])


def chances(costs: Array) -> Array:
    weights = np.exp(costs.min(axis=1, keepdims=True) - costs)
    return weights / weights.sum(axis=1, keepdims=True)


def choose(costs: Array, threshold: float) -> Array:
    """The best correction's column where the word is that likely to be wrong, and else 0."""
    return np.where(1 - chances(costs)[:, 0] > threshold, 1 + costs[:, 1:].argmin(axis=1), 0)
