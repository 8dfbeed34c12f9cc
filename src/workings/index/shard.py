"""A stretch of whole documents with its suffix array, and the searches in it."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned

_TOGETHER = 64  # so many searches take each step in turn, so that their waits for memory overlap
_END = -1  # what follows the shard's last token


class Shard(NamedTuple):
    """`stream` has spellings, with a BOUNDARY around each line. The last one also opens the next shard.

    `suffixes` has every position but that last, sorted by the entries from there on.
    """

    start: int  # its first position in the whole index
    stream: Array
    entry_of: Array
    suffixes: Array
    buckets: Array  # the suffixes that open with entry e are those from buckets[e] to buckets[e + 1]

    def ranges(self, phrases: Ragged) -> tuple[Array, Array]:
        """For each row of entries, where the suffixes that open with it start and end. An empty row has none."""
        firsts, ends = np.zeros((2, phrases.size), np.int64)
        lengths = phrases.lengths
        rows = np.flatnonzero(lengths)
        openings = phrases.values[phrases.offsets[rows]].astype(np.int64)
        firsts[rows], ends[rows] = self.buckets[openings], self.buckets[openings + 1]
        depth = 1
        while len(rows := rows[(lengths[rows] > depth) & (firsts[rows] < ends[rows])]):
            wanted = phrases.values[phrases.offsets[rows] + depth].astype(np.int64)
            firsts[rows], ends[rows] = self.narrow(firsts[rows], ends[rows], depth, wanted, wanted + 1)
            depth += 1
        return firsts, ends

    def narrow(self, firsts: Array, ends: Array, depth: int, lows: Array, highs: Array) -> tuple[Array, Array]:
        """Of ranges whose suffixes agree up to a depth, the parts whose entry there is from low to below high."""
        firsts = self._first_at_least(firsts, ends, depth, lows)
        return firsts, self._first_at_least(firsts, ends, depth, highs)

    def _first_at_least(self, firsts: Array, ends: Array, depth: int, wanted: Array) -> Array:
        found = firsts.astype(np.int64)
        _bisect(self, depth, wanted.astype(np.int64), found, ends - found)
        return found


@kernel
def entry_at(shard: Shard, position: int) -> int:
    """Past the shard's end there is an entry below all others."""
    return signed(shard.entry_of[shard.stream[unsigned(position)]]) if position < len(shard.stream) else _END


@kernel
def _bisect(shard: Shard, depth: int, wanted: Array, firsts: Array, lengths: Array) -> None:
    """Move each first on to the first suffix of its range whose entry at this depth is at least the wanted one."""
    for batch in range(0, len(wanted), _TOGETHER):
        stop = min(batch + _TOGETHER, len(wanted))
        running = 1
        while running:
            running = 0
            for i in range(batch, stop):
                if lengths[i]:
                    middle = firsts[i] + (lengths[i] >> 1)
                    prefetch(shard.stream, signed(shard.suffixes[unsigned(middle)]) + depth)
            for i in range(batch, stop):
                if lengths[i]:
                    half = lengths[i] >> 1
                    is_below = entry_at(shard, signed(shard.suffixes[unsigned(firsts[i] + half)]) + depth) < wanted[i]
                    firsts[i] += (half + 1) * is_below
                    lengths[i] = lengths[i] - half - 1 if is_below else half
                    prefetch(shard.suffixes, firsts[i] + (lengths[i] >> 1))
                    running += lengths[i]
