"""Counting the n-grams of one job.

Its windows start as one group, and each group is split by the next word, order after order. What that finds is a
finished branch of the trie.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, signed
from workings.core.spill import scratch
from workings.lm.assembly import Branch, Slice, encode_counts
from workings.structures.sorting import RADIX, sort_by_high_half
from workings.tokenizer.lexicon import BOUNDARY


class _Groups(NamedTuple):
    """The n-grams of one order within a job: the last word of each, and its rows among the job's sorted keys."""

    words: Array
    starts: Array
    counts: Array


class Refiner:
    """Refines job after job in the same working space."""

    def __init__(self, vocabulary: int) -> None:
        self._seen_in = np.zeros(vocabulary, np.int64)
        self._stamp = 1
        self._narrow, self._wide = np.zeros(0, np.int32), np.zeros(0, np.int64)

    def branch(self, pieces: list[Array]) -> Branch:
        """From a job's windows in each run. That uses the list up."""
        rows = sum(map(len, pieces))
        order = pieces[0].shape[1] - 1
        if len(self._wide) < 6 * rows:
            self._narrow = scratch((order + 3) * rows, np.int32)
            self._wide = scratch(6 * rows, np.int64)
        narrow, wide = self._narrow[: (order + 3) * rows], self._wide[: 6 * rows]
        windows, words = np.split(narrow.reshape(order + 3, rows), [order + 1])
        keys, spare, *columns = wide.reshape(6, rows)
        digits = np.empty(RADIX, np.int64)
        done = 0
        while pieces:
            done = _transpose(pieces.pop(), done, windows, keys)

        def refined(parents: _Groups, next_words: Array, k: int) -> tuple[_Groups, Array]:
            groups = _Groups(words[k % 2], columns[k % 2], columns[2 + k % 2])
            per_history = np.empty(len(parents.words), np.uint32)
            size = _refine(parents, next_words, keys, spare, digits, groups, per_history)
            return _Groups(*(column[:size] for column in groups)), per_history

        lowest = windows[1].min(initial=len(self._seen_in))  # smaller keys take fewer passes to sort
        root = _Groups(words=np.ones(1, np.int32), starts=np.array([0]), counts=np.array([rows]))
        groups, _ = refined(root, windows[1] - lowest, 1)
        branch = Branch(groups.words + lowest, [])
        groups.words[:] = BOUNDARY + 1  # a first BOUNDARY opens a line, and so has followers
        for k in range(2, order + 1):
            groups, per_history = refined(groups, windows[k], k)
            codes = np.empty(len(groups.words), np.uint16)
            continuations = groups.counts  # the top order has no use for others
            if k < order:
                continuations = spare[: len(codes)]
                _count_continuations(groups, windows, keys, self._stamp, self._seen_in, continuations)
                self._stamp += len(codes)
            large = encode_counts(groups.counts, continuations, codes, spare)
            branch.slices.append(Slice(groups.words.copy(), per_history, codes, spare[:large].copy()))
        return branch


@kernel
def _transpose(piece: Array, first: int, windows: Array, keys: Array) -> int:
    """Row 0 of the windows is the word before each position, and row k the k-th word from it."""
    for i in range(len(piece)):
        keys[first + i] = first + i
        for k in range(len(windows)):
            windows[k, np.uint64(first + i)] = piece[i, k]
    return first + len(piece)


@kernel
def _refine(
    parents: _Groups, next_words: Array, keys: Array, spare: Array, digits: Array, groups: _Groups, per_history: Array
) -> int:
    """Split each group by its next word. A key is that word above the number of a row."""
    size = 0
    for parent in range(len(parents.words)):
        start = parents.starts[parent]
        before = size
        end = start if parents.words[parent] == BOUNDARY else start + parents.counts[parent]
        for i in range(start, end):
            row = keys[i] & LOW_HALF
            keys[i] = signed(next_words[row]) << 32 | row
        sort_by_high_half(keys, start, end, spare, digits)
        last = -1
        first = start
        for i in range(start, end):
            is_new = keys[i] >> 32 != last
            size = size + 1 if is_new else size
            first = i if is_new else first
            last = keys[i] >> 32
            groups.words[size - 1] = last
            groups.starts[size - 1] = first
            groups.counts[size - 1] = i + 1 - first
        per_history[parent] = size - before
    return size


@kernel
def _count_continuations(
    groups: _Groups, windows: Array, keys: Array, first_stamp: int, seen_in: Array, continuations: Array
) -> None:
    """For each n-gram, the number of distinct words before it; for one that opens a line, its count.

    Each n-gram has a stamp, and `seen_in[word]` is that of the last one that the word preceded.
    """
    for group in range(len(continuations)):
        start = groups.starts[group]
        count = groups.counts[group]
        distinct = count
        if count > 1 and windows[1, keys[start] & LOW_HALF] != BOUNDARY:
            distinct = 0
            stamp = first_stamp + group
            for i in range(start, start + count):
                before = windows[0, keys[i] & LOW_HALF]
                distinct += seen_in[before] != stamp
                seen_in[before] = stamp
        continuations[group] = distinct
