"""Compiled equals of the regular expressions that cut text before BPE. Tests hold each to its pattern."""

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, trailing_zeros, unsigned
from workings.text.characters import (
    JOINER,
    LETTER,
    MARK,
    NUMBER,
    SPACE,
    ascii_letters,
    code_point,
    flags_at,
    skip_while,
)

GPT2, MARKS = range(2)

_BLANK, _APOSTROPHE = b" '"
_CURLY_APOSTROPHE = 0x2019
_CONTRACTIONS, _LONG_CONTRACTIONS = tuple(b"stmd"), tuple(a << 8 | b for a, b in (b"re", b"ve", b"ll"))


@kernel
def scan(style: int, text: Array, documents: Array, table: Array, starts: Array, ends: Array, offsets: Array) -> None:
    """Cut each document into pieces. The newline after a document stops every run but one of white space."""
    count = 0
    for document in range(len(documents) - 1):
        at, stop = documents[document], documents[document + 1] - 1
        while at < stop:
            first, cuts = at, _plain_cuts(text, at) if text[unsigned(at + 1)] < 128 else 0
            while True:
                end = first + trailing_zeros(cuts) if cuts else _piece_end(style, text, at, stop, table)
                starts[unsigned(count)], ends[unsigned(count)] = at, end
                at, count, cuts = end, count + 1, cuts & cuts - 1
                if not cuts:
                    break
        offsets[document + 1] = count


@kernel
def _plain_cuts(text: Array, at: int) -> int:
    """A bit for each piece that ends within the next bytes, as far as they are plain ASCII with single spaces.

    Taking a dozen pieces from one look spares the wait for each piece's end before the next can be read.
    """
    letters, digits = ascii_letters(text, at), bytes_between(text, at, 48, 57)
    blanks = bytes_between(text, at, _BLANK, _BLANK)
    plain = (
        bytes_between(text, at, 32, 126) & ~bytes_between(text, at, _APOSTROPHE, _APOSTROPHE) & ~(blanks & blanks << 1)
    )
    changes = (letters ^ letters << 1 | digits ^ digits << 1) & ~(blanks << 1) | blanks
    return changes & (1 << min(trailing_zeros(~plain), 62)) - 1 & ~1


@kernel
def _piece_end(style: int, text: Array, at: int, stop: int, table: Array) -> int:
    code, after = code_point(text, at)
    if style == GPT2 and code == _APOSTROPHE:
        if text[after] in _CONTRACTIONS:
            return after + 1
        if text[after] << 8 | text[after + 1] in _LONG_CONTRACTIONS:
            return after + 2
    flags = table[code]
    if code == _BLANK or (style == MARKS and (code == _APOSTROPHE or code == _CURLY_APOSTROPHE)):
        following, beyond = flags_at(text, after, table)
        if following & LETTER or (code == _BLANK and not following & SPACE):
            flags, after = following, beyond
    if flags & LETTER:
        return skip_while(text, after, table, LETTER if style == GPT2 else LETTER | MARK | JOINER)
    if flags & NUMBER:
        return skip_while(text, after, table, NUMBER)
    if flags & SPACE:
        return _space_end(text, at, stop, table)
    return _symbols_end(text, after, table)


@kernel
def _symbols_end(text: Array, at: int, table: Array) -> int:
    r"""[^\s\p{L}\p{N}]*"""
    while True:
        flags, after = flags_at(text, at, table)
        if flags & (SPACE | LETTER | NUMBER):
            return at
        at = after


@kernel
def _space_end(text: Array, start: int, stop: int, table: Array) -> int:
    r"""\s+(?!\S)|\s+, which leaves the last of several spaces to the word that follows."""
    at = last = start
    while at < stop:
        flags, after = flags_at(text, at, table)
        if not flags & SPACE:
            return last if last > start else at
        at, last = after, at
    return stop
