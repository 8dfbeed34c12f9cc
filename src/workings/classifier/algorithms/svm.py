"""A linear support vector machine for each label against the rest, with the squared hinge loss.

It minimises Σ max(0, 1 − y × score)² + penalty × ‖w‖² / 2 by coordinate descent on the dual (Hsieh et al., 2008).
Each example x has a dual variable α ≥ 0, and w = Σ α y x. With ridge = penalty / 2, a step on one example is

    α += max((1 − y × score − ridge × α) / (‖x‖² + ridge), −α)

All labels take their step on an example together, so its features are read once.
"""

import numpy as np

from workings.algorithms.rows import SparseRows, add_outer, aligned_matrix, times_matrix
from workings.classifier.algorithms import sparse_svm
from workings.classifier.algorithms.base import Epoch, Examples, Learned, Linear, has_label
from workings.classifier.algorithms.emphasis import emphasis
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel

_TOLERANCE = 0.1


def learn(examples: Examples, settings: Settings) -> Learned:
    if sparse_svm.applies(examples, settings):
        return sparse_svm.learn(examples, settings)
    if not (examples.is_multi_label and examples.are_texts):
        return _learn(examples, settings)
    scales, rows = emphasis(examples), examples.sparse
    learned = _learn(examples._replace(sparse=rows._replace(values=rows.values * scales[rows.columns])), settings)
    learned.weights *= scales[:, None]  # so that they apply to the features as they were
    return learned


def _learn(examples: Examples, settings: Settings) -> Learned:
    matrix = examples.matrix
    classes = examples.classes
    random = np.random.default_rng(settings.seed)
    weights = aligned_matrix(matrix.shape[1], classes)
    model = Linear.around(weights, classes, learns_bias=settings.bias)
    duals = np.zeros((matrix.shape[0], classes), np.float32)
    ridge = max(float(settings.penalty), 1e-6) / 2
    for _ in range(settings.epochs):
        steepest = _descend(examples.epoch(settings.shuffle, random), model, duals, ridge)
        if steepest < _TOLERANCE:
            break
    return Learned(weights[:, :classes], model.bias)


@kernel
def _descend(epoch: Epoch, model: Linear, duals: Array, ridge: float) -> float:
    """A step on each example's dual variables. Returns the steepest slope that it met."""
    scores = model.scores
    steepest = 0.0
    for row in epoch.order:
        times_matrix(epoch.rows, row, model.weights, scores)
        curvature = _curvature(epoch.rows, row, ridge + model.learns_bias)  # the bias is a feature that is always 1
        changes = scores  # each takes the place of the score that it comes from
        largest = 0.0
        for label in range(len(model.bias)):
            y = 1 if has_label(epoch.labels, row, label) else -1
            dual = duals[row, label]
            step = max((1 - y * (scores[label] + model.bias[label]) - ridge * dual) / curvature, -dual)
            duals[row, label] = dual + step
            changes[label] = y * step
            if model.learns_bias:
                model.bias[label] += y * step
            largest = max(largest, abs(step))
        if largest:
            add_outer(epoch.rows, row, changes, model.weights)
        steepest = max(steepest, largest * curvature)
    return steepest


@kernel
def _curvature(rows: SparseRows, row: int, constant: float) -> float:
    """The constant plus ‖x‖²."""
    total = constant
    for i in range(rows.offsets[row], rows.offsets[row + 1]):
        total += rows.values[i] ** 2
    return total
