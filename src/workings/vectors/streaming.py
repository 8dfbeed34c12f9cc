"""`vectors embed`, from a corpus to a stream or a file."""

from collections.abc import Iterable, Iterator
from typing import IO, Any, Unpack

import numpy as np
from numpy.lib.format import write_array_header_1_0

from workings.core.files import PathLike, exporting, format_suffix
from workings.core.jobs import Workers
from workings.core.output_kinds import TEXT_VECTORS
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.batches import Batch
from workings.documents.chunk import is_small
from workings.documents.corpus import Corpus
from workings.documents.streaming import json_lines, write_blocks
from workings.vectors.embedding import Embedded, Embedder
from workings.vectors.model import Vectors
from workings.vectors.query_settings import EmbeddingOptions

_DECIMALS = 7  # no coordinate of a mean of unit vectors is beyond ±1


def embed(
    model: Vectors,
    corpus: Corpus,
    output: Target,
    *,
    json: bool = False,
    threads: int | None = None,
    **options: Unpack[EmbeddingOptions],
) -> dict[str, Any] | None:
    """A .npy file gets one matrix, and records get more fields. A stream of plain text is answered with numbers."""
    embedder = Embedder(model.space, options.get("weighting"))
    answers = _answers(embedder, corpus, threads)
    if not callable(output) and format_suffix(output) == ".npy":
        return {"documents": _write_matrix((embedded for _, embedded in answers), model.space.dim, output)}
    with writing_batches(output, needs_fields=True, format="jsonl" if json else None) as writer:
        for batch, embedded in answers:
            vectors = embedded.vectors.astype(float).round(_DECIMALS).tolist()
            fields = {"vector": vectors, "words": embedded.words.tolist(), "unknown": embedded.unknown.tolist()}
            if batch.format != "text" or not callable(output):
                writer.write(batch, range(batch.texts.size), fields)
            elif json:
                rows = zip(*fields.values(), strict=True)
                write_blocks([json_lines(dict(zip(fields, row, strict=True)) for row in rows)], output)
            else:
                write_blocks(["".join("\t".join(map(str, vector)) + "\n" for vector in vectors)], output)
    return None


def _answers(embedder: Embedder, corpus: Corpus, threads: int | None) -> Iterator[tuple[Batch, Embedded]]:
    def answer(batch: Batch) -> tuple[Batch, Embedded]:
        return batch, embedder.embed(batch.unwrapped())

    zeros = known = unknown = 0
    with Workers(threads) as workers:
        for batch, embedded in workers.map(answer, corpus.batches(), at_once=lambda batch: is_small(batch.texts)):
            yield batch, embedded
            zeros += int(np.sum((embedded.words == 0) & (embedded.unknown > 0)))
            known += int(embedded.words.sum())
            unknown += int(embedded.unknown.sum())
    if unknown:
        log.info("Left out %s of %s, which have no vector.", f"{unknown:,}", counted(known + unknown, "word"))
    if zeros:
        log.warning("Gave a vector of zeros to %s in which no word has a vector.", counted(zeros, "text"))


def _write_matrix(batches: Iterable[Embedded], dim: int, path: PathLike) -> int:
    rows = 0
    with exporting(path, TEXT_VECTORS) as file:
        _put_header(file, rows, dim)
        for batch in batches:
            file.write(batch.vectors.astype("<f4", copy=False).tobytes())
            rows += len(batch.vectors)
        _put_header(file, rows, dim)
    return rows


def _put_header(file: IO[bytes], rows: int, dim: int) -> None:
    """NumPy pads the header so that the number of rows can grow in place."""
    file.seek(0)
    write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (rows, dim)})
