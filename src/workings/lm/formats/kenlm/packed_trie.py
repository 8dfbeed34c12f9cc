"""KenLM's trie (Heafield, 2011), whose n-grams are records of as few bits as they need.

A record has the n-gram's first word, its log probability, its back-off weight, and a pointer to the records that put a
word before it. Those are sorted by word, and end where the next record's begin. Quantised values are places in a table
of floats. Compressed pointers keep only their low bits in the record, and a table has the first record for each value
of the high bits.
"""

from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.errors import FormatError
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, eight_bytes, prefetch, signed, unsigned
from workings.lm.formats.kenlm.header import Cursor, Header
from workings.lm.formats.kenlm.tables import (
    DAMAGED,
    EXTENDS,
    MISSING,
    SIGN_BIT,
    Entry,
    Found,
    Layout,
    Tables,
    as_floats,
)

_UNIGRAM_BITS, _FLOAT_BITS, _LONGEST_READ = 128, 32, 57
_MOST_QUANTIZED_BITS = 25
_BATCH = 256
_ABSENT = -1
# Where each part starts in a row of the layout. A field takes three columns, and the start of its bins follows it.
_WORDS, _LOGS, _BACKOFFS, _POINTERS, _RECORDS = 0, 3, 7, 11, 16


class _Field(NamedTuple):
    """Record i has it in so many `bits` from bit `start` + i × `stride` of the file."""

    start: int
    stride: int
    bits: int


class _Pointers(NamedTuple):
    """The table for the high bits has `table_size` numbers from byte `table_start`; none, without compression."""

    low: _Field
    table_start: int = 0
    table_size: int = 0


class _Values(NamedTuple):
    """With `bins`, the field is a place among those floats."""

    field: _Field
    bins: Array | None


class _Order(NamedTuple):
    words: _Field
    logs: _Values
    backoffs: _Values
    pointers: _Pointers


class _Searches(NamedTuple):
    """Search s wants a word for row rows[s]. It lies strictly between two records, whose words are known."""

    rows: Array
    before: Array
    after: Array
    word_before: Array
    word_after: Array
    guesses: Array


class TrieTables(Tables):
    def __init__(self, file: Cursor, header: Header) -> None:
        super().__init__(file, header)
        self._settings: dict[str, Any] = {"structure": "trie"}
        self._hashes = self._take_hashes()
        self.size = len(self._hashes) + 1
        bins = self._take_bins() if header.is_quantized else [(None, None)] * (self.order - 1)
        self._orders = [self._take_unigrams()]
        self._orders += [self._take_order(order, *tables) for order, tables in enumerate(bins, 2)]
        for order in range(1, self.order):
            last = self.size if order == 1 else header.counts[order - 1]
            if last and self.ranges(order, np.array([last - 1]))[1][0] != header.counts[order]:
                raise file.damaged(f"its {order + 1}-grams are not as many as its header says")

    def numbers(self, hashes: Array) -> Array:
        if not len(self._hashes):
            return np.zeros(len(hashes), np.int32)
        places = np.minimum(self._hashes.searchsorted(hashes), len(self._hashes) - 1)
        return np.where(self._hashes[places] == hashes, places + 1, 0).astype(np.int32)

    def unigrams(self, words: Array) -> Found:
        return self._found(1, np.arange(len(words)), words.astype(np.int64))

    def longer(self, order: int, nodes: Array, words: Array) -> Found:
        bounds = self.ranges(order - 1, nodes)
        records = np.empty(len(nodes), np.int64)
        searches = _Searches(*np.empty((len(_Searches._fields), _BATCH), np.int64))
        _search(self.file.content, self._orders[order - 1].words, self.size, bounds, words, records, searches)
        rows = np.flatnonzero(records != _ABSENT)
        return self._found(order, rows, records[rows])

    def settings(self) -> dict[str, Any]:
        return self._settings

    def layout(self) -> Layout:
        content = self.file.content

        def columns(values: _Values) -> list[int]:
            return [*values.field, 0 if values.bins is None else values.bins.ctypes.data - content.ctypes.data]

        rows = [
            [*words, *columns(logs), *columns(backoffs), *pointers.low, *pointers[1:], records]
            for (words, logs, backoffs, pointers), records in zip(self._orders, self.header.counts, strict=True)
        ]
        orders = np.array([[0] * len(rows[0]), *rows], np.int64)
        return Layout(content, True, self.size, orders, read_only(self._hashes))

    def ranges(self, order: int, nodes: Array) -> Array:
        """For each node, the first record that extends it and the one past the last, in two rows."""
        bounds = np.empty((2, len(nodes)), np.int64)
        pointers, records = self._orders[order - 1].pointers, self.header.counts[order]
        if not _follow(self.file.content, pointers, nodes, records, self.size, bounds):
            raise self.file.damaged(f"a pointer to its {order + 1}-grams leads astray")
        return bounds

    def first_words(self, order: int, nodes: Array) -> Array:
        words = self._read(self._orders[order - 1].words, nodes)
        if (words >= self.size).any():
            raise self.file.damaged("a word's number lies outside its vocabulary")
        return words

    def values(self, order: int, nodes: Array) -> tuple[Array, Array]:
        """The log probabilities and back-off weights."""
        layout = self._orders[order - 1]
        return self._floats(layout.logs, nodes), self._floats(layout.backoffs, nodes)

    def _found(self, order: int, rows: Array, nodes: Array) -> Found:
        return Found(rows, nodes, np.ones(len(rows), np.bool_), *self.values(order, nodes))

    def _floats(self, values: _Values, nodes: Array) -> Array:
        bits = self._read(values.field, nodes)
        if values.bins is not None:
            return values.bins[bits]
        lacks_sign = values.field.bits == _FLOAT_BITS - 1  # a log probability is never positive
        return as_floats(bits | SIGN_BIT if lacks_sign else bits)

    def _read(self, field: _Field, nodes: Array) -> Array:
        numbers = np.empty(len(nodes), np.int64)
        _read_each(self.file.content, field, nodes, numbers)
        return numbers

    def _take_hashes(self) -> Array:
        """They are sorted, and a word's number is its place plus one."""
        room = self.header.counts[0]
        [count] = self.file.unpack("Q")
        if not room - 2 <= count < room:  # `<unk>` has no hash, nor has `<UNK>`
            raise self.file.damaged("its vocabulary has another size than its header says")
        start = self.file.take(8 * room)
        return np.require(self.file.content[start : start + 8 * count].view("<u8"), requirements="A")

    def _take_bins(self) -> list[tuple[Any, Any]]:
        """From order 2 up, the floats for probabilities and for back-off weights."""
        version, log_bits, backoff_bits = self.file.unpack("3B5x")
        self.file.require_version("quantisation", version, 2)
        if not (0 < log_bits <= _MOST_QUANTIZED_BITS and 0 < backoff_bits <= _MOST_QUANTIZED_BITS):
            raise self.file.damaged(f"it cannot be quantised to {log_bits} and {backoff_bits} bits")
        if backoff_bits == 1 and self.order > 2:  # both codes mean zero, and any other spills into the probability
            cause = "this KenLM model has one bit for each back-off weight, with which build_binary loses them all"
            raise FormatError(self.file.name, cause, "Build it again with -b 2 or more.")
        self._settings |= {"probability_bits": log_bits, "backoff_bits": backoff_bits}

        def floats(bits: int) -> Array:
            start = self.file.take(4 << bits)
            return self.file.content[start : self.file.at].view("<f4")

        middle: list[tuple[Any, Any]] = [(floats(log_bits), floats(backoff_bits)) for _ in range(2, self.order)]
        return [*middle, (floats(log_bits), None)]

    def _take_unigrams(self) -> _Order:
        start = 8 * self.file.take((self.header.counts[0] + 2) * _UNIGRAM_BITS // 8)
        words, logs, backoffs, pointers = _fields(start, _UNIGRAM_BITS, [0, _FLOAT_BITS, _FLOAT_BITS, _LONGEST_READ])
        return _Order(words, _Values(logs, None), _Values(backoffs, None), _Pointers(pointers))

    def _take_order(self, order: int, log_bins: Array | None, backoff_bins: Array | None) -> _Order:
        counts = self.header.counts
        log_bits = _FLOAT_BITS - 1 if log_bins is None else len(log_bins).bit_length() - 1
        backoff_bits = pointer_bits = table_start = table_size = 0
        if order < self.order:
            backoff_bits = _FLOAT_BITS if backoff_bins is None else len(backoff_bins).bit_length() - 1
            pointer_bits = counts[order].bit_length()
            if self.header.compresses_pointers:
                pointer_bits, table_start, table_size = self._take_pointer_table(counts[order - 1] + 1, counts[order])
        values = [backoff_bits, log_bits] if self.header.is_quantized else [log_bits, backoff_bits]
        widths = [counts[0].bit_length(), *values, pointer_bits]
        # One more record ends the last range, and eight spare bytes let any field be read in one load.
        start = 8 * self.file.take(((counts[order - 1] + 1) * sum(widths) + 7) // 8 + 8)
        words, first, second, pointers = _fields(start, sum(widths), widths)
        logs, backoffs = (second, first) if self.header.is_quantized else (first, second)
        return _Order(
            words,
            _Values(logs, log_bins),
            _Values(backoffs, backoff_bins),
            _Pointers(pointers, table_start, table_size),
        )

    def _take_pointer_table(self, records: int, highest: int) -> tuple[int, int, int]:
        """The bits that stay in a record, and the table's start and size. The split is the one that saves most."""
        start = self.file.at
        version, most_bits = self.file.unpack("2B")
        self.file.require_version("pointer compression", version, 0)
        self._settings["pointer_bits"] = most_bits
        bits = highest.bit_length()
        high = min(range(min(bits, most_bits) + 1), key=lambda high: 64 * (highest >> (bits - high)) - records * high)
        size = (highest >> (bits - high)) + 1
        self.file.take(8 * (1 + size) + 7 - 2)
        return bits - high, start + -start % 8 + 8, size


def _fields(start: int, stride: int, widths: list[int]) -> list[_Field]:
    return [_Field(start + sum(widths[:place]), stride, bits) for place, bits in enumerate(widths)]


@kernel
def _bits(content: Array, field: _Field, record: int) -> int:
    """One field of one record."""
    at = field.start + record * field.stride
    return eight_bytes(content, at >> 3) >> (at & 7) & ((1 << field.bits) - 1)


@kernel
def _read_each(content: Array, field: _Field, records: Array, numbers: Array) -> None:
    """One field of each record."""
    for i in range(len(records)):
        numbers[i] = _bits(content, field, records[i])


@kernel
def _high_bits(content: Array, pointers: _Pointers, record: int) -> int:
    """The last place in the table whose number is at most the record's."""
    place = 0
    length = pointers.table_size
    while length > 1:
        half = length >> 1
        place += half * signed(eight_bytes(content, pointers.table_start + 8 * (place + half)) <= record)
        length -= half
    return place


@kernel
def _follow(content: Array, pointers: _Pointers, nodes: Array, records: int, longest: int, bounds: Array) -> bool:
    """Read the pointers of each node and of the next. Returns whether each pair spans at most `longest` `records`."""
    is_sound = True
    for i in range(len(nodes)):
        first, end = _range(content, pointers, nodes[i])
        bounds[0, i] = first
        bounds[1, i] = end
        is_sound &= _is_range(first, end, records, longest)
    return is_sound


@kernel
def _range(content: Array, pointers: _Pointers, node: int) -> tuple[int, int]:
    """The pointers of a node and of the next."""
    high = _high_bits(content, pointers, node)
    first = high << pointers.low.bits | _bits(content, pointers.low, node)
    if high + 1 < pointers.table_size and eight_bytes(content, pointers.table_start + 8 * (high + 1)) <= node + 1:
        high = _high_bits(content, pointers, node + 1)
    return first, high << pointers.low.bits | _bits(content, pointers.low, node + 1)


@kernel
def _is_range(first: int, end: int, records: int, longest: int) -> bool:
    """Whether two pointers span at most `longest` of the `records`."""
    return (first <= end) & (end <= records) & (end - first <= longest)


@kernel
def _search(
    content: Array, words: _Field, size: int, bounds: Array, wanted: Array, records: Array, searches: _Searches
) -> None:
    """The record of each wanted word within its bounds, or _ABSENT. A batch takes each step together."""
    for batch in range(0, len(wanted), _BATCH):
        count = 0
        for row in range(batch, min(batch + _BATCH, len(wanted))):
            records[row] = _ABSENT
            at = unsigned(count)
            searches.rows[at] = row
            searches.before[at] = bounds[0, row] - 1
            searches.after[at] = bounds[1, row]
            searches.word_before[at] = -1
            searches.word_after[at] = size
            count += signed(bounds[0, row] < bounds[1, row])
        while count:
            _guess(content, words, wanted, searches, count)
            count = _narrow(content, words, wanted, records, searches, count)


@kernel
def _guess(content: Array, words: _Field, wanted: Array, searches: _Searches, count: int) -> None:
    """Choose the record that each search reads next."""
    for s in range(count):
        word = wanted[unsigned(searches.rows[s])]
        guess = _interpolate(
            word, searches.before[s], searches.after[s], searches.word_before[s], searches.word_after[s]
        )
        searches.guesses[s] = guess
        prefetch(content, (words.start + guess * words.stride) >> 3)


@kernel
def _narrow(content: Array, words: _Field, wanted: Array, records: Array, searches: _Searches, count: int) -> int:
    """Read each guess, and keep the side on which the word must be. Returns how many searches go on."""
    kept = 0
    for s in range(count):
        row = unsigned(searches.rows[s])
        guess = searches.guesses[s]
        word = _bits(content, words, guess)
        is_early = word < wanted[row]
        is_found = word == wanted[row]
        before = guess if is_early else searches.before[s]
        after = searches.after[s] if is_early else guess
        word_before = word if is_early else searches.word_before[s]
        word_after = searches.word_after[s] if is_early else word
        records[row] = guess if is_found else _ABSENT
        at = unsigned(kept)
        searches.rows[at] = row
        searches.before[at] = before
        searches.after[at] = after
        searches.word_before[at] = word_before
        searches.word_after[at] = word_after
        kept += signed((after - before > 1) & (not is_found))
    return kept


@kernel
def _interpolate(word: int, before: int, after: int, word_before: int, word_after: int) -> int:
    """A record strictly between two. It is close, as words are numbered by their hashes and so are spread evenly."""
    between = after - before - 1
    return before + 1 + min(signed((word - word_before) / (word_after - word_before) * between), between - 1)


@kernel
def trie_word(layout: Layout, hash: int) -> int:
    """The number of the word that has a hash, or 0."""
    place = 0
    length = len(layout.hashes)
    while length > 1:
        half = length >> 1
        place += half * signed(layout.hashes[unsigned(place + half)] <= unsigned(hash))
        length -= half
    return place + 1 if length and layout.hashes[place] == unsigned(hash) else 0


@kernel
def trie_entry(layout: Layout, order: int, node: int, word: int) -> Entry:
    """The n-gram of this order that has a word before a node of the order below; or the word's unigram."""
    record = word
    if order > 1:
        row = layout.orders[order - 1]
        pointers = _Pointers(_field_at(row, _POINTERS), row[_POINTERS + 3], row[_POINTERS + 4])
        first, end = _range(layout.content, pointers, node)
        if not _is_range(first, end, layout.orders[order, _RECORDS], layout.size):
            return Entry(DAMAGED, 0, 0, 0)
        record = _find(layout, _field_at(layout.orders[order], _WORDS), first, end, word)
        if record == _ABSENT:
            return Entry(MISSING, 0, 0, 0)
    log = _float_bits(layout.content, layout.orders[order], _LOGS, record)
    return Entry(EXTENDS, record, log, _float_bits(layout.content, layout.orders[order], _BACKOFFS, record))


@kernel
def _field_at(row: Array, column: int) -> _Field:
    """A field from a row of the layout."""
    return _Field(row[column], row[column + 1], row[column + 2])


@kernel
def _find(layout: Layout, words: _Field, first: int, end: int, wanted: int) -> int:
    """One of the searches of `_search`."""
    before, after = first - 1, end
    word_before, word_after = -1, layout.size
    while after - before > 1:
        guess = _interpolate(wanted, before, after, word_before, word_after)
        word = _bits(layout.content, words, guess)
        if word == wanted:
            return guess
        if word < wanted:
            before, word_before = guess, word
        else:
            after, word_after = guess, word
    return _ABSENT


@kernel
def _float_bits(content: Array, row: Array, column: int, record: int) -> int:
    """The bits of what `_floats` gives for one record."""
    field = _field_at(row, column)
    bits = _bits(content, field, record)
    bins = row[column + 3]
    if bins:
        return eight_bytes(content, bins + 4 * bits) & LOW_HALF
    return bits | SIGN_BIT if field.bits == _FLOAT_BITS - 1 else bits
