"""Where a labelled text stands in the user's data: its file, and the number of its row as they see it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from workings.core.progress import log
from workings.documents.batches import Batch
from workings.documents.class_folders import class_folders
from workings.documents.corpus import Corpus
from workings.documents.fields import TextField, as_typed
from workings.documents.formats.delimited_reader import DelimitedBatch
from workings.documents.formats.dialects import Dialect, RowReader
from workings.documents.formats.json_reader import JsonBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.sources import Source


class Origin(NamedTuple):
    """A record's `file` and `row`, and its `place` in the `batch` that holds it. A folder's file needs no batch."""

    file: str | None
    row: int
    batch: Batch | None = None
    place: int = 0


def located(
    corpus: Corpus, places: Sequence[tuple[int, int]], label_field: TextField | None = None, *, is_labelled: bool = True
) -> list[Origin]:
    """Find the places that `read_rows` gave, by reading the corpus again.

    Parameters
    ----------
    corpus, label_field
        As they were given to `read_rows`. A pipe must have been made `_rereadable` before.
    places
        Each is the number of a part, and of a record in it.
    is_labelled
        False if the labels were given beside the corpus.
    """
    corpus, parts = corpus._uncut(), {}
    with _said_before():
        are_documents = is_labelled and corpus.unit in (None, "file") and class_folders(corpus, as_typed(label_field))
        for part in {part for part, _ in places}:
            one = corpus._with_parts([corpus.parts[part]])
            one.expects_fields = is_labelled
            parts[part] = [Origin(one.name, 1)] if are_documents else list(records_of(one, again=True))
    return [parts[part][record] for part, record in places]


def records_of(corpus: Corpus, *, again: bool = False, unwrap: bool = False) -> Iterator[Origin]:
    """Every record, in order. Texts that are in Python have no file, and count from 0 as they do there."""
    for part in corpus.parts:
        one = corpus._with_parts([part])
        file = part.name if isinstance(part, Source) else None
        # This makes the reader keep the line on which each paragraph starts.
        one.expects_sentences = one.unit == "paragraph" or bool(unwrap and file and _is_wrapped(one))
        numbering = _Numbering(1 if file else 0)
        for batch in one.batches(again=again, unwrap=unwrap):
            yield from (Origin(file, row, batch, place) for place, row in enumerate(numbering.rows(batch)))


def _is_wrapped(corpus: Corpus) -> bool:
    with _said_before():
        return corpus._own_wrapping() is not None


class _Numbering:
    """The rows of one file: a sheet's own, the lines of text and of JSON Lines, and else the records from the first."""

    def __init__(self, first: int) -> None:
        self._next = first
        self._lines_without_row: int | None = None

    def rows(self, batch: Batch) -> Sequence[int]:
        counted = range(self._next, self._next + batch.texts.size)
        self._next = counted.stop
        if isinstance(batch, DelimitedBatch):
            return list(self._in_a_spreadsheet(batch))
        if isinstance(batch, TableBatch):
            return [row.line for row in batch.rows]
        if isinstance(batch, JsonBatch) and batch.frame is None:
            return [item.line for item in batch.items]
        return [written.line for written in batch.written] or counted

    def _in_a_spreadsheet(self, batch: DelimitedBatch) -> Iterator[int]:
        """There, a row is one row however many line breaks its cells hold."""
        if self._lines_without_row is None:
            header = batch.layout.header
            self._lines_without_row = _breaks_in_cells(batch.title + (header.written if header else ""), batch.dialect)
            self._lines_without_row += batch.title.startswith("sep=")  # Excel takes that line as an order, and hides it
        for row in batch.rows:
            if passed := batch.before.get(row.line):
                self._lines_without_row += _breaks_in_cells(passed, batch.dialect)
            yield row.line - self._lines_without_row
            self._lines_without_row += len(_lines(row.written)) - 1


def _breaks_in_cells(written: str, dialect: Dialect) -> int:
    lines = _lines(written)
    return len(lines) - sum(1 for _ in RowReader(lines, dialect, judges_quoting=False))


def _lines(text: str) -> list[str]:
    """Unlike a string, bytes are split at CR and LF alone."""
    return [line.decode() for line in text.encode(errors="replace").splitlines(keepends=True)]


@contextmanager
def _said_before() -> Iterator[None]:
    """What the readers have to say about a file, they say when it is read for its labels."""
    silence = logging.Filter("nothing")
    log.addFilter(silence)
    try:
        yield
    finally:
        log.removeFilter(silence)
