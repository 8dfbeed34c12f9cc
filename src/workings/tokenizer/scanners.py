"""Compiled equals of the regular expressions that cut text before BPE. Tests hold each to its pattern."""

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, prefetch, signed, trailing_zeros, unsigned
from workings.structures.wordtable import Spans
from workings.words.characters import (
    CASELESS,
    JOINER,
    LETTER,
    LOWER,
    MARK,
    NUMBER,
    SPACE,
    UPPER,
    ascii_letters,
    code_point,
    flags_at,
    skip_while,
)

GPT2, MARKS, LLAMA3, CL100K, O200K = range(5)
_CUTS_AT_ONCE = 16  # the arrays of pieces need this many spare cells
_PLAIN_BYTES = 62
_BYTES_AHEAD = 1024

_ENGLISH = "'s|'t|'re|'ve|'m|'ll|'d"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SYMBOLS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s+(?!\S)|\s+"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CASED = f"{_LEAD}{_UPPER}*{_LOWER}+(?i:{_ENGLISH})?|{_LEAD}{_UPPER}+{_LOWER}*(?i:{_ENGLISH})?"


def pattern(style: int, single_digits: bool) -> str:
    digit_run = r" ?\p{N}+" if style in (GPT2, MARKS) else r"\p{N}{1,3}"
    number = r"\p{N}" if single_digits else digit_run
    return {
        GPT2: rf"{_ENGLISH}| ?\p{{L}}+|{number}|{_SYMBOLS}|{_SPACES}",
        MARKS: f"[ '’]?\\p{{L}}[\\p{{L}}\\p{{M}}\u200c\u200d]*|{number}|{_SYMBOLS}|{_SPACES}",
        LLAMA3: rf"(?i:{_ENGLISH})|{_LEAD}\p{{L}}+|{number}|{_SYMBOLS}[\r\n]*|\s*[\r\n]+|{_SPACES}",
        CL100K: rf"(?i:{_ENGLISH})|{_LEAD}\p{{L}}+|{number}|{_SYMBOLS}[\r\n]*|\s+\z|\s*[\r\n]+|{_SPACES}",
        O200K: rf"{_CASED}|{number}|{_SYMBOLS}[\r\n/]*|\s*[\r\n]+|{_SPACES}",
    }[style]


_BLANK, _APOSTROPHE, _SLASH, _RETURN, _NEWLINE = b" '/\r\n"
_CURLY_APOSTROPHE, _LONG_S = 0x2019, 0x17F
_CONTRACTIONS = tuple(b"stmd")
_LONG_CONTRACTIONS = tuple(a << 8 | b for a, b in (b"re", b"ve", b"ll"))


@kernel
def scan(
    style: int, single_digits: bool, table: Array, documents: Array, pieces: Spans, offsets: Array, document_count: int
) -> int:
    """Cut the documents of `pieces.text` into pieces, and return how many.

    The newline after a document stops every run but one of white space.
    """
    text = pieces.text
    count = 0
    for document in range(document_count):
        at = documents[document]
        stop = documents[document + 1] - 1
        while at < stop:
            block = at
            goes_on = text[unsigned(at + 1)] < 128
            while goes_on:  # the next block is known before this one is cut, so the processor can overlap them
                prefetch(text, block + _BYTES_AHEAD)
                cuts, goes_on = _plain_cuts(style, single_digits, text, block, stop)
                while cuts:
                    count, cuts = _list_cuts(cuts, block, at, pieces, count)
                    at = signed(pieces.ends[unsigned(count - 1)])
                block += _PLAIN_BYTES - 1
            if at == stop:
                break
            pieces.starts[unsigned(count)] = at
            if style <= MARKS:
                at = _gpt2_end(style, single_digits, text, at, stop, table)
            else:
                at = _gpt4_end(style, single_digits, text, at, stop, table)
            pieces.ends[unsigned(count)] = at
            count += 1
        offsets[document + 1] = count
    return count


@kernel
def _list_cuts(cuts: int, block: int, start: int, pieces: Spans, count: int) -> tuple[int, int]:
    """Append the pieces from `start` on that end at the first few bits of `cuts`. Returns the count and the other bits.

    It always writes _CUTS_AT_ONCE of them, because a loop that stopped at the last bit would be mispredicted.
    """
    found = _bit_count(cuts)
    for i in range(_CUTS_AT_ONCE):
        end = block + trailing_zeros(cuts)
        pieces.starts[unsigned(count + i)] = start
        pieces.ends[unsigned(count + i)] = end
        start = end
        cuts &= cuts - 1
    return count + min(found, _CUTS_AT_ONCE), cuts


@kernel
def _bit_count(bits: int) -> int:
    """Of a number that is not negative: the bits are added in twos, fours and eights, and then the bytes."""
    bits -= bits >> 1 & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333)
    bits = bits + (bits >> 4) & 0x0F0F0F0F0F0F0F0F
    for shift in (8, 16, 32):
        bits += bits >> shift
    return bits & 0x7F


@kernel
def _plain_cuts(style: int, single_digits: bool, text: Array, at: int, stop: int) -> tuple[int, bool]:
    """A bit for each piece that ends within the next bytes, as far as they are plain ASCII with single spaces.

    Taking a dozen pieces from one look spares the wait for each piece's end before the next can be read.
    Also returns whether all _PLAIN_BYTES are plain. The last of them can then open the next look.
    """
    letters = ascii_letters(text, at)
    digits = bytes_between(text, at, 48, 57)
    blanks = bytes_between(text, at, _BLANK, _BLANK)
    plain = bytes_between(text, at, 32, 126) & ~bytes_between(text, at, _APOSTROPHE, _APOSTROPHE)
    plain &= ~(blanks & blanks << 1)
    if single_digits or style > MARKS:
        plain &= ~digits
    if style > MARKS:  # here a sign can lead a word, and a capital can start one
        plain &= ~(letters & ~(letters | blanks) << 1)
        plain &= ~(bytes_between(text, at, 65, 90) & letters << 1)
    changes = (letters ^ letters << 1 | digits ^ digits << 1) & ~(blanks << 1) | blanks
    length = min(trailing_zeros(~plain), _PLAIN_BYTES)
    document_end = signed(at + length == stop) << length
    return (changes & (1 << length) - 1 | document_end) & ~1, length == _PLAIN_BYTES and not document_end


@kernel
def _gpt2_end(style: int, single_digits: bool, text: Array, at: int, stop: int, table: Array) -> int:
    """The end of the piece that starts here, in the styles GPT2 and MARKS."""
    if style == GPT2 and _contraction_end(text, at, False) > at:
        return _contraction_end(text, at, False)
    code, after = code_point(text, at)
    flags = table[code]
    if code == _BLANK or (style == MARKS and (code == _APOSTROPHE or code == _CURLY_APOSTROPHE)):
        following, beyond = flags_at(text, after, table)
        if following & LETTER or (code == _BLANK and not following & (SPACE | NUMBER * single_digits)):
            flags = following
            after = beyond
    if flags & LETTER:
        return skip_while(text, after, table, LETTER if style == GPT2 else LETTER | MARK | JOINER)
    if flags & NUMBER:
        return after if single_digits else skip_while(text, after, table, NUMBER)
    if flags & SPACE:
        return _space_end(style, text, at, stop, table)
    return _symbols_end(text, after, table)


@kernel
def _gpt4_end(style: int, single_digits: bool, text: Array, at: int, stop: int, table: Array) -> int:
    """The end of the piece that starts here, in the styles LLAMA3, CL100K and O200K."""
    code, after = code_point(text, at)
    flags = table[code]
    following = flags_at(text, after, table)[0]
    can_lead = not flags & (LETTER | NUMBER) and code != _RETURN and code != _NEWLINE
    if style == O200K:
        end, ends_lower = _cased_word_end(text, after if can_lead else at, table)
        if flags & MARK and not ends_lower:  # the pattern backs up, and takes the mark as a word
            end = after
        if end:
            return _contraction_end(text, end, True)
    elif _contraction_end(text, at, True) > at:
        return _contraction_end(text, at, True)
    elif flags & LETTER or (can_lead and following & LETTER):
        return skip_while(text, after, table, LETTER)
    if flags & NUMBER:
        for _ in range(0 if single_digits else 2):
            following, beyond = flags_at(text, after, table)
            after = beyond if following & NUMBER else after
        return after
    if flags & SPACE and (code != _BLANK or following & (SPACE | NUMBER)):
        return _space_end(style, text, at, stop, table)
    end = _symbols_end(text, after, table)
    while end < stop and (text[end] == _RETURN or text[end] == _NEWLINE or (style == O200K and text[end] == _SLASH)):
        end += 1
    return end


@kernel
def _cased_word_end(text: Array, start: int, table: Array) -> tuple[int, bool]:
    """Upper* Lower+, or else Upper+, where a caseless letter or a mark is both; 0 for neither. And if the first."""
    at = start
    after_caseless = 0
    while True:
        flags, after = flags_at(text, at, table)
        if flags & LOWER:
            return skip_while(text, after, table, LOWER | CASELESS | MARK), True
        if not flags & (UPPER | CASELESS | MARK):
            return (after_caseless, True) if after_caseless else (at if at > start else 0, False)
        at = after
        after_caseless = after_caseless if flags & UPPER else after


@kernel
def _contraction_end(text: Array, at: int, any_case: bool) -> int:
    """Past 's, 'll and the like, if one stands here."""
    if text[at] != _APOSTROPHE:
        return at
    first = text[at + 1] | 0x20 * any_case
    second = text[at + 2] | 0x20 * any_case
    if first in _CONTRACTIONS:
        return at + 2
    if first << 8 | second in _LONG_CONTRACTIONS or (any_case and code_point(text, at + 1)[0] == _LONG_S):
        return at + 3
    return at


@kernel
def _symbols_end(text: Array, at: int, table: Array) -> int:
    r"""[^\s\p{L}\p{N}]*"""
    while True:
        flags, after = flags_at(text, at, table)
        if flags & (SPACE | LETTER | NUMBER):
            return at
        at = after


@kernel
def _space_end(style: int, text: Array, start: int, stop: int, table: Array) -> int:
    """The last of several spaces is left to the word that follows. The later patterns stop after the last line end."""
    at = last = start
    line_end = 0
    while at < stop:
        flags, after = flags_at(text, at, table)
        if not flags & SPACE:
            return line_end or (last if last > start else at)
        if style > MARKS and (text[at] == _RETURN or text[at] == _NEWLINE):
            line_end = after
        last = at
        at = after
    return stop if style == CL100K else line_end or stop
