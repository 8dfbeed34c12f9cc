"""How much more often a word occurs in one part of a text than in the rest, from a table of two by two counts.

E = row's total × column's total / N
log-likelihood G² = 2 Σ O ln(O / E), over all four cells    (Dunning, 1993)
PMI = log2(O11 / E11)                                       (Church and Hanks, 1990)
logDice = 14 + log2(2 O11 / (f(node) + f(word)))            (Rychlý, 2008)
log ratio = log2((O11 / R1) / (O21 / R2)), with ½ for 0     (Hardie, 2014)
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array

DICE_OFFSET = 14
IN_PLACE_OF_ZERO = 0.5


class Contingency(NamedTuple):
    """A table for each word: its counts in the first part and in the second, and the two parts' sizes."""

    first: Array
    second: Array
    first_size: int
    second_size: int

    def take(self, words: Array) -> "Contingency":
        return self._replace(first=self.first[words], second=self.second[words])

    def observed(self) -> Array:
        """By part, then by the word or all others, then by word."""
        return np.array([[self.first, self.first_size - self.first], [self.second, self.second_size - self.second]])

    def expected(self) -> Array:
        observed = self.observed().astype(np.float64)
        rows, columns = observed.sum(axis=1, keepdims=True), observed.sum(axis=0, keepdims=True)
        return rows * columns / max(self.first_size + self.second_size, 1)

    def lean(self) -> Array:
        """1 for a word that is more frequent in the first part, -1 for one that is less so, and else 0."""
        return np.sign(self.first * float(self.second_size) - self.second * float(self.first_size))

    def log_likelihood(self) -> Array:
        observed = self.observed()
        ratios = np.divide(observed, self.expected(), out=np.ones(observed.shape), where=observed > 0)
        return np.maximum(2 * (observed * np.log(ratios)).sum(axis=(0, 1)), 0)

    def pmi(self) -> Array:
        return np.log2(self.first / self.expected()[0, 0])

    def log_dice(self, node_count: int) -> Array:
        return DICE_OFFSET + np.log2(2 * self.first / (node_count + self.first + self.second))

    def log_ratio(self) -> Array:
        first, second = np.maximum(self.first, IN_PLACE_OF_ZERO), np.maximum(self.second, IN_PLACE_OF_ZERO)
        return np.log2(first / self.first_size / (second / self.second_size))
