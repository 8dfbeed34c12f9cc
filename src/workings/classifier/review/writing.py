"""A review as a file: the user's own records in the order of their doubt, with our columns after theirs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from workings.classifier.review.doubts import Review
from workings.classifier.review.origins import Origin
from workings.classifier.review.reading import RecordsBatch
from workings.core.errors import UsageError
from workings.core.files import PathLike, format_suffix
from workings.core.output_kinds import JSON_SUFFIXES, FileKind
from workings.documents.batch_writer import writing_batches
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk
from workings.documents.formats.delimited_reader import DelimitedBatch
from workings.documents.formats.dialects import Row
from workings.documents.formats.json_document import Frame
from workings.documents.formats.json_reader import JsonBatch
from workings.documents.formats.parquet_reader import ArrowBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.lines import TextStyle
from workings.documents.values import cell_text

Kind = TypeVar("Kind", bound=Batch)
Picked = Sequence[tuple[Kind, int]]  # records, each by its batch and its place there

_TABLES = (".xlsx", ".csv", ".tsv", ".tab")
_ROWS_TO_CORRECT = FileKind("rows to correct", (*_TABLES, *JSON_SUFFIXES, ".parquet", ".pq"), None)
_NO_TEXTS = Chunk.of([])  # writers look only at the records


@dataclass(frozen=True)
class _CellsBatch(TableBatch):
    """Rows of sheets, whose cells keep their types."""

    typed: Sequence[Sequence[Any]]

    def values(self) -> Sequence[Sequence[Any]]:
        return self.typed


def kind_for(path: PathLike) -> FileKind:
    if format_suffix(path) not in _ROWS_TO_CORRECT.suffixes:
        cure = "Name the output .xlsx, .csv, .tsv, .jsonl or .parquet."
        raise UsageError(f"the name {path} shows no format that a review can have", cure)
    return _ROWS_TO_CORRECT


def write_review(review: Review, origins: Sequence[Origin], rows: int, path: PathLike) -> None:
    """Write its first `rows`. With none, its first still gives the file its columns."""
    columns = review._columns(as_cells=format_suffix(path) in _TABLES)
    batch = _in_one_batch(origins, [dict(doubt.fields) for doubt in review])
    with writing_batches(path, needs_fields=True) as writer:
        writer.write(batch, range(rows), columns)


def _in_one_batch(origins: Sequence[Origin], records: Sequence[dict[str, Any]]) -> Batch:
    """The records in this order. Where all have one format, they keep what is particular to it."""
    picked: Any = [(origin.batch, origin.place) for origin in origins]
    for kind, join in ((TableBatch, _of_tables), (JsonBatch, _of_json), (ArrowBatch, _of_parquet)):
        if all(isinstance(batch, kind) for batch, _ in picked) and (joined := join(picked)):
            return joined
    return RecordsBatch(_NO_TEXTS, records)


def _of_tables(picked: Picked[TableBatch]) -> Batch:
    """With the columns of all, and always with a header."""
    batches = {id(batch): batch for batch, _ in picked}
    headings: dict[str, str] = {}
    for batch in batches.values():
        names, header = batch.layout.names, batch.layout.header
        written = [*header.cells, *[""] * len(names)] if header else names
        headings |= {name: heading for name, heading in zip(names, written, strict=False) if name not in headings}
    values = {key: batch.values() for key, batch in batches.items()}
    records = (dict(zip(batch.layout.names, values[id(batch)][place], strict=False)) for batch, place in picked)
    typed = [[record.get(name) for name in headings] for record in records]
    cells = [list(headings.values()), *(list(map(cell_text, row)) for row in typed)]
    first = picked[0][0]
    if not (isinstance(first, DelimitedBatch) and all(isinstance(b, DelimitedBatch) for b in batches.values())):
        header, *rows = (Row(line, row) for line, row in enumerate(cells, 1))
        return _CellsBatch(_NO_TEXTS, replace(first.layout, header=header, names=list(headings)), rows, typed)

    # Another encoding may have no room for our columns. Spreadsheets know UTF-8 by its mark.
    style = first.style if first.style.encoding.startswith("utf") else TextStyle("utf-8", True, first.style.line_end)
    lines = (first.dialect.separator.join(map(first.dialect.quoted, row)) + style.line_end for row in cells)
    header, *rows = (Row(number, *row) for number, row in enumerate(zip(cells, lines, strict=True), 1))
    layout = replace(first.layout, header=header, names=list(headings))
    return replace(first, layout=layout, rows=rows, title="", before={}, after="", style=style)


def _of_json(picked: Picked[JsonBatch]) -> Batch:
    items = (batch.items[place] for batch, place in picked)
    bare = [item._replace(written=item.written.strip(), before="") for item in items]
    return JsonBatch(_NO_TEXTS, bare, Frame("[\n", "\n]\n"), fields=())


def _of_parquet(picked: Picked[ArrowBatch]) -> Batch | None:
    """None if the files disagree on the type of a column."""
    import pyarrow as pa

    rows = [batch.table.slice(place, 1) for batch, place in picked]
    try:
        return ArrowBatch(_NO_TEXTS, pa.concat_tables(rows, promote_options="permissive").combine_chunks(), fields=())
    except pa.ArrowException:
        return None
