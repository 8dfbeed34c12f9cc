"""Steps in the HTML that learning platforms keep: no style sheet, MathML, SVG or folding sections."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from workings.explain import excerpts
from workings.explain.layout import arc_lines, body, cells, equation, labels, lines, outline, rule_text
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
    Place,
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

# What opens a blank, a placeholder or TeX. An entity would not disarm it, as editors and sanitisers decode those.
_OPENING = re.compile(r"([{\\$@]|\[(?=[\w/.-]+\]))")
_TABLE = '<table border="1" cellpadding="4" style="border-collapse: collapse; margin-bottom: 1em">'


class PlainHTML:
    def text(self, value: Any) -> str:
        """A character that would open the platform's own markup is parted from the next by a tag."""
        pieces = filter(None, _OPENING.split(show(value)))
        return "".join(
            self.piece(escape(piece, quote=False), bool(_OPENING.match(piece) or piece == "[")) for piece in pieces
        )

    def piece(self, escaped: str, is_opening: bool) -> str:
        return f"<span>{escaped}</span>" if is_opening else escaped

    def paragraph(self, text: str) -> str:
        return f"<p>{self.text(text)}</p>"

    def heading(self, text: str) -> str:
        return f"<p><b>{self.text(text)}</b></p>"

    def blocks(self, steps: Sequence[Step]) -> list[str]:
        """Whole elements, so that a working can be cut short after any of them."""
        return [block for step in body(Working("", None, steps)) for block in self._step(step)]

    def table(self, table: Table, inputs: Mapping[Place, str] | None = None) -> str:
        """`inputs` has markup that takes the place of some cells."""
        contents = {(r, c): self.text(text) for r, row in enumerate(cells(table)) for c, text in enumerate(row)}
        contents |= {place: f"<b>{contents[place]}</b>" for place in table.marked if place in contents}
        contents |= inputs or {}
        header = "".join(f"<th>{self.text(name)}</th>" for name in table.columns)
        rows = ["".join(f"<td>{contents[r, c]}</td>" for c in range(len(row))) for r, row in enumerate(table.rows)]
        body = "".join(f"<tr>{row}</tr>" for row in [header, *rows] if row)
        return f"{self._caption(table.caption)}{_TABLE}<tbody>{body}</tbody></table>"

    def _step(self, step: Step) -> list[str]:
        match step:
            case Note() | Omitted():
                return [self.paragraph(step.text)]
            case Formula():
                return [self.paragraph(equation(step))]
            case Rule():
                return [self.paragraph(rule_text(step))]
            case Key():
                return self._step(step.note())
            case Table():
                return [self.table(step), *(self.paragraph(equation(cell)) for cell in lines(step).values())]
            case Tokens():
                return [self.table(Table(step.caption, [Quoted(token) for token in step.tokens], [labels(step)]))]
            case Bars():
                return [self.table(step.table())]
            case Tree():
                return [self._lines([f"{lead}{node.label}  {node.note}".rstrip() for lead, node in outline(step)])]
            case Arcs():
                return [self._lines(arc_lines(step))]
            case Listing():
                return [self._caption(step.caption) + self._lines(step.lines)]
            case Occurrences():
                texts = ("".join(text for text, _ in excerpts.sides(line).stretches()) for line in step.lines)
                return [self._caption(excerpts.heading(step)), *map(self.paragraph, texts)]
            case AnswerLine() | Room():
                return []
            case Section():
                return [self.heading(step.title), *(block for part in step.steps for block in self._step(part))]

    def _caption(self, caption: str) -> str:
        return caption and f"<p><i>{self.text(caption)}</i></p>"

    def _lines(self, texts: Sequence[str]) -> str:
        return f"<pre>{'<br>'.join(map(self.text, texts))}</pre>"
