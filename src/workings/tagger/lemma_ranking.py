"""How likely it is that a candidate is a new word's lemma.

Analogy runs from the word to the lemma. This runs the other way, as a noisy channel: P(lemma) P(word | lemma, tag).
So `infring` loses for its spelling, and `license` because its plural would not be `licensees`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.tagger.contexts import (
    NO_CONTEXT,
    ContextTrie,
    Path,
    Paths,
    Tally,
    WittenBell,
    letters_of,
    probability_along,
)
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


class _Models(NamedTuple):
    """P(the edit of a word's end), given its tag and its lemma's last letters; and P(a letter of a lemma).

    A lemma is read from its end, so the context of a letter is those that follow it. `kinds` go by tag.
    """

    edits: WittenBell
    shared_letters: WittenBell
    letters_of_kind: WittenBell
    kinds: Array


class _Rivals(NamedTuple):
    """Word w has the candidates from offsets[w] on. Their `lemmas` are spelled out, and their `ends` numbered."""

    offsets: Array
    lemmas: Ragged
    tags: Array
    ends: Array
    are_known: Array
    unknown_endings: Array
    votes: Array


class LemmaRanker:
    """`examples` has the script of each known word, and `kinds` the number of each tag's kind, such as NOUN."""

    def __init__(self, examples: Mapping[Entry, Script], kinds: Array) -> None:
        lemmas, tags = [entry.lemma for entry in examples], np.array([entry.tag for entry in examples], int)
        distinct = dict.fromkeys(zip(lemmas, kinds[tags].tolist(), strict=True))
        endings = [set[str]() for _ in range(kinds.max() + 1)]
        for lemma, kind in distinct:
            endings[kind].update(_endings_of(lemma))
        self._known, self._endings_by_tag = set(lemmas), [endings[kind] for kind in kinds.tolist()]

        ends = [script.end for script in examples.values()]
        self._end_numbers = {end: number for number, end in enumerate(dict.fromkeys(ends))}
        edits = _edit_model(lemmas, tags, np.array([self._end_numbers[end] for end in ends], int), len(kinds))
        own_kinds = np.array([kind for _, kind in distinct], int)
        self._models = _Models(edits, *_letter_models([lemma for lemma, _ in distinct], own_kinds, len(endings)), kinds)

    def rank(self, rivals: Sequence[Candidates], tags: Sequence[int]) -> Ranking:
        """For one word or more, each with a candidate or more."""
        found = self._described(rivals, tags)
        lemmas = list(chain.from_iterable(rivals))
        inflections, spellings, scores = np.empty((3, len(lemmas)))
        places = np.empty(len(rivals), np.int64)
        _rank(self._models, found, inflections, spellings, scores, places)
        best = [lemmas[place] for place in places.tolist()]
        return Ranking(
            lemmas, found.votes, inflections, found.are_known, found.unknown_endings, spellings, scores, best
        )

    def _described(self, rivals: Sequence[Candidates], tags: Sequence[int]) -> _Rivals:
        votes, facts = [], list[int]()
        for candidates, tag in zip(rivals, tags, strict=True):
            known = self._endings_by_tag[tag]
            for lemma, (vote, end) in candidates.items():
                short, middle, long = _endings_of(lemma)
                unknown_endings = (short not in known) + (middle not in known) + (long not in known)
                facts += tag, self._end_numbers[end], lemma in self._known, unknown_endings
                votes.append(vote)
        offsets = np.fromiter(accumulate(map(len, rivals), initial=0), np.int64, len(rivals) + 1)
        own_tags, ends, are_known, unknown = np.array(facts, np.int64).reshape(-1, 4).T.copy()
        lemmas = _spelled_out(chain.from_iterable(rivals))
        return _Rivals(offsets, lemmas, own_tags, ends, are_known, unknown, np.array(votes))


def _endings_of(lemma: str) -> tuple[str, str, str]:
    return lemma[-2:], lemma[-3:], lemma[-4:]


def _spelled_out(lemmas: Iterable[str]) -> Ragged:
    """In lower case, and between edges."""
    return letters_of([f"{_EDGE}{lower_case(lemma)}{_EDGE}" for lemma in lemmas])


def _edit_model(lemmas: Sequence[str], tags: Array, ends: Array, tag_count: int) -> WittenBell:
    paths = Paths.of_endings(letters_of(list(map(lower_case, lemmas))), tags)
    trie = ContextTrie(paths, tag_count, _LONGEST_CONTEXT)
    return WittenBell.of(trie, Tally.of(trie.find(paths), ends), _DOUBT)


def _letter_models(lemmas: Sequence[str], kinds: Array, kind_count: int) -> tuple[WittenBell, WittenBell]:
    """For all kinds, and for each. They count each letter of each lemma, and the edge before it."""
    text, offsets = _spelled_out(lemmas)
    owners = np.arange(len(lemmas)).repeat(offsets[1:] - offsets[:-1] - 1)
    following = np.arange(1, len(owners) + 1) + owners
    letters = text[following - 1]

    paths = Paths(text, np.zeros_like(owners), following, offsets[1:][owners] - following, 1)
    trie = ContextTrie(paths, 1, _LONGEST_SHARED_CONTEXT)
    shared = WittenBell.of(trie, Tally.of(trie.find(paths), letters), _DOUBT)

    paths = paths._replace(roots=kinds[owners])
    trie = ContextTrie(paths, kind_count, _LONGEST_CONTEXT)
    contexts = trie.find(paths)
    contexts[:, 0] = NO_CONTEXT  # a kind without any letters is no context
    return shared, WittenBell.of(trie, Tally.of(contexts, letters), _DOUBT)


@kernel
def _rank(models: _Models, rivals: _Rivals, inflections: Array, spellings: Array, scores: Array, best: Array) -> None:
    """Fill in the rest of a Ranking. `best` gets the place of each word's first candidate with the highest score."""
    letters, offsets = rivals.lemmas
    for word in range(len(best)):
        first, end = rivals.offsets[word], rivals.offsets[word + 1]
        highest = -np.inf
        for n in range(first, end):
            ending = Path(letters, rivals.tags[n], offsets[n + 1] - 2, offsets[n + 1] - offsets[n] - 2, signed(-1))
            inflections[n] = probability_along(models.edits, ending, rivals.ends[n], _CHANCE_OF_ANY_EDIT)
            fit = INFLECTION_WEIGHT * math.log(inflections[n]) + KNOWN_WEIGHT * rivals.are_known[n]
            scores[n] = math.log(rivals.votes[n]) + (fit - UNKNOWN_ENDING_PENALTY * rivals.unknown_endings[n])
            highest = max(highest, scores[n])
        best[word] = first
        for n in range(first, end):
            spellings[n] = -np.inf
            if scores[n] >= highest - _BEAM:
                spellings[n] = _spelling(models, letters[offsets[n] : offsets[n + 1]], models.kinds[rivals.tags[n]])
            scores[n] += SPELLING_WEIGHT * spellings[n]
            if scores[n] > scores[best[word]]:
                best[word] = n


@kernel
def _spelling(models: _Models, lemma: Array, kind: int) -> float:
    """The log probability of a lemma that is spelled out."""
    total = 0.0
    for following in range(1, len(lemma)):
        letter = signed(lemma[following - 1])
        shared = Path(lemma, signed(0), following, len(lemma) - following, signed(1))
        of_kind = Path(lemma, kind, following, len(lemma) - following, signed(1))
        probability = probability_along(models.shared_letters, shared, letter, _CHANCE_OF_ANY_LETTER)
        total += math.log(probability_along(models.letters_of_kind, of_kind, letter, probability))
    return total
