"""How often each word occurs near each other, as a sparse matrix; and its positive pointwise mutual information."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from workings.algorithms.positions import positions_by_word, word_ranges
from workings.core.arrays import Array, offsets_of
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.core.progress import progress
from workings.text.counting import tally
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY
from workings.vectors.prediction import sampling
from workings.vectors.settings import Settings

Sparse = Any
_CELLS_PER_JOB = 1 << 22


def count_cooccurrences(stream: Array, counts: Array, settings: Settings, workers: Workers) -> Sparse:
    """A row is summed by one thread in the order of the text, so the threads change nothing."""
    kept, chances = np.empty(len(stream) + 1, np.int32), sampling.keep_chances(counts, settings.subsample)
    kept = kept[: sampling.subsample(stream, 0, len(stream), chances, settings.seed << 32, kept)]
    uses, distances = np.zeros(len(chances), np.int64), np.arange(1, settings.window + 1)
    tally(kept[:-1], uses)
    weights = {"flat": 1.0 + 0 * distances, "linear": distances[::-1] / settings.window, "harmonic": 1 / distances}
    starts = offsets_of(uses)
    count = partial(
        _count_rows, kept, positions_by_word(kept, starts), starts[FIRST_ENTRY:], weights[settings.weighting]
    )
    jobs, parts = word_ranges(starts[FIRST_ENTRY:] - starts[FIRST_ENTRY], _CELLS_PER_JOB // settings.window), []
    with progress("Counting co-occurrences", len(jobs)) as advance:
        for part in workers.map(count, jobs):
            parts.append(part)
            advance(1)
    return sparse.vstack(parts, "csr") if parts else sparse.csr_array((len(counts), len(counts)))


def _count_rows(stream: Array, positions: Array, starts: Array, weights: Array, job: tuple[int, int]) -> Sparse:
    words, starts = len(starts) - 1, starts[job[0] : job[1] + 1]
    room = np.minimum(np.diff(starts) * 2 * len(weights), words).sum() + 1
    columns, values, offsets = np.empty(room, np.int32), np.empty(room), np.zeros(len(starts), np.int32)
    _sum_windows(stream, positions, starts, weights, np.zeros(words), columns, values, offsets)
    rows = sparse.csr_array(
        (values[: offsets[-1]].copy(), columns[: offsets[-1]].copy(), offsets), (len(starts) - 1, words)
    )
    rows.sort_indices()
    return rows


@kernel
def _sum_windows(
    stream: Array,
    positions: Array,
    starts: Array,
    weights: Array,
    sums: Array,
    columns: Array,
    values: Array,
    offsets: Array,
) -> None:
    count = 0
    for row in range(len(starts) - 1):
        for i in range(starts[row], starts[row + 1]):
            ahead = signed(positions[min(i + 16, len(positions) - 1)])
            prefetch(stream, ahead - len(weights))
            prefetch(stream, ahead + len(weights))
            for direction in (-1, 1):
                for distance in range(len(weights)):
                    id = stream[unsigned(signed(positions[i]) + direction * (distance + 1))]
                    if id == BOUNDARY:
                        break
                    columns[unsigned(count)] = id - FIRST_ENTRY
                    count += sums[unsigned(id - FIRST_ENTRY)] == 0
                    sums[unsigned(id - FIRST_ENTRY)] += weights[distance]
        for cell in range(offsets[row], count):
            values[cell], sums[columns[cell]] = sums[columns[cell]], 0
        offsets[row + 1] = count


class Pmi(NamedTuple):
    """pmi(w, c) = log2(P(c | w) / P(c)) − log2(shift), where P(c) is in proportion to c's total ^ smoothing."""

    row_totals: Array
    context_weights: Array
    shift: float

    @classmethod
    def of(cls, counts: Sparse, shift: float, smoothing: float) -> "Pmi":
        totals = counts.sum(axis=0)
        return cls(counts.sum(axis=1), totals**smoothing * (totals > 0), shift)

    def of_cells(self, counts: Array, rows: Array, columns: Array) -> Array:
        expected = self.row_totals[rows] * (self.context_weights / self.context_weights.sum())[columns]
        return np.log2(counts / (expected * self.shift))

    def positive(self, counts: Sparse) -> Sparse:
        rows = np.repeat(np.arange(counts.shape[0], dtype=np.int32), np.diff(counts.indptr))
        values = self.of_cells(counts.data, rows, counts.indices).clip(0).astype(np.float32)
        matrix = sparse.csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
        matrix.eliminate_zeros()
        return matrix
