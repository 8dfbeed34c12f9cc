"""The truncated singular value decomposition of a sparse matrix, by subspace iteration (Halko et al., 2011)."""

from itertools import pairwise

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import progress
from workings.vectors.algorithms.cooccurrence import Sparse
from workings.vectors.settings import Settings

_LARGEST_DONE_EXACTLY, _SLICES = 1000, 16


def factorize(matrix: Sparse, settings: Settings, workers: Workers) -> tuple[Array, Array, list[float]]:
    """U √S and V √S, and after each pass the share of the matrix's squared norm that their product misses."""
    dim = min(settings.dim, *matrix.shape)
    norm = np.square(matrix.data, dtype=float).sum() or 1
    losses = []
    if max(matrix.shape) <= _LARGEST_DONE_EXACTLY:
        left, values, right = np.linalg.svd(matrix.toarray().astype(float))
        losses.append(1 - np.square(values[:dim]).sum() / norm)
    else:
        forward = _slices(matrix)
        backward = _slices(matrix.T.tocsr())
        right = np.random.default_rng(settings.seed).standard_normal((dim + dim // 5 + 10, matrix.shape[1]), np.float32)
        with progress("Factorising", settings.epochs) as advance:
            for _ in range(settings.epochs):
                basis = np.linalg.qr(_times(forward, right.T, workers))[0]
                turn, values, right = np.linalg.svd(_times(backward, basis, workers).T, full_matrices=False)
                losses.append(1 - np.square(values[:dim], dtype=float).sum() / norm)
                advance(1)
        left = basis @ turn
    left = left[:, :dim]
    right = right[:dim].T
    scale = np.sqrt(values[:dim]) * np.sign(left[np.abs(left).argmax(axis=0), np.arange(dim)])  # signs are arbitrary
    return left * scale, right * scale, [max(float(loss), 0) for loss in losses]


def _slices(matrix: Sparse) -> list[Sparse]:
    edges = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, _SLICES + 1)[:-1])
    return [matrix[start:stop] for start, stop in pairwise([*edges, matrix.shape[0]])]


def _times(slices: list[Sparse], dense: Array, workers: Workers) -> Array:
    dense = np.ascontiguousarray(dense)
    return np.vstack(workers.run(lambda rows: rows @ dense, slices))
