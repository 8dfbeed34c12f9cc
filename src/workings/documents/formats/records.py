"""Documents that are records of JSON or Parquet."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from workings.core.errors import FormatError
from workings.documents.batches import ArrowBatch, JsonBatch
from workings.documents.chunk import Chunk, in_chunks
from workings.documents.fields import find_field, find_prose, no_text_field
from workings.documents.lines import BadRecords

_PARQUET_BATCH_ROWS = 4096


def opens_json_lines(sample: bytes, text_field: str | None) -> bool:
    """Whether the first line is a JSON object that has a text."""
    try:
        record = json.loads(sample.lstrip().partition(b"\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(record, dict) and (text_field is not None or find_field(list(record), None) is not None)


class JsonTexts:
    """Takes the text out of each record of one file. The first record settles which field that is."""

    def __init__(self, source: str, text_field: str | None, bad: BadRecords) -> None:
        self._source, self._wanted, self._bad = source, text_field, bad
        self._field: str | None = None

    def of_lines(self, chunks: Iterable[Chunk]) -> Iterator[JsonBatch]:
        first = 1
        for chunk in chunks:
            numbered = [(n, line) for n, line in enumerate(chunk.text.decode().split("\n"), first) if line.strip()]
            parsed = [self._of_line(line, number) for number, line in numbered]
            texts = Chunk.of([text for _, text in parsed])
            yield JsonBatch(texts, [record for record, _ in parsed], [line for _, line in numbered])
            first += chunk.size

    def of_array(self, chunks: Iterable[Chunk]) -> Iterator[JsonBatch]:
        """From a file that is one JSON array, which has to be read whole."""
        try:
            records = json.loads(b"".join(chunk.text for chunk in chunks))
        except (ValueError, RecursionError) as error:
            cause, line = f"it is not JSON ({getattr(error, 'msg', 'nested too deeply')})", getattr(error, "lineno", 1)
            raise FormatError(self._source, cause, "Write one object on each line.", line) from None
        done = 0
        for texts in in_chunks(self._of_record(record, number) for number, record in enumerate(records, 1)):
            yield JsonBatch(texts, records[done : (done := done + texts.size)], None)

    def _of_line(self, line: str, number: int) -> tuple[Any, bytes]:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            return None, self._skip(
                number, f"it is not JSON ({getattr(error, 'msg', error)})", "Write one object a line."
            )
        return record, self._of_record(record, number)

    def _of_record(self, record: Any, number: int) -> bytes:
        if isinstance(record, dict):
            name = self._field
            if name not in record:
                names = list(record)
                place = find_field(names, self._field or self._wanted)
                if place is None and not (self._field or self._wanted):
                    place = find_prose([[value] for value in record.values()])
                if place is None:
                    error = no_text_field(self._source, names, self._field or self._wanted, number)
                    return self._skip(number, error.cause, error.cure)
                name = self._field = names[place]
            record = record[name]
        if not isinstance(record, str | None):
            return self._skip(number, f"the text is {type(record).__name__}, not a string", "Check --text-field.")
        try:
            return (record or "").encode()
        except UnicodeEncodeError:
            return self._skip(
                number, "the text holds half of a surrogate pair", r"Mend or remove the lone \ud… escape."
            )

    def _skip(self, number: int, cause: str, cure: str) -> bytes:
        self._bad.report(self._source, number, cause, cure)
        return b""


def read_parquet(stream: IO[bytes], source: str, text_field: str | None, *, whole: bool) -> Iterator[ArrowBatch]:
    """Unless it is wanted `whole`, only the text's column is read."""
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(stream if stream.seekable() else pa.BufferReader(stream.read()))
    names = file.schema_arrow.names
    if (place := find_field(names, text_field)) is None and text_field is None:
        place = find_prose(
            [column.to_pylist() for batch in islice(file.iter_batches(200), 1) for column in batch.columns]
        )
    if place is None:
        raise no_text_field(source, names, text_field, None)
    kind = file.schema_arrow.field(place).type
    if pa.types.is_nested(kind):
        raise FormatError(source, f"the column {names[place]!r} holds {kind}, not strings", "Check --text-field.")
    if not file.metadata.num_rows:
        yield ArrowBatch(Chunk.of([]), file.schema_arrow.empty_table())
    for batch in file.iter_batches(_PARQUET_BATCH_ROWS, columns=None if whole else [names[place]]):
        column, done = batch.column(place if whole else 0).cast(pa.large_string()), 0
        column.validate(full=True)
        for texts in in_chunks(column.fill_null("").cast(pa.large_binary()).to_pylist()):
            yield ArrowBatch(texts, batch[done : (done := done + texts.size)])
