"""Linking each n-gram of a trie to its suffix, the n-gram without its first word, which it backs off to."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.jobs import Workers
from workings.lm.trie import UNSEEN, Trie
from workings.lm.trie_builder import TrieBuilder
from workings.structures.positions import even_ranges

_NGRAMS_PER_JOB = 1 << 16


class Branches(NamedTuple):
    """Some histories that lie side by side, and all the n-grams that extend them. `offsets` count from the first."""

    histories: slice
    nodes: slice
    offsets: Array

    def sums(self, of_nodes: Array) -> Array:
        return Ragged(of_nodes, self.offsets).sums()

    def spread(self, of_histories: Array) -> Array:
        """For each n-gram, its history's value."""
        return np.repeat(of_histories, np.diff(self.offsets))


def branches(trie: Trie, order: int) -> Iterator[Branches]:
    """The n-grams of an order in jobs, which are the same for any number of threads."""
    children = trie.children[order - 1]
    for first, stop in even_ranges(children, _NGRAMS_PER_JOB):
        offsets = children[first : stop + 1].astype(np.int64)
        yield Branches(slice(first, stop), slice(offsets[0], offsets[-1]), offsets - offsets[0])


def suffix_nodes(trie: Trie, workers: Workers) -> list[Array]:
    """By order and node, the suffix's node or UNSEEN. That of a unigram is the root, 0."""
    suffixes = [np.zeros(trie.size(1), np.int32), *trie.words[1:2]]

    def link(order: int, part: Branches) -> None:
        shorter = suffixes[order - 2][part.histories]
        firsts, ends = trie.ranges(order - 1, np.maximum(shorter, 0))
        ends = np.where(shorter == UNSEEN, firsts, ends)
        words = trie.words[order - 1][part.nodes].astype(np.int64)
        suffixes[order - 1][part.nodes] = trie.search(order - 1, part.spread(firsts), part.spread(ends), words)

    for order in range(3, trie.order + 1):
        suffixes.append(np.full(trie.size(order), UNSEEN, np.int32))
        if trie.size(order - 2):
            workers.run(partial(link, order), branches(trie, order))
    return suffixes


def with_all_suffixes(
    trie: Trie, values: Sequence[Array], blank: tuple[float, ...], workers: Workers
) -> tuple[Trie, list[Array], list[Array]]:
    """Other toolkits prune suffixes away. Gives the trie with them, its values with `blank` for them, and the links."""
    suffixes = suffix_nodes(trie, workers)
    orphans = [np.flatnonzero(links == UNSEEN) for links in suffixes]
    if not any(map(len, orphans)):
        return trie, list(values), suffixes
    builder = TrieBuilder.of(trie, values, blank)
    lacking = np.zeros((trie.order, 0), np.int32)
    for order in range(trie.order, 2, -1):
        lacking = np.hstack([lacking, trie.spell(order, orphans[order - 1])])[1:]
        builder.insert_blanks(lacking)
    return builder.trie, builder.values, suffix_nodes(builder.trie, workers)
