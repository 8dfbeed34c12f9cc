"""A vocabulary with a vector for each word: the data of a model, and the ways to look things up in it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import ArgumentError, UnknownWordError, UsageError
from workings.core.stored import Stored
from workings.documents.chunk import as_bytes
from workings.documents.values import is_missing
from workings.explain.values import quote
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon
from workings.tokenizer.spelling import readable
from workings.vectors.subwords import MOST_BUCKETS, Subwords
from workings.words.splitting import Words

_MOST_DENSE_CELLS = 50_000_000
_PLAIN_WORDS = Words()
_MOST_PARTS_NAMED = 5
_LARGEST_COUNT = 2**53


def _require_word(word: object) -> None:
    if not isinstance(word, str):
        what = "a missing value" if is_missing(word) else type(word).__name__
        raise ArgumentError(f"{what} is not a word", "Give a string.")


@dataclass(frozen=True)
class Space:
    """Row i of `matrix` is the vector of `words[i]`. Words come by falling count, if there are counts.

    Where `cooccurrences` are kept, the matrix is sparse, with a column for each word or else for each of `columns`.
    Under the hierarchical softmax, `contexts` are the tree's nodes.
    The matrix is `own`, unless there are `subwords`: then each word's own row is only one term of its vector.
    If the vectors were refined after training, `unrefined` are those that go with the contexts.
    """

    lexicon: Lexicon
    own: Any
    counts: Array | None = None
    contexts: Array | None = None
    cooccurrences: Any = None
    columns: Sequence[str] | None = None
    subwords: Subwords | None = None
    unrefined: Array | None = None

    @staticmethod
    def lexicon_of(words: Iterable[str | bytes]) -> Lexicon:
        entries = [word if isinstance(word, bytes) else as_bytes(word) for word in words]
        if len(set(entries)) < len(entries):
            raise UsageError("a word is given twice", "Give each word one vector.")
        return Lexicon(Words("whitespace"), Ragged.of_bytes(entries), is_spelled=True)

    @cached_property
    def words(self) -> list[str]:
        return self.lexicon.names()

    @cached_property
    def has_capitals(self) -> bool:
        text = self.lexicon.entries.values.tobytes().decode(errors="ignore")
        return text != text.lower()

    @cached_property
    def matrix(self) -> Any:
        return self.own if self.subwords is None else self.subwords.compose(self.lexicon.entries, self.own)

    @property
    def dim(self) -> int:
        return int(self.own.shape[1])

    @cached_property
    def norms(self) -> Array:
        if isinstance(self.matrix, np.ndarray):
            return np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))
        return np.sqrt(self.matrix.power(2).sum(axis=1))

    def find(self, word: str) -> int | None:
        """The row of the first of its `forms` that the vocabulary has."""
        rows = self._rows_of_forms(Ragged.of_bytes(list(self.forms(word)))).tolist()
        return next((row for row in rows if row >= 0), None)

    def forms(self, word: str) -> Iterator[bytes]:
        """As it is written, or else in lower case or with a capital. With subwords, each spelling has its own."""
        _require_word(word)
        if self.subwords is not None:
            yield self.form(word)
            return
        units = self.lexicon.units
        for spelling in dict.fromkeys(self._spellings(word)):
            yield as_bytes(units.form(spelling) if isinstance(units, Words) else spelling)

    def form(self, word: str) -> bytes:
        """What a word's n-grams are taken from. Another tool's model takes it as it is written."""
        _require_word(word)
        written = as_bytes(word)
        units = self.lexicon.units
        if isinstance(units, Words) and not self.lexicon.is_spelled:
            return as_bytes(units.form(word))
        if "\\x" in word and word in self._broken_entries:
            return self._broken_entries[word]
        try:
            return word.encode("utf-8", "surrogateescape")  # as the command line gives bytes that are not UTF-8
        except UnicodeEncodeError:
            return written

    def name(self, row: int) -> str:
        return readable(self.entry(row))

    def entry(self, row: int) -> bytes:
        return self.lexicon.entries.row(row).tobytes()

    def count(self, row: int) -> int | None:
        return None if self.counts is None or row >= len(self.counts) else int(self.counts[row])

    def look_up(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Each word's vector, and whether it has one. The vector of a word that has none is zero."""
        vectors = np.zeros((len(words), self.dim), np.float32)
        if self.subwords is None:
            rows = np.array([-1 if (row := self.find(word)) is None else row for word in words], np.int64)
            vectors[rows >= 0] = self.vectors(rows[rows >= 0])
            return vectors, rows >= 0
        forms = Ragged.of_bytes(list(map(self.form, words)))
        rows = self._rows_of_forms(forms)
        has_vector = rows >= 0
        vectors[has_vector] = self.vectors(rows[has_vector])
        unseen = np.flatnonzero(~has_vector)
        composable = unseen[self.shares_ngrams(forms.take_text(unseen))]
        vectors[composable] = self.subwords.compose(forms.take_text(composable))
        has_vector[composable] = True
        return vectors, has_vector

    def shares_ngrams(self, forms: Ragged) -> Array:
        """Whether each has an n-gram that training saw. If not, its buckets hold only noise or other n-grams."""
        if self.subwords is None or not forms.size:
            return np.zeros(forms.size, np.bool_)
        hashes, offsets = self.subwords.fingerprints(forms)
        is_seen = self._fingerprints[np.searchsorted(self._fingerprints, hashes)] == hashes
        return Ragged(is_seen, offsets).sums() > 0

    def including(self, words: Iterable[str]) -> "tuple[Space, list[int]]":
        """The words' rows, and a space that has them. With subwords, unseen words get rows after the vocabulary's."""
        if self.subwords is None:
            return self, list(map(self.row, words))
        forms = list(map(self.form, words))
        rows = self._rows_of_forms(Ragged.of_bytes(forms)).tolist()
        unseen = list(dict.fromkeys(form for form, row in zip(forms, rows, strict=True) if row < 0))
        if not unseen:
            return self, rows
        new_rows = {form: self.lexicon.size + number for number, form in enumerate(unseen)}
        parts = (self.lexicon, self.own, self.counts, self.contexts)
        space = _WithUnseen(*parts, subwords=self.subwords, host=self, unseen=Ragged.of_bytes(unseen))
        return space, [new_rows.get(form, row) for form, row in zip(forms, rows, strict=True)]

    def is_unlearned(self, row: int) -> bool:
        """Whether it is the row of an unseen word of which no n-gram was seen either."""
        return False

    def row(self, word: str) -> int:
        if (row := self.find(word)) is not None:
            return row
        if self.subwords is not None:
            raise UnknownWordError(f"{quote(word)} is not in the vocabulary", "This needs a word that training saw.")
        units = self.lexicon.units
        parts = units.split(word) if isinstance(units, Words) else []
        if len(parts) > 1 and all(map(self._has, parts[:_MOST_PARTS_NAMED])):
            cause = f"{quote(word)} has no vector, as it is {len(parts):,} words to this model"
            raise UnknownWordError(cause, f"Ask for one of {', '.join(map(quote, parts[:_MOST_PARTS_NAMED]))}.")
        if not word.strip():
            raise UnknownWordError("a blank has no vector", "Give a word.")
        close = self.nearest_spellings(word)
        cure = f"The nearest spellings are {', '.join(map(quote, close))}." if close else "Try a more frequent word."
        raise UnknownWordError(f"{quote(word)} has no vector", cure)

    def nearest_spellings(self, word: str) -> list[str]:
        return get_close_matches(word[:50], self.words[:200_000], n=5, cutoff=0.7)

    def vectors(self, rows: Sequence[int] | Array) -> Array:
        rows = np.asarray(rows, np.int64)
        chosen = self.own[rows]
        if self.subwords is not None:  # a few words do not wait for the whole matrix
            return self.subwords.compose(self.lexicon.entries.take_text(rows), chosen)
        return chosen if isinstance(chosen, np.ndarray) else chosen.toarray()

    def inputs(self, rows: Sequence[int] | Array) -> Array:
        """The vectors as training left them, which predict the contexts."""
        return self.vectors(rows) if self.unrefined is None else self.unrefined[np.asarray(rows, np.int64)]

    def units(self, rows: Sequence[int] | Array) -> Array:
        return unit(self.vectors(rows))

    def cosines(self, queries: Array, candidates: int | None = None) -> Array:
        """Of the first words with a vector, or with each row of a matrix."""
        matrix = self.matrix if candidates is None else self.matrix[:candidates]
        products = np.ascontiguousarray(unit(queries).astype(np.float32) @ matrix.T)
        return products / self._divisors[:candidates]

    def dense(self) -> Array:
        if isinstance(self.matrix, np.ndarray):
            return self.matrix
        if np.prod(self.matrix.shape) > _MOST_DENSE_CELLS:
            cause = f"these vectors are sparse, and written out they would have {np.prod(self.matrix.shape):,} cells"
            raise UsageError(cause, "Train with --algorithm svd, or with a smaller --vocab-size.")
        return self.matrix.toarray()

    def moved(self, matrix: Array, linear_map: Array | None = None) -> "Space":
        """With new vectors, which the old contexts no longer explain. Unseen words follow only the `linear_map`."""
        if self.subwords is None:
            return Space(self.lexicon, matrix.astype(np.float32), self.counts)
        subwords = self.subwords if linear_map is None else self.subwords.times(linear_map)
        return Space(self.lexicon, subwords.own_rows(self.lexicon.entries, matrix), self.counts, subwords=subwords)

    @cached_property
    def _divisors(self) -> Array:
        """The norms, with 1 for a zero vector."""
        return np.where(self.norms > 0, self.norms, 1)

    @cached_property
    def _broken_entries(self) -> dict[str, bytes]:
        """Those that are not UTF-8, by the names that `words` has for them."""
        return {word: self.entry(row) for row, word in enumerate(self.words) if "\\x" in word}

    @cached_property
    def _fingerprints(self) -> Array:
        """Those of the vocabulary, in order, and then a number above them all."""
        assert self.subwords is not None
        hashes = np.append(self.subwords.fingerprints(self.lexicon.entries).values, np.int32(MOST_BUCKETS))
        hashes.sort()
        return hashes

    def _rows_of_forms(self, forms: Ragged) -> Array:
        """Negative for those that are not in the vocabulary."""
        return self.lexicon.ids(forms) - FIRST_ENTRY

    def _has(self, word: str) -> bool:
        return self.find(word) is not None

    def _spellings(self, word: str) -> Iterator[str]:
        units = self.lexicon.units
        typings = [word]
        if self.lexicon.is_spelled and isinstance(units, Words) and units.revision > 1:
            # Nothing tells how another tool's vectors were normalised.
            plain = _PLAIN_WORDS.form(word)
            typings += [plain, plain.replace("'", "’")]
        for typed in dict.fromkeys(typings):
            yield typed
            yield units._lower(typed) if isinstance(units, Words) else typed.lower()
            yield from (typed.lower(), typed.capitalize(), typed.replace(" ", "_"))

    def pack(self) -> Stored:
        """A sparse matrix is not stored, as the counts give it."""
        arrays = {"matrix": self.own, "counts": self.counts, "contexts": self.contexts, "unrefined": self.unrefined}
        if self.cooccurrences is not None:
            arrays |= {
                "matrix": None,
                **{part: getattr(self.cooccurrences, part) for part in ("data", "indices", "indptr")},
            }
        stored = Stored({"columns": self.columns}, {name: array for name, array in arrays.items() if array is not None})
        if self.subwords is not None:
            stored.add("subwords", self.subwords.pack())
        return stored.add("lexicon", self.lexicon.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Space":
        """Sparse counts stand in for the matrix too, until the caller has weighed them."""
        lexicon, columns = Lexicon.unpack(stored.part("lexicon")), stored.fact("columns", list | None)
        size = lexicon.size
        stored.require(size, "lexicon", "is empty")
        counts = stored.numbers("counts", np.int64, [size], 1, _LARGEST_COUNT) if "counts" in stored.arrays else None
        if "matrix" not in stored.arrays:
            table = _unpack_table(stored, size, size if columns is None else len(columns))
            return cls(lexicon, table, counts, None, table, columns)
        matrix = stored.finite("matrix", np.float32, [size, None])
        stored.require(matrix.size and columns is None, "matrix")
        contexts = stored.finite("contexts", np.float32, matrix.shape) if "contexts" in stored.arrays else None
        subwords = Subwords.unpack(stored.part("subwords"), matrix.shape[1]) if "subwords" in stored.facts else None
        unrefined = stored.finite("unrefined", np.float32, matrix.shape) if "unrefined" in stored.arrays else None
        stored.require(unrefined is None or subwords is None, "unrefined")
        return cls(lexicon, matrix, counts, contexts, subwords=subwords, unrefined=unrefined)


@dataclass(frozen=True, kw_only=True)
class _WithUnseen(Space):
    """For one query. Unseen words have names and vectors, but are not in `words` or `matrix`, and so are no answers."""

    host: Space
    unseen: Ragged

    @cached_property
    def words(self) -> list[str]:
        return self.host.words

    @cached_property
    def matrix(self) -> Any:
        return self.host.matrix

    @cached_property
    def norms(self) -> Array:
        return self.host.norms

    @cached_property
    def _divisors(self) -> Array:
        return self.host._divisors

    def entry(self, row: int) -> bytes:
        size = self.lexicon.size
        return self.host.entry(row) if row < size else self.unseen.row(row - size).tobytes()

    def is_unlearned(self, row: int) -> bool:
        return row >= self.lexicon.size and not self.host.shares_ngrams(Ragged.of_bytes([self.entry(row)]))[0]

    def vectors(self, rows: Sequence[int] | Array) -> Array:
        assert self.subwords is not None
        rows = np.asarray(rows, np.int64)
        is_seen = rows < self.lexicon.size
        vectors = np.empty((len(rows), self.dim), np.float32)
        vectors[is_seen] = self.host.vectors(rows[is_seen])
        vectors[~is_seen] = self.subwords.compose(self.unseen.take_text(rows[~is_seen] - self.lexicon.size))
        return vectors


def _unpack_table(stored: Stored, rows: int, columns: int) -> Any:
    from scipy.sparse import csr_array

    values = stored.numbers("data", np.floating, [None], 0, sys.float_info.max)
    indices = stored.indices("indices", (np.int32, np.int64), values.shape, below=columns)
    offsets = stored.offsets("indptr", (np.int32, np.int64), rows=rows, end=len(values))
    return csr_array((values, indices, offsets), (rows, columns))


def unit(vectors: Array) -> Array:
    """A zero vector stays zero."""
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1)
