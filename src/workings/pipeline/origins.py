"""Where the documents that `build` trains on stand in their files, once the held-out lines are gone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import xxhash

from workings.core.arrays import Array, offsets_of
from workings.documents.chunk import Chunk
from workings.documents.corpus import Corpus
from workings.documents.places import Places
from workings.documents.sourced import SourcedText
from workings.documents.training import CachedCorpus
from workings.index.locating import Files


class PlacedText(SourcedText):
    """Files that could be a classifier's are read as plain text, so that asking for an index changes no model."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        super().__init__(corpus, unwrap=True, label_field=None, seed=seed, cluster=None)
        assert isinstance(self._data, Corpus)
        self._data.unit, self._data.own_reader = corpus.unit, corpus.own_reader
        self._joins_lines = False
        self.notes = _LineNotes()

    def __iter__(self) -> Iterator[Chunk]:
        for chunk in super().__iter__():
            self.notes.add(chunk)
            yield chunk


class _Lines(NamedTuple):
    """Those that are not blank. Offsets count bytes from the start of the corpus."""

    hashes: Array
    documents: Array
    starts: Array
    ends: Array
    document_starts: Array


def training_origins(text: PlacedText, training: CachedCorpus) -> tuple[Places, Files]:
    """A line that is held out has no copy in the training part, so its text tells on which side it is."""
    places, file_starts = text.places()
    trained = _LineNotes()
    for chunk in training:
        trained.add(chunk)
    old, new = text.notes.lines(), trained.lines()
    is_kept = np.isin(old.hashes, new.hashes)
    kept = np.unique(old.documents[is_kept])

    # A break moves with the line that it is in, or goes with it.
    documents, offsets, numbers = places.breaks.T
    offsets = old.document_starts[documents] + offsets
    lines = np.minimum(np.searchsorted(old.ends, offsets, "right"), len(old.ends) - 1)
    stays = is_kept[lines] & (old.starts[lines] <= offsets) & (offsets < old.ends[lines])
    moved = offsets_of(is_kept)[lines[stays]]
    into_line = offsets[stays] - old.starts[lines[stays]]
    into_document = new.starts[moved] + into_line - new.document_starts[new.documents[moved]]
    breaks = np.stack([new.documents[moved], into_document, numbers[stays]], axis=1)
    return places.take(kept)._replace(breaks=breaks), Files(text.names, np.searchsorted(kept, file_starts))


class _LineNotes:
    """Of chunks as they pass."""

    def __init__(self) -> None:
        self._runs: list[tuple[Array, Array, Array, Array]] = []
        self._bytes = 0

    def add(self, chunk: Chunk) -> None:
        lines = Chunk.of_lines(chunk.text)
        is_filled, offsets = lines.filled(), lines.offsets.astype(np.int64) + self._bytes
        hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, lines.select(is_filled).documents()), np.uint64)
        document_starts = chunk.offsets[:-1].astype(np.int64) + self._bytes
        self._runs.append((hashes, offsets[:-1][is_filled], offsets[1:][is_filled], document_starts))
        self._bytes += len(chunk.text)

    def lines(self) -> _Lines:
        hashes, starts, ends, document_starts = map(np.concatenate, zip(*self._runs, strict=True))
        return _Lines(hashes, np.searchsorted(document_starts, starts, "right") - 1, starts, ends, document_starts)
