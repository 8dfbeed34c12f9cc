"""Counting the n-grams of one job.

Its windows start as one group, and each group is split by the next word, order after order. What that finds is a
finished branch of the trie. Most groups are tiny, so they are not sorted one by one: the rows that share a group are
all sorted by word, and then dealt back to their groups. No branch then depends on the text.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, signed, unsigned
from workings.core.spill import scratch
from workings.lm.assembly import Branch, Slice, encode_counts
from workings.structures.sorting import RADIX, sort_by_high_half
from workings.tokenizer.lexicon import BOUNDARY


class _Groups(NamedTuple):
    """The n-grams of one order within a job: the last word of each, where its rows end, and how many they are."""

    words: Array
    ends: Array
    counts: Array


class _Rows(NamedTuple):
    """A job's rows, sorted by group. Each has its group in `members` and its next word in `keys`, over its number.

    `shared` lists those that are not alone in their group, as the next word over the place in `members`.
    """

    members: Array
    keys: Array
    shared: Array
    spare: Array


class Refiner:
    """Refines job after job in the same working space."""

    def __init__(self, vocabulary: int) -> None:
        self._seen_in = np.zeros(vocabulary, np.int64)
        self._stamp = 1
        self._narrow, self._wide = np.zeros(0, np.int32), np.zeros(0, np.int64)

    def branch(self, pieces: list[Array]) -> Branch:
        """From a job's windows in each run. That uses the list up."""
        count, order = sum(map(len, pieces)), pieces[0].shape[1] - 1
        if len(self._wide) < 6 * count:
            self._narrow = scratch((order + 2) * count, np.int32)
            self._wide = scratch(6 * count, np.int64)
        narrow = self._narrow[: (order + 2) * count].reshape(order + 2, count)
        done = 0
        while pieces:
            done = _transpose(pieces.pop(), done, narrow[:-1])
        return self._refine(narrow[:-1], narrow[-1])

    def _refine(self, windows: Array, words: Array) -> Branch:
        order, count = len(windows) - 1, len(words)
        *columns, ends, counts = self._wide[: 6 * count].reshape(6, count)
        rows, room = _Rows(*columns), _Groups(words, ends, counts)
        digits = np.empty(RADIX, np.int64)

        def refined(histories: int, next_words: Array) -> tuple[_Groups, Array]:
            nonlocal count
            count, shared = _take_next_words(rows, count, room, next_words)
            _sort_groups(rows, shared, room.ends, digits)
            per_history = np.zeros(histories, np.uint32)
            size = _split_groups(rows, count, room, per_history)
            return _Groups(*(column[:size] for column in room)), per_history

        lowest = windows[1].min(initial=len(self._seen_in))  # smaller keys take fewer passes to sort
        rows.members[:] = np.arange(count)
        words[:1], counts[:1] = BOUNDARY + 1, count
        groups, _ = refined(1, windows[1] - lowest)
        branch = Branch(groups.words + lowest, [])
        groups.words[:] = BOUNDARY + 1  # a first BOUNDARY opens a line, and so has followers
        for k in range(2, order + 1):
            groups, per_history = refined(len(groups.words), windows[k])
            codes = np.empty(len(groups.words), np.uint16)
            continuations = groups.counts  # the top order has no use for others
            if k < order:
                continuations = rows.spare[: len(codes)]
                _count_continuations(groups, windows, rows.members, self._stamp, self._seen_in, continuations)
                self._stamp += len(codes)
            large = encode_counts(groups.counts, continuations, codes, rows.spare)
            branch.slices.append(Slice(groups.words.copy(), per_history, codes, rows.spare[:large].copy()))
        return branch


@kernel
def _transpose(piece: Array, first: int, windows: Array) -> int:
    """Row 0 of the windows is the word before each position, and row k the k-th word from it."""
    for k in range(len(windows)):
        for i in range(len(piece)):
            windows[k, unsigned(first + i)] = piece[i, k]
    return first + len(piece)


@kernel
def _take_next_words(rows: _Rows, count: int, groups: _Groups, next_words: Array) -> tuple[int, int]:
    """Drop the rows whose line has ended, and fill in `keys` and `shared`. Returns how many rows each has.

    Every row is written, and only the counts say whether it stays.
    """
    kept = shared = 0
    for i in range(count):
        member = rows.members[i]
        group, row = unsigned(member >> 32), member & LOW_HALF
        word = signed(next_words[unsigned(row)]) << 32
        rows.members[unsigned(kept)] = member
        rows.keys[unsigned(kept)] = word | row
        rows.shared[unsigned(shared)] = word | kept
        goes_on = groups.words[group] != BOUNDARY
        kept += goes_on
        shared += goes_on & (groups.counts[group] != 1)
        groups.ends[group] = kept
    return kept, shared


@kernel
def _sort_groups(rows: _Rows, shared: int, ends: Array, digits: Array) -> None:
    """Sort the keys of each group by word. That uses `ends` up."""
    sort_by_high_half(rows.shared, 0, shared, rows.spare, digits)
    for i in range(shared):
        key = rows.shared[unsigned(shared - 1 - i)]
        member = rows.members[unsigned(key & LOW_HALF)]
        at = ends[unsigned(member >> 32)] - 1
        ends[unsigned(member >> 32)] = at
        rows.keys[unsigned(at)] = key & ~LOW_HALF | member & LOW_HALF


@kernel
def _split_groups(rows: _Rows, count: int, groups: _Groups, per_history: Array) -> int:
    """Replace the groups by the runs of one word within each. Returns how many there are."""
    group = last = -1
    first = 0
    for i in range(count):
        history, word = rows.members[i] >> 32, rows.keys[i] >> 32
        is_new = history << 32 | word != last
        last = history << 32 | word
        group += is_new
        first = max(first, i * is_new)
        per_history[unsigned(history)] += is_new
        groups.words[unsigned(group)] = word
        groups.ends[unsigned(group)] = i + 1
        groups.counts[unsigned(group)] = i + 1 - first
        rows.members[i] = group << 32 | rows.keys[i] & LOW_HALF
    return group + 1


@kernel
def _count_continuations(
    groups: _Groups, windows: Array, members: Array, first_stamp: int, seen_in: Array, continuations: Array
) -> None:
    """For each n-gram, the number of distinct words before it; for one that opens a line, its count.

    Each n-gram has a stamp, and `seen_in[word]` is that of the last one that the word preceded.
    """
    for group in range(len(continuations)):
        end = groups.ends[group]
        count = groups.counts[group]
        distinct = count
        if count > 1 and windows[1, members[end - 1] & LOW_HALF] != BOUNDARY:
            distinct = 0
            stamp = first_stamp + group
            for i in range(end - count, end):
                before = np.uint32(windows[0, unsigned(members[unsigned(i)] & LOW_HALF)])
                distinct += seen_in[before] != stamp
                seen_in[before] = stamp
        continuations[group] = distinct
