"""The gradient step that negative sampling and the hierarchical softmax share.

For an input vector v and output vectors u, each with a sign y: loss = −Σ ln σ(y × v·u).

A step takes four pairs at once, with the same shared targets, so that each of those is loaded once for four products
that stay in registers. Every gradient is taken from the old vectors. Matrices are flat float32 arrays whose rows are
padded to whole lanes, and a row is named by its offset.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import (
    LANES,
    in_all_lanes,
    lanes,
    multiply_add,
    set_lanes,
    signed,
    single,
    sum_lanes,
    unsigned,
)

Four = tuple[Any, Any, Any, Any]

REACH = 16  # beyond it, σ is 0 or 1 to within 1e-7
_CELLS_AT_ONCE = 2 * LANES
STEPS_PER_LOGARITHM = 32  # so many factors of 1e-7 fit in a float64


class Terms(NamedTuple):
    """Cell 4 t + i is for pair i and target t. A sign of 0 leaves a cell out."""

    signs: Array
    errors: Array
    likelihoods: Array

    @classmethod
    def empty(cls, shared: int) -> "Terms":
        cells = -(-4 * (1 + shared) // _CELLS_AT_ONCE) * _CELLS_AT_ONCE
        signs, errors = aligned_matrix(2, cells)
        return cls(signs, errors, np.ones(cells + 32)[16:-16])  # padded: two threads must not share a cache line


def private_rows(rows: int, length: int) -> Array:
    """Whole numbers for one thread, padded so that no other's share a cache line with them."""
    return np.zeros((rows + 16, max(length, 1)), np.int64)[8:-8]


@kernel
def sigmoid(score: float) -> float:
    """In arithmetic alone, which vectorises: a series gives exp(x / 32) − 1, and each doubling squares exp."""
    x = min(max(-score, single(-REACH)), single(REACH)) * single(1 / 32)
    grown = x + x * x * (single(1 / 2) + x * (single(1 / 6) + x * (single(1 / 24) + x * single(1 / 120))))
    for _ in range(5):
        grown *= single(2) + grown
    return single(1) / (single(2) + grown)


@kernel
def _load(matrix: Array, rows: Four, d: int) -> Four:
    return (
        lanes(matrix, rows[0] + d),
        lanes(matrix, rows[1] + d),
        lanes(matrix, rows[2] + d),
        lanes(matrix, rows[3] + d),
    )


@kernel
def _multiply_add(a: Four, b: Four, c: Four) -> Four:
    first, second = multiply_add(a[0], b[0], c[0]), multiply_add(a[1], b[1], c[1])
    return first, second, multiply_add(a[2], b[2], c[2]), multiply_add(a[3], b[3], c[3])


@kernel
def _spread(errors: Array, t: int) -> Four:
    cells = errors[unsigned(4 * t) :]
    return in_all_lanes(cells[0]), in_all_lanes(cells[1]), in_all_lanes(cells[2]), in_all_lanes(cells[3])


@kernel
def _score(inputs: Array, words: Four, outputs: Array, targets: Four, stride: int, scores: Array, t: int) -> None:
    zero = in_all_lanes(0)
    sums = zero, zero, zero, zero
    for d in range(0, stride, LANES):
        sums = _multiply_add(_load(inputs, words, d), _load(outputs, targets, d), sums)
    for i in range(4):
        scores[unsigned(4 * t + i)] = sum_lanes(sums[i])


@kernel
def descend(
    inputs: Array,
    words: Four,
    outputs: Array,
    own: Four,
    has_own: bool,
    shared: Array,
    stride: int,
    rate: float,
    terms: Terms,
) -> None:
    """Target 0 is each input's `own`, and the others are `shared`. Each term's exp(−loss) joins `terms.likelihoods`."""
    signs, errors, likelihoods = terms
    if has_own:
        _score(inputs, words, outputs, own, stride, errors, 0)
    for t in range(len(shared)):
        _score(inputs, words, outputs, (shared[t], shared[t], shared[t], shared[t]), stride, errors, t + 1)
    for cell in range(min(len(errors), (4 * len(shared) + 4 + _CELLS_AT_ONCE - 1) & -_CELLS_AT_ONCE)):
        right = sigmoid(signs[cell] * errors[cell])
        errors[cell] = signs[cell] * rate * (single(1) - right)
        likelihoods[cell] *= right if signs[cell] else single(1)
    zero, one, own_errors = in_all_lanes(0), in_all_lanes(1), _spread(errors, 0)
    for d in range(0, stride, LANES):
        old, changes = _load(inputs, words, d), (zero, zero, zero, zero)
        if has_own:
            changes = _multiply_add(own_errors, _load(outputs, own, d), changes)
        for t in range(len(shared)):
            pushes, row = _spread(errors, t + 1), lanes(outputs, shared[t] + d)
            changes = _multiply_add(pushes, (row, row, row, row), changes)
            for i in range(4):
                row = multiply_add(pushes[i], old[i], row)
            set_lanes(outputs, shared[t] + d, row)
        for i in range(4):  # loaded again, because two pairs can share a row
            if has_own:
                set_lanes(outputs, own[i] + d, multiply_add(own_errors[i], old[i], lanes(outputs, own[i] + d)))
            set_lanes(inputs, words[i] + d, multiply_add(changes[i], one, lanes(inputs, words[i] + d)))


@kernel
def collect_loss(terms: Terms) -> float:
    """It is due at least every STEPS_PER_LOGARITHM steps."""
    loss = 0.0
    for cell in range(len(terms.likelihoods)):
        if terms.likelihoods[cell] != 1:
            loss -= math.log(terms.likelihoods[cell])
            terms.likelihoods[cell] = 1
    return loss


@kernel
def four_rows(pairs: Array, first: int, side: int, stride: int) -> Four:
    """One side of the pairs from `first` on. Past the end, the last is repeated."""
    last = len(pairs) - 1
    return (
        stride * signed(pairs[unsigned(min(first, last)), side]),
        stride * signed(pairs[unsigned(min(first + 1, last)), side]),
        stride * signed(pairs[unsigned(min(first + 2, last)), side]),
        stride * signed(pairs[unsigned(min(first + 3, last)), side]),
    )
