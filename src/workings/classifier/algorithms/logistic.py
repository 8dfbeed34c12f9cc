"""Logistic regression: it minimises −Σ ln P(label) + penalty × ‖w‖² / 2. Of two labels, only the first has weights."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from workings.algorithms.rows import SparseRows, add_outer, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel

_MOST_ITERATIONS, _LEAST_SCALE = 500, 1e-3


def learn(examples: Examples, settings: Settings) -> Learned:
    return (_by_lbfgs if settings.optimizer == "lbfgs" else _by_sgd)(examples, settings)


def _by_lbfgs(examples: Examples, settings: Settings) -> Learned:
    matrix = examples.matrix[examples.rows].astype(float)
    labels = examples.labels[examples.rows]
    classes = examples.classes
    free = classes - (classes == 2)
    truths = (np.arange(len(labels)), labels)
    losses = list[float]()

    def unpacked(parameters: Array) -> Array:
        return np.pad(parameters.reshape(-1, free), ((0, 0), (0, classes - free)))

    def objective(parameters: Array) -> tuple[float, Array]:
        weights = unpacked(parameters)
        logs = log_softmax(matrix @ weights[:-1] + weights[-1], axis=1)
        errors = np.exp(logs)
        errors[truths] -= 1
        slopes = np.vstack([matrix.T @ errors + settings.penalty * weights[:-1], errors.sum(axis=0) * settings.bias])
        losses.append(float(settings.penalty * np.square(weights[:-1]).sum() / 2 - logs[truths].sum()) / len(labels))
        return losses[-1], slopes[:, :free].ravel() / len(labels)

    options = {"maxiter": _MOST_ITERATIONS, "gtol": 1e-3 / len(labels), "ftol": 1e-8, "maxcor": 6}
    start = np.zeros((matrix.shape[1] + 1) * free)
    found = unpacked(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)
    return Learned(found[:-1], found[-1], {"loss": [losses[0], min(losses)]})


def _by_sgd(examples: Examples, settings: Settings) -> Learned:
    """The rate falls evenly from epoch to epoch."""
    classes, random, losses = examples.classes, np.random.default_rng(settings.seed), []
    weights = aligned_matrix(examples.matrix.shape[1], classes)
    bias, scores = aligned_matrix(2, classes)
    for epoch in range(settings.epochs):
        order = examples.order(settings.shuffle, random)
        rate = settings.rate * (1 - epoch / settings.epochs)
        decay = 1 / (1 + rate * settings.penalty / len(order))
        flat = weights.reshape(-1)
        loss = descend(examples.sparse, examples.labels, order, classes, rate, decay, settings.bias, flat, bias, scores)
        losses.append(loss / len(order))
    return Learned(weights[:, :classes], bias[:classes], {"loss": losses})


def one_step(
    weights: Sequence[float], bias: float, x: Sequence[float], y: int, rate: float
) -> tuple[float, list[float], float]:
    """Of SGD on two labels, with no penalty: the loss before it, and the weights and the bias after."""
    matrix = aligned_matrix(len(x), 2)
    biases, scores = aligned_matrix(2, 2)
    first = np.zeros(1, np.int64)
    matrix[:, 0], biases[0] = weights, bias
    loss = descend(
        SparseRows.of(csr_array([x])), first + 1 - y, first, 2, rate, 1.0, True, matrix.ravel(), biases, scores
    )
    return loss, matrix[:, 0].tolist(), float(biases[0])


@kernel
def softmax_errors(scores: Array, classes: int, truth: int) -> float:
    """Turns scores into wanted − probability, and returns the loss."""
    top, total = scores[0], 0.0
    for label in range(classes):
        top = max(top, scores[label])
    true_score = scores[truth] - top
    for label in range(classes):
        scores[label] = math.exp(max(scores[label] - top, -50))
        total += scores[label]
    for label in range(classes):
        scores[label] = (label == truth) - scores[label] / total
    return math.log(total) - true_score


@kernel
def descend(
    rows: SparseRows,
    labels: Array,
    order: Array,
    classes: int,
    rate: float,
    decay: float,
    has_bias: bool,
    weights: Array,
    bias: Array,
    scores: Array,
) -> float:
    """A step for each example. The weights shrink by `decay` at each, which one factor keeps track of."""
    loss, scale = 0.0, 1.0
    for step in range(len(order)):
        times_matrix(rows, order[step], weights, scores)
        for label in range(classes):
            scores[label] = scale * scores[label] + bias[label]
        loss += softmax_errors(scores, classes, labels[order[step]])
        scores[1] *= classes > 2
        scale *= decay
        for label in range(classes):
            bias[label] += has_bias * rate * scores[label]
            scores[label] *= rate / scale
        add_outer(rows, order[step], scores, weights)
        if scale < _LEAST_SCALE or step == len(order) - 1:
            for i in range(len(weights)):
                weights[i] *= scale
            scale = 1.0
    return loss
