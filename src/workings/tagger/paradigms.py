"""The lemma of a new word, by analogy with known words that have its tag and its affixes.

Known words vote on the word's start and on its end apart. An edit counts only where there is reason for it, so a
word that fits no paradigm is its own lemma.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from workings.tagger.edit_scripts import THOUSANDS, Edit, Script
from workings.tagger.lemma_evidence import Entry
from workings.tagger.lemma_ranking import LemmaRanker
from workings.words.casing import lower_case

_LONGEST_ENDING, _LONGEST_EDITED, _SCRIPTS_TRIED, _LEAST_WEIGHT = 6, 60, 10, 1e-3
_DOUBT = 4  # for how many words each script of a context leaves a vote to the wider contexts
_FEWEST_OF_A_PARADIGM, _FEWEST_OF_A_PRODUCTIVE_PARADIGM = 3, 12  # lemmas
_SHORTEST_NEW_LEMMA, _SHORTEST_RHYME, _SHORTEST_HEAD, _LONGEST_ACRONYM = 3, 3, 4, 5
_LAST_S = (Edit("s"), Edit("S"))


class Writing(Enum):
    """Words that are written alike have their case changed alike."""

    LOWER = auto()
    CAPITAL = auto()
    MIXED = auto()  # `iPhone`, `DVDs`
    ACRONYM = auto()  # `HIV`, `:D`
    CODE = auto()  # with a digit
    THOUSANDS = auto()  # `12,500`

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


# Known words that may vote: those with an affix, and with the number of a tag or else its kind.
StartContext = tuple[str, int | str]
EndContext = tuple[str, Writing, int | str]


class Vote(NamedTuple):
    """`shared` is the length of the longest ending that the word has in common with one that voted."""

    score: float
    shared: int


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
        self._prefixes = {edit.old for edit in regular_starts}
        self._starts = self._count_starts(examples, regular_starts | {Edit()})
        self._ends = self._count_ends(examples)
        self.ranker = LemmaRanker(examples, kinds)

    def lemma(self, word: str, tag: int) -> str:
        """The likeliest that can be explained."""
        votes, ends = self.candidates(word, tag)
        return self.ranker.best(votes, ends, tag) if votes else word

    def candidates(self, word: str, tag: int) -> tuple[dict[str, float], dict[str, Edit]]:
        """The vote for each, and the edit of the word's end that leads to it."""
        votes, ends = defaultdict[str, float](float), dict[str, Edit]()
        if len(word) > _LONGEST_EDITED:
            return votes, ends
        starts = self._start_votes(word, tag)
        for at_end, vote in self._end_votes(word, tag).items():
            for start, share in starts.items() if at_end.stem(word) else ():
                script = Script(at_end.respelling, start, at_end.end)
                if self._is_explained(word, tag, script, vote.shared):
                    lemma = script.apply(word)
                    votes[lemma] += vote.score * share
                    ends.setdefault(lemma, script.end)
        return votes, ends

    def lowers_a_name(self, word: str, tag: int, lemma: str) -> bool:
        """Whether a lemma would take the capital from a word whose tag marks a name."""
        return tag in self._tags_of_names and word[:1].isupper() and lemma[:1].islower()

    def _count_starts(self, examples: Mapping[Entry, Script], wanted: set[Edit]) -> dict[StartContext, Counter[Edit]]:
        starts = defaultdict[StartContext, Counter[Edit]](Counter)
        for entry, script in examples.items():
            if script.start in wanted:
                for context in self._start_contexts(entry.form, entry.tag):
                    starts[context][script.start] += 1
        return starts

    def _count_ends(self, examples: Mapping[Entry, Script]) -> dict[EndContext, dict[Script, int]]:
        """The most common scripts of each context, without their starts."""
        uses = Counter[tuple[EndContext, Script]]()
        for entry, script in examples.items():
            at_end = Script(script.respelling, Edit(), script.end)
            uses.update([(context, at_end) for context in self._end_contexts(entry.form, entry.tag)])
        ends = defaultdict[EndContext, dict[Script, int]](dict)
        for (context, script), count in uses.most_common():
            if len(ends[context]) < _SCRIPTS_TRIED:
                ends[context][script] = count
        return ends

    def _start_votes(self, word: str, tag: int) -> dict[Edit, float]:
        scores, weight = defaultdict[Edit, float](float), 1.0
        for context in self._start_contexts(word, tag):
            if seen := self._starts.get(context):
                total = seen.total() + len(seen)
                for edit, count in seen.items():
                    scores[edit] += weight * count / total
                weight *= len(seen) / total
        scores[Edit()] += weight
        return scores

    def _end_votes(self, word: str, tag: int) -> dict[Script, Vote]:
        """The more scripts a context has, the more it leaves to the wider ones, as in Witten-Bell smoothing."""
        scores, shared, weight = defaultdict[Script, float](float), dict[Script, int](), 1.0
        for context in self._end_contexts(word, tag):
            if weight > _LEAST_WEIGHT and (seen := self._ends.get(context)):
                ending, _, _ = context
                total = sum(seen.values()) + _DOUBT * len(seen)
                for script, count in seen.items():
                    scores[script] += weight * count / total
                    shared.setdefault(script, len(ending))
                weight *= _DOUBT * len(seen) / total
        return {script: Vote(score, shared[script]) for script, score in scores.items()}

    def _start_contexts(self, word: str, tag: int) -> list[StartContext]:
        """Those of the longest prefix that some words lose. The narrowest first."""
        lower = lower_case(word)
        prefix = next((lower[:end] for end in range(len(lower), 0, -1) if lower[:end] in self._prefixes), "")
        return [(prefix, tag), (prefix, self._kinds[tag])]

    def _end_contexts(self, word: str, tag: int) -> Iterator[EndContext]:
        """The narrowest first."""
        lower, writing = lower_case(word), Writing.of(word)
        for length in range(min(_LONGEST_ENDING, len(lower)), -1, -1):
            ending = lower[len(lower) - length :]
            yield ending, writing, tag
            yield ending, writing, self._kinds[tag]

    def _is_explained(self, word: str, tag: int, script: Script, shared: int) -> bool:
        """Whether there is reason to edit a word as some were that share so many of its last letters."""
        stem, lemma, end = script.stem(word), script.apply(word), script.end
        if not stem or lemma == word:
            return bool(stem)
        if stem.endswith(("'", "-")) or self._spoils_a_name(word, tag, script):
            return False
        is_known = (lemma, self._kinds[tag]) in self._lemmas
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

    def _spoils_a_name(self, word: str, tag: int, script: Script) -> bool:
        """Names and codes keep their case and their last `s`, unless the result is a known word."""
        writing = Writing.of(word)
        if tag not in self._tags_of_names and writing in (Writing.LOWER, Writing.CAPITAL, Writing.THOUSANDS):
            return False
        stem, lemma = script.stem(word), script.apply(word)
        if stem not in word:
            return lemma not in self._lemmas_of_any_kind or self.lowers_a_name(word, tag, lemma)
        if script.end not in _LAST_S or (writing is Writing.MIXED and stem.isupper()):  # `DVDs`
            return False
        scripts = self._ends.get(("s", writing, tag), {})
        is_plural = 2 * scripts.get(script, 0) > sum(scripts.values())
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
