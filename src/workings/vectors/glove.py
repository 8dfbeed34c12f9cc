"""GloVe (Pennington et al., 2014): for each co-occurrence count x, loss = ½ f(x) (w·c + b(w) + b(c) − ln x)².

f(x) = min(1, (x / x_max) ^ 0.75). Steps are AdaGrad's, with one running sum for each row. As in skip-gram, threads take
cells of the matrix that share no row or column.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import fetch_row
from workings.core.arrays import Array, offsets_of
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
from workings.vectors.cooccurrence import Sparse
from workings.vectors.settings import Settings, require_stable

_ENTRY = np.dtype([("word", np.int32), ("context", np.int32), ("log", np.float32), ("weight", np.float32)])
_ENTRIES_PER_TURN, _AHEAD = 1 << 19, 6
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


def entries_of(counts: Sparse, x_max: float) -> Array:
    entries = np.empty(counts.nnz, _ENTRY)
    entries["word"], entries["context"] = (
        np.repeat(np.arange(counts.shape[0], dtype=np.int32), np.diff(counts.indptr)),
        counts.indices,
    )
    entries["log"], entries["weight"] = np.log(counts.data), np.minimum(counts.data / x_max, 1) ** 0.75
    return entries


def train(
    counts: Sparse, words: Array, contexts: Array, settings: Settings, blocks: int, workers: Workers
) -> list[float]:
    """Changes the two aligned matrices, and returns the mean loss of an entry in each epoch."""
    random, entries = np.random.default_rng([settings.seed, 1]), entries_of(counts, settings.x_max)
    cell_of = (entries["word"] % blocks * blocks + entries["context"] % blocks).astype(np.uint16)
    cells = np.split(
        entries[np.argsort(cell_of, kind="stable")], offsets_of(np.bincount(cell_of, minlength=blocks**2))[1:-1]
    )
    del entries, cell_of
    workers.run(
        lambda job: job[0].shuffle(job[1].view(np.complex128)), zip(random.spawn(len(cells)), cells, strict=True)
    )
    rounds, losses = max(counts.nnz // (blocks**2 * _ENTRIES_PER_TURN), 10), []
    parts, sides = [np.array_split(cell, rounds) for cell in cells], (Side.of(words), Side.of(contexts))

    def take_turn(number: int, turn: int, block: int) -> float:
        entries = parts[block * blocks + (block + turn) % blocks][number]
        return descend(entries, *sides, words.shape[1], settings.dim, single(settings.rate))

    with progress("Training vectors", settings.epochs * rounds) as advance:
        for epoch in range(settings.epochs):
            loss = 0.0
            for number in random.permutation(rounds):
                loss += sum(sum(workers.run(partial(take_turn, number, turn), range(blocks))) for turn in range(blocks))
                advance(1)
            losses.append(loss / counts.nnz)
            require_stable((words, contexts), epoch, settings)
    return losses


@kernel
def _adapt(extras: Array, error: float, other_squares: float, rate: float) -> float:
    """Steps the bias, and returns the factor of the row's step."""
    factor = -rate * error / math.sqrt(extras[_ROW_SQUARES])
    extras[_BIAS] -= rate * error / math.sqrt(extras[_BIAS_SQUARES])
    extras[_BIAS_SQUARES] += error * error
    extras[_ROW_SQUARES] += error * error * other_squares
    return factor


@kernel
def descend(entries: Array, words: Side, contexts: Side, stride: int, dim: int, rate: float) -> float:
    loss = 0.0
    for i in range(len(entries)):
        ahead, entry = entries[min(i + _AHEAD, len(entries) - 1)], entries[i]
        fetch_row(words.vectors, stride * signed(ahead["word"]), stride)
        fetch_row(contexts.vectors, stride * signed(ahead["context"]), stride)
        prefetch(words.extras, LANES * signed(ahead["word"]))
        prefetch(contexts.extras, LANES * signed(ahead["context"]))
        word, context = stride * signed(entry["word"]), stride * signed(entry["context"])
        dot = word_squares = context_squares = in_all_lanes(0)
        for d in range(0, stride, LANES):
            w, c = lanes(words.vectors, word + d), lanes(contexts.vectors, context + d)
            dot, word_squares, context_squares = (
                multiply_add(w, c, dot),
                multiply_add(w, w, word_squares),
                multiply_add(c, c, context_squares),
            )
        own, other = words.extras[entry["word"]], contexts.extras[entry["context"]]
        gap = sum_lanes(dot) + own[_BIAS] + other[_BIAS] - entry["log"]
        error = entry["weight"] * gap
        loss += 0.5 * error * gap
        word_step = in_all_lanes(_adapt(own, error, sum_lanes(context_squares) / single(dim), rate))
        context_step = in_all_lanes(_adapt(other, error, sum_lanes(word_squares) / single(dim), rate))
        for d in range(0, stride, LANES):
            w, c = lanes(words.vectors, word + d), lanes(contexts.vectors, context + d)
            set_lanes(words.vectors, word + d, multiply_add(word_step, c, w))
            set_lanes(contexts.vectors, context + d, multiply_add(context_step, w, c))
    return loss
