"""Static interpolation (Stolcke, 2002): a weighted sum of models, held as one back-off model.

    P(w | h) = Σ weight(i) × P_i(w | h)   if any part lists hw, and otherwise   α(h) × P(w | h without its first word)

A part's `<unk>` stands for all the words that it lacks. So half of that probability is shared equally among the words
that only other parts have, and the other half stays with `<unk>`. Each part then sums to one over all their words.
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.stored import Stored
from workings.lm.algorithms.base import Estimator, Markers
from workings.lm.algorithms.listed import Arpa
from workings.lm.algorithms.storing import estimator_settings, unpack_estimator, unpack_markers
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

KEPT_BY_UNKNOWN = 0.5


class Member(NamedTuple):
    """A part within a mixture. `own_ids` has its id for each of the mixture's, or UNKNOWN if it lacks the word."""

    name: str
    estimator: Estimator
    own_ids: Array

    @property
    def lacking(self) -> int:
        """How many words only other parts have."""
        return int(np.count_nonzero(self.own_ids == UNKNOWN)) - 1

    def portions(self) -> Array:
        """For each of the mixture's ids, how much it gets of the probability that this part gives."""
        portions = np.ones(len(self.own_ids))
        if lacking := self.lacking:
            portions[self.own_ids == UNKNOWN] = (1 - KEPT_BY_UNKNOWN) / lacking
            portions[UNKNOWN] = KEPT_BY_UNKNOWN
        return portions

    def probability(self, ngram: Array) -> float:
        """Of the last of the mixture's ids, after the others and no more."""
        opens_line = len(ngram) > 1 and ngram[0] == BOUNDARY
        stream = np.insert(self.own_ids[ngram], 0, BOUNDARY)
        return float(self.estimator.probabilities(stream, bos=opens_line)[-1])

    def pack(self) -> Stored:
        settings, markers = estimator_settings(self.estimator), self.estimator.markers._asdict()
        stored = Stored({"name": self.name, "settings": settings, "markers": markers}, {"own_ids": self.own_ids})
        return stored.add("estimator", self.estimator.pack())

    @classmethod
    def unpack(cls, stored: Stored, ids: int) -> "Member":
        estimator = unpack_estimator(stored.part("estimator"), stored.part("settings"), unpack_markers(stored))
        stored.require(estimator.size > 0, "estimator")
        own_ids = stored.indices("own_ids", np.int32, [ids], below=estimator.trie.size(1))
        stored.require(own_ids[:2].tolist() == [BOUNDARY, UNKNOWN], "own_ids")
        return cls(stored.fact("name", str), estimator, own_ids)


class Scales(NamedTuple):
    """The histories of one order after which the parts do not sum to one, in order, and the factor that mended that."""

    histories: Array
    factors: Array

    def of(self, history: int) -> float:
        place = self.histories.searchsorted(history)
        return float(self.factors[place]) if history in self.histories[place : place + 1] else 1.0

    @classmethod
    def unpack(cls, stored: Stored) -> "Scales":
        histories = stored.array("histories", np.int64, [None])
        return cls(histories, stored.numbers("factors", np.float64, histories.shape, 0, sys.float_info.max))


class Mixture(Arpa):
    """It scores from its tables alone, as its export does. It keeps its members for the working."""

    def __init__(
        self, tables: Arpa, members: Sequence[Member], weights: Sequence[float], scales: Sequence[Scales]
    ) -> None:
        super().__init__(tables.trie, tables.markers, tables.logs, tables.backoffs)
        self.tables = tables
        self.members = members
        self.weights = weights
        self.scales = scales

    def exactly(self) -> Estimator:
        raise UsageError("a mixture holds rounded logarithms, so it has no exact fractions", "Leave --exact out.")

    def pack(self) -> Stored:
        stored = super().pack()
        stored.facts["weights"] = list(self.weights)
        for place, member in enumerate(self.members, 1):
            stored.add(f"part{place}", member.pack())
        for order, scales in enumerate(self.scales, 1):
            stored.add(f"scales{order}", Stored({}, scales._asdict()))
        return stored

    @classmethod
    def unpack(cls, stored: Stored, markers: Markers) -> "Mixture":
        tables, weights = Arpa.unpack(stored, markers), stored.fact("weights", list[float])
        stored.require(weights and all(0 < weight <= 1 for weight in weights), "weights", "are no probabilities")
        places = range(1, len(weights) + 1)
        members = [Member.unpack(stored.part(f"part{place}"), tables.trie.size(1)) for place in places]
        scales = [Scales.unpack(stored.part(f"scales{order}")) for order in range(1, tables.order + 1)]
        return cls(tables, members, weights, scales)
