"""Fractions as a formula leaves them, before any cancelling."""

import ast
from dataclasses import replace
from fractions import Fraction
from numbers import Rational
from typing import Any

from workings.explain.working import Formula, Section, Table


class Unreduced(Fraction):
    terms: tuple[int, int]

    @classmethod
    def of(cls, top: int, bottom: int) -> "Unreduced":
        number = cls(top, bottom)
        number.terms = top, bottom
        return number

    def __str__(self) -> str:
        return str(self.terms[0]) if self.terms[1] == 1 else f"{self.terms[0]}/{self.terms[1]}"


def unreduced(steps: Any, result: Any) -> tuple[Any, Any]:
    """Each value that a formula gives, in its unreduced form wherever it recurs."""
    known: dict[Any, Unreduced] = {}

    def rewritten(item: Any) -> Any:
        match item:
            case Formula():
                numbers = [number if isinstance(number, int) else rewritten(number) for number in item.numbers]
                if (
                    item.rule
                    and all(isinstance(number, Rational) for number in numbers)
                    and (value := _value(item.rule, numbers)) == item.value
                ):
                    known[item.value] = value
                return replace(item, numbers=numbers, value=rewritten(item.value))
            case Section():
                return replace(item, steps=rewritten(item.steps))
            case Table():
                return replace(item, rows=rewritten(item.rows))
            case list() | tuple():
                return list(map(rewritten, item))
            case dict():
                return {key: rewritten(value) for key, value in item.items()}
        return known.get(item, item) if isinstance(item, Fraction) and item.denominator > 1 else item

    rewritten(steps)  # a sum at the top may use the terms that come below it
    return rewritten(steps), rewritten(result)


def _value(rule: str, numbers: list[Any]) -> Any:
    """A rule is one of our own, and is only read, never run. None if it is more than arithmetic."""
    pending = iter(numbers)

    def terms(node: ast.expr) -> tuple[int, int]:
        if isinstance(node, ast.Name | ast.Constant):
            number: Any = next(pending) if isinstance(node, ast.Name) else node.value
            return getattr(number, "terms", (number.numerator, number.denominator))
        assert isinstance(node, ast.BinOp)
        (a, b), (c, d), sign = terms(node.left), terms(node.right), {ast.Add: 1, ast.Sub: -1}.get(type(node.op))
        if sign:
            return (a + sign * c, b) if b == d else (a * d + sign * c * b, b * d)
        return (a * c, b * d) if isinstance(node.op, ast.Mult) else (a, c) if b == d else (a * d, b * c)

    if set(rule) - set("{}()+−×/ 1"):
        return None
    top, bottom = terms(ast.parse(rule.replace("{}", "x").replace("×", "*").replace("−", "-"), mode="eval").body)
    return Unreduced.of(top, bottom) if bottom else None
