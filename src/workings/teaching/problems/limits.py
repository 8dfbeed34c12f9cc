"""Limits on a problem's size and on the work of solving it. They are counted, not timed, so that all machines agree."""

from collections.abc import Mapping
from numbers import Rational
from typing import Any

from workings.core.errors import UsageError

MOST_VALUES, _DEEPEST = 2000, 6
MOST_VALUES_UNCOMPILED = 1500
MOST_OPERANDS = 100_000
_BITS_OF_AN_OPERAND = 200  # a longer fraction costs as several do


def size_of(value: Any, depth: int = 0) -> int:
    """In values, of which a text has one for each five characters."""
    if isinstance(value, Mapping | list | tuple):
        items = [*value, *value.values()] if isinstance(value, Mapping) else value
        return 1 + (MOST_VALUES if depth == _DEEPEST else sum(size_of(item, depth + 1) for item in items))
    return 1 + len(value) // 5 if isinstance(value, str) else 1


class Allowance:
    """A kind limits its own fields. This catches sizes that pass one by one, and multiply."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, operands: list[Any]) -> None:
        self.spent += sum(map(_cost, operands))
        if self.spent > MOST_OPERANDS:
            raise UsageError(
                f"this problem is too large to work step by step: its calculations take over {MOST_OPERANDS:,} numbers",
                "Make it smaller, give numbers with fewer digits, or use the family's own commands.",
            )


def _cost(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_cost, value))
    return 1 + int(value.denominator).bit_length() // _BITS_OF_AN_OPERAND if isinstance(value, Rational) else 1
