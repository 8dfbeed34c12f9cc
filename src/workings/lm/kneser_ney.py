"""Interpolated modified Kneser–Ney (Chen and Goodman, 1998), as KenLM estimates it.

    P(w | h) = (a(hw) − D(a(hw))) / Σ a(h·) + γ(h) × P(w | h without its first word),   γ(h) = Σ D(a(h·)) / Σ a(h·)

At the top order a is the count. Below, it is the number of distinct words seen before the n-gram. Under the unigrams
lies the uniform distribution.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.lm.counts import Codebook

FALLBACK = (Fraction(1, 2), Fraction(1), Fraction(3, 2))


class Discounts(NamedTuple):
    """For n-grams with a = 1, 2, and 3 or more."""

    amounts: tuple[Fraction, ...]
    is_fallback: bool


def adjusted_counts(codebook: Codebook, *, is_top: bool) -> Array:
    return codebook.counts if is_top else codebook.continuations


def estimate_discounts(adjusted: Array, ngrams: Array) -> Discounts:
    """D(k) = k − (k + 1) Y n(k + 1) / n(k), with Y = n(1) / (n(1) + 2 n(2)), where n(k) n-grams have a = k.

    A small or repetitive corpus can leave that undefined, or not above zero. FALLBACK is used then.
    """
    n = [int(ngrams[adjusted == k].sum()) for k in range(5)]
    if all(n[1:4]):
        y = Fraction(n[1], n[1] + 2 * n[2])
        amounts = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
        if min(amounts) > 0:
            return Discounts(amounts, is_fallback=False)
    return Discounts(FALLBACK, is_fallback=True)


def discount_by_code(adjusted: Array, discounts: Discounts) -> Array:
    return np.array([0, *discounts.amounts], float)[np.minimum(adjusted, 3)]
