"""Finding an index's short documents, whole, inside other text: a test question in a web page."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.index.algorithms.maximal_matches import Matches
from workings.index.bare_words import BareIndex
from workings.index.shard import Shard
from workings.tokenizer.lexicon import BOUNDARY

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LONGEST_OPENING = 5
_SLOTS_A_DOCUMENT, _MOST_BITS = 64, 28


class WholeDocuments:
    """Those of `shortest` to `longest` tokens. A table of their hashed openings rules out nearly every place."""

    def __init__(self, index: BareIndex, shortest: int, longest: int) -> None:
        self._shards, self._shortest, self._longest = index.shards, shortest, longest
        self._opening = min(shortest, _LONGEST_OPENING)
        sizes = np.diff(index.starts) - 1
        starts = index.starts[:-1][(sizes >= shortest) & (sizes <= longest)]
        self._bits = min((_SLOTS_A_DOCUMENT * (len(starts) + 1)).bit_length(), _MOST_BITS)
        self._is_opening = np.zeros(1 << self._bits, np.bool_)
        for shard in self._shards:
            own = starts[(starts > shard.start) & (starts < shard.start + len(shard.stream))] - shard.start
            self._is_opening[self._slots([shard.stream[own + depth] for depth in range(self._opening)])] = True

    def matches(self, rows: Ragged) -> list[Matches]:
        count = max(len(rows.values) - self._opening + 1, 0)
        slots = self._slots([rows.values[depth : depth + count] for depth in range(self._opening)])
        starts = np.flatnonzero(self._is_opening[slots])
        limits = rows.offsets[np.searchsorted(rows.offsets, starts, "right")]
        return [found for shard in self._shards for found in self._follow(shard, rows.values, starts, limits)]

    def _slots(self, columns: list[Array]) -> Array:
        hashes = np.zeros(len(columns[0]), np.uint64)
        for column in columns:
            hashes += column.astype(np.uint64)
            hashes *= _MULTIPLIER
        return (hashes >> np.uint64(64 - self._bits)).view(np.int64)

    def _follow(self, shard: Shard, values: Array, starts: Array, limits: Array) -> list[Matches]:
        """Narrow the suffixes that open a document by a word at a time, and see whether one of them ends there."""
        firsts = np.full(len(starts), shard.buckets[BOUNDARY])
        ends = np.full(len(starts), shard.buckets[BOUNDARY + 1])
        found, length = [], 0
        while len(starts) and length < self._longest:
            words = values[starts + length].astype(np.int64)
            length += 1
            firsts, ends = shard.narrow(firsts, ends, length, words, words + 1)
            starts, limits, firsts, ends = (column[firsts < ends] for column in (starts, limits, firsts, ends))
            if length >= self._shortest:
                positions = shard.suffixes[firsts].astype(np.int64) + 1
                is_whole = shard.stream[positions + length] == BOUNDARY  # which sorts first
                found.append(Matches(starts, starts + length, positions + shard.start).take(is_whole))
            goes_on = starts + length < limits
            starts, limits, firsts, ends = (column[goes_on] for column in (starts, limits, firsts, ends))
        return found

    def equal_rows(self, rows: Ragged, wanted: Array) -> list[Matches]:
        """Of some rows, those that are a document, however short."""
        chosen = rows.take(wanted)
        values = np.insert(chosen.values, np.repeat(chosen.offsets, 2)[1:-1], BOUNDARY)
        phrases = Ragged(values, chosen.offsets + 2 * np.arange(chosen.size + 1))
        found = []
        for shard in self._shards:
            firsts, ends = shard.ranges(phrases)
            equal = wanted[firsts < ends]
            positions = shard.suffixes[firsts[firsts < ends]].astype(np.int64) + 1 + shard.start
            found.append(Matches(rows.offsets[equal], rows.offsets[equal + 1], positions))
        return found
