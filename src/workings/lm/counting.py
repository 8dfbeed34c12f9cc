"""Counting all n-grams of a stream of ids, by sorting.

Positions are sorted by their first word. Each range of first words is then a job of its own: it refines its groups by
the next word, order after order, and what it finds is a finished slice of the trie. Nothing needs merging.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.positions import positions_by_word, word_ranges
from workings.algorithms.sorting import RADIX, sort_by_high_half
from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed
from workings.core.progress import progress
from workings.lm.counts import Codebook, Counts
from workings.lm.trie import Trie
from workings.text.counting import tally
from workings.tokenizer.lexicon import BOUNDARY

MAX_ORDER = 255
MAX_TOKENS = (1 << 32) - 1
_IDS_PER_JOB = 1 << 20
_LOW_HALF = 0xFFFFFFFF
# While counting, a count below this has the code count × _SMALL + continuations, and a larger one the code _LARGE.
_SMALL = 128
_LARGE = _SMALL * _SMALL


class _Groups(NamedTuple):
    """The n-grams of one order within a job: the last word of each, and its rows among the job's sorted keys."""

    words: Array
    starts: Array
    counts: Array


class _Slice(NamedTuple):
    """One job's part of one order."""

    words: Array
    children_per_history: Array
    codes: Array
    large: Array  # count << 32 | continuations, for each n-gram with the code _LARGE


def count_ngrams(stream: Array, word_counts: Array, order: int, threads: int | None) -> Counts:
    if len(stream) > MAX_TOKENS:
        raise UsageError(f"the corpus has over {MAX_TOKENS:,} tokens, the limit", "Train on a sample, with --limit.")
    vocabulary = len(word_counts)
    slices: list[list[_Slice]] = [[] for _ in range(order - 1)]
    with Workers(threads) as workers, progress("Counting n-grams", len(stream) - 1) as advance:
        if order > 1:
            starts = offsets_of(word_counts)
            count = partial(_count_job, stream, positions_by_word(stream, starts), starts, order)
            jobs = word_ranges(starts, _IDS_PER_JOB // order)
            for (first, stop), found in zip(jobs, workers.map(count, jobs), strict=True):
                for level, piece in zip(slices, found, strict=True):
                    level.append(piece)
                advance(starts[stop] - starts[first])
        levels = workers.run(_assemble, slices)

    continuations = np.bincount(levels[0][0], minlength=vocabulary) if levels else word_counts
    pairs = word_counts.astype(np.uint64) << 32 | continuations.astype(np.uint64)
    ids, all_large = np.arange(vocabulary, dtype=np.int32), np.full(vocabulary, _LARGE, np.uint16)
    unigrams = _assemble([_Slice(ids, np.array([vocabulary]), all_large, pairs)])
    words, children, codes, codebooks = zip(unigrams, *levels, strict=True)
    return Counts(Trie(words, children), codes, codebooks)


def _count_job(stream: Array, positions: Array, starts: Array, order: int, job: tuple[int, int]) -> list[_Slice]:
    first, stop = job
    rows = int(starts[stop] - starts[first])
    windows = np.empty((order + 1, rows), np.int32)
    _copy_windows(stream, positions[starts[first] : starts[stop]], windows)
    keys, spare, digits = np.arange(rows), np.empty(rows, np.int64), np.empty(RADIX, np.int64)
    seen_in = np.zeros(len(starts), np.int64)
    counts = np.diff(starts[first : stop + 1])
    parents = _Groups(np.ones(len(counts), np.int32), starts[first:stop] - starts[first], counts)
    slices = []
    for k in range(2, order + 1):
        groups = _Groups(np.empty(rows, np.int32), np.empty(rows, np.int64), np.empty(rows, np.int64))
        per_history = np.empty(len(parents.words), np.uint32)
        size = _refine(parents, windows[k], keys, spare, digits, groups, per_history)
        parents = _Groups(*(column[:size] for column in groups))
        codes = np.empty(size, np.uint16)
        large = _encode_counts(parents, windows, keys, k, k < order, seen_in, codes, spare)
        slices.append(_Slice(parents.words.copy(), per_history, codes, spare[:large].astype(np.uint64)))
    return slices


def _assemble(slices: list[_Slice]) -> tuple[Array, Array, Array, Codebook]:
    """One order's words, children, codes and codebook. The slices are used up, to free their memory."""
    words, per_history, codes, large = (np.concatenate(parts) for parts in zip(*slices, strict=True))
    slices.clear()
    children = np.zeros(len(per_history) + 1, np.uint32)
    np.cumsum(per_history, out=children[1:], dtype=np.uint32)
    uses = np.zeros(_LARGE + 1, np.int64)
    tally(codes, uses)
    small = np.flatnonzero(uses[:_LARGE])
    pairs, large_codes, large_uses = np.unique(large, return_inverse=True, return_counts=True)
    renumbered = np.zeros(_LARGE + 1, np.uint16 if len(small) + len(pairs) <= 1 << 16 else np.uint32)
    renumbered[small] = np.arange(len(small))
    final = renumbered[codes]
    final[codes == _LARGE] = len(small) + large_codes
    columns = (small // _SMALL, pairs >> 32), (small % _SMALL, pairs & _LOW_HALF), (uses[small], large_uses)
    return words, children, final, Codebook(*(np.concatenate([a, b.astype(np.int64)]) for a, b in columns))


@kernel
def _copy_windows(stream: Array, positions: Array, windows: Array) -> None:
    """Row 0 is the word before each position, and row k the k-th word from it."""
    for i in range(len(positions)):
        ahead = signed(positions[min(i + 16, len(positions) - 1)])
        prefetch(stream, ahead - 1)
        prefetch(stream, ahead + len(windows) - 2)
        for k in range(len(windows)):
            windows[k, i] = stream[min(max(signed(positions[i]) + k - 1, 0), len(stream) - 1)]


@kernel
def _refine(
    parents: _Groups, next_words: Array, keys: Array, spare: Array, digits: Array, groups: _Groups, per_history: Array
) -> int:
    """Split each group by its next word. A key is that word above the number of a row."""
    size = 0
    for parent in range(len(parents.words)):
        start, before = parents.starts[parent], size
        end = start + parents.counts[parent] * (parents.words[parent] != BOUNDARY)
        for i in range(start, end):
            row = keys[i] & _LOW_HALF
            keys[i] = signed(next_words[row]) << 32 | row
        sort_by_high_half(keys, start, end, spare, digits)
        last, first = -1, start
        for i in range(start, end):
            is_new = keys[i] >> 32 != last
            size, first, last = size + is_new, i if is_new else first, keys[i] >> 32
            groups.words[size - 1], groups.starts[size - 1], groups.counts[size - 1] = last, first, i + 1 - first
        per_history[parent] = size - before
    return size


@kernel
def _encode_counts(
    groups: _Groups,
    windows: Array,
    keys: Array,
    order: int,
    continued: bool,
    seen_in: Array,
    codes: Array,
    large: Array,
) -> int:
    """Give each n-gram its code, and return how many are large. `seen_in[word]` is the last n-gram that it preceded."""
    larges = 0
    for group in range(len(codes)):
        start, count = groups.starts[group], groups.counts[group]
        continuations = count
        if count > 1 and continued and windows[1, keys[start] & _LOW_HALF] != BOUNDARY:
            continuations, stamp = 0, order << 32 | group
            for i in range(start, start + count):
                before = windows[0, keys[i] & _LOW_HALF]
                continuations += seen_in[before] != stamp
                seen_in[before] = stamp
        codes[group] = count * _SMALL + continuations if count < _SMALL else _LARGE
        if count >= _SMALL:
            large[larges] = count << 32 | continuations
            larges += 1
    return larges
