"""Applying BPE: in each word, make the lowest-ranked merge that is possible, leftmost first, until none is."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.algorithms.heap import pop, push
from workings.algorithms.pairmap import map_of, prefetch_pair, value_of
from workings.core.arrays import Array, Ragged, read_only
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.core.modelfile import Stored
from workings.explain.working import Tree

_NO_RANK = _EDGE = (1 << 31) - 1
_NO_OFFER = _NO_RANK << 32
_LOW_HALF = 0xFFFFFFFF
_LONGEST_SCANNED = 40  # up to here, looking at every pair beats a heap
_WORDS_AT_ONCE = 64


class _Cells(NamedTuple):
    """Some words as linked lists of symbols, each word between _EDGE symbols, which merge with nothing."""

    ids: Array
    before: Array
    after: Array
    offers: Array  # a symbol's merge with the next, as rank and place in one key that sorts by both


class Bpe:
    def __init__(self, byte_ids: Array, merges: Array) -> None:
        """`merges` has a row (left, right, result) for each rank."""
        self.byte_ids, self.merges = byte_ids, read_only(merges)

    def encode_words(self, words: Ragged) -> Ragged:
        return self._merge(self._spell(words), np.zeros((0, 3), np.int64))

    def derive(self, word: bytes, name: Callable[[int], str]) -> list[Tree]:
        """The tokens of a word, each as the tree of the merges that built it."""
        symbols = self._spell(Ragged.of_bytes([word]))
        trees = {place: Tree(name(symbol)) for place, symbol in enumerate(symbols.values.tolist(), 1)}
        log = np.zeros((1 + len(trees), 3), np.int64)
        self._merge(symbols, log)
        for rank, left, right in log[1 : 1 + log[0, 0]].tolist():
            trees[left] = Tree(name(self.merges[rank, 2]), f"rank {rank}", (trees[left], trees.pop(right)))
        return list(trees.values())

    def pack(self) -> Stored:
        return Stored({}, {"byte_ids": self.byte_ids, "merges": self.merges})

    @classmethod
    def unpack(cls, stored: Stored) -> "Bpe":
        return cls(stored.arrays["byte_ids"], stored.arrays["merges"])

    @cached_property
    def _ranks(self) -> Array:
        return map_of(self.merges[:, 0], self.merges[:, 1], np.arange(len(self.merges)))

    def _spell(self, words: Ragged) -> Ragged:
        return Ragged(self.byte_ids.take(words.values[: words.offsets[-1]]), words.offsets.copy())

    def _merge(self, symbols: Ragged, log: Array) -> Ragged:
        blocks = np.diff(symbols.offsets[::_WORDS_AT_ONCE], append=symbols.offsets[-1])
        cells = _Cells(*np.empty((4, blocks.max() + _WORDS_AT_ONCE + 1), np.int64))
        heap, running = np.empty(3 * len(cells.ids), np.int64), np.empty((_WORDS_AT_ONCE, 3), np.int64)
        _merge_words(symbols, self._ranks, self.merges, cells, running, heap, log)
        return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)


@kernel
def _merge_words(
    words: Ragged, ranks: Array, merges: Array, cells: _Cells, running: Array, heap: Array, log: Array
) -> None:
    """Replaces each word's symbols by its tokens. A `log` gets a count, then (rank, left, right) for each merge."""
    symbols, offsets = words
    read = written = 0
    for block in range(0, len(offsets) - 1, _WORDS_AT_ONCE):
        stop, size, short = min(block + _WORDS_AT_ONCE, len(offsets) - 1), 1, 0
        cells.ids[0], cells.after[0] = _EDGE, 1
        for word in range(block, stop):
            first, size, read = size, _lay_out(symbols[read : offsets[word + 1]], cells, size), offsets[word + 1]
            for at in range(first, size - 1):
                _offer(cells, at, ranks, merges)
            if size - first > _LONGEST_SCANNED:
                _merge_long_word(cells, first, size - 1, ranks, merges, heap, log)
            else:
                running[short, 0], running[short, 1], short = first, size - 2, short + 1
        _merge_short_words(cells, running, short, ranks, merges, log)
        at = 1
        for word in range(block, stop):
            while cells.ids[unsigned(at)] != _EDGE:
                symbols[unsigned(written)] = cells.ids[unsigned(at)]
                written, at = written + 1, cells.after[unsigned(at)]
            offsets[word + 1], at = written, at + 1


@kernel
def _lay_out(symbols: Array, cells: _Cells, first: int) -> int:
    for i in range(len(symbols) + 1):
        at = unsigned(first + i)
        cells.ids[at] = symbols[i] if i < len(symbols) else _EDGE
        cells.before[at], cells.after[at] = first + i - 1, first + i + 1
    return first + len(symbols) + 1


@kernel
def _offer(cells: _Cells, at: int, ranks: Array, merges: Array) -> None:
    rank = value_of(ranks, cells.ids[unsigned(at)], cells.ids[unsigned(cells.after[unsigned(at)])], _NO_RANK)
    prefetch(merges, 3 * rank * (rank != _NO_RANK) + 2)
    cells.offers[unsigned(at)] = rank << 32 | at


@kernel
def _accept(cells: _Cells, offer: int, merges: Array, log: Array) -> int:
    rank, at = unsigned(offer >> 32), unsigned(offer & _LOW_HALF)
    gone = unsigned(cells.after[at])
    if len(log):
        log[0, 0] += 1
        log[log[0, 0], 0], log[log[0, 0], 1], log[log[0, 0], 2] = rank, at, gone
    cells.ids[at], cells.after[at], cells.offers[gone] = merges[rank, 2], cells.after[gone], _NO_OFFER
    cells.before[unsigned(cells.after[at])] = at
    return offer & _LOW_HALF


@kernel
def _merge_short_words(cells: _Cells, running: Array, count: int, ranks: Array, merges: Array, log: Array) -> None:
    """One merge in each word in turn, so that their look-ups overlap. `running` has rows (first, last, offer)."""
    ids = cells.ids
    while count:
        still = 0
        for word in range(count):
            first, last, best = running[word, 0], running[word, 1], _NO_OFFER
            while first < last:
                best, first = min(best, cells.offers[unsigned(first)]), cells.after[unsigned(first)]
            running[still, 0], running[still, 1], running[still, 2] = running[word, 0], last, best
            still += best < _NO_OFFER
        count = still
        for word in range(count):
            at = unsigned(_accept(cells, running[word, 2], merges, log))
            prefetch_pair(ranks, ids[at], ids[unsigned(cells.after[at])])
            prefetch_pair(ranks, ids[unsigned(cells.before[at])], ids[at])
        for word in range(count):
            _offer(cells, running[word, 2] & _LOW_HALF, ranks, merges)
            _offer(cells, cells.before[running[word, 2] & _LOW_HALF], ranks, merges)


@kernel
def _merge_long_word(cells: _Cells, first: int, end: int, ranks: Array, merges: Array, heap: Array, log: Array) -> None:
    waiting = 0
    for at in range(first, end):
        waiting = push(heap, waiting, cells.offers[at])
    while waiting and heap[0] < _NO_OFFER:
        offer, waiting = pop(heap, waiting)
        if cells.offers[offer & _LOW_HALF] == offer:
            at = _accept(cells, offer, merges, log)
            for changed in (at, cells.before[at]):
                _offer(cells, changed, ranks, merges)
                waiting = push(heap, waiting, cells.offers[changed])
