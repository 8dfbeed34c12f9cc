"""From probabilities to answers: which labels a text is given, or that it is left open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from workings.classifier.settings import LEAST_PROBABILITY
from workings.core.arrays import Array
from workings.core.errors import require_choice, require_range
from workings.core.stored import Stored
from workings.documents.labels import Label, label_key, label_text
from workings.explain.results import Record, Records

NO_LABEL = -1
_FEW_LABELS = 32  # beyond which a text's table of probabilities costs more than its prediction


class Guess(NamedTuple):
    """A `label` and its `probability`."""

    label: Label
    probability: float


class _Ranked(Record):
    probabilities: dict[Label, float]

    def top(self, count: int) -> Records[Guess]:
        """Give the likeliest labels with their probabilities, whatever the thresholds are.

        Parameters
        ----------
        count
            How many.
        """
        require_range(1, count=count)
        ranked = sorted(self.probabilities.items(), key=lambda item: -item[1])
        return Records(Guess(label, probability) for label, probability in ranked[:count])


@dataclass(frozen=True)
class Prediction(_Ranked):
    """The label that a text is given.

    Attributes
    ----------
    label
        The likeliest, unless thresholds decide otherwise. None for a text that is empty, or is left open.
    probability
        That of the label, or for an open text that of the label which was not sure enough. None for an empty text.
    probabilities
        That of every label.
    """

    label: Label | None
    probability: float | None
    probabilities: dict[Label, float]

    @property
    def labels(self) -> list[Label]:
        """Its label in a list, as a multi-label model gives them."""
        return [] if self.label is None else [self.label]

    @classmethod
    def _deferred(cls, label: Label | None, probability: float, labels: Sequence[Label], row: Array) -> Self:
        """One whose `probabilities` are made from the row when they are first read."""
        prediction = object.__new__(cls)
        fields = prediction.__dict__
        fields["label"] = label
        fields["probability"] = probability
        fields["_columns"] = labels, row
        return prediction

    def __getitem__(self, name: str) -> Any:
        return self.probabilities if name == "probabilities" else super().__getitem__(name)

    if not TYPE_CHECKING:  # which would take any name for an attribute

        def __getattr__(self, name: str) -> Any:
            if name != "probabilities":
                return object.__getattribute__(self, name)
            labels, row = self._columns
            return vars(self).setdefault(name, dict(zip(labels, row.tolist(), strict=True)))


@dataclass(frozen=True)
class MultiLabelPrediction(_Ranked):
    """The labels that a text is given by a multi-label model.

    Attributes
    ----------
    labels
        Those that reach their thresholds, the likeliest first. There may be none.
    probabilities
        That of every label, each against its absence, so they need not add up to 1. An empty text has none.
    """

    labels: list[Label]
    probabilities: dict[Label, float]

    @property
    def label(self) -> Label | None:
        """The first of its labels, if it has any."""
        return self.labels[0] if self.labels else None

    @property
    def probability(self) -> float | None:
        """That of its first label."""
        return self.probabilities[self.labels[0]] if self.labels else None


Answer = Prediction | MultiLabelPrediction


class Decisions(NamedTuple):
    """A row for each text. Labels are numbered by their place among the model's."""

    likeliest: Array  # NO_LABEL for an empty text
    chosen: Array  # NO_LABEL for an open one too; with several labels, a column of booleans for each
    probabilities: Array
    proposed: Array  # for one label: the one chosen, or that would have been if it were surer

    def ranked_choices(self, row: int) -> list[int]:
        """The several labels of one text, the likeliest first."""
        numbers = np.flatnonzero(self.chosen[row])
        return numbers[np.argsort(-self.probabilities[row, numbers], kind="stable")].tolist()

    def confidences(self) -> Array:
        """The probability of each text's one label, or of the one that it was not given."""
        return self.probabilities[np.arange(len(self.proposed)), self.proposed]


@dataclass(frozen=True)
class Rule:
    """How a model decides. No label is given at a probability below `least`."""

    labels: Sequence[Label]
    multi_label: bool
    thresholds: Mapping[Label, float]
    least: float | None = None

    def __post_init__(self) -> None:
        if self.least is not None:
            LEAST_PROBABILITY.checked("min", self.least)

    def apply(self, likeliest: Array, probabilities: Array) -> Decisions:
        is_filled = likeliest != NO_LABEL
        if self.multi_label:
            return Decisions(likeliest, (probabilities >= self._bars) & is_filled[:, None], probabilities, likeliest)
        chosen = likeliest
        if self.thresholds:
            chosen = np.where(is_filled, one_label(probabilities, self._bars), NO_LABEL)
        proposed = np.where(chosen == NO_LABEL, likeliest, chosen)
        if self.least:
            is_sure = probabilities[np.arange(len(chosen)), chosen] >= self.least
            chosen = np.where(is_sure, chosen, NO_LABEL)
        return Decisions(likeliest, chosen, probabilities, proposed)

    def prediction(self, likeliest: int, probability: float, row: Array) -> Answer:
        """For one text, from its likeliest label, that label's probability, and those of all."""
        if likeliest == NO_LABEL:
            return MultiLabelPrediction([], {}) if self.multi_label else Prediction(None, None, {})
        if self.multi_label:
            given = sorted((row >= self._bars).nonzero()[0].tolist(), key=row.item, reverse=True)
            table = dict(zip(self.labels, row.tolist(), strict=True))
            return MultiLabelPrediction([self.labels[number] for number in given], table)
        chosen = self._by_thresholds(row) if self.thresholds else likeliest
        if chosen not in (likeliest, NO_LABEL):
            probability = row.item(chosen)
        is_open = chosen == NO_LABEL or (self.least and probability < self.least)
        return Prediction._deferred(None if is_open else self.labels[chosen], probability, self.labels, row)

    def predictions(self, decisions: Decisions) -> Records[Answer]:
        labels = self.labels
        if len(labels) > _FEW_LABELS and not self.multi_label:
            return self._deferred_predictions(decisions)
        tables = (
            dict(zip(labels, row, strict=True)) if number != NO_LABEL else {}
            for number, row in zip(decisions.likeliest.tolist(), decisions.probabilities.tolist(), strict=True)
        )
        if self.multi_label:
            return Records(
                MultiLabelPrediction([labels[number] for number in decisions.ranked_choices(row)], table)
                for row, table in enumerate(tables)
            )
        rows = zip(decisions.chosen.tolist(), decisions.confidences().tolist(), tables, strict=True)
        return Records(
            Prediction(None if number == NO_LABEL else labels[number], confidence if table else None, table)
            for number, confidence, table in rows
        )

    def _deferred_predictions(self, decisions: Decisions) -> Records[Answer]:
        labels = tuple(self.labels)
        columns = decisions.likeliest.tolist(), decisions.chosen.tolist(), decisions.confidences().tolist()
        return Records(
            Prediction(None, None, {})
            if likeliest == NO_LABEL
            else Prediction._deferred(None if chosen == NO_LABEL else labels[chosen], confidence, labels, row)
            for likeliest, chosen, confidence, row in zip(*columns, decisions.probabilities, strict=True)
        )

    @cached_property
    def _bars(self) -> Array:
        if self.multi_label:
            return np.maximum(threshold_row(self.thresholds, self.labels, 0.5), self.least or 0)
        return threshold_row(self.thresholds, self.labels, np.nan)

    def _by_thresholds(self, row: Array) -> int:
        """What `one_label` gives for one row, in a tenth of its time."""
        [eligible] = (row >= self._bars).nonzero()
        if not len(eligible):
            [eligible] = np.isnan(self._bars).nonzero()
        return eligible.item(row[eligible].argmax()) if len(eligible) else NO_LABEL


def one_label(probabilities: Array, thresholds: Array) -> Array:
    """The likeliest label that reaches its threshold; else the likeliest that has none (NaN); else NO_LABEL."""
    reaches = probabilities >= thresholds
    is_eligible = np.where(reaches.any(axis=1, keepdims=True), reaches, np.isnan(thresholds))
    return np.where(is_eligible.any(axis=1), np.where(is_eligible, probabilities, -1).argmax(axis=1), NO_LABEL)


def threshold_row(thresholds: Mapping[Label, float], labels: Sequence[Label], otherwise: float) -> Array:
    """The thresholds in the order of the labels. Users may have set them, so they are checked."""
    row = np.full(len(labels), otherwise)
    numbers = {label: number for number, label in enumerate(labels)}
    for label, threshold in thresholds.items():
        require_range(0, threshold=threshold)
        row[numbers[label] if label in numbers else label_number(label, labels)] = threshold
    return row


def label_number(label: object, labels: Sequence[Label]) -> int:
    """The place of a label as it was typed: "1" finds 1, and "Food" finds "food"."""
    wanted, names = label_text(label), list(map(label_text, labels))
    if wanted in names:
        return names.index(wanted)
    keys = list(map(label_key, names))
    if label_key(wanted) not in keys:
        require_choice("label", wanted, names)
    return keys.index(label_key(wanted))


def pack_labels(labels: Sequence[Label], thresholds: Mapping[Label, float]) -> dict[str, Any]:
    """As facts of a model's file, with None for a label that has no threshold."""
    row = [None if np.isnan(bar) else bar for bar in threshold_row(thresholds, labels, np.nan).tolist()]
    return {"labels": list(labels)} | ({"thresholds": row} if thresholds else {})


def unpack_labels(stored: Stored) -> tuple[list[Label], dict[Label, float]]:
    labels = stored.fact("labels", list[str] | list[int] | list[bool])
    stored.require(labels, "labels", "is empty")
    if "thresholds" not in stored.facts:
        return labels, {}
    row = stored.fact("thresholds", list[float | None])
    stored.require(len(row) == len(labels) and all(bar is None or bar >= 0 for bar in row), "thresholds")
    return labels, {label: bar for label, bar in zip(labels, row, strict=True) if bar is not None}
