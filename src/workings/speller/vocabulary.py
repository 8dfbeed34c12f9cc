"""Every word that a speller knows: the corpus's, the contractions that its splitter parts, and a dictionary's."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import regex

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.documents.wrapping import UNSPACED
from workings.speller import negations
from workings.speller.candidates import LONGEST_WORD
from workings.speller.context import NO_TOKEN, Context
from workings.speller.dictionaries import WordList
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import FIRST_ENTRY, UNKNOWN
from workings.words.splitting import Words

MOST_NAME_COST = 4.0
_LETTERS = rf"(?:(?!{UNSPACED})\p{{L}}\p{{M}}*)+"
_FIRST_UNSPACED = "\u0e00"  # where Thai begins
_WORD = regex.compile(rf"{_LETTERS}(?:['’]{_LETTERS})?")
_ELIDED, _CLITIC = regex.compile(r"\p{L}+['’]"), regex.compile(r"['’]\p{L}+|n['’]t")
_MANY, _NEWLINE = 100, ord("\n")  # so many names are sooner decoded as one text
_MOST_CONTRACTIONS = 2000
_NEGATED_SHARE = 0.03  # of an auxiliary's uses; a formal corpus has far fewer than the texts that need correcting
_LISTED_COUNT = 3.0  # what a word counts for being in a dictionary
_MOST_LISTED_TOKENS = 2e7  # larger counts are scaled down to this sum, so that they do not drown a corpus
_LEAST_SHARE_OF_THE, _TOO_FEW_TO_TELL = 0.002, 1000
_SHORTER_IS_COMMONER, _SHORT_WORD, _LONG_WORD = 3.0, 3, 6
_LEAST_SHARE = 1e-12
_FULL_COVERAGE = 0.8
_UNLISTED_TRUST, _TOO_COMMON_FOR_A_SLIP = 0.1, 40
_NEW_WORDS_PER_LISTED, _LEAST_SHARE_SEEN_ONCE = 0.1, 0.25
_NAME_COST = 2.0  # over this, a word is a name
_NEW_FIRST_COUNT, _UNSEEN_PAIR_COUNT = 0.03, 0.05


def is_word(text: str) -> bool:
    """Letters of a script that has spaces, with at most one apostrophe among them."""
    return len(text) <= LONGEST_WORD and (_is_plainly_a_word(text) or bool(_WORD.fullmatch(text)))


def _is_plainly_a_word(text: str) -> bool:
    return text.isalpha() and (text.isascii() or max(text) < _FIRST_UNSPACED)


class Vocabulary:
    """Ids go on from those of the corpus's language model, if there is one. Each array has a row for each id.

    Attributes
    ----------
    counts
        Uses in the corpus, and in the dictionary.
    tokens
        The one or two ids by which the language model knows the word.
    name_costs
        −ln of the share of a word's uses that are in lower case.
    has_full_dictionary
        Whether the dictionary is one of the language, and not only of the user's own terms. A rare word that it lacks
        is then likely a slip of the corpus.
    new_words
        The count that is set aside for words that are not known.
    """

    def __init__(self, words: Words, context: Context | None, name_costs: Array, listed: WordList) -> None:
        self.words, self.context, self.corpus_name_costs, self.listed = words, context, name_costs, listed
        own = context.lm.lexicon.entries if context else Ragged.of_bytes([])
        own_counts = context.counts if context else np.zeros(FIRST_ENTRY)
        self.is_english = _is_english(context, listed)
        contractions = self._contractions(context) if context else {}
        self._entries = _union([own, Ragged.of_bytes(list(map(as_bytes, contractions))), listed.forms])
        self._table, self.size = WordTable(self._entries), FIRST_ENTRY + self._entries.size
        added = self.size - len(own_counts)

        self.counts = np.pad(own_counts.astype(np.float64), (0, added))
        self.counts[UNKNOWN] = 0
        self.tokens = np.full((self.size, 2), NO_TOKEN, np.int32)
        self.tokens[:, 0] = np.pad(np.arange(len(own_counts)), (0, added), constant_values=UNKNOWN)
        self.name_costs = np.pad(name_costs, (0, added))
        if context:
            self._count_contractions(context, contractions)
        self.corpus_counts = self.counts.copy()

        ids = self.find(Spans.of_rows(listed.forms))
        self.is_listed = np.zeros(self.size, np.bool_)
        self.is_listed[ids] = True
        self.counts[ids] += _listed_counts(listed, has_corpus=context is not None)
        is_new = self.corpus_counts[ids] == 0
        self.name_costs[ids[is_new & listed.are_names]] = MOST_NAME_COST
        self.is_name = self.name_costs > _NAME_COST
        self.total = max(float(self.counts.sum()), 1.0)

        self.has_full_dictionary = bool(listed.forms.size) and self._is_covered()
        # As Good and Turing would, from those seen once. A corpus that repeats itself has too few of them.
        seen_once = float(np.count_nonzero(self.corpus_counts[FIRST_ENTRY:] == 1))
        self.new_words = 1 + max(seen_once, _LEAST_SHARE_SEEN_ONCE * own.size)
        if self.has_full_dictionary:
            self.new_words = 1 + max(_UNLISTED_TRUST * self.new_words, _NEW_WORDS_PER_LISTED * listed.forms.size)
            is_suspect = ~self.is_listed & (self.counts <= _TOO_COMMON_FOR_A_SLIP) & (self.tokens[:, 1] == NO_TOKEN)
            self.counts[is_suspect] *= _UNLISTED_TRUST

    def find(self, forms: Spans) -> Array:
        return self._table.find(forms) + FIRST_ENTRY  # an absent form, -1, becomes UNKNOWN

    def ids(self, forms: Sequence[str]) -> Array:
        return self.find(Spans.of_texts(forms))

    def names(self, ids: Array) -> list[str]:
        forms = self._entries.take(ids - FIRST_ENTRY)
        if len(ids) < _MANY or _NEWLINE in forms.values:
            return list(map(as_text, forms.to_bytes()))
        return as_text(np.insert(forms.values, forms.offsets[1:-1], _NEWLINE).tobytes()).split("\n")

    def phrases(self, ids: Array, seconds: Array) -> list[str]:
        """Each word, with a second after it unless that is NO_TOKEN."""
        phrases, rows = self.names(ids), np.flatnonzero(seconds != NO_TOKEN)
        for row, second in zip(rows.tolist(), self.names(seconds[rows]) if len(rows) else (), strict=True):
            phrases[row] += f" {second}"
        return phrases

    def starts_with_i(self, ids: Array) -> Array:
        """Which are contractions such as I'm, whose capital is no sign of a name."""
        [pronoun] = self.ids(["i"])
        return (self.tokens[ids, 0] == pronoun) & (self.tokens[ids, 1] != NO_TOKEN)

    def pair_counts(self, firsts: Array, seconds: Array) -> Array:
        """How often one word is expected after another."""
        if not self.context:
            return self.counts[firsts] * self.counts[seconds] / self.total
        tokens = self.tokens[firsts, 0], self.tokens[seconds, 0]
        expected = self.counts[firsts].clip(_NEW_FIRST_COUNT) * self.context.following(*tokens)
        return np.where(self.context.has_pairs(*tokens), expected, expected.clip(max=_UNSEEN_PAIR_COUNT))

    def commonest(self, min_count: float) -> tuple[Array, list[str]]:
        """The ids and forms of the words that are listed or occur so often, by falling count."""
        ids = self._frequent(min_count)
        ids = ids[np.argsort(-self.counts[ids], kind="stable")]
        names = self.names(ids)
        is_kept = [is_word(name) and name not in ("n't", "n’t") for name in names]
        return ids[np.array(is_kept, np.bool_)], list(compress(names, is_kept))

    def has_word(self, min_count: float) -> bool:
        return any(is_word(*self.names(id)) for id in self._frequent(min_count)[:, None])

    def _is_covered(self) -> bool:
        ids, _ = self.commonest(1)
        counts = self.corpus_counts[ids]
        return bool(counts[self.is_listed[ids]].sum() >= _FULL_COVERAGE * counts.sum())

    def _frequent(self, min_count: float) -> Array:
        return FIRST_ENTRY + np.flatnonzero(((self.counts >= min_count) | self.is_listed)[FIRST_ENTRY:])

    def _contractions(self, context: Context) -> dict[str, float]:
        """The corpus's commonest, such as it's and l'eau; and the negations of the auxiliaries that it has."""
        lexicon = context.lm.lexicon
        places = [mark.start() for mark in regex.finditer("'|’".encode(), lexicon.entries.values.tobytes())]
        marked = (FIRST_ENTRY + np.unique(np.searchsorted(lexicon.entries.offsets, places, "right") - 1)).tolist()
        firsts = [id for id in marked if _ELIDED.fullmatch(lexicon.name(id))]
        seconds = [id for id in marked if _CLITIC.fullmatch(lexicon.name(id))]
        counts: dict[str, float] = {}
        for first, second, count in context.commonest_pairs(firsts, seconds, _MOST_CONTRACTIONS):
            form = (lexicon.name(first) + lexicon.name(second)).replace("’", "'")
            counts[form] = counts.get(form, 0) + count
        for auxiliary, negation in negations.CONTRACTED.items():
            if (id := lexicon.find(auxiliary)) != UNKNOWN and (self.is_english or lexicon.size < _TOO_FEW_TO_TELL):
                counts[negation] = max(counts.get(negation, 0), _NEGATED_SHARE * context.counts[id], _LISTED_COUNT)
        return counts

    def _count_contractions(self, context: Context, contractions: dict[str, float]) -> None:
        parts = context.lm.lexicon.encode(Chunk.of(list(map(as_bytes, contractions)))).to_lists()
        for id, tokens, count in zip(self.ids(list(contractions)), parts, contractions.values(), strict=True):
            if len(tokens) == 2:
                self.tokens[id], self.counts[id] = tokens, count
                is_letter = len(context.lm.lexicon.name(tokens[0])) == 1  # I has a capital, and is no name
                self.name_costs[id] = 0 if is_letter else self.name_costs[tokens].max()


def _listed_counts(listed: WordList, *, has_corpus: bool) -> Array:
    if listed.counts.any():
        counts = listed.counts / listed.counts[listed.counts > 0].min().clip(_LEAST_SHARE, 1)  # they may be shares
        return _LISTED_COUNT + counts * min(1, _MOST_LISTED_TOKENS / counts.sum())
    if has_corpus:
        return np.full(listed.forms.size, _LISTED_COUNT)
    # Zipf's law of abbreviation is all there is to go by.
    lengths = np.where(listed.are_names, _LONG_WORD, listed.forms.lengths).clip(_SHORT_WORD, _LONG_WORD)
    return _LISTED_COUNT * _SHORTER_IS_COMMONER ** (_LONG_WORD - lengths)


def _is_english(context: Context | None, listed: WordList) -> bool:
    if context:
        return bool(context.counts[context.lm.lexicon.find("the")] > _LEAST_SHARE_OF_THE * context.counts.sum())
    return {b"the", b"and"} <= set(listed.forms.to_bytes())


def _union(lists: Sequence[Ragged]) -> Ragged:
    """The first list, and then what each of the others adds."""
    union, *others = lists
    for other in (other for other in others if other.size):
        new = other.take(np.flatnonzero(WordTable(union).find(Spans.of_rows(other)) < 0))
        text = union.values[: union.offsets[-1]].tobytes() + new.values.tobytes()
        union = Ragged(padded(text), offsets_of(np.concatenate([union.lengths, new.lengths])))
    return union
