"""The edit distance of two strings, with its matrix and alignment."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from workings.algorithms.edit_distance import (
    DELETE,
    DIAGONAL,
    INSERT,
    SWAP,
    TRANSPOSITIONS,
    Costs,
    Edit,
    Source,
    Target,
    best_alignment,
    edits_into,
    fill_matrix,
)
from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.core.exact import Number, as_setting, as_written
from workings.explain.values import Quoted, quote
from workings.explain.working import Formula, Note, Step, Table, Working
from workings.speller.keyboards import LAYOUTS, neighboring_keys

MOST_CELLS = 25_000_000
_LONGEST_SHOWN, _MOST_STEPS_SHOWN = 30, 100


@dataclass(frozen=True)
class Alignment:
    """Costs are multiples of `unit`, if there is one, and are then exact."""

    source: str
    target: str
    costs: Array
    moves: Array
    unit: Fraction | None

    @classmethod
    def of(
        cls,
        texts: tuple[str, str],
        source: Source,
        target: Target,
        costs: Costs,
        transpositions: str,
        unit: Fraction | None,
    ) -> "Alignment":
        matrix = fill_matrix(source, target, costs, transpositions)
        return cls(*texts, matrix.distances, matrix.backpointers, unit)

    @property
    def distance(self) -> Any:
        """An int if it is whole, and a Fraction only if no decimal is exact."""
        return self._value(self.costs[-1, -1])

    @property
    def matrix(self) -> list[list[Any]]:
        return [list(map(self._value, row)) for row in self.costs.tolist()]

    @property
    def edits(self) -> list[tuple[str, str, str, Any]]:
        """One best alignment: (operation, from, to, cost)."""
        edits = []
        for operation, i, j, next_i, next_j in best_alignment(self.source, self.target, self.moves):
            old, new = self.source[i:next_i], self.target[j:next_j]
            cost = self._value(self.costs[next_i, next_j] - self.costs[i, j])
            edits.append((_operation(operation, old, new), old, new, cost))
        return edits

    def count(self) -> int:
        """How many alignments reach the distance."""
        ways: dict[tuple[int, ...], int] = {(0, 0): 1}
        for cell in list(product(*map(range, self.costs.shape)))[1:]:
            ways[cell] = sum(ways[edit.i, edit.j] for edit in self._edits_into(*cell))
        return ways[len(self.source), len(self.target)]

    def all_best(self, most: int) -> list[list[str]]:
        """The operations of each best alignment, up to so many. The first is that of `edits`."""
        found, pending = list[list[str]](), [(len(self.source), len(self.target), list[str]())]
        while pending and len(found) < most:
            i, j, later = pending.pop()
            if i == j == 0:
                found.append(later)
            for edit in reversed(self._edits_into(i, j)):
                name = _operation(edit.operation, self.source[edit.i : i], self.target[edit.j : j])
                pending.append((edit.i, edit.j, [name, *later]))
        return found

    def to_dict(self) -> dict[str, Any]:
        is_small = max(self.costs.shape) <= _MOST_STEPS_SHOWN
        return {"distance": self.distance, "alignment": self.edits} | ({"matrix": self.matrix} if is_small else {})

    def working(self) -> Working:
        edits = self.edits
        costs = [cost for *_, cost in edits if cost]
        terms = " + ".join(["{}"] * len(costs)) if 1 < len(costs) <= _LONGEST_SHOWN else ""
        rows = [(name, Quoted(a), Quoted(b), cost) for name, a, b, cost in edits[:_MOST_STEPS_SHOWN]]
        caption = "A best alignment, at its start" if len(rows) < len(edits) else "A best alignment"
        steps: list[Step] = [
            Formula("distance", terms, costs, self.distance),
            Table(caption, ("operation", "from", "to", "cost"), rows),
        ]
        if max(self.costs.shape) <= _LONGEST_SHOWN:
            steps += [self._matrix_table(), Note(f"Alignments that reach this distance: {self.count():,}.")]
        return Working(f"From {quote(self.source)} to {quote(self.target)}", self.to_dict(), steps)

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()

    def _edits_into(self, i: int, j: int) -> list[Edit]:
        return list(edits_into(self.source, self.target, self.moves, i, j))

    def _matrix_table(self) -> Table:
        path = best_alignment(self.source, self.target, self.moves)
        columns = ["", "#", *map(Quoted, self.target)]
        rows = [(Quoted(name), *row) for name, row in zip("#" + self.source, self.matrix, strict=True)]
        marked = [(0, 1), *((i, j + 1) for *_, i, j in path)]
        pointers = [((next_i, next_j + 1), (i, j + 1)) for _, i, j, next_i, next_j in path]
        sources = [
            ((i, j + 1), (edit.i, edit.j + 1))
            for i, j in np.ndindex(self.costs.shape)
            for edit in self._edits_into(i, j)
        ]
        return Table("The least cost between each pair of prefixes", columns, rows, marked, pointers, sources, "rows")

    def _value(self, cost: float) -> Any:
        if self.unit is None:
            return float(cost)
        plain = as_setting(round(cost) * self.unit)
        return Fraction(plain) if isinstance(plain, str) else plain


def _operation(operation: int, old: str, new: str) -> str:
    if operation == DIAGONAL:
        return "keep" if old == new else "substitute"
    return {DELETE: "delete", INSERT: "insert", SWAP: "transpose"}[operation]


def require_size(source: str, target: str) -> None:
    if (len(source) + 1) * (len(target) + 1) > MOST_CELLS:
        raise UsageError(f"the matrix would have over {MOST_CELLS:,} cells, the limit", "Compare shorter texts.")


def edit_distance(
    source: str,
    target: str,
    *,
    insert: Number = 1,
    delete: Number = 1,
    substitute: Number = 1,
    costs: Mapping[tuple[str, str], Number] | None = None,
    keyboard: str | None = None,
    transpositions: str = "none",
    transpose: Number = 1,
) -> Alignment:
    """Find the cheapest edits that turn one string into another.

    Parameters
    ----------
    source, target
        The two strings.
    insert, delete, substitute, transpose
        The cost of each kind of edit.
    costs
        Exceptions by (from, to), with "" for an insertion or a deletion. A substitution holds both ways unless both are
        given.
    keyboard
        `qwerty`, `qwertz` or `azerty`. Substituting a neighbouring key then costs half.
    transpositions
        `none`; `restricted` (optimal string alignment), which edits no character twice; or `full`, as Damerau's.

    Examples
    --------
    >>> int(wk.edit_distance("kitten", "sitting").distance)
    3
    """
    require_size(source, target)
    require_choice("kind of transpositions", transpositions, TRANSPOSITIONS)
    require_choice("keyboard", (keyboard or "qwerty").lower(), LAYOUTS)
    usual = [as_written(cost, "a cost", 0, 1e6) for cost in (insert, delete, substitute, transpose)]
    given = {pair: as_written(cost, "a cost", 0, 1e6) for pair, cost in (costs or {}).items()}
    if any(len(pair) != 2 or max(map(len, pair)) != 1 for pair in given):
        raise UsageError("a cost is for more than one character, or for none", "Give one to change, insert or delete.")
    near = neighboring_keys(keyboard.lower()) if keyboard else set()
    special = {pair: usual[2] / 2 for a, b in near for pair in product((a, a.upper()), (b, b.upper()))}
    special |= {(b, a): cost for (a, b), cost in given.items() if a and b} | given
    scale = math.lcm(*(cost.denominator for cost in (*usual, *special.values())))
    if transpositions == "full" and (2 * usual[3] < usual[0] + usual[1] or not all(a and b for a, b in given)):
        cause = (
            "full transpositions are exact only with one cost for each of insert and delete, and at least their mean"
        )
        raise UsageError(cause, "Use restricted ones, or raise the cost of a transposition.")
    number = {character: n for n, character in enumerate(dict.fromkeys(["", *source, *target]))}
    table = np.full((len(number), len(number)), float(usual[2] * scale))
    table[0], table[:, 0] = float(usual[0] * scale), float(usual[1] * scale)
    for (a, b), cost in special.items():
        if a in number and b in number:
            table[number[a], number[b]] = float(cost * scale)
    swaps = np.full(len(table), float(usual[3] * scale))
    tables = Costs(0 * swaps, table, table[:, 0].copy(), np.tile(table[0], (len(table), 1)), swaps)
    rows, symbols = (np.array([0, *map(number.get, text)], np.int32) for text in (source, target))
    sides = Source(rows[1:], rows), Target(symbols[1:], symbols[1:])
    return Alignment.of((source, target), *sides, tables, transpositions, Fraction(1, scale))


def are_one_edit_apart(first: str, second: str) -> bool:
    """Whether one insertion, deletion, substitution or swap of neighbours turns one into the other."""
    while first and first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    is_swap = first[:2] == second[1::-1] and first[2:] == second[2:]
    return first != second and (is_swap or first[1:] in (second, second[1:]) or first == second[1:])
