"""Unicode as `tokenizers` 0.23 sees it. Its parts rest on tables of several ages, and ids depend on the differences.

Each set says how one part differs from Unicode 16. Tests compare the result with that library on every code point.
"""

import re
from functools import cache

import numpy as np
import regex

from workings.core.arrays import Array
from workings.words import normal_forms, unicode_16
from workings.words.characters import NUMBER, UNASSIGNED, installed_characters, mask_of


def _members(ranges: str) -> str:
    """The inside of a character class, from hexadecimal ranges."""
    return re.sub(r"[0-9A-F]+", lambda code: chr(int(code[0], 16)), ranges).replace(" ", "")


_NEW_CONTROLS = _members("890-891 8E2 110CD 13430-1343F")
_NEW_PUNCTUATION = _members(
    "61D 9FD A76 C77 C84 1B4E-1B4F 1B7D-1B7F 2E43-2E5D 10D6E 10EAD 10F55-10F89 113D4-113D8 1144B-1145D 11660-1166C "
    "116B9 1183B-11FFF 12FF1-12FF2 16D6D-16D6F 16E97-16E9A 16FE2 1E5FF 1E95E-1E95F"
)
# Marks that came after Unicode 9, which normalisation knows, and after Unicode 8, which BERT's steps know.
_MARKS_AFTER_9 = _members(
    "7FD 897-89F 8CA-8D3 9FE AFA-AFF B55 C04 C3C CF3 D00 D3B-D3C D81 EBA ECE 1715 180F 1ABF-1ACE 1CF7 1DF6-1DFA "
    "A82C A8FF 10D24-10F85 11070-11074 110C2 11145-11146 111C9 111CE-111CF 11241 1133B 113B8-113E2 1145E 1182C-11A99 "
    "11D31-13455 1611E-1612F 16F4F 16F7F-16F87 16FE4-16FF1 1CF00-1CF46 1E08F-1E5EF"
)
_MARKS_AFTER_8 = _MARKS_AFTER_9 + _members(
    "8D4-8E1 1885-1886 1DFB A8C5 A9BD 1123E 11438-11446 11C30-11CB6 1E000-1E02A 1E944-1E94A"
)
_NOT_NORMALIZED = _MARKS_AFTER_9 + _members(
    "32FF A7F2-A7F4 AB69 105C9 105E4 10781-107BA 11383-11391 16D63-16D6A 1CCD6-1CCF9 1E030-1E06D 1F16C 1FBF0-1FBF9"
)
# From Unicode 17, which its lower-casing, digits and grapheme clusters follow.
NEW_MARKS = _members("1ACF-1AEB")
_NEW_NUMBERS = _members("11DE0-11DE9 16FF4-16FF6")
_NEW_CASES = {0x1C89: 0x1C8A, 0xA7CB: 0x264, 0xA7DC: 0x19B} | {
    c: c + 1 for c in (0xA7CC, 0xA7CE, 0xA7D2, 0xA7D4, 0xA7DA)
}
_NEW_CASES |= {c: c + 0x20 for c in range(0x10D50, 0x10D66)} | {c: c + 0x1B for c in range(0x16EA0, 0x16EB9)}

_IS = {
    name: regex.compile(f"[{members}]").match
    for name, members in {
        "new control": _NEW_CONTROLS,
        "after 8": _MARKS_AFTER_8,
        "after 9": _MARKS_AFTER_9,
        "ideograph": _members("4E00-9FFF 3400-4DBF 20000-2A6DF 2A700-2B81F 2B920-2CEAF F900-FAFF 2F800-2FA1F"),
        "space": r"\p{White_Space}",
    }.items()
}
# What Unicode 17 would normalise, on a Python that has it.
_NORMALIZED_IN_17 = NEW_MARKS + _members("A7F1 1E6E3-1E6F5")
_NORMALIZABLE = regex.compile(f"[^{_NOT_NORMALIZED}{_NORMALIZED_IN_17}]+")


def normalize(form: str, text: str) -> str:
    return _NORMALIZABLE.sub(lambda run: normal_forms.normalize(form, run[0], unicode_16.database), text)


def lowercase(character: str) -> str:
    return chr(_NEW_CASES[ord(character)]) if ord(character) in _NEW_CASES else character.lower()


def without_mark(character: str) -> str:
    is_mark = unicode_16.category(character)[0] == "M" and not _IS["after 9"](character)
    return "" if is_mark or character in "\u1cf2\u1cf3" else character


def without_nonspacing_marks(text: str) -> str:
    def is_nonspacing(character: str) -> bool:
        return (
            unicode_16.category(character) == "Mn" and not _IS["after 8"](character)
        ) or character in "\u1734\U0001171e"

    return "".join(character for character in text if not is_nonspacing(character))


def cleaned(character: str) -> str:
    """BERT drops control characters, and makes all white space a plain space."""
    is_control = unicode_16.category(character) in ("Cc", "Cf", "Co") and not _IS["new control"](character)
    if (is_control and character not in "\t\n\r") or character == "\ufffd":
        return ""
    return " " if _IS["space"](character) else character


def spaced_if_ideograph(character: str) -> str:
    return f" {character} " if _IS["ideograph"](character) else character


# Combining characters that outlive BERT's stripping of accents, so that their canonical order shows.
SURVIVING_MARKS = _members(
    "8D4-8E1 1B44 1BAA 1BF2-1BF3 1DFB 302E-302F A953 A9C0 111C0 11235 1134D 11442 11446 116B6 11C3F 1D15E-1D166 "
    "1D16D-1D172 1D1BB-1D1C0 1E000-1E02A 1E944-1E94A"
)


@cache
def surviving_marks() -> Array:
    return mask_of(SURVIVING_MARKS)


def _assigned(members: str) -> Array:
    return mask_of(members) & (installed_characters().table & UNASSIGNED == 0)


@cache
def punctuation() -> Array:
    return _assigned(r"\p{P}") & ~mask_of(_NEW_PUNCTUATION) | mask_of("$+<=>^`|~\u166d\U000111c9")


@cache
def word_characters() -> Array:
    return _assigned(r"\w")


def numbers() -> Array:
    return np.logical_or(installed_characters().table & NUMBER, mask_of(_NEW_NUMBERS))
