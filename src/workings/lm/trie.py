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
from workings.core.machine import AHEAD, LANES, places_of, prefetch, signed, trailing_zeros, unsigned
from workings.core.stored import Stored
from workings.lm.settings import MAX_ORDER
from workings.tokenizer.lexicon import BOUNDARY

UNSEEN = -1
_BATCH = 4096
SCANNED = LANES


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


class _Queries(NamedTuple):
    """The columns of `Matches` before the search, with the word that is wanted among each history's children."""

    positions: Array
    histories: Array
    firsts: Array
    ends: Array
    wanted: Array


class _Searches(NamedTuple):
    """The binary searches under way. That of query q has come down to so many words from nodes[q] on."""

    queries: Array
    lengths: Array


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

    def up_to(self, order: int) -> "Trie":
        return Trie(self.words[:order], self.children[:order])

    def walk(self, stream: Array, order: int, *, childless: bool = False, bos: bool = True) -> Iterator[Matches]:
        """From order 1 up, the tokens whose history of that length has followers, or with `childless` is known.

        Without `bos`, no history begins with `<s>`.
        """
        count = len(stream)
        root, positions = np.zeros(count, np.int64), np.arange(count)
        matches = Matches(1, positions, root, root, root + self.size(1), stream.astype(np.int64))
        yield matches
        if not bos:
            matches = matches._replace(nodes=np.where(stream == BOUNDARY, UNSEEN, matches.nodes))
        for k in range(2, order + 1):
            found = _Queries(*np.empty((5, len(matches.nodes)), np.int64))
            count = _follow(matches.positions, matches.nodes, stream, self.children[k - 1], childless, found)
            positions, histories, firsts, ends, wanted = (column[:count] for column in found)
            matches = Matches(k, positions, histories, firsts, ends, self.search(k, firsts, ends, wanted))
            yield matches

    def search(self, order: int, firsts: Array, ends: Array, wanted: Array) -> Array:
        """The node of each wanted word within its range, or UNSEEN."""
        nodes = np.empty(len(wanted), np.int64)
        running = _Searches(*np.empty((2, _BATCH + 1), np.int64))
        _search(self.words[order - 1], firsts, ends, wanted, nodes, running)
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
        for k in range(1, stored.number("order", int, 1, MAX_ORDER) + 1):
            words.append(stored.indices(f"words{k}", np.int32, [None], below=len(unigrams)))
            children.append(stored.offsets(f"children{k}", np.uint32, rows=histories, end=len(words[-1])))
            histories = len(words[-1])
        return cls(words, children)


def require_suffixes(are_found: Array) -> None:
    """With an n-gram, counting finds the one without its first word. Checking all of them would slow every load."""
    if not are_found.all():
        raise missing_suffix()


def missing_suffix() -> WorkingsError:
    cause = "the parts of this model do not agree (it has an n-gram, but not that without the first word)"
    return WorkingsError(cause, "Get the file again from its source, or train the model again.")


@kernel
def _follow(positions: Array, nodes: Array, stream: Array, children: Array, childless: bool, found: _Queries) -> int:
    """Each n-gram that was found and has children is the history of the token after it. Returns how many are.

    Every row is written, and only the count says whether it stays, so that no branch depends on the text.
    """
    count = 0
    for i in range(len(nodes)):
        found.positions[unsigned(count)] = positions[i] + 1
        found.histories[unsigned(count)] = nodes[i]
        count += (nodes[i] != UNSEEN) & (positions[i] + 1 < len(stream))
    for i in range(count):
        prefetch(children, found.histories[unsigned(min(i + AHEAD, count - 1))])
        history = found.histories[i]
        found.firsts[i] = children[unsigned(history)]
        found.ends[i] = children[unsigned(history + 1)]
    kept = 0
    for i in range(count):
        position = found.positions[i]
        first = found.firsts[i]
        end = found.ends[i]
        at = unsigned(kept)
        found.positions[at] = position
        found.histories[at] = found.histories[i]
        found.firsts[at] = first
        found.ends[at] = end
        found.wanted[at] = stream[unsigned(position)]
        kept += (first < end) | childless
    return kept


@kernel
def _search(words: Array, firsts: Array, ends: Array, wanted: Array, nodes: Array, running: _Searches) -> None:
    """Many binary searches, a step of each in turn: their loads overlap, and no branch depends on what is loaded."""
    for batch in range(0, len(wanted), _BATCH):
        stop = min(batch + _BATCH, len(wanted))
        count = 0
        for i in range(batch, stop):
            # Word w has at most w before it, and frequent words have low ids.
            length = min(ends[i] - firsts[i], wanted[i] + 1)
            nodes[i] = firsts[i]
            running.queries[unsigned(count)] = i
            running.lengths[unsigned(count)] = length
            count += length > SCANNED
        while count:
            _halve(words, wanted, nodes, running, count)
            count = _drop_short(running, count)
        for i in range(batch, stop):
            ahead = unsigned(min(i + AHEAD // 2, stop - 1))
            prefetch(words, nodes[ahead])
            prefetch(words, nodes[ahead] + SCANNED - 1)
            nodes[i] = scan(words, nodes[i], ends[i], wanted[i], 0)


@kernel
def search_one(words: Array, first: int, end: int, word: int) -> int:
    """The node of a word within its range, or UNSEEN."""
    length = min(end - first, word + 1)
    while length > SCANNED:
        half = length >> 1
        first += half * (words[unsigned(first + half)] <= word)
        length -= half
    return scan(words, first, end, word, 0)


@kernel
def _halve(words: Array, wanted: Array, nodes: Array, running: _Searches, count: int) -> None:
    """One step of each search: keep the half of its range in which the word must be."""
    for k in range(count):
        ahead = unsigned(min(k + AHEAD, count - 1))
        prefetch(words, nodes[unsigned(running.queries[ahead])] + (running.lengths[ahead] >> 1))
        query = unsigned(running.queries[k])
        half = running.lengths[k] >> 1
        nodes[query] += half * (words[unsigned(nodes[query] + half)] <= wanted[query])
        running.lengths[k] -= half


@kernel
def _drop_short(running: _Searches, count: int) -> int:
    """Drop the searches whose range is short enough to scan. Returns how many are left."""
    kept = 0
    for k in range(count):
        length = running.lengths[k]
        running.queries[unsigned(kept)] = running.queries[k]
        running.lengths[unsigned(kept)] = length
        kept += length > SCANNED
    return kept


@kernel
def scan(words: Array, first: int, end: int, word: int, back: int) -> int:
    """The last steps of a search, as one comparison. Reading from `back` words earlier may spare a cache line."""
    if back <= first and first + SCANNED <= len(words):
        places = places_of(words, first - back, word) >> back
    else:
        places = 0
        for j in range(min(end - first, SCANNED)):
            places |= signed(words[first + j] == word) << j
    node = first + trailing_zeros(places)
    return node if node < min(end, first + SCANNED) else UNSEEN
