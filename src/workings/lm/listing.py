"""From an estimator to the tables of an ARPA file: each n-gram's probability, and each history's back-off weight."""

from functools import partial

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.spill import blocks
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.listed import LARGEST_BACKOFF, Arpa
from workings.lm.trie import UNSEEN, Matches, require_suffixes

_NODES_PER_JOB = 1 << 16


def listed(estimator: Estimator, workers: Workers) -> Arpa:
    """The same model as tables. The caller has refused one that is `not_for_arpa`, in its own words."""
    if isinstance(estimator, Arpa):
        return estimator
    assert not estimator.not_for_arpa
    trie = estimator.trie.up_to(estimator.order)
    source = EstimatedLogs(estimator)
    logs = [np.empty(len(words), np.float32) for words in trie.words]
    backoffs = [np.empty(len(words), np.float32) for words in trie.words[:-1]]

    def fill(order: int, block: slice) -> None:
        words = trie.words[order - 1][block].astype(np.int64)
        own_logs, own_backoffs = source.logs(order, block.start + np.arange(len(words)), words)
        logs[order - 1][block] = np.minimum(own_logs, 0)
        if order < trie.order:
            backoffs[order - 1][block] = np.maximum(own_backoffs, -LARGEST_BACKOFF)

    for order in range(1, trie.order + 1):
        workers.run(partial(fill, order), blocks(source.begin(order), _NODES_PER_JOB))
    return Arpa(trie, estimator.markers, logs, backoffs)


class EstimatedLogs:
    """For each node of this order and the one below, it keeps the node of its suffix and its probability."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator
        self._suffixes, self._probabilities = np.zeros(1, np.uint32), np.zeros(0)

    def begin(self, order: int) -> int:
        size = self.estimator.trie.size(order)
        self._lower_suffixes = self._suffixes
        self._lower_probabilities = self._probabilities
        self._suffixes, self._probabilities = np.zeros(size, np.uint32), np.empty(size)
        return size

    def logs(self, order: int, nodes: Array, words: Array) -> tuple[Array, Array]:
        """The log10 of each node's probability and back-off weight."""
        estimator, trie = self.estimator, self.estimator.trie
        histories = trie.parents(order, nodes)
        below = None
        lower = estimator.uniform(words)
        if order > 1:
            below = self._unseen_after(order - 1, self._lower_suffixes[histories].astype(np.int64))
            suffixes = words if order == 2 else trie.search(order - 1, below.firsts, below.ends, words)
            require_suffixes(suffixes != UNSEEN)
            self._suffixes[nodes], lower = suffixes, self._lower_probabilities[suffixes]
        matches = self._unseen_after(order, histories)._replace(nodes=nodes)
        self._probabilities[nodes] = probabilities = estimator.terms(matches, below).mix(lower)
        backoffs = np.ones(len(nodes))
        if order < estimator.order:
            after = self._unseen_after(order + 1, nodes)
            after = after.take(np.flatnonzero(after.ends > after.firsts))
            terms = estimator.terms(after, self._unseen_after(order, self._suffixes[nodes].astype(np.int64)))
            backoffs[after.positions] = terms.freed / terms.total
        with np.errstate(divide="ignore"):
            return np.log10(probabilities), np.log10(backoffs)

    def _unseen_after(self, order: int, histories: Array) -> Matches:
        ranges = self.estimator.trie.ranges(order, histories)
        return Matches(order, np.arange(len(histories)), histories, *ranges, np.full(len(histories), UNSEEN))
