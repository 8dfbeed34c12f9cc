"""The stretches of a sequence that a suffix array also has, and that can be made longer at neither end.

Let reach(j) be where the longest match from j ends. It never falls as j rises, so the maximal matches start where it
rises, and one search near the end of a window can rule out every start before it. Unrelated text so takes a search for
every few tokens, and a copy takes a few searches in all.

Text that repeats itself has a long maximal match at every token. So long stretches are compared by their polynomial
hashes (Karp and Rabin, 1987), which keeps the time near linear. Two that differ have a chance of about their length in
2^61 to be taken as equal.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.index.shard import Shard, entry_at

_PRIME, _BASE = (1 << 61) - 1, 0x12E15E35B500F16E
_LOW_31, _LOW_30 = (1 << 31) - 1, (1 << 30) - 1
_BLOCK = 32  # a shard's hash is kept after every so many tokens
_WORTH_HASHING = 1024  # the length of a row
_FIRST_LOOK_BACK = 3  # few pairs of words are new to a large corpus, but most triples are
_POWERS = np.array([pow(_BASE, _BLOCK << level, _PRIME) for level in range(40)])


class Matches(NamedTuple):
    """The values from `starts[i]` up to `ends[i]` are also in the index, from `positions[i]` on."""

    starts: Array
    ends: Array
    positions: Array

    @classmethod
    def joined(cls, parts: list["Matches"]) -> "Matches":
        """In order of their starts, and without those that lie inside another. Of equal ones, the first stays."""
        every = cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))
        every = every.take(np.lexsort((-every.ends, every.starts)))
        return every.take(np.diff(np.maximum.accumulate(every.ends), prepend=0) > 0)

    @property
    def lengths(self) -> Array:
        return self.ends - self.starts

    def take(self, wanted: Array) -> "Matches":
        return Matches(self.starts[wanted], self.ends[wanted], self.positions[wanted])

    def rows(self, offsets: Array) -> Array:
        return np.searchsorted(offsets, self.starts, "right") - 1

    def cover(self) -> "Matches":
        """The fewest of `joined` matches that cover what all of them do."""
        needed = np.zeros(len(self.starts), np.bool_)
        _mark_cover(self.starts, self.ends, needed)
        return self.take(needed)


class _Hashes(NamedTuple):
    """Of the prefixes of the values, and of a shard's at each block. Both are empty if all rows are short."""

    values: Array
    blocks: Array
    powers: Array


class Matcher:
    """Finds matches in some shards. It keeps their hashes, which only long rows need."""

    def __init__(self, shards: list[Shard]) -> None:
        self._shards = shards

    def matches(self, rows: Ragged, shortest: int) -> Matches:
        """Each row's maximal matches of at least `shortest` entries, and its first longest one however short.

        A few other short ones come with them. A match never runs from one row into the next.
        """
        rows = Ragged(rows.values[: rows.offsets[-1]].astype(np.int32), rows.offsets.astype(np.int64))
        is_hashed = rows.lengths.max(initial=0) >= _WORTH_HASHING
        prefixes = np.zeros(len(rows.values) + 1 if is_hashed else 0, np.int64)
        _hash_values(rows.values, prefixes)
        parts = [Matches(*np.zeros((3, 0), np.int64))]
        for number, shard in enumerate(self._shards):
            hashes = _Hashes(prefixes, self._block_hashes[number] if is_hashed else prefixes, _POWERS)
            found = Matches(*np.empty((3, len(rows.values)), np.int64))
            count = _find(shard, hashes, rows, max(shortest, 1), found)
            parts.append(Matches(found.starts[:count], found.ends[:count], found.positions[:count] + shard.start))
        return Matches.joined(parts)

    @cached_property
    def _block_hashes(self) -> list[Array]:
        hashes = [np.zeros(len(shard.stream) // _BLOCK + 1, np.int64) for shard in self._shards]
        for shard, blocks in zip(self._shards, hashes, strict=True):
            _hash_blocks(shard, blocks)
        return hashes


@kernel
def _times_plus(a: int, b: int, added: int) -> int:
    """a × b + added, modulo the prime, in halves so that nothing passes 63 bits."""
    middle = (a >> 31) * (b & _LOW_31) + (a & _LOW_31) * (b >> 31)
    low = (a & _LOW_31) * (b & _LOW_31)
    total = 2 * (a >> 31) * (b >> 31) + (middle >> 30) + ((middle & _LOW_30) << 31) + (low >> 61) + (low & _PRIME)
    total = (total >> 61) + (total & _PRIME) + added
    total = (total >> 61) + (total & _PRIME)
    return total - _PRIME if total >= _PRIME else total


@kernel
def _hash_values(values: Array, prefixes: Array) -> None:
    """prefixes[i] becomes the hash of the first i values."""
    for i in range(1, len(prefixes)):
        prefixes[i] = _times_plus(signed(prefixes[i - 1]), _BASE, signed(values[i - 1]))


@kernel
def _hash_blocks(shard: Shard, blocks: Array) -> None:
    """blocks[i] becomes the hash of the entries of the first i blocks."""
    running = 0
    for block in range(1, len(blocks)):
        for position in range((block - 1) * _BLOCK, block * _BLOCK):
            running = _times_plus(running, _BASE, entry_at(shard, position))
        blocks[block] = running


@kernel
def _equal_blocks(hashes: _Hashes, at: int, end: int, block: int) -> int:
    """How many whole blocks of the shard, from this one on, equal the values from `at` up to `end`."""
    room = min((end - at) // _BLOCK, len(hashes.blocks) - 1 - block)
    before = hashes.values[at] - hashes.blocks[block]
    count = level = 0
    is_rising = True
    while level >= 0:
        step = 1 << level
        is_equal = False
        if count + step <= room:
            expected = _times_plus(before + _PRIME * (before < 0), hashes.powers[level], 0)
            after = hashes.values[at + (count + step) * _BLOCK] - hashes.blocks[block + count + step]
            is_equal = expected == after + _PRIME * (after < 0)
            if is_equal:
                before = after
                count += step
        is_rising = is_rising and is_equal
        level += 1 if is_rising else -1
    return count


@kernel
def _agree_until(shard: Shard, hashes: _Hashes, values: Array, at: int, end: int, position: int) -> int:
    """Where the values from `at` up to `end` first differ from the shard's entries from `position` on."""
    leap_at = at + _BLOCK + (-position) % _BLOCK if len(hashes.values) else -1
    while at < end and entry_at(shard, position) == values[unsigned(at)]:
        at += 1
        position += 1
        if at == leap_at:
            leap = _BLOCK * _equal_blocks(hashes, at, end, position // _BLOCK)
            at += leap
            position += leap
    return at


@kernel
def _reach(shard: Shard, hashes: _Hashes, values: Array, start: int, end: int) -> tuple[int, int]:
    """Where the longest match from `start` ends, at `end` at the latest, and a position at which the shard has it."""
    low, high = signed(shard.buckets[values[start]]), signed(shard.buckets[values[start] + 1])
    agreed_below = agreed_above = start + 1  # all suffixes between the two bounds agree as far as both do
    reach, best = start, 0
    while low < high and reach < end:
        middle = (low + high) >> 1
        position = signed(shard.suffixes[unsigned(middle)])
        known = min(agreed_below, agreed_above)
        agreed = _agree_until(shard, hashes, values, known, end, position + known - start)
        if agreed > reach:
            reach, best = agreed, position
        if agreed < end and entry_at(shard, position + agreed - start) < values[unsigned(agreed)]:
            low, agreed_below = middle + 1, agreed
        else:
            high, agreed_above = middle, agreed
    return reach, best


@kernel
def _find(shard: Shard, hashes: _Hashes, rows: Ragged, shortest: int, found: Matches) -> int:
    """Write down each match that is long enough, or the longest of its row so far. Returns their number."""
    count = 0
    for row in range(len(rows.offsets) - 1):
        start, end = rows.offsets[row], rows.offsets[row + 1]
        needed, longest, look_back = start + 1, 0, _FIRST_LOOK_BACK
        while needed <= end:
            probe = max(start, needed - look_back)
            reach, position = _reach(shard, hashes, rows.values, probe, end)
            if reach < needed:  # so no match from the probe or before it gets there
                start, look_back = probe + 1, _FIRST_LOOK_BACK
            elif probe > start:
                look_back *= 2
            else:
                found.starts[count], found.ends[count], found.positions[count] = start, reach, position
                count += 1
                longest = max(longest, reach - start)
                # In text that repeats itself, the next match starts at once.
                start, needed, look_back = start + 1, reach + 1, end
            needed = max(needed, start + min(shortest, longest + 1))
    return count


@kernel
def _mark_cover(starts: Array, ends: Array, needed: Array) -> None:
    """A match is needless if the next one starts within what is covered without it."""
    covered = -1
    for i in range(len(starts)):
        if i + 1 == len(starts) or starts[i + 1] > max(covered, starts[i]):
            needed[i] = True
            covered = ends[i]
