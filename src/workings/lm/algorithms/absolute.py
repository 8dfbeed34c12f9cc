"""Absolute discounting (Ney et al., 1994): every count gives up the same amount D."""

from fractions import Fraction
from typing import Any

from workings.core.arrays import Array
from workings.lm.algorithms.back_off import BackOff
from workings.lm.algorithms.base import Cell, Shown
from workings.lm.algorithms.counted import Counted
from workings.lm.counts import Codebook


class AbsoluteDiscounting(Counted):
    key = "γ is the share of the history's count that its followers' discounts free."

    def discount(self, codebook: Codebook) -> Fraction:
        """Unless it is given, n(1) / (n(1) + 2 n(2)), where n(k) n-grams have the count k."""
        once, twice = (int(codebook.ngrams[codebook.counts == count].sum()) for count in (1, 2))
        return self.smoothing.discount or (Fraction(once, once + 2 * twice) if once and twice else Fraction(1, 2))

    def amounts(self, order: int, codebook: Codebook) -> tuple[Array, Array]:
        freed = self.numbers(1 * (codebook.counts > 0)) * self.number(self.discount(codebook))
        return self.numbers(codebook.counts) - freed, freed

    def facts(self) -> dict[str, Any]:
        return {"discounts": [float(self.discount(codebook)) for codebook in self.counts.codebooks[: self.order]]}

    def show(self, cell: Cell) -> Shown:
        count = self.count(cell)
        total = round(cell.total)
        figures = {"count": count, "discount": count - cell.kept, "history count": total, "γ": cell.freed / cell.total}
        return "({count} − {discount}) / {history count} + {γ} × {lower}", figures


class AbsoluteBackOff(BackOff, AbsoluteDiscounting):
    @property
    def needs_every_count(self) -> bool:  # type: ignore[override]
        return self.smoothing.redistribute == "back-off"
