"""The most frequent pair of a table; of equals, the smallest (left, right) by their spelling.

Only pairs at or above a floor are in the heap, and the floor is lowered when they run out. A pair's count only ever
falls, so an entry that is out of date is corrected when it reaches the top.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, grown
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.tokenizer.training.pairs import (
    COUNT,
    LEFT,
    PAIRS_USED,
    RIGHT,
    PairTable,
    State,
    has_room,
    merge_pair,
)

# Without a limit, one long passage that occurs twice would grow tokens whose total length is quadratic.
MAX_TOKEN_BYTES = 256
# What `marks` holds: the heap's size, the rows that were offered to it, the symbols that are spelled, and two counts.
_SIZE, _SEEN, _SPELLED, _FLOOR, _MIN_COUNT = range(5)


class Merge(NamedTuple):
    left: int
    right: int
    score: float


class _Queue(NamedTuple):
    heap: Array  # rows of (count when last seen, row of the table)
    text: Array  # symbol i is spelled text[bounds[i]:bounds[i + 1]]
    bounds: Array
    taken: Array  # the symbols that no merge may spell again, in order of their spelling
    marks: Array


class FrequentPairs:
    """`spellings` must have each symbol of the table whenever a method is called."""

    def __init__(self, table: PairTable, spellings: list[bytes], min_count: int, *, only_new: bool = False) -> None:
        """With `only_new`, no pair is offered that would spell one of today's symbols."""
        self._table, self._spellings = table, spellings
        taken = np.array(sorted(range(len(spellings) if only_new else 0), key=spellings.__getitem__), np.int64)
        marks = np.array([0, 0, 0, max(table.pairs[:, COUNT].max(initial=0), min_count), min_count], np.int64)
        self._queue = _Queue(np.zeros((0, 2), np.int64), np.zeros(0, np.uint8), np.zeros(1, np.int64), taken, marks)

    def best(self) -> Merge | None:
        self._catch_up(1)
        row = _best(self._table.pairs, self._queue)
        return Merge(*self._table.pairs[row, : COUNT + 1].tolist()) if row >= 0 else None

    def merge_best(self, most: int) -> list[Merge]:
        """Make up to so many merges, and one at least unless no pair is frequent enough."""
        self._table.make_room()
        self._catch_up(most)
        made = np.empty((most, 3), np.int64)
        return list(map(Merge._make, made[: _merge_best(self._table.state, self._queue, made)].tolist()))

    def _catch_up(self, merges: int) -> None:
        """Take in the symbols that others have made, and make room for so many merges."""
        heap, text, bounds, taken, marks = self._queue
        known, count = marks.item(_SPELLED), len(self._spellings)
        new, start = Ragged.of_bytes(self._spellings[known:]), bounds[known]
        bounds, text = (
            grown(bounds, count + merges + 1),
            grown(text, start + len(new.values) + merges * MAX_TOKEN_BYTES),
        )
        bounds[known : count + 1], text[start : start + len(new.values)] = start + new.offsets, new.values
        marks[_SPELLED] = count
        if len(heap) < len(self._table.state.pairs):
            heap = grown(heap[: marks[_SIZE]], len(self._table.state.pairs))
        self._queue = _Queue(heap, text, bounds, taken, marks)


@kernel
def _merge_best(table: State, queue: _Queue, made: Array) -> int:
    for count in range(len(made)):
        row = _best(table.pairs[: table.used[PAIRS_USED]], queue) if has_room(table) else -1
        if row < 0:
            return count
        left, right = table.pairs[row, LEFT], table.pairs[row, RIGHT]
        made[count, 0], made[count, 1], made[count, 2] = left, right, table.pairs[row, COUNT]
        merge_pair(table, left, right)
        queue.marks[_SPELLED] += 1
    return len(made)


@kernel
def _spell_next(queue: _Queue, left: int, right: int) -> bool:
    """Write the pair as the next symbol's spelling, and say whether that is free."""
    new = queue.marks[_SPELLED]
    end = queue.bounds[new]
    for half in (left, right):
        for at in range(queue.bounds[half], queue.bounds[half + 1]):
            queue.text[end], end = queue.text[at], end + 1
    queue.bounds[new + 1], low, high = end, 0, len(queue.taken)
    while low < high:
        middle = (low + high) >> 1
        order = _compare(queue, new, queue.taken[middle])
        if not order:
            return False
        low, high = (low, middle) if order < 0 else (middle + 1, high)
    return True


@kernel
def _best(pairs: Array, queue: _Queue) -> int:
    """Its row, or -1. It is left spelled as the next symbol."""
    heap, marks = queue.heap, queue.marks
    while True:
        _admit(pairs, queue)
        while marks[_SIZE]:
            count, row = pairs[heap[0, 1], COUNT], heap[0, 1]
            if count == heap[0, 0] and _spell_next(queue, pairs[row, LEFT], pairs[row, RIGHT]):
                return row
            if not marks[_FLOOR] <= count < heap[0, 0]:  # too rare or taken: the last entry replaces it
                marks[_SIZE] -= 1
                count, row = heap[marks[_SIZE], 0], heap[marks[_SIZE], 1]
            _sink(pairs, queue, count, row)
        if marks[_FLOOR] == marks[_MIN_COUNT]:
            return -1
        marks[_FLOOR], marks[_SEEN] = max(marks[_FLOOR] // 2, marks[_MIN_COUNT]), 0


@kernel
def _admit(pairs: Array, queue: _Queue) -> None:
    heap, bounds, marks = queue.heap, queue.bounds, queue.marks
    for row in range(marks[_SEEN], len(pairs)):
        left, right, count = pairs[row, LEFT], pairs[row, RIGHT], pairs[row, COUNT]
        if (
            count < marks[_FLOOR]
            or bounds[left + 1] - bounds[left] + bounds[right + 1] - bounds[right] > MAX_TOKEN_BYTES
        ):
            continue
        at = marks[_SIZE]
        while at and _precedes(pairs, queue, count, row, (at - 1) >> 1):
            parent = (at - 1) >> 1
            heap[at, 0], heap[at, 1], at = heap[parent, 0], heap[parent, 1], parent
        heap[at, 0], heap[at, 1], marks[_SIZE] = count, row, marks[_SIZE] + 1
    marks[_SEEN] = len(pairs)


@kernel
def _sink(pairs: Array, queue: _Queue, count: int, row: int) -> None:
    """Put an entry in place of the top one."""
    heap, size, at = queue.heap, queue.marks[_SIZE], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and _precedes(pairs, queue, heap[child + 1, 0], heap[child + 1, 1], child)
        if _precedes(pairs, queue, count, row, child):
            break
        heap[at, 0], heap[at, 1], at = heap[child, 0], heap[child, 1], child
    heap[at, 0], heap[at, 1] = count, row


@kernel
def _precedes(pairs: Array, queue: _Queue, count: int, row: int, at: int) -> bool:
    """Whether an entry comes before the one at that place in the heap."""
    if count != queue.heap[at, 0]:
        return count > queue.heap[at, 0]
    other = queue.heap[at, 1]
    for side in range(LEFT, RIGHT + 1):
        order = _compare(queue, pairs[row, side], pairs[other, side])
        if order:
            return order < 0
    return row < other


@kernel
def _compare(queue: _Queue, first: int, second: int) -> int:
    """Negative if the first symbol's spelling sorts before the second's."""
    text, bounds = queue.text, queue.bounds
    one, other = text[bounds[first] : bounds[first + 1]], text[bounds[second] : bounds[second + 1]]
    for at in range(min(len(one), len(other))):
        if one[at] != other[at]:
            return signed(one[at]) - signed(other[at])
    return len(one) - len(other)
