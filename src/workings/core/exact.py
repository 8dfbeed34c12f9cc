"""Settings that are read as they were written, so that 0.1 is one tenth in exact arithmetic."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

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


def softmax(scores: Sequence[Fraction], base: Fraction | None = None) -> tuple[list[Any], list[Any]]:
    """The powers of e or of the base, and their shares. Those of a base to whole scores are exact."""
    require_range(0, 500, the_size_of_a_score=float(max(map(abs, scores))))
    require_range(0.001, 100, base=None if base is None else float(base))
    is_exact = not any(scores) or (base is not None and all(score.denominator == 1 for score in scores))
    powers = [
        (base or Fraction(1)) ** int(score) if is_exact else float(base or math.e) ** float(score) for score in scores
    ]
    total = sum(powers)
    return powers, [power / total for power in powers]
