"""What a learning curve says about labelling more texts, in words and as a plot."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from workings.classifier.scoring.learning_curve import (
    FEWEST_ROWS,
    WORTHWHILE,
    LearningCurve,
    Point,
    learning_curve,
    scores_of,
)
from workings.classifier.scoring.plots import in_percent
from workings.classifier.scoring.trial import Judged, Trial, can_be_retrained
from workings.classifier.settings import NETWORKS
from workings.core.errors import NothingToLearnError, UsageError
from workings.explain.colours import BLUE, GREY, ORANGE
from workings.explain.plots import Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FAR_MORE = 2  # times the rows at which the curve ends
_CURE = "For a firm answer, make this page from the data that it was trained on, with --folds 5."


@dataclass(frozen=True)
class Outlook:
    """`own` is the model itself, if it learned from other rows than these."""

    verdict: str
    reasons: list[str]
    curve: LearningCurve | None = None
    names: tuple[str, ...] = ()
    own: Point | None = None

    def plot(self) -> Plot:
        return Plot("Learning curve", self._draw, 4.4, 3.3)

    def _draw(self, axes: "Axes") -> None:
        assert self.curve
        sizes = [point.rows for point in self.curve.points]
        for number, (name, colour) in enumerate(zip(self.names, (BLUE, ORANGE), strict=True)):
            axes.plot(sizes, [point.scores[number] for point in self.curve.points], "o-", color=colour, label=name)
            if self.own:
                axes.plot(self.own.rows, self.own.scores[number], "D", color=colour, fillstyle="none")
        if self.own:
            axes.plot([], [], "D", color=GREY, fillstyle="none", label="this model")
            if not sizes[0] / 2 < self.own.rows < sizes[-1] * 2:
                sizes = [*sizes[::-2], self.own.rows]
        axes.set(xscale="log", xlabel="labelled texts to learn from")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        low, high = axes.get_ylim()
        axes.set_ylim(max(min(low, high - 0.1), -0.02), min(high, 1.01))  # so that noise is not blown up
        in_percent(axes.yaxis)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, fontsize=9, columnspacing=1, handletextpad=0.4)


def outlook_of(trial: Trial, model: Judged) -> Outlook:
    gold, settings = trial.gold, model.card.settings
    if not can_be_retrained(model):
        reason = "A learning curve trains the model again, and this one has weights that were made elsewhere."
        return Outlook("This page cannot tell.", [reason])
    try:
        curve = learning_curve(model, gold, trial.threads)
    except (UsageError, NothingToLearnError) as error:
        return Outlook("This page cannot tell.", [f"The model's settings could not be trained on these rows: {error}"])
    trained_on = model.card.data.get("documents", 0)
    if curve is None:
        reason = f"A learning curve needs at least {FEWEST_ROWS} different texts, and enough of each label to train on."
        return Outlook("There is too little here to tell.", [reason, _CURE] if trained_on > gold.size else [reason])

    names = ("micro F1" if gold.is_multi_label else "accuracy", "macro F1")
    reasons = [_last_doubling(curve, names)]
    own = None
    if trained_on and not (trial.folds or trial.is_training_data or trial.target):
        scores = scores_of(trial.answers, np.ones((1, gold.size)), is_multi_label=gold.is_multi_label)
        own = Point(trained_on, scores[0])
    end = curve.points[-1].rows
    if trained_on > _FAR_MORE * end:
        verdict, advice = _verdict_past_the_end(curve, own, names[0])
        reasons += [f"But the model learned from {trained_on:,} texts, far past where the curve ends.", advice]
        reasons.append(_CURE if trained_on > gold.size else "A longer curve would take too long to draw.")
    else:
        verdict, advice = _verdict(curve.verdicts())
        reasons.append(advice)
    if settings.get("algorithm") in (*NETWORKS, "cbow"):
        reasons.append("Every size had the same number of epochs, so some of a rise may come from longer training.")
    return Outlook(verdict, list(filter(None, reasons)), curve, names, own)


def _last_doubling(curve: LearningCurve, names: tuple[str, ...]) -> str:
    *_, before, last = curve.points
    changes = [
        f"{name} went from {old:.1%} to {new:.1%} ({100 * (new - old):+.1f} points, give or take {100 * margin:.1f})"
        for name, old, new, margin in zip(names, before.scores, last.scores, curve.margins, strict=True)
    ]
    return f"With {last.rows:,} texts to learn from in place of {before.rows:,}, {' and '.join(changes)}."


def _verdict_past_the_end(curve: LearningCurve, own: Point | None, name: str) -> tuple[str, str]:
    """All that is known of the stretch from the curve's end to the model is the score at each end."""
    if own is None:
        return "This curve cannot tell for this model.", ""
    last = curve.points[-1]
    gains, margins = own.scores - last.scores, np.maximum(curve.margins, WORTHWHILE)
    reached = f"Its {name} here is {own.scores[0]:.1%}"
    if gains[0] < -margins[0]:
        advice = f"{reached}, below the curve's end: these texts resemble each other more than they do its own."
        return "Labelling texts like these would probably help.", advice
    if (gains > margins).any():
        advice = f"{reached}, which is {100 * gains[0] / np.log2(own.rows / last.rows):+.1f} points for each doubling."
        return "More labels have helped so far. Whether still more would, this curve cannot tell.", advice
    advice = f"{reached}, about that of the smaller models."
    return "Probably not much, if the model learned from texts like these.", advice


def _verdict(verdicts: list[str]) -> tuple[str, str]:
    match verdicts:
        case ["rising", _]:
            return "Yes, more labels are likely to help.", "Another doubling usually gains somewhat less than the last."
        case [_, "rising"]:
            return "Yes, above all for the weaker labels.", "Label more texts of those with the lowest F1."
        case ["level", "level"]:
            advice = "Correcting wrong labels, or merging those that are confused, may do more."
            return "Probably not much: the curve has levelled off.", advice
    return "It is not clear.", "The change is too small to tell from chance with this many texts."
