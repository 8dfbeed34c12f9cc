"""How often a classifier is right, where it is wrong, and how sure it was."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.classifier.scoring import trial as trials
from workings.classifier.scoring.measures import class_scores
from workings.classifier.scoring.one_label import Evaluation
from workings.classifier.scoring.several_labels import MultiLabelEvaluation
from workings.classifier.scoring.trial import Gold, Judged, Trial
from workings.core.progress import log
from workings.documents.labelled import Label

__all__ = ["Evaluation", "MultiLabelEvaluation", "class_scores", "evaluate"]


def evaluate(
    model: Judged,
    rows: Any,
    gold: Sequence[Any],
    texts: Sequence[str] | None,
    *,
    folds: int | None,
    threads: int | None,
    precision: float | None = None,
    recall: float | None = None,
    label: Label | None = None,
    origins: Sequence[tuple[str, int]] | None = None,
) -> Evaluation | MultiLabelEvaluation:
    """Score a model on labelled data that has been read.

    Parameters
    ----------
    model
        The classifier.
    rows
        What its `decide` takes: an array of texts, or a sparse matrix.
    gold
        Each row's label, or its list of them.
    texts
        The texts, or None for a matrix.
    folds, threads, precision, recall, label
        As for `Classifier.evaluate`.
    origins
        For each row, the name of its file and its number there.
    """
    lists = trials.as_lists(gold, is_multi_label=model.multi_label)
    names = (trials.names_to_train_on if folds else trials.names_with_new)(model.labels, lists)
    data = Gold(rows, texts, names, trials.truths_of(lists, names), model.multi_label, origins)
    if folds:
        answers, thresholds = trials.cross_validate(model, data, folds, threads)
        trial = Trial(model, data, answers, len(names.labels), thresholds, folds, threads=threads)
    else:
        is_seen = trials.was_trained_on(model, data)
        if is_seen:
            log.warning("The model was trained on this data, so the scores flatter it. --folds 5 gives fair ones.")
        answers = trials.answers_of(model, data, np.arange(data.size), threads)
        trial = Trial(model, data, answers, len(model.labels), dict(model.thresholds), None, is_seen, threads=threads)
    return (MultiLabelEvaluation if model.multi_label else Evaluation)._of_trial(trial)
