"""The vector of one word at a time, for callers that ask again and again.

`Space` answers a batch from a table in arrays, which costs tens of microseconds for each call. Here the vocabulary is
a dict, so most words cost one look-up and a copy. `Space` still says which forms of a word to try.
"""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import FormatError
from workings.vectors.space import Space
from workings.words.splitting import Words

_MOST_COMPOSED_CELLS = 1 << 26  # a larger model with subwords composes each vector when it is asked for


class Lookup:
    """A word in `rows` is its own form, and so needs no normalising. The other entries are in `_other_rows`."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.matrix = _dense_matrix(space)
        entries = forms = space.lexicon.entries.to_bytes()
        self._normalized: Callable[[str], str] = str
        units = space.lexicon.units
        if isinstance(units, Words) and not space.lexicon.is_spelled:
            self._normalized = units.form
            forms = units._forms(space.lexicon.entries).to_bytes()
        self.rows: dict[str, int] = {}
        self._other_rows: dict[bytes, int] = {}
        for row, (entry, form) in enumerate(zip(entries, forms, strict=True)):
            word = entry.decode(errors="backslashreplace")
            if form == entry and "\\" not in word:  # a backslash may stand for a byte that is not UTF-8
                self.rows[word] = row
            else:
                self._other_rows[entry] = row

    def find(self, word: str) -> int | None:
        """What `Space.find` gives."""
        if not isinstance(word, str):
            return self._space.find(word)
        row = self.rows.get(word)
        if row is None:
            row = self.rows.get(self._normalized(word))
        if row is not None:
            return row
        for form in self._space.forms(word):
            row = self.rows.get(form.decode(errors="backslashreplace"), self._other_rows.get(form))
            if row is not None:
                return row
        return None

    def has(self, word: object) -> bool:
        """With subwords, it is enough that training saw one of its n-grams."""
        if not isinstance(word, str):
            return False
        if self.find(word) is not None:
            return True
        return self._space.subwords is not None and bool(self._space.look_up([word])[1][0])

    def vector(self, word: str) -> Array:
        """A copy, which the caller may change."""
        row = self.find(word)
        if row is not None and self.matrix is not None:
            return self.matrix[row].copy()
        space = self._space
        if space.subwords is None:
            return space.vectors([space.row(word) if row is None else row])[0]
        return space.subwords.compose_one(space.form(word), None if row is None else space.own[row])

    def vectors(self, words: Iterable[str]) -> Array:
        """A row for each word."""
        words = list(words)
        rows = [row for row in map(self.find, words) if row is not None]
        if len(rows) == len(words):
            return self._space.vectors(rows) if self.matrix is None else self.matrix.take(rows, axis=0)
        space, rows = self._space.including(words)
        return space.vectors(rows)

    def similarity(self, first: str, second: str) -> float:
        """The cosine, or 0 if either vector is zero."""
        a = self.vector(first)
        b = self.vector(second)
        lengths = math.sqrt(float(a.dot(a)) * float(b.dot(b)))
        return float(a.dot(b)) / lengths if 0 < lengths < math.inf else 0.0


def _dense_matrix(space: Space) -> Array | None:
    """None if it is sparse, or too large to compose for one word's sake."""
    if space.subwords is None:
        return space.own if isinstance(space.own, np.ndarray) else None
    if space.own.size <= _MOST_COMPOSED_CELLS:
        with suppress(FormatError):  # a damaged row of a mapped file fails only the words that use it
            return space.matrix
    return None
