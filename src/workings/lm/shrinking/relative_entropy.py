"""What a back-off model loses with one n-gram (Stolcke, 1998): the relative entropy from it to the model without.

Without hw, its probability p = P(w | h) joins the mass F that h leaves to unlisted words, and q = P(w | h′) joins the
mass R that those have after the shorter history h′. The back-off weight goes from α = F / R to α′ = (F + p) / (R + q):

    D = P(h) × (p ln(p / (α′ q)) + F ln(α / α′))

The perplexity of the model's own text rises by the fraction exp(D) − 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.listed import Arpa
from workings.lm.normalizing import NO_ROOM, powers_of_ten
from workings.lm.suffixes import Branches

_LOG_ZERO = -99


class Removal(NamedTuple):
    """For each of some n-grams: p, q, F and R."""

    probability: Array
    lower: Array
    left: Array
    room: Array

    @classmethod
    def of(cls, tables: Arpa, suffixes: Sequence[Array], order: int, part: Branches) -> "Removal":
        own_logs = tables.logs[order - 1][part.nodes]
        lower_logs = tables.logs[order - 2][suffixes[order - 1][part.nodes]]
        probability, lower = (powers_of_ten(np.fmax(logs, _LOG_ZERO)) for logs in (own_logs, lower_logs))
        left, room = (part.spread(np.maximum(1 - part.sums(listed), NO_ROOM)) for listed in (probability, lower))
        return cls(probability, lower, left, room)

    def relative_entropy(self) -> Array:
        """Given the history, in nats."""
        p, q, left, room = self
        log_weight_ratio = np.log1p(q / room) - np.log1p(p / left)  # ln(α / α′), which is often tiny
        return np.maximum(p * (np.log(p * room / (q * left)) + log_weight_ratio) + left * log_weight_ratio, 0)
