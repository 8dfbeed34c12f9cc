"""Numbering the n-grams of a stream of symbols, in which BOUNDARY stands before and after each document."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.stored import Stored
from workings.structures.pairmap import map_of, number_pairs, prefetch_pair, value_of
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

ABSENT = UNKNOWN  # that symbol is never a feature, so its number can stand for every n-gram that has none
LONGEST = 1000  # units, in a given vocabulary
_FETCHED_AHEAD = 32


class Ngrams:
    """A symbol is its own number. Number `symbols` + i is the n-gram parts[i, 0] followed by the symbol parts[i, 1]."""

    def __init__(self, symbols: int, order: int, parts: Array) -> None:
        self.symbols = symbols
        self.order = order
        self.parts = parts
        self.size = symbols + len(parts)

    @classmethod
    def fit(cls, stream: Array, symbols: int, order: int, min_count: int) -> "Ngrams":
        ids, size, parts = stream[:-1], symbols, [np.zeros((0, 2), np.int32)]
        for length in range(2, order + 1):
            places, prefixes, lasts = _extensions(ids, stream, length)
            numbers, firsts = number_pairs(prefixes, lasts, size * symbols)
            is_kept = np.bincount(numbers, minlength=len(firsts)) >= min_count
            parts.append(np.stack([prefixes[firsts[is_kept]], lasts[firsts[is_kept]]], axis=1))
            ids = np.full(len(ids), ABSENT, np.int32)
            ids[places] = np.where(is_kept, size + np.cumsum(is_kept) - 1, ABSENT)[numbers]
            size += len(parts[-1])
        return cls(symbols, order, np.concatenate(parts))

    @classmethod
    def unpack(cls, stored: Stored, symbols: int, order: int) -> "Ngrams":
        stored.require(1 <= order <= LONGEST, "order", f"cannot be {order}")
        size = symbols + len(stored.array("parts", np.int32, [None, 2]))
        ngrams = cls(symbols, order, stored.indices("parts", np.int32, [None, 2], below=size))
        if stored.scans:
            prefixes, lasts = ngrams.parts.T
            stored.require((lasts < symbols).all() and (ngrams.lengths()[prefixes] < order).all(), "parts")
        return ngrams

    def find(self, stream: Array) -> Array:
        """A row for each length: the number of the n-gram that starts at each place, or ABSENT."""
        ids = np.empty((self.order, len(stream) - 1), np.int32)
        find_ngrams(stream, self.numbers, ids)
        return ids

    def lengths(self) -> Array:
        lengths = np.ones(self.size, np.int64)
        for _ in range(self.order - 1):
            lengths[self.symbols :] = lengths[self.parts[:, 0]] + 1
        return lengths

    def spell(self, number: int) -> Iterator[int]:
        if number >= self.symbols:
            prefix, number = self.parts[number - self.symbols].tolist()
            yield from self.spell(prefix)
        yield number

    @cached_property
    def numbers(self) -> Array:
        """A map from an n-gram and the symbol after it to the number of both together."""
        return map_of(self.parts[:, 0], self.parts[:, 1], np.arange(self.symbols, self.size))


def _extensions(shorter: Array, stream: Array, length: int) -> tuple[Array, Array, Array]:
    """Where an n-gram of this length can start, the shorter one there, and the symbol after that."""
    lasts = stream[length - 1 :]
    can_grow = (shorter[: len(lasts)] != ABSENT) & (lasts != UNKNOWN)
    if length > 2:
        can_grow &= stream[length - 2 : -1] != BOUNDARY
    places = np.flatnonzero(can_grow)
    return places, shorter[places], lasts[places]


@kernel
def find_ngrams(stream: Array, numbers: Array, ids: Array) -> None:
    """Fill a row of `ids` for each length, up to the last place of the stream at which a symbol stands."""
    places = len(stream) - 1
    for at in range(places):
        ids[0, at] = stream[at]
    for shorter in range(1, len(ids)):
        prefixes, lasts, found = ids[shorter - 1], stream[shorter:], ids[shorter]
        for at in range(-_FETCHED_AHEAD, places):
            ahead = unsigned(at + _FETCHED_AHEAD)
            if at + _FETCHED_AHEAD < len(lasts):
                prefetch_pair(numbers, prefixes[ahead], lasts[ahead])
            if at >= 0:
                here = unsigned(at)
                can_grow = at < len(lasts) and prefixes[here] != ABSENT and lasts[here] != UNKNOWN
                if can_grow and (shorter == 1 or stream[unsigned(at + shorter - 1)] != BOUNDARY):
                    found[here] = value_of(numbers, prefixes[here], lasts[here], ABSENT)
                else:
                    found[here] = ABSENT
