"""Lower case, which depends on the language for the letter I."""

import re

import numpy as np
import regex

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.words.stemming import stemmer_languages

_DOTLESS_I_LANGUAGES = {"tr", "tur", "turkish", "az", "aze", "azj", "azerbaijani", "azeri", "crh", "gag"}
_LEAST_DOTLESS_SHARE = 0.03
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_BARE_CAPITAL_I = regex.compile(r"I(?!\p{M})")
_SECOND_DOT = regex.compile(r"(?<=i)\u0307(?!\p{M})")  # under an accent, Lithuanian does write it


def has_dotless_i(language: str) -> bool:
    """Whether I is the capital of ı in a language, given by its code or its English name."""
    name = language.lower()
    if tag := _LANGUAGE_TAG.fullmatch(name):
        return tag[1] in _DOTLESS_I_LANGUAGES
    if name not in _DOTLESS_I_LANGUAGES and name not in stemmer_languages():
        raise UsageError(f"{language!r} is not a language that workings knows by name", "Give its code, such as tr.")
    return name in _DOTLESS_I_LANGUAGES


def looks_turkish(words: Ragged, counts: Array) -> bool:
    """Whether ı is common among a corpus's most frequent words. It is in a fifth of the words of Turkish text."""
    has_dotless = np.array(["ı".encode() in word for word in words.to_bytes()], np.bool_)
    return bool(counts[has_dotless].sum() > _LEAST_DOTLESS_SHARE * counts.sum())


def lower_case(word: str, *, fold: bool = False, dotless_i: bool = False) -> str:
    """Like `str.lower`, or `str.casefold` with `fold`; but İ is i, and with `dotless_i`, I is ı."""
    if dotless_i and "I" in word:
        word = _BARE_CAPITAL_I.sub("ı", word)
    word = word.casefold() if fold else word.lower()
    return _SECOND_DOT.sub("", word) if "\u0307" in word else word
