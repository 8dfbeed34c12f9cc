"""What the network reads of a word: its vector from raw text, and learned vectors for its form, lemma and tags."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from workings.algorithms.features import codes
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.parser.attributes import ATTRIBUTES
from workings.vectors.model import Vectors
from workings.vectors.space import unit

VECTOR_SIZE, EMBEDDING_SIZE = 128, 64
EMBEDDED = ("word", "lemma", "pos", "tag", "morph")
UNKNOWN = 0  # a row of zeros, among both the vectors and the embeddings
_MOST_WORDS, _FEWEST_SIGHTINGS = 100_000, 2
_LEVELS = 32  # of a stored byte, to one standard deviation


@dataclass(frozen=True)
class Inputs:
    """`words` has the sorted codes of the words with `vectors`; `values`, the sorted keys of what has an embedding."""

    words: Array
    vectors: Array
    values: Array

    @classmethod
    def learn(cls, attributes: Array, vectors: Vectors, spelling: Callable[[str], str]) -> "Inputs":
        """Of the words that the parser spells alike, the most frequent gives the vector."""
        words, places = np.unique(codes(list(map(spelling, vectors.words[:_MOST_WORDS]))), return_index=True)
        table = np.zeros((len(words) + 1, VECTOR_SIZE), np.int8)
        reduced = _principal_components(unit(vectors.space.dense()[places]))
        table[1:, : reduced.shape[1]] = np.rint(reduced * _LEVELS).clip(-127, 127)
        values, counts = np.unique(_keys(attributes), return_counts=True)
        return cls(words, table, values[counts >= _FEWEST_SIGHTINGS])

    def rows(self, attributes: Array) -> Array:
        """For each word, the row of its vector, and then those of its EMBEDDED attributes."""
        of_vector = _rows_in(self.words, attributes[:, ATTRIBUTES.index("word")])
        return np.column_stack([of_vector, _rows_in(self.values, _keys(attributes))])

    def read(self, rows: Array, embeddings: Array) -> Array:
        """For each word, its vector beside the sum of its embeddings."""
        of_vector, *of_embeddings = rows.T
        summed = sum(embeddings[column] for column in of_embeddings)
        return np.hstack([self.vectors[of_vector] * np.float32(1 / _LEVELS), summed])

    def pack(self) -> Stored:
        return Stored({}, {"words": self.words, "vectors": self.vectors, "values": self.values})

    @classmethod
    def unpack(cls, stored: Stored) -> "Inputs":
        words = stored.array("words", np.uint32, [None])
        vectors = stored.array("vectors", np.int8, [len(words) + 1, VECTOR_SIZE])
        return cls(words, vectors, stored.array("values", np.int64, [None]))


def _principal_components(points: Array) -> Array:
    """The VECTOR_SIZE directions in which the points vary most, scaled so that a value is about 1."""
    centred = points - points.mean(axis=0)
    with threadpool_limits(1):  # threads would change the sums
        _, directions = np.linalg.eigh(centred.T @ centred)
        reduced = centred @ directions[:, ::-1][:, :VECTOR_SIZE]
    return reduced / (reduced.std() or 1)


def _keys(attributes: Array) -> Array:
    """A code and its attribute as one number, so that the lemma `be` is not the word `be`."""
    columns = np.array([ATTRIBUTES.index(name) for name in EMBEDDED], np.int64)
    return columns << 32 | attributes[:, columns]


def _rows_in(known: Array, keys: Array) -> Array:
    """Places in a sorted array, counted from 1, or UNKNOWN."""
    if not len(known):
        return np.full(keys.shape, UNKNOWN)
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, places + 1, UNKNOWN)
