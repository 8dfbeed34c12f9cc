"""From a chunk of documents to its spellings, under numbers of its own.

A spelling is known by a *key*: a tag of four bytes, and then what is written. The tag is a token's id, or the length
of a word, which is the last of the spelling. A token that is written in its usual way is numbered by its id.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import PADDING, Array, Ragged, offsets_of, padded
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, signed, unsigned
from workings.documents.chunk import Chunk
from workings.index.aligning import Aligner
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import Units
from workings.tokenizer.model import Tokenizer
from workings.words.cache import CachedEncoder
from workings.words.pieces import Pieces
from workings.words.splitting import Words

TAG_BYTES = 4
BOUNDARY_TAG = -1
_KEYED = -1


class Spelled(NamedTuple):
    """Documents as numbers. Those past the usual spellings count the `keys`, in the order of their appearance."""

    numbers: Array
    keys: Ragged
    lengths: Array  # of each document, with its boundaries


class _Cut(NamedTuple):
    """A chunk's lines that have tokens. Offsets count in the chunk's text."""

    tags: Array
    ends: Array
    firsts: Array  # each line's first token, and then the number of tokens
    starts: Array  # where each line's first spelling starts
    stops: Array  # where its BOUNDARY ends


class Spelling:
    """A function of one chunk. Many threads may call it at once."""

    def __init__(self, units: Units) -> None:
        self.units = units
        self._aligner = Aligner(units) if isinstance(units, Tokenizer) else None
        self.usual = self._aligner.usual if self._aligner else Ragged.of_bytes([])
        self._kept = CachedEncoder(self._keep)

    def __reduce__(self) -> tuple[type, tuple[Units]]:
        return Spelling, (self.units,)

    def __call__(self, chunk: Chunk) -> Spelled:
        cut, lengths = self._cut(chunk)
        numbers = np.empty(lengths.sum(), np.int32)
        keys = Ragged(
            np.empty(len(chunk.text) + TAG_BYTES * len(numbers) + PADDING, np.uint8),
            np.empty(len(numbers) + 1, np.int64),
        )
        count = _spell(padded(chunk.text), cut, self.usual, numbers, keys)
        table = WordTable()
        own = table.add(Spans.of_rows(Ragged(keys.values, keys.offsets[: count + 1])))
        numbers[numbers == _KEYED] = own + self.usual.size
        return Spelled(numbers.astype(number_dtype(self.usual.size + table.size)), table.words(), lengths)

    def _cut(self, chunk: Chunk) -> tuple[_Cut, Array]:
        """The lines are split as a language model's are. Also gives the length of each document."""
        all_lines = Chunk.of_lines(chunk.text)
        filled = all_lines.filled()
        lines, starts = all_lines.select(filled), all_lines.offsets[:-1][filled]
        tags, ends = self._tokens(lines)
        counts = tags.lengths
        if not filled.all():
            ends = ends + np.repeat(starts - lines.offsets[:-1], counts).astype(np.uint32)
        starts, firsts = starts[counts > 0], offsets_of(counts[counts > 0])
        rows = np.searchsorted(starts, chunk.offsets)
        has_tokens = rows[:-1] < rows[1:]
        stops = np.roll(starts, -1)
        stops[rows[1:][has_tokens] - 1] = chunk.offsets[1:][has_tokens] - 1
        starts[rows[:-1][has_tokens]] = chunk.offsets[:-1][has_tokens]
        return _Cut(tags.values, ends, firsts, starts, stops), np.diff(firsts[rows] + rows)

    def _tokens(self, lines: Chunk) -> tuple[Ragged, Array]:
        """Each line's tags, and where each of its tokens ends."""
        if isinstance(self.units, Words):
            spans, offsets = self.units._cut(lines)
            kept = self._kept(Pieces(spans, np.arange(len(spans.starts) + 1)))
            is_kept = kept.lengths > 0
            return Ragged(kept.values, kept.offsets[offsets]), spans.ends[is_kept].astype(np.uint32, copy=False)
        assert self._aligner
        tokens = self.units._encode_chunk(lines)
        return tokens, self._aligner.ends(lines, tokens)

    def _keep(self, words: Ragged) -> Ragged:
        """Each word's length, but nothing for a stop word."""
        assert isinstance(self.units, Words)
        is_kept = self.units._forms(words).lengths > 0
        return Ragged(words.lengths[is_kept].astype(np.int32), offsets_of(is_kept))


def number_dtype(count: int) -> type[np.unsignedinteger]:
    return np.uint16 if count <= 1 << 16 else np.uint32


@kernel
def _is_usual(text: Array, start: int, end: int, tag: int, usual: Ragged) -> bool:
    """Whether this is how the token is most often written. Words have no such spelling."""
    if len(usual.offsets) == 1:
        return False
    at = usual.offsets[unsigned(tag)]
    if usual.offsets[unsigned(tag + 1)] - at != end - start or start == end:
        return False
    while end - start > 8:
        if eight_bytes(text, start) != eight_bytes(usual.values, at):
            return False
        start += 8
        at += 8
    return unsigned(eight_bytes(text, start) ^ eight_bytes(usual.values, at)) << unsigned(64 - 8 * (end - start)) == 0


@kernel
def _add_key(text: Array, start: int, end: int, tag: int, keys: Ragged, count: int) -> None:
    """Write the key that follows so many others."""
    at = keys.offsets[unsigned(count)]
    for byte in range(TAG_BYTES):
        keys.values[unsigned(at + byte)] = tag >> 8 * byte & 0xFF
    for i in range(end - start):
        keys.values[unsigned(at + TAG_BYTES + i)] = text[unsigned(start + i)]
    keys.offsets[unsigned(count + 1)] = at + TAG_BYTES + end - start


@kernel
def _spell(text: Array, cut: _Cut, usual: Ragged, numbers: Array, keys: Ragged) -> int:
    """Number the usual spellings, and write a key for each other one. Returns how many keys those are."""
    count = 0
    keys.offsets[0] = 0
    for row in range(len(cut.starts)):
        start = cut.starts[row]
        for i in range(cut.firsts[row], cut.firsts[row + 1]):
            tag = signed(cut.tags[unsigned(i)])
            end = signed(cut.ends[unsigned(i)])
            if _is_usual(text, start, end, tag, usual):
                numbers[unsigned(i + row)] = tag
            else:
                numbers[unsigned(i + row)] = _KEYED
                _add_key(text, start, end, tag, keys, count)
                count += 1
            start = end
        numbers[cut.firsts[row + 1] + row] = _KEYED
        _add_key(text, start, cut.stops[row], BOUNDARY_TAG, keys, count)
        count += 1
    return count
