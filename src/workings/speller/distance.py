"""The edit distance of two strings, with its matrix and alignment."""

import math
from fractions import Fraction
from itertools import islice, product
from typing import Any, Unpack

import numpy as np

from workings.algorithms.edit_distance import (
    Costs,
    Source,
    Target,
    fill_matrix,
)
from workings.core.arguments import checks_arguments
from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal, as_written
from workings.core.options import settings_from
from workings.explain.working import Working
from workings.speller.distance_working import working_of
from workings.speller.edit_matrix import EditMatrix, as_result
from workings.speller.keyboards import neighboring_keys
from workings.speller.settings import DistanceOptions

MOST_CELLS = 25_000_000
_LONGEST_WITH_MATRIX = 99


class Alignment(EditMatrix):
    """The edit distance of two strings, and how it comes about. It draws itself as its working."""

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
        filled = fill_matrix(source, target, costs, transpositions)
        return cls(*texts, source, target, costs, transpositions, filled, unit)

    @property
    def distance(self) -> Any:
        """An int if it is whole, and a Fraction only if no decimal is exact."""
        return as_result(self.cell(len(self.source), len(self.target)))

    @property
    def matrix(self) -> list[list[Any]]:
        """The least cost between each pair of prefixes, with a row for each of the source's."""
        columns = range(len(self.target) + 1)
        return [[as_result(self.cell(i, j)) for j in columns] for i in range(len(self.source) + 1)]

    @property
    def edits(self) -> list[tuple[str, str, str, Any]]:
        """One best alignment: (operation, from, to, cost)."""
        edits = []
        for edit in self.path():
            old, new = self.source[edit.i : edit.next_i], self.target[edit.j : edit.next_j]
            cost = as_result(self.cell(edit.next_i, edit.next_j) - self.cell(edit.i, edit.j))
            edits.append((self.operation(edit), old, new, cost))
        return edits

    def count(self) -> int:
        """Count the alignments that reach the distance."""
        columns = range(len(self.target) + 1)
        ways = {(0, 0): 1}
        for i, j in islice(product(range(len(self.source) + 1), columns), 1, None):
            ways[i, j] = sum(ways[edit.i, edit.j] for edit in self.best_ways_into(i, j))
        return ways[len(self.source), len(self.target)]

    def all_best(self, most: int) -> list[list[str]]:
        """List the operations of each best alignment. The first is that of `edits`.

        Parameters
        ----------
        most
            How many to list, at the most.
        """
        found, pending = list[list[str]](), [(len(self.source), len(self.target), list[str]())]
        while pending and len(found) < most:
            i, j, later = pending.pop()
            if i == j == 0:
                found.append(later)
            pending += [(edit.i, edit.j, [self.operation(edit), *later]) for edit in self.best_ways_into(i, j)[::-1]]
        return found

    def to_dict(self) -> dict[str, Any]:
        """Give the `distance`, an `alignment` and, for strings of under 100 characters, the `matrix`."""
        is_small = max(len(self.source), len(self.target)) <= _LONGEST_WITH_MATRIX
        return {"distance": self.distance, "alignment": self.edits} | ({"matrix": self.matrix} if is_small else {})

    def working(self) -> Working:
        """Show one best alignment, and how each cell of the matrix is calculated."""
        return working_of(self, self.to_dict())

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


def require_size(source: str, target: str) -> None:
    if (len(source) + 1) * (len(target) + 1) > MOST_CELLS:
        raise UsageError(f"the matrix would have over {MOST_CELLS:,} cells, the limit", "Compare shorter texts.")


@checks_arguments
def edit_distance(source: str, target: str, **options: Unpack[DistanceOptions]) -> Alignment:
    """Find the cheapest edits that turn one string into another.

    Parameters
    ----------
    source, target
        The two strings.

    Examples
    --------
    >>> int(wk.edit_distance("kitten", "sitting").distance)
    3
    """
    asked = settings_from(DistanceOptions, options)
    require_size(source, target)
    usual = [
        as_written(cost, "a cost", 0, 1e6) for cost in (asked.insert, asked.delete, asked.substitute, asked.transpose)
    ]
    insert, delete, substitute, transpose = usual
    given = {pair: as_written(cost, "a cost", 0, 1e6) for pair, cost in (asked.costs or {}).items()}
    if any(len(pair) != 2 or max(map(len, pair)) != 1 for pair in given):
        raise UsageError("a cost is for more than one character, or for none", "Give one to change, insert or delete.")
    near = neighboring_keys(asked.keyboard) if asked.keyboard else set()
    special = {pair: substitute / 2 for a, b in near for pair in product((a, a.upper()), (b, b.upper()))}
    special |= {(b, a): cost for (a, b), cost in given.items() if a and b} | given
    scale = math.lcm(*(cost.denominator for cost in (*usual, *special.values())))
    has_own_gap_costs = not all(a and b for a, b in given)
    if asked.transpositions == "full" and (2 * transpose < insert + delete or has_own_gap_costs):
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
    # Half the cost of a whole number, on a keyboard, reads best as a decimal too.
    has_fractions = any(
        cost.denominator > 1 and not isinstance(cost, ExactDecimal) for cost in (*usual, *given.values())
    )
    unit = (Fraction if has_fractions else ExactDecimal)(1, scale)
    return Alignment.of((source, target), *sides, tables, asked.transpositions, unit)


def are_one_edit_apart(first: str, second: str) -> bool:
    """Whether one insertion, deletion, substitution or swap of neighbours turns one into the other."""
    while first and first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    is_swap = first[:2] == second[1::-1] and first[2:] == second[2:]
    return first != second and (is_swap or first[1:] in (second, second[1:]) or first == second[1:])
