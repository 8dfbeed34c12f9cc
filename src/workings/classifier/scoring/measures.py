"""Precision, recall and F1, and which labels are taken for which."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.classifier.scoring.answers import Answers
from workings.core.arrays import Array
from workings.documents.labelled import Label

_Z = 1.959964


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    centre = right + _Z**2 / 2
    reach = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4)
    return max((centre - reach) / (total + _Z**2), 0), min((centre + reach) / (total + _Z**2), 1)


def scores_of(right: int, gold: int, predicted: int) -> dict[str, float]:
    """A score with nothing to divide by is 0."""
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(gold + predicted, 1),
        "documents": gold,
    }


def class_scores(counts: Array, label: int) -> dict[str, float]:
    """From a confusion matrix with a row for each gold label."""
    return scores_of(int(counts[label, label]), int(counts[label].sum()), int(counts[:, label].sum()))


def label_scores(answers: Answers) -> dict[int, dict[str, float]]:
    """By number, for the labels that some text has or was given."""
    counts = (table.sum(axis=0).tolist() for table in (answers.right, answers.truths, answers.chosen))
    return {number: scores_of(*own) for number, own in enumerate(zip(*counts, strict=True)) if any(own)}


def micro_scores(answers: Answers) -> dict[str, float]:
    """Of all labels together."""
    return scores_of(int(answers.right.sum()), int(answers.truths.sum()), int(answers.chosen.sum()))


def macro_f1(answers: Answers) -> float:
    return float(np.mean([scores["f1"] for scores in label_scores(answers).values()] or [0]))


def pair_counts(first: Any, second: Any, labels: Sequence[Label]) -> dict[Label, dict[Label, int]]:
    """`counts[a][b]` is the number of texts with a in the first table and b in the second, where there are any."""
    pairs = (first.T @ second).tocsr().sorted_indices().tocoo()
    counts: dict[Label, dict[Label, int]] = {}
    for row, column, count in zip(pairs.row.tolist(), pairs.col.tolist(), pairs.data.tolist(), strict=True):
        counts.setdefault(labels[row], {})[labels[column]] = count
    return counts
