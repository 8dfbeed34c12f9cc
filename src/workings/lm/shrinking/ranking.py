"""The order in which a model gives up its n-grams, and the tables of those that stay."""

from functools import cached_property, partial

import numpy as np

from workings.core.arrays import Array, offsets_of, read_only
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, unsigned
from workings.core.progress import progress
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.listed import Arpa
from workings.lm.listing import listed
from workings.lm.normalizing import normalized
from workings.lm.shrinking.marginals import marginals
from workings.lm.shrinking.refitting import refitted
from workings.lm.shrinking.relative_entropy import Removal
from workings.lm.suffixes import Branches, branches, suffix_nodes
from workings.lm.trie import UNSEEN, Trie, require_suffixes

# Smoothing overrates an n-gram that was seen once. On held-out text, such bigrams and such longer ones were worth about
# these fractions of their relative entropy.
ONCE_SEEN_WORTH = (0.5, 0.05)
# How far the histories' shares may be from settled. A small model can afford more rounds, and refitting needs them.
_ROUGH, _FINE, _TOLERANCE_PER_NGRAM = 2e-2, 5e-4, 1e-8


class Source:
    """A model as tables that sum to one and have every prefix and suffix, with the probability of each history."""

    def __init__(self, estimator: Estimator, workers: Workers, *, refit: bool = False) -> None:
        if estimator.not_for_arpa:
            cure = "Use --algorithm kneser-ney, witten-bell, absolute-discounting, katz or interpolation."
            raise UsageError(f"only a back-off model can be pruned, and this is none: {estimator.not_for_arpa}", cure)
        self.workers, self._refit = workers, refit
        self.counts = estimator.counts if isinstance(estimator, Counted) else None
        self.tables = listed(estimator, workers)
        if self.counts is None:
            self.tables = normalized(self.tables.trie, estimator.markers, self.tables.logs, workers)
        self.trie = self.tables.trie
        self.suffixes = list(map(read_only, suffix_nodes(self.trie, workers)))
        for links in self.suffixes:
            require_suffixes(links != UNSEEN)
        self.tokens = 0 if self.counts is None else int(self.counts.of(1, slice(None)).sum())

    @cached_property
    def marginals(self) -> list[Array]:
        tolerance = min(_FINE if self._refit else _ROUGH, _TOLERANCE_PER_NGRAM * sum(map(len, self.trie.words)))
        return marginals(self.tables, self.suffixes, tolerance)

    def history_probabilities(self, length: int, histories: slice) -> Array:
        """The count of `<s>` is that of `</s>`, which is one of the tokens."""
        if self.counts is None:
            return self.marginals[length - 1][histories]
        return self.counts.of(length, histories) / self.tokens

    def relative_entropies(self, order: int, part: Branches) -> Array:
        given_history = Removal.of(self.tables, self.suffixes, order, part).relative_entropy()
        return part.spread(self.history_probabilities(order - 1, part.histories)) * given_history

    def only(self, kept: list[Array]) -> Arpa:
        """The model of the n-grams that are marked, by order. An order that is left empty goes."""
        kept = [marks for marks in kept if marks.any()]
        words = [words[marks] for words, marks in zip(self.trie.words, kept, strict=False)]
        children = [self.trie.children[0], *(self._children_among(kept, k) for k in range(2, len(kept) + 1))]
        trie = Trie(words, children)
        logs = [logs[marks] for logs, marks in zip(self.tables.logs, kept, strict=False)]
        if self._refit and sum(map(len, words)) < sum(map(len, self.trie.words)):
            shares = [shares[marks] for shares, marks in zip(self.marginals, kept, strict=False)]
            logs = refitted(trie, logs, shares, self.workers)
        return normalized(trie, self.tables.markers, logs, self.workers)

    def _children_among(self, kept: list[Array], order: int) -> Array:
        def followers(part: Branches) -> Array:
            return part.sums(kept[order - 1][part.nodes])[kept[order - 2][part.histories]]

        return offsets_of(np.concatenate(self.workers.run(followers, branches(self.trie, order)))).astype(np.uint32)


class Ranking:
    """worth[k] has the relative entropy of each n-gram of order k + 1, or that of a longer one that needs it."""

    def __init__(self, source: Source, *, doubts_once_seen: bool) -> None:
        self._source = source
        self._doubts_once_seen = doubts_once_seen
        trie = source.trie
        self.worth = [np.full(len(words), np.inf, np.float32) for words in trie.words]
        self.least = trie.size(1) + 1  # as an ARPA file counts them, with both `<s>` and `</s>`
        self.most = sum(map(len, trie.words)) + 1
        if source.counts is None and trie.order > 1:
            _ = source.marginals  # before the threads ask for them
        with progress("Ranking n-grams", self.most - self.least) as advance:
            for order in range(2, trie.order + 1):
                for done in source.workers.map(partial(self._rate, order), branches(trie, order)):
                    advance(done)
        for k in range(trie.order - 1, 1, -1):
            _raise_prefixes_and_suffixes(self.worth[k], trie.children[k], source.suffixes[k], self.worth[k - 1])

    def from_threshold(self, threshold: float) -> list[Array]:
        return [worth >= np.log1p(np.float64(threshold)) for worth in self.worth]

    def best(self, count: int) -> list[Array]:
        """Exactly so many, from `least` to `most`. In a tie the shorter stay, as the longer may need them."""
        if count == self.least:
            return [np.full(len(worth), k == 0) for k, worth in enumerate(self.worth)]
        pooled = np.concatenate(self.worth[1:])
        pooled.partition(self.most - count)
        lowest = pooled[self.most - count]
        del pooled
        kept = [worth > lowest for worth in self.worth]
        vacant = count - 1 - sum(map(np.count_nonzero, kept))
        for worth, marks in zip(self.worth, kept, strict=True):
            tied = np.flatnonzero(worth == lowest)[:vacant]
            marks[tied] = True
            vacant -= len(tied)
        return kept

    def trust(self, order: int, nodes: slice) -> Array:
        """The factor on each n-gram's relative entropy."""
        if not self._doubts_once_seen or self._source.counts is None:
            return np.ones(nodes.stop - nodes.start)
        return np.where(self._source.counts.of(order, nodes) == 1, ONCE_SEEN_WORTH[order > 2], 1)

    def _rate(self, order: int, part: Branches) -> int:
        worth = self._source.relative_entropies(order, part) * self.trust(order, part.nodes)
        self.worth[order - 1][part.nodes] = worth
        return len(worth)


@kernel
def _raise_prefixes_and_suffixes(worth: Array, children: Array, suffixes: Array, lower: Array) -> None:
    """An n-gram can be listed only with its prefix and its suffix, so those are worth at least as much."""
    for history in range(len(lower)):
        for node in range(signed(children[history]), signed(children[history + 1])):
            prefetch(lower, suffixes[unsigned(min(node + AHEAD, len(suffixes) - 1))])
            suffix = unsigned(suffixes[node])
            lower[history] = max(lower[history], worth[node])
            lower[suffix] = max(lower[suffix], worth[node])
