"""The scores of arcs and labels, from a few vectors for each word (after Dozat and Manning, 2017).

    arc(h → d)          = as_head[h] · as_dependent[d] + distances[h − d]
    label(h → d)        = relu(label_as_head[h] + label_as_dependent[d]) W + b
    P(h | d), P(l | h, d) = the softmax of each

The root's child is scored as its own head.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, single, sum_lanes

ROLE_SIZE = 96
FARTHEST = 15  # longer arcs share a weight


class Roles(NamedTuple):
    """All that scores arcs. The first four have a row for each word."""

    as_head: Array
    as_dependent: Array
    label_as_head: Array
    label_as_dependent: Array
    distances: Array
    label_weights: Array
    label_bias: Array


@kernel
def arc_score(roles: Roles, head: int, dependent: int) -> float:
    """For two words of one sentence."""
    total = in_all_lanes(0)
    for d in range(0, ROLE_SIZE, LANES):
        total = multiply_add(lanes(roles.as_head[head], d), lanes(roles.as_dependent[dependent], d), total)
    return sum_lanes(total) + roles.distances[_distance(head, dependent)]


@kernel
def score_labels(roles: Roles, head: int, dependent: int, scores: Array) -> None:
    """Fill in the score of each label of an arc, and of the padding after them."""
    of_head, of_dependent = roles.label_as_head[head], roles.label_as_dependent[dependent]
    for at in range(0, len(roles.label_bias), 2 * LANES):
        low, high = lanes(roles.label_bias, at), lanes(roles.label_bias, at + LANES)
        for i in range(ROLE_SIZE):
            active = in_all_lanes(max(of_head[i] + of_dependent[i], single(0)))
            low = multiply_add(active, lanes(roles.label_weights[i], at), low)
            high = multiply_add(active, lanes(roles.label_weights[i], at + LANES), high)
        set_lanes(scores, at, low)
        set_lanes(scores, at + LANES, high)


@kernel
def find_best_arcs(roles: Roles, edges: Array, best: Array) -> None:
    """For each word, the score of its best head. Sentence s has the words edges[s]:edges[s + 1]."""
    for sentence in range(len(edges) - 1):
        for dependent in range(edges[sentence], edges[sentence + 1]):
            best[dependent] = -np.inf
            for head in range(edges[sentence], edges[sentence + 1]):
                best[dependent] = max(best[dependent], arc_score(roles, head, dependent))


@kernel
def add_arc_gradients(roles: Roles, edges: Array, gold: Array, shares: Array, changes: Roles) -> None:
    """The gradient of −Σ log P(gold[d] | d). `shares` is room for a number for each word."""
    for sentence in range(len(edges) - 1):
        first, end = edges[sentence], edges[sentence + 1]
        for dependent in range(first, end):
            for head in range(first, end):
                shares[head] = arc_score(roles, head, dependent)
            _softmax(shares[first:end])
            shares[gold[dependent]] -= 1
            for head in range(first, end):
                _add_multiple(shares[head], roles.as_dependent[dependent], changes.as_head[head])
                _add_multiple(shares[head], roles.as_head[head], changes.as_dependent[dependent])
                changes.distances[_distance(head, dependent)] += shares[head]


@kernel
def _distance(head: int, dependent: int) -> int:
    """An arc's place among the distances."""
    return FARTHEST + min(max(head - dependent, -FARTHEST), FARTHEST)


@kernel
def _softmax(scores: Array) -> None:
    """In place. No share is so small that products with it would be subnormal, which is slow."""
    highest = scores[0]
    for i in range(len(scores)):
        highest = max(highest, scores[i])
    total = 0.0
    for i in range(len(scores)):
        scores[i] = np.exp(max(scores[i] - highest, single(-25)))
        total += scores[i]
    for i in range(len(scores)):
        scores[i] /= total


@kernel
def _add_multiple(factor: float, values: Array, sums: Array) -> None:
    """Add factor × values to the sums."""
    for d in range(0, ROLE_SIZE, LANES):
        set_lanes(sums, d, multiply_add(in_all_lanes(factor), lanes(values, d), lanes(sums, d)))
