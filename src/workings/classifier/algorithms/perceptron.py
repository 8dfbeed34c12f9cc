"""The perceptron: after a mistake, add the features to the right label's weights and take them from the chosen one's.

The binary form has weights for the first label alone, which a score of 0 or more picks. Ties go to the first label.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from workings.algorithms.rows import SparseRows, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel


def learn(examples: Examples, settings: Settings) -> Learned:
    size = examples.matrix.shape[1]
    classes = examples.classes
    random = np.random.default_rng(settings.seed)
    weights, scores = aligned_matrix(size + 1, classes), aligned_matrix(1, classes)[0]  # the last row is the bias
    # The mean of the weights after each step is the last ones less this sum of update × its step, over the steps.
    delays, mistakes = np.zeros((size + 1, classes)), list[int]()
    shape = classes, 1 if classes == 2 and not settings.multiclass else classes, settings.bias
    for epoch in range(settings.epochs):
        order = examples.order(settings.shuffle, random)
        done, flat = epoch * len(order), weights.reshape(-1)
        mistakes.append(_epoch(examples.sparse, examples.labels, order, done, *shape, weights, flat, delays, scores))
    final = weights[:, :classes] - settings.average * delays / (settings.epochs * len(examples.rows))
    return Learned(final[:-1], final[-1], {"mistakes": mistakes})


def trace(rows: Array, labels: Array, epochs: int, multiclass: bool) -> Iterator[tuple[Array, int, Array]]:
    """Plain training in the given order: each example's scores, the label chosen, and the weights after it."""
    classes, sparse = int(labels.max()) + 1, SparseRows.of(csr_array(rows))
    weights = aligned_matrix(rows.shape[1] + 1, classes)
    [scores] = aligned_matrix(1, classes)
    shape = (classes, 1 if classes == 2 and not multiclass else classes, False)
    delays = np.zeros((len(weights), classes))
    for row in [*range(len(rows))] * epochs:
        _epoch(sparse, labels, np.array([row]), 0, *shape, weights, weights.reshape(-1), delays, scores)
        yield scores[:classes].copy(), int(scores[:classes].argmax()), weights[:-1, :classes].copy()


@kernel
def _epoch(
    rows: SparseRows,
    labels: Array,
    order: Array,
    steps_before: int,
    classes: int,
    with_weights: int,
    has_bias: bool,
    weights: Array,
    flat: Array,
    delays: Array,
    scores: Array,
) -> int:
    mistakes = 0
    for step in range(len(order)):
        row, chosen = order[step], 0
        times_matrix(rows, row, flat, scores)
        for label in range(classes):
            scores[label] += weights[-1, label]
            chosen = label if scores[label] > scores[chosen] else chosen
        if chosen != labels[row]:
            mistakes += 1
            for label, sign in ((labels[row], 1), (chosen, -1)):
                for i in range(rows.offsets[row], rows.offsets[row + 1] + has_bias if label < with_weights else 0):
                    is_bias = i == rows.offsets[row + 1]
                    feature, change = (
                        (len(weights) - 1, 1.0 * sign)
                        if is_bias
                        else (rows.columns[i] + 0, sign * rows.values[i] + 0.0)
                    )
                    weights[feature, label] += change
                    delays[feature, label] += change * (steps_before + step)
    return mistakes
