"""A Working as GitHub-flavoured Markdown."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from workings.explain import excerpts, paper
from workings.explain.layout import (
    body,
    cells,
    equation,
    labels,
    lines,
    numeric_columns,
    rule_text,
    where,
)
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
from workings.explain.tex_math import TeXMath
from workings.explain.values import Quoted, show
from workings.explain.working import Working

# Characters that are markup anywhere, those that open a list, and those that turn text into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$&@]|^[-+](?= )|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.")
# What no escape keeps as text inside `$…$`, both where mathematics is set and where it is not.
_UNSAFE_IN_MATH = re.compile(r"[\\`*_\[\]<>#~$&@%{}^]|:(?=\S)|www\.")


def render(working: Working) -> str:
    return f"## {_text(working.title)}\n\n{_steps(body(working), 3)}\n"


def _text(value: Any) -> str:
    return _MARKUP.sub(r"\\\g<0>", show(value))


def _steps(steps: Sequence[Step], depth: int) -> str:
    return "\n\n".join(_step(step, depth) for step in steps)


def _step(step: Step, depth: int) -> str:
    match step:
        case Note() | Omitted():
            return _text(step.text)
        case Formula():
            return _equation(step.name, lambda tex: tex.row(tex.sides(step))) or _text(equation(step))
        case Rule():
            written = _equation(step.name, lambda tex: f"= {tex.write(step.expression)}")
            return written + _text(where(step)) if written else _text(rule_text(step))
        case Key():
            return _step(step.note(), depth)
        case Table():
            return "\n\n".join([_table(step), *(_step(formula, depth) for formula in lines(step).values())])
        case Tokens():
            return _tokens(step)
        case Bars():
            return _table(step.table())
        case Tree() | Arcs():
            return _step(paper.down_the_page(step), depth)
        case AnswerLine():
            return _text(f"{step.label} {'_' * 30}".lstrip())
        case Room():
            return "<br>" * step.lines
        case Listing():
            code = "\n".join(f"    {show(line)}" for line in step.lines)
            return f"*{_text(step.caption)}*\n\n{code}" if step.caption else code
        case Occurrences():
            return _occurrences(step)
        case Section():
            return f"{'#' * min(depth, 6)} {_text(step.title)}\n\n{_steps(step.steps, depth + 1)}"


def _equation(name: str, write: Callable[[TeXMath], str]) -> str | None:
    """None if it holds a text that is not safe in mathematics. The name stays outside, as it is mostly a user's."""
    texts = []

    def noted(text: str) -> str:
        texts.append(text)
        return text

    written = write(TeXMath(noted)).strip()
    return None if any(map(_UNSAFE_IN_MATH.search, texts)) else f"{_text(name)} ${written}$"


def _tokens(step: Tokens) -> str:
    """A table for each line. The panels of one wide table would each repeat the first token."""
    rows: list[list[tuple[Quoted, str]]] = [[]]
    used = 0.0
    for token, label in zip(map(Quoted, step.tokens), labels(step), strict=True):
        width = max(paper.printed_width(show(token)), paper.printed_width(label)) + 2
        if used and used + width > paper.PAGE_WIDTH:
            rows.append([])
            used = 0
        rows[-1].append((token, label))
        used += width
    tables = (
        Table("" if number else step.caption, [token for token, _ in row], [[label for _, label in row]])
        for number, row in enumerate(rows)
    )
    return "\n\n".join(map(_table, tables))


def _occurrences(step: Occurrences) -> str:
    """Tags mark the stretches, as asterisks do not hold inside a word or beside punctuation."""
    marks = {"plain": "{}", "match": "<b>{}</b>", "marked": "<ins>{}</ins>"}
    items = []
    for line in step.lines:
        stretches = (marks[role].format(_text(text)) for text, role in excerpts.sides(line).stretches())
        items.append(f"- <i>{_text(excerpts.source(line))}</i> {''.join(stretches).strip()}")
    return "\n".join([f"*{_text(excerpts.heading(step))}*", "", *items]).rstrip("\n")


def _table(table: Table) -> str:
    def line(texts: Iterable[str]) -> str:
        return f"| {' | '.join(texts)} |"

    numeric, marked = numeric_columns(table), set(table.marked)
    texts, rows = cells(table), []
    for panel in paper.panels(table):
        if panel.caption:
            rows += [f"*{_text(panel.caption)}*", ""]
        rows.append(line(_text(table.columns[c]) if table.columns else "" for c in panel.columns))
        rows.append(line("--:" if numeric[c] else "---" for c in panel.columns))
        for r, row in enumerate(texts):
            rows.append(line(f"**{_text(row[c])}**" if (r, c) in marked else _text(row[c]) for c in panel.columns))
        rows.append("")
    return "\n".join(rows[:-1])
