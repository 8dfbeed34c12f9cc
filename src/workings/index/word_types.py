"""What collocates and keywords count as one word: a form, with or without regard to case, or a lemma."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.spill import blocks
from workings.documents.chunk import as_bytes, as_text
from workings.index.contents import Contents
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.words.splitting import Words


class WordCounts(NamedTuple):
    """Distinct forms or lemmas, as rows of bytes."""

    words: Ragged
    counts: Array


class WordTypes:
    """Numbers some words, so that those that differ only in case share a number unless `keep_case`."""

    def __init__(self, counted: WordCounts, splitter: Words, *, keep_case: bool) -> None:
        self._splitter, self._counted, self._table = splitter, counted, WordTable()
        self._case = Words("whitespace", lowercase=not keep_case, language=splitter.language)
        self.of_word = self._table.add(Spans.of_rows(self._case._forms(counted.words)))
        self.size = self._table.size
        by_count = np.argsort(-counted.counts, kind="stable")
        self._commonest = by_count[np.unique(self.of_word[by_count], return_index=True)[1]]

    def totals(self, counts: Array, first: int = 0) -> Array:
        """By type, from the counts of the words from the `first` on."""
        return np.bincount(self.of_word[first : first + len(counts)], counts, self.size).astype(np.int64)

    def name(self, number: int) -> str:
        """The commonest way in which it is written."""
        return as_text(self._counted.words.row(self._commonest[number]).tobytes())

    def find(self, word: str) -> int:
        """The number of a word as it is listed, or as it is written; or -1."""
        forms = [self._case.form(form) for form in (word, self._splitter.form(word))]
        return next((number for number in self._table.find(Spans.of_texts(forms)).tolist() if number >= 0), -1)

    def best(self, ranked: Iterable[int], top: int, *, punctuation: bool) -> Array:
        """The first few, or with a `top` of 0 all. What has no letter or digit is punctuation."""
        listed = (number for number in ranked if punctuation or any(map(str.isalnum, self.name(number))))
        return np.array(list(islice(listed, top or None)), np.int64)


def counts_in(contents: Contents, by: str) -> WordCounts:
    """Of an index of words."""
    vocabulary = contents.vocabulary
    if by == "word":
        return WordCounts(vocabulary.lexicon.entries, vocabulary.counts[FIRST_ENTRY:].astype(np.int64))
    if "lemma" not in vocabulary.layers:
        raise UsageError("this index has no lemmas", "Index CoNLL-U, such as `workings tagger predict` writes.")
    names = vocabulary.layers["lemma"].names
    counts, lemma_of = np.zeros(len(names), np.int64), words_by_spelling(contents, by)
    for block in blocks(len(contents.stream)):
        lemmas = lemma_of[contents.stream[block]]
        counts += np.bincount(lemmas[lemmas >= 0], minlength=len(names))
    return WordCounts(Ragged.of_bytes(list(map(as_bytes, names))), counts)


def words_by_spelling(contents: Contents, by: str) -> Array:
    """Each spelling's place among the words of `counts_in`. A BOUNDARY's is negative."""
    if by == "word":
        return contents.vocabulary.entry_of.astype(np.int32) - FIRST_ENTRY
    return contents.vocabulary.layers["lemma"].of_spelling.astype(np.int32)
