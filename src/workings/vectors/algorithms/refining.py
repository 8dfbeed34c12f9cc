"""Skip-gram's vectors, made better for comparing words. Training leaves a word vector v and a context vector u.

    blend = the mean of v + u / 2 over the ends of the last half of the epochs
    x = blend − the mean of that over all words, each weighted by √count
    refined = ‖x‖ × unit(unit(x) + pull × guess),   where pull = trust × 1.5 × 500 / (500 + count)

The context vector is a second estimate of the word (Levy, Goldberg and Dagan, 2015). Each epoch leaves a word leaning
towards the texts that it met last, and a mean over epochs evens that out. The mean over words is what all share through
the noise, and it makes any two rare words look alike (Mu and Viswanath, 2018). The guess is what the other words with
the same character n-grams say of a word's direction, and trust is how well such guesses do here.
"""

import numpy as np
from scipy import sparse

from workings.algorithms.fasttext_hashing import Hashing, character_runs
from workings.core import spill
from workings.core.arrays import Array, Ragged

_CONTEXT_SHARE = 0.5
_STRONGEST_PULL = 1.5
_COUNT_OF_HALF_PULL = 500
_NGRAMS = Hashing(word_ngrams=1, buckets=2**31 - 1, shortest=4, longest=6)
_PRIOR_WORDS = 2  # of no direction, so that an n-gram of few words says less
_ROWS_AT_ONCE = 256
_COLUMNS_AT_ONCE = 16  # there are several times as many n-grams as words


class Blend:
    """Follows the two matrices while they are trained. After the last epoch, `mean` is the blend."""

    def __init__(self, vectors: Array, contexts: Array, epochs: int) -> None:
        self._vectors = vectors
        self._contexts = contexts
        self._epochs = range(epochs // 2, epochs)
        self.mean = np.zeros(vectors.shape, np.float32)

    def after_epoch(self, epoch: int) -> None:
        if epoch in self._epochs:
            for rows in spill.blocks(len(self.mean), _ROWS_AT_ONCE):
                mixed = self._vectors[rows] + _CONTEXT_SHARE * self._contexts[rows]
                self.mean[rows] += mixed / len(self._epochs)


def refine(words: Ragged, counts: Array, refined: Array) -> None:
    """Turn a blend into the refined vectors, in place."""
    weights = np.sqrt(counts)
    refined -= np.einsum("i,ij->j", weights / weights.sum(), refined).astype(np.float32)
    lengths = _normalize(refined)
    guesses = guess_from_spelling(words, refined)
    pulls = trust_in(guesses, refined) * _STRONGEST_PULL * _COUNT_OF_HALF_PULL / (_COUNT_OF_HALF_PULL + counts)
    guesses *= pulls.astype(np.float32)[:, None]
    refined += guesses
    _normalize(refined)
    refined *= lengths


def guess_from_spelling(words: Ragged, vectors: Array) -> Array:
    """For each word, a weighted mean of the others' vectors. Each n-gram spreads a vote over those that have it."""
    has = _shared_ngrams(words)
    others = has.sum(axis=0) - 1
    votes = (1 / (others + _PRIOR_WORDS)).astype(np.float32)
    own_votes = (has @ votes)[:, None]
    all_votes = np.maximum(has @ (votes * others), 1)[:, None]
    guesses = np.empty_like(vectors)
    for columns in spill.blocks(vectors.shape[1], _COLUMNS_AT_ONCE):
        part = np.ascontiguousarray(vectors[:, columns])
        by_ngram = has.T @ part
        by_ngram *= votes[:, None]
        guesses[:, columns] = (has @ by_ngram - own_votes * part) / all_votes
    return guesses


def trust_in(guesses: Array, vectors: Array) -> float:
    """The slope of the vectors on their guesses, from 0 to 1. It is near 0 where words are arbitrary, as ids are."""
    agreement = np.einsum("ij,ij->i", guesses, vectors).sum(dtype=np.float64)
    spread = np.einsum("ij,ij->i", guesses, guesses).sum(dtype=np.float64)
    return float(np.clip(agreement / spread, 0, 1)) if spread else 0


def _shared_ngrams(words: Ragged) -> sparse.csr_array:
    """A row for each word, with a 1 for each of its n-grams that another word has too."""
    runs = character_runs(words, _NGRAMS)
    ngrams, columns = np.unique(runs.values, return_inverse=True)
    has = sparse.csr_array((np.ones(len(columns), np.float32), columns, runs.offsets), (words.size, len(ngrams)))
    has.sum_duplicates()
    has.data[:] = 1
    return has[:, np.flatnonzero(has.sum(axis=0) > 1)]


def _normalize(vectors: Array) -> Array:
    """In place. Returns the lengths that they had, as a column."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    vectors /= np.where(lengths > 0, lengths, 1)
    return lengths
