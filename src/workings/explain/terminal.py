"""A Working on a terminal. All text goes in as `Text`, so none of it is read as markup."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from workings.explain.layout import arc_lines, body, cells, labels, lines, numeric_columns, outline, rule_text
from workings.explain.notation import Notation
from workings.explain.steps import (
    Arcs,
    Bars,
    Formula,
    Key,
    Listing,
    Note,
    Omitted,
    Rule,
    Section,
    Step,
    Table,
    Tokens,
    Tree,
)
from workings.explain.values import Quoted, show
from workings.explain.working import Working

_ALTERNATING = ("black on #cfe3ff", "black on #ffe3b8", "black on #d3f0d0", "black on #f3d4ee")

_LONGEST_CELL = 5000


def render(working: Working) -> str:
    text = io.StringIO()
    Console(file=text, width=120, color_system=None, force_jupyter=False).print(draw(working))
    return "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


def draw(working: Working) -> RenderableType:
    title = [Text(show(working.title), "bold"), Text()] if working.title else []
    return Group(*title, *_steps(body(working)))


def _steps(steps: Sequence[Step]) -> Iterator[RenderableType]:
    for before, step in zip([None, *steps], steps, strict=False):
        if before and not (isinstance(before, Formula | Rule) and isinstance(step, Formula | Rule)):
            yield Text()
        if isinstance(step, Table | Tokens | Bars | Listing) and step.caption:
            yield Text(show(step.caption), "italic")
        yield _step(step)


def _step(step: Step) -> RenderableType:
    match step:
        case Note() | Omitted():
            return Text(show(step.text))
        case Formula():
            *working_out, value = Notation().sides(step)
            return Text.assemble(show(step.name), _cut("".join(working_out)), (_cut(value), "bold"))
        case Rule():
            return Text(rule_text(step))
        case Key():
            return Text(show(step.note().text), "dim")
        case Table():
            formulas = list(lines(step).values())
            return Group(_table(step), Text(), *_steps(formulas)) if formulas else _table(step)
        case Tokens():
            return _TokenRows(step)
        case Bars():
            return _table(step.table())
        case Tree():
            nodes = outline(step)
            return Group(*(Text.assemble(lead, show(n.label), "  ", (show(n.note), "dim")) for lead, n in nodes))
        case Arcs():
            return Text("\n".join(arc_lines(step)))
        case Listing():
            return Text("\n".join(map(show, step.lines)))
        case Section():
            indented = Padding(Group(*_steps(step.steps)), (0, 0, 0, 2), expand=False)
            return Group(Text(show(step.title), "bold"), indented)


def _cut(text: str) -> str:
    """Rich takes quadratic time to fold a cell, and one word of a corpus can be megabytes long."""
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def _table(table: Table) -> Grid:
    has_header = bool(table.columns)
    grid = Grid(box=box.SIMPLE_HEAD if has_header else None, show_header=has_header, show_edge=False, pad_edge=False)
    for index, numeric in enumerate(numeric_columns(table)):
        name = Text(show(table.columns[index]) if has_header else "")
        grid.add_column(name, justify="right" if numeric else "left", overflow="fold")
    marked = set(table.marked)
    for r, row in enumerate(cells(table)):
        grid.add_row(*(Text(_cut(text), "bold green" if (r, c) in marked else "") for c, text in enumerate(row)))
    return grid


@dataclass
class _TokenRows:
    """Tokens over their labels, wrapped together at the terminal's width."""

    step: Tokens

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        above, below, used = Text(), Text(style="dim"), 0
        for index, (token, label) in enumerate(zip(self.step.tokens, labels(self.step), strict=True)):
            token = show(Quoted(token))
            width = max(cell_len(token), cell_len(label)) + 1
            if used and used + width > options.max_width:
                yield from (above, below)
                above, below, used = Text(), Text(style="dim"), 0
            above.append(token, self._style(index)).append(" " * (width - cell_len(token)))
            below.append(label + " " * (width - cell_len(label)))
            used += width
        yield from (above, below)

    def _style(self, index: int) -> str:
        if not self.step.weights:
            return _ALTERNATING[index % len(_ALTERNATING)]
        weight = self.step.weights[index]
        levels = 255, round(248 - 130 * abs(weight)), round(235 - 175 * abs(weight))
        return "black on rgb({},{},{})".format(*(levels if weight >= 0 else levels[::-1]))
