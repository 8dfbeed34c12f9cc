"""A long text's n-grams are counted a window at a time, as all of them at once take fifty times the text's memory."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from workings.core.arrays import Array
from workings.documents.chunk import Chunk

Sparse = Any
WINDOW = 1 << 19  # bytes of a text that counts as long, and units that are looked at together


def count_apart(chunk: Chunk, of_short: Callable[[Chunk], Sparse], of_long: Callable[[Chunk], Sparse]) -> Sparse:
    """A row for each text. `of_short` gets runs of short texts, and `of_long` each long one alone."""
    is_long = chunk.lengths > WINDOW
    if not is_long.any():
        return of_short(chunk)
    places, parts = np.flatnonzero(is_long), []
    for first, end in pairwise(sorted({0, *places, *(places + 1), chunk.size})):
        offsets = chunk.offsets[first : end + 1]
        run = Chunk(chunk.text[offsets[0] : offsets[-1]], offsets - offsets[0])
        parts.append(of_long(run) if is_long[first] else of_short(run))
    return sparse.vstack(parts, "csr")


def as_row(values: Array, columns: Array, width: int) -> Sparse:
    """With its cells in the order given."""
    offsets = np.array([0, len(columns)], np.int32)
    return sparse.csr_array((values.astype(np.float32), columns.astype(np.int32), offsets), (1, width))
