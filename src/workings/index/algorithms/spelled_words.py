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
WORD_END = -2  # after the letters of an opening
LINE_END = 0x110000  # a character past the last, which is of the kind SPACE
_REPLACEMENT = 0xFFFD
_MIXER = 0x100000001B3
_AHEAD = 16
_UNTRIED, _NEVER, _FILLS = range(3)  # the verdicts of a `Memo`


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

    The search starts from the word `anchor`: from its first letters, or from later ones if it opens with a star.
    """

    codes: Array
    offsets: Array
    attached: Array
    anchor: int


class Openings(NamedTuple):
    """The anchor's letters may stand in spelling s in the word at each of places[offsets[s]:offsets[s + 1]].

    With `stands_apart[s]`, the spelling opens with a whole character that is no letter.
    """

    places: Array
    offsets: Array
    stands_apart: Array


class Memo(NamedTuple):
    """What a search has learned. It starts as zeros.

    `verdicts[w, s]` is how word w fared from the start of spelling s: it `_NEVER` fits, whatever follows, or it
    `_FILLS` the spelling to its end. Later words may have no row. `reached` is the cursor to which anchors were read.
    """

    verdicts: Array
    reached: Array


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
def _match_spelling(
    text: Spelled, pattern: Pattern, openings: Openings, verdicts: Array, word: int, position: int
) -> tuple[bool, int, int]:
    """As `_match_word`, from the start of a spelling that is no boundary. Most spellings need to be read only once."""
    spelling = unsigned(text.stream[unsigned(position)])
    start, end = signed(text.offsets[spelling]), signed(text.offsets[spelling + unsigned(1)])
    if word >= len(verdicts):
        return _match_word(text, pattern, word, position, start)
    verdict, following = verdicts[unsigned(word), spelling], unsigned(text.stream[unsigned(position + 1)])
    if verdict == _NEVER:
        return False, position, start
    if verdict == _FILLS and openings.stands_apart[following]:
        return True, position, end
    is_alike, last, at = _match_word(text, pattern, word, position, start)
    if is_alike and last == position and at == end:
        verdicts[word, spelling] = _FILLS
    elif not is_alike and text.entry_of[following] != BOUNDARY and _character_after(text, last, at)[1] == position:
        verdicts[word, spelling] = _NEVER  # the character that decided is the spelling's own
    return is_alike, last, at


@kernel
def _match_anchor(
    text: Spelled, pattern: Pattern, openings: Openings, verdicts: Array, position: int, at: int
) -> tuple[bool, int, int, int, int]:
    """Whether the word at this opening is like the anchor, the cursor at its start, and that to which it was read."""
    start = signed(text.offsets[unsigned(text.stream[unsigned(position)])])
    if at == start + 1 and text.written[unsigned(start)] == 0x20 and not _is_space(text, position, at):
        is_alike, last, end = _match_spelling(text, pattern, openings, verdicts, pattern.anchor, position)
        return is_alike, position, at, last, end
    kind = text.kinds[unsigned(_character_after(text, position, at)[0])]
    if kind == SPACE:
        return False, position, at, position, at
    while kind == LETTER:
        code, earlier_position, earlier_at = _character_before(text, position, at)
        if text.kinds[unsigned(code)] != LETTER:
            break
        if pattern.codes[pattern.offsets[pattern.anchor]] != STAR:
            return False, position, at, position, at
        position, at = earlier_position, earlier_at
    is_alike, last, end = _match_word(text, pattern, pattern.anchor, position, at)
    return is_alike, position, at, last, end


@kernel
def _is_space(text: Spelled, position: int, at: int) -> bool:
    """Whether white space starts at this opening. None of ASCII's is an opening."""
    return text.written[unsigned(at)] >= 0x80 and text.kinds[unsigned(_character_after(text, position, at)[0])] == SPACE


@kernel
def _match_after(
    text: Spelled, pattern: Pattern, openings: Openings, verdicts: Array, position: int, at: int
) -> tuple[bool, int, int]:
    """Whether the words after the anchor follow this cursor, and the cursor past them."""
    for word in range(pattern.anchor + 1, len(pattern.attached)):
        is_at_end = at == text.offsets[unsigned(text.stream[unsigned(position)]) + unsigned(1)]
        if is_at_end and text.entry_of[unsigned(text.stream[unsigned(position + 1)])] != BOUNDARY:
            is_alike, position, at = _match_spelling(text, pattern, openings, verdicts, word, position + 1)
        else:
            is_alike, position, at = _match_word(text, pattern, word, position, at)
        if not is_alike:
            return False, position, at
    return True, position, at


@kernel
def _match_before(text: Spelled, pattern: Pattern, position: int, at: int) -> tuple[bool, int, int]:
    """Whether the words before the anchor lead up to this cursor, and the cursor at their start."""
    for word in range(pattern.anchor - 1, -1, -1):
        _, spaces, position, at = _pass_word(text, position, at, False)
        if spaces < 0 or (spaces and pattern.attached[word + 1]):
            return False, position, at
        if not _is_any_word(pattern, word) and not _match_word(text, pattern, word, position, at)[0]:
            return False, position, at
    return True, position, at


@kernel
def _is_any_word(pattern: Pattern, word: int) -> bool:
    """Whether it is a star alone."""
    first = pattern.offsets[word]
    return pattern.offsets[word + 1] == first + 1 and pattern.codes[first] == STAR


@kernel
def confirm(text: Spelled, pattern: Pattern, openings: Openings, memo: Memo, candidates: Array, hits: Array) -> int:
    """Write the hits at these positions, and give their number. The rows are position, length, and the two edges."""
    count, reached_position, reached_at = 0, signed(memo.reached[0]), signed(memo.reached[1])
    for i in range(len(candidates)):
        if i + _AHEAD < len(candidates):
            prefetch(text.stream, candidates[i + _AHEAD])
        position = signed(candidates[i])
        spelling = unsigned(text.stream[unsigned(position)])
        for opening in range(openings.offsets[spelling], openings.offsets[spelling + unsigned(1)]):
            at = signed(openings.places[unsigned(opening)])
            if position < reached_position or (position == reached_position and at < reached_at):
                continue  # a word can have the anchor's letters many times
            is_alike, first, at, last, end = _match_anchor(text, pattern, openings, memo.verdicts, position, at)
            reached_position, reached_at = last, end
            if is_alike:
                is_alike, last, end = _match_after(text, pattern, openings, memo.verdicts, last, end)
            if is_alike:
                is_alike, first, at = _match_before(text, pattern, first, at)
            if is_alike:
                hits[0, count], hits[1, count], hits[2, count], hits[3, count] = first, last - first + 1, at, end
                count += 1
    memo.reached[0], memo.reached[1] = reached_position, reached_at
    return count


@kernel
def _may_open(text: Spelled, prefix: Array, at: int, end: int) -> bool:
    """Whether these bytes agree with the folded characters, as far as both go. They may end inside a character."""
    for wanted in prefix:
        if at >= end:
            return True
        if wanted == WORD_END:
            return text.written[at] >= 0x80 or text.kinds[text.written[at]] != LETTER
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
def find_openings(text: Spelled, letters: Array, may_be_inside: bool, openings: Openings) -> None:
    """Fill in where a word may be that opens with these letters, or with `may_be_inside` one that has them anywhere."""
    count = 0
    for spelling in range(len(text.entry_of)):
        first, end = signed(text.offsets[spelling]), signed(text.offsets[spelling + 1])
        is_boundary = text.entry_of[spelling] == BOUNDARY
        follows_letter, word_start, listed = False, first, -1
        for at in range(first, first if is_boundary else end):
            byte = signed(text.written[at])
            kind = signed(text.kinds[byte]) if byte < 0x80 else ALONE
            if not (follows_letter and kind == LETTER):
                word_start = at
            follows_letter = kind == LETTER
            is_character = kind != SPACE and not 0x80 <= byte < 0xC0
            is_wanted = word_start != listed and (may_be_inside or at == word_start)
            if is_character and is_wanted and _may_open(text, letters, at, end):
                openings.places[count] = listed = word_start
                count += 1
        openings.offsets[spelling + 1] = count
        opening = signed(text.written[first]) if first < end else 0x80
        openings.stands_apart[spelling] = is_boundary or (opening < 0x80 and text.kinds[opening] != LETTER)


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
