"""What the operators of an expression do. It is plain Python, and shares nothing with the kernels that it checks.

Whole numbers and fractions stay exact, a tuple is a vector, and what has no finite answer is infinite or NaN.
"""

import functools
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from numbers import Rational
from typing import Any

_LARGEST_EXACT_EXPONENT = 10_000


def native(value: Any) -> Any:
    """NumPy's numbers as Python's, and arrays and lists as tuples."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(map(native, value)) if isinstance(value, list | tuple) else value


def _elementwise(function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    if isinstance(left, tuple) and isinstance(right, tuple):
        return tuple(_elementwise(function, a, b) for a, b in zip(left, right, strict=True))
    if isinstance(left, tuple):
        return tuple(_elementwise(function, a, right) for a in left)
    if isinstance(right, tuple):
        return tuple(_elementwise(function, left, b) for b in right)
    return function(left, right)


def add(*terms: Any) -> Any:
    return functools.reduce(functools.partial(_elementwise, operator.add), terms)


def subtract(left: Any, right: Any) -> Any:
    return _elementwise(operator.sub, left, right)


def multiply(*factors: Any) -> Any:
    return functools.reduce(functools.partial(_elementwise, operator.mul), factors)


def negate(value: Any) -> Any:
    return _elementwise(operator.mul, -1, value)


def divide(top: Any, bottom: Any) -> Any:
    return _elementwise(_quotient, top, bottom)


def _quotient(top: Any, bottom: Any) -> Any:
    if not bottom:
        return math.copysign(math.inf, top) if top else math.nan
    return Fraction(top, bottom) if isinstance(top, int) and isinstance(bottom, int) else top / bottom


def power(base: Any, exponent: Any) -> Any:
    is_whole = isinstance(exponent, Rational) and exponent.denominator == 1
    if not base and exponent < 0:
        return math.inf
    if isinstance(base, Rational) and is_whole and abs(exponent) <= _LARGEST_EXACT_EXPONENT:
        whole = int(exponent)
        return base**whole if whole >= 0 else _quotient(1, base**-whole)
    if isinstance(base, Fraction) and base > 0 and not float(base):
        return exp(ln(base) * exponent)
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


def _logarithm(function: Callable[[Any], float], number: Any) -> float:
    if not number > 0:
        return -math.inf if number == 0 else math.nan
    if isinstance(number, Fraction) and not 1e-300 < number < 1e300:
        return function(number.numerator) - function(number.denominator)
    return function(number)


def ln(number: Any) -> float:
    return _logarithm(math.log, number)


def log2(number: Any) -> float:
    return _logarithm(math.log2, number)


def log10(number: Any) -> float:
    return _logarithm(math.log10, number)


def exp(number: Any) -> float:
    try:
        return math.exp(number)
    except OverflowError:
        return math.inf


def sigmoid(number: Any) -> float:
    return 1 / (1 + exp(-number)) if number >= 0 else exp(number) / (1 + exp(number))


def sqrt(number: Any) -> Any:
    """Exact if the number is a square."""
    if number < 0:
        return math.nan
    if isinstance(number, Rational):
        top, bottom = math.isqrt(number.numerator), math.isqrt(number.denominator)
        if Fraction(top, bottom) ** 2 == number:
            return top if bottom == 1 else type(number)(top, bottom)  # type: ignore[call-arg]
    return math.sqrt(number)


def dot(left: tuple[Any, ...], right: tuple[Any, ...]) -> Any:
    return sum(multiply(left, right))


def norm(vector: tuple[Any, ...]) -> Any:
    return sqrt(dot(vector, vector))


def least(*candidates: Any) -> Any:
    return min(candidates)


def most(*candidates: Any) -> Any:
    return max(candidates)


def label_of_least(*options: tuple[Any, Any]) -> Any:
    return min(options, key=operator.itemgetter(1))[0]


def label_of_most(*options: tuple[Any, Any]) -> Any:
    return max(options, key=operator.itemgetter(1))[0]


def if_all(then: Any, otherwise: Any, *conditions: bool) -> Any:
    return then if all(conditions) else otherwise


def sequence(*items: Any) -> tuple[Any, ...]:
    return items
