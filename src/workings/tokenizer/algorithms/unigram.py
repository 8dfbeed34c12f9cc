"""Applying a Unigram model: of all ways to cut a word into tokens, take the one with the highest total score."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, read_only
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.documents.chunk import as_bytes
from workings.explain.steps import Formula, Step, Table
from workings.structures.bytetrie import NO_NODE, NO_VALUE, ByteTrie, child
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Namer, Segment
from workings.words.characters import code_point
from workings.words.splitting import character_offsets

_UNKNOWN_PENALTY = 10
_MOST_EDGES_SHOWN = 400


class _Lattice(NamedTuple):
    """By byte: the best score of a path to it, and the start and token of that path's last edge."""

    best: Array
    starts: Array
    ids: Array


class Unigram:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        # SentencePiece adds scores in single precision and `tokenizers` in double, which decides near ties.
        model = description.model
        scores = description.scores.astype(np.float32 if model.get("single_precision") else np.float64)
        self._trie = ByteTrie.of(list(map(as_bytes, pieces)))
        self._unknown = model["unk_id"]
        fallback = description.fallback_ids
        if fallback[0] >= 0:  # a vocabulary can have tokens for only some of the bytes
            fallback = np.where(fallback < 0, np.int32(self._unknown), fallback)
        self._fallback = read_only(fallback)
        lowest = scores.min()
        self._scores = np.append(scores, lowest - _UNKNOWN_PENALTY)  # the last is an unknown character's

    def encode_words(self, words: Ragged) -> Ragged:
        return self._decode(words, np.zeros((0, 3), np.int64))[0]

    def segment(self, word: bytes) -> list[Segment]:
        ids, ends, _ = self._decode(Ragged.of_bytes([word]), np.zeros((0, 3), np.int64))
        return list(map(Segment, ids.values.tolist(), [0, *ends.tolist()], ends.tolist()))

    def explain(self, word: bytes, name: Namer) -> list[Step]:
        edges = np.zeros((_MOST_EDGES_SHOWN, 3), np.int64)
        unknown = len(self._scores) - 1
        _, _, lattice = self._decode(Ragged.of_bytes([word]), edges)
        path, at = [], len(word)
        while at:
            path.append((lattice.starts[at], at, lattice.ids[at]))
            at = lattice.starts[at]
        shown = sorted(map(tuple, edges[edges[:, 1] > 0].tolist()), key=lambda edge: (edge[1], edge[0]))
        character_at = character_offsets(np.frombuffer(word + b" ", np.uint8), np.arange(len(word) + 1))
        rows = [
            (character_at[start], character_at[end], "(unknown)" if id == unknown else name(id), self._scores[id],
             lattice.best[start] + self._scores[id], "yes" * int(lattice.starts[end] == start))
            for start, end, id in shown
        ]  # fmt: skip
        marked = [(row, 2) for row, edge in enumerate(shown) if edge in path]
        scores = [self._scores[id] for *_, id in reversed(path)]
        caption = "The lattice: every token that fits"
        if len(shown) == len(edges):
            caption += " (the first of them)"
        return [
            Formula("ln P(best path)", " + ".join(["{}"] * len(scores)), scores, lattice.best[len(word)]),
            Table(caption, ("from", "to", "token", "ln P", "path so far", "best to here"), rows, marked),
        ]

    def _decode(self, words: Ragged, edges: Array) -> tuple[Ragged, Array, _Lattice]:
        """The ids, and for the last word the end of each, and its lattice."""
        ids = Ragged(np.empty(words.offsets[-1], np.int32), np.zeros_like(words.offsets))
        size = words.lengths.max(initial=0) + 1
        lattice = _Lattice(np.zeros(size, self._scores.dtype), np.empty(size, np.int32), np.empty(size, np.int32))
        ends = np.empty(size, np.int64)
        _decode(words, self._trie, self._scores, self._unknown, self._fallback, lattice, ids, ends, edges)
        return Ragged(ids.values[: ids.offsets[-1]], ids.offsets), ends, lattice


@kernel
def _relax(lattice: _Lattice, start: int, end: int, id: int, scores: Array, edges: Array, count: int) -> int:
    """Of equal paths, the one whose last token starts first stays."""
    score, at = lattice.best[unsigned(start)] + scores[unsigned(id)], unsigned(end)
    if score > lattice.best[at] or lattice.best[at] == -np.inf:  # a sum of very low scores can overflow
        lattice.best[at], lattice.starts[at], lattice.ids[at] = score, start, id
    if count < len(edges):
        edges[count, 0], edges[count, 1], edges[count, 2] = start, end, id
    return count + 1


@kernel
def _fill(word: Array, length: int, trie: ByteTrie, scores: Array, lattice: _Lattice, edges: Array) -> None:
    for at in range(1, length + 1):
        lattice.best[at] = -np.inf
    start = count = 0
    while start < length:
        node, after, is_known = 0, code_point(word, start)[1], False
        for at in range(start, length):
            node = child(trie, node, word[unsigned(at)])
            if node == NO_NODE:
                break
            if trie.values[unsigned(node)] != NO_VALUE:
                count = _relax(lattice, start, at + 1, trie.values[unsigned(node)], scores, edges, count)
                is_known |= at + 1 == after
        if not is_known:
            count = _relax(lattice, start, after, len(scores) - 1, scores, edges, count)
        start = after


@kernel
def _decode(
    words: Ragged,
    trie: ByteTrie,
    scores: Array,
    unknown: int,
    fallback: Array,
    lattice: _Lattice,
    ids: Ragged,
    ends: Array,
    edges: Array,
) -> None:
    """A run of unknown characters becomes its bytes if there are tokens for bytes, and one unknown token if not."""
    for number in range(len(words.offsets) - 1):
        word, at = words.values[words.offsets[number] :], words.offsets[number + 1] - words.offsets[number]
        _fill(word, at, trie, scores, lattice, edges)
        out, count, before_unknown = ids.values[ids.offsets[number] :], 0, False
        while at:
            start, id = lattice.starts[at], lattice.ids[at]
            is_unknown = id == len(scores) - 1 or id == unknown
            if is_unknown and fallback[0] >= 0:
                for end in range(at, start, -1):
                    out[count], ends[count], count = fallback[word[end - 1]], end, count + 1
            elif not (is_unknown and before_unknown):
                out[count], ends[count], count = unknown if is_unknown else id, at, count + 1
            at, before_unknown = start, is_unknown
        for i in range(count // 2):
            j = count - 1 - i
            out[i], out[j], ends[i], ends[j] = out[j], out[i], ends[j], ends[i]
        ids.offsets[number + 1] = ids.offsets[number] + count
