"""Averaged embeddings under a softmax, or a sigmoid for each of several labels.

The product of its two matrices is a linear model, which is what predicts.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import add_outer, aligned_matrix, times_matrix
from workings.classifier.algorithms.base import Epoch, Examples, Learned
from workings.classifier.algorithms.logistic import label_errors
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, single, sum_lanes


class _Network(NamedTuple):
    """The matrices are flat, with rows as long as `mean`. The last three arrays are room for one example."""

    embeddings: Array  # a row for each feature
    outputs: Array  # a row for each label
    bias: Array
    learns_bias: bool
    mean: Array
    change: Array
    scores: Array


def learn(examples: Examples, settings: Settings) -> Learned:
    random = np.random.default_rng(settings.seed)
    dim = settings.dim
    embeddings = aligned_matrix(examples.matrix.shape[1], dim)
    embeddings[:, :dim] = (2 * random.random((len(embeddings), dim), np.float32) - 1) / dim
    outputs = aligned_matrix(examples.classes, dim)
    mean, change = aligned_matrix(2, dim)
    bias, scores = np.zeros((2, examples.classes), np.float32)
    if examples.is_multi_label and settings.bias:  # or the embeddings would first be spent on saying no
        bias[:] = examples.log_odds()
    network = _Network(embeddings.reshape(-1), outputs.reshape(-1), bias, settings.bias, mean, change, scores)
    losses = []
    for number in range(settings.epochs):
        first_rate = settings.rate * (1 - number / settings.epochs)
        last_rate = settings.rate * (1 - (number + 1) / settings.epochs)
        loss = _descend(examples.epoch(settings.shuffle, random), network, first_rate, last_rate)
        losses.append(loss / len(examples.rows))
    with np.errstate(all="ignore"):  # the caller reports divergence
        return Learned(embeddings @ outputs.T, bias, {"loss": losses}, {"embeddings": embeddings[:, :dim].copy()})


@kernel
def _descend(epoch: Epoch, network: _Network, first_rate: float, last_rate: float) -> float:
    """A gradient step for each example, at a rate that falls evenly. Returns the sum of their losses."""
    loss = 0.0
    for step in range(len(epoch.order)):
        row = epoch.order[step]
        rate = first_rate + (last_rate - first_rate) * step / len(epoch.order)
        times_matrix(epoch.rows, row, network.embeddings, network.mean)
        _score_labels(network)
        loss += label_errors(network.scores, len(network.scores), epoch.labels, row)
        _backpropagate(network, network.scores, rate)
        add_outer(epoch.rows, row, network.change, network.embeddings)
    return loss


@kernel
def _score_labels(network: _Network) -> None:
    """scores = outputs × mean + bias."""
    stride = len(network.mean)
    for label in range(len(network.scores)):
        total = in_all_lanes(0)
        for d in range(0, stride, LANES):
            total = multiply_add(lanes(network.mean, d), lanes(network.outputs, label * stride + d), total)
        network.scores[label] = sum_lanes(total) + network.bias[label]


@kernel
def _backpropagate(network: _Network, errors: Array, rate: float) -> None:
    """Move each output by rate × error × mean, and leave the mean's step, rate × Σ error × output, in `change`."""
    stride = len(network.mean)
    for d in range(0, stride, LANES):
        change = in_all_lanes(0)
        for label in range(len(errors)):
            factor = in_all_lanes(single(rate * errors[label]))
            output = lanes(network.outputs, label * stride + d)
            change = multiply_add(factor, output, change)
            set_lanes(network.outputs, label * stride + d, multiply_add(factor, lanes(network.mean, d), output))
        set_lanes(network.change, d, change)
    if network.learns_bias:
        for label in range(len(errors)):
            network.bias[label] += rate * errors[label] / 10  # at the full rate it would only jitter
