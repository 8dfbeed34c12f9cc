"""Ways of typing a word that leave it the same word: curly quotes, invisible marks, ligatures.

They are undone twice. The scanner reads a copy of the text with a plain stand-in for each, so that they cannot move a
word's edges; and `plain_spelling` takes them out of each distinct word. Saved models rely on these lists, so a change
to them is a new revision of `Words`.
"""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import PADDING, Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, trailing_zeros, unsigned
from workings.words.characters import CODE_POINTS, DIGIT, LOWER, MARK, PICTOGRAPH, SPACE, UPPER, WORD_LETTER, code_point
from workings.words.scanner import CLITICS, ELIDED, ZERO_WIDTH_JOINER, scan_words


def _between(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


_DIRECTION_MARKS = "\u061c\u200e\u200f" + _between(0x202A, 0x202E) + _between(0x2066, 0x206F)
# The soft hyphen, the zero-width space, the byte-order mark, the word joiner and the invisible operators.
_INVISIBLE = "\xad\u200b\ufeff" + _between(0x2060, 0x2064) + _DIRECTION_MARKS
_SELECTORS = "\u034f" + _between(0xFE00, 0xFE0F) + _between(0xE0100, 0xE01EF)
_JOINERS = "\u200c\u200d"  # they spell words in Persian and Indic scripts, and build emoji
_HYPHENS = "\u2010\u2011"
_SINGLE_QUOTES, _DOUBLE_QUOTES = "‘’‚‛＇", "“”„‟＂"
_ACCENTS = "`´′"  # apostrophes only inside a word
_LETTER_APOSTROPHE = "ʼ"  # a letter in Navajo or Hausa. The ʻokina is always one.
SPELLED_BY_CONTEXT = _JOINERS + _ACCENTS + _LETTER_APOSTROPHE
_LATIN_LIGATURES = _between(0xFB00, 0xFB06)
# With the Dutch ĳ, and the shapes of Armenian, Hebrew and Arabic letters that PDF files hold.
_PRESENTATION_FORMS = "Ĳĳ" + _between(0xFB00, 0xFDC7) + _between(0xFE80, 0xFEFC)

_IDLE_JOINERS = regex.compile(rf"(?<=^|[\p{{Lu}}\p{{Ll}}\x00-\x7f])[{_JOINERS}]+")
_IDLE_JOINERS_BUT_EMOJI = regex.compile(
    rf"^[{_JOINERS}]+|(?<=[\p{{Lu}}\p{{Ll}}\x00-\x7f])(?:(?!\u200d\p{{Extended_Pictographic}})[{_JOINERS}])+"
)
_APOSTROPHE_IN_WORD = regex.compile(
    rf"(?<=\w)[{_ACCENTS}]|[{_ACCENTS}](?=\w)"
    rf"|(?<=\w)(?<!^t)ʼ(?=\w)|^ʼ(?=(?:{'|'.join(CLITICS)})$)|(?<=^(?:{'|'.join(ELIDED)}))(?<!^t)ʼ$",
    regex.IGNORECASE,
)

# What the scanner sees in a character's place: one of these, or else that byte of ASCII.
_ITSELF, _NOTHING, _NOTHING_IF_IDLE, _APOSTROPHE_IF_INSIDE = range(4)
_APOSTROPHE, _BACKTICK, _NEWLINE, _T = b"'`\nt"
_LETTER_APOSTROPHE_CODE = ord(_LETTER_APOSTROPHE)


class _Edits(NamedTuple):
    """The character that starts at places[i] in a text is read as stand_ins[i], a byte or _NOTHING."""

    places: Array
    stand_ins: Array


class ScanRules(NamedTuple):
    """What `scan_as_typed` goes by. There are no `stand_ins` where spelling is kept."""

    table: Array
    stand_ins: Array
    full_emoji: bool


class EditRoom(NamedTuple):
    """Its scratch arrays: those of the edits, and the edited text."""

    places: Array
    stand_ins: Array
    plain: Array

    @classmethod
    def for_bytes(cls, length: int) -> "EditRoom":
        return cls(np.empty(length, np.uint32), np.empty(length, np.uint8), np.zeros(length + PADDING, np.uint8))


class Typography:
    """The rules, for an orthography in which `letters` are letters, and so stay as they are.

    With `full_emoji`, as for the scanner, a joiner between a word and a pictograph is not idle.
    """

    def __init__(self, letters: str, full_emoji: bool) -> None:
        self._letters, self._full_emoji = letters, full_emoji
        self._idle_joiners = _IDLE_JOINERS_BUT_EMOJI if full_emoji else _IDLE_JOINERS
        stand_ins = {
            **dict.fromkeys(_INVISIBLE + _SELECTORS, _NOTHING),
            **dict.fromkeys(_JOINERS, _NOTHING_IF_IDLE),
            **dict.fromkeys(_ACCENTS + _LETTER_APOSTROPHE + "‘‛＇", _APOSTROPHE_IF_INSIDE),  # it knows ’ already
            **dict.fromkeys(_HYPHENS, ord("-")),
            **dict.fromkeys(_LATIN_LIGATURES, ord("f")),
        }
        spellings = {
            **dict.fromkeys(_INVISIBLE + _SELECTORS, ""),
            **dict.fromkeys(_HYPHENS, "-"),
            **dict.fromkeys(_SINGLE_QUOTES, "'"),
            **dict.fromkeys(_DOUBLE_QUOTES, '"'),
            **{shape: plain for shape in _PRESENTATION_FORMS if (plain := _letters_of(shape))},
            "…": "...",
        }
        if "'" in letters:
            stand_ins["’"] = _APOSTROPHE
            spellings[_LETTER_APOSTROPHE] = "'"
        self._spellings = {ord(variant): plain for variant, plain in spellings.items() if variant not in letters}
        self._variants = frozenset([*spellings, *SPELLED_BY_CONTEXT])
        table = np.zeros(CODE_POINTS, np.uint8)
        table[list(map(ord, stand_ins))] = list(stand_ins.values())
        table[list(map(ord, letters))] = _ITSELF
        self.stand_ins = read_only(table)

    def plain_spelling(self, word: str) -> str:
        """The word as a plain keyboard would type it."""
        if self._variants.isdisjoint(word):
            return word
        word = word.translate(self._spellings)
        if self._variants.isdisjoint(word):
            return word
        word = self._idle_joiners.sub(self._unless_letter(""), word)
        return _APOSTROPHE_IN_WORD.sub(self._unless_letter("'"), word)

    def scan_words(self, text: Array, length: int, table: Array, starts: Array, ends: Array) -> int:
        """Like the scanner's, which finds the words that the plainly typed text has."""
        edits = _Edits(np.empty(length, np.uint32), np.empty(length, np.uint8))
        found = _find_edits(text, length, table, self.stand_ins, self._full_emoji, edits)
        if not found:
            return scan_words(text, length, table, True, self._full_emoji, starts, ends)
        edits = _Edits(edits.places[:found], edits.stand_ins[:found])
        plain = np.zeros(length + PADDING, np.uint8)
        count = scan_words(plain, _apply(edits, text, length, plain), table, True, self._full_emoji, starts, ends)
        _restore_offsets(edits, text, table, starts[:count], ends[:count])
        return count

    def _unless_letter(self, replacement: str) -> Callable[[regex.Match[str]], str]:
        return lambda match: match[0] if match[0][0] in self._letters else replacement


@cache
def typography_for(letters: str, full_emoji: bool = False) -> Typography:
    """The rules for these word characters, made once."""
    return Typography(letters, full_emoji)


def _letters_of(shape: str) -> str:
    """Empty unless the shape stands for letters of one word. Unicode 3.2 has them all, and never changes."""
    plain = unicodedata.ucd_3_2_0.normalize("NFKC", shape)
    return plain if plain != shape and plain.isalpha() else ""


@kernel
def scan_as_typed(text: Array, length: int, rules: ScanRules, room: EditRoom, starts: Array, ends: Array) -> int:
    """The steps of `Typography.scan_words` in one call, for a text that fits the room."""
    table, stand_ins, full_emoji = rules
    is_edited = len(stand_ins) > 0
    found = 0
    if is_edited:
        found = _find_edits(text, length, table, stand_ins, full_emoji, _Edits(room.places, room.stand_ins))
    edits = _Edits(room.places[:found], room.stand_ins[:found])
    if found:
        length = _apply(edits, text, length, room.plain)
    count = scan_words(room.plain if found else text, length, table, is_edited, full_emoji, starts, ends)
    if found:
        _restore_offsets(edits, text, table, starts[:count], ends[:count])
    return count


@kernel
def _possible_variants(text: Array, at: int) -> int:
    """A bit for each of 64 bytes that may start a character with a stand-in."""
    backticks = bytes_between(text, at, _BACKTICK, _BACKTICK)
    if not bytes_between(text, at, 0xC2, 0xF3):
        return backticks
    return (
        backticks
        | bytes_between(text, at, 0xC2, 0xC2)
        | bytes_between(text, at, 0xCA, 0xCD)
        | bytes_between(text, at, 0xD8, 0xD8) & bytes_between(text, at + 1, 0x9C, 0x9C)  # not every Arabic letter
        | bytes_between(text, at, 0xE2, 0xE2)
        | bytes_between(text, at, 0xEF, 0xEF)
        | bytes_between(text, at, 0xF3, 0xF3)
    )


@kernel
def _find_edits(text: Array, length: int, table: Array, stand_ins: Array, full_emoji: bool, edits: _Edits) -> int:
    """List the characters that are read as another or as nothing. Returns how many."""
    count = 0
    hidden_from = hidden_to = -1  # the latest run of characters that are read as nothing
    for block in range(0, length, 64):
        bits = _possible_variants(text, block)
        if length - block < 64:
            bits &= (1 << length - block) - 1
        while bits:
            at = block + trailing_zeros(bits)
            bits ^= 1 << trailing_zeros(bits)
            code, after = code_point(text, at)
            stand_in = int(stand_ins[code])
            visible_end = hidden_from if at == hidden_to else at
            if stand_in == _NOTHING_IF_IDLE:
                is_idle = _joins_nothing(text, visible_end, table)
                if is_idle and full_emoji and code == ZERO_WIDTH_JOINER:
                    is_idle = not _joins_pictograph(text, visible_end, after, table, stand_ins)
                stand_in = _NOTHING if is_idle else _ITSELF
            elif stand_in == _APOSTROPHE_IF_INSIDE:
                is_inside = _ends_word(text, visible_end, table) and _starts_word(text, after, table, stand_ins)
                is_letter = code == _LETTER_APOSTROPHE_CODE and _is_lone_t(text, visible_end, table, stand_ins)
                stand_in = _APOSTROPHE if is_inside and not is_letter else _ITSELF
            if stand_in == _NOTHING:
                hidden_from = visible_end
                hidden_to = after
            if stand_in != _ITSELF:
                edits.places[count] = at
                edits.stand_ins[count] = stand_in
                count += 1
    return count


@kernel
def _start_before(text: Array, end: int) -> int:
    """The start of the character that ends here."""
    at = end - 1
    while at > 0 and text[at] & 0xC0 == 0x80:
        at -= 1
    return at


@kernel
def _code_before(text: Array, end: int) -> int:
    """The code point that ends here, or a newline at the start of the text."""
    return code_point(text, _start_before(text, end))[0] if end else _NEWLINE


@kernel
def _joins_nothing(text: Array, at: int, table: Array) -> bool:
    """Whether a joiner here has no effect: it follows ASCII, a cased letter or a space."""
    code = _code_before(text, at)
    return code < 128 or table[code] & (UPPER | LOWER | SPACE) != 0


@kernel
def _joins_pictograph(text: Array, end: int, after: int, table: Array, stand_ins: Array) -> bool:
    """Whether something other than a space ends at `end`, and the next visible character is a pictograph."""
    code, after = code_point(text, after)
    while stand_ins[code] == _NOTHING:
        code, after = code_point(text, after)
    return table[code] & PICTOGRAPH != 0 and table[_code_before(text, end)] & SPACE == 0


@kernel
def _ends_word(text: Array, end: int, table: Array) -> bool:
    """Whether a letter, digit or mark ends here."""
    return table[_code_before(text, end)] & (WORD_LETTER | DIGIT | MARK) != 0


@kernel
def _starts_word(text: Array, at: int, table: Array, stand_ins: Array) -> bool:
    """Whether the next visible character is a letter or digit."""
    code, at = code_point(text, at)
    while _is_hidden(stand_ins[code]):
        code, at = code_point(text, at)
    return table[code] & (WORD_LETTER | DIGIT) != 0


@kernel
def _is_lone_t(text: Array, end: int, table: Array, stand_ins: Array) -> bool:
    """A word that opens with tʼ has an ejective, as Navajo's tʼáá does, more often than a French pronoun."""
    if end == 0 or text[end - 1] | 0x20 != _T:
        return False
    end -= 1
    while _is_hidden(stand_ins[_code_before(text, end)]):
        end = _start_before(text, end)
    return not _ends_word(text, end, table)


@kernel
def _is_hidden(stand_in: int) -> bool:
    """Whether a character with this stand-in may be read as nothing."""
    return stand_in == _NOTHING or stand_in == _NOTHING_IF_IDLE


@kernel
def _apply(edits: _Edits, text: Array, length: int, plain: Array) -> int:
    """Write the edited text, and give its length."""
    read = written = 0
    for edit in range(len(edits.places)):
        written = _copy(text, read, edits.places[edit], plain, written)
        read = code_point(text, int(edits.places[edit]))[1]
        if edits.stand_ins[edit] != _NOTHING:
            plain[written] = edits.stand_ins[edit]
            written += 1
    return _copy(text, read, length, plain, written)


@kernel
def _copy(source: Array, start: int, end: int, target: Array, at: int) -> int:
    """Copy source[start:end] to target[at:], and return where it ends there."""
    for i in range(end - start):
        target[unsigned(at + i)] = source[unsigned(start + i)]
    return at + end - start


@kernel
def _restore_offsets(edits: _Edits, text: Array, table: Array, starts: Array, ends: Array) -> None:
    """From the edited text to the original. What is invisible at a word's edge stays outside, but for a selector."""
    edit = shift = 0
    for word in range(len(starts)):
        start = int(starts[word])
        end = int(ends[word])
        while edit < len(edits.places) and edits.places[edit] <= start + shift and edits.stand_ins[edit] == _NOTHING:
            shift += _bytes_saved(edits, edit, text)
            edit += 1
        starts[word] = start + shift
        while edit < len(edits.places) and edits.places[edit] <= end + shift:
            is_selector = table[code_point(text, int(edits.places[edit]))[0]] & MARK
            if edits.places[edit] == end + shift and not is_selector:
                break
            shift += _bytes_saved(edits, edit, text)
            edit += 1
        ends[word] = end + shift


@kernel
def _bytes_saved(edits: _Edits, edit: int, text: Array) -> int:
    """How much shorter an edit makes the text."""
    place = int(edits.places[edit])
    return code_point(text, place)[1] - place - int(edits.stand_ins[edit] != _NOTHING)
