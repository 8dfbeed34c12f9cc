"""Expressions over a model's own numbers. One value serves both the check and every renderer.

They are written with Python's operators, on the leaves and functions here:

>>> from workings.explain.notation import plain
>>> cell = least(Given(21) + 7, Given(18) + 5) + 6
>>> plain(cell), cell.value
('min(21 + 7, 18 + 5) + 6', 29)

A term that changes nothing is left out as the expression is built: a bare `+ 0`, `× 1`, `/ 1` or `^ 1`, and an added
`0 × x` or `log(1)`. A count that happens to be 0 or 1 still tells the reader something, and stays if it is `Given`.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from workings.explain import arithmetic

_meter: ContextVar[Callable[[list[Any]], None] | None] = ContextVar("meter", default=None)


@contextmanager
def metered(meter: Callable[[list[Any]], None]) -> Iterator[None]:
    """It is given the operands' values before each operation, and may raise to stop a working that grows too large."""
    token = _meter.set(meter)
    try:
        yield
    finally:
        _meter.reset(token)


class Expression:
    """Anything with a `value`: a number, a text, or a tuple of either."""

    value: Any
    __array_ufunc__ = None  # or a NumPy number on the left would make an array of it

    def as_operand(self) -> "Expression":
        return self

    def __add__(self, other: Any) -> "Expression":
        return total([*_spread(self, ADD), other])

    def __radd__(self, other: Any) -> "Expression":
        return total([other, self])

    def __sub__(self, other: Any) -> "Expression":
        return self.as_operand() if _adds_nothing(other) else SUBTRACT(self, other)

    def __rsub__(self, other: Any) -> "Expression":
        return -self if _adds_nothing(other) else SUBTRACT(other, self)

    def __mul__(self, other: Any) -> "Expression":
        return product([*_spread(self, MULTIPLY), other])

    def __rmul__(self, other: Any) -> "Expression":
        return product([other, self])

    def __truediv__(self, other: Any) -> "Expression":
        return self.as_operand() if _is_bare(other, 1) else DIVIDE(self, other)

    def __rtruediv__(self, other: Any) -> "Expression":
        return DIVIDE(other, self)

    def __pow__(self, other: Any) -> "Expression":
        return self.as_operand() if _is_bare(other, 1) else POWER(self, other)

    def __rpow__(self, other: Any) -> "Expression":
        return POWER(other, self)

    def __neg__(self) -> "Expression":
        return NEGATE(self)


@dataclass(frozen=True)
class Given(Expression):
    """A value that no step calculates: a count, a weight, a setting. A `name` stands in for one too long to print."""

    value: Any
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", arithmetic.native(self.value))


@dataclass(frozen=True)
class Reference(Expression):
    """The value of the formula or cell of this name. The check looks that one up."""

    name: str
    value: Any


@dataclass(frozen=True)
class Symbol(Expression):
    """A variable in a rule, such as `δ(t − 1, i)`. It has no value, and nor has what contains it."""

    name: str
    value: None = None


@dataclass(frozen=True)
class Operator:
    """A function of values. One that the notations do not know is written `name(a, b)`, so a family can add its own."""

    name: str
    apply: Callable[..., Any]

    def __call__(self, *operands: Any) -> "Operation":
        parts = tuple(map(lift, operands))
        values = [part.value for part in parts]
        if meter := _meter.get():
            meter(values)
        is_symbolic = any(value is None for value in values)
        return Operation(self, parts, None if is_symbolic else self.apply(*values))


@dataclass(frozen=True)
class Operation(Expression):
    operator: Operator
    operands: tuple[Expression, ...]
    value: Any


ADD = Operator("add", arithmetic.add)
SUBTRACT = Operator("subtract", arithmetic.subtract)
MULTIPLY = Operator("multiply", arithmetic.multiply)
DIVIDE = Operator("divide", arithmetic.divide)
POWER = Operator("power", arithmetic.power)
NEGATE = Operator("negate", arithmetic.negate)
MIN = Operator("min", arithmetic.least)
MAX = Operator("max", arithmetic.most)
ARGMIN = Operator("argmin", arithmetic.label_of_least)
ARGMAX = Operator("argmax", arithmetic.label_of_most)
OPTION = Operator("option", arithmetic.sequence)
IF_ALL = Operator("if all", arithmetic.if_all)
SEQUENCE = Operator("sequence", arithmetic.sequence)

ln = Operator("ln", arithmetic.ln)
log2 = Operator("log2", arithmetic.log2)
log10 = Operator("log10", arithmetic.log10)
exp = Operator("exp", arithmetic.exp)
sqrt = Operator("sqrt", arithmetic.sqrt)
sigmoid = Operator("σ", arithmetic.sigmoid)
tanh = Operator("tanh", math.tanh)
dot = Operator("dot", arithmetic.dot)
norm = Operator("norm", arithmetic.norm)
length = Operator("length", len)
below = Operator("below", operator.lt)
at_least = Operator("at least", operator.ge)

LOGARITHMS = (ln, log2, log10)


def lift(item: Any) -> Expression:
    """An operand from a bare value, an expression or a formula."""
    return item.as_operand() if isinstance(item, Expression) else Given(item)


def total(terms: Iterable[Any]) -> Expression:
    kept = [lift(term) for term in terms if not _adds_nothing(term)] or [Given(0)]
    return kept[0] if len(kept) == 1 else ADD(*kept)


def product(factors: Iterable[Any]) -> Expression:
    kept = [lift(factor) for factor in factors if not _is_bare(factor, 1)] or [Given(1)]
    return kept[0] if len(kept) == 1 else MULTIPLY(*kept)


def least(*candidates: Any) -> Expression:
    return lift(candidates[0]) if len(candidates) == 1 else MIN(*candidates)


def most(*candidates: Any) -> Expression:
    return lift(candidates[0]) if len(candidates) == 1 else MAX(*candidates)


def argmin(scores: Mapping[Any, Any]) -> Operation:
    """The label with the lowest score. A formula may name any of those that tie."""
    return ARGMIN(*(OPTION(label, score) for label, score in scores.items()))


def argmax(scores: Mapping[Any, Any]) -> Operation:
    """The label with the highest score. A formula may name any of those that tie."""
    return ARGMAX(*(OPTION(label, score) for label, score in scores.items()))


def sequence(items: Iterable[Any]) -> Operation:
    """A vector, a path or a row of tokens, from its items."""
    return SEQUENCE(*items)


def if_all(conditions: Iterable[Any], then: Any, otherwise: Any) -> Operation:
    return IF_ALL(then, otherwise, *conditions)


def over(name: Literal["min", "max", "sum"], variable: str, body: Expression) -> Operation:
    """For a rule: the least, the most or the sum of the body, as the variable ranges."""
    return Operation(Operator(f"{name} over", arithmetic.sequence), (Symbol(variable), body), None)


def parts_of(expression: Expression) -> Iterator[Expression]:
    """Itself and all below it."""
    yield expression
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from parts_of(operand)


def _spread(expression: Expression, chained: Operator) -> tuple[Expression, ...]:
    """So that `a + b + c` is one sum of three terms."""
    is_chain = isinstance(expression, Operation) and expression.operator == chained
    return expression.operands if isinstance(expression, Operation) and is_chain else (expression,)


def _is_bare(item: Any, number: int) -> bool:
    return isinstance(item, Real) and item == number


def _adds_nothing(term: Any) -> bool:
    if isinstance(term, Operation):
        return term.operator in (MULTIPLY, *LOGARITHMS) and _is_bare(term.value, 0)
    return _is_bare(term, 0)
