"""Sorting by small whole numbers, such as ids or the numbers of parts."""

from itertools import pairwise

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import unsigned


def positions_by_key(keys: Array, count: int) -> Ragged:
    """Row k has the places, in rising order, at which k occurs among the keys."""
    sizes, positions = np.zeros(count, np.int64), np.empty(len(keys), np.uint32)
    tally(keys, sizes)
    offsets = offsets_of(sizes)
    _distribute(keys, offsets.copy(), positions)
    return Ragged(positions, offsets)


def even_ranges(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Ranges of all the rows that the offsets describe, with about `size` values each."""
    edges = np.searchsorted(offsets, np.arange(0, offsets[-1], size).astype(offsets.dtype))
    return list(pairwise(np.unique([0, *edges, len(offsets) - 1]).tolist()))


@kernel
def tally(numbers: Array, counts: Array) -> None:
    """Add one to counts[n] for each n of the numbers."""
    for i in range(len(numbers)):
        counts[np.uint32(numbers[i])] += 1


@kernel
def _distribute(keys: Array, cursors: Array, positions: Array) -> None:
    """Write each position where its key's cursor stands, as counting sort does."""
    for position in range(len(keys)):
        key = np.uint32(keys[position])
        positions[unsigned(cursors[key])] = position
        cursors[key] += 1
