"""Excel workbooks, as rows of text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import IO, TYPE_CHECKING

from workings.core.errors import FormatError, UsageError
from workings.core.exact import parse_number
from workings.core.progress import log
from workings.documents.fields import find_field

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767


def workbook_lines(stream: IO[bytes], source: str, sheet: str | None) -> Iterator[str]:
    """A sheet as lines of CSV, so that it is read as any other table is."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in _candidates(book, source, sheet)
        }
    except CalamineError as error:
        cause = f"it is not a workbook that can be read ({error})"
        raise FormatError(source, cause, "Save it again as .xlsx.") from None
    name, text = max(sheets, key=lambda name: len(sheets[name])), io.StringIO()
    if sum(map(bool, sheets.values())) > 1:
        log.warning("%s has several sheets. Only the fullest is read, %r; --sheet names another.", source, name)
    rows = (
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row] for row in sheets[name]
    )
    csv.writer(text, lineterminator="\n").writerows(rows)
    return iter(text.getvalue().split("\n"))


def _candidates(book: "CalamineWorkbook", source: str, wanted: str | None) -> list[str]:
    """The sheet with that name, in any case; or else all that its owner sees."""
    from python_calamine import SheetVisibleEnum

    if wanted is None:
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return shown or book.sheet_names
    if (place := find_field(book.sheet_names, wanted)) is None:
        names = ", ".join(map(repr, book.sheet_names))
        raise FormatError(source, f"it has no sheet called {wanted!r}", f"Give --sheet one of {names}.")
    return [book.sheet_names[place]]


def write_workbook(file: IO[bytes], rows: Sequence[Sequence[str]]) -> None:
    """A cell is a number, date or truth value if that would read the same, and else text. None is a formula."""
    import xlsxwriter

    if len(rows) > _MOST_ROWS or any(len(cell) > _LONGEST_CELL for row in rows for cell in row):
        cause = f"a workbook holds {_MOST_ROWS:,} rows, and {_LONGEST_CELL:,} characters in a cell"
        raise UsageError(cause, "Name the output .csv.")
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        formats = [book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")]
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                number = parse_number(cell) if len(cell) < 25 and "e" not in cell.lower() else None
                if number is not None and abs(number) < 1e15 and cell in (str(float(number)), str(int(number))):
                    sheet.write_number(r, c, float(number))
                elif cell in ("True", "False"):
                    sheet.write_boolean(r, c, cell == "True")
                elif moment := _moment(cell):
                    sheet.write_datetime(r, c, moment, formats[" " in cell])
                elif cell:
                    sheet.write_string(r, c, cell)


def _moment(cell: str) -> datetime | None:
    with suppress(ValueError):
        if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?", cell):
            return datetime.fromisoformat(cell)
    return None
