"""An evaluation as one page to send on, with no script and nothing to fetch."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from workings.building.sections import render
from workings.classifier.scoring import plots, remarks
from workings.classifier.scoring.answers import Answers
from workings.classifier.scoring.mistakes import confident_mistakes
from workings.classifier.scoring.outlook import outlook_of
from workings.classifier.scoring.strongest_words import strongest_words
from workings.classifier.scoring.trial import Trial
from workings.core.output_kinds import GENERATOR
from workings.documents.labelled import Label, label_text
from workings.explain import html
from workings.explain.values import show

_MINIMA = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_MOST_LABELS, _MOST_IN_A_GRID, _PAIRS, _MISTAKES = 200, 10, 15, 20
_FEW_TEXTS, _POINTS_OF_A_SMALL_CURVE = 20, 60


class LabelCard(NamedTuple):
    """`curve` has the points of an SVG polyline in a square of side 100, and `dot` the model's own."""

    name: str
    scores: Mapping[str, Any]
    threshold: float | None
    is_known: bool
    curve: str
    dot: tuple[float, float] | None
    words: list[str]


class Pair(NamedTuple):
    """`share` is that of the first label's texts."""

    gold: str
    given: str
    texts: int
    share: float


class Minimum(NamedTuple):
    least: float | None
    answered: float
    right: float
    wrong: int
    found: float


def page_of(result: Mapping[str, Any], trial: Trial) -> str:
    """`result` is the Evaluation or the MultiLabelEvaluation of the trial."""
    gold, answers, classes = trial.gold, trial.answers, result["classes"]
    outlook = outlook_of(trial, trial.model) if trial.model else None
    with_texts = [label for label, scores in classes.items() if scores["documents"]]
    weakest = sorted(with_texts, key=lambda label: (classes[label]["f1"], -classes[label]["documents"]))
    is_small = len(classes) <= _MOST_IN_A_GRID and not gold.is_multi_label
    return render(
        "classifier/scoring/page.html.j2",
        generator=Markup(GENERATOR),
        style=Markup(html.page_style() + html.stylesheet()),
        result=result,
        name=_name,
        one_line=lambda text: show(" ".join(text.split())),
        is_multi_label=gold.is_multi_label,
        has_texts=gold.texts is not None,
        folds=trial.folds,
        card=trial.model.card if trial.model else None,
        files=_short_names([file for file, _ in gold.origins or () if file]),
        unknown=remarks.named(new) if (new := gold.names.labels[trial.known :]) else "",
        on_overlap=remarks.on_overlap(result, trial),
        on_target=remarks.on_target(result),
        weakest=weakest,
        scarce=sum(classes[label]["documents"] < _FEW_TEXTS for label in with_texts),
        few_texts=_FEW_TEXTS,
        cards=_cards(result, trial, weakest[:_MOST_LABELS]),
        grid=list(classes) if is_small else [],
        pairs=_commonest_pairs(result["confusion"], classes),
        alone=_commonest_alone(trial) if gold.is_multi_label else None,
        minima=_minima(answers),
        coverage_plot=Markup(plots.coverage(trial).svg()),
        mistakes=confident_mistakes(trial, _MISTAKES),
        outlook=outlook,
        learning_plot=Markup(outlook.plot().svg()) if outlook and outlook.curve else "",
    )


def _name(label: Label) -> str:
    return show(label_text(label))


def _short_names(files: list[str]) -> dict[str, str]:
    """A page that is sent on should not tell of its author's folders, unless they are needed to part two files."""
    short = {file: PurePath(file).name for file in dict.fromkeys(files)}
    return short if len(set(short.values())) == len(short) else {file: file for file in short}


def _cards(result: Mapping[str, Any], trial: Trial, labels: list[Label]) -> list[LabelCard]:
    numbers = [trial.gold.names.find(label) for label in labels]
    words = strongest_words(trial, trial.model, numbers) if trial.model and trial.gold.texts else {}
    given = trial.answers.chosen.sum(axis=0)
    cards = []
    for label, number in zip(labels, numbers, strict=True):
        scores = result["classes"][label]
        recall, precision = plots.curve_points(trial.answers, number, _POINTS_OF_A_SMALL_CURVE)
        points = (f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in zip(recall, precision, strict=True))
        dot = (round(100 * scores["recall"], 1), round(100 - 100 * scores["precision"], 1))
        cards.append(
            LabelCard(
                name=_name(label),
                scores=scores,
                threshold=result["thresholds"].get(label),
                is_known=number < trial.known,
                curve=" ".join(dict.fromkeys(points)),
                dot=dot if given[number] else None,
                words=words.get(number, []),
            )
        )
    return cards


def _commonest_pairs(confusion: Mapping[Label, Mapping[Label, int]], classes: Mapping[Label, Any]) -> list[Pair]:
    pairs = [
        Pair(_name(gold), _name(given), count, count / classes[gold]["documents"])
        for gold, counts in confusion.items()
        for given, count in counts.items()
        if given != gold
    ]
    return sorted(pairs, key=lambda pair: (-pair.texts, -pair.share))[:_PAIRS]


def _commonest_alone(trial: Trial) -> dict[str, list[tuple[str, int]]]:
    """The labels most often missed with none given in their place, and added where none was missed."""
    answers, commonest = trial.answers, {}
    for name, own, other in (("missed", answers.missed, answers.added), ("added", answers.added, answers.missed)):
        counts = own[np.flatnonzero(other.sum(axis=1) == 0)].sum(axis=0)
        numbers = [number for number in np.argsort(-counts, kind="stable")[:5] if counts[number]]
        commonest[name] = [(_name(trial.gold.names.labels[number]), int(counts[number])) for number in numbers]
    return commonest


def _minima(answers: Answers) -> list[Minimum]:
    """What `predict --min` would leave, for those values that change anything."""
    rows, probabilities, is_right = answers.given
    table, before = [], None
    for least in (None, *_MINIMA):
        is_kept = probabilities >= (least or 0)
        kept, right = int(is_kept.sum()), int(is_right[is_kept].sum())
        if kept and kept != before:
            answered = len(np.unique(rows[is_kept])) / answers.size
            table.append(Minimum(least, answered, right / kept, kept - right, right / max(answers.truths.nnz, 1)))
        before = kept
    return table
