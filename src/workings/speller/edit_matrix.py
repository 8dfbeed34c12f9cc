"""A filled matrix of edit distances, read by the names of its edits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from workings.algorithms.edit_distance import (
    DELETE,
    DIAGONAL,
    INSERT,
    SWAP,
    Costs,
    Edit,
    Matrix,
    Source,
    Target,
    best_alignment,
    edits_into,
)
from workings.core.exact import as_setting


class Way(NamedTuple):
    """An edit that leads from the cell (i, j), and what it pays. Only a transposition can pay for several things."""

    operation: str
    i: int
    j: int
    prices: list[Any]


@dataclass(frozen=True)
class EditMatrix:
    """Two texts, what their edits cost, and what the recurrence made of that.

    If there is a `unit`, the kernel's numbers are whole multiples of it, and so are exact.
    If there are `words`, each character of the texts stands for one of them.
    """

    source: str
    target: str
    _rows: Source
    _columns: Target
    _prices: Costs
    transpositions: str
    _filled: Matrix
    _unit: Fraction | None
    words: Mapping[str, str] = field(default_factory=dict)

    def spelled(self, part: str) -> str:
        """A part of the source or the target, as its reader knows it."""
        return " ".join(map(self.words.__getitem__, part)) if self.words else part

    def cell(self, i: int, j: int) -> Any:
        """The least cost from the source's first i characters to the target's first j."""
        return self._in_units(self._filled.distances[i, j])

    def path(self) -> list[Edit]:
        """One best alignment."""
        return best_alignment(self.source, self.target, self._filled.backpointers)

    def best_ways_into(self, i: int, j: int) -> list[Edit]:
        return list(edits_into(self.source, self.target, self._filled.backpointers, i, j))

    def ways_into(self, i: int, j: int) -> list[Way]:
        """The losers too."""
        ways, row = [], self._rows.rows[i]
        symbol = self._columns.symbols[j - 1] if j else None
        if i and j and self.source[i - 1] == self.target[j - 1]:
            ways.append(Way("keep", i - 1, j - 1, [self._prices.keep[row]]))
        elif i and j:
            ways.append(Way("substitute", i - 1, j - 1, [self._prices.substitute[row, symbol]]))
        if i:
            ways.append(Way("delete", i - 1, j, [self._prices.delete[row]]))
        if j:
            ways.append(Way("insert", i, j - 1, [self._prices.insert[row, symbol]]))
        if transposition := self._transposition_into(i, j):
            ways.append(transposition)
        return [way._replace(prices=list(map(self._in_units, way.prices))) for way in ways]

    def operation(self, edit: Edit) -> str:
        if edit.operation == DIAGONAL:
            return "keep" if self.source[edit.i] == self.target[edit.j] else "substitute"
        return {DELETE: "delete", INSERT: "insert", SWAP: "transpose"}[edit.operation]

    def _transposition_into(self, i: int, j: int) -> Way | None:
        if self.transpositions == "none" or not (i and j) or self.source[i - 1] == self.target[j - 1]:
            return None
        from_i = self.source.rfind(self.target[j - 1], 0, i - 1)
        from_j = self.target.rfind(self.source[i - 1], 0, j - 1)
        if min(from_i, from_j) < 0 or (self.transpositions == "restricted" and (from_i, from_j) != (i - 2, j - 2)):
            return None
        distances = self._filled.distances
        deleted = distances[i - 1, 0] - distances[from_i + 1, 0]
        inserted = distances[0, j - 1] - distances[0, from_j + 1]
        swap = self._prices.swap[self._rows.rows[from_i + 1]]
        return Way("transpose", from_i, from_j, [swap, *filter(None, (deleted, inserted))])

    def _in_units(self, cost: float) -> Any:
        return float(cost) if self._unit is None else round(cost) * self._unit


def as_result(cost: Any) -> Any:
    """An int if it is whole, and a Fraction only if no float is exact."""
    plain = as_setting(cost) if isinstance(cost, Fraction) else cost
    return cost if isinstance(plain, str) else plain
