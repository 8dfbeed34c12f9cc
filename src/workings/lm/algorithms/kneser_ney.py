"""Interpolated modified Kneser–Ney (Chen and Goodman, 1998), as KenLM estimates it.

    P(w | h) = (a(hw) − D(a(hw))) / Σ a(h·) + γ(h) × P(w | h without its first word),   γ(h) = Σ D(a(h·)) / Σ a(h·)

At the top order a is the count. Below, it is the number of distinct words seen before the n-gram. Under the unigrams
lies the uniform distribution.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.counted import Counted
from workings.lm.counts import Codebook, Pruned

FALLBACK = (Fraction(1, 2), Fraction(1), Fraction(3, 2))


class KneserNey(Counted):
    needs_every_count = True

    def adjusted(self, order: int, counted: Codebook | Pruned) -> Array:
        return counted.counts if order == self.order else counted.continuations

    def discounts(self, order: int) -> tuple[Fraction, ...]:
        """For n-grams with a = 1, 2, and 3 or more."""
        if self.smoothing.discount:
            return (self.smoothing.discount,) * 3
        codebook = self.counts.codebooks[order - 1]
        return estimate_discounts(self.adjusted(order, codebook), codebook.ngrams)

    def amounts(self, order: int, codebook: Codebook) -> tuple[Array, Array]:
        adjusted = self.adjusted(order, codebook)
        freed = self.numbers([0, *self.discounts(order)])[np.minimum(adjusted, 3)]
        return self.numbers(adjusted) - freed, freed

    def lost(self, order: int, pruned: Pruned) -> Array:
        return self.adjusted(order, pruned)

    def facts(self) -> dict[str, Any]:
        discounts = list(map(self.discounts, range(1, self.order + 1)))
        fallbacks = [order for order, found in enumerate(discounts, 1) if found is FALLBACK]
        return {
            "discounts": [list(map(float, found)) for found in discounts],
            "orders_on_fallback_discounts": fallbacks,
        }


def estimate_discounts(adjusted: Array, ngrams: Array) -> tuple[Fraction, ...]:
    """D(k) = k − (k + 1) Y n(k + 1) / n(k), with Y = n(1) / (n(1) + 2 n(2)), where n(k) n-grams have a = k.

    A small or repetitive corpus can leave that undefined, or not above zero. FALLBACK is used then.
    """
    n = [int(ngrams[adjusted == k].sum()) for k in range(5)]
    if all(n[1:4]):
        y = Fraction(n[1], n[1] + 2 * n[2])
        amounts = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
        if min(amounts) > 0:
            return amounts
    return FALLBACK
