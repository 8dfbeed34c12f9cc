"""A matrix product in which a row's result does not depend on the other rows.

BLAS chooses the order of its sums by the matrices' shapes and its threads. A sentence would then get slightly
different scores alone and in a batch, and now and then another tree.
"""

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes

PANEL = 2 * LANES
_ROWS_AT_ONCE = 4


def padded(columns: int) -> int:
    """Rounded up to whole panels."""
    return -(-columns // PANEL) * PANEL


def affine(rows: Array, weights: Array, bias: Array | None = None) -> Array:
    """Give rows × weights + bias. The number of columns is a multiple of PANEL."""
    result = aligned_matrix(len(rows), weights.shape[1])
    if bias is not None:
        result[:] = bias
    add_product(np.ascontiguousarray(rows), panels_of(weights), result)
    return result


def panels_of(matrix: Array) -> Array:
    """Each run of PANEL columns as one flat row, which fits the fastest cache."""
    depth, count = len(matrix), matrix.shape[1] // PANEL
    panels = aligned_matrix(count, depth * PANEL)
    panels.reshape(count, depth, PANEL)[:] = matrix.reshape(depth, count, PANEL).swapaxes(0, 1)
    return panels


@kernel
def add_product(rows: Array, panels: Array, result: Array) -> None:
    """Add rows × the matrix of these panels to the result."""
    for panel in range(len(panels)):
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            _add_block(rows, first, panels[panel], panel * PANEL, result)


@kernel
def _add_block(rows: Array, first: int, panel: Array, column: int, result: Array) -> None:
    """Four rows by one panel, with the eight sums in registers. The last row stands in for any that are missing."""
    last = len(rows) - 1
    a, b, c, d = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
    a_sums, b_sums = _load(result[a], column), _load(result[b], column)
    c_sums, d_sums = _load(result[c], column), _load(result[d], column)
    a_row, b_row, c_row, d_row = rows[a], rows[b], rows[c], rows[d]
    for k in range(rows.shape[1]):
        weights = _load(panel, k * PANEL)
        a_sums = _add_multiple(a_row[k], weights, a_sums)
        b_sums = _add_multiple(b_row[k], weights, b_sums)
        c_sums = _add_multiple(c_row[k], weights, c_sums)
        d_sums = _add_multiple(d_row[k], weights, d_sums)
    _store(result[a], column, a_sums)
    _store(result[b], column, b_sums)
    _store(result[c], column, c_sums)
    _store(result[d], column, d_sums)


@kernel
def _load(values: Array, at: int) -> tuple[Array, Array]:
    """PANEL values, in two halves."""
    return lanes(values, at), lanes(values, at + LANES)


@kernel
def _store(values: Array, at: int, halves: tuple[Array, Array]) -> None:
    """Write PANEL values."""
    low, high = halves
    set_lanes(values, at, low)
    set_lanes(values, at + LANES, high)


@kernel
def _add_multiple(factor: float, weights: tuple[Array, Array], sums: tuple[Array, Array]) -> tuple[Array, Array]:
    """Give factor × weights + sums."""
    low_weights, high_weights = weights
    low_sums, high_sums = sums
    factors = in_all_lanes(factor)
    return multiply_add(factors, low_weights, low_sums), multiply_add(factors, high_weights, high_sums)
