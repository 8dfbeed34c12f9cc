"""The windows of a stream of ids, sorted into jobs by their first two words.

A window is a row: the word before a position, and `order` words from it on. The jobs are ranges of the sorted n-grams,
of about one size if words were independent, so that even the commonest word is shared between several.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.structures.positions import positions_by_key

_IDS_PER_JOB = 1 << 18
_MOST_JOBS = 1 << 12
_SHARE_BITS = 30
_AHEAD = 32


class Jobs(NamedTuple):
    """`places` has a row for each id: how many tokens have a lower one, its count, and the first as a share of all."""

    order: int
    size: int
    places: Array

    @classmethod
    def of(cls, word_counts: Array, order: int) -> "Jobs":
        starts = offsets_of(word_counts)
        tokens = int(starts[-1])
        places = np.stack([starts[:-1], word_counts, (starts[:-1] << _SHARE_BITS) // tokens], axis=1)
        size = max(_IDS_PER_JOB // order, tokens // _MOST_JOBS)
        return cls(order, size, places.astype(np.uint32))

    @property
    def total(self) -> int:
        return int(self.places[-1, :2].sum()) // self.size + 1

    def positions(self, stream: Array, block: slice) -> Ragged:
        """Those of a block, job by job. The stream's last id only closes it, and has no window."""
        jobs = np.empty(block.stop - block.start, np.int32)
        _choose_jobs(stream[block.start : block.stop + 1], self.places, 1 / self.size, self.total - 1, jobs)
        positions, offsets = positions_by_key(jobs, self.total)
        positions += np.uint32(block.start)
        return Ragged(positions, offsets)

    def windows(self, stream: Array, block: slice) -> Ragged:
        """The windows at those positions."""
        positions, offsets = self.positions(stream, block)
        return Ragged(windows_at(stream, positions, self.order), offsets)


def windows_at(stream: Array, positions: Array, order: int) -> Array:
    windows = np.empty((len(positions), order + 1), np.int32)
    _copy_windows(stream, positions, windows)
    return windows


@kernel
def _choose_jobs(stream: Array, places: Array, jobs_per_place: float, last: int, jobs: Array) -> None:
    """Give each position a job, by its first two words' estimated place among all windows in sorted order."""
    for i in range(len(jobs)):
        prefetch(places, 3 * signed(stream[unsigned(min(i + 16, len(jobs)))]))
        first = np.uint32(stream[i])
        second = np.uint32(stream[i + 1])
        place = signed(places[first, 0]) + (signed(places[first, 1]) * signed(places[second, 2]) >> _SHARE_BITS)
        jobs[i] = min(int(place * jobs_per_place), last)


@kernel
def _copy_windows(stream: Array, positions: Array, windows: Array) -> None:
    """For each position, copy the word before it and the n words from it on. Beyond either end is the last id."""
    width = windows.shape[1]
    for i in range(len(positions)):
        ahead = signed(positions[unsigned(min(i + _AHEAD, len(positions) - 1))]) - 1
        prefetch(stream, ahead)
        prefetch(stream, ahead + width - 1)
        first = signed(positions[i]) - 1
        for k in range(width):
            windows[i, k] = stream[min(unsigned(first + k), unsigned(len(stream) - 1))]
