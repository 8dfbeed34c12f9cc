"""A Working as HTML, with trees in SVG. It needs no script and no network."""

import json
import math
import re
from collections.abc import Container, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import chain, cycle, takewhile
from typing import Any

import xxhash

from workings.core.output_kinds import GENERATOR
from workings.explain import excerpts, paper, svg
from workings.explain.colours import PALETTE
from workings.explain.expression import Reference
from workings.explain.layout import (
    body,
    cell_text,
    cells,
    equation,
    labels,
    lines,
    numeric_columns,
    outline,
    rule_text,
    where,
)
from workings.explain.mathml import MathML
from workings.explain.steps import (
    AnswerLine,
    Arcs,
    Bars,
    Entry,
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
    Stack,
    Step,
    Table,
    Tokens,
    Tree,
    flattened,
    value_of,
)
from workings.explain.values import Quoted, show
from workings.explain.working import Working

_WITH_EXPONENT = re.compile(r"(?<![\w.])-?\d{1,20}(?:\.\d{1,20})?e[-+]\d{1,9}")


def stylesheet() -> str:
    return files(__package__).joinpath("working.css").read_text("utf-8")


def page_style() -> str:
    return files(__package__).joinpath("page.css").read_text("utf-8")


def script() -> str:
    """It defines `enliven(root)`, after which cells and tokens can be chosen."""
    return files("workings").joinpath("web/static/stepper.js").read_text("utf-8")


def render(working: Working) -> str:
    style = files(__package__).joinpath("paper.css").read_text("utf-8")
    footer = f"@page {{ @bottom-left {{ content: {_css_string(paper.footer(working.title))}; }} }}"
    return page(working.title, f"<style>{style}{footer}</style>{fragment(working, for_paper=True)}")


def _css_string(text: str) -> str:
    escaped = "".join(f"\\{ord(character):x}" for character in show(text))
    return f'"{escaped}"'


def page(title: str, content: str) -> str:
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">{GENERATOR}'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        f"<title>{_text(title)}</title></head>\n"
        f'<body style="max-width:60rem;margin:2rem auto;padding:0 1rem;background:Canvas">{content}</body></html>\n'
    )


def fragment(working: Working, *, styled: bool = True, for_paper: bool = False) -> str:
    """`for_paper` adds a second form of whatever is too wide to print, which needs paper.css."""
    style = f"<style>{stylesheet()}</style>" if styled else ""
    title = f"<h3>{_sentence(working.title)}</h3>" if working.title else ""
    steps = body(working)
    answer = _paragraph(working.answer, ' class="answer"') if working.answer else ""
    drawn = _steps(steps[1:] if answer else steps, for_paper, {})
    # The two other classes keep a notebook's MathJax away from dollar signs in the text.
    return f'{style}<div class="working tex2jax_ignore mathjax_ignore">{title}{answer}{drawn}</div>'


def _text(value: Any) -> str:
    return escape(show(value))


def _sentence(text: str) -> str:
    """Quotations are set apart, or two right-to-left ones in a row would change places."""
    return paper.QUOTATION.sub(r"“<bdi>\1</bdi>”", _text(text)) if paper.has_right_to_left(text) else _text(text)


def _paragraph(text: str, attributes: str = "") -> str:
    """A browser would break a line at the sign of an exponent, as at a hyphen."""
    content = _WITH_EXPONENT.sub(r'<span class="numeral">\g<0></span>', _sentence(text))
    return f"<p{attributes}{' dir=rtl' if paper.is_right_to_left_sentence(text) else ''}>{content}</p>"


def _steps(steps: Sequence[Step], for_paper: bool, outer_anchors: Mapping[str, str]) -> str:
    """Of two sets of lines that back one name, the nearer counts."""
    evidence = (step for step in (*flattened(steps), *steps) if isinstance(step, Occurrences) and step.backs)
    anchors = {**outer_anchors, **{step.backs: _anchor(step) for step in evidence}}
    return "\n".join(
        _step(step, for_paper, anchors, explained_places(steps[number + 1 :]) if isinstance(step, Tokens) else ())
        for number, step in enumerate(steps)
    )


def explained_places(following: Sequence[Step]) -> set[int]:
    """The places of the tokens that have a section, before the next row of tokens begins."""
    own = takewhile(lambda step: not isinstance(step, Tokens), following)
    return {place for step in own if isinstance(step, Section) for place in step.tokens}


def _anchor(step: Occurrences) -> str:
    """From its content, as a page can hold several workings."""
    return f"lines-{xxhash.xxh3_64_hexdigest(ascii(step).encode())}"


def _step(step: Step, for_paper: bool, anchors: Mapping[str, str], explained: Container[int] = ()) -> str:
    """`anchors` lead from the name of a formula to the lines that back it."""
    match step:
        case Note() | Omitted():
            return _paragraph(step.text)
        case Formula():
            return _formula(step, anchor=anchors.get(step.name))
        case Rule():
            written = _math(["<mo>=</mo>", MathML().write(step.expression)], rule_text(step))
            return f'<p class="formula rule">{_text(step.name)} {written}{_text(where(step))}</p>'
        case Key():
            return f'<p class="key">{_sentence(step.note().text)}</p>'
        case Table():
            return _table_with_lines(step, for_paper, anchors)
        case Tokens():
            return _figure(step.caption, _tokens(step, explained))
        case Bars():
            return _figure(step.caption, _bars(step))
        case Tree() | Arcs():
            picture = _picture(step)
            if for_paper and not svg.drawing(step).points_to_a_unit():
                return _by_medium(picture, _step(paper.down_the_page(step), for_paper, anchors))
            return picture
        case AnswerLine():
            return f'<p class="answer-line"><span>{_text(step.label)}</span></p>'
        case Room(lines=0):
            return '<div class="room" hidden></div>'
        case Room():
            return f'<div class="room" style="height:{7 * step.lines}mm"><small>Working</small></div>'
        case Listing():
            code = "\n".join(map(_text, step.lines))
            return _figure(step.caption, f"<pre>{code}</pre>")
        case Occurrences():
            return _occurrences(step)
        case Section():
            summary = f"<summary>{_sentence(step.title)}</summary>"
            tokens = f' data-tokens="{" ".join(map(str, step.tokens))}"' if step.tokens else ""
            content = _steps(step.steps, for_paper, anchors)
            return f"<details{' open' if step.prominent else ''}{tokens}>{summary}{content}</details>"


def _table_with_lines(table: Table, for_paper: bool, anchors: Mapping[str, str]) -> str:
    whole = _table(table, anchors=anchors)
    worked = "".join(_formula(formula, f' data-of="{r},{c}"') for (r, c), formula in lines(table).items())
    panels = paper.panels(table) if for_paper else []
    if len(panels) > 1 or any(panel.must_wrap for panel in panels):
        printed = "".join(_figure(panel.caption, _table(table, panel)) for panel in panels)
        return _by_medium(_figure(table.caption, whole), printed) + worked
    return _figure(table.caption, whole + _chart_key(table) + worked)


def _picture(step: Tree | Arcs) -> str:
    """Its words run the way that they are read."""
    words = step.words if isinstance(step, Arcs) else [node.label for _, node in outline(step) if not node.children]
    direction = _direction(words)
    picture = svg.picture(step, from_the_right=direction == "rtl")
    return f'<figure class="drawing" tabindex="0" dir="{direction}">{picture}</figure>'


def _direction(words: Sequence[str]) -> str:
    """A browser that guesses it does not look inside <bdi> or a picture."""
    return "rtl" if paper.is_right_to_left(" ".join(words)) else "ltr"


def _by_medium(on_screen: str, on_paper: str) -> str:
    return f'<div class="on-screen">{on_screen}</div><div class="on-paper">{on_paper}</div>'


def _formula(formula: Formula, attributes: str = "", *, anchor: str | None = None) -> str:
    written = _math(MathML().sides(formula), equation(formula))
    name = _linked(f"<bdi>{_text(paper.in_reading_order(formula.name))}</bdi>", anchor)
    return f'<p class="formula"{attributes} data-name="{_text(formula.name)}">{name} {written}</p>'


def _linked(content: str, anchor: str | None) -> str:
    return f'<a href="#{anchor}">{content}</a>' if anchor else content


def _math(parts: Sequence[str], in_plain_text: str) -> str:
    return f'<math displaystyle="true" alttext="{escape(in_plain_text)}">{"".join(parts)}</math>'


def _figure(caption: str, content: str) -> str:
    heading = f"<figcaption>{_sentence(caption)}</figcaption>" if caption else ""
    return f"<figure>{heading}{content}</figure>"


def _table(table: Table, panel: paper.Panel | None = None, *, anchors: Mapping[str, str] | None = None) -> str:
    aligns, marked = [' class="number"' if numeric else "" for numeric in numeric_columns(table)], set(table.marked)
    can_choose = not panel and (table.order or any(map(_is_calculated, chain.from_iterable(table.rows))))
    sources = table.sources() if can_choose else {}

    def data(r: int, c: int, text: str) -> str:
        cell, extras = table.rows[r][c], ""
        if isinstance(cell, Gap):
            return f'<td class="gap" style="min-width:{len(cell)}ch"></td>'
        if can_choose:
            extras += f' data-at="{r},{c}"{_names(cell)}'
        if (r, c) in sources:
            places = " ".join(f"{row},{column}" for row, column in sources[r, c])
            extras += f' data-from="{places}"'
        if isinstance(cell, Formula) and cell.expression is not None:
            extras += f' title="{escape(equation(cell))}"'
        if table.shaded and isinstance(value := value_of(cell), float):
            extras += f' style="background:rgba(240,110,40,{0.6 * value:.2f})"'
        content = f"<mark>{escape(text)}</mark>" if (r, c) in marked else escape(text)
        if isinstance(cell, Stack) and not panel:
            content = f'<ul class="entries">{"".join(map(_entry, cell.entries))}</ul>'
        if anchors and isinstance(cell, Formula | Reference):
            content = _linked(content, anchors.get(cell.name))
        return f'<td{aligns[c]}{extras} dir="auto">{content}</td>'

    columns = panel.columns if panel else range(len(aligns))
    header = "".join(_heading(table.columns[c], aligns[c]) for c in columns if table.columns)
    rows = ("".join(data(r, c, row[c]) for c in columns) for r, row in enumerate(cells(table)))
    opening = f'<table data-order="{table.order}">' if table.order else "<table>"
    if panel and panel.must_wrap:
        opening += "".join(f'<col style="width:{share:.1%}">' for share in panel.shares)
    if header:
        opening += f"<thead><tr>{header}</tr></thead>"
    return f"{opening}{''.join(f'<tr>{row}</tr>' for row in rows if row)}</table>"


def _heading(text: str, attributes: str) -> str:
    """An empty corner heads nothing."""
    return f"<th{attributes}>{_text(text)}</th>" if show(text) else "<td></td>"


def _is_calculated(cell: Any) -> bool:
    return isinstance(cell, Reference) or (isinstance(cell, Formula) and cell.expression is not None)


def _names(cell: Any) -> str:
    """Of the formulas outside the table that give the cell."""
    names = [cell.name] if isinstance(cell, Reference) else []
    if isinstance(cell, Stack):
        names = [name for entry in cell.entries for name in entry.names]
    return f' data-names="{escape(json.dumps(list(map(show, names))))}"' if names else ""


def _entry(entry: Entry) -> str:
    if entry.is_beaten:
        return f'<li class="beaten" dir="ltr"><s>{_text(entry.text)}</s> </li>'
    content = f"<mark>{_text(entry.text)}</mark>" if entry.is_winner else _text(entry.text)
    return f'<li dir="ltr">{content} </li>'


def _chart_key(table: Table) -> str:
    entries = [entry for row in table.rows for cell in row if isinstance(cell, Stack) for entry in cell.entries]
    if not any(entry.is_winner for entry in entries):
        return ""
    key = "A tick marks the entries of the tree that was chosen."
    if any(entry.is_beaten for entry in entries):
        key += " A way that is struck out does no better than the one above it."
    return f'<p class="prompt">{key}</p>'


def _tokens(step: Tokens, explained: Container[int]) -> str:
    items = []
    for index, (token, label) in enumerate(zip(step.tokens, labels(step), strict=True)):
        shade = ""
        if step.weights:
            colour = "240,110,40" if step.weights[index] >= 0 else "60,130,240"
            shade = f' style="background:rgba({colour},{0.06 + 0.54 * abs(step.weights[index]):.2f})"'
        opens = f' data-opens="{index}"' if index in explained else ""
        items.append(f"<span{opens}><bdi{shade}>{_text(Quoted(token))}</bdi><small>{_text(label)}</small></span>")
    return f'<div class="tokens" dir="{_direction(step.tokens)}">{"".join(items)}</div>'


def _occurrences(step: Occurrences) -> str:
    items = []
    for line in step.lines:
        left, match, right = excerpts.sides(line)
        direction = "rtl" if excerpts.is_right_to_left(line) else "ltr"
        text = f"<span><span>{_stretches(left)}</span></span><span>{_stretches([match, *right])}</span>"
        items.append(
            f'<li><p dir="{direction}">{text}</p><small dir="auto">{escape(excerpts.source(line))}</small></li>'
        )
    backs = f' id="{_anchor(step)}" data-backs="{_text(step.backs)}"' if step.backs else ""
    classes = "occurrences aligned" if excerpts.can_align(step) else "occurrences"
    caption = f"<figcaption>{_sentence(excerpts.heading(step))}</figcaption>"
    return f'<figure class="{classes}"{backs}>{caption}<ul>{"".join(items)}</ul></figure>'


def _stretches(stretches: Sequence[excerpts.Stretch]) -> str:
    marks = {"plain": "{}", "match": "<mark>{}</mark>", "marked": "<u>{}</u>"}
    return "".join(marks[role].format(escape(text)) for text, role in stretches)


def _bars(step: Bars) -> str:
    colours = dict(zip(step.series, cycle(PALETTE), strict=False))
    series = {name: [float(value_of(cell)) for cell in cells] for name, cells in step.series.items()}
    longest = max((value for values in series.values() for value in values if math.isfinite(value)), default=0)
    legend = "".join(
        f'<span><i style="background:{colour}"></i>{_text(name)}</span>' for name, colour in colours.items()
    )
    rows = []
    for index, label in enumerate(step.labels):
        bars = "".join(
            f'<div><i style="background:{colours[name]};width:{85 * min(values[index] / (longest or 1), 1):.1f}%"></i>'
            f"<small>{_text(cell_text(step.series[name][index]))}</small></div>"
            for name, values in series.items()
        )
        rows.append(f"<b>{_text(label)}</b><div>{bars}</div>")
    return f'<div class="legend">{legend}</div><div class="bars">{"".join(rows)}</div>'
