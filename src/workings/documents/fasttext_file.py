"""What fastText's files of classifiers and of vectors have in common.

In order, a file holds the settings, the words and labels, the buckets that pruning kept, and two matrices.
"""

import mmap
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from workings.algorithms.fasttext_hashing import LONGEST_NGRAM
from workings.core.arrays import PADDING, Array, Ragged
from workings.core.errors import FormatError, WorkingsError
from workings.core.files import through_compression
from workings.core.kernel import kernel
from workings.core.spill import writing_temporarily

MAGIC = 793712314
LATEST_VERSION = 12
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3
LOSSES = {1: "hs", 2: "ns", 3: "softmax", 4: "ova"}
HEADER_LAYOUT = "<14id3i2q"
AFTER_A_WORD = struct.Struct("<xqb")  # a zero, the word's count, and whether it is a label
_SMALLEST_MAPPED = 64 << 20  # Windows cannot replace a file that is mapped
_BLOCK_BYTES = 1 << 22
_AFTER_A_WORD_BYTES = AFTER_A_WORD.size


class Header(NamedTuple):
    """The settings of training, and the sizes of the dictionary."""

    magic: int
    version: int
    dim: int
    window: int
    epochs: int
    min_count: int
    negatives: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    shortest: int
    longest: int
    rate_updates: int
    subsample: float
    entries: int
    words: int
    labels: int
    tokens: int
    kept_buckets: int  # -1 unless it was pruned


class Reader:
    """Takes the parts of a file in turn. Its arrays are views of the file, which is mapped if it is large."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = _content(path)
        self._at = 0

    @property
    def is_mapped(self) -> bool:
        return isinstance(self._content, mmap.mmap)

    def header(self) -> Header:
        header = Header(*self.fields(HEADER_LAYOUT))
        if header.version > LATEST_VERSION:
            cause = f"this fastText model has format {header.version}, and none after {LATEST_VERSION} is read"
            raise FormatError(self._path, cause, "Give one that fastText 0.9 saved.")
        require(header.magic == MAGIC and header.dim >= 1 and header.buckets >= 0 and header.loss in LOSSES)
        require(0 <= header.words <= header.entries <= len(self._content) // AFTER_A_WORD.size)
        if max(header.word_ngrams, header.longest) > LONGEST_NGRAM:
            cause = f"its n-grams are longer than {LONGEST_NGRAM}, the limit"
            raise FormatError(self._path, cause, "Check that it is whole.")
        return header

    def dictionary(self, size: int) -> tuple[Ragged, Array]:
        """The words and then the labels, and their counts."""
        content = np.frombuffer(self._content, np.uint8, offset=self._at)
        offsets = np.zeros(size + 1, np.int64)
        require(_measure_entries(content, offsets))
        entries = Ragged(np.zeros(offsets[-1] + PADDING, np.uint8), offsets)
        counts = np.empty(size, "<i8")
        _copy_entries(content, entries, counts.view(np.uint8))
        self._at += int(offsets[-1]) + size * AFTER_A_WORD.size
        return entries, counts

    def fields(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self._content, self._at)
        self._at += struct.calcsize(layout)
        return values

    def table(self, dtype: str, rows: int, columns: int) -> Array:
        require(rows >= 0 and columns >= 0)
        values = np.frombuffer(self._content, dtype, rows * columns, self._at)
        self._at += values.nbytes
        return values.reshape(rows, columns)

    def dense(self, dim: int) -> Array:
        rows, columns = self.fields("<2q")
        require(columns == dim)
        return self.table("<f4", rows, dim)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Whatever does not fit within the block is reported as damage to the file."""
    try:
        yield Reader(path)
    except WorkingsError:
        raise
    except (struct.error, ValueError, LookupError, OverflowError):
        raise FormatError(path, "this fastText model is cut off or damaged", "Copy it again.") from None


def require(holds: object) -> None:
    if not holds:
        raise ValueError


def _content(path: Path) -> bytes | mmap.mmap:
    """A compressed file is unpacked into a temporary one, which lasts as long as its mapping."""
    with path.open("rb") as file:
        stream = through_compression(file, path, "rb")
        if stream is file:
            return _whole(file)
        with writing_temporarily(), tempfile.TemporaryFile() as unpacked:
            while block := _unpacked_block(stream):
                unpacked.write(block)
            return _whole(unpacked)


def _unpacked_block(stream: IO[bytes]) -> bytes:
    try:
        return stream.read(_BLOCK_BYTES)
    except Exception as error:  # each kind of compression has errors of its own
        raise ValueError from error


def _whole(file: IO[bytes]) -> bytes | mmap.mmap:
    size = file.seek(0, 2)
    file.seek(0)
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size >= _SMALLEST_MAPPED else file.read()


@kernel
def _measure_entries(content: Array, offsets: Array) -> bool:
    """Find the offsets of the words, were they laid end to end. False if the content ends too soon."""
    at = 0
    for entry in range(len(offsets) - 1):
        start = at
        while at < len(content) and content[at] != 0:
            at += 1
        offsets[entry + 1] = offsets[entry] + at - start
        at += _AFTER_A_WORD_BYTES
    return at <= len(content)


@kernel
def _copy_entries(content: Array, entries: Ragged, count_bytes: Array) -> None:
    """Copy each measured word, and the eight bytes of its count."""
    for entry in range(len(entries.offsets) - 1):
        skipped = entry * _AFTER_A_WORD_BYTES
        end = entries.offsets[entry + 1]
        for at in range(entries.offsets[entry], end):
            entries.values[at] = content[skipped + at]
        for byte in range(8):
            count_bytes[8 * entry + byte] = content[skipped + end + 1 + byte]
