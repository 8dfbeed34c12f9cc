"""Settings that are read as they were written, so that 0.1 is one tenth in exact arithmetic."""

import math
import re
import sys
from collections.abc import Callable
from decimal import Context, Inexact
from fractions import Fraction
from typing import Any, Self

from workings.core.errors import UsageError, require_range

Number = int | float | Fraction | str


def _in_decimals(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        result = operation(*operands)
        return ExactDecimal(result) if isinstance(result, Fraction) else result

    return method


class ExactDecimal(Fraction):
    """A Fraction that was written as a decimal. It is shown as one, and so is all that is calculated from it."""

    __slots__ = ()

    __add__, __radd__ = _in_decimals(Fraction.__add__), _in_decimals(Fraction.__radd__)
    __sub__, __rsub__ = _in_decimals(Fraction.__sub__), _in_decimals(Fraction.__rsub__)
    __mul__, __rmul__ = _in_decimals(Fraction.__mul__), _in_decimals(Fraction.__rmul__)
    __truediv__, __rtruediv__ = _in_decimals(Fraction.__truediv__), _in_decimals(Fraction.__rtruediv__)
    __pow__ = _in_decimals(Fraction.__pow__)
    __neg__, __abs__ = _in_decimals(Fraction.__neg__), _in_decimals(Fraction.__abs__)


class Unreduced(Fraction):
    """A Fraction that is shown in the `terms` that it was typed in, or that its formula left it in, such as 2/4."""

    __slots__ = ("terms",)
    terms: tuple[int, int]

    def __new__(cls, top: int, bottom: int) -> Self:
        number = super().__new__(cls, top, bottom)
        number.terms = top, bottom
        return number

    def __str__(self) -> str:
        return str(self.terms[0]) if self.terms[1] == 1 else f"{self.terms[0]}/{self.terms[1]}"

    def __reduce__(self) -> tuple[type, tuple[int, int]]:
        return type(self), self.terms


def in_typed_terms(number: Fraction, text: str) -> Fraction:
    """So that `8/10` is not restated as 4/5."""
    top, _, bottom = text.partition("/")
    return Unreduced(int(top), int(bottom)) if bottom and int(bottom) != number.denominator else number


def parse_number(text: str) -> Fraction | None:
    """`3`, `0.25`, `0,25`, `1e-4` or `1/4`."""
    if not re.fullmatch(r"[-+]?(\d{1,400}/0*[1-9]\d{0,400}|(\d{1,400}[.,]?|[.,]\d)\d{0,400}([eE][-+]?\d{1,3})?)", text):
        return None
    is_decimal = re.search(r"[.,]\d|[eE]-", text)
    return (ExactDecimal if is_decimal else Fraction)(text.replace(",", "."))


def as_written(value: Number, name: str, low: float, high: float = float("inf")) -> Fraction:
    number = value if isinstance(value, Fraction) else parse_number(str(value).strip())
    if number is None:
        raise UsageError(f"{name} cannot be {value!r}", "Give a number such as 0.5 or 1/3.")
    if not low <= number <= high:
        require_range(low, high, **{name: float(number)})
    return number


def as_setting(number: Fraction) -> int | float | str:
    """For a model's card: a plain number where that is exact."""
    if number.denominator == 1:
        return int(number)
    return float(number) if Fraction(str(float(number))) == number else str(Fraction(number))


def exact_text(number: Fraction) -> str:
    """For a model's file. A decimal stays one, if it ends."""
    if isinstance(number, ExactDecimal):
        digits = Context(prec=number.numerator.bit_length() + number.denominator.bit_length())
        decimal = digits.divide(number.numerator, number.denominator)
        if not digits.flags[Inexact]:
            return f"{decimal:f}"
    return str(number)


def number_of(text: str) -> Fraction:
    """The number that `exact_text` wrote, in the form that it was given in."""
    return ExactDecimal(text) if "." in text else Fraction(text)


def log10(number: float | Fraction) -> float:
    """Also of zero, and of a fraction that is too small for a float."""
    if not number:
        return -math.inf
    if isinstance(number, Fraction) and number < sys.float_info.min:
        return math.log10(number.numerator) - math.log10(number.denominator)
    return math.log10(number)
