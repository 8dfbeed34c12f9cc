"""The spans of the best path, each with its share of all paths.

    P(span) = forward[first, its first tag] × Π over its other words t of step × factor[t] / scales[t] × backward[last]

Viterbi's lattice has O and the tags that have some share of the paths, which for most words is no other.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.viterbi import Lattice, Trellis, bigram_viterbi
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import single, unsigned
from workings.entities.algorithms.bioes import BEGIN, END, OUTSIDE, ROLES, SINGLE
from workings.entities.algorithms.path_sums import Chain, Sums, sum_paths

LEAST_SHARE = 1e-4


class Search(NamedTuple):
    """`transitions` are −∞ where a tag may not follow another."""

    transitions: Array
    lattice: Lattice
    trellis: Trellis

    @classmethod
    def empty(cls, transitions: Array, words: int) -> "Search":
        shape = words + 2, len(transitions)
        lattice = Lattice(np.zeros(shape, np.int32), np.ones(words + 2, np.int32), np.zeros(shape))
        return cls(transitions, lattice, Trellis.empty(lattice, order=2))


class Found(NamedTuple):
    """Span i has the words from firsts[i] up to ends[i] of its sentence, which count from 0."""

    sentences: Array
    labels: Array
    firsts: Array
    ends: Array
    shares: Array

    @classmethod
    def empty(cls, spans: int) -> "Found":
        sentences, labels, firsts, ends = np.empty((4, spans), np.int32)
        return cls(sentences, labels, firsts, ends, np.empty(spans))

    def head(self, spans: int) -> "Found":
        return Found(*(column[:spans] for column in self))


@kernel
def add_best_spans(chain: Chain, sentence: int, words: int, sums: Sums, search: Search, found: Found, size: int) -> int:
    """From the `part_scores` of a sentence. `found` has `size` spans so far, and its new size is returned."""
    sum_paths(chain, words, sums)
    _fill_lattice(words, sums, search.lattice)
    bigram_viterbi(search.lattice, words + 2, search.transitions, search.trellis)
    before, first, share = OUTSIDE, 0, 0.0
    for t in range(1, words + 1):
        tag = search.lattice.tags[t, search.trellis.path[t]]
        if tag != OUTSIDE:
            label = (tag - 1) // ROLES
            role = tag - ROLES * label
            if role in (BEGIN, SINGLE):
                first, share = t - 1, np.float64(sums.forward[t, tag])
            else:
                share = share * chain.steps[before, tag] * sums.factors[t, tag] / sums.scales[t]
            if role in (END, SINGLE):
                found.sentences[size] = sentence
                found.labels[size] = label
                found.firsts[size] = first
                found.ends[size] = t
                found.shares[size] = share * sums.backward[t, tag]
                size += 1
        before = tag
    return size


@kernel
def _fill_lattice(words: int, sums: Sums, lattice: Lattice) -> None:
    """O is in every row, so that some path is legal."""
    for row in range(1, words + 1):
        t = unsigned(row)
        width = 1
        lattice.emissions[t, 0] = sums.scores[t, OUTSIDE]
        if sums.forward[t, OUTSIDE] * sums.backward[t, OUTSIDE] <= single(1 - LEAST_SHARE):
            for tag in range(1, lattice.tags.shape[1]):
                lattice.tags[t, unsigned(width)] = tag
                lattice.emissions[t, unsigned(width)] = sums.scores[t, tag]
                width += sums.forward[t, tag] * sums.backward[t, tag] >= single(LEAST_SHARE)
        lattice.widths[t] = width
    lattice.widths[words + 1] = 1
    lattice.emissions[words + 1, 0] = 0
