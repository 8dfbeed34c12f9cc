"""How likely it is that a candidate is a new word's lemma.

Analogy runs from the word to the lemma. This runs the other way, as a noisy channel: P(lemma) P(word | lemma, tag).
So `infring` loses for its spelling, and `license` because its plural would not be `licensees`.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.tagger.contexts import NO_CONTEXT, ContextTrie, Paths, Tally, WittenBell, letters_of
from workings.tagger.edit_scripts import Edit, Script
from workings.tagger.lemma_evidence import Entry
from workings.words.casing import lower_case

# Fitted by logistic regression on held-out parts of English, Afrikaans and Hungarian treebanks, and rounded.
INFLECTION_WEIGHT, SPELLING_WEIGHT, KNOWN_WEIGHT, UNKNOWN_ENDING_PENALTY = 1.2, 0.6, 4, 1
_CHANCE_OF_ANY_EDIT, _CHANCE_OF_ANY_LETTER = 1 / 1000, 1 / 50
_LONGEST_CONTEXT, _LONGEST_SHARED_CONTEXT = 4, 2  # letters; the shorter contexts are shared by all kinds of tag
_DOUBT = 2  # for how many uses each outcome of a context leaves its share to the wider contexts
_BEAM = 8.0  # a candidate that is so far behind is not worth spelling out
_EDGE = "\n"  # of a lemma

# By lemma: its vote by analogy, and the edit of the word's end that leads to it.
Candidates = dict[str, tuple[float, Edit]]


class Ranking(NamedTuple):
    """The candidates of some words, with an array for each kind of evidence, and the `best` lemma of each word.

    `inflections` are P(the word's end | lemma, tag). `unknown_endings` count among a lemma's last 2, 3 and 4 letters.
    `spellings` are log probabilities. A candidate that is far behind without its spelling has a score of −∞.
    """

    lemmas: list[str]
    votes: Array
    inflections: Array
    are_known: Array
    unknown_endings: Array
    spellings: Array
    scores: Array
    best: list[str]


class LemmaRanker:
    """`examples` has the script of each known word, and `kinds` the number of each tag's kind, such as NOUN."""

    def __init__(self, examples: Mapping[Entry, Script], kinds: Array) -> None:
        lemmas, tags = [entry.lemma for entry in examples], np.array([entry.tag for entry in examples], int)
        distinct = dict.fromkeys(zip(lemmas, kinds[tags].tolist(), strict=True))
        self._kinds, self._known = kinds, set(lemmas)
        self._endings = [set[str]() for _ in range(kinds.max() + 1)]
        for lemma, kind in distinct:
            self._endings[kind].update(_endings_of(lemma))
        self._edits = _EditModel(lemmas, tags, [script.end for script in examples.values()], len(kinds))
        self._letters = _LetterModel(
            [lemma for lemma, _ in distinct], np.array([kind for _, kind in distinct], int), len(self._endings)
        )

    def rank(self, rivals: Sequence[Candidates], tags: Sequence[int]) -> Ranking:
        """For one word or more, each with a candidate or more."""
        sizes = list(map(len, rivals))
        firsts, own_tags = offsets_of(sizes)[:-1], np.repeat(np.array(tags, int), sizes)
        lemmas, kinds = [lemma for candidates in rivals for lemma in candidates], self._kinds[own_tags]
        votes, ends = zip(*(found for candidates in rivals for found in candidates.values()), strict=True)

        inflections = self._edits.probabilities(lemmas, own_tags, ends)
        are_known = np.array([lemma in self._known for lemma in lemmas], int)
        unknown_endings = np.array(list(map(self._count_unknown_endings, lemmas, kinds.tolist())))
        fits = INFLECTION_WEIGHT * np.log(inflections) + KNOWN_WEIGHT * are_known
        scores = np.log(votes) + (fits - UNKNOWN_ENDING_PENALTY * unknown_endings)

        is_close = scores >= np.maximum.reduceat(scores, firsts).repeat(sizes) - _BEAM
        spellings = np.full(len(lemmas), -np.inf)
        spellings[is_close] = self._letters.log_probabilities(list(compress(lemmas, is_close)), kinds[is_close])
        scores += SPELLING_WEIGHT * spellings
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, firsts).repeat(sizes))
        best = [lemmas[place] for place in highest[highest.searchsorted(firsts)].tolist()]
        return Ranking(lemmas, np.array(votes), inflections, are_known, unknown_endings, spellings, scores, best)

    def _count_unknown_endings(self, lemma: str, kind: int) -> int:
        known, (short, middle, long) = self._endings[kind], _endings_of(lemma)
        return (short not in known) + (middle not in known) + (long not in known)


def _endings_of(lemma: str) -> tuple[str, str, str]:
    return lemma[-2:], lemma[-3:], lemma[-4:]


class _EditModel:
    """P(the edit of a word's end), given its tag and more and more of its lemma's last letters."""

    def __init__(self, lemmas: Sequence[str], tags: Array, ends: Sequence[Edit], tag_count: int) -> None:
        self._numbers = {end: number for number, end in enumerate(dict.fromkeys(ends))}
        paths = self._paths(lemmas, tags)
        self._trie = ContextTrie(paths, tag_count, _LONGEST_CONTEXT)
        self._counts = WittenBell(Tally.of(self._trie.find(paths), self._outcomes(ends)), self._trie.size, _DOUBT)

    def probabilities(self, lemmas: Sequence[str], tags: Array, ends: Sequence[Edit]) -> Array:
        contexts = self._trie.find(self._paths(lemmas, tags))
        return self._counts.probabilities(contexts, self._outcomes(ends), _CHANCE_OF_ANY_EDIT)

    def _outcomes(self, ends: Sequence[Edit]) -> Array:
        return np.array(list(map(self._numbers.__getitem__, ends)), int)

    @staticmethod
    def _paths(lemmas: Sequence[str], tags: Array) -> Paths:
        return Paths.of_endings(letters_of(list(map(lower_case, lemmas))), tags)


class _Spelled(NamedTuple):
    """Each letter of some lemmas, the edge before each included; which lemma it is of; and the letters after it."""

    letters: Array
    owners: Array
    shared: Paths
    of_kind: Paths

    @classmethod
    def of(cls, lemmas: Sequence[str], kinds: Array) -> "_Spelled":
        text, offsets = letters_of([f"{_EDGE}{lower_case(lemma)}{_EDGE}" for lemma in lemmas])
        owners = np.arange(len(lemmas)).repeat(offsets[1:] - offsets[:-1] - 1)
        following = np.arange(1, len(owners) + 1) + owners
        of_kind = Paths(text, kinds[owners], following, offsets[1:][owners] - following, 1)
        return cls(text[following - 1], owners, of_kind._replace(roots=np.zeros_like(owners)), of_kind)


class _LetterModel:
    """P(a lemma's letters). It is read from its end, so the context of a letter is those that follow it."""

    def __init__(self, lemmas: Sequence[str], kinds: Array, kind_count: int) -> None:
        spelled = _Spelled.of(lemmas, kinds)
        self._shared = ContextTrie(spelled.shared, 1, _LONGEST_SHARED_CONTEXT)
        self._of_kind = ContextTrie(spelled.of_kind, kind_count, _LONGEST_CONTEXT)
        tallies = (Tally.of(contexts, spelled.letters) for contexts in self._contexts(spelled))
        sizes = self._shared.size, self._of_kind.size
        self._counts = [WittenBell(tally, size, _DOUBT) for tally, size in zip(tallies, sizes, strict=True)]

    def log_probabilities(self, lemmas: Sequence[str], kinds: Array) -> Array:
        spelled = _Spelled.of(lemmas, kinds)
        probabilities: float | Array = _CHANCE_OF_ANY_LETTER
        for counts, contexts in zip(self._counts, self._contexts(spelled), strict=True):
            probabilities = counts.probabilities(contexts, spelled.letters, probabilities)
        return np.bincount(spelled.owners, np.log(probabilities))

    def _contexts(self, spelled: _Spelled) -> tuple[Array, Array]:
        """A kind without any letters is no context."""
        of_kind = self._of_kind.find(spelled.of_kind)
        of_kind[:, 0] = NO_CONTEXT
        return self._shared.find(spelled.shared), of_kind
