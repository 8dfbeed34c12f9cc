"""Linear interpolation (Jelinek and Mercer, 1980): a weighted sum of each order's maximum-likelihood estimate.

It is computed order by order, as P = λ × c(hw) / c(h) + (1 − λ) × the order below, where λ is this order's weight over
the sum of the weights up to it. So the weight of a history that was never seen is shared among the others.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.base import Level, Terms
from workings.lm.algorithms.counted import Counted
from workings.lm.trie import Matches

_SAMPLED_NGRAMS, _MOST_ROUNDS, _LEAST_SHARE = 200_000, 200, 1e-4


class Interpolation(Counted):
    def weight(self, order: int, *, opens_line: bool) -> Any:
        """Order 0 is the uniform distribution. A history that opens the line has the higher orders' weights too."""
        weights = self.smoothing.weights or ()
        weights = (Fraction(0), *weights)[-self.order - 1 :]  # the uniform distribution's may be left out
        return sum(weights[order:]) if opens_line else weights[order]

    def share(self, order: int, *, opens_line: bool) -> Any:
        own = self.weight(order, opens_line=opens_line)
        total = own + sum(self.weight(k, opens_line=False) for k in range(order))
        return self.number(Fraction(own, total) if total else 1)

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        kept, pruned, total = super().terms(matches, below)
        choices = (self.share(matches.order, opens_line=opens) for opens in (True, False))
        shares = np.where(self.opens_line(matches.order, matches.histories), *choices)
        return Terms(shares * kept, shares * pruned + (1 - shares) * total, total)


def weights_from_text(mle: Counted, streams: Iterable[Array]) -> list[float]:
    return _maximize(np.hstack([_estimates(mle, stream, 0)[:, 1:] for stream in streams]))


def weights_from_counts(mle: Counted, seed: int) -> list[float]:
    """Deleted interpolation: each of a sample of the corpus's n-grams is predicted as if it had not been counted."""
    order = max(k for k in range(1, mle.order + 1) if mle.trie.size(k))
    running = np.cumsum(mle.counts.of(order, slice(None)))
    tokens = np.random.default_rng(seed).choice(running[-1], min(running[-1], _SAMPLED_NGRAMS), replace=False)
    stream = mle.trie.spell(order, running.searchsorted(np.sort(tokens), "right")).T.ravel()
    return _maximize(_estimates(mle, stream, 1)[:, order - 1 :: order])


def _estimates(mle: Counted, stream: Array, left_out: int) -> Array:
    """A row for the uniform distribution and for each order, with NaN where that order knows nothing."""
    levels: list[Level] = []
    mle.probabilities(stream, levels)
    estimates = np.full((mle.order + 1, len(stream)), np.nan)
    estimates[0] = mle.uniform(stream)
    for matches, (kept, _, total), *_ in levels:
        shares = np.divide(kept - left_out, total - left_out, np.full(len(kept), np.nan), where=total > left_out)
        opens_line = mle.opens_line(matches.order, matches.histories)
        estimates[matches.order, matches.positions] = shares
        estimates[matches.order :, matches.positions[opens_line]] = shares[opens_line]
    return estimates


def _maximize(estimates: Array) -> list[float]:
    """By EM: an order's λ becomes the expected share that it explains of the tokens that come down to it."""
    estimates = estimates[:, estimates[0] > 0]
    knows = ~np.isnan(estimates)
    estimates = np.nan_to_num(estimates)
    shares = np.append(1, np.full(len(estimates) - 1, 0.5))
    for _ in range(_MOST_ROUNDS):
        own = shares[:, None] * knows
        mixed = estimates.copy()
        before = shares.copy()
        for k in range(1, len(shares)):
            mixed[k] = own[k] * estimates[k] + (1 - own[k]) * mixed[k - 1]
        arriving = np.ones(estimates.shape[1])
        for k in range(len(shares) - 1, 0, -1):
            explained = arriving * own[k] * estimates[k] / mixed[k]
            shares[k] = np.clip(explained.sum() / (arriving[knows[k]].sum() or 1), _LEAST_SHARE, 1 - _LEAST_SHARE)
            arriving -= explained
        if np.abs(shares - before).max() < 1e-5:
            break
    return [float(f"{share * np.prod(1 - shares[k + 1 :]):.5g}") for k, share in enumerate(shares)]
