"""A Working as HTML, with trees in SVG. It needs no script and no network."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import cycle
from typing import Any

import xxhash

from workings.core.output_kinds import GENERATOR
from workings.explain import excerpts, paper, svg
from workings.explain.colours import PALETTE
from workings.explain.expression import Reference
from workings.explain.layout import body, cell_text, cells, equation, labels, lines, numeric_columns, rule_text, where
from workings.explain.mathml import MathML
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
from workings.explain.values import Quoted, show
from workings.explain.working import Working


def stylesheet() -> str:
    return files(__package__).joinpath("working.css").read_text("utf-8")


def page_style() -> str:
    return files(__package__).joinpath("page.css").read_text("utf-8")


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
        f'<body style="max-width:60rem;margin:2rem auto;padding:0 1rem">{content}</body></html>\n'
    )


def fragment(working: Working, *, styled: bool = True, for_paper: bool = False) -> str:
    """`for_paper` adds a second form of whatever is too wide to print, which needs paper.css."""
    style = f"<style>{stylesheet()}</style>" if styled else ""
    title = f"<h3>{_text(working.title)}</h3>" if working.title else ""
    # The two other classes keep a notebook's MathJax away from dollar signs in the text.
    return f'{style}<div class="working tex2jax_ignore mathjax_ignore">{title}{_steps(body(working), for_paper)}</div>'


def _text(value: Any) -> str:
    return escape(show(value))


def _steps(steps: Sequence[Step], for_paper: bool) -> str:
    anchors = {step.backs: _anchor(step) for step in steps if isinstance(step, Occurrences) and step.backs}
    return "\n".join(_step(step, for_paper, anchors) for step in steps)


def _anchor(step: Occurrences) -> str:
    """From its content, as a page can hold several workings."""
    return f"lines-{xxhash.xxh3_64_hexdigest(ascii(step).encode())}"


def _step(step: Step, for_paper: bool, anchors: Mapping[str, str]) -> str:
    """`anchors` lead from the name of a formula to the lines that back it."""
    match step:
        case Note() | Omitted():
            return f"<p{' dir=rtl' if paper.is_right_to_left(step.text) else ''}>{_text(step.text)}</p>"
        case Formula():
            return _formula(step)
        case Rule():
            written = _math(["<mo>=</mo>", MathML().write(step.expression)], rule_text(step))
            return f'<p class="formula rule">{_text(step.name)} {written}{_text(where(step))}</p>'
        case Key():
            return f'<p class="key">{_text(step.note().text)}</p>'
        case Table():
            worked = (_formula(formula, f' data-of="{r},{c}"') for (r, c), formula in lines(step).items())
            panels = paper.panels(step) if for_paper else []
            if len(panels) > 1 or any(panel.must_wrap for panel in panels):
                printed = (_figure(panel.caption, _table(step, panel)) for panel in panels)
                return _by_medium(_figure(step.caption, _table(step, anchors=anchors)), "".join(printed)) + "".join(
                    worked
                )
            return _figure(step.caption, _table(step, anchors=anchors) + "".join(worked))
        case Tokens():
            return _figure(step.caption, _tokens(step))
        case Bars():
            return _figure(step.caption, _bars(step))
        case Tree() | Arcs():
            picture = _figure("", svg.picture(step))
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
            summary = f"<summary>{_text(step.title)}</summary>"
            return f"<details{' open' * step.prominent}>{summary}{_steps(step.steps, for_paper)}</details>"


def _by_medium(on_screen: str, on_paper: str) -> str:
    return f'<div class="on-screen">{on_screen}</div><div class="on-paper">{on_paper}</div>'


def _formula(formula: Formula, attributes: str = "") -> str:
    written = _math(MathML().sides(formula), equation(formula))
    return f'<p class="formula"{attributes}><bdi>{_text(paper.in_reading_order(formula.name))}</bdi> {written}</p>'


def _math(parts: Sequence[str], in_plain_text: str) -> str:
    return f'<math displaystyle="true" alttext="{escape(in_plain_text)}">{"".join(parts)}</math>'


def _figure(caption: str, content: str) -> str:
    return f"<figure>{caption and f'<figcaption>{_text(caption)}</figcaption>'}{content}</figure>"


def _table(table: Table, panel: paper.Panel | None = None, *, anchors: Mapping[str, str] | None = None) -> str:
    aligns, marked = [' class="number"' if numeric else "" for numeric in numeric_columns(table)], set(table.marked)
    sources = table.sources() if table.order else {}

    def data(r: int, c: int, text: str) -> str:
        cell, extras = table.rows[r][c], ""
        if isinstance(cell, Gap):
            return f'<td class="gap" style="min-width:{len(cell)}ch"></td>'
        if table.order:
            extras += f' data-at="{r},{c}"'
        if (r, c) in sources:
            places = " ".join(f"{row},{column}" for row, column in sources[r, c])
            extras += f' data-from="{places}"'
        if isinstance(cell, Formula) and cell.expression is not None:
            extras += f' title="{escape(equation(cell))}"'
        if table.shaded and isinstance(value := value_of(cell), float):
            extras += f' style="background:rgba(240,110,40,{0.8 * value:.2f})"'
        content = f"<mark>{escape(text)}</mark>" if (r, c) in marked else escape(text)
        if anchors and isinstance(cell, Formula | Reference) and cell.name in anchors:
            content = f'<a href="#{anchors[cell.name]}">{content}</a>'
        return f'<td{aligns[c]}{extras} dir="auto">{content}</td>'

    columns = panel.columns if panel else range(len(aligns))
    header = "".join(f"<th{aligns[c]}>{_text(table.columns[c])}</th>" for c in columns if table.columns)
    rows = ("".join(data(r, c, row[c]) for c in columns) for r, row in enumerate(cells(table)))
    opening = f'<table data-order="{table.order}">' if table.order else "<table>"
    if panel and panel.must_wrap:
        opening += "".join(f'<col style="width:{share:.1%}">' for share in panel.shares)
    if header:
        opening += f"<thead><tr>{header}</tr></thead>"
    return f"{opening}{''.join(f'<tr>{row}</tr>' for row in rows if row)}</table>"


def _tokens(step: Tokens) -> str:
    items = []
    for index, (token, label) in enumerate(zip(step.tokens, labels(step), strict=True)):
        shade = ""
        if step.weights:
            colour = "240,110,40" if step.weights[index] >= 0 else "60,130,240"
            shade = f' style="background:rgba({colour},{0.06 + 0.6 * abs(step.weights[index]):.2f})"'
        items.append(f"<span><bdi{shade}>{_text(Quoted(token))}</bdi><small>{_text(label)}</small></span>")
    return f'<div class="tokens" dir="auto">{"".join(items)}</div>'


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
    caption = f"<figcaption>{_text(paper.in_reading_order(excerpts.heading(step)))}</figcaption>"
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
