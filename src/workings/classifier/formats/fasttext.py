"""The file of a supervised fastText model: a .bin, or a quantised .ftz."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from workings.algorithms.fasttext_hashing import Hashing
from workings.classifier.formats.fasttext_counting import LABEL
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.formats.quantized import CENTROIDS, QuantizedMatrix
from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError
from workings.documents.fasttext_file import LOSSES, SUPERVISED, Reader, reading, require
from workings.tokenizer.spelling import readable


class Loaded(NamedTuple):
    features: HashedFeatures
    head: FastTextHead
    labels: list[str]


def read(path: Path) -> Loaded:
    with reading(path) as reader:
        return _parse(reader, path)


def _parse(reader: Reader, path: Path) -> Loaded:
    header = reader.header()
    if header.model != SUPERVISED:
        raise FormatError(
            path, "this fastText model holds word vectors, not a classifier", "Give one that `supervised` trained."
        )
    require(header.words < header.entries)
    dim, buckets = header.dim, header.buckets
    dictionary, counts = reader.dictionary(header.entries)
    kept = _kept_buckets(reader, header.kept_buckets, buckets) if header.kept_buckets >= 0 else None
    [is_quantized] = reader.fields("<?")
    embeddings = _quantized(reader, dim) if is_quantized else reader.dense(dim).copy()
    [has_quantized_outputs] = reader.fields("<?")  # which a .bin may claim too, if it was trained with -qout
    outputs = _quantized(reader, dim)[:] if is_quantized and has_quantized_outputs else reader.dense(dim).copy()

    longest = header.longest if header.version > 11 and buckets else 0
    hashing = Hashing(header.word_ngrams if buckets else 1, buckets, header.shortest, longest)
    entries = dictionary.to_bytes()
    features = HashedFeatures(Ragged.of_bytes(entries[: header.words]), hashing, kept)
    labels = [readable(label.removeprefix(LABEL)) for label in entries[header.words :]]
    require(len(embeddings) == features.size and len(outputs) == len(labels) and np.isfinite(outputs).all())
    return Loaded(
        features, FastTextHead(embeddings, outputs, counts[header.words :].copy(), LOSSES[header.loss]), labels
    )


def _kept_buckets(reader: Reader, count: int, below: int) -> Array:
    """In the order of their rows."""
    buckets, rows = reader.table("<i4", count, 2).T
    order = np.argsort(rows)
    require(np.array_equal(rows[order], np.arange(count)) and np.all((buckets >= 0) & (buckets < below)))
    return buckets[order]


def _quantized(reader: Reader, dim: int) -> QuantizedMatrix:
    has_norms, rows, columns, code_count = reader.fields("<?2qi")
    require(columns == dim and rows > 0 and code_count % rows == 0)
    codes = reader.table("u1", rows, code_count // rows).copy()
    centroids, width = _centroids(reader, dim)
    require(codes.shape[1] == -(-dim // width))
    if not has_norms:
        return QuantizedMatrix(codes, centroids, width, np.zeros(rows, np.uint8), np.ones(CENTROIDS, np.float32))
    norm_codes = reader.table("u1", rows, 1).copy()
    norms, _ = _centroids(reader, 1)
    return QuantizedMatrix(codes, centroids, width, norm_codes.ravel(), norms.ravel())


def _centroids(reader: Reader, dim: int) -> tuple[Array, int]:
    """Those of all parts side by side, and the width of a part. The last part has the columns that are left."""
    columns, _, width, _ = reader.fields("<4i")
    require(columns == dim and width > 0)
    centroids = np.hstack([reader.table("<f4", CENTROIDS, min(width, dim - first)) for first in range(0, dim, width)])
    require(np.isfinite(centroids).all())
    return centroids, min(width, dim)
