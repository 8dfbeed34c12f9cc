"""From features to scores, and from scores to probabilities."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from workings.algorithms.rows import SparseRows
from workings.classifier.multi_label import Sigmoids
from workings.classifier.sparse_weights import LARGEST_WEIGHT as LARGEST_WEIGHT
from workings.classifier.sparse_weights import SparseWeights
from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import LANES, prefetch, signed, unsigned
from workings.core.stored import Stored

COLDEST = 1e-6
_ROWS_AHEAD, _CELLS_AT_ONCE = 24, 1 << 22


class Head(Protocol):
    def decide(self, matrix: Any) -> tuple[Array, Array]:
        """For each row, its label's number and the probability of every label."""

    def pack(self) -> Stored: ...


@dataclass
class Linear:
    """P(label) = softmax(scores / temperature), or with `sigmoids` each label's own. Ties go to the first label."""

    weights: Array | SparseWeights
    bias: Array
    temperature: float = 1.0
    kept: dict[str, Any] = field(default_factory=dict)
    sigmoids: Sigmoids | None = None

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        rows, height = matrix.shape[0], _CELLS_AT_ONCE // len(self.bias) + 1
        if rows <= height:
            return self.decide_by(finite(self.scores(matrix)))
        chosen, probabilities = np.empty(rows, np.intp), np.empty((rows, len(self.bias)))
        for first in range(0, rows, height):  # so that the result is the only large table
            part = slice(first, first + height)
            chosen[part], probabilities[part] = self.decide(matrix[part])
        return chosen, probabilities

    def decide_by(self, scores: Array) -> tuple[Array, Array]:
        if self.sigmoids is None:
            return scores.argmax(axis=1), softmax(scores, self.temperature)
        probabilities = self.sigmoids.probabilities(scores)
        return probabilities.argmax(axis=1), probabilities

    def scores(self, matrix: Any) -> Array:
        scores = self.weights.scores(matrix) if isinstance(self.weights, SparseWeights) else times(matrix, self.weights)
        return scores + self.bias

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
    return np.maximum(scores, -1e300, dtype=float)


def softmax(scores: Array, temperature: float = 1) -> Array:
    weights = (scores - scores.max(axis=1, keepdims=True)) / temperature
    np.exp(weights, out=weights)  # in place, as with many labels these are the largest arrays
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def times(matrix: Any, weights: Array) -> Array:
    """SciPy's product waits for each row of weights in turn, and its sums of 32 bits drift in a long text."""
    if not (sparse.issparse(matrix) and matrix.format == "csr" and matrix.dtype == weights.dtype == np.float32):
        return matrix @ weights
    product = np.zeros((matrix.shape[0], weights.shape[1]))
    _add_rows(SparseRows.of(matrix), read_only(np.ascontiguousarray(weights)), product)
    return product


@kernel
def _add_rows(rows: SparseRows, weights: Array, product: Array) -> None:
    """Add the sparse rows times the weights to `product`."""
    width = weights.shape[1]
    for row in range(len(product)):
        sums = product[row]
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            ahead = width * signed(rows.columns[unsigned(min(i + _ROWS_AHEAD, len(rows.columns) - 1))])
            for cell in range(0, width + LANES - 1, LANES):
                prefetch(weights, ahead + min(cell, width - 1))
            value = np.float64(rows.values[unsigned(i)])
            own = weights[unsigned(rows.columns[unsigned(i)])]
            for label in range(width):
                sums[label] += value * own[label]
