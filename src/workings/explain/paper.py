"""Fitting steps to the width of a page. Widths are in digits: a page holds `PAGE_WIDTH` of them in a table's type."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex
from rich.cells import cell_len

from workings.explain.layout import arc_lines, cells, outline
from workings.explain.steps import Arcs, Gap, Listing, Table, Tree
from workings.explain.values import show

# As narrow as A4 and as short as Letter, so that it prints on either at full size.
PAGE_MILLIMETRES, MARGIN_MILLIMETRES = (210, 279), 18
PAGE_WIDTH = 92
_NEVER_WRAPPED, _NARROWEST_WRAPPED, _LONGEST_WORD = 16, 12, 24
_LINES_KEPT_TOGETHER = 24
_FOOTER_OPENING, _FOOTER_ENDING = 60, 25  # characters
_BROAD_LETTER = regex.compile(r"[\p{Lu}mwжмфшщыю←-↙−+=<>%@&…]")
_LONG_WORD = regex.compile(rf"\S{{{_LONGEST_WORD + 1},}}")
_PIECE_OF_A_WORD = regex.compile(r"\X{1,6}")
_RIGHT_TO_LEFT = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_OPENS_RIGHT_TO_LEFT = regex.compile(rf"\P{{L}}*+{_RIGHT_TO_LEFT}")
_RIGHT_TO_LEFT_LETTER = regex.compile(_RIGHT_TO_LEFT)
QUOTATION = regex.compile("“([^“”]*+)”")
_END_OF_AN_OPERAND = regex.compile(rf"{_RIGHT_TO_LEFT}\p{{M}}*+(?= ?[|,;:)”'+=→])")


@dataclass(frozen=True)
class Panel:
    """As many of a table's columns as fit side by side. Each panel opens with the first, which names the rows.

    `shares` has each column's part of the page's width. A short panel stays on one page.
    """

    caption: str
    columns: Sequence[int]
    shares: Sequence[float]
    must_wrap: bool
    is_short: bool


def printed_width(text: str) -> float:
    return cell_len(text) + 0.4 * len(_BROAD_LETTER.findall(text))


def panels(
    table: Table, room: int = PAGE_WIDTH, measure: Callable[[str], float] = printed_width, gap: int = 2
) -> list[Panel]:
    """One panel if the table fits, with its long cells wrapped. Otherwise several, of about one width."""
    rows = [list(map(show, table.columns)), *cells(table)] if table.columns else cells(table)
    columns = list(zip(*rows, strict=True))
    full = [max(map(measure, column)) + gap for column in columns]
    least = [max(_wrapped_width(text, measure) for text in column) + gap for column in columns]

    def panel(caption: str, chosen: list[int]) -> Panel:
        widths = _widths([least[c] for c in chosen], [full[c] for c in chosen], room)
        lines = sum(
            max((math.ceil(measure(row[c]) / width) for c, width in zip(chosen, widths, strict=True)), default=1)
            for row in rows
        )
        must_wrap = sum(full[c] for c in chosen) > room
        return Panel(caption, chosen, [width / room for width in widths], must_wrap, lines <= _LINES_KEPT_TOGETHER)

    groups = _even_groups(least, room)
    if len(groups) == 1:
        return [panel(table.caption, groups[0])]
    name = table.caption or "The table"
    return [panel(f"{name} (part {n} of {len(groups)})", group) for n, group in enumerate(groups, 1)]


def _wrapped_width(text: str, measure: Callable[[str], float]) -> float:
    if measure(text) <= _NEVER_WRAPPED:
        return measure(text)
    return max(_NARROWEST_WRAPPED, *(measure(word[:_LONGEST_WORD]) for word in text.split(" ")))


def _widths(least: Sequence[float], full: Sequence[float], room: int) -> Sequence[float]:
    """The columns that lack least are served first, each with at most an equal part of what is spare."""
    widths, spare = list(least), room - sum(least)
    neediest_last = sorted(range(len(least)), key=lambda c: full[c] - least[c])
    for served, c in enumerate(neediest_last):
        extra = min(full[c] - least[c], spare / (len(least) - served))
        widths[c] += extra
        spare -= extra
    return widths


def _even_groups(widths: Sequence[float], room: int) -> list[list[int]]:
    groups = _groups(widths, room)
    while len(groups) > 1 and room > 0 and len(narrower := _groups(widths, room - 1)) == len(groups):
        groups, room = narrower, room - 1
    return groups


def _groups(widths: Sequence[float], room: int) -> list[list[int]]:
    groups = [list(range(len(widths)))[:2]]
    for column in range(2, len(widths)):
        if sum(widths[c] for c in groups[-1]) + widths[column] > room:
            groups.append([0])
        groups[-1].append(column)
    return groups


def breakable(text: str) -> list[str]:
    """A text in the parts between which a line may break, though there is no space."""
    parts, start = [], 0
    for word in _LONG_WORD.finditer(text):
        for piece in list(_PIECE_OF_A_WORD.finditer(word[0]))[:-1]:
            parts.append(text[start : word.start() + piece.end()])
            start = word.start() + piece.end()
    return [*parts, text[start:]]


def footer(title: str) -> str:
    """The title, for the foot of each page. A long one keeps its end, which is where a sheet names its variant."""
    characters = regex.findall(r"\X", title)
    if len(characters) <= _FOOTER_OPENING + _FOOTER_ENDING:
        return title
    return "".join([*characters[:_FOOTER_OPENING], "…", *characters[-_FOOTER_ENDING:]])


def is_right_to_left(text: str) -> bool:
    """As its first letter is."""
    return _OPENS_RIGHT_TO_LEFT.match(text) is not None


def has_right_to_left(text: str) -> bool:
    return _RIGHT_TO_LEFT_LETTER.search(text) is not None


def is_right_to_left_sentence(sentence: str) -> bool:
    """An English one may open by quoting Arabic, so its own words decide, if it has any."""
    own_words = QUOTATION.sub("", sentence)
    return is_right_to_left(own_words if any(map(str.isalpha, own_words)) else sentence)


def in_reading_order(text: str) -> str:
    """Left to itself, P(a | b) shows as P(b | a) if both are Arabic words. A mark keeps each in its place."""
    return text if is_right_to_left_sentence(text) else _END_OF_AN_OPERAND.sub("\\g<0>\u200e", text)


def down_the_page(step: Tree | Arcs) -> Listing:
    """With a line for each node or word, for a drawing that is too wide to read once it is scaled to fit."""
    if isinstance(step, Arcs):
        return Listing("", arc_lines(step))
    return Listing("", [f"{lead}{show(node.label)}  {show(node.note)}".rstrip() for lead, node in outline(step)])


def has_gaps(table: Table) -> bool:
    return any(isinstance(cell, Gap) for row in table.rows for cell in row)
