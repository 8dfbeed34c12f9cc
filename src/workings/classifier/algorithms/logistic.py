"""Logistic regression: it minimises −Σ ln P(label) + penalty × ‖w‖² / 2. Of two labels, only the first has weights.

With several labels to a row, each label has a regression of its own against the rest.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

from workings.algorithms.rows import SparseRows, add_outer, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Epoch, Examples, Learned, Linear, sparse_by_blocks
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel

_MOST_ITERATIONS, _LEAST_SCALE, _NEGLIGIBLE = 500, 1e-3, 0.005
LOWEST_EXPONENT = -50  # so that no error is a denormal number, which is slow


def learn(examples: Examples, settings: Settings) -> Learned:
    return (_by_lbfgs if settings.optimizer == "lbfgs" else _by_sgd)(examples, settings)


def _by_lbfgs(examples: Examples, settings: Settings) -> Learned:
    matrix = examples.matrix[examples.rows].astype(float)
    if examples.has_many_labels and 2 * matrix.nnz > math.prod(matrix.shape):
        matrix = matrix.toarray()  # as embeddings are: a dense product is many times as quick
    labels = examples.labels[examples.rows]
    classes = examples.classes
    free = 1 if classes == 2 and not examples.is_multi_label else classes  # the labels that have weights
    losses = list[float]()

    def unpacked(parameters: Array) -> Array:
        return np.pad(parameters.reshape(-1, free), ((0, 0), (0, classes - free)))

    def objective(parameters: Array) -> tuple[float, Array]:
        weights = unpacked(parameters)
        loss, errors = _loss_and_slopes(matrix @ weights[:-1] + weights[-1], labels)
        slopes = np.vstack([matrix.T @ errors + settings.penalty * weights[:-1], errors.sum(axis=0) * settings.bias])
        losses.append(float(settings.penalty * np.square(weights[:-1]).sum() / 2 + loss) / len(labels))
        return losses[-1], slopes[:, :free].ravel() / len(labels)

    options = {"maxiter": _MOST_ITERATIONS, "gtol": 1e-3 / len(labels), "ftol": 1e-8, "maxcor": 6}
    start = np.zeros((matrix.shape[1] + 1) * free)
    found = unpacked(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)
    return Learned(found[:-1], found[-1], {"loss": [losses[0], min(losses)]})


def _loss_and_slopes(scores: Array, labels: Array) -> tuple[float, Array]:
    """−Σ ln P(labels), and its slope by each score."""
    if labels.ndim == 2:
        return np.logaddexp(0, np.where(labels, -scores, scores)).sum(), expit(scores) - labels
    logs, truths = log_softmax(scores, axis=1), (np.arange(len(labels)), labels)
    slopes = np.exp(logs)
    slopes[truths] -= 1
    return -logs[truths].sum(), slopes


def _by_sgd(examples: Examples, settings: Settings) -> Learned:
    """The rate falls evenly from epoch to epoch."""
    random = np.random.default_rng(settings.seed)
    weights = aligned_matrix(examples.matrix.shape[1], examples.classes)
    model = Linear.around(weights, examples.classes, learns_bias=settings.bias)
    losses = []
    for number in range(settings.epochs):
        rate = settings.rate * (1 - number / settings.epochs)
        decay = 1 / (1 + rate * settings.penalty / len(examples.rows))
        loss = _descend(examples.epoch(settings.shuffle, random), model, rate, decay)
        losses.append(loss / len(examples.rows))
    weights = weights[:, : examples.classes]
    if examples.wants_sparse_weights:
        thinned = sparse_by_blocks(len(weights), examples.classes, lambda features: _without_least(weights[features]))
        return Learned(thinned, model.bias, {"loss": losses})
    return Learned(weights, model.bias, {"loss": losses})


def _without_least(weights: Array) -> Array:
    """A feature's weights for the labels that it has nothing to do with are tiny beside its largest."""
    sizes = np.abs(weights)
    return np.where(sizes < _NEGLIGIBLE * sizes.max(axis=1, keepdims=True), 0, weights)


def one_step(
    weights: Sequence[float], bias: float, x: Sequence[float], y: int, rate: float
) -> tuple[float, list[float], float]:
    """Of SGD on two labels, with no penalty: the loss before it, and the weights and the bias after."""
    matrix = aligned_matrix(len(x), 2)
    matrix[:, 0] = weights
    model = Linear.around(matrix, 2, learns_bias=True)
    model.bias[0] = bias
    epoch = Epoch(SparseRows.of(csr_array([x])), labels=np.array([1 - y]), order=np.array([0]))
    loss = _descend(epoch, model, rate, 1.0)
    return loss, matrix[:, 0].tolist(), float(model.bias[0])


@kernel
def label_errors(scores: Array, classes: int, labels: Array, row: int) -> float:
    """Turns a row's scores into wanted − probability, and returns the loss."""
    if labels.ndim == 2:
        return _sigmoid_errors(scores, classes, labels[row])
    return _softmax_errors(scores, classes, labels[row])


@kernel
def _sigmoid_errors(scores: Array, classes: int, truths: Array) -> float:
    """For several labels: each has the probability sigmoid(score)."""
    loss = 0.0
    for label in range(classes):
        y = 1 if truths[label] else -1
        margin = y * scores[label]
        odds = math.exp(max(-abs(margin), LOWEST_EXPONENT))  # of the less likely answer
        loss += math.log1p(odds) + max(-margin, 0)
        scores[label] = y * (odds if margin > 0 else 1) / (1 + odds)
    return loss


@kernel
def _softmax_errors(scores: Array, classes: int, truth: int) -> float:
    """For one label: the probabilities are the softmax of the scores."""
    top = scores[0]
    total = 0.0
    for label in range(classes):
        top = max(top, scores[label])
    true_score = scores[truth] - top
    for label in range(classes):
        scores[label] = math.exp(max(scores[label] - top, LOWEST_EXPONENT))
        total += scores[label]
    for label in range(classes):
        scores[label] = (label == truth) - scores[label] / total
    return math.log(total) - true_score


@kernel
def _descend(epoch: Epoch, model: Linear, rate: float, decay: float) -> float:
    """A gradient step for each example. Returns the sum of their losses.

    The penalty shrinks all weights by `decay` at each step. To spare that pass, the true weights are `scale` times the
    stored ones.
    """
    scores = model.scores
    classes = len(model.bias)
    loss = 0.0
    scale = 1.0
    for step in range(len(epoch.order)):
        row = epoch.order[step]
        times_matrix(epoch.rows, row, model.weights, scores)
        for label in range(classes):
            scores[label] = scale * scores[label] + model.bias[label]
        loss += label_errors(scores, classes, epoch.labels, row)
        errors = scores
        if classes == 2 and epoch.labels.ndim == 1:
            errors[1] = 0
        scale *= decay
        for label in range(classes):
            if model.learns_bias:
                model.bias[label] += rate * errors[label]
            errors[label] *= rate / scale
        add_outer(epoch.rows, row, errors, model.weights)
        if scale < _LEAST_SCALE or step == len(epoch.order) - 1:
            for i in range(len(model.weights)):
                model.weights[i] *= scale
            scale = 1.0
    return loss
