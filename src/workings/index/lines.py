"""Hits as the lines of a concordance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.documents.chunk import as_text
from workings.explain.steps import Excerpt
from workings.index.contents import Contents
from workings.index.finding import Matcher
from workings.index.hits import Hits
from workings.index.sources import Origin

_WORDS_AT_ONCE = 1 << 17
_LONGEST_NAME, _LONGEST_ID = 24, 12


class Line(NamedTuple):
    """A hit in its context, as it was written.

    Attributes
    ----------
    file, line, id
        Where the match starts, and the id of its record. The file is None for texts that came from Python.
    left, match, right
        End to end, they are a stretch of one line.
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


def excerpt_of(line: Line, *, is_brief: bool = False) -> Excerpt:
    """A brief one leaves room for the text: it has only the end of a long file name, and no long id."""
    file, id = line.file, line.id
    if is_brief and file and len(file) > _LONGEST_NAME:
        file = f"…{file[-_LONGEST_NAME:]}"
    if is_brief and id and len(id) > _LONGEST_ID:
        id = None
    return Excerpt(line.left, line.match, line.right, where(Origin(file, line.line, id)))


def lines_of(contents: Contents, matcher: Matcher, hits: Hits, width: int) -> Iterator[Line]:
    step = max(_WORDS_AT_ONCE // (2 * width + int(hits.lengths.max(initial=1))), 1)
    for start in range(0, len(hits), step):
        block = hits.take(np.arange(start, min(start + step, len(hits))))
        yield from _lines(contents, block, matcher.widened(block, width))


def _lines(contents: Contents, hits: Hits, contexts: Hits) -> Iterator[Line]:
    vocabulary = contents.vocabulary
    windows = offsets_of(contexts.lengths)
    shifts = windows[:-1] - contexts.positions
    spellings = contents.stream[np.arange(windows[-1]) - np.repeat(shifts, contexts.lengths)].astype(np.int64)
    written = vocabulary.written.take(spellings)

    def in_bytes(stretches: Hits) -> tuple[Array, Array]:
        """Where each starts and ends in the text of all the windows."""
        firsts = stretches.positions + shifts
        lasts = firsts + stretches.lengths - 1
        if stretches.edges is None:
            leads = vocabulary.leads[spellings[firsts]].astype(np.int64)
            return written.offsets[firsts] + leads, written.offsets[lasts + 1]
        moves = written.offsets[:-1] - vocabulary.written.offsets[spellings]
        return stretches.edges[:, 0] + moves[firsts], stretches.edges[:, 1] + moves[lasts]

    text, (starts, ends) = written.values.tobytes(), in_bytes(hits)
    firsts, lasts = written.offsets[windows[:-1]], written.offsets[windows[1:]]
    if contexts.edges is not None:
        firsts, lasts = in_bytes(contexts)
    rows = np.stack([hits.positions, firsts, starts, ends, lasts], axis=1)
    for position, first, start, end, last in rows.tolist():
        file, line, id, _ = contents.sources.origin_at(position)
        left, right = text[first:start].rpartition(b"\n")[2], text[end:last].partition(b"\n")[0]
        yield Line(file, line, id, as_text(left).lstrip(), as_text(text[start:end]), as_text(right).rstrip())
