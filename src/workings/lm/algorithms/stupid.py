"""Stupid back-off (Brants et al., 2007): S(w | h) = c(hw) / c(h) if hw was seen, else a factor × the order below."""

from typing import Any

import numpy as np

from workings.lm.algorithms.base import Terms
from workings.lm.algorithms.counted import Counted
from workings.lm.trie import Matches


class StupidBackoff(Counted):
    not_for_arpa = "it charges a factor even for a history that was never seen"
    is_normalized, minds_unseen_histories = False, True

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        kept, _, total = super().terms(matches, below)
        choices = (self.weight(matches.order, opens_line=opens) for opens in (True, False))
        weights = np.where(self.opens_line(matches.order, matches.histories), *choices)
        return Terms(kept, weights * total * ((kept == 0) & (matches.order > 1)), total)

    def weight(self, order: int, *, opens_line: bool) -> Any:
        """A history that opens the line pays for the higher orders too."""
        return self.unseen_history_weight(1 + self.order - order if opens_line else 1)

    def unseen_history_weight(self, skipped_orders: Any) -> Any:
        return np.power(self.number(self.smoothing.factor or 0), skipped_orders)
