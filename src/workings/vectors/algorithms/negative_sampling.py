"""Negative sampling (Mikolov et al., 2013): tell the true word's output vector p from those of noise words, n.

    loss = −ln σ(v·p) − Σ ln σ(−v·n)

`skip_gram.py` opens with this in plain Python. Here four pairs make a step, and share their noise words.
"""

import numpy as np

from workings.algorithms.rows import fetch_row
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, prefetch, signed, single, unsigned
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.objective import INPUT, TARGET, Objective
from workings.vectors.algorithms.sampling import alias_table, draw, noise_distribution, random_bits
from workings.vectors.algorithms.step import (
    STEPS_PER_LOGARITHM,
    Four,
    Terms,
    Weights,
    add_scaled,
    collect_loss,
    errors_of,
    four_rows,
    four_zeros,
    load_four,
    move_shared,
    multiply_add_four,
    private_rows,
    score,
    score_shared,
    scores_to_errors,
)


class NegativeSampling(Objective):
    """A block trains on the examples that predict its words, and draws its noise from those words too."""

    def __init__(self, outputs: Array, counts: Array, blocks: int, negatives: int) -> None:
        super().__init__(outputs, counts, blocks, negatives)
        self.targets = 1 + negatives
        self._noise = noise_distribution(counts)
        self.noise_tables: list[Array] = []  # by block

    def group(self, block: int) -> int:
        return block

    def assign(self, block_of: Array) -> None:
        self.group_of = block_of
        members = (np.flatnonzero(block_of[FIRST_ENTRY:] == block) for block in range(self._blocks))
        self.noise_tables = [alias_table(words + FIRST_ENTRY, self._noise[words]) for words in members]

    def train(self, pairs: Array, inputs: Array, block: int, rate: float, seed: int) -> float:
        weights = Weights.of(inputs, self.outputs)
        noise_rows = private_rows(2, self._negatives)
        terms = Terms.empty(self._negatives)
        return _train(pairs, weights, self.noise_tables[block], seed + (block << 48), single(rate), noise_rows, terms)


@kernel
def step(weights: Weights, words: Four, truths: Four, noise: Array, rate: float, terms: Terms, count: int) -> None:
    """One gradient step on four pairs, of which only the first `count` have an effect."""
    _set_signs(truths, noise, count, terms.signs)
    score(weights, words, truths, terms, 0)
    score_shared(weights, words, noise, terms)
    scores_to_errors(terms, 1 + len(noise), rate)
    true_errors = errors_of(terms, 0)
    for d in range(0, weights.stride, LANES):
        vectors = load_four(weights.inputs, words, d)
        changes = multiply_add_four(true_errors, load_four(weights.outputs, truths, d), four_zeros())
        changes = move_shared(weights.outputs, noise, d, vectors, terms, changes)
        for i in range(4):  # one by one, because two pairs can share a row
            add_scaled(weights.outputs, truths[i] + d, true_errors[i], vectors[i])
            add_scaled(weights.inputs, words[i] + d, in_all_lanes(1), changes[i])


@kernel
def _set_signs(truths: Four, noise: Array, count: int, signs: Array) -> None:
    """+1 for a true word, and −1 for noise. Noise that happens to be the true word teaches nothing."""
    for i in range(4):
        signs[i] = i < count
    for t in range(len(noise)):
        for i in range(4):
            signs[unsigned(4 * t + 4 + i)] = -single((i < count) & (noise[t] != truths[i]))


@kernel
def _draw_noise(table: Array, seed: int, weights: Weights, rows: Array) -> None:
    """Fill `rows` with noise words, and start to fetch their vectors."""
    for t in range(len(rows)):
        rows[t] = weights.stride * signed(draw(table, random_bits(seed, t)))
        fetch_row(weights.outputs, rows[t], weights.stride)


@kernel
def _fetch_pairs(weights: Weights, pairs: Array, first: int) -> None:
    """Start to fetch the vectors of four pairs. Neighbours mostly have the same target, so every other will do."""
    words = four_rows(pairs, first, INPUT, weights.stride)
    truths = four_rows(pairs, first, TARGET, weights.stride)
    for d in range(0, weights.stride, LANES):
        for i in range(4):
            prefetch(weights.inputs, words[i] + d)
        prefetch(weights.outputs, truths[1] + d)
        prefetch(weights.outputs, truths[3] + d)


@kernel
def _train(
    pairs: Array, weights: Weights, table: Array, seed: int, rate: float, noise_rows: Array, terms: Terms
) -> float:
    """A step for every four pairs. Noise is drawn a step early, which gives its vectors time to arrive."""
    loss = 0.0
    noise = noise_rows[0]
    next_noise = noise_rows[1]
    _draw_noise(table, seed, weights, next_noise)
    for first in range(0, len(pairs), 4):
        noise, next_noise = next_noise, noise
        _draw_noise(table, seed + (first + 4) * len(noise), weights, next_noise)
        _fetch_pairs(weights, pairs, first + 8)
        words = four_rows(pairs, first, INPUT, weights.stride)
        truths = four_rows(pairs, first, TARGET, weights.stride)
        step(weights, words, truths, noise, rate, terms, len(pairs) - first)
        if first % (4 * STEPS_PER_LOGARITHM) == 0:
            loss += collect_loss(terms)
    return loss + collect_loss(terms)
