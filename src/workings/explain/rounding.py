"""How far a kernel's float may lie from the same expression worked out in Python.

Rounding error is relative to the terms of a sum, not to the sum: 1000.1 − 1000 is no more precise than 1000.1. So the
room given to an expression is its precision times its `scale`, the size that it would have if nothing cancelled.
"""

import math
import sys
from numbers import Rational, Real
from typing import Any

from workings.explain import arithmetic
from workings.explain.expression import ARGMAX, ARGMIN, Expression, Operation
from workings.explain.values import is_number

# A few hundred roundings of a float of 64 bits, and a few dozen of one of 32.
DOUBLE, SINGLE = 1e-12, 4e-6


def scale(expression: Expression) -> float:
    own = size(expression.value)
    if not isinstance(expression, Operation):
        return own
    operands = expression.operands
    scales = [scale(operand) for operand in operands]
    match expression.operator.name:
        case "add" | "subtract" | "negate" | "sequence" | "option":
            return sum(scales)
        case "multiply":
            return math.prod(scales)
        case "divide":
            bottom = size(operands[1].value)
            return (scales[0] + own * scales[1]) / bottom if bottom else own
        case "dot":
            return float(sum(map(abs, arithmetic.multiply(operands[0].value, operands[1].value))))
        case "ln" | "log2" | "log10":
            argument = size(operands[0].value)
            return own + (scales[0] / argument if argument else 0)
        case "exp" | "σ":
            return own * (1 + scales[0])
        case "power":
            base = size(operands[0].value)
            return own * (1 + scales[1] * (1 + abs(math.log(base)))) if base else own
        case "tanh":
            return scales[0]
        case "min" | "max" | "argmin" | "argmax":
            return _scale_of_best(expression, scales)
    return own


def _scale_of_best(choice: Operation, scales: list[float]) -> float:
    """A loser that is far behind has no part in the error."""
    is_labelled = choice.operator in (ARGMIN, ARGMAX)
    scores = [operand.value[1] if is_labelled else operand.value for operand in choice.operands]
    best = min(scores) if choice.operator.name.endswith("min") else max(scores)
    return scales[scores.index(best)]


def size(value: Any) -> float:
    """The largest finite magnitude in a value."""
    if isinstance(value, tuple):
        return max(map(size, value), default=0.0)
    return float(abs(value)) if is_number(value) and abs(value) <= sys.float_info.max else 0.0


def are_close(first: Any, second: Any, room: float) -> bool:
    """Two exact numbers, like two texts, must be equal."""
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(are_close(a, b, room) for a, b in zip(first, second, strict=True))
    if first == second:
        return True
    if not (isinstance(first, Real) and isinstance(second, Real)):
        return False
    if isinstance(first, Rational) and isinstance(second, Rational):
        return False
    return abs(float(first) - float(second)) <= room or (math.isnan(first) and math.isnan(second))


def can_give(expression: Expression, value: Any, precision: float) -> bool:
    """Whether this is the expression's value, up to rounding and to the breaking of ties."""
    if are_close(expression.value, value, 0):
        return True
    room = precision * scale(expression)
    if isinstance(expression, Operation) and expression.operator in (ARGMIN, ARGMAX):
        scores = dict(option.value for option in expression.operands)
        return value in scores and are_close(scores[value], scores[expression.value], room)
    return are_close(expression.value, value, room)
