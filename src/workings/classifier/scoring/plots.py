"""The plots of an evaluation: confusions, precision against recall, and accuracy against the share answered."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.cells import cell_len, set_cell_size

from workings.classifier.scoring import curves
from workings.classifier.scoring.answers import Answers
from workings.classifier.scoring.measures import label_scores
from workings.classifier.scoring.trial import Trial
from workings.core.arrays import Array
from workings.documents.labelled import Label, label_text
from workings.explain.colours import BLUE, GREY, ORANGE, PALETTE
from workings.explain.plots import Plot, side_by_side
from workings.explain.values import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CONFUSED, _MOST_IN_ONE_PLOT, _MOST_PANELS = 30, 6, 30
_MOST_POINTS = 150
_FEWEST_ANSWERS = 10  # the accuracy of fewer is noise
_MARKED_MINIMA = (0.5, 0.7, 0.9)


def overview(trial: Trial) -> Plot:
    return side_by_side("Evaluation", [confusion(trial), precision_recall(trial), coverage(trial)])


def confusion(trial: Trial) -> Plot:
    """Of many labels, those with the lowest F1. With several to a text: what was given where a label was missed."""
    numbers, some = _weakest(trial.answers, _MOST_CONFUSED)
    answers, names = trial.answers, [short_name(trial.gold.names.labels[number]) for number in numbers]
    if trial.gold.is_multi_label:
        counts = (answers.missed[:, numbers].T @ answers.added[:, numbers]).toarray()
        np.fill_diagonal(counts, answers.right[:, numbers].sum(axis=0))
        captions = {"xlabel": f"given in its place; on the diagonal, found{some}", "ylabel": "gold"}
    else:
        counts = (answers.truths[:, numbers].T @ answers.chosen[:, numbers]).toarray()
        captions = {"xlabel": f"predicted{some}", "ylabel": "gold"}
    sizes, columns = answers.truths[:, numbers].sum(axis=0), names
    if not trial.gold.is_multi_label and (rest := sizes - counts.sum(axis=1)).any():
        counts, columns = np.c_[counts, rest], [*names, "(any other)" if some else "(left open)"]
    shares = counts / np.maximum(sizes, 1)[:, None]

    def draw(axes: "Axes") -> None:
        for row, column in np.argwhere(counts):
            _draw_cell(axes, row, column, counts[row, column], shares[row, column])
        axes.set_xticks(np.arange(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(np.arange(len(names)), names)
        axes.set(xlim=(-0.5, max(len(columns), 1) - 0.5), ylim=(max(len(names), 1) - 0.5, -0.5), **captions)
        axes.set_axisbelow(True)
        axes.grid(color=GREY, alpha=0.12)

    cell = max(0.3, 0.08 * len(str(counts.max(initial=0))))
    side = max(1.1 + 0.07 * max(map(cell_len, names), default=0) + cell * len(columns), 3.4)
    return Plot("Confusion", draw, side + 0.5, side)


def precision_recall(trial: Trial) -> Plot:
    """A few labels share one plot. More have a panel each, and of very many, those with the lowest F1 do."""
    numbers, some = _weakest(trial.answers, _MOST_PANELS, must_occur=True)
    if len(numbers) <= _MOST_IN_ONE_PLOT:
        return Plot("Precision and recall", partial(_draw_together, trial, numbers), 4.4, 3.9)
    columns = int(np.ceil(np.sqrt(len(numbers))))
    rows = -(-len(numbers) // columns)

    def draw(axes: "Axes") -> None:
        for place, number in enumerate(numbers):
            row, column = divmod(place, columns)
            box = ((column + 0.12) / columns, 1 - (row + 0.96) / rows, 0.82 / columns, 0.76 / rows)
            panel = axes.inset_axes(box)
            _draw_curve(panel, trial.answers, number, BLUE)
            panel.set_title(short_name(trial.gold.names.labels[number], 20), fontsize=9, pad=3)
            panel.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlim=(0, 1.03), ylim=(0, 1.03))
            is_lowest = place + columns >= len(numbers) and row == rows - 1
            panel.tick_params(labelsize=8, length=2, labelleft=column == 0, labelbottom=is_lowest)
        axes.set(xticks=[], yticks=[], frame_on=False)
        axes.set_xlabel(f"recall; a dot marks the model's answers{some}", labelpad=16)
        axes.set_ylabel("precision", labelpad=16)

    return Plot("Precision and recall", draw, 0.7 + 1.5 * columns, 0.7 + 1.4 * rows)


def coverage(trial: Trial) -> Plot:
    def draw(axes: "Axes") -> None:
        least, answered, accuracy = curves.coverage(trial.answers)
        is_drawn = answered * trial.answers.size >= min(_FEWEST_ANSWERS, trial.answers.is_answered.sum())
        least, answered, accuracy = least[is_drawn], answered[is_drawn], accuracy[is_drawn]
        drawn = spread(answered + np.arange(len(least)) / max(len(least), 1))
        axes.plot(answered[drawn], accuracy[drawn], color=BLUE, marker="o" if len(drawn) == 1 else "")
        last_marked = np.inf
        for minimum in _MARKED_MINIMA:
            place = int((least >= minimum).sum()) - 1
            if place >= 0 and last_marked - answered[place] > 0.08:
                last_marked = answered[place]
                point = (answered[place], accuracy[place])
                axes.plot(*point, "o", color=ORANGE, markersize=5)
                axes.annotate(f"min {minimum}", point, (-4, -13), textcoords="offset points", ha="right")
        lowest = accuracy.min(initial=0.99)
        name = "labels given that are right" if trial.gold.is_multi_label else "accuracy of those answers"
        axes.set(xlabel="share of texts answered", ylabel=name, xlim=(0, 1.02))
        axes.set_ylim(max(lowest - 0.15 * (1 - lowest), 0), 1 + 0.05 * (1 - lowest))
        in_percent(axes.xaxis, axes.yaxis)

    return Plot("Accuracy and the share answered", draw, 4.4, 3.3)


def short_name(label: Label, width: int = 24) -> str:
    name = show(label_text(label))
    return name if cell_len(name) <= width else set_cell_size(name, width - 1).rstrip() + "…"


def in_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda value, _: f"{round(100 * value, 2):g}%")


def spread(progress: Array, most: int = _MOST_POINTS) -> Array:
    """The places of a few points that lie evenly along a curve. `progress` rises along it."""
    if len(progress) <= most:
        return np.arange(len(progress))
    return np.unique(np.searchsorted(progress, np.linspace(progress[0], progress[-1], most)))


def curve_points(answers: Answers, number: int, most: int = _MOST_POINTS) -> tuple[Array, Array]:
    """Recall and precision, at enough thresholds to draw."""
    _, precision, recall = curves.precision_recall(answers, number)
    precision, recall = np.r_[precision[0], precision], np.r_[0, recall]
    drawn = spread(np.r_[0, np.hypot(np.diff(precision), np.diff(recall)).cumsum()], most)
    return recall[drawn], precision[drawn]


def _weakest(answers: Answers, most: int, *, must_occur: bool = False) -> tuple[list[int], str]:
    """The numbers of the labels to draw, and a caption's last line if they are not all."""
    scores = {number: own for number, own in label_scores(answers).items() if own["documents"] or not must_occur}
    numbers = sorted(sorted(scores, key=lambda number: scores[number]["f1"])[:most])
    return numbers, f"\n(the {most} of {len(scores):,} labels with the lowest F1)" if len(scores) > most else ""


def _draw_cell(axes: "Axes", row: int, column: int, count: int, share: float) -> None:
    """Opaque, so that its number can be read on a light page and on a dark one."""
    from matplotlib import colormaps
    from matplotlib.patches import Rectangle

    shade = colormaps["Blues" if row == column else "Oranges"](0.08 + 0.85 * min(share, 1))
    axes.add_artist(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=shade, in_layout=False))
    colour = "white" if share > 0.6 else "black"
    axes.text(column, row, str(count), ha="center", va="center", fontsize=8, color=colour, in_layout=False)


def _draw_together(trial: Trial, numbers: Sequence[int], axes: "Axes") -> None:
    lines = [_draw_curve(axes, trial.answers, number, colour) for number, colour in zip(numbers, PALETTE, strict=False)]
    names = [short_name(trial.gold.names.labels[number], 20) for number in numbers]
    axes.set(xlabel="recall; a dot marks the model's answers", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    in_percent(axes.xaxis, axes.yaxis)
    if lines:
        axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, fontsize=9)


def _draw_curve(axes: "Axes", answers: Answers, number: int, colour: str) -> Any:
    [line] = axes.plot(*curve_points(answers, number), color=colour, linewidth=1.4)
    right, gold, given = (table[:, [number]].sum() for table in (answers.right, answers.truths, answers.chosen))
    if given:
        axes.plot(right / max(gold, 1), right / given, "o", color=colour, markersize=5, clip_on=False)
    return line
