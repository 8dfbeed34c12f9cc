"""Decisions about layout that all renderers share."""

from collections.abc import Iterator

from workings.explain.values import is_number, show
from workings.explain.working import Formula, Table, Tree

_ARROWS = {(-1, -1): "↖", (-1, 0): "↑", (-1, 1): "↗", (0, -1): "←", (0, 1): "→", (1, -1): "↙", (1, 0): "↓", (1, 1): "↘"}


def cells(table: Table) -> list[list[str]]:
    """The text of each cell, followed by an arrow towards each cell that it came from."""
    texts = [[show(value) for value in row] for row in table.rows]
    for (row, column), (source_row, source_column) in table.pointers:
        direction = (source_row > row) - (source_row < row), (source_column > column) - (source_column < column)
        is_adjacent = max(abs(source_row - row), abs(source_column - column)) == 1
        texts[row][column] += f" {_ARROWS[direction]}{'' if is_adjacent else show(table.rows[source_row][0])}"
    return texts


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold only numbers, and so align to the right."""
    if not table.rows:
        return [False] * len(table.columns)
    return [all(value is None or is_number(value) for value in column) for column in zip(*table.rows, strict=True)]


def equation(formula: Formula) -> str:
    """A formula up to its last equals sign."""
    return " = ".join(filter(None, (show(formula.name), formula.filled()))) + " = "


def outline(tree: Tree, first: str = "", rest: str = "") -> Iterator[tuple[str, Tree]]:
    """Each node in reading order, with the lines that lead to it."""
    yield first, tree
    for number, child in enumerate(tree.children, 1):
        branch, trunk = ("└─ ", "   ") if number == len(tree.children) else ("├─ ", "│  ")
        yield from outline(child, rest + branch, rest + trunk)
