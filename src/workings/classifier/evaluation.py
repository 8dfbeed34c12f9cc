"""How often a classifier is right, where it is wrong, and how sure it was."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from workings.algorithms.calibration import calibration_error
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.progress import log
from workings.documents.labelled import label_key
from workings.explain.plots import Plot, Plotted
from workings.explain.results import Record, Records, facts_table
from workings.explain.steps import Table
from workings.explain.values import show
from workings.explain.working import Working

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Z, _MISTAKES_SHOWN, _MOST_PLOTTED, _LEAST_PROBABILITY = 1.959964, 10, 30, 1e-15


@dataclass(frozen=True)
class Evaluation(Plotted, Record):
    """How well a classifier did on labelled data.

    Attributes
    ----------
    accuracy, interval
        The share that it got right, and Wilson's 95% interval for that.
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
        `confusion[gold][predicted]` is a count.
    mistakes
        The ten most confident, each with `probability`, `predicted`, `gold` and `text`.
    """

    accuracy: float
    interval: tuple[float, float]
    macro_f1: float
    cross_entropy: float
    calibration_error: float
    documents: int
    classes: dict[str, dict[str, float]]
    confusion: dict[str, dict[str, int]]
    mistakes: list[dict[str, Any]]

    @classmethod
    def _of(
        cls,
        names: Sequence[str],
        gold: Sequence[str],
        chosen: Array,
        probabilities: Array,
        texts: Sequence[str] | None,
    ) -> "Evaluation":
        """A gold label that the model lacks is always a mistake, and has no part in the cross-entropy."""
        numbers = {label_key(name): n for n, name in enumerate(names)} | {name: n for n, name in enumerate(names)}
        new = sorted({label for label in gold if label not in numbers and label_key(label) not in numbers})
        if set(new) == set(gold):
            raise UsageError(
                f"the model knows none of the labels, such as {new[0]!r}", f"Its own are like {names[0]!r}."
            )
        if new:
            log.warning("The model does not know %d of the labels, such as %r.", len(new), new[0])
        numbers |= {label: n for n, label in enumerate(new, len(names))}
        names = [*names, *new]
        truths = np.array([numbers[label if label in numbers else label_key(label)] for label in gold])
        is_right = chosen == truths
        confidence = probabilities[np.arange(len(chosen)), chosen]
        is_known = truths < probabilities.shape[1]
        counts = np.bincount(truths * len(names) + chosen, minlength=len(names) ** 2).reshape(len(names), -1)
        classes = {
            name: class_scores(counts, n) for n, name in enumerate(names) if counts[n].any() or counts[:, n].any()
        }
        confusion = {
            name: {names[p]: int(counts[n, p]) for p in np.flatnonzero(counts[n])}
            for n, name in enumerate(names)
            if counts[n].any()
        }
        worst = [row for row in np.argsort(-confidence, kind="stable").tolist() if not is_right[row]][:_MISTAKES_SHOWN]
        mistakes = [
            {
                "probability": float(confidence[row]),
                "predicted": names[chosen[row]],
                "gold": gold[row],
                "text": texts[row][:200] if texts else row,
            }
            for row in worst
        ]
        losses = -np.log(probabilities[is_known, truths[is_known]].clip(_LEAST_PROBABILITY))
        return cls(
            accuracy=float(is_right.mean()),
            interval=wilson_interval(int(is_right.sum()), len(gold)),
            macro_f1=float(np.mean([scores["f1"] for scores in classes.values()])),
            cross_entropy=float(losses.sum() / max(len(losses), 1)),
            calibration_error=calibration_error(confidence, is_right),
            documents=len(gold),
            classes=classes,
            confusion=confusion,
            mistakes=mistakes,
        )

    def working(self) -> Working:
        """Give the figures and the mistakes as tables."""
        facts = {name: value for name, value in self.items() if not isinstance(value, dict | list)}
        rows: list[Any] = [
            (name, *(round(score, 3) for score in scores.values())) for name, scores in self.classes.items()
        ]
        steps = [facts_table(facts), Table("", ("label", "precision", "recall", "F1", "documents"), rows)]
        if self.mistakes:
            steps.append(Records(self.mistakes).table("The most confident mistakes"))
        return Working("", self, steps)

    def plot(self) -> Plot:
        """Draw the confusion matrix, for up to the 30 labels with the lowest F1."""
        side = 2.5 + 0.3 * min(len(self.classes), _MOST_PLOTTED)
        return Plot("Confusion", self._draw, side + 0.5, side)

    def _draw(self, axes: "Axes") -> None:
        """Of many labels, those with the lowest F1."""
        names = sorted(sorted(self.classes, key=lambda name: self.classes[name]["f1"])[:_MOST_PLOTTED])
        counts = np.array([[self.confusion.get(gold, {}).get(predicted, 0) for predicted in names] for gold in names])
        shares = counts / np.array([[max(self.classes[name]["documents"], 1)] for name in names])
        labels = [show(name[:24]) for name in names]
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(
                column + 0.5, row + 0.5, str(counts[row, column]), ha="center", va="center", fontsize=8, color=colour
            )
        axes.set_xticks(np.arange(len(names)) + 0.5, labels, rotation=45, ha="right")
        axes.set_yticks(np.arange(len(names)) + 0.5, labels)
        some = f" (the {len(names)} labels with the lowest F1)" if len(names) < len(self.classes) else ""
        axes.set(xlabel=f"predicted{some}", ylabel="gold", ylim=(len(names), 0))


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    centre = right + _Z**2 / 2
    reach = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4)
    return max((centre - reach) / (total + _Z**2), 0), min((centre + reach) / (total + _Z**2), 1)


def class_scores(counts: Array, label: int) -> dict[str, float]:
    """From a confusion matrix with a row for each gold label. A score with nothing to divide by is 0."""
    right = int(counts[label, label])
    gold = int(counts[label].sum())
    predicted = int(counts[:, label].sum())
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(gold + predicted, 1),
        "documents": gold,
    }
