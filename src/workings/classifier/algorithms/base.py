"""What every learner takes and gives."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.core.arrays import Array


class Examples(NamedTuple):
    """Only `rows` of the matrix are to be learned from. `labels` are numbers below `classes`."""

    matrix: Any
    sparse: SparseRows
    labels: Array
    rows: Array
    classes: int
    features: int  # those columns that can be other than zero

    def order(self, shuffle: bool, random: np.random.Generator) -> Array:
        return random.permutation(self.rows) if shuffle else self.rows


@dataclass
class Learned:
    """A label's score is features × its column of `weights`, plus its bias."""

    weights: Array
    bias: Array
    history: dict[str, list[Any]] = field(default_factory=dict)
    kept: dict[str, Array] = field(default_factory=dict)  # what a working needs besides
