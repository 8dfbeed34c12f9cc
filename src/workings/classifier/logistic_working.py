"""One gradient step of logistic regression, worked in full precision. The check holds it to the training kernel's."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workings.classifier.algorithms import logistic
from workings.classifier.heads import softmax
from workings.explain.expression import Expression, Given, Operator, Symbol, exp, ln, log2, log10, most, sigmoid, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula, Omitted, Rule, Step

# Beyond this score, a probability is so near to 1 that its distance from 1 is worked out by itself.
_SURE = 5


def _softplus(score: float) -> float:
    return float(np.logaddexp(0, float(score)))


_soft = Operator("softplus", _softplus)


class Example(NamedTuple):
    x: Sequence[Fraction]
    y: int


class Stepped(NamedTuple):
    steps: list[Step]
    score: Formula
    probability: Formula
    loss: Formula
    weights: list[Formula]
    bias: Formula


def step(weights: Sequence[Fraction], bias: Fraction, example: Example, rate: Fraction, base: int | None) -> Stepped:
    """`base` is that of the loss, if it is not e."""
    x, y = example
    terms = total([*(Given(weight) * Given(value) for weight, value in zip(weights, x, strict=True)), bias])
    z = Formula("z", terms)
    p = Formula("p", sigmoid(z), softmax(np.array([[float(z.value), 0]]))[0, 0])
    rules: list[Step] = [
        Rule("σ(z)", 1 / (1 + exp(-Symbol("z")))),
        Rule("new w", Symbol("w") + Symbol("rate") * Symbol("error") * Symbol("x"), "where the error is y − p"),
    ]
    if abs(z.value) <= _SURE:
        loss = Formula("loss", -{2: log2, 10: log10, None: ln}[base](p if y else 1 - p))
    else:
        rules.append(Rule("softplus(z)", ln(1 + exp(Symbol("z"))), "which is −ln σ(−z)"))
        nats = _soft(-z if y else z)
        loss = Formula("loss", nats / ln(base) if base else nats)
    error = Formula("error", sigmoid(-z) if y and z.value > _SURE else Given(y) - p)
    moved = [
        Formula(f"new w{number}", weight + Given(rate) * error * Given(value))
        for number, (weight, value) in enumerate(zip(weights, x, strict=True), 1)
    ]
    new_bias = Formula("new b", bias + Given(rate) * error)
    held = Omitted("", _as_in_training(terms, weights, bias, example, rate))
    return Stepped([*rules, z, p, loss, error, *moved, new_bias, held], z, p, loss, moved, new_bias)


def _as_in_training(
    z: Expression, weights: Sequence[Fraction], bias: Fraction, example: Example, rate: Fraction
) -> list[Formula]:
    """The same step by the kernel. Each formula has all its terms, as the kernel's rounding grows with them."""
    x, y = example
    found_loss, found, found_bias = logistic.one_step(
        list(map(float, weights)), float(bias), list(map(float, x)), y, float(rate)
    )
    against = -z if y else z
    loss = against + ln(1 + exp(-against)) if against.value > 0 else ln(1 + exp(against))
    error = Given(y) - sigmoid(most(z, logistic.LOWEST_EXPONENT) if z.value < logistic.LOWEST_EXPONENT else z)
    parameters = zip([*weights, bias], [*x, 1], [*found, found_bias], strict=True)
    return [
        Formula("loss in training", loss, found_loss, SINGLE),
        *(
            Formula(f"parameter {number} in training", old + rate * error * value, new, SINGLE)
            for number, (old, value, new) in enumerate(parameters, 1)
        ),
    ]
