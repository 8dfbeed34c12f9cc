"""The scores of a classifier that gives each text any number of labels."""

from dataclasses import dataclass
from typing import Any

from workings.algorithms.calibration import calibration_error
from workings.classifier.scoring import measures
from workings.classifier.scoring.curves import average_precision
from workings.classifier.scoring.mistakes import confident_mistakes
from workings.classifier.scoring.result import Result
from workings.classifier.scoring.trial import Trial
from workings.documents.labelled import Label


@dataclass(frozen=True)
class MultiLabelEvaluation(Result):
    """How well a classifier did on data with several labels to a text.

    Attributes
    ----------
    micro_f1, micro_precision, micro_recall
        The scores of all labels together.
    macro_f1
        The mean F1 of the labels that some text has or was given.
    accuracy, interval
        The share of texts that were given exactly their labels, and Wilson's 95% interval for that.
    cross_entropy
        In nats for each document, summed over the model's labels.
    calibration_error
        The mean gap between the probability of the labels given and the share that are right, over ten bins.
    documents
        How many were judged.
    answered
        The share of them that were given any label.
    commonest_label, baseline_micro_f1
        The data's commonest label, and the micro F1 of always answering that alone.
    classes
        For each label, its `precision`, `recall`, `f1`, `documents`, `average_precision` and `threshold`.
    confusion
        `confusion[missed][added]` counts the texts in which the one was missed and the other wrongly given.
    mistakes
        The ten most confident, each with the `label` that was wrongly given or missed, its `probability`, the lists
        `predicted` and `gold`, `text` and `row`. `row` is the place in the data, from 0; or, where there is a `file`
        too, the number of the row in that.
    thresholds
        The least probability at which each label is given. After cross-validation, the median of the folds'.
    target
        The `precision` or `recall` that was asked for, and the `label` if one was named. Otherwise None.
    is_training_data
        Whether the model that answered was trained on this very data, which flatters every score.
    """

    micro_f1: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    accuracy: float
    interval: tuple[float, float]
    cross_entropy: float
    calibration_error: float
    documents: int
    answered: float
    commonest_label: Label
    baseline_micro_f1: float
    classes: dict[Label, dict[str, Any]]
    confusion: dict[Label, dict[Label, int]]
    mistakes: list[dict[str, Any]]
    thresholds: dict[Label, float]
    target: dict[str, Any] | None
    is_training_data: bool

    @classmethod
    def _of_trial(cls, trial: Trial) -> "MultiLabelEvaluation":
        answers, labels = trial.answers, trial.gold.names.labels
        _, confidence, is_right = answers.given
        micro, sizes = measures.micro_scores(answers), answers.truths.sum(axis=0)
        classes: dict[Label, dict[str, Any]] = {}
        for number, own in measures.label_scores(answers).items():
            more = {"average_precision": average_precision(answers, number)}
            classes[labels[number]] = own | more | {"threshold": trial.thresholds.get(labels[number])}
        return cls(
            micro_f1=micro["f1"],
            macro_f1=measures.macro_f1(answers),
            micro_precision=micro["precision"],
            micro_recall=micro["recall"],
            accuracy=float(answers.is_exact.mean()),
            interval=measures.wilson_interval(int(answers.is_exact.sum()), answers.size),
            cross_entropy=float(answers.losses.mean()),
            calibration_error=calibration_error(confidence, is_right) if len(confidence) else 0.0,
            documents=answers.size,
            answered=float(answers.is_answered.mean()),
            commonest_label=labels[sizes.argmax()],
            baseline_micro_f1=measures.scores_of(int(sizes.max()), int(sizes.sum()), answers.size)["f1"],
            classes=classes,
            confusion=measures.pair_counts(answers.missed, answers.added, labels),
            mistakes=confident_mistakes(trial),
            thresholds=trial.thresholds,
            target=trial.target,
            is_training_data=trial.is_training_data,
        )._with(trial)
