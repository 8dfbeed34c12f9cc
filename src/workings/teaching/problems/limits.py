"""One limit on the work of solving, for every kind. It is counted, not timed, so that all machines agree."""

from numbers import Rational
from typing import Any

from workings.core.errors import UsageError

MOST_OPERANDS = 100_000
_BITS_OF_AN_OPERAND = 200  # a longer fraction costs as several do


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
