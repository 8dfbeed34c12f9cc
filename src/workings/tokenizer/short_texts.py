"""Encoding one short text in a few microseconds.

A chunk's arrays, and the passing of them to kernels, cost many times what the work on one sentence does. Here the same
kernels are bound once to arrays that are kept, so a call passes only the text, or a count.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import PADDING, Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.structures.recent_words import RecentWords
from workings.structures.wordcache import INLINE_IDS, Cache, Found, cells_needed, clear, expand, find, has_room, store
from workings.structures.wordtable import Spans
from workings.tokenizer.components import Step
from workings.tokenizer.normalizers import Prefix, bind_as_documents
from workings.tokenizer.segmenter import Segmenter
from workings.tokenizer.splitters import Cutting, RoleSplitter, Scanner

LONGEST = 8000  # bytes
_SLOTS = 1 << 17
_LONGEST_PREFIX = 4
_NEWLINE = ord("\n")


class Cuts(NamedTuple):
    """A splitter, and perhaps a second, which cuts the pieces of the first once they have their prefix."""

    first: Scanner | RoleSplitter
    prefix: Prefix | None = None
    second: Scanner | RoleSplitter | None = None

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Cuts | None":
        """None if the steps are of another shape."""
        match steps:
            case [Scanner() | RoleSplitter() as first]:
                return cls(first)
            case [Scanner() | RoleSplitter() as first, Scanner() | RoleSplitter() as second]:
                return cls(first, None, second)
            case [Scanner() | RoleSplitter() as first, Prefix() as prefix, Scanner() | RoleSplitter() as second]:
                return cls(first, prefix, second) if len(prefix.prefix) <= _LONGEST_PREFIX else None
        return None


class _Room(NamedTuple):
    """What lies between a text's pieces and its ids."""

    cache: Cache
    found: Found
    new_words: Ragged  # the pieces that the cache lacks
    new_ids: Ragged
    new_entries: Array
    whole_text: Array  # 0, and the number of pieces
    ids: Ragged

    @classmethod
    def for_length(cls, length: int) -> "_Room":
        """No text has more pieces, or more ids, than it has bytes."""
        return cls(
            Cache.with_room(_SLOTS, 4 * _SLOTS + cells_needed.plain(length, length, length)),
            Found.with_room(length, RecentWords.empty()),
            Ragged(np.zeros(length + PADDING, np.uint8), np.zeros(length + 1, np.int64)),
            Ragged(np.empty(length, np.int32), np.zeros(length + 1, np.int64)),
            np.empty(length, np.int64),
            np.zeros(2, np.int64),
            Ragged(np.empty(length + INLINE_IDS, np.int32), np.zeros(2, np.int64)),
        )


class ShortTextEncoder:
    """For one thread at a time. It has a small cache of words of its own."""

    def __init__(self, cuts: Cuts, segmenter: Segmenter) -> None:
        length = LONGEST + 1
        cutting = Cutting.with_room(length, 1)
        self._load = _load.bind(cutting)
        # Each takes the number of stretches that the one before has left, and gives its own.
        self._stages: list[Callable[[int], int]] = [cuts.first.bind(cutting)]
        if cuts.second:
            spans = cutting.spans
            length *= 2 + (len(cuts.prefix.prefix) if cuts.prefix else 0)
            cutting = Cutting.with_room(length, LONGEST)
            documents = Ragged(cutting.spans.text, cutting.documents)
            self._stages += [bind_as_documents(spans, cuts.prefix, documents), cuts.second.bind(cutting)]
        room = _Room.for_length(length)
        self._stages.append(_gather_new_words.bind(cutting.spans, room))
        self._encode_new_words = segmenter.bind(room.new_words, room.new_ids)
        self._write_ids = _write_ids.bind(room)
        self._ids = room.ids.values.data

    def encode(self, text: bytes) -> list[int]:
        """Of a text of at most LONGEST bytes."""
        count = self._load(text)
        for stage in self._stages:
            count = stage(count)
        if count:
            self._encode_new_words(count)
        return self._ids[: self._write_ids(count)].tolist()


@kernel
def _load(cutting: Cutting, text: Array) -> int:
    """Make a text the only document, and return the number of documents."""
    for at in range(len(text)):
        cutting.spans.text[at] = text[at]
    cutting.spans.text[len(text)] = _NEWLINE
    cutting.documents[1] = len(text) + 1
    return 1


@kernel
def _gather_new_words(spans: Spans, room: _Room, count: int) -> int:
    """Look up the first `count` pieces, and copy those that the cache lacks. Returns how many that is."""
    room.whole_text[1] = count
    length = signed(spans.ends[count - 1]) if count else 0
    if not has_room(room.cache, count, cells_needed(count, length, length)):
        clear(room.cache)
    pieces = Spans(spans.text, spans.starts[:count], spans.ends[:count])
    missed = find(room.cache, pieces, room.found, len(room.cache.records))
    end = 0
    for word in range(missed):
        piece = room.found.misses[word]
        for at in range(signed(spans.starts[piece]), signed(spans.ends[piece])):
            room.new_words.values[unsigned(end)] = spans.text[unsigned(at)]
            end += 1
        room.new_words.offsets[word + 1] = end
    return missed


@kernel
def _write_ids(room: _Room, missed: int) -> int:
    """Store the new words, write the ids of all pieces, and return how many there are."""
    store(room.cache, room.new_words, room.new_ids, room.new_entries[:missed])
    for word in range(missed):
        room.found.entries[room.found.misses[word]] = room.new_entries[word]
    expand(room.found.entries, room.whole_text, room.cache.records, room.ids)
    return room.ids.offsets[1]
