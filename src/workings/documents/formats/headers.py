"""Which row of a table is its header, if any, and which column holds the text. CSV and workbooks share this."""

from collections.abc import Sequence
from dataclasses import dataclass

from workings.core.errors import FormatError
from workings.documents.fields import (
    find_fields,
    guess_text_field,
    is_figure,
    overruled_name,
    prose_fields,
    text_fields,
)
from workings.documents.formats.dialects import Row
from workings.documents.formats.header_signs import Role, role_of
from workings.documents.request import Request
from workings.explain.values import quote

_MOST_ROWS_ABOVE_HEADER = 20
_QUALTRICS_ROW = '{"ImportId":'


@dataclass(frozen=True)
class Layout:
    header: Row | None
    names: list[str]  # all different; a column without a name has its number
    text_columns: list[int]
    is_guess: bool  # whether the text's column was chosen by what it holds
    heading_end: int  # the line of the last row above the records, or 0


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
    wanted = request.text_field
    columns = find_fields(given if header else names, wanted) or (find_fields(names, wanted) if wanted else [])
    is_guess = not columns
    if is_guess:
        columns = [_guess_column(names, below, request, header.line if header else None)]
    elif wanted is None and (other := overruled_name(request.source, columns_by_name(names, below), names[columns[0]])):
        columns = [names.index(other)]
    request.say_text_field(names[columns[0]])
    return Layout(header, names, columns, is_guess, heading_end)


def named_header(rows: Sequence[Row], wanted: str | None) -> int | None:
    """The place of the row that names the text's column."""
    found = None
    for place, row in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER]):
        columns = find_fields(row.cells, wanted)
        if not columns or _is_data_that_reads_as_a_name(rows, place, columns[0], wanted):
            continue
        if filled(row) > 1 or all(filled(below) <= 1 for below in rows[place + 1 : place + 4]):
            return place
        found = place if found is None else found  # it may be a title, such as "Review"
    if found is not None and len(rows[found].cells) > 1 and role_of(rows[found + 1], rows[found + 2 :]) is Role.HEADER:
        return None
    return found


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
    if _are_numbers(wanted):
        return role_of(row, below) is not Role.HEADER
    like_rows_above = _rows_like_it_above(rows, place)
    if wanted is not None and like_rows_above < 2:
        return False
    role = role_of(row, below, ignored=column)
    recurs = any(
        other.cells[column : column + 1] == [row.cells[column]] and other.cells != row.cells for other in below
    )
    if row.cells[column].strip().casefold() == "text" and not like_rows_above:
        return recurs and role is Role.RECORD
    return role is Role.RECORD or (role is Role.UNCLEAR and (like_rows_above > 0 or (recurs and filled(row) > 1)))


def _are_numbers(wanted: str | None) -> bool:
    return wanted is not None and all(map(str.isdecimal, text_fields(wanted)))


def _rows_like_it_above(rows: Sequence[Row], place: int) -> int:
    """How many rows of the same width stand above it, with no blank line between."""
    first = place
    while first and filled(rows[first - 1]) == filled(rows[place]) and _are_adjacent(rows[first - 1], rows[first]):
        first -= 1
    return place - first


def _are_adjacent(upper: Row, lower: Row) -> bool:
    return lower.line == upper.line + 1 + sum(cell.count("\n") for cell in upper.cells if upper.written)


def _unnamed_header(rows: Sequence[Row], request: Request) -> int | None:
    """For a table that names no text column: the last row that opens a block at its top, and reads as a header."""
    openers = _block_openers(rows)
    if not openers:
        return None
    first = role_of(rows[openers[0]], rows[openers[0] + 1 :])
    if first is not Role.RECORD:
        for place in reversed(openers):
            if role_of(rows[place], rows[place + 1 :]) is Role.HEADER:
                return place
    if request.header:
        return openers[0]
    if first is Role.RECORD or _are_numbers(request.text_field):
        return None
    row = rows[openers[0]]
    cause = f"it is not clear whether {quote(', '.join(row.cells))} is a header or the first record"
    raise FormatError(request.source, cause, "Give --header or --no-header.", row.line)


def _block_openers(rows: Sequence[Row]) -> list[int]:
    """Where the table could start: after a title of one cell, or after a block of facts about the export."""
    widths = sorted(map(filled, rows))
    fewest_names = min(widths[len(widths) // 2], 2)
    openers: list[int] = []
    for place, row in enumerate(rows[: _MOST_ROWS_ABOVE_HEADER // 2]):
        has_index = len(row.cells) == 2 and not row.cells[0]  # pandas leaves that column without a name
        if filled(row) < fewest_names and not has_index:
            continue
        above = rows[place - 1]
        if not openers or not _are_adjacent(above, row) or filled(row) > filled(above) + 1:
            openers.append(place)
    return openers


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
