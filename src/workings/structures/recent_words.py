"""The short words that one thread met lately, each with a number, in front of a table that has all words.

A word has one slot here, and takes it from whichever word had it. So a look-up needs no branch, where one in the full
table is often mispredicted.

Words must be UTF-8. That has no byte 0xFF, so a word that is filled up with those to sixteen bytes is its own key.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, zeros
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, eight_bytes, prefetch, signed, unsigned
from workings.structures.wordtable import Spans

BATCH = 128  # a multiple of 64
_LONGEST = 15
_FEW_SLOTS, _MANY_SLOTS = 1 << 14, 1 << 17
_MANY_PIECES = 50_000
_HASH_SHIFT = 45
_SLOT_CELLS = 4  # one is spare, so that no slot lies across two lines of the cache
_MULTIPLIER = 0x1E3779B97F4A7C15
# By length, what fills up the first eight bytes and the second. A longer word is all filling, and is never kept.
_FILLING = (255 * (1 - np.tri(_LONGEST + 2, 16, k=-1))).astype(np.uint8).view(np.int64)
_FILLING[-1] = -1
_HEAD_FILLING, _TAIL_FILLING = _FILLING.T.copy()


class RecentWords(NamedTuple):
    slots: Array  # flat: the two halves of a key, and a number
    is_absent: Array  # for each piece of the latest batch
    keys: Array  # scratch

    @classmethod
    def empty(cls, slots: int = _FEW_SLOTS) -> "RecentWords":
        return cls(zeros((_SLOT_CELLS * slots,), np.int64), np.zeros(BATCH, np.uint8), np.empty(3 * BATCH, np.int64))

    def fit_for(self, pieces: int) -> "RecentWords":
        """This table, or a larger one once the pieces come in numbers that repay its memory."""
        is_too_small = pieces >= _MANY_PIECES and len(self.slots) < _SLOT_CELLS * _MANY_SLOTS
        return self.empty(_MANY_SLOTS) if is_too_small else self


@kernel
def _key(slots: Array, text: Array, start: int, length: int) -> tuple[int, int, int]:
    """The halves of a word's key, and where its slot starts."""
    row = unsigned(min(length, _LONGEST + 1))
    head = eight_bytes(text, start) | _HEAD_FILLING[row]
    tail = eight_bytes(text, start + 8) | _TAIL_FILLING[row]
    hash = unsigned(head ^ tail >> 1) * unsigned(_MULTIPLIER) >> unsigned(_HASH_SHIFT)
    return head, tail, signed(hash) & (len(slots) - _SLOT_CELLS)  # within the table, and a multiple of _SLOT_CELLS


@kernel
def recall(recent: RecentWords, spans: Spans, first: int, size: int, numbers: Array) -> None:
    """Give up to a BATCH of pieces their numbers. One that is absent gets any number."""
    text, starts, ends = spans
    slots, is_absent, keys = recent
    for k in range(size):
        i = unsigned(first + k)
        start = signed(starts[i])
        head, tail, cell = _key(slots, text, start, ends[i] - start)
        keys[k] = head
        keys[BATCH + k] = tail
        keys[2 * BATCH + k] = cell
        prefetch(slots, cell)
    for k in range(size):  # no branch in here: which words are absent cannot be predicted
        cell = keys[2 * BATCH + k]
        numbers[unsigned(first + k)] = slots[unsigned(cell + 2)]
        is_absent[k] = ((slots[unsigned(cell)] ^ keys[k]) | (slots[unsigned(cell + 1)] ^ keys[BATCH + k])) != 0


@kernel
def absent_among(recent: RecentWords, first: int, size: int) -> int:
    """A bit for each absent piece among 64 from `first` on, in the latest batch, which had this size."""
    bits = unsigned(bytes_between(recent.is_absent, first, 1, 1))
    in_batch = ~unsigned(0) >> unsigned(max(first + 64 - size, 0))
    return bits & in_batch


@kernel
def remember(recent: RecentWords, text: Array, start: int, length: int, number: int) -> None:
    """Keep a word's number, if the word is short."""
    if 0 < length <= _LONGEST:
        head, tail, cell = _key(recent.slots, text, start, length)
        recent.slots[unsigned(cell)] = head
        recent.slots[unsigned(cell + 1)] = tail
        recent.slots[unsigned(cell + 2)] = number
