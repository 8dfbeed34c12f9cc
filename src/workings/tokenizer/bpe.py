"""Applying BPE: in each word, make the lowest-ranked merge that is possible, leftmost first, until none is."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from workings.algorithms.heap import pop, push
from workings.algorithms.pairmap import map_of, value_of
from workings.core.arrays import Array, Ragged, read_only
from workings.core.kernel import kernel
from workings.core.modelfile import Stored
from workings.explain.working import Tree

_NO_MERGE = np.iinfo(np.int64).max
_LOW_HALF = 0xFFFFFFFF
_LONGEST_SCANNED = 40  # up to here, looking at every pair beats a heap
_NO_LOG = np.zeros((0, 2), np.int64)
# The rows of the working space: for each symbol of a word, its id, its neighbours and its merge with the next.
_ID, _BEFORE, _AFTER, _OFFER = range(4)


class Bpe:
    def __init__(self, byte_ids: Array, merges: Array) -> None:
        """`merges` has a row (left, right, result) for each rank."""
        self.byte_ids, self.merges = byte_ids, read_only(merges)

    def encode_words(self, words: Ragged) -> Ragged:
        return self._merge(self._spell(words), _NO_LOG)

    def derive(self, word: bytes, name: Callable[[int], str]) -> list[Tree]:
        """The tokens of a word, each as the tree of the merges that built it."""
        symbols = self._spell(Ragged.of_bytes([word]))
        trees = {place: Tree(name(symbol)) for place, symbol in enumerate(symbols.values.tolist())}
        log = np.zeros((len(trees), 2), np.int64)
        tokens = self._merge(symbols, log)
        for rank, places in log[: len(trees) - len(tokens.values)].tolist():
            left, right = places >> 32, places & _LOW_HALF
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
        longest = int(symbols.lengths.max(initial=0))
        space, heap = np.empty((4, longest + 1), np.int64), np.empty(3 * longest + 1, np.int64)
        _merge_words(symbols, self._ranks, self.merges, space, heap, log)
        return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)


@kernel
def _merge_words(words: Ragged, ranks: Array, merges: Array, space: Array, heap: Array, log: Array) -> None:
    """Replaces each word's symbols by its tokens."""
    start = written = 0
    for word in range(len(words.offsets) - 1):
        length = words.offsets[word + 1] - start
        for i in range(length):
            space[_ID, i], space[_BEFORE, i], space[_AFTER, i] = words.values[start + i], i - 1, i + 1
        _merge_word(length, ranks, merges, space, heap, log)
        at = 0
        while at < length:
            words.values[written] = space[_ID, at]
            written, at = written + 1, space[_AFTER, at]
        start, words.offsets[word + 1] = start + length, written


@kernel
def _offer(at: int, length: int, ranks: Array, space: Array, heap: Array, waiting: int) -> int:
    """Note the merge of the symbol at `at` with the next, as rank and place in one key that sorts by both."""
    after = space[_AFTER, at]
    rank = value_of(ranks, space[_ID, at], space[_ID, after], -1) if after < length else -1
    space[_OFFER, at] = rank << 32 | at if rank >= 0 else _NO_MERGE
    return push(heap, waiting, space[_OFFER, at]) if length > _LONGEST_SCANNED and rank >= 0 else waiting


@kernel
def _merge_word(length: int, ranks: Array, merges: Array, space: Array, heap: Array, log: Array) -> None:
    waiting = 0
    for at in range(length):
        waiting = _offer(at, length, ranks, space, heap, waiting)
    for step in range(length - 1):
        best = _NO_MERGE
        if length <= _LONGEST_SCANNED:
            for at in range(length):
                best = min(best, space[_OFFER, at])
        while waiting and best == _NO_MERGE:
            key, waiting = pop(heap, waiting)
            best = key if space[_OFFER, key & _LOW_HALF] == key else _NO_MERGE
        if best == _NO_MERGE:
            return
        rank, at = best >> 32, best & _LOW_HALF
        gone = space[_AFTER, at]
        if len(log):
            log[step, 0], log[step, 1] = rank, at << 32 | gone
        space[_ID, at], space[_AFTER, at], space[_OFFER, gone] = merges[rank, 2], space[_AFTER, gone], _NO_MERGE
        space[_BEFORE, space[_AFTER, at]] = at
        waiting = _offer(at, length, ranks, space, heap, waiting)
        if at:
            waiting = _offer(space[_BEFORE, at], length, ranks, space, heap, waiting)
