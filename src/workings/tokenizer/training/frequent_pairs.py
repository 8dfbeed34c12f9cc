"""The most frequent pair of a table; of equals, the smallest (left, right) by their spelling.

Only pairs at or above a floor are in the heap, and the floor is lowered when they run out. A pair's count only ever
falls, so an entry that is out of date is corrected when it reaches the top.
"""

from functools import partial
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
# What `counters` holds: the heap's size, how many rows of the table were offered to it, how many symbols are spelled,
# the lowest count that the heap takes now, and the lowest that it ever will.
_SIZE, _SEEN, _SPELLED, _FLOOR, _MIN_COUNT = range(5)
_ENTRY = np.dtype([("count", np.int64), ("row", np.int64)], align=True)
_MERGE = np.dtype([("left", np.int64), ("right", np.int64), ("count", np.int64)], align=True)


class Merge(NamedTuple):
    left: int
    right: int
    score: float


class _Queue(NamedTuple):
    heap: Array  # of _ENTRY: a row of the table, and its count when last seen
    text: Array  # symbol i is spelled text[bounds[i]:bounds[i + 1]]
    bounds: Array
    taken: Array  # the symbols that no merge may spell again, in order of their spelling
    counters: Array


class FrequentPairs:
    """`spellings` must have each symbol of the table whenever a method is called."""

    def __init__(self, table: PairTable, spellings: list[bytes], min_count: int, *, only_new: bool = False) -> None:
        """With `only_new`, no pair is offered that would spell one of today's symbols."""
        self._table = table
        self._spellings = spellings
        taken = np.array(sorted(range(len(spellings) if only_new else 0), key=spellings.__getitem__), np.int64)
        counters = np.zeros(5, np.int64)
        counters[_FLOOR] = max(table.pairs[:, COUNT].max(initial=0), min_count)
        counters[_MIN_COUNT] = min_count
        self._queue = _Queue(np.zeros(0, _ENTRY), np.zeros(0, np.uint8), np.zeros(1, np.int64), taken, counters)

    def best(self) -> Merge | None:
        self._catch_up(1)
        row = _best(self._table.pairs, self._queue)
        return Merge(*self._table.pairs[row, : COUNT + 1].tolist()) if row >= 0 else None

    def merge_best(self, most: int) -> list[Merge]:
        """Make up to so many merges, and one at least unless no pair is frequent enough."""
        self._table.make_room()
        self._catch_up(most)
        made = np.empty(most, _MERGE)
        count = _merge_best(self._table.state, self._queue, made)
        return list(map(partial(tuple.__new__, Merge), made[:count].tolist()))  # `_make` takes thrice as long

    def _catch_up(self, merges: int) -> None:
        """Take in the symbols that others have made, and make room for so many merges."""
        heap, text, bounds, taken, counters = self._queue
        known = counters.item(_SPELLED)
        count = len(self._spellings)
        new = Ragged.of_bytes(self._spellings[known:])
        start = bounds[known]
        bounds = grown(bounds, count + merges + 1)
        bounds[known : count + 1] = start + new.offsets
        text = grown(text, start + len(new.values) + merges * MAX_TOKEN_BYTES)
        text[start : start + len(new.values)] = new.values
        counters[_SPELLED] = count
        if len(heap) < len(self._table.state.pairs):
            heap = grown(heap[: counters[_SIZE]], len(self._table.state.pairs))
        self._queue = _Queue(heap, text, bounds, taken, counters)


@kernel
def _merge_best(table: State, queue: _Queue, made: Array) -> int:
    """Fill `made` with merges, until the table lacks room or no pair is frequent enough. Returns how many."""
    for count in range(len(made)):
        if not has_room(table):
            return count
        row = _best(table.pairs[: table.used[PAIRS_USED]], queue)
        if row < 0:
            return count
        merge = made[count]
        merge["left"] = table.pairs[row, LEFT]
        merge["right"] = table.pairs[row, RIGHT]
        merge["count"] = table.pairs[row, COUNT]
        merge_pair(table, merge["left"], merge["right"])
        queue.counters[_SPELLED] += 1
    return len(made)


@kernel
def _best(pairs: Array, queue: _Queue) -> int:
    """The row of the best pair, or -1. That pair is left spelled as the next symbol."""
    counters = queue.counters
    while True:
        _admit(pairs, queue)
        row = _best_in_heap(pairs, queue)
        if row >= 0 or counters[_FLOOR] == counters[_MIN_COUNT]:
            return row
        counters[_FLOOR] = max(counters[_FLOOR] // 2, counters[_MIN_COUNT])
        counters[_SEEN] = 0


@kernel
def _admit(pairs: Array, queue: _Queue) -> None:
    """Push the rows not yet seen that reach the floor, and would not make too long a token."""
    for row in range(queue.counters[_SEEN], len(pairs)):
        if pairs[row, COUNT] >= queue.counters[_FLOOR]:
            length = _length(queue, pairs[row, LEFT]) + _length(queue, pairs[row, RIGHT])
            if length <= MAX_TOKEN_BYTES:
                _push(pairs, queue, pairs[row, COUNT], row)
    queue.counters[_SEEN] = len(pairs)


@kernel
def _best_in_heap(pairs: Array, queue: _Queue) -> int:
    """Correct or drop the top entry until it is up to date and may be merged. Returns its row, or -1."""
    counters = queue.counters
    while counters[_SIZE]:
        top = queue.heap[0]
        row = top["row"]
        count = pairs[row, COUNT]
        if count == top["count"]:
            new = _spell_next(queue, pairs[row, LEFT], pairs[row, RIGHT])
            if not _is_taken(queue, new):
                return row
        if not counters[_FLOOR] <= count < top["count"]:  # too rare or taken: the last entry replaces it
            counters[_SIZE] -= 1
            last = queue.heap[counters[_SIZE]]
            count = last["count"]
            row = last["row"]
        _replace_top(pairs, queue, count, row)
    return -1


@kernel
def _push(pairs: Array, queue: _Queue, count: int, row: int) -> None:
    """Add an entry at the bottom of the heap, and sift it up."""
    heap = queue.heap
    at = queue.counters[_SIZE]
    queue.counters[_SIZE] += 1
    while at:
        parent = (at - 1) >> 1
        if not _precedes(pairs, queue, count, row, parent):
            break
        heap[at] = heap[parent]
        at = parent
    heap[at]["count"] = count
    heap[at]["row"] = row


@kernel
def _replace_top(pairs: Array, queue: _Queue, count: int, row: int) -> None:
    """Put an entry in place of the top one, and sift it down."""
    heap = queue.heap
    size = queue.counters[_SIZE]
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _precedes(pairs, queue, heap[child + 1]["count"], heap[child + 1]["row"], child):
            child += 1
        if _precedes(pairs, queue, count, row, child):
            break
        heap[at] = heap[child]
        at = child
    heap[at]["count"] = count
    heap[at]["row"] = row


@kernel
def _precedes(pairs: Array, queue: _Queue, count: int, row: int, at: int) -> bool:
    """Whether an entry comes before the one at that place in the heap."""
    other = queue.heap[at]
    if count != other["count"]:
        return count > other["count"]
    for side in range(LEFT, RIGHT + 1):
        order = _compare(queue, pairs[row, side], pairs[other["row"], side])
        if order:
            return order < 0
    return row < other["row"]


@kernel
def _length(queue: _Queue, symbol: int) -> int:
    """Of a symbol's spelling, in bytes."""
    return queue.bounds[symbol + 1] - queue.bounds[symbol]


@kernel
def _spell_next(queue: _Queue, left: int, right: int) -> int:
    """Write the pair as the spelling of the next symbol, and return that symbol."""
    new = queue.counters[_SPELLED]
    end = queue.bounds[new]
    for half in (left, right):
        for at in range(queue.bounds[half], queue.bounds[half + 1]):
            queue.text[end] = queue.text[at]
            end += 1
    queue.bounds[new + 1] = end
    return new


@kernel
def _is_taken(queue: _Queue, symbol: int) -> bool:
    """Whether one of `taken` has the same spelling, by binary search."""
    low = 0
    high = len(queue.taken)
    while low < high:
        middle = (low + high) >> 1
        order = _compare(queue, symbol, queue.taken[middle])
        if order == 0:
            return True
        if order < 0:
            high = middle
        else:
            low = middle + 1
    return False


@kernel
def _compare(queue: _Queue, first: int, second: int) -> int:
    """Negative if the first symbol's spelling sorts before the second's, and 0 if they are the same."""
    one = queue.text[queue.bounds[first] : queue.bounds[first + 1]]
    other = queue.text[queue.bounds[second] : queue.bounds[second + 1]]
    for at in range(min(len(one), len(other))):
        if one[at] != other[at]:
            return signed(one[at]) - signed(other[at])
    return len(one) - len(other)
