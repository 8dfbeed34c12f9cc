"""From the probabilities to one label, for a model with thresholds.

The label is the likeliest of those that reach their thresholds, or else the likeliest of those that have none. If
there is neither, the text is left open.
"""

from collections.abc import Mapping
from typing import NamedTuple

from workings.classifier.softmax_working import LABELS_SHOWN
from workings.explain.expression import argmax, at_least
from workings.explain.steps import Cell, Formula, Note, Omitted, Step, Table, premise
from workings.explain.values import quote


class Hurdle(NamedTuple):
    """A label's probability against its threshold."""

    probability: Formula
    threshold: Formula
    is_reached: Formula

    @classmethod
    def of(cls, label: str, probability: Formula, threshold: float) -> "Hurdle":
        given = premise(f"threshold({label})", threshold)
        return cls(probability, given, Formula(f"{label} reaches its threshold", at_least(probability, given)))

    def figures(self) -> tuple[str, str]:
        """For a sentence, with as many digits as it takes to tell the two apart."""
        chance, threshold = self.probability.value, self.threshold.value
        if threshold > 1:
            return roughly(chance), "more than 1"
        digits = next((n for n in range(3, 18) if f"{chance:.{n}g}" != f"{threshold:.{n}g}"), 3)
        if digits == 3 and threshold <= 0.999:
            return roughly(chance), f"{threshold:.3g}"
        return _short_of_one(chance, digits), _short_of_one(threshold, digits)


def _short_of_one(probability: float, digits: int) -> str:
    """With more digits, where so few would round it up to 1."""
    return next((text for n in range(digits, 18) if (text := f"{probability:.{n}g}") != "1"), "1")


def roughly(probability: float) -> str:
    return "over 0.999" if probability > 0.9995 else f"{probability:.3g}"


class Decision:
    """`claimed` is the label that the model gave, and `likeliest` the one that it would give without thresholds."""

    def __init__(
        self, probabilities: Mapping[str, Formula], thresholds: Mapping[str, float], claimed: str | None, likeliest: str
    ) -> None:
        self._chances = dict(sorted(probabilities.items(), key=lambda item: (item[0] != likeliest, -item[1].value)))
        self._claimed, self._likeliest = claimed, likeliest
        self._hurdles = {
            label: Hurdle.of(label, chance, thresholds[label])
            for label, chance in self._chances.items()
            if label in thresholds
        }
        self._reached = [label for label, hurdle in self._hurdles.items() if hurdle.is_reached.value]
        running = self._reached or [label for label in self._chances if label not in thresholds]
        self.label = premise("label", None)
        if running:
            self.label = Formula("label", argmax({label: self._chances[label] for label in running}), claimed)

    def steps(self) -> list[Step]:
        leading = {*list(self._chances)[:LABELS_SHOWN], *list(self._hurdles)[:2], self._claimed}
        shown = [label for label in self._chances if label in leading]
        rows: list[list[Cell]] = []
        for label in shown:
            own = self._hurdles[label][1:] if label in self._hurdles else [None, None]
            rows.append([label, self._chances[label].as_operand(), *own])
        caption = "Thresholds"
        if len(shown) < len(self._chances):
            caption += f", for {len(shown)} of the {len(self._chances):,} labels"
        marked = [(row, 0) for row, label in enumerate(shown) if label == self._claimed]
        hidden = [formula for label, hurdle in self._hurdles.items() if label not in leading for formula in hurdle[1:]]
        steps: list[Step] = [
            Table(caption, ["label", "probability", "threshold", "reached"], rows, marked, has_lines=False),
            Omitted("", hidden),
        ]
        if self._reached:
            return [*steps, Note("The label is the likeliest of those that reach their thresholds."), self.label]
        if self.label.expression is not None:
            rule = "No label reaches its threshold, so the label is the likeliest of those that have none."
            return [*steps, Note(rule), self.label]
        return [*steps, Note("No label reaches its threshold, so the text is left open."), Omitted("", [self.label])]

    def passed(self) -> str:
        """What follows the usual answer, where the likeliest label was given."""
        if self._likeliest not in self._hurdles:
            return ""
        return f" It reaches its threshold of {self._hurdles[self._likeliest].figures()[1]}."

    def overruled(self) -> str:
        """The answer, where the likeliest label was not given."""
        likeliest, hurdle = quote(self._likeliest), self._hurdles.get(self._likeliest)
        if hurdle is None:
            chance = roughly(self._chances[self._likeliest].value)
            why_not = f"The likeliest, {likeliest}, has probability {chance} but no threshold."
        else:
            why_not = "The likeliest, {}, has probability {} and needs {}.".format(likeliest, *hurdle.figures())
        if self._claimed is None:
            return f"The text is left open, as no label reaches its threshold. {why_not}"
        opening = f"The label is {quote(self._claimed)}"
        if self._claimed in self._hurdles:
            chance, threshold = self._hurdles[self._claimed].figures()
            return f"{opening}, as its probability of {chance} reaches its threshold of {threshold}. {why_not}"
        chance = roughly(self._chances[self._claimed].value)
        return f"{opening}, with probability {chance}, as no label reaches its threshold and it needs none. {why_not}"
