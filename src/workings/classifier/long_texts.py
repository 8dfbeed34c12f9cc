"""A long text's n-grams are counted a window at a time, as all of them at once take fifty times the text's memory."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.classifier.sparse_rows import one_below_another
from workings.documents.chunk import Chunk

WINDOW = 1 << 19  # bytes of a text that counts as long, and units that are looked at together


def count_apart(
    chunk: Chunk, of_short: Callable[[Chunk], SparseRows], of_long: Callable[[Chunk], SparseRows]
) -> SparseRows:
    """A row for each text. `of_short` gets runs of short texts, and `of_long` each long one alone."""
    is_long = chunk.lengths > WINDOW
    if not is_long.any():
        return of_short(chunk)
    places, parts = np.flatnonzero(is_long), []
    for first, end in pairwise(sorted({0, *places, *(places + 1), chunk.size})):
        offsets = chunk.offsets[first : end + 1]
        run = Chunk(chunk.text[offsets[0] : offsets[-1]], offsets - offsets[0])
        parts.append(of_long(run) if is_long[first] else of_short(run))
    return one_below_another(parts)
