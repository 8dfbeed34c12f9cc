"""Labelled texts together with the records that they came from."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from workings.classifier.preparation import is_matrix
from workings.classifier.review.origins import Origin, located, records_of
from workings.core.errors import UsageError
from workings.core.options import Settings
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk
from workings.documents.corpus import Corpus, Reading
from workings.documents.frames import frame_records, is_frame
from workings.documents.labelled import LabelledRows, read_rows

Place = tuple[int, int]


@dataclass(frozen=True)
class RecordsBatch(Batch):
    """Records that no file holds as they are, such as the rows of a data frame."""

    format = "jsonl"
    held: Sequence[dict[str, Any]]

    def records(self) -> list[dict[str, Any]]:
        return list(self.held)


@dataclass(frozen=True)
class Sourced:
    """`locate` gives the origins of some of the rows' places."""

    rows: LabelledRows
    locate: Callable[[Sequence[Place]], list[Origin]]
    has_several_files: bool
    records_hold_labels: bool
    is_cut_into_sentences: bool
    _records: dict[int, list[dict[str, Any]]] = field(default_factory=dict)  # by the id of their batch

    def fields(self, origin: Origin, number: int) -> dict[str, Any]:
        """Of the record that the text with this number came from. Plain text has just that text."""
        if origin.batch is None or not _has_fields(origin):
            return {"text": self.rows.texts[number]}
        if id(origin.batch) not in self._records:
            self._records[id(origin.batch)] = origin.batch.records()
        return self._records[id(origin.batch)][origin.place]

    def missing(self, origins: Sequence[Origin]) -> set[str]:
        """What a reader needs to know of these records, and their own fields do not show."""
        is_needed = {
            "file": self.has_several_files,
            "label": not (self.records_hold_labels and all(map(_has_fields, origins))),
            "sentence": self.is_cut_into_sentences and any(map(_has_fields, origins)),
        }
        return {name for name in is_needed if is_needed[name]}


def _has_fields(origin: Origin) -> bool:
    return origin.batch is not None and origin.batch.format not in ("text", "conllu")


def files_in(data: Any) -> list[str]:
    """Those on this machine that the data names."""
    if isinstance(data, Mapping):
        return [file for corpus in data.values() for file in files_in(corpus)]
    if _is_pair(data):
        return files_in(data[0])
    return Corpus.of(data).files if _names_files(data) else []


@contextmanager
def reading_rows(data: Any, labels: Iterable[object] | None, asked: Settings, reading: Reading) -> Iterator[Sourced]:
    """Inside the block, the records can be located even if they came through a pipe."""
    if labels is None and _is_pair(data):
        data, labels = data
    if is_matrix(data):
        raise UsageError("a review is of texts, and these are rows of numbers", "Give texts with their labels.")
    read = partial(read_rows, label_field=asked.label_field, multi_label=asked.multi_label)
    with ExitStack() as stack:

        def opened(source: Any) -> Corpus:
            return stack.enter_context(Corpus.of(source, **reading)._rereadable())

        if is_frame(data):
            yield _of_frame(data, read(data, labels, **reading), labels is None, reading)
        elif isinstance(data, Mapping):
            yield _of_classes({label: opened(source) for label, source in data.items()}, read)
        elif labels is not None:
            corpus = opened(data)
            yield _of_records(list(records_of(corpus._uncut())), labels, corpus, read)
        else:
            corpus = opened(data)
            locate = partial(located, corpus, label_field=asked.label_field)
            yield Sourced(read(corpus), locate, len(corpus.parts) > 1, True, corpus.unit == "sentence")


def _is_pair(data: Any) -> bool:
    return isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | os.PathLike)


def _names_files(data: Any) -> bool:
    is_list = isinstance(data, list | tuple) and bool(data)
    return isinstance(data, str | os.PathLike | Corpus) or (is_list and isinstance(data[0], os.PathLike))


def _of_frame(frame: Any, rows: LabelledRows, holds_labels: bool, reading: Reading) -> Sourced:
    def plain(value: Any) -> Any:
        """NumPy's numbers and arrays as Python's."""
        return value.tolist() if hasattr(value, "tolist") else value

    records = [{name: plain(value) for name, value in record.items()} for record in frame_records(frame)]
    batch = RecordsBatch(Chunk.of([]), records)

    def locate(places: Sequence[Place]) -> list[Origin]:
        return [Origin(None, record, batch, record) for _, record in places]

    return Sourced(rows, locate, False, holds_labels, reading.get("unit") == "sentence")


def _of_classes(corpora: Mapping[Any, Corpus], read: Callable[..., LabelledRows]) -> Sourced:
    if not corpora:
        raise UsageError("no class is given", "Give a corpus for each label.")
    records = {label: list(records_of(corpus._uncut(), unwrap=True)) for label, corpus in corpora.items()}
    filled = [
        (origin, label)
        for label, own in records.items()
        for origin, text in zip(own, _texts(own), strict=True)
        if text.strip()
    ]
    first = next(iter(corpora.values()))
    return _of_records([origin for origin, _ in filled], [label for _, label in filled], first, read)


def _of_records(
    records: Sequence[Origin], labels: Iterable[object], corpus: Corpus, read: Callable[..., LabelledRows]
) -> Sourced:
    """For labels that are given beside the records."""
    is_cut = corpus.unit == "sentence"
    cutting = {"unit": "sentence", "abbreviations": corpus.abbreviations} if is_cut else {}
    rows = read(list(_texts(records)), labels, **cutting)
    has_several_files = len({origin.file for origin in records}) > 1
    return Sourced(rows, lambda places: [records[record] for _, record in places], has_several_files, False, is_cut)


def _texts(records: Iterable[Origin]) -> Iterator[str]:
    batch, texts = None, list[str]()
    for origin in records:
        if origin.batch is not None and origin.batch is not batch:
            batch, texts = origin.batch, origin.batch.texts.texts()
        yield texts[origin.place]
