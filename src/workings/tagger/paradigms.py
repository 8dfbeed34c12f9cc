"""The lemma of a new word, by analogy with known words that have its tag and its affixes.

Known words vote on the word's start and on its end apart. An edit counts only where there is reason for it, so a
word that fits no paradigm is its own lemma.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache

import numpy as np

from workings.core.arrays import Array
from workings.tagger.edit_scripts import THOUSANDS, Edit, Script
from workings.tagger.ending_votes import EndingVotes, Vote
from workings.tagger.lemma_evidence import Entry
from workings.tagger.lemma_ranking import Candidates, LemmaRanker
from workings.words.casing import lower_case

_LONGEST_EDITED = 60
_FEWEST_OF_A_PARADIGM, _FEWEST_OF_A_PRODUCTIVE_PARADIGM = 3, 12  # lemmas
_SHORTEST_NEW_LEMMA, _SHORTEST_RHYME, _SHORTEST_HEAD, _LONGEST_ACRONYM = 3, 3, 4, 5
_LAST_S = (Edit("s"), Edit("S"))
_NO_EDIT = Edit()


class Writing(IntEnum):
    """Words that are written alike have their case changed alike."""

    LOWER = 0
    CAPITAL = 1
    MIXED = 2  # `iPhone`, `DVDs`
    ACRONYM = 3  # `HIV`, `:D`
    CODE = 4  # with a digit
    THOUSANDS = 5  # `12,500`

    @classmethod
    def of(cls, word: str) -> "Writing":
        if word.isalpha() and word.islower():
            return cls.LOWER
        if any(map(str.isdigit, word)):
            return cls.THOUSANDS if THOUSANDS.fullmatch(word) else cls.CODE
        if word.isupper() and sum(map(str.isalpha, word)) <= _LONGEST_ACRONYM:
            return cls.ACRONYM
        if not word.isupper() and any(part[1:] != part[1:].lower() for part in word.split("-")):
            return cls.MIXED
        return cls.CAPITAL if word[:1].isupper() else cls.LOWER


_ORDINARY = frozenset({Writing.LOWER, Writing.CAPITAL, Writing.THOUSANDS})

# Known words that may vote on a start: those with a prefix, and with the number of a tag or else its kind.
StartContext = tuple[str, int | str]
# A word, its tag, and how it is written.
NewWord = tuple[str, int, Writing]


class Paradigms:
    """`kinds` has the value of each tag's first column, such as NOUN."""

    def __init__(self, entries: Sequence[Entry], kinds: Sequence[str]) -> None:
        self._kinds = kinds
        self._lemmas = {(entry.lemma, kinds[entry.tag]) for entry in entries}
        self._lemmas_of_any_kind = {entry.lemma for entry in entries}
        self._inflected = {(entry.form, entry.lemma) for entry in entries if entry.form != entry.lemma}
        self._tags_of_names = _tags_of_names(entries, kinds)

        short = (entry for entry in entries if max(len(entry.form), len(entry.lemma)) <= _LONGEST_EDITED)
        examples = {entry: Script.between(entry.form, entry.lemma) for entry in short}
        self._ends_followed = _lemmas_by_edit({(script.end, entry.lemma) for entry, script in examples.items()})
        starts_followed = _lemmas_by_edit({(script.start, entry.lemma) for entry, script in examples.items()})
        regular_starts = {edit for edit, count in starts_followed.items() if count >= _FEWEST_OF_A_PARADIGM}
        prefixes = sorted({"", *(edit.old for edit in regular_starts)}, key=len, reverse=True)
        self._longest_prefix = re.compile("|".join(map(re.escape, prefixes)))
        self._starts = self._count_starts(examples, regular_starts | {_NO_EDIT})
        self._start_votes = cache(self._count_start_votes)

        self._kind_numbers = np.unique(np.array(kinds, object), return_inverse=True)[1]
        self._first_groups = np.column_stack([np.arange(len(kinds)), len(kinds) + self._kind_numbers]) * len(Writing)
        forms, tags = [entry.form for entry in examples], [entry.tag for entry in examples]
        at_ends = [Script(script.respelling, _NO_EDIT, script.end) for script in examples.values()]
        groups = self._groups(tags, list(map(Writing.of, forms)))
        self._ends = EndingVotes(list(map(lower_case, forms)), groups, at_ends, 2 * len(kinds) * len(Writing))
        self._majority = cache(self._ends.majority)
        self.ranker = LemmaRanker(examples, self._kind_numbers)

    def lemmas(self, words: Sequence[str], tags: Sequence[int]) -> list[str]:
        """For each, the likeliest that can be explained."""
        found = self.candidates(words, tags)
        lemmas = [next(iter(candidates), word) for word, candidates in zip(words, found, strict=True)]
        if contested := [place for place, candidates in enumerate(found) if len(candidates) > 1]:
            ranking = self.ranker.rank([found[place] for place in contested], [tags[place] for place in contested])
            for place, lemma in zip(contested, ranking.best, strict=True):
                lemmas[place] = lemma
        return lemmas

    def candidates(self, words: Sequence[str], tags: Sequence[int]) -> list[Candidates]:
        lowers, writings = list(map(lower_case, words)), list(map(Writing.of, words))
        votes = self._ends.votes(lowers, self._groups(tags, writings))
        return list(map(self._candidates, zip(words, tags, writings, strict=True), lowers, votes))

    def lowers_a_name(self, word: str, tag: int, lemma: str) -> bool:
        """Whether a lemma would take the capital from a word whose tag marks a name."""
        return tag in self._tags_of_names and word[:1].isupper() and lemma[:1].islower()

    def _groups(self, tags: Sequence[int], writings: Sequence[Writing]) -> Array:
        """For each word, the number of its tag with its writing, and that of its kind with its writing."""
        return self._first_groups.take(np.array(tags, int), axis=0) + np.fromiter(writings, int, len(writings))[:, None]

    def _candidates(self, new: NewWord, lower: str, votes: Sequence[Vote]) -> Candidates:
        """Each edit of the end that fits, with each edit of the start that does."""
        word, tag, _ = new
        found: Candidates = {}
        if len(word) > _LONGEST_EDITED:
            return found
        starts = self._start_votes(self._prefix(lower), tag)
        for number, score, shared in votes:
            respelling, _, end = at_end = self._ends.scripts[number]
            respelled = lower if respelling == "lower" else at_end.respelled(word)
            if not respelled.endswith(end.old):
                continue
            rest = respelled.removesuffix(end.old)
            for start, share in starts:
                if rest.startswith(start.old) and (stem := rest.removeprefix(start.old)):
                    lemma = start.new + stem + end.new
                    if lemma == word or self._is_explained(new, start, at_end, stem, lemma, shared):
                        earlier, first_end = found.get(lemma, (0.0, end))
                        found[lemma] = earlier + score * share, first_end
        return found

    def _prefix(self, lower: str) -> str:
        """The longest that some words lose."""
        return self._longest_prefix.match(lower)[0]  # type: ignore[index]  # the empty one always matches

    def _start_contexts(self, prefix: str, tag: int) -> list[StartContext]:
        """The narrowest first."""
        return [(prefix, tag), (prefix, self._kinds[tag])]

    def _count_starts(self, examples: Mapping[Entry, Script], wanted: set[Edit]) -> dict[StartContext, Counter[Edit]]:
        starts = defaultdict[StartContext, Counter[Edit]](Counter)
        for entry, script in examples.items():
            if script.start in wanted:
                for context in self._start_contexts(self._prefix(lower_case(entry.form)), entry.tag):
                    starts[context][script.start] += 1
        return starts

    def _count_start_votes(self, prefix: str, tag: int) -> list[tuple[Edit, float]]:
        scores, weight = defaultdict[Edit, float](float), 1.0
        for context in self._start_contexts(prefix, tag):
            if seen := self._starts.get(context):
                total = seen.total() + len(seen)
                for edit, count in seen.items():
                    scores[edit] += weight * count / total
                weight *= len(seen) / total
        scores[_NO_EDIT] += weight
        return list(scores.items())

    def _is_explained(self, new: NewWord, start: Edit, at_end: Script, stem: str, lemma: str, shared: int) -> bool:
        """Whether there is reason to edit a word as some were that share so many of its last letters."""
        word, tag, writing = new
        if stem.endswith(("'", "-")):
            return False
        is_special = tag in self._tags_of_names or writing not in _ORDINARY
        if is_special and self._spoils_a_name(new, at_end._replace(start=start), stem, lemma):
            return False
        is_known, end = (lemma, self._kinds[tag]) in self._lemmas, at_end.end
        if len(lemma) < min(len(word), _SHORTEST_NEW_LEMMA) and not is_known:
            return False
        if not end.adds_letters:
            return True
        if self._ends_followed[end] >= _FEWEST_OF_A_PRODUCTIVE_PARADIGM:
            return is_known or shared >= max(len(end.old), 1)
        if self._ends_followed[end] >= _FEWEST_OF_A_PARADIGM:
            return is_known or shared >= max(len(end.old), _SHORTEST_RHYME)
        # An irregular change passes only to a compound (`retook`).
        heads = ((word[first:], lemma[first:]) for first in range(len(word) - _SHORTEST_HEAD + 1))
        return any(head in self._inflected for head in heads)

    def _spoils_a_name(self, new: NewWord, script: Script, stem: str, lemma: str) -> bool:
        """Names and codes keep their case and their last `s`, unless the result is a known word."""
        word, tag, writing = new
        if stem not in word:
            return lemma not in self._lemmas_of_any_kind or self.lowers_a_name(word, tag, lemma)
        if script.end not in _LAST_S or (writing is Writing.MIXED and stem.isupper()):  # `DVDs`
            return False
        is_plural = script == self._majority("s", tag * len(Writing) + writing)
        return not (is_plural and {lemma, lower_case(lemma)} & self._lemmas_of_any_kind)


def _tags_of_names(entries: Sequence[Entry], kinds: Sequence[str]) -> set[int]:
    """Those whose lemmas mostly have a capital, or whose kind's do."""
    lead = Counter[int | str]()
    for entry in entries:
        for key in (entry.tag, kinds[entry.tag]):
            lead[key] += 1 if entry.lemma[:1].isupper() else -1
    return {tag for tag, kind in enumerate(kinds) if lead[tag] > 0 or lead[kind] > 0}


def _lemmas_by_edit(edits_and_lemmas: set[tuple[Edit, str]]) -> Counter[Edit]:
    return Counter(edit for edit, _ in edits_and_lemmas)
