"""Among the labels that the judges dispute, how plausible each still is.

The judges' own mistakes are mostly near misses: the given label is among the better ones, and is like the label that
they chose. A label that is behind the whole field, and unlike their choice, is far likelier to be wrong itself.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from workings.core.arrays import Array

_TEMPERATURE = 2  # at which the whole field of labels counts, and not just the best
_LEADERS = 32
_TINY = 1e-30


class Standing(NamedTuple):
    """For each row, ln P(its label) at the higher temperature; and as a sparse row, P of it and the likeliest."""

    softened: Array
    leaders: Any


class Overlap:
    """Two labels are alike as far as the same rows are likely under both: sums[a, b] = Σ P(a | row) × P(b | row)."""

    def __init__(self, labels: int) -> None:
        self.sums = np.zeros((labels, labels), np.float32)

    def add(self, scores: Array, knows: Array, truths: Array) -> Standing:
        """Take in some rows' scores, which then need not be kept."""
        scores = np.where(knows, scores, -1e4)
        probabilities, count = softmax(scores, axis=1), min(_LEADERS, len(knows))
        is_given = np.arange(len(knows)) == truths[:, None]
        given_first = np.where(is_given, np.inf, probabilities)
        best = np.argpartition(-given_first, count - 1, axis=1)[:, :count]
        cells = np.take_along_axis(probabilities, best, axis=1).ravel()
        leaders = sparse.csr_array((cells, best.ravel(), count * np.arange(len(scores) + 1)), scores.shape)
        led = np.unique(best)
        self.sums[led] += leaders[:, led].T @ probabilities
        return Standing(log_softmax(scores / _TEMPERATURE, axis=1)[is_given], leaders)

    def log_plausibilities(self, standing: Standing, truths: Array) -> Array:
        """Of the geometric mean of a label's softened probability, twice, and its likeness to the leading labels."""
        sizes = np.sqrt(self.sums.sum(axis=1, dtype=float) + 1)  # so that a rare label is not unlike every other
        rows, leaders, probabilities = sparse.find(standing.leaders)
        likeness = self.sums[leaders, truths[rows]] / (sizes[leaders] * sizes[truths[rows]])
        expected = np.bincount(rows, probabilities * likeness, len(truths)).clip(_TINY, 1)
        return (2 * standing.softened + np.log(expected)) / 3
