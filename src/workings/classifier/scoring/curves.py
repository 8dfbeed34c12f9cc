"""What is gained and what is lost as a threshold falls."""

from typing import NamedTuple

import numpy as np

from workings.classifier.scoring.answers import Answers
from workings.core.arrays import Array


class PrecisionRecall(NamedTuple):
    """A label's scores if it is given wherever its probability reaches a threshold.

    Attributes
    ----------
    threshold
        The least probability.
    precision, recall
        The share of those texts that have the label, and the share of the label's texts that are among them.
    """

    threshold: float
    precision: float
    recall: float


class Coverage(NamedTuple):
    """What is left if answers below a probability are dropped, as `predict --min` drops them.

    Attributes
    ----------
    min
        The least probability.
    answered
        The share of the texts that keep an answer.
    accuracy
        The share of the answers kept that are right. Where a text can have several labels, each is an answer.
    """

    min: float
    answered: float
    accuracy: float


def sweep(probabilities: Array, is_right: Array) -> tuple[Array, Array, Array]:
    """Each distinct probability from the highest down, how many reach it, and how many of those are right."""
    values, counts = np.unique(probabilities, return_counts=True)
    right = np.bincount(np.searchsorted(values, probabilities[is_right]), minlength=len(values))
    return values[::-1], counts[::-1].cumsum(), right[::-1].cumsum()


def precision_recall(answers: Answers, label: int) -> tuple[Array, Array, Array]:
    """The columns of `PrecisionRecall`."""
    thresholds, taken, right = sweep(*answers.of_label(label))
    return thresholds, right / taken, right / max(right[-1], 1)


def average_precision(answers: Answers, label: int) -> float:
    """The mean of the precisions at which the label's texts are found."""
    _, precision, recall = precision_recall(answers, label)
    return float(np.diff(recall, prepend=0) @ precision)


def coverage(answers: Answers) -> tuple[Array, Array, Array]:
    """The columns of `Coverage`."""
    rows, probabilities, is_right = answers.given
    least, taken, right = sweep(probabilities, is_right)
    surest = np.full(answers.size, -1.0)
    np.maximum.at(surest, rows, probabilities)
    answered = answers.size - np.searchsorted(np.sort(surest), least)
    return least, answered / answers.size, right / taken
