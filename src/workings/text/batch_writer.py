"""Writing records again, with fields of our own added. The user's fields stay as they were."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from workings.core.errors import UsageError
from workings.core.exact import parse_number
from workings.core.files import PathLike, exporting, format_suffix
from workings.core.progress import log
from workings.explain.values import jsonable, spreadsheet_text
from workings.text.batches import ArrowBatch, Batch, JsonBatch, TableBatch, free_name
from workings.text.corpus import FORMATS

# A file's name, or a function that takes each block of bytes.
Target = PathLike | Callable[[bytes], object]
Added = Mapping[str, Sequence[Any]]


@contextmanager
def writing_batches(target: Target, *, needs_fields: bool, paragraphs: bool = False) -> Iterator["BatchWriter"]:
    """The format is the one that the name shows, or else the input's.

    Plain text has no room for fields, so where they are needed it becomes JSON Lines, or under the name .txt a line
    with a tab before each field.
    """
    with ExitStack() as stack:
        if callable(target):
            writer = BatchWriter(target, None, None, needs_fields, paragraphs)
        else:
            file = stack.enter_context(exporting(target))
            writer = BatchWriter(file.write, file, FORMATS.get(format_suffix(target)), needs_fields, paragraphs)
        stack.callback(writer.close)
        yield writer


class BatchWriter:
    def __init__(
        self,
        put: Callable[[bytes], object],
        file: IO[bytes] | None,
        format: str | None,
        needs_fields: bool,
        paragraphs: bool,
    ) -> None:
        self._put, self._file, self._format = put, file, format
        self._needs_fields, self._ending = needs_fields, "\n\n" if paragraphs else "\n"
        self._names: dict[str, str] = {}
        self._columns: list[str] | None = None
        self._parquet: Any = None

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        """`added` has a value for each document of the batch."""
        self._format = self._format or self._format_for(batch)
        if self._format == "parquet":
            return self._write_parquet(batch, rows, added)
        if self._format in ("csv", "tsv"):
            text = self._table(batch, rows, added)
        else:
            text = self._json_lines(batch, rows, added) if self._format == "jsonl" else self._text(batch, rows, added)
        self._put(text.encode("utf-8", "backslashreplace"))
        return None

    def close(self) -> None:
        if self._parquet:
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
        for row in rows:
            ours = {name: jsonable(values[row]) for name, values in self._named(added, records[row] or ()).items()}
            if not isinstance(batch, JsonBatch) or isinstance(batch.parsed[row], str):
                lines.append(json.dumps(records[row] | ours, ensure_ascii=False, default=str))
            elif records[row] is None:
                lines.append(batch.line(row))
            else:  # spliced in, so that the user's numbers and escapes stay as they were written
                opening = batch.line(row).rstrip()[:-1] + ", " * bool(records[row])
                lines.append(opening + json.dumps(ours, ensure_ascii=False)[1:])
        return "".join(f"{line}\n" for line in lines)

    def _table(self, batch: Batch, rows: Sequence[int], added: Added) -> str:
        separator = "\t" if self._format == "tsv" else ","
        if isinstance(batch, TableBatch):
            names, cells = batch.names, batch.rows
            separator = batch.separator if "\t" not in (separator, batch.separator) else separator
        else:
            records = [record or {} for record in batch.records()]
            names = list(dict.fromkeys([*(self._columns or ()), *(name for record in records for name in record)]))
            cells = [[_cell(record.get(name)) for name in names] for record in records]
        added, text = self._named(added, names), io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        if self._columns is None:
            self._columns = names
            text.write("\ufeff" * (self._file is not None and self._format == "csv"))  # so spreadsheets know UTF-8
            writer.writerow(map(_stays_text, [*names, *added]))
        elif names != self._columns:
            raise self._cannot_hold(batch)
        for row in rows:
            own, beyond = [*cells[row], *[""] * len(names)][: len(names)], filter(None, cells[row][len(names) :])
            writer.writerow(map(_stays_text, [*own, *(_cell(values[row]) for values in added.values()), *beyond]))
        return text.getvalue()

    def _write_parquet(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        if isinstance(batch, JsonBatch):
            raise self._cannot_hold(batch)
        table = pa.table(batch.table) if isinstance(batch, ArrowBatch) else pa.Table.from_pylist(batch.records())
        for name, values in self._named(added, table.schema.names).items():
            column = pa.array(values)
            table = table.append_column(name, column.cast(pa.float64()) if column.type == pa.null() else column)
        self._parquet = self._parquet or parquet.ParquetWriter(self._file, table.schema)
        if table.schema != self._parquet.schema:
            raise self._cannot_hold(batch)
        self._parquet.write_table(table.take(pa.array(rows, pa.int64())))

    def _cannot_hold(self, batch: Batch) -> UsageError:
        cause = f"one {self._format} file cannot hold all the fields of this {batch.format} input"
        return UsageError(cause, "Name the output .jsonl, which can hold any.")


def _cell(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _stays_text(cell: str) -> str:
    return cell if not cell.startswith(tuple(" \t\r=+-@")) or parse_number(cell) is not None else spreadsheet_text(cell)
