"""A matrix under product quantisation, as in fastText's .ftz files.

A row is cut into parts of `width` columns, and a byte for each part names one of 256 centroids. One more byte names
the row's norm:

    matrix[i, j] = norms[norm_codes[i]] × centroids[codes[i, j // width], j]
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.core.stored import Stored

CENTROIDS = 256
_ROWS_AHEAD = 16


class Codes(NamedTuple):
    """A QuantizedMatrix as kernels take it."""

    codes: Array
    centroids: Array
    width: int
    norm_codes: Array
    norms: Array

    @classmethod
    def none(cls) -> "Codes":
        """Of a matrix without rows."""
        codes, centroids = np.zeros((0, 0), np.uint8), np.zeros((0, 0), np.float32)
        return QuantizedMatrix(codes, centroids, 1, codes.ravel(), centroids.ravel()).for_kernels()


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

    def for_kernels(self) -> Codes:
        codes, centroids, norm_codes, norms = map(read_only, (self.codes, self.centroids, self.norm_codes, self.norms))
        return Codes(codes, centroids, self.width, norm_codes, norms)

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
def add_coded_rows(columns: Array, values: Array, matrix: Codes, sums: Array) -> None:
    """Add one sparse row times the matrix to `sums`."""
    parts = matrix.codes.shape[1]
    for cell in range(-_ROWS_AHEAD, len(columns)):
        if cell + _ROWS_AHEAD < len(columns):
            ahead = signed(columns[unsigned(cell + _ROWS_AHEAD)])
            prefetch(matrix.codes, parts * ahead)
            prefetch(matrix.codes, parts * ahead + parts - 1)
            prefetch(matrix.norm_codes, ahead)
        if cell >= 0:
            row = unsigned(columns[unsigned(cell)])
            _add_decoded(matrix, row, np.float64(values[unsigned(cell)]), sums)


@kernel
def _add_decoded(matrix: Codes, row: int, value: float, sums: Array) -> None:
    """Add the value times a row of the matrix to `sums`."""
    code, norm, width = matrix.codes[row], matrix.norms[matrix.norm_codes[row]], matrix.width
    whole = len(sums) // width
    # With the usual widths as constants, the compiler unrolls the loop over a part.
    if width == 1:
        _add_parts(code[:whole], matrix.centroids, 1, norm, value, sums)
    elif width == 2:
        _add_parts(code[:whole], matrix.centroids, 2, norm, value, sums)
    elif width == 4:
        _add_parts(code[:whole], matrix.centroids, 4, norm, value, sums)
    else:
        _add_parts(code[:whole], matrix.centroids, width, norm, value, sums)
    for column in range(whole * width, len(sums)):
        sums[column] += value * (norm * matrix.centroids[code[whole], column])


@kernel
def _add_parts(code: Array, centroids: Array, width: int, norm: float, value: float, sums: Array) -> None:
    """The same for the parts that have the full width."""
    for part in range(len(code)):
        centroid = centroids[code[part]]
        for offset in range(width):
            column = unsigned(part * width + offset)
            sums[column] += value * (norm * centroid[column])
