"""The end of training: thresholds from the held-out rows, and the scores of the model that is saved."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workings.classifier import thresholds
from workings.classifier.deciding import NO_LABEL, Rule, label_number
from workings.classifier.multi_label import best_f1_thresholds
from workings.classifier.training import HeldOut
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.model import Card
from workings.core.options import Settings
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.labels import Label, label_text

_WEAKEST_SHOWN, _PARTS = 3, 5
_TOLERATED_SHORTFALL = 0.03


class _Tally(NamedTuple):
    """For each label: the rows that rightly got it, all that got it, and all that have it."""

    right: Array
    given: Array
    gold: Array

    @classmethod
    def of(cls, chosen: Array, truths: Array, labels: int) -> "_Tally":
        if truths.ndim == 2:
            return cls((chosen & truths).sum(axis=0), chosen.sum(axis=0), truths.sum(axis=0))
        numbers = (truths[chosen == truths], chosen[chosen != NO_LABEL], truths)
        return cls(*(np.bincount(own, minlength=labels) for own in numbers))


def conclude(
    card: Card, labels: Sequence[Label], held_out: HeldOut | None, asked: Settings, *, multi_label: bool
) -> dict[Label, float]:
    """Give the model's thresholds, and write on its card how they were chosen and how well it does with them."""
    target = {name: value for name in ("precision", "recall", "label") if (value := getattr(asked, name)) is not None}
    if "label" in target:
        target["label"] = labels[label_number(target["label"], labels)]
    card.settings |= target | ({"multi_label": True} if multi_label else {})
    if held_out is None:
        if target:
            raise UsageError(
                "there are too few texts to hold any out, so no threshold can be chosen",
                "Label more texts, or leave --precision and --recall out.",
            )
        if asked.calibrate:
            log.info("There are too few texts to hold any out, so the probabilities are not calibrated.")
        return dict.fromkeys(labels, 0.5) if multi_label else {}

    choose = partial(_thresholds, labels=labels, target=target, balance=asked.balance)
    found = choose(held_out)
    chosen = _fair_choices(held_out, labels, choose) if found else held_out.probabilities.argmax(axis=1)
    card.scores = _scores(chosen, held_out.truths, labels) | {
        name: score for name, score in card.scores.items() if name != "held_out_accuracy"
    }
    if target:
        concerned = thresholds.for_target(*held_out, labels, **target)
        _log_target(_Tally.of(chosen, held_out.truths, len(labels)), labels, concerned, target)
    return found


def _thresholds(
    held_out: HeldOut, labels: Sequence[Label], target: dict[str, Any], *, balance: bool
) -> dict[Label, float]:
    found = {}
    if held_out.truths.ndim == 2 and balance:  # a threshold for each label would undo the balance
        [shared] = best_f1_thresholds(*(table.reshape(-1, 1) for table in held_out))
        found = dict.fromkeys(labels, float(shared))
    elif held_out.truths.ndim == 2:
        found = dict(zip(labels, best_f1_thresholds(*held_out).tolist(), strict=True))
    return found | (thresholds.for_target(*held_out, labels, **target) if target else {})


def _choices(held_out: HeldOut, labels: Sequence[Label], found: dict[Label, float]) -> Array:
    rule = Rule(labels, held_out.truths.ndim == 2, found)
    return rule.apply(held_out.probabilities.argmax(axis=1), held_out.probabilities).chosen


def _fair_choices(held_out: HeldOut, labels: Sequence[Label], choose: Callable[[HeldOut], dict[Label, float]]) -> Array:
    """Thresholds would flatter the rows that they were chosen on, so each part is decided by those of the others."""
    probabilities, truths = held_out
    chosen = np.zeros_like(truths)
    for part in range(min(_PARTS, len(truths))):
        is_own = np.arange(len(truths)) % _PARTS == part
        found = choose(HeldOut(probabilities[~is_own], truths[~is_own]))
        chosen[is_own] = _choices(HeldOut(probabilities[is_own], truths[is_own]), labels, found)
    return chosen


def _scores(chosen: Array, truths: Array, labels: Sequence[Label]) -> dict[str, Any]:
    right, given, gold = _Tally.of(chosen, truths, len(labels))
    f1 = 2 * right / np.maximum(given + gold, 1)
    judged = np.flatnonzero(given + gold)
    if truths.ndim == 2:
        scores = {
            "held_out_micro_f1": 2 * right.sum() / max(given.sum() + gold.sum(), 1),
            "commonest_label_micro_f1": 2 * gold.max() / (len(truths) + gold.sum()),
        }
    else:
        scores = {"held_out_accuracy": right.sum() / len(truths), "commonest_label_accuracy": gold.max() / len(truths)}
        if given.sum() < len(truths):
            scores["held_out_answered"] = given.sum() / len(truths)
            scores["held_out_accuracy_of_answered"] = right.sum() / max(given.sum(), 1)
    scores["held_out_macro_f1"] = f1[judged].sum() / max(len(judged), 1)
    weakest = judged[np.argsort(f1[judged], kind="stable")[:_WEAKEST_SHOWN]]
    return {name: float(score) for name, score in scores.items()} | {
        "weakest_labels_f1": {label_text(labels[number]): round(float(f1[number]), 3) for number in weakest}
    }


def _log_target(tally: _Tally, labels: Sequence[Label], found: dict[Label, float], target: dict[str, Any]) -> None:
    """`found` has the thresholds of the labels that the target concerns."""
    places = {label: number for number, label in enumerate(labels)}
    numbers = [places[label] for label in found]
    right, given, gold = (counts[numbers] for counts in tally)
    precisions, recalls = right / np.maximum(given, 1), right / np.maximum(gold, 1)
    if len(found) > _WEAKEST_SHOWN:
        overall = right.sum() / max(given.sum(), 1), right.sum() / max(gold.sum(), 1)
        log.info("On held-out rows, all labels together have a precision of %.3f and a recall of %.3f.", *overall)
    concerned = list(found)
    for place in np.argsort(recalls if "precision" in target else precisions, kind="stable")[:_WEAKEST_SHOWN]:
        if given[place] and found[concerned[place]] != thresholds.NEVER:
            message = "On held-out rows, %r has a precision of %.3f and a recall of %.3f. Its threshold is %g."
            log.info(message, concerned[place], precisions[place], recalls[place], found[concerned[place]])

    if hopeless := [label for label in found if found[label] == thresholds.NEVER]:
        message = "No threshold reaches that precision for %s, such as %r, which will never be given."
        log.warning(message, counted(len(hopeless), "label"), hopeless[0])
    measure, judged = ("precision", given) if "precision" in target else ("recall", gold)
    if judged.sum() and (reached := right.sum() / judged.sum()) < target[measure] - _TOLERATED_SHORTFALL:
        message = "Thresholds that reach this %s on some rows gave only %.2f on others. Expect no more on new texts."
        log.warning(message, measure, reached)
