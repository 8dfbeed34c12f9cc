"""Add-k: P(w | h) = (c(hw) + k) / (c(h) + k V), for a vocabulary of V words."""

from typing import Any

from workings.lm.algorithms.base import Terms
from workings.lm.algorithms.counted import Counted
from workings.lm.trie import Matches


class AddK(Counted):
    not_for_arpa = "it gives all unseen words the same share, whatever the order below says"
    spreads_evenly = minds_unseen_histories = True

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        kept, freed, total = super().terms(matches, below)
        return Terms(kept, freed + self.added, total + self.added)

    @property
    def added(self) -> Any:
        """k V"""
        return self.number(self.smoothing.k or 0) * self.size
