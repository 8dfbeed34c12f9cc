"""Laying out lines of a corpus, in ways that all renderers share."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from rich.cells import cell_len

from workings.explain import paper
from workings.explain.steps import Excerpt, Occurrences
from workings.explain.values import show

_LINE_END, _SPACES = re.compile(r"\s*\n\s*"), re.compile(r"[ \t]+")
_WIDEST_ALIGNED_MATCH = 32


class Stretch(NamedTuple):
    """A part of a line, fit to show."""

    text: str
    role: Literal["plain", "match", "marked"]


class Sides(NamedTuple):
    left: list[Stretch]
    match: Stretch
    right: list[Stretch]

    def stretches(self) -> list[Stretch]:
        return [stretch for stretch in (*self.left, self.match, *self.right) if stretch.text]


def heading(step: Occurrences) -> str:
    if step.count is None:
        return step.caption
    shown = f" ({len(step.lines):,} shown)" if 0 < len(step.lines) < step.count else ""
    return f"{step.caption}: {step.count:,}{shown}"


def source(line: Excerpt) -> str:
    return show(" · ".join(filter(None, (line.label, line.where))))


def sides(line: Excerpt) -> Sides:
    start, end = len(line.left), len(line.left) + len(line.match)
    match = Stretch(_on_one_line(line.match), "match")
    return Sides(list(_stretches(line, 0, start)), match, list(_stretches(line, end, len(line.text))))


def is_right_to_left(line: Excerpt) -> bool:
    return paper.is_right_to_left(line.text)


def can_align(step: Occurrences) -> bool:
    """Whether the matches can stand in a column. Otherwise each line is running text."""
    return all(cell_len(line.match) <= _WIDEST_ALIGNED_MATCH for line in step.lines)


def _stretches(line: Excerpt, start: int, end: int) -> Iterator[Stretch]:
    cuts = sorted({start, end, *(edge for span in line.marked for edge in span if start < edge < end)})
    for first, last in pairwise(cuts):
        is_marked = any(low <= first < high for low, high in line.marked)
        yield Stretch(_on_one_line(line.text[first:last]), "marked" if is_marked else "plain")


def _on_one_line(text: str) -> str:
    return show(_SPACES.sub(" ", _LINE_END.sub(" ¶ ", text)))
