"""Applying a Unigram model: of all ways to cut a word into tokens, take the one with the highest total score.

That is Viterbi's algorithm on a lattice, whose edges are the tokens that occur in the word:

    best(end) = max over tokens word[start:end] of best(start) + ln P(token)
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, read_only
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.documents.chunk import as_bytes
from workings.structures.bytetrie import NO_NODE, NO_VALUE, ByteTrie, child
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Segment
from workings.words.characters import code_point

UNKNOWN_PENALTY = 10


class _Vocabulary(NamedTuple):
    trie: ByteTrie
    scores: Array  # by id. One more, the last, is an unknown character's.
    unknown: int
    byte_ids: Array  # the tokens that stand in for an unknown character's bytes; negative if there are none


class _Lattice(NamedTuple):
    """By byte: the best score of a path to it, and the start and token of that path's last edge."""

    best: Array
    starts: Array
    ids: Array
    edges: Array  # rows (start, end, id) for a working, as many as there is room for


class Edge(NamedTuple):
    """A token that fits from one byte of a word to another. An unknown character has no id."""

    start: int
    end: int
    id: int | None
    score: np.floating


class Search(NamedTuple):
    """The edges that were tried; and by byte, the best score of a path to it and the start of that path's last edge."""

    edges: list[Edge]
    best: Array
    starts: Array


class Unigram:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        # SentencePiece adds scores in single precision and `tokenizers` in double, which decides near ties.
        model = description.model
        scores = description.scores.astype(np.float32 if model.get("single_precision") else np.float64)
        byte_ids = description.fallback_ids
        if byte_ids[0] >= 0:  # a vocabulary can have tokens for only some of the bytes
            byte_ids = np.where(byte_ids < 0, np.int32(model["unk_id"]), byte_ids)
        self._vocabulary = _Vocabulary(
            trie=ByteTrie.of(list(map(as_bytes, pieces))),
            scores=np.append(scores, scores.min() - UNKNOWN_PENALTY),
            unknown=model["unk_id"],
            byte_ids=read_only(byte_ids),
        )

    def encode_words(self, words: Ragged) -> Ragged:
        ids, _, _ = self._decode(words)
        return ids

    def bind(self, words: Ragged, ids: Ragged) -> Callable[[int], object]:
        size = len(words.values)
        return _decode.bind(words, self._vocabulary, self._lattice(size), ids, np.empty(size, np.int64))

    def segment(self, word: bytes) -> list[Segment]:
        ids, ends, _ = self._decode(Ragged.of_bytes([word]))
        return list(map(Segment, ids.values.tolist(), [0, *ends.tolist()], ends.tolist()))

    def search(self, word: bytes) -> Search:
        words, scores, room = Ragged.of_bytes([word]), self._vocabulary.scores, 4 * len(word) + 1
        while (lattice := self._decode(words, edges_kept=room)[2]).edges[-1].any():
            room *= 4
        rows = (row for row in lattice.edges.tolist() if any(row))
        edges = [Edge(start, end, None if id == len(scores) - 1 else id, scores[id]) for start, end, id in rows]
        return Search(edges, lattice.best, lattice.starts)

    def _decode(self, words: Ragged, edges_kept: int = 0) -> tuple[Ragged, Array, _Lattice]:
        """The ids, and for the last word the end of each, and its lattice."""
        ids = Ragged(np.empty(words.offsets[-1], np.int32), np.zeros_like(words.offsets))
        size = words.lengths.max(initial=0) + 1
        lattice, ends = self._lattice(size, edges_kept), np.empty(size, np.int64)
        _decode(words, self._vocabulary, lattice, ids, ends, words.size)
        return Ragged(ids.values[: ids.offsets[-1]], ids.offsets), ends, lattice

    def _lattice(self, size: int, edges_kept: int = 0) -> _Lattice:
        return _Lattice(
            best=np.zeros(size, self._vocabulary.scores.dtype),
            starts=np.empty(size, np.int32),
            ids=np.empty(size, np.int32),
            edges=np.zeros((edges_kept, 3), np.int64),
        )


@kernel
def _decode(
    words: Ragged, vocabulary: _Vocabulary, lattice: _Lattice, ids: Ragged, ends: Array, word_count: int
) -> None:
    """Fill `ids` with the best path of each word."""
    for number in range(word_count):
        word = words.values[words.offsets[number] :]
        length = words.offsets[number + 1] - words.offsets[number]
        path = ids.values[ids.offsets[number] :]
        _viterbi(word, length, vocabulary, lattice)
        count = _follow_backpointers(word, length, vocabulary, lattice, path, ends)
        _reverse(path, count)
        _reverse(ends, count)
        ids.offsets[number + 1] = ids.offsets[number] + count


@kernel
def _relax(lattice: _Lattice, start: int, end: int, id: int, scores: Array, edges: int) -> int:
    """Try one more edge, and return their number. Of equal paths, the one whose last token starts first stays."""
    score = lattice.best[unsigned(start)] + scores[unsigned(id)]
    at = unsigned(end)
    if score > lattice.best[at] or lattice.best[at] == -np.inf:  # a sum of very low scores can overflow
        lattice.best[at] = score
        lattice.starts[at] = start
        lattice.ids[at] = id
    if edges < len(lattice.edges):
        lattice.edges[edges, 0] = start
        lattice.edges[edges, 1] = end
        lattice.edges[edges, 2] = id
    return edges + 1


@kernel
def _viterbi(word: Array, length: int, vocabulary: _Vocabulary, lattice: _Lattice) -> None:
    """Fill the lattice from left to right. A character that is no token by itself gets an unknown's edge."""
    trie = vocabulary.trie
    scores = vocabulary.scores
    for at in range(1, length + 1):
        lattice.best[at] = -np.inf
    start = edges = 0
    while start < length:
        _, next_character = code_point(word, start)
        is_known = False
        node = 0
        for at in range(start, length):
            node = child(trie, node, word[unsigned(at)])
            if node == NO_NODE:
                break
            if trie.values[unsigned(node)] != NO_VALUE:
                edges = _relax(lattice, start, at + 1, trie.values[unsigned(node)], scores, edges)
                is_known |= at + 1 == next_character
        if not is_known:
            edges = _relax(lattice, start, next_character, len(scores) - 1, scores, edges)
        start = next_character


@kernel
def _follow_backpointers(
    word: Array, length: int, vocabulary: _Vocabulary, lattice: _Lattice, ids: Array, ends: Array
) -> int:
    """Write the best path's tokens and their ends, the last first. Returns how many.

    A run of unknown characters becomes its bytes if there are tokens for bytes, and one unknown token if not.
    """
    at = length
    count = 0
    before_unknown = False
    while at:
        start = lattice.starts[at]
        id = lattice.ids[at]
        is_unknown = id == len(vocabulary.scores) - 1 or id == vocabulary.unknown
        if is_unknown and vocabulary.byte_ids[0] >= 0:
            for end in range(at, start, -1):
                ids[count] = vocabulary.byte_ids[word[end - 1]]
                ends[count] = end
                count += 1
        elif not (is_unknown and before_unknown):
            ids[count] = vocabulary.unknown if is_unknown else id
            ends[count] = at
            count += 1
        at = start
        before_unknown = is_unknown
    return count


@kernel
def _reverse(values: Array, count: int) -> None:
    """Reverse the first `count` values."""
    for i in range(count // 2):
        j = count - 1 - i
        values[i], values[j] = values[j], values[i]
