"""Lemmas from a dictionary, and for new words from the edit scripts of known ones with the same tag and ending."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from workings.core.stored import Stored
from workings.documents.treebank import BLANK
from workings.tagger.tagset import Tag
from workings.tagger.traits import normal

_LONGEST_ENDING, _LONGEST_EDITED, _SCRIPTS_TRIED, _KNOWN_LEMMA_ODDS = 6, 60, 6, 15
_CASES: dict[str, Any] = {"lower": str.lower, "keep": str, "capitalize": str.capitalize, "upper": str.upper}


class Script(NamedTuple):
    """Change the case, and then replace a start and an end."""

    case: str
    old_start: str
    new_start: str
    old_end: str
    new_end: str

    @classmethod
    def between(cls, form: str, lemma: str) -> "Script":
        for case, change in _CASES.items():
            if (word := change(form))[:2] == lemma[:2]:
                differences = (n for n, (a, b) in enumerate(zip(word, lemma, strict=False)) if a != b)
                same = next(differences, min(len(word), len(lemma)))
                return cls(case, "", "", word[same:], lemma[same:])
        case = "lower" if lemma == lemma.lower() else "keep"
        word = _CASES[case](form)
        i, j, size = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
        return cls(case, word[:i], lemma[:j], word[i + size :], lemma[j + size :])

    def apply(self, form: str) -> str:
        """Empty if it does not fit."""
        word, first = _CASES[self.case](form), len(self.old_start)
        end = len(word) - len(self.old_end)
        fits = first < end and word.startswith(self.old_start) and word.endswith(self.old_end)
        return self.new_start + word[first:end] + self.new_end if fits else ""


@dataclass(frozen=True)
class Lemmatizer:
    """`entries` are rows of a form, a tag's number and a lemma, the most frequent last."""

    entries: Sequence[Any]
    tags: Sequence[Tag]

    @classmethod
    def train(
        cls, forms: Sequence[str], gold: Sequence[int], lemmas: Sequence[str], tags: Sequence[Tag]
    ) -> "Lemmatizer":
        counts = Counter(zip(map(normal, forms), gold, lemmas, strict=True)).most_common()
        return cls([list(entry) for entry, _ in reversed(counts) if entry[1] >= 0 and entry[2] != BLANK], tags)

    def lemmas(self, forms: Sequence[str], tags: Sequence[int]) -> list[str]:
        words = list(zip(forms, tags, strict=True))
        found = {word: self._lemma(*word) for word in set(words)}
        return [found[word] for word in words]

    def pack(self) -> Stored:
        return Stored().add_rows("entries", list(self.entries))

    @classmethod
    def unpack(cls, stored: Stored, tags: Sequence[Tag]) -> "Lemmatizer":
        entries = stored.rows("entries", tuple[str, int, str])
        stored.require(all(0 <= tag < len(tags) for _, tag, _ in entries), "entries", "has a tag out of range")
        return cls(entries, tags)

    def _lemma(self, form: str, tag: int) -> str:
        word, kind, known = normal(form), self.tags[tag][0], self._dictionary
        if lemma := known.get((word, tag)) or known.get((word, kind)) or known.get((word.lower(), tag)):
            return lemma
        scripts, lemmas = self._scripts
        scores, weight = defaultdict[str, float](float), 1.0
        for context in self._contexts(word, tag) if len(word) <= _LONGEST_EDITED else ():
            if weight > 1e-3 and (seen := scripts.get(context)):
                total = 1 + sum(count for _, count in seen)
                for script, count in seen:
                    scores[script.apply(word)] += weight * count / total
                weight *= len(seen) / (total + len(seen) - 1)
        scores.pop("", None)
        odds = {lemma: score * _KNOWN_LEMMA_ODDS ** ((lemma, kind) in lemmas) for lemma, score in scores.items()}
        return max(odds, key=odds.__getitem__, default=form).strip() or form

    def _contexts(self, word: str, tag: int) -> Iterator[tuple[Any, ...]]:
        """The narrowest first."""
        lower, has_capital = word.lower(), word[:1].isupper()
        for length in range(min(_LONGEST_ENDING, len(word)), -1, -1):
            yield lower[len(lower) - length :], has_capital, tag
            yield lower[len(lower) - length :], has_capital, self.tags[tag][0]

    @cached_property
    def _dictionary(self) -> dict[tuple[str, int | str], str]:
        return {(form, key): lemma for form, tag, lemma in self.entries for key in (tag, self.tags[tag][0])}

    @cached_property
    def _scripts(self) -> tuple[dict[Any, list[tuple[Script, int]]], set[tuple[str, str]]]:
        """The most common for each context; and the known lemmas."""
        uses: Counter[tuple[Any, Script]] = Counter()
        for form, tag, lemma in self.entries:
            if max(len(form), len(lemma)) <= _LONGEST_EDITED:
                script = Script.between(form, lemma)
                uses.update([(context, script) for context in self._contexts(form, tag)])
        scripts = defaultdict[Any, list[tuple[Script, int]]](list)
        for (context, script), count in uses.most_common():
            if len(scripts[context]) < _SCRIPTS_TRIED:
                scripts[context].append((script, count))
        return dict(scripts), {(lemma, self.tags[tag][0]) for _, tag, lemma in self.entries}
