"""A corpus as trainers and evaluations see it: unwrapped, without empty documents, sampled and fingerprinted."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any, Self, TypeVar, Unpack

import numpy as np

from workings.core.arrays import Array
from workings.core.cluster import Cluster
from workings.core.errors import FormatError, UsageError, require_range
from workings.core.progress import log, progress
from workings.core.sizes import counted, format_size
from workings.core.spill import Spool
from workings.documents.chunk import Chunk, joined, unify_line_ends
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.fingerprint import Fingerprint

Result = TypeVar("Result")


class CachedCorpus:
    """Clean documents that were read once and stored, so that a pipe or a generator can serve many passes."""

    def __init__(self, chunks: Iterable[Chunk] = ()) -> None:
        self._spool = Spool()
        self.documents = self.bytes = 0
        for chunk in chunks:
            self.append(chunk)

    def append(self, chunk: Chunk) -> None:
        self._spool.extend([np.frombuffer(chunk.text, np.uint8), chunk.offsets])
        self.documents += chunk.size
        self.bytes += len(chunk.text)

    def __iter__(self) -> Iterator[Chunk]:
        arrays = iter(self._spool)
        return (Chunk(text.tobytes(), offsets) for text, offsets in zip(arrays, arrays, strict=True))

    def select(self, wanted: Array) -> Iterator[Chunk]:
        first = 0
        for chunk in self:
            yield chunk.select(wanted[first : first + chunk.size])
            first += chunk.size


class TrainingText:
    """One pass over the documents. Afterwards, its fingerprint describes them whatever files they came in."""

    def __init__(
        self,
        data: Data | CachedCorpus,
        task: str,
        *,
        unwrap: bool = True,
        seed: int = 0,
        cluster: Cluster | None = None,
        **reading: Unpack[Reading],
    ) -> None:
        require_range(0, seed=seed)
        self._data = data if isinstance(data, CachedCorpus) else Corpus.of(data, **reading)
        self._task, self._unwrap, self._seed, self.cluster = task, unwrap, seed, cluster
        self._may_be_empty, self.fingerprint = False, Fingerprint()
        self._read_by_part: dict[int, int] = {}
        self._sampled: Array | None = None  # with a limit, which of the documents that were read are kept
        self._begun: Iterator[Chunk] | None = None  # the next pass, if some of it has been read ahead

    def __iter__(self) -> Iterator[Chunk]:
        self.fingerprint = Fingerprint()
        for chunk in self._next_pass():
            self.fingerprint += self._fingerprint_of(chunk)
            yield chunk

    def opening(self, size: int) -> bytes:
        """The first so many bytes. The next pass still gives them, also from a pipe."""
        if self.cluster:
            return self.cluster.map("Looking at the text", partial(_opening_of_files, size), [self.files])[0]
        if isinstance(self._data, CachedCorpus):
            return _text_of(_first_chunks(self._data, size), size)
        chunks = self._next_pass()
        first = _first_chunks(chunks, size)
        self._begun = chain(first, chunks)
        return _text_of(first, size)

    def surveyed(self, survey: Callable[[Iterable[Chunk]], Result]) -> list[Result]:
        """What a function makes of the whole text, or on a cluster of each file. The next pass still gives it all."""
        if self.cluster:
            return self.cluster.map("Looking at the text", partial(_survey_file, survey), self.files)
        if isinstance(self._data, CachedCorpus):
            return [survey(self._data)]
        cached = CachedCorpus(self._next_pass())
        self._begun = self._replay(cached)
        return [survey(cached)]

    @property
    def documents(self) -> int:
        return self.fingerprint.documents

    @property
    def bytes(self) -> int:
        return self.fingerprint.bytes

    @property
    def documents_by_part(self) -> dict[int, int]:
        """By the place of their file. A sample is one part."""
        return self._read_by_part if self._sampled is None else {0: int(self._sampled.sum())}

    def facts(self) -> dict[str, Any]:
        return self.fingerprint.facts()

    @cached_property
    def files(self) -> list[Self]:
        """For the cluster's workers: a text for each file, which reads as it does within the whole."""
        assert self.cluster and isinstance(self._data, Corpus)
        corpora = self._data._shards()
        if len(corpora) < self.cluster.threads:
            log.info(
                "A worker reads a whole file, so only %d of %d can read at once.", len(corpora), self.cluster.threads
            )
        if (self._unwrap or self._data.unit == "sentence") and len(corpora) > 1:
            own = self.cluster.map("Looking at the files", Corpus._own_wrapping, corpora[:-1])
            for (before, corpus), wrapping in zip(pairwise(corpora), own, strict=True):
                corpus.earlier_wrapping = wrapping or before.earlier_wrapping
        return [self._of_file(part, corpus) for part, corpus in enumerate(corpora)]

    def add_up(self, fingerprints: Iterable[Fingerprint]) -> None:
        """Take note of a pass that the workers made over `files`."""
        assert isinstance(self._data, Corpus)
        earlier, self.fingerprint = self.fingerprint, sum(fingerprints, Fingerprint())
        if earlier not in (Fingerprint(), self.fingerprint):
            raise UsageError(f"{self._data.name} changed between the two passes", "Run again once it is complete.")
        if not self.documents:
            raise _no_text(self._data)

    def _next_pass(self) -> Iterator[Chunk]:
        begun, self._begun = self._begun, None
        if begun is not None:
            return begun
        return joined(self._replay(self._data) if isinstance(self._data, CachedCorpus) else self._read(self._data))

    def _aside(self) -> Iterator[Chunk]:
        """A pass over one of `files` that leaves no trace in it."""
        assert isinstance(self._data, Corpus)
        return self._of_file(0, self._data)._next_pass()

    def _of_file(self, part: int, corpus: Corpus) -> Self:
        text = copy.copy(self)
        text._data, text.cluster, text._may_be_empty = corpus, None, True
        text.fingerprint, text._read_by_part = Fingerprint(), {}
        return text

    def _fingerprint_of(self, chunk: Chunk) -> Fingerprint:
        return Fingerprint.of(chunk)

    def _chunks(self, corpus: Corpus) -> Iterator[tuple[int, Chunk]]:
        return corpus._chunks_by_part(unwrap=self._unwrap, task=self._task)

    def _note_filled(self, filled: Array) -> None:
        """For a subclass: which documents of the latest of `_chunks` are kept."""

    def _replay(self, cached: CachedCorpus) -> Iterator[Chunk]:
        with progress(self._task, cached.bytes) as advance:
            for chunk in cached:
                yield chunk
                advance(len(chunk.text))

    def _read(self, corpus: Corpus) -> Iterator[Chunk]:
        if corpus.limit is None:
            return self._clean(corpus)
        return self._sample(corpus, corpus.limit)

    def _clean(self, corpus: Corpus) -> Iterator[Chunk]:
        empty = 0
        for part, chunk in self._chunks(corpus):
            chunk = _with_plain_line_ends(chunk)
            is_filled = chunk.filled()
            self._note_filled(is_filled)
            filled = chunk.select(is_filled)
            empty += chunk.size - filled.size
            self._read_by_part[part] = self._read_by_part.get(part, 0) + filled.size
            yield filled
        if not any(self._read_by_part.values()) and not self._may_be_empty:
            raise _no_text(corpus)
        if empty:
            log.info("Left out %s.", counted(empty, "empty document"))

    def _sample(self, corpus: Corpus, limit: int) -> Iterator[Chunk]:
        """Each document gets a random key, and those with the lowest keys that fit are kept (bottom-k sampling)."""
        random = np.random.default_rng(self._seed)
        cached = CachedCorpus()
        drawn, were_candidates = [], []
        cut = 1.0  # a document whose key is above this can no longer be kept, so it is not cached
        pruned_at = total = 0
        for chunk in self._clean(corpus):
            keys = random.random(chunk.size)
            candidates = keys < cut
            were_candidates.append(candidates)
            cached.append(chunk.select(candidates))
            drawn.append(np.stack([keys[candidates], chunk.lengths[candidates] + 1]))
            total += len(chunk.text)
            if cached.bytes > pruned_at + limit:
                cut, pruned_at = min(cut, _first_key_over(limit, *np.hstack(drawn))), cached.bytes
        keys, sizes = np.hstack(drawn)
        kept = keys < min(cut, _first_key_over(limit, keys, sizes))
        if not kept.any():
            raise UsageError(
                f"a limit of {format_size(limit)} leaves no document", "Raise it, or use a smaller --unit."
            )
        log.info("Sampled %s of %s.", format_size(sizes[kept].sum()), format_size(total))
        self._sampled = np.concatenate(were_candidates)
        self._sampled[self._sampled.copy()] = kept
        return cached.select(kept)


def _first_chunks(chunks: Iterable[Chunk], size: int) -> list[Chunk]:
    """As many as hold so many bytes."""
    first = []
    for chunk in chunks:
        first.append(chunk)
        size -= len(chunk.text)
        if size <= 0:
            break
    return first


def _text_of(chunks: list[Chunk], size: int) -> bytes:
    return b"".join(chunk.text for chunk in chunks)[:size]


def _opening_of_files(size: int, files: list[TrainingText]) -> bytes:
    return _text_of(_first_chunks(chain.from_iterable(file._aside() for file in files), size), size)


def _survey_file(survey: Callable[[Iterable[Chunk]], Result], file: TrainingText) -> Result:
    return survey(file._aside())


def _no_text(corpus: Corpus) -> FormatError:
    return FormatError(corpus.name, "the corpus holds no text", "Check the file, and --text-field if it has any.")


def _first_key_over(limit: int, keys: Array, sizes: Array) -> float:
    order = np.argsort(keys)
    over = order[np.cumsum(sizes[order]) > limit]
    return keys[over[0]] if len(over) else 1.0


def _with_plain_line_ends(chunk: Chunk) -> Chunk:
    """Records and texts from Python can hold any kind of line end, and often close with one."""
    last_bytes = np.frombuffer(chunk.text, np.uint8)[chunk.offsets[1:][chunk.lengths > 0] - 2]
    if b"\r" in chunk.text or (last_bytes == ord("\n")).any() or chunk.text.startswith(b"\xef\xbb\xbf"):
        documents = (unify_line_ends(document).removeprefix(b"\xef\xbb\xbf") for document in chunk.documents())
        return Chunk.of([document.rstrip(b"\n") for document in documents])
    return chunk
