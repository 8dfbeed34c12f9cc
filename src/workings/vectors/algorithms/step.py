"""The parts of the gradient step that negative sampling and the hierarchical softmax share.

For an input vector v and output vectors u, each with a sign y: loss = −Σ ln σ(y × v·u).
With error = rate × y × (1 − σ(y × v·u)), v moves by Σ error × u, and each u by error × v.

A step takes four pairs at once, with the same shared targets, so that each of those is loaded once for four products
that stay in registers. Every error is taken from the old vectors.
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

Four = tuple[Any, Any, Any, Any]  # one for each pair of a step

REACH = 16  # beyond it, σ is 0 or 1 to within 1e-7
_CELLS_AT_ONCE = 2 * LANES
STEPS_PER_LOGARITHM = 32  # so many factors of 1e-7 fit in a float64


class Weights(NamedTuple):
    """The two matrices, flat. Rows are padded to `stride` floats, which fill whole lanes, and named by their offset."""

    inputs: Array
    outputs: Array
    stride: int

    @classmethod
    def of(cls, inputs: Array, outputs: Array) -> "Weights":
        return cls(inputs.reshape(-1), outputs.reshape(-1), inputs.shape[1])


class Terms(NamedTuple):
    """The terms of a step's loss. Cell 4 t + i is for pair i and target t.

    Target 0 is each pair's own, and the shared ones follow.
    """

    signs: Array  # y, or 0 to leave a cell out
    errors: Array  # first the score v·u, and then the error
    likelihoods: Array  # the product of the cell's σ(y × v·u) since the loss was last collected

    @classmethod
    def empty(cls, shared: int) -> "Terms":
        cells = math.ceil(4 * (1 + shared) / _CELLS_AT_ONCE) * _CELLS_AT_ONCE
        signs, errors = aligned_matrix(2, cells)
        return cls(signs, errors, np.ones(cells + 32)[16:-16])  # padded: two threads must not share a cache line


def private_rows(rows: int, length: int) -> Array:
    """Whole numbers for one thread, padded so that no other's share a cache line with them."""
    return np.zeros((rows + 16, max(length, 1)), np.int64)[8:-8]


@kernel
def sigmoid(logit: float) -> float:
    """In arithmetic alone, which vectorises: a series gives exp(x / 32) − 1, and each doubling squares exp."""
    x = min(max(-logit, single(-REACH)), single(REACH)) * single(1 / 32)
    grown = x + x * x * (single(1 / 2) + x * (single(1 / 6) + x * (single(1 / 24) + x * single(1 / 120))))
    for _ in range(5):
        grown *= single(2) + grown
    return single(1) / (single(2) + grown)


@kernel
def load_four(matrix: Array, rows: Four, d: int) -> Four:
    """The lanes of four rows, from dimension d on."""
    return (
        lanes(matrix, rows[0] + d),
        lanes(matrix, rows[1] + d),
        lanes(matrix, rows[2] + d),
        lanes(matrix, rows[3] + d),
    )


@kernel
def four_zeros() -> Four:
    """The start of four sums."""
    zero = in_all_lanes(0)
    return zero, zero, zero, zero


@kernel
def multiply_add_four(a: Four, b: Four, c: Four) -> Four:
    """a × b + c, for each of four pairs."""
    return (
        multiply_add(a[0], b[0], c[0]),
        multiply_add(a[1], b[1], c[1]),
        multiply_add(a[2], b[2], c[2]),
        multiply_add(a[3], b[3], c[3]),
    )


@kernel
def add_scaled(matrix: Array, at: int, factor: Array, values: Array) -> None:
    """Add factor × values to the lanes at an offset."""
    set_lanes(matrix, at, multiply_add(factor, values, lanes(matrix, at)))


@kernel
def errors_of(terms: Terms, t: int) -> Four:
    """The four pairs' errors on target t, each in all lanes."""
    cells = terms.errors[unsigned(4 * t) :]
    return in_all_lanes(cells[0]), in_all_lanes(cells[1]), in_all_lanes(cells[2]), in_all_lanes(cells[3])


@kernel
def score(weights: Weights, words: Four, targets: Four, terms: Terms, t: int) -> None:
    """Put each pair's v·u into the cells of target t."""
    sums = four_zeros()
    for d in range(0, weights.stride, LANES):
        sums = multiply_add_four(load_four(weights.inputs, words, d), load_four(weights.outputs, targets, d), sums)
    for i in range(4):
        terms.errors[unsigned(4 * t + i)] = sum_lanes(sums[i])


@kernel
def score_shared(weights: Weights, words: Four, shared: Array, terms: Terms) -> None:
    """Score the four inputs against each shared target."""
    for t in range(len(shared)):
        score(weights, words, (shared[t], shared[t], shared[t], shared[t]), terms, t + 1)


@kernel
def scores_to_errors(terms: Terms, targets: int, rate: float) -> None:
    """Replace the scores of so many targets by their errors, and take their likelihoods."""
    rounded = (4 * targets + _CELLS_AT_ONCE - 1) & -_CELLS_AT_ONCE  # so that the loops vectorise whole
    cells = min(len(terms.errors), rounded)
    for cell in range(cells):  # apart from the float64 products, which would halve the lanes
        terms.errors[cell] = sigmoid(terms.signs[cell] * terms.errors[cell])
    for cell in range(cells):
        sign = terms.signs[cell]
        likelihood = terms.errors[cell]
        terms.errors[cell] = sign * rate * (single(1) - likelihood)
        terms.likelihoods[cell] *= likelihood if sign else single(1)


@kernel
def move_shared(outputs: Array, shared: Array, d: int, vectors: Four, terms: Terms, changes: Four) -> Four:
    """In the lanes at d, move each shared target u by Σ error × v. Returns the inputs' `changes` plus Σ error × u."""
    for t in range(len(shared)):
        errors = errors_of(terms, t + 1)
        target = lanes(outputs, shared[t] + d)
        changes = multiply_add_four(errors, (target, target, target, target), changes)
        for i in range(4):
            target = multiply_add(errors[i], vectors[i], target)
        set_lanes(outputs, shared[t] + d, target)
    return changes


@kernel
def descend(weights: Weights, words: Four, shared: Array, rate: float, terms: Terms) -> None:
    """A whole step on shared targets alone, whose signs are in `terms`."""
    score_shared(weights, words, shared, terms)
    scores_to_errors(terms, 1 + len(shared), rate)
    for d in range(0, weights.stride, LANES):
        vectors = load_four(weights.inputs, words, d)
        changes = move_shared(weights.outputs, shared, d, vectors, terms, four_zeros())
        for i in range(4):  # one by one, because two pairs can share a row
            add_scaled(weights.inputs, words[i] + d, in_all_lanes(1), changes[i])


@kernel
def collect_loss(terms: Terms) -> float:
    """The loss since the last call, which is due at least every STEPS_PER_LOGARITHM steps."""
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
