"""The weights of a model with many labels, most of which have nothing to do with most features."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.classifier.sparse_rows import as_rows
from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.core.stored import Stored

LARGEST_WEIGHT = float(np.finfo(np.float32).max)


class Listed(NamedTuple):
    """SparseWeights as kernels take them."""

    offsets: Array
    labels: Array
    values: Array
    base: Array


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
        rows = as_rows(matrix)
        product = np.empty((len(rows.offsets) - 1, len(self.base)))
        _multiply(rows, self.for_kernels(), product)
        return product

    def for_kernels(self) -> Listed:
        return Listed(*map(read_only, (self.offsets, self.labels, self.values, self.base)))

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
def _multiply(rows: SparseRows, table: Listed, product: Array) -> None:
    """Fill `product` with the sparse rows times the table."""
    for row in range(len(product)):
        first, end = rows.offsets[row], rows.offsets[row + 1]
        times_listed(rows.columns[first:end], rows.values[first:end], table, product[row])


@kernel
def times_listed(columns: Array, values: Array, table: Listed, sums: Array) -> None:
    """Fill `sums` with one sparse row times the table."""
    total = 0.0
    for i in range(len(columns)):
        prefetch(table.offsets, columns[i])
        total += values[i]
    for label in range(len(sums)):
        sums[label] = total * table.base[label]
    for i in range(len(columns)):
        feature, value = columns[i], np.float64(values[i])
        for cell in range(table.offsets[feature], table.offsets[feature + 1]):
            sums[table.labels[unsigned(cell)]] += value * table.values[unsigned(cell)]
