"""A Working as a PDF, set by Typst. It needs no LaTeX and no network, and the same working gives the same bytes."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any

import typst

from workings.core.errors import UsageError
from workings.core.output_kinds import PDF_KEYWORD
from workings.explain import excerpts, paper, svg
from workings.explain.layout import body, cells, labels, lines, numeric_columns, where
from workings.explain.steps import (
    AnswerLine,
    Arcs,
    Bars,
    Formula,
    Gap,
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
    value_of,
)
from workings.explain.typst_math import TypstMath, string
from workings.explain.values import Quoted, show
from workings.explain.working import Working

_MATH = TypstMath()
_TOKEN_COLOURS = ("#cfe3ff", "#ffe3b8", "#d3f0d0")
_ZERO_WIDTH_SPACE, _NO_BREAK_SPACE = "\u200b", "\u00a0"
_MOST_CHARACTERS_NAMED = 8


def render(working: Working) -> bytes:
    source = _source(working)
    try:
        return _compiled(source)
    except typst.TypstError:
        missing = list(islice(_without_a_font(sorted(set(source) - set("\n"))), _MOST_CHARACTERS_NAMED))
        if not missing:
            raise
    named = ", ".join(f"{c} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})" for c in missing)
    raise UsageError(
        f"no font on this machine has {named}",
        "Install one that does, such as Noto (on Debian or Ubuntu: fonts-noto), or write .html instead.",
    ) from None


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _compiled(source: str) -> bytes:
    """PDF/A forbids the empty box that stands for a missing glyph, so Typst then fails. It also wants a date."""
    return typst.compile(source.encode(), font_paths=_fonts(), pdf_standards="a-2b", timestamp=0)


def _without_a_font(characters: Sequence[str]) -> Iterator[str]:
    """Typst's error does not name them all, so they are found by halving."""
    try:
        _compiled(f"#{string(' '.join(characters))}")
    except typst.TypstError:
        middle = len(characters) // 2
        if middle:
            yield from _without_a_font(characters[:middle])
            yield from _without_a_font(characters[middle:])
        else:
            yield from characters


def _source(working: Working) -> str:
    template = files(__package__).joinpath("working.typ").read_text("utf-8")
    lengths = (f"{length}mm" for length in (*paper.PAGE_MILLIMETRES, paper.MARGIN_MILLIMETRES))
    titles = _text(working.title), _text(paper.footer(working.title))
    document = _call("working", *titles, string(PDF_KEYWORD), *lengths, _steps(body(working), 2))
    return f"{template}\n#{document}\n"


def _call(function: str, *arguments: Any) -> str:
    written = (str(item).lower() if isinstance(item, bool) else str(item) for item in arguments)
    return f"{function}({', '.join(written)})"


def _array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def _joined(parts: Iterable[str]) -> str:
    return "\n".join(["{", *parts, "}"])


def _text(value: Any) -> str:
    return string(_ZERO_WIDTH_SPACE.join(paper.breakable(paper.in_reading_order(show(value)))))


def _steps(steps: Sequence[Step], depth: int) -> str:
    return _joined(_step(step, depth) for step in steps)


def _step(step: Step, depth: int) -> str:
    match step:
        case Note() | Omitted():
            return _call("right-to-left" if paper.is_right_to_left_sentence(step.text) else "par", _text(step.text))
        case Formula():
            return _equation(step.name, _MATH.sides(step))
        case Rule():
            return _equation(step.name, ["=", _MATH.write(step.expression)], where(step))
        case Key():
            return _call("par", _call("small", _text(step.note().text)))
        case Table():
            return _joined([*_panels(step), _steps(list(lines(step).values()), depth)])
        case Tokens():
            return _captioned(step.caption, _tokens(step))
        case Bars():
            return _step(step.table(), depth)
        case Tree() | Arcs():
            return _drawing(step)
        case Listing():
            return _listing(step)
        case Occurrences():
            return _occurrences(step)
        case AnswerLine():
            return _call("answer-line", _text(step.label))
        case Room():
            return _call("room", step.lines)
        case Section():
            return _section(step, depth)


def _section(section: Section, depth: int) -> str:
    heading = _call("heading", f"level: {depth}", _text(section.title))
    match section.steps:
        case [*steps, Room() as room]:
            return _call("question", _joined([heading, _steps(steps, depth + 1)]), room.lines)
    return _joined([heading, _steps(section.steps, depth + 1)])


def _equation(name: str, sides: Sequence[str], after: str = "") -> str:
    return _call("formula", _text(name), f"$display({_MATH.row(sides)})$", _text(after))


def _captioned(caption: str, content: str) -> str:
    return _joined([_call("caption", _text(caption)), content]) if caption else content


def _panels(table: Table) -> Iterator[str]:
    texts, marked, numeric = cells(table), set(table.marked), numeric_columns(table)

    def cell(r: int, c: int) -> str:
        value, text = value_of(table.rows[r][c]), _text(texts[r][c])
        if isinstance(value, Gap):
            return _call("gap", len(value))
        if (r, c) in marked:
            return _call("marked", text)
        return _call("shaded", f"{80 * value:.0f}%", text) if table.shaded and isinstance(value, float) else text

    for panel in paper.panels(table):
        widths = _array(f"{share:.2%}" for share in panel.shares) if panel.must_wrap else max(len(panel.columns), 1)
        aligns = _array("right" if numeric[c] else "left" for c in panel.columns)
        header = _array(_text(table.columns[c]) for c in panel.columns if table.columns)
        content = (cell(r, c) for r in range(len(texts)) for c in panel.columns)
        drawn = _call("panel", widths, aligns, header, panel.is_short, paper.has_gaps(table), *content)
        yield _captioned(panel.caption, drawn)


def _tokens(step: Tokens) -> str:
    def fill(index: int) -> str:
        if not step.weights:
            return _call("rgb", string(_TOKEN_COLOURS[index % len(_TOKEN_COLOURS)]))
        colour = "240, 110, 40" if step.weights[index] >= 0 else "60, 130, 240"
        return f"rgb({colour}).lighten({0.94 - 0.6 * abs(step.weights[index]):.0%})"

    boxes = (
        _call("token", _text(Quoted(token)), _text(label), fill(index))
        for index, (token, label) in enumerate(zip(step.tokens, labels(step), strict=True))
    )
    return _call("par", f"{_array(boxes)}.join(h(2pt, weak: true))")


def _listing(step: Listing) -> str:
    code = (_text(line or " ").replace(" ", _NO_BREAK_SPACE, len(line) - len(line.lstrip(" "))) for line in step.lines)
    return _captioned(step.caption, _call("listing", *code))


def _occurrences(step: Occurrences) -> str:
    marks = {"plain": "text", "match": "matched", "marked": "underline"}
    rows = []
    for line in step.lines:
        stretches = _joined(_call(marks[role], _text(text)) for text, role in excerpts.sides(line).stretches())
        rows.append(_array([_text(excerpts.source(line)), str(excerpts.is_right_to_left(line)).lower(), stretches]))
    heading = excerpts.heading(step)
    return _captioned(heading, _call("occurrences", *rows)) if rows else _call("par", _call("emph", _text(heading)))


def _drawing(step: Tree | Arcs) -> str:
    """The lines are SVG. The labels are set by Typst, which finds their fonts."""
    drawing = svg.drawing(step)
    if not (unit := drawing.points_to_a_unit()):
        return _listing(paper.down_the_page(step))
    placed = (_call("", label.x, label.y, string(show(label.text)), label.is_note) for label in drawing.labels)
    strokes = string(svg.document("".join(drawing.strokes), drawing.width, drawing.height))
    return _call("drawing", strokes, drawing.width, drawing.height, f"{unit:.3f}pt", *placed)
