"""Which row of a table is its header, if any, and which column holds the text. CSV and workbooks share this."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from workings.core.errors import FormatError
from workings.documents.fields import (
    LABEL_NAMES,
    TEXT_NAMES,
    find_field,
    guess_text_field,
    is_figure,
    overruled_name,
    prose_fields,
)
from workings.documents.formats.dialects import Row
from workings.documents.request import Request
from workings.explain.values import quote

_MOST_ROWS_ABOVE_HEADER = 20
_ROWS_COMPARED, _COLUMNS_COMPARED = 300, 50
_USUAL_NAMES = frozenset(
    (*TEXT_NAMES, *LABEL_NAMES, "id", "name", "date", "title", "subject", "abstract", "summary", "description")
) | {"comment", "feedback", "complaint", "question", "answer", "response", "note", "tweet", "post", "ticket", "query"}
_MISSING = frozenset(("", "-", "?", "na", "n/a", "nan", "null", "none", "unknown"))
_QUALTRICS_ROW = '{"ImportId":'
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_SENTENCE_ENDS = tuple(".!?…。！？")


@dataclass(frozen=True)
class Layout:
    header: Row | None
    names: list[str]  # all different; a column without a name has its number
    text_column: int
    is_guess: bool  # whether the text's column was chosen by what it holds
    heading_end: int  # the line of the last row above the records, or 0


class _Sign(Enum):
    """What one cell suggests about its row, when it is compared with the cells below it."""

    NAME = auto()
    VALUE = auto()
    MAYBE_NAME = auto()
    MAYBE_VALUE = auto()


def find_layout(rows: Sequence[Row], request: Request, numbers: Sequence[int] | None = None) -> Layout:
    """From the first rows that are not blank. `numbers` are those of the columns, if they do not count from 1."""
    place = None if request.header is False else named_header(rows, request.text_field)
    if place is None and request.header is not False:
        place = _unnamed_header(rows, request)
    header, below = (None, rows) if place is None else (rows[place], rows[place + 1 :])
    heading_end = header.line if header else 0
    if header and len(below) > 1 and below[1].cells[0].startswith(_QUALTRICS_ROW):
        request.say("the two rows under its header describe the survey, and are not taken as records")
        heading_end, below = below[1].line, below[2:]
    if header is None:
        request.say("it has no header, so its columns are known by their numbers")
    elif place:
        request.say(f"line {header.line} is the header, and what is above it is taken as a title")

    if numbers is None:
        numbers = range(1, (len(header.cells) if header else _width_without_header(rows)) + 1)
    given = header.cells if header else []
    names = _distinct_names(given, numbers)
    column = find_field(given if header else names, request.text_field)
    if column is None and request.text_field in names:
        column = names.index(request.text_field)
    is_guess = column is None
    if column is None:
        column = _guess_column(names, below, request, header.line if header else None)
    elif request.text_field is None:
        column = names.index(
            overruled_name(request.source, columns_by_name(names, below), names[column]) or names[column]
        )
    request.say_text_field(names[column])
    return Layout(header, names, column, is_guess, heading_end)


def named_header(rows: Sequence[Row], wanted: str | None) -> int | None:
    """The place of the row that names the text's column."""
    found = None
    for place, row in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER]):
        column = find_field(row.cells, wanted)
        if column is None or _is_data_that_reads_as_a_name(rows, place, column, wanted):
            continue
        if filled(row) > 1 or all(filled(below) <= 1 for below in rows[place + 1 : place + 4]):
            return place
        found = place if found is None else found  # it may be a title, such as "Review"
    is_title = found is not None and len(rows[found].cells) > 1 and _is_header(rows[found + 1], rows[found + 2 :])
    return None if is_title else found


def filled(row: Row) -> int:
    return sum(not cell.isspace() for cell in row.cells if cell)


def columns_by_name(names: Sequence[str], rows: Sequence[Row]) -> dict[str, list[str]]:
    """The cells that are not empty."""
    columns: dict[str, list[str]] = {name: [] for name in names}
    for row in rows:
        for name, cell in zip(names, row.cells, strict=False):
            if cell:
                columns[name].append(cell)
    return columns


def _is_data_that_reads_as_a_name(rows: Sequence[Row], place: int, column: int, wanted: str | None) -> bool:
    """A label can be "review", and an id can be the 2 of `--text-field 2`."""
    row, below = rows[place], rows[place + 1 :]
    if wanted is not None and wanted.isdecimal():
        return not _is_header(row, below)
    like_rows_above = _rows_like_it_above(rows, place)
    if wanted is not None and like_rows_above < 2:
        return False
    if row.cells[column].strip().casefold() == "text" and not like_rows_above:
        return False
    verdict = _is_header(row, below, ignored_name=column)
    return verdict is False or (verdict is None and like_rows_above > 0)


def _rows_like_it_above(rows: Sequence[Row], place: int) -> int:
    """How many rows of the same width stand above it, with no blank line between."""
    first = place
    while first and filled(rows[first - 1]) == filled(rows[place]) and _are_adjacent(rows[first - 1], rows[first]):
        first -= 1
    return place - first


def _are_adjacent(upper: Row, lower: Row) -> bool:
    return lower.line == upper.line + 1 + sum(cell.count("\n") for cell in upper.cells if upper.written)


def _has_gap(rows: Sequence[Row]) -> bool:
    """A blank line, as after a block of facts about an export."""
    return not all(_are_adjacent(upper, lower) for upper, lower in pairwise(rows))


def is_usual_name(cell: str) -> bool:
    name = cell.strip('" ').casefold()
    return name in _USUAL_NAMES or name.removesuffix("s") in _USUAL_NAMES


def _unnamed_header(rows: Sequence[Row], request: Request) -> int | None:
    """For a table that names no text column: the last row at its top that reads as a header and opens a block."""
    widths = sorted(map(filled, rows))
    fewest_names = min(widths[len(widths) // 2], 2)
    header, doubtful = None, None
    for place, row in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER]):
        # pandas leaves the column of its index without a name.
        has_index = len(row.cells) == 2 and not row.cells[0]
        if filled(row) < fewest_names and not has_index:
            continue
        verdict = _is_header(row, rows[place + 1 :])
        is_first = header is None and doubtful is None
        opens_block = is_first or not _are_adjacent(rows[place - 1], row) or filled(row) > filled(rows[place - 1]) + 1
        if verdict is False:
            if is_first and request.header:
                return place
            if header is not None or is_first or not _has_gap(rows[place : _MOST_ROWS_ABOVE_HEADER // 2]):
                break
        if verdict and opens_block:
            header = place
        elif is_first:
            doubtful = place
    if header is not None or doubtful is None:
        return header
    if request.header:
        return doubtful
    if request.text_field is not None and request.text_field.isdecimal():
        return None
    cause = f"it is not clear whether {quote(', '.join(rows[doubtful].cells))} is a header or the first record"
    raise FormatError(request.source, cause, "Give --header or --no-header.", rows[doubtful].line)


def _is_header(row: Row, below: Sequence[Row], ignored_name: int | None = None) -> bool | None:
    """None if its cells do not show it. The name in the column `ignored_name` does not speak for it."""
    cells = [cell.strip() for cell in row.cells]
    numbered = cells[1:] if cells[:1] == [""] else cells
    if len(cells) > 1 and numbered == [str(number) for number in range(len(numbered))]:  # the names that pandas gives
        return True
    others = [other.cells for other in below[:_ROWS_COMPARED] if other.cells != row.cells]
    if cells[:1] == [""] and others and others[0][:1] in (["0"], ["1"]):  # the index that pandas and R write
        return True
    signs: Counter[_Sign | None] = Counter()
    for place in [place for place, cell in enumerate(cells) if cell.casefold() not in _MISSING][:_COLUMNS_COMPARED]:
        column = [other[place].strip() for other in others if place < len(other)]
        sign = _sign(cells[place], [cell for cell in column if cell.casefold() not in _MISSING])
        if place != ignored_name or sign is _Sign.VALUE:
            signs[sign] += 1
    if signs[_Sign.NAME] or signs[_Sign.VALUE]:
        lead = signs[_Sign.NAME] - signs[_Sign.VALUE]
    else:
        lead = signs[_Sign.MAYBE_NAME] - signs[_Sign.MAYBE_VALUE]
    return lead > 0 if lead else None


def _sign(cell: str, column: Sequence[str]) -> _Sign | None:
    counts = Counter(other.casefold() for other in column)
    if cell.casefold() in counts:
        return _Sign.VALUE
    figures = [other for other in column if is_figure(other)]
    if 10 * len(figures) > 9 * len(column):
        if not any(map(str.isdigit, cell)):
            return _Sign.NAME
        is_alike = _NUMBER.fullmatch(cell) or _shape(cell) in map(_shape, figures)
        return _Sign.VALUE if is_alike else None
    if is_usual_name(cell):
        return _Sign.NAME
    # A survey's columns are named by its questions.
    if _is_sentence(cell) and len(counts) < len(column) and not any(map(_is_sentence, column)):
        return _Sign.NAME
    if cell.endswith("?") and 4 * sum(other.endswith("?") for other in column) < len(column):
        return None
    if _is_sentence(cell) or _NUMBER.fullmatch(cell):
        return _Sign.MAYBE_VALUE
    # In a column of a few labels, the share of those seen once is the chance of a new one (Good, 1953).
    seen_once = sum(count == 1 for count in counts.values())
    if len(column) >= 4 and 10 * seen_once < len(column):
        return _Sign.MAYBE_NAME
    return None


def _is_sentence(cell: str) -> bool:
    return len(cell.split(maxsplit=4)) >= 4 or cell.endswith(_SENTENCE_ENDS)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell[:100])


def _width_without_header(rows: Sequence[Row]) -> int:
    """That of the first rows, unless most rows have more cells."""
    widths = sorted(len(row.cells) for row in rows)
    return max(len(rows[0].cells), widths[len(widths) // 2])


def _distinct_names(given: Sequence[str], numbers: Sequence[int]) -> list[str]:
    names: dict[str, None] = {}
    for place, number in enumerate(numbers):
        name = given[place] if place < len(given) and given[place].strip() else str(number)
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def _guess_column(names: list[str], rows: Sequence[Row], request: Request, line: int | None) -> int:
    columns = columns_by_name(names, rows)
    if request.text_field is None and not prose_fields(columns):
        # Texts of one word each: there must be nothing but figures beside them.
        worded = [name for name, cells in columns.items() if not all(map(is_figure, cells))]
        if len(worded) == 1 and len(names) <= 2:
            return names.index(worded[0])
    return names.index(guess_text_field(request.source, columns, request.text_field, line))
