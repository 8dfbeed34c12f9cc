"""From the mean of a text's vectors to its probabilities, under each of fastText's four losses."""

from collections import deque
from functools import cached_property
from typing import Any

import numpy as np

from workings.classifier.formats.quantized import QuantizedMatrix
from workings.classifier.heads import softmax, times
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.stored import Stored
from workings.documents.fasttext_file import LOSSES

_LARGEST_SCORE = 700  # whose exponential is finite
_CELLS_AT_ONCE = 1 << 15  # so that the steps from scores to probabilities stay in the cache


class FastTextHead:
    """Under `ns` and `ova`, each label has a probability of its own, and they need not add up to 1."""

    def __init__(self, embeddings: Array | QuantizedMatrix, outputs: Array, counts: Array, loss: str) -> None:
        self._embeddings, self._outputs, self._counts, self.loss = embeddings, outputs, counts, loss

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        means, labels = self._means(matrix), len(self._counts)
        chosen, probabilities = np.empty(len(means), np.intp), np.empty((len(means), labels))
        height = _CELLS_AT_ONCE // labels + 1
        for first in range(0, len(means), height):
            part = slice(first, first + height)
            probabilities[part] = self._probabilities(self._scores(means[part]))
            chosen[part] = labels - 1 - probabilities[part, ::-1].argmax(axis=1)  # ties go to the last
        return chosen, probabilities

    def scores(self, matrix: Any) -> Array:
        """Of the labels, or under `hs` of the tree's forks."""
        return self._scores(self._means(matrix))

    def weights_of(self, columns: Array) -> Array:
        """What each of these features adds to each score."""
        return self._embeddings[columns].astype(float) @ self._outputs.T

    def pack(self) -> Stored:
        stored = Stored({"loss": self.loss}, {"outputs": self._outputs, "counts": self._counts})
        if isinstance(self._embeddings, QuantizedMatrix):
            return stored.add("quantized", self._embeddings.pack())
        stored.arrays["embeddings"] = self._embeddings
        return stored

    @classmethod
    def unpack(cls, stored: Stored, columns: int, labels: int) -> "FastTextHead":
        embeddings: Array | QuantizedMatrix
        if "quantized" in stored.facts:
            embeddings = QuantizedMatrix.unpack(stored.part("quantized"), columns)
        else:
            embeddings = stored.array("embeddings", np.float32, [columns, None])
        outputs = stored.finite("outputs", np.float32, [labels, embeddings.shape[1]])
        counts = stored.array("counts", np.integer, [labels])
        return cls(embeddings, outputs, counts, stored.choice("loss", LOSSES.values()))

    @cached_property
    def branches(self) -> Array:
        """By fork and label: 1 if the label lies to the right, −1 if to the left."""
        labels = len(self._counts)
        branches = np.zeros((labels, labels), np.int8)
        for fork, children in enumerate(self._children.tolist()):
            for side, node in zip((-1, 1), children, strict=True):
                branches[fork, node if node < labels else branches[node - labels] != 0] = side
        return branches

    @cached_property
    def _children(self) -> Array:
        """Each fork's left and right node in the Huffman tree. The nodes are the labels, and then the forks."""
        labels = len(self._counts)
        leaves = [(count, label) for label, count in enumerate(self._counts.tolist())]
        joined: deque[tuple[int, int]] = deque()
        children = np.empty((labels - 1, 2), np.int64)
        for fork in range(labels - 1):
            (left_count, left), (right_count, right) = (
                leaves.pop() if leaves and (not joined or leaves[-1][0] < joined[0][0]) else joined.popleft()
                for _ in range(2)
            )
            children[fork] = left, right
            joined.append((left_count + right_count, labels + fork))
        return children

    @cached_property
    def _outputs_by_dimension(self) -> Array:
        return np.ascontiguousarray(self._outputs.T, float)

    def _means(self, matrix: Any) -> Array:
        if isinstance(self._embeddings, QuantizedMatrix):
            return self._embeddings.weighted_sums(matrix)
        return times(matrix, self._embeddings)

    def _scores(self, means: Array) -> Array:
        scores = np.zeros((len(means), len(self._counts)))
        _multiply(means, self._outputs_by_dimension, scores)
        return scores

    def _probabilities(self, scores: Array) -> Array:
        if self.loss == "softmax":
            return softmax(scores)
        if self.loss == "hs":
            labels = len(self._counts)
            odds = np.exp(scores.T[: labels - 1].clip(-_LARGEST_SCORE, _LARGEST_SCORE), order="C")
            reached = np.empty((2 * labels - 1, len(scores)))
            _descend(self._children, odds, reached)
            return reached[:labels].T
        stepped = 1 / (1 + np.exp(-np.floor(scores.clip(-8, 8) * 32) / 32))  # a table of 512 steps from −8 to 8
        return np.where(np.abs(scores) > 8, scores > 0, stepped)


@kernel
def _multiply(means: Array, outputs: Array, scores: Array) -> None:
    """Add the product to `scores`. BLAS would start threads, and round a text differently alone and in a batch."""
    for text in range(len(means)):
        sums = scores[text]
        for dimension in range(len(outputs)):
            value, weights = means[text, dimension], outputs[dimension]
            for label in range(len(sums)):
                sums[label] += value * weights[label]


@kernel
def _descend(children: Array, odds: Array, reached: Array) -> None:
    """reached[node, text] is the probability of the path to a node, given the odds of turning right at each fork."""
    labels = len(children) + 1
    reached[-1] = 1
    for fork in range(len(children) - 1, -1, -1):
        here, left, right = reached[labels + fork], reached[children[fork, 0]], reached[children[fork, 1]]
        for text in range(len(here)):
            left[text] = here[text] / (1 + odds[unsigned(fork), text])
            right[text] = left[text] * odds[unsigned(fork), text]
