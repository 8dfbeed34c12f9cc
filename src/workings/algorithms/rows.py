"""Matrices of float32 whose rows are padded to whole lanes. Kernels take them flat, with a row's length as `stride`."""

from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, prefetch, set_lanes, signed, unsigned

_ROWS_AHEAD = 12


class SparseRows(NamedTuple):
    """Row i has values[offsets[i]:offsets[i + 1]], in those `columns`."""

    offsets: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, matrix: Any) -> "SparseRows":
        """From SciPy's CSR."""
        return cls(
            matrix.indptr.astype(np.int64),
            np.require(matrix.indices, np.int32, "W"),
            np.require(matrix.data, np.float32, "W"),
        )


def aligned_matrix(rows: int, dim: int) -> Array:
    """Zeros, with each row starting a cache line."""
    stride = -(-dim // LANES) * LANES
    memory = np.zeros(rows * stride + LANES, np.float32)
    skipped = -(memory.ctypes.data // 4) % LANES
    return memory[skipped : skipped + rows * stride].reshape(rows, stride)


@kernel
def fetch_row(matrix: Array, row: int, stride: int) -> None:
    """Start the row that begins at matrix[row] on its way into the cache."""
    for d in range(0, stride, LANES):
        prefetch(matrix, row + d)


@kernel
def times_matrix(rows: SparseRows, row: int, matrix: Array, product: Array) -> None:
    """One sparse row times the matrix, whose stride is the length of `product`."""
    first, end, stride = rows.offsets[row], rows.offsets[row + 1], len(product)
    for i in range(first, min(first + _ROWS_AHEAD, end)):
        fetch_row(matrix, stride * signed(rows.columns[unsigned(i)]), stride)
    for d in range(0, stride, LANES):
        total = in_all_lanes(0)
        for i in range(first, end):
            if not d:
                fetch_row(matrix, stride * signed(rows.columns[unsigned(min(i + _ROWS_AHEAD, end - 1))]), stride)
            weights = lanes(matrix, stride * signed(rows.columns[unsigned(i)]) + d)
            total = multiply_add(in_all_lanes(rows.values[unsigned(i)]), weights, total)
        set_lanes(product, d, total)


@kernel
def add_outer(rows: SparseRows, row: int, change: Array, matrix: Array) -> None:
    """Adds the outer product of one sparse row and `change`."""
    for i in range(rows.offsets[row], rows.offsets[row + 1]):
        value, at = in_all_lanes(rows.values[unsigned(i)]), len(change) * signed(rows.columns[unsigned(i)])
        for d in range(0, len(change), LANES):
            set_lanes(matrix, at + d, multiply_add(value, lanes(change, d), lanes(matrix, at + d)))
