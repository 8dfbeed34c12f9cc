"""N-grams as a forward trie in flat arrays, and the walk that finds the n-grams of a text in it.

A node is an n-gram's place among those of its order; a unigram's is its word id. The children of a node, which extend
it to the right, lie side by side and sorted by word. BOUNDARY is `<s>` at the start of an n-gram and `</s>` at its end.
No longer n-gram that ends in it has children, so a walk needs no reset between sequences.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.errors import WorkingsError
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, trailing_zeros, unsigned
from workings.core.stored import Stored

UNSEEN = -1
_BATCH = 4096
_SCANNED = 16


class Matches(NamedTuple):
    """For the tokens at `positions`, at one order: their history's node and children, and their own node or UNSEEN."""

    order: int
    positions: Array
    histories: Array
    firsts: Array
    ends: Array
    nodes: Array

    def take(self, rows: Array) -> "Matches":
        return Matches(self.order, *(column[rows] for column in self[1:]))


class Trie:
    def __init__(self, words: Sequence[Array], children: Sequence[Array]) -> None:
        """Both lists start at order 1. children[k] has the offsets into words[k] of each node of the order below."""
        self.words = list(map(read_only, words))
        self.children = list(map(read_only, children))

    @property
    def order(self) -> int:
        return len(self.words)

    def size(self, order: int) -> int:
        return len(self.words[order - 1])

    def walk(self, stream: Array, order: int, *, childless: bool = False) -> Iterator[Matches]:
        """From order 1 up, the tokens whose history of that length has followers, or with `childless` is known."""
        count = len(stream)
        root, positions = np.zeros(count, np.int64), np.arange(count)
        matches = Matches(1, positions, root, root, root + self.size(1), stream.astype(np.int64))
        yield matches
        for k in range(2, order + 1):
            found = np.empty((5, len(matches.nodes)), np.int64)
            count = _follow(matches.positions, matches.nodes, stream, self.children[k - 1], childless, found)
            positions, histories, firsts, ends, wanted = found[:, :count]
            matches = Matches(k, positions, histories, firsts, ends, self.search(k, firsts, ends, wanted))
            yield matches

    def search(self, order: int, firsts: Array, ends: Array, wanted: Array) -> Array:
        """The node of each wanted word within its range, or UNSEEN."""
        nodes = np.empty(len(wanted), np.int64)
        _search(self.words[order - 1], firsts, ends, wanted, nodes, np.empty((2, _BATCH + 1), np.int64))
        return nodes

    def ranges(self, order: int, histories: Array) -> tuple[Array, Array]:
        """Where the n-grams of this order lie that extend each history."""
        children = self.children[order - 1]
        return children[histories].astype(np.int64), children.take(histories + 1, mode="clip").astype(np.int64)

    def find(self, grams: Array) -> Array:
        """The node of each column of word ids, or UNSEEN."""
        nodes = grams[0].astype(np.int64)
        for k in range(2, len(grams) + 1):
            firsts, ends = self.ranges(k, np.maximum(nodes, 0))
            nodes = self.search(k, firsts, np.where(nodes == UNSEEN, firsts, ends), grams[k - 1].astype(np.int64))
        return nodes

    def parents(self, order: int, nodes: Array) -> Array:
        """The history of each of some nodes in ascending order."""
        children = self.children[order - 1]
        if not len(nodes):
            return nodes
        first, last = np.searchsorted(children, nodes[[0, -1]].astype(np.uint32), "right") - 1
        if nodes[-1] - nodes[0] > 8 * len(nodes):
            return np.searchsorted(children, nodes.astype(np.uint32), "right") - 1
        lengths = np.diff(children[first : last + 2].clip(nodes[0], nodes[-1] + 1))
        return np.repeat(np.arange(first, last + 1), lengths)[nodes - nodes[0]]

    def spell(self, order: int, nodes: Array) -> Array:
        """The word ids of some nodes in ascending order, a column for each."""
        grams = np.empty((order, len(nodes)), np.int32)
        for k in range(order, 0, -1):
            grams[k - 1], nodes = self.words[k - 1][nodes], self.parents(k, nodes)
        return grams

    def pack(self) -> Stored:
        arrays = {f"words{k}": words for k, words in enumerate(self.words, 1)}
        return Stored({"order": self.order}, arrays | {f"children{k}": c for k, c in enumerate(self.children, 1)})

    @classmethod
    def unpack(cls, stored: Stored) -> "Trie":
        unigrams = stored.array("words1", np.int32, [None])
        if stored.scans:
            stored.require(np.array_equal(unigrams, np.arange(len(unigrams))), "words1", "is not the ids in order")
        words, children, histories = [], [], 1
        for k in range(1, stored.number("order", int, 1) + 1):
            words.append(stored.indices(f"words{k}", np.int32, [None], below=len(unigrams)))
            children.append(stored.offsets(f"children{k}", np.uint32, rows=histories, end=len(words[-1])))
            histories = len(words[-1])
        return cls(words, children)


def require_suffixes(are_found: Array) -> None:
    """With an n-gram, counting finds the one without its first word. Checking all of them would slow every load."""
    if not are_found.all():
        cause = "the parts of this model do not agree (it has an n-gram, but not that without the first word)"
        raise WorkingsError(cause, "Get the file again from its source, or train the model again.")


@kernel
def _follow(positions: Array, nodes: Array, stream: Array, children: Array, childless: bool, found: Array) -> int:
    """Each n-gram that was found and has children is the history of the token after it."""
    positions_out, histories, firsts, ends, wanted = found[0], found[1], found[2], found[3], found[4]
    count = 0
    for i in range(len(nodes)):
        positions_out[unsigned(count)], histories[unsigned(count)] = positions[i] + 1, nodes[i]
        count += (nodes[i] != UNSEEN) & (positions[i] + 1 < len(stream))
    for i in range(count):
        prefetch(children, histories[unsigned(min(i + AHEAD, count - 1))])
        firsts[i], ends[i] = children[unsigned(histories[i])], children[unsigned(histories[i] + 1)]
    kept = 0
    for i in range(count):
        at, position, first, end = unsigned(kept), positions_out[i], firsts[i], ends[i]
        positions_out[at], histories[at], firsts[at], ends[at] = position, histories[i], first, end
        wanted[at] = stream[unsigned(position)]
        kept += (first < end) | childless
    return kept


@kernel
def _search(words: Array, firsts: Array, ends: Array, wanted: Array, nodes: Array, space: Array) -> None:
    """Many binary searches, a step of each in turn: their loads overlap, and no branch depends on what is loaded."""
    running, lengths = space[0], space[1]
    for batch in range(0, len(wanted), _BATCH):
        stop, count = min(batch + _BATCH, len(wanted)), 0
        for i in range(batch, stop):
            # Word w has at most w before it, and frequent words have low ids.
            length = min(ends[i] - firsts[i], wanted[i] + 1)
            nodes[i], running[unsigned(count)], lengths[unsigned(count)] = firsts[i], i, length
            count += length > _SCANNED
        while count:
            still = 0
            for k in range(count):
                ahead = unsigned(min(k + AHEAD, count - 1))
                prefetch(words, nodes[unsigned(running[ahead])] + (lengths[ahead] >> 1))
                query, half = unsigned(running[k]), lengths[k] >> 1
                nodes[query] += half * (words[unsigned(nodes[query] + half)] <= wanted[query])
                lengths[k] -= half
            for k in range(count):
                length = lengths[k]
                running[unsigned(still)], lengths[unsigned(still)] = running[k], length
                still += length > _SCANNED
            count = still
        for i in range(batch, stop):
            ahead = unsigned(min(i + AHEAD // 2, stop - 1))
            prefetch(words, nodes[ahead])
            prefetch(words, nodes[ahead] + _SCANNED - 1)
            nodes[i] = _scan(words, nodes[i], ends[i], wanted[i])


@kernel
def _scan(words: Array, first: int, end: int, word: int) -> int:
    """The last steps of a search. A loop of fixed length compiles to one comparison."""
    places = np.int32(0)
    if first + _SCANNED <= len(words):
        for j in range(_SCANNED):
            places |= np.int32(words[unsigned(first + j)] == np.int32(word)) << j
    else:
        for j in range(end - first):
            places |= np.int32(words[first + j] == word) << j
    node = first + trailing_zeros(signed(places))
    return node if node < min(end, first + _SCANNED) else UNSEEN
