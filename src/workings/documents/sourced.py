"""Training text that also notes where each of its documents came from."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Self

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.cluster import Cluster
from workings.core.errors import WorkingsError
from workings.core.progress import muted
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk
from workings.documents.class_folders import class_folders
from workings.documents.corpus import Corpus
from workings.documents.fields import SAMPLE_RECORDS
from workings.documents.fingerprint import Fingerprint
from workings.documents.formats.conllu import TreebankBatch
from workings.documents.formats.json_reader import JsonBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.line_numbers import lines_of
from workings.documents.places import Places, column_of
from workings.documents.record_names import FasttextBatch, Naming, read_if_fasttext
from workings.documents.sentences.batches import SentenceBatch
from workings.documents.sources import Source
from workings.documents.training import TrainingText
from workings.documents.treebank import Sentence

_LONGEST_USUAL_DOCUMENT = 100_000  # where the files in folders are larger on average, each holds many documents


class SourcedText(TrainingText):
    """After a pass, `places` describes the documents that it gave."""

    def __init__(
        self, corpus: Corpus, *, unwrap: bool, label_field: str | None, seed: int, cluster: Cluster | None
    ) -> None:
        corpus = copy.copy(corpus)
        self._label_field, self._classes = label_field, _classes(corpus, label_field)
        self._joins_lines = bool(self._classes) and _files_are_documents(corpus)
        corpus.unit = "file" if self._joins_lines else corpus.unit
        corpus.numbers_lines, corpus.expects_fields = True, bool(label_field) and not self._classes
        corpus.own_reader = None if self._classes else read_if_fasttext
        super().__init__(corpus, "Reading", unwrap=unwrap, seed=seed, cluster=cluster)
        self.names = portable_names(corpus.parts)
        self._runs: list[Places] = []

    def places(self) -> tuple[Places, Array]:
        """Also each file's first document, and then the number of documents."""
        places, self._runs = Places.joined(self._runs), []
        firsts = offsets_of([self._read_by_part.get(part, 0) for part in range(len(self.names))])
        if self._sampled is None:
            return places, firsts
        return places.select(self._sampled), offsets_of(self._sampled)[firsts]

    def _of_file(self, part: int, corpus: Corpus) -> Self:
        text = super()._of_file(part, corpus)
        corpus.is_shard = False
        text._classes, text.names, text._runs = self._classes[part : part + 1], [self.names[part]], []
        return text

    def _fingerprint_of(self, chunk: Chunk) -> Fingerprint:
        """A classifier takes each file of its folders whole, but other models take the lines, and so must match."""
        return Fingerprint.of(chunk.sequences()[0] if self._joins_lines else chunk)

    def _chunks(self, corpus: Corpus) -> Iterator[tuple[int, Chunk]]:
        for part, numbered in groupby(corpus._batches_by_part(unwrap=self._unwrap, task=self._task), itemgetter(0)):
            source = corpus.parts[part]
            batches = (batch for _, batch in numbered)
            for batch, places in _placed(batches, source.name if isinstance(source, Source) else "", self._label_field):
                if self._classes:
                    places = places._replace(labels=column_of([self._classes[part]] * batch.texts.size))
                self._runs.append(places)
                yield part, batch.texts

    def _note_filled(self, filled: Array) -> None:
        self._runs[-1] = self._runs[-1].select(filled)


def portable_names(parts: Sequence[Source | Iterable[str]]) -> list[str | None]:
    """As they were given, but absolute paths count from the folder that they share. Texts from Python have none."""
    names = [part.name.removeprefix("file://") if isinstance(part, Source) else None for part in parts]
    paths = {name: PurePath(name) for name in names if name and "://" not in name}
    folders: dict[str, list[PurePath]] = {}
    for path in paths.values():
        folders.setdefault(path.anchor, []).append(path.parent)
    roots = {anchor: os.path.commonpath(own) if anchor else "" for anchor, own in folders.items()}
    portable = {name: path.relative_to(roots[path.anchor]).as_posix() for name, path in paths.items()}
    return [name and portable.get(name, name) for name in names]


def _classes(corpus: Corpus, level: str | None) -> list[str]:
    """Each file's folder, if the corpus could be a classifier's."""
    if level:
        return class_folders(corpus, level)
    try:
        with muted():
            return class_folders(corpus, None)
    except WorkingsError:
        return []


def _files_are_documents(corpus: Corpus) -> bool:
    size = sum(part.size or 0 for part in corpus.parts if isinstance(part, Source))
    return corpus.unit is None and corpus.limit is None and size <= _LONGEST_USUAL_DOCUMENT * len(corpus.parts)


def _placed(batches: Iterator[Batch], source: str, label_field: str | None) -> Iterator[tuple[Batch, Places]]:
    """The batches of one file."""
    opening, records = [next(batches)], 0
    has_fields = _uncut(opening[0]).format != "text"
    while has_fields and (records := records + _uncut(opening[-1]).texts.size) < SAMPLE_RECORDS:
        if (batch := next(batches, None)) is None:
            break
        opening.append(batch)
    naming = Naming.of(list(map(_uncut, opening)), source, label_field) if records else None
    before = 0
    for batch in chain(opening, batches):
        yield batch, _places_of(batch, before, naming)
        before += _uncut(batch).texts.size


def _uncut(batch: Batch) -> Batch:
    return batch.uncut if isinstance(batch, SentenceBatch) else batch


def _places_of(batch: Batch, before: int, naming: Naming | None) -> Places:
    """So many documents of its file come `before` it."""
    uncut = _uncut(batch)
    if uncut.written:
        return Places(*lines_of(batch.texts, [one for at, one in enumerate(uncut.written) if at not in uncut.unread]))
    if isinstance(batch, SentenceBatch):
        return _places_of(uncut, before, naming)._replace(annotations=None).take(np.array(batch.owners, np.int64))
    if isinstance(batch, TreebankBatch):
        return _of_sentences(batch.sentences)
    places = Places(_first_lines(batch, before))
    if isinstance(batch, FasttextBatch):
        return places._replace(labels=column_of(batch.labels))
    if naming and (naming.id_fields or naming.label_fields):
        records = batch.records()
        return places._replace(
            ids=column_of(map(naming.id_of, records)), labels=column_of(map(naming.label_of, records))
        )
    return places


def _first_lines(batch: Batch, before: int) -> Array:
    if isinstance(batch, TableBatch):
        return np.array([row.line for row in batch.rows], np.int64)
    if isinstance(batch, JsonBatch):
        return np.array([item.line for item in batch.items], np.int64)
    return before + 1 + np.arange(batch.texts.size)


def _of_sentences(sentences: Sequence[Sentence]) -> Places:
    """A sentence's line is that of its first word."""
    columns = ("lemma", "upos", "xpos", "feats")
    words = (zip(*(sentence[name] for name in columns), strict=True) for sentence in sentences)
    return Places(
        np.array([sentence.lines[0] if sentence.lines else 0 for sentence in sentences], np.int64),
        ids=column_of(sentence._comment("sent_id") or "" for sentence in sentences),
        annotations=column_of("".join("\t".join(cells) + "\n" for cells in own) for own in words),
    )
