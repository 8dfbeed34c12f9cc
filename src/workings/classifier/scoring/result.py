"""What the evaluations of one label and of several have in common."""

from collections.abc import Sequence
from typing import Any, Self

from workings.classifier.scoring import curves, plots, remarks
from workings.classifier.scoring.curves import Coverage, PrecisionRecall
from workings.classifier.scoring.trial import Trial
from workings.core.errors import require_choice
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import PAGE
from workings.documents.labelled import Label, label_text
from workings.explain.plots import Plot, Plotted, plot_kind
from workings.explain.results import Record, Records, facts_table
from workings.explain.steps import Note, Step, Table
from workings.explain.working import Working

_PLOTS = {
    "confusion": plots.confusion,
    "precision-recall": plots.precision_recall,
    "coverage": plots.coverage,
    "all": plots.overview,
}
_MOST_LABELS_LISTED = 200


class Result(Plotted, Record):
    """The base of a dataclass of scores. The answers behind them stay out of its fields, and so out of its JSON."""

    _trial: Trial

    def precision_recall(self, label: Label) -> Records[PrecisionRecall]:
        """Give a label's precision and recall at each threshold, from the highest down.

        Parameters
        ----------
        label
            One of the model's labels.
        """
        columns = curves.precision_recall(self._trial.answers, self._number(label))
        return Records(map(PrecisionRecall, *(column.tolist() for column in columns)))

    def coverage(self) -> Records[Coverage]:
        """Give the share of texts answered, and the accuracy of those answers, at each least probability."""
        return Records(map(Coverage, *(column.tolist() for column in curves.coverage(self._trial.answers))))

    def plot(self, kind: str = "confusion") -> Plot:
        """Draw the confusions or the curves. Of more than 30 labels, it draws those with the lowest F1.

        Parameters
        ----------
        kind
            "confusion"; "precision-recall", a curve for each label; "coverage", accuracy against the share answered;
            or "all".
        """
        require_choice("kind", kind, list(_PLOTS))
        return _PLOTS[kind](self._trial)

    def save(self, path: PathLike) -> None:
        """Write the plots, or a page to send on.

        Parameters
        ----------
        path
            A name that ends in .svg or .png, for the confusions and the curves. One that ends in .html gives a page
            that also has the scores, each label's strongest words, the mistakes and a learning curve.
        """
        if plot_kind(path) is not PAGE:
            self.plot("all").save(path)
            return
        from workings.classifier.scoring.page import page_of

        with exporting(path, PAGE) as file:
            file.write(page_of(self, self._trial).encode())

    def working(self) -> Working:
        """Give the figures and the mistakes as tables."""
        is_plain = {name: not isinstance(value, dict | list | None) for name, value in self.items()}
        facts = {name: value for name, value in self.items() if is_plain[name] and name not in self._unremarkable()}
        facts["commonest_label"] = label_text(self["commonest_label"])
        notes = [*remarks.on_overlap(self, self._trial), *remarks.on_target(self)]
        steps: list[Step] = [facts_table(facts), self._label_table(), *map(Note, notes)]
        if self["mistakes"]:
            steps.append(self._mistake_table())
        return Working("", self, steps)

    def _with(self, trial: Trial) -> Self:
        object.__setattr__(self, "_trial", trial)
        return self

    def _number(self, label: Label) -> int:
        names = self._trial.gold.names
        if names.find(label) < 0:
            require_choice("label", label_text(label), list(map(label_text, names.labels)))
        return names.find(label)

    def _unremarkable(self) -> Sequence[str]:
        """The figures that a table leaves out, as they say nothing here."""
        return ["is_training_data"]

    def _label_table(self) -> Table:
        classes, caption = self["classes"], ""
        if len(classes) > _MOST_LABELS_LISTED:
            caption = f"The {_MOST_LABELS_LISTED} of {len(classes):,} labels with the lowest F1; --json has all"
            classes = dict(sorted(classes.items(), key=lambda item: item[1]["f1"])[:_MOST_LABELS_LISTED])
        if self["thresholds"]:
            classes = {label: own | {"threshold": self["thresholds"].get(label)} for label, own in classes.items()}
        names = list(next(iter(classes.values()), ()))
        columns = ["label", *("F1" if name == "f1" else name.replace("_", " ") for name in names)]
        rows = [[label_text(label), *(_rounded(name, own[name]) for name in names)] for label, own in classes.items()]
        return Table(caption, columns, rows)

    def _mistake_table(self) -> Table:
        rows = list(map(_as_shown, self["mistakes"]))
        has_files = len({file for file, _ in self._trial.gold.origins or ()}) > 1
        for number, row in enumerate(rows):
            file = row.pop("file", None)
            rows[number] = {"file": file} | row if has_files else row
        return Records(rows).table("The most confident mistakes")

    def _repr_html_(self) -> str:
        drawn = (self.plot(kind).svg() for kind in _PLOTS if kind != "all")
        return self.working()._repr_html_() + "".join(drawn)


def _rounded(name: str, score: float | None) -> float | str | None:
    if name == "threshold" and score is not None:
        return "never" if score > 1 else score
    return score and round(score, 3)


def _as_shown(mistake: dict[str, Any]) -> dict[str, Any]:
    """A label or a row is a name, so 2024 is not written 2,024."""
    shown = mistake | {"probability": round(mistake["probability"], 3)}
    if isinstance(mistake["text"], str):
        shown["text"] = " ".join(mistake["text"].split())
    for key in {"row", "label", "predicted", "gold"} & set(mistake):
        value = mistake[key]
        shown[key] = list(map(label_text, value)) if isinstance(value, list) else label_text(value)
    return shown
