"""All that an index holds, and the plainest questions that it answers."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, read_only
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_text
from workings.index.shard import Shard
from workings.index.sources import Origin, Sources
from workings.index.vocabulary import Vocabulary
from workings.tokenizer.lexicon import BOUNDARY

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_LONGEST_CHARACTER = 4  # in bytes, and so in tokens


class Passage(NamedTuple):
    """Text as it was written.

    Attributes
    ----------
    left, match, right
        End to end, they are a stretch of one document.
    origin
        Where the match starts.
    """

    left: str
    match: str
    right: str
    origin: Origin


@dataclass(frozen=True)
class Contents:
    """Shard s has the positions from edges[s] to below edges[s + 1]. Its `suffixes` are there too, and count from 0."""

    vocabulary: Vocabulary
    sources: Sources
    stream: Array  # spellings
    suffixes: Array
    edges: Array
    buckets: Array  # a row for each shard

    @cached_property
    def shards(self) -> list[Shard]:
        stream, entry_of, suffixes = map(read_only, (self.stream, self.vocabulary.entry_of, self.suffixes))
        return [
            Shard(start, stream[start : end + 1], entry_of, suffixes[start:end], buckets)
            for (start, end), buckets in zip(pairwise(self.edges.tolist()), read_only(self.buckets), strict=True)
        ]

    @property
    def tokens(self) -> int:
        """Without the boundaries."""
        return len(self.stream) - 1 - int(self.vocabulary.counts[BOUNDARY])

    def entries_of(self, chunk: Chunk) -> Ragged:
        """The ids of each of the chunk's texts, which should be lines. What the corpus lacks is UNKNOWN."""
        return self.vocabulary.lexicon.encode(chunk)

    def count(self, phrases: Ragged) -> Array:
        """How often each row of entries occurs. It may hold a BOUNDARY, for the start or the end of a line."""
        counts = np.zeros(phrases.size, np.int64)
        for shard in self.shards:
            firsts, ends = shard.ranges(phrases)
            counts += ends - firsts
        return counts

    def positions(self, ids: Array | list[int]) -> Array:
        """Where a phrase starts, in ascending order."""
        phrase, found = Ragged(np.asarray(ids, np.int32), np.array([0, len(ids)])), []
        for shard in self.shards:
            [first], [end] = shard.ranges(phrase)
            found.append(np.sort(shard.suffixes[first:end]).astype(np.int64) + shard.start)
        return np.concatenate(found)

    def spellings_at(self, positions: Array) -> Array:
        """Beyond either end of the text there is a BOUNDARY."""
        return self.stream[np.clip(positions, 0, len(self.stream) - 1)]

    def entries_at(self, positions: Array) -> Array:
        return self.vocabulary.entry_of[self.spellings_at(positions)]

    def passage(self, position: int, length: int, width: int) -> Passage:
        """So many tokens, with up to `width` more on each side. A BOUNDARY at either end of them is left out."""
        first, last = int(position), int(position) + int(length) - 1
        if first < last and self.entries_at(np.array(first)) == BOUNDARY:
            first += 1
        if first <= last and self.entries_at(np.array(last)) == BOUNDARY:
            last -= 1
        start, end = self.sources.span(int(self.sources.documents_of(np.array(first))))
        first, stop = max(first, start), min(max(last + 1, start), end)
        reach = max(width, _LONGEST_CHARACTER - 1) if self._cuts_character(first, stop) else width
        cuts = max(first - reach, start), first, stop, min(stop + reach, end)
        left, match, right = (self.vocabulary.text_of(self.stream[a:b]) for a, b in pairwise(cuts))
        lead = int(self.vocabulary.leads[self.stream[first]]) if match else 0
        texts = _in_whole_characters(left + match + right, len(left) + lead, len(left) + len(match))
        return Passage(*texts, self.sources.origin_at(first))

    def _cuts_character(self, *positions: int) -> bool:
        openings = (
            self.vocabulary.written.row(spelling)[:1] for spelling in self.spellings_at(np.array(positions)).tolist()
        )
        return any(len(opening) and int(opening[0]) in _CONTINUATION_BYTES for opening in openings)

    def pack(self) -> Stored:
        arrays = {"stream": self.stream, "suffixes": self.suffixes, "edges": self.edges, "buckets": self.buckets}
        return Stored({}, arrays).add("vocabulary", self.vocabulary.pack()).add("sources", self.sources.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Contents":
        vocabulary = Vocabulary.unpack(stored.part("vocabulary"))
        stream = stored.indices("stream", (np.uint16, np.uint32), [None], below=vocabulary.written.size)
        suffixes = stored.array("suffixes", np.uint32, [len(stream) - 1])
        edges = stored.offsets("edges", end=len(suffixes))
        stored.require(len(edges) > 1 and (np.diff(edges) > 0).all(), "edges", "leaves a shard empty")
        stored.require((vocabulary.entry_of[stream[edges]] == BOUNDARY).all(), "edges", "cuts a line")
        buckets = stored.array("buckets", np.uint32, [len(edges) - 1, len(vocabulary.counts) + 1])
        stored.require(not buckets[:, 0].any() and (buckets[:, -1] == np.diff(edges)).all(), "buckets")
        contents = cls(
            vocabulary, Sources.unpack(stored.part("sources"), len(stream)), stream, suffixes, edges, buckets
        )
        if stored.scans:
            contents._check_shards(stored)
        return contents

    def _check_shards(self, stored: Stored) -> None:
        counts = np.zeros_like(self.vocabulary.counts)
        for shard in self.shards:
            stored.require(shard.suffixes.max() < len(shard.suffixes), "suffixes", "has a value out of range")
            sizes = np.diff(shard.buckets.astype(np.int64))
            stored.require(sizes.min() >= 0, "buckets", "runs backwards")
            counts += sizes
        stored.require((counts == self.vocabulary.counts).all(), "vocabulary.counts")


def _in_whole_characters(text: bytes, start: int, end: int) -> tuple[str, str, str]:
    """A token may hold part of a character. The match then takes all of it, and the outer ends drop it."""
    while 0 < start < end and text[start] in _CONTINUATION_BYTES:
        start -= 1
    while start < end < len(text) and text[end] in _CONTINUATION_BYTES:
        end += 1
    left, match, right = text[:start].lstrip(_CONTINUATION_BYTES), text[start:end], text[end:]
    return as_text(left), as_text(match), as_text(_without_cut_character(right))


def _without_cut_character(text: bytes) -> bytes:
    opened = text.rstrip(_CONTINUATION_BYTES)
    if not opened or opened[-1] < 0xC0:
        return text
    needed = 1 + (opened[-1] >= 0xE0) + (opened[-1] >= 0xF0)
    return text if len(text) - len(opened) >= needed else opened[:-1]
