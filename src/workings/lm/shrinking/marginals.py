"""How often each n-gram occurs in the text that a back-off model would generate, line after line.

Multiplying P(w₁) P(w₂ | w₁) … gives that only if the lower orders are the marginals of the higher. Kneser–Ney's are
not, which is why it is known to prune badly. So the model is run as a Markov chain, until its shares m settle:

    a(h) = m(h) − Σ m(xh) + Σ α(xh) a(xh)                         the tokens that look for their word after h
    m(hw) = a(h) P(w | h) + Σ (m(xhw) − α(xh) a(xh) P(w | h))     each sum over the n-grams that are listed

One node stands for `</s>` and `<s>`, so each end of a line starts the next.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, unsigned
from workings.core.progress import progress
from workings.lm.algorithms.listed import Arpa
from workings.lm.normalizing import powers_of_ten
from workings.lm.suffixes import branches

_MOST_ROUNDS = 50
_LN_10 = np.float32(np.log(10))


class _Order(NamedTuple):
    """The n-grams of one order. `excess` is what listing each adds to its probability: P(w | h) − α(h) P(w | h′)."""

    children: Array
    suffixes: Array
    probabilities: Array
    excess: Array


def marginals(tables: Arpa, suffixes: Sequence[Array], tolerance: float) -> list[Array]:
    """By node, for all orders but the top. It ends when a round moves the longest by less than `tolerance`."""
    orders = [_order(tables, suffixes, k) for k in range(2, tables.order + 1)]
    unigrams = np.fmax(powers_of_ten(tables.logs[0]), 0)
    shares = [unigrams.copy()]
    for order in orders[:-1]:
        shares.append(np.repeat(shares[-1], np.diff(order.children)) * order.probabilities)
    weights = [np.exp(logs * _LN_10) for logs in tables.backoffs]
    with progress("Weighing histories") as advance:
        for _ in range(_MOST_ROUNDS):
            moved = _generate_a_token(shares, orders, weights, unigrams)
            advance(1)
            if moved < tolerance:
                break
    return shares


def _order(tables: Arpa, suffixes: Sequence[Array], order: int) -> _Order:
    probabilities = np.exp(tables.logs[order - 1] * _LN_10)
    excess = np.empty_like(probabilities)
    for part in branches(tables.trie, order):
        lower = tables.logs[order - 2][suffixes[order - 1][part.nodes]]
        backed_off = np.exp((part.spread(tables.backoffs[order - 2][part.histories]) + lower) * _LN_10)
        excess[part.nodes] = probabilities[part.nodes] - backed_off
    return _Order(tables.trie.children[order - 1], read_only(suffixes[order - 1]), probabilities, excess)


def _generate_a_token(shares: list[Array], orders: list[_Order], weights: list[Array], unigrams: Array) -> float:
    """Replace the shares by those of one token later. Returns how much of the longest histories' has moved."""
    arriving = [*(column.copy() for column in shares[:-1]), shares[-1]]
    for k in range(len(shares) - 1, 0, -1):
        _back_off(shares[k], arriving[k], weights[k], orders[k - 1].suffixes, arriving[k - 1])
    for k, column in enumerate(shares):
        shares[k] = np.zeros(len(column))
    for k in range(len(orders) - 1, -1, -1):
        own = shares[k + 1] if k + 1 < len(shares) else np.zeros(0)
        _predict(orders[k], arriving[k], own, shares[k])
    shares[0] += unigrams * (arriving[0] * weights[0]).sum()
    total = shares[0].sum()
    for column in shares:
        column /= total
        np.maximum(column, 0, out=column)
    arriving[-1] -= shares[-1]
    return float(np.abs(arriving[-1], out=arriving[-1]).sum())


@kernel
def _back_off(shares: Array, arriving: Array, weights: Array, suffixes: Array, lower: Array) -> None:
    """A history's tokens reach its suffix only as far as they back off."""
    for node in range(len(shares)):
        prefetch(lower, suffixes[unsigned(min(node + AHEAD, len(shares) - 1))])
        lower[unsigned(suffixes[node])] += arriving[node] * weights[node] - shares[node]


@kernel
def _predict(order: _Order, arriving: Array, shares: Array, lower: Array) -> None:
    """Finish the shares of one order, which hold the sum over x, and add that sum up for the order below.

    The top order has no such sum, and `shares` is empty there.
    """
    for history in range(len(arriving)):
        for node in range(signed(order.children[history]), signed(order.children[history + 1])):
            prefetch(lower, order.suffixes[unsigned(min(node + AHEAD, len(order.suffixes) - 1))])
            gained = arriving[history] * order.excess[node]
            if len(shares):
                gained += shares[node]
                shares[node] += arriving[history] * order.probabilities[node]
            lower[unsigned(order.suffixes[node])] += gained
