"""Writing CSV and TSV: a copy of the user's own with our fields at the end of each row, or a new table."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

from workings.documents.batches import Batch
from workings.documents.formats.delimited_reader import DelimitedBatch
from workings.documents.formats.dialects import Dialect, Row
from workings.documents.formats.grid import Grid
from workings.documents.formats.writer import Added, Output, TextOutput, Writer, encodable
from workings.documents.lines import TextStyle
from workings.documents.values import cell_text
from workings.explain.values import spreadsheet_text

_SIGNED_NUMBER = re.compile(r"[-+]\d++(?:[.,]\d++)?(?:[eE][-+]?\d++)?")
# A cell of ours that has one of these is quoted, so that a spreadsheet set to another separator keeps it whole.
_OTHER_SEPARATORS = re.compile("[\t;,]")


class DelimitedWriter(Writer):
    """`format` is the one that the output's name shows, if any."""

    def __init__(self, output: Output, first: Batch, format: str | None) -> None:
        super().__init__(output)
        self._grid = Grid(first, format or "csv")
        self._original = first if isinstance(first, DelimitedBatch) and _is_same_format(first, format) else None
        if self._original:
            self._dialect, style = self._original.dialect, first.style
        else:
            self._dialect = Dialect("\t" if format == "tsv" else ",")
            # Spreadsheets know UTF-8 by its mark.
            style = TextStyle(has_byte_order_mark=output.file is not None and format != "tsv")
        self._text = TextOutput(output, style)
        self._has_header, self._is_line_open = False, False

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        added = self._named(added, set(self._grid.names))
        if not self._has_header:
            self._put(self._header(list(added)))
            self._has_header = True
        answers = [[values[row] for values in added.values()] for row in rows]
        if isinstance(batch, DelimitedBatch) and self._can_copy(batch):
            for_rows = zip((batch.rows[row] for row in rows), answers, strict=True)
            lines = [
                batch.before.get(row.line, "") + self._extended(row, ours, batch.dialect) for row, ours in for_rows
            ]
            self._put("".join(lines) + batch.after)
        else:
            # Cells that were in such a file already are no new danger.
            guards = not (self._original and isinstance(batch, DelimitedBatch))
            own = (self._cells(cells, self._dialect, guards=guards) for cells in self._grid.rows(batch, rows))
            ours = (self._cells(cells, self._dialect) for cells in answers)
            self._put("".join(self._line([*left, *right]) for left, right in zip(own, ours, strict=True)))

    def finish(self) -> None:
        if self._is_line_open and self._output.file is None:
            self._text.write(self._text.style.line_end)

    def _put(self, text: str) -> None:
        """The last line of a file need not have a line end, until another file's rows follow it."""
        if text:
            self._text.write(self._text.style.line_end + text if self._is_line_open else text)
            self._is_line_open = not text.endswith(("\n", "\r"))

    def _header(self, names: list[str]) -> str:
        if self._original is None:
            return self._line(self._cells([*self._grid.header, *names], self._dialect))
        header = self._original.layout.header
        return self._original.title + self._extended(header, names, self._dialect) if header else ""

    def _can_copy(self, batch: DelimitedBatch) -> bool:
        has_same_separator = batch.dialect.separator == self._dialect.separator
        return self._original is not None and has_same_separator and self._grid.has_columns_of(batch)

    def _extended(self, row: Row, values: Sequence[Any], dialect: Dialect) -> str:
        """The row as it was written, with the values after the header's last column. A bad record gets none."""
        if row.fault:
            return _closed(row.written, dialect)
        if not values:
            return row.written
        separator, surplus = dialect.separator, len(row.cells) - len(self._grid.names)
        line = row.written.rstrip("\r\n")
        own = line.rsplit(separator, max(surplus, 0))[0]
        ours = "".join(separator + cell for cell in self._cells(values, dialect))
        return own + separator * max(-surplus, 0) + ours + row.written[len(own) :]

    def _cells(self, values: Iterable[Any], dialect: Dialect, *, guards: bool = True) -> list[str]:
        cells = []
        for value in values:
            text = encodable(cell_text(value))
            if guards and isinstance(value, str | bytes) and not _SIGNED_NUMBER.fullmatch(text):
                text = spreadsheet_text(text)
            cell = dialect.quoted(text)
            needs_quotes = cell == text and dialect.separator != "\t" and _OTHER_SEPARATORS.search(text)
            cells.append(f'"{text}"' if needs_quotes else cell)
        return cells

    def _line(self, cells: list[str]) -> str:
        return (self._dialect.separator.join(cells) or '""') + self._text.style.line_end


def _closed(written: str, dialect: Dialect) -> str:
    """A quotation mark that was left open is closed, or other programs would take the rows after it for its cell."""
    line = written.rstrip("\r\n")
    if dialect.has_quoting and not _is_well_formed(line, dialect) and _is_well_formed(f'{line}"', dialect):
        return f'{line}"{written[len(line) :]}'
    return written


def _is_well_formed(row: str, dialect: Dialect) -> bool:
    try:
        return bool(list(dialect.parser([row])))
    except csv.Error:
        return False


def _is_same_format(batch: DelimitedBatch, format: str | None) -> bool:
    by_separator = "tsv" if batch.dialect.separator == "\t" else "csv"
    return format in (None, "text", batch.named_format, by_separator)
