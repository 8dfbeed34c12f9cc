"""The recurrence of Wagner and Fischer (1974), with the transpositions of Lowrance and Wagner (1975)."""

from collections.abc import Iterator
from typing import NamedTuple

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned

NO_SWAPS, ADJACENT_SWAPS, ANY_SWAPS = range(3)
DIAGONAL, DELETE, INSERT, SWAP = 1, 2, 4, 8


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
    """rows[0] is for the start, before any character."""

    codes: Array
    rows: Array


class Target(NamedTuple):
    codes: Array
    symbols: Array


@kernel
def fill(
    source: Source,
    target: Target,
    costs: Costs,
    swaps: int,
    last_rows: Array,
    budget: float,
    matrix: Array,
    moves: Array,
) -> float:
    """matrix[i, j] is the least cost from the source's first i characters to the target's first j. Returns the last.

    It stops, with some cost over the `budget`, once two rows are all over that. Unless `moves` is empty, it gets the
    best moves into each cell. ANY_SWAPS needs `last_rows`, zeros by symbol.
    """
    width, above_least = len(target.codes), matrix[0, 0] * 0
    matrix[0, 0] = above_least
    for j in range(width):
        matrix[0, j + 1] = matrix[0, j] + costs.insert[source.rows[0], target.symbols[j]]
    for i in range(1, len(source.codes) + 1):
        row, code, last_column, above, cells = (
            unsigned(source.rows[i]),
            source.codes[i - 1],
            0,
            matrix[i - 1],
            matrix[i],
        )
        keep, substitute, delete, insert = costs.keep[row], costs.substitute[row], costs.delete[row], costs.insert[row]
        best = least = cells[0] = above[0] + delete
        for j in range(1, width + 1):
            at, symbol, is_same = (
                unsigned(j),
                unsigned(target.symbols[unsigned(j - 1)]),
                code == target.codes[unsigned(j - 1)],
            )
            diagonal = above[unsigned(j - 1)] + (keep if is_same else substitute[symbol])
            deleted, inserted = above[at] + delete, best + insert[symbol]
            best, is_swapped = min(min(diagonal, deleted), inserted), False
            k, column = (last_rows[symbol], last_column) if swaps == ANY_SWAPS else (i - 1, j - 1)
            if (
                swaps
                and last_column == column
                and min(k, column) > 0
                and source.codes[k - 1] == target.codes[j - 1]
                and not is_same
            ):
                between = (above[0] - matrix[k, 0]) + (matrix[0, j - 1] - matrix[0, column])
                swapped = matrix[k - 1, column - 1] + between + costs.swap[source.rows[k]]
                best, is_swapped = min(best, swapped), swapped <= best
            cells[at], least, last_column = best, min(least, best), j if is_same else last_column
            if len(moves):
                moves[i, j] = (
                    DIAGONAL * (diagonal == best)
                    + DELETE * (deleted == best)
                    + INSERT * (inserted == best)
                    + SWAP * is_swapped
                )
        if swaps == ANY_SWAPS:
            last_rows[code] = i
        if min(least, above_least) > budget:
            return least
        above_least = least
    return matrix[len(source.codes), width]


def origins(source: str, target: str, moves: Array, i: int, j: int) -> Iterator[tuple[int, int, int]]:
    """Each best move into a cell, and the cell that it comes from."""
    possible = int(moves[i, j]) if i and j else DELETE * bool(i) + INSERT * bool(j)
    if possible & SWAP:
        yield SWAP, source.rindex(target[j - 1], 0, i - 1), target.rindex(source[i - 1], 0, j - 1)
    for move, up, left in ((DIAGONAL, 1, 1), (DELETE, 1, 0), (INSERT, 0, 1)):
        if possible & move:
            yield move, i - up, j - left


def alignment(source: str, target: str, moves: Array) -> list[tuple[int, int, int, int, int]]:
    """One best path, as (move, i, j, next i, next j)."""
    path, i, j = [], len(source), len(target)
    while i or j:
        path.append((*next(origins(source, target, moves, i, j)), i, j))
        _, i, j, _, _ = path[-1]
    return path[::-1]
