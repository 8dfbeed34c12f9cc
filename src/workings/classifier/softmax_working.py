"""The end of a decision's working: from the labels' scores to their probabilities, and to the label that wins."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from workings.explain.expression import Expression, Given, Symbol, argmax, exp, over, total
from workings.explain.steps import Cell, Formula, Note, Omitted, Rule, Step, Table, premise

LABELS_SHOWN = 5


class Verdict(NamedTuple):
    """What the model predicted. The probabilities are in the order of its labels.

    Under thresholds, the label may be another than the likeliest, or None.
    """

    label: Any
    probabilities: Mapping[Any, float]

    def in_words(self) -> "Verdict":
        """A working names every label by its text, so that 2024 is not 2,024 and True is not yes."""
        label = None if self.label is None else str(self.label)
        return Verdict(label, {str(name): chance for name, chance in self.probabilities.items()})

    @property
    def likeliest(self) -> str:
        return max(self.probabilities, key=lambda label: (self.probabilities[label], label == self.label))

    @property
    def is_ahead(self) -> bool:
        """Whether the label that is ranked first is the likeliest."""
        return self.label in (None, self.likeliest)

    def ranked(self, scores: Mapping[str, float]) -> list[str]:
        """The winner first."""
        likeliest = self.likeliest
        return sorted(self.probabilities, key=lambda label: (label != self.label, label != likeliest, -scores[label]))


class Outcome(NamedTuple):
    """The formulas that give a prediction, and the steps in which they stand."""

    label: Formula
    probabilities: dict[str, Formula]
    steps: list[Step]

    def conclusion(self) -> dict[str, Any]:
        """A text that is left open has the probability of its likeliest label, which then comes first."""
        chosen = self.probabilities.get(self.label.value) or next(iter(self.probabilities.values()))
        return {"label": self.label, "probability": chosen, "probabilities": self.probabilities}


def softmax_outcome(
    scores: Mapping[str, Formula], verdict: Verdict, temperature: float, *, has_lines: bool = True
) -> Outcome:
    """The scores come in the order of their rank, and must stand in other steps."""
    best = scores[verdict.likeliest]
    label = Formula("label", argmax(scores), verdict.likeliest)
    rules: list[Step] = []
    hidden: list[Step] = []
    powers: dict[str, Expression] = dict.fromkeys(scores, Given(1))
    if best.value > -math.inf:
        divisor = 1 if temperature == 1 or len(scores) == 1 else premise("temperature", temperature)
        powers |= {name: exp((score - best) / divisor) for name, score in scores.items() if score is not best}
        rules = _rules(divisor)
    leading, rest = shown_and_rest(list(powers.values()), LABELS_SHOWN - 1)
    if rest:
        hidden.append(summed := Formula("the other powers", total(rest)))
        leading.append(Formula(f"the part of the other {len(rest):,} labels in Z", summed))
        rules.append(leading[-1])
    normaliser = Formula("Z", total(leading))
    probabilities = {
        name: Formula(f"P({name} | text)", power / normaliser, verdict.probabilities[name])
        for name, power in powers.items()
    }
    lines = [*rules, normaliser, *list(probabilities.values())[:2]]
    steps = [
        *ranking(probabilities, scores),
        Omitted("", hidden),
        label,
        *(lines if has_lines else [Omitted("", lines)]),
    ]
    return Outcome(label, probabilities, steps)


def _rules(temperature: Formula | int) -> list[Step]:
    gap = Symbol("score(label)") - Symbol("best score")
    power = exp(gap / Symbol(temperature.name) if isinstance(temperature, Formula) else gap)
    rules: list[Step] = [
        Rule("P(label | text)", power / Symbol("Z"), "the softmax"),
        Rule("Z", over("sum", "labels", power)),
    ]
    if not isinstance(temperature, Formula):
        return rules
    purpose = Note(
        "The temperature was fitted on held-out texts, so that a probability says how often the model is right. "
        "Above 1 it makes the model less sure, and below 1 more so. It never changes which label is likeliest."
    )
    return [*rules, temperature, purpose]


def shown_and_rest(items: list[Any], most: int) -> tuple[list[Any], list[Any]]:
    """One or two more are shown, sooner than summed up."""
    return (items, []) if len(items) <= most + 2 else (items[:most], items[most:])


def ranking(probabilities: Mapping[str, Formula], scores: Mapping[str, Formula] | None = None) -> list[Step]:
    """A table of the leading labels, which come first."""
    labels = list(probabilities)
    shown, others = shown_and_rest(labels, LABELS_SHOWN)
    rest = [probabilities[label] for label in others]
    rows: list[list[Cell]] = [
        [label, *([scores[label].as_operand()] if scores else []), probabilities[label]] for label in shown
    ]
    if rest:
        name = f"the other {len(rest):,}"
        rows.append([name, *([None] if scores else []), Formula(f"P({name})", total(rest))])
    columns = ["label", "score", "probability"] if scores else ["label", "probability"]
    return [Table("", columns, rows, [(0, 0)], has_lines=False), Omitted("", rest)]
