"""The perceptron: after a mistake, add the features to the right label's weights and take them from the chosen one's.

The binary form has weights for the first label alone, which a score of 0 or more picks. Ties go to the first label.
With several labels to a row, each label has a binary perceptron of its own against the rest.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from workings.algorithms.rows import SparseRows, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Epoch, Examples, Learned, sparse_by_blocks
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel


class _Perceptron(NamedTuple):
    """The mean of the weights after each step is the last ones, less `delays` over the number of steps."""

    weights: Array  # by feature and label. The last row is the bias.
    flat_weights: Array  # the same memory
    delays: Array  # Σ update × the number of steps before it
    learns_bias: bool
    scores: Array  # of the latest example, padded to whole lanes

    @classmethod
    def untrained(cls, features: int, classes: int, *, learns_bias: bool) -> "_Perceptron":
        weights = aligned_matrix(features + 1, classes)
        [scores] = aligned_matrix(1, classes)
        return cls(weights, weights.reshape(-1), np.zeros((features + 1, classes)), learns_bias, scores)


def learn(examples: Examples, settings: Settings) -> Learned:
    classes = examples.classes
    random = np.random.default_rng(settings.seed)
    model = _Perceptron.untrained(examples.matrix.shape[1], classes, learns_bias=settings.bias)
    train = _train_each_label if examples.is_multi_label else _form(classes, settings.multiclass)
    mistakes = []
    for number in range(settings.epochs):
        mistakes.append(train(examples.epoch(settings.shuffle, random), model, number * len(examples.rows)))

    def final(rows: slice) -> Array:
        steps = settings.epochs * len(examples.rows)
        return model.weights[rows, :classes] - settings.average * model.delays[rows] / steps

    features = examples.matrix.shape[1]
    weights = sparse_by_blocks(features, classes, final) if examples.wants_sparse_weights else final(slice(features))
    return Learned(weights, final(slice(features, None))[0], {"mistakes": mistakes})


class Traced(NamedTuple):
    """An example's scores, the label chosen, 1 if that was wrong, and the weights after it."""

    scores: Array
    chosen: int
    mistakes: int
    weights: Array


def trace(rows: Array, labels: Array, classes: int, epochs: int, multiclass: bool) -> Iterator[Traced]:
    """Plain training in the given order, an example at a time."""
    sparse = SparseRows.of(csr_array(rows))
    model = _Perceptron.untrained(rows.shape[1], classes, learns_bias=False)
    train = _form(classes, multiclass)
    for row in [*range(len(rows))] * epochs:
        mistakes = train(Epoch(sparse, labels, np.array([row])), model, 0)
        scores = model.scores[:classes].copy()
        yield Traced(scores, int(scores.argmax()), mistakes, model.weights[:-1, :classes].copy())


def _form(classes: int, multiclass: bool) -> Callable[[Epoch, _Perceptron, int], int]:
    return _train_binary if classes == 2 and not multiclass else _train_multiclass


@kernel
def _train_binary(epoch: Epoch, model: _Perceptron, steps_before: int) -> int:
    """One epoch of the binary perceptron. Returns the number of mistakes."""
    mistakes = 0
    for step in range(len(epoch.order)):
        row = epoch.order[step]
        truth = epoch.labels[row]
        if _predict(epoch.rows, row, model) != truth:
            mistakes += 1
            _update(epoch.rows, row, model, 0, 1 if truth == 0 else -1, steps_before + step)
    return mistakes


@kernel
def _train_multiclass(epoch: Epoch, model: _Perceptron, steps_before: int) -> int:
    """One epoch of the multiclass perceptron. Returns the number of mistakes."""
    mistakes = 0
    for step in range(len(epoch.order)):
        row = epoch.order[step]
        truth = epoch.labels[row]
        chosen = _predict(epoch.rows, row, model)
        if chosen != truth:
            mistakes += 1
            _update(epoch.rows, row, model, truth, 1, steps_before + step)
            _update(epoch.rows, row, model, chosen, -1, steps_before + step)
    return mistakes


@kernel
def _train_each_label(epoch: Epoch, model: _Perceptron, steps_before: int) -> int:
    """One epoch of a binary perceptron for each label. Returns the number of mistakes, over all labels."""
    mistakes = 0
    for step in range(len(epoch.order)):
        row = epoch.order[step]
        _predict(epoch.rows, row, model)
        for label in range(epoch.labels.shape[1]):
            if (model.scores[label] >= 0) != epoch.labels[row, label]:
                mistakes += 1
                _update(epoch.rows, row, model, label, 1 if epoch.labels[row, label] else -1, steps_before + step)
    return mistakes


@kernel
def _predict(rows: SparseRows, row: int, model: _Perceptron) -> int:
    """The first of the labels with the highest score."""
    scores = model.scores
    times_matrix(rows, row, model.flat_weights, scores)
    best = 0
    for label in range(model.delays.shape[1]):
        scores[label] += model.weights[-1, label]
        if scores[label] > scores[best]:
            best = label
    return best


@kernel
def _update(rows: SparseRows, row: int, model: _Perceptron, label: int, sign: int, steps_before: int) -> None:
    """Add sign × the example's features to one label's weights."""
    for i in range(rows.offsets[row], rows.offsets[row + 1]):
        change = sign * rows.values[i]
        model.weights[rows.columns[i], label] += change
        model.delays[rows.columns[i], label] += change * steps_before
    if model.learns_bias:
        model.weights[-1, label] += sign
        model.delays[-1, label] += sign * steps_before
