"""Negative sampling (Mikolov et al., 2013): tell the true word's output vector p from those of noise words, n.

    loss = −ln σ(v·p) − Σ ln σ(−v·n)

`skip_gram.py` opens with this in plain Python. Here four pairs make a step, and share their noise words.

Noise words are mostly rare, so their vectors come from main memory, which takes longer than the arithmetic. Steps
therefore take turns on several lists of drawn words. A step uses a run of its list, which moves on by one word each
time. So each step has only one new noise word, and finds the vectors of the others in the cache.
"""

import math
from typing import NamedTuple

import numpy as np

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
    score,
    score_shared,
    scores_to_errors,
)

NOISE_LISTS = 16  # with fewer, neighbouring words would meet the same noise; with more, it would leave the cache
_STEPS_AHEAD = 2


class Step(NamedTuple):
    """The rows of four pairs and of their noise words. Only the first `size` pairs have an effect."""

    words: Four
    truths: Four
    noise: Array
    size: int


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
        turns = math.ceil((len(pairs) / 4 + _STEPS_AHEAD) / NOISE_LISTS)
        noise = np.empty((NOISE_LISTS, turns + self._negatives - 1), np.int64)
        _draw_noise(self.noise_tables[block], seed + (block << 48), weights.stride, noise)
        return _train(pairs, weights, noise, self._negatives, single(rate), Terms.empty(self._negatives))


@kernel
def take_step(weights: Weights, step: Step, later: Step, rate: float, terms: Terms) -> None:
    """One gradient step. Meanwhile the vectors of a later one are fetched: all at once, they would stall the core."""
    words, truths, noise, size = step
    _set_signs(truths, noise, size, terms.signs)
    score(weights, words, truths, terms, 0)
    score_shared(weights, words, noise, terms)
    scores_to_errors(terms, 1 + len(noise), rate)
    true_errors = errors_of(terms, 0)
    for d in range(0, weights.stride, LANES):
        _fetch_lanes(weights, later, d)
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
def _fetch_lanes(weights: Weights, step: Step, d: int) -> None:
    """Start to fetch the lanes at d of a step's pairs, and of its one new noise word."""
    for i in range(4):
        prefetch(weights.inputs, step.words[i] + d)
        prefetch(weights.outputs, step.truths[i] + d)
    prefetch(weights.outputs, step.noise[-1] + d)


@kernel
def _draw_noise(table: Array, seed: int, stride: int, noise: Array) -> None:
    """Fill the lists with the rows of noise words."""
    for turn in range(noise.shape[1]):
        for number in range(NOISE_LISTS):
            noise[number, turn] = stride * signed(draw(table, random_bits(seed, NOISE_LISTS * turn + number)))


@kernel
def _step_at(number: int, pairs: Array, noise: Array, negatives: int, stride: int) -> Step:
    """The step with this number."""
    first = 4 * number
    turn = number // NOISE_LISTS
    words = four_rows(pairs, first, INPUT, stride)
    truths = four_rows(pairs, first, TARGET, stride)
    return Step(words, truths, noise[number % NOISE_LISTS][turn : turn + negatives], len(pairs) - first)


@kernel
def _train(pairs: Array, weights: Weights, noise: Array, negatives: int, rate: float, terms: Terms) -> float:
    """A step for every four pairs. Returns the sum of their losses."""
    loss = 0.0
    for number in range((len(pairs) + 3) // 4):
        step = _step_at(number, pairs, noise, negatives, weights.stride)
        later = _step_at(number + _STEPS_AHEAD, pairs, noise, negatives, weights.stride)
        take_step(weights, step, later, rate, terms)
        if number % STEPS_PER_LOGARITHM == 0:
            loss += collect_loss(terms)
    return loss + collect_loss(terms)
