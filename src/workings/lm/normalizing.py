"""The back-off weights with which listed probabilities sum to one after every history.

    α(h) = (1 − Σ P(w | h)) / (1 − Σ P(w | h without its first word)),   both sums over the words listed after h

Where the lower sum is nearly 1, rounding would decide the quotient. So the 1 under the line is replaced by what the
shorter history really sums to, with its numbers as they are stored.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.listed import Arpa
from workings.lm.suffixes import Branches, branches, with_all_suffixes
from workings.lm.trie import Trie

LEAST_LEFT = 1e-7  # for the unlisted words, so that rounding makes none of them impossible
NO_ROOM = 1e-12  # the unlisted words have no probability at the order below, but for the error of a sum
_TOLERANCE = 1e-6
_LN_10 = np.log(10)


def powers_of_ten(logs: Array) -> Array:
    return np.exp(logs * _LN_10, dtype=np.float64)


def normalized(trie: Trie, markers: Markers, logs: Sequence[Array], workers: Workers) -> Arpa:
    """The model that lists these log10 probabilities, by order and node, and sums to one after every history.

    It lists every prefix and suffix too: one that is missing, or is NaN, gets the probability that backing off gives.
    Probabilities stay as they are, but where no weight can make up the sum, as with the unigrams. Those are scaled.
    """
    trie, logs, suffixes = with_all_suffixes(trie, logs, (np.nan,), workers)
    tables = _Tables(trie, logs, suffixes)
    for order in range(2, trie.order + 1):
        workers.run(partial(tables.weigh, order), branches(trie, order))
    return Arpa(trie, markers, tables.logs, tables.backoffs)


class _Tables:
    """Filled from the bigrams up. totals[k] has what each history of k words sums to."""

    def __init__(self, trie: Trie, logs: Sequence[Array], suffixes: Sequence[Array]) -> None:
        self._suffixes = suffixes
        self.logs = [column.astype(np.float32) for column in logs]
        self.backoffs = [np.zeros(len(words), np.float32) for words in trie.words[:-1]]
        total = np.nansum(powers_of_ten(self.logs[0]))
        if total > 0 and abs(total - 1) > _TOLERANCE:
            self.logs[0] = np.minimum(self.logs[0] - np.log10(total), 0).astype(np.float32)
        self._totals = [np.nansum(powers_of_ten(self.logs[0]), keepdims=True)]
        self._totals += [np.empty(len(words)) for words in trie.words[:-1]]

    def weigh(self, order: int, part: Branches) -> None:
        logs = self.logs[order - 1][part.nodes]
        lower_logs = self.logs[order - 2][self._suffixes[order - 1][part.nodes]]
        is_blank = np.isnan(logs)
        claimed = part.sums(np.where(is_blank | np.isnan(lower_logs), 0, powers_of_ten(lower_logs)))
        room = self._totals[order - 2][self._suffixes[order - 2][part.histories]] - claimed
        has_room = room > NO_ROOM
        seen = _scale_to_fit(part, logs, has_room)
        is_weighed = has_room & (seen + claimed > 0)
        weights = np.divide(np.maximum(1 - seen, LEAST_LEFT), room, np.ones(len(room)), where=is_weighed)
        backoffs = self.backoffs[order - 2][part.histories]
        backoffs[:] = np.log10(weights)
        self._totals[order - 1][part.histories] = seen + powers_of_ten(backoffs) * room
        if is_blank.any():
            backed_off = np.nan_to_num(part.spread(backoffs) + lower_logs, nan=-np.inf, neginf=-np.inf)
            logs[is_blank] = np.minimum(backed_off[is_blank], 0)


def _scale_to_fit(part: Branches, logs: Array, has_room: Array) -> Array:
    """Scale the followers that sum to over one, or to less with no word left. Returns each history's sum."""
    seen = _listed_sums(part, logs)
    is_off = (seen > 1 + _TOLERANCE) | (~has_room & (seen > 0) & (seen < 1 - _TOLERANCE))
    if not is_off.any():
        return seen
    logs -= part.spread(np.log10(np.where(is_off, seen, 1)))
    np.minimum(logs, 0, out=logs)
    return _listed_sums(part, logs)


def _listed_sums(part: Branches, logs: Array) -> Array:
    return part.sums(np.fmax(powers_of_ten(logs), 0))
