"""Records of any format as the rows of one table."""

from collections.abc import Sequence
from typing import Any

from workings.documents.batches import Batch
from workings.documents.formats.parquet_reader import ArrowBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.formats.writer import cannot_hold


class Grid:
    """The first batch settles the columns. Later ones may lack some, or have them in another order."""

    def __init__(self, first: Batch, format: str) -> None:
        self._format = format
        self.names, _ = _table_of(first)
        self.header = list(self.names)
        if isinstance(first, TableBatch) and first.layout.header:
            cells = first.layout.header.cells
            self.header = [*cells, *[""] * (len(self.names) - len(cells))]

    def rows(self, batch: Batch, wanted: Sequence[int]) -> list[list[Any]]:
        """Each with a value for every column."""
        names, values = _table_of(batch)
        width = len(self.names)
        if names == self.names:
            return [[*values[row][:width], *[None] * (width - len(values[row]))] for row in wanted]
        if not set(names) <= set(self.names) or len(set(names)) < len(names):
            raise cannot_hold(batch, self._format)
        records = (dict(zip(names, values[row], strict=False)) for row in wanted)
        return [[record.get(name) for name in self.names] for record in records]


def _table_of(batch: Batch) -> tuple[list[str], Sequence[Sequence[Any]]]:
    if isinstance(batch, TableBatch):
        return batch.layout.names, batch.values()
    if isinstance(batch, ArrowBatch):
        return batch.table.schema.names, list(zip(*batch.values(), strict=True))
    records = batch.records()
    names = list(dict.fromkeys(name for record in records for name in record)) or ["text"]
    return names, [[record.get(name) for name in names] for record in records]
