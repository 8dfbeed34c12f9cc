"""Sorting the n-grams of a section into the order of the trie.

They are put by as runs, each partitioned by ranges of histories. Then each range is sorted alone, within the cache.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, signed, unsigned
from workings.core.spill import Runs
from workings.structures.sorting import RADIX, sort_by_high_half

_ROWS_PER_RUN = 1 << 20
_ROWS_PER_PART = 1 << 15
_MOST_PARTS = 1 << 10
_KEY, _VALUES = range(2)  # a row's key is its history's node over its last word, and its two float32 take one cell


class Level(NamedTuple):
    """One order of a trie. `values` has a row for each node, and lies in memory column by column."""

    words: Array
    children: Array
    values: Array


class SectionSorter:
    def __init__(self, histories: int, expected_rows: int) -> None:
        """The number of rows is only a hint: no memory depends on it."""
        parts = min(expected_rows // _ROWS_PER_PART + 1, _MOST_PARTS)
        self._histories, self._part_bits = histories, (histories // parts).bit_length()
        self._sizes = np.zeros((histories >> self._part_bits) + 1, np.int64)
        self._runs = Runs()
        self._waiting: list[tuple[Array, Array]] = []
        self._waiting_rows = 0

    def add(self, keys: Array, values: Array) -> None:
        self._waiting.append((keys, values.view(np.int64).reshape(-1)))
        self._waiting_rows += len(keys)
        if self._waiting_rows >= _ROWS_PER_RUN:
            self._end_run()

    def finish(self, columns: int, workers: Workers) -> tuple[Level, int | None]:
        """The level with the first one or two columns of the values, and the first node that repeats another."""
        self._end_run()
        offsets = offsets_of(self._sizes)
        words, children = np.empty(offsets[-1], np.int32), np.zeros(self._histories + 1, np.uint32)
        values = np.empty((columns, offsets[-1]), np.float32)

        def sort(part: int) -> int | None:
            rows, first_node = np.concatenate(self._runs.part(part)), int(offsets[part])
            first_history = part << self._part_bits
            ends = children[1:][first_history : first_history + (1 << self._part_bits)]
            keys, spare = np.empty((2, len(rows)), np.int64)
            _group_by_history(rows, first_history, ends, keys)
            repeat = _sort_groups(keys, ends, spare, np.empty(RADIX, np.int64))
            _copy_out(keys, rows.view(np.float32), first_node, words, values)
            ends += np.uint32(first_node)
            return first_node + repeat if repeat >= 0 else None

        repeats = [node for node in workers.map(sort, range(len(self._sizes))) if node is not None]
        return Level(words, children, values.T), min(repeats, default=None)

    def _end_run(self) -> None:
        sizes = np.zeros_like(self._sizes)
        for keys, _ in self._waiting:
            _tally_parts(keys, 32 + self._part_bits, sizes)
        run = Ragged(np.empty((self._waiting_rows, 2), np.int64), offsets_of(sizes))
        cursors = run.offsets.copy()
        for keys, values in self._waiting:
            _distribute(keys, values, 32 + self._part_bits, cursors, run.values)
        self._runs.append(run)
        self._sizes += sizes
        self._waiting, self._waiting_rows = [], 0


@kernel
def _tally_parts(keys: Array, shift: int, sizes: Array) -> None:
    """Count the keys of each part."""
    for i in range(len(keys)):
        sizes[unsigned(keys[i] >> shift)] += 1


@kernel
def _distribute(keys: Array, values: Array, shift: int, cursors: Array, rows: Array) -> None:
    """Write each row where its part's cursor stands."""
    for i in range(len(keys)):
        part = unsigned(keys[i] >> shift)
        at = unsigned(cursors[part])
        cursors[part] += 1
        rows[at, _KEY] = keys[i]
        rows[at, _VALUES] = values[i]


@kernel
def _group_by_history(rows: Array, first_history: int, ends: Array, keys: Array) -> None:
    """A counting sort. A key is a word over the number of its row. `ends`, zero at first, bounds the groups."""
    for i in range(len(rows)):
        ends[unsigned((rows[i, _KEY] >> 32) - first_history)] += 1
    before = 0
    for history in range(len(ends)):
        ends[history], before = before, before + ends[history]
    for i in range(len(rows)):
        history = unsigned((rows[i, _KEY] >> 32) - first_history)
        keys[ends[history]] = rows[i, _KEY] << 32 | i
        ends[history] += 1


@kernel
def _first_out_of_order(keys: Array, start: int, end: int) -> int:
    """The first place whose word is not above the one before, or -1."""
    for i in range(start + 1, end):
        if keys[unsigned(i)] >> 32 <= keys[unsigned(i - 1)] >> 32:
            return i
    return -1


@kernel
def _sort_groups(keys: Array, ends: Array, spare: Array, digits: Array) -> int:
    """Sort each group by word, unless it is sorted. Stops at a word that repeats, and returns its place."""
    start = 0
    for history in range(len(ends)):
        end = signed(ends[history])
        if _first_out_of_order(keys, start, end) >= 0:
            sort_by_high_half(keys, start, end, spare, digits)
            repeat = _first_out_of_order(keys, start, end)
            if repeat >= 0:
                return repeat
        start = end
    return -1


@kernel
def _copy_out(keys: Array, rows: Array, first_node: int, words: Array, values: Array) -> None:
    """Give the nodes their words and values, from the rows seen as float32."""
    for i in range(len(keys)):
        words[unsigned(first_node + i)] = keys[i] >> 32
    for column in range(len(values)):
        for i in range(len(keys)):
            values[column, unsigned(first_node + i)] = rows[unsigned(keys[i] & LOW_HALF), unsigned(2 + column)]
