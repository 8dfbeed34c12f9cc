"""A Working as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from workings.explain.layout import arc_lines, cells, equation, numeric_columns, outline
from workings.explain.values import Quoted, show
from workings.explain.working import Arcs, Bars, Formula, Note, Section, Step, Table, Tokens, Tree, Working

# Characters that are markup anywhere, those that open a list, and those that turn text into a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$&@]|^[-+](?= )|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.")


def render(working: Working) -> str:
    return f"## {_text(working.title)}\n\n{_steps(working.steps, 3)}\n"


def _text(value: Any) -> str:
    return _MARKUP.sub(r"\\\g<0>", show(value))


def _steps(steps: Sequence[Step], depth: int) -> str:
    return "\n\n".join(_step(step, depth) for step in steps)


def _step(step: Step, depth: int) -> str:
    match step:
        case Note():
            return _text(step.text)
        case Formula():
            return f"{_text(equation(step))}**{_text(step.value)}**"
        case Table():
            return _table(step)
        case Tokens():
            return _table(Table(step.caption, [Quoted(token) for token in step.tokens], [step.labels]))
        case Bars():
            return _table(step.table())
        case Tree():
            return "\n".join(f"    {lead}{show(n.label)}  {show(n.note)}".rstrip() for lead, n in outline(step))
        case Arcs():
            return "\n".join(f"    {line}" for line in arc_lines(step))
        case Section():
            return f"{'#' * min(depth, 6)} {_text(step.title)}\n\n{_steps(step.steps, depth + 1)}"


def _table(table: Table) -> str:
    def line(texts: Iterable[str]) -> str:
        return f"| {' | '.join(texts)} |"

    numeric, marked = numeric_columns(table), set(table.marked)
    lines = [f"*{_text(table.caption)}*", ""] if table.caption else []
    lines += [line(map(_text, table.columns or [""] * len(numeric))), line("--:" if n else "---" for n in numeric)]
    for r, row in enumerate(cells(table)):
        lines.append(line(f"**{_text(text)}**" if (r, c) in marked else _text(text) for c, text in enumerate(row)))
    return "\n".join(lines)
