"""From the mean of a text's vectors to its probabilities, under each of fastText's four losses."""

import math
from collections import deque
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.classifier.formats.quantized import Codes, QuantizedMatrix, add_coded_rows
from workings.classifier.heads import softmax_of_row
from workings.classifier.sparse_rows import add_rows, as_rows
from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.stored import Stored
from workings.documents.fasttext_file import LOSSES

_LARGEST_SCORE = 700  # whose exponential is finite
_MOST_DECODED = 1 << 23  # cells of a quantised matrix: 32 MB. A larger one is decoded row by row.
_SOFTMAX, _TREE, _EACH_ALONE = range(3)
_DIMENSIONS_AT_ONCE = 4
_REACH, _STEPS_PER_UNIT = 8, 32  # of fastText's table of the sigmoid
_SIGMOID = 1 / (1 + np.exp(-np.linspace(-_REACH, _REACH, 2 * _REACH * _STEPS_PER_UNIT + 1)))


class Layers(NamedTuple):
    """A FastTextHead as kernels take it. The vectors are either `embeddings` or `codes`, and the other is empty."""

    embeddings: Array
    codes: Codes
    dim: int
    outputs: Array  # by dimension, with zeros up to a multiple of _DIMENSIONS_AT_ONCE
    loss: int
    children: Array  # of each fork of the tree


class Activations(NamedTuple):
    """One text's way through the layers."""

    mean: Array
    scores: Array
    reached: Array  # the probability of the path to each node of the tree

    @classmethod
    def empty(cls, layers: Layers) -> "Activations":
        dim, labels = layers.outputs.shape
        return cls(np.zeros(dim), np.zeros(labels), np.zeros(2 * labels - 1))


class FastTextHead:
    """Under `ns` and `ova`, each label has a probability of its own, and they need not add up to 1."""

    def __init__(self, embeddings: Array | QuantizedMatrix, outputs: Array, counts: Array, loss: str) -> None:
        self._embeddings, self._outputs, self._counts, self.loss = embeddings, outputs, counts, loss

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        rows = as_rows(matrix)
        texts = len(rows.offsets) - 1
        chosen, probabilities = np.empty(texts, np.intp), np.empty((texts, len(self._counts)))
        _decide_all(rows, self.layers, Activations.empty(self.layers), chosen, probabilities)
        return chosen, probabilities

    def scores(self, row: Any) -> Array:
        """For one text: those of the labels, or under `hs` of the tree's forks."""
        activations, labels = Activations.empty(self.layers), len(self._counts)
        _decide_all(as_rows(row), self.layers, activations, np.empty(1, np.intp), np.empty((1, labels)))
        return activations.scores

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
    def layers(self) -> Layers:
        codes, dim = Codes.none(), self._outputs.shape[1]
        if isinstance(self._embeddings, QuantizedMatrix) and len(self._embeddings) * dim > _MOST_DECODED:
            embeddings, codes = np.zeros((0, dim), np.float32), self._embeddings.for_kernels()
        else:
            embeddings = self._embeddings[:]
        outputs = np.ascontiguousarray(np.pad(self._outputs.T, [(0, -dim % _DIMENSIONS_AT_ONCE), (0, 0)]), float)
        loss = {"softmax": _SOFTMAX, "hs": _TREE}.get(self.loss, _EACH_ALONE)
        return Layers(read_only(embeddings), codes, dim, outputs, loss, self._children)


@kernel
def _decide_all(
    rows: SparseRows, layers: Layers, activations: Activations, chosen: Array, probabilities: Array
) -> None:
    """Fill in each row's label and probabilities."""
    for row in range(len(chosen)):
        first, end = rows.offsets[row], rows.offsets[row + 1]
        columns, shares = rows.columns[first:end], rows.values[first:end]
        chosen[row] = decide_by_shares(columns, shares, layers, activations, probabilities[row])


@kernel
def decide_by_shares(
    columns: Array, shares: Array, layers: Layers, activations: Activations, probabilities: Array
) -> int:
    """Fill in one text's probabilities, and give its label. Ties go to the last."""
    mean, scores = activations.mean[: layers.dim], activations.scores
    for dimension in range(len(mean)):
        mean[dimension] = 0
    if len(layers.embeddings):
        add_rows(columns, shares, layers.embeddings, mean)
    else:
        add_coded_rows(columns, shares, layers.codes, mean)
    _multiply(activations.mean, layers.outputs, scores)
    if layers.loss == _SOFTMAX:
        softmax_of_row(scores, 1.0, probabilities)
    elif layers.loss == _TREE:
        _descend(layers.children, scores, activations.reached, probabilities)
    else:
        _stepped_sigmoids(scores, probabilities)
    best, highest = 0, 0.0
    for label in range(len(probabilities)):
        if probabilities[label] >= highest:
            best, highest = label, probabilities[label]
    return best


@kernel
def _multiply(mean: Array, outputs: Array, scores: Array) -> None:
    """Fill `scores` with the product. BLAS would start threads, and round a text differently alone and in a batch."""
    for label in range(len(scores)):
        scores[label] = 0
    for part in range(len(mean) // _DIMENSIONS_AT_ONCE):
        d = _DIMENSIONS_AT_ONCE * part
        x0, x1, x2, x3 = mean[d], mean[d + 1], mean[d + 2], mean[d + 3]
        w0, w1, w2, w3 = outputs[d], outputs[d + 1], outputs[d + 2], outputs[d + 3]
        for label in range(len(scores)):
            scores[label] += (x0 * w0[label] + x1 * w1[label]) + (x2 * w2[label] + x3 * w3[label])


@kernel
def _descend(children: Array, scores: Array, reached: Array, probabilities: Array) -> None:
    """A label's probability is that of the path to it. A fork's score is the log odds of turning right there."""
    labels = len(probabilities)
    reached[-1] = 1
    for fork in range(len(children) - 1, -1, -1):
        odds = math.exp(min(max(scores[unsigned(fork)], -_LARGEST_SCORE), _LARGEST_SCORE))
        left = reached[unsigned(labels + fork)] * (1 / (1 + odds))
        reached[unsigned(children[unsigned(fork), 0])] = left
        reached[unsigned(children[unsigned(fork), 1])] = left * odds
    for label in range(labels):
        probabilities[label] = reached[label]


@kernel
def _stepped_sigmoids(scores: Array, probabilities: Array) -> None:
    """fastText's sigmoid is a table of 512 steps from −8 to 8."""
    for label in range(len(scores)):
        score = scores[label]
        if abs(score) <= _REACH:
            probabilities[label] = _SIGMOID[math.floor(score * _STEPS_PER_UNIT) + _REACH * _STEPS_PER_UNIT]
        else:
            probabilities[label] = score > 0
