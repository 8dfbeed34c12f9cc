"""The weights of a model with many labels, most of which have nothing to do with most features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from workings.algorithms.rows import SparseRows
from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.stored import Stored

LARGEST_WEIGHT = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class SparseWeights:
    """A table of features by labels. A cell is its label's `base`, plus the value that is listed for it, if one is.

    Feature i lists labels[offsets[i]:offsets[i + 1]], with those `values`.
    """

    offsets: Array
    labels: Array
    values: Array
    base: Array

    @classmethod
    def of(cls, table: Any, base: Array | None = None) -> "SparseWeights":
        """From a sparse array of SciPy's."""
        table = table.tocsr()
        base = np.zeros(table.shape[1]) if base is None else base
        values = table.data.astype(np.float32, copy=False)
        return cls(table.indptr.astype(np.int64), table.indices.astype(np.uint16), values, base.astype(np.float32))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.offsets) - 1, len(self.base)

    def rows(self, features: Array) -> Array:
        found = np.tile(self.base, (len(features), 1))
        for row, feature in zip(found, features, strict=True):
            listed = slice(self.offsets[feature], self.offsets[feature + 1])
            row[self.labels[listed]] += self.values[listed]
        return found

    def column(self, label: int) -> Array:
        found, cells = np.full(self.shape[0], self.base[label]), np.flatnonzero(self.labels == label)
        found[np.searchsorted(self.offsets, cells, "right") - 1] += self.values[cells]
        return found

    def scores(self, matrix: Any) -> Array:
        """The matrix times this table."""
        matrix = sparse.csr_array(matrix)
        product = np.outer(matrix.astype(float).sum(axis=1), self.base)
        offsets, labels, values = map(read_only, (self.offsets, self.labels, self.values))
        _add_listed(SparseRows.of(matrix), offsets, labels, values, product)
        return product

    def pack(self) -> Stored:
        return Stored({}, {"offsets": self.offsets, "labels": self.labels, "values": self.values, "base": self.base})

    @classmethod
    def unpack(cls, stored: Stored, features: int | None, labels: int, low: float = -LARGEST_WEIGHT) -> "SparseWeights":
        values = stored.numbers("values", np.float32, [None], low, LARGEST_WEIGHT)
        return cls(
            stored.offsets("offsets", rows=features, end=len(values)),
            stored.indices("labels", np.uint16, [len(values)], below=labels),
            values,
            stored.numbers("base", np.float32, [labels], low, LARGEST_WEIGHT),
        )


@kernel
def _add_listed(rows: SparseRows, offsets: Array, labels: Array, values: Array, product: Array) -> None:
    """Add the sparse rows times the listed values to `product`."""
    for row in range(len(product)):
        sums = product[row]
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            feature, value = rows.columns[i], np.float64(rows.values[i])
            for cell in range(offsets[feature], offsets[feature + 1]):
                sums[labels[unsigned(cell)]] += value * values[unsigned(cell)]
