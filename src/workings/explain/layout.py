"""Decisions about layout that all renderers share."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from workings.explain.values import is_number, show
from workings.explain.working import Arcs, Formula, Table, Tree

_ARROWS = {(-1, -1): "↖", (-1, 0): "↑", (-1, 1): "↗", (0, -1): "←", (0, 1): "→", (1, -1): "↙", (1, 0): "↓", (1, 1): "↘"}


def cells(table: Table) -> list[list[str]]:
    """The text of each cell, followed by an arrow towards each cell that it came from."""
    texts = [[show(value) for value in row] for row in table.rows]
    for (row, column), (source_row, source_column) in table.pointers:
        direction = (source_row > row) - (source_row < row), (source_column > column) - (source_column < column)
        is_adjacent = max(abs(source_row - row), abs(source_column - column)) == 1
        name = table.columns[source_column] if abs(source_column - column) > 1 else table.rows[source_row][0]
        texts[row][column] += f" {_ARROWS[direction]}{'' if is_adjacent else show(name)}"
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


def arc_heights(heads: Sequence[int]) -> list[int]:
    """Each word's arc lies above the shorter ones that it overlaps, and the root's above all."""
    heights, skyline = [0] * len(heads), [0] * (len(heads) + 1)
    for word, head in sorted(enumerate(heads, 1), key=lambda arc: abs(arc[0] - arc[1])):
        if head:
            left, right = sorted((word, head))
            heights[word - 1] = 1 + max(skyline[left:right])
            skyline[left:right] = [heights[word - 1]] * (right - left)
    return [height or max(heights) + 1 for height in heights]


def arc_lines(arcs: Arcs) -> list[str]:
    """A line for each word, with the arcs at its left."""
    heights = arc_heights(arcs.heads)
    strokes = [[0] * (2 * max(heights)) for _ in heights]  # bits for up, down, left and right
    for word, (head, height) in enumerate(zip(arcs.heads, heights, strict=True)):
        column, (top, bottom) = 2 * (max(heights) - height), sorted((word, head - 1 if head else word))
        for row in {top, bottom}:
            strokes[row][column:] = [
                bits | 8 | 4 * (place > 0 or not head) for place, bits in enumerate(strokes[row][column:])
            ]
        for row in range(top, bottom + 1):
            strokes[row][column] |= (row > top) + 2 * (row < bottom)
    lines = ["".join(" ╵╷│╴╯╮┤╶╰╭├─┴┬┼"[bits] for bits in row) + "▸" for row in strokes]
    for texts in (arcs.words, arcs.labels, arcs.tags):
        width = max(cell_len(show(cell)) for cell in texts) + 1
        lines = [f"{line} {set_cell_size(show(cell), width)}" for line, cell in zip(lines, texts, strict=True)]
    return [line.rstrip() for line in lines]
