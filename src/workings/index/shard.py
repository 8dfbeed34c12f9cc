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
        values = phrases.values[: phrases.offsets[-1]].astype(np.int32)
        if len(values) and not 0 <= values.min() <= values.max() < len(self.buckets) - 1:
            raise IndexError("a phrase has an id that is no entry")
        firsts, ends, lengths = np.empty((3, phrases.size), np.int64)
        _find(
            self, Ragged(values, phrases.offsets.astype(np.int64)), firsts, ends, lengths, np.empty(_TOGETHER, np.int64)
        )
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
                    firsts[i] += half + 1 if is_below else 0
                    lengths[i] = lengths[i] - half - 1 if is_below else half
                    prefetch(shard.suffixes, firsts[i] + (lengths[i] >> 1))
                    running += lengths[i]


@kernel
def _compare(shard: Shard, position: int, phrases: Ragged, row: int) -> int:
    """Below, at or above 0 as the suffix sorts before the phrase, opens with it, or sorts after. Both open alike."""
    start = phrases.offsets[row]
    for depth in range(1, phrases.offsets[row + 1] - start):
        difference = entry_at(shard, position + depth) - phrases.values[unsigned(start + depth)]
        if difference:
            return difference
    return 0


@kernel
def _skip_below(shard: Shard, phrases: Ragged, bound: int, firsts: Array, lengths: Array, ends: Array) -> None:
    """Move each first past the suffixes that compare below the bound, and each end down to those seen above 0."""
    running = 1
    while running:
        running = 0
        for i in range(len(firsts)):
            if lengths[i]:
                prefetch(shard.stream, signed(shard.suffixes[unsigned(firsts[i] + (lengths[i] >> 1))]) + 2)
        for i in range(len(firsts)):
            if lengths[i]:
                half = lengths[i] >> 1
                middle = firsts[i] + half
                order = _compare(shard, signed(shard.suffixes[unsigned(middle)]), phrases, i)
                ends[i] = middle if order > 0 else ends[i]
                # Arithmetic in place of a branch, which would be mispredicted half of the time.
                firsts[i] += (half + 1) * (order < bound)
                lengths[i] = (lengths[i] - (order < bound)) >> 1
                prefetch(shard.suffixes, firsts[i] + (lengths[i] >> 1))
                running += lengths[i]


@kernel
def _find(shard: Shard, phrases: Ragged, firsts: Array, ends: Array, lengths: Array, spare: Array) -> None:
    """Bisect for each phrase's first suffix, and then for its end, which the first search has mostly hemmed in."""
    for start in range(0, len(firsts), _TOGETHER):
        stop = min(start + _TOGETHER, len(firsts))
        for i in range(start, stop):
            size = phrases.offsets[i + 1] - phrases.offsets[i]
            firsts[i] = ends[i] = 0
            if size:
                opening = phrases.values[phrases.offsets[i]]
                firsts[i], ends[i] = shard.buckets[opening], shard.buckets[opening + 1]
            lengths[i] = ends[i] - firsts[i] if size > 1 else 0
        batch = Ragged(phrases.values, phrases.offsets[start : stop + 1])
        _skip_below(shard, batch, 0, firsts[start:stop], lengths[start:stop], ends[start:stop])
        for i in range(start, stop):
            if phrases.offsets[i + 1] - phrases.offsets[i] > 1:
                lengths[i] = ends[i] - firsts[i]
                ends[i] = firsts[i]
        _skip_below(shard, batch, 1, ends[start:stop], lengths[start:stop], spare)
