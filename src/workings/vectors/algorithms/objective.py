"""What skip-gram and CBOW need of an objective."""

from abc import ABC, abstractmethod

import numpy as np

from workings.core.arrays import Array
from workings.tokenizer.lexicon import FIRST_ENTRY


class Objective(ABC):
    """It owns the output vectors, and splits the work on them into blocks that share no row.

    Rows of all matrices are indexed by the ids of the stream, so the first FIRST_ENTRY are unused.
    """

    most_blocks = 256
    targets: float  # output rows for each example, on average
    block_of: Array | None = None  # by word: the block that trains on it. Without it, each block has a part in all.

    def __init__(self, outputs: Array, counts: Array, blocks: int, negatives: int) -> None:
        self.outputs, self._counts, self._blocks, self._negatives = outputs, counts, blocks, negatives

    @property
    def untrained_loss(self) -> float:
        return self.targets * np.log(2)

    def deal(self, block_of: Array) -> None:  # noqa: B027
        """The words have been dealt into blocks anew."""

    @abstractmethod
    def train(self, pairs: Array, inputs: Array, block: int, rate: float, seed: int) -> float:
        """Take steps on rows (input, word to predict), and return the sum of their losses."""


def deal_blocks(words: int, blocks: int, random: np.random.Generator) -> Array:
    """Words of like frequency go to different blocks. They are often dealt anew, so that no bias lasts."""
    hands = np.tile(np.arange(blocks, dtype=np.int32), (words // blocks + 1, 1))
    return np.append(np.zeros(FIRST_ENTRY, np.int32), random.permuted(hands, axis=1).ravel()[:words])
