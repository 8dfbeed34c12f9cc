"""The documents that an index holds, as text again."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.documents.chunk import Chunk
from workings.index.contents import Contents

_TOKENS_AT_ONCE = 200_000
_NEWLINE = ord("\n")


def document_chunks(contents: Contents) -> Iterator[Chunk]:
    """Every document, in order."""
    written = contents.vocabulary.written
    lengths = written.lengths
    firsts = contents.sources.starts.astype(np.int64)
    cuts = np.searchsorted(firsts, np.arange(0, len(contents.stream), _TOKENS_AT_ONCE))
    for first, end in pairwise(np.unique(np.append(cuts, len(firsts) - 1)).tolist()):
        spellings = contents.stream[firsts[first] : firsts[end]]
        documents = Ragged(spellings, firsts[first : end + 1] - firsts[first])
        text = np.empty(lengths[spellings].sum() + documents.size, np.uint8)
        offsets = np.zeros(documents.size + 1, np.int64)
        _spell_out(documents, written, text, offsets)
        yield Chunk(text.tobytes(), offsets)


def line_breaks(contents: Contents, first: int, end: int) -> tuple[Array, Array]:
    """Of the sources' breaks in the chunk of these documents: the row of each, and its place in the chunk's text."""
    sources = contents.sources
    start, stop = sources.starts[[first, end]]
    low, high = np.searchsorted(sources.break_positions, sources.starts[[first, end]])
    positions = sources.break_positions[low:high]
    rows = sources.documents_of(positions) - first
    if not len(rows):
        return rows, rows
    places = offsets_of(contents.vocabulary.written.lengths[contents.stream[start:stop]])
    return rows, places[positions - start] + rows


@kernel
def _spell_out(documents: Ragged, written: Ragged, text: Array, offsets: Array) -> None:
    """Lay each document's spellings end to end, with a newline after it."""
    at = 0
    for document in range(len(documents.offsets) - 1):
        for i in range(documents.offsets[document], documents.offsets[document + 1]):
            spelling = np.int64(documents.values[i])
            for byte in range(written.offsets[spelling], written.offsets[spelling + 1]):
                text[at] = written.values[byte]
                at += 1
        text[at] = _NEWLINE
        at += 1
        offsets[document + 1] = at
