"""Writing Parquet. The columns of a Parquet input keep their types, and the file its metadata."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from workings.documents.batches import Batch
from workings.documents.formats.parquet_reader import ArrowBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.formats.writer import Added, Output, Writer, cannot_hold

_ROW_GROUP_BYTES = 32 << 20


class ParquetWriter(Writer):
    """The first row group settles the columns and their types."""

    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._file: Any = None
        self._waiting: list[Any] = []
        self._waiting_bytes = 0
        self._our_names: set[str] = set()

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        try:
            table = _arrow_table(batch)
            for name, values in self._named(added, table.schema.names).items():
                table = table.append_column(name, pa.array(values))
                self._our_names.add(name)
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise cannot_hold("Parquet", f"a field mixes types ({error})") from None
        self._waiting.append(_rows_of(table, rows))
        self._waiting_bytes += table.nbytes
        if self._waiting_bytes >= _ROW_GROUP_BYTES:
            self._write_row_group()

    def finish(self) -> None:
        if not self._waiting and not self._file:
            self._waiting.append(pa.table({"text": pa.array([], pa.string())}))
        if self._waiting:
            self._write_row_group()
        self._file.close()

    def close(self) -> None:
        """After a failure too, or Arrow would try to end the file later, when it is gone."""
        if self._file:
            with suppress(OSError):
                self._file.close()

    def _write_row_group(self) -> None:
        tables = [pa.Table.from_batches([], self._file.schema), *self._waiting] if self._file else self._waiting
        self._waiting, self._waiting_bytes = [], 0
        try:
            is_uniform = all(table.schema == tables[0].schema for table in tables)
            table = pa.concat_tables(tables, promote_options="none" if is_uniform else "permissive")
            for place, field in enumerate(table.schema):
                if field.name in self._our_names and field.type == pa.null():
                    table = table.set_column(place, field.name, table.column(place).cast(pa.float64()))
            self._file = self._file or parquet.ParquetWriter(self._output.file, table.schema)
            self._file.write_table(table)
        except (pa.ArrowException, ValueError) as error:
            raise cannot_hold("Parquet", f"their fields or types differ ({str(error).splitlines()[0]})") from None


def _arrow_table(batch: Batch) -> Any:
    if isinstance(batch, ArrowBatch):
        return batch.table
    if isinstance(batch, TableBatch):  # a column of a sheet can mix types, so all are text
        rows = [[] if row.fault else row.cells for row in batch.rows]
        columns = (
            [cells[place] if place < len(cells) else None for cells in rows] for place in range(len(batch.layout.names))
        )
        return pa.table([pa.array(column, pa.string()) for column in columns], batch.layout.names)
    records = batch.records()
    names = dict.fromkeys(name for record in records for name in record) or ["text"]
    return pa.table({name: [record.get(name) for record in records] for name in names})


def _rows_of(table: Any, rows: Sequence[int]) -> Any:
    """By slices, which every type has. Arrow cannot `take` from some, such as string_view."""
    runs = ([row for _, row in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]))
    return pa.concat_tables([table.slice(0, 0), *(table.slice(run[0], len(run)) for run in runs)])
