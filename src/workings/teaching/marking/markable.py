"""What marking needs beside the answers: their forms, the values that mistakes give, and what depends on what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workings.core.errors import WorkingsError
from workings.core.progress import muted
from workings.explain.expression import Operation, Reference
from workings.explain.steps import Formula, Table, rewritten, value_of
from workings.explain.values import show
from workings.teaching.asking.grids import HIDDEN
from workings.teaching.asking.questions import Blank, Mistake, Question
from workings.teaching.catalog import KINDS
from workings.teaching.marking.answers import Form, atoms, is_right
from workings.teaching.marking.calculations import Calculations
from workings.teaching.marking.follow_through import Scheme, Turn
from workings.teaching.marking.schemes import Compiler, Formulas, is_choice
from workings.teaching.problems.problem import Misconception, Problem, Solution
from workings.teaching.solving import written


def markable(question: Question, problem: Problem, solution: Solution) -> Question:
    """The same question, with its `scheme`, and each blank's `form` and `mistakes`."""
    table = solution.table or Table("", (), [])
    formulas = Formulas([*solution.steps, table])
    misconceptions = _misconceptions(problem, solution)
    results = _results_in_cells(solution, formulas)
    blanks = []
    for blank in question.blanks:
        cell = table.rows[blank.place[0]][blank.place[1]] if blank.place else None
        origin = formulas.origin(cell)
        names = [item.name for item in (cell, origin) if isinstance(item, Formula | Reference)]
        paths = [blank.result] if blank.result else results.get(id(origin), [])
        blank = replace(blank, form=_form(blank, problem))
        blanks.append(replace(blank, mistakes=list(_mistakes(blank, names, paths, misconceptions))))
    question = replace(question, blanks=blanks)
    return replace(question, scheme=_scheme(question, solution, formulas))


def _form(blank: Blank, problem: Problem) -> Form:
    """What a tokeniser cuts must be cut at just the same places. Bytes in hexadecimal need not be."""
    words = [atom for atom in blank.accepted[0] if isinstance(atom, str)]
    if KINDS.get(problem.kind) != "tokenizers" or problem.kind == "utf8" or len(words) < len(blank.accepted[0]):
        return "values"
    is_about_merges = blank.place is not None or any("merge" in str(key) for key in blank.result[:1])
    has_pairs = "+" in words[1:-1] or all("+" in word[1:-1] for word in words)
    return "merges" if is_about_merges and has_pairs else "tokens"


def _misconceptions(problem: Problem, solution: Solution) -> list[Misconception]:
    """A mistaken way may lead nowhere with numbers that are sound for the right one."""
    found = []
    try:
        with muted():
            for misconception in problem.misconceptions(solution):
                found.append(misconception)
    except (ArithmeticError, WorkingsError):
        pass
    return found


def _results_in_cells(solution: Solution, formulas: Formulas) -> dict[int, list[tuple[Any, ...]]]:
    """For each formula, the keys that lead to it in the result."""
    found: dict[int, list[tuple[Any, ...]]] = {}

    def visit(part: Any, path: tuple[Any, ...]) -> None:
        if isinstance(part, Mapping | list | tuple):
            for key, item in part.items() if isinstance(part, Mapping) else enumerate(part):
                visit(item, (*path, key))
        elif origin := formulas.origin(part):
            found.setdefault(id(origin), []).append(path)

    visit(solution.conclusion, ())
    return found


def _at(result: Any, path: Sequence[Any]) -> Any:
    """None where the result has no such part."""
    try:
        for key in path:
            result = result[key]
    except (LookupError, TypeError):
        return None
    return result


def _parts(result: Any) -> list[Any]:
    if isinstance(result, Mapping):
        result = list(result.values())
    return [part for item in result for part in _parts(item)] if isinstance(result, list | tuple) else [result]


def _mistakes(
    blank: Blank, names: Sequence[str], paths: Sequence[Sequence[Any]], misconceptions: Sequence[Misconception]
) -> Iterator[Mistake]:
    for misconception in misconceptions:
        values = [*map(misconception.cells.get, names), *(_at(misconception.result, path) for path in paths)]
        value = rewritten(next((value for value in values if value is not None), None), value_of)
        value = _parts(value) if isinstance(value, Mapping) else value
        if value is not None and not blank.mark(written(value)):
            yield Mistake(misconception.remark, atoms(value))


def _scheme(question: Question, solution: Solution, formulas: Formulas) -> Scheme:
    table = solution.table or Table("", (), [])
    parts = [_parts_of(blank, table, solution) for blank in question.blanks]
    origins = [[origin for part in each if (origin := formulas.origin(part))] for each in parts]
    askers: dict[int, int] = {}
    for number, each in enumerate(origins):
        for origin in each:
            askers.setdefault(id(origin), number)
    shown = _shown(question.grid, table, formulas) - askers.keys()
    compiler = Compiler(formulas, askers, shown)
    calculations = Calculations(formulas, origins, askers, shown, [blank.answer for blank in question.blanks])
    turns: dict[int, Turn] = {}
    for number in _in_order_of_working(origins, askers, formulas):
        blank, own = question.blanks[number], origins[number]
        nodes = compiler.nodes(parts[number]) if own else []
        if table.order and len(own) > 1 and isinstance(last := own[-1].expression, Operation) and is_choice(last):
            nodes = compiler.best_path(last, table, _labels(table, own))
        if not is_right(written(compiler.values(nodes)), blank.accepted, blank.form):
            nodes = []
        turns[number] = calculations.explained(Turn(number, compiler.new_terms(), nodes), earlier=turns)
    return Scheme(list(turns.values()), compiler.confusions())


def _parts_of(blank: Blank, table: Table, solution: Solution) -> list[Any]:
    """The formulas and values that its answer lists."""
    if blank.place:
        row, column = blank.place
        return [table.rows[row][column]]
    return _parts(_at(solution.conclusion, blank.result)) if blank.result and not blank.choices else []


def _labels(trellis: Table, path: Sequence[Formula]) -> set[str]:
    """The headings of the trellis's states, which are on the side that has those of the true path."""
    rows, columns = {show(value_of(row[0])) for row in trellis.rows}, set(map(show, trellis.columns))
    return rows if all(show(formula.value) in rows for formula in path) else columns


def _shown(grid: Table | None, table: Table, formulas: Formulas) -> set[int]:
    """The formulas whose values are printed in the grid."""
    rows = zip(grid.rows, table.rows, strict=False) if grid else ()
    pairs = (pair for printed, row in rows for pair in zip(printed, row, strict=False))
    cells = (cell for value, cell in pairs if value not in (None, HIDDEN))
    return {id(origin) for cell in cells if (origin := formulas.origin(cell))}


def _in_order_of_working(
    origins: Sequence[Sequence[Formula]], askers: Mapping[int, int], formulas: Formulas
) -> list[int]:
    """The blanks' own order, except that each comes after those that it is calculated from."""
    ordered, visited = list[int](), set[int]()

    def visit(number: int) -> None:
        if number not in visited:
            visited.add(number)
            sources = [source for origin in origins[number] for source in formulas.sources(origin.expression)]
            needed = {askers[id(each)] for each in formulas.ancestry(sources, askers) if id(each) in askers}
            if len(needed) == 1 and any(is_choice(origin.expression) for origin in origins[number]):
                needed = {other for other in needed if other < number}  # "the best", and then "its probability"
            for earlier in sorted(needed):
                visit(earlier)
            ordered.append(number)

    for number in range(len(origins)):
        visit(number)
    return ordered
