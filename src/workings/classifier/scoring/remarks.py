"""What the figures alone do not say, in sentences for the terminal and for the page."""

from collections.abc import Mapping, Sequence
from typing import Any

from workings.classifier.scoring.trial import Trial
from workings.documents.labelled import Label, label_text
from workings.explain.values import quote

_NAMED = 5
_FEWEST_TO_SUSPECT, _SUSPECT_GAIN, _SUSPECT_SHARE_OF_ERRORS = 100, 0.05, 1 / 3


def on_overlap(result: Mapping[str, Any], trial: Trial) -> list[str]:
    """The fingerprint misses training data that was sorted, cut or added to, but the scores give it away."""
    if not trial.model or trial.folds or trial.is_training_data or trial.gold.size < _FEWEST_TO_SUSPECT:
        return []
    key, name = ("micro_f1", "micro F1") if trial.gold.is_multi_label else ("accuracy", "accuracy")
    held_out = trial.model.card.scores.get(f"held_out_{key}")
    if not isinstance(held_out, float) or result[key] < held_out + _SUSPECT_GAIN:
        return []
    if 1 - result[key] > _SUSPECT_SHARE_OF_ERRORS * (1 - held_out):
        return []
    return [
        f"In training, the model's {name} on held-out rows was only {held_out:.1%}. If it has seen these rows, the "
        "scores here flatter it, and --folds 5 gives fair ones."
    ]


def on_target(result: Mapping[str, Any]) -> list[str]:
    """How the thresholds were tested, which labels fall short, and how to keep the thresholds."""
    if not (target := result["target"]):
        return []
    measure = "precision" if "precision" in target else "recall"
    wanted, classes, thresholds = target[measure], result["classes"], result["thresholds"]
    concerned = [label for label in ([target["label"]] if "label" in target else thresholds) if label in classes]
    whose = f" for {named(concerned)}" if "label" in target and concerned else ""
    remarks = [
        f"The thresholds aim at a {measure} of {wanted:g}{whose}, and are chosen on all these rows. The scores are "
        "those to expect on new rows: each part of the data was decided by thresholds chosen on the other parts."
    ]
    never = [label for label in concerned if thresholds.get(label, 0) > 1]
    if never:
        remarks.append(f"No threshold reaches it for {named(never)}, which would never be given.")
    short = [label for label in concerned if label not in never and classes[label][measure] < wanted]
    if len(short) == 1:
        reached = classes[short[0]][measure]
        remarks.append(f"For {named(short)} the {measure} came out below the aim, at {reached:.3f}.")
    elif short:
        short.sort(key=lambda label: classes[label][measure])
        remarks.append(f"The {measure} came out below the aim for {named(short)}. More rows make thresholds steadier.")
    command = f"train --{measure} {wanted:g}" + (" --label …" if "label" in target else "")
    return [*remarks, f"The model is unchanged: “{command}” keeps such thresholds in a model."]


def named(labels: Sequence[Label]) -> str:
    names = [quote(label_text(label), 40) for label in labels[:_NAMED]]
    if len(labels) > _NAMED:
        names.append(f"{len(labels) - _NAMED:,} more")
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
