"""Whether an answer is right. It is parsed, and never evaluated. quiz.js does the same on a page."""

import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

from workings.core.exact import parse_number

TOLERANCE = 0.005
RULE = "Give numbers as 3/7, 0.4286 or 0,4286, to within 0.5%; and lists with spaces between their items."


def atoms(value: Any) -> list[str | float]:
    """An answer as its numbers and words. Infinity is a word, as JSON has none."""
    if isinstance(value, list | tuple):
        return [atom for item in value for atom in atoms(item)] or ["none"]
    if isinstance(value, Real) and not isinstance(value, bool):
        return [value if isinstance(value, int) else float(value) if math.isfinite(value) else str(float(value))]
    return [*str("none" if value is None else value).split()]


def is_right(answer: str, accepted: Sequence[Sequence[str | float]]) -> bool:
    """Whole numbers must be exact. Words match in any case, and brackets and commas round them do not count."""
    text = "/".join(part.strip() for part in answer.split("/")).replace("−", "-").replace("∞", "inf")
    readings = (
        answer.split(),
        *(re.findall(r"[^\s;()\[\]]+", re.sub(commas, " ", text)) for commas in (r",(?!\d)|(?<!\d),", ",")),
        [re.sub(r"[\s,]", "", text)],
    )
    return any(
        len(given) == len(right) and all(map(_matches, given, right))
        for right in _with_bare(accepted)
        for given in readings
    )


def _with_bare(accepted: Sequence[Sequence[str | float]]) -> list[Sequence[str | float]]:
    bare = (
        [part for atom in right for part in (re.findall(r"[^()]+", atom) if isinstance(atom, str) else [atom])]
        for right in accepted
    )
    return [*accepted, *(right for right in bare if right)]


def _matches(given: str, right: str | float) -> bool:
    if isinstance(right, str):
        return given.lower() == right.lower()
    number = parse_number(given)
    if number is None or isinstance(right, int):
        return number == right
    return abs(number) < 1e300 and abs(float(number) - right) <= TOLERANCE * abs(right) + 1e-7 * (
        abs(right) < 1e-7 and number == 0
    )
