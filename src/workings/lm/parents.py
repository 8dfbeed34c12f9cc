"""The histories of a range of a trie's nodes, for work that goes through a whole order."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.lm.trie import Trie

_NODES_PER_JOB = 1 << 15
_MOST_ANCESTORS = 1 << 18


class Parents(NamedTuple):
    """The range of histories that some nodes extend, and for each node the place of its own in that range."""

    histories: slice
    places: Array


def node_ranges(trie: Trie, order: int) -> list[slice]:
    """All nodes of an order, in jobs. In a pruned model few nodes can span many histories, so those are bounded too."""
    edges = np.zeros(1, np.int64)
    for k in range(1, order + 1):
        step = _NODES_PER_JOB if k == order else _MOST_ANCESTORS
        edges = np.union1d(trie.children[k - 1][edges], [*range(0, trie.size(k), step), trie.size(k)])
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]


def parents_of(trie: Trie, order: int, nodes: slice) -> Parents:
    """Of a range that is not empty."""
    children = trie.children[order - 1]
    first, stop = children.searchsorted(np.array([nodes.start, nodes.stop - 1], np.uint32), "right").tolist()
    places = np.zeros(nodes.stop - nodes.start, np.uint32)
    _number_rows(children[first:stop], nodes.start, places)
    return Parents(slice(first - 1, stop), places)


@kernel
def _number_rows(starts: Array, origin: int, places: Array) -> None:
    """Fill `places`, which is zero, with the number of starts up to each. No branch depends on a row's length."""
    for row in range(len(starts)):
        places[unsigned(signed(starts[row]) - origin)] = row + 1
    row = 0
    for i in range(len(places)):
        row = max(row, signed(places[i]))
        places[i] = row
