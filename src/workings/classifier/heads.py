"""From features to scores, and from scores to probabilities."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from workings.core.arrays import Array
from workings.core.modelfile import Stored


class Head(Protocol):
    bias: Array

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        """For each row, its label's number and the probability of every label."""

    def weights_of(self, columns: Array) -> Array: ...

    def pack(self) -> Stored: ...


@dataclass
class Linear:
    """P(label) = softmax(scores / temperature). Ties go to the first label."""

    weights: Array
    bias: Array
    temperature: float = 1.0
    kept: dict[str, Array] = field(default_factory=dict)

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        scores = finite(matrix @ self.weights + self.bias)
        return scores.argmax(axis=1), softmax(scores / self.temperature)

    def weights_of(self, columns: Array) -> Array:
        return self.weights[columns]

    def pack(self) -> Stored:
        return Stored({"temperature": self.temperature}, {"weights": self.weights, "bias": self.bias, **self.kept})

    @classmethod
    def unpack(cls, stored: Stored) -> "Linear":
        kept = dict(stored.arrays)
        return cls(kept.pop("weights"), kept.pop("bias"), stored.facts["temperature"], kept)


def finite(scores: Array) -> Array:
    """Unsmoothed Naive Bayes can rule out every label, and then they are all alike."""
    return np.maximum(scores.astype(float), -1e300)


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
