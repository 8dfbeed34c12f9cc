"""What skip-gram and CBOW need of an objective."""

from abc import ABC, abstractmethod

import numpy as np

from workings.core.arrays import Array
from workings.tokenizer.lexicon import FIRST_ENTRY

INPUT, TARGET = range(2)  # the columns of an array of pairs


class Objective(ABC):
    """It owns the output vectors, and splits the work on them into blocks that share no row.

    Examples fall into groups by the word that they predict, and each block trains on one group. Unless an objective
    says otherwise there is only one, and so each block has a part in every example.

    Rows of all matrices are indexed by the ids of the stream, so the first FIRST_ENTRY are unused.
    """

    most_blocks = 256
    targets: float  # output rows for each example, on average

    def __init__(self, outputs: Array, counts: Array, blocks: int, negatives: int) -> None:
        self.outputs = outputs
        self._counts = counts
        self._blocks = blocks
        self._negatives = negatives
        self.group_of: Array = np.zeros(FIRST_ENTRY + len(counts), np.int32)  # by word

    @property
    def untrained_loss(self) -> float:
        return self.targets * np.log(2)

    def group(self, block: int) -> int:
        """The group of examples that a block trains on."""
        return 0

    def assign(self, block_of: Array) -> None:  # noqa: B027
        """Take note of each word's new block."""

    @abstractmethod
    def train(self, pairs: Array, inputs: Array, block: int, rate: float, seed: int) -> float:
        """Take steps on rows (input, word to predict), and return the sum of their losses."""


def random_blocks(words: int, blocks: int, random: np.random.Generator) -> Array:
    """A block for each id. Words of like frequency get different ones. They are often drawn anew, so no bias lasts."""
    neighbors = np.tile(np.arange(blocks, dtype=np.int32), (words // blocks + 1, 1))
    return np.append(np.zeros(FIRST_ENTRY, np.int32), random.permuted(neighbors, axis=1).ravel()[:words])
