"""Fractions as their formulas leave them, before any cancelling."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from workings.core.exact import ExactDecimal, Unreduced
from workings.explain.expression import Expression, Operation, Reference
from workings.explain.steps import Formula, Step, expressions_in
from workings.teaching.problems.conventions import Conventions

Terms = tuple[int, int]  # a numerator and a denominator


class Unreducer:
    """Rewrites a formula or a reference of these steps. A reference takes the form of the formula that it names."""

    def __init__(self, steps: Sequence[Step]) -> None:
        formulas = (item for item in expressions_in(steps) if isinstance(item, Formula))
        self._pending = {formula.as_operand(): formula for formula in formulas}
        self._done: dict[Reference, Formula] = {}

    def __call__(self, item: Expression) -> Expression:
        match item:
            case Formula(expression=Expression() as expression):
                expression = self(expression)
                return replace(item, expression=expression, value=_as_left_by(expression, item.value))
            case Reference():
                # A formula is pending only once, so equations that refer to each other come to an end.
                if formula := self._pending.pop(item, None):
                    self._done[item] = self(formula)  # type: ignore[assignment]
                return self._done[item].as_operand() if item in self._done else item
            case Operation():
                return replace(item, operands=tuple(map(self, item.operands)))
        return item


def as_shown(item: Expression, steps: Sequence[Step], conventions: Conventions) -> Expression:
    """In the form that it will have among these steps, for a sentence or a heading that quotes it."""
    return item if conventions.reduce_fractions else Unreducer(steps)(item)


def _as_left_by(expression: Expression, value: Any) -> Any:
    terms = _terms(expression) if isinstance(value, int | Fraction) and expression.value == value else None
    return value if terms is None or terms[1] <= 0 else Unreduced(*terms)


def _terms(expression: Expression) -> Terms | None:
    """None if it is in decimals, or is more than arithmetic."""
    value = expression.value
    if not isinstance(value, int | Fraction) or isinstance(value, ExactDecimal):
        return None
    if not isinstance(expression, Operation):
        return getattr(value, "terms", (value.numerator, value.denominator))
    name = expression.operator.name
    if name in ("min", "max"):
        return _terms(next(operand for operand in expression.operands if operand.value == value))
    operands = [terms for operand in expression.operands if (terms := _terms(operand))]
    if name not in ("add", "subtract", "multiply", "divide") or len(operands) < len(expression.operands):
        return None
    return functools.reduce(functools.partial(_combined, name), operands)


def _combined(operation: str, left: Terms, right: Terms) -> Terms:
    """A denominator that both have is kept in a sum, and cancels in a quotient."""
    (a, b), (c, d) = left, right
    if operation == "multiply":
        return a * c, b * d
    if operation == "divide":
        return (a, c) if b == d else (a * d, b * c)
    c = c if operation == "add" else -c
    return (a + c, b) if b == d else (a * d + c * b, b * d)
