"""How hits spread over a corpus.

Juilland's D = 1 − (σ / μ) / √(n − 1), where μ and σ are the mean and the standard deviation of the counts in n
equal parts. It is 1 if all parts have the same count, and 0 if one has them all.
"""

import math
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.index.contents import Contents

PARTS = 10
_STEPS_OF_A_SEARCH = 32  # a walk through all documents costs no more than a search for each so-manyth


class Spread(NamedTuple):
    """The documents that have a hit, in order, and the hits of each."""

    documents: Array
    counts: Array


def by_document(contents: Contents, positions: Array) -> Spread:
    sources = contents.sources
    if len(positions) * _STEPS_OF_A_SEARCH < sources.size:
        return Spread(*np.unique(sources.documents_of(positions), return_counts=True))
    documents, counts = np.empty((2, min(len(positions), sources.size)), np.int64)
    found = _walk(read_only(sources.starts), np.ascontiguousarray(positions), documents, counts)
    return Spread(documents[:found], counts[:found])


def by_file(contents: Contents, spread: Spread) -> Array:
    ends = np.searchsorted(spread.documents, contents.sources.file_starts)
    return np.diff(np.concatenate([[0], np.cumsum(spread.counts)])[ends])


def by_part(contents: Contents, positions: Array) -> list[int]:
    edges = 1 + (len(contents.stream) - 1) * np.arange(PARTS + 1) // PARTS
    return np.diff(np.searchsorted(positions, edges.astype(positions.dtype))).tolist()


def juilland_d(counts: list[int]) -> float | None:
    if not any(counts):
        return None
    total, parts = sum(counts), len(counts)
    squared = (parts * sum(count**2 for count in counts) - total**2) / (total**2 * (parts - 1))
    return 1 - math.sqrt(squared)


@kernel
def _walk(starts: Array, positions: Array, documents: Array, counts: Array) -> int:
    """Through the documents and the ascending positions together. Gives how many documents have any."""
    found, i = 0, 0
    for document in range(len(starts) - 1):
        first = i
        while i < len(positions) and positions[i] < starts[document + 1]:
            i += 1
        if i > first:
            documents[found], counts[found] = document, i - first
            found += 1
    return found
