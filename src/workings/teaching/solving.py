"""From a problem to its worked solution."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from workings.core.errors import UsageError
from workings.core.progress import muted
from workings.explain.expression import metered
from workings.explain.steps import Section, Table, rewritten
from workings.explain.values import show, show_with_decimal
from workings.explain.working import Working
from workings.teaching.catalog import title_of
from workings.teaching.problems.limits import Allowance
from workings.teaching.problems.problem import Problem, Solution
from workings.teaching.problems.reading import Source, read_problem
from workings.teaching.problems.unreduced import Unreducer
from workings.teaching.problems.wording import statement_of


def solve(problem: Source, *, course: Source | None = None) -> Working:
    """Work a textbook problem step by step, with the code that the models run.

    Parameters
    ----------
    problem
        A TOML file, its text, or a mapping. Its `kind` says which other fields it has.
    course
        Conventions in the same forms, which the problem's own override.

    Examples
    --------
    >>> wk.solve({"kind": "edit-distance", "source": "cat", "target": "cart"}).result["distance"]
    1
    """
    found = read_problem(problem, course)
    with found.locating_errors(), found.compiling_if_large():
        return working_of(found, solved(found))


def solved(problem: Problem) -> Solution:
    try:
        with problem.compiling_if_large(), muted(), metered(Allowance().spend):
            solution, conventions = problem.solve(), problem.conventions
    except (OverflowError, ZeroDivisionError):
        raise UsageError("these numbers lead to a division by zero, or to one too large", "Check for zeros.") from None
    if not conventions.reduce_fractions:
        unreduced = Unreducer(solution.steps)
        parts = {name: rewritten(getattr(solution, name), unreduced) for name in ("steps", "conclusion", "table")}
        solution = replace(solution, **parts)
    table = solution.table and conventions.oriented(solution.table)
    assert table is None or isinstance(table, Table)
    return replace(solution, steps=list(map(conventions.oriented, solution.steps)), table=table)


def working_of(problem: Problem, solution: Solution) -> Working:
    results = {name: value for name, value in solution.result.items() if name != "matrix"}
    answers = Table(
        "", (), [(name.replace("_", " "), written(value, show_with_decimal)) for name, value in results.items()]
    )
    parts = {"Problem": statement_of(problem), "Working": solution.steps, "Answer": [answers]}
    sections = [Section(name, steps, True) for name, steps in parts.items() if steps]
    return Working(title_of(problem), solution.result, sections, answer=solution.answer, conclusion=solution.conclusion)


def written(value: Any, show_number: Callable[[Any], str] = show) -> str:
    """As a student would write it."""
    if isinstance(value, dict):
        return "; ".join(f"{show(key)}: {written(item, show_number)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        items = [written(item, show_number) for item in value]
        is_nested = any(isinstance(item, list | tuple) for item in value) or any(" " in item for item in items)
        return ("; " if is_nested else " ").join(items) or "none"
    if value is None:
        return "none"
    return str(value) if type(value) is int else show_number(value)
