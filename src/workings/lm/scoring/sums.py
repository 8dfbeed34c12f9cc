"""From the log probabilities of a stream's tokens to the score of a document.

A *measured stream* has BOUNDARY before and after each line. In it an unknown unit may be minus its length in bytes.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN


class Sums(NamedTuple):
    """The first columns of `Scores`."""

    log10_probability: Array
    log10_of_known: Array
    tokens: Array
    unknown: Array
    unknown_bytes: Array

    @classmethod
    def of(cls, stream: Array, logs: Array, boundaries: Array, *, eos: bool) -> "Sums":
        """Document i lies between the stream's places boundaries[i] and boundaries[i + 1]."""
        documents = len(boundaries) - 1
        sums = cls(*np.empty((2, documents)), *np.empty((3, documents), np.int64))
        _add_up_each(stream, logs, boundaries, eos, sums)
        return sums


@kernel
def add_up(stream: Array, logs: Array, start: int, stop: int, eos: bool) -> tuple[float, float, int, int, int]:
    """A row of `Sums`, over the tokens from `start` up to `stop`. A text gets the same one alone and in a batch."""
    total = of_known = 0.0
    tokens = unknown = unknown_bytes = 0
    for i in range(start, stop):
        id = signed(stream[unsigned(i)])
        if id != BOUNDARY or eos:
            is_unknown = (id < 0) | (id == UNKNOWN)
            total += logs[unsigned(i)]
            of_known += 0.0 if is_unknown else logs[unsigned(i)]
            tokens += 1
            unknown += is_unknown
            unknown_bytes -= min(id, 0)
    return total, of_known, tokens, unknown, unknown_bytes


@kernel
def _add_up_each(stream: Array, logs: Array, boundaries: Array, eos: bool, sums: Sums) -> None:
    """Fill a row for each document."""
    for i in range(len(boundaries) - 1):
        row = add_up(stream, logs, boundaries[i] + 1, boundaries[i + 1] + 1, eos)
        sums.log10_probability[i], sums.log10_of_known[i], sums.tokens[i], sums.unknown[i], sums.unknown_bytes[i] = row
