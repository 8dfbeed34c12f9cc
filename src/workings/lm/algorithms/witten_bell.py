"""Interpolated Witten–Bell: P(w | h) = (c(hw) + T(h) × the order below) / (c(h) + T(h))."""

from workings.core.arrays import Array
from workings.lm.algorithms.base import Cell, Shown
from workings.lm.algorithms.counted import Counted
from workings.lm.counts import Codebook, Pruned


class WittenBell(Counted):
    key = "T is the number of distinct words seen after the history, plus the count of any that were pruned."

    def amounts(self, order: int, codebook: Codebook) -> tuple[Array, Array]:
        return self.numbers(codebook.counts), self.numbers(1 * (codebook.counts > 0))

    def lost(self, order: int, pruned: Pruned) -> Array:
        return pruned.counts + pruned.ngrams

    def show(self, cell: Cell) -> Shown:
        figures = {"count": self.count(cell), "history count": round(cell.total - cell.freed), "T": round(cell.freed)}
        return "({count} + {T} × {lower}) / ({history count} + {T})", {**figures}
