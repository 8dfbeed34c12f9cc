"""From texts to a sparse matrix of n-grams of their words or tokens, and of their characters."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Protocol

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.classifier.long_texts import WINDOW, count_apart
from workings.classifier.ngrams import LONGEST, Ngrams
from workings.classifier.settings import WEIGHTINGS
from workings.classifier.sparse_rows import Sparse, as_scipy, one_below_another, side_by_side
from workings.core.arrays import Array, Ragged, offsets_of, read_only
from workings.core.errors import UsageError, require_range
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, map_chunks
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN, Lexicon, Units, with_boundaries
from workings.tokenizer.training.symbols import code_points
from workings.words.cache import CachedEncoder
from workings.words.splitting import Words

_COUNTS, _PRESENCE, _TFIDF, _MEAN = range(4)
_HIGHEST_IDF = 100


class Featurizer(Protocol):
    @property
    def size(self) -> int:
        """The number of columns."""

    def rows(self, chunk: Chunk) -> SparseRows: ...

    def matrix(self, chunk: Chunk) -> Sparse:
        """The same rows, for SciPy."""

    def locate(self, text: str) -> tuple[list[str], list[tuple[int, str, list[int]]]]:
        """The text's words; and for each use of a feature its column, its name, and the words that it covers."""

    def pack(self) -> Stored: ...


class Characters:
    """Like a Lexicon, for the characters of a text's words, each of which a space follows."""

    def __init__(self, words: Words, alphabet: Array) -> None:
        self.words, self.alphabet, self.size = words, alphabet, len(alphabet)
        self._encoder = CachedEncoder(self._spell)

    def encode(self, chunk: Chunk) -> Ragged:
        return self._encoder(self.words._cut(chunk))

    def name(self, id: int) -> str:
        return chr(self.alphabet[id - FIRST_ENTRY])

    def _spell(self, words: Ragged) -> Ragged:
        spaced = [form and form + b" " for form in self.words._forms(words).to_bytes()]
        codes, offsets = code_points(Ragged.of_bytes(spaced))
        return Ragged(self.ids[codes], offsets)

    @cached_property
    def ids(self) -> Array:
        """By code point."""
        ids = np.full(sys.maxunicode + 1, UNKNOWN, np.int32)
        ids[self.alphabet] = FIRST_ENTRY + np.arange(self.size)
        return ids


@dataclass(frozen=True)
class Channel:
    """The n-grams of one kind of unit. `scales` has each one's idf, or 1; or 0 to leave it out."""

    units: Lexicon | Characters
    ngrams: Ngrams
    scales: Array

    def rows(self, chunk: Chunk, weighting: str) -> SparseRows:
        rows = count_apart(chunk, self._counts, self._counts_in_windows)
        weigh_rows(rows, read_only(self.scales), WEIGHTINGS.index(weighting))
        return rows

    def name(self, number: int) -> str:
        symbols, is_words = list(self.ngrams.spell(number)), isinstance(self.units, Lexicon)
        names = [
            ("</s>" if place else "<s>") if id == BOUNDARY else self.units.name(id) for place, id in enumerate(symbols)
        ]
        return " ".join(names) if is_words else f"[{''.join(names)}]"

    def _counts(self, chunk: Chunk) -> SparseRows:
        symbols = self.units.encode(chunk)
        ids = self.ngrams.find(with_boundaries(symbols))
        return self._counts_between(ids, symbols.offsets + np.arange(chunk.size + 1))

    def _counts_in_windows(self, text: Chunk) -> SparseRows:
        """The row that `_counts` would give, in its order too: by length, and then by first use."""
        stream = with_boundaries(self.units.encode(text))
        counts, newcomers = np.zeros(self.ngrams.size), []
        for start in range(0, len(stream) - 1, WINDOW):
            ids = self.ngrams.find(stream[start : start + WINDOW + self.ngrams.order])
            found = self._counts_between(ids, np.array([0, min(WINDOW, ids.shape[1])]))
            newcomers.append(found.columns[counts[found.columns] == 0])
            counts[found.columns] += found.values
        columns = np.concatenate(newcomers)
        columns = columns[np.argsort(self.ngrams.lengths()[columns], kind="stable")]
        return SparseRows(offsets_of([len(columns)]), columns, counts[columns].astype(np.float32))

    def _counts_between(self, ids: Array, edges: Array) -> SparseRows:
        """A row for the n-grams that start from each edge up to the next."""
        room = ids.size + 1
        counts = SparseRows(np.zeros(len(edges), np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
        count_ngrams(ids, edges, read_only(self.scales), np.zeros(self.ngrams.size, np.int32), counts)
        used = slice(counts.offsets[-1])
        return SparseRows(counts.offsets, counts.columns[used].copy(), counts.values[used].copy())


@dataclass(frozen=True)
class Features:
    """The columns of the second channel, if there is one, follow those of the first."""

    channels: Sequence[Channel]
    weighting: str

    @classmethod
    def fit(
        cls,
        chunks: Sequence[Chunk],
        lexicon: Lexicon,
        order: int,
        characters: tuple[int, int] | None,
        weighting: str,
        min_count: int,
        threads: int | None,
    ) -> tuple["Features", Sparse]:
        """And the matrix of the texts. `min_count` is for n-grams of more than one unit."""
        kinds: list[tuple[Lexicon | Characters, int, int]] = [(lexicon, 1, order)] if order else []
        if characters:
            if not isinstance(lexicon.units, Words):
                raise UsageError("character n-grams are those of words, not of a tokeniser's tokens", "Leave one out.")
            alphabet = np.union1d(code_points(lexicon.entries).values, [ord(" ")])
            kinds.append((Characters(lexicon.units, alphabet), *characters))
        channels = []
        for units, shortest, longest in kinds:
            parts = list(map_chunks(units.encode, chunks, threads))
            symbols = Ragged(
                np.concatenate([part.values for part in parts]),
                offsets_of(np.concatenate([part.lengths for part in parts])),
            )
            ngrams = Ngrams.fit(with_boundaries(symbols), FIRST_ENTRY + units.size, longest, min_count)
            is_used = (ngrams.lengths() >= shortest) & (np.arange(ngrams.size) >= FIRST_ENTRY)
            channels.append(Channel(units, ngrams, is_used.astype(np.float32)))
        return cls(channels, weighting).weighted(chunks, threads)

    @classmethod
    def of_vocabulary(cls, lexicon: Lexicon, entries: Sequence[str], weighting: str) -> "Features":
        """Only the given words or n-grams. Single words have their columns in the lexicon's order."""
        listed = list(filter(None, map(lexicon.ids_of_entry, entries)))
        stream, order = with_boundaries(Ragged.of_lists(listed)), max(map(len, listed))
        require_range(0, LONGEST, the_length_of_an_entry=order)
        ngrams = Ngrams.fit(stream, FIRST_ENTRY + lexicon.size, order, 1)
        scales = np.zeros(ngrams.size, np.float32)
        starts = np.flatnonzero(stream == BOUNDARY)[:-1] + 1
        scales[ngrams.find(stream)[[len(units) - 1 for units in listed], starts]] = 1
        scales[:FIRST_ENTRY] = 0
        return cls([Channel(lexicon, ngrams, scales)], weighting)

    def weighted(self, chunks: Sequence[Chunk], threads: int | None) -> tuple["Features", Sparse]:
        """With these texts' document frequencies."""
        features = self
        if self.weighting == "tfidf":
            found = replace(self, weighting="presence").stacked(chunks, threads)
            idf = smoothed_idf(found.shape[0], np.bincount(found.indices, minlength=self.size))
            parts = np.split(idf.astype(np.float32), self._firsts[1:-1])
            channels = [replace(c, scales=c.scales * part) for c, part in zip(self.channels, parts, strict=True)]
            features = replace(self, channels=channels)
        return features, features.stacked(chunks, threads)

    @property
    def size(self) -> int:
        return int(self._firsts[-1])

    @property
    def first_columns(self) -> list[int]:
        """Each channel's."""
        return self._firsts[:-1].tolist()

    @property
    def used(self) -> Array:
        return np.concatenate([channel.scales for channel in self.channels]) > 0

    def rows(self, chunk: Chunk) -> SparseRows:
        rows, *others = (channel.rows(chunk, self.weighting) for channel in self.channels)
        for width, other in zip(self.first_columns[1:], others, strict=True):
            rows = side_by_side(rows, width, other)
        return rows

    def matrix(self, chunk: Chunk) -> Sparse:
        return as_scipy(self.rows(chunk), self.size)

    def stacked(self, chunks: Iterable[Chunk], threads: int | None) -> Sparse:
        return as_scipy(one_below_another(list(map_chunks(self.rows, chunks, threads))), self.size)

    def name(self, column: int) -> str:
        channel, number = self._channel_of(column)
        return channel.name(number)

    def alone(self, column: int) -> tuple["Features", int]:
        """Features that find only this one, which is far less work; and its column among them."""
        channel, number = self._channel_of(column)
        scales = np.zeros_like(channel.scales)
        scales[number] = 1
        return Features([replace(channel, scales=scales)], "presence"), number

    def forms(self, column: int) -> list[str]:
        """The words of a feature, or the parts of words."""
        channel, number = self._channel_of(column)
        names = [channel.units.name(id) for id in channel.ngrams.spell(number) if id != BOUNDARY]
        return names if isinstance(channel.units, Lexicon) else "".join(names).split()

    @property
    def units(self) -> Units:
        """What cuts a text into its words."""
        first = self.channels[0].units
        return first.units if isinstance(first, Lexicon) else first.words

    def idfs(self, columns: Array) -> tuple[Array, Array]:
        """Each column's, and the number of its channel."""
        scales = np.concatenate([channel.scales for channel in self.channels])
        return scales[columns], np.searchsorted(self._firsts, columns, "right") - 1

    def locate(self, text: str) -> tuple[list[str], list[tuple[int, str, list[int]]]]:
        chunk, uses, first_units = Chunk.of([as_bytes(text)]), [], self.channels[0].units
        for channel, first in zip(self.channels, self.first_columns, strict=True):
            stream = with_boundaries(channel.units.encode(chunk))
            owners, name = np.arange(len(stream) - 2), cache(channel.name)
            if isinstance(channel.units, Characters):
                forms = channel.units.words.split(text)
                owners = np.repeat(np.arange(len(forms)), [len(form) + 1 for form in forms])
            for (length, place), number in np.ndenumerate(channel.ngrams.find(stream)):
                if channel.scales[number]:
                    covered = owners[max(place - 1, 0) : place + length].tolist()
                    uses.append((first + int(number), name(number), covered))
        if isinstance(first_units, Lexicon):
            return first_units.echo(chunk), uses
        return [word.text for word in first_units.words._echo(text)], uses

    def pack(self) -> Stored:
        stored = Stored({"weighting": self.weighting, "orders": [channel.ngrams.order for channel in self.channels]})
        for number, channel in enumerate(self.channels):
            part = Stored({}, {"parts": channel.ngrams.parts, "scales": channel.scales})
            if isinstance(channel.units, Lexicon):
                part.add("lexicon", channel.units.pack())
            else:
                part.add("words", channel.units.words._pack()).arrays["alphabet"] = channel.units.alphabet
            stored.add(f"channel{number}", part)
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "Features":
        orders, channels = stored.fact("orders", list[int]), []
        stored.require(orders, "orders", "is empty")
        for number, order in enumerate(orders):
            part = stored.part(f"channel{number}")
            units: Lexicon | Characters
            if number == 0 and "lexicon" in part.facts:
                units = Lexicon.unpack(part.part("lexicon"))
            else:
                alphabet = part.numbers("alphabet", np.integer, [None], 0, sys.maxunicode)
                units = Characters(Words._unpack(part.part("words")), alphabet)
            ngrams = Ngrams.unpack(part, FIRST_ENTRY + units.size, order)
            channels.append(Channel(units, ngrams, part.numbers("scales", np.float32, [ngrams.size], 0, _HIGHEST_IDF)))
        return cls(channels, stored.choice("weighting", WEIGHTINGS))

    def _channel_of(self, column: int) -> tuple[Channel, int]:
        """And the n-gram's number in it."""
        place = int(np.searchsorted(self._firsts, column, "right")) - 1
        return self.channels[place], column - int(self._firsts[place])

    @cached_property
    def _firsts(self) -> Array:
        return offsets_of([channel.ngrams.size for channel in self.channels])


@kernel
def count_ngrams(ids: Array, edges: Array, scales: Array, cells: Array, rows: SparseRows) -> None:
    """Count what starts between each two edges. `cells[n-gram]`, 0 at first, is one past where it was last written."""
    offsets, columns, counts = rows
    written = 0
    for document in range(len(edges) - 1):
        first = written
        for row in range(len(ids)):
            for at in range(edges[document], edges[document + 1]):
                ahead = ids[row, min(at + 24, ids.shape[1] - 1)]
                id = unsigned(ids[row, at])
                prefetch(cells, ahead)
                prefetch(scales, ahead)
                if cells[id] > first:
                    counts[unsigned(cells[id] - 1)] += 1
                elif scales[id]:
                    columns[written] = id
                    counts[written] = 1
                    cells[id] = written + 1
                    written += 1
        offsets[document + 1] = written


def smoothed_idf(texts: int, document_frequencies: Array) -> Array:
    return 1 + np.log((1 + texts) / (1 + document_frequencies))


def weigh(counts: Sparse, scales: Array, weighting: str) -> None:
    """In place. `scales` has each column's idf, or 1."""
    rows = SparseRows(counts.indptr.astype(np.int64), counts.indices, counts.data)
    weigh_rows(rows, read_only(scales), WEIGHTINGS.index(weighting))


@kernel
def weigh_rows(rows: SparseRows, scales: Array, weighting: int) -> None:
    """From counts, in place. TF-IDF is (1 + ln count) × idf, scaled to length 1."""
    offsets, columns, values = rows
    for document in range(len(offsets) - 1):
        first = offsets[document]
        end = offsets[document + 1]
        total = 0.0
        for cell in range(first, end):
            if weighting == _TFIDF:
                prefetch(scales, columns[min(cell + 24, len(columns) - 1)])
                values[cell] = (1 + math.log(values[cell]) if values[cell] > 1 else 1) * scales[columns[cell]]
            elif weighting == _PRESENCE:
                values[cell] = 1
            total += values[cell] ** 2 if weighting == _TFIDF else values[cell]
        if weighting in (_TFIDF, _MEAN):
            for cell in range(first, end):
                values[cell] /= math.sqrt(total) if weighting == _TFIDF else total
