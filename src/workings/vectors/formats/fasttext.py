"""fastText's .bin of a skip-gram or CBOW model. Its first matrix has the words' own rows, and then every bucket's."""

import struct
from pathlib import Path
from typing import IO, Any

import numpy as np

from workings.algorithms.fasttext_hashing import Hashing
from workings.core import spill
from workings.core.arrays import PADDING, Array, Ragged
from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, exporting
from workings.core.model import Card
from workings.core.output_kinds import VECTORS
from workings.documents import fasttext_file as layout
from workings.documents.fasttext_file import LOSSES, Header, Reader, reading, require
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import Lexicon
from workings.tokenizer.spelling import readable
from workings.vectors.space import Space
from workings.vectors.subwords import Subwords
from workings.words.splitting import Words

_NEGATIVE_SAMPLING = 2  # of fastText's losses
_CELLS_AT_ONCE = 1 << 22
_LARGEST_COUNT = 2**53


def read(path: Path) -> tuple[Space, Card]:
    with reading(path) as reader:
        header = reader.header()
        if header.model == layout.SUPERVISED:
            cause = "this fastText model is a classifier, not word vectors"
            raise FormatError(path, cause, "Give one that `skipgram` or `cbow` trained.")
        space = _space(reader, header, str(path))
    architecture = "cbow" if header.model == layout.CBOW else "skip-gram"
    return space, Card({"algorithm": "given", "fasttext": f"{architecture}, {LOSSES[header.loss]}"})


def _space(reader: Reader, header: Header, source: str) -> Space:
    size = header.words
    require(header.model in (layout.CBOW, layout.SKIP_GRAM) and size and header.kept_buckets < 0)
    entries, counts = reader.dictionary(header.entries)
    words = Ragged(entries.values[: entries.offsets[size] + PADDING], entries.offsets[: size + 1])
    require(np.array_equal(WordTable(words).find(Spans.of_rows(words)), np.arange(size)))
    [is_quantized] = reader.fields("<?")
    require(not is_quantized)  # only classifiers are
    inputs = reader.dense(header.dim)
    reader.fields("<?")
    outputs = reader.dense(header.dim)
    require(len(inputs) == size + header.buckets and len(outputs) == size)
    require(reader.is_mapped or (np.isfinite(inputs).all() and np.isfinite(outputs).all()))

    lexicon = Lexicon(Words("whitespace"), words, is_spelled=True)
    counts = counts[:size].clip(1, _LARGEST_COUNT)
    contexts = outputs if header.loss == _NEGATIVE_SAMPLING else None  # for training to go on from
    hashing = Hashing(1, header.buckets, max(header.shortest, 1), header.longest)
    if hashing.buckets and 0 <= header.shortest <= hashing.longest and hashing.longest:
        return Space(lexicon, inputs[:size], counts, contexts, subwords=Subwords(hashing, inputs[size:], None, source))
    matrix = inputs[:size].copy()  # the file does not align it, and BLAS needs that
    require(np.isfinite(matrix).all())
    return Space(lexicon, matrix, counts, contexts)


def write(path: PathLike, space: Space, settings: dict[str, Any]) -> None:
    """Only the context vectors of negative sampling mean the same to fastText. Others are written as zeros."""
    subwords = space.subwords
    words = space.lexicon.spellings() if subwords is None else space.lexicon.entries.to_bytes()
    if broken := next((word for word in words if b"\0" in word), None):
        raise UsageError(f"fastText cannot hold the word {readable(broken[:40])!r}, with its NUL", "Save a .wk.")
    own = space.dense() if subwords is None else space.own
    counts = np.ones(len(words), np.int64) if space.counts is None else space.counts
    header = _header(space, settings, int(counts.sum()))
    contexts = space.contexts if settings.get("objective", "negative-sampling") == "negative-sampling" else None
    with exporting(path, VECTORS) as file:
        file.write(struct.pack(layout.HEADER_LAYOUT, *header))
        entries = zip(words, counts.tolist(), strict=True)
        file.write(b"".join(word + layout.AFTER_A_WORD.pack(count, 0) for word, count in entries))
        file.write(struct.pack("<?2q", False, len(words) + header.buckets, space.dim))
        _write_rows(file, own)
        if subwords is not None:
            for part in spill.blocks(header.buckets, _CELLS_AT_ONCE // space.dim + 1):
                _write_rows(file, subwords.vectors_of(np.arange(part.start, part.stop, dtype=np.int32)))
        file.write(struct.pack("<?2q", False, len(words), space.dim))
        _write_rows(file, np.broadcast_to(np.float32(0), own.shape) if contexts is None else contexts)


def _header(space: Space, settings: dict[str, Any], tokens: int) -> Header:
    """Settings that the model lacks are fastText's defaults."""

    def whole(name: str, default: int) -> int:
        value = settings.get(name)
        return value if isinstance(value, int) and 0 < value < 2**31 else default

    hashing = space.subwords.hashing if space.subwords else Hashing(1, 0, 0, 0)
    subsample = settings.get("subsample")
    is_cbow = str(settings.get("fasttext", settings["algorithm"])).startswith("cbow")
    return Header(
        magic=layout.MAGIC,
        version=layout.LATEST_VERSION,
        dim=space.dim,
        window=whole("window", 5),
        epochs=whole("epochs", 5),
        min_count=whole("min_count", 5),
        negatives=whole("negatives", 5),
        word_ngrams=1,
        loss=_NEGATIVE_SAMPLING,
        model=layout.CBOW if is_cbow else layout.SKIP_GRAM,
        buckets=hashing.buckets,
        shortest=hashing.shortest,
        longest=hashing.longest,
        rate_updates=100,
        subsample=subsample if isinstance(subsample, float) and subsample > 0 else 1e-4,
        entries=space.lexicon.size,
        words=space.lexicon.size,
        labels=0,
        tokens=tokens,
        kept_buckets=-1,
    )


def _write_rows(file: IO[bytes], matrix: Array) -> None:
    for part in spill.blocks(len(matrix), _CELLS_AT_ONCE // matrix.shape[1] + 1):
        file.write(matrix[part].astype("<f4", copy=False).tobytes())
