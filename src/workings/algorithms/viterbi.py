"""The algorithm of Viterbi (1967): the best path through a lattice of tags.

    bigrams, max-sum       best[t, j]    = max over i of (best[t − 1, i] + transition(i, j)) + emission(t, j)
    bigrams, max-product   best[t, j]    = max over i of (best[t − 1, i] × transition(i, j)) × emission(t, j)
    trigrams, max-sum      best[t, i, j] = max over h of (best[t − 1, h, i] + transition(h, i, j)) + emission(t, j)

h, i and j are choices among the tags of the rows t − 2, t − 1 and t. A cell's backpointer is the choice that gave its
maximum, and ties go to the first. The last tag in `transitions` stands for both ends of the sentence.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned

State = tuple[int, ...]


class Lattice(NamedTuple):
    """Row t offers the first widths[t] of tags[t], scored by emissions[t]. The first and last rows are the ends."""

    tags: Array
    widths: Array
    emissions: Array


class Trellis(NamedTuple):
    """A row has a cell for each state: (j,) with bigrams, and (i, j) with trigrams. `path` has each row's choice."""

    best: Array
    backpointers: Array
    path: Array

    @classmethod
    def empty(cls, lattice: Lattice, order: int) -> "Trellis":
        rows, width = lattice.tags.shape
        shape = (rows, *[width] * (order - 1))
        return cls(np.zeros(shape, lattice.emissions.dtype), np.zeros(shape, np.int32), np.zeros(rows, np.int32))

    def rows_of_state(self, t: int) -> range:
        """The rows whose choices make a state of row t."""
        order = self.best.ndim
        return range(t - order + 2, t + 1)

    def state_on_path(self, t: int) -> State:
        return tuple(int(self.path[row]) for row in self.rows_of_state(t))

    def state_before(self, t: int, state: State) -> State:
        """The state of row t − 1 on the best path to a state of row t."""
        return (int(self.backpointers[t][state]), *state[:-1])


def viterbi(lattice: Lattice, transitions: Array) -> Trellis:
    """For scores that add up, such as logs. `transitions` has two axes or three. Fractions give exact results."""
    trellis = Trellis.empty(lattice, order=transitions.ndim)
    fill = bigram_viterbi if transitions.ndim == 2 else trigram_viterbi
    fill.for_dtype(transitions.dtype)(lattice, len(lattice.tags), transitions, trellis)
    return trellis


def max_product_viterbi(lattice: Lattice, transitions: Array) -> Trellis:
    """For a bigram model's probabilities, as one works by hand. Floats underflow on a long text; Fractions do not."""
    trellis = Trellis.empty(lattice, order=2)
    _bigram_max_product.for_dtype(transitions.dtype)(lattice, len(lattice.tags), transitions, trellis)
    return trellis


@kernel
def bigram_viterbi(lattice: Lattice, rows: int, transitions: Array, trellis: Trellis) -> None:
    """Fill the trellis for the lattice's first rows, by max-sum."""
    tags, widths, emissions = lattice
    best, backpointers, path = trellis
    best[0, 0] = emissions[0, 0]
    for t in range(1, rows):
        for j in range(widths[t]):
            tag = unsigned(tags[t, j])
            highest = best[t - 1, 0] + transitions[unsigned(tags[t - 1, 0]), tag]
            source = 0
            for i in range(1, widths[t - 1]):
                score = best[t - 1, i] + transitions[unsigned(tags[t - 1, i]), tag]
                if score > highest:
                    highest = score
                    source = i
            best[t, j] = highest + emissions[t, j]
            backpointers[t, j] = source
    _follow_backpointers(backpointers, path[:rows])


@kernel
def _bigram_max_product(lattice: Lattice, rows: int, transitions: Array, trellis: Trellis) -> None:
    """Fill the trellis for the lattice's first rows, by max-product."""
    tags, widths, emissions = lattice
    best, backpointers, path = trellis
    best[0, 0] = emissions[0, 0]
    for t in range(1, rows):
        for j in range(widths[t]):
            highest = best[t - 1, 0] * transitions[tags[t - 1, 0], tags[t, j]]
            source = 0
            for i in range(1, widths[t - 1]):
                probability = best[t - 1, i] * transitions[tags[t - 1, i], tags[t, j]]
                if probability > highest:
                    highest = probability
                    source = i
            best[t, j] = highest * emissions[t, j]
            backpointers[t, j] = source
    _follow_backpointers(backpointers, path[:rows])


@kernel
def _follow_backpointers(backpointers: Array, path: Array) -> None:
    """Fill `path` from the end, whose row has only one choice."""
    path[-1] = 0
    for t in range(len(path) - 1, 0, -1):
        path[t - 1] = backpointers[t, path[t]]


@kernel
def trigram_viterbi(lattice: Lattice, rows: int, transitions: Array, trellis: Trellis) -> None:
    """Fill the trellis for the lattice's first rows, by max-sum over pairs of tags."""
    tags, widths, emissions = lattice
    best, backpointers, path = trellis
    best[0, 0, 0] = emissions[0, 0]
    for t in range(1, rows):
        two_back = max(t - 2, 0)  # the start counts twice
        for j in range(widths[t]):
            tag = unsigned(tags[t, j])
            for i in range(widths[t - 1]):
                previous = unsigned(tags[t - 1, i])
                highest = best[t - 1, 0, i] + transitions[unsigned(tags[two_back, 0]), previous, tag]
                source = 0
                for h in range(1, widths[two_back]):
                    score = best[t - 1, h, i] + transitions[unsigned(tags[two_back, h]), previous, tag]
                    if score > highest:
                        highest = score
                        source = h
                best[t, i, j] = highest + emissions[t, j]
                backpointers[t, i, j] = source
    _follow_trigram_backpointers(best[rows - 1, : widths[rows - 2], 0], backpointers, path[:rows])


@kernel
def _follow_trigram_backpointers(totals: Array, backpointers: Array, path: Array) -> None:
    """Fill `path` from the end. totals[i] is the score of the best whole path whose last word has the choice i."""
    path[-1] = 0
    path[-2] = 0
    for i in range(1, len(totals)):
        if totals[i] > totals[path[-2]]:
            path[-2] = i
    for t in range(len(path) - 1, 1, -1):
        path[t - 2] = backpointers[t, path[t - 1], path[t]]
