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

from workings.explain import excerpts, paper
from workings.explain.layout import arc_lines, body, cells, labels, lines, numeric_columns, outline, rule_text
from workings.explain.notation import Notation
from workings.explain.steps import (
    AnswerLine,
    Arcs,
    Bars,
    Formula,
    Key,
    Listing,
    Note,
    Occurrences,
    Omitted,
    Room,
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
_GAP = 3  # between columns
_NARROWEST_SIDE = 16  # of a concordance in columns
_RIGHT_TO_LEFT_MARK = "\u200f"
_MARKS = {"plain": ("{}", ""), "match": ("[{}]", "bold green"), "marked": ("‹{}›", "bold")}


def render(working: Working, width: int = 120) -> str:
    text = io.StringIO()
    Console(file=text, width=width, color_system=None, force_jupyter=False).print(draw(working))
    return "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


def draw(working: Working) -> RenderableType:
    title = [Text(show(working.title), "bold"), Text()] if working.title else []
    return Group(*title, *_steps(body(working)))


def _steps(steps: Sequence[Step]) -> Iterator[RenderableType]:
    for before, step in zip([None, *steps], steps, strict=False):
        if before and not (isinstance(before, Formula | Rule) and isinstance(step, Formula | Rule)):
            yield Text()
        if isinstance(step, Tokens | Listing) and step.caption:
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
            return Group(_Panels(step), Text(), *_steps(formulas)) if formulas else _Panels(step)
        case Tokens():
            return _TokenRows(step)
        case Bars():
            return _Panels(step.table())
        case Tree():
            nodes = outline(step)
            return Group(*(Text.assemble(lead, show(n.label), "  ", (show(n.note), "dim")) for lead, n in nodes))
        case Arcs():
            return Text("\n".join(arc_lines(step)))
        case Listing():
            return Text("\n".join(map(show, step.lines)))
        case Occurrences():
            return _Concordance(step)
        case AnswerLine():
            return Text(f"{show(step.label)} {'_' * 30}".lstrip())
        case Room():
            return Text("\n" * step.lines)
        case Section():
            indented = Padding(Group(*_steps(step.steps)), (0, 0, 0, 2), expand=False)
            return Group(Text(show(step.title), "bold"), indented)


def _cut(text: str) -> str:
    """Rich takes quadratic time to fold a cell, and one word of a corpus can be megabytes long."""
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


@dataclass
class _Panels:
    """A table, in as many parts as the terminal's width needs."""

    table: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        texts = cells(self.table)
        for number, panel in enumerate(paper.panels(self.table, options.max_width + _GAP, cell_len, _GAP)):
            if number:
                yield Text()
            if panel.caption:
                yield Text(show(panel.caption), "italic")
            yield _grid(self.table, texts, panel.columns)


def _grid(table: Table, texts: Sequence[Sequence[str]], columns: Sequence[int]) -> Grid:
    has_header, numeric, marked = bool(table.columns), numeric_columns(table), set(table.marked)
    grid = Grid(box=box.SIMPLE_HEAD if has_header else None, show_header=has_header, show_edge=False, pad_edge=False)
    for c in columns:
        name = Text(show(table.columns[c]) if has_header else "")
        grid.add_column(name, justify="right" if numeric[c] else "left", overflow="fold")
    for r, row in enumerate(texts):
        grid.add_row(*(Text(_cut(row[c]), "bold green" if (r, c) in marked else "") for c in columns))
    return grid


@dataclass
class _Concordance:
    """The matches in a column where there is room, and otherwise each line as running text."""

    step: Occurrences

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        yield Text(show(excerpts.heading(self.step)), "italic")
        if not self.step.lines:
            return
        lines = [excerpts.sides(line) for line in self.step.lines]
        sources = [Text(excerpts.source(line), "dim") for line in self.step.lines]
        match_width = max(_marked([line.match]).cell_len for line in lines)
        room = options.max_width - max(source.cell_len for source in sources) - match_width - 2 * _GAP
        if excerpts.can_align(self.step) and room >= 2 * _NARROWEST_SIDE:
            directions = list(map(excerpts.is_right_to_left, self.step.lines))
            yield from _in_columns(lines, sources, directions, room // 2, match_width)
            return
        for line, source in zip(lines, sources, strict=True):
            yield Padding(Text.assemble(source, "  ", _marked(line.stretches())), (0, 0, 0, 2), expand=False)


def _in_columns(
    lines: Sequence[excerpts.Sides], sources: Sequence[Text], directions: Sequence[bool], side: int, match_width: int
) -> Iterator[Text]:
    lefts = [_ending(_marked(line.left), side) for line in lines]
    left_width, source_width = max(left.cell_len for left in lefts), max(source.cell_len for source in sources)
    for line, left, source, is_right_to_left in zip(lines, lefts, sources, directions, strict=True):
        rest = _marked([line.match, *line.right])
        rest.truncate(match_width + side, overflow="ellipsis")
        row = Text.assemble(" " * (left_width - left.cell_len), left, rest)
        if is_right_to_left:  # a terminal that turns the text round turns its padding too, so the column holds
            padding = " " * (match_width + side - rest.cell_len)
            row = Text.assemble(_RIGHT_TO_LEFT_MARK, row, padding, _RIGHT_TO_LEFT_MARK)
        yield Text.assemble("  ", source, " " * (source_width - source.cell_len + _GAP), row)


def _marked(stretches: Sequence[excerpts.Stretch]) -> Text:
    """Brackets keep the marks where there is no colour."""
    return Text.assemble(*((_MARKS[role][0].format(_cut(text)), _MARKS[role][1]) for text, role in stretches))


def _ending(text: Text, width: int) -> Text:
    if text.cell_len <= width:
        return text
    start = max(len(text) - width, 0)
    while cell_len(text.plain[start:]) >= width:
        start += 1
    return Text("…") + text[start:]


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
