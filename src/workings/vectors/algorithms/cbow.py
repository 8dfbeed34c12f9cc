"""CBOW (Mikolov et al., 2013): the mean of a window's vectors learns to predict the word at its centre.

This is the whole algorithm for one batch. `train` is the objective's: it takes steps on pairs (row, word to predict),
as for skip-gram. As in word2vec, each of n words gets the whole change of their mean: its gradient, at n times the
rate. That learns analogies better than any one rate did.

>>> def plain_cbow(text, window, inputs, train):
...     places = range(len(text))
...     contexts = [[text[j] for j in places if 0 < abs(i - j) <= window] for i in places]
...     means = np.array([inputs[context].mean(axis=0) for context in contexts])
...     trained = means.copy()
...     train(np.array([*enumerate(text)], np.int32), trained)
...     for context, change in zip(contexts, trained - means):
...         for word in context:
...             inputs[word] += change

The kernels give the same vectors:

>>> from workings.vectors.algorithms.softmax import FullSoftmax
>>> random = np.random.default_rng(0)
>>> text = random.integers(2, 10, 30, np.int32)  # words have the ids from 2 on
>>> inputs, outputs = random.normal(0, 0.3, (2, 10, 16)).astype(np.float32)
>>> def train(pairs, means):
...     FullSoftmax(outputs.copy(), np.ones(8), blocks=1, negatives=0).train(pairs, means, 0, rate=0.1, seed=0)
>>> expected = inputs.copy()
>>> plain_cbow(text, 2, expected, train)
>>> windows = np.array([(at, max(at - 2, 0), min(at + 3, 30)) for at in range(30)], np.int32)
>>> batch, one_block = _Batch.empty(30, 16), np.zeros(10, np.int32)
>>> count = _average(text, windows, one_block, 0, inputs.ravel(), 16, batch)
>>> train(batch.pairs, batch.trained.reshape(30, 16))
>>> _add_changes(text, batch.windows, batch.trained - batch.changes, one_block, 0, inputs.ravel(), 16)
>>> np.allclose(inputs, expected, atol=1e-5)
True

On several threads a batch takes two phases, and gives the same result on every run. First the input vectors are only
read, while each thread trains its block of the outputs on the windows' means. Then each thread adds the means' changes
to its block of the inputs.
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
from workings.vectors.algorithms.objective import INPUT, TARGET
from workings.vectors.algorithms.sampling import CENTRE, END, START
from workings.vectors.algorithms.schedule import Architecture, Windows
from workings.vectors.algorithms.step import add_scaled

_USES_PER_BATCH = 30  # of the most frequent word, whose updates all come from one old vector
_SMALLEST_BATCH, _MOST_FLOATS = 32, 1 << 19
_WORDS_AHEAD = 12


class _Batch(NamedTuple):
    """One thread's examples."""

    windows: Array
    pairs: Array  # (example, centre word)
    trained: Array  # each window's mean, which the objective then moves
    changes: Array  # first the mean, and then how far it moved

    @classmethod
    def empty(cls, size: int, stride: int) -> "_Batch":
        trained = aligned_matrix(size, stride).reshape(-1)
        changes = aligned_matrix(size, stride).reshape(-1)
        return cls(np.empty((size, 3), np.int32), np.empty((size, 2), np.int32), trained, changes)


class Cbow(Architecture):
    def _prepare(self, windows: Windows) -> Windows:
        return windows

    def _round(self, prepared: list[Windows], rate: float, workers: Workers) -> tuple[float, int]:
        loss = 0.0
        size = len(self._batches[0].pairs)
        for kept, rows in prepared:
            for start in range(0, len(rows), size):
                predict = partial(self._predict, kept, rows[start : start + size], rate, self._seed())
                losses, counts = zip(*workers.run(predict, range(self._blocks)), strict=True)
                workers.run(partial(self._update_inputs, kept, counts), range(self._blocks))
                loss += sum(losses)
        return loss, sum(len(windows.rows) for windows in prepared)

    @cached_property
    def _batches(self) -> list[_Batch]:
        uses = self._counts * self._chances[FIRST_ENTRY:].astype(float)
        stride = self._inputs.shape[1]
        size = min(int(_USES_PER_BATCH * uses.sum() / uses.max()), _MOST_FLOATS // stride)
        return [_Batch.empty(max(size, _SMALLEST_BATCH), stride) for _ in range(self._blocks)]

    def _predict(self, kept: Array, windows: Array, rate: float, seed: int, block: int) -> tuple[float, int]:
        """The first phase. Returns the block's loss, and how many examples it took."""
        batch = self._batches[block]
        stride = self._inputs.shape[1]
        group = self._objective.group(block)
        count = _average(kept, windows, self._objective.group_of, group, self._inputs.reshape(-1), stride, batch)
        loss = self._objective.train(batch.pairs[:count], batch.trained.reshape(-1, stride), block, rate, seed)
        used = slice(count * stride)
        np.subtract(batch.trained[used], batch.changes[used], out=batch.changes[used])
        return loss, count

    def _update_inputs(self, kept: Array, counts: tuple[int, ...], block: int) -> None:
        """The second phase."""
        stride = self._inputs.shape[1]
        inputs = self._inputs.reshape(-1)
        for batch, count in zip(self._batches, counts, strict=True):
            _add_changes(kept, batch.windows[:count], batch.changes, self._block_of, block, inputs, stride)


@kernel
def _average(
    kept: Array, windows: Array, group_of: Array, group: int, inputs: Array, stride: int, batch: _Batch
) -> int:
    """Make an example of each window whose centre is in the group. Returns how many."""
    count = 0
    for row in range(len(windows)):
        centre = windows[row, CENTRE]
        start = windows[row, START]
        end = windows[row, END]
        fetch_row(inputs, stride * signed(kept[min(centre + _WORDS_AHEAD, len(kept) - 1)]), stride)
        if group_of[kept[centre]] != group:
            continue
        share = in_all_lanes(single(1 / (end - start - 1)))
        for d in range(0, stride, LANES):
            mean = in_all_lanes(0)
            for k in range(start, end - 1):
                word = kept[unsigned(k + (k >= centre))]  # the centre is skipped
                mean = multiply_add(share, lanes(inputs, stride * signed(word) + d), mean)
            set_lanes(batch.trained, count * stride + d, mean)
            set_lanes(batch.changes, count * stride + d, mean)
        batch.windows[count, CENTRE] = centre
        batch.windows[count, START] = start
        batch.windows[count, END] = end
        batch.pairs[count, INPUT] = count
        batch.pairs[count, TARGET] = kept[centre]
        count += 1
    return count


@kernel
def _add_changes(
    kept: Array, windows: Array, changes: Array, block_of: Array, block: int, inputs: Array, stride: int
) -> None:
    """Add the change of each window's mean to those of its words that are in the block."""
    for row in range(len(windows)):
        centre = windows[row, CENTRE]
        fetch_row(changes, (row + 4) * stride, stride)
        for at in range(windows[row, START], windows[row, END]):
            word = kept[unsigned(at)]
            if (block_of[word] == block) & (at != centre):
                for d in range(0, stride, LANES):
                    add_scaled(inputs, stride * signed(word) + d, in_all_lanes(1), lanes(changes, row * stride + d))
