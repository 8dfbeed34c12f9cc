"""The gradient step of skip-gram with negative sampling.

For a word's vector v, the context vector p of a word seen near it, and noise vectors n:

    loss = −ln σ(v·p) − Σ ln σ(−v·n)

Every gradient is taken from the old vectors. Matrices are flat float32 arrays whose rows are padded to whole lanes.
"""

import math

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

# This many pairs in a row use the same noise words, whose vectors then stay in the first-level cache.
PAIRS_PER_NOISE = 6

_REACH, _STEPS_PER_UNIT = 16, 128
_SIGMOID = (
    1 / (1 + np.exp(-np.arange(-_REACH * _STEPS_PER_UNIT, _REACH * _STEPS_PER_UNIT + 2) / _STEPS_PER_UNIT))
).astype(np.float32)


def aligned_matrix(rows: int, dim: int) -> Array:
    """Zeros, with each row starting a cache line."""
    stride = -(-dim // LANES) * LANES
    memory = np.zeros(rows * stride + LANES, np.float32)
    skipped = -(memory.ctypes.data // 4) % LANES
    return memory[skipped : skipped + rows * stride].reshape(rows, stride)


@kernel
def sigmoid(score: float) -> float:
    """By interpolation in a table, to within 1e-6. NaN gives 0, and never an index."""
    reach = single(_REACH)
    place = (min(score if score > -reach else -reach, reach) + reach) * single(_STEPS_PER_UNIT)
    cell = np.uint32(place)
    return _SIGMOID[cell] + (place - single(cell)) * (_SIGMOID[cell + np.uint32(1)] - _SIGMOID[cell])


@kernel
def step(inputs: Array, word: int, outputs: Array, targets: Array, stride: int, rate: float, errors: Array) -> float:
    """`word` and `targets` are offsets of rows; the first target is the true one. Returns exp(−loss)."""
    likelihood = 1.0
    for t in range(len(targets)):
        products = in_all_lanes(0)
        for d in range(0, stride, LANES):
            products = multiply_add(lanes(inputs, word + d), lanes(outputs, targets[t] + d), products)
        sign = single(1 if t == 0 else -1)
        right = sigmoid(sign * sum_lanes(products))
        if t and targets[t] == targets[0]:  # noise that happens to be the true word teaches nothing
            right = single(1)
        errors[t] = sign * rate * (single(1) - right)
        likelihood *= right
    for d in range(0, stride, LANES):
        old = new = lanes(inputs, word + d)
        for t in range(len(targets)):
            error, target = in_all_lanes(errors[t]), lanes(outputs, targets[t] + d)
            new = multiply_add(error, target, new)
            set_lanes(outputs, targets[t] + d, multiply_add(error, old, target))
        set_lanes(inputs, word + d, new)
    return likelihood


@kernel
def _prefetch_row(matrix: Array, row: int, stride: int) -> None:
    for d in range(0, stride, LANES):
        prefetch(matrix, row + d)


@kernel
def train_pairs(
    pairs: Array,
    inputs: Array,
    outputs: Array,
    stride: int,
    noise: Array,
    seed: int,
    rate: float,
    rows: Array,
    errors: Array,
) -> float:
    """A step for each (input word, output word). Returns the sum of the losses.

    `rows` is (2, 1 + negatives): the targets of this run of pairs, and of the next, which are being fetched.
    """
    loss, likelihood, negatives = 0.0, 1.0, rows.shape[1] - 1
    targets, coming = rows[0], rows[1]
    for t in range(negatives):
        coming[1 + t] = stride * signed(draw(noise, random_bits(seed, t)))
    for first in range(0, len(pairs), PAIRS_PER_NOISE):
        targets, coming = coming, targets
        for t in range(negatives):
            coming[1 + t] = stride * signed(draw(noise, random_bits(seed, (first + 1) * negatives + t)))
        for i in range(first, min(first + PAIRS_PER_NOISE, len(pairs))):
            for t in range(i - first, negatives, PAIRS_PER_NOISE):
                _prefetch_row(outputs, coming[1 + t], stride)
            ahead = unsigned(min(i + 4, len(pairs) - 1))
            _prefetch_row(inputs, stride * signed(pairs[ahead, 0]), stride)
            _prefetch_row(outputs, stride * signed(pairs[ahead, 1]), stride)
            targets[0] = stride * signed(pairs[i, 1])
            likelihood *= step(inputs, stride * signed(pairs[i, 0]), outputs, targets, stride, rate, errors)
            if likelihood < 1e-100:  # one logarithm serves many pairs
                loss, likelihood = loss - math.log(max(likelihood, 1e-300)), 1.0
    return loss - math.log(likelihood)
