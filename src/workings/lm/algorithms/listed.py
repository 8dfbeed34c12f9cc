"""Models whose probabilities are listed, and not estimated here: an ARPA file's, or a table's."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.stored import Stored
from workings.lm.algorithms.base import Estimator, Markers, Terms
from workings.lm.trie import Matches, Trie

LARGEST_BACKOFF = 99
_LN_10 = np.log(10)


class Arpa(Estimator):
    """`logs` and `backoffs` are log10, by order and node. NaN marks a history that the file uses but does not list."""

    weighs_childless_histories = True

    def __init__(self, trie: Trie, markers: Markers, logs: Sequence[Array], backoffs: Sequence[Array]) -> None:
        super().__init__(trie, trie.order, markers)
        self.logs = logs
        self.backoffs = backoffs

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        logs = np.full(len(matches.nodes), np.nan)
        found = np.flatnonzero(matches.nodes >= 0)
        logs[found] = self.logs[matches.order - 1][matches.nodes[found]]
        is_listed = ~np.isnan(logs)
        if matches.order > 1:
            logs = np.where(is_listed, logs, self.backoffs[matches.order - 2][matches.histories])
        values = np.nan_to_num(np.exp(logs * _LN_10))
        return Terms(np.where(is_listed, values, 0), np.where(is_listed, 0, values), np.ones(len(logs)))

    def sizes(self) -> list[int]:
        return [int(np.count_nonzero(~np.isnan(logs))) + (k == 1) for k, logs in enumerate(self.logs, 1)]

    def exactly(self) -> Estimator:
        raise UsageError("an ARPA file holds rounded logarithms, so it has no exact fractions", "Leave --exact out.")

    def pack(self) -> Stored:
        arrays = {f"logs{k}": logs for k, logs in enumerate(self.logs, 1)}
        arrays |= {f"backoffs{k}": backoffs for k, backoffs in enumerate(self.backoffs, 1)}
        return Stored({}, arrays).add("trie", self.trie.pack())

    @classmethod
    def unpack(cls, stored: Stored, markers: Markers) -> "Arpa":
        trie = Trie.unpack(stored.part("trie"))
        logs = [stored.array(f"logs{k}", np.float32, [trie.size(k)]) for k in range(1, trie.order + 1)]
        if stored.scans:
            stored.require(not any((column > 0).any() for column in logs), "logs", "has a probability over 1")
        backoffs = [
            stored.numbers(f"backoffs{k}", np.float32, [trie.size(k)], high=LARGEST_BACKOFF)
            for k in range(1, trie.order)
        ]
        return cls(trie, markers, logs, backoffs)


class GivenProbabilities(Estimator):
    """A node's probability is values[codes[order − 1][node]]. The first value is zero."""

    not_for_arpa = "it has probabilities of zero"

    def __init__(
        self, trie: Trie, markers: Markers, codes: Sequence[Array], values: Sequence[Fraction], *, exact: bool = False
    ) -> None:
        super().__init__(trie, trie.order, markers, exact=exact)
        self.codes = codes
        self._values = values
        self.probabilities_by_code = self.numbers(values)

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        codes = self.codes[matches.order - 1]
        kept = self.probabilities_by_code[codes[matches.nodes] * (matches.nodes >= 0)]
        return Terms(kept, 0 * kept, 0 * kept + 1)

    def exactly(self) -> Estimator:
        return GivenProbabilities(self.trie, self.markers, self.codes, self._values, exact=True)

    def pack(self) -> Stored:
        arrays = {f"codes{k}": codes for k, codes in enumerate(self.codes, 1)}
        return Stored({"values": list(map(str, self._values))}, arrays).add("trie", self.trie.pack())

    @classmethod
    def unpack(cls, stored: Stored, markers: Markers) -> "GivenProbabilities":
        trie = Trie.unpack(stored.part("trie"))
        # Not Fraction(text), which would work out any power of ten that the text names.
        values = [Fraction(*map(int, text.split("/"))) for text in stored.fact("values", list[str])]
        stored.require(values[:1] == [0] and all(0 <= value <= 1 for value in values), "values", "are no probabilities")
        orders = range(1, trie.order + 1)
        codes = [stored.indices(f"codes{k}", np.uint32, [trie.size(k)], below=len(values)) for k in orders]
        return cls(trie, markers, codes, values)
