"""KenLM's default data structure: a hash table with linear probing for the words, and one for each order from 2 up.

A slot has a 64-bit hash, which is 0 if it is empty, and then the values. The n-gram itself is stored nowhere.
"""

from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, eight_bytes, prefetch, signed, unsigned
from workings.lm.formats.kenlm.header import Cursor, Header
from workings.lm.formats.kenlm.tables import (
    DAMAGED,
    ENDS,
    EXTENDS,
    MISSING,
    SIGN_BIT,
    Entry,
    Found,
    Layout,
    Tables,
    as_floats,
)

_SUFFIX_FACTOR, _WORD_FACTOR = np.uint64(8978948897894561157), np.uint64(17894857484156487943)
_HASH_BYTES, _VALUE_BYTES = 8, 4
_AHEAD = 16
_IS_FULL = -1


class _Table(NamedTuple):
    """`start` and `width` are in bytes."""

    start: int
    slots: int
    width: int


class ProbingTables(Tables):
    def __init__(self, file: Cursor, header: Header) -> None:
        super().__init__(file, header)
        words, *middle, longest = header.counts
        version, self.size = file.unpack("2I")
        file.require_version("vocabulary", version, 0)
        if not words <= self.size <= words + 1 and not 0 < self.size == words - 1:  # `<unk>` is absent, or there twice
            raise file.damaged("its vocabulary has another size than its header says")
        self._vocabulary = self._take_table(words, 1)
        values = 3 if header.has_rest_costs else 2  # rest costs serve only decoders that extend to the left
        start = file.take((words + 1) * values * _VALUE_BYTES)
        self._unigrams = file.content[start : file.at].view("<u4").reshape(-1, values)
        self._unigram_table = _Table(start, words + 1, values * _VALUE_BYTES)
        self._tables = [*(self._take_table(count, values) for count in middle), self._take_table(longest, 1)]

    def numbers(self, hashes: Array) -> Array:
        rows, found, _ = self._look_up(self._vocabulary, hashes)
        if (found >= self.size).any():
            raise self.file.damaged("a word's number lies outside its vocabulary")
        numbers = np.zeros(len(hashes), np.int32)
        numbers[rows] = found
        return numbers

    def unigrams(self, words: Array) -> Found:
        nodes = words.astype(np.uint64)
        return _found(np.arange(len(words)), nodes, self._unigrams[words, 0], self._unigrams[words, 1])

    def longer(self, order: int, nodes: Array, words: Array) -> Found:
        hashes = (nodes * _SUFFIX_FACTOR) ^ ((words + 1).astype(np.uint64) * _WORD_FACTOR)
        rows, logs, backoffs = self._look_up(self._tables[order - 2], hashes)
        return _found(rows, hashes[rows], logs, backoffs)

    def settings(self) -> dict[str, Any]:
        return {"structure": "probing"}

    def layout(self) -> Layout:
        orders = np.array([self._vocabulary, self._unigram_table, *self._tables], np.int64)
        return Layout(self.file.content, False, self.size, orders, read_only(np.zeros(0, np.uint64)))

    def _take_table(self, entries: int, values: int) -> _Table:
        # In single precision, as KenLM rounds it.
        slots = max(entries + 1, int(np.float32(self.header.multiplier) * np.float32(entries)))
        width = _HASH_BYTES + values * _VALUE_BYTES
        return _Table(self.file.take(slots * width), slots, width)

    def _look_up(self, table: _Table, hashes: Array) -> tuple[Array, Array, Array]:
        """The rows whose hash is in the table, and the bits of their first and second values."""
        rows = np.empty(len(hashes), np.int64)
        values = np.zeros((2, len(hashes)), np.uint32)
        homes = (hashes % np.uint64(table.slots)).view(np.int64)
        count = _probe(self.file.content, table, hashes.view(np.int64), homes, rows, values)
        if count == _IS_FULL:
            raise self.file.damaged("a hash table has no empty slot")
        return rows[:count], values[0, :count], values[1, :count]


def _found(rows: Array, nodes: Array, logs: Array, backoffs: Array) -> Found:
    """A log probability is never positive, so its sign is free to say that no longer n-gram ends in this one."""
    return Found(rows, nodes, logs < SIGN_BIT, as_floats(logs | np.uint32(SIGN_BIT)), as_floats(backoffs))


@kernel
def _probe(content: Array, table: _Table, hashes: Array, homes: Array, rows: Array, values: Array) -> int:
    """Look for each hash from its home slot on. Returns how many are there, or _IS_FULL if a search has no end."""
    count = 0
    for i in range(len(hashes)):
        ahead = table.start + homes[unsigned(min(i + _AHEAD, len(hashes) - 1))] * table.width
        prefetch(content, ahead)
        prefetch(content, ahead + 64)
        at = _slot_for(content, table, hashes[i], homes[i])
        if at == _IS_FULL:
            return _IS_FULL
        # Every row is written, and only the count says whether it stays.
        rows[unsigned(count)] = i
        values[0, unsigned(count)] = _value(content, at, 0)
        if table.width > _HASH_BYTES + _VALUE_BYTES:
            values[1, unsigned(count)] = _value(content, at, 1)
        count += signed(eight_bytes(content, at) != 0)
    return count


@kernel
def probing_word(layout: Layout, hash: int) -> int:
    """The number of the word that has a hash, or 0. It is -1 if the file is damaged."""
    table = _table_of(layout, 0)
    at = _slot_for(layout.content, table, hash, signed(unsigned(hash) % unsigned(table.slots)))
    if at == _IS_FULL:
        return -1
    number = _value(layout.content, at, 0) if eight_bytes(layout.content, at) else 0
    return number if number < layout.size else -1


@kernel
def probing_entry(layout: Layout, order: int, node: int, word: int) -> Entry:
    """The n-gram of this order that has a word before a node of the order below; or the word's unigram."""
    content = layout.content
    table = _table_of(layout, order)
    if order == 1:
        node = word
        at = table.start + word * table.width - _HASH_BYTES  # as if it had a hash
    else:
        node = signed(unsigned(node) * _SUFFIX_FACTOR ^ unsigned(word + 1) * _WORD_FACTOR)
        at = _slot_for(content, table, node, signed(unsigned(node) % unsigned(table.slots)))
        if at == _IS_FULL or not eight_bytes(content, at):
            return Entry(DAMAGED if at == _IS_FULL else MISSING, 0, 0, 0)
    log = _value(content, at, 0)
    backoff = _value(content, at, 1) if order + 1 < len(layout.orders) else 0
    return Entry(EXTENDS if log < SIGN_BIT else ENDS, node, log | SIGN_BIT, backoff)


@kernel
def _table_of(layout: Layout, row: int) -> _Table:
    """One row of the layout."""
    return _Table(layout.orders[row, 0], layout.orders[row, 1], layout.orders[row, 2])


@kernel
def _slot_for(content: Array, table: _Table, hash: int, home: int) -> int:
    """The start of the first slot from its home on that has the hash or is empty; or _IS_FULL."""
    slot = home
    stored = eight_bytes(content, table.start + slot * table.width)
    while stored != hash and stored != 0:
        slot = slot + 1 if slot + 1 < table.slots else 0
        if slot == home:
            return _IS_FULL
        stored = eight_bytes(content, table.start + slot * table.width)
    return table.start + slot * table.width


@kernel
def _value(content: Array, slot_start: int, place: int) -> int:
    """It is read with the four bytes before it, as the file may end after it."""
    return eight_bytes(content, slot_start + _HASH_BYTES + (place - 1) * _VALUE_BYTES) >> 32 & LOW_HALF
