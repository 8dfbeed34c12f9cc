"""Thresholds that reach a precision or a recall on held-out rows."""

import math
from collections.abc import Sequence

import numpy as np

from workings.classifier.deciding import label_number, one_label
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.documents.labels import Label

NEVER = math.nextafter(1, 2)  # a probability can round to 1
_PROMISE_ROWS = 20  # how many rows the mean probability counts for, beside those that were seen
_SURE = 0.95  # no probability promises a precision of 1


def check_target(precision: float | None, recall: float | None, label: object) -> None:
    """What can be refused before any training."""
    if precision is not None and recall is not None:
        raise UsageError("a threshold trades precision for recall, so it cannot fix both", "Give one of the two.")
    if label is not None and precision is None and recall is None:
        raise UsageError("--label says whose precision or recall is meant", "Add --precision or --recall.")


def check_target_label(recall: float | None, label: object, labels: Sequence[Label], *, multi_label: bool) -> None:
    """What can be refused as soon as the labels are known."""
    if label is not None:
        label_number(label, labels)
    elif recall is not None and not multi_label and len(labels) > 2:
        raise UsageError(
            "each text gets one label, so one label's recall can rise only at the cost of the others",
            "Name the label that must be found with --label.",
        )


def for_target(
    probabilities: Array,
    truths: Array,
    labels: Sequence[Label],
    precision: float | None = None,
    recall: float | None = None,
    label: object = None,
) -> dict[Label, float]:
    """The thresholds of the labels that the target concerns.

    Parameters
    ----------
    probabilities
        By models that did not see the rows, with a column for each label.
    truths
        Each row's label number, or with several labels a matrix of booleans.
    labels
        Those of the columns.
    precision, recall
        The target: one of the two.
    label
        The only label that it concerns. By default all, but for a recall between two classes the rarer.
    """
    check_target(precision, recall, label)
    is_multi_label = truths.ndim == 2
    check_target_label(recall, label, labels, multi_label=is_multi_label)
    if label is not None:
        numbers = [label_number(label, labels)]
    elif is_multi_label:
        numbers = list(range(len(labels)))
    elif precision is not None:
        return dict(zip(labels, _precise_together(probabilities, truths, precision).tolist(), strict=True))
    else:
        numbers = [min((1, 0), key=lambda number: np.count_nonzero(truths == number))]  # the rarer of two

    thresholds = {}
    for number in numbers:
        is_right = truths[:, number] if is_multi_label else truths == number
        if precision is not None:
            thresholds[labels[number]] = for_precision(probabilities[:, number], is_right, precision)
        elif recall is not None and is_right.any():
            thresholds[labels[number]] = for_recall(probabilities[:, number], is_right, recall)
    return thresholds


def for_precision(probabilities: Array, is_right: Array, target: float) -> float:
    """The lowest threshold at which enough of the rows that reach it are right, or NEVER.

    The lowest that just passes owes something to luck, so it allows for one mistake more than it sees, if any can.
    A few rows that happen to be right do not pass, unless their probabilities promise as much.
    """
    order = np.argsort(-probabilities, kind="stable")
    ranked = np.append(probabilities[order].astype(float), -1)
    cuts = np.flatnonzero(ranked[:-1] > ranked[1:])  # no threshold parts equal probabilities
    right, given = np.cumsum(is_right[order])[cuts], cuts + 1
    modesty = max(is_right.sum() / max(ranked[:-1].sum(), 1e-30), 1)  # of a model that is not calibrated
    promised = np.minimum(modesty * np.cumsum(ranked)[cuts] / given, 1)
    is_credible = (right > 0) & ((right + _PROMISE_ROWS * promised) / (given + _PROMISE_ROWS) >= min(target, _SURE))
    for unseen_mistakes in (1, 0):
        passing = np.flatnonzero((right / (given + unseen_mistakes) >= target) & is_credible)
        if len(passing):
            cut = cuts[passing[right[passing].argmax()]]  # going lower would add only mistakes
            return _rounded_down(ranked[cut], above=ranked[cut + 1])
    return NEVER


def for_recall(probabilities: Array, is_right: Array, target: float) -> float:
    """The highest threshold that enough of the label's rows reach.

    A new row outranks the k-th of n with the chance k / (n + 1), so k is the target's share of n + 1.
    """
    own = np.sort(probabilities[is_right].astype(float))[::-1]
    last = own[min(max(math.ceil(target * (len(own) + 1)), 1), len(own)) - 1]
    lower = probabilities[probabilities < last]
    return _rounded_down(last, above=float(lower.max(initial=-1)))


def _precise_together(probabilities: Array, truths: Array, target: float) -> Array:
    """For one label to a text. A row that one label turns down can fall to another, which may then have to rise."""
    thresholds = np.zeros(probabilities.shape[1])
    chosen = probabilities.argmax(axis=1)
    short = np.arange(len(thresholds))
    while len(short):
        for number in short:
            rows = np.flatnonzero(chosen == number)
            thresholds[number] = for_precision(probabilities[rows, number], truths[rows] == number, target)
        chosen = one_label(probabilities, thresholds)
        given = np.bincount(chosen[chosen >= 0], minlength=len(thresholds))
        right = np.bincount(chosen[(chosen >= 0) & (chosen == truths)], minlength=len(thresholds))
        short = np.flatnonzero((given > 0) & (right / np.maximum(given, 1) < target))
    return thresholds


def _rounded_down(value: float, *, above: float) -> float:
    """The shortest number, of at least three digits, that parts `value` from the next probability below it."""
    if value <= 0:
        return 0.0
    magnitude = math.floor(math.log10(value))
    for digits in range(3, 16):
        rounded = float(f"{value - 10.0 ** (magnitude - digits + 1) / 2:.{digits - 1}e}")
        if above < rounded <= value:
            return rounded
    return float(value)
