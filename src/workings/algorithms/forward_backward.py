"""The forward–backward algorithm (Baum et al., 1970): the share of all paths through a lattice that each tag has.

    forward[t, j]      = Σ over i of forward[t − 1, i] × transition(i, j) × emission(t, j) / scales[t]
    backward[t − 1, i] = Σ over j of transition(i, j) × emission(t, j) × backward[t, j] / scales[t]
    P(j at t | words)  = forward[t, j] × backward[t, j]

scales[t] makes row t of `forward` add up to 1, so that long sentences do not underflow (Rabiner, 1989). With trigrams,
a cell is for a pair of choices, as in `viterbi.py`.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.viterbi import Lattice
from workings.core.arrays import Array
from workings.core.kernel import kernel


class PathSums(NamedTuple):
    """The two scaled tables. The product of the `scales` is the probability of the words, over all paths."""

    forward: Array
    backward: Array
    scales: Array

    def posteriors(self) -> Array:
        """P(choice j at row t | words), by t and j."""
        by_state = self.forward * self.backward
        return by_state.sum(axis=1) if by_state.ndim == 3 else by_state


def forward_backward(lattice: Lattice, transitions: Array) -> PathSums:
    """From probabilities. `transitions` has two axes or three. Fractions give exact results."""
    rows, width = lattice.tags.shape
    shape = (rows, *[width] * (transitions.ndim - 1))
    dtype = lattice.emissions.dtype
    sums = PathSums(np.zeros(shape, dtype), np.zeros(shape, dtype), np.ones(rows, dtype))
    fill = _bigram_passes if transitions.ndim == 2 else _trigram_passes
    fill.for_dtype(dtype)(lattice, transitions, sums)
    return sums


@kernel
def _bigram_passes(lattice: Lattice, transitions: Array, sums: PathSums) -> None:
    """Both passes in one call, as calling costs about as much as a short sentence does."""
    bigram_forward(lattice, transitions, sums)
    bigram_backward(lattice, transitions, sums)


@kernel
def _trigram_passes(lattice: Lattice, transitions: Array, sums: PathSums) -> None:
    """Both passes over pairs of tags."""
    trigram_forward(lattice, transitions, sums)
    trigram_backward(lattice, transitions, sums)


@kernel
def bigram_forward(lattice: Lattice, transitions: Array, sums: PathSums) -> None:
    """Fill `forward` and `scales`. A row that no path reaches stays zero, and so is its scale."""
    tags, widths, emissions = lattice
    forward, _, scales = sums
    forward[0, 0] = 1
    for t in range(1, len(tags)):
        scales[t] = 0
        for i in range(widths[t - 1]):
            for j in range(widths[t]):
                step = transitions[tags[t - 1, i], tags[t, j]] * emissions[t, j]
                arriving = forward[t - 1, i] * step
                forward[t, j] += arriving
                scales[t] += arriving
        _rescale(forward[t, : widths[t]], scales[t])


@kernel
def bigram_backward(lattice: Lattice, transitions: Array, sums: PathSums) -> None:
    """Fill `backward`, with the scales of the forward pass."""
    tags, widths, emissions = lattice
    _, backward, scales = sums
    backward[-1, 0] = 1
    for t in range(len(tags) - 1, 0, -1):
        if not scales[t]:
            return
        for i in range(widths[t - 1]):
            for j in range(widths[t]):
                step = transitions[tags[t - 1, i], tags[t, j]] * emissions[t, j]
                backward[t - 1, i] += step * backward[t, j] / scales[t]


@kernel
def trigram_forward(lattice: Lattice, transitions: Array, sums: PathSums) -> None:
    """forward[t, i, j] = Σ over h of forward[t − 1, h, i] × transition(h, i, j) × emission(t, j) / scales[t]"""
    tags, widths, emissions = lattice
    forward, _, scales = sums
    forward[0, 0, 0] = 1
    for t in range(1, len(tags)):
        two_back = max(t - 2, 0)  # the start counts twice
        scales[t] = 0
        for h in range(widths[two_back]):
            for i in range(widths[t - 1]):
                for j in range(widths[t]):
                    step = transitions[tags[two_back, h], tags[t - 1, i], tags[t, j]] * emissions[t, j]
                    arriving = forward[t - 1, h, i] * step
                    forward[t, i, j] += arriving
                    scales[t] += arriving
        for i in range(widths[t - 1]):
            _rescale(forward[t, i, : widths[t]], scales[t])


@kernel
def trigram_backward(lattice: Lattice, transitions: Array, sums: PathSums) -> None:
    """backward[t − 1, h, i] = Σ over j of transition(h, i, j) × emission(t, j) × backward[t, i, j] / scales[t]"""
    tags, widths, emissions = lattice
    _, backward, scales = sums
    for i in range(widths[-2]):
        backward[-1, i, 0] = 1
    for t in range(len(tags) - 1, 0, -1):
        if not scales[t]:
            return
        two_back = max(t - 2, 0)
        for h in range(widths[two_back]):
            for i in range(widths[t - 1]):
                for j in range(widths[t]):
                    step = transitions[tags[two_back, h], tags[t - 1, i], tags[t, j]] * emissions[t, j]
                    backward[t - 1, h, i] += step * backward[t, i, j] / scales[t]


@kernel
def _rescale(cells: Array, scale: float) -> None:
    """Divide the cells by their row's sum, unless that is zero."""
    if scale:
        for j in range(len(cells)):
            cells[j] /= scale
