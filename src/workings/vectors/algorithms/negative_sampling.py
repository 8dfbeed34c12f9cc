"""Negative sampling: for the true word's vector p and noise vectors n, loss = −ln σ(v·p) − Σ ln σ(−v·n)."""

import numpy as np

from workings.algorithms.rows import fetch_row
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, prefetch, signed, single, unsigned
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.objective import Objective
from workings.vectors.algorithms.sampling import alias_table, draw, noise_distribution, random_bits
from workings.vectors.algorithms.step import (
    STEPS_PER_LOGARITHM,
    Four,
    Terms,
    collect_loss,
    descend,
    four_rows,
    private_rows,
)


class NegativeSampling(Objective):
    """A block draws its noise from its own words."""

    def __init__(self, outputs: Array, counts: Array, blocks: int, negatives: int) -> None:
        super().__init__(outputs, counts, blocks, negatives)
        self.targets, self._noise = 1 + negatives, noise_distribution(counts)
        self._tables: list[Array] = []

    def deal(self, block_of: Array) -> None:
        members = (np.flatnonzero(block_of[FIRST_ENTRY:] == block) for block in range(self._blocks))
        self.block_of = block_of
        self._tables = [alias_table(m + FIRST_ENTRY, self._noise[m]) for m in members]

    def train(self, pairs: Array, inputs: Array, block: int, rate: float, seed: int) -> float:
        matrices = inputs.reshape(-1), self.outputs.reshape(-1), inputs.shape[1]
        rows, terms = private_rows(2, self._negatives), Terms.empty(self._negatives)
        return _train(pairs, *matrices, self._tables[block], seed + (block << 48), single(rate), rows, terms)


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
    """Only the first `count` pairs have an effect."""
    for i in range(4):
        terms.signs[i] = i < count
    for t in range(len(noise)):
        for i in range(4):  # noise that happens to be the true word teaches nothing
            terms.signs[unsigned(4 * t + 4 + i)] = -single((i < count) & (noise[t] != truths[i]))
    descend(inputs, words, outputs, truths, True, noise, stride, rate, terms)


@kernel
def _draw_noise(table: Array, seed: int, outputs: Array, stride: int, rows: Array) -> None:
    for t in range(len(rows)):
        rows[t] = stride * signed(draw(table, random_bits(seed, t)))
        fetch_row(outputs, rows[t], stride)


@kernel
def _train(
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
    """`rows` has the noise of this step, and that of the next, which is being fetched."""
    loss, noise, coming = 0.0, rows[0], rows[1]
    _draw_noise(table, seed, outputs, stride, coming)
    for first in range(0, len(pairs), 4):
        noise, coming = coming, noise
        _draw_noise(table, seed + (first + 4) * len(noise), outputs, stride, coming)
        words, truths = four_rows(pairs, first + 8, 0, stride), four_rows(pairs, first + 8, 1, stride)
        for d in range(0, stride, LANES):
            for i in range(4):
                prefetch(inputs, words[i] + d)
            prefetch(outputs, truths[1] + d)
            prefetch(outputs, truths[3] + d)
        words, truths = four_rows(pairs, first, 0, stride), four_rows(pairs, first, 1, stride)
        step(inputs, words, outputs, truths, noise, stride, rate, terms, len(pairs) - first)
        if first % (4 * STEPS_PER_LOGARITHM) == 0:
            loss += collect_loss(terms)
    return loss + collect_loss(terms)
