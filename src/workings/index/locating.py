"""From the places of documents in their files to the sources of an index's positions."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.documents.chunk import as_text
from workings.documents.places import Places
from workings.index.numbering import narrowest
from workings.index.sources import Sources, position_dtype
from workings.index.vocabulary import Vocabulary
from workings.structures.wordtable import Spans, WordTable


class Files(NamedTuple):
    names: list[str | None]
    starts: Array  # each one's first document, and then the number of documents


def sources_of(vocabulary: Vocabulary, stream: Array, starts: Array, places: Places, files: Files) -> Sources:
    positions = np.empty(len(places.breaks), np.int64)
    if len(positions):
        lengths, leads = vocabulary.written.lengths, vocabulary.leads.astype(np.int64)
        _find_breaks(stream, starts, lengths, leads, places.breaks, positions)
    has_token = positions < starts[places.breaks[:, 0] + 1]
    dtype = position_dtype(len(stream))
    return Sources(
        starts.astype(dtype),
        files.names,
        files.starts,
        narrowest(places.lines),
        places.ids or Ragged.of_bytes([]),
        *_numbered(places.labels),
        positions[has_token].astype(dtype),
        narrowest(places.breaks[has_token, 2]),
    )


def _numbered(labels: Ragged | None) -> tuple[list[str], Array]:
    """The distinct labels, and each document's number among them, or -1."""
    if labels is None or not labels.offsets[-1]:
        return [], np.zeros(0, np.int32)
    table = WordTable(Ragged.of_bytes([b""]))
    numbers = table.add(Spans.of_rows(labels)) - 1
    return list(map(as_text, table.words(1).to_bytes())), numbers


@kernel
def _find_breaks(stream: Array, starts: Array, lengths: Array, leads: Array, breaks: Array, positions: Array) -> None:
    """For each break, the first token that starts at its offset or later; or else the document's end."""
    document = -1
    position = offset = 0
    for i in range(len(positions)):
        if breaks[i, 0] != document:
            document = breaks[i, 0]
            position = starts[document]
            offset = 0
        while position < starts[document + 1] and offset + leads[stream[position]] < breaks[i, 1]:
            offset += lengths[stream[position]]
            position += 1
        positions[i] = position
