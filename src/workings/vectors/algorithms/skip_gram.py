"""Skip-gram (Mikolov et al., 2013): each word's vector learns to predict the words near it.

This is the whole algorithm, with negative sampling. A step takes four pairs, which share their noise words.

>>> from scipy.special import expit
>>> def plain_skip_gram(text, window, inputs, outputs, noise_for, rate):
...     places = range(len(text))
...     pairs = [(text[j], text[i]) for i in places for j in places if 0 < abs(i - j) <= window]
...     for first in range(0, len(pairs), 4):
...         v, u = inputs.copy(), outputs.copy()
...         for word, context in pairs[first : first + 4]:
...             noise = [other for other in noise_for(first) if other != context]
...             for target in [context, *noise]:
...                 error = (target == context) - expit(v[word] @ u[target])
...                 inputs[word] += rate * error * u[target]
...                 outputs[target] += rate * error * v[word]

The kernels of `sampling.py` and `negative_sampling.py` give the same vectors, from the same windows and noise.
They differ only where a step draws a noise word twice: its second use then sees the change made by its first.

>>> from workings.vectors.algorithms.negative_sampling import NegativeSampling
>>> from workings.vectors.algorithms.sampling import draw, random_bits
>>> random = np.random.default_rng(0)
>>> text = random.integers(2, 10, 30, np.int32)  # words have the ids from 2 on
>>> inputs, outputs = random.normal(0, 0.3, (2, 1002, 16)).astype(np.float32)
>>> objective = NegativeSampling(outputs, counts=np.ones(1000), blocks=1, negatives=3)
>>> objective.assign(np.zeros(1002, np.int32))
>>> def noise_for(first):
...     return [draw(objective.noise_tables[0], random_bits(0, first // 4 + NOISE_LISTS * n)) for n in range(3)]
>>> expected = np.array([inputs, outputs], float)
>>> plain_skip_gram(text, 2, *expected, noise_for, rate=0.1)
>>> windows = np.array([(at, max(at - 2, 0), min(at + 3, 30)) for at in range(30)], np.int32)
>>> loss = objective.train(_pairs_of(Windows(text, windows), 2), inputs, block=0, rate=0.1, seed=0)
>>> np.allclose([inputs, outputs], expected, atol=1e-5)
True

This file shares that work among threads, with the same result on every run. Each round's pairs are sorted into the
cells of a grid, by the blocks of their two words. In each turn of a round, the threads take cells that share no row or
column. So no vector is touched by two threads at once, and timing decides nothing.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.vectors.algorithms.negative_sampling import NOISE_LISTS
from workings.vectors.algorithms.objective import INPUT, TARGET
from workings.vectors.algorithms.sampling import window_pairs
from workings.vectors.algorithms.schedule import Architecture, Windows

_PAIRS_PER_RUN = 4 * NOISE_LISTS  # a step on each list


class _Grid(NamedTuple):
    """A pair lies in the cell row_of[input] × width + column_of[target]."""

    row_of: Array
    column_of: Array
    width: int


class _Cells(NamedTuple):
    """The pairs of cell c are pairs[offsets[c]:offsets[c + 1]]."""

    pairs: Array
    offsets: Array


class SkipGram(Architecture):
    def _prepare(self, windows: Windows) -> _Cells:
        pairs = _pairs_of(windows, self._window)
        grid = _Grid(self._block_of, self._objective.group_of, self._blocks)
        cells = _Cells(np.empty_like(pairs), np.zeros(self._blocks**2 + 2, np.int64))
        _sort_into_cells(pairs, grid, cells)
        return cells

    def _round(self, prepared: list[_Cells], rate: float, workers: Workers) -> tuple[float, int]:
        turn_losses = []
        for turn in self._random.permutation(self._blocks):
            train_cell = partial(self._train_cell, prepared, rate, self._seed(), turn)
            turn_losses.append(sum(workers.run(train_cell, range(self._blocks))))
        return sum(turn_losses), sum(len(part.pairs) for part in prepared)

    def _train_cell(self, cells: list[_Cells], rate: float, seed: int, turn: int, block: int) -> float:
        row = (block + turn) % self._blocks
        cell = row * self._blocks + self._objective.group(block)
        pairs = np.concatenate([part.pairs[part.offsets[cell] : part.offsets[cell + 1]] for part in cells])
        _shuffle_runs(pairs, np.random.default_rng([seed, block]))
        return self._objective.train(pairs, self._inputs, block, rate, seed)


def _shuffle_runs(pairs: Array, random: np.random.Generator) -> None:
    """Mix a round's texts, so that the steps that share a noise word are not all on one topic."""
    runs = pairs[: len(pairs) - len(pairs) % _PAIRS_PER_RUN].reshape(-1, 2 * _PAIRS_PER_RUN)
    runs[:] = runs[random.permutation(len(runs))]


def _pairs_of(windows: Windows, widest: int) -> Array:
    pairs = np.empty((len(windows.rows) * 2 * widest + 1, 2), np.int32)
    return pairs[: window_pairs(windows.kept, windows.rows, pairs)]


@kernel
def _cell(pairs: Array, i: int, grid: _Grid) -> int:
    """The cell of pair i."""
    return grid.row_of[np.uint32(pairs[i, INPUT])] * grid.width + grid.column_of[np.uint32(pairs[i, TARGET])]


@kernel
def _sort_into_cells(pairs: Array, grid: _Grid, cells: _Cells) -> None:
    """A counting sort. offsets[c + 1] is the cursor of cell c, and so ends as the start of the next."""
    for i in range(len(pairs)):
        cells.offsets[unsigned(_cell(pairs, i, grid) + 2)] += 1
    for cell in range(2, len(cells.offsets)):
        cells.offsets[cell] += cells.offsets[cell - 1]
    for i in range(len(pairs)):
        cursor = unsigned(_cell(pairs, i, grid) + 1)
        at = unsigned(cells.offsets[cursor])
        cells.pairs[at, INPUT] = pairs[i, INPUT]
        cells.pairs[at, TARGET] = pairs[i, TARGET]
        cells.offsets[cursor] += 1
