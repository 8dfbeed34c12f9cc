"""From the values of a stream's tokens to the score of a document.

A *value* is a probability, or its log10 for a model that lists those. Probabilities are multiplied, which spares a
logarithm for each.

A *measured stream* has BOUNDARY before and after each line. In it an unknown unit may be minus its length in bytes.
"""

import math
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

_SMALLEST_PRODUCT = 1e-250


class Sums(NamedTuple):
    """The first columns of `Scores`."""

    log10_probability: Array
    log10_of_known: Array
    tokens: Array
    unknown: Array
    unknown_bytes: Array

    @classmethod
    def of(cls, stream: Array, values: Array, boundaries: Array, *, eos: bool, are_logs: bool) -> "Sums":
        """Document i lies between the stream's places boundaries[i] and boundaries[i + 1]."""
        documents = len(boundaries) - 1
        sums = cls(*np.empty((2, documents)), *np.empty((3, documents), np.int64))
        _add_up_each(stream, values, boundaries, eos, are_logs, sums)
        return sums


@kernel
def add_up(
    stream: Array, values: Array, start: int, stop: int, eos: bool, are_logs: bool
) -> tuple[float, float, int, int, int]:
    """A row of `Sums`, over the tokens from `start` up to `stop`. A text gets the same one alone and in a batch."""
    total = of_known = (0.0, 1.0)
    neutral = 0.0 if are_logs else 1.0
    tokens = unknown = unknown_bytes = 0
    for i in range(start, stop):
        id = signed(stream[unsigned(i)])
        if eos or id != BOUNDARY:
            is_unknown = (id < 0) | (id == UNKNOWN)
            value = values[unsigned(i)]
            total = _times(total, value, are_logs)
            of_known = _times(of_known, neutral if is_unknown else value, are_logs)
            tokens += 1
            unknown += is_unknown
            unknown_bytes -= min(id, 0)
    return total[0] + math.log10(total[1]), of_known[0] + math.log10(of_known[1]), tokens, unknown, unknown_bytes


@kernel
def _times(number: tuple[float, float], value: float, is_log: bool) -> tuple[float, float]:
    """The number is 10 to the power of its first part, times its second."""
    power, factor = number
    if is_log:
        return power + value, factor
    if factor * value < _SMALLEST_PRODUCT:
        return power + math.log10(factor), value
    return power, factor * value


@kernel
def _add_up_each(stream: Array, values: Array, boundaries: Array, eos: bool, are_logs: bool, sums: Sums) -> None:
    """Fill a row for each document."""
    for i in range(len(boundaries) - 1):
        row = add_up(stream, values, boundaries[i] + 1, boundaries[i + 1] + 1, eos, are_logs)
        sums.log10_probability[i], sums.log10_of_known[i], sums.tokens[i], sums.unknown[i], sums.unknown_bytes[i] = row
