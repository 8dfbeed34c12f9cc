"""The slips that are not edits of letters: marks and spaces that are missing, stray spaces, and known misspellings."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.speller.context import NO_TOKEN
from workings.speller.ranked import Ranked, Slip
from workings.speller.vocabulary import Vocabulary
from workings.structures.wordtable import Spans
from workings.tokenizer.lexicon import UNKNOWN

_ACCENT_COST, CONTRACTION_COST, _POSSESSIVE_COST = 3.0, 0.5, 7.0
_PRONOUN_SHARE, _PLURAL_SHARE = 5e-5, 0.01
_PLAIN_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "'": None, "’": None})
_MARK = re.compile("[œæ'’\u0300-\u036f]")

_SPLIT_COST, _SPLIT_COST_PER_LETTER, _LONG_PART = 0.4, 1.5, 4
_LEAST_SHARE_BY_LENGTH = np.array([0, 3e-3, 1e-4, 0])  # nearly any short string is a word somewhere
_PREFIX_SHARE, _FEWEST_DERIVED = 4e-4, 5  # of the known words, a prefix starts this share, and this many
_SHORTEST_STEM, _FUNCTION_WORD_SHARE = 4, 1e-3  # a shorter or a commoner word takes no prefix
_PHRASE_SHARE = 2e-6  # the least share of the corpus that a common phrase has
_FIXED_SHARE = 0.25  # of the uses of its rarer word, a fixed phrase has at least this share
_STRAY_SHARE = 0.005  # if its words are run together more often than this, that is a word too
_JOIN_COST, _VARIANT_SHARE = 1.4, 0.02
_LEAST_JOINED_SHARE, _LEAST_SHARE_WITH_A_LETTER = 1e-6, 1e-4

_KNOWN_COST, _UNLIKE_COST, _IN_USE_SHARE, _MOST_RIGHT_WORDS = 1.5, 20.0, 0.1, 2


class Marks:
    """Apostrophes, accents and ligatures that were left out."""

    def __init__(self, vocabulary: Vocabulary, ids: Array, names: Sequence[str]) -> None:
        """The corrections come by falling count."""
        self._vocabulary, self._marked = vocabulary, dict[str, int]()
        for id, name in zip(ids.tolist(), names, strict=True):
            if not (name.isascii() and name.isalpha()) and not _is_bare(name):
                accented = name.translate(_PLAIN_LETTERS)
                bare = "".join(c for c in unicodedata.normalize("NFD", accented) if not "\u0300" <= c <= "\u036f")
                for spelling in {accented, bare} - {name}:
                    self._marked.setdefault(spelling, id)

    def restored(self, words: Sequence[str], counts: Array) -> Ranked:
        vocabulary = self._vocabulary
        ids = np.array([self._marked.get(word, UNKNOWN) for word in words], np.int32)
        hosts, clitics = vocabulary.tokens[ids].T
        # After any but a common word that has no plural, such as that, a bare s is likely a plural's.
        host_counts = vocabulary.counts[hosts]
        has_plural = (host_counts < _PRONOUN_SHARE * vocabulary.total) | (counts > _PLURAL_SHARE * host_counts)
        kinds = [has_plural & (clitics == vocabulary.ids(["'s"])), clitics != NO_TOKEN]
        edits = np.select(kinds, [_POSSESSIVE_COST, CONTRACTION_COST], _ACCENT_COST)
        return Ranked.of(Slip.MARKS_LEFT_OUT, ids, vocabulary.counts[ids], edits)


def _is_bare(name: str) -> bool:
    """Most words of most scripts, which so need no look at each letter."""
    return unicodedata.is_normalized("NFD", name) and not _MARK.search(name)


class _Cuts(NamedTuple):
    """A row for each way to part one of some words into two known ones. Lengths are in bytes."""

    rows: Array
    firsts: Array
    seconds: Array
    first_lengths: Array
    second_lengths: Array


class Spaces:
    """Words that were run together, or written apart."""

    def __init__(self, vocabulary: Vocabulary, ids: Array, names: Sequence[str]) -> None:
        self._vocabulary = vocabulary
        self._is_correction, self._is_part = np.zeros((2, vocabulary.size), np.bool_)
        self._is_correction[ids] = True
        least_shares = _LEAST_SHARE_BY_LENGTH.take(list(map(len, names)), mode="clip")
        is_common = vocabulary.counts[ids] >= least_shares * vocabulary.total
        self._is_part[ids] = is_common & (vocabulary.tokens[ids, 1] == NO_TOKEN)
        # A prefix is a word that makes many known words out of others.
        cuts = self._cuts(Spans.of_texts(names))
        derived = np.bincount(cuts.firsts[cuts.second_lengths > _SHORTEST_STEM], minlength=vocabulary.size)
        self._is_prefix = derived >= max(_PREFIX_SHARE * len(names), _FEWEST_DERIVED)

    def split(self, forms: Ragged) -> Ranked:
        """The likeliest way to part each word into two."""
        cuts = self._cuts(Spans.of_rows(forms))
        counts = self._vocabulary.pair_counts(cuts.firsts, cuts.seconds)
        allowed = np.flatnonzero(~self._may_be_derived(cuts, counts))
        by_count = allowed[np.lexsort((-counts[allowed], cuts.rows[allowed]))]
        words, first_of_word = np.unique(cuts.rows[by_count], return_index=True)
        best = by_count[first_of_word]

        split = Ranked.of(Slip.SPACE_LEFT_OUT, np.full(forms.size, UNKNOWN, np.int32), np.zeros(forms.size), 0.0)
        split.ids[words], split.seconds[words] = cuts.firsts[best], cuts.seconds[best]
        split.counts[words] = counts[best]
        # Short words cling to their neighbours. Two long ones are more often a compound.
        shorter = np.minimum(cuts.first_lengths, cuts.second_lengths)[best]
        split.edits[words] = _SPLIT_COST + _SPLIT_COST_PER_LETTER * np.minimum(shorter, _LONG_PART)
        return split

    def _cuts(self, forms: Spans) -> _Cuts:
        lengths = forms.ends - forms.starts
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        shifts = (forms.starts - offsets_of(lengths)[:-1]).astype(np.uint32)
        places = np.arange(len(rows), dtype=np.uint32) + shifts[rows]
        firsts = self._vocabulary.find(Spans(forms.text, forms.starts[rows], places))
        fits = self._is_part[firsts]
        rows, places, firsts = rows[fits], places[fits], firsts[fits]
        starts, ends = forms.starts[rows], forms.ends[rows]
        seconds = self._vocabulary.find(Spans(forms.text, places, ends))
        fits = self._is_part[seconds]
        return _Cuts(rows[fits], firsts[fits], seconds[fits], (places - starts)[fits], (ends - places)[fits])

    def _may_be_derived(self, cuts: _Cuts, pair_counts: Array) -> Array:
        """A prefix and a stem may be one new word, unless they are a common phrase such as in fact."""
        total, second_counts = self._vocabulary.total, self._vocabulary.counts[cuts.seconds]
        is_stem = (cuts.second_lengths >= _SHORTEST_STEM) & (second_counts < _FUNCTION_WORD_SHARE * total)
        is_phrase = pair_counts >= _PHRASE_SHARE * total
        return self._is_prefix[cuts.firsts] & is_stem & ~is_phrase

    def joined(self, firsts: Array, seconds: Array, joined: Array, has_single_letter: Array) -> Ranked:
        """For pairs of typed words, with the ids that they have without their space."""
        vocabulary = self._vocabulary
        apart, together = vocabulary.pair_counts(firsts, seconds), vocabulary.counts[joined]
        least_share = np.where(has_single_letter, _LEAST_SHARE_WITH_A_LETTER, _LEAST_JOINED_SHARE)
        is_slip = (
            self._is_correction[joined] & ~vocabulary.is_name[joined] & (together >= least_share * vocabulary.total)
        )
        is_slip &= (
            apart < _VARIANT_SHARE * together
        )  # where the corpus often has both, as with per cent, either is right
        if not vocabulary.context:  # nothing then says that two right words do not belong together
            is_slip &= (firsts == UNKNOWN) | (seconds == UNKNOWN)
        if not vocabulary.has_full_dictionary:
            is_slip &= ~vocabulary.is_listed[firsts] & ~vocabulary.is_listed[seconds]
        together_at = Ranked.of(Slip.SPACE_PUT_IN, joined, together, np.where(is_slip, _JOIN_COST, np.inf))
        return Ranked.beside([Ranked.of(Slip.NONE, firsts, apart, 0.0, seconds), together_at])


def is_fixed_phrase(vocabulary: Vocabulary, ranked: Ranked) -> Array:
    """Which candidates are two words of which one is much used in just that phrase, as in `a lot` and `at least`."""
    rarer = np.minimum(vocabulary.counts[ranked.ids], vocabulary.counts[ranked.seconds])
    is_fixed = ranked.counts >= np.maximum(_PHRASE_SHARE * vocabulary.total, _FIXED_SHARE * rarer)
    is_no_word = ranked.counts[:, :1] < _STRAY_SHARE * ranked.counts
    return (ranked.slips == Slip.SPACE_LEFT_OUT) & np.isfinite(ranked.edits) & is_fixed & is_no_word


def drop_halves_of_fixed_phrases(vocabulary: Vocabulary, ranked: Ranked) -> None:
    """Whoever types `alot` has left out a space, and has not put a stray letter before `lot`."""
    rows, columns = np.nonzero(is_fixed_phrase(vocabulary, ranked))
    halves = np.column_stack([ranked.ids[rows, columns], ranked.seconds[rows, columns]])
    is_half = (ranked.ids[rows, :, None] == halves[:, None]).any(axis=2) & (ranked.seconds[rows] == NO_TOKEN)
    is_half[:, 0] = False
    ranked.edits[rows] = np.where(is_half, np.inf, ranked.edits[rows])


class Misspellings:
    """The wrong words of the training pairs. Those of one right word share its chance."""

    def __init__(self, vocabulary: Vocabulary, pairs: Sequence[Sequence[str]]) -> None:
        wrongs, rights = [wrong for wrong, _ in pairs], [right for _, right in pairs]
        ids = vocabulary.ids(rights)
        self._vocabulary, self._rights, self._ids, self._ways = vocabulary, rights, ids, Counter(rights)
        self._pairs_of: dict[str, tuple[int, ...]] = {}
        # Lists of errors have variants too, such as judgement, which the corpus shows to be in use.
        is_in_use = vocabulary.counts[vocabulary.ids(wrongs)] > _IN_USE_SHARE * vocabulary.counts[ids] + 1
        by_count = np.argsort(-vocabulary.counts[ids], kind="stable")
        for place in by_count[~is_in_use[by_count]].tolist():
            self._pairs_of[wrongs[place]] = (*self._pairs_of.get(wrongs[place], ()), place)[:_MOST_RIGHT_WORDS]

    def corrected(self, words: Sequence[str]) -> Ranked:
        shape = len(words), _MOST_RIGHT_WORDS
        ids, edits = np.full(shape, UNKNOWN, np.int32), np.zeros(shape)
        for row, word in enumerate(words):
            for column, place in enumerate(self._pairs_of.get(word, ())):
                right = self._rights[place]
                # They also have freaks and mere mix-ups, such as she for it.
                unlikeness = 1 - SequenceMatcher(None, word, right).ratio()
                ids[row, column] = self._ids[place]
                edits[row, column] = _KNOWN_COST + math.log(self._ways[right]) + _UNLIKE_COST * unlikeness**2
        return Ranked.of(Slip.KNOWN_MISSPELLING, ids, self._vocabulary.counts[ids], edits)
