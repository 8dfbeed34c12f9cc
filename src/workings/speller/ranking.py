"""Weighing a typed word against the words that it may stand for. Costs are in nats, and the least wins.

as typed:      −ln P(word)
a correction:  −ln P(correction) − ln P(typed | correction)
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array, Ragged
from workings.core.jobs import Workers
from workings.documents.chunk import as_bytes, as_text
from workings.documents.wrapping import UNSPACED
from workings.lm.estimators.counted import Counted
from workings.lm.model import NgramModel
from workings.speller.candidates import KEPT, LONGEST_WORD, Dictionary
from workings.speller.channel import OTHER, Channel, codes_of
from workings.speller.novelty import Novelty
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN

_LETTERS = regex.compile(rf"(?:(?!{UNSPACED})\p{{L}}\p{{M}}*)+")
# These were tuned together on held-out pairs and clean text.
_CONTEXT_WEIGHT, CONTEXT_REACH = 0.6, 3.0
_PRIOR_POWER = 0.8  # flattens the corrections' priors: rare words are misspelled more often
_NEW_WORD_WEIGHT = 0.03
_TRUSTED_COUNT, _LEAST_TRUST, _MOST_TRUST = 40, 0.02, 50  # a rare word may be the corpus's own slip


class Ranked(NamedTuple):
    """A row for each typed word. Column 0 is the word as typed; a column without a candidate costs infinity."""

    ids: Array
    priors: Array
    edits: Array

    def take(self, rows: Array) -> "Ranked":
        return Ranked(*(table[rows] for table in self))


def is_word(text: str) -> bool:
    """Letters alone, of a script that has spaces."""
    return len(text) <= LONGEST_WORD and (text.isalpha() if text.isascii() else bool(_LETTERS.fullmatch(text)))


class Ranker:
    def __init__(self, lm: NgramModel, channel: Channel, novelty: Novelty, name_costs: Array, min_count: int) -> None:
        """`name_costs` has −ln of the share of each word's uses that are in lower case."""
        assert isinstance(lm.estimator, Counted)
        self.lm, self.channel, self.novelty, self._min_count = lm, channel, novelty, min_count
        self.name_costs = name_costs
        self._counts = lm.estimator.counts.of(1, slice(None))

    @property
    def has_corrections(self) -> bool:
        return any(is_word(as_text(self.lm.lexicon.entries.row(row).tobytes())) for row in self._frequent)

    def prepare(self) -> None:
        """Build the index now, so that threads do not each build one."""
        _ = self._dictionary

    def rank(self, words: Sequence[str], reach: float, workers: Workers | None = None) -> Ranked:
        """Without context. Candidates that cost over `reach` more than the typed word are left out."""
        typed, ids = codes_of(words), self.lm.lexicon.ids(Ragged.of_bytes(list(map(as_bytes, words))))
        symbols = typed._replace(values=self.channel.symbols(typed.values))
        # A word's own count, and its share of what is set aside for words that the corpus lacks.
        seen = self._counts[ids] * (ids != UNKNOWN)
        seen = seen * np.clip(seen / _TRUSTED_COUNT, _LEAST_TRUST, _MOST_TRUST)
        unseen = self._new_words * np.exp(self.novelty.log_probabilities(symbols))
        own = np.log(self._total) - np.log(seen + unseen + 1e-300)
        is_foreign = 3 * symbols._replace(values=symbols.values == OTHER).sums() > typed.lengths
        dictionary, entries = self._dictionary
        found, edits = dictionary.search(typed, symbols.values, np.where(is_foreign, 0, own + reach), reach, workers)
        columns = (ids, entries[found]), (own, dictionary.priors[found]), (np.zeros(len(ids)), edits)
        return Ranked(*(np.column_stack(pair) for pair in columns))

    def context_costs(self, ranked: Ranked, stream: Array, positions: Array) -> Array:
        """What the words on both sides add to each candidate's cost, over what its prior has said already."""
        reach, size = self.lm.order - 1, 2 * self.lm.order
        windows = np.pad(stream, reach, constant_values=BOUNDARY)[positions[:, None] + np.arange(size - 1)]
        windows = np.repeat(np.pad(windows, ((0, 0), (0, 1)), constant_values=BOUNDARY)[:, None], 1 + KEPT, axis=1)
        windows[:, :, reach] = ranked.ids
        logs = np.log(self.lm.estimator.probabilities(windows.ravel())).reshape(windows.shape)[:, :, reach:-1]
        boundaries = np.cumsum(windows[:, :, reach - 1 : -2] == BOUNDARY, axis=2)
        is_same_line = boundaries <= boundaries[:, :, :1]
        costs = np.log(self._counts[ranked.ids].clip(1) / self._total) - (logs * is_same_line).sum(axis=2)
        return _CONTEXT_WEIGHT * (costs - costs[:, :1])

    @cached_property
    def _total(self) -> float:
        return float(self._counts.sum())

    @cached_property
    def _new_words(self) -> float:
        """As Good and Turing would, from those seen once."""
        return _NEW_WORD_WEIGHT * (1 + np.count_nonzero(self._counts[FIRST_ENTRY:] == 1))

    @property
    def _frequent(self) -> Array:
        return np.flatnonzero(self._counts[FIRST_ENTRY:] >= self._min_count)

    @cached_property
    def _dictionary(self) -> tuple[Dictionary, Array]:
        names = list(map(as_text, self.lm.lexicon.entries.take(self._frequent).to_bytes()))
        rows = np.array([row for row, name in enumerate(names) if is_word(name)], np.int64)
        priors = np.log(self._total) - _PRIOR_POWER * np.log(self._counts[rows + FIRST_ENTRY])
        return Dictionary.of(codes_of([names[row] for row in rows]), priors, self.channel), rows + FIRST_ENTRY


def chances(costs: Array) -> Array:
    weights = np.exp(costs.min(axis=1, keepdims=True) - costs)
    return weights / weights.sum(axis=1, keepdims=True)


def choose(costs: Array, threshold: float) -> Array:
    """The best correction's column where the word is that likely to be wrong, and else 0."""
    return (1 + costs[:, 1:].argmin(axis=1)) * (1 - chances(costs)[:, 0] > threshold)
