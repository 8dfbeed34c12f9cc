"""Maximum likelihood: P(w | h) = c(hw) / c(h)."""

from workings.lm.algorithms.base import Cell, Shown
from workings.lm.algorithms.counted import Counted


class MaximumLikelihood(Counted):
    key = "Only the longest history that the corpus has decides. What never followed it has probability zero."
    not_for_arpa = "it has probabilities of zero"

    def show(self, cell: Cell) -> Shown:
        figures = {"count": self.count(cell), "history count": round(cell.total)}
        if cell.freed:
            return "({count} + {pruned} × {lower}) / {history count}", {**figures, "pruned": round(cell.freed)}
        return "{count} / {history count}", {**figures}
