"""Writing the lines of a concordance as they come, as a sheet, as JSON Lines or as a page."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import escape
from itertools import islice
from typing import IO, Any

from workings.core.errors import UsageError
from workings.core.files import PathLike, exporting, format_suffix
from workings.core.output_kinds import PAGE, FileKind, opens_with
from workings.documents.formats.writer import encodable
from workings.explain.values import quote, spreadsheet_text
from workings.index.lines import Line, excerpt_of

_MARK = "a concordance made by workings"
_DATE = datetime(2000, 1, 1)  # so that the same hits give the same bytes
_MOST_ROWS, _LONGEST_CELL = 1 << 20, 32_767 // 2  # of a workbook, which counts some characters as two
_COLUMN_WIDTHS = (20, 8, 12, 60, 20, 60)
_LINES_IN_A_FIGURE = 1000


def _is_our_workbook(file: IO[bytes]) -> bool:
    """One that was saved again has another date, and may hold someone's work."""
    if not zipfile.is_zipfile(file):
        return False
    archive = zipfile.ZipFile(file)
    if "docProps/core.xml" not in archive.namelist():
        return False
    with archive.open("docProps/core.xml") as member:
        properties = member.read(1 << 16).decode(errors="replace")
    return _MARK in properties and f"{_DATE.isoformat()}Z</dcterms:modified>" in properties


def _table_kind(suffix: str, separator: str) -> FileKind:
    """One with a column more, such as a linguist's codes, is no longer ours."""
    return FileKind("a concordance", (suffix,), opens_with(separator.join(Line._fields).encode() + rb"\r?\n"))


_JSON_LINE = rb'\Z|\{"file": .*, "left": ".*", "match": ".*", "right": "(?:\\.|[^"\\])*+"\}\n'
_KINDS = {
    ".csv": _table_kind(".csv", ","),
    ".tsv": _table_kind(".tsv", "\t"),
    ".xlsx": FileKind("a concordance as a workbook", (".xlsx",), _is_our_workbook, compressible=False),
    ".jsonl": FileKind("a concordance in JSON", (".jsonl",), opens_with(_JSON_LINE)),
    ".html": PAGE,
}


def kind_of(path: PathLike) -> FileKind:
    if format_suffix(path) not in _KINDS:
        raise UsageError(f"the name {path} does not show which format to write", f"End it in {' or '.join(_KINDS)}.")
    return _KINDS[format_suffix(path)]


def write_lines(path: PathLike, phrase: str, count: int, lines: Iterator[Line]) -> None:
    suffix = format_suffix(path)
    if suffix == ".xlsx" and count >= _MOST_ROWS:
        cause = f"a sheet has {_MOST_ROWS:,} rows, which are too few for {count:,} hits"
        raise UsageError(cause, "Name the output .csv, or give --sample.")
    with exporting(path, kind_of(path)) as file:
        if suffix == ".xlsx":
            _write_workbook(file, lines)
            return
        if suffix == ".html":
            texts = _page(phrase, count, lines)
        elif suffix == ".jsonl":
            texts = (json.dumps(line._asdict(), ensure_ascii=False) + "\n" for line in lines)
        else:
            texts = _table(lines, "," if suffix == ".csv" else "\t")
        for text in texts:
            file.write(text.encode("utf-8", "backslashreplace"))


def _table(lines: Iterable[Line], separator: str) -> Iterator[str]:
    if separator == ",":
        yield "\ufeff"  # spreadsheets know UTF-8 by its mark
    yield separator.join(Line._fields) + "\r\n"
    for line in lines:
        cells = [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in line]
        csv.writer(row := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
        yield row.getvalue()


def _write_workbook(file: IO[bytes], lines: Iterable[Line]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": _DATE, "comments": _MARK})
        sheet, bold = book.add_worksheet("concordance"), book.add_format({"bold": True})
        styles = {
            "left": book.add_format({"align": "right"}),
            "match": book.add_format({"bold": True, "align": "center"}),
        }
        for column, (name, width) in enumerate(zip(Line._fields, _COLUMN_WIDTHS, strict=True)):
            sheet.set_column(column, column, width, styles.get(name))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, Line._fields, bold)
        for row, line in enumerate(lines, 1):
            for column, cell in enumerate(line):
                if isinstance(cell, int):
                    sheet.write_number(row, column, cell)
                elif cell:
                    _write_text(sheet, row, column, cell)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _LONGEST_CELL:
        cause = f"{quote(text, 30)} is too long for a cell of a workbook"
        raise UsageError(cause, "Name the output .csv, or give a smaller --width.")
    # The library would copy a text that looks like its own markup into the file as it stands.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    sheet.write_string(row, column, encodable(text))


def _page(phrase: str, count: int, lines: Iterator[Line]) -> Iterator[str]:
    from workings.explain import html
    from workings.explain.steps import Occurrences
    from workings.explain.working import Working

    heading = f"<style>{html.stylesheet()}</style><h1>{escape(quote(phrase))}: {count:,}</h1>"
    opening, closing = html.page(phrase, f"{heading}\0").split("\0")
    yield opening
    first = 1
    while excerpts := list(map(excerpt_of, islice(lines, _LINES_IN_A_FIGURE))):
        caption = "Hits" if count == len(excerpts) else f"Hits from number {first:,}"
        yield html.fragment(Working("", None, [Occurrences(caption, len(excerpts), excerpts)]), styled=False)
        first += len(excerpts)
    yield closing
