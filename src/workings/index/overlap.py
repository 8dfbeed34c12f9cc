"""How much of each document is also in an index, and where."""

from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.options import Settings
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.filtering import Measure, Values
from workings.explain.results import Record, Records
from workings.index.algorithms.maximal_matches import Matcher, Matches
from workings.index.bare_words import WORD, BareIndex, BareWords
from workings.index.contents import Contents
from workings.index.whole_documents import WholeDocuments

_TELLING_FIELDS = ("overlap", "longest_match", "longest_start", "longest_end", "longest_source")
_NO_MATCHES: list[Any] = []  # one list serves all documents that have none


class SharedText(NamedTuple):
    """A stretch of a document that an index also has.

    Attributes
    ----------
    start, end
        Its offsets in the document, in characters.
    words
        Its length. A character of Chinese or Japanese is half a word, and one of Thai a quarter.
    file, line, id
        Of one indexed document that has it.
    """

    start: int
    end: int
    words: float
    file: str | None
    line: int
    id: str | None


@dataclass(frozen=True)
class Overlap(Record):
    """What a document shares with an index.

    Attributes
    ----------
    overlap
        The share of its words that long matches cover, from 0 to 1.
    words
        Its length.
    longest_match
        Its longest match, however short; or None if the index has none of its words.
    matches
        The fewest long matches that cover that share, in order. They can overlap.
    """

    overlap: float
    words: float
    longest_match: SharedText | None
    matches: Records[SharedText]


class Comparison(NamedTuple):
    """A chunk's matches. `longest` has one for each document that has any."""

    chunk: Chunk
    words: BareWords
    longest: Matches
    long: Matches

    def sizes(self) -> Array:
        offsets = self.words.ids.offsets
        return self.words.length(offsets[:-1], offsets[1:]) / WORD

    def newly_covered(self) -> Array:
        """By each long match, beyond the one before."""
        starts = np.maximum(self.long.starts, np.append(0, self.long.ends)[:-1])
        return self.words.length(starts, self.long.ends) / WORD

    def shares(self) -> Array:
        covered = np.bincount(self.long.rows(self.words.ids.offsets), self.newly_covered(), self.chunk.size)
        return covered / np.maximum(self.sizes(), 1 / WORD)


class OverlapFinder:
    """A match is long if it has `long` words; or `whole` words and is a document of either side; or is one of both."""

    def __init__(self, index: BareIndex, long: int, whole: int) -> None:
        self._index, self.long, self.whole = index, long, min(whole, long)
        self._matcher = Matcher(index.shards)
        self._whole_documents = WholeDocuments(index, self.whole, long * index.most_tokens_a_word - 1)
        self._mention_short_documents()

    def _mention_short_documents(self) -> None:
        sizes = np.diff(self._index.starts) - 1
        if short := int(np.count_nonzero((sizes > 0) & (sizes < self.whole))):
            log.info(
                "The index has %s of under %d words. Those count only as exact duplicates, unless you lower --whole.",
                counted(short, "document"),
                self.whole,
            )

    def compare(self, chunk: Chunk) -> Comparison:
        words = self._index.words(chunk)
        offsets = words.ids.offsets
        maximal = self._matcher.matches(words.ids, self.long)
        rows, lengths = maximal.rows(offsets), words.length(maximal.starts, maximal.ends)
        is_row = maximal.lengths == words.ids.lengths[rows]
        is_long = (lengths >= self.long * WORD) | (is_row & (lengths >= self.whole * WORD))
        hidden = [
            found.take(words.length(found.starts, found.ends) >= self.whole * WORD)
            for found in self._whole_documents.matches(words.ids)
        ]
        equal = self._whole_documents.equal_rows(words.ids, rows[is_row & ~is_long])
        long = Matches.joined([*equal, *hidden, maximal.take(is_long)])
        # Where both have a stretch, its source is the document that it is the whole of.
        every = Matches.joined([long, maximal])
        return Comparison(chunk, words, _longest_of_rows(every, words), long.cover())

    def located(self, comparison: Comparison, matches: Matches) -> list[SharedText]:
        words, chunk = comparison.words, comparison.chunk
        openings = chunk.offsets[matches.rows(words.ids.offsets)]
        edges = np.array([openings, words.spans.starts[words.kept[matches.starts]]], np.int64)
        edges = np.vstack([edges, words.spans.ends[words.kept[matches.ends - 1]]])
        if not chunk.text.isascii():
            edges -= np.searchsorted(np.flatnonzero(np.frombuffer(chunk.text, np.uint8) & 0xC0 == 0x80), edges)
        lengths = map(tidy, (words.length(matches.starts, matches.ends) / WORD).tolist())
        origins = self._index.origins(matches.positions)
        return [
            SharedText(start, end, length, origin.file, origin.line, origin.id)
            for start, end, length, origin in zip(*(edges[1:] - edges[0]).tolist(), lengths, origins, strict=True)
        ]

    def overlap(self, text: str) -> tuple[Overlap, Comparison]:
        found = self.compare(Chunk.of([as_bytes(text)]))
        longest = next(iter(self.located(found, found.longest)), None)
        matches = Records(self.located(found, found.long))
        return Overlap(float(found.shares()[0]), tidy(float(found.sizes()[0])), longest, matches), found

    def fields(self, chunk: Chunk) -> Values:
        """Those that `corpus overlap` adds to each record."""
        found = self.compare(chunk)
        offsets = found.words.ids.offsets
        lengths, edges = np.zeros(chunk.size), np.zeros((2, chunk.size), np.int64)
        sources, matches = np.full(chunk.size, "", object), np.empty(chunk.size, object)
        matches.fill(_NO_MATCHES)
        rows, longest = found.longest.rows(offsets), self.located(found, found.longest)
        lengths[rows] = [match.words for match in longest]
        edges[:, rows] = [match.start for match in longest], [match.end for match in longest]
        sources[rows] = list(map(place_of, longest))
        for row, match in zip(found.long.rows(offsets).tolist(), self.located(found, found.long), strict=True):
            if matches[row] is _NO_MATCHES:
                matches[row] = []
            matches[row].append(match._asdict())
        return {
            "overlap": found.shares(),
            "longest_match": lengths.astype(np.int64),
            "longest_start": edges[0],
            "longest_end": edges[1],
            "longest_source": sources,
            "matches": matches,
        }


class Finders:
    """An index's words are sorted once, when the first document is to be compared."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._lock = contents, Lock()
        self._index: BareIndex | None = None
        self._last: tuple[tuple[int, int], OverlapFinder] | None = None

    def __reduce__(self) -> tuple[type, tuple[Contents]]:
        return Finders, (self._contents,)

    @property
    def files(self) -> list[str]:
        return [name for name in self._contents.sources.files if name]

    def get(self, asked: Settings) -> OverlapFinder:
        lengths = asked.long, asked.whole
        with self._lock:
            self._index = self._index or BareIndex(self._contents)
            if not self._last or self._last[0] != lengths:
                self._last = lengths, OverlapFinder(self._index, *lengths)
            return self._last[1]


def overlap_measure(finders: Finders, asked: Settings) -> Measure:
    def fields(chunk: Chunk) -> Values:
        return finders.get(asked).fields(chunk)

    measure = Measure(fields, "longest_match", telling_fields=_TELLING_FIELDS, sources=finders.files)
    return measure if asked.by == "longest-match" else measure._replace(field="overlap", check_bound=_require_share)


def place_of(origin: SharedText) -> str:
    """Such as `news.jsonl:12 (a7)`."""
    place = ":".join(str(part) for part in (origin.file, origin.line) if part)
    return place if origin.id is None else f"{place} ({origin.id})".lstrip()


def tidy(words: float) -> float:
    return int(words) if words.is_integer() else words


def _require_share(bound: float) -> None:
    if not 0 <= bound <= 1:
        raise UsageError(
            f"overlap is a share from 0 to 1, so a bound of {bound:g} cannot be meant",
            "Give 0.5 for a half, or --by longest-match for a number of words.",
        )


def _longest_of_rows(matches: Matches, words: BareWords) -> Matches:
    rows = matches.rows(words.ids.offsets)
    order = np.lexsort((-words.length(matches.starts, matches.ends), rows))
    return matches.take(order[np.diff(rows[order], prepend=-1) > 0])
