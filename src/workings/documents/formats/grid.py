"""Records of any format as the rows of one table."""

from collections.abc import Sequence
from typing import Any

from workings.documents.batches import Batch
from workings.documents.fields import listed, plain_name
from workings.documents.formats.parquet_reader import ArrowBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.formats.writer import cannot_hold


class Grid:
    """The first batch settles the columns. Later ones may lack some, or have them in another order."""

    def __init__(self, first: Batch, format: str) -> None:
        self._format, self._text_column = format, _numbered_text_column(first)
        self.names, _ = _table_of(first)
        self.header = list(self.names)
        if isinstance(first, TableBatch) and first.layout.header:
            cells = first.layout.header.cells
            self.header = [*cells, *[""] * (len(self.names) - len(cells))]

    def has_columns_of(self, batch: TableBatch) -> bool:
        return batch.layout.names == self.names and _numbered_text_column(batch) == self._text_column

    def rows(self, batch: Batch, wanted: Sequence[int]) -> list[list[Any]]:
        """Each with a value for every column."""
        names, values = _table_of(batch)
        width = len(self.names)
        if _numbered_text_column(batch) != self._text_column:
            raise cannot_hold(self._format, "the columns of an input without a header do not match the others'")
        if names == self.names:
            return [[*values[row][:width], *[None] * (width - len(values[row]))] for row in wanted]
        spellings = {plain_name(name): name for name in self.names}
        names = [name if name in self.names else spellings.get(plain_name(name), name) for name in names]
        if new := [name for name in names if name not in self.names or names.count(name) > 1]:
            raise cannot_hold(self._format, f"later ones have {listed(new)}, for which the first had no column")
        records = (dict(zip(names, values[row], strict=False)) for row in wanted)
        return [[record.get(name) for name in self.names] for record in records]


def _numbered_text_column(batch: Batch) -> list[int] | None:
    return batch.layout.text_columns if isinstance(batch, TableBatch) and batch.layout.header is None else None


def _table_of(batch: Batch) -> tuple[list[str], Sequence[Sequence[Any]]]:
    if isinstance(batch, TableBatch):
        return batch.layout.names, batch.values()
    if isinstance(batch, ArrowBatch):
        return batch.table.schema.names, list(zip(*batch.values(), strict=True))
    records = batch.records()
    names = list(dict.fromkeys(name for record in records for name in record)) or ["text"]
    return names, [[record.get(name) for name in names] for record in records]
