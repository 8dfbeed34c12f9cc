"""Thresholds for a precision or a recall, and the answers that they give on rows which had no part in choosing them."""

from dataclasses import replace
from typing import Any

import numpy as np

from workings.classifier.deciding import one_label, threshold_row
from workings.classifier.scoring.answers import Answers, first_labels
from workings.classifier.scoring.trial import Trial
from workings.classifier.thresholds import for_target
from workings.classifier.trials import FOLDS
from workings.core.errors import UsageError
from workings.documents.labelled import Label


def with_target(trial: Trial, precision: float | None, recall: float | None, label: Label | None) -> Trial:
    """Its thresholds come from all the rows. Each fold's answers come from thresholds chosen on the other folds."""
    gold, answers = trial.gold, trial.answers
    labels, columns = gold.names.labels[: trial.known], np.arange(trial.known)
    probabilities = answers.probabilities[:, : trial.known].toarray()
    truths = gold.truths[:, : trial.known].astype(bool).toarray() if gold.is_multi_label else first_labels(gold.truths)
    fold_of = gold.folds(trial.folds or FOLDS)
    if not fold_of.any():
        raise UsageError("one distinct row is too few to choose thresholds on", "Give more labelled rows.")

    thresholds = for_target(probabilities, truths, labels, precision=precision, recall=recall, label=label)
    if len(thresholds) == 1 and (label is not None or not gold.is_multi_label):
        [label] = thresholds  # as the model spells it; or the rarer of two, which no fold may choose anew

    parts, places = [], []
    for fold in np.unique(fold_of):
        seen, held_out = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        fitted = for_target(probabilities[seen], truths[seen], labels, precision=precision, recall=recall, label=label)
        bars, found = threshold_row(fitted, labels, np.nan), probabilities[held_out]
        if gold.is_multi_label:  # a label that the target does not concern is decided as before
            chosen = np.where(np.isnan(bars), answers.chosen[held_out][:, : trial.known].toarray() > 0, found >= bars)
        else:
            chosen = one_label(found, bars)
        parts.append(Answers.of(gold.truths[held_out], chosen, found, columns, gold.size))
        places.append(held_out)
    decided = replace(answers, chosen=Answers.joined(parts, places).chosen)

    asked: dict[str, Any] = {"precision": precision, "recall": recall, "label": label}
    return replace(
        trial,
        answers=decided,
        thresholds=trial.thresholds | thresholds if gold.is_multi_label else thresholds,
        target={name: value for name, value in asked.items() if value is not None},
    )
