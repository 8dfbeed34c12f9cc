"""Documents that are rows of an Excel workbook."""

import io
import re
import warnings
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from workings.core.errors import FormatError
from workings.core.progress import log
from workings.documents.bad_records import Fault
from workings.documents.batches import in_batches
from workings.documents.fields import SAMPLE_RECORDS, find_field
from workings.documents.formats.dialects import Row
from workings.documents.formats.headers import Layout, find_layout
from workings.documents.formats.tables import TableBatch, confirm_layout, is_record, text_in
from workings.documents.formats.workbook_package import Package
from workings.documents.request import Request
from workings.documents.values import ErrorValue, cell_text, is_missing

# By the number of a row and then of a column, the values of the cells that have one.
Cells = dict[int, dict[int, Any]]

_MOST_UNPACKED_BYTES = 2 << 30
_LARGEST_SPARSE_AREA = 2_000_000
_COLUMN_LETTERS, _ROW_NUMBER = re.compile(rb' r=["\']([A-Z]{1,3})\d'), re.compile(rb' r=["\'](\d{1,9})["\']')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):[A-Z]{1,3}(\d{1,9})"')
_BARE_FORMULA = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"(?: s="\d+")?><f[^<]*+(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_UNCALCULATED = Fault(
    "the text is a formula without a stored result", "Open the workbook in a spreadsheet, and save it."
)
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, ValueError, TypeError)


@dataclass(frozen=True, eq=False)
class Sheet:
    workbook: bytes
    name: str
    cells: Cells
    places: Mapping[int, int]  # by its number, the place of each column among those that hold anything
    merges: Sequence[tuple[int, int, int]]  # the top row, the left column and the bottom row of each
    uncalculated: Sequence[tuple[int, int]]  # the row and column of each formula that has no stored result

    def values(self, row: int) -> list[Any]:
        cells = self.cells[row]
        values: list[Any] = [None] * (self.places[max(cells)] + 1)
        for column, value in cells.items():
            values[self.places[column]] = value
        return values


@dataclass(frozen=True)
class SheetBatch(TableBatch):
    sheet: Sheet

    def values(self) -> list[list[Any]]:
        return [self.sheet.values(row.line) for row in self.rows]

    def merged_texts(self) -> dict[int, int]:
        numbers, sheet = list(self.sheet.cells), self.sheet
        return {
            number: top
            for top, column, bottom in sheet.merges
            if sheet.places.get(column) in self.layout.text_columns
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]
        }


def read_workbook(stream: IO[bytes], wanted_sheet: str | None, request: Request) -> Iterator[SheetBatch]:
    sheet = _read_sheet(stream.read(), wanted_sheet, request.source)
    rows = [
        Row(number, ["" if is_missing(value) else cell_text(value) for value in sheet.values(number)])
        for number in sheet.cells
    ]
    if not (sample := [row for row in rows[:SAMPLE_RECORDS] if not row.is_blank]):
        return
    layout = find_layout(sample, request, list(sheet.places))
    _fill_merged_cells(sheet, layout)
    for number, column in sheet.uncalculated:
        if number > layout.heading_end and sheet.places.get(column) in layout.text_columns:
            request.report(number, _UNCALCULATED)
    records = (row for row in rows if is_record(row, layout, request))
    for texts, taken in in_batches(records, partial(text_in, layout=layout)):
        confirm_layout(layout, taken, request)
        yield SheetBatch(texts, layout, taken, sheet)


def _fill_merged_cells(sheet: Sheet, layout: Layout) -> None:
    """A label that is merged over several rows is stored in the first, and meant for all."""
    numbers = list(sheet.cells)
    for top, column, bottom in sheet.merges:
        value = sheet.cells.get(top, {}).get(column)
        if value is not None and top > layout.heading_end and sheet.places[column] not in layout.text_columns:
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                sheet.cells[number].setdefault(column, value)


def _merges(sheet_xml: bytes) -> list[tuple[int, int, int]]:
    return [(int(top), _column_number(letters), int(bottom)) for letters, top, bottom in _MERGE.findall(sheet_xml)]


def _column_number(letters: bytes) -> int:
    """openpyxl has this too, but takes longer to import than most workbooks take to read."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _read_sheet(content: bytes, wanted: str | None, source: str) -> Sheet:
    try:
        package = Package(content)
        if package.unpacked_bytes > _MOST_UNPACKED_BYTES:
            raise FormatError(source, "unpacked it is over 2 GiB, which is the limit", "Save the sheet as CSV.")
        book, parts = CalamineWorkbook.from_filelike(io.BytesIO(content)), package.sheets()
        sheets = {
            name: _scattered_cells(content, name) if _is_sparse(package.read(parts[name])) else _dense_cells(book, name)
            for name in _candidates(book, list(parts), source, wanted)
        }
        name = max(sheets, key=lambda name: len(sheets[name]))
    except FormatError:
        raise
    except _DAMAGE as error:
        cause = f"it is not a workbook that can be read ({error})"
        raise FormatError(source, cause, "Save it again as .xlsx, without a password.") from None
    if sum(map(bool, sheets.values())) > 1:
        log.warning("%s has several sheets. Only the fullest is read, %r; --sheet names another.", source, name)
    columns = sorted({column for cells in sheets[name].values() for column in cells})
    places = {column: place for place, column in enumerate(columns)}
    xml = package.read(parts[name])
    uncalculated = [(int(row), _column_number(letters)) for letters, row in _BARE_FORMULA.findall(xml)]
    return Sheet(content, name, sheets[name], places, _merges(xml), uncalculated)


def _candidates(book: CalamineWorkbook, names: Sequence[str], source: str, wanted: str | None) -> Sequence[str]:
    """The sheet with that name, in any case; or else all that its owner sees."""
    if wanted is None:
        shown = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
        return [name for name in names if name in shown] or names
    if (place := find_field(names, wanted)) is None:
        cure = f"Give --sheet one of {', '.join(map(repr, names))}."
        raise FormatError(source, f"it has no sheet called {wanted!r}", cure)
    return [names[place]]


def _is_sparse(sheet_xml: bytes) -> bool:
    """Calamine is ten times as fast as openpyxl, but allocates the whole rectangle out to the farthest cell."""
    letters = max(set(_COLUMN_LETTERS.findall(sheet_xml)), key=lambda name: (len(name), name), default=b"A")
    rows = max(map(int, _ROW_NUMBER.findall(sheet_xml)), default=0)
    return rows * _column_number(letters) > max(_LARGEST_SPARSE_AREA, len(sheet_xml) // 4)


def _dense_cells(book: CalamineWorkbook, name: str) -> Cells:
    rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False, preserve_errors=True)
    cells = ({column: _plain(value) for column, value in enumerate(row, 1) if value != ""} for row in rows)
    return {number: row for number, row in enumerate(cells, 1) if row}


def _scattered_cells(content: bytes, name: str) -> Cells:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def value_of(cell: Any) -> Any:
        if cell.data_type == "e":
            return ErrorValue(cell.value)
        if cell.is_date and str(cell.value).endswith(" 00:00:00"):
            return cell.value.date()
        return unescape(cell.value) if isinstance(cell.value, str) else _plain(cell.value)

    with warnings.catch_warnings(action="ignore"):  # they are about what it would lose if it saved the file
        sheet: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()
        cells = ({cell.column: value_of(cell) for cell in row if cell.value not in (None, "")} for row in sheet.rows)
        return {number: row for number, row in enumerate(cells, 1) if row}


def _plain(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return int(value)
    return ErrorValue(value.value) if isinstance(value, CellError) else value
