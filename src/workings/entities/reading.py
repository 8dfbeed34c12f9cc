"""From files and lists to passages, annotated or not."""

import copy
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, format_suffix
from workings.core.options import Settings
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.bad_records import BadRecords
from workings.documents.batches import Batch
from workings.documents.corpus import FORMATS, Corpus
from workings.documents.formats.conllu import TreebankBatch, opens_conllu
from workings.documents.formats.json_reader import JsonBatch, opens_json
from workings.documents.formats.tables import TableBatch
from workings.documents.frames import frame_records, is_frame, plain_texts
from workings.documents.lines import TextFile
from workings.documents.records import SourceRecord
from workings.documents.request import Request
from workings.documents.treebank import Sentence
from workings.entities.formats import columns
from workings.entities.formats.columns import ColumnsBatch
from workings.entities.formats.offsets import Row, has_annotation, read_offsets
from workings.entities.passages import Passage
from workings.entities.tags import is_tag, spans_of
from workings.explain.values import quote

AnnotatedData = PathLike | Corpus | Iterable[PathLike | Passage | Mapping[str, Any] | Sequence[Any]]

_SNIFFED_BYTES = 1 << 16
_CELL_OF_SPANS = re.compile(r'[\t,;]"?\[(?:\[\d|\{")')  # as a table has it
_GIVEN = "the texts given"


@dataclass(frozen=True)
class ColumnFinder:
    """A corpus's own reader. It takes a file whose name or opening shows columns, and leaves the others."""

    needs_tags: bool | None = False
    tag_column: int | None = None
    takes_any_text: bool = False

    def __call__(self, file: TextFile, request: Request) -> Iterator[Batch] | None:
        suffix = format_suffix(file.source)
        if FORMATS.get(suffix) not in (None, "text", "tsv", "csv"):
            return None
        opening = file.opening(_SNIFFED_BYTES, wait=False)
        if opens_conllu(opening) or opens_json(opening):
            return None
        is_any_text = self.takes_any_text and suffix != ".csv" and not _CELL_OF_SPANS.search(opening)
        if not (suffix in columns.SUFFIXES or is_any_text or columns.sample_of(file, wait=False).shows_columns):
            return None
        return columns.read_columns(file, request, needs_tags=self.needs_tags, tag_column=self.tag_column)

    def reading(self, corpus: Corpus) -> Corpus:
        twin = copy.copy(corpus)
        twin.own_reader = self
        return twin


def read_texts(corpus: Corpus, *, unwrap: bool, are_columns: bool) -> Iterator[tuple[Batch, list[Passage]]]:
    """Each batch with a passage for each document. Columns and CoNLL-U keep their words."""
    for batch, records in ColumnFinder(takes_any_text=are_columns).reading(corpus)._batches_with_records(unwrap=unwrap):
        yield batch, _passages(batch, records, names_file=len(corpus.parts) > 1)


def read_any(corpus: Corpus, annotated: list[Passage], *, unwrap: bool, asked: Settings) -> Iterator[list[Passage]]:
    """Stream the passages that have no annotation, and put the others in `annotated`."""
    bad = BadRecords(skip=corpus.on_error == "skip")
    finder = ColumnFinder(needs_tags=None, tag_column=asked.tag_column, takes_any_text=asked.columns)
    for part in corpus.parts:
        file, rows = finder.reading(corpus._with_parts([part])), list[Row]()
        for batch, records in file._batches_with_records(unwrap=unwrap):
            if isinstance(batch, ColumnsBatch) and batch.has_tags:
                annotated += [sentence.passage for sentence in batch.sentences]
            elif rows or asked.span_field or has_annotation(rows_in(batch)):
                rows += rows_in(batch)
            else:
                passages = _passages(batch, records, names_file=False)
                yield [_in_file(passage, file.name) for passage in passages] if len(corpus.parts) > 1 else passages
        annotated += read_offsets(rows, file.name, asked.span_field, bad)


def _in_file(passage: Passage, name: str) -> Passage:
    record = passage.record
    return replace(passage, record=record and replace(record, fields={"file": name, **record.fields}))


def _passages(batch: Batch, records: Sequence[SourceRecord], *, names_file: bool) -> list[Passage]:
    if isinstance(batch, ColumnsBatch):
        given = [sentence.passage for sentence in batch.sentences]
    elif isinstance(batch, TreebankBatch):
        given = list(map(passage_of, batch.sentences))
    else:
        return [Passage(record.text, record=record) for record in records]
    return [_with_record(passage, record.number, names_file) for passage, record in zip(given, records, strict=True)]


def _with_record(passage: Passage, number: int, names_file: bool) -> Passage:
    fields = {"id": passage.id, "file": passage.source if names_file else None, "line": passage.line}
    known = {name: value for name, value in fields.items() if value is not None}
    return replace(passage, record=SourceRecord(number, passage.text, known))


def passage_of(item: Any) -> Passage:
    """For a text or a Sentence."""
    if isinstance(item, Sentence):
        line = item.lines[0] if item.lines else None
        return Passage.of_words(item.words, source=item.source, line=line, id=item._comment("sent_id"))
    if not isinstance(item, str):
        raise UsageError("this is neither a text nor a Sentence", "For a list of words, use `tag`.")
    return Passage(item)


def frame_rows(frame: Any, text_field: str | None) -> list[Row]:
    """Each row's number stands for its line."""
    texts = plain_texts(frame, text_field)
    return list(map(Row, texts, frame_records(frame), range(1, len(texts) + 1)))


def frame_passages(frame: Any, text_field: str | None) -> list[Passage]:
    """A Corpus would keep only the texts."""
    rows = enumerate(frame_rows(frame, text_field), 1)
    return [replace(passage_of(row.text), record=SourceRecord(number, row.text, row.fields)) for number, row in rows]


def rows_in(batch: Batch) -> list[Row]:
    lines: Sequence[int | None] = [None] * batch.texts.size
    if isinstance(batch, JsonBatch):
        lines = [item.line for item in batch.items]
    elif isinstance(batch, TableBatch):
        lines = [row.line for row in batch.rows]
    return list(map(Row, batch.texts.texts(), batch.records(), lines))


def read_annotated(
    data: AnnotatedData, *, tag_column: int | None = None, span_field: str | None = None, **reading: Any
) -> list[Passage]:
    """`reading` has options of `Corpus`."""
    bad = BadRecords(skip=reading.get("on_error") == "skip")
    passages: list[Passage] = []
    names, rows = [], []
    for number, item in enumerate(
        [data] if isinstance(data, str | os.PathLike | Corpus) or is_frame(data) else data, 1
    ):
        if isinstance(item, str | os.PathLike | Corpus):
            corpus = item if isinstance(item, Corpus) else Corpus(item, **reading)
            names.append(corpus.name)
            passages += _read_corpus(corpus, tag_column, span_field)
        elif is_frame(item) and not isinstance(item, Sentence):
            rows += frame_rows(item, reading.get("text_field"))
        elif isinstance(item, Passage):
            passages.append(item)
        elif row := _row_of(item, number, reading.get("text_field") or "text"):
            rows.append(row)
        else:
            passages.append(_tagged_words(item, number))
    passages += read_offsets(rows, _GIVEN, span_field, bad)
    passages = [passage for passage in passages if passage.text.strip()]
    if not passages:
        cure = "Give columns of words and tags, or JSON Lines with character offsets."
        raise FormatError(", ".join(names[:3]) or _GIVEN, "the annotated data holds no text", cure)
    return passages


def _read_corpus(corpus: Corpus, tag_column: int | None, span_field: str | None) -> Iterator[Passage]:
    bad = BadRecords(skip=corpus.on_error == "skip")
    finder = ColumnFinder(needs_tags=True, tag_column=tag_column, takes_any_text=True)
    for part in corpus.parts:
        file = finder.reading(corpus._with_parts([part]))
        source, rows = file.name, list[Row]()
        for batch in file.batches():
            if isinstance(batch, TreebankBatch):
                cure = "Give a word and its tag, such as B-PER, on each line. `workings tagger` learns from CoNLL-U."
                raise FormatError(source, "this is CoNLL-U, which has no column for spans", cure)
            if isinstance(batch, ColumnsBatch):
                yield from (sentence.passage for sentence in batch.sentences)
            else:
                rows += rows_in(batch)
        yield from read_offsets(rows, source, span_field, bad)
    if bad.count:
        log.warning("Skipped %s in all.", counted(bad.count, "record with a bad span"))


def _row_of(item: Any, number: int, text_field: str) -> Row | None:
    """For a record, or for a text and its spans. spaCy's examples have those under `entities`."""
    match item:
        case Mapping():
            text = item.get(text_field, item.get("data"))
            text = text.get(text_field) if isinstance(text, Mapping) else text
            if not isinstance(text, str):
                raise FormatError(_GIVEN, f"record {number} has no field {text_field!r}", "Name it with text_field.")
            return Row(text, item, number)
        case [str(text), {"entities": spans}] | [str(text), [*spans]]:
            return Row(text, {"spans": list(spans)}, number)
    return None


def _tagged_words(item: Any, number: int) -> Passage:
    pairs: list[Any] = list(item) if isinstance(item, Iterable) and not isinstance(item, Sentence) else [None]
    is_paired = all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs)
    if not is_paired or not all(isinstance(cell, str) and cell for cell in chain.from_iterable(pairs)):
        cure = "Give files; lists of (word, tag); or pairs of a text and its spans, each (start, end, label)."
        raise UsageError(f"item {number} is no annotated text", cure)
    for word, tag in pairs:
        if not is_tag(tag):
            cause = f"in sentence {number}, {quote(word)} has the tag {quote(tag)}"
            raise UsageError(cause, "Write O, or a label after B-, I-, E- or S-, as in B-PER.")
    return Passage.of_words([word for word, _ in pairs], spans_of([tag for _, tag in pairs]), line=number)
