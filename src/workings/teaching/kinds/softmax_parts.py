"""What the kinds with a softmax or a cross-entropy share: its powers, its limits, its words and its mistakes."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from workings.core.errors import UsageError, require_range
from workings.explain.expression import (
    Expression,
    Given,
    Operator,
    Symbol,
    exp,
    ln,
    log2,
    log10,
    total,
)
from workings.explain.notation import plain
from workings.explain.steps import Formula, Step, Table
from workings.explain.values import show
from workings.teaching.kinds.mistakes import Changes, in_other_bases

_LARGEST_EXPONENT, _MOST_DIGITS = 700, 20_000
_UNITS = {
    ln: "in nats",
    log2: "in bits",
    log10: "with the logarithm to base 10",
}


def require_workable(scores: Sequence[Any], base: Fraction | None) -> None:
    require_range(0.001, 100, base=None if base is None else float(base))
    if base and len(str(base.denominator)) * sum(map(abs, scores)) > _MOST_DIGITS:
        raise UsageError("base: its exact powers have too many digits", "Give fewer or smaller scores, or no base.")
    # Powers between 1e-150 and 1e150 leave no share that a float would round to zero.
    largest = int(150 / max(abs(math.log10(base or math.e)), 0.3))
    if any(abs(score) > largest for score in scores):
        raise UsageError("a score's power is too large or too small", f"Keep the scores within ±{largest}.")


def power_of(base: Any, score: Expression) -> Expression:
    return exp(score) if base is None else base**score


def power_formula(name: str, base: Formula | None, score: Formula) -> Formula:
    """exp(0) would be a float, and so would the shares of scores that are all 0."""
    return Formula(f"power({name})", power_of(base, score), None if score.value else 1)


def shares_of(name: str, weights: dict[str, Formula], found: Any) -> tuple[list[Formula], list[Step]]:
    """Each weight's share of their total. Exact shares stay exact, and the model's floats are held to them."""
    whole = Formula("total", total(weights.values()))
    held = [
        Formula(f"{name}({label})", weight / whole, value)
        for (label, weight), value in zip(weights.items(), found, strict=True)
    ]
    if isinstance(whole.value, float):
        return held, [whole, *held]
    exact = [Formula(share.name, share.expression) for share in held]
    in_floats = Table("", (), [["As the model finds them, in floats:", *held]], has_lines=False)
    return exact, [whole, *exact, in_floats]


def power_heading(base: Fraction | None) -> str:
    return plain(power_of(None if base is None else Given(base), Symbol("score")))


def softmax_in_words(base: Fraction | None, each: str) -> str:
    """`each` is what gets a probability."""
    power = power_heading(base)
    rule = f"the probability of a {each} is its {power}, divided by the sum of {power} over every {each}."
    if base is None:
        return f"Under the softmax, {rule}"
    return f"This softmax takes powers of {show(base)} in place of powers of e: {rule}"


def loss_in_words(logarithm: Operator, event: str) -> str:
    return f"−{logarithm.name} P({event}), {_UNITS[logarithm]}"


def softmax_mistakes(powers: Sequence[Formula], scores: Sequence[Formula], base: Fraction | None) -> dict[str, Changes]:
    pairs = list(zip(powers, scores, strict=True))
    mistakes: dict[str, Changes] = {}
    if sum(score.value for score in scores):
        remark = "You took each score's share of the scores. The softmax takes shares of their powers."
        mistakes[remark] = {power.name: score for power, score in pairs}
    if base is not None and max(abs(score.value) for score in scores) < _LARGEST_EXPONENT:
        remark = f"You took powers of e, but the question has powers of {show(base)}."
        mistakes[remark] = {power.name: exp(score) for power, score in pairs}
    return mistakes


def loss_mistakes(loss: Formula, logarithm: Operator) -> dict[str, Changes]:
    unsigned = {"You left out the minus sign: a cross-entropy is never negative.": {loss.name: -loss.value}}
    return in_other_bases([loss], logarithm) | unsigned
