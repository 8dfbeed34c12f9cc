"""Interpolated Witten–Bell: P(w | h) = (c(hw) + T(h) × the order below) / (c(h) + T(h))."""

from workings.core.arrays import Array
from workings.lm.algorithms.counted import Counted
from workings.lm.counts import Codebook, Pruned


class WittenBell(Counted):
    def amounts(self, order: int, codebook: Codebook) -> tuple[Array, Array]:
        return self.numbers(codebook.counts), self.numbers(1 * (codebook.counts > 0))

    def lost(self, order: int, pruned: Pruned) -> Array:
        return pruned.counts + pruned.ngrams
