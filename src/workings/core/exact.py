"""Settings that are read as they were written, so that 0.1 is one tenth in exact arithmetic."""

import re
from fractions import Fraction

from workings.core.errors import UsageError, require_range

Number = int | float | Fraction | str


def parse_number(text: str) -> Fraction | None:
    """`3`, `0.25`, `0,25`, `1e-4` or `1/4`."""
    if not re.fullmatch(r"[-+]?(\d{1,400}/0*[1-9]\d{0,400}|(\d{1,400}[.,]?|[.,]\d)\d{0,400}([eE][-+]?\d{1,3})?)", text):
        return None
    return Fraction(text.replace(",", "."))


def as_written(value: Number, name: str, low: float, high: float = float("inf")) -> Fraction:
    number = parse_number(str(value).strip())
    if number is None:
        raise UsageError(f"{name} cannot be {value!r}", "Give a number such as 0.5 or 1/3.")
    if not low <= number <= high:
        require_range(low, high, **{name: float(number)})
    return number


def as_setting(number: Fraction) -> int | float | str:
    """For a model's card: a plain number where that is exact."""
    if number.denominator == 1:
        return int(number)
    return float(number) if Fraction(str(float(number))) == number else str(number)
