"""The scores of a classifier that gives each text one label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.algorithms.calibration import calibration_error
from workings.classifier.scoring import measures
from workings.classifier.scoring.answers import Answers, first_labels
from workings.classifier.scoring.mistakes import confident_mistakes
from workings.classifier.scoring.result import Result
from workings.classifier.scoring.trial import Gold, Trial, names_with_new, truths_of
from workings.core.arrays import Array
from workings.documents.labelled import Label


@dataclass(frozen=True)
class Evaluation(Result):
    """How well a classifier did on labelled data.

    Attributes
    ----------
    accuracy, interval
        The share that it got right, and Wilson's 95% interval for that. A row that is left open is not right.
    macro_f1
        The mean of the labels' F1.
    cross_entropy
        In nats, for each document whose label the model has.
    calibration_error
        The mean gap between confidence and accuracy, over ten bins.
    documents
        How many were judged.
    classes
        For each label, its `precision`, `recall`, `f1` and `documents`.
    confusion
        `confusion[gold][predicted]` is a count. Rows that are left open are not in it.
    mistakes
        The ten most confident, each with `row`, `probability`, `predicted`, `gold` and `text`. `row` is the place in
        the data, from 0; or, where there is a `file` too, the number of the row in that.
    micro_f1
        The F1 of all answers together. It is the accuracy, unless rows are left open.
    commonest_label, baseline_accuracy
        The data's commonest label, and the accuracy of always answering that.
    answered, answered_accuracy
        The share of the rows that thresholds do not leave open, and the accuracy on those.
    thresholds
        The least probability at which a label is given, for the labels that have one.
    target
        The `precision` or `recall` that was asked for, and the `label` if one was named. Otherwise None.
    is_training_data
        Whether the model that answered was trained on this very data, which flatters every score.
    """

    accuracy: float
    interval: tuple[float, float]
    macro_f1: float
    cross_entropy: float
    calibration_error: float
    documents: int
    classes: dict[Label, dict[str, float]]
    confusion: dict[Label, dict[Label, int]]
    mistakes: list[dict[str, Any]]
    micro_f1: float
    commonest_label: Label
    baseline_accuracy: float
    answered: float
    answered_accuracy: float
    thresholds: dict[Label, float]
    target: dict[str, Any] | None
    is_training_data: bool

    @classmethod
    def _of(
        cls,
        names: Sequence[Label],
        gold: Sequence[Label],
        chosen: Array,
        probabilities: Array,
        texts: Sequence[str] | None,
    ) -> "Evaluation":
        """From what `decide` gave, without the model."""
        lists = [[label] for label in gold]
        all_names = names_with_new(names, lists)
        truths = truths_of(lists, all_names)
        answers = Answers.of(truths, chosen, probabilities, np.arange(len(names)), len(gold))
        return cls._of_trial(Trial(None, Gold(None, texts, all_names, truths, False), answers, len(names)))

    @classmethod
    def _of_trial(cls, trial: Trial) -> "Evaluation":
        """A gold label that the model lacks is always a mistake, and has no part in the cross-entropy."""
        answers, labels = trial.answers, trial.gold.names.labels
        _, confidence, is_right = answers.given
        losses = answers.losses[first_labels(answers.truths) < trial.known]
        sizes, right = answers.truths.sum(axis=0), int(is_right.sum())
        return cls(
            accuracy=right / answers.size,
            interval=measures.wilson_interval(right, answers.size),
            macro_f1=measures.macro_f1(answers),
            cross_entropy=float(losses.sum() / max(len(losses), 1)),
            calibration_error=calibration_error(confidence, is_right) if len(confidence) else 0.0,
            documents=answers.size,
            classes={labels[number]: own for number, own in measures.label_scores(answers).items()},
            confusion=measures.pair_counts(answers.truths, answers.chosen, labels),
            mistakes=confident_mistakes(trial),
            micro_f1=measures.micro_scores(answers)["f1"],
            commonest_label=labels[sizes.argmax()],
            baseline_accuracy=float(sizes.max() / answers.size),
            answered=len(confidence) / answers.size,
            answered_accuracy=right / max(len(confidence), 1),
            thresholds=trial.thresholds,
            target=trial.target,
            is_training_data=trial.is_training_data,
        )._with(trial)

    def _unremarkable(self) -> Sequence[str]:
        repeats = ("micro_f1", "answered", "answered_accuracy") if self.answered == 1 else ()
        return [*super()._unremarkable(), *repeats]
