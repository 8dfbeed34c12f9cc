"""GloVe (Pennington et al., 2014): for each co-occurrence count x, loss = ½ f(x) (w·c + b(w) + b(c) − ln x)².

f(x) = min(1, (x / x_max) ^ 0.75). Steps are AdaGrad's, with one running sum for each row. As in skip-gram, threads take
cells of the matrix that share no row or column.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import fetch_row
from workings.core.arrays import Array, Ragged
from workings.core.jobs import Workers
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
)
from workings.core.progress import progress
from workings.core.spill import Runs, Spool
from workings.structures.positions import positions_by_key
from workings.vectors.algorithms.cooccurrence import Sparse, cells_of
from workings.vectors.settings import Settings, require_stable

_ENTRY = np.dtype([("word", np.int32), ("context", np.int32), ("log", np.float32), ("weight", np.float32)])
_ENTRIES_PER_TURN = 1 << 19
_AHEAD = 6
_BIAS, _BIAS_SQUARES, _ROW_SQUARES = range(3)


class Side(NamedTuple):
    """The words' or the contexts' vectors, flat; and for each a bias and the sums of its squared gradients."""

    vectors: Array
    extras: Array

    @classmethod
    def of(cls, matrix: Array) -> "Side":
        extras = np.zeros((len(matrix), LANES), np.float32)  # a cache line each, as threads hold neighbouring rows
        extras[:, [_BIAS_SQUARES, _ROW_SQUARES]] = 1
        return cls(matrix.reshape(-1), extras)


def entries_of(counts: Array, words: Array, contexts: Array, x_max: float) -> Array:
    entries = np.empty(len(counts), _ENTRY)
    entries["word"] = words
    entries["context"] = contexts
    entries["log"] = np.log(counts)
    entries["weight"] = np.minimum(counts / x_max, 1) ** 0.75
    return entries


def _shuffled(counts: Sparse, x_max: float, blocks: int, rounds: int, random: np.random.Generator) -> Spool:
    """The entries of each round and cell. Each draws its round, so that no shuffle needs more than one turn's."""
    runs = Runs()
    turns = Spool()
    for values, words, contexts, _ in cells_of(counts):
        drawn = random.integers(rounds, size=len(values), dtype=np.int32)
        keys = (drawn * blocks + words % blocks) * blocks + contexts.astype(np.int32) % blocks
        order, offsets = positions_by_key(keys, rounds * blocks**2)
        # As numbers of 16 bytes, entries are moved whole and not field by field.
        entries = entries_of(values, words, contexts, x_max).view(np.complex128)[order]
        runs.append(Ragged(entries, offsets))
    turns.extend(random.permutation(np.concatenate(runs.part(turn))).view(_ENTRY) for turn in range(rounds * blocks**2))
    return turns


def train(
    counts: Sparse, words: Array, contexts: Array, settings: Settings, blocks: int, workers: Workers
) -> list[float]:
    """Changes the two aligned matrices, and returns the mean loss of an entry in each epoch."""
    random = np.random.default_rng([settings.seed, 1])
    rounds = max(counts.nnz // (blocks**2 * _ENTRIES_PER_TURN), 10)
    turns = _shuffled(counts, settings.x_max, blocks, rounds, random)
    sides = (Side.of(words), Side.of(contexts))
    losses = []

    def take_turn(number: int, turn: int, block: int) -> float:
        entries = turns.read((number * blocks + block) * blocks + (block + turn) % blocks)
        return descend(entries, *sides, words.shape[1], settings.dim, single(settings.rate))

    def take_round(number: int) -> float:
        return sum(sum(workers.run(partial(take_turn, number, turn), range(blocks))) for turn in range(blocks))

    with progress("Training vectors", settings.epochs * rounds) as advance:
        for epoch in range(settings.epochs):
            loss = 0.0
            for number in random.permutation(rounds):
                loss += take_round(number)
                advance(1)
            losses.append(loss / counts.nnz)
            require_stable((words, contexts), epoch, settings)
    return losses


@kernel
def _adagrad(extras: Array, error: float, other_squares: float, rate: float) -> float:
    """Steps the bias, and returns the factor of the row's step."""
    factor = -rate * error / math.sqrt(extras[_ROW_SQUARES])
    extras[_BIAS] -= rate * error / math.sqrt(extras[_BIAS_SQUARES])
    extras[_BIAS_SQUARES] += error * error
    extras[_ROW_SQUARES] += error * error * other_squares
    return factor


@kernel
def _fetch(side: Side, row: int, stride: int) -> None:
    """Start to fetch a row's vector and extras."""
    fetch_row(side.vectors, stride * signed(row), stride)
    prefetch(side.extras, LANES * signed(row))


@kernel
def _products(words: Array, word: int, contexts: Array, context: int, stride: int) -> tuple[float, float, float]:
    """w·c, w·w and c·c, for the vectors at two offsets."""
    dot = word_squares = context_squares = in_all_lanes(0)
    for d in range(0, stride, LANES):
        w = lanes(words, word + d)
        c = lanes(contexts, context + d)
        dot = multiply_add(w, c, dot)
        word_squares = multiply_add(w, w, word_squares)
        context_squares = multiply_add(c, c, context_squares)
    return sum_lanes(dot), sum_lanes(word_squares), sum_lanes(context_squares)


@kernel
def descend(entries: Array, words: Side, contexts: Side, stride: int, dim: int, rate: float) -> float:
    """A gradient step for each entry of the matrix. Returns the sum of their losses."""
    loss = 0.0
    for i in range(len(entries)):
        ahead = entries[min(i + _AHEAD, len(entries) - 1)]
        _fetch(words, ahead["word"], stride)
        _fetch(contexts, ahead["context"], stride)
        entry = entries[i]
        word = stride * signed(entry["word"])
        context = stride * signed(entry["context"])
        word_extras = words.extras[entry["word"]]
        context_extras = contexts.extras[entry["context"]]
        dot, word_squares, context_squares = _products(words.vectors, word, contexts.vectors, context, stride)
        gap = dot + word_extras[_BIAS] + context_extras[_BIAS] - entry["log"]
        error = entry["weight"] * gap
        loss += 0.5 * error * gap
        word_step = in_all_lanes(_adagrad(word_extras, error, context_squares / single(dim), rate))
        context_step = in_all_lanes(_adagrad(context_extras, error, word_squares / single(dim), rate))
        for d in range(0, stride, LANES):
            w = lanes(words.vectors, word + d)
            c = lanes(contexts.vectors, context + d)
            set_lanes(words.vectors, word + d, multiply_add(word_step, c, w))
            set_lanes(contexts.vectors, context + d, multiply_add(context_step, w, c))
    return loss
