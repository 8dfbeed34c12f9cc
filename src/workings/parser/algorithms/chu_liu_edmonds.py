"""The algorithm of Chu and Liu (1965) and Edmonds (1967): the best tree, whose arcs may cross.

1. Each node takes its best incoming arc. At first, each word is a node.
2. A cycle of such arcs is contracted into one node. An arc into it scores what it gains over the one it would replace:

       score(h → cycle) = max over the members m of score(h → m) − score(the arc that m had taken)

3. When every node has an arc, the cycles are expanded, the last first. Each keeps all its arcs but the one replaced.

For a single root, the root's arcs are taken only when one node is left, as if each cost more than any tree gains.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array


class Arc(NamedTuple):
    head: int
    dependent: int


class Contraction(NamedTuple):
    """The words of each node on the cycle, and the arc that each node had taken."""

    members: list[list[int]]
    arcs: list[Arc]


class _Graph(NamedTuple):
    """A node goes by the number of one of its words.

    The best arc from a word into a node has scores[word, node], and ends at the word dependents[word, node].
    """

    node_of: Array
    scores: Array
    dependents: Array
    taken: dict[int, Arc]


def decode(scores: Array, single_root: bool) -> tuple[list[int], list[Contraction]]:
    """Each word's head, from scores[head, word], and the cycles that were contracted on the way."""
    size = len(scores)
    graph = _Graph(np.arange(size), scores.copy(), np.tile(np.arange(size), (size, 1)), taken={})
    contractions = []
    for node in range(1, size):
        graph.taken[node] = _best_arc_into(graph, node, single_root)
        while cycle := _cycle_through(graph, node):
            contractions.append(_contract(graph, cycle))
            graph.taken[node] = _best_arc_into(graph, node, single_root)
    heads = _expand(list(graph.taken.values()), contractions)
    return [heads[word] for word in range(1, size)], contractions


def _best_arc_into(graph: _Graph, node: int, single_root: bool) -> Arc:
    outside = np.flatnonzero(graph.node_of != node)
    if single_root and len(outside) > 1:
        outside = outside[1:]
    head = int(outside[np.argmax(graph.scores[outside, node])])
    return Arc(head, int(graph.dependents[head, node]))


def _cycle_through(graph: _Graph, node: int) -> list[int]:
    """The nodes from this one up through the arcs taken, if those lead back to it; or else none."""
    path = [node]
    while True:
        above = int(graph.node_of[graph.taken[path[-1]].head])
        if above == node:
            return path
        if above not in graph.taken:
            return []
        path.append(above)


def _contract(graph: _Graph, cycle: list[int]) -> Contraction:
    """Merge a cycle's nodes into its first, which is left without an arc."""
    node = cycle[0]
    members = [np.flatnonzero(graph.node_of == member).tolist() for member in cycle]
    arcs = [graph.taken.pop(member) for member in cycle]
    gains = graph.scores[:, cycle] - graph.scores[[arc.head for arc in arcs], cycle]
    words = np.arange(len(gains))
    best_members = np.argmax(gains, axis=1)
    graph.scores[:, node] = gains[words, best_members]
    graph.dependents[:, node] = graph.dependents[:, cycle][words, best_members]
    graph.node_of[np.isin(graph.node_of, cycle)] = node
    return Contraction(members, arcs)


def _expand(arcs: list[Arc], contractions: list[Contraction]) -> dict[int, int]:
    """Each word's head. A member of a cycle keeps its arc, unless one from outside has entered it."""
    heads = {arc.dependent: arc.head for arc in arcs}
    for contraction in reversed(contractions):
        for words, arc in zip(contraction.members, contraction.arcs, strict=True):
            if heads.keys().isdisjoint(words):
                heads[arc.dependent] = arc.head
    return heads
