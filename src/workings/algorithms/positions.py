"""The positions of a stream of ids, sorted by id. Those of id i are positions[starts[i]:starts[i + 1]]."""

from itertools import pairwise

import numpy as np

from workings.core.arrays import Array, scratch
from workings.core.kernel import kernel
from workings.core.machine import prefetch

_SLICE = 1 << 22


def positions_by_word(stream: Array, starts: Array) -> Array:
    """Of all ids but the last, which only closes the stream."""
    positions, cursors = scratch(len(stream) - 1, np.uint32), starts.copy()
    for start in range(0, len(positions), _SLICE):
        _distribute(stream, start, min(start + _SLICE, len(positions)), cursors, positions)
    return positions


def word_ranges(starts: Array, size: int) -> list[tuple[int, int]]:
    """Ranges of ids with about `size` positions each."""
    edges = np.searchsorted(starts, np.arange(0, starts[-1], size))
    return list(pairwise(np.unique([*edges, len(starts) - 1]).tolist()))


@kernel
def _distribute(stream: Array, start: int, stop: int, cursors: Array, positions: Array) -> None:
    for position in range(start, stop):
        prefetch(cursors, stream[min(position + 32, stop)])
        prefetch(positions, cursors[stream[min(position + 16, stop)]])
        positions[cursors[stream[position]]] = position
        cursors[stream[position]] += 1
