"""Feature templates, and the averaged perceptron's table of weights.

A template such as `s0.word b0.tag` names up to four values. Their hash is a cell of one flat table, and the weights for
all classes follow that cell. Rows may overlap, so the table is made far larger than what training fills.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import xxhash

from workings.core.arrays import Array, zeros
from workings.core.kernel import kernel
from workings.core.machine import (
    LANES,
    LOW_HALF,
    in_all_lanes,
    lanes,
    multiply_add,
    prefetch,
    scramble,
    set_lanes,
    signed,
    unsigned,
)
from workings.core.stored import Stored

MOST_CLASSES = 4096
_FEW_VALUES = 24  # so many are coded sooner one by one than their arrays could be made
_ARITY, _FEWEST_CELLS, _MOST_CELLS = 4, 1 << 17, 1 << 26
_CRC_STEPS = np.array([crc32(bytes([byte]), LOW_HALF) ^ LOW_HALF for byte in range(256)], np.uint32)


def codes(values: Sequence[str]) -> Array:
    """The numbers that stand for strings in a feature: their CRC-32. That of the empty one is 0."""
    if len(values) <= _FEW_VALUES:
        return np.array([crc32(value.encode("utf-8", "surrogatepass")) for value in values], np.uint32)
    found = np.empty(len(values), np.uint32)
    _checksums(*_joined(values), found)
    return found


def affix_codes(words: Sequence[str], prefixes: int, suffixes: int) -> Array:
    """By affix and word: the codes of the first 1 to `prefixes` characters, and then of the last 1 to `suffixes`."""
    found = np.empty((prefixes + suffixes, len(words)), np.uint32)
    _affix_checksums(*_joined(words), prefixes, found)
    return found


def _joined(values: Sequence[str]) -> tuple[Array, Array]:
    """As one text in UTF-8, and the number of characters of each."""
    text = np.frombuffer("".join(values).encode("utf-8", "surrogatepass"), np.uint8)
    return text, np.fromiter(map(len, values), np.int64, len(values))


@kernel
def _checksums(text: Array, lengths: Array, found: Array) -> None:
    """The CRC-32 of each piece of a text."""
    start = signed(0)
    for i in range(len(found)):
        end = _after_characters(text, start, lengths[i])
        found[i] = _checksum(text, start, end)
        start = end


@kernel
def _affix_checksums(text: Array, lengths: Array, prefixes: int, found: Array) -> None:
    """The CRC-32 of the affixes of each piece of a text. A short piece is its own longer affixes."""
    start = signed(0)
    for w in range(len(lengths)):
        end = _after_characters(text, start, lengths[w])
        for n in range(prefixes):
            found[n, w] = _checksum(text, start, _after_characters(text, start, min(n + 1, lengths[w])))
        at = end
        for n in range(prefixes, len(found)):
            at = max(at - 1, start)
            while at > start and _continues(text[at]):
                at -= 1
            found[n, w] = _checksum(text, at, end)
        start = end


@kernel
def _after_characters(text: Array, at: int, count: int) -> int:
    """The place that lies so many characters further on."""
    for _ in range(count):
        at += 1
        while at < len(text) and _continues(text[unsigned(at)]):
            at += 1
    return at


@kernel
def _continues(byte: int) -> bool:
    """In UTF-8, a byte 10xxxxxx starts no character."""
    return byte >> 6 == 2


@kernel
def _checksum(text: Array, start: int, end: int) -> int:
    """The CRC-32 of a piece, a byte at a time."""
    state = LOW_HALF
    for at in range(unsigned(start), unsigned(end)):
        state = signed(_CRC_STEPS[unsigned((state ^ text[at]) & 255)]) ^ state >> 8
    return state ^ LOW_HALF


def templates_of(text: str) -> list[str]:
    return [" ".join(template.split()) for template in text.replace("\n", ",").split(",") if template.strip()]


class Features(NamedTuple):
    """Template f hashes the sum of factors[f, i] × the value at picks[f, i]; its last factor is for a salt."""

    picks: Array
    factors: Array

    @classmethod
    def of(cls, templates: Sequence[str], place: Callable[[str], int]) -> "Features":
        """`bias` is the template without values."""
        picks = np.zeros((len(templates), _ARITY), np.int64)
        factors = np.zeros((len(templates), _ARITY + 1), np.uint64)
        for f, template in enumerate(templates):
            for i, name in enumerate(template.removeprefix("bias").split()):
                picks[f, i] = place(name)
                factors[f, i] = xxhash.xxh3_64_intdigest(template.encode(), i) | 1
            factors[f, _ARITY] = xxhash.xxh3_64_intdigest(template.encode(), _ARITY) | 1
        return cls(picks, factors)

    def salted(self, salt: int) -> "Features":
        """Those that give with a salt of 0 what these give with this one."""
        factors = self.factors.copy()
        factors[:, _ARITY] *= np.uint64(2 * salt + 1)
        return self._replace(factors=factors)


class Weights(NamedTuple):
    """The averaged perceptron's weights, without a sum of the whole table at each step (Daumé, 2006).

    `clock` counts the steps, and `timed_changes` adds up each change times its step. The mean of the values over all
    steps is then values − timed_changes / clock.
    """

    values: Array
    timed_changes: Array
    clock: Array

    @classmethod
    def table(cls, cells: int) -> "Weights":
        return cls.zeros(min(max(cells, _FEWEST_CELLS), _MOST_CELLS) + MOST_CLASSES)

    @classmethod
    def zeros(cls, cells: int) -> "Weights":
        return cls(zeros((cells,), np.float32), zeros((cells,), np.float32), np.zeros(1, np.int64))

    @classmethod
    def fixed(cls, values: Array) -> "Weights":
        return cls(values, np.zeros(0, np.float32), np.zeros(1, np.int64))

    def averaged(self) -> "Weights":
        values = zeros(self.values.shape, np.float32)
        np.divide(self.timed_changes, -max(int(self.clock[0]), 1), out=values)
        return self.fixed(np.add(values, self.values, out=values))

    def pack(self) -> Stored:
        is_used = self.values != 0
        return Stored({"cells": len(is_used)}, {"used": np.packbits(is_used), "values": self.values[is_used]})

    @classmethod
    def unpack(cls, stored: Stored, cells: int | None = None) -> "Weights":
        """A table for hashed features, or else one of exactly so many `cells`."""
        if cells is None:
            cells = stored.number("cells", int, MOST_CLASSES + 1, _MOST_CELLS + MOST_CLASSES)
        stored.require(stored.fact("cells", int) == cells, "cells")
        bits = stored.array("used", np.uint8, [(cells + 7) // 8])
        used = np.flatnonzero(np.unpackbits(bits, count=cells).view(np.bool_))
        values = zeros((cells,), np.float32)
        values[used] = stored.finite("values", np.float32, used.shape)
        return cls.fixed(values)


@kernel
def feature_hash(features: Features, f: int, values: Array, base: int, salt: int) -> int:
    """32 bits that stand for what template f sees among the values around `base`."""
    picks, factors = features
    key = factors[f, _ARITY] * unsigned(2 * salt + 1)
    for i in range(_ARITY):
        key += factors[f, i] * values[unsigned(base + picks[f, i])]
    return scramble(signed(key)) >> 31


@kernel
def cell_of(features: Features, f: int, values: Array, base: int, salt: int, table: Array) -> int:
    """Where the weights of what template f sees start in the table."""
    return feature_hash(features, f, values, base, salt) * (len(table) - MOST_CLASSES) >> 32


@kernel
def find_cells(
    features: Features, values: Array, base: int, salt: int, table: Array, classes: int, cells: Array
) -> None:
    """Each template's cell for the values around `base`. Their rows start on their way into the cache."""
    for f in range(len(features.picks)):
        cell = cell_of(features, f, values, base, salt, table)
        cells[f] = cell
        prefetch(table, cell)
        if classes > 4:
            for column in range(LANES, classes - 1, LANES):
                prefetch(table, cell + column)
            prefetch(table, cell + classes - 1)


@kernel
def sum_rows(table: Array, cells: Array, scores: Array) -> None:
    """scores[c] = Σ over the features of table[cell + c]. `scores` has a whole number of lanes."""
    d = 0
    while d + LANES < len(scores):  # two sums at once, as each addition must wait for the one before
        first = second = in_all_lanes(0)
        for f in range(len(cells)):
            first = multiply_add(in_all_lanes(1), lanes(table, cells[f] + d), first)
            second = multiply_add(in_all_lanes(1), lanes(table, cells[f] + d + LANES), second)
        set_lanes(scores, d, first)
        set_lanes(scores, d + LANES, second)
        d += 2 * LANES
    if d < len(scores):
        last = in_all_lanes(0)
        for f in range(len(cells)):
            last = multiply_add(in_all_lanes(1), lanes(table, cells[f] + d), last)
        set_lanes(scores, d, last)


@kernel
def update_weight(weights: Weights, cell: int, change: float) -> None:
    """Change one weight, and note when for the average."""
    weights.values[unsigned(cell)] += change
    weights.timed_changes[unsigned(cell)] += change * weights.clock[0]


@kernel
def update_weights(weights: Weights, cells: Array, column: int, change: float) -> None:
    """Change each feature's weight for the class `column`."""
    for f in range(len(cells)):
        update_weight(weights, cells[f] + column, change)
