"""The rules of a binary grammar, with a weight for each combination of their symbols' subcategories."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.machine import LANES

NOTHING = 1  # the symbol for the right child of a unary rule; 0 is the start. Neither is ever split.


class Rows(NamedTuple):
    rule: Array
    parent: Array
    left: Array
    right: Array


@dataclass(frozen=True)
class Refinement:
    """`rules` has rows (parent, left, right). Rule r has a row of `weights` for each left and right subcategory, from
    firsts[r] on, and a column for each of the parent's.
    """

    rules: Array
    sizes: Array
    weights: Array

    @classmethod
    def blank(cls, rules: Array, sizes: Array) -> "Refinement":
        stride = -(-sizes.max() // LANES) * LANES
        return cls(rules, sizes, np.zeros(((sizes[rules[:, 1]] * sizes[rules[:, 2]]).sum(), stride), np.float32))

    @cached_property
    def firsts(self) -> Array:
        return offsets_of(self.sizes[self.rules[:, 1]] * self.sizes[self.rules[:, 2]])

    @cached_property
    def rows(self) -> Rows:
        """Each row's rule, that rule's parent, and the subcategories of its children."""
        rule = np.repeat(np.arange(len(self.rules)), np.diff(self.firsts))
        left, right = np.divmod(np.arange(len(rule)) - self.firsts[rule], self.sizes[self.rules[rule, 2]])
        return Rows(rule, self.rules[rule, 0], left, right)

    @cached_property
    def exists(self) -> Array:
        """By symbol and column."""
        return np.arange(self.weights.shape[1]) < self.sizes[:, None]

    def row_of(self, rule: Array, left: Array, right: Array) -> Array:
        return self.firsts[rule] + left * self.sizes[self.rules[rule, 2]] + right
