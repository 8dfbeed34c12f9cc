"""Writing xlsx: a copy of the user's workbook with our columns added, or a new one."""

import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import xlsxwriter

from workings.core.errors import UsageError
from workings.core.progress import log
from workings.documents.batches import Batch
from workings.documents.formats.delimited_reader import DelimitedBatch
from workings.documents.formats.grid import Grid
from workings.documents.formats.workbook_columns import add_columns
from workings.documents.formats.workbook_package import MOST_COLUMNS, MOST_ROWS, Package
from workings.documents.formats.workbook_reader import SheetBatch
from workings.documents.formats.workbook_rows import delete_rows
from workings.documents.formats.writer import Added, Output, Writer, encodable
from workings.documents.values import cell_text

_LONGEST_CELL = 32_767  # in UTF-16 units
_MOST_DIGITS = 15
_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,14})\.\d{0,14}[1-9]", re.ASCII)
_PLAIN_DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?", re.ASCII)
_FIRST_DAY = date(1900, 3, 1)  # Excel counts a 29 February before it
_NUMBER_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


class _Answered(NamedTuple):
    batch: Batch
    rows: Sequence[int]
    added: Added


class WorkbookWriter(Writer):
    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._answered: list[_Answered] = []
        self._count = 0

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        self._count += len(rows)
        if self._count >= MOST_ROWS:
            raise UsageError(f"a sheet has {MOST_ROWS:,} rows, which are too few", "Name the output .csv.")
        for values in added.values():
            _require_room(values[row] for row in rows)
        self._answered.append(_Answered(batch, rows, added))

    def finish(self) -> None:
        batches = [answered.batch for answered in self._answered]
        sheets = [batch for batch in batches if isinstance(batch, SheetBatch)]
        if sheets and len(sheets) == len(batches) and all(batch.sheet is sheets[0].sheet for batch in sheets):
            self._output.put(self._copy(sheets))
            return
        if sheets:
            log.warning(
                "Several inputs go into one new sheet, as values. With -o FOLDER/, each workbook is kept whole."
            )
        self._output.put(self._new())

    def _copy(self, batches: list[SheetBatch]) -> bytes:
        sheet, layout = batches[0].sheet, batches[0].layout
        names: list[str] = []
        answers: dict[int, list[Any]] = {}
        for batch, (_, rows, added) in zip(batches, self._answered, strict=True):
            names = list(self._named(added, layout.names))
            answers |= {batch.rows[row].line: [values[row] for values in added.values()] for row in rows}
        package = Package(sheet.workbook)
        if names:
            add_columns(package, package.sheets()[sheet.name], names, layout.header and layout.header.line, answers)
        if left_out := [row.line for batch in batches for row in batch.rows if row.line not in answers]:
            delete_rows(package, sheet.name, left_out, layout.heading_end + 1)
        return package.save()

    def _new(self) -> bytes:
        with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
            book.set_properties({"created": datetime(2000, 1, 1)})  # the same input gives the same bytes
            sheet = book.add_worksheet()
            formats = {kind: book.add_format({"num_format": form}) for kind, form in _NUMBER_FORMATS.items()}
            for number, row in enumerate(self._table()):
                for column, value in enumerate(row):
                    if isinstance(value, str):
                        sheet.write_string(number, column, value)
                    elif value is not None:
                        sheet.write(number, column, value, formats.get(type(value)))
        return content.getvalue()

    def _table(self) -> list[list[Any]]:
        """The header and the rows, as values that a cell can hold."""
        if not self._answered:
            return []
        grid = Grid(self._answered[0].batch, "xlsx")
        table: list[list[Any]] = []
        for batch, rows, added in self._answered:
            added = self._named(added, grid.names)
            table = table or [[*map(encodable, grid.header), *added]]
            typed: Callable[[Any], Any] = _held
            if isinstance(batch, DelimitedBatch):
                typed = partial(_typed, has_decimal_point=batch.dialect.separator != ";")
            for row, own in zip(rows, grid.rows(batch, rows), strict=True):
                table.append([*map(typed, own), *(_held(values[row]) for values in added.values())])
        if len(table[0]) > MOST_COLUMNS:
            cause = f"a sheet has {MOST_COLUMNS:,} columns, and this table needs {len(table[0]):,}"
            raise UsageError(cause, "Name the output .csv.")
        _require_room(value for row in table for value in row)
        return table


def _require_room(values: Iterable[Any]) -> None:
    for value in values:
        is_long = isinstance(value, str) and 2 * len(value) > _LONGEST_CELL
        if is_long and len(value.encode("utf-16-le", "surrogatepass")) > 2 * _LONGEST_CELL:
            cause = f"a cell of a workbook holds {_LONGEST_CELL:,} characters, and {value[:30]!r}… has more"
            raise UsageError(cause, "Name the output .csv.")


def _typed(cell: str | None, *, has_decimal_point: bool) -> Any:
    """CSV has no types, so its cell becomes a number, date or truth value if that would read the same."""
    if not cell:
        return None
    if "." in cell and not has_decimal_point:  # where semicolons part the cells, 1.234 is often over a thousand
        return cell
    if _PLAIN_NUMBER.fullmatch(cell) and sum(map(str.isdigit, cell)) <= _MOST_DIGITS:
        return float(cell)
    if cell in ("True", "False"):
        return cell == "True"
    if _PLAIN_DATE.fullmatch(cell):
        with suppress(ValueError):
            return _held(datetime.fromisoformat(cell) if " " in cell else date.fromisoformat(cell))
    return cell


def _held(value: Any) -> Any:
    """The value itself if a cell can hold it exactly, and otherwise its text."""
    match value:
        case None | bool():
            return value
        case int() | Decimal() if len(Decimal(value).as_tuple().digits) <= _MOST_DIGITS:
            return float(value)
        case float() if math.isfinite(value):
            return value
        case datetime() if value.date() >= _FIRST_DAY and not value.tzinfo and not value.microsecond % 1000:
            return value
        case datetime():
            pass
        case date() if value >= _FIRST_DAY:
            return value
        case time() if not value.tzinfo and not value.microsecond % 1000:
            return value
    return encodable(cell_text(value)) or None
