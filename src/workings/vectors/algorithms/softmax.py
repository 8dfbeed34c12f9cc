"""The full softmax: P(w | v) = exp(v·u(w)) / Σ exp(v·u), over the whole vocabulary."""

import numpy as np

from workings.core.arrays import Array
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.objective import Objective

MOST_WORDS = 20_000
_PAIRS_PER_STEP = 32


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax_step(inputs: Array, rows: Array, outputs: Array, truths: Array, rate: float) -> float:
    """Every gradient is taken from the old vectors. Returns the sum of the losses."""
    old = inputs[rows]
    places = np.arange(len(rows))
    logs = log_softmax(old @ outputs.T)
    errors = np.exp(logs.clip(-60))  # smaller ones would be denormal, and slow
    errors[places, truths] -= 1
    errors *= -rate
    for row, change in zip(rows.tolist(), errors @ outputs, strict=True):
        inputs[row] += change
    outputs += errors.T @ old
    return -float(logs[places, truths].sum())


class FullSoftmax(Objective):
    """Each step changes every output vector, so there is one block, and only the matrix products are threaded."""

    most_blocks = 1

    def __init__(self, outputs: Array, counts: Array, blocks: int, negatives: int) -> None:
        super().__init__(outputs, counts, blocks, negatives)
        self.targets = len(counts) + 100

    @property
    def untrained_loss(self) -> float:
        return np.log(len(self._counts) + 1)

    def train(self, pairs: Array, inputs: Array, block: int, rate: float, seed: int) -> float:
        outputs = self.outputs[FIRST_ENTRY:]
        loss = 0.0
        with np.errstate(all="ignore"):  # divergence is reported after the round
            for start in range(0, len(pairs), _PAIRS_PER_STEP):
                rows, words = pairs[start : start + _PAIRS_PER_STEP].T
                loss += softmax_step(inputs, rows, outputs, words - FIRST_ENTRY, rate)
        return loss
