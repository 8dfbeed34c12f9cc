"""The working of an edit distance: each cell from those before it, and the way back through the matrix."""

from collections.abc import Iterable
from itertools import pairwise, product
from typing import Any

from workings.algorithms.edit_distance import Edit
from workings.explain.expression import Expression, Given, Operator, Reference, Symbol, argmin, least, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Key, Omitted, Place, Rule, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.speller.edit_matrix import EditMatrix, as_result

_LONGEST_DRAWN, _MOST_EDITS_DRAWN = 29, 100
_SIGNS = {
    "#": "the empty start",
    "D(i, j)": "the least cost from the first i characters to the first j",
    "Delannoy(m, n)": "the number of paths from corner to corner, by steps down, right or both",
}
_SIGNS_OF_WORDS = {"D(i, j)": "the least cost from the first i words to the first j"}
Cells = dict[Place, Formula]


def _count_paths(rows: int, columns: int) -> int:
    """Delannoy's number: the sum over k of C(rows, k) × C(columns, k) × 2^k, each term from the one before."""
    count = term = 1
    for k in range(min(rows, columns)):
        term = term * 2 * (rows - k) * (columns - k) // (k + 1) ** 2
        count += term
    return count


_delannoy = Operator("Delannoy", _count_paths)


def working_of(matrix: EditMatrix, result: dict[str, Any]) -> Working:
    """The result has the `distance`, an `alignment` and, unless that is too large, the `matrix`."""
    height, width, path = len(matrix.source), len(matrix.target), matrix.path()
    on_path = [(0, 0), *((edit.next_i, edit.next_j) for edit in path)]
    cells = _cells(matrix, product(range(height + 1), range(width + 1)) if "matrix" in result else on_path)
    distance = Formula("distance", cells[height, width])
    edits = [_edit_row(matrix, cells, edit) for edit in path]

    steps: list[Step] = [*_alignment_steps(edits), _recurrence(matrix)]
    if max(height, width) <= _LONGEST_DRAWN:
        steps.append(_matrix_table(matrix, cells, on_path))
    else:
        drawn = on_path[1 : _MOST_EDITS_DRAWN + 1]
        rest = [cells[place] for place in sorted(cells.keys() - drawn)]
        steps += [cells[place] for place in drawn]
        steps.append(Omitted("Only cells of the best alignment are written out, as the matrix is large.", rest))
    searched = "alignments searched"
    if matrix.transpositions != "none":
        searched += ", without transpositions"
    steps += [
        distance,
        Formula("cells filled", (Given(height) + 1) * (Given(width) + 1)),
        Formula(searched, _delannoy(height, width) if height and width else Given(1)),
        Key(_SIGNS | _SIGNS_OF_WORDS if matrix.words else _SIGNS),
    ]

    conclusion: dict[str, Any] = {
        "distance": distance,
        "alignment": [[operation, None, None, cost] for operation, _, _, cost in edits],
    }
    if "matrix" in result:
        conclusion["matrix"] = [[cells[i, j] for j in range(width + 1)] for i in range(height + 1)]
    source, target = quote(matrix.spelled(matrix.source)), quote(matrix.spelled(matrix.target))
    answer = f"Turning {source} into {target} costs {show(distance.value)} at the least."
    title = f"From {source} to {target}"
    return Working(title, result, steps, answer=answer, conclusion=conclusion)


def count_ways(matrix: EditMatrix) -> Cells:
    """For each cell of some best alignment, how many of them lead into it."""
    height, width = len(matrix.source), len(matrix.target)
    reached, pending = {(height, width)}, [(height, width)]
    while pending:
        sources = {(edit.i, edit.j) for edit in matrix.best_ways_into(*pending.pop())} - reached
        reached |= sources
        pending += sources
    ways = {(0, 0): Formula("ways(0, 0)", Given(1))}
    for i, j in sorted(reached)[1:]:
        ways[i, j] = Formula(f"ways({i}, {j})", total(ways[edit.i, edit.j] for edit in matrix.best_ways_into(i, j)))
    return ways


def ways_table(matrix: EditMatrix, ways: Cells) -> Table:
    columns = range(len(matrix.target) + 1)
    rows = [[name, *(ways.get((i, j)) for j in columns)] for i, name in enumerate(_headings(matrix, matrix.source))]
    caption = "The best alignments that reach each cell: the sum of those of the cells that tie to give it"
    return Table(caption, _header(matrix), rows, has_lines=False)


def documented(formula: Any) -> Reference:
    """The same cost, in the type that results have."""
    return Reference(formula.name, as_result(formula.value))


def _cells(matrix: EditMatrix, places: Iterable[Place]) -> Cells:
    cells = {(0, 0): premise("D(0, 0)", matrix.cell(0, 0))}
    for i, j in places:
        if i or j:
            best = least(*_totals(matrix, cells, i, j).values())
            cells[i, j] = Formula(f"D({i}, {j})", best, matrix.cell(i, j), SINGLE)
    return cells


def _totals(matrix: EditMatrix, cells: Cells, i: int, j: int) -> dict[str, Expression]:
    """What each way into a cell comes to. A cell that has no formula here is taken as given."""
    return {
        way.operation: total([cells.get((way.i, way.j)) or Given(matrix.cell(way.i, way.j)), *map(Given, way.prices)])
        for way in matrix.ways_into(i, j)
    }


def _edit_row(matrix: EditMatrix, cells: Cells, edit: Edit) -> list[Any]:
    _, i, j, next_i, next_j = edit
    choice = argmin(_totals(matrix, cells, next_i, next_j))
    operation = Formula(f"edit into ({next_i}, {next_j})", choice, matrix.operation(edit), SINGLE)
    cost = Formula(f"its cost, into ({next_i}, {next_j})", cells[next_i, next_j] - cells[i, j])
    old, new = matrix.spelled(matrix.source[i:next_i]), matrix.spelled(matrix.target[j:next_j])
    return [operation, Quoted(old), Quoted(new), cost]


def _alignment_steps(edits: list[list[Cell]]) -> list[Step]:
    columns = ("operation", "from", "to", "cost")
    steps: list[Step] = [Table("A best alignment", columns, edits[:_MOST_EDITS_DRAWN], has_lines=False)]
    if rest := edits[_MOST_EDITS_DRAWN:]:
        steps.append(Omitted(f"It has {len(rest):,} more edits.", [Table("", columns, rest)]))
    return steps if edits else []


def _recurrence(matrix: EditMatrix) -> Rule:
    ways = [
        Symbol("D(i − 1, j − 1)") + Symbol("keep or substitute"),
        Symbol("D(i − 1, j)") + Symbol("delete"),
        Symbol("D(i, j − 1)") + Symbol("insert"),
    ]
    where = ""
    if matrix.transpositions == "restricted":
        ways.append(Symbol("D(i − 2, j − 2)") + Symbol("transpose"))
        where = "with the fourth only where the last two characters are swapped"
    elif matrix.transpositions == "full":
        ways.append(Symbol("D(k − 1, l − 1)") + Symbol("transpose") + Symbol("the edits between"))
        where = "where the source's k-th character is the target's j-th, and the target's l-th is the source's i-th"
    return Rule("D(i, j)", least(*ways), where)


def _header(matrix: EditMatrix) -> list[str]:
    return ["", *_headings(matrix, matrix.target)]


def _headings(matrix: EditMatrix, text: str) -> list[str]:
    return ["#", *(Quoted(matrix.spelled(character)) for character in text)]


def _matrix_table(matrix: EditMatrix, cells: Cells, on_path: list[Place]) -> Table:
    width = len(matrix.target)
    rows: list[list[Cell]] = [
        [name, *(cells[i, j] for j in range(width + 1))] for i, name in enumerate(_headings(matrix, matrix.source))
    ]
    marked = [(i, j + 1) for i, j in on_path]
    pointers = [(later, earlier) for earlier, later in pairwise(marked)]
    return Table("The least cost between each pair of prefixes", _header(matrix), rows, marked, pointers, "rows")
