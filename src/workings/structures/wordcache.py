"""The ids of words that were encoded before, in one hash table that all threads share.

A slot is a word's key, as `wordtable` makes it, and its *entry*. A positive entry holds up to three ids itself. A
negative one leads to a record: the word's length, its ids, and for a long word its bytes. An entry of 0 is none.

Writers take a lock, and readers need none. Each of a slot's three numbers is written once and is never 0, so a slot
that is half written reads as a miss; and a reader trusts only the records that were complete when it began.
"""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workings.core.arrays import Array, Ragged, grown, zeros
from workings.core.jobs import ObjectPool
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, prefetch, signed, trailing_zeros, unsigned
from workings.structures.recent_words import BATCH, RecentWords, absent_among, recall, remember
from workings.structures.wordtable import INLINE_BYTES, Spans, WordTable, home_slot, same_bytes, word_key

_FEWEST_SLOTS, _MANY_SLOTS, _MOST_SLOTS = 1 << 10, 1 << 19, 1 << 22
_MOST_CELLS = 1 << 25  # of records
_MOST_EXPECTED = 24_000  # distinct new words in a chunk; the first has many more misses than that, but most repeat
_HEAD, _TAG, _ENTRY = range(3)  # of a slot
_HOME, _PIECE = 2, 3  # a batch's keys have these after the head and tag
_WORDS, _CELLS = range(2)  # what `used` counts
_AHEAD = 16

# From the top, a positive entry has 4 + its count, the high bits of three ids, and their low bits. Ids of 16 bits
# can thus be copied as they lie. A negative entry is the complement of a count and a place.
INLINE_IDS = 3
_LOW_BITS, _HIGH_BITS, _PLACE_BITS = 16, 4, 31
_LOW_MASK, _HIGH_MASK, _PLACE_MASK = ((1 << bits) - 1 for bits in (_LOW_BITS, _HIGH_BITS, _PLACE_BITS))
_HIGH_SHIFT = INLINE_IDS * _LOW_BITS
_COUNT_SHIFT = _HIGH_SHIFT + INLINE_IDS * _HIGH_BITS


class Cache(NamedTuple):
    """The arrays of a cache, as kernels take them. `spellings` are the bytes of `records`."""

    slots: Array
    records: Array
    spellings: Array
    used: Array

    @classmethod
    def with_room(cls, slots: int, cells: int) -> "Cache":
        records = zeros((cells,), np.int32)
        return cls(zeros((slots, 3), np.int64), records, records.view(np.uint8), np.zeros(2, np.int64))


class Found(NamedTuple):
    """The entry of each piece, and the places and bounds of the pieces that have none."""

    entries: Array
    misses: Array
    missed_starts: Array
    missed_ends: Array
    keys: Array  # scratch
    recent: RecentWords  # those whose entries hold their ids, and so stay true when the cache starts afresh

    @classmethod
    def with_room(cls, pieces: int, recent: RecentWords) -> "Found":
        entries, misses = np.empty(pieces, np.int64), np.empty(pieces, np.int64)
        starts, ends = np.empty((2, pieces), np.uint32)
        return cls(entries, misses, starts, ends, np.empty((4, BATCH), np.int64), recent)


class WordCache:
    """Encodes running text with a function from distinct words to their ids. Once full, it starts afresh."""

    def __init__(self, encode_words: Callable[[Ragged], Ragged], dtype: DTypeLike = np.int32) -> None:
        self._encode_words, self._dtype, self._shared = encode_words, dtype, _SharedCache()
        self._readers = ObjectPool(_Reader)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self._encode_words, self._dtype)

    def encode(self, spans: Spans, documents: Array) -> Ragged:
        """The ids of each document, which has the spans from documents[i] to documents[i + 1]."""
        shared = self._shared
        if shared.is_full():
            shared = self._shared = _SharedCache()
        cache, complete_cells = shared.snapshot()
        with self._readers as reader:
            reader.recent = reader.recent.fit_for(len(spans.starts))
            found = Found.with_room(len(spans.starts), reader.recent)
            missed = find(cache, spans, found, complete_cells)
        if missed:
            new = WordTable(expected=min(2 * missed // 3, _MOST_EXPECTED))
            numbers = new.add(Spans(spans.text, found.missed_starts[:missed], found.missed_ends[:missed]))
            words = new.words()
            cache, entries = shared.store(words, self._encode_words(words))
            _fill_in(found, numbers, entries)
        ids = Ragged(np.empty(_count_ids(found.entries) + INLINE_IDS, self._dtype), np.zeros_like(documents))
        expand(found.entries, documents, cache.records, ids)
        return Ragged(ids.values[:-INLINE_IDS], ids.offsets)


class _Reader:
    """What a thread has to itself."""

    def __init__(self) -> None:
        self.recent = RecentWords.empty()


class _SharedCache:
    """It grows into new arrays, so that a reader can go on with the old ones. A record keeps its place."""

    def __init__(self) -> None:
        self._cache, self._lock = Cache.with_room(_FEWEST_SLOTS, 0), threading.Lock()

    def is_full(self) -> bool:
        words, cells = self._cache.used.tolist()
        return 4 * words >= 3 * _MOST_SLOTS or cells > _MOST_CELLS

    def snapshot(self) -> tuple[Cache, int]:
        with self._lock:
            return self._cache, self._cache.used.item(_CELLS)

    def store(self, words: Ragged, ids: Ragged) -> tuple[Cache, Array]:
        """The entries of the words, and a cache that has their records."""
        entries = np.empty(words.size, np.int64)
        with self._lock:
            self._make_room(words.size, cells_needed.plain(words.size, len(words.values), len(ids.values)))
            store(self._cache, words, ids, entries)
            return self._cache, entries

    def _make_room(self, words: int, cells: int) -> None:
        slots, records, _, used = self._cache
        capacity = len(slots)
        while 4 * (used[_WORDS] + words) > 3 * capacity and capacity < _MOST_SLOTS:
            capacity *= 8 if capacity < _MANY_SLOTS else 2
        if capacity > len(slots):
            slots = zeros((capacity, 3), np.int64)
            _rehash(self._cache.slots, slots)
        if used[_CELLS] + cells > len(records):  # pages cost nothing until they are written, and copying writes them
            records = grown(records[: used[_CELLS]], min(8 * used[_CELLS], _MOST_CELLS) + used[_CELLS] + cells)
        self._cache = Cache(slots, records, records.view(np.uint8), used)


@kernel
def cells_needed(words: int, word_bytes: int, ids: int) -> int:
    """The most that the records of some words can take."""
    return 2 * words + word_bytes // 4 + ids


@kernel
def has_room(cache: Cache, words: int, cells: int) -> bool:
    """Whether it can take so many more words, and cells of records, and stay at most half full."""
    return 2 * (cache.used[_WORDS] + words) <= len(cache.slots) and cache.used[_CELLS] + cells <= len(cache.records)


@kernel
def clear(cache: Cache) -> None:
    """Forget all words, in a cache that no other thread reads."""
    for slot in range(len(cache.slots)):
        for column in range(3):
            cache.slots[slot, column] = 0
    cache.used[_WORDS] = 0
    cache.used[_CELLS] = 0


@kernel
def _slot_of(slots: Array, head: int, tag: int, slot: int) -> int:
    """From this slot on, the one that holds the key; or the complement of the empty one in which it belongs."""
    while (slots[unsigned(slot), _HEAD] ^ head) | (slots[unsigned(slot), _TAG] ^ tag):
        if not slots[unsigned(slot), _TAG]:
            return ~slot
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _key(text: Array, start: int, length: int) -> tuple[int, int]:
    """A word's head and tag. The head is complemented, and so never 0: UTF-8 has no byte 0xFF."""
    head, tag = word_key(text, start, length)
    return ~head, tag


@kernel
def find(cache: Cache, spans: Spans, found: Found, complete_cells: int) -> int:
    """Look up each piece, and return the number of misses. Only the records in the `complete_cells` count."""
    fetched = doubtful = 0
    for batch in range(0, len(spans.starts) + BATCH, BATCH):
        size = max(min(BATCH, len(spans.starts) - batch), 0)
        recall(found.recent, spans, batch, size, found.entries)
        # Those of the batch before, whose slots have had time to arrive.
        doubtful = _probe(cache.slots, spans, found, fetched, doubtful)
        fetched = _fetch_absent(cache.slots, spans, found, batch, size)
    return _confirm(cache, spans, found, doubtful, complete_cells)


@kernel
def _fetch_absent(slots: Array, spans: Spans, found: Found, batch: int, size: int) -> int:
    """List the keys of a batch's pieces that are not recent, and start to load their slots. Returns how many."""
    keys = found.keys
    count = 0
    for block in range(0, size, 64):
        absent = absent_among(found.recent, block, size)
        while absent:
            piece = batch + block + trailing_zeros(absent)
            absent &= absent - unsigned(1)  # clears the lowest bit
            start = signed(spans.starts[unsigned(piece)])
            head, tag = _key(spans.text, start, spans.ends[unsigned(piece)] - start)
            home = home_slot(head, tag, len(slots))
            keys[_HEAD, count] = head
            keys[_TAG, count] = tag
            keys[_HOME, count] = home
            keys[_PIECE, count] = piece
            count += 1
            prefetch(slots, 3 * home)
            prefetch(slots, 3 * home + 2)
    return count


@kernel
def _probe(slots: Array, spans: Spans, found: Found, count: int, doubtful: int) -> int:
    """Find the entries of the listed keys. Those that do not hold ids join the misses; returns how many those are."""
    entries, misses, _, _, keys, recent = found
    for k in range(count):
        piece = unsigned(keys[_PIECE, k])
        slot = _slot_of(slots, keys[_HEAD, k], keys[_TAG, k], keys[_HOME, k])
        entry = slots[unsigned(slot), _ENTRY] if slot >= 0 else 0
        entries[piece] = entry
        if entry > 0:
            start = signed(spans.starts[piece])
            remember(recent, spans.text, start, spans.ends[piece] - start, entry)
        else:
            misses[unsigned(doubtful)] = piece
            doubtful += 1
    return doubtful


@kernel
def _confirm(cache: Cache, spans: Spans, found: Found, count: int, complete_cells: int) -> int:
    """Of the first `count` misses, drop those whose entry leads to a complete record of the same word."""
    entries, misses, starts, ends, _, _ = found
    missed = 0
    for i in range(count):
        far_ahead = misses[min(i + 2 * _AHEAD, count - 1)]
        prefetch(entries, far_ahead)
        prefetch(spans.starts, far_ahead)
        prefetch(spans.ends, far_ahead)
        prefetch(cache.records, _place_of(entries[misses[min(i + _AHEAD, count - 1)]]))
        piece = misses[i]
        entry = entries[piece]
        start = signed(spans.starts[piece])
        length = spans.ends[piece] - start
        is_known = entry != 0 and _place_of(entry) < complete_cells
        if is_known and length > INLINE_BYTES:  # the key of such a word is only a hash
            place = _place_of(entry)
            spelling = 4 * (place + 1 + _id_count(entry))
            is_known = cache.records[place] == length and same_bytes(
                spans.text, start, cache.spellings, spelling, length
            )
        misses[missed] = piece
        starts[missed] = start
        ends[missed] = start + length
        missed += not is_known
    return missed


@kernel
def store(cache: Cache, words: Ragged, ids: Ragged, entries: Array) -> None:
    """Make an entry for each word, and give it a slot unless its key has one or few are left."""
    slots = cache.slots
    for word in range(len(entries)):
        ahead = min(word + _AHEAD, len(entries) - 1)
        head, tag = _key(words.values, words.offsets[ahead], words.offsets[ahead + 1] - words.offsets[ahead])
        prefetch(slots, 3 * home_slot(head, tag, len(slots)) + _TAG)
        start = words.offsets[word]
        length = words.offsets[word + 1] - start
        own_ids = ids.values[ids.offsets[word] : ids.offsets[word + 1]]
        entry = _inline_entry(own_ids) if length <= INLINE_BYTES else 0
        entries[word] = entry or _record(cache, words.values[start:], length, own_ids)
        head, tag = _key(words.values, start, length)
        gap = ~_slot_of(slots, head, tag, home_slot(head, tag, len(slots)))
        if gap >= 0 and 4 * cache.used[_WORDS] < 3 * len(slots):
            slots[gap, _HEAD] = head
            slots[gap, _TAG] = tag
            slots[gap, _ENTRY] = entries[word]
            cache.used[_WORDS] += 1


@kernel
def _fill_in(found: Found, numbers: Array, entries: Array) -> None:
    """Give each miss the entry of the new word with its number."""
    for i in range(len(numbers)):
        prefetch(found.entries, found.misses[min(i + _AHEAD, len(numbers) - 1)])
        found.entries[found.misses[i]] = entries[numbers[i]]


@kernel
def _inline_entry(ids: Array) -> int:
    """An entry that holds the ids itself, or 0 if they do not fit."""
    if len(ids) > INLINE_IDS:
        return 0
    entry = (4 + len(ids)) << _COUNT_SHIFT
    for i in range(len(ids)):
        high = signed(ids[i]) >> _LOW_BITS
        if not 0 <= high <= _HIGH_MASK:
            return 0
        low = signed(ids[i]) & _LOW_MASK
        entry |= (low << (_LOW_BITS * i)) | (high << (_HIGH_SHIFT + _HIGH_BITS * i))
    return entry


@kernel
def _inline_id(entry: int, i: int) -> int:
    """One of the ids that an entry holds."""
    low = (entry >> (_LOW_BITS * i)) & _LOW_MASK
    high = (entry >> (_HIGH_SHIFT + _HIGH_BITS * i)) & _HIGH_MASK
    return low | (high << _LOW_BITS)


@kernel
def _record(cache: Cache, text: Array, length: int, ids: Array) -> int:
    """Append the record of the word that opens a text, and return the entry that leads to it."""
    place = signed(cache.used[_CELLS])
    cache.records[place] = length
    for i in range(len(ids)):
        cache.records[unsigned(place + 1 + i)] = ids[i]
    end = place + 1 + len(ids)
    if length > INLINE_BYTES:
        for at in range(0, length, 4):
            cache.records[unsigned(end)] = np.int32(eight_bytes(text, at))
            end += 1
    cache.used[_CELLS] = end
    return ~(len(ids) << _PLACE_BITS | place)


@kernel
def _place_of(entry: int) -> int:
    """Where the record of a negative entry starts."""
    return ~entry & _PLACE_MASK


@kernel
def _id_count(entry: int) -> int:
    """How many ids an entry stands for."""
    return signed(entry) >> _COUNT_SHIFT & 3 if entry > 0 else ~signed(entry) >> _PLACE_BITS


@kernel
def _count_ids(entries: Array) -> int:
    """How many ids they stand for in all."""
    total = 0
    for i in range(len(entries)):
        total += _id_count(entries[i])
    return total


@kernel
def expand(entries: Array, documents: Array, records: Array, ids: Ragged) -> None:
    """Write the ids of each document's entries. `ids.values` must have INLINE_IDS cells to spare."""
    values = ids.values
    at = 0
    for document in range(len(documents) - 1):
        for i in range(documents[document], documents[document + 1]):
            entry = entries[unsigned(i)]
            if entry > 0:
                for k in range(INLINE_IDS):  # always all of them: a branch on the count would be mispredicted
                    values[unsigned(at + k)] = _inline_id(entry, k)
                at += (entry >> _COUNT_SHIFT) - 4
            else:
                first = _place_of(entry) + 1
                for k in range(_id_count(entry)):
                    values[unsigned(at + k)] = records[unsigned(first + k)]
                at += _id_count(entry)
        ids.offsets[document + 1] = at


@kernel
def _rehash(full: Array, slots: Array) -> None:
    """Copy each slot of a table into a larger one."""
    for old in range(len(full)):
        head = full[old, _HEAD]
        tag = full[old, _TAG]
        if tag:
            gap = ~_slot_of(slots, head, tag, home_slot(head, tag, len(slots)))
            for column in range(3):
                slots[gap, column] = full[old, column]
