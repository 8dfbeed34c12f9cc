"""Applying BPE: in each word, make the lowest-ranked merge that is possible, leftmost first, until none is."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, unsigned
from workings.explain.steps import Note, Step, Tree
from workings.structures.heap import pop, push
from workings.structures.pairmap import map_of, prefetch_pair, value_of
from workings.structures.wordtable import ABSENT, Spans, WordTable
from workings.tokenizer.alphabet import Alphabet
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Namer, Segment

_NO_RANK = _EDGE = (1 << 31) - 1
_NO_OFFER = _NO_RANK << 32
_LONGEST_SCANNED = 40  # up to here, looking at every pair beats a heap
_WORDS_AT_ONCE = 64


class _Cells(NamedTuple):
    """Some words as linked lists of symbols, each word between _EDGE symbols, which merge with nothing."""

    ids: Array
    before: Array
    after: Array
    offers: Array  # a symbol's merge with the next, as rank and place in one key that sorts by both
    results: Array  # and the symbol that it would make


class Bpe:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        merges = description.merges.astype(np.int64)
        self._alphabet = Alphabet.of(description, pieces)
        self._ranks = map_of(merges[:, 0], merges[:, 1], merges[:, 3] << 32 | merges[:, 2])
        self._whole_words = None
        if description.model.get("ignore_merges"):  # a word that is in the vocabulary is taken as it is
            self._ids = np.flatnonzero(list(map(bool, pieces))).astype(np.int32)
            self._whole_words = WordTable(Ragged.of_bytes([description.vocabulary[id] for id in self._ids]))

    def encode_words(self, words: Ragged) -> Ragged:
        if self._whole_words is None:
            return self.merge_words(words)
        rows = self._whole_words.find(Spans.of_rows(words))
        whole, others = rows != ABSENT, np.flatnonzero(rows == ABSENT)
        merged = self.merge_words(words.take_text(others))
        lengths = np.ones(words.size, np.int64)
        lengths[others] = merged.lengths
        ids = np.empty(lengths.sum(), np.int32)
        ids[np.repeat(whole, lengths)] = self._ids[rows[whole]]
        ids[np.repeat(~whole, lengths)] = merged.values
        return Ragged(ids, offsets_of(lengths))

    def merge_words(self, words: Ragged) -> Ragged:
        return self._merge(self._alphabet.spell(words), np.zeros((0, 4), np.int64))

    def segment(self, word: bytes) -> list[Segment]:
        return [segment for segment, _ in self._derive(word, str)]

    def explain(self, word: bytes, name: Namer) -> list[Step]:
        """Each token as the tree of the merges that built it. Lower ranks were learned, and are applied, first."""
        return [tree for _, tree in self._derive(word, name) if tree.children] or [Note("No merge applies.")]

    def _derive(self, word: bytes, name: Namer) -> list[tuple[Segment, Tree]]:
        words, ends = Ragged.of_bytes([word]), np.zeros(len(word) + 1, np.int64)
        symbols = self._alphabet.spell(words, ends[1:])
        bounds = ends.tolist()
        tokens = {
            i + 1: (Segment(id, *bounds[i : i + 2]), Tree(name(id))) for i, id in enumerate(symbols.values.tolist())
        }
        log = np.zeros((1 + len(tokens), 4), np.int64)
        self._merge(symbols, log)
        for rank, id, left, right in log[1 : 1 + log[0, 0]].tolist():
            (first, first_tree), (second, second_tree) = tokens[left], tokens.pop(right)
            tokens[left] = (
                Segment(id, first.start, second.end),
                Tree(name(id), f"rank {rank}", (first_tree, second_tree)),
            )
        if self._whole_words and len(tokens) > 1 and len(ids := self.encode_words(words).values.tolist()) == 1:
            return [(Segment(ids[0], 0, len(word)), Tree(name(ids[0])))]
        return list(tokens.values())

    def _merge(self, symbols: Ragged, log: Array) -> Ragged:
        blocks = np.diff(symbols.offsets[::_WORDS_AT_ONCE], append=symbols.offsets[-1])
        cells = _Cells(*np.empty((5, blocks.max() + _WORDS_AT_ONCE + 1), np.int64))
        heap = np.empty(3 * len(cells.ids), np.int64)
        running = np.empty((_WORDS_AT_ONCE, 3), np.int64)
        _merge_words(symbols, self._ranks, cells, running, heap, log)
        return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)


@kernel
def _merge_words(words: Ragged, ranks: Array, cells: _Cells, running: Array, heap: Array, log: Array) -> None:
    """Replaces each word's symbols by its tokens. A `log` gets a count, then (rank, id, left, right) by merge."""
    symbols, offsets = words
    read = written = 0
    for block in range(0, len(offsets) - 1, _WORDS_AT_ONCE):
        stop, size, short = min(block + _WORDS_AT_ONCE, len(offsets) - 1), 1, 0
        cells.ids[0], cells.after[0] = _EDGE, 1
        for word in range(block, stop):
            first, size, read = size, _lay_out(symbols[read : offsets[word + 1]], cells, size), offsets[word + 1]
            for at in range(first, size - 1):
                _offer(cells, at, ranks)
            if size - first > _LONGEST_SCANNED:
                _merge_long_word(cells, first, size - 1, ranks, heap, log)
            else:
                running[short, 0], running[short, 1], short = first, size - 2, short + 1
        _merge_short_words(cells, running, short, ranks, log)
        at = 1
        for word in range(block, stop):
            while cells.ids[unsigned(at)] != _EDGE:
                symbols[unsigned(written)] = cells.ids[unsigned(at)]
                written, at = written + 1, cells.after[unsigned(at)]
            offsets[word + 1], at = written, at + 1


@kernel
def _lay_out(symbols: Array, cells: _Cells, first: int) -> int:
    for i in range(len(symbols) + 1):
        at = unsigned(first + i)
        cells.ids[at] = symbols[i] if i < len(symbols) else _EDGE
        cells.before[at], cells.after[at] = first + i - 1, first + i + 1
    return first + len(symbols) + 1


@kernel
def _offer(cells: _Cells, at: int, ranks: Array) -> None:
    merge = value_of(ranks, cells.ids[unsigned(at)], cells.ids[unsigned(cells.after[unsigned(at)])], _NO_OFFER)
    cells.offers[unsigned(at)], cells.results[unsigned(at)] = merge & ~LOW_HALF | at, merge & LOW_HALF


@kernel
def _accept(cells: _Cells, offer: int, log: Array) -> int:
    rank, at = unsigned(offer >> 32), unsigned(offer & LOW_HALF)
    gone = unsigned(cells.after[at])
    if len(log):
        log[0, 0] += 1
        entry = log[log[0, 0]]
        entry[0], entry[1], entry[2], entry[3] = rank, cells.results[at], at, gone
    cells.ids[at], cells.after[at], cells.offers[gone] = cells.results[at], cells.after[gone], _NO_OFFER
    cells.before[unsigned(cells.after[at])] = at
    return offer & LOW_HALF


@kernel
def _merge_short_words(cells: _Cells, running: Array, count: int, ranks: Array, log: Array) -> None:
    """One merge in each word in turn, so that their look-ups overlap. `running` has rows (first, last, offer)."""
    ids = cells.ids
    while count:
        still = 0
        for word in range(count):
            first, last, best = running[word, 0], running[word, 1], _NO_OFFER
            while first < last:
                best, first = min(best, cells.offers[unsigned(first)]), cells.after[unsigned(first)]
            running[still, 0], running[still, 1], running[still, 2] = running[word, 0], last, best
            still += best < _NO_OFFER
        count = still
        for word in range(count):
            at = unsigned(_accept(cells, running[word, 2], log))
            prefetch_pair(ranks, ids[at], ids[unsigned(cells.after[at])])
            prefetch_pair(ranks, ids[unsigned(cells.before[at])], ids[at])
        for word in range(count):
            _offer(cells, running[word, 2] & LOW_HALF, ranks)
            _offer(cells, cells.before[running[word, 2] & LOW_HALF], ranks)


@kernel
def _merge_long_word(cells: _Cells, first: int, end: int, ranks: Array, heap: Array, log: Array) -> None:
    waiting = 0
    for at in range(first, end):
        waiting = push(heap, waiting, cells.offers[at])
    while waiting and heap[0] < _NO_OFFER:
        offer, waiting = pop(heap, waiting)
        if cells.offers[offer & LOW_HALF] == offer:
            at = _accept(cells, offer, log)
            for changed in (at, cells.before[at]):
                _offer(cells, changed, ranks)
                waiting = push(heap, waiting, cells.offers[changed])
