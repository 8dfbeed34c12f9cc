"""Which of a treebank's lemmas say something about their word, and not just about one place where it stood."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from workings.algorithms.structured_perceptron import UNKNOWN
from workings.documents.treebank import BLANK, Sentence
from workings.treebank.spelling import plain_spelling
from workings.words.casing import lower_case

_FEWEST_USES_OF_A_SHORTHAND, _MOST_UNEXPLAINED_LETTERS = 2, 2
_SHARE_OF_A_COMMON_WORD = 0.002


class Entry(NamedTuple):
    """A form, the number of a tag, and their lemma."""

    form: str
    tag: int
    lemma: str


class Usage(Enum):
    """How a word was written, by the treebank's account."""

    STANDARD = auto()
    SHORTHAND = auto()  # `Sept.`, `luv`
    TYPO = auto()  # its lemma is that of the word that was meant
    FRAGMENT = auto()  # the first part of a `goeswith` word has the lemma of the whole


class Evidence:
    """How often a treebank has each entry, in each usage. `gold` has a tag for each word of the sentences."""

    def __init__(self, sentences: Sequence[Sentence], gold: Sequence[int]) -> None:
        words = chain.from_iterable(zip(s.words, s["lemma"], _usages(s), strict=True) for s in sentences)
        self.counts = Counter[tuple[Entry, Usage]]()
        for ((form, lemma, usage), tag), count in Counter(zip(words, gold, strict=True)).items():
            if tag != UNKNOWN and lemma != BLANK:
                self.counts[Entry(plain_spelling(form), tag, plain_spelling(lemma)), usage] += count
        self.paradigms = defaultdict[str, Counter[str]](Counter)  # each lemma's standard forms
        self.uses = Counter[tuple[str, str]]()  # of a form with a lemma, in any usage
        for (entry, usage), count in self.counts.items():
            self.uses[_bare(entry.form), entry.lemma] += count
            if usage is Usage.STANDARD:
                self.paradigms[entry.lemma][_bare(entry.form)] += count
        self.words = self.counts.total()

    def standard_entries(self) -> list[Entry]:
        """Those that show how the language inflects, the most frequent last."""
        return [
            entry
            for (entry, usage), _ in reversed(self.counts.most_common())
            if usage is Usage.STANDARD and not self._is_one_off(entry)
        ]

    def shorthands(self) -> list[Entry]:
        """Those that hold for their own form alone, the most frequent last."""
        return [
            entry
            for (entry, usage), _ in reversed(self.counts.most_common())
            if usage is not Usage.STANDARD and self._is_shorthand(entry, usage)
        ]

    def _is_one_off(self, entry: Entry) -> bool:
        """Whether the lemma is far from its word, and nothing else in the treebank bears it out."""
        unexplained = Counter(_bare(entry.lemma)) - Counter(_bare(entry.form))
        return self.paradigms[entry.lemma].total() == 1 and unexplained.total() > _MOST_UNEXPLAINED_LETTERS

    def _is_shorthand(self, entry: Entry, usage: Usage) -> bool:
        form, paradigm = _bare(entry.form), self.paradigms[entry.lemma]
        if form in paradigm and "'" not in entry.form:  # `nt` for `n't`, but not `it's` for `its`
            return True
        if usage is not Usage.SHORTHAND or self.uses[form, entry.lemma] < _FEWEST_USES_OF_A_SHORTHAND:
            return False
        if entry.lemma[:1].isupper():  # `Jan.` is a month, but `Jan` may be anyone
            return entry.form.endswith(".")
        # `u` is `you`, but `m` is as often a metre as a million.
        return len(form) > 1 or paradigm.total() >= _SHARE_OF_A_COMMON_WORD * self.words


def _usages(sentence: Sentence) -> Iterator[Usage]:
    next_relations = [*sentence["deprel"][1:], BLANK]
    for features, notes, next_relation in zip(sentence["feats"], sentence["misc"], next_relations, strict=False):
        if next_relation == "goeswith":
            yield Usage.FRAGMENT
        elif "Typo=Yes" in features:
            yield Usage.TYPO
        elif "Abbr=Yes" in features or "Style=" in features or "CorrectForm=" in notes:
            yield Usage.SHORTHAND
        else:
            yield Usage.STANDARD


def _bare(word: str) -> str:
    """Without the capitals, apostrophes and last dots that writers leave out."""
    return lower_case(word).replace("'", "").strip("./") or word
