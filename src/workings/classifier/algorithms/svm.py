"""A linear support vector machine for each label against the rest, with the squared hinge loss.

It minimises Σ max(0, 1 − y × score)² + penalty × ‖w‖² / 2 by coordinate descent on the dual (Hsieh et al., 2008). All
labels take their step on an example together, so its features are read once.
"""

import numpy as np

from workings.algorithms.rows import SparseRows, add_outer, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel

_TOLERANCE = 0.1


def learn(examples: Examples, settings: Settings) -> Learned:
    matrix = examples.matrix
    classes = examples.classes
    random = np.random.default_rng(settings.seed)
    weights = aligned_matrix(matrix.shape[1], classes)
    bias, scores = aligned_matrix(2, classes)
    duals = np.zeros((matrix.shape[0], classes), np.float32)
    ridge = max(float(settings.penalty), 1e-6) / 2
    for _ in range(settings.epochs):
        order = examples.order(settings.shuffle, random)
        flat = weights.reshape(-1)
        steepest = _epoch(examples.sparse, examples.labels, order, ridge, settings.bias, duals, flat, bias, scores)
        if steepest < _TOLERANCE:
            break
    return Learned(weights[:, :classes], bias[:classes])


@kernel
def _epoch(
    rows: SparseRows,
    labels: Array,
    order: Array,
    ridge: float,
    has_bias: bool,
    duals: Array,
    weights: Array,
    bias: Array,
    scores: Array,
) -> float:
    """Returns the steepest slope that it met."""
    steepest = 0.0
    for row in order:
        times_matrix(rows, row, weights, scores)
        curvature, largest = ridge + has_bias, 0.0
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            curvature += rows.values[i] ** 2
        for label in range(duals.shape[1]):
            sign, old = 2 * (label == labels[row]) - 1, duals[row, label]
            step = max((1 - sign * (scores[label] + bias[label]) - ridge * old) / curvature, -old)
            duals[row, label], scores[label], largest = old + step, sign * step, max(largest, abs(step))
            bias[label] += has_bias * sign * step
        if largest:
            add_outer(rows, row, scores, weights)
        steepest = max(steepest, largest * curvature)
    return steepest
