"""What is known of the words around a full stop: from our lists, from the user, from a treebank, and from the text.

A text shows its abbreviations by the test of Kiss and Strunk (2006): a short word that is seldom without a full stop.
"""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import regex

from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.stored import Stored
from workings.documents.sentences import lists
from workings.documents.small_tables import numbered_lines
from workings.documents.treebank import Sentence

GivenAbbreviations = PathLike | Iterable[str]

_LEAST_SCORE, _SHARE_WITH_STOP = 0.3, 0.99  # both are the paper's
_FEWEST_USES, _FEWEST_OPENINGS = 2, 3
LONGEST_ABBREVIATION = 6  # letters. Above this, the paper's factor for length leaves next to nothing.
_AT_A_STOP = regex.compile(
    rf"\.(?<=(?<![\w.'’/@-])(\p{{LC}}\p{{Ll}}{{1,{LONGEST_ABBREVIATION - 1}}})\.)"
    r"(?=([,;:]|\s{1,9}[\"“‘«(]?\w{1,20}|\s*+$))"
)
_BARE_WORD = regex.compile(r"\b\p{L}++(?!\.)")
_ORDINAL = regex.compile(r"\d{1,3}\.")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}.-]*")


@dataclass(frozen=True)
class StopLexicon:
    """Words without their last full stop. The fields are those of `lists`, but for the last three.

    A model saves all of it, so a change to our lists leaves the model as it was.
    """

    leading: frozenset[str] = lists.LEADING
    general: frozenset[str] = lists.GENERAL
    closing: frozenset[str] = lists.CLOSING
    cited: frozenset[str] = lists.CITED
    before_number: frozenset[str] = lists.BEFORE_NUMBER
    also_words: frozenset[str] = lists.ALSO_WORDS
    counted: frozenset[str] = lists.COUNTED
    after_time: frozenset[str] = lists.AFTER_TIME
    openers: frozenset[str] = lists.OPENERS
    common_words: frozenset[str] = lists.COMMON_WORDS
    small_openers: frozenset[str] = lists.SMALL_OPENERS
    labelled: frozenset[str] = lists.LABELLED
    before_ordinal: frozenset[str] = lists.BEFORE_ORDINAL
    after_ordinal: frozenset[str] = lists.AFTER_ORDINAL
    reporting: frozenset[str] = lists.REPORTING
    found: frozenset[str] = frozenset()  # in a treebank or a text
    given: frozenset[str] = frozenset()  # by the user
    whole_words: frozenset[str] = frozenset()  # short ones that a treebank shows to be no abbreviations

    def with_given(self, abbreviations: GivenAbbreviations | None) -> "StopLexicon":
        """Add the user's abbreviations, as `read_abbreviations` takes them."""
        given = read_abbreviations(abbreviations)
        return replace(self, given=self.given.union(given)) if given else self

    def with_text(self, text: str) -> "StopLexicon":
        """Add the abbreviations that a text shows."""
        found, before_number = _abbreviations_in(text, self)
        if not (found or before_number):
            return self
        return replace(self, found=self.found | found, before_number=self.before_number | before_number)

    def with_treebank(self, sentences: Sequence[Sentence]) -> "StopLexicon":
        """Add a treebank's abbreviations and short words, its openers, and the words before its ordinals."""
        with_stop, bare, before_ordinal = Counter[str](), Counter[str](), Counter[str]()
        for sentence in sentences:
            pieces = ["", *sentence.text.split(), ""]
            for before, piece, following in zip(pieces, pieces[1:], pieces[2:], strict=False):
                word = match[0] if (match := _LETTERS.search(piece)) else ""
                if before.isalpha() and _ORDINAL.fullmatch(piece) and following.isalpha():
                    before_ordinal[before.lower()] += 1
                elif word.endswith(".") and not word.endswith("..") and following[:1].isalnum():
                    with_stop[word[:-1]] += 1
                elif word and not word.endswith("."):
                    bare[word.lower()] += 1
        found = {word for word, count in with_stop.items() if count > bare[word.lower()] and len(word) > 1}
        short_words = {word for word in _recurring(bare) if len(word) <= LONGEST_ABBREVIATION}
        return replace(
            self,
            found=self.found | found,
            whole_words=frozenset(short_words - {word.lower() for word in found}),
            openers=self.openers | _openers_in(sentences),
            before_ordinal=self.before_ordinal | _recurring(before_ordinal),
        )

    def is_given(self, word: str) -> bool:
        """Whether the user gave it, in any case. But `Sat.` does not make the word `sat` an abbreviation."""
        if word.lower() not in self._given_in_lower_case:
            return False
        is_word = word in self.whole_words or word in self.also_words
        return word in self.given or not is_word

    @cached_property
    def _given_in_lower_case(self) -> set[str]:
        return {word.lower() for word in self.given}

    def pack(self) -> Stored:
        stored = Stored()
        for field in fields(self):
            stored.add_rows(field.name, sorted(getattr(self, field.name)))
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "StopLexicon":
        return cls(**{field.name: frozenset(stored.rows(field.name, str)) for field in fields(cls)})


def read_abbreviations(source: GivenAbbreviations | None) -> list[str]:
    """Give the user's abbreviations in order, without their last full stops.

    Parameters
    ----------
    source
        The entries, or a file with one on each line. `et al.` stands for `al`, and `z. B.` for `z` and `B`.
    """
    if source is None:
        return []
    entries = (
        [line for *_, line in numbered_lines(source, "utf-8")] if isinstance(source, str | os.PathLike) else source
    )
    if not isinstance(entries, Iterable):
        raise UsageError(f"abbreviations cannot be {source!r}", "Give a file's name, or a list such as ['Abt.'].")
    words = set()
    for entry in entries:
        if not isinstance(entry, str):
            raise UsageError(f"an abbreviation must be a str, not {entry!r}", "Give a list such as ['Abt.'].")
        parts = entry.replace(",", " ").split()
        if not entry.startswith("#"):
            words.update([part for part in parts if part.endswith(".")] or parts)
    return sorted({word.rstrip(".") for word in words} - {""})


def _recurring(counts: Counter[str]) -> set[str]:
    return {word for word, count in counts.items() if count >= _FEWEST_USES}


def _openers_in(sentences: Sequence[Sentence]) -> set[str]:
    """Words that have a capital at the start of sentences, and hardly anywhere else."""
    opening = Counter(word for sentence in sentences for word in sentence.words[:1])
    inside = Counter(word for sentence in sentences for word in sentence.words[1:])
    return {
        word
        for word, count in opening.items()
        if word.istitle() and count >= _FEWEST_OPENINGS and 10 * inside[word] < min(count, inside[word.lower()])
    }


def _abbreviations_in(text: str, known: StopLexicon) -> tuple[set[str], set[str]]:
    """Those that serve anywhere, and those that were seen only before numbers.

    The paper's test alone takes a short verb for one, in a language that puts verbs last. So the word must also be
    seen inside a sentence, or have a capital and always stand before a name or a number.
    """
    stops = _AT_A_STOP.findall(text)
    followers = defaultdict[str, list[str]](list)
    for word, after in stops:
        followers[word].append(after.lstrip().lstrip('"“‘«('))
    repeated = [word for word, seen in followers.items() if len(seen) >= _FEWEST_USES]
    if not repeated:
        return set(), set()
    keeps_capitals = not text.lstrip()[:1].islower() or any(after.lstrip()[:1].isupper() for _, after in stops)

    def runs_on(following: str) -> bool:
        is_small = keeps_capitals and following[:1].islower() and following not in known.small_openers
        return is_small or following in (",", ";", ":")

    anywhere, before_number = set[str](), set[str]()
    for word in repeated:
        seen = followers[word]
        if word.istitle() and all(following[:1].isdigit() for following in seen):
            before_number.add(word)
        elif (
            word.istitle() and all(following[:1].isupper() and following not in known.openers for following in seen)
        ) or 3 * sum(map(runs_on, seen)) >= len(seen):
            anywhere.add(word)
    if not (anywhere or before_number):
        return set(), set()
    bare = Counter(_BARE_WORD.findall(text.lower()))
    share = text.count(".") / (bare.total() + text.count("."))
    passed = {
        word
        for word in anywhere | before_number
        if _score(len(word), len(followers[word]), bare[word.lower()], share) >= _LEAST_SCORE
    }
    return anywhere & passed, before_number & passed


def _score(length: int, with_stop: int, without: int, share: float) -> float:
    """The log-likelihood ratio of "nearly always has a stop" to "has one as any word does", scaled for length."""
    share = min(share, 0.5)
    by_chance = with_stop * math.log(share) + without * math.log(1 - share)
    as_abbreviation = with_stop * math.log(_SHARE_WITH_STOP) + without * math.log(1 - _SHARE_WITH_STOP)
    return 2 * (as_abbreviation - by_chance) * math.exp(-length - without * math.log(length))
