"""Katz back-off (1987). Counts up to k shrink by Good–Turing's ratios, scaled so that larger ones can stay whole:

d(r) = (r* / r − s) / (1 − s),   r* = (r + 1) n(r + 1) / n(r),   s = (k + 1) n(k + 1) / n(1)
"""

from fractions import Fraction
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.back_off import BackOff
from workings.lm.counts import Codebook

_LARGEST_DISCOUNTED = 5


class Katz(BackOff):
    needs_every_count = True

    def amounts(self, order: int, codebook: Codebook) -> tuple[Array, Array]:
        ratios = self.numbers([1, *good_turing_ratios(codebook), 1])
        counts = self.numbers(codebook.counts)
        kept = counts * ratios[np.minimum(codebook.counts, len(ratios) - 1)]
        return kept, counts - kept

    def facts(self) -> dict[str, Any]:
        ratios = map(good_turing_ratios, self.counts.codebooks[: self.order])
        return {"good_turing_ratios": [list(map(float, row)) for row in ratios]}


def adjusted_count(r: int, seen_so_often: int, seen_once_more: int) -> Fraction:
    """Good–Turing's r*, from n(r) and n(r + 1)."""
    return Fraction((r + 1) * seen_once_more, seen_so_often)


def good_turing_ratios(codebook: Codebook) -> list[Fraction]:
    """From r = 1 on, for the largest k at which all lie in (0, 1]. If there is none, a count of 1 is halved."""
    n = [int(codebook.ngrams[codebook.counts == r].sum()) for r in range(_LARGEST_DISCOUNTED + 2)]
    for k in range(_LARGEST_DISCOUNTED, 1, -1):
        if all(n[1 : k + 1]) and (s := Fraction((k + 1) * n[k + 1], n[1])) < 1:
            ratios = [(adjusted_count(r, n[r], n[r + 1]) / r - s) / (1 - s) for r in range(1, k + 1)]
            if all(0 < ratio <= 1 for ratio in ratios):
                return ratios
    return [Fraction(1, 2)]
