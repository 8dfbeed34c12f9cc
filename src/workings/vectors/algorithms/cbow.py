"""CBOW on several threads, with the same result on every run: the mean of a window's vectors predicts its centre.

A batch takes two phases. First the input vectors are only read, while each thread trains its block of the outputs on
the windows' means. Then each thread passes the means' changes on to its block of the inputs. As in word2vec, each of
n words gets the whole change: its gradient, at n times the rate. That learns analogies better than any one rate did.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix, fetch_row
from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, signed, single, unsigned
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.schedule import Architecture, Windows

_USES_PER_BATCH = 30  # of the most frequent word, whose updates all come from one old vector
_SMALLEST_BATCH, _MOST_FLOATS = 32, 1 << 19
_WORDS_AHEAD = 12


class _Batch(NamedTuple):
    """One thread's examples: their windows, their rows (example, centre word), and their means twice over."""

    windows: Array
    pairs: Array
    trained: Array
    changes: Array


class Cbow(Architecture):
    def _prepare(self, windows: Windows) -> Windows:
        return windows

    def _round(self, prepared: list[Windows], rate: float, workers: Workers) -> tuple[float, int]:
        loss, size = 0.0, len(self._batches[0].pairs)
        for kept, rows in prepared:
            for start in range(0, len(rows), size):
                predict = partial(self._predict, kept, rows[start : start + size], rate, self._seed())
                losses, counts = zip(*workers.run(predict, range(self._blocks)), strict=True)
                workers.run(partial(self._pass_on, kept, counts), range(self._blocks))
                loss += sum(losses)
        return loss, sum(len(windows.rows) for windows in prepared)

    @cached_property
    def _batches(self) -> list[_Batch]:
        uses = self._counts * self._chances[FIRST_ENTRY:].astype(float)
        stride = self._inputs.shape[1]
        size = max(min(int(_USES_PER_BATCH * uses.sum() / uses.max()), _MOST_FLOATS // stride), _SMALLEST_BATCH)
        return [
            _Batch(
                np.empty((size, 3), np.int32),
                np.empty((size, 2), np.int32),
                *(aligned_matrix(size, stride).reshape(-1) for _ in range(2)),
            )
            for _ in range(self._blocks)
        ]

    def _predict(self, kept: Array, windows: Array, rate: float, seed: int, block: int) -> tuple[float, int]:
        batch = self._batches[block]
        stride = self._inputs.shape[1]
        takes_all = self._objective.block_of is None
        count = _average(
            kept, windows, self._block_of, -1 if takes_all else block, self._inputs.reshape(-1), stride, batch
        )
        loss = self._objective.train(batch.pairs[:count], batch.trained.reshape(-1, stride), block, rate, seed)
        np.subtract(
            batch.trained[: count * stride], batch.changes[: count * stride], out=batch.changes[: count * stride]
        )
        return loss, count

    def _pass_on(self, kept: Array, counts: tuple[int, ...], block: int) -> None:
        inputs, stride = self._inputs.reshape(-1), self._inputs.shape[1]
        for batch, count in zip(self._batches, counts, strict=True):
            _pass_on(kept, batch.windows[:count], batch.changes, self._block_of, block, inputs, stride)


@kernel
def _average(
    kept: Array, windows: Array, block_of: Array, block: int, inputs: Array, stride: int, batch: _Batch
) -> int:
    """Takes the windows whose centre is in the block, or all if that is negative. Returns how many."""
    count = 0
    for row in range(len(windows)):
        centre, start, end = windows[row, 0], windows[row, 1], windows[row, 2]
        fetch_row(inputs, stride * signed(kept[min(centre + _WORDS_AHEAD, len(kept) - 1)]), stride)
        if block >= 0 and block_of[kept[centre]] != block:
            continue
        share = in_all_lanes(single(1 / (end - start - 1)))
        for d in range(0, stride, LANES):
            mean = in_all_lanes(0)
            for k in range(start, end - 1):
                mean = multiply_add(share, lanes(inputs, stride * signed(kept[unsigned(k + (k >= centre))]) + d), mean)
            set_lanes(batch.trained, count * stride + d, mean)
            set_lanes(batch.changes, count * stride + d, mean)
        batch.windows[count, 0], batch.windows[count, 1], batch.windows[count, 2] = centre, start, end
        batch.pairs[count, 0], batch.pairs[count, 1] = count, kept[centre]
        count += 1
    return count


@kernel
def _pass_on(
    kept: Array, windows: Array, changes: Array, block_of: Array, block: int, inputs: Array, stride: int
) -> None:
    one = in_all_lanes(1)
    for row in range(len(windows)):
        centre, start, end = windows[row, 0], windows[row, 1], windows[row, 2]
        fetch_row(changes, (row + 4) * stride, stride)
        for at in range(start, end):
            if (block_of[kept[unsigned(at)]] == block) & (at != centre):
                word = stride * signed(kept[unsigned(at)])
                for d in range(0, stride, LANES):
                    set_lanes(
                        inputs, word + d, multiply_add(one, lanes(changes, row * stride + d), lanes(inputs, word + d))
                    )
