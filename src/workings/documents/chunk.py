"""The form in which text travels: a run of whole documents as UTF-8."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError
from workings.core.jobs import Workers, thread_count
from workings.core.memory import affordable_threads
from workings.documents.byte_scans import line_starts

Result = TypeVar("Result")

CHUNK_BYTES = 1_000_000  # arrays of four bytes for each stay under the size at which NumPy asks for huge pages
MAX_DOCUMENT_BYTES = 1 << 30
_WORTH_A_THREAD = 1 << 14
_LINE_END = re.compile(rb"\r\n?")


class Chunk(NamedTuple):
    """Document i is text[offsets[i]:offsets[i + 1] - 1]: a newline that is not its own follows each."""

    text: bytes
    offsets: Array

    @classmethod
    def of(cls, documents: Sequence[bytes]) -> "Chunk":
        lengths = np.fromiter(map(len, documents), np.int64, len(documents))
        if lengths.max(initial=0) > MAX_DOCUMENT_BYTES:
            raise UsageError("a document is longer than 1 GiB, which is the limit", "Split it into smaller ones.")
        return cls(b"\n".join([*documents, b""]), offsets_of(lengths + 1))

    @classmethod
    def of_lines(cls, text: bytes) -> "Chunk":
        """From text that ends in a newline."""
        return cls(text, line_starts(text))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets) - 1

    def documents(self) -> list[bytes]:
        return [self.text[start : end - 1] for start, end in pairwise(self.offsets.tolist())]

    def texts(self) -> list[str]:
        return [as_text(document) for document in self.documents()]

    def select(self, wanted: Array) -> "Chunk":
        if wanted.all():
            return self
        edges = self.offsets[np.flatnonzero(np.diff(wanted, prepend=False, append=False))].tolist()
        text = b"".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return Chunk(text, offsets_of(np.diff(self.offsets)[wanted]))

    def filled(self) -> Array:
        """Which documents hold anything but ASCII white space."""
        filled = self.lengths > 0
        opens_with_space = filled & (np.frombuffer(self.text, np.uint8)[self.offsets[:-1]] <= ord(" "))
        for index in np.flatnonzero(opens_with_space):
            filled[index] = not self.text[self.offsets[index] : self.offsets[index + 1]].isspace()
        return filled

    def sequences(self) -> tuple["Chunk", Array]:
        """The lines that are not blank, and offsets that say which of them belong to each document."""
        if b"\r" in self.text:
            return Chunk.of([unify_line_ends(document) for document in self.documents()]).sequences()
        lines = Chunk.of_lines(self.text)
        filled = lines.filled()
        return lines.select(filled), np.searchsorted(lines.offsets[:-1][filled], self.offsets)


def as_bytes(text: str) -> bytes:
    """Even a lone surrogate passes, so that every string survives a round trip."""
    if not isinstance(text, str):
        raise UsageError(f"a text must be a str, not {type(text).__name__}", "Give each document as one string.")
    return text.encode("utf-8", "surrogatepass")


def as_text(text: bytes) -> str:
    try:
        return text.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:  # tokens can end inside a character
        return text.decode("utf-8", "replace")


def unify_line_ends(text: bytes) -> bytes:
    return _LINE_END.sub(b"\n", text) if b"\r" in text else text


def in_chunks(documents: Iterable[bytes], limit: int | None = None) -> Iterator[Chunk]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document) + 1
        if size >= (limit or CHUNK_BYTES):
            yield Chunk.of(batch)
            batch, size = [], 0
    if batch:
        yield Chunk.of(batch)


def joined(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """The same documents, with small chunks, as from many small files, put together."""
    batch: list[Chunk] = []

    def flush() -> Chunk:
        if len(batch) == 1:
            return batch[0]
        lengths = np.concatenate([chunk.lengths for chunk in batch])
        return Chunk(b"".join(chunk.text for chunk in batch), offsets_of(lengths + 1))

    size = 0
    for chunk in chunks:
        batch.append(chunk)
        size += len(chunk.text)
        if size >= CHUNK_BYTES // 2:
            yield flush()
            batch, size = [], 0
    if size:
        yield flush()


def is_small(chunk: Chunk) -> bool:
    """A small chunk is answered at once: it may be a line that someone typed, or that a program waits on."""
    return len(chunk.text) < _WORTH_A_THREAD


def map_chunks(function: Callable[[Chunk], Result], chunks: Iterable[Chunk], threads: int | None) -> Iterator[Result]:
    _keep_scratch_mapped()
    with Workers(affordable_threads(thread_count(threads))) as workers:
        yield from workers.map(function, chunks, at_once=is_small)


def _keep_scratch_mapped() -> None:
    """Glibc returns free memory to the system once it has twice the largest block that was ever freed.

    A chunk's scratch arrays come to more than that, so each chunk would wait for fresh pages. Freeing one larger block
    prevents it. The block is never touched, and so costs nothing with any other allocator.
    """
    np.empty(8 * CHUNK_BYTES, np.uint8)
