"""How much a string looks like a word of the language, by an n-gram model of the letters of its distinct words."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.stored import Stored
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.kneser_ney import KneserNey
from workings.lm.algorithms.smoothing import Smoothing
from workings.lm.counting import count_ngrams
from workings.lm.counts import Counts
from workings.tokenizer.lexicon import with_boundaries

_ORDER = 6


class Novelty:
    """Symbols are the channel's, whose EDGE and OTHER are a stream's BOUNDARY and UNKNOWN."""

    def __init__(self, counts: Counts) -> None:
        self.counts, self._estimator = counts, KneserNey(counts, _ORDER, Markers(), Smoothing("kneser-ney"))

    @classmethod
    def train(cls, words: Ragged, symbols: int, threads: int | None) -> "Novelty":
        stream = with_boundaries(words)
        return cls(count_ngrams(stream, np.bincount(stream[:-1], minlength=symbols), _ORDER, threads))

    @classmethod
    def unpack(cls, stored: Stored, symbols: int) -> "Novelty":
        counts = Counts.unpack(stored)
        stored.require(counts.trie.order == _ORDER and len(counts.of(1, slice(None))) == symbols, "trie")
        return cls(counts)

    def log_probabilities(self, words: Ragged) -> Array:
        logs = np.log(self._estimator.probabilities(with_boundaries(words))[1:])
        return Ragged(logs, words.offsets + np.arange(words.size + 1)).sums()
