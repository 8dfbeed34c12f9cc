"""The algorithm of Chu and Liu (1965) and Edmonds (1967), whose arcs may cross.

Each word takes its best head. A cycle becomes one node, and an arc into it scores what it gains over the one that it
would replace. For a single root, the root's arcs are taken only when one node is left, as if each cost more than any
tree gains.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array


class Contraction(NamedTuple):
    """The words of each node on the cycle, and the arc that each node had chosen."""

    members: list[list[int]]
    arcs: list[tuple[int, int]]


def decode(scores: Array, single_root: bool) -> tuple[list[int], list[Contraction]]:
    size, gains = len(scores), scores.copy()
    node_of, chosen, contractions = np.arange(size), dict[int, tuple[int, int]](), []
    entering, pending = np.tile(np.arange(size), (size, 1)), list(range(size - 1, 0, -1))
    while pending:  # column `node` has the best arc into it from each word, and `entering` the word that it reaches
        node = pending.pop()
        others = np.flatnonzero(node_of != node)
        others = others[1:] if single_root and len(others) > 1 else others
        head = int(others[np.argmax(gains[others, node])])
        chosen[node], cycle = (head, int(entering[head, node])), [node]
        while (above := int(node_of[chosen[cycle[-1]][0]])) in chosen and above != node:
            cycle.append(above)
        if above == node:
            arcs = [chosen.pop(member) for member in cycle]
            contractions.append(Contraction([np.flatnonzero(node_of == member).tolist() for member in cycle], arcs))
            relative = gains[:, cycle] - gains[[head for head, _ in arcs], cycle]
            best = np.arange(size), np.argmax(relative, axis=1)
            gains[:, node], entering[:, node] = relative[best], entering[:, cycle][best]
            node_of[np.isin(node_of, cycle)] = node
            pending.append(node)
    heads = {word: head for head, word in chosen.values()}
    for members, arcs in reversed(contractions):
        entered = zip(members, arcs, strict=True)
        heads |= {word: head for words, (head, word) in entered if heads.keys().isdisjoint(words)}
    return [heads[word] for word in range(1, size)], contractions
