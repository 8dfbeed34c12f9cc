"""Misconceptions, found by working a solution again with some of its formulas mistaken."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from workings.explain.expression import Expression, Operation, Reference, lift, ln, log2, log10
from workings.explain.steps import Formula, expressions_in, rewritten
from workings.teaching.problems.problem import Misconception, Solution

Changes = Mapping[str, Any]  # by a formula's name, the expression or number that is used in its place

_BASES = {ln: ("e", 1), log2: ("2", ln(2).value), log10: ("10", ln(10).value)}


def formulas_of(solution: Solution) -> dict[str, Formula]:
    """By name. One that is worked out twice is taken where it first comes."""
    formulas: dict[str, Formula] = {}
    for item in expressions_in(solution.steps):
        if isinstance(item, Formula):
            formulas.setdefault(item.name, item)
    return formulas


def reworked(solution: Solution, mistakes: Mapping[str, Changes]) -> Iterator[Misconception]:
    """One for each remark whose changes make a difference."""
    for remark, changes in mistakes.items():
        yield from compared(remark, solution, _with_changes(solution, changes))


def compared(remark: str, right: Solution, wrong: Solution) -> Iterator[Misconception]:
    """The mistaken solution as a misconception, unless it agrees with the right one."""
    result = {name: value for name, value in wrong.result.items() if value != right.result.get(name, value)}
    right_cells = _cell_values(right)
    cells = {name: value for name, value in _cell_values(wrong).items() if value != right_cells.get(name, value)}
    if result or cells:
        yield Misconception(remark, result, cells)


def in_other_bases(formulas: Iterable[Formula], logarithm: Any) -> dict[str, Changes]:
    """The mistakes of taking another logarithm, in formulas that are proportional to this one."""
    values = {formula.name: formula.value for formula in formulas}
    wanted, unit = _BASES[logarithm]
    return {
        f"You took the logarithm to base {base}, but the question has base {wanted}.": {
            name: value * unit / other_unit for name, value in values.items() if value
        }
        for base, other_unit in _BASES.values()
        if base != wanted
    }


def _cell_values(solution: Solution) -> dict[str, Any]:
    return {cell.name: cell.value for cell in solution.table.formulas().values()} if solution.table else {}


def _with_changes(solution: Solution, changes: Changes) -> Solution:
    formulas = formulas_of(solution)

    @cache
    def value_named(name: str) -> Any:
        if name in changes:
            return evaluated(lift(changes[name]))
        formula = formulas[name]
        if formula.expression is None:
            return formula.value
        value = evaluated(formula.expression)
        # What is not touched keeps the model's own value, which may differ from the expression's by rounding.
        return formula.value if value == formula.expression.value else value

    def evaluated(expression: Expression) -> Any:
        if isinstance(expression, Operation):
            return expression.operator.apply(*map(evaluated, expression.operands))
        return value_named(expression.name) if isinstance(expression, Reference) else expression.value

    def changed(item: Expression) -> Expression:
        return Formula(item.name, None, value_named(item.name)) if isinstance(item, Formula) else item

    return Solution(rewritten(solution.conclusion, changed), [], rewritten(solution.table, changed))
