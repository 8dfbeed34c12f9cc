"""Add-k: P(w | h) = (c(hw) + k) / (c(h) + k V), for a vocabulary of V words."""

from workings.lm.algorithms.base import Cell, Shown, Terms
from workings.lm.algorithms.counted import Counted
from workings.lm.trie import Matches


class AddK(Counted):
    key = "V is the size of the vocabulary. Only the full history decides."
    not_for_arpa = "it gives all unseen words the same share, whatever the order below says"
    spreads_evenly = minds_unseen_histories = True

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        kept, freed, total = super().terms(matches, below)
        added = self.number(self.smoothing.k or 0) * self.size
        return Terms(kept, freed + added, total + added)

    def show(self, cell: Cell) -> Shown:
        k = self.number(self.smoothing.k or 0)
        figures = {"count": self.count(cell), "history count": self.history_count(cell), "k": k, "V": self.size}
        if pruned := round(cell.freed - k * self.size):
            return "({count} + {k} + {pruned} / {V}) / ({history count} + {k} × {V})", figures | {"pruned": pruned}
        return "({count} + {k}) / ({history count} + {k} × {V})", figures

    def show_unseen_history(self, skipped_orders: int) -> Shown:
        return "1 / {V}", {"count": 0, "history count": 0, "V": self.size}
