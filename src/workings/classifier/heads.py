"""From features to scores, and from scores to probabilities."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from workings.classifier.multi_label import Sigmoids
from workings.classifier.sparse_rows import times
from workings.classifier.sparse_weights import LARGEST_WEIGHT as LARGEST_WEIGHT
from workings.classifier.sparse_weights import SparseWeights
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.stored import Stored

COLDEST = 1e-6
_LOWEST_SCORE = -1e300


class Head(Protocol):
    def decide(self, matrix: Any) -> tuple[Array, Array]:
        """For each row, its label's number and the probability of every label."""

    def pack(self) -> Stored: ...


class Calibration(NamedTuple):
    """From scores to probabilities, as kernels take it. A softmax has no `slopes` or `intercepts`."""

    temperature: float
    slopes: Array
    intercepts: Array


@dataclass
class Linear:
    """P(label) = softmax(scores / temperature), or with `sigmoids` each label's own. Ties go to the first label."""

    weights: Array | SparseWeights
    bias: Array
    temperature: float = 1.0
    kept: dict[str, Any] = field(default_factory=dict)
    sigmoids: Sigmoids | None = None

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        return self.decide_by(self.scores(matrix))

    def decide_by(self, scores: Array) -> tuple[Array, Array]:
        """The scores are overwritten, so that with many labels there is only one large table."""
        chosen, table = np.empty(len(scores), np.intp), np.require(scores, float, ["C", "W"])
        _decide_all(table, self.calibration(), chosen)
        return chosen, table

    def calibration(self) -> Calibration:
        sigmoids = self.sigmoids or Sigmoids.identity(0)
        return Calibration(float(self.temperature), sigmoids.slopes.astype(float), sigmoids.intercepts.astype(float))

    def scores(self, matrix: Any) -> Array:
        scores = self.weights.scores(matrix) if isinstance(self.weights, SparseWeights) else times(matrix, self.weights)
        return np.add(scores, self.bias, out=scores if scores.dtype == self.bias.dtype else None)

    def weights_of(self, features: Array) -> Array:
        """A row for each of these features, with its weight for every label."""
        return _rows(self.weights, features)

    def weights_for(self, label: int) -> Array:
        """The weight of every feature, for the label of this number."""
        return self.weights.column(label) if isinstance(self.weights, SparseWeights) else self.weights[:, label]

    def counts_of(self, features: Array) -> Array:
        """Naive Bayes's: a row for each of these features, with its count under every label."""
        return _rows(self.kept["counts"], features)

    def pack(self) -> Stored:
        stored = Stored({"temperature": self.temperature})
        for name, table in {"weights": self.weights, "bias": self.bias, **self.kept}.items():
            if isinstance(table, SparseWeights):
                stored.add(name, table.pack())
            else:
                stored.arrays[name] = table
        return stored.add("sigmoids", self.sigmoids.pack()) if self.sigmoids else stored

    @classmethod
    def unpack(cls, stored: Stored, columns: int | None, labels: int) -> "Linear":
        """A model without features takes any number of `columns`."""
        weights: Array | SparseWeights
        kept: dict[str, Any] = {}
        if "weights" in stored.facts:
            weights = SparseWeights.unpack(stored.part("weights"), columns, labels)
        else:
            weights = stored.numbers("weights", np.float32, [columns, labels], high=LARGEST_WEIGHT)
        bias = stored.numbers("bias", np.float64, [labels], high=LARGEST_WEIGHT)
        if "counts" in stored.facts:
            kept["counts"] = SparseWeights.unpack(stored.part("counts"), weights.shape[0], labels, low=0)
        elif "counts" in stored.arrays:
            kept["counts"] = stored.numbers("counts", np.float32, weights.shape, 0, LARGEST_WEIGHT)
        if "counts" in kept:
            kept["totals"] = stored.numbers("totals", np.number, [labels], 0, LARGEST_WEIGHT)
            kept["documents"] = stored.numbers("documents", np.integer, [labels], 1, 2**48)
        if "embeddings" in stored.arrays:
            kept["embeddings"] = stored.array("embeddings", np.float32, [weights.shape[0], None])
        sigmoids = Sigmoids.unpack(stored.part("sigmoids"), labels) if "sigmoids" in stored.facts else None
        return cls(weights, bias, stored.number("temperature", float, COLDEST, LARGEST_WEIGHT), kept, sigmoids)


def _rows(table: Array | SparseWeights, features: Array) -> Array:
    return table.rows(features) if isinstance(table, SparseWeights) else table[features]


def finite(scores: Array) -> Array:
    """Unsmoothed Naive Bayes can rule out every label, and then they are all alike."""
    return np.maximum(scores, _LOWEST_SCORE, dtype=float)


def softmax(scores: Array, temperature: float = 1) -> Array:
    weights = (scores - scores.max(axis=1, keepdims=True)) / temperature
    np.exp(weights, out=weights)  # in place, as with many labels these are the largest arrays
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


@kernel
def _decide_all(scores: Array, calibration: Calibration, chosen: Array) -> None:
    """Turn each row's scores into its probabilities, and fill in its label."""
    for row in range(len(chosen)):
        chosen[row] = decide_by_scores(scores[row], calibration)


@kernel
def decide_by_scores(row: Array, calibration: Calibration) -> int:
    """Turn one text's scores into its probabilities, and give its label."""
    for label in range(len(row)):
        row[label] = max(row[label], _LOWEST_SCORE)
    if not len(calibration.slopes):
        return softmax_of_row(row, calibration.temperature, row)
    for label in range(len(row)):
        log_odds = calibration.slopes[label] * row[label] + calibration.intercepts[label]
        odds = math.exp(-abs(log_odds))
        row[label] = (1 if log_odds >= 0 else odds) / (1 + odds)
    return _first_highest(row)


@kernel
def softmax_of_row(scores: Array, temperature: float, probabilities: Array) -> int:
    """Fill in the probabilities, and give the label with the highest score."""
    best = _first_highest(scores)
    highest, total = scores[best], 0.0
    for label in range(len(scores)):
        probabilities[label] = math.exp((scores[label] - highest) / temperature)
        total += probabilities[label]
    for label in range(len(scores)):
        probabilities[label] /= total
    return best


@kernel
def _first_highest(values: Array) -> int:
    """Its place."""
    best, highest = 0, values[0]
    for place in range(len(values)):
        if values[place] > highest:
            best, highest = place, values[place]
    return best
