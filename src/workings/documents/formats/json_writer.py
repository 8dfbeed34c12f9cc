"""Writing JSON. Our fields are spliced into the user's records, whose numbers and escapes stay as they were written."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from workings.core.progress import log
from workings.documents.batches import Batch
from workings.documents.formats.json_document import Frame
from workings.documents.formats.json_reader import JsonBatch
from workings.documents.formats.writer import Added, Output, TextOutput, Writer, cannot_hold, encodable
from workings.documents.lines import TextStyle
from workings.documents.values import json_value

_NEW_ARRAY = Frame("[\n", "\n]\n")
_SPACE = " \t\r\n"
_INDENTATION = re.compile(r"\{([ \t]*+\r?\n[ \t]*)")


class _JsonWriter(Writer):
    def __init__(self, output: Output, style: TextStyle) -> None:
        super().__init__(output)
        self._text = TextOutput(output, style)

    def _records(self, batch: Batch, rows: Sequence[int], added: Added) -> Iterator[str]:
        """Each as JSON, with the white space that it had around it."""
        records = batch.records()
        added = self._named(added, {name for record in records for name in record})
        for row in rows:
            ours = {name: values[row] for name, values in added.items()}
            if isinstance(batch, JsonBatch):
                item = batch.items[row]
                yield self._spliced(item.written, item.value, ours)
            else:
                yield self._dumped(records[row] | ours)

    def _dumped(self, record: dict[str, Any]) -> str:
        is_unicode = self._text.style.encoding.startswith("utf")
        return encodable(json.dumps(json_value(record), ensure_ascii=not is_unicode))

    def _spliced(self, written: str, value: Any, ours: dict[str, Any]) -> str:
        if not ours or not isinstance(value, dict | str):
            return written
        record = written.rstrip(_SPACE)
        fields, after = self._dumped(ours)[1:-1], written[len(record) :]
        if isinstance(value, str):
            return f'{{"text": {record.lstrip(_SPACE)}, {fields}}}{after}'
        if not value:
            return f"{record[:-1]}{fields}}}{after}"
        if indentation := _INDENTATION.match(record):
            own = record[:-1].rstrip(_SPACE)
            return f"{own},{indentation[1]}{fields}{written[len(own) :]}"
        return f"{record[:-1]}, {fields}}}{after}"


class JsonLinesWriter(_JsonWriter):
    def __init__(self, output: Output, first: Batch | None) -> None:
        is_copy = isinstance(first, JsonBatch) and first.frame is None and output.file is not None
        super().__init__(output, first.style if first and is_copy else TextStyle())
        self._has_warned = False

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        records, line_end = self._records(batch, rows, added), self._text.style.line_end
        if isinstance(batch, JsonBatch) and batch.frame:
            if batch.frame.has_other_fields and not self._has_warned:
                log.warning(
                    "JSON Lines has no place for the fields beside the array. An output named .json keeps them."
                )
                self._has_warned = True
            # No string of JSON holds a line end, so its lines can be joined.
            records = (" ".join(line.strip(_SPACE) for line in re.split("[\r\n]+", record)) for record in records)
        self._text.write("".join(record if record.endswith(("\n", "\r")) else record + line_end for record in records))


class JsonDocumentWriter(_JsonWriter):
    """One JSON value: the user's own, with the records that are kept, or else a new array."""

    def __init__(self, output: Output, first: Batch | None) -> None:
        original = first if isinstance(first, JsonBatch) and first.frame else None
        super().__init__(output, original.style if original else TextStyle())
        self._frame = original.frame if original and original.frame else _NEW_ARRAY
        self._separator, self._count = ",\n", 0
        self._text.write(self._frame.opening)

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        frame = batch.frame if isinstance(batch, JsonBatch) else None
        if frame is not None and frame.has_other_fields and frame != self._frame:
            raise cannot_hold("JSON", "the inputs differ in the fields beside their arrays")
        if not self._frame.is_array and self._count + len(rows) > 1:
            raise cannot_hold("JSON", "the first input is a single object")
        pieces = []
        for row, record in zip(rows, self._records(batch, rows, added), strict=True):
            if isinstance(batch, JsonBatch):
                self._separator = batch.items[row].before or self._separator
                record = "null" if row in batch.unread and not frame else record.strip(_SPACE)
            pieces.append(self._separator + record if self._count else record)
            self._count += 1
        self._text.write("".join(pieces))

    def finish(self) -> None:
        self._text.write(self._frame.closing)
