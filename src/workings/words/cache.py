"""Encoding running text by encoding each distinct word once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from workings.core.arrays import Array, Ragged, grown
from workings.core.jobs import ObjectPool
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.structures.wordtable import WordTable
from workings.words.pieces import Pieces

_MOST_WORDS = 1 << 21
_MOST_BYTES = 1 << 26
# An entry is a count and up to this many ids. For a word with more, it is the count and where they lie.
_INLINE = 3


class CachedEncoder:
    """Wraps a function from distinct words to their ids. Each thread gets a cache of its own, of bounded size."""

    def __init__(self, encode_words: Callable[[Ragged], Ragged], dtype: DTypeLike = np.int32) -> None:
        self._encode_words, self._dtype, self._caches = encode_words, dtype, ObjectPool(_Cache)

    def __call__(self, pieces: Pieces) -> Ragged:
        with self._caches as cache:
            return cache.encode(pieces, self._encode_words, self._dtype)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return CachedEncoder, (self._encode_words, self._dtype)


class _Cache:
    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self._table, self._entries = WordTable(), np.zeros((0, 1 + _INLINE), np.int32)
        self._overflow, self._overflow_used, self._bytes = np.zeros(0, np.int32), 0, 0

    def encode(self, pieces: Pieces, encode_words: Callable[[Ragged], Ragged], dtype: DTypeLike) -> Ragged:
        if self._table.size > _MOST_WORDS or self._bytes > _MOST_BYTES:
            self._clear()
        known = self._table.size
        numbers = self._table.add(pieces.spans)
        if self._table.size > known:
            words = self._table.words(known)
            fresh = encode_words(words)
            self._bytes += len(words.values)
            self._entries = grown(self._entries, self._table.size)
            self._overflow = grown(self._overflow, self._overflow_used + len(fresh.values))
            self._overflow_used = _store(fresh, self._entries[known:], self._overflow, self._overflow_used)
        room, offsets = len(numbers) * 3 // 2, np.zeros_like(pieces.offsets)
        while True:
            ids = np.empty(room + _INLINE, dtype)
            _expand(numbers, pieces.offsets, self._entries, self._overflow, ids, offsets)
            if offsets[-1] <= room:
                ids.resize(offsets[-1], refcheck=False)
                return Ragged(ids, offsets)
            room = offsets[-1]


@kernel
def _store(fresh: Ragged, entries: Array, overflow: Array, used: int) -> int:
    """Write each word's ids into its entry, or into `overflow` if they are many. Returns how much of that is used."""
    for word in range(len(fresh.offsets) - 1):
        first = fresh.offsets[word]
        count = fresh.offsets[word + 1] - fresh.offsets[word]
        entries[word, 0] = count
        entries[word, 1] = used
        for i in range(count):
            if count <= _INLINE:
                entries[word, 1 + i] = fresh.values[first + i]
            else:
                overflow[used] = fresh.values[first + i]
                used += 1
    return used


@kernel
def _expand(numbers: Array, documents: Array, entries: Array, overflow: Array, ids: Array, offsets: Array) -> None:
    """Counts on past the end of `ids`, so that the caller learns how much room it takes."""
    at = 0
    room = len(ids) - _INLINE
    for document in range(len(documents) - 1):
        for i in range(documents[document], documents[document + 1]):
            prefetch(entries, (1 + _INLINE) * numbers[unsigned(min(i + 32, len(numbers) - 1))])
            word = np.uint32(numbers[unsigned(i)])
            count = entries[word, 0]
            if at + count <= room:
                for k in range(_INLINE):  # always all of them: a branch on the count would be mispredicted
                    ids[unsigned(at + k)] = entries[word, 1 + k]
                if count > _INLINE:
                    for k in range(count):
                        ids[at + k] = overflow[entries[word, 1] + k]
            at += count
        offsets[document + 1] = at
