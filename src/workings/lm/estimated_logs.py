"""The log probability of each n-gram that an estimator has, and the back-off weight of each history."""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, unsigned
from workings.lm.algorithms.back_off import BackOff
from workings.lm.algorithms.base import Estimator
from workings.lm.parents import parents_of
from workings.lm.trie import UNSEEN, Matches, require_suffixes

_LOG10_E = np.log10(np.e)


class EstimatedLogs:
    """For each node of this order and the one below, it keeps the node of its suffix and its probability."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator
        self._suffixes, self._probabilities = np.zeros(1, np.uint32), np.zeros(0)

    def begin(self, order: int) -> None:
        """Orders go from 1 up, and `logs` is asked for all nodes of each."""
        size = self.estimator.trie.size(order) if order < self.estimator.order else 0
        self._lower_suffixes = self._suffixes
        self._lower_probabilities = self._probabilities
        self._suffixes, self._probabilities = np.zeros(size, np.uint32), np.empty(size)

    def logs(self, order: int, nodes: slice) -> tuple[Array, Array]:
        """The log10 of each node's probability, and below the highest order that of its back-off weight."""
        suffixes, probabilities = self._estimate(order, nodes)
        if order == self.estimator.order:
            return _log10(probabilities), np.zeros(0)
        self._suffixes[nodes], self._probabilities[nodes] = suffixes, probabilities
        return _log10(probabilities), _log10(self._backoffs(order, nodes))

    def _estimate(self, order: int, nodes: slice) -> tuple[Array, Array]:
        """Each node's suffix and probability."""
        estimator, trie = self.estimator, self.estimator.trie
        words = trie.words[order - 1][nodes].astype(np.int64)
        histories, places = parents_of(trie, order, nodes)
        own_histories = places + np.uint32(histories.start)
        if order == 1:
            below, suffixes, lower = None, np.zeros_like(words), estimator.uniform(words)
        else:
            below = self._after(order - 1, self._lower_suffixes[histories].take(places))
            suffixes = words if order == 2 else trie.search(order - 1, below.firsts, below.ends, words)
            require_suffixes(suffixes != UNSEEN)
            lower = np.empty(len(words))
            _take(self._lower_probabilities, suffixes, lower)
        matches = self._after(order, own_histories)._replace(nodes=np.arange(nodes.start, nodes.stop))
        return suffixes, estimator.terms(matches, below).mix(lower)

    def _backoffs(self, order: int, nodes: slice) -> Array:
        after = self._after(order + 1, np.arange(nodes.start, nodes.stop, dtype=np.uint32))
        has_followers = after.ends > after.firsts
        backoffs = np.ones(len(has_followers))
        if isinstance(self.estimator, BackOff):  # the only kind that looks at the order below
            terms = self.estimator.terms(after.take(has_followers), self._after(order, self._suffixes[nodes]))
            backoffs[has_followers] = terms.freed / terms.total
            return backoffs
        terms = self.estimator.terms(after, None)
        return np.divide(terms.freed, terms.total, out=backoffs, where=has_followers)

    def _after(self, order: int, histories: Array) -> Matches:
        """An unseen word after each history."""
        matches = Matches(order, *np.empty((5, len(histories)), np.int64))
        _fill_matches(self.estimator.trie.children[order - 1], histories, matches)
        return matches


def _log10(values: Array) -> Array:
    """In their place. The natural logarithm takes half the time."""
    with np.errstate(divide="ignore"):
        np.log(values, out=values)
    values *= _LOG10_E
    return values


@kernel
def _fill_matches(children: Array, histories: Array, matches: Matches) -> None:
    """Fill in each column, for an unseen word after each history."""
    for i in range(len(histories)):
        prefetch(children, signed(histories[unsigned(min(i + AHEAD, len(histories) - 1))]))
        matches.firsts[i] = children[histories[i]]
        matches.ends[i] = children[unsigned(histories[i] + 1)]
    for i in range(len(histories)):
        matches.positions[i] = i
        matches.histories[i] = histories[i]
        matches.nodes[i] = UNSEEN


@kernel
def _take(values: Array, places: Array, taken: Array) -> None:
    """values[places], with many loads under way at once."""
    for i in range(len(places)):
        prefetch(values, places[unsigned(min(i + AHEAD, len(places) - 1))])
        taken[i] = values[unsigned(places[i])]
