"""From a problem to a question, with a blank for each cell and result that it asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from workings.core.errors import UsageError
from workings.explain.expression import Operation
from workings.explain.steps import Formula, Place, Step, Table, value_of
from workings.explain.values import is_number
from workings.teaching.asking.grids import Grid
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.catalog import title_of
from workings.teaching.kinds.ideas.choice import Choice
from workings.teaching.marking.answers import atoms
from workings.teaching.marking.markable import markable
from workings.teaching.problems.problem import Problem, Solution
from workings.teaching.problems.wording import label_of, require_results, statement_of
from workings.teaching.solving import solved, working_of, written


def question_of(problem: Problem, random: Random) -> Question:
    solution = solved(problem)
    with problem.compiling_if_large():
        return markable(draft_of(problem, solution, random), problem, solution)


def draft_of(problem: Problem, solution: Solution, random: Random) -> Question:
    """Enough to judge the question by. It lacks what marking needs, which takes solving it in mistaken ways too."""
    require_results(problem, solution.result)
    names = problem.asked(solution.result)
    grid = Grid(problem, solution, [solution.conclusion[name] for name in names], random)
    blanks = list[Blank]()
    if table := solution.table:
        blanks += [_cell_blank(table, place, problem.cell_label(table, place)) for place in grid.asked]
    for name in names:
        if isinstance(problem, Choice):
            blanks.append(problem.blank(solution, label_of(problem, name)))
        elif problem.ask or name in problem.blank_labels or not grid.places_of(solution.conclusion[name]):
            blanks += _result_blanks(problem, name, solution)
    if not blanks:
        raise UsageError("this problem has nothing to ask", f"Name some of {', '.join(solution.result)} in `ask`.")
    points = problem.worth if problem.points is None else problem.points
    working = working_of(problem, solution)
    return Question(title_of(problem), points, statement_of(problem), blanks, working, grid.to_fill_in())


def _cell_blank(table: Table, place: Place, label: str) -> Blank:
    """Its steps are the table, with arrows to the cell's sources, and the cell's own line."""
    cell = table.rows[place[0]][place[1]]
    pointers = [(place, source) for source in table.sources().get(place, [])]
    steps: list[Step] = [replace(table, marked=[place], pointers=pointers, order="", has_lines=False)]
    if isinstance(cell, Formula):
        steps.append(cell)
    return Blank(label, written(value_of(cell)), [atoms(value_of(cell))], steps, place)


def _result_blanks(problem: Problem, name: str, solution: Solution) -> Iterator[Blank]:
    value = solution.result[name]
    for key, item in value.items() if isinstance(value, dict) else [("", value)]:
        if not problem.ask and problem.is_implied(name, key):
            continue
        item = list(item.values()) if isinstance(item, dict) else item
        accepted = [atoms(other) for other in [item, *solution.others.get(name, ())]]
        conclusion = solution.conclusion[name][key] if isinstance(value, dict) else solution.conclusion[name]
        steps = _steps_to(conclusion, solution.steps)
        keys = (name, key) if isinstance(value, dict) else (name,)
        yield Blank(label_of(problem, name, key), written(item), accepted, steps, result=keys)


def _steps_to(conclusion: Any, steps: Sequence[Step]) -> Sequence[Step]:
    """The formula that gives a number, or else all the steps."""
    is_calculated = isinstance(conclusion, Formula) and isinstance(conclusion.expression, Operation)
    return [conclusion] if is_calculated and is_number(conclusion.value) else steps
