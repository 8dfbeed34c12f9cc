"""Logistic regression and the softmax."""

import math
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.classifier import logistic_working
from workings.classifier.heads import softmax
from workings.core.errors import UsageError, require_range
from workings.core.exact import ExactDecimal
from workings.explain.expression import (
    Symbol,
    exp,
    over,
    sequence,
    sigmoid,
    total,
)
from workings.explain.notation import Notation
from workings.explain.steps import Cell, Formula, Note, Omitted, Place, Rule, Step, Table, premise
from workings.explain.values import show, show_with_decimal
from workings.teaching.kinds.mistakes import Changes, formulas_of, reworked
from workings.teaching.kinds.softmax_parts import (
    loss_in_words,
    loss_mistakes,
    power_formula,
    power_heading,
    power_of,
    require_workable,
    softmax_in_words,
    softmax_mistakes,
)
from workings.teaching.kinds.vector_fields import (
    coordinates,
    nonzero,
    similar,
)
from workings.teaching.problems.problem import (
    Misconception,
    Number,
    Problem,
    Solution,
    Vector,
    about,
    floats,
)
from workings.teaching.problems.unreduced import as_shown

_NEAR_ZERO = 0.3
_CLASSES_SHOWN, _MOST_CLASSES = 20, 10_000


class LogisticStep(Problem):
    """Take one gradient step of logistic regression on one example, with no penalty."""

    asks = ("score", "probability", "loss", "weights", "bias")
    worth = 5
    uses = ("log_base",)
    weights: Vector = about("before the step", max_length=200)
    bias: Number = about("before the step", Fraction(0))
    x: Vector = about("the features")
    y: Annotated[int, Field(ge=0, le=1)] = about("the label, 0 or 1")
    rate: Number = about("of learning")

    def solve(self) -> Solution:
        if len(self.x) != len(self.weights):
            raise UsageError("x, weights: their lengths differ", "Give a weight for each feature.")
        base = None if self.conventions.log_base == "e" else self.conventions.log_base
        example = logistic_working.Example(self.x, self.y)
        step = logistic_working.step(self.weights, self.bias, example, self.rate, base)
        answer = f"The probability of 1 is {show(step.probability.value)}. The weights become "
        answer += f"{Notation().write(sequence(step.weights))}, and the bias {show(step.bias.value)}."
        conclusion = {name: getattr(step, name) for name in self.asks}
        return Solution(conclusion, step.steps, answer=answer)

    def statement(self) -> list[Step]:
        return [
            Note(
                f"A logistic regression classifier has the weights w = {coordinates(self.weights)} and the bias "
                f"b = {show(self.bias)}. It predicts P(y = 1 | x) = σ(z), where z = w · x + b."
            ),
            Rule("σ(z)", 1 / (1 + exp(-Symbol("z")))),
            Note(
                f"It is shown the example x = {coordinates(self.x)}, whose label is y = {self.y}. Take one step of "
                f"gradient descent on the loss −ln P(y = {self.y} | x), for both the weights and the bias, with the "
                f"learning rate {show(self.rate)} and no regularisation."
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        loss = loss_in_words(self.conventions.logarithm("e"), f"y = {self.y} | x")
        return {
            "score": "The score z before the step",
            "probability": "P(y = 1 | x) before the step",
            "loss": f"The cross-entropy before the step, {loss}",
            "weights": "The weights w after the step, in order",
            "bias": "The bias b after the step",
        }[name]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        formulas = formulas_of(solution)
        z, p, error, loss = (formulas[name] for name in ("z", "p", "error", "loss"))
        mistakes: dict[str, Changes] = {
            "You left the bias out of z.": {z.name: z.value - self.bias},
            "You found σ(−z), which is P(y = 0 | x), in place of σ(z).": {p.name: sigmoid(-z)},
            "You stepped up the gradient. Gradient descent subtracts it.": {error.name: -error.value},
            **loss_mistakes(loss, self.conventions.logarithm("e")),
        }
        if self.rate:
            mistakes["You left out the learning rate."] = {error.name: error.value / self.rate}
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        [weights], [x] = similar([self.weights], random), similar([self.x], random)
        return {"weights": weights, "x": x}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """No parameter ends near 0, where rounding would decide the mark."""
        while True:
            *weights, bias = (ExactDecimal(halves, 2) for halves in nonzero(random, 3, largest=4))
            x, y, rate = random.sample(range(1, 4), 2), random.randint(0, 1), ExactDecimal(random.choice((2, 5)), 10)
            z = sum(map(operator.mul, weights, x)) + bias
            moved = np.array(floats([*weights, bias])) + rate * (y - sigmoid(z).value) * np.array([*x, 1])
            if 0 < abs(z) <= 2 and abs(moved).min() > _NEAR_ZERO:
                return {"weights": weights, "bias": bias, "x": x, "y": y, "rate": rate}


class Softmax(Problem):
    """Turn the scores into probabilities, and find the cross-entropy of the right class."""

    asks = ("probabilities", "cross_entropy")
    uses = ("log_base", "reduce_fractions")
    scores: list[Number] = about("one for each class", [])
    classes: Annotated[int, Field(ge=1, le=_MOST_CLASSES)] | None = about(
        "in place of scores: so many, all alike", None
    )
    right: Annotated[int, Field(ge=1)] = about("the right class, from 1", 1)
    base: Number | None = about("stands in for e in the powers; the logarithm has log_base", None)

    def solve(self) -> Solution:
        scores = self.scores or [Fraction(0)] * (self.classes or 0)
        if not scores or self.classes not in (None, len(scores)):
            raise UsageError("scores, classes: one of them is needed", "Give the scores, or the number of classes.")
        require_range(1, len(scores), right=self.right)
        require_workable(scores, self.base)
        [found] = softmax(np.array([floats(scores)]) * math.log(self.base or math.e)).tolist()
        is_exact = not any(scores) or (self.base is not None and all(score.denominator == 1 for score in scores))
        given = [premise(f"score({number})", score) for number, score in enumerate(scores, 1)]
        base = None if self.base is None else premise("base", self.base)
        powers = [power_formula(str(number), base, score) for number, score in enumerate(given, 1)]
        normaliser = Formula("Z", total(powers))
        chances = [
            Formula(f"P({number})", power / normaliser, None if is_exact else chance)
            for number, (power, chance) in enumerate(zip(powers, found, strict=True), 1)
        ]
        held = [
            Formula(f"{exact.name} in a classifier", exact, chance)
            for exact, chance in zip(chances, found, strict=True)
        ]
        right = chances[self.right - 1]
        loss = Formula("cross-entropy", -self.conventions.logarithm("e")(right))

        places = [*range(len(scores))][:_CLASSES_SHOWN] if self.scores else []
        if self.right - 1 not in places:
            places.append(self.right - 1)
        rest = sorted(set(range(len(scores))) - set(places))
        rows: list[list[Cell]] = [
            [str(n + 1), given[n], powers[n].as_operand(), chances[n].as_operand()] for n in places
        ]
        power = power_of(base, Symbol("score(class)"))
        steps: list[Step] = [
            Rule("P(class)", power / Symbol("Z")),
            Rule("Z", over("sum", "classes", power)),
            Omitted("", [base] if base else []),
            Table("", ("class", "score", "power", "probability"), rows, [(places.index(self.right - 1), 3)]),
            Omitted(
                f"The other {len(rest):,} classes are not shown." if rest else "",
                [of[n] for n in rest for of in (given, powers, chances)],
            ),
            *(powers[n] for n in places),
            normaliser,
            *(chances[n] for n in places),
            loss,
            Omitted("", held if is_exact else []),
        ]
        share = show_with_decimal(as_shown(right, steps, self.conventions).value)
        answer = f"Class {self.right} has the probability {share}, "
        answer += f"so the cross-entropy is {show(loss.value)}."
        if not self.scores:
            return Solution({"cross_entropy": loss}, steps, answer=answer)
        cells: list[list[Cell]] = [[str(n + 1), powers[n], chances[n]] for n in places]
        table = Table("The softmax", ("class", power_heading(self.base), "probability"), cells)
        return Solution({"probabilities": chances, "cross_entropy": loss}, steps, table, answer=answer)

    def usual_asks(self) -> Sequence[str]:
        """Of many classes, only those in the table."""
        return self.asks if len(self.scores) <= _CLASSES_SHOWN else ("cross_entropy",)

    def statement(self) -> list[Step]:
        if not self.scores:
            return [Note(f"A softmax classifier gives the same score to each of {self.classes:,} classes.")]
        rows: list[list[Cell]] = [[str(number), score] for number, score in enumerate(self.scores, 1)]
        return [
            Note(f"A classifier gives these scores to an example that belongs to class {self.right}."),
            Table("Scores", ("class", "score"), rows),
            Note(softmax_in_words(self.base, "class")),
        ]

    def label(self, name: str, key: Any = "") -> str:
        if name == "probabilities":
            return "The probability of each class, in order"
        event = f"class {self.right}" if self.scores else "true class"
        return f"The cross-entropy loss, {loss_in_words(self.conventions.logarithm('e'), event)}"

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"Class {show(table.rows[row][0])}: {table.columns[column]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        formulas = formulas_of(solution)
        mistakes = loss_mistakes(formulas["cross-entropy"], self.conventions.logarithm("e"))
        if self.scores:
            numbers = range(1, len(self.scores) + 1)
            powers, scores = ([formulas[f"{name}({n})"] for n in numbers] for name in ("power", "score"))
            mistakes |= softmax_mistakes(powers, scores, self.base)
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        if self.scores:
            return {"scores": similar([self.scores], random)[0]}
        classes = self.classes or 1
        return {"classes": random.randint(max(classes // 2, self.right, 2), min(2 * classes + 4, _MOST_CLASSES))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The true class is not the likeliest: the logarithm of a probability near 1 would magnify its rounding."""
        scores = [ExactDecimal(halves, 2) for halves in random.sample([-4, -3, -2, -1, 1, 2, 3, 4, 5, 6], 3)]
        right = random.choice([number for number, score in enumerate(scores, 1) if score < max(scores)])
        return {"scores": scores, "right": right}
