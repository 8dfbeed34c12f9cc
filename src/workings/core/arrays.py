"""Array types and containers that all layers pass around."""

import math
import mmap
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

# Kernels read text several bytes at a time, so this many readable bytes follow its end.
PADDING = 72


class Ragged(NamedTuple):
    """Rows of different lengths: row i is values[offsets[i]:offsets[i + 1]]."""

    values: Array
    offsets: Array

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes]) -> "Ragged":
        return cls(padded(b"".join(rows)), offsets_of(np.fromiter(map(len, rows), np.int64, len(rows))))

    @classmethod
    def of_lists(cls, rows: Sequence[Sequence[int]]) -> "Ragged":
        values = np.array([value for row in rows for value in row], np.int32)
        return cls(values, offsets_of([len(row) for row in rows]))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def take(self, rows: Array) -> "Ragged":
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        offsets = offsets_of(lengths)
        return Ragged(
            self.values[np.repeat(self.offsets[rows] - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets
        )

    def take_text(self, rows: Array) -> "Ragged":
        """`take` for rows of bytes, which stay padded."""
        values, offsets = self.take(rows)
        return Ragged(padded(values.tobytes()), offsets)

    def to_lists(self) -> list[list[int]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    def to_bytes(self) -> list[bytes]:
        text = self.values.tobytes()
        return [text[start:end] for start, end in pairwise(self.offsets.tolist())]

    def sums(self) -> Array:
        """The sum of each row, which depends on no other row."""
        sums, filled = np.zeros(self.size, np.result_type(self.values, np.int64)), self.lengths > 0
        sums[filled] = np.add.reduceat(self.values, self.offsets[:-1][filled], dtype=sums.dtype)
        return sums


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def padded(text: bytes) -> Array:
    array = np.empty(len(text) + PADDING, np.uint8)
    array[: len(text)], array[len(text) :] = np.frombuffer(text, np.uint8), 0
    return array


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """For tables that grow. A large one gets pages of its own, because `malloc` would keep the outgrown ones."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < 1 << 20 or sys.platform != "linux":
        return np.zeros(shape, dtype)
    pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with suppress(OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, dtype).reshape(shape)


def grown(array: Array, rows: int) -> Array:
    """The array itself if it has that many rows, or else a copy with at least that many; the new ones are zero."""
    if rows <= len(array):
        return array
    larger = zeros((max(rows, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def read_only(array: Array) -> Array:
    """A mapped model's arrays are read-only. A new model's are made so too, or each kernel would be compiled twice."""
    view = array.view()
    view.flags.writeable = False
    return view
