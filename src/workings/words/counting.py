"""Counting the distinct pieces of a corpus.

A table that outgrows its share of memory is stored as a run, sorted into parts by hash, and the runs are merged part
by part. On a cluster each file is such a run, and each part a task.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple

import numpy as np

from workings.core import memory
from workings.core.arrays import PADDING, Array, Ragged, grown, offsets_of
from workings.core.jobs import ObjectPool, thread_count
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, unsigned
from workings.core.spill import Runs, Spool
from workings.documents.chunk import Chunk, map_chunks
from workings.documents.fingerprint import Fingerprint
from workings.documents.training import TrainingText
from workings.structures.positions import positions_by_key
from workings.structures.wordtable import Spans, WordTable
from workings.words.pieces import Pieces

_PARTS = 64
_BYTES_PER_WORD = 100  # in a table, with its empty slots
_FEWEST_WORDS_IN_A_RUN = 1000
_PLACE_BITS = 40


class Tally(NamedTuple):
    """Words, how often each occurs, and the number of pieces before its first occurrence."""

    words: Ragged
    counts: Array
    firsts: Array

    @classmethod
    def merged(cls, tallies: Iterable["Tally"]) -> "Tally":
        return WordCounts(*tallies).tally

    @classmethod
    def joined(cls, tallies: Iterable["Tally"]) -> "Tally":
        """Of tallies that share no word."""
        text, lengths, counts, firsts = (Spool() for _ in range(4))
        for tally in tallies:
            text.append(tally.words.values[: tally.words.offsets[-1]].copy())
            lengths.append(tally.words.lengths)
            counts.append(tally.counts.copy())
            firsts.append(tally.firsts.copy())
        text.append(np.zeros(PADDING, np.uint8))
        words = Ragged(text.joined(np.uint8), offsets_of(lengths.joined(np.int64)))
        return cls(words, counts.joined(np.int64), firsts.joined(np.int64))

    def take(self, rows: Array) -> "Tally":
        return Tally(self.words.take_text(rows), self.counts[rows], self.firsts[rows])

    def partitioned(self, parts: int) -> list["Tally"]:
        rows = positions_by_key(Spans.of_rows(self.words).hashes() % parts, parts)
        return [self.take(rows.row(part)) for part in range(parts)]

    def ranking(self) -> Array:
        """The rows by falling count, and then in order of appearance."""
        return np.lexsort((self.firsts, -self.counts))


class WordCounts:
    _counts: Array
    _firsts: Array

    def __init__(self, *tallies: Tally) -> None:
        self._clear()
        for tally in tallies:
            self.merge(tally)

    @property
    def tally(self) -> Tally:
        return Tally(self._table.words(), self._counts[: self._table.size], self._firsts[: self._table.size])

    def release(self) -> Tally:
        """The tally. The table starts afresh, to free its memory."""
        tally = self.tally
        self._clear()
        return tally

    def number(self, spans: Spans) -> Array:
        """Give each piece a number, without counting it."""
        numbers = self._table.add(spans)
        self._counts, self._firsts = grown(self._counts, self._table.size), grown(self._firsts, self._table.size)
        return numbers

    def count(self, numbers: Array, before: int) -> None:
        """`before` is how many pieces of the corpus come before these."""
        _count(numbers, before, self._counts, self._firsts)

    def merge(self, tally: Tally) -> None:
        known, numbers = self._table.size, self.number(Spans.of_rows(tally.words))
        self._firsts[known : self._table.size] = np.iinfo(np.int64).max
        np.add.at(self._counts, numbers, tally.counts)
        np.minimum.at(self._firsts, numbers, tally.firsts)

    def is_full(self, tables: int = 1) -> bool:
        return self._table.size > max(memory.cap() // (8 * tables * _BYTES_PER_WORD), _FEWEST_WORDS_IN_A_RUN)

    def _clear(self) -> None:
        self._table, self._counts, self._firsts = WordTable(), np.zeros(0, np.int64), np.zeros(0, np.int64)


class Tallies:
    """Those of the full tables of one corpus."""

    def __init__(self) -> None:
        self._runs, self._lock, self._has_runs = [Runs() for _ in range(4)], Lock(), False

    def add(self, tally: Tally) -> None:
        rows, offsets = positions_by_key(Spans.of_rows(tally.words).hashes() % _PARTS, _PARTS)
        words, counts, firsts = tally.take(rows)
        columns = (Ragged(column, offsets) for column in (words.lengths, counts, firsts))
        with self._lock:
            self._has_runs = True
            for runs, run in zip(self._runs, (Ragged(words.values, words.offsets[offsets]), *columns), strict=True):
                runs.append(run)

    def total(self, last: WordCounts) -> Tally:
        if not self._has_runs:
            return last.tally
        self.add(last.release())
        return Tally.joined(map(self._merged, range(_PARTS)))

    def _merged(self, part: int) -> Tally:
        return Tally.merged(
            Tally(Ragged(np.pad(text, (0, PADDING)), offsets_of(lengths)), counts, firsts)
            for text, lengths, counts, firsts in zip(*(runs.part(part) for runs in self._runs), strict=True)
        )


def count_words(chunks: Iterable[Chunk], threads: int | None, cut: Callable[[Chunk], Pieces]) -> Tally:
    """With a table for each thread. The counts never depend on the threads, but the order of the words does."""
    tables, tallies, threads = ObjectPool(WordCounts), Tallies(), thread_count(threads)

    def count(chunk: Chunk) -> None:
        with tables as table:
            table.count(table.number(cut(chunk).spans), 0)
            if table.is_full(threads):
                tallies.add(table.release())

    for _ in map_chunks(count, chunks, threads):
        pass
    total = tables.idle.pop() if tables.idle else WordCounts()
    while tables.idle:
        total.merge(tables.idle.pop().release())
    return tallies.total(total)


Counting = Callable[[TrainingText, int | None], Tally]


def count_anywhere(text: TrainingText, threads: int | None, count: Counting) -> Tally:
    """Run `count` on the text here, or on each of its files on its cluster."""
    if not text.cluster:
        return count(text, threads)
    parts = min(2 * text.cluster.threads, _PARTS)
    partition = partial(_count_file, count, parts)
    notes, merged = text.cluster.regroup("Counting words", partition, list(enumerate(text.files)), Tally.merged, parts)
    fingerprints, sizes = zip(*notes, strict=True)
    text.add_up(fingerprints)
    words, counts, firsts = Tally.joined(merged)
    return Tally(words, counts, offsets_of(sizes)[firsts >> _PLACE_BITS] + firsts % (1 << _PLACE_BITS))


def _count_file(
    count: Counting, parts: int, file: tuple[int, TrainingText]
) -> tuple[tuple[Fingerprint, int], Sequence[Tally]]:
    number, text = file
    words, counts, firsts = count(text, 1)
    return (text.fingerprint, int(counts.sum())), Tally(words, counts, firsts + (number << _PLACE_BITS)).partitioned(
        parts
    )


@kernel
def _count(numbers: Array, before: int, counts: Array, firsts: Array) -> None:
    """Count each word by its number, and note the place at which it first occurs."""
    for i in range(len(numbers)):
        prefetch(counts, numbers[unsigned(min(i + AHEAD, len(numbers) - 1))])
        number = np.uint32(numbers[i])
        if not counts[number]:
            firsts[number] = before + i
        counts[number] += 1
