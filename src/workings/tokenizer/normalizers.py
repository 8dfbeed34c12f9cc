"""Rewriting text before it is split. On request, a normaliser also says where each byte of its result came from."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array, Ragged, grown, padded
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, signed, trailing_zeros, unsigned
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.structures.wordtable import Spans
from workings.words.characters import CODE_POINTS, code_point

_NEWLINE = ord("\n")
_NOT_YET_SEEN, _KEPT = 0, 1
_STRIDE = 16


class Normalizer(ABC):
    @abstractmethod
    def apply(self, chunk: Chunk) -> Chunk: ...

    def apply_to_one(self, document: bytes) -> bytes:
        return self.apply(Chunk.of([document])).text[:-1]

    @abstractmethod
    def trace(self, document: bytes) -> tuple[bytes, Array]:
        """The new text, and for each of its bytes the (start, end) of what it came from."""


class CompiledNormalizer(Normalizer):
    @abstractmethod
    def _rewrite(self, text: Array, documents: Array, out: Array, offsets: Array, origins: Array) -> None:
        """Sets the new offsets even where `out` is too short. `origins` is as long as `out`, or empty."""

    def apply(self, chunk: Chunk) -> Chunk:
        return self._run(chunk, traced=False)[0]

    def trace(self, document: bytes) -> tuple[bytes, Array]:
        chunk, origins = self._run(Chunk.of([document]), traced=True)
        return chunk.text[:-1], origins[: len(chunk.text) - 1]

    def _run(self, chunk: Chunk, *, traced: bool) -> tuple[Chunk, Array]:
        text, documents = padded(chunk.text), np.require(chunk.offsets, np.int64, "W")
        offsets, room = np.zeros_like(documents), len(text) * 3 // 2
        while True:
            out, origins = np.empty(room, np.uint8), np.empty((room * traced, 2), np.int64)
            self._rewrite(text, documents, out, offsets, origins)
            if offsets[-1] <= room:
                return Chunk(out[: offsets[-1]].tobytes(), offsets), origins
            room = offsets[-1]


@kernel
def put(byte: int, start: int, end: int, out: Array, origins: Array, at: int) -> int:
    """Write one byte that came from start:end."""
    if at < len(out):
        out[unsigned(at)] = byte
        if len(origins):
            origins[at, 0] = start
            origins[at, 1] = end
    return at + 1


class _Translation(dict[int, str]):
    """A table for `str.translate` that asks a function about each character when it first turns up."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._function(chr(code)))


class CharacterMap(CompiledNormalizer):
    """Replaces each character by what a function makes of it. The function is asked once, when it first turns up."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function, self._lock = function, threading.Lock()
        # By code point: _NOT_YET_SEEN, _KEPT, or the replacement's place << 8 | its length, plus 2.
        self._entries = np.zeros(CODE_POINTS, np.int32)
        self._texts = np.zeros(1 << 10, np.uint8)
        self._used = 0
        self._translation = _Translation(function)

    def apply_to_one(self, document: bytes) -> bytes:
        return as_bytes(as_text(document).translate(self._translation))

    def _rewrite(self, text: Array, documents: Array, out: Array, offsets: Array, origins: Array) -> None:
        while True:
            with self._lock:
                entries, texts = self._entries, self._texts
            if _map_characters(text, documents, entries, texts, out, offsets, origins):
                return
            with self._lock:
                self._learn(set(as_text(text.tobytes())))

    def _learn(self, characters: set[str]) -> None:
        entries = self._entries.copy()  # other threads may be reading the old one
        for character in characters:
            if entries[ord(character)] == _NOT_YET_SEEN:
                new = as_bytes(self._function(character))
                self._texts = grown(self._texts, self._used + len(new))
                self._texts[self._used : self._used + len(new)] = list(new)
                entries[ord(character)] = _KEPT if new == as_bytes(character) else (self._used << 8 | len(new)) + 2
                self._used += len(new)
        self._entries = entries


@kernel
def _map_characters(
    text: Array, documents: Array, entries: Array, texts: Array, out: Array, offsets: Array, origins: Array
) -> bool:
    """False if it meets a character that it has no entry for."""
    written = 0
    for document in range(len(documents) - 1):
        at = documents[document]
        while at < documents[document + 1] - 1:
            code, after = code_point(text, at)
            entry = entries[unsigned(code)]
            if entry == _KEPT:
                written = put(text[unsigned(at)], at, after, out, origins, written)
                for i in range(at + 1, after):
                    written = put(text[unsigned(i)], at, after, out, origins, written)
            elif entry == _NOT_YET_SEEN:
                return False
            else:
                for i in range(entry - 2 & 0xFF):
                    written = put(texts[unsigned((entry - 2 >> 8) + i)], at, after, out, origins, written)
            at = after
        offsets[document + 1] = written = put(_NEWLINE, at, at, out, origins, written)
    return True


@dataclass(frozen=True)
class Prefix(Normalizer):
    """Puts a text before each document that is not empty, and does not start with one of `unless`."""

    prefix: bytes
    unless: tuple[bytes, ...] = ()

    def apply(self, chunk: Chunk) -> Chunk:
        bounds = chunk.offsets.astype(np.uint32)
        return as_documents(Spans(padded(chunk.text), bounds[:-1], bounds[1:] - 1), self)

    def apply_to_one(self, document: bytes) -> bytes:
        return self.prefix + document if document and not document.startswith(self.unless) else document

    def trace(self, document: bytes) -> tuple[bytes, Array]:
        text = self.apply_to_one(document)
        origins = own_origins(document)
        return text, np.concatenate([*[origins[:1]] * (len(text) - len(document)), origins])


class _Opening(NamedTuple):
    """A Prefix as kernels take it."""

    prefix: Array
    unless: Ragged

    @classmethod
    def of(cls, prefix: Prefix | None) -> "_Opening":
        prefix = prefix or Prefix(b"")
        return cls(np.frombuffer(prefix.prefix, np.uint8), Ragged.of_bytes(prefix.unless))


def as_documents(spans: Spans, prefix: Prefix | None = None) -> Chunk:
    """Each piece as a document of its own, for the next step of a pipeline."""
    opening, count = _Opening.of(prefix), len(spans.starts)
    most = int((spans.ends - spans.starts).sum()) + count * (len(opening.prefix) + 1)
    out = Ragged(np.empty(most + _STRIDE, np.uint8), np.zeros(count + 1, np.int64))
    _copy_spans(spans, opening, out, count)
    return Chunk(out.values[: out.offsets[-1]].tobytes(), out.offsets)


def bind_as_documents(spans: Spans, prefix: Prefix | None, out: Ragged) -> Callable[[int], int]:
    """A call that does the same with so many of the spans, and gives that number back."""
    return _copy_spans.bind(spans, _Opening.of(prefix), out)


@kernel
def _opens_with_any(text: Array, start: int, size: int, openings: Ragged) -> bool:
    """Whether a span starts with one of some rows of bytes."""
    for row in range(len(openings.offsets) - 1):
        first = openings.offsets[row]
        length = openings.offsets[row + 1] - first
        same = 0
        while same < min(size, length) and text[start + same] == openings.values[first + same]:
            same += 1
        if same == length:
            return True
    return False


@kernel
def _copy_spans(spans: Spans, opening: _Opening, out: Ragged, count: int) -> int:
    """Write each of the first `count` spans as a line, after the prefix if it gets one. Returns the count."""
    at = 0
    for i in range(count):
        start = signed(spans.starts[i])
        size = signed(spans.ends[i]) - start
        if size and not _opens_with_any(spans.text, start, size, opening.unless):
            for j in range(len(opening.prefix)):
                out.values[unsigned(at + j)] = opening.prefix[j]
            at += len(opening.prefix)
        for j in range(0, size, _STRIDE):  # in fixed strides, which run over into what is written next
            for k in range(_STRIDE):
                out.values[unsigned(at + j + k)] = spans.text[unsigned(start + j + k)]
        out.values[unsigned(at + size)] = _NEWLINE
        at += size + 1
        out.offsets[i + 1] = at
    return count


@dataclass(frozen=True)
class Substitution(Normalizer):
    """Replaces each match of a pattern. With `triggers`, a mask of code points, only in documents with one."""

    pattern: regex.Pattern[str]
    replace: Callable[[str], str]
    triggers: Array | None = None

    def apply(self, chunk: Chunk) -> Chunk:
        affected = np.ones(chunk.size, np.bool_)
        if self.triggers is not None:
            _have_any(padded(chunk.text), np.require(chunk.offsets, np.int64, "W"), self.triggers, affected)
        if not affected.any():
            return chunk
        documents = chunk.documents()
        for i in np.flatnonzero(affected):
            documents[i] = self._substituted(documents[i])
        return Chunk.of(documents)

    def apply_to_one(self, document: bytes) -> bytes:
        if self.triggers is not None and (document.isascii() or not self._has_trigger(document)):
            return document
        return self._substituted(document)

    @cached_property
    def _has_trigger(self) -> Callable[[bytes], bool]:
        return _has_any.bind(self.triggers)

    def _substituted(self, document: bytes) -> bytes:
        return as_bytes(self.pattern.sub(lambda match: self.replace(match[0]), as_text(document)))

    def trace(self, document: bytes) -> tuple[bytes, Array]:
        text = as_text(document)
        origins = own_origins(document)
        parts = []
        read = 0
        read_bytes = 0
        result = self.apply(Chunk.of([document])).text[:-1]
        if result == document:
            return result, origins
        for match in self.pattern.finditer(text):
            old, new = match[0], self.replace(match[0])
            head = len(commonprefix([old, new]))  # noqa: RUF071
            tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))  # noqa: RUF071
            start = read_bytes + len(as_bytes(text[read : match.start() + head]))
            end = start + len(as_bytes(old[head : len(old) - tail]))
            parts += [origins[read_bytes:start], np.tile((start, end), (len(as_bytes(new[head : len(new) - tail])), 1))]
            read, read_bytes = match.end() - tail, end
        return result, np.concatenate([*parts, origins[read_bytes:]])


def own_origins(document: bytes) -> Array:
    """For each byte, the bounds of its own character."""
    opens = np.frombuffer(document + b" ", np.uint8) & 0xC0 != 0x80
    bounds, character = np.flatnonzero(opens), np.cumsum(opens[:-1])
    return np.stack([bounds[character - 1], bounds[character]], axis=1)


@kernel
def _have_any(text: Array, documents: Array, members: Array, found: Array) -> None:
    """No member may be ASCII."""
    for document in range(len(found)):
        at = documents[document]
        stop = documents[document + 1] - 1
        found[document] = False
        while at < stop and not found[document]:
            at += trailing_zeros(bytes_between(text, at, 128, 255))
            if at < stop:
                code, at = code_point(text, at)
                found[document] = members[code]


@kernel
def _has_any(members: Array, text: Array) -> bool:
    """As `_have_any`, for one text without padding."""
    at = 0
    while at < len(text):
        code, at = code_point(text, at)
        if code > 127 and members[code]:
            return True
    return False
