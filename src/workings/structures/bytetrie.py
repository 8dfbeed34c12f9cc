"""A trie of byte strings in flat arrays, for use inside kernels. Node 0 is the root."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, signed, trailing_zeros, unsigned

NO_NODE = NO_VALUE = -1


class ByteTrie(NamedTuple):
    """A node's children are the nodes from children[node] to children[node + 1], so one comparison searches 64."""

    labels: Array
    children: Array
    values: Array

    @classmethod
    def of(cls, keys: Sequence[bytes]) -> "ByteTrie":
        """A key's value is its place; of equal keys, the last. Empty keys are left out."""
        text, offsets = Ragged.of_bytes(keys)
        rows, lengths = np.flatnonzero(np.diff(offsets)), np.diff(offsets)
        nodes, size, depth = np.zeros(len(rows), np.int64), 1, 0
        edges, values = [np.zeros(1, np.int64)], [np.full(1, NO_VALUE)]
        while len(rows):
            level, inverse = np.unique(nodes << 8 | text[offsets[rows] + depth], return_inverse=True)
            depth += 1
            ends = lengths[rows] == depth
            edges.append(level)
            values.append(np.full(len(level), NO_VALUE))
            values[-1][inverse[ends]] = rows[ends]
            rows, nodes, size = rows[~ends], size + inverse[~ends], size + len(level)
        edge = np.concatenate(edges)
        children = 1 + offsets_of(np.bincount(edge[1:] >> 8, minlength=size))
        return cls(
            padded(edge.astype(np.uint8).tobytes()), children.astype(np.int32), np.concatenate(values).astype(np.int32)
        )


@kernel
def child(trie: ByteTrie, node: int, byte: int) -> int:
    """The node that a byte leads to, or NO_NODE."""
    first, end = signed(trie.children[unsigned(node)]), signed(trie.children[unsigned(node + 1)])
    while first < end:
        place = trailing_zeros(bytes_between(trie.labels, first, byte, byte))
        if place < 64:
            return first + place if first + place < end else NO_NODE
        first += 64
    return NO_NODE


@kernel
def longest_match(trie: ByteTrie, node: int, text: Array, start: int, stop: int) -> tuple[int, int]:
    """From a node on: the value and end of the longest key that text[start:stop] opens with, or (NO_VALUE, start)."""
    value, end = NO_VALUE, start
    for at in range(start, stop):
        node = child(trie, node, text[unsigned(at)])
        if node == NO_NODE:
            break
        if trie.values[unsigned(node)] != NO_VALUE:
            value, end = trie.values[unsigned(node)], at + 1
    return value, end
