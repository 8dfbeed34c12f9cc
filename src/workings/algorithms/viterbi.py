"""The best path through a lattice of tags, and the share of all paths that each tag has.

`move[a, b, c]` scores the tag c after a and b; a bigram model has just one a. The last tag stands for both ends of the
sentence. A cell [t, i, j] is for paths whose choice is j at row t and i at the row before; with bigrams, i is always 0.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned


class Lattice(NamedTuple):
    """Row t offers the first widths[t] of tags[t], with the scores emit[t]. The first and last rows are the ends."""

    tags: Array
    widths: Array
    emit: Array


class Trellis(NamedTuple):
    """`back` has the choice that a cell's best path made just before those of the cell. `path` has one for each row."""

    best: Array
    back: Array
    path: Array

    @classmethod
    def empty(cls, lattice: Lattice, move: Array) -> "Trellis":
        rows, width = lattice.tags.shape
        shape = rows, width if len(move) > 1 else 1, width
        return cls(np.zeros(shape, lattice.emit.dtype), np.zeros(shape, np.int32), np.zeros(rows, np.int32))


def viterbi(lattice: Lattice, move: Array, *, multiply: bool = False) -> Trellis:
    """Scores are logs, or probabilities with `multiply`. Arrays of Fractions give exact results."""
    trellis, fill = Trellis.empty(lattice, move), fill_trellis.plain if move.dtype == object else fill_trellis
    fill(lattice, len(lattice.tags), move, multiply, trellis)
    return trellis


def forward_backward(lattice: Lattice, move: Array) -> tuple[Array, Array]:
    """From probabilities: each choice's posterior; and a factor for each row, whose product is the sum of all paths."""
    forward, backward = (Trellis.empty(lattice, move).best for _ in range(2))
    scales = np.ones(len(forward), forward.dtype)
    (_sum_paths.plain if move.dtype == object else _sum_paths)(lattice, move, forward, backward, scales)
    return (forward * backward).sum(axis=1), scales


@kernel
def fill_trellis(lattice: Lattice, rows: int, move: Array, multiply: bool, trellis: Trellis) -> None:
    """best[t, i, j] = max over h of (best[t − 1, h, i] + move[h, i, j]) + emit[t, j]. Ties go to the first."""
    (tags, widths, emit), (best, back, path), is_trigram = lattice, trellis, len(move) > 1
    best[0, 0, 0] = emit[0, 0]
    for t in range(1, rows):
        earlier = max(t - 2, 0)
        for j in range(widths[t]):
            for kept in range(widths[t - 1] if is_trigram else 1):
                arrive, source = best[0, 0, 0], 0
                for dropped in range(widths[earlier] if is_trigram else widths[t - 1]):
                    h, i = (dropped, kept) if is_trigram else (0, dropped)
                    step = move[unsigned(tags[earlier, h] * is_trigram), unsigned(tags[t - 1, i]), unsigned(tags[t, j])]
                    score = best[t - 1, h, i] * step if multiply else best[t - 1, h, i] + step
                    if dropped == 0 or score > arrive:
                        arrive, source = score, dropped
                best[t, kept, j], back[t, kept, j] = arrive * emit[t, j] if multiply else arrive + emit[t, j], source
    path[rows - 1] = path[rows - 2] = 0
    for kept in range(widths[rows - 2] * is_trigram):
        path[rows - 2] = kept if best[rows - 1, kept, 0] > best[rows - 1, path[rows - 2], 0] else path[rows - 2]
    for t in range(rows - 1, 0 + is_trigram, -1):
        path[t - 1 - is_trigram] = back[t, path[t - 1] * is_trigram, path[t]]


@kernel
def _sum_paths(lattice: Lattice, move: Array, forward: Array, backward: Array, scales: Array) -> None:
    """Each row of `forward` is scaled to add up to 1, so that long sentences do not underflow."""
    (tags, widths, emit), is_trigram, rows = lattice, len(move) > 1, len(forward)
    forward[0, 0, 0] = 1
    for kept in range(forward.shape[1]):
        backward[rows - 1, kept, 0] = 1
    for turn in range(2 * rows - 2):
        is_forward, total = turn < rows - 1, forward[0, 0, 0] * 0
        t = turn + 1 if is_forward else 2 * rows - 2 - turn
        for h in range(widths[max(t - 2, 0)] if is_trigram else 1):
            for i in range(widths[t - 1]):
                for j in range(widths[t]):
                    step = move[tags[max(t - 2, 0), h] * is_trigram, tags[t - 1, i], tags[t, j]] * emit[t, j]
                    if is_forward:
                        forward[t, i * is_trigram, j] += forward[t - 1, h, i] * step
                        total += forward[t - 1, h, i] * step
                    elif scales[t]:
                        backward[t - 1, h, i] += step * backward[t, i * is_trigram, j] / scales[t]
        if is_forward:
            scales[t] = total
            for i in range(forward.shape[1] if total else 0):
                for j in range(widths[t]):
                    forward[t, i, j] /= total
