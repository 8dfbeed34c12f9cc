"""Adding up the n-gram counts of several corpora, which gives what counting them together would.

Counts add. The number of distinct words before an n-gram does not, so it is found again in the merged trie.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.jobs import Workers
from workings.core.machine import LOW_HALF
from workings.core.progress import progress
from workings.core.spill import Spool, blocks, scratch
from workings.lm.assembly import coded_counts
from workings.lm.counts import Counts
from workings.lm.trie import UNSEEN, Trie, require_suffixes
from workings.structures.positions import even_ranges, tally
from workings.tokenizer.lexicon import BOUNDARY

_TOKENS_AT_ONCE = 1 << 18


class Summand(NamedTuple):
    """A corpus's counts, and the merged vocabulary's id for each of its ids. Several can become `<unk>`."""

    counts: Counts
    ids: Array


class _Nodes(NamedTuple):
    """Some of a summand's nodes of one order, and the place of each among the merged n-grams of the branch."""

    nodes: Array
    places: Array


class _Ngrams(NamedTuple):
    """One order of a merged branch."""

    words: Array
    children_per_history: Array
    counts: Array


def merge(summands: Sequence[Summand], vocabulary: int, order: int, threads: int | None) -> Counts:
    """The sum of the counts up to an order, which none of the summands may lack."""
    word_counts = np.zeros(vocabulary, np.int64)
    for counts, ids in summands:
        np.add.at(word_counts, ids, counts.of(1, slice(None)))
    with Workers(threads) as workers:
        trie, sums = _merged_trie(summands, word_counts, order, workers)
    return coded_counts(trie, sums, _continuations(trie, sums))


def _merged_trie(
    summands: Sequence[Summand], word_counts: Array, order: int, workers: Workers
) -> tuple[Trie, list[Array]]:
    """The trie, and the counts of each order. It is built a range of first words at a time, to bound the memory."""
    words, children, counts = ([Spool() for _ in range(order - 1)] for _ in range(3))
    for offsets in children:
        offsets.append(np.zeros(1, np.uint32))
    ranges = even_ranges(offsets_of(word_counts), _TOKENS_AT_ONCE)
    with progress("Adding up n-grams", len(ranges)) as advance:
        for branch in workers.map(partial(_merged_branch, summands, order), ranges):
            for k, ngrams in enumerate(branch):
                children[k].append((words[k].items + np.cumsum(ngrams.children_per_history)).astype(np.uint32))
                words[k].append(ngrams.words)
                counts[k].append(ngrams.counts)
            advance(1)
    trie = Trie(
        [np.arange(len(word_counts), dtype=np.int32), *(spool.joined(np.int32) for spool in words)],
        [np.array([0, len(word_counts)], np.uint32), *(spool.joined(np.uint32) for spool in children)],
    )
    return trie, [word_counts, *(spool.joined(np.uint32) for spool in counts)]


def _merged_branch(summands: Sequence[Summand], order: int, first_words: tuple[int, int]) -> list[_Ngrams]:
    """From order 2 on, the n-grams that start with a range of the merged ids."""
    first, stop = first_words
    frontiers = []
    for summand in summands:
        nodes = np.flatnonzero((summand.ids >= first) & (summand.ids < stop))
        frontiers.append(_Nodes(nodes, summand.ids[nodes] - first))
    branch: list[_Ngrams] = []
    for k in range(2, order + 1):
        histories = len(branch[-1].words) if branch else stop - first
        ngrams, frontiers = _merged_children(summands, frontiers, k, histories)
        branch.append(ngrams)
    return branch


def _merged_children(
    summands: Sequence[Summand], parents: Sequence[_Nodes], order: int, histories: int
) -> tuple[_Ngrams, list[_Nodes]]:
    """The distinct n-grams that extend the merged histories, and where each summand's own lie among them."""
    nodes, keys, counts = [], [], []
    for summand, (own_parents, parent_places) in zip(summands, parents, strict=True):
        firsts, ends = summand.counts.trie.ranges(order, own_parents)
        lengths = ends - firsts
        children = np.repeat(firsts - offsets_of(lengths)[:-1], lengths) + np.arange(lengths.sum())
        words = summand.ids[summand.counts.trie.words[order - 1][children]]
        nodes.append(children)
        keys.append(np.repeat(parent_places.astype(np.int64), lengths) << 32 | words)
        counts.append(summand.counts.of(order, children))
    distinct, places = np.unique(np.concatenate(keys), return_inverse=True)
    ngrams = _Ngrams(
        words=(distinct & LOW_HALF).astype(np.int32),
        children_per_history=np.bincount(distinct >> 32, minlength=histories),
        counts=np.bincount(places, np.concatenate(counts), len(distinct)).astype(np.uint32),
    )
    own_places = np.split(places, np.cumsum([len(own) for own in nodes])[:-1])
    return ngrams, list(map(_Nodes, nodes, own_places))


def _continuations(trie: Trie, counts: Sequence[Array]) -> list[Array]:
    """For each n-gram, the distinct words before it: the longer n-grams whose suffix it is.

    As in counting, the top order and the n-grams that open a line have their count instead.
    """
    continuations = []
    suffixes = np.zeros(trie.size(1), np.uint32)  # a word without itself is the root
    opening_lines = BOUNDARY + 1
    for order in range(1, trie.order):
        suffixes = _suffixes(trie, order + 1, suffixes)
        before = scratch(trie.size(order), np.uint32)
        before[:] = 0
        tally(suffixes, before)
        if order > 1:
            opening_lines = int(trie.children[order - 1][opening_lines])
            before[:opening_lines] = counts[order - 1][:opening_lines]
        continuations.append(before)
    return [*continuations, counts[-1]]


def _suffixes(trie: Trie, order: int, of_histories: Array) -> Array:
    """The node of each n-gram without its first word, given those of the order below."""
    suffixes = scratch(trie.size(order), np.uint32)
    for block in blocks(len(suffixes)):
        histories = trie.parents(order, np.arange(block.start, block.stop))
        firsts, ends = trie.ranges(order - 1, of_histories[histories].astype(np.int64))
        found = trie.search(order - 1, firsts, ends, trie.words[order - 1][block].astype(np.int64))
        require_suffixes(found != UNSEEN)
        suffixes[block] = found
    return suffixes
