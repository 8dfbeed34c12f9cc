"""Numbers and users' text, made fit to show."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

Value = str | int | float | Fraction | None

# Controls move a terminal's cursor, direction overrides reorder what follows, and surrogates cannot be written at all.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Quoted(str):
    """A piece of the user's text, such as a token, whose spaces a renderer must make visible."""

    __slots__ = ()


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def show(value: Any) -> str:
    """One line of text that is safe on a terminal. Fractions stay exact; floats get six significant digits."""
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
            return f"{int(value):,}"
        case Fraction():
            return str(value)
        case Real() if math.isinf(value):
            return "∞" if float(value) > 0 else "-∞"
        case Real():
            return f"{float(value):,.0f}" if 1e6 <= abs(float(value)) < 1e15 else f"{float(value) + 0.0:.6g}"
        case Mapping():
            return "; ".join(f"{show(key)}: {show(item)}" for key, item in value.items()) or "–"
    return "; ".join(map(show, value)) or "–"


def is_number(value: Value) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def jsonable(value: Any) -> Any:
    """Plain JSON data, in which infinities and exact fractions are strings."""
    match value:
        case str() | bool() | None:
            return value
        case Integral():
            return int(value)
        case Fraction():
            return str(value)
        case Real():
            return float(value) if math.isfinite(value) else str(float(value))
        case Mapping():
            return {str(key): jsonable(item) for key, item in value.items()}
    if hasattr(value, "to_json"):
        return jsonable(value.to_json())
    if hasattr(value, "_asdict"):
        return jsonable(value._asdict())
    return [jsonable(item) for item in value]


def quote(text: str, limit: int = 60) -> str:
    """A text in quotation marks for a title or a message, shortened if it is long."""
    return f"“{printable(text[:limit])}{'…' if len(text) > limit else ''}”"


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that opens like a formula. An apostrophe in front keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
