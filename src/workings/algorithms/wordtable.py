"""A hash table that numbers byte strings in the order in which it first sees them.

A slot is 16 bytes: a word's first 8 bytes, a 4-byte tag and the word's number. For words of up to 11 bytes the tag
holds the rest and the length, so one cache line settles the look-up. For longer ones it is a hash, and the bytes are
compared.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import PADDING, Array, Ragged, grown
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, prefetch, scramble, signed, unsigned

ABSENT = -1

_INLINE_BYTES = 11
_LONG = 0x7F << 24
_NUMBER = 0xFFFFFFFF
_BATCH = 64  # slots are fetched for this many words before the first is probed
# _MASKS[n] keeps the first n of eight bytes.
_MASKS = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64).view(np.int64)


class Spans(NamedTuple):
    """Pieces of a padded text: piece i is text[starts[i]:ends[i]]."""

    text: Array
    starts: Array
    ends: Array

    @classmethod
    def of_rows(cls, rows: Ragged) -> "Spans":
        bounds = rows.offsets.astype(np.uint32)
        return cls(np.require(rows.values, requirements="W"), bounds[:-1], bounds[1:])

    def to_bytes(self) -> list[bytes]:
        text = self.text.tobytes()
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]


class WordTable:
    def __init__(self, words: Ragged | None = None) -> None:
        self.size = 0
        self._slots = np.zeros((1 << 10, 2), np.int64)
        self._text = np.zeros(1 << 12, np.uint8)
        self._offsets = np.zeros(len(self._slots), np.int64)
        if words is not None:
            self.add(Spans.of_rows(words))

    def words(self, first: int = 0) -> Ragged:
        """The words from number `first` on, padded."""
        offsets = self._offsets[first : self.size + 1]
        return Ragged(self._text[offsets[0] : offsets[-1] + PADDING], offsets - offsets[0])

    def find(self, spans: Spans) -> Array:
        """The number of each piece, or ABSENT. Many threads may call this at once."""
        numbers = np.empty(len(spans.starts), np.int32)
        self._look_up(spans, 0, numbers, adding=False)
        return numbers

    def add(self, spans: Spans) -> Array:
        """The number of each piece; a new piece gets the next one."""
        numbers, done = np.empty(len(spans.starts), np.int32), 0
        while True:
            done, self.size = self._look_up(spans, done, numbers, adding=True)
            if done == len(numbers):
                return numbers
            self._make_room(int(spans.ends[done] - spans.starts[done]))

    def _look_up(self, spans: Spans, first: int, numbers: Array, *, adding: bool) -> tuple[int, int]:
        keys = np.empty((_BATCH, 3), np.int64)
        return _look_up(spans, first, self._slots, self._text, self._offsets, self.size, adding, keys, numbers)

    def _make_room(self, length: int) -> None:
        self._text = grown(self._text, self._offsets[self.size] + length + PADDING)
        if 2 * self.size >= len(self._slots):
            growth = 4 if len(self._slots) < 1 << 20 else 2
            full, self._slots = self._slots, np.zeros((growth * len(self._slots), 2), np.int64)
            self._offsets = grown(self._offsets, len(self._slots) // 2 + 1)
            _rehash(full, self._slots)


@kernel
def _key(text: Array, start: int, length: int) -> tuple[int, int]:
    head = eight_bytes(text, start) & _MASKS[min(length, 8)]
    if length <= _INLINE_BYTES:
        return head, eight_bytes(text, start + 8) & _MASKS[max(length - 8, 0)] | (length + 1) << 24
    rest = length
    for at in range(start + 8, start + length - 8, 8):
        rest = scramble(rest ^ eight_bytes(text, at))
    return head, scramble(rest ^ eight_bytes(text, start + length - 8)) & 0xFFFFFF | _LONG


@kernel
def _home(head: int, tag: int, capacity: int) -> int:
    return scramble(scramble(head) ^ tag) & (capacity - 1)


@kernel
def _same_bytes(text: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """For words of at least 8 bytes whose first 8 are known to agree."""
    for i in range(8, length - 8, 8):
        if eight_bytes(text, start + i) != eight_bytes(other, other_start + i):
            return False
    return eight_bytes(text, start + length - 8) == eight_bytes(other, other_start + length - 8)


@kernel
def _look_up(
    spans: Spans,
    first: int,
    slots: Array,
    known: Array,
    offsets: Array,
    size: int,
    adding: bool,
    keys: Array,
    out: Array,
) -> tuple[int, int]:
    """Returns how many pieces are done, which is fewer than all when the table is full, and the table's new size."""
    text, starts, ends = spans
    for batch in range(max(first, 0), len(starts), _BATCH):
        count = min(_BATCH, len(starts) - batch)
        for k in range(count):
            start = signed(starts[unsigned(batch + k)])
            head, tag = _key(text, start, ends[unsigned(batch + k)] - start)
            slot = _home(head, tag, len(slots))
            keys[k, 0], keys[k, 1], keys[k, 2] = head, tag, slot
            prefetch(slots, 2 * slot)
        for k in range(count):
            i, head, tag, slot = unsigned(batch + k), keys[k, 0], keys[k, 1], keys[k, 2]
            while True:
                entry = slots[unsigned(slot), 1]
                number = (entry & _NUMBER) - 1
                if (slots[unsigned(slot), 0] ^ head) | (entry >> 32 ^ tag) == 0:
                    if tag < _LONG:
                        break
                    at, length = offsets[number], signed(ends[i]) - starts[i]
                    if offsets[number + 1] - at == length and _same_bytes(text, starts[i], known, at, length):
                        break
                elif entry == 0:
                    if adding:
                        at, length = offsets[size], signed(ends[i]) - starts[i]
                        if 2 * size >= len(slots) or at + length + PADDING > len(known):
                            return batch + k, size
                        for j in range(length):
                            known[at + j] = text[starts[i] + j]
                        number, size = size, size + 1
                        offsets[size] = at + length
                        slots[slot, 0], slots[slot, 1] = head, tag << 32 | size
                    break
                slot = (slot + 1) & (len(slots) - 1)
            out[i] = number
    return len(starts), size


@kernel
def _rehash(full: Array, slots: Array) -> None:
    for old in range(len(full)):
        head, entry = full[old, 0], full[old, 1]
        if entry:
            slot = _home(head, entry >> 32, len(slots))
            while slots[slot, 1]:
                slot = (slot + 1) & (len(slots) - 1)
            slots[slot, 0], slots[slot, 1] = head, entry
