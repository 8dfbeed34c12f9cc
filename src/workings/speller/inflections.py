"""Regular inflections, learned from the vocabulary alone.

A rule swaps one ending for another, such as -ed for -ing. Its reliability after some letters is the share of the known
words that end so whose other form is known too.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import permutations

_SHORTEST_STEM, _LONGEST_ENDING = 3, 5
_STUDIED_WORDS, _MOST_RULES, _FEWEST_EXAMPLES = 8000, 200, 3
_LETTERS_BEFORE, _DOUBT = 2, 3


class Inflections:
    def __init__(self, words: Sequence[str]) -> None:
        """The words come by falling count."""
        self._known = set(words)
        endings_of: dict[str, list[str]] = defaultdict(list)
        self._stems_before: dict[str, list[str]] = defaultdict(list)  # an ending
        for word in words[:_STUDIED_WORDS]:
            for stem, ending in _cuts(word):
                endings_of[stem].append(ending)
                self._stems_before[ending].append(stem)
        rules = Counter(
            (old, new)
            for stem, endings in endings_of.items()
            if len(endings) > 1
            if len(stem) > _SHORTEST_STEM or len(words) < _STUDIED_WORDS  # short stems meet by chance
            for old, new in permutations(endings, 2)
            if old[:1] != new[:1]
        )
        self._old_endings: dict[str, list[str]] = defaultdict(list)
        for (old, new), examples in rules.most_common(_MOST_RULES):
            if examples >= _FEWEST_EXAMPLES:
                self._old_endings[new].append(old)
        self._stems = cache(self._group_stems)
        self._reliability = lru_cache(1 << 16)(self._measure)

    def relatives(self, word: str) -> dict[str, float]:
        """The known words of which this may be a form, each with the reliability of its rule."""
        return {
            stem + old: self._reliability(stem[-_LETTERS_BEFORE:], old, new)
            for stem, new in _cuts(word)
            for old in self._old_endings.get(new, ())
            if stem + old in self._known
        }

    def _group_stems(self, ending: str) -> dict[str, list[str]]:
        """Those that take this ending, by their last letters."""
        groups = defaultdict(list)
        for stem in self._stems_before.get(ending, ()):
            for letters in range(_LETTERS_BEFORE + 1):
                groups[stem[len(stem) - letters :]].append(stem)
        return groups

    def _measure(self, before: str, old: str, new: str) -> float:
        """With few examples, it stays near the reliability after fewer letters."""
        stems = self._stems(old).get(before, [])
        expected = self._reliability(before[1:], old, new) if before else 0.0
        return (sum(stem + new in self._known for stem in stems) + _DOUBT * expected) / (len(stems) + _DOUBT)


def _cuts(word: str) -> list[tuple[str, str]]:
    return [(word[:at], word[at:]) for at in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)]
