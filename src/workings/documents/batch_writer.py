"""Writing records again, with fields of our own added. The user's fields stay as they were."""

import base64
import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from workings.core.errors import UsageError
from workings.core.exact import parse_number
from workings.core.files import PathLike, exporting, format_suffix
from workings.core.progress import log
from workings.documents.batches import ArrowBatch, Batch, JsonBatch, TableBatch, free_name
from workings.documents.chunk import Chunk
from workings.documents.corpus import FORMATS
from workings.documents.formats.workbooks import write_workbook
from workings.explain.values import jsonable, spreadsheet_text

# A file's name, or a function that takes each block of bytes.
Target = PathLike | Callable[[bytes], object]
Added = Mapping[str, Sequence[Any]]


@contextmanager
def writing_batches(
    target: Target, *, needs_fields: bool, paragraphs: bool = False, for_people: bool = False, format: str | None = None
) -> Iterator["BatchWriter"]:
    """The format is the one that the name shows, or else the input's.

    Plain text has no room for fields, so where they are needed it becomes JSON Lines, or under the name .txt a line
    with a tab before each field. A cell that a spreadsheet would run is made text if it was not in a table before, or
    if the table is `for_people`.
    """
    if not callable(target) and format_suffix(target) in (".xls", ".ods"):
        raise UsageError(f"{format_suffix(target)} files cannot be written", "Name the output .xlsx.")
    with ExitStack() as stack:
        file = None if callable(target) else stack.enter_context(exporting(target))
        put, format = (target, format) if callable(target) else (file.write, FORMATS.get(format_suffix(target)))  # type: ignore[union-attr]
        writer = BatchWriter(put, file, format, needs_fields, "\n\n" if paragraphs else "\n", for_people)
        stack.callback(writer.close)
        yield writer


@dataclass
class BatchWriter:
    _put: Callable[[bytes], object]
    _file: IO[bytes] | None
    _format: str | None
    _needs_fields: bool
    _ending: str
    _for_people: bool
    _names: dict[str, str] = field(default_factory=dict)
    _columns: list[str] | None = None
    _separator: str = ","
    _parquet: Any = None
    _sheet: list[list[str]] = field(default_factory=list)

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        """`added` has a value for each document of the batch."""
        self._format = self._format or self._format_for(batch)
        if self._format == "parquet":
            self._write_parquet(batch, rows, added)
        elif self._format == "xlsx":
            self._sheet += self._cells(batch, rows, added)
        else:
            write = {"csv": self._table, "tsv": self._table, "jsonl": self._json_lines}.get(self._format, self._text)
            self._put(write(batch, rows, added).encode("utf-8", "backslashreplace"))

    def close(self) -> None:
        if self._format == "xlsx" and self._file:
            write_workbook(self._file, self._sheet)
        elif self._format == "parquet":
            if not self._parquet:
                self._write_parquet(Batch(Chunk.of([])), [], {})
            self._parquet.close()

    def _format_for(self, batch: Batch) -> str:
        if isinstance(batch, TableBatch):
            return "tsv" if batch.separator == "\t" else "csv"
        has_no_place = (batch.format == "text" and self._needs_fields) or (batch.format == "parquet" and not self._file)
        return "jsonl" if has_no_place else batch.format

    def _named(self, added: Added, taken: Any) -> Added:
        """A field keeps the name that it first got, wherever that is free."""
        for name in added:
            if name not in self._names:
                self._names[name] = free_name(name, taken)
                if self._names[name] != name:
                    log.warning("The input has a field %s already, so ours is called %s.", name, self._names[name])
        return {free_name(self._names[name], taken): values for name, values in added.items()}

    def _text(self, batch: Batch, rows: Sequence[int], added: Added) -> str:
        if batch.format != "text" or self._format != "text":
            raise self._cannot_hold(batch)
        texts, columns = batch.texts.texts(), list(added.values()) if self._needs_fields else []
        return "".join("\t".join([texts[row], *(_cell(c[row]) for c in columns)]) + self._ending for row in rows)

    def _json_lines(self, batch: Batch, rows: Sequence[int], added: Added) -> str:
        records, lines = batch.records(), []
        added = self._named(added, {name for record in records for name in record or ()})
        for row in rows:
            ours = {name: jsonable(values[row]) for name, values in added.items()}
            if not isinstance(batch, JsonBatch) or isinstance(batch.parsed[row], str):
                lines.append(json.dumps(records[row] | ours, ensure_ascii=False, default=_cell))
            elif records[row] is None:
                lines.append(batch.line(row))
            else:  # spliced in, so that the user's numbers and escapes stay as they were written
                opening = batch.line(row).rstrip()[:-1] + ", " * bool(records[row])
                lines.append(opening + json.dumps(ours, ensure_ascii=False)[1:])
        return "".join(f"{line}\n" for line in lines)

    def _cells(self, batch: Batch, rows: Sequence[int], added: Added) -> list[list[str]]:
        """The first time, the header comes first."""
        if isinstance(batch, TableBatch) and self._columns in (None, batch.names):
            names, cells = batch.names, batch.rows
        else:
            records = [record or {} for record in batch.records()]
            names = list(dict.fromkeys([*(self._columns or ()), *(name for record in records for name in record)]))
            cells = [[_cell(record.get(name)) for name in names] for record in records]
        if self._columns not in (None, names):
            raise self._cannot_hold(batch)
        added = self._named(added, names)
        lines, self._columns = [[*names, *added]] * (self._columns is None), names
        for row in rows:
            own, beyond = [*cells[row], *[""] * len(names)][: len(names)], filter(None, cells[row][len(names) :])
            lines.append([*own, *(_cell(values[row]) for values in added.values()), *beyond])
        return lines

    def _table(self, batch: Batch, rows: Sequence[int], added: Added) -> str:
        text, is_table = io.StringIO(), isinstance(batch, TableBatch)
        if self._columns is None:
            own = batch.separator if isinstance(batch, TableBatch) and batch.separator != "\t" else ","
            self._separator = "\t" if self._format == "tsv" else own
            text.write("\ufeff" * (self._file is not None and self._format == "csv"))  # so spreadsheets know UTF-8
        protect = _stays_text if self._for_people or not is_table else str
        lines = (map(protect, line) for line in self._cells(batch, rows, added))
        csv.writer(text, delimiter=self._separator, lineterminator="\n").writerows(lines)
        return text.getvalue()

    def _write_parquet(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        try:
            if isinstance(batch, ArrowBatch):
                table = pa.table(batch.table)
            else:
                records = [record or {} for record in batch.records()]
                table = (
                    pa.Table.from_struct_array(pa.array(records))
                    if records
                    else pa.table({"text": pa.array([], pa.string())})
                )
            for name, values in self._named(added, table.schema.names).items():
                column = pa.array(values)
                table = table.append_column(name, column.cast(pa.float64()) if column.type == pa.null() else column)
            self._parquet = self._parquet or parquet.ParquetWriter(self._file, table.schema)
            table = pa.concat_tables([self._parquet.schema.empty_table(), table], promote_options="default")
        except (pa.ArrowException, OverflowError):
            raise self._cannot_hold(batch) from None
        if table.schema != self._parquet.schema:
            raise self._cannot_hold(batch)
        self._parquet.write_table(table.take(pa.array(rows, pa.int64())))

    def _cannot_hold(self, batch: Batch) -> UsageError:
        cause = f"the fields of this {batch.format} input, or their types, do not fit in one {self._format} file"
        return UsageError(cause, "Name the output .jsonl, which can hold any.")


def _cell(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _stays_text(cell: str) -> str:
    return cell if not cell.startswith(tuple(" \t\r=+-@")) or parse_number(cell) is not None else spreadsheet_text(cell)
