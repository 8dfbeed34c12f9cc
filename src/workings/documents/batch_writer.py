"""Writing records again, with fields of our own added.

Where the format stays the same, the output is the user's own bytes with our fields spliced in.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from workings.core.errors import UsageError
from workings.core.files import PathLike, exporting, format_suffix
from workings.documents.batches import Batch
from workings.documents.corpus import FORMATS
from workings.documents.formats.delimited_reader import DelimitedBatch
from workings.documents.formats.delimited_writer import DelimitedWriter
from workings.documents.formats.json_reader import JsonBatch
from workings.documents.formats.json_writer import JsonDocumentWriter, JsonLinesWriter
from workings.documents.formats.text_writer import TextWriter
from workings.documents.formats.writer import Added, Output, Writer

# A file's name, or a function that takes each block of bytes.
Target = PathLike | Callable[[bytes], object]


@contextmanager
def writing_batches(
    target: Target, *, needs_fields: bool, paragraphs: bool = False, format: str | None = None
) -> Iterator["BatchWriter"]:
    """The format is the one that a file's name shows, or that is given for a stream, or else the input's.

    Plain text has no room for fields, so if it `needs_fields` it becomes JSON Lines, or under the name .txt a line with
    a tab before each field. `paragraphs` of plain text are parted by blank lines.
    """
    with ExitStack() as stack:
        if callable(target):
            output = Output(target, None)
        else:
            suffix = format_suffix(target)
            if suffix in (".xls", ".xlsm", ".ods"):
                raise UsageError(f"{suffix} files cannot be written", "Name the output .xlsx.")
            file = stack.enter_context(exporting(target))
            output, format = Output(file.write, file), "json" if suffix == ".json" else FORMATS.get(suffix)
        writer = BatchWriter(output, format, needs_fields, paragraphs)
        stack.callback(writer.close)
        yield writer
        writer.finish()


@dataclass
class BatchWriter:
    """Chooses the writer once it has seen the first batch."""

    _output: Output
    _format: str | None
    _needs_fields: bool
    _paragraphs: bool
    _writer: Writer | None = None

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        """Write the records at these places in the batch. `added` has a value for each document of the batch."""
        self._writer = self._writer or self._writer_for(batch)
        self._writer.write(batch, rows, added)

    def finish(self) -> None:
        if self._writer is None and self._format in ("json", "parquet", "xlsx"):  # an empty file would be a broken one
            self._writer = self._writer_for(None)
        if self._writer:
            self._writer.finish()

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def _writer_for(self, first: Batch | None) -> Writer:
        format = self._format or self._format_of(first)
        if format == "parquet":
            from workings.documents.formats.parquet_writer import ParquetWriter

            return ParquetWriter(self._output)
        if format == "xlsx":
            from workings.documents.formats.workbook_writer import WorkbookWriter

            return WorkbookWriter(self._output)
        is_json_lines = isinstance(first, JsonBatch) and first.frame is None
        if first is None or (format == "json" and not is_json_lines):
            return JsonDocumentWriter(self._output, first)
        if format in ("json", "jsonl"):
            return JsonLinesWriter(self._output, first)
        if format in ("csv", "tsv") or (format == "text" and isinstance(first, DelimitedBatch)):
            return DelimitedWriter(self._output, first, self._format)
        if format != "text":
            raise UsageError(f"these records cannot be written as {format}", "Name the output .jsonl or .csv.")
        return TextWriter(self._output, first, has_fields=self._needs_fields, paragraphs=self._paragraphs)

    def _format_of(self, first: Batch | None) -> str:
        if first is None or isinstance(first, JsonBatch):
            return "json"
        has_no_place = first.format == "text" and self._needs_fields
        return "jsonl" if has_no_place or (first.format == "parquet" and not self._output.file) else first.format
