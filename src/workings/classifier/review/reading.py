"""Labelled texts together with the records that they came from."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from workings.classifier.review.origins import Origin, located, records_of
from workings.core.errors import FormatError
from workings.core.options import Settings
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk
from workings.documents.corpus import Corpus, Reading
from workings.documents.frames import frame_records, is_frame
from workings.documents.labelled import LabelledRows, read_rows
from workings.documents.values import is_missing

Place = tuple[int, int]


@dataclass(frozen=True)
class RecordsBatch(Batch):
    """Records that no file holds as they are, such as the rows of a data frame."""

    format = "jsonl"
    held: Sequence[Mapping[str, Any]]

    def records(self) -> list[dict[str, Any]]:
        return [{str(name): _plain(value) for name, value in record.items()} for record in self.held]


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's, and a gap as None."""
    return None if is_missing(value) else value.tolist() if hasattr(value, "tolist") else value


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
    """Read as `read_rows` does. Inside the block, the records can be located even if they came through a pipe."""
    if labels is None and _is_pair(data):
        data, labels = data
    if isinstance(data, Iterator) or (hasattr(data, "column_names") and not is_frame(data)):
        data = list(data)
    read = partial(read_rows, label_field=asked.label_field, multi_label=asked.multi_label)
    with ExitStack() as stack:

        def opened(source: Any) -> Corpus:
            return stack.enter_context(Corpus.of(source, **reading)._rereadable())

        if isinstance(data, Mapping) and labels is None:
            yield _of_classes({label: opened(source) for label, source in data.items()}, asked.multi_label)
        elif _names_files(data):
            corpus, is_labelled = opened(data), labels is None
            locate = partial(located, corpus, label_field=asked.label_field, is_labelled=is_labelled)
            yield Sourced(read(corpus, labels), locate, len(corpus.parts) > 1, is_labelled, corpus.unit == "sentence")
        else:
            rows = read(data, labels, **reading)
            yield Sourced(rows, partial(_in_python, data), False, labels is None, reading.get("unit") == "sentence")


def _is_pair(data: Any) -> bool:
    return isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | os.PathLike | Mapping)


def _names_files(data: Any) -> bool:
    is_list = isinstance(data, list | tuple) and bool(data)
    return isinstance(data, str | os.PathLike | Corpus) or (is_list and isinstance(data[0], os.PathLike))


def _in_python(data: Any, places: Sequence[Place]) -> list[Origin]:
    """In a frame, among records, or among texts."""
    batch = None
    if is_frame(data) or (isinstance(data, list | tuple) and all(isinstance(record, Mapping) for record in data)):
        records = frame_records(data) if is_frame(data) else data
        batch = RecordsBatch(Chunk.of([]), records)
    return [Origin(None, record, batch, record) for _, record in places]


def _of_classes(corpora: Mapping[Any, Corpus], multi_label: bool | None) -> Sourced:
    """Training's reader of classes drops empty texts and cuts sentences before it counts, so their rows are lost."""
    if any(corpus.limit is not None for corpus in corpora.values()):  # rows then count within each class's sample
        return Sourced(read_rows(corpora, multi_label=multi_label), partial(_in_python, None), False, False, False)
    records, texts, labels = list[Origin](), list[str](), list[Any]()
    for label, corpus in corpora.items():
        own = list(records_of(corpus._uncut(), unwrap=True))
        filled = [(origin, text) for origin, text in zip(own, _texts(own), strict=True) if text.strip()]
        if not filled:
            raise FormatError(corpus.name, "it holds no text", f"Give texts for {label!r}, or leave that class out.")
        records += [origin for origin, _ in filled]
        texts += [text for _, text in filled]
        labels += [label] * len(filled)
    cut = [corpus for corpus in corpora.values() if corpus.unit == "sentence"]
    cutting: Reading = {"unit": "sentence", "abbreviations": cut[0].abbreviations} if cut else {}
    if multi_label:  # a class's name is one label, even with a comma in it
        rows = read_rows(texts, [[label] for label in labels], multi_label=True, **cutting)
    else:
        rows = read_rows(texts, labels, multi_label=False, **cutting)
    has_several_files = len({origin.file for origin in records}) > 1
    return Sourced(rows, lambda places: [records[record] for _, record in places], has_several_files, False, bool(cut))


def _texts(records: Iterable[Origin]) -> Iterator[str]:
    batch, texts = None, list[str]()
    for origin in records:
        if origin.batch is not None and origin.batch is not batch:
            batch, texts = origin.batch, origin.batch.texts.texts()
        yield texts[origin.place]
