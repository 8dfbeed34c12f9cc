"""Where words begin and end: Unicode's word boundaries (UAX #29) with the changes that docs/text.md lists.

Every text ends in a newline and padding, so no loop here needs to watch for its end.
"""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, eight_bytes, trailing_zeros, unsigned
from workings.structures.wordtable import Spans
from workings.words.characters import (
    CONNECTOR,
    CONSONANT,
    DIGIT,
    EXTEND,
    GAP,
    HEBREW,
    HYPHEN,
    LINKER,
    MID_LETTER,
    MID_NUMBER,
    PICTOGRAPH,
    REGIONAL,
    WORD_LETTER,
    ascii_letters,
    code_point,
    flags_at,
    skip_while,
)


def _packed(*words: str) -> tuple[int, ...]:
    return tuple(int.from_bytes(word.encode(), "little") for word in words)


def _byte_set(members: str) -> Array:
    return np.isin(np.arange(256), list(members.encode()))


_ALPHANUMERIC = WORD_LETTER | DIGIT
_WORD = WORD_LETTER | DIGIT | CONNECTOR
ZERO_WIDTH_JOINER, _CURLY_APOSTROPHE = 0x200D, 0x2019
_APOSTROPHE, _QUOTE, _DOT, _DASH, _AT, _SPACE, _NEWLINE = b"'\".-@ \n"
_LOWER_CASE = 0x20
CLITICS = ("s", "m", "d", "re", "ve", "ll")
ELIDED: tuple[str, ...] = ("l", "d", "j", "m", "t", "s", "n", "c", "qu", "un", "jusqu", "lorsqu", "puisqu", "quoiqu")
ELIDED += ("all", "dall", "dell", "nell", "sull", "quest", "quell")
_CLITICS, _ELIDED = _packed(*CLITICS), _packed(*ELIDED)
_N, _T, _WWW, _SCHEME_END, _JOINER_BYTES = _packed("n", "t", "www.", "://", chr(ZERO_WIDTH_JOINER))
_IN_MAILBOX = _byte_set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._%+-")
_IN_HOST = _byte_set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-")
_NEVER_IN_URL, _NEVER_ENDS_URL = _byte_set('<>"'), _byte_set(".,;:!?'*")
_OPENING, _CLOSING = _byte_set("([{"), _byte_set(")]}")
_LONGEST_MAILBOX = 64


@kernel
def scan_whitespace(text: Array, length: int, starts: Array, ends: Array) -> int:
    """Find the runs between ASCII white space, 64 bytes at a time. Returns how many."""
    opened = closed = in_word = 0
    for at in range(0, length, 64):
        inside = ~(bytes_between(text, at, 9, 13) | bytes_between(text, at, _SPACE, _SPACE))
        if length - at < 64:
            inside &= (1 << length - at) - 1
        after_inside = inside << 1 | in_word
        in_word = inside >> 63 & 1
        opened = _list_bits(inside & ~after_inside, at, starts, opened)
        closed = _list_bits(~inside & after_inside, at, ends, closed)
    return closed


@kernel
def last_field_of_line(fields: Spans, first: int, count: int) -> int:
    """Among the `count` pieces that `scan_whitespace` found."""
    for last in range(first, count - 1):
        for at in range(fields.ends[unsigned(last)], fields.starts[unsigned(last + 1)]):
            if fields.text[at] == _NEWLINE:
                return last
    return count - 1


@kernel
def _list_bits(bits: int, first: int, places: Array, count: int) -> int:
    """Append first + i to `places` for each bit i that is set. Returns the new count."""
    while bits:
        places[unsigned(count)] = first + trailing_zeros(bits)
        bits = bits ^ 1 << trailing_zeros(bits)
        count += 1
    return count


@kernel
def scan_words(
    text: Array, length: int, table: Array, lone_clitics: bool, full_emoji: bool, starts: Array, ends: Array
) -> int:
    """Find the words, and return how many.

    With `lone_clitics`, `'s` is one word in text that was split before, as in `it 's`. With `full_emoji`, a joiner ties
    a pictograph to anything (WB3c), and marks can stand between the halves of a flag (WB4, WB15).
    """
    at = count = 0
    word_ended = -1
    while at < length:
        end = at + trailing_zeros(~ascii_letters(text, at))
        if end == at or text[unsigned(end)] != _SPACE:  # anything but a plain word before a space
            flags, end = flags_at(text, at, table)
            if flags & GAP:
                at = end
                continue
            if flags & _WORD:
                end = word_ended = _address_end(text, at, _word_end(text, at, table), table)
            elif flags & MID_LETTER:
                end = _clitic_end(text, at, table)
                is_clitic = end > 0 and (at == word_ended or (lone_clitics and text[end] <= _SPACE))
                if not is_clitic:
                    end = _cluster_end(text, at, table, full_emoji)
            else:
                end = _cluster_end(text, at, table, full_emoji)
            if full_emoji and text[unsigned(end)] > 127:
                end = _joined_pictographs_end(text, end, table)
        starts[count] = at
        ends[count] = end
        count += 1
        at = end + (text[unsigned(end)] == _SPACE)
    return count


@kernel
def _spelling(text: Array, start: int, end: int) -> int:
    """Up to seven ASCII letters in lower case, as one number."""
    return (eight_bytes(text, start) | 0x20202020202020) & (1 << 8 * (end - start)) - 1 if end - start < 8 else 0


@kernel
def _suffix(text: Array, at: int, table: Array) -> tuple[int, int]:
    """The spelling and end of the ASCII letters at `at`, if a word ends with them."""
    end = at + trailing_zeros(~ascii_letters(text, at))
    return (0 if flags_at(text, end, table)[0] & (_WORD | EXTEND) else _spelling(text, at, end)), end


@kernel
def _clitic_end(text: Array, at: int, table: Array) -> int:
    """The end of a clitic such as 's or 'll that stands here, or 0."""
    code, after = code_point(text, at)
    if code != _APOSTROPHE and code != _CURLY_APOSTROPHE:
        return 0
    suffix, end = _suffix(text, after, table)
    return end if suffix in _CLITICS else 0


@kernel
def _word_end(text: Array, start: int, table: Array) -> int:
    """The end of a word. It goes on over a sign between letters or digits, and stops before a clitic."""
    at = start
    last = 0
    while True:
        code, after = code_point(text, at)
        flags = table[code]
        if flags & (_WORD | EXTEND):
            at = after
            last = last if flags & EXTEND else flags
            continue
        if not flags & (MID_LETTER | MID_NUMBER | HYPHEN) and code != _QUOTE:
            return at
        following = flags_at(text, skip_while(text, after, table, EXTEND), table)[0]
        if code == _APOSTROPHE or code == _CURLY_APOSTROPHE:
            suffix = _suffix(text, after, table)[0]
            if suffix in _CLITICS:
                return at
            if suffix == _T and at - 1 > start and text[at - 1] | _LOWER_CASE == _N:
                return at - 1
            if suffix != _T and following & WORD_LETTER and _spelling(text, start, at) in _ELIDED:
                return after
            if last & HEBREW and code == _APOSTROPHE and not following & WORD_LETTER:
                return after
        if not (
            (flags & MID_LETTER and last & following & WORD_LETTER)
            or (flags & MID_NUMBER and last & following & DIGIT)
            or (flags & HYPHEN and last & _ALPHANUMERIC and following & _ALPHANUMERIC)
            or (code == _QUOTE and last & following & HEBREW)
        ):
            return at
        at = after


@kernel
def _address_end(text: Array, start: int, word_end: int, table: Array) -> int:
    """The end of the URL or e-mail address that the word opens; if it opens neither, its own end."""
    has_scheme = eight_bytes(text, word_end) & 0xFFFFFF == _SCHEME_END
    if has_scheme or (word_end > start + 4 and _spelling(text, start, start + 4) == _WWW):
        return _url_end(text, word_end, table)
    at = word_end
    while _IN_MAILBOX[text[at]] and at - start < _LONGEST_MAILBOX:
        at += 1
    if text[at] != _AT:
        return word_end
    end = word_end
    dots = 0
    while _IN_HOST[text[at + 1]]:
        at += 1
        dots += text[at] == _DOT
        if dots and text[at] != _DOT and text[at] != _DASH:
            end = at + 1
    return skip_while(text, end, table, EXTEND)


@kernel
def _url_end(text: Array, at: int, table: Array) -> int:
    """Punctuation at its end belongs to the sentence, and so does a bracket that it did not open."""
    end = at
    depth = 0
    while True:
        byte = text[at]
        flags, at = flags_at(text, at, table)
        depth += int(_OPENING[byte]) - int(_CLOSING[byte])
        if depth < 0 or byte <= _SPACE or _NEVER_IN_URL[byte] or (byte > 127 and not flags & (_WORD | EXTEND)):
            return end
        if not (_NEVER_ENDS_URL[byte] or _OPENING[byte]):
            end = at


@kernel
def _joined_pictographs_end(text: Array, end: int, table: Array) -> int:
    """Past each pictograph that follows a joiner. A few, such as 🅰, are letters too, and so go on as a word."""
    while end >= 3 and eight_bytes(text, end - 3) & 0xFFFFFF == _JOINER_BYTES:
        flags, after = flags_at(text, end, table)
        if not flags & PICTOGRAPH:
            break
        end = _word_end(text, end, table) if flags & _WORD else skip_while(text, after, table, EXTEND)
    return end


@kernel
def _cluster_end(text: Array, at: int, table: Array, full_emoji: bool) -> int:
    """One grapheme cluster: a character with its marks, a conjunct or a flag; or `...`, `--`.

    Without `full_emoji`, also an emoji sequence. With it, joining pictographs is left to the caller.
    """
    first, at = code_point(text, at)
    base = table[first]
    linked = False
    previous = first
    while (first == _DOT or first == _DASH) and text[at] == first:
        at += 1
    while True:
        code, after = code_point(text, at)
        flags = table[code]
        if flags & EXTEND:
            linked = linked or flags & LINKER != 0
        elif base & flags & CONSONANT and linked:
            linked = False
        elif base & flags & REGIONAL and (full_emoji or previous == first):
            base = 0
        elif full_emoji or not (base & flags & PICTOGRAPH and previous == ZERO_WIDTH_JOINER):
            return at
        at = after
        previous = code
