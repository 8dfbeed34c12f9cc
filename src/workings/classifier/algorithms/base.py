"""What every learner takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from workings.algorithms.rows import SparseRows, aligned_matrix
from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel

MANY_LABELS = 160
_LARGE_TABLE, _SPARSE_SHARE, _CELLS_AT_ONCE = 1 << 22, 0.05, 1 << 20


class Epoch(NamedTuple):
    """One pass over the examples, as kernels take it: the rows in `order`, and the labels of all rows."""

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
    """Only `rows` of the matrix are to be learned from.

    `labels` has a number below `classes` for each row; or for several labels to a row, a yes or no for each label.
    """

    matrix: Any
    sparse: SparseRows
    labels: Array
    rows: Array
    classes: int
    features: int  # those columns that can be other than zero
    threads: int | None = 1  # for a learner that can use several
    are_texts: bool = False

    def with_rows(self, matrix: Any, labels: Array, classes: int) -> "Examples":
        """All the rows of another matrix with the same columns."""
        rows = np.arange(len(labels))
        return self._replace(matrix=matrix, sparse=frozen(matrix), labels=labels, rows=rows, classes=classes)

    @property
    def is_multi_label(self) -> bool:
        return self.labels.ndim == 2

    @property
    def has_many_labels(self) -> bool:
        return self.classes > MANY_LABELS

    @property
    def wants_sparse_weights(self) -> bool:
        return wants_sparse_weights(self.matrix, self.classes)

    def members(self) -> Any:
        """A sparse row for each label, with a 1 for each of the `rows` that has it."""
        labels = self.labels[self.rows]
        places, labels = np.nonzero(labels) if self.is_multi_label else (slice(None), labels)
        cells = np.ones(len(labels)), (labels, self.rows[places])
        return csr_array(cells, (self.classes, self.matrix.shape[0]))

    def log_odds(self) -> Array:
        """That one of the `rows` has each label. Half a row is added to each side, as either may have none."""
        sizes = np.diff(self.members().indptr)
        return np.log((sizes + 0.5) / (len(self.rows) - sizes + 0.5))

    def epoch(self, shuffle: bool, random: np.random.Generator) -> Epoch:
        return Epoch(self.sparse, self.labels, random.permutation(self.rows) if shuffle else self.rows)


@dataclass
class Learned:
    """A label's score is features × its column of `weights`, plus its bias.

    With many labels `weights` may be one of SciPy's sparse arrays, and a label's `base` is added to all of its column.
    """

    weights: Any
    bias: Array
    history: dict[str, list[Any]] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)  # what a working needs besides
    base: Array | None = None


def frozen(matrix: Any) -> SparseRows:
    """Make a matrix read-only, and give its rows for kernels.

    Threads share it, and some methods of SciPy's, such as `power`, first sort it in place. Those now raise an error.
    """
    rows = SparseRows.of(matrix)
    matrix.data, matrix.indices, matrix.indptr = map(read_only, (matrix.data, matrix.indices, matrix.indptr))
    return rows


def wants_sparse_weights(matrix: Any, labels: int) -> bool:
    """Whether a weight for every feature and label would be a large table, and one that is mostly idle."""
    height, width = matrix.shape
    return labels > MANY_LABELS and width * labels > _LARGE_TABLE and matrix.nnz < _SPARSE_SHARE * height * width


def sparse_by_blocks(features: int, labels: int, block_of: Callable[[slice], Array]) -> Any:
    """The cells that are not 0. `block_of` gives the weights of a few features, so that all are never held at once."""
    height = max(_CELLS_AT_ONCE // labels, 1)
    blocks = (block_of(slice(first, min(first + height, features))) for first in range(0, features, height))
    return vstack([csr_array(block, dtype=np.float32) for block in blocks], "csr")


@kernel
def has_label(labels: Array, row: int, label: int) -> bool:
    """For `labels` of either shape. The compiler keeps only the branch that applies."""
    if labels.ndim == 2:
        return labels[row, label]
    return labels[row] == label
