"""The words that a typed one may stand for, and their priors where there is no text around it.

as typed:      −ln P(word)
a correction:  −ln P(correction) − ln P(typed | correction)
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.jobs import Workers
from workings.documents.chunk import as_bytes
from workings.speller import negations
from workings.speller.candidates import Dictionary
from workings.speller.channel import OTHER, Channel, codes_of
from workings.speller.context import NO_TOKEN
from workings.speller.distance import are_one_edit_apart
from workings.speller.inflections import Inflections
from workings.speller.informal import INFORMAL
from workings.speller.novelty import Novelty
from workings.speller.ranked import Ranked, Slip
from workings.speller.slips import CONTRACTION_COST, Marks, Misspellings, Spaces
from workings.speller.vocabulary import Vocabulary
from workings.structures.wordtable import Spans
from workings.tokenizer.lexicon import UNKNOWN

TINY_COUNT = 1e-300
PRIOR_POWER = 0.8  # flattens the corrections' priors: rare words are misspelled more often
_NEW_WORD_WEIGHT = 0.03  # in a list of words to be corrected, a new one is seldom meant
_TRUSTED_COUNT, _LEAST_TRUST, _MOST_TRUST = 40, 0.02, 50  # a rare word may be the corpus's own slip
_TOKENS_PER_SLIP = 500_000
# How much of a candidate's cost its context may make up for, against a rare word and against a trusted one.
_RARE_REACH, _TRUSTED_REACH, _TEXT_MARGIN, _SLIP_REACH = 3.0, 6.0, 5.0, 2.0
_REGULAR = 0.15  # the reliability of a rule that makes a regular inflection


class Evidence(NamedTuple):
    """What is known of each typed word and its candidates, beside their counts and edits.

    Attributes
    ----------
    letters
        The probability of the word's letters.
    regularity
        The reliability of the best rule that makes it from a known word.
    is_farther
        For each candidate: it is several edits away, and another is only one.
    is_passed_over
        For each candidate: the training pairs list the typed word, for another word that is as near.
    """

    letters: Array
    regularity: Array
    is_farther: Array
    is_passed_over: Array

    @classmethod
    def none_for(cls, ranked: Ranked) -> "Evidence":
        zeros, nowhere = np.zeros(len(ranked.ids)), np.zeros(ranked.ids.shape, np.bool_)
        return cls(zeros, zeros, nowhere, nowhere)


class AsTyped(NamedTuple):
    """How often each word is meant as it is typed: a share of its own count, and a count as a new word or form."""

    share: Array
    as_new: Array
    as_inflected: Array

    def uses(self, counts: Array) -> Array:
        return counts * self.share + self.as_new + self.as_inflected


class _Typed(NamedTuple):
    """Some typed words, in each form that the search needs."""

    words: Sequence[str]
    forms: Ragged
    codes: Ragged
    symbols: Ragged
    ids: Array
    counts: Array
    letters: Array


class Ranker:
    def __init__(
        self, vocabulary: Vocabulary, channel: Channel, novelty: Novelty, pairs: Sequence[Sequence[str]], min_count: int
    ) -> None:
        self.vocabulary, self.channel, self.novelty = vocabulary, channel, novelty
        self.pairs, self.min_count = pairs, min_count

    def prepare(self) -> None:
        """Build the indexes now, so that threads do not each build them."""
        _ = self._dictionary, self._marks, self.spaces, self._inflections, self._misspellings

    def rank_alone(self, words: Sequence[str], reach: float, workers: Workers | None) -> tuple[Ranked, Array]:
        """With the probability of each word's letters. Edits that cost over `reach` more than it are left out."""
        typed = self._typed(words)
        limits = self._typed_priors(typed.counts, typed.letters) + reach
        ranked = Ranked.beside(self._candidates(typed, limits, reach, workers))
        self._drop_barred(words, ranked)
        return ranked, typed.letters

    def rank_in_text(self, words: Sequence[str]) -> tuple[Ranked, Evidence]:
        """With all the candidates that context could bring to the front."""
        typed = self._typed(words)
        limits = np.where(
            typed.counts > self._real_word_count,
            np.log(self.vocabulary.total / typed.counts.clip(1)) + _TRUSTED_REACH,
            self._typed_priors(typed.counts, typed.letters) + _RARE_REACH,
        )
        taught = self._misspellings.corrected(words)
        ranked = Ranked.beside([*self._candidates(typed, limits, _TEXT_MARGIN, None), taught])
        self._drop_barred(words, ranked)
        edits = ranked.edits[:, 1:]
        edits[self._priors(ranked.counts[:, 1:]) + edits > limits[:, None] + _SLIP_REACH] = np.inf
        if self.vocabulary.is_english:
            edits[np.array([word in INFORMAL for word in words], np.bool_)] = np.inf
        # Context from a formal corpus would rather have these for theres, but the writer left out only an apostrophe.
        is_contraction = (ranked.slips == Slip.MARKS_LEFT_OUT) & (ranked.edits == CONTRACTION_COST)
        lacks_apostrophe = is_contraction.any(axis=1, keepdims=True) & (ranked.counts[:, :1] <= _TRUSTED_COUNT)
        edits[(lacks_apostrophe & ~is_contraction)[:, 1:]] = np.inf

        is_taught = (ranked.ids[:, :, None] == taught.ids[:, None, :]).any(axis=2) & np.isfinite(ranked.edits)
        is_taught &= (ranked.ids != UNKNOWN) & (ranked.seconds == NO_TOKEN)
        is_misspelling = is_taught.any(axis=1) & (typed.counts <= self._real_word_count)
        regularity = self._keep_inflections(words, ranked, ranked.has_rival & ~is_misspelling)
        is_near, is_untaught = self._one_edit_away(words, ranked), ~is_taught & (ranked.slips == Slip.LETTERS)
        is_farther = is_untaught & ~is_near & is_near.any(axis=1, keepdims=True)
        is_nearer_than_taught = is_near & ~(is_near & is_taught).any(axis=1, keepdims=True)
        is_passed_over = is_untaught & is_misspelling[:, None] & ~is_nearer_than_taught
        return ranked, Evidence(typed.letters, regularity, is_farther, is_passed_over)

    def _one_edit_away(self, words: Sequence[str], ranked: Ranked) -> Array:
        is_rival = np.isfinite(ranked.edits) & (ranked.slips != Slip.NONE)
        rows, columns = np.nonzero(is_rival)
        names = self.vocabulary.phrases(ranked.ids[rows, columns], ranked.seconds[rows, columns])
        is_near = np.zeros(is_rival.shape, np.bool_)
        is_near[rows, columns] = [
            are_one_edit_apart(words[row], name) for row, name in zip(rows.tolist(), names, strict=True)
        ]
        return is_near

    def _keep_inflections(self, words: Sequence[str], ranked: Ranked, may_be_regular: Array) -> Array:
        """Bar the changes from one form of a word to another, which would correct grammar. Give the regularities."""
        regularity = np.zeros(len(words))
        for row in np.flatnonzero(may_be_regular).tolist():
            if relatives := self._inflections.relatives(words[row]):
                regularity[row] = max(relatives.values())
                for column, name in self._named_rivals(ranked, row):
                    if relatives.get(name, 0) >= _REGULAR:
                        ranked.edits[row, column] = np.inf
        return regularity

    def priors_alone(self, ranked: Ranked, letters: Array) -> Array:
        return np.column_stack([self._typed_priors(ranked.counts[:, 0], letters), self._priors(ranked.counts[:, 1:])])

    def as_typed_alone(self, counts: Array, letters: Array) -> AsTyped:
        """A word has its own count, and its share of what is set aside for words that are not known."""
        share = np.clip(counts / _TRUSTED_COUNT, _LEAST_TRUST, _MOST_TRUST)
        return AsTyped(share, _NEW_WORD_WEIGHT * self.vocabulary.new_words * letters, np.zeros(len(counts)))

    @cached_property
    def spaces(self) -> Spaces:
        return Spaces(self.vocabulary, *self._corrections)

    def _typed(self, words: Sequence[str]) -> _Typed:
        forms, codes = Ragged.of_bytes(list(map(as_bytes, words))), codes_of(words)
        ids = self.vocabulary.find(Spans.of_rows(forms))
        symbols = codes._replace(values=self.channel.symbols(codes.values))
        letters = np.exp(self.novelty.log_probabilities(symbols))
        return _Typed(words, forms, codes, symbols, ids, self.vocabulary.counts[ids], letters)

    def _typed_priors(self, counts: Array, letters: Array) -> Array:
        uses = self.as_typed_alone(counts, letters).uses(counts)
        return np.log(self.vocabulary.total) - np.log(uses + TINY_COUNT)

    def _priors(self, counts: Array) -> Array:
        """A pair of words that was never seen has a count under 1, which is not flattened upwards."""
        return np.log(self.vocabulary.total) - np.log(np.minimum(counts**PRIOR_POWER, counts) + TINY_COUNT)

    def _candidates(self, typed: _Typed, limits: Array, margin: float, workers: Workers | None) -> list[Ranked]:
        foreign_letters = typed.symbols._replace(values=typed.symbols.values == OTHER).sums()
        limits = np.where(3 * foreign_letters > typed.codes.lengths, 0, limits)
        found, edits = self._dictionary.search(typed.codes, typed.symbols.values, limits, margin, workers)
        near = np.where(found < 0, UNKNOWN, self._corrections[0][found])
        return [
            Ranked.of(Slip.NONE, typed.ids, typed.counts, 0.0),
            Ranked.of(Slip.LETTERS, near, self.vocabulary.counts[near], edits),
            self._marks.restored(typed.words, typed.counts),
            self.spaces.split(typed.forms),
        ]

    def _drop_barred(self, words: Sequence[str], ranked: Ranked) -> None:
        """The dearer of two ways to one candidate, and the changes that are never made."""
        ids, edits, vocabulary = ranked.ids, ranked.edits, self.vocabulary
        for column in range(1, ids.shape[1]):
            is_same = (ids == ids[:, [column]]) & (ranked.seconds == ranked.seconds[:, [column]])
            is_same[:, column] = False
            edits[(is_same & (edits <= edits[:, [column]])).any(axis=1), column] = np.inf

        # A full dictionary also lists the words that slips land on. Only common ones can be told by their context.
        is_kept = vocabulary.is_listed[ids[:, 0]]
        if vocabulary.has_full_dictionary and vocabulary.context:
            is_kept &= vocabulary.corpus_counts[ids[:, 0]] <= _TRUSTED_COUNT
            is_kept &= ~np.isin(words, negations.WITHOUT_APOSTROPHE)
        edits[is_kept, 1:] = np.inf

        for row, word in enumerate(words):
            if negations.may_be_lost(word):
                for column, name in self._named_rivals(ranked, row):
                    if negations.is_lost(word, name):
                        edits[row, column] = np.inf
        is_real = ranked.counts[:, :1] > self._real_word_count
        adds_negation = is_real & np.isin(ids, self._negations) & (ranked.slips != Slip.MARKS_LEFT_OUT)
        edits[adds_negation & (ranked.slips != Slip.NONE)] = np.inf

    def _named_rivals(self, ranked: Ranked, row: int) -> list[tuple[int, str]]:
        columns = ranked.rivals(row)
        names = self.vocabulary.phrases(ranked.ids[row, columns], ranked.seconds[row, columns])
        return list(zip(columns, names, strict=True))

    @property
    def _real_word_count(self) -> float:
        """A word that occurs more often is no slip of the corpus. A small corpus has few of those."""
        return min(_TRUSTED_COUNT, self.vocabulary.total / _TOKENS_PER_SLIP)

    @cached_property
    def _corrections(self) -> tuple[Array, list[str]]:
        """The ids and forms of the words that others may become."""
        return self.vocabulary.commonest(self.min_count)

    @cached_property
    def _dictionary(self) -> Dictionary:
        ids, names = self._corrections
        return Dictionary.of(codes_of(names), self._priors(self.vocabulary.counts[ids]), self.channel)

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self.vocabulary, *self._corrections)

    @cached_property
    def _misspellings(self) -> Misspellings:
        return Misspellings(self.vocabulary, self.pairs)

    @cached_property
    def _inflections(self) -> Inflections:
        ids, names = self._corrections
        words = compress(names, (~self.vocabulary.is_name[ids]).tolist())
        return Inflections([word for word in words if "'" not in word])

    @cached_property
    def _negations(self) -> Array:
        return self.vocabulary.ids(sorted(negations.WORDS))
