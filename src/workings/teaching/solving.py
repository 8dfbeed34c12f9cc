"""From a problem to its worked solution."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from workings.core.errors import UsageError
from workings.core.progress import muted
from workings.explain.values import show
from workings.explain.working import Section, Table, Working
from workings.teaching.catalog import Source, read_problem
from workings.teaching.problem import Problem, Solution
from workings.teaching.unreduced import unreduced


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
    return working_of(found, solved(found))


def solved(problem: Problem) -> Solution:
    try:
        with muted():
            solution, conventions = problem.solve(), problem.conventions
    except (OverflowError, ZeroDivisionError):
        raise UsageError("these numbers lead to a division by zero, or to one too large", "Check for zeros.") from None
    steps, result = (
        (solution.steps, solution.result)
        if conventions.reduce_fractions
        else unreduced(solution.steps, solution.result)
    )
    table = solution.table and conventions.oriented(solution.table)
    assert table is None or isinstance(table, Table)
    return replace(solution, result=_plain(result), steps=list(map(conventions.oriented, steps)), table=table)


def working_of(problem: Problem, solution: Solution) -> Working:
    answers = Table(
        "",
        (),
        [(name.replace("_", " "), written(value)) for name, value in solution.result.items() if name != "matrix"],
    )
    parts = {"Problem": problem.statement(), "Working": solution.steps, "Answer": [answers]}
    return Working(
        title_of(problem), solution.result, [Section(name, steps, True) for name, steps in parts.items() if steps]
    )


def title_of(problem: Problem) -> str:
    names = {"utf8": "UTF-8", "bpe": "BPE", "wordpiece": "WordPiece", "ngram": "N-grams", "naive-bayes": "Naive Bayes"}
    short = (
        problem.kind.upper() if problem.kind in ("ppmi", "cky", "rnn") else problem.kind.replace("-", " ").capitalize()
    )
    return problem.title or names.get(problem.kind, short)


def written(value: Any) -> str:
    """As a student would write it."""
    if isinstance(value, dict):
        return "; ".join(f"{show(key)}: {written(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ("; " if any(isinstance(item, list) or " " in str(item) for item in value) else " ").join(
            map(written, value)
        ) or "none"
    if value is None:
        return "none"
    return str(value) if type(value) is int else show(value)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return int(value) if type(value) is Fraction and value.denominator == 1 else value
