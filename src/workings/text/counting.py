"""Counting the distinct pieces of a corpus, with a table for each thread."""

from collections.abc import Callable, Iterable

import numpy as np

from workings.algorithms.wordtable import Spans, WordTable
from workings.core.arrays import Array, Ragged, grown
from workings.core.jobs import Lender
from workings.core.kernel import kernel
from workings.text.chunk import Chunk, map_chunks
from workings.text.words import Pieces


class WordCounts:
    def __init__(self) -> None:
        self._table, self._counts = WordTable(), np.zeros(0, np.int64)

    @property
    def words(self) -> Ragged:
        return self._table.words()

    @property
    def counts(self) -> Array:
        return self._counts[: self._table.size]

    def release(self) -> tuple[Ragged, Array]:
        """The words and their counts. The table is given up, to free its memory."""
        words, counts = self.words, self.counts
        self._table, self._counts = WordTable(), np.zeros(0, np.int64)
        return words, counts

    def add(self, spans: Spans, weights: Array | None = None) -> Array:
        """Count each piece, once or by its weight, and return its number."""
        numbers = self._table.add(spans)
        self._counts = grown(self._counts, self._table.size)
        if weights is None:
            tally(numbers, self._counts)
        else:
            np.add.at(self._counts, numbers, weights)
        return numbers


def count_words(chunks: Iterable[Chunk], cut: Callable[[Chunk], Pieces], threads: int | None) -> WordCounts:
    """The counts never depend on the threads. The order of the words does."""
    tables = Lender(WordCounts)

    def count(chunk: Chunk) -> None:
        with tables as table:
            table.add(cut(chunk).spans)

    for _ in map_chunks(count, chunks, threads):
        pass
    total = tables.idle.pop() if tables.idle else WordCounts()
    while tables.idle:
        part = tables.idle.pop()
        total.add(Spans.of_rows(part.words), part.counts)
    return total


@kernel
def tally(numbers: Array, counts: Array) -> None:
    for i in range(len(numbers)):
        counts[np.uint32(numbers[i])] += 1
