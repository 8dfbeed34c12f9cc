"""Which cells of a solution's table the student fills in, in what order, and which may be shown."""

from collections.abc import Collection, Iterator, Mapping
from random import Random
from typing import Any

from workings.core.errors import UsageError
from workings.explain.expression import ARGMAX, ARGMIN, MAX, MIN, OPTION, SEQUENCE, Expression, Operation, Reference
from workings.explain.layout import filling_turn
from workings.explain.steps import Formula, Place, Table, expressions_in, value_of
from workings.explain.values import is_number
from workings.teaching.problems.problem import Problem, Solution

HIDDEN = "…"
MOST_BLANKS = 200
_LARGEST_ASKED_WHOLE, _BLANKS_OF_A_LARGER = 100, 12
_SELECTIONS = (MIN, MAX, ARGMIN, ARGMAX, OPTION, SEQUENCE)

Identity = tuple[str, str]  # a formula's name and its value, as a name may come again in another section


class Grid:
    """`asked` has the places of the blanks, in the order in which they are filled. It is empty if no cell is asked.

    `results` has the conclusions that are asked beside the table, which no shown cell may give away.
    """

    def __init__(self, problem: Problem, solution: Solution, results: list[Any], random: Random) -> None:
        self._table = solution.table or Table("", (), [])
        stated = expressions_in([*solution.steps, self._table])
        self._formulas = {_identity(formula): formula for formula in stated if isinstance(formula, Formula)}
        self._given = set(problem.given_cells(self._table)) if solution.table else set()
        self._calculated = self._calculated_cells()
        self._telling = {_identity(formula) for formula in self._selected_by(results)}
        self.asked = self._in_order(self._chosen(problem, random))

    def to_fill_in(self) -> Table | None:
        """With None for each blank. A cell that would give an answer away is hidden."""
        if not self.asked:
            return None
        secrets = self._telling | {self._calculated[place] for place in self.asked if place in self._calculated}
        rows = self._table.values()
        summaries = [place for place, _ in self._table.links if place not in self._table.formulas()]
        for row, column in [*summaries, *(place for place, name in self._calculated.items() if name in secrets)]:
            rows[row][column] = HIDDEN
        for row, column in self.asked:
            rows[row][column] = None
        return Table(self._table.caption, self._table.columns, rows)

    def places_of(self, conclusion: Any) -> list[Place]:
        """The blanks that hold this result, or none unless they hold all of it."""
        places = {self._calculated[place]: place for place in self.asked if place in self._calculated}
        names = [self._origin_of(part) for part in _leaves(conclusion)]
        found = [places[name] for name in names if name in places]
        return found if len(found) == len(names) else []

    def _chosen(self, problem: Problem, random: Random) -> list[Place]:
        wanted = problem.blanks
        if isinstance(wanted, list):
            return [self._typed_place(row, column) for row, column in dict.fromkeys(wanted)]
        cells = self._worth_asking()
        if wanted and not cells:
            raise UsageError(f"blanks: this {problem.kind} problem has no table to fill in", "Leave `blanks` out.")
        if wanted is None and problem.ask:
            return []
        if wanted is None and len(cells) > _LARGEST_ASKED_WHOLE:
            wanted = _BLANKS_OF_A_LARGER
        count = min(max(wanted, 0), len(cells)) if isinstance(wanted, int) else len(cells)
        if count > MOST_BLANKS:
            raise UsageError(f"blanks: {count:,} cells are too many to ask", f"Give a number up to {MOST_BLANKS}.")
        shuffled = random.sample(cells, len(cells))
        return sorted(shuffled, key=lambda place: self._calculated.get(place) in self._telling)[:count]

    def _typed_place(self, row: int, column: int) -> Place:
        values = self._table.values()
        is_inside = 0 < row <= len(values) and 0 < column < len(values[row - 1])
        if not is_inside or values[row - 1][column] in (None, ""):
            cure = "Count from 1, without the headings." if values else "This problem has none: leave `blanks` out."
            raise UsageError(f"blanks: the table has no cell [{row}, {column}]", cure)
        return row - 1, column

    def _worth_asking(self) -> list[Place]:
        """Each calculated value once. In a table of counts, which has no formulas, every number."""
        if not self._calculated:
            return [place for place, cell in self._cells() if place[1] and is_number(value_of(cell))]
        first_places: dict[Identity, Place] = {}
        for place, name in self._calculated.items():
            first_places.setdefault(name, place)
        return list(first_places.values())

    def _cells(self) -> Iterator[tuple[Place, Any]]:
        for row, cells in enumerate(self._table.rows):
            yield from (((row, column), cell) for column, cell in enumerate(cells) if (row, column) not in self._given)

    def _calculated_cells(self) -> dict[Place, Identity]:
        origins = {place: self._origin(cell) for place, cell in self._cells()}
        return {
            place: _identity(origin)
            for place, origin in origins.items()
            if origin and isinstance(origin.expression, Operation) and origin.value not in (None, "")
        }

    def _in_order(self, places: Collection[Place]) -> list[Place]:
        """The table's own order, except that a cell comes after all those that it is calculated from."""
        places = sorted(places, key=lambda place: filling_turn(self._table.order, *place))
        if self._table.order:
            return places
        waiting = {self._calculated[place]: place for place in places if place in self._calculated}
        ordered, visited = list[Place](), set[Identity]()

        def visit(name: Identity) -> None:
            if name not in visited and name in self._formulas:
                visited.add(name)
                for source in self._formulas[name].references():
                    visit(_identity(source))
                if name in waiting:
                    ordered.append(waiting[name])

        for place in places:
            if place in self._calculated:
                visit(self._calculated[place])
            ordered.append(place)
        return list(dict.fromkeys(ordered))

    def _origin(self, item: Any) -> Formula | None:
        """The formula that a cell or a result is, or merely repeats."""
        formula = self._formulas.get(_identity(item)) if isinstance(item, Reference) else item
        if not isinstance(formula, Formula):
            return None
        if isinstance(formula.expression, Reference) and formula.expression.name != formula.name:
            return self._origin(formula.expression)
        return formula

    def _origin_of(self, item: Any) -> Identity | None:
        origin = self._origin(item)
        return _identity(origin) if origin else None

    def _selected_by(self, conclusion: Any) -> Iterator[Formula]:
        """The cells from which it can be read off: its own, or the candidates of which it is the best."""
        in_table = set(self._calculated.values())
        for part in _leaves(conclusion):
            origin = self._origin(part)
            if origin and _identity(origin) in in_table:
                yield origin
                continue
            expression = origin.expression if origin else part
            if isinstance(expression, Operation) and expression.operator in _SELECTIONS:
                yield from self._selected_by(expression.operands)


def _identity(formula: Formula | Reference) -> Identity:
    value = formula.value
    is_comparable = is_number(value) and abs(value) < 1e300
    return formula.name, f"{float(value):.5g}" if is_comparable else ""


def _leaves(conclusion: Any) -> Iterator[Expression | None]:
    if isinstance(conclusion, Mapping | list | tuple):
        for part in conclusion.values() if isinstance(conclusion, Mapping) else conclusion:
            yield from _leaves(part)
    else:
        yield conclusion
