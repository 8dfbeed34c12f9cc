"""The gradient step of skip-gram with negative sampling.

For a word's vector v, the context vector p of a word seen near it, and noise vectors n:

    loss = −ln σ(v·p) − Σ ln σ(−v·n)

A step takes four pairs at once, with the same noise words, so that each noise vector is loaded once for four products
that stay in registers. Every gradient is taken from the old vectors. Matrices are flat float32 arrays whose rows are
padded to whole lanes, and a row is named by its offset.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import (
    LANES,
    in_all_lanes,
    lanes,
    multiply_add,
    prefetch,
    set_lanes,
    signed,
    single,
    sum_lanes,
    unsigned,
)
from workings.vectors.sampling import draw, random_bits

Four = tuple[Any, Any, Any, Any]

_REACH = 16  # beyond it, σ is 0 or 1 to within 1e-7
_STEPS_PER_LOGARITHM = 32  # so many factors of 1e-7 fit in a float64


class Terms(NamedTuple):
    """Cell 4 t + i is for pair i and target t, where target 0 is the true one. A sign of 0 leaves a cell out."""

    signs: Array
    errors: Array
    likelihoods: Array

    @classmethod
    def empty(cls, negatives: int) -> "Terms":
        cells = -(-4 * (1 + negatives) // (2 * LANES)) * 2 * LANES
        signs, errors = aligned_matrix(2, cells)
        return cls(signs, errors, np.ones(cells + 32)[16:-16])  # padded: two threads must not share a cache line


def aligned_matrix(rows: int, dim: int) -> Array:
    """Zeros, with each row starting a cache line."""
    stride = -(-dim // LANES) * LANES
    memory = np.zeros(rows * stride + LANES, np.float32)
    skipped = -(memory.ctypes.data // 4) % LANES
    return memory[skipped : skipped + rows * stride].reshape(rows, stride)


@kernel
def sigmoid(score: float) -> float:
    """In arithmetic alone, which vectorises: a series gives exp(x / 32) − 1, and each doubling squares exp."""
    x = min(max(-score, single(-_REACH)), single(_REACH)) * single(1 / 32)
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
def step(
    inputs: Array,
    words: Four,
    outputs: Array,
    truths: Four,
    noise: Array,
    stride: int,
    rate: float,
    terms: Terms,
    count: int,
) -> None:
    """Only the first `count` pairs have an effect. Each term's exp(−loss) is multiplied into `terms.likelihoods`."""
    signs, errors, likelihoods = terms
    _score(inputs, words, outputs, truths, stride, errors, 0)
    for i in range(4):
        signs[i] = i < count
    for t in range(len(noise)):
        _score(inputs, words, outputs, (noise[t], noise[t], noise[t], noise[t]), stride, errors, t + 1)
        for i in range(4):  # noise that happens to be the true word teaches nothing
            signs[unsigned(4 * t + 4 + i)] = -single((i < count) & (noise[t] != truths[i]))
    for cell in range(len(errors)):
        right = sigmoid(signs[cell] * errors[cell])
        errors[cell] = signs[cell] * rate * (single(1) - right)
        likelihoods[cell] *= right if signs[cell] else single(1)

    zero, one, true_errors = in_all_lanes(0), in_all_lanes(1), _spread(errors, 0)
    for d in range(0, stride, LANES):
        old = _load(inputs, words, d)
        changes = _multiply_add(true_errors, _load(outputs, truths, d), (zero, zero, zero, zero))
        for t in range(len(noise)):
            pushes, row = _spread(errors, t + 1), lanes(outputs, noise[t] + d)
            changes = _multiply_add(pushes, (row, row, row, row), changes)
            for i in range(4):
                row = multiply_add(pushes[i], old[i], row)
            set_lanes(outputs, noise[t] + d, row)
        for i in range(4):  # loaded again, because two pairs can share a row
            set_lanes(outputs, truths[i] + d, multiply_add(true_errors[i], old[i], lanes(outputs, truths[i] + d)))
            set_lanes(inputs, words[i] + d, multiply_add(changes[i], one, lanes(inputs, words[i] + d)))


@kernel
def _rows(pairs: Array, first: int, side: int, stride: int) -> Four:
    last = len(pairs) - 1
    return (
        stride * signed(pairs[unsigned(min(first, last)), side]),
        stride * signed(pairs[unsigned(min(first + 1, last)), side]),
        stride * signed(pairs[unsigned(min(first + 2, last)), side]),
        stride * signed(pairs[unsigned(min(first + 3, last)), side]),
    )


@kernel
def _draw_noise(table: Array, seed: int, outputs: Array, stride: int, rows: Array) -> None:
    for t in range(len(rows)):
        rows[t] = stride * signed(draw(table, random_bits(seed, t)))
        for d in range(0, stride, LANES):
            prefetch(outputs, rows[t] + d)


@kernel
def train_pairs(
    pairs: Array,
    inputs: Array,
    outputs: Array,
    stride: int,
    table: Array,
    seed: int,
    rate: float,
    rows: Array,
    terms: Terms,
) -> float:
    """Steps over all (input word, output word), with noise from an alias table. Returns the sum of the losses.

    `rows` is (2, negatives): the noise of this step, and that of the next, which is being fetched.
    """
    loss, noise, coming = 0.0, rows[0], rows[1]
    _draw_noise(table, seed, outputs, stride, coming)
    for first in range(0, len(pairs), 4):
        noise, coming = coming, noise
        _draw_noise(table, seed + (first + 4) * len(noise), outputs, stride, coming)
        words, truths = _rows(pairs, first + 8, 0, stride), _rows(pairs, first + 8, 1, stride)
        for d in range(0, stride, LANES):
            for i in range(4):
                prefetch(inputs, words[i] + d)
            prefetch(outputs, truths[1] + d)
            prefetch(outputs, truths[3] + d)
        words, truths = _rows(pairs, first, 0, stride), _rows(pairs, first, 1, stride)
        step(inputs, words, outputs, truths, noise, stride, rate, terms, len(pairs) - first)
        if first % (4 * _STEPS_PER_LOGARITHM) == 0 or first + 4 >= len(pairs):
            for cell in range(4 * (1 + len(noise))):
                loss -= math.log(terms.likelihoods[cell])
                terms.likelihoods[cell] = 1
    return loss
