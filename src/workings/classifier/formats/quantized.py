"""A matrix under product quantisation, as in fastText's .ftz files.

A row is cut into parts of `width` columns, and a byte for each part names one of 256 centroids. One more byte names
the row's norm:

    matrix[i, j] = norms[norm_codes[i]] × centroids[codes[i, j // width], j]
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.classifier.heads import times
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.core.stored import Stored

CENTROIDS = 256
_CELLS_AT_ONCE = 1 << 23  # that are decoded: 32 MB
_ROWS_AHEAD = 16


@dataclass
class QuantizedMatrix:
    codes: Array
    centroids: Array
    width: int
    norm_codes: Array
    norms: Array

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.centroids.shape[1]

    def __getitem__(self, rows: Array | slice) -> Array:
        """These rows, decoded."""
        codes = self.codes[rows]
        decoded = np.empty((len(codes), self.shape[1]), np.float32)
        _decode(codes, self.centroids, self.width, self.norms[self.norm_codes[rows]], decoded)
        return decoded

    def weighted_sums(self, weights: Any) -> Array:
        """The sparse `weights` times this matrix. A small one is decoded once, and a large one row by row."""
        if len(self) * self.shape[1] <= _CELLS_AT_ONCE:
            return times(weights, self._whole)
        rows, sums = SparseRows.of(weights), np.zeros((weights.shape[0], self.shape[1]))
        _add_rows(rows, self.norms[self.norm_codes[rows.columns]], self.codes, self.centroids, self.width, sums)
        return sums

    @cached_property
    def _whole(self) -> Array:
        return self[:]

    def pack(self) -> Stored:
        arrays = {"codes": self.codes, "centroids": self.centroids, "norm_codes": self.norm_codes, "norms": self.norms}
        return Stored({"width": self.width}, arrays)

    @classmethod
    def unpack(cls, stored: Stored, rows: int) -> "QuantizedMatrix":
        centroids = stored.finite("centroids", np.float32, [CENTROIDS, None])
        dim = centroids.shape[1]
        width = stored.number("width", int, 1, dim)
        return cls(
            stored.array("codes", np.uint8, [rows, -(-dim // width)]),
            centroids,
            width,
            stored.array("norm_codes", np.uint8, [rows]),
            stored.finite("norms", np.float32, [CENTROIDS]),
        )


@kernel
def _decode(codes: Array, centroids: Array, width: int, norms: Array, decoded: Array) -> None:
    """Fill each row with its centroids, times its norm."""
    dim = decoded.shape[1]
    for row in range(len(decoded)):
        for part in range(codes.shape[1]):
            centroid = centroids[codes[row, part]]
            for column in range(part * width, min((part + 1) * width, dim)):
                decoded[row, unsigned(column)] = norms[row] * centroid[unsigned(column)]


@kernel
def _add_rows(rows: SparseRows, norms: Array, codes: Array, centroids: Array, width: int, sums: Array) -> None:
    """Add the sparse rows times the matrix to `sums`. `norms` has one for each of their cells."""
    dim, parts = sums.shape[1], codes.shape[1]
    for row in range(len(sums)):
        own = sums[row]
        for cell in range(rows.offsets[row], rows.offsets[row + 1]):
            prefetch(codes, parts * signed(rows.columns[min(cell + _ROWS_AHEAD, len(rows.columns) - 1)]))
            value, code, norm = np.float64(rows.values[cell]), codes[rows.columns[cell]], norms[cell]
            part, part_end = 0, width
            for column in range(dim):
                if column == part_end:
                    part, part_end = part + 1, part_end + width
                own[column] += value * (norm * centroids[code[unsigned(part)], column])
