"""A hash table that numbers byte strings in the order in which it first sees them.

A slot is a word's first 8 bytes (its head), a tag, and its number plus one. For words of up to 15 bytes the tag holds
the rest and the length, so the slot alone settles a look-up. For longer ones it is a hash, and the bytes are compared.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import PADDING, Array, Ragged, grown, padded, zeros
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, prefetch, scramble, signed, unsigned

ABSENT = -1

INLINE_BYTES = 15
_LONG = 0x7F << 56
_HEAD, _TAG, _NUMBER = range(3)  # of a slot
_HOME = 2  # a batch's keys have the home slot after the head and tag
_FEWEST_SLOTS = 1 << 9
_BATCH = 64  # slots are fetched for this many words before the first is probed
# _MASKS[n] keeps the first n of sixteen bytes.
_MASKS = (255 * np.tri(INLINE_BYTES + 1, k=-1)).astype(np.uint8).view(np.int64)


class Spans(NamedTuple):
    """Pieces of a padded text: piece i is text[starts[i]:ends[i]]."""

    text: Array
    starts: Array
    ends: Array

    @classmethod
    def of_rows(cls, rows: Ragged) -> "Spans":
        bounds = rows.offsets.astype(np.uint32)
        return cls(np.require(rows.values, requirements="W"), bounds[:-1], bounds[1:])

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Spans":
        """Encoding many short strings as one is several times as quick."""
        text = padded("\0".join([*texts, ""]).encode(errors="surrogatepass"))
        ends = np.flatnonzero(text[:-PADDING] == 0).astype(np.uint32)
        if len(ends) > len(texts):
            return cls.of_rows(Ragged.of_bytes([one.encode(errors="surrogatepass") for one in texts]))
        return cls(text, np.append(np.uint32(0), ends + 1)[:-1], ends)

    def hashes(self) -> Array:
        """Unrelated to the slots that the pieces get, so that those with one hash do not crowd a table."""
        hashes = np.empty(len(self.starts), np.int32)
        _hash(self, hashes)
        return hashes

    def to_bytes(self) -> list[bytes]:
        text = self.text.tobytes()
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]


def room_for_keys() -> Array:
    """The scratch array of `look_up`."""
    return np.empty((3, _BATCH), np.int64)


class TableArrays(NamedTuple):
    """A WordTable as kernels take it. Word n is text[offsets[n]:offsets[n + 1]]."""

    slots: Array
    text: Array
    offsets: Array
    size: int


class WordTable:
    def __init__(self, words: Ragged | None = None, *, expected: int = 0) -> None:
        """It starts with room for the `expected` number of words, and grows beyond that."""
        self.size = 0
        self._slots = np.zeros((max(1 << (4 * expected // 3).bit_length(), _FEWEST_SLOTS), 3), np.int64)
        self._text = np.zeros(8 * len(self._slots), np.uint8)
        self._offsets = np.zeros(len(self._slots) * 3 // 4 + 1, np.int64)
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

    def arrays(self) -> TableArrays:
        """For a kernel that calls `look_up` itself. They are out of date once a word is added."""
        return TableArrays(self._slots, self._text, self._offsets, self.size)

    def _look_up(self, spans: Spans, first: int, numbers: Array, *, adding: bool) -> tuple[int, int]:
        return look_up(spans, first, self.arrays(), adding, room_for_keys(), numbers)

    def _make_room(self, length: int) -> None:
        self._text = grown(self._text, self._offsets[self.size] + length + PADDING)
        if 4 * self.size >= 3 * len(self._slots):
            growth = 4 if len(self._slots) < 1 << 17 else 2
            full, self._slots = self._slots, zeros((growth * len(self._slots), 3), np.int64)
            self._offsets = grown(self._offsets, len(self._slots) * 3 // 4 + 1)
            _rehash(full, self._slots)


@kernel
def word_key(text: Array, start: int, length: int) -> tuple[int, int]:
    """A word's head and tag, as its slot holds them."""
    head = eight_bytes(text, start)
    if length <= INLINE_BYTES:
        masks = _MASKS[unsigned(length)]
        return head & masks[0], eight_bytes(text, start + 8) & masks[1] | (length + 1) << 56
    rest = length
    for at in range(start + 8, start + length - 8, 8):
        rest = scramble(rest ^ eight_bytes(text, at))
    return head, scramble(rest ^ eight_bytes(text, start + length - 8)) >> 7 | _LONG


@kernel
def home_slot(head: int, tag: int, capacity: int) -> int:
    """The slot at which probing for a word starts."""
    return scramble(head ^ scramble(tag)) & (capacity - 1)


@kernel
def _hash(spans: Spans, hashes: Array) -> None:
    """Hash each piece, otherwise than `home_slot` does."""
    for i in range(len(hashes)):
        head, tag = word_key(spans.text, signed(spans.starts[i]), signed(spans.ends[i]) - signed(spans.starts[i]))
        hashes[i] = scramble(tag ^ scramble(head)) >> 32


@kernel
def same_bytes(text: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """For words of at least 8 bytes whose first 8 are known to agree."""
    for i in range(8, length - 8, 8):
        if eight_bytes(text, start + i) != eight_bytes(other, other_start + i):
            return False
    return eight_bytes(text, start + length - 8) == eight_bytes(other, other_start + length - 8)


@kernel
def look_up(spans: Spans, first: int, table: TableArrays, adding: bool, keys: Array, out: Array) -> tuple[int, int]:
    """Returns how many pieces are done, which is fewer than all when the table is full, and the table's new size."""
    text, starts, ends = spans
    slots, known, offsets, size = table
    for batch in range(max(first, 0), len(starts), _BATCH):
        count = min(_BATCH, len(starts) - batch)
        for k in range(count):
            start = signed(starts[unsigned(batch + k)])
            head, tag = word_key(text, start, ends[unsigned(batch + k)] - start)
            slot = home_slot(head, tag, len(slots))
            keys[_HEAD, k] = head
            keys[_TAG, k] = tag
            keys[_HOME, k] = slot
            prefetch(slots, 3 * slot)
            prefetch(slots, 3 * slot + 2)
        for k in range(count):
            i = unsigned(batch + k)
            head = keys[_HEAD, k]
            tag = keys[_TAG, k]
            slot = keys[_HOME, k]
            while True:
                entry = slots[unsigned(slot)]
                number = entry[_NUMBER] - 1
                if (entry[_HEAD] ^ head) | (entry[_TAG] ^ tag) == 0:
                    if tag < _LONG:
                        break
                    at, length = offsets[number], signed(ends[i]) - starts[i]
                    if offsets[number + 1] - at == length and same_bytes(text, starts[i], known, at, length):
                        break
                elif number == ABSENT:
                    if adding:
                        at, length = offsets[size], signed(ends[i]) - starts[i]
                        if 4 * size >= 3 * len(slots) or at + length + PADDING > len(known):
                            return batch + k, size
                        for j in range(length):
                            known[at + j] = text[starts[i] + j]
                        number = size
                        size += 1
                        entry[_HEAD] = head
                        entry[_TAG] = tag
                        entry[_NUMBER] = size
                        offsets[size] = at + length
                    break
                slot = (slot + 1) & (len(slots) - 1)
            out[i] = number
    return len(starts), size


@kernel
def _rehash(full: Array, slots: Array) -> None:
    """Copy each entry of a full table into a larger one.

    Of two that want one slot, the word that was seen first gets it: that is likely to be the more frequent.
    """
    for old in range(len(full)):
        head = full[old, _HEAD]
        tag = full[old, _TAG]
        number = full[old, _NUMBER]
        slot = home_slot(head, tag, len(slots))
        while number:
            entry = slots[unsigned(slot)]
            if not 0 < entry[_NUMBER] < number:
                head, entry[_HEAD] = entry[_HEAD], head
                tag, entry[_TAG] = entry[_TAG], tag
                number, entry[_NUMBER] = entry[_NUMBER], number
            slot = (slot + 1) & (len(slots) - 1)
