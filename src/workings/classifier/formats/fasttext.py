"""The file of a supervised fastText model: a .bin, or a quantised .ftz.

In order, it holds the settings, the words and labels, the buckets that pruning kept, and two matrices.
"""

import mmap
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workings.classifier.formats.fasttext_features import LABEL, HashedFeatures
from workings.classifier.formats.fasttext_hashing import LONGEST_NGRAM, Hashing
from workings.classifier.formats.fasttext_head import LOSSES, FastTextHead
from workings.classifier.formats.quantized import CENTROIDS, QuantizedMatrix
from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError
from workings.tokenizer.spelling import readable

_SUPERVISED, _LATEST_VERSION = 3, 12
_SMALLEST_ENTRY = 10  # bytes: the zero after a word, its count and its type


class Loaded(NamedTuple):
    features: HashedFeatures
    head: FastTextHead
    labels: list[str]


class _Reader:
    """Takes the parts of a file in turn."""

    def __init__(self, content: mmap.mmap) -> None:
        self._content, self._at = content, 0

    def fields(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self._content, self._at)
        self._at += struct.calcsize(layout)
        return values

    def word(self) -> bytes:
        start, end = self._at, self._content.find(b"\0", self._at)
        _require(end >= 0)
        self._at = end + 1
        return self._content[start:end]

    def table(self, dtype: str, rows: int, columns: int) -> Array:
        _require(rows >= 0 and columns >= 0)
        values = np.frombuffer(self._content, dtype, rows * columns, self._at)
        self._at += values.nbytes
        return values.reshape(rows, columns).copy()


def read(path: Path) -> Loaded:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        return _parse(content, path)
    except FormatError:
        raise
    except (struct.error, ValueError, LookupError, OverflowError):
        raise FormatError(
            path, "this fastText model is cut off or damaged", "Copy it again, without compression."
        ) from None


def _require(holds: object) -> None:
    if not holds:
        raise ValueError


def _parse(content: mmap.mmap, path: Path) -> Loaded:
    reader = _Reader(content)
    _, version, dim, *_, word_ngrams, loss, model, buckets, shortest, longest, _, _ = reader.fields("<14id")
    size, word_count, _, _, kept_count = reader.fields("<3i2q")
    if version > _LATEST_VERSION:
        raise FormatError(
            path,
            f"this fastText model has format {version}, and none after {_LATEST_VERSION} is read",
            "Give one that fastText 0.9 saved.",
        )
    if model != _SUPERVISED:
        raise FormatError(
            path, "this fastText model holds word vectors, not a classifier", "Give one that `supervised` trained."
        )
    _require(dim >= 1 and buckets >= 0 and 0 <= word_count < size <= len(content) // _SMALLEST_ENTRY)
    if max(word_ngrams, longest) > LONGEST_NGRAM:
        raise FormatError(path, f"its n-grams are longer than {LONGEST_NGRAM}, the limit", "Check that it is whole.")

    entries, counts = [], []
    for _ in range(size):
        entries.append(reader.word())
        counts.append(reader.fields("<qb")[0])
    kept = _kept_buckets(reader, kept_count, buckets) if kept_count >= 0 else None
    [is_quantized] = reader.fields("<?")
    embeddings = _quantized(reader, dim) if is_quantized else _dense(reader, dim)
    [has_quantized_outputs] = reader.fields("<?")  # which a .bin may claim too, if it was trained with -qout
    outputs = _quantized(reader, dim)[:] if is_quantized and has_quantized_outputs else _dense(reader, dim)

    hashing = Hashing(word_ngrams if buckets else 1, buckets, shortest, longest if version > 11 and buckets else 0)
    features = HashedFeatures(Ragged.of_bytes(entries[:word_count]), hashing, kept)
    labels = [readable(label.removeprefix(LABEL)) for label in entries[word_count:]]
    _require(len(embeddings) == features.size and len(outputs) == len(labels) and np.isfinite(outputs).all())
    return Loaded(features, FastTextHead(embeddings, outputs, np.array(counts[word_count:]), LOSSES[loss]), labels)


def _kept_buckets(reader: _Reader, count: int, below: int) -> Array:
    """In the order of their rows."""
    buckets, rows = reader.table("<i4", count, 2).T
    order = np.argsort(rows)
    _require(np.array_equal(rows[order], np.arange(count)) and np.all((buckets >= 0) & (buckets < below)))
    return buckets[order]


def _dense(reader: _Reader, dim: int) -> Array:
    rows, columns = reader.fields("<2q")
    _require(columns == dim)
    return reader.table("<f4", rows, dim)


def _quantized(reader: _Reader, dim: int) -> QuantizedMatrix:
    has_norms, rows, columns, code_count = reader.fields("<?2qi")
    _require(columns == dim and rows > 0 and code_count % rows == 0)
    codes = reader.table("u1", rows, code_count // rows)
    centroids, width = _centroids(reader, dim)
    _require(codes.shape[1] == -(-dim // width))
    if not has_norms:
        return QuantizedMatrix(codes, centroids, width, np.zeros(rows, np.uint8), np.ones(CENTROIDS, np.float32))
    norm_codes = reader.table("u1", rows, 1)
    norms, _ = _centroids(reader, 1)
    return QuantizedMatrix(codes, centroids, width, norm_codes.ravel(), norms.ravel())


def _centroids(reader: _Reader, dim: int) -> tuple[Array, int]:
    """Those of all parts side by side, and the width of a part. The last part has the columns that are left."""
    columns, _, width, _ = reader.fields("<4i")
    _require(columns == dim and width > 0)
    centroids = np.hstack([reader.table("<f4", CENTROIDS, min(width, dim - first)) for first in range(0, dim, width)])
    _require(np.isfinite(centroids).all())
    return centroids, min(width, dim)
