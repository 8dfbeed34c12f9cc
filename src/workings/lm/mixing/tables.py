"""Filling a mixture's tables: what each part gives to each n-gram of the union, and the weighted sum of that."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import progress
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.mixture import Member, Mixture, Scales
from workings.lm.mixing.union import unite_ngrams
from workings.lm.normalizing import normalized, powers_of_ten
from workings.lm.suffixes import Branches, branches, with_all_suffixes
from workings.lm.trie import UNSEEN, Matches, Trie

_ROUNDING = 2e-6  # in log10


def mixture_of(members: Sequence[Member], weights: Sequence[float], workers: Workers) -> Mixture:
    trie, logs = _weighted_logs(members, weights, workers)
    markers = Markers(*map(any, zip(*(member.estimator.markers for member in members), strict=True)))
    tables = normalized(trie, markers, logs, workers)
    scales = [_scales(trie, order, logs[order - 1], after) for order, after in enumerate(tables.logs, 1)]
    return Mixture(tables, members, weights, scales)


def _scales(trie: Trie, order: int, before: Array, after: Array) -> Scales:
    """What normalising did to the logs of one order. That is nothing if each part sums to one."""
    changed = np.flatnonzero(before != after)
    histories, firsts = np.unique(trie.parents(order, changed), return_index=True)
    shifts = after[changed[firsts]].astype(float) - before[changed[firsts]]
    matters = np.abs(shifts) > _ROUNDING
    return Scales(histories[matters].astype(np.int64), powers_of_ten(shifts[matters]))


def _weighted_logs(members: Sequence[Member], weights: Sequence[float], workers: Workers) -> tuple[Trie, list[Array]]:
    """All the parts' n-grams with their suffixes, and by order and node the log10 of the weighted sum."""
    trie = unite_ngrams(members)
    no_values = [np.zeros((len(words), 0)) for words in trie.words]
    trie, _, suffixes = with_all_suffixes(trie, no_values, (), workers)
    sums = [np.zeros(len(words)) for words in trie.words]
    with progress("Mixing", len(members) * sum(map(len, sums))) as advance:
        for member, weight in zip(members, weights, strict=True):
            factors = weight * member.portions()
            for order, nodes, probabilities in _MemberScorer(member, trie, suffixes).blocks(workers):
                sums[order - 1][nodes] += factors[trie.words[order - 1][nodes]] * probabilities
                advance(len(probabilities))
    with np.errstate(divide="ignore"):
        return trie, [np.log10(column.clip(0, 1, out=column), out=column).astype(np.float32) for column in sums]


class _MemberScorer:
    """Scores the union's n-grams with one part, from the unigrams up, so that each needs one search and one step.

    By order and node of the union, `_nodes` has the part's own node or UNSEEN. Order 0 is the root.
    """

    def __init__(self, member: Member, trie: Trie, suffixes: Sequence[Array]) -> None:
        self._estimator, self._own_ids = member.estimator, member.own_ids.astype(np.int64)
        self._trie, self._suffixes = trie, suffixes
        self._nodes = {0: np.zeros(1, np.int32), 1: member.own_ids}

    def blocks(self, workers: Workers) -> Iterator[tuple[int, slice, Array]]:
        """An order, some of its nodes, and their probabilities."""
        lower = self._estimator.unigrams[self._own_ids]
        yield 1, slice(None), lower
        for order in range(2, self._trie.order + 1):
            is_needed_above = order < self._trie.order
            own = np.empty(self._trie.size(order) if is_needed_above else 0)
            if order < self._estimator.order:
                self._nodes[order] = np.full(self._trie.size(order), UNSEEN, np.int32)
            for nodes, probabilities in workers.map(partial(self._score, order, lower), branches(self._trie, order)):
                if is_needed_above:
                    own[nodes] = probabilities
                yield order, nodes, probabilities
            lower = own
            self._nodes.pop(order - 2, None)

    def _score(self, order: int, of_order_below: Array, block: Branches) -> tuple[slice, Array]:
        estimator = self._estimator
        probabilities = of_order_below[self._suffixes[order - 1][block.nodes]]  # as an unknown history leaves them
        if order > estimator.order:
            return block.nodes, probabilities
        words = self._own_ids[self._trie.words[order - 1][block.nodes]]
        matches, below = self._find(order, block, words)
        places = matches.positions
        if order < estimator.order:
            self._nodes[order][block.nodes][places] = matches.nodes
        lower = estimator.uniform(words[places]) if estimator.spreads_evenly else probabilities[places]
        if estimator.minds_unseen_histories:  # of the estimators that give probabilities, only add-k does
            probabilities = estimator.uniform(words)
        probabilities[places] = estimator.terms(matches, below).mix(lower)
        return block.nodes, probabilities

    def _find(self, order: int, block: Branches, words: Array) -> tuple[Matches, Matches]:
        """The n-grams whose history has a say in the part; and the same places, with the history a word shorter."""
        trie = self._estimator.trie
        histories = self._nodes[order - 1][block.histories].astype(np.int64)
        firsts, ends = trie.ranges(order, np.maximum(histories, 0))
        has_say = (histories != UNSEEN) & ((firsts < ends) | self._estimator.weighs_childless_histories)
        positions = np.flatnonzero(block.spread(has_say))
        rows = block.spread(np.arange(len(histories)))[positions]
        firsts, ends = firsts[rows], ends[rows]
        nodes = trie.search(order, firsts, ends, words[positions])
        matches = Matches(order, positions, histories[rows], firsts, ends, nodes)
        shorter = self._nodes[order - 2][self._suffixes[order - 2][block.histories][rows]]
        return matches, matches._replace(order=order - 1, histories=shorter.astype(np.int64))
