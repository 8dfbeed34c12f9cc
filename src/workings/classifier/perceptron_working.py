"""The perceptron's training, with each score and each update as a calculation."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from workings.classifier.algorithms import perceptron
from workings.explain.expression import Expression, Operator, Symbol, argmax, dot, sequence
from workings.explain.steps import Cell, Formula, Note, Omitted, Rule, Step, Table, premise
from workings.explain.values import quote, show

_STEPS_SHOWN = 24


def _mismatches(chosen: Sequence[str], labels: Sequence[str]) -> int:
    return sum(map(operator.ne, chosen, labels))


_mistakes = Operator("mismatches", _mismatches)


def common_denominator(examples: Sequence[Formula]) -> int:
    return math.lcm(*(feature.denominator for example in examples for feature in example.value))


class Visit(NamedTuple):
    """One example in one epoch: its row of the table, and the lines that are calculated in it."""

    row: list[Cell]
    lines: list[Formula]
    scores: list[Formula]
    chosen: Formula
    weights: list[Formula]  # after it


class Trained(NamedTuple):
    steps: list[Step]
    weights: dict[str, Formula]
    mistakes: list[Formula]
    accuracy: Formula
    visits: list[Visit]


class Training:
    """From zero weights. `ranked` has the labels in the order of winning ties, and `scored` those with weights."""

    def __init__(
        self, examples: Sequence[Formula], labels: Sequence[str], ranked: Sequence[str], scored: Sequence[str]
    ) -> None:
        self._examples, self._labels, self._ranked, self._scored = examples, labels, ranked, scored
        self._is_binary = len(scored) == 1
        # Scaling all features changes no choice, and whole numbers keep a score of 0 from being rounded off a tie.
        self._scale = common_denominator(examples)
        zeros = [0] * len(examples[0].value)
        self._weights = {name: premise(f"{self._of('w', name)} at the start", zeros) for name in scored}

    def run(self, epochs: int) -> Trained:
        start, size = list(self._weights.values()), len(self._examples)
        rows = np.array([[int(feature * self._scale) for feature in example.value] for example in self._examples])
        truths = np.array([self._ranked.index(label) for label in self._labels])
        traced = list(perceptron.trace(rows, truths, len(self._ranked), epochs, multiclass=not self._is_binary))
        visits = [self._visit(number, found) for number, found in enumerate(traced)]
        mistakes = []
        for epoch in range(epochs):
            own = slice(epoch * size, (epoch + 1) * size)
            expression = _mistakes(sequence(visit.chosen for visit in visits[own]), self._labels)
            mistakes.append(Formula(f"mistakes in epoch {epoch + 1}", expression, sum(s.mistakes for s in traced[own])))
        wrong, last_choices = self._wrong_at_the_end()
        accuracy = Formula("accuracy", (size - wrong) / size)

        clean = next((epoch for epoch, count in enumerate(mistakes, 1) if not count.value), epochs)
        drawn = min(clean * size, _STEPS_SHOWN)
        columns = ["step", "epoch", "x", "label", *(self._of("score", name) for name in self._scored), "chosen"]
        columns += [self._of("w", name) for name in self._scored]
        table = Table("Each example, and the weights after it", columns, [visit.row for visit in visits[:drawn]])
        reason = "change nothing, as an epoch had no mistake" if drawn == clean * size else "are not shown"
        later = f"The other {len(visits) - drawn:,} steps {reason}." if drawn < len(visits) else ""
        steps: list[Step] = [
            *self._rules(),
            table,
            *start,
            *(line for visit in visits[:drawn] for line in visit.lines),
            Omitted(later, [line for visit in visits[drawn:] for line in visit.lines]),
            Omitted("", [*(visit.chosen for visit in visits), *mistakes, *last_choices]),
            wrong,
            accuracy,
        ]
        return Trained(steps, self._weights, mistakes, accuracy, visits)

    def _of(self, symbol: str, label: str) -> str:
        return symbol if self._is_binary else f"{symbol}({show(label)})"

    def _rules(self) -> list[Step]:
        first, x = self._scored[0], Symbol("x")
        if not self._is_binary:
            return [
                Rule("score(label)", dot(Symbol("w(label)"), x)),
                Note(
                    "The highest score is chosen. After a mistake, x is added to the right label's weights, "
                    "and taken from the chosen one's."
                ),
            ]
        bound = "of 0 or more" if self._ranked[0] == first else "above 0"
        return [
            Rule("score", dot(Symbol("w"), x)),
            Note(
                f"The positive class is {quote(first)}: a score {bound} chooses it. "
                "After a mistake, x is added to w if its label is "
                f"{quote(first)}, and taken from w if not."
            ),
        ]

    def _visit(self, number: int, found: perceptron.Traced) -> Visit:
        epoch, place = divmod(number, len(self._examples))
        x, truth, step = self._examples[place], self._labels[place], number + 1
        scores = {}
        for name, weights in self._weights.items():
            expression, score = dot(weights, x), self._column(found.scores, name)
            is_exact = int(score) == expression.value * self._scale**2
            score = expression.value if is_exact else score / self._scale**2
            scores[name] = Formula(f"{self._of('score', name)} at step {step}", expression, score)
        chosen = Formula(f"chosen at step {step}", self._choice(scores), self._ranked[found.chosen])
        lines = list(scores.values())
        for name in self._scored:
            if found.mistakes and name in (truth, chosen.value):
                moved = self._weights[name] + x if name == truth else self._weights[name] - x
                after = tuple(Fraction(int(weight), self._scale) for weight in self._column(found.weights, name))
                after = moved.value if after == moved.value else after  # in the form of the features
                self._weights[name] = Formula(f"{self._of('w', name)} after step {step}", moved, after)
                lines.append(self._weights[name])
        results = [cell.as_operand() for cell in (*scores.values(), chosen, *self._weights.values())]
        row: list[Cell] = [str(step), str(epoch + 1), x.as_operand(), truth, *results]
        return Visit(row, lines, list(scores.values()), chosen, list(self._weights.values()))

    def _column(self, values: Any, label: str) -> Any:
        """The binary form keeps the weights of the label that wins ties. The other's are their negatives."""
        if self._is_binary:
            return values[..., 0] * (1 if label == self._ranked[0] else -1)
        return values[..., self._ranked.index(label)]

    def _choice(self, scores: dict[str, Any]) -> Expression:
        return argmax({label: scores.get(label, 0) for label in self._ranked})

    def _wrong_at_the_end(self) -> tuple[Formula, list[Formula]]:
        choices = [
            Formula(f"chosen for {x.name}", self._choice({name: dot(w, x) for name, w in self._weights.items()}))
            for x in self._examples
        ]
        return Formula("mistakes of the final weights", _mistakes(sequence(choices), self._labels)), choices
