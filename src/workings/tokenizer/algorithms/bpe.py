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

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, unsigned
from workings.structures.heap import pop, push
from workings.structures.pairmap import map_of, prefetch_pair, value_of
from workings.structures.wordtable import ABSENT, Spans, WordTable
from workings.tokenizer.alphabet import Alphabet
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Segment

_NO_RANK = _EDGE = (1 << 31) - 1
_NO_OFFER = _NO_RANK << 32
_LONGEST_SCANNED = 40  # up to here, looking at every pair beats a heap
_WORDS_AT_ONCE = 64
# A word that may have merges left: the cells of its first and last symbols, and its best offer.
_UNFINISHED = np.dtype([("first", np.int64), ("last", np.int64), ("offer", np.int64)], align=True)
# A merge that was made: its rank, the symbol that it made, and the cells that it joined.
_MADE = np.dtype([("rank", np.int64), ("id", np.int64), ("left", np.int64), ("right", np.int64)], align=True)


class _Cells(NamedTuple):
    """Some words as linked lists of symbols, each word between _EDGE symbols, which merge with nothing."""

    ids: Array
    before: Array  # the cell of the symbol before
    after: Array
    offers: Array  # a symbol's merge with the next, as rank << 32 | cell, so the least offer is the one to take
    results: Array  # and the symbol that it would make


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


class Bpe:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        self._alphabet = Alphabet.of(description, pieces)
        self._ranks = _rank_table(description.merges)
        self._whole_words = None
        if description.model.get("ignore_merges"):  # a word that is in the vocabulary is taken as it is
            self._ids = np.flatnonzero(list(map(bool, pieces))).astype(np.int32)
            self._whole_words = WordTable(Ragged.of_bytes([description.vocabulary[id] for id in self._ids]))

    def encode_words(self, words: Ragged) -> Ragged:
        if self._whole_words is None:
            return self.merge_words(words)
        rows = self._whole_words.find(Spans.of_rows(words))
        whole = rows != ABSENT
        others = np.flatnonzero(~whole)
        merged = self.merge_words(words.take_text(others))
        lengths = np.ones(words.size, np.int64)
        lengths[others] = merged.lengths
        ids = np.empty(lengths.sum(), np.int32)
        ids[np.repeat(whole, lengths)] = self._ids[rows[whole]]
        ids[np.repeat(~whole, lengths)] = merged.values
        return Ragged(ids, offsets_of(lengths))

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


def _rank_table(merges: Array) -> Array:
    """A map from each pair that merges to rank << 32 | the symbol that it makes."""
    lefts, rights, results, ranks = merges.astype(np.int64).T
    return map_of(lefts, rights, ranks << 32 | results)


def _apply_merges(symbols: Ragged, ranks: Array, log: _Log) -> Ragged:
    """Each word's tokens, which are written over its symbols."""
    batch_sizes = np.diff(symbols.offsets[::_WORDS_AT_ONCE], append=symbols.offsets[-1])
    cells = _Cells(*np.empty((5, batch_sizes.max() + _WORDS_AT_ONCE + 1), np.int64))
    heap = np.empty(3 * len(cells.ids), np.int64)
    unfinished = np.empty(_WORDS_AT_ONCE, _UNFINISHED)
    _merge_words(symbols, ranks, cells, unfinished, heap, log)
    return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)


@kernel
def _merge_words(words: Ragged, ranks: Array, cells: _Cells, unfinished: Array, heap: Array, log: _Log) -> None:
    """Replace each word's symbols by its tokens, a batch of words at a time."""
    word_count = len(words.offsets) - 1
    read = 0
    for batch_start in range(0, word_count, _WORDS_AT_ONCE):
        batch_end = min(batch_start + _WORDS_AT_ONCE, word_count)
        cells.ids[0] = _EDGE
        cells.after[0] = 1
        first = 1
        short_words = 0
        for word in range(batch_start, batch_end):
            edge = _lay_out(words.values[read : words.offsets[word + 1]], cells, first)
            read = words.offsets[word + 1]
            for at in range(first, edge):
                _offer(cells, at, ranks)
            if edge - first >= _LONGEST_SCANNED:
                _merge_long_word(cells, first, edge, ranks, heap, log)
            else:
                unfinished[short_words]["first"] = first
                unfinished[short_words]["last"] = edge - 1
                short_words += 1
            first = edge + 1
        _merge_short_words(cells, unfinished, short_words, ranks, log)
        _write_tokens(cells, words, batch_start, batch_end)


@kernel
def _lay_out(symbols: Array, cells: _Cells, first: int) -> int:
    """Link a word's symbols and an _EDGE from the cell `first` on. Returns the cell of that edge."""
    for i in range(len(symbols) + 1):
        at = unsigned(first + i)
        cells.ids[at] = symbols[i] if i < len(symbols) else _EDGE
        cells.before[at] = first + i - 1
        cells.after[at] = first + i + 1
    return first + len(symbols)


@kernel
def _write_tokens(cells: _Cells, words: Ragged, batch_start: int, batch_end: int) -> None:
    """Follow the links of a batch, and append its tokens to those of the words before."""
    written = words.offsets[batch_start]
    at = 1
    for word in range(batch_start, batch_end):
        while cells.ids[unsigned(at)] != _EDGE:
            words.values[unsigned(written)] = cells.ids[unsigned(at)]
            written += 1
            at = cells.after[unsigned(at)]
        words.offsets[word + 1] = written
        at += 1


@kernel
def _offer(cells: _Cells, at: int, ranks: Array) -> None:
    """Look up the merge of a cell's symbol with the next."""
    cell = unsigned(at)
    merge = value_of(ranks, cells.ids[cell], cells.ids[unsigned(cells.after[cell])], _NO_OFFER)
    cells.offers[cell] = (merge & ~LOW_HALF) | at
    cells.results[cell] = merge & LOW_HALF


@kernel
def _cell_of(offer: int) -> int:
    """The cell that made an offer."""
    return offer & LOW_HALF


@kernel
def _accept(cells: _Cells, offer: int, log: _Log) -> None:
    """Make a merge: its left cell takes the new symbol, and its right cell leaves the list."""
    left = unsigned(_cell_of(offer))
    right = unsigned(cells.after[left])
    if len(log.merges):
        made = log.merges[log.size[0]]
        made["rank"] = offer >> 32
        made["id"] = cells.results[left]
        made["left"] = left
        made["right"] = right
        log.size[0] += 1
    following = cells.after[right]
    cells.ids[left] = cells.results[left]
    cells.after[left] = following
    cells.before[unsigned(following)] = left
    cells.offers[right] = _NO_OFFER


@kernel
def _merge_short_words(cells: _Cells, unfinished: Array, count: int, ranks: Array, log: _Log) -> None:
    """Make one merge in each word in turn, so that the waits of their look-ups overlap."""
    ids = cells.ids
    while count:
        count = _find_best_offers(cells, unfinished, count)
        for word in range(count):
            offer = unfinished[word]["offer"]
            _accept(cells, offer, log)
            at = unsigned(_cell_of(offer))
            prefetch_pair(ranks, ids[at], ids[unsigned(cells.after[at])])
            prefetch_pair(ranks, ids[unsigned(cells.before[at])], ids[at])
        for word in range(count):
            merged = _cell_of(unfinished[word]["offer"])
            _offer(cells, merged, ranks)
            _offer(cells, cells.before[merged], ranks)


@kernel
def _find_best_offers(cells: _Cells, unfinished: Array, count: int) -> int:
    """Scan each word for its best offer, and drop the words that have none. Returns how many are left."""
    kept = 0
    for word in range(count):
        at = first = unfinished[word]["first"]
        last = unfinished[word]["last"]
        best = _NO_OFFER
        while at < last:
            best = min(best, cells.offers[unsigned(at)])
            at = cells.after[unsigned(at)]
        entry = unfinished[unsigned(kept)]  # written even if it is dropped, which spares a branch
        entry["first"] = first
        entry["last"] = last
        entry["offer"] = best
        if best < _NO_OFFER:
            kept += 1
    return kept


@kernel
def _merge_long_word(cells: _Cells, first: int, edge: int, ranks: Array, heap: Array, log: _Log) -> None:
    """Take a word's offers from a heap, and pass over those that an earlier merge has replaced."""
    size = 0
    for at in range(first, edge):
        size = push(heap, size, cells.offers[at])
    while size and heap[0] < _NO_OFFER:
        offer, size = pop(heap, size)
        at = _cell_of(offer)
        if cells.offers[at] == offer:
            _accept(cells, offer, log)
            for changed in (at, cells.before[at]):
                _offer(cells, changed, ranks)
                size = push(heap, size, cells.offers[changed])
