"""Edit distance: the recurrence of Wagner and Fischer (1974), and two ways to add transpositions to it.

    D[i, j] = the least of   D[i − 1, j − 1] + keep or substitute(source[i], target[j])
                             D[i − 1, j] + delete(source[i])
                             D[i, j − 1] + insert(target[j])

D[i, j] is the cost from the source's first i characters to the target's first j. Transpositions give a fourth way in:

    restricted   D[i − 2, j − 2] + swap, if the last two characters are the same two the other way round
    full         D[k − 1, l − 1] + swap + deleting and inserting all between (Lowrance and Wagner, 1975)

k is the last place before i where the source has target[j], and l the last before j where the target has source[i].
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import single, unsigned

TRANSPOSITIONS = ("none", "restricted", "full")
DIAGONAL, DELETE, INSERT, SWAP = 1, 2, 4, 8
_IMPOSSIBLE = single(np.inf)  # a float64 would widen the speller's sums
_MOST_CELLS_UNCOMPILED = 100  # starting Numba would take far longer


class Costs(NamedTuple):
    """By a source character's row, and for two of them by the target's symbol. A row can stand for a whole context.

    `insert` is for a symbol after the character, and `swap` for changing places with the next.
    """

    keep: Array
    substitute: Array
    delete: Array
    insert: Array
    swap: Array


class Source(NamedTuple):
    """The characters, and their rows of the Costs. rows[0] is for the start, before any character."""

    codes: Array
    rows: Array


class Target(NamedTuple):
    """The characters, and their columns of the Costs."""

    codes: Array
    symbols: Array


class Matrix(NamedTuple):
    """D, and a bit for each best way into each cell. `backpointers` may have no columns, if they are not wanted."""

    distances: Array
    backpointers: Array

    @classmethod
    def empty(cls, source_length: int, target_length: int) -> "Matrix":
        shape = source_length + 1, target_length + 1
        return cls(np.zeros(shape), np.zeros(shape, np.uint8))


class Edit(NamedTuple):
    """A step of an alignment, from the cell (i, j) to the cell (next_i, next_j)."""

    operation: int
    i: int
    j: int
    next_i: int
    next_j: int


class _Row(NamedTuple):
    """A source character, its costs, and the parts of the Matrix that its cells read and fill."""

    code: int
    keep: float
    substitute: Array
    delete: float
    insert: Array
    above: Array
    cells: Array
    backpointers: Array


def fill_matrix(source: Source, target: Target, costs: Costs, transpositions: str) -> Matrix:
    """By the recurrence for one of the TRANSPOSITIONS."""
    matrix = Matrix.empty(len(source.codes), len(target.codes))
    is_small = matrix.distances.size <= _MOST_CELLS_UNCOMPILED
    if transpositions == "none":
        (wagner_fischer.plain if is_small else wagner_fischer)(source, target, costs, matrix)
    elif transpositions == "restricted":
        (restricted_distance.plain if is_small else restricted_distance)(source, target, costs, np.inf, matrix)
    else:
        last_rows = np.zeros(costs.insert.shape[1], np.int64)
        (lowrance_wagner.plain if is_small else lowrance_wagner)(source, target, costs, last_rows, matrix)
    return matrix


@kernel
def wagner_fischer(source: Source, target: Target, costs: Costs, matrix: Matrix) -> None:
    """Fill the matrix, without transpositions."""
    _fill_first_row(source, target, costs, matrix)
    for i in range(1, len(source.codes) + 1):
        row = _start_row(source, costs, matrix, i)
        left = row.cells[0]
        for j in range(1, len(target.codes) + 1):
            left = _fill_cell(row, target, j, left, _IMPOSSIBLE)


@kernel
def restricted_distance(source: Source, target: Target, costs: Costs, budget: float, matrix: Matrix) -> float:
    """Fill the matrix, with transpositions of neighbours (optimal string alignment), and give the distance.

    No edit leaps over two rows. So once two are all over the `budget` it stops, and gives some cost over that.
    """
    distances = matrix.distances
    _fill_first_row(source, target, costs, matrix)
    least_above = distances[0, 0]
    for i in range(1, len(source.codes) + 1):
        row = _start_row(source, costs, matrix, i)
        least = left = row.cells[0]
        for j in range(1, len(target.codes) + 1):
            transposed = _IMPOSSIBLE
            if _are_transposed(source, target, i, j):
                transposed = distances[i - 2, j - 2] + costs.swap[source.rows[i - 1]]
            left = _fill_cell(row, target, j, left, transposed)
            least = min(least, left)
        if min(least, least_above) > budget:
            return least
        least_above = least
    return distances[len(source.codes), len(target.codes)]


@kernel
def _are_transposed(source: Source, target: Target, i: int, j: int) -> bool:
    """Whether the two prefixes end in the same two different characters, the other way round."""
    if i < 2 or j < 2:
        return False
    last = source.codes[unsigned(i - 1)]
    before = source.codes[unsigned(i - 2)]
    return last == target.codes[unsigned(j - 2)] and before == target.codes[unsigned(j - 1)] and last != before


@kernel
def lowrance_wagner(source: Source, target: Target, costs: Costs, last_rows: Array, matrix: Matrix) -> None:
    """Fill the matrix, with full transpositions. Codes are their own symbols, and `last_rows` has a zero for each."""
    distances = matrix.distances
    _fill_first_row(source, target, costs, matrix)
    for i in range(1, len(source.codes) + 1):
        row = _start_row(source, costs, matrix, i)
        left = row.cells[0]
        last_column = 0
        for j in range(1, len(target.codes) + 1):
            last_row = last_rows[target.symbols[j - 1]]
            transposed = _IMPOSSIBLE
            if row.code == target.codes[j - 1]:
                last_column = j
            elif last_row and last_column:
                deleted = distances[i - 1, 0] - distances[last_row, 0]
                inserted = distances[0, j - 1] - distances[0, last_column]
                swap = costs.swap[source.rows[last_row]]
                transposed = distances[last_row - 1, last_column - 1] + (deleted + inserted) + swap
            left = _fill_cell(row, target, j, left, transposed)
        last_rows[row.code] = i


@kernel
def _fill_first_row(source: Source, target: Target, costs: Costs, matrix: Matrix) -> None:
    """From the empty string, each character is inserted."""
    cells = matrix.distances[0]
    cells[0] = 0
    for j in range(len(target.codes)):
        cells[j + 1] = cells[j] + costs.insert[source.rows[0], target.symbols[j]]


@kernel
def _start_row(source: Source, costs: Costs, matrix: Matrix, i: int) -> _Row:
    """Look up what row i needs, and fill its first cell: to the empty string, each character is deleted."""
    context = unsigned(source.rows[i])
    row = _Row(
        code=source.codes[i - 1],
        keep=costs.keep[context],
        substitute=costs.substitute[context],
        delete=costs.delete[context],
        insert=costs.insert[context],
        above=matrix.distances[i - 1],
        cells=matrix.distances[i],
        backpointers=matrix.backpointers[i],
    )
    row.cells[0] = row.above[0] + row.delete
    return row


@kernel
def _fill_cell(row: _Row, target: Target, j: int, left: float, transposed: float) -> float:
    """Take the cheapest way into column j, and give its cost. `left` is that of the cell before."""
    here = unsigned(j)
    before = unsigned(j - 1)
    symbol = unsigned(target.symbols[before])
    diagonal = row.above[before] + (row.keep if row.code == target.codes[before] else row.substitute[symbol])
    deleted = row.above[here] + row.delete
    inserted = left + row.insert[symbol]
    best = min(diagonal, deleted, transposed, inserted)
    row.cells[here] = best
    if len(row.backpointers):
        row.backpointers[here] = (
            DIAGONAL * (diagonal == best)
            + DELETE * (deleted == best)
            + INSERT * (inserted == best)
            + SWAP * (transposed == best)
        )
    return best


def edits_into(source: str, target: str, backpointers: Array, i: int, j: int) -> Iterator[Edit]:
    """Each best way into a cell."""
    if i and j:
        ways = int(backpointers[i, j])
    elif i or j:
        ways = DELETE if i else INSERT
    else:
        return
    if ways & SWAP:
        yield Edit(SWAP, source.rindex(target[j - 1], 0, i - 1), target.rindex(source[i - 1], 0, j - 1), i, j)
    if ways & DIAGONAL:
        yield Edit(DIAGONAL, i - 1, j - 1, i, j)
    if ways & DELETE:
        yield Edit(DELETE, i - 1, j, i, j)
    if ways & INSERT:
        yield Edit(INSERT, i, j - 1, i, j)


def best_alignment(source: str, target: str, backpointers: Array) -> list[Edit]:
    """Follow the first backpointer of each cell, from the last."""
    edits = []
    i, j = len(source), len(target)
    while i or j:
        edit = next(edits_into(source, target, backpointers, i, j))
        edits.append(edit)
        i, j = edit.i, edit.j
    return edits[::-1]
