"""Decisions about layout that all renderers share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.cells import cell_len, set_cell_size

from workings.explain.notation import Notation, plain
from workings.explain.steps import (
    Arcs,
    Formula,
    Gap,
    Key,
    Note,
    Place,
    Rule,
    Section,
    Step,
    Table,
    Tokens,
    Tree,
    flattened,
    value_of,
    visible,
)
from workings.explain.values import Quoted, is_number, show, show_with_decimal
from workings.explain.working import Working

_ARROWS = {(-1, -1): "↖", (-1, 0): "↑", (-1, 1): "↗", (0, -1): "←", (0, 1): "→", (1, -1): "↙", (1, 0): "↓", (1, 1): "↘"}
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_BOX_DRAWINGS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"  # by the sum of their strokes
_MOST_LINES = 150


def body(working: Working) -> list[Step]:
    """The answer, the steps, and a key to the signs that drawing them brings in."""
    opening: list[Step] = [Note(working.answer)] if working.answer else []
    return _keyed([*opening, *visible(working.steps)], working.steps)


def with_key(steps: Sequence[Step]) -> list[Step]:
    """For a part that is read on its own, as one question of a sheet is."""
    return _keyed(steps, steps)


def _keyed(drawn: Sequence[Step], whole: Sequence[Step]) -> list[Step]:
    steps = list(flattened(whole))
    keys = [step for step in steps if isinstance(step, Key)]
    signs = {}
    if any(" " in text for step in steps for text in _quoted_texts(step)):
        signs["␣"] = "a space"
    if any(isinstance(step, Table) and step.pointers for step in steps):
        signs["an arrow"] = "the way to the cell that won"
    if len(keys) == 1:  # one of several is about its own section, which may not have these signs
        return list(_with_signs(drawn, keys[0], signs))
    unexplained = {sign: meaning for sign, meaning in signs.items() if all(sign not in key.signs for key in keys)}
    return [*drawn, Key(unexplained)] if unexplained else list(drawn)


def _with_signs(steps: Sequence[Step], key: Key, signs: dict[str, str]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Section):
            yield replace(step, steps=list(_with_signs(step.steps, key, signs)))
        else:
            yield Key({**signs, **key.signs}) if step is key else step


def _quoted_texts(step: Step) -> Sequence[str]:
    if isinstance(step, Table):
        return [cell for row in (step.columns, *step.values()) for cell in row if isinstance(cell, Quoted)]
    return step.tokens if isinstance(step, Tokens) else ()


def cell_text(cell: Any, decimals: int | None = None) -> str:
    value = value_of(cell)
    if isinstance(value, tuple) and value is not cell:
        return Notation().value(value)
    return show_with_decimal(round(value, decimals) if decimals is not None and isinstance(value, float) else value)


def labels(tokens: Tokens) -> list[str]:
    return [cell_text(label, tokens.decimals) for label in tokens.labels]


def lines(table: Table) -> dict[Place, Formula]:
    """The cells whose formulas are written out, in the order in which they are filled."""
    if not table.has_lines:
        return {}
    formulas = {place: cell for place, cell in table.formulas().items() if cell.expression is not None}
    places = list(formulas)
    if len(places) > _MOST_LINES:
        places = [place for place in table.marked if place in formulas][:_MOST_LINES]
    return {place: formulas[place] for place in sorted(places, key=lambda place: filling_turn(table.order, *place))}


def filling_turn(order: str, row: int, column: int) -> Place:
    if order.startswith("spans"):
        diagonal = row + 1 if order == "spans" else row
        return abs(column - diagonal), row
    return (column, row) if order == "columns" else (row, column)


def _sign(number: int) -> int:
    return max(min(number, 1), -1)


def cells(table: Table) -> list[list[str]]:
    """The text of each cell, followed by an arrow towards each cell that it came from."""
    texts = [[cell_text(cell, table.decimals) for cell in row] for row in table.rows]
    for (row, column), (source_row, source_column) in table.pointers:
        direction = _sign(source_row - row), _sign(source_column - column)
        is_adjacent = max(abs(source_row - row), abs(source_column - column)) == 1
        name = table.columns[source_column] if abs(source_column - column) > 1 else table.rows[source_row][0]
        texts[row][column] += f" {_ARROWS[direction]}{'' if is_adjacent else show(name)}"
    return texts


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold only numbers, and so align to the right."""
    if not table.rows:
        return [False] * len(table.columns)
    columns = zip(*table.values(), strict=True)
    return [all(value is None or isinstance(value, Gap) or is_number(value) for value in column) for column in columns]


def equation(formula: Formula) -> str:
    return show(formula.name) + "".join(Notation().sides(formula))


def rule_text(rule: Rule) -> str:
    return f"{show(rule.name)} = {plain(rule.expression)}{where(rule)}"


def where(rule: Rule) -> str:
    return rule.where and f", {show(rule.where)}"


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
    """A line for each word. At its left, an arc comes from its head's line and ends in an arrow."""
    heights = _nested_heights(arcs.heads)
    width = 2 * max(heights) + 1
    strokes = [[0] * width for _ in heights]
    for word, head in enumerate(arcs.heads):
        column = width - 1 - 2 * heights[word]
        ends = sorted({word, head - 1 if head else word})
        for row in ends:
            strokes[row][column] |= _RIGHT if head else _LEFT | _RIGHT
            for place in range(column + 1, width):
                strokes[row][place] |= _LEFT | _RIGHT
        for row in range(ends[0], ends[-1]):
            strokes[row][column] |= _DOWN
            strokes[row + 1][column] |= _UP
    drawn = [[_BOX_DRAWINGS[bits] for bits in row] for row in strokes]
    for word, height in enumerate(heights):
        drawn[word][width - 2 * height] = "▸"
    rows = ["".join(row) for row in drawn]
    for texts in (arcs.words, arcs.labels, arcs.tags):
        width = max(cell_len(show(cell)) for cell in texts) + 1
        rows = [f"{row} {set_cell_size(show(cell), width)}" for row, cell in zip(rows, texts, strict=True)]
    return [row.rstrip() for row in rows]


def _nested_heights(heads: Sequence[int]) -> list[int]:
    """As `arc_heights`, but a word's arc also lies above those to its dependents, or a chain would look flat.

    Two arcs that share a line are at one height only if they come from the same head.
    """
    heights = [0] * len(heads)
    spans = [sorted((word, head or word)) for word, head in enumerate(heads, 1)]
    at_line: list[dict[int, int]] = [{} for _ in range(len(heads) + 1)]  # the height of each head's arcs that pass it
    for word in sorted(range(len(heads)), key=lambda word: -_depth(heads, word)):
        head, (top, bottom) = heads[word], spans[word]
        passed = at_line[top : bottom + 1]
        heights[word] = 1 + max((h for line in passed for other, h in line.items() if other != head), default=0)
        for line in passed:
            line[head] = max(line.get(head, 0), heights[word])
    return heights


def _depth(heads: Sequence[int], word: int) -> int:
    """A student's heads, or a greedy decoder's, can form a cycle."""
    depth = 0
    while heads[word] and depth < len(heads):
        word, depth = heads[word] - 1, depth + 1
    return depth
