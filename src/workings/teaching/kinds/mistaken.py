"""A misconception's numbers, from solving the problem that the student takes it to be."""

from collections.abc import Iterator
from typing import Any

from workings.core.errors import WorkingsError
from workings.teaching.problems.problem import Misconception, Problem, Solution


def solved_as(problem: Problem, solution: Solution, remark: str, **changes: Any) -> Iterator[Misconception]:
    """With these fields changed. There is none if that has no solution, or the same one."""
    try:
        found = problem.model_copy(update=changes).solve()
    except (WorkingsError, ArithmeticError):
        return
    cells = {cell.name: cell.value for cell in found.table.formulas().values()} if found.table else {}
    yield from differing(solution, Misconception(remark, found.result, cells))


def differing(solution: Solution, mistake: Misconception) -> Iterator[Misconception]:
    """With only the results and cells that it changes. There is none if it changes nothing."""
    right = {cell.name: cell.value for cell in solution.table.formulas().values()} if solution.table else {}
    cells = {name: value for name, value in mistake.cells.items() if right.get(name, value) != value}
    result = {name: value for name, value in mistake.result.items() if solution.result.get(name, value) != value}
    if cells or result:
        yield Misconception(mistake.remark, result, cells)
