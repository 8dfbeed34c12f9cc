"""Averaged embeddings under a softmax. The product of its two matrices is a linear model, which is what predicts."""

import numpy as np

from workings.algorithms.rows import SparseRows, add_outer, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.algorithms.logistic import softmax_errors
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, single, sum_lanes


def learn(examples: Examples, settings: Settings) -> Learned:
    random, dim, losses = np.random.default_rng(settings.seed), settings.dim, []
    embeddings = aligned_matrix(examples.matrix.shape[1], dim)
    outputs = aligned_matrix(examples.classes, dim)
    embeddings[:, :dim] = (2 * random.random((len(embeddings), dim), np.float32) - 1) / dim
    mean, change = aligned_matrix(2, dim)
    bias, scores = np.zeros((2, examples.classes), np.float32)
    for epoch in range(settings.epochs):
        order = examples.order(settings.shuffle, random)
        rates = settings.rate * (1 - np.array([epoch, epoch + 1]) / settings.epochs)
        matrices = embeddings.reshape(-1), outputs.reshape(-1), bias
        loss = _epoch(examples.sparse, examples.labels, order, rates, settings.bias, matrices, mean, change, scores)
        losses.append(loss / len(order))
    with np.errstate(all="ignore"):  # the caller reports divergence
        return Learned(embeddings @ outputs.T, bias, {"loss": losses}, {"embeddings": embeddings[:, :dim].copy()})


@kernel
def _epoch(
    rows: SparseRows,
    labels: Array,
    order: Array,
    rates: Array,
    has_bias: bool,
    matrices: tuple[Array, Array, Array],
    mean: Array,
    change: Array,
    scores: Array,
) -> float:
    (embeddings, outputs, bias), loss, stride = matrices, 0.0, len(mean)
    for step in range(len(order)):
        rate = rates[0] + (rates[1] - rates[0]) * step / len(order)
        times_matrix(rows, order[step], embeddings, mean)
        for label in range(len(scores)):
            total = in_all_lanes(0)
            for d in range(0, stride, LANES):
                total = multiply_add(lanes(mean, d), lanes(outputs, label * stride + d), total)
            scores[label] = sum_lanes(total) + bias[label]
        loss += softmax_errors(scores, len(scores), labels[order[step]])
        for d in range(0, stride, LANES):
            total = in_all_lanes(0)
            for label in range(len(scores)):
                push, output = in_all_lanes(single(rate * scores[label])), lanes(outputs, label * stride + d)
                total = multiply_add(push, output, total)
                set_lanes(outputs, label * stride + d, multiply_add(push, lanes(mean, d), output))
            set_lanes(change, d, total)
        for label in range(len(scores)):
            bias[label] += has_bias * rate * scores[label] / 10  # at the full rate it would only jitter
        add_outer(rows, order[step], change, embeddings)
    return loss
