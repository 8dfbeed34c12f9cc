"""Vectors of character n-grams (Bojanowski et al., 2017), which give a vector to any word.

A word's vector is the mean of its n-grams' vectors and, if it is in the vocabulary, a row of its own.
N-grams are hashed into buckets as fastText hashes them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workings.algorithms.fasttext_hashing import END, LONGEST_NGRAM, NO_ROW, Buckets, Hashing, character_runs, runs_from
from workings.algorithms.rows import fetch_row
from workings.core import spill
from workings.core.arrays import Array, Ragged, read_only
from workings.core.errors import FormatError
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import signed, single, unsigned
from workings.core.stored import Stored
from workings.structures.pairmap import value_of

MOST_BUCKETS = 2**31 - 1
_USUAL_BUCKETS = 2_000_000  # fastText's default
_FEWEST_BUCKETS = _USUAL_BUCKETS >> 7
_BUCKETS_PER_NGRAM = 4
_WORDS_AT_ONCE = 1 << 12
_ROWS_AHEAD = 4
_MOST_RUNS_AT_ONCE = 4096


@dataclass(frozen=True)
class Subwords:
    """Row i of `vectors` is that of bucket i, or of bucket kept[i]. A bucket that is not kept has a vector of zeros.

    `source` names a mapped file, whose numbers are checked only as they are used.
    """

    hashing: Hashing
    vectors: Array
    kept: Array | None = None
    source: str = "the model"

    def rows(self, buckets: Array) -> Array:
        """NO_ROW for those that are not kept."""
        return self._buckets.rows(buckets).astype(np.int32, copy=False)

    def vectors_of(self, buckets: Array) -> Array:
        rows = self.rows(buckets)
        vectors = np.zeros((len(rows), self.vectors.shape[1]), np.float32)
        vectors[rows != NO_ROW] = self.vectors[rows[rows != NO_ROW]]
        return vectors

    def compose(self, words: Ragged, own: Array | None = None) -> Array:
        """Each word's vector. `own` has a row for each, if they are in the vocabulary."""
        composed = np.zeros((words.size, self.vectors.shape[1]), np.float32)

        def compose_part(part: slice) -> None:
            sums = composed[part]
            if own is not None:
                sums[:] = own[part]
            terms = self._add_ngrams(_part_of(words, part), sums) + (own is not None)
            sums /= terms.clip(1).astype(np.float32)[:, None]
            if not np.isfinite(sums).all():
                raise self._not_finite()

        parts = spill.blocks(words.size, _WORDS_AT_ONCE)
        with Workers(None if len(parts) > 1 else 1) as workers:
            workers.run(compose_part, parts)
        return composed

    def compose_one(self, word: bytes, own: Array | None = None) -> Array:
        """What `compose` gives for one word, without the cost of a batch."""
        marked = b"" if word == END else b"<%b>" % word
        if len(marked) * self.hashing.longest > _MOST_RUNS_AT_ONCE:
            return self.compose(Ragged.of_bytes([word]), None if own is None else own[None])[0]
        vector = np.zeros(self.vectors.shape[1], np.float32) if own is None else own.copy()
        if not self._take_mean(marked, own is not None, vector):
            raise self._not_finite()
        return vector

    def own_rows(self, words: Ragged, wanted: Array) -> Array:
        """The rows with which these words' vectors come out as `wanted`."""
        own = np.zeros(wanted.shape, np.float32)
        for part in spill.blocks(words.size, _WORDS_AT_ONCE):
            terms = self._add_ngrams(_part_of(words, part), own[part]) + 1
            own[part] = wanted[part] * terms[:, None] - own[part]
        return own

    def times(self, linear_map: Array) -> "Subwords":
        """With each vector multiplied by a matrix, and so each mean of them too."""
        vectors = np.empty(self.vectors.shape, np.float32)
        for part in spill.blocks(len(vectors), _WORDS_AT_ONCE):
            vectors[part] = self.vectors[part] @ linear_map
        return replace(self, vectors=vectors)

    def ngrams(self, word: bytes) -> list[tuple[bytes, int]]:
        """Each n-gram of a word with its bucket, for show."""
        marked = b"<%b>" % word
        starts = [at for at, byte in enumerate(marked) if byte & 0xC0 != 0x80] + [len(marked)]
        characters = len(starts) - 1
        texts = [
            marked[starts[first] : starts[first + length]]
            for first in range(0 if word == END else characters)
            for length in range(max(self.hashing.shortest, 1), min(self.hashing.longest, characters - first) + 1)
            if length > 1 or 0 < first < characters - 1
        ]
        return list(zip(texts, character_runs(Ragged.of_bytes([word]), self.hashing).values.tolist(), strict=True))

    def fingerprints(self, words: Ragged) -> Ragged:
        """Wide hashes of each word's shortest n-grams. Words that share any n-gram share one of these."""
        length = max(self.hashing.shortest, 1)
        return character_runs(words, Hashing(1, MOST_BUCKETS, length, length))

    def pack(self) -> Stored:
        facts = {"buckets": self.hashing.buckets, "shortest": self.hashing.shortest, "longest": self.hashing.longest}
        return Stored(facts, {"vectors": self.vectors} | ({} if self.kept is None else {"kept": self.kept}))

    @classmethod
    def unpack(cls, stored: Stored, dim: int) -> "Subwords":
        buckets = stored.number("buckets", int, 1, MOST_BUCKETS)
        longest = stored.number("longest", int, 1, LONGEST_NGRAM)
        hashing = Hashing(1, buckets, stored.number("shortest", int, 1, longest), longest)
        kept = stored.indices("kept", np.int32, [None], below=buckets) if "kept" in stored.arrays else None
        return cls(hashing, stored.finite("vectors", np.float32, [buckets if kept is None else len(kept), dim]), kept)

    @cached_property
    def _buckets(self) -> Buckets:
        return Buckets.of(0, self.kept)

    @cached_property
    def _take_mean(self) -> Callable[[bytes, bool, Array], bool]:
        rows = np.empty(_MOST_RUNS_AT_ONCE, np.int32)
        return _take_mean.bind(self.hashing, self._buckets, read_only(self.vectors.reshape(-1)), rows)

    def _not_finite(self) -> FormatError:
        return FormatError(self.source, "it has a vector that is not finite", "Copy it again.")

    def _add_ngrams(self, words: Ragged, sums: Array) -> Array:
        """Add each word's n-grams to its row of `sums`. Returns how many each has."""
        runs = character_runs(words, self.hashing)
        _add_rows(Ragged(self.rows(runs.values), runs.offsets), read_only(self.vectors.reshape(-1)), sums)
        return runs.lengths


def fitting_hashing(words: Ragged, lengths: Sequence[int], buckets: int | None, start: Subwords | None) -> Hashing:
    """By default few n-grams share a bucket, and yet fastText's file, which holds all buckets, follows the data.

    The buckets of a start are only ever doubled, so that each n-gram can take its vector along.
    """
    if buckets is None:
        distinct = len(np.unique(character_runs(words, Hashing(1, MOST_BUCKETS, *lengths)).values))
        buckets = start.hashing.buckets if start else _FEWEST_BUCKETS
        while buckets < _BUCKETS_PER_NGRAM * distinct and 2 * buckets <= _USUAL_BUCKETS:
            buckets *= 2
    return Hashing(1, buckets, *lengths)


def _part_of(words: Ragged, part: slice) -> Ragged:
    offsets = words.offsets[part.start : part.stop + 1]
    return Ragged(words.values[offsets[0] :], offsets - offsets[0])


@kernel
def _add_rows(rows: Ragged, vectors: Array, sums: Array) -> None:
    """Add to each row of `sums` the listed rows of a flat matrix, in order."""
    dim = sums.shape[1]
    for word in range(len(sums)):
        total = sums[word]
        for at in range(rows.offsets[word], rows.offsets[word + 1]):
            ahead = rows.values[unsigned(min(at + _ROWS_AHEAD, len(rows.values) - 1))]
            fetch_row(vectors, dim * max(signed(ahead), 0), dim)
            _add_row(vectors, signed(rows.values[unsigned(at)]), total)


@kernel
def _add_row(vectors: Array, row: int, total: Array) -> None:
    """Add a row of a flat matrix to `total`. NO_ROW adds nothing."""
    if row != NO_ROW:
        for d in range(len(total)):
            total[unsigned(d)] += vectors[unsigned(len(total) * row + d)]


@kernel
def _take_mean(
    hashing: Hashing, buckets: Buckets, vectors: Array, rows: Array, marked: Array, has_own: bool, vector: Array
) -> bool:
    """Make `vector`, a word's own row or zeros, its mean with the word's n-grams. Returns whether that is finite."""
    count = 0
    for start in range(len(marked)):
        count += runs_from(marked, start, hashing, rows[count:])
    for at in range(count):
        if buckets.is_pruned:
            rows[at] = value_of(buckets.kept, 0, rows[at], NO_ROW)
        fetch_row(vectors, len(vector) * max(signed(rows[at]), 0), len(vector))
    for at in range(count):
        _add_row(vectors, signed(rows[at]), vector)
    is_finite = True
    for d in range(len(vector)):
        vector[d] /= single(max(count + has_own, 1))
        is_finite &= abs(vector[d]) < np.inf
    return is_finite
