"""What every learner takes and gives."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.rows import SparseRows, aligned_matrix
from workings.core.arrays import Array


class Epoch(NamedTuple):
    """One pass over the examples, as kernels take it: the rows in `order`, and the label of each row."""

    rows: SparseRows
    labels: Array
    order: Array


class Linear(NamedTuple):
    """A linear model in training. `weights` is flat, with a row of len(scores) for each feature."""

    weights: Array
    bias: Array  # one for each label
    learns_bias: bool
    scores: Array  # room for one example's, padded to whole lanes

    @classmethod
    def around(cls, weights: Array, classes: int, *, learns_bias: bool) -> "Linear":
        """With a bias of zero. It trains the given aligned matrix in place."""
        bias, scores = aligned_matrix(2, classes)
        return cls(weights.reshape(-1), bias[:classes], learns_bias, scores)


class Examples(NamedTuple):
    """Only `rows` of the matrix are to be learned from. `labels` are numbers below `classes`."""

    matrix: Any
    sparse: SparseRows
    labels: Array
    rows: Array
    classes: int
    features: int  # those columns that can be other than zero

    def epoch(self, shuffle: bool, random: np.random.Generator) -> Epoch:
        return Epoch(self.sparse, self.labels, random.permutation(self.rows) if shuffle else self.rows)


@dataclass
class Learned:
    """A label's score is features × its column of `weights`, plus its bias."""

    weights: Array
    bias: Array
    history: dict[str, list[Any]] = field(default_factory=dict)
    kept: dict[str, Array] = field(default_factory=dict)  # what a working needs besides
