"""What the scanners know about each character: a table of flags by code point, which a model keeps for good."""

from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits, whitespace

import numpy as np
import regex
import xxhash

from workings.core.arrays import Array, read_only
from workings.core.cache import read_cached, write_cached
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, signed, unsigned
from workings.core.stored import Stored
from workings.words import unicode_16

CODE_POINTS = 0x110000
# Outside these spans, all code points are unassigned or for private use, and have none of the properties below.
_SPANS_IN_USE = ((0, 0x40000), (0xE0000, 0xE1000))
_PRIVATE_PLANES = ((0xF0000, 0xFFFFE), (0x100000, 0x10FFFE))

# Saved models hold these bits: a flag can be added, but never renumbered.
UPPER, LOWER, CASELESS, MARK, NUMBER, SPACE, JOINER, UNASSIGNED = (1 << bit for bit in range(8))
WORD_LETTER, DIGIT, CONNECTOR, EXTEND, MID_LETTER, MID_NUMBER, HYPHEN, HEBREW = (1 << bit for bit in range(8, 16))
PICTOGRAPH, REGIONAL, LINKER, CONSONANT, GAP = (1 << bit for bit in range(16, 21))
LETTER = UPPER | LOWER | CASELESS

# Categories follow Unicode 16, as `tokenizers` and `tiktoken` do: a newer letter is no letter to them.
_BY_CATEGORY = {"Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "L": CASELESS, "M": MARK, "N": NUMBER, "Cn": UNASSIGNED}
_BY_PROPERTY = {
    SPACE: r"\p{White_Space}",
    JOINER: r"\u200c\u200d",
    GAP: r"\p{White_Space}\u200b\ufeff",
    WORD_LETTER: r"\p{WB=ALetter}\p{WB=Hebrew_Letter}--\p{Han}",
    DIGIT: r"\p{WB=Numeric}",
    CONNECTOR: r"\p{WB=ExtendNumLet}--\p{White_Space}",
    EXTEND: r"\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}\p{GCB=SpacingMark}--\ufeff",
    MID_LETTER: r"\p{WB=MidLetter}\p{WB=MidNumLet}'--[:\ufe55\uff1a]",
    MID_NUMBER: r"\p{WB=MidNum}\p{WB=MidNumLet}':\u202f",
    HYPHEN: r"\-\u2010\u2011",
    HEBREW: r"\p{WB=Hebrew_Letter}",
    PICTOGRAPH: r"\p{Extended_Pictographic}",
    REGIONAL: r"\p{WB=Regional_Indicator}",
    LINKER: r"\p{InCB=Linker}",
    CONSONANT: r"\p{InCB=Consonant}",
}


class Characters:
    """The flags of all code points, as runs: those from starts[i] up to the next start have flags[i]."""

    def __init__(self, starts: Array, flags: Array) -> None:
        self._starts, self._flags = starts, flags

    @classmethod
    def of_table(cls, table: Array) -> "Characters":
        starts = np.flatnonzero(np.diff(table, prepend=-1)).astype(np.int32)
        return cls(starts, table[starts])

    @cached_property
    def table(self) -> Array:
        return read_only(np.repeat(self._flags, np.diff(self._starts, append=CODE_POINTS)))

    def pack(self) -> Stored:
        return Stored({}, {"starts": self._starts, "flags": self._flags})

    @classmethod
    def unpack(cls, stored: Stored) -> "Characters":
        starts = stored.indices("starts", np.int32, [None], below=CODE_POINTS)
        stored.require(len(starts) and starts[0] == 0 and (np.diff(starts) > 0).all(), "starts", "does not rise from 0")
        flags = stored.numbers("flags", np.int32, starts.shape, 0)
        # The scanners' loops end at a newline, and their short cuts take the classes of ASCII for granted.
        of_ascii = flags[np.searchsorted(starts, np.arange(128), "right") - 1]
        has_usual_classes = (of_ascii & (LETTER | MARK | NUMBER | SPACE) == _ascii_classes()).all()
        stored.require(has_usual_classes and of_ascii[ord("\n")] == SPACE | GAP, "flags", "has ASCII wrong")
        return cls(starts, flags)


def _ascii_classes() -> Array:
    classes = np.zeros(128, np.int32)
    for flag, members in ((UPPER, ascii_uppercase), (LOWER, ascii_lowercase), (NUMBER, digits), (SPACE, whitespace)):
        classes[list(members.encode())] = flag
    return classes


@cache
def installed_characters() -> Characters:
    """The classes that the installed libraries give. Working them out takes a tenth of a second, so they are cached."""
    name = "unicode/" + xxhash.xxh3_64_hexdigest(Path(__file__).read_bytes() + regex.__version__.encode())
    if content := read_cached(name):
        starts, flags = np.frombuffer(content, "<i4").reshape(2, -1)
        return Characters(starts, flags)
    characters = Characters.of_table(_classify())
    write_cached(name, np.stack(list(characters.pack().arrays.values())).astype("<i4").tobytes())
    return characters


def mask_of(members: str) -> Array:
    """By code point, whether it is in a character class of the `regex` library, given without its brackets."""
    return _mask_within(members, _all_characters())


def _mask_within(members: str, characters: str) -> Array:
    mask = np.zeros(len(characters), np.bool_)
    for match in regex.finditer(f"[{members}]+", characters, regex.VERSION1):
        mask[match.start() : match.end()] = True
    return mask


def _all_characters() -> str:
    return np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _classify() -> Array:
    table = np.full(CODE_POINTS, UNASSIGNED, np.int32)
    for start, end in _PRIVATE_PLANES:
        table[start:end] = 0
    characters = _all_characters()
    for start, end in _SPANS_IN_USE:
        table[start:end] = _flags_of(characters[start:end])
    return table


def _flags_of(characters: str) -> Array:
    flags = np.zeros(len(characters), np.int32)
    start = 0
    for name, run in groupby(map(unicode_16.category, characters)):
        end = start + len(list(run))
        flags[start:end] = _BY_CATEGORY.get(name) or _BY_CATEGORY.get(name[0], 0)
        start = end
    for flag, members in _BY_PROPERTY.items():
        flags[_mask_within(members, characters)] |= flag
    return flags


@kernel
def ascii_letters(text: Array, at: int) -> int:
    """A bit for each of 64 bytes."""
    return bytes_between(text, at, 65, 90) | bytes_between(text, at, 97, 122)


@kernel
def code_point(text: Array, at: int) -> tuple[int, int]:
    """The character that starts at text[at], which must be UTF-8, and where the next one starts."""
    lead = signed(text[unsigned(at)])
    if lead < 0x80:
        return lead, at + 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | text[at + 1] & 0x3F, at + 2
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F, at + 3
    return (lead & 0x07) << 18 | (text[at + 1] & 0x3F) << 12 | (text[at + 2] & 0x3F) << 6 | text[at + 3] & 0x3F, at + 4


@kernel
def flags_at(text: Array, at: int, table: Array) -> tuple[int, int]:
    """The flags of the character that starts at text[at], and where the next one starts."""
    code, after = code_point(text, at)
    return table[unsigned(code)], after


@kernel
def skip_while(text: Array, at: int, table: Array, wanted: int) -> int:
    """Past all characters that have one of the wanted flags. A newline, which ends every text, must have none."""
    while True:
        flags, after = flags_at(text, at, table)
        if not flags & wanted:
            return at
        at = after
