"""Finding a word's form a character at a time, by a table, for the words whose characters do not affect each other.

The table is filled by `Words.form` itself. Whether the result is normalised is told by the quick check of UAX #15.
"""

import unicodedata
from functools import cache, lru_cache
from typing import Any

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.words.characters import code_point
from workings.words.splitting import Words
from workings.words.typography import SPELLED_BY_CONTEXT

NOT_BY_TABLE = -1

_COVERED, _BLOCK = 0x20000, 64
# An entry is the form's code point, its combining class, and whether it can compose with what follows or precedes it.
_CLASS_SHIFT = 21
_CODE, _TAKES_MARK, _COMPOSES = (1 << _CLASS_SHIFT) - 1, 1 << 29, 1 << 30
_CASED_BY_CONTEXT = "Σİ\u0307"
_JAMO = slice(0x1100, 0x1200)  # they compose by a formula, and not by Unicode's list


def character_forms(words: Words) -> Array:
    """By code point. A stem or a stop word depends on the whole word, so then the table is empty."""
    if words.stop_words or words.stem:
        return read_only(np.zeros(0, np.int32))
    return _table_for(**(words.settings() | {"stop_words": ()}), revision=words.revision)


@lru_cache(8)
def _table_for(**settings: Any) -> Array:
    words, neighbourly = Words(**settings), _normalization_flags()
    codes = np.arange(_COVERED, dtype=np.int32)
    for start in range(0, _COVERED, _BLOCK):
        block = _characters()[start : start + _BLOCK]
        if words.form(block) != block:
            codes[start : start + _BLOCK] = [_code_of_form(words, character) for character in block]
    table = codes | neighbourly | neighbourly[codes]
    changes_class = (neighbourly ^ neighbourly[codes]) >> _CLASS_SHIFT & 0xFF != 0
    table[changes_class] = table[_JAMO] = NOT_BY_TABLE
    table[np.isin(codes, np.arange(_COVERED)[_JAMO])] = NOT_BY_TABLE
    table[list(map(ord, SPELLED_BY_CONTEXT + _CASED_BY_CONTEXT + "I" * words._has_dotless_i))] = NOT_BY_TABLE
    return read_only(table)


def _code_of_form(words: Words, character: str) -> int:
    """A compatibility form is normalised twice, before and after its case is changed, so it is left out."""
    if words._normal_form.startswith("NFK") and not unicodedata.is_normalized("NFKC", character):
        return NOT_BY_TABLE
    form = words.form(character)
    return ord(form) if len(form) == 1 and ord(form) < _COVERED else NOT_BY_TABLE


@cache
def _characters() -> str:
    return np.arange(_COVERED, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@cache
def _normalization_flags() -> Array:
    """The bits of an entry but its code point."""
    classes = np.fromiter(map(unicodedata.combining, _characters()), np.int32, _COVERED)
    flags = classes << _CLASS_SHIFT | np.where(classes, _TAKES_MARK, 0).astype(np.int32)
    firsts = {}
    for code, decomposition in enumerate(map(unicodedata.decomposition, _characters())):
        if decomposition and not decomposition.startswith("<"):
            flags[code] |= _TAKES_MARK
            parts = [int(part, 16) for part in decomposition.split()]
            if unicodedata.is_normalized("NFC", chr(code)):
                firsts[code] = parts[0]
                flags[parts[0]] |= _TAKES_MARK
                flags[parts[-1]] |= _COMPOSES
    for code, first in firsts.items():
        flags[code] |= flags[first] & _COMPOSES
    return flags


@kernel
def write_form(text: Array, start: int, end: int, table: Array, at: int) -> int:
    """Write the form of text[start:end] from text[at] on. Returns where it ends, or NOT_BY_TABLE."""
    previous = 0
    while start < end:
        code, start = code_point(text, start)
        entry = signed(table[unsigned(code)]) if code < len(table) else NOT_BY_TABLE
        if 0 <= (entry & ~_TAKES_MARK) < 0x80:  # the form is ASCII, and joins nothing before it
            text[unsigned(at)] = entry & _CODE
            at += 1
        elif entry == NOT_BY_TABLE or _may_normalize(previous, entry):
            return NOT_BY_TABLE
        else:
            at = _write_character(entry & _CODE, text, at)
        previous = entry
    return at


@kernel
def _may_normalize(previous: int, entry: int) -> bool:
    """Whether two characters could compose, or change places."""
    if entry & _COMPOSES and previous & _TAKES_MARK:
        return True
    return 0 < _combining_class(entry) < _combining_class(previous)


@kernel
def _combining_class(entry: int) -> int:
    """Marks are put in the order of this number. It is 0 for other characters."""
    return (entry >> _CLASS_SHIFT) & 0xFF


@kernel
def _write_character(code: int, text: Array, at: int) -> int:
    """In UTF-8. Returns where it ends."""
    if code < 0x80:
        text[unsigned(at)] = code
        return at + 1
    if code < 0x800:
        text[unsigned(at)] = 0xC0 | code >> 6
        at += 1
    elif code < 0x10000:
        text[unsigned(at)] = 0xE0 | code >> 12
        text[unsigned(at + 1)] = 0x80 | code >> 6 & 0x3F
        at += 2
    else:
        text[unsigned(at)] = 0xF0 | code >> 18
        text[unsigned(at + 1)] = 0x80 | code >> 12 & 0x3F
        text[unsigned(at + 2)] = 0x80 | code >> 6 & 0x3F
        at += 3
    text[unsigned(at)] = 0x80 | code & 0x3F
    return at + 1
