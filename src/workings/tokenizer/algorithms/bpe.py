"""Applying BPE: in each word, make the lowest-ranked merge that is possible, leftmost first, until none is.

This is the whole algorithm. A merge's rank is its place in the order in which the merges were learned.

>>> from itertools import pairwise
>>> def plain_bpe(word, merges):
...     symbols = list(word)
...     while True:
...         possible = [(merges.index(pair), at) for at, pair in enumerate(pairwise(symbols)) if pair in merges]
...         if not possible:
...             return symbols
...         rank, at = min(possible)
...         symbols[at : at + 2] = [symbols[at] + symbols[at + 1]]
>>> merges = [("e", "s"), ("es", "t"), ("l", "o"), ("lo", "w"), ("w", "e"), ("o", "o"), ("low", "est")]
>>> plain_bpe("slowest", merges)
['s', 'lowest']

The kernels keep each word as a linked list, and after a merge look up only the two pairs beside it. Short words are
scanned for their best merge, and long ones keep theirs in a heap. The tokens are the same:

>>> tokens = [*"elostw", *map("".join, merges)]
>>> rows = [[*map(tokens.index, (left, right, left + right)), rank] for rank, (left, right) in enumerate(merges)]
>>> words = ["slowest", "west", "wee", "looooo", "t", "lowestwooolow" * 5]
>>> symbols = Ragged.of_lists([[*map(tokens.index, word)] for word in words])
>>> merged = _apply_merges(symbols, _rank_table(np.array(rows)), _NO_LOG)
>>> [[tokens[id] for id in ids] for ids in merged.to_lists()] == [plain_bpe(word, merges) for word in words]
True
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, signed, unsigned
from workings.structures.heap import pop, push
from workings.structures.pairmap import fixed_map, fixed_value, prefetch_pair
from workings.structures.wordtable import ABSENT, Spans, TableArrays, WordTable, look_up, room_for_keys
from workings.tokenizer.alphabet import MISSING, Alphabet
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Segment

_NO_RANK = _EDGE = (1 << 31) - 1
_NO_OFFER = _NO_RANK << 32
_LONGEST_SCANNED = 40  # up to here, looking at every pair beats a heap
_WORDS_AT_ONCE = 64
_BYTES = 256
_MERGED = -1  # a symbol that has become part of the one before
# A symbol, and the cells of its neighbours. Its offer is its merge with the next, as rank << 32 | cell, so the least
# offer is the one to take. The result is the symbol which that would make.
_CELL = np.dtype([("offer", np.int64), *((name, np.int32) for name in ("result", "id", "before", "after"))], align=True)
# A word that may have merges left: the cells of its first and last symbols, and its best offer.
_UNFINISHED = np.dtype([("first", np.int64), ("last", np.int64), ("offer", np.int64)], align=True)
# A merge that was made: its rank, the symbol that it made, and the cells that it joined.
_MADE = np.dtype([("rank", np.int64), ("id", np.int64), ("left", np.int64), ("right", np.int64)], align=True)


class _Ranks(NamedTuple):
    """For each pair that merges, rank << 32 | the symbol that it makes."""

    slots: Array
    of_bytes: Array  # the pairs of the lowest ids again, by left × 256 + right: most words start from those


class _Room(NamedTuple):
    """`cells` has a batch of words as linked lists, each word between _EDGE symbols, which merge with nothing."""

    cells: Array
    unfinished: Array
    heap: Array

    @classmethod
    def for_longest(cls, symbols: int) -> "_Room":
        cells = np.empty(_WORDS_AT_ONCE * _LONGEST_SCANNED + symbols + 2, _CELL)
        return cls(cells, np.empty(_WORDS_AT_ONCE, _UNFINISHED), np.empty(3 * symbols, np.int64))


class _Log(NamedTuple):
    """The merges in the order in which they were made, for a working. One without room records nothing."""

    merges: Array
    size: Array  # one number

    @classmethod
    def with_room(cls, merges: int) -> "_Log":
        return cls(np.zeros(merges, _MADE), np.zeros(1, np.int64))


_NO_LOG = _Log.with_room(0)


class MadeMerge(NamedTuple):
    """`left` and `right` are the places, among a word's first symbols, at which the two halves start."""

    rank: int
    id: int
    left: int
    right: int


class _WholeWords(NamedTuple):
    """The tokens of a vocabulary, and their ids."""

    table: TableArrays
    ids: Array

    @classmethod
    def of(cls, description: Description, pieces: list[str]) -> "_WholeWords":
        ids = np.flatnonzero(list(map(bool, pieces))).astype(np.int32)
        return cls(WordTable(Ragged.of_bytes([description.vocabulary[id] for id in ids])).arrays(), ids)


class Bpe:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        self._alphabet = Alphabet.of(description, pieces)
        self._ranks = _rank_table(description.merges)
        takes_whole_words = description.model.get("ignore_merges")  # one that is in the vocabulary stays as it is
        self._whole_words = _WholeWords.of(description, pieces) if takes_whole_words else None

    def encode_words(self, words: Ragged) -> Ragged:
        if self._whole_words is None:
            return self.merge_words(words)
        whole = np.empty(words.size, np.int32)
        _find_whole(words, self._whole_words, room_for_keys(), whole, words.size)
        return self.merge_symbols(self._alphabet.spell(words, whole=whole))

    def bind(self, words: Ragged, ids: Ragged) -> Callable[[int], object]:
        if self._whole_words is None:
            stages = [self._alphabet.bind(words, ids)]
        else:
            whole = np.empty(words.size, np.int32)
            find_whole = _find_whole.bind(words, self._whole_words, room_for_keys(), whole)
            stages = [find_whole, self._alphabet.bind(words, ids, whole)]
        room = _Room.for_longest(len(words.values))
        stages.append(_merge_words.bind(ids, np.arange(words.size), self._ranks, room, _NO_LOG))

        def encode(count: int) -> None:
            for stage in stages:
                stage(count)

        return encode

    def merge_words(self, words: Ragged) -> Ragged:
        return self.merge_symbols(self._alphabet.spell(words))

    def merge_symbols(self, words: Ragged) -> Ragged:
        """The tokens are written over the symbols."""
        return _apply_merges(words, self._ranks, _NO_LOG)

    def segment(self, word: bytes) -> list[Segment]:
        symbols = self.symbols(word)
        tokens = dict(enumerate(symbols))
        for _, id, left, right in self.merges_made([symbol.id for symbol in symbols]):
            tokens[left] = Segment(id, tokens[left].start, tokens.pop(right).end)
        if self._whole_words and len(ids := self.encode_words(Ragged.of_bytes([word])).values.tolist()) == 1:
            return [Segment(ids[0], 0, len(word))]
        return list(tokens.values())

    def symbols(self, word: bytes) -> list[Segment]:
        """Those that a word starts from."""
        ends = np.zeros(len(word) + 1, np.int64)
        ids = self._alphabet.spell(Ragged.of_bytes([word]), ends[1:]).values.tolist()
        return list(map(Segment, ids, ends.tolist(), ends[1:].tolist()))

    def merges_made(self, symbols: list[int]) -> list[MadeMerge]:
        """In one word, in order."""
        log = _Log.with_room(len(symbols))
        _apply_merges(Ragged(np.array(symbols, np.int32), offsets_of([len(symbols)])), self._ranks, log)
        made = log.merges[: log.size.item()].tolist()
        return [MadeMerge(rank, id, left - 1, right - 1) for rank, id, left, right in made]  # cell 0 is an edge


def _rank_table(merges: Array) -> _Ranks:
    lefts, rights, results, ranks = merges.astype(np.int64).T
    values = ranks << 32 | results
    of_bytes = np.full(_BYTES * _BYTES, _NO_OFFER)
    is_low = (lefts < _BYTES) & (rights < _BYTES)
    slots = fixed_map(lefts, rights, values)
    of_bytes[lefts[is_low] * _BYTES + rights[is_low]] = values[is_low]
    return _Ranks(slots, of_bytes)


def _apply_merges(symbols: Ragged, ranks: _Ranks, log: _Log) -> Ragged:
    """Each word's tokens, which are written over its symbols."""
    lengths = symbols.lengths
    # Among words of one length, each loop runs as often as for the word before, which the processor can predict.
    order = np.argsort(np.minimum(lengths, _LONGEST_SCANNED).astype(np.uint8), kind="stable")
    _merge_words(symbols, order, ranks, _Room.for_longest(lengths.max(initial=0)), log, symbols.size)
    return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)


@kernel
def _find_whole(words: Ragged, known: _WholeWords, keys: Array, ids: Array, count: int) -> None:
    """Give each of the first `count` words the id of the token that it spells, or MISSING."""
    look_up(Spans(words.values, words.offsets[:count], words.offsets[1 : count + 1]), 0, known.table, False, keys, ids)
    for word in range(count):
        ids[word] = MISSING if ids[word] == ABSENT else known.ids[ids[word]]


@kernel
def _merge_words(words: Ragged, order: Array, ranks: _Ranks, room: _Room, log: _Log, count: int) -> None:
    """Replace the symbols of the first `count` words by their tokens. It takes them in this order, in batches."""
    cells, unfinished, heap = room
    cells[0]["id"] = _EDGE
    cells[0]["after"] = 1
    for batch_start in range(0, count, _WORDS_AT_ONCE):
        batch = order[batch_start : min(batch_start + _WORDS_AT_ONCE, count)]
        first = 1
        short_words = 0
        for word in batch:
            symbols = words.values[words.offsets[word] : words.offsets[word + 1]]
            edge = _lay_out(symbols, cells, first, ranks)
            if len(symbols) >= _LONGEST_SCANNED:
                _merge_long_word(cells, first, edge, ranks.slots, heap, log)
                _write_back(cells, first, symbols)
            else:
                unfinished[short_words]["first"] = first
                unfinished[short_words]["last"] = edge - 1
                short_words += 1
                first = edge + 1
        _merge_short_words(cells, unfinished, short_words, ranks.slots, log)
        first = 1
        for word in batch:
            symbols = words.values[words.offsets[word] : words.offsets[word + 1]]
            if len(symbols) < _LONGEST_SCANNED:
                _write_back(cells, first, symbols)
                first += len(symbols) + 1
    _close_gaps(words, count)


@kernel
def _lay_out(symbols: Array, cells: Array, first: int, ranks: _Ranks) -> int:
    """Link a word's symbols and an _EDGE from the cell `first` on, with their offers. Returns the cell of that edge."""
    following = signed(_EDGE)
    edge = first + len(symbols)
    cells[unsigned(edge)]["id"] = _EDGE
    cells[unsigned(edge)]["after"] = edge + 1
    for at in range(edge - 1, first - 1, -1):
        symbol = signed(symbols[unsigned(at - first)])
        cell = cells[unsigned(at)]
        cell["id"] = symbol
        cell["before"] = at - 1
        cell["after"] = at + 1
        if symbol | following < _BYTES:
            _set_offer(cells, at, ranks.of_bytes[unsigned(symbol * _BYTES + following)])
        elif following == _EDGE:
            _set_offer(cells, at, _NO_OFFER)
        else:
            _set_offer(cells, at, fixed_value(ranks.slots, symbol, following, _NO_OFFER))
        following = symbol
    return edge


@kernel
def _write_back(cells: Array, first: int, symbols: Array) -> None:
    """Write a word's tokens over the symbols at which they start, and _MERGED over the others."""
    for i in range(len(symbols)):
        symbols[i] = cells[unsigned(first + i)]["id"]


@kernel
def _close_gaps(words: Ragged, count: int) -> None:
    """Take the _MERGED symbols out of the first words."""
    read = written = 0
    for word in range(count):
        for at in range(read, words.offsets[word + 1]):
            id = words.values[unsigned(at)]
            words.values[unsigned(written)] = id  # written even if it is dropped, which spares a branch
            written += id != _MERGED
        read = words.offsets[word + 1]
        words.offsets[word + 1] = written


@kernel
def _set_offer(cells: Array, at: int, merge: int) -> None:
    """Note the merge of a cell's symbol with the next, as the table of ranks gives it."""
    cells[unsigned(at)]["offer"] = (merge & ~LOW_HALF) | at
    cells[unsigned(at)]["result"] = merge & LOW_HALF


@kernel
def _offer(cells: Array, at: int, slots: Array) -> None:
    """Look up the merge of a cell's symbol with the next."""
    cell = cells[unsigned(at)]
    _set_offer(cells, at, fixed_value(slots, cell["id"], cells[unsigned(cell["after"])]["id"], _NO_OFFER))


@kernel
def _cell_of(offer: int) -> int:
    """The cell that made an offer."""
    return offer & LOW_HALF


@kernel
def _accept(cells: Array, offer: int, log: _Log) -> None:
    """Make a merge: its left cell takes the new symbol, and its right cell leaves the list."""
    left = cells[unsigned(_cell_of(offer))]
    right = cells[unsigned(left["after"])]
    if len(log.merges):
        made = log.merges[log.size[0]]
        made["rank"] = offer >> 32
        made["id"] = left["result"]
        made["left"] = _cell_of(offer)
        made["right"] = left["after"]
        log.size[0] += 1
    left["id"] = left["result"]
    left["after"] = right["after"]
    cells[unsigned(right["after"])]["before"] = _cell_of(offer)
    right["id"] = _MERGED
    right["offer"] = _NO_OFFER


@kernel
def _merge_short_words(cells: Array, unfinished: Array, count: int, slots: Array, log: _Log) -> None:
    """Make one merge in each word in turn, so that the waits of their look-ups overlap."""
    while count:
        count = _find_best_offers(cells, unfinished, count)
        for word in range(count):
            offer = unfinished[word]["offer"]
            _accept(cells, offer, log)
            cell = cells[unsigned(_cell_of(offer))]
            prefetch_pair(slots, cell["id"], cells[unsigned(cell["after"])]["id"])
            prefetch_pair(slots, cells[unsigned(cell["before"])]["id"], cell["id"])
        for word in range(count):
            merged = _cell_of(unfinished[word]["offer"])
            _offer(cells, merged, slots)
            _offer(cells, signed(cells[unsigned(merged)]["before"]), slots)


@kernel
def _find_best_offers(cells: Array, unfinished: Array, count: int) -> int:
    """Scan each word for its best offer, and drop the words that have none. Returns how many are left."""
    kept = 0
    for word in range(count):
        first = unfinished[word]["first"]
        last = unfinished[word]["last"]
        best = _NO_OFFER
        for at in range(first, last):
            best = min(best, cells[unsigned(at)]["offer"])
        entry = unfinished[unsigned(kept)]  # written even if it is dropped, which spares a branch
        entry["first"] = first
        entry["last"] = last
        entry["offer"] = best
        kept += best < _NO_OFFER
    return kept


@kernel
def _merge_long_word(cells: Array, first: int, edge: int, slots: Array, heap: Array, log: _Log) -> None:
    """Take a word's offers from a heap, and pass over those that an earlier merge has replaced."""
    size = 0
    for at in range(first, edge):
        if cells[at]["offer"] < _NO_OFFER:
            size = push(heap, size, cells[at]["offer"])
    while size:
        offer, size = pop(heap, size)
        at = _cell_of(offer)
        if cells[at]["offer"] == offer:
            _accept(cells, offer, log)
            for changed in (at, signed(cells[at]["before"])):
                _offer(cells, changed, slots)
                if cells[changed]["offer"] < _NO_OFFER:
                    size = push(heap, size, cells[changed]["offer"])
