"""From an estimator to the tables of an ARPA file: each n-gram's probability, and each history's back-off weight."""

from functools import partial

import numpy as np

from workings.core.jobs import Workers
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.listed import LARGEST_BACKOFF, Arpa
from workings.lm.estimated_logs import EstimatedLogs
from workings.lm.parents import node_ranges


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
        own_logs, own_backoffs = source.logs(order, block)
        logs[order - 1][block] = np.minimum(own_logs, 0)
        if order < trie.order:
            backoffs[order - 1][block] = np.maximum(own_backoffs, -LARGEST_BACKOFF)

    for order in range(1, trie.order + 1):
        source.begin(order)
        workers.run(partial(fill, order), node_ranges(trie, order))
    return Arpa(trie, estimator.markers, logs, backoffs)
