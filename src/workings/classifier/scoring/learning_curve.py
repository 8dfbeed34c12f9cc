"""Whether more labels would help: the model's settings, trained on growing parts of the data and judged on the rest."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.classifier.scoring.answers import Answers
from workings.classifier.scoring.trial import Gold, Judged, answers_of
from workings.classifier.trials import FOLDS
from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, UsageError
from workings.core.progress import muted, progress, unshown

FEWEST_ROWS = 100
WORTHWHILE = 0.01  # a gain in a score, from twice the rows

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_FEWEST_TO_TRAIN_ON, _MOST_JUDGED, _RESAMPLES = 20, 5000, 200

# Work is characters × (labels + a share for finding the features). It sets the rows and the rounds, so the same data
# gives the same curve. The clock is a last resort, for a large network or a slow machine.
_FEATURES_IN_LABELS, _WORK_OF_A_ROUND, _WORK_OF_MORE_ROUNDS = 30, 1500e6, 100e6
_SLOWER = {"cbow": 10, "dan": 60, "rnn": 600, "transformer": 600}
_MOST_SECONDS = 120


class Point(NamedTuple):
    """`scores` has the accuracy, or with several labels the micro F1; and then the macro F1."""

    rows: int
    scores: Array


@dataclass(frozen=True)
class LearningCurve:
    """`gains` are those of the two scores from the last doubling, and `margins` their 95% margins of error."""

    points: list[Point]
    gains: Array
    margins: Array
    judged: int

    def verdicts(self) -> list[str]:
        """For each score: "rising", "level" or "unclear"."""
        return [
            "rising" if gain > margin and gain >= WORTHWHILE else "level" if _is_level(gain, margin) else "unclear"
            for gain, margin in zip(self.gains, self.margins, strict=True)
        ]


def learning_curve(model: Judged, gold: Gold, threads: int | None) -> LearningCurve | None:
    """None if the rows are too few to train on two sizes. Raises UsageError if the model cannot be trained again."""
    if len(np.unique(gold.identities())) < FEWEST_ROWS:
        return None
    fold_of, order = gold.folds(FOLDS), _evenly_by_label(gold)
    pool = min(int((fold_of != fold).sum()) for fold in range(FOLDS))
    work_of_a_row = _work_of_a_row(model, gold)
    largest = min(pool, max(int(_WORK_OF_A_ROUND / work_of_a_row), FEWEST_ROWS))
    sizes = [size for share in _SHARES if (size := int(largest * share)) >= _FEWEST_TO_TRAIN_ON]
    rounds = int(np.clip(_WORK_OF_MORE_ROUNDS / (work_of_a_row * largest), 1, FOLDS))

    found: dict[int, list[Answers]] = {}
    places: list[Array] = []
    deadline = time.monotonic() + _MOST_SECONDS
    with progress("Drawing a learning curve", rounds * sum(sizes)) as advance, muted(), unshown():
        for fold in range(rounds):
            seen, held_out = order[fold_of[order] != fold], order[fold_of[order] == fold][:_MOST_JUDGED]
            trained = {}
            for size in sizes:
                started = time.monotonic()
                if retrained := _retrained(model, gold, np.sort(seen[:size]), threads, is_last=size == largest):
                    trained[size] = answers_of(retrained, gold, held_out, threads)
                advance(size)
                if size != largest and time.monotonic() + 2 * (time.monotonic() - started) > deadline:
                    break
            if fold and max(trained, default=0) < max(found, default=0):
                break
            found = {size: [*found.get(size, []), own] for size, own in trained.items() if not fold or size in found}
            places.append(np.sort(held_out))
    if len(found) < 2:
        return None
    return _curve_of({size: Answers.joined(parts, places) for size, parts in found.items()}, gold)


def scores_of(answers: Answers, weights: Array, *, is_multi_label: bool) -> Array:
    """Those of a Point, for each row of `weights`, which says how often each text counts."""
    right, gold, given = (weights @ table for table in (answers.right, answers.truths, answers.chosen))
    if is_multi_label:
        overall = 2 * right.sum(axis=1) / np.maximum((gold + given).sum(axis=1), 1)
    else:
        overall = right.sum(axis=1) / weights.sum(axis=1)
    f1 = 2 * right / np.maximum(gold + given, 1)
    return np.column_stack([overall, f1.sum(axis=1) / np.maximum((gold > 0).sum(axis=1), 1)])


def _curve_of(answers: dict[int, Answers], gold: Gold) -> LearningCurve:
    """The margins come from a paired bootstrap over the rows that were judged."""
    *_, before, last = answers.values()
    once = np.ones((1, last.size))
    resampled = np.random.default_rng(0).multinomial(last.size, once[0] / last.size, _RESAMPLES)

    def scores(own: Answers, weights: Array) -> Array:
        return scores_of(own, weights, is_multi_label=gold.is_multi_label)

    points = [Point(size, scores(own, once)[0]) for size, own in answers.items()]
    margins = 1.96 * (scores(last, resampled) - scores(before, resampled)).std(axis=0)
    return LearningCurve(points, points[-1].scores - points[-2].scores, margins, last.size)


def _is_level(gain: float, margin: float) -> bool:
    return gain < WORTHWHILE and gain + margin < 2 * WORTHWHILE and margin < 2 * WORTHWHILE


def _retrained(model: Judged, gold: Gold, places: Array, threads: int | None, *, is_last: bool) -> Judged | None:
    """None for a part that is too small for these settings, say with one label, or no word that is frequent enough."""
    try:
        return model._retrained(gold.rows[places], gold.labels_of(places), threads)
    except (UsageError, NothingToLearnError):
        if is_last:
            raise
        return None


def _evenly_by_label(gold: Gold) -> Array:
    """The rows in a shuffled order, of which every beginning has the labels in about their shares of the whole."""
    _, strata, sizes = np.unique(gold.strata(), return_inverse=True, return_counts=True)
    random = np.random.default_rng(0)
    by_label = np.lexsort((random.random(gold.size), strata))
    ranks = np.arange(gold.size) - np.repeat(sizes.cumsum() - sizes, sizes)
    return by_label[np.argsort((ranks + random.random(gold.size)) / sizes[strata[by_label]], kind="stable")]


def _work_of_a_row(model: Judged, gold: Gold) -> float:
    size = gold.rows.nnz if gold.texts is None else sum(map(len, gold.texts))
    slower = _SLOWER.get(model.card.settings.get("algorithm", ""), 1)
    return max(size / gold.size, 1) * (len(gold.names.labels) + _FEATURES_IN_LABELS) * slower
