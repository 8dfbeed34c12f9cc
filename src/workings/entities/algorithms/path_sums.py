"""Forward–backward for a linear-chain CRF (Lafferty, McCallum and Pereira, 2001), over all tags at once.

    factor[t, j]       = exp(score(t, j) − the highest score at t)
    forward[t, j]      = Σ over i of forward[t − 1, i] × step(i, j) × factor[t, j] / scales[t]
    backward[t − 1, i] = Σ over j of step(i, j) × factor[t, j] × backward[t, j] / scales[t]

step(i, j) is exp(transition(i, j)), or 0 if j may not follow i. Words count from 1, and the rows before and after them
have only the tag O. These are the sums of `workings.algorithms.forward_backward`, whose rows each choose a few tags.
Here every row has every tag, so a step is a vector times a matrix, in SIMD lanes.
"""

import math
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, single, sum_lanes, unsigned
from workings.entities.algorithms.bioes import OUTSIDE, Bioes

# Within these bounds no cell leaves the range of float32. A tag further behind a word's best counts as that far.
WIDEST_GAP, LARGEST_TRANSITION = 24.0, 8.0


class Chain(NamedTuple):
    """The matrices of a tag scheme and its transitions. Their rows are padded to whole lanes."""

    tags_of_parts: Array
    parts_of_tags: Array
    steps: Array
    steps_back: Array  # the transpose of `steps`

    @classmethod
    def of(cls, scheme: Bioes, transitions: Array) -> "Chain":
        steps = np.where(scheme.legal, np.exp(transitions.astype(float)), 0)
        return cls(*map(in_lanes, (scheme.parts.T, scheme.parts, steps, steps.T)))


class Sums(NamedTuple):
    """The work on one sentence: a row for each word, and one for each end."""

    part_scores: Array
    scores: Array
    factors: Array
    forward: Array
    backward: Array
    arrivals: Array  # factors × backward / scales
    scales: Array

    @classmethod
    def empty(cls, chain: Chain, words: int) -> "Sums":
        tags, parts = len(chain.steps), len(chain.tags_of_parts)
        by_tag = (aligned_matrix(words + 2, tags) for _ in range(5))
        return cls(aligned_matrix(words + 2, parts), *by_tag, np.ones(words + 2, np.float32))  # type: ignore[call-arg]


def in_lanes(matrix: Array) -> Array:
    padded = aligned_matrix(*matrix.shape)
    padded[:, : matrix.shape[1]] = matrix
    return padded


@kernel
def times(vector: Array, matrix: Array, product: Array) -> None:
    """product = vector × matrix. The vector may be longer than the matrix is high."""
    for d in range(0, len(product), LANES):
        total = in_all_lanes(0)
        for i in range(len(matrix)):
            total = multiply_add(in_all_lanes(vector[i]), lanes(matrix[i], d), total)
        set_lanes(product, d, total)


@kernel
def multiply(first: Array, second: Array, factor: float, product: Array) -> None:
    """product[j] = first[j] × second[j] × factor"""
    zero = in_all_lanes(0)
    for d in range(0, len(product), LANES):
        both = multiply_add(lanes(first, d), lanes(second, d), zero)
        set_lanes(product, d, multiply_add(both, in_all_lanes(factor), zero))


@kernel
def dot(first: Array, second: Array) -> float:
    """Σ over j of first[j] × second[j]"""
    total = in_all_lanes(0)
    for d in range(0, len(first), LANES):
        total = multiply_add(lanes(first, d), lanes(second, d), total)
    return sum_lanes(total)


@kernel
def sum_paths(chain: Chain, words: int, sums: Sums) -> None:
    """Fill all of `sums` from the `part_scores` of so many words."""
    tags = len(chain.steps)
    for t in range(1, words + 1):
        times(sums.part_scores[t], chain.tags_of_parts, sums.scores[t])
        _exponentiate(sums.scores[t], tags, sums.factors[t])
    _only_outside(sums.factors[words + 1])
    _forward(chain, words, sums)
    _backward(chain, words, sums)


@kernel
def _exponentiate(scores: Array, tags: int, factors: Array) -> None:
    """Turn a word's scores into factors, of which the largest is 1."""
    highest = scores[OUTSIDE]
    for j in range(tags):
        highest = max(highest, scores[j])
    for j in range(tags):
        factors[j] = math.exp(max(scores[j] - highest, single(-WIDEST_GAP)))


@kernel
def _only_outside(row: Array) -> None:
    """Make it the row of a sentence's end."""
    for d in range(0, len(row), LANES):
        set_lanes(row, d, in_all_lanes(0))
    row[OUTSIDE] = 1


@kernel
def _forward(chain: Chain, words: int, sums: Sums) -> None:
    """Fill `forward` and `scales`."""
    _only_outside(sums.forward[0])
    for row in range(1, words + 2):
        t = unsigned(row)
        cells = sums.forward[t]
        times(sums.forward[unsigned(row - 1)], chain.steps, cells)
        sums.scales[t] = dot(cells, sums.factors[t])
        multiply(cells, sums.factors[t], single(1) / sums.scales[t], cells)


@kernel
def _backward(chain: Chain, words: int, sums: Sums) -> None:
    """Fill `backward` and `arrivals`, with the scales of the forward pass."""
    _only_outside(sums.backward[words + 1])
    for row in range(words + 1, 0, -1):
        t = unsigned(row)
        multiply(sums.factors[t], sums.backward[t], single(1) / sums.scales[t], sums.arrivals[t])
        times(sums.arrivals[t], chain.steps_back, sums.backward[unsigned(row - 1)])
