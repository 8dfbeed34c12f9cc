"""What the network adds to a move's score: a term for the arc's head, and one for its label.

    head term  = head_weight  × log P(head | dependent) / P(the likeliest head | dependent)
    label term = label_weight × log P(label | arc) / P(the likeliest label | arc)

Each word gets one head, so the denominators cost every tree the same. They make an arc that the network prefers as
cheap as a shift, which keeps the beam from putting arcs off. The last arc also has the head term of the root's child.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.algorithms.structured_perceptron import REACH, Items
from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import LANES, lanes, set_lanes, single
from workings.parser.network.biaffine import Roles, arc_score, find_best_arcs, score_labels

_NEARBY = 16  # arcs among so many neighbouring words never take each other's place among the recent ones


class NetworkScores(NamedTuple):
    """The network's reading of some sentences, with the score of each word's likeliest head."""

    roles: Roles
    best: Array
    head_weight: float
    label_weight: float
    recent_arcs: Array
    recent_terms: Array

    @classmethod
    def of(cls, roles: Roles, lengths: Array, head_weight: float, label_weight: float) -> "NetworkScores":
        best, slots = np.zeros(len(roles.as_head), np.float32), _NEARBY**2
        find_best_arcs(roles, offsets_of(lengths), best)
        recent_terms = aligned_matrix(slots, len(roles.label_bias))
        return cls(roles, best, head_weight, label_weight, np.full(slots, -1, np.int64), recent_terms)


@kernel
def word_zero(items: Items, sentence: int) -> int:
    """The network's row before a sentence's first word. Unlike the items, it has no blank rows between sentences."""
    return items.firsts[sentence] - REACH * (sentence + 1) - 1


@kernel
def head_term(network: NetworkScores, head: int, dependent: int) -> float:
    """For two rows. A word that is its own head is the root's child."""
    return network.head_weight * (arc_score(network.roles, head, dependent) - network.best[dependent])


@kernel
def find_label_terms(network: NetworkScores, head: int, dependent: int, labels: int, found: Array) -> None:
    """Fill in the term of each label of an arc. A beam's states try the same few arcs, so recent ones are kept."""
    slot = dependent % _NEARBY * _NEARBY + head % _NEARBY
    terms, arc = network.recent_terms[slot], dependent * len(network.best) + head
    if network.recent_arcs[slot] != arc:
        network.recent_arcs[slot] = arc
        score_labels(network.roles, head, dependent, terms)
        highest = terms[0]
        for label in range(labels):
            highest = max(highest, terms[label])
        for label in range(labels):
            terms[label] = single(network.label_weight) * (terms[label] - highest)
    for at in range(0, len(found), LANES):
        set_lanes(found, at, lanes(terms, at))
