"""Hits as the lines of a concordance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Ragged, offsets_of
from workings.explain.steps import Excerpt
from workings.index.contents import Contents, _in_whole_characters
from workings.index.hits import Hits
from workings.index.sources import Origin

_TOKENS_AT_ONCE = 1 << 17


class Line(NamedTuple):
    """A hit in its context, as it was written.

    Attributes
    ----------
    file, line, id
        Where the match starts, and the id of its record. The file is None for texts that came from Python.
    left, match, right
        End to end, they are a stretch of one document.
    """

    file: str | None
    line: int
    id: str | None
    left: str
    match: str
    right: str


def where(origin: Origin) -> str:
    place = f"{origin.file}:{origin.line}" if origin.file else f"text {origin.line}"
    return f"{place} ({origin.id})" if origin.id else place


def excerpt_of(line: Line) -> Excerpt:
    return Excerpt(line.left, line.match, line.right, where(Origin(line.file, line.line, line.id)))


def lines_of(contents: Contents, hits: Hits, width: int) -> Iterator[Line]:
    step = max(_TOKENS_AT_ONCE // (2 * width + int(hits.lengths.max(initial=1))), 1)
    for start in range(0, len(hits), step):
        yield from _lines(contents, hits.take(np.arange(start, min(start + step, len(hits)))), width)


def _lines(contents: Contents, hits: Hits, width: int) -> Iterator[Line]:
    vocabulary, sources = contents.vocabulary, contents.sources
    documents, stops = sources.documents_of(hits.positions), hits.positions + hits.lengths
    firsts = np.maximum(hits.positions - width, sources.starts[documents])
    ends = np.minimum(stops + width, sources.starts[documents + 1])
    windows = offsets_of(ends - firsts)
    shifts = windows[:-1] - firsts
    spellings = contents.stream[np.arange(windows[-1]) - np.repeat(shifts, ends - firsts)].astype(np.int64)
    written = vocabulary.written.take(spellings)
    opening, closing = hits.positions + shifts, stops + shifts
    starts, stops = written.offsets[opening], written.offsets[closing]
    if hits.edges is None:
        starts += vocabulary.leads[spellings[opening]].astype(np.int64)
    else:
        starts += hits.edges[:, 0] - vocabulary.written.offsets[spellings[opening]]
        stops -= vocabulary.written.offsets[spellings[closing - 1] + 1] - hits.edges[:, 1]
    texts = Ragged(written.values, written.offsets[windows])
    cuts = np.stack([starts, stops], axis=1) - texts.offsets[:-1, None]
    for position, text, (start, stop) in zip(hits.positions.tolist(), texts.to_bytes(), cuts.tolist(), strict=True):
        left, match, right = _in_whole_characters(text, start, stop)
        file, line, id, _ = sources.origin_at(position)
        yield Line(file, line, id, left.lstrip(), match, right.rstrip())
