"""How likely it is that a candidate is a new word's lemma.

Analogy runs from the word to the lemma. This runs the other way, as a noisy channel: P(lemma) P(word | lemma, tag).
So `infring` loses for its spelling, and `license` because its plural would not be `licensees`.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from workings.tagger.edit_scripts import Edit, Script
from workings.tagger.lemma_evidence import Entry
from workings.words.casing import lower_case

# Fitted by logistic regression on held-out parts of English, Afrikaans and Hungarian treebanks, and rounded.
INFLECTION_WEIGHT, SPELLING_WEIGHT, KNOWN_WEIGHT, UNKNOWN_ENDING_PENALTY = 1.2, 0.6, 4, 1
_CHANCE_OF_ANY_EDIT, _CHANCE_OF_ANY_LETTER = 1 / 1000, 1 / 50
_LONGEST_CONTEXT, _LONGEST_SHARED_CONTEXT = 4, 2  # letters; the shorter contexts are shared by all kinds of tag
_ENDING_LENGTHS = (2, 3, 4)
_DOUBT = 2  # for how many uses each outcome of a context leaves its share to the wider contexts
_BEAM = 8.0  # a candidate that is so far behind is not worth spelling out
_EDGE = "\n"  # of a lemma


class LemmaRanker:
    """`examples` has the script of each known word, and `kinds` the value of each tag's first column."""

    def __init__(self, examples: Mapping[Entry, Script], kinds: Sequence[str]) -> None:
        self._kinds = kinds
        lemmas = {(entry.lemma, kinds[entry.tag]) for entry in examples}
        self._known = {lemma for lemma, _ in lemmas}
        self._endings = {(lemma[-length:], kind) for lemma, kind in lemmas for length in _ENDING_LENGTHS}
        self._edits = _WittenBell(
            (context, script.end)
            for entry, script in examples.items()
            for context in _edit_contexts(entry.lemma, entry.tag)
        )
        self._letters = _WittenBell(
            (context, letter)
            for lemma, kind in lemmas
            for letter, contexts in _letters_in_context(lemma, kind)
            for context in contexts
        )

    def best(self, votes: Mapping[str, float], ends: Mapping[str, Edit], tag: int) -> str:
        """Of candidates with their votes by analogy, and the edits of the word's end that lead to them."""
        close = self.shortlist(votes, ends, tag) if len(votes) > 1 else votes
        if len(close) == 1:
            return next(iter(close))
        return max(close, key=lambda lemma: self.with_spelling(close[lemma], lemma, tag))

    def shortlist(self, votes: Mapping[str, float], ends: Mapping[str, Edit], tag: int) -> dict[str, float]:
        """The candidates that could win, scored by all the evidence but that of the letter model, which is slow."""
        scores = {lemma: math.log(vote) + self._fit(lemma, ends[lemma], tag) for lemma, vote in votes.items()}
        least = max(scores.values()) - _BEAM
        return {lemma: score for lemma, score in scores.items() if score >= least}

    def with_spelling(self, score: float, lemma: str, tag: int) -> float:
        return score + SPELLING_WEIGHT * self.spelling(lemma, tag)

    def evidence(self, lemma: str, end: Edit, tag: int) -> tuple[float, int, int]:
        """P(the word's end | lemma, tag); 1 if the lemma is known; and how many of its endings are not."""
        inflection = self._edits.probability(end, _edit_contexts(lemma, tag), _CHANCE_OF_ANY_EDIT)
        unknown_endings = sum((lemma[-length:], self._kinds[tag]) not in self._endings for length in _ENDING_LENGTHS)
        return inflection, int(lemma in self._known), unknown_endings

    def _fit(self, lemma: str, end: Edit, tag: int) -> float:
        inflection, known, unknown_endings = self.evidence(lemma, end, tag)
        return (
            INFLECTION_WEIGHT * math.log(inflection) + KNOWN_WEIGHT * known - UNKNOWN_ENDING_PENALTY * unknown_endings
        )

    def spelling(self, lemma: str, tag: int) -> float:
        """The log probability of its letters."""
        return sum(
            math.log(self._letters.probability(letter, contexts, _CHANCE_OF_ANY_LETTER))
            for letter, contexts in _letters_in_context(lemma, self._kinds[tag])
        )


class _WittenBell:
    """Outcomes in contexts. The more outcomes a context has, the more it leaves to the wider ones."""

    def __init__(self, contexts_and_outcomes: Iterable[tuple[Hashable, Hashable]]) -> None:
        self._counts = Counter(contexts_and_outcomes)
        self._totals, self._reserves = Counter[Hashable](), Counter[Hashable]()
        for (context, _), count in self._counts.items():
            self._totals[context] += count + _DOUBT
            self._reserves[context] += _DOUBT

    def probability(self, outcome: Hashable, contexts: Iterable[Hashable], prior: float) -> float:
        """The widest context comes first."""
        probability = prior
        for context in contexts:
            if total := self._totals.get(context):
                probability = (self._counts.get((context, outcome), 0) + self._reserves[context] * probability) / total
        return probability


def _edit_contexts(lemma: str, tag: int) -> list[Hashable]:
    """The tag with more and more of the lemma's last letters."""
    lower = lower_case(lemma)
    return [(lower[len(lower) - length :], tag) for length in range(min(_LONGEST_CONTEXT, len(lower)) + 1)]


def _letters_in_context(lemma: str, kind: str) -> Iterator[tuple[str, list[Hashable]]]:
    """A lemma is read from its end, so the context of a letter is those that follow it."""
    padded = _EDGE + lower_case(lemma) + _EDGE
    for place, letter in enumerate(padded[:-1]):
        following = padded[place + 1 : place + 1 + _LONGEST_CONTEXT]
        starts = [following[:length] for length in range(len(following) + 1)]
        yield letter, [*starts[: _LONGEST_SHARED_CONTEXT + 1], *[(start, kind) for start in starts[1:]]]
