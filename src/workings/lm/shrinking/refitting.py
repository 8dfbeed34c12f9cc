"""The probabilities with which a pruned model is nearest to the whole one, in relative entropy.

A lower order was estimated for the tokens that back off to it. After pruning, many more do. With m for an n-gram's
share of the whole model's text, the tokens that are predicted by hw and those that back off from h are

    c(hw) = m(hw) − Σ m(xhw)        f(h) = m(h) − Σ m(hw)        with the sums over the n-grams that remain.

The likelihood of that text is Σ c(hw) log P(w | h) + Σ f(h) log α(h). A token that has backed off from xh chooses only
among the words not listed there, so each round divides c(hw) by the tokens that could have chosen w.
"""

from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.lm.normalizing import LEAST_LEFT, NO_ROOM, powers_of_ten
from workings.lm.suffixes import suffix_nodes
from workings.lm.trie import Trie

_ROUNDS = 10
_LEAST_OWN = 1e-4  # of an n-gram's share. The shares are not exact, and a difference of them must stay over zero.


def refitted(trie: Trie, logs: Sequence[Array], shares: Sequence[Array], workers: Workers) -> list[Array]:
    """New log10 probabilities. `shares` has m by order, but for the whole model's top order, where it follows."""
    text = _Text(trie, logs, shares, workers)
    return workers.run(text.fit, range(trie.order))


class _Text:
    """Lists are by k, which is the order less one."""

    def __init__(self, trie: Trie, logs: Sequence[Array], shares: Sequence[Array], workers: Workers) -> None:
        self._logs = logs
        self._suffixes = suffix_nodes(trie, workers)
        self._histories = [np.repeat(np.arange(len(c) - 1, dtype=np.int32), np.diff(c)) for c in trie.children]
        self._shares = list(shares)
        if len(shares) < trie.order:
            self._shares.append(shares[-1][self._histories[-1]] * powers_of_ten(logs[-1]))
        self._backing_off = [np.zeros(1)]
        for k in range(1, trie.order):
            whole = self._shares[k - 1]
            self._backing_off.append(np.maximum(whole - self._by_history(k, self._shares[k]), LEAST_LEFT * whole))

    def fit(self, k: int) -> Array:
        is_top = k + 1 == len(self._logs)
        histories, shares, backing_off = self._histories[k], self._shares[k], self._backing_off[k]
        predicted = shares if is_top else np.maximum(shares - self._by_suffix(k + 1), _LEAST_OWN * shares)
        arriving = self._by_history(k, predicted) + backing_off
        probabilities = np.fmax(powers_of_ten(self._logs[k]), 0)
        is_generated = predicted > 0
        with np.errstate(divide="ignore", invalid="ignore"):
            for _ in range(1 if is_top else _ROUNDS):
                raised, barred = (0, 0) if is_top else self._narrowed_choices(k + 1, probabilities)
                choosing = arriving + raised
                own = np.where(is_generated, predicted / np.maximum(choosing[histories] - barred, predicted), 0)
                totals = self._by_history(k, own) + backing_off / choosing
                probabilities = np.where(is_generated, own / totals[histories], probabilities)
            return np.where(is_generated, np.log10(probabilities), self._logs[k]).astype(np.float32)

    def _narrowed_choices(self, k: int, lower: Array) -> tuple[Array, Array]:
        """A token that backs off from order k + 1 counts for 1 / the mass of the words that are open to it.

        Returns what that adds to each shorter history's tokens, and the tokens from which each suffix is barred.
        """
        room = np.maximum(1 - self._by_history(k, lower[self._suffixes[k]]), NO_ROOM)
        weighed = self._backing_off[k] / room
        shorter_histories = len(self._backing_off[k - 1])
        raised = np.bincount(self._suffixes[k - 1], weighed - self._backing_off[k], shorter_histories)
        return raised, np.bincount(self._suffixes[k], weighed[self._histories[k]], len(lower))

    def _by_history(self, k: int, values: Array) -> Array:
        return np.bincount(self._histories[k], values, len(self._logs[k - 1]) if k else 1)

    def _by_suffix(self, k: int) -> Array:
        return np.bincount(self._suffixes[k], self._shares[k], len(self._logs[k - 1]))
