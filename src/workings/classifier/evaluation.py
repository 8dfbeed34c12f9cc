"""How often a classifier is right, where it is wrong, and how sure it was."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.classifier.scoring import trial as trials
from workings.classifier.scoring.measures import class_scores
from workings.classifier.scoring.one_label import Evaluation
from workings.classifier.scoring.several_labels import MultiLabelEvaluation
from workings.classifier.scoring.targets import with_target
from workings.classifier.scoring.trial import Gold, Judged, Trial
from workings.classifier.thresholds import check_target
from workings.classifier.trials import FOLDS
from workings.core.errors import UsageError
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
    origins: Sequence[tuple[str | None, int]] | None = None,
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
        For each row, the name of its file and its number there; or None, and its place among texts in Python.
    """
    check_target(precision, recall, label)
    has_target = precision is not None or recall is not None
    lists = trials.as_lists(gold, is_multi_label=model.multi_label)
    names = (trials.names_to_train_on if folds else trials.names_with_new)(model.labels, lists)
    data = Gold(rows, texts, names, trials.truths_of(lists, names), model.multi_label, origins)

    is_seen = not folds and trials.was_trained_on(model, data)
    if is_seen and has_target:
        if not trials.can_be_retrained(model):
            cause = "the model was trained on this data, so thresholds that suit it would fail on new texts"
            raise UsageError(cause, "Give labelled texts that it has not seen.")
        log.info("The model was trained on this data, so it is cross-validated, as with --folds %d.", FOLDS)
        folds = FOLDS
    elif is_seen:
        log.warning("The model was trained on this data, so the scores flatter it. --folds 5 gives fair ones.")

    if folds:
        answers, thresholds = trials.cross_validate(model, data, folds, threads)
        trial = Trial(model, data, answers, len(names.labels), thresholds, folds, threads=threads)
    else:
        answers = trials.answers_of(model, data, np.arange(data.size), threads)
        trial = Trial(model, data, answers, len(model.labels), dict(model.thresholds), None, is_seen, threads=threads)
    if has_target:
        trial = with_target(trial, precision, recall, label)
    return (MultiLabelEvaluation if model.multi_label else Evaluation)._of_trial(trial)
