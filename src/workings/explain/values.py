"""Numbers and users' text, made fit to show."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Context, Inexact
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

from workings.core.exact import ExactDecimal, Unreduced

Value = str | int | float | Fraction | None

# Past these, nobody reads the digits.
_MOST_DIGITS, _MOST_DIGITS_OF_A_FRACTION = 18, 9

# Controls move a terminal's cursor, direction overrides reorder what follows, and surrogates cannot be written at all.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Quoted(str):
    """A piece of the user's text, such as a token, whose spaces a renderer must make visible."""

    __slots__ = ()


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def show(value: Any) -> str:
    """One line of text that is safe on a terminal. A number keeps its form, and a float gets six significant digits."""
    match value:
        case Quoted():
            return printable(value).replace(" ", "␣")
        case str():
            return printable(value)
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case Integral():
            return f"{int(value):,}" if abs(int(value)) < 10**_MOST_DIGITS else _decimal(Fraction(int(value)))
        case Fraction():
            return _fraction(value)
        case Real() if math.isinf(value):
            return "∞" if float(value) > 0 else "-∞"
        case Real():
            return f"{float(value):,.0f}" if 1e6 <= abs(float(value)) < 1e15 else f"{float(value) + 0.0:.6g}"
        case Mapping():
            return "; ".join(f"{show(key)}: {show(item)}" for key, item in value.items()) or "–"
    return "; ".join(map(show, value)) or "–"


def _fraction(value: Fraction) -> str:
    if isinstance(value, Unreduced):
        top, bottom = value.terms
    else:
        top, bottom = value.numerator, value.denominator
    if bottom == 1:
        return show(top)
    is_too_long = max(abs(top), bottom) >= 10**_MOST_DIGITS_OF_A_FRACTION
    return _decimal(value) if isinstance(value, ExactDecimal) or is_too_long else f"{top}/{bottom}"


def _decimal(value: Fraction) -> str:
    """In full if it ends soon, and otherwise to six digits. It may be too large or too small for a float."""
    context = Context(prec=_MOST_DIGITS_OF_A_FRACTION)
    decimal = context.divide(value.numerator, value.denominator)
    if context.flags[Inexact]:
        if 1e-4 <= abs(value) < 1e300:
            return show(float(value))
        decimal = Context(prec=6).plus(decimal)
    decimal = decimal.normalize()
    return f"{decimal:f}" if -8 < decimal.adjusted() < _MOST_DIGITS else f"{decimal:e}"


def decimal_beside(value: Any) -> ExactDecimal | None:
    """That of a number which is shown as a fraction."""
    return ExactDecimal(value) if isinstance(value, Fraction) and "/" in show(value) else None


def show_with_decimal(value: Any) -> str:
    decimal = decimal_beside(value)
    return show(value) if decimal is None else f"{show(value)} ({show(decimal)})"


class NumberParts(NamedTuple):
    """For a notation that builds fractions up and raises exponents. A part that is absent is empty."""

    is_negative: bool
    digits: str
    denominator: str
    exponent: str


def number_parts(value: Any) -> NumberParts:
    text = show(value)
    numerator, _, denominator = text.removeprefix("-").partition("/")
    digits, _, exponent = numerator.partition("e")
    return NumberParts(text.startswith("-"), digits, denominator, exponent and str(int(exponent)))


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def as_plain_data(value: Any, number: Callable[[Any], Any] = lambda number: number) -> Any:
    """A result as dicts, lists, texts and numbers. `number` converts each float and Fraction."""
    match value:
        case str() | bool() | None:
            return value
        case Integral():
            return int(value)
        case Real():
            return number(value)
        case Mapping():
            return {str(key): as_plain_data(item, number) for key, item in value.items()}
    if hasattr(value, "to_json"):
        return as_plain_data(value.to_json(), number)
    if hasattr(value, "_asdict"):
        return as_plain_data(value._asdict(), number)
    return [as_plain_data(item, number) for item in value]


def jsonable(value: Any) -> Any:
    """Plain JSON data, in which infinities and exact fractions are strings."""
    return as_plain_data(value, _json_number)


def _json_number(number: Any) -> float | str:
    if isinstance(number, Fraction):
        return str(number)
    return float(number) if math.isfinite(number) else str(float(number))


def first_few(items: Sequence[Any], most: int) -> list[Any]:
    """With an ellipsis in place of the rest."""
    return [*items[:most], "…"] if len(items) > most else list(items)


def quote(text: str, limit: int = 60) -> str:
    """A text in quotation marks for a title or a message, shortened if it is long."""
    return f"“{printable(text[:limit])}{'…' if len(text) > limit else ''}”"


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that opens like a formula. An apostrophe in front keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
