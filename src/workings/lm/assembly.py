"""Putting the slices that counting finds, in order, together into a trie with its counts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workings.core import memory
from workings.core.arrays import Array, offsets_of
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF
from workings.core.spill import Spool, blocks, scratch
from workings.lm.counts import Codebook, Counts
from workings.lm.trie import Trie
from workings.structures.positions import tally

# While counting, a count below this has the code count × SMALL + continuations, and a larger one the code LARGE.
SMALL = 128
LARGE = SMALL * SMALL
_BYTES_PER_NODE = 10


class Slice(NamedTuple):
    """One job's part of one order."""

    words: Array
    children_per_history: Array
    codes: Array
    large: Array  # count << 32 | continuations, for each n-gram with the code LARGE


class Branch(NamedTuple):
    """All that one job found: its first words, and a slice of each order from 2 on."""

    first_words: Array
    slices: list[Slice]


class _Reserve:
    """Does for a `Spool` of at most so many items, and copies each only once. Memory is used as it is filled."""

    def __init__(self, most: int, dtype: DTypeLike) -> None:
        self._array, self.items = np.empty(most, dtype), 0

    def append(self, array: Array) -> None:
        self._array[self.items : self.items + len(array)] = array
        self.items += len(array)

    def joined(self, dtype: DTypeLike) -> Array:
        self._array.resize(self.items, refcheck=False)
        return self._array


def _column(most: int | None, dtype: DTypeLike) -> Spool | _Reserve:
    return Spool() if most is None else _Reserve(most, dtype)


class _Codes:
    """The codes of one order's n-grams, as they come in."""

    def __init__(self, most: int | None = None) -> None:
        self._codes, self._large = _column(most, np.uint16), Spool()
        self._uses = np.zeros(LARGE + 1, np.int64)

    def add(self, codes: Array, large: Array) -> None:
        self._codes.append(codes)
        self._large.append(large.astype(np.uint64))
        tally(codes, self._uses)

    def finish(self) -> tuple[Array, Codebook]:
        """The codes that occur are numbered without gaps."""
        codes = self._codes.joined(np.uint16)
        small = np.flatnonzero(self._uses[:LARGE])
        pairs, places, large_uses = np.unique(self._large.joined(np.uint64), return_inverse=True, return_counts=True)
        final = codes if len(small) + len(pairs) <= 1 << 16 else scratch(len(codes), np.uint32)
        renumbered = np.cumsum(self._uses > 0) - 1
        large_codes = len(small) + places
        for block in blocks(len(codes), 1 << 24):
            used = _renumber(codes[block], renumbered, large_codes, final[block])
            large_codes = large_codes[used:]
        codebook = Codebook(
            counts=np.append(small // SMALL, (pairs >> 32).astype(np.int64)),
            continuations=np.append(small % SMALL, (pairs & LOW_HALF).astype(np.int64)),
            ngrams=np.append(self._uses[small], large_uses),
        )
        return final, codebook


class _Level:
    def __init__(self, most: int | None) -> None:
        self.words, self.children, self._codes = _column(most, np.int32), _column(most, np.uint32), _Codes(most)
        self.children.append(np.zeros(1, np.uint32))

    def add_histories(self, children_per_history: Array) -> None:
        self.children.append(np.cumsum(children_per_history, dtype=np.uint32) + np.uint32(self.words.items))

    def add_ngrams(self, words: Array, codes: Array, large: Array) -> None:
        self.words.append(words)
        self._codes.add(codes, large)

    def finish(self) -> tuple[Array, Array, Array, Codebook]:
        """Words, children, codes and codebook."""
        return self.words.joined(np.int32), self.children.joined(np.uint32), *self._codes.finish()


def assemble(branches: Iterable[Branch], word_counts: Array, order: int, workers: Workers) -> Counts:
    vocabulary = len(word_counts)
    most_nodes = max(int(word_counts.sum()), vocabulary) + 1
    fits = memory.has_room(2 * _BYTES_PER_NODE * most_nodes * order)  # the windows, yet to come, take no more again
    levels = [_Level(most_nodes if fits else None) for _ in range(order)]
    followers, continuations = np.zeros((2, vocabulary), np.int64)
    for first_words, slices in branches:
        followers[first_words] += slices[0].children_per_history  # a first word can span several jobs
        tally(slices[0].words, continuations)
        for level, piece in zip(levels[1:], slices, strict=True):
            if piece is not slices[0]:
                level.add_histories(piece.children_per_history)
            level.add_ngrams(piece.words, piece.codes, piece.large)
    if order > 1:
        levels[1].children.append(offsets_of(followers)[1:].astype(np.uint32))
    pairs = word_counts << 32 | (continuations if order > 1 else word_counts)
    levels[0].add_histories(np.array([vocabulary]))
    levels[0].add_ngrams(np.arange(vocabulary, dtype=np.int32), np.full(vocabulary, LARGE, np.uint16), pairs)
    words, children, codes, codebooks = zip(*workers.map(_Level.finish, levels), strict=True)
    return Counts(Trie(words, children), codes, codebooks)


def coded_counts(trie: Trie, counts: Sequence[Array], continuations: Sequence[Array]) -> Counts:
    """From each order's plain counts and numbers of preceding words."""
    codes, codebooks = zip(*map(_coded, counts, continuations), strict=True)
    return Counts(trie, codes, codebooks)


def _coded(counts: Array, continuations: Array) -> tuple[Array, Codebook]:
    all_codes = _Codes()
    for block in blocks(len(counts)):
        codes = np.empty(len(counts[block]), np.uint16)
        large = continuations[block].astype(np.int64)
        size = encode_counts(counts[block].astype(np.int64), large, codes, large)
        all_codes.add(codes, large[:size])
    return all_codes.finish()


@kernel
def encode_counts(counts: Array, continuations: Array, codes: Array, large: Array) -> int:
    """Give each n-gram its code, and list those too large for one. Returns how many are.

    `large` may be the memory of `continuations`: it is never written ahead of where that is read.
    """
    size = 0
    for group in range(len(codes)):
        if counts[group] < SMALL:
            codes[group] = counts[group] * SMALL + continuations[group]
        else:
            codes[group] = LARGE
            large[size] = counts[group] << 32 | continuations[group]
            size += 1
    return size


@kernel
def _renumber(codes: Array, renumbered: Array, large_codes: Array, final: Array) -> int:
    """Returns how many were large."""
    larges = 0
    for i in range(len(codes)):
        if codes[i] == LARGE:
            final[i] = large_codes[larges]
            larges += 1
        else:
            final[i] = renumbered[codes[i]]
    return larges
