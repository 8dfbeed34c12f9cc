"""What a language model says of documents, from the probabilities of their tokens."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.explain.results import Record


@dataclass(frozen=True)
class Score(Record):
    """`tokens` counts the end of each line too. An empty document has none, and no perplexity."""

    log10_probability: float
    perplexity: float | None
    tokens: int
    unknown: int


@dataclass(frozen=True)
class Perplexity(Record):
    """`entropy` is in bits per token. `bytes` counts one for the end of each line, as the model predicts that too."""

    perplexity: float
    perplexity_without_unknown: float
    entropy: float
    bits_per_byte: float
    tokens: int
    unknown: int
    bytes: int


class Scores(NamedTuple):
    """Arrays with a cell for each document of a batch."""

    log10_probability: Array
    log10_of_unknown: Array
    tokens: Array
    unknown: Array
    bytes: Array

    @classmethod
    def of(cls, logs: Ragged, is_unknown: Array, sizes: Array) -> "Scores":
        places = np.flatnonzero(is_unknown)
        unknown = Ragged(logs.values[places], np.searchsorted(places, logs.offsets))
        return cls(logs.sums(), unknown.sums(), logs.lengths, unknown.lengths, sizes)

    @property
    def perplexity(self) -> Array:
        """NaN for an empty document."""
        with np.errstate(invalid="ignore", over="ignore"):
            return 10 ** (-self.log10_probability / self.tokens)

    def each(self) -> list[Score]:
        columns = self.log10_probability, self.perplexity, self.tokens, self.unknown
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [
            Score(log, perplexity if tokens else None, tokens, unknown) for log, perplexity, tokens, unknown in rows
        ]


def overall(batches: Iterable[Scores]) -> Perplexity:
    # Whole multiples of 2^-30 add up exactly, so the total does not depend on how the documents were batched.
    totals = np.zeros(5, object)
    for batch in batches:
        totals += [_exact_sum(column) for column in batch]
    log, of_unknown, tokens, unknown, size = (float(total / 2**30) for total in totals)
    bits = -log * math.log2(10)
    without_unknown = 10 ** (-(log - of_unknown) / (tokens - unknown))
    return Perplexity(
        10 ** (-log / tokens), without_unknown, bits / tokens, bits / size, *map(int, (tokens, unknown, size))
    )


def _exact_sum(column: Array) -> int:
    return int(np.rint(column * 2.0**30).astype(np.int64).sum())
