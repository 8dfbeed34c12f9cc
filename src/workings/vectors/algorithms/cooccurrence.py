"""How often each word occurs near each other, as a sparse matrix; and its positive pointwise mutual information.

Each block of the text is summed on its own and stored as a run, and the runs are merged by ranges of rows. The blocks
have a fixed length and are added in their order, so neither the threads nor the memory change a sum.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from workings.algorithms.rows import SparseRows
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.core.memory import affordable_threads
from workings.core.progress import progress
from workings.core.spill import Runs, Spool, blocks, scratch
from workings.structures.positions import even_ranges, positions_by_key
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY
from workings.vectors.algorithms import sampling
from workings.vectors.settings import Settings

Sparse = Any
_CELL = np.dtype([("row", np.int32), ("column", np.int32), ("value", np.float64)])
_PAIRS_PER_BLOCK = 1 << 21
_CELLS_PER_JOB = 1 << 20


def count_cooccurrences(stream: Array, counts: Array, settings: Settings, threads: int) -> Sparse:
    kept = scratch(len(stream) + 1, np.int32)
    chances = sampling.keep_chances(counts, settings.subsample)
    kept = kept[: sampling.subsample(stream, 0, len(stream), chances, settings.seed << 32, kept)]
    size = len(counts)
    weights = _weights_by_distance(settings.weighting, settings.window)
    pairs = 2 * settings.window * counts * sampling.keep_probabilities(counts, settings.subsample)
    jobs = even_ranges(offsets_of(pairs.astype(np.int64)), _CELLS_PER_JOB)
    edges = np.array([*(first for first, _ in jobs), size])
    parts = blocks(len(kept) - 1, _PAIRS_PER_BLOCK // (2 * settings.window) + 1)
    runs = Runs()
    with Workers(affordable_threads(threads)) as workers, progress("Counting co-occurrences", len(parts)) as advance:
        for run in workers.map(partial(_count_block, kept, weights, edges), parts):
            runs.append(run)
            advance(1)
        return _stacked(workers.map(partial(_merge_job, runs, edges), range(len(jobs))), (size, size), np.float64)


def cells_of(matrix: Sparse) -> Iterator[tuple[Array, Array, Array, tuple[int, int]]]:
    """Values, rows and columns, for one range of rows after another."""
    for first, stop in even_ranges(matrix.indptr, _CELLS_PER_JOB):
        cells = slice(matrix.indptr[first], matrix.indptr[stop])
        lengths = np.diff(matrix.indptr[first : stop + 1])
        rows = np.repeat(np.arange(first, stop, dtype=np.int32), lengths)
        yield matrix.data[cells], rows, matrix.indices[cells], (first, stop)


def with_values(matrix: Sparse, function: Callable[[Array, Array, Array], Array]) -> Sparse:
    """In single precision, what the function makes of the cells' values, rows and columns; without the zeros."""

    def parts() -> Iterator[tuple[Array, Array, Array]]:
        for values, rows, columns, (first, stop) in cells_of(matrix):
            values = function(values, rows, columns).astype(np.float32)
            kept = values != 0
            yield values[kept], columns[kept].astype(np.int32), np.bincount(rows[kept] - first, minlength=stop - first)

    return _stacked(parts(), matrix.shape, np.float32)


def _weights_by_distance(weighting: str, window: int) -> Array:
    distances = np.arange(1, window + 1)
    return {"flat": np.ones(window), "linear": distances[::-1] / window, "harmonic": 1 / distances}[weighting]


def _stacked(parts: Iterable[tuple[Array, Array, Array]], shape: tuple[int, int], dtype: type) -> Sparse:
    """From the values, columns and lengths of ranges of rows."""
    values, columns, lengths = spools = Spool(), Spool(), Spool()
    for part in parts:
        for spool, array in zip(spools, part, strict=True):
            spool.append(array)
    offsets = offsets_of(lengths.joined(np.int64)).astype(np.int32 if values.items < 1 << 31 else np.int64)
    return sparse.csr_array((values.joined(dtype), columns.joined(np.int32), offsets), shape)


def _count_block(stream: Array, weights: Array, edges: Array, block: slice) -> Ragged:
    words = edges[-1]
    cells = np.empty(2 * len(weights) * (block.stop - block.start) + 1, _CELL)
    positions, starts = positions_by_key(stream[block], FIRST_ENTRY + words)
    count = _sum_windows(stream, block.start, positions, starts[FIRST_ENTRY:], weights, np.zeros(words), cells)
    cells.resize(count, refcheck=False)
    return Ragged(cells, np.searchsorted(cells["row"], edges))


def _merge_job(runs: Runs, edges: Array, job: int) -> tuple[Array, Array, Array]:
    first, stop = edges[job : job + 2]
    words = edges[-1]
    pieces = runs.part(job)
    cells = np.concatenate(pieces)
    ends = offsets_of(list(map(len, pieces)))
    values = np.empty(len(cells))
    columns = np.empty(len(cells) + 1, np.int32)
    offsets = np.zeros(stop - first + 1, np.int32)
    _sum_runs(cells, ends[:-1].copy(), ends[1:], first, np.zeros(words), SparseRows(offsets, columns, values))
    used = offsets[-1]
    rows = sparse.csr_array((values[:used].copy(), columns[:used].copy(), offsets), (stop - first, words))
    rows.sort_indices()
    return rows.data, rows.indices.astype(np.int32, copy=False), np.diff(offsets).astype(np.int64)


@kernel
def _sum_windows(
    stream: Array, start: int, positions: Array, starts: Array, weights: Array, sums: Array, cells: Array
) -> int:
    """Write a cell for each word and each distinct word near it, in order of rows. Returns how many.

    Word w stands at start + positions[starts[w]:starts[w + 1]]. `sums` is one dense row, all zeros before and after.
    """
    count = 0
    for row in range(len(starts) - 1):
        first = count
        for i in range(starts[row], starts[row + 1]):
            prefetch(stream, start + signed(positions[min(i + 16, len(positions) - 1)]))
            for direction in (-1, 1):
                for distance in range(len(weights)):
                    id = stream[unsigned(start + signed(positions[i]) + direction * (distance + 1))]
                    if id == BOUNDARY:
                        break
                    cells[unsigned(count)]["column"] = id - FIRST_ENTRY
                    count += sums[unsigned(id - FIRST_ENTRY)] == 0
                    sums[unsigned(id - FIRST_ENTRY)] += weights[distance]
        for cell in cells[first:count]:
            cell["row"] = row
            cell["value"] = sums[cell["column"]]
            sums[cell["column"]] = 0
    return count


@kernel
def _sum_runs(cells: Array, cursors: Array, ends: Array, first: int, sums: Array, out: SparseRows) -> None:
    """Add up the runs cells[cursors[r]:ends[r]], row by row from the row `first`, in the dense row `sums`."""
    count = 0
    for row in range(len(out.offsets) - 1):
        for run in range(len(cursors)):
            at = cursors[run]
            while at < ends[run] and cells[unsigned(at)]["row"] == first + row:
                column = cells[unsigned(at)]["column"]
                out.columns[unsigned(count)] = column
                count += sums[unsigned(column)] == 0
                sums[unsigned(column)] += cells[unsigned(at)]["value"]
                at += 1
            cursors[run] = at
        for cell in range(out.offsets[row], count):
            out.values[cell] = sums[out.columns[cell]]
            sums[out.columns[cell]] = 0
        out.offsets[row + 1] = count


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
        pmi = np.log2(counts / (expected * self.shift))
        return pmi * (np.abs(pmi) > 1e-14)  # rounding must not give a row of zeros a direction

    def positive(self, counts: Sparse) -> Sparse:
        return with_values(counts, lambda *cells: self.of_cells(*cells).clip(0))
