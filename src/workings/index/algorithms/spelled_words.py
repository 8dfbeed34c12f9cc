"""Words in a stream of subword tokens, read from the bytes of its spellings, wherever the tokeniser cut them.

A *word* is a run of letters, or one other character that is no space. A *cursor* is a position in the stream with a
place in the bytes of the spelling there. No cursor leaves its line.
"""

from typing import NamedTuple

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.tokenizer.lexicon import BOUNDARY

SPACE, LETTER, ALONE = range(3)  # the kinds of character
STAR = -1  # in a pattern
LINE_END = 0x110000  # a character past the last, which is of the kind SPACE
_REPLACEMENT = 0xFFFD
_MIXER = 0x100000001B3
_AHEAD = 16


class Spelled(NamedTuple):
    """Spelling s is written[offsets[s]:offsets[s + 1]]. Characters are compared by their `folded` code points."""

    stream: Array
    entry_of: Array
    written: Array
    offsets: Array
    kinds: Array
    folded: Array


class Pattern(NamedTuple):
    """Word w is codes[offsets[w]:offsets[w + 1]]. If it is `attached`, no space may stand before it.

    The search starts from the word `anchor`.
    """

    codes: Array
    offsets: Array
    attached: Array
    anchor: int


class Openings(NamedTuple):
    """A word may start in spelling s at each of places[offsets[s]:offsets[s + 1]].

    With `is_whole[s]`, the spelling is a space and then the whole pattern, which so is a hit unless a letter follows.
    With `stands_apart[s]`, the spelling opens with a whole character that is no letter.
    """

    places: Array
    offsets: Array
    is_whole: Array
    stands_apart: Array


@kernel
def _byte_after(text: Spelled, position: int, at: int) -> tuple[int, int, int]:
    """The next byte, or -1 at the line's end, and the cursor past it."""
    while at >= text.offsets[unsigned(text.stream[unsigned(position)]) + unsigned(1)]:
        if position + 1 >= len(text.stream):
            return -1, position, at
        following = unsigned(text.stream[unsigned(position + 1)])
        if text.entry_of[following] == BOUNDARY:
            return -1, position, at
        position, at = position + 1, signed(text.offsets[following])
    return signed(text.written[unsigned(at)]), position, at + 1


@kernel
def _byte_before(text: Spelled, position: int, at: int) -> tuple[int, int, int]:
    """The byte before, or -1 at the line's start, and the cursor at it."""
    while at <= text.offsets[unsigned(text.stream[unsigned(position)])]:
        if position == 0:
            return -1, position, at
        preceding = unsigned(text.stream[unsigned(position - 1)])
        if text.entry_of[preceding] == BOUNDARY:
            return -1, position, at
        position, at = position - 1, signed(text.offsets[preceding + unsigned(1)])
    return signed(text.written[unsigned(at - 1)]), position, at - 1


@kernel
def _lead(byte: int) -> tuple[int, int]:
    """The bits that a character's first byte holds, and how many bytes follow it."""
    if byte < 0x80:
        return byte, 0
    if byte < 0xC0:
        return _REPLACEMENT, 0
    if byte < 0xE0:
        return byte & 0x1F, 1
    return (byte & 0x0F, 2) if byte < 0xF0 else (byte & 0x07, 3)


@kernel
def _character_after(text: Spelled, position: int, at: int) -> tuple[int, int, int]:
    """The next code point, and the cursor past it."""
    byte, position, at = _byte_after(text, position, at)
    if byte < 0:
        return LINE_END, position, at
    code, missing = _lead(byte)
    for _ in range(missing):
        byte, position, at = _byte_after(text, position, at)
        code = code << 6 | byte & 0x3F
    return (code if code < LINE_END else _REPLACEMENT), position, at


@kernel
def _character_before(text: Spelled, position: int, at: int) -> tuple[int, int, int]:
    """The code point before, and the cursor at it."""
    byte, position, at = _byte_before(text, position, at)
    if byte < 0x80:
        return (LINE_END if byte < 0 else byte), position, at
    code, shift = 0, 0
    while 0x80 <= byte < 0xC0 and shift < 18:
        code, shift = code | (byte & 0x3F) << shift, shift + 6
        byte, position, at = _byte_before(text, position, at)
    code |= _lead(byte)[0] << shift
    return (code if 0 <= code < LINE_END else _REPLACEMENT), position, at


@kernel
def _step(text: Spelled, position: int, at: int, is_forward: bool) -> tuple[int, int, int]:
    """Over one character."""
    if is_forward:
        return _character_after(text, position, at)
    return _character_before(text, position, at)


@kernel
def _pass_word(text: Spelled, position: int, at: int, is_forward: bool) -> tuple[int, int, int, int]:
    """Over any spaces and one word: a hash of it, the spaces, or -1 at the line's end, and the cursor beyond."""
    key, spaces, is_in_word = unsigned(0), 0, False
    while True:
        code, next_position, next_at = _step(text, position, at, is_forward)
        kind = text.kinds[unsigned(code)]
        if is_in_word and kind != LETTER:
            break
        if code == LINE_END:
            return 0, -1, position, at
        position, at = next_position, next_at
        if kind == SPACE:
            spaces += 1
            continue
        key, is_in_word = (key ^ unsigned(code + 1)) * unsigned(_MIXER), True
        key ^= key >> unsigned(29)
        if kind == ALONE:
            break
    return signed(key), spaces, position, at


@kernel
def _match_word(text: Spelled, pattern: Pattern, word: int, position: int, at: int) -> tuple[bool, int, int]:
    """Whether the next word is like this one of the pattern, and the cursor past it."""
    i, end = signed(pattern.offsets[word]), signed(pattern.offsets[word + 1])
    after_star, star_position, star_at, first_kind, read = -1, 0, 0, SPACE, 0
    star_read = 0
    while True:
        code, next_position, next_at = _character_after(text, position, at)
        kind = signed(text.kinds[unsigned(code)])
        if read == 0 and kind == SPACE:
            if code == LINE_END or pattern.attached[word]:
                return False, position, at
            position, at = next_position, next_at
            continue
        first_kind = kind if read == 0 else first_kind
        if i < end and pattern.codes[i] == STAR:
            i += 1
            after_star, star_position, star_at, star_read = i, position, at, read
        elif read and (first_kind != LETTER or kind != LETTER):
            return i == end, position, at
        elif i < end and pattern.codes[i] == text.folded[unsigned(code)]:
            i, position, at, read = i + 1, next_position, next_at, read + 1
        elif after_star < 0:
            return False, position, at
        else:  # the last star takes one character more
            _, star_position, star_at = _character_after(text, star_position, star_at)
            star_read += 1
            i, position, at, read = after_star, star_position, star_at, star_read


@kernel
def _match(text: Spelled, pattern: Pattern, position: int, at: int) -> tuple[int, int, int, int]:
    """The cursors at both ends of the hit whose anchor starts here. Without one, the first position is -1."""
    kind = text.kinds[unsigned(_character_after(text, position, at)[0])]
    if kind == SPACE or (kind == LETTER and text.kinds[unsigned(_character_before(text, position, at)[0])] == LETTER):
        return -1, 0, 0, 0
    for _ in range(pattern.anchor):
        _, spaces, position, at = _pass_word(text, position, at, False)
        if spaces < 0:
            return -1, 0, 0, 0
    last, end = position, at
    for word in range(len(pattern.attached)):
        is_alike, last, end = _match_word(text, pattern, word, last, end)
        if not is_alike:
            return -1, 0, 0, 0
    return position, at, last, end


@kernel
def confirm(text: Spelled, pattern: Pattern, openings: Openings, candidates: Array, hits: Array) -> int:
    """Write the hits at these positions, and give their number. The rows are position, length, and the two edges."""
    count = 0
    for i in range(len(candidates)):
        if i + _AHEAD < len(candidates):
            prefetch(text.stream, candidates[i + _AHEAD])
        position = signed(candidates[i])
        spelling = signed(text.stream[unsigned(position)])
        for opening in range(openings.offsets[spelling], openings.offsets[spelling + 1]):
            at = signed(openings.places[opening])
            if openings.is_whole[spelling] and openings.stands_apart[text.stream[unsigned(position + 1)]]:
                first, last, end = position, position, signed(text.offsets[spelling + 1])
            else:
                first, at, last, end = _match(text, pattern, position, at)
            if first >= 0:
                hits[0, count], hits[1, count], hits[2, count], hits[3, count] = first, last - first + 1, at, end
                count += 1
    return count


@kernel
def _may_open(text: Spelled, prefix: Array, at: int, end: int) -> bool:
    """Whether these bytes agree with the folded characters, as far as both go. They may end inside a character."""
    for wanted in prefix:
        if at >= end:
            return True
        code, missing = _lead(signed(text.written[at]))
        at += 1
        if not missing and text.folded[code] != wanted:
            return False
        while missing and at < end:
            code, missing, at = code << 6 | signed(text.written[at]) & 0x3F, missing - 1, at + 1
        is_possible = False
        for whole in range(code << 6 * missing, min((code + 1) << 6 * missing, LINE_END)):
            is_possible |= text.folded[whole] == wanted
        if not is_possible:
            return False
    return True


@kernel
def find_openings(text: Spelled, prefix: Array, is_all: bool, openings: Openings) -> None:
    """Fill in where a word with this prefix may start. With `is_all`, it is the whole word, and the whole pattern."""
    count = 0
    for spelling in range(len(text.entry_of)):
        first, end = signed(text.offsets[spelling]), signed(text.offsets[spelling + 1])
        is_boundary = text.entry_of[spelling] == BOUNDARY
        follows_letter, is_ascii = False, True
        for at in range(first, first if is_boundary else end):
            byte = signed(text.written[at])
            kind = signed(text.kinds[byte]) if byte < 0x80 else ALONE
            is_inside = 0x80 <= byte < 0xC0 or (follows_letter and kind == LETTER)
            if kind != SPACE and not is_inside and _may_open(text, prefix, at, end):
                openings.places[count] = at
                count += 1
            follows_letter, is_ascii = kind == LETTER, is_ascii and byte < 0x80
        openings.offsets[spelling + 1] = count
        opening = signed(text.written[first]) if first < end else 0x80
        openings.stands_apart[spelling] = is_boundary or (opening < 0x80 and text.kinds[opening] != LETTER)
        has_one = count == openings.offsets[spelling] + 1 and openings.places[count - 1] == first + 1
        is_filled = is_ascii and opening == 0x20 and end - first == len(prefix) + 1
        openings.is_whole[spelling] = is_all and has_one and is_filled


@kernel
def pass_words(text: Spelled, cursors: Array, is_forward: bool, keys: Array) -> None:
    """Move each cursor, a row, over one word, and give that word's hash. At a line's end it is 0."""
    for i in range(len(keys)):
        keys[i], _, cursors[i, 0], cursors[i, 1] = _pass_word(text, cursors[i, 0], cursors[i, 1], is_forward)


@kernel
def hash_words(text: Spelled, starts: Array, ends: Array, keys: Array) -> None:
    """A hash of the words between each two cursors."""
    for i in range(len(keys)):
        key, position, at, spaces = unsigned(0), signed(starts[i, 0]), signed(starts[i, 1]), 0
        while spaces >= 0 and (position < ends[i, 0] or (position == ends[i, 0] and at < ends[i, 1])):
            word, spaces, position, at = _pass_word(text, position, at, True)
            key = key * unsigned(_MIXER) + unsigned(word)
        keys[i] = signed(key)
