"""Learning BPE: again and again, merge the most frequent pair of adjacent symbols."""

import heapq
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import COUNT, LEFT, RIGHT, PairTable

# Without a limit, one long passage that occurs twice would grow tokens whose total length is quadratic.
MAX_TOKEN_BYTES = 256


class Merge(NamedTuple):
    left: int
    right: int
    score: float


class FrequentPairs:
    """The most frequent pair of a table; of equals, the smallest (left, right) by their spelling.

    Only pairs at or above a floor are in the heap, and the floor is lowered when they run out. A pair's count only ever
    falls, so an entry that is out of date is corrected when it reaches the top.
    """

    def __init__(self, table: PairTable, spellings: list[bytes], min_count: int, taken: Container[bytes] = ()) -> None:
        """No pair is offered that would spell something `taken`."""
        self._taken = taken
        self._table, self._spellings, self._min_count = table, spellings, min_count
        self._heap: list[tuple[int, bytes, bytes, int, int, int]] = []
        self._floor = max(2 * int(table.pairs[:, COUNT].max(initial=0)), 2 * min_count)
        self._seen = table.size
        self._found = np.empty((1024, 4), np.int64)

    def best(self) -> Merge | None:
        heap, pairs = self._heap, self._table.pairs
        self._admit(pairs)
        while True:
            while heap:
                entry = heap[0]
                count = pairs.item(entry[3], COUNT)
                if count == -entry[0]:
                    return Merge(entry[4], entry[5], count)
                if count >= self._floor:
                    heapq.heapreplace(heap, (-count, *entry[1:]))
                else:
                    heapq.heappop(heap)
            if self._floor == self._min_count:
                return None
            self._floor, self._seen = max(self._floor * 3 // 4, self._min_count), 0
            self._admit(pairs)

    def _admit(self, pairs: Array) -> None:
        while self._seen < len(pairs):
            self._seen, count = _at_least(pairs, self._seen, self._floor, self._found)
            for row, left, right, weight in self._found[:count].tolist():
                first, second = self._spellings[left], self._spellings[right]
                if len(first) + len(second) <= MAX_TOKEN_BYTES and first + second not in self._taken:
                    heapq.heappush(self._heap, (-weight, first, second, row, left, right))


def learn_merges(
    table: PairTable,
    spellings: list[bytes],
    min_count: int,
    history: History | None = None,
    taken: Container[bytes] = (),
) -> Iterator[Merge]:
    """Make merges until no pair is frequent enough. Each adds its spelling to `spellings`."""
    queue = FrequentPairs(table, spellings, min_count, taken)
    while merge := queue.best():
        if history:
            history.add_merge(merge[:2], table, spellings, min_count)
        table.merge(merge.left, merge.right)
        spellings.append(spellings[merge.left] + spellings[merge.right])
        yield merge


@kernel
def _at_least(pairs: Array, first: int, floor: int, found: Array) -> tuple[int, int]:
    count = 0
    for row in range(first, len(pairs)):
        if pairs[row, COUNT] >= floor:
            found[count, 0], found[count, 1] = row, pairs[row, LEFT]
            found[count, 2], found[count, 3] = pairs[row, RIGHT], pairs[row, COUNT]
            count += 1
            if count == len(found):
                return row + 1, count
    return len(pairs), count
