"""Edit scripts: the way from a form to its lemma, stated so that other words can follow it."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from workings.words.casing import lower_case

_SHORTEST_INNER_STEM = 3
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def _shared_start(word: str, other: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(word, other, strict=False)) if a != b)
    return next(differences, min(len(word), len(other)))


def _capitalized(word: str) -> str:
    return word[:1].title() + lower_case(word[1:])


def _without_thousands_commas(word: str) -> str:
    return word.replace(",", "") if THOUSANDS.fullmatch(word) else word


_RESPELLINGS: dict[str, Callable[[str], str]] = {
    "lower": lower_case,
    "keep": str,
    "capitalize": _capitalized,
    "upper": str.upper,
    "turkic lower": partial(lower_case, dotless_i=True),
    "ungroup": _without_thousands_commas,
}


class Edit(NamedTuple):
    """An affix, and what takes its place."""

    old: str = ""
    new: str = ""

    @property
    def adds_letters(self) -> bool:
        return not self.old.startswith(self.new)


class Script(NamedTuple):
    """Respell the word, mostly by changing its case, and then replace a start and an end."""

    respelling: str
    start: Edit
    end: Edit

    @classmethod
    def between(cls, form: str, lemma: str) -> "Script":
        """The one that leads from a form to its lemma."""
        if form == lemma:
            return cls("lower" if form.islower() else "keep", Edit(), Edit())
        words = {name: respell(form) for name, respell in _RESPELLINGS.items()}
        shared = {name: _shared_start(word, lemma) for name, word in words.items()}
        name = max(shared, key=shared.__getitem__)
        word, size = words[name], shared[name]
        if len(lemma) - size >= _SHORTEST_INNER_STEM:
            matcher = SequenceMatcher(None, word, lemma, autojunk=False)
            for first in (0, size):  # the stem may follow a prefix (`gewerk`), or a particle and a prefix (`aangevul`)
                in_word, in_lemma, inner = matcher.find_longest_match(first, len(word), first, len(lemma))
                if inner >= _SHORTEST_INNER_STEM and (in_word or in_lemma):
                    start = Edit(word[:in_word], lemma[:in_lemma])
                    return cls(name, start, Edit(word[in_word + inner :], lemma[in_lemma + inner :]))
        return cls(name, Edit(), Edit(word[size:], lemma[size:]))

    def respelled(self, form: str) -> str:
        return _RESPELLINGS[self.respelling](form)
