"""Texts as sparse rows of features. Predicting needs no SciPy, which is slow to import."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.core.arrays import Array, offsets_of, read_only
from workings.core.kernel import kernel
from workings.core.machine import LANES, prefetch, signed, unsigned

Sparse = Any  # SciPy's CSR
_LINES_AHEAD = 48  # of the cache


def as_scipy(rows: SparseRows, width: int) -> Sparse:
    from scipy.sparse import csr_array

    offsets = rows.offsets.astype(np.int32) if len(rows.columns) < 1 << 31 else rows.offsets
    return csr_array((rows.values, rows.columns, offsets), (len(offsets) - 1, width))


def as_rows(matrix: Any) -> SparseRows:
    if isinstance(matrix, SparseRows):
        return matrix
    from scipy.sparse import csr_array

    return SparseRows.of(csr_array(matrix))


def one_below_another(parts: Sequence[SparseRows]) -> SparseRows:
    return SparseRows(
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
    )


def side_by_side(left: SparseRows, width: int, right: SparseRows) -> SparseRows:
    """`width` is that of the left rows."""
    cells = len(left.columns) + len(right.columns)
    both = SparseRows(left.offsets + right.offsets, np.empty(cells, np.int32), np.empty(cells, np.float32))
    _copy_rows(left, both.offsets, 0, both)
    _copy_rows(right, both.offsets[:-1] + np.diff(left.offsets), width, both)
    return both


def times(matrix: Any, weights: Array) -> Array:
    """SciPy's product waits for each row of weights in turn, and its sums of 32 bits drift in a long text."""
    if not isinstance(matrix, SparseRows):
        if not (getattr(matrix, "format", None) == "csr" and matrix.dtype == weights.dtype == np.float32):
            return matrix @ weights
        matrix = SparseRows.of(matrix)
    product = np.zeros((len(matrix.offsets) - 1, weights.shape[1]))
    _multiply(matrix, for_kernels(weights), product)
    return product


def for_kernels(weights: Array) -> Array:
    return read_only(np.ascontiguousarray(weights))


@kernel
def _copy_rows(source: SparseRows, places: Array, shift: int, target: SparseRows) -> None:
    """Copy each row to its place among the target's cells, so many columns further right."""
    for row in range(len(source.offsets) - 1):
        first = source.offsets[row]
        for i in range(source.offsets[row + 1] - first):
            target.columns[unsigned(places[row] + i)] = source.columns[unsigned(first + i)] + shift
            target.values[unsigned(places[row] + i)] = source.values[unsigned(first + i)]


@kernel
def _multiply(rows: SparseRows, weights: Array, product: Array) -> None:
    """Add the sparse rows times the weights to `product`."""
    for row in range(len(product)):
        first, end = rows.offsets[row], rows.offsets[row + 1]
        add_rows(rows.columns[first:end], rows.values[first:end], weights, product[row])


@kernel
def add_rows(columns: Array, values: Array, weights: Array, sums: Array) -> None:
    """Add one sparse row times the weights to `sums`."""
    width = len(sums)
    lead = 4 + _LINES_AHEAD * LANES // (width + LANES)
    for i in range(-lead, len(columns)):
        if i + lead < len(columns):
            ahead = width * signed(columns[unsigned(i + lead)])
            for cell in range(0, width + LANES - 1, LANES):
                prefetch(weights, ahead + min(cell, width - 1))
        if i >= 0:
            value, own = np.float64(values[unsigned(i)]), weights[unsigned(columns[unsigned(i)])]
            for label in range(width):
                sums[label] += value * own[label]
