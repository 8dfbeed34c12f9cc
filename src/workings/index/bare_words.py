"""Text as overlap compares it: words without their case, punctuation, spacing or line breaks.

A copy seldom keeps those, and subwords change with them. So an index's text is split again, whatever its own tokens
are, and those words get a suffix array of their own.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.progress import progress
from workings.core.spill import Spool, blocks, scratch
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.index.algorithms.induced_sorting import suffix_array
from workings.index.contents import Contents
from workings.index.full_text import document_chunks, line_breaks
from workings.index.shard import Shard
from workings.index.sources import Origin
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, with_boundaries
from workings.words.cache import CachedEncoder
from workings.words.splitting import Words

# Lengths are in quarters of a word, as scripts without spaces are split into characters, which are less than a word.
WORD = 4
_SHORTER_THAN_WORDS = ((regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"), 2), (regex.compile(r"\p{lb=SA}"), 1))
_SHARD_WORDS = 1 << 26
_SPLITTER = Words(casefold=True, normalize="nfkc")
_JOINERS_AS_SPACES = bytes.maketrans(b"-_", b"  ")
_SIGNS = regex.compile(r"[^\p{L}\p{N}\p{M}]+|^\p{M}+$")
_LEFT_OUT = -1


class BareWords(NamedTuple):
    """Some documents' words. `kept` has the place of each among the `spans`, which include punctuation."""

    ids: Ragged
    lengths: Array  # the sums of the words' lengths, up to each and to the end
    spans: Spans
    kept: Array

    def length(self, starts: Array, ends: Array) -> Array:
        return self.lengths[ends] - self.lengths[starts]


class BareIndex:
    """The words of an index's documents, with a BOUNDARY around each document, in sorted shards."""

    def __init__(self, contents: Contents) -> None:
        self._table = WordTable()
        self._encoder = CachedEncoder(self._look_up)
        self.shards: list[Shard] = []
        self.most_tokens_a_word = 1
        self._sources = contents.sources
        sizes: list[Array] = []
        breaks: list[Array] = []
        start = 0
        for stream in _shard_streams(self._documents(contents, sizes, breaks)):
            self.shards.append(_sorted(stream, start, FIRST_ENTRY + self._table.size))
            start += len(stream) - 1
        self._cover_all_words()
        self.starts = 1 + offsets_of(np.concatenate(sizes) + 1)  # of each document, and one past the end
        self._breaks = np.concatenate(breaks)  # where each of the sources' breaks lies here

    def words(self, chunk: Chunk) -> BareWords:
        return _bare_words(chunk, self._encoder)

    def origins(self, positions: Array) -> Iterator[Origin]:
        """Each with the line on which it stands."""
        documents = np.searchsorted(self.starts, positions, "right") - 1
        if not len(self._breaks):
            return map(self._sources.origin, documents.tolist())
        passed = np.searchsorted(self._breaks, positions, "right")
        lines = np.where(passed > 0, self._sources.break_positions[passed - 1], 0)
        return map(self._sources.origin_at, np.maximum(lines, self._sources.starts[documents]).tolist())

    def _look_up(self, words: Ragged) -> Ragged:
        return _codes(words, self._table.find)

    def _documents(self, contents: Contents, sizes: list[Array], breaks: list[Array]) -> Iterator[Ragged]:
        """It adds their sizes and breaks to the two lists."""
        first, position = 0, 1
        encoder = CachedEncoder(lambda words: _codes(words, self._table.add))
        with progress("Reading the index", contents.sources.size) as advance:
            for chunk in document_chunks(contents):
                words = _bare_words(chunk, encoder)
                sizes.append(words.ids.lengths)
                rows, places = line_breaks(contents, first, first + chunk.size)
                breaks.append(position + rows + np.searchsorted(words.spans.starts[words.kept], places))
                first += chunk.size
                position += chunk.size + len(words.kept)
                if words.lengths[-1] < WORD * len(words.kept):
                    self.most_tokens_a_word = WORD
                advance(chunk.size)
                yield words.ids

    def _cover_all_words(self) -> None:
        """A shard gets an empty bucket for each word that only later ones have."""
        size = len(self.shards[-1].buckets)
        for number, shard in enumerate(self.shards):
            self.shards[number] = shard._replace(buckets=np.pad(shard.buckets, (0, size - len(shard.buckets)), "edge"))


def _bare_words(chunk: Chunk, encoder: CachedEncoder) -> BareWords:
    pieces = _SPLITTER._cut(Chunk(chunk.text.translate(_JOINERS_AS_SPACES), chunk.offsets))
    codes = encoder(pieces).values
    kept = np.flatnonzero(codes != _LEFT_OUT)
    codes = codes[kept]
    ids = Ragged(codes >> 2, np.searchsorted(kept, pieces.offsets))
    return BareWords(ids, offsets_of((codes & 3) + 1), pieces.spans, kept)


def _codes(words: Ragged, number: Callable[[Spans], Array]) -> Ragged:
    """For each distinct word, its id with its length in the two lowest bits."""
    forms = _SPLITTER._forms(words).to_bytes()
    lengths = np.full(words.size, WORD)
    for place, form in enumerate(forms):
        if not form.isalnum():  # which only ASCII can be
            bare = _SIGNS.sub("", _folded(as_text(form)))
            forms[place] = as_bytes(bare)
            lengths[place] = next((length for script, length in _SHORTER_THAN_WORDS if script.match(bare)), WORD)
    rows = Ragged.of_bytes(forms)
    codes = (number(Spans.of_rows(rows)) + FIRST_ENTRY) << 2 | (lengths - 1)
    return Ragged(np.where(rows.lengths > 0, codes, _LEFT_OUT).astype(np.int32), np.arange(words.size + 1))


def _folded(word: str) -> str:
    """Turkish pairs its dotted and dotless i with other capitals than English does, so all four are one letter."""
    letters = unicodedata.normalize("NFKD", word).casefold()
    letters = letters.replace("\N{LATIN SMALL LETTER DOTLESS I}", "i").replace("i\N{COMBINING DOT ABOVE}", "i")
    return unicodedata.normalize("NFC", letters)


def _shard_streams(batches: Iterable[Ragged]) -> Iterator[Array]:
    spool = Spool()
    for documents in batches:
        if spool.items >= _SHARD_WORDS:
            yield _stream_of(spool)
            spool = Spool()
        spool.extend([with_boundaries(documents)[1:]])
    yield _stream_of(spool)


def _stream_of(spool: Spool) -> Array:
    stream = scratch(1 + spool.items, np.int32)
    stream[0], at = BOUNDARY, 1
    for part in spool:
        stream[at : at + len(part)] = part
        at += len(part)
    return stream


def _sorted(stream: Array, start: int, alphabet: int) -> Shard:
    counts = np.zeros(alphabet, np.int64)
    for block in blocks(len(stream) - 1):
        counts += np.bincount(stream[block], minlength=alphabet)
    suffixes = suffix_array(stream, alphabet)[1:]  # the first is the last BOUNDARY alone
    return Shard(start, stream, np.arange(alphabet, dtype=np.int32), suffixes, offsets_of(counts))
