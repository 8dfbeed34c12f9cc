"""Adding columns to a sheet in place.

Only the new cells are written. A library that loads a workbook and saves it again drops what it has no model of, such
as shapes and the last results of formulas, which are all that a program reading the file can see of them.
"""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries

from workings.core.errors import UsageError
from workings.documents.formats.workbook_package import (
    MOST_COLUMNS,
    Package,
    merged_ranges,
    numbered_cells,
    numbered_rows,
)
from workings.documents.values import cell_text

# XML has no control characters, so a workbook writes them as _x0001_, and must then escape text that looks like that.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def add_columns(
    package: Package, part: str, names: Sequence[str], header: int | None, rows: Mapping[int, Sequence[Any]]
) -> None:
    """Put the `names` into the row `header`, and the values of `rows` into the rows with those numbers."""
    sheet = package.open(part)
    values = {**rows, header: names} if header else rows
    first = _first_free_column(sheet, header or min(rows, default=1), len(names))
    for number, row in numbered_rows(sheet):
        if number in values:
            _fill(row, number, first, values[number], copies_style=number == header)

    last = first + len(names) - 1
    for dimension in sheet.findall("{*}dimension"):
        _widen(dimension, last)
    # Sorting by a filter or in a table moves only the columns inside it, and would part the rows from their answers.
    for element in sheet.findall("{*}autoFilter"):
        if _ends_before(element, header, first):
            _widen(element, last)
    for table in map(package.open, package.related(part, "table")):
        if _ends_before(table, header, first):
            _extend_table(table, names, last)


def _first_free_column(sheet: Any, header: int, count: int) -> int:
    """The first after the header from which `count` columns are empty in every row."""
    used, first = set(), 1
    for number, row in numbered_rows(sheet):
        filled = [column for column, cell in numbered_cells(row) if len(cell)]
        used.update(filled)
        if number == header:
            # A stray cell at the sheet's edge is not the header's end.
            first = max((column for column in filled if column <= MOST_COLUMNS - count), default=1)
    for left, _, right, bottom in merged_ranges(sheet):
        if bottom >= header:
            used.update(range(left, right + 1))
    while not used.isdisjoint(range(first, first + count)):
        first += 1
    if first + count - 1 > MOST_COLUMNS:
        cause = f"a sheet has {MOST_COLUMNS:,} columns, and this one has no room for {count} more"
        raise UsageError(cause, "Name the output .csv.")
    return first


def _fill(row: Any, number: int, first: int, values: Sequence[Any], *, copies_style: bool) -> None:
    cells = dict(numbered_cells(row))
    style = cells[first - 1].get("s") if copies_style and first - 1 in cells else None
    for column, value in enumerate(values, first):
        if value is not None:
            cells[column] = _cell(row, value, style)
    for column, cell in cells.items():
        cell.set("r", f"{get_column_letter(column)}{number}")
    row[:] = [*(cells[column] for column in sorted(cells)), *row.findall("{*}extLst")]
    row.attrib.pop("spans", None)  # only a hint, and no longer true


def _cell(row: Any, value: Any, style: str | None) -> Any:
    """Text is typed as text, so none is ever a formula."""
    namespace = row.tag.removesuffix("row")
    cell = etree.SubElement(row, f"{namespace}c", {"s": style} if style else {})
    if (isinstance(value, float) and math.isfinite(value)) or (type(value) is int and abs(value) < 10**15):
        etree.SubElement(cell, f"{namespace}v").text = repr(value)
    else:
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t", _KEEP_SPACES)
        text.text = _escaped(cell_text(value))
    return cell


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _ends_before(element: Any, header: int | None, column: int) -> bool:
    _, top, right, _ = range_boundaries(element.get("ref", "A1"))
    return (top, right) == (header, column - 1)


def _widen(element: Any, last: int) -> None:
    left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
    if left and right and top:
        element.set("ref", f"{get_column_letter(left)}{top}:{get_column_letter(max(right, last))}{bottom}")


def _extend_table(table: Any, names: Sequence[str], last: int) -> None:
    columns = table.find("{*}tableColumns")
    taken = {column.get("name", "").casefold() for column in columns}
    if table.get("tableType") == "queryTable" or not taken.isdisjoint(map(str.casefold, names)):
        return  # Excel would call either table damaged
    for element in (table, *table.findall("{*}autoFilter")):
        _widen(element, last)
    for number, name in enumerate(names, max(int(column.get("id")) for column in columns) + 1):
        etree.SubElement(columns, columns[0].tag, id=str(number), name=_escaped(name))
    columns.set("count", str(len(columns)))
