"""A vocabulary with a vector for each word: the data of a model, and the ways to look things up in it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.stored import Stored
from workings.documents.chunk import as_bytes
from workings.explain.values import quote
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon
from workings.words.splitting import Words

_MOST_DENSE_CELLS = 50_000_000
_PLAIN_WORDS = Words()
_LARGEST_COUNT = 2**53


@dataclass(frozen=True)
class Space:
    """Row i of `matrix` is the vector of `words[i]`. Words come by falling count, if there are counts.

    Where `cooccurrences` are kept, the matrix is sparse, with a column for each word or else for each of `columns`.
    Under the hierarchical softmax, `contexts` are the tree's nodes.
    """

    lexicon: Lexicon
    matrix: Any
    counts: Array | None = None
    contexts: Array | None = None
    cooccurrences: Any = None
    columns: Sequence[str] | None = None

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
    def norms(self) -> Array:
        if isinstance(self.matrix, np.ndarray):
            return np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))
        return np.sqrt(self.matrix.power(2).sum(axis=1))

    def find(self, word: str) -> int | None:
        """As it is written, or else in lower case or with a capital."""
        ids = map(self.lexicon.find, dict.fromkeys(self._spellings(word)))
        return next((id - FIRST_ENTRY for id in ids if id >= FIRST_ENTRY), None)

    def row(self, word: str) -> int:
        if (row := self.find(word)) is not None:
            return row
        units = self.lexicon.units
        if isinstance(units, Words) and len(parts := units.split(word)) > 1 and all(map(self._has, parts)):
            cause = f"{quote(word)} has no vector, as it is {len(parts)} words to this model"
            raise UsageError(cause, f"Ask for one of {', '.join(map(quote, parts[:5]))}.")
        close = get_close_matches(word[:50], self.words[:200_000], n=5, cutoff=0.7)
        cure = f"The nearest spellings are {', '.join(map(quote, close))}." if close else "Try a more frequent word."
        raise UsageError(f"{quote(word)} has no vector", cure)

    def vectors(self, rows: Sequence[int] | Array) -> Array:
        chosen = self.matrix[np.asarray(rows, np.int64)]
        return chosen if isinstance(chosen, np.ndarray) else chosen.toarray()

    def units(self, rows: Sequence[int] | Array) -> Array:
        return unit(self.vectors(rows))

    def cosines(self, queries: Array, candidates: int | None = None) -> Array:
        """Of the first words with a vector, or with each row of a matrix."""
        matrix = self.matrix if candidates is None else self.matrix[:candidates]
        norms = self.norms[:candidates]
        return np.ascontiguousarray(unit(queries).astype(np.float32) @ matrix.T) / np.where(norms > 0, norms, 1)

    def dense(self) -> Array:
        if isinstance(self.matrix, np.ndarray):
            return self.matrix
        if np.prod(self.matrix.shape) > _MOST_DENSE_CELLS:
            cause = f"these vectors are sparse, and written out they would have {np.prod(self.matrix.shape):,} cells"
            raise UsageError(cause, "Train with --algorithm svd, or with a smaller --vocab-size.")
        return self.matrix.toarray()

    def moved(self, matrix: Array) -> "Space":
        """With new vectors, which the old contexts and counts no longer explain."""
        return Space(self.lexicon, matrix.astype(np.float32), self.counts)

    def _has(self, word: str) -> bool:
        return self.find(word) is not None

    def _spellings(self, word: str) -> Iterator[str]:
        units = self.lexicon.units
        typings = [word]
        if self.lexicon.is_spelled and isinstance(units, Words) and units.revision > 1:
            # Nothing tells how another tool's vectors were normalised.
            plain = _PLAIN_WORDS.form(word)
            typings += [plain, plain.replace("'", "’")]
        for typed in typings:
            yield typed
            yield units._lower(typed) if isinstance(units, Words) else typed.lower()
            yield from (typed.lower(), typed.capitalize(), typed.replace(" ", "_"))

    def pack(self) -> Stored:
        """A sparse matrix is not stored, as the counts give it."""
        arrays = {"matrix": self.matrix, "counts": self.counts, "contexts": self.contexts}
        if self.cooccurrences is not None:
            arrays |= {
                "matrix": None,
                **{part: getattr(self.cooccurrences, part) for part in ("data", "indices", "indptr")},
            }
        stored = Stored({"columns": self.columns}, {name: array for name, array in arrays.items() if array is not None})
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
        return cls(lexicon, matrix, counts, contexts)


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
