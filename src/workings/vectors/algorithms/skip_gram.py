"""Skip-gram on several threads, with the same result on every run.

Each round's pairs are sorted into cells by the blocks of their two words. In each turn of a round, the threads take
cells that share no row or column. So no vector is touched by two threads at once, and timing decides nothing.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.vectors.algorithms.sampling import window_pairs
from workings.vectors.algorithms.schedule import Architecture, Windows


class _Cells(NamedTuple):
    """The pairs of cell c are pairs[offsets[c]:offsets[c + 1]], with c = input block × blocks + output block."""

    pairs: Array
    offsets: Array


class SkipGram(Architecture):
    def _prepare(self, windows: Windows) -> _Cells:
        pairs = np.empty((len(windows.rows) * 2 * self._settings.window + 1, 2), np.int32)
        count = window_pairs(*windows, pairs)
        cells = _Cells(np.empty((count, 2), np.int32), np.zeros(self._blocks**2 + 2, np.int64))
        _sort_into_cells(pairs[:count], self._block_of, self._blocks, self._objective.block_of is not None, cells)
        return cells

    def _round(self, prepared: list[_Cells], rate: float, workers: Workers) -> tuple[float, int]:
        turns = self._random.permutation(self._blocks)
        jobs = (partial(self._train_cell, prepared, rate, self._seed(), turn) for turn in turns)
        return sum(sum(workers.run(job, range(self._blocks))) for job in jobs), sum(
            len(part.pairs) for part in prepared
        )

    def _train_cell(self, cells: list[_Cells], rate: float, seed: int, turn: int, block: int) -> float:
        cell = (block + turn) % self._blocks * self._blocks + block * (self._objective.block_of is not None)
        pairs = np.concatenate([part.pairs[part.offsets[cell] : part.offsets[cell + 1]] for part in cells])
        return self._objective.train(pairs, self._inputs, block, rate, seed)


@kernel
def _cell(pairs: Array, i: int, block_of: Array, blocks: int, by_output: bool) -> int:
    return block_of[np.uint32(pairs[i, 0])] * blocks + block_of[np.uint32(pairs[i, 1])] * by_output


@kernel
def _sort_into_cells(pairs: Array, block_of: Array, blocks: int, by_output: bool, cells: _Cells) -> None:
    for i in range(len(pairs)):
        cells.offsets[unsigned(_cell(pairs, i, block_of, blocks, by_output) + 2)] += 1
    for cell in range(2, len(cells.offsets)):
        cells.offsets[cell] += cells.offsets[cell - 1]
    for i in range(len(pairs)):
        cursor = unsigned(_cell(pairs, i, block_of, blocks, by_output) + 1)
        at = unsigned(cells.offsets[cursor])
        cells.pairs[at, 0], cells.pairs[at, 1] = pairs[i, 0], pairs[i, 1]
        cells.offsets[cursor] += 1
