"""The forms of the words of one short text, found in a single compiled call that needs no chunk.

The scanners are those of `Words`. Most forms come from a table of characters. Any other word is given to `Words.form`
once, and its form is cached.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import PADDING, Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, signed, trailing_zeros, unsigned
from workings.documents.chunk import as_bytes, as_text
from workings.structures.wordtable import Spans, TableArrays, look_up, room_for_keys
from workings.words.character_forms import NOT_BY_TABLE, character_forms, write_form
from workings.words.scanner import scan_whitespace
from workings.words.splitting import Words
from workings.words.typography import EditRoom, ScanRules, scan_as_typed

LONGEST_TEXT = 1 << 15  # in bytes
MOST_FORMS = LONGEST_TEXT + 1
# What `find_forms` gives in the place of a count.
NO_ROOM, NEW_WORDS = -1, -2

_FIRST_FORM = LONGEST_TEXT + 1 + PADDING
_LONGEST_CHARACTER = 4
_SLOTS, _CACHED_BYTES = 1 << 17, 1 << 21
_SEEN, _LEARNED = range(2)
_NEWLINE, _RETURN, _TAB, _SPACE = b"\n\r\t "


class _FormCache(NamedTuple):
    """Word n of the table has forms[offsets[n]:offsets[n + 1]]. `counts` says how many are there, and have a form."""

    words: TableArrays
    forms: Array
    offsets: Array
    counts: Array
    keys: Array
    number: Array


class FormBuffers(NamedTuple):
    """`words` and `forms` lie in one array: the text is copied to its start, and changed forms follow that."""

    words: Spans
    forms: Spans
    edits: EditRoom
    characters: Array
    keeps_forms: bool
    cache: _FormCache


def splits_in_a_kernel(words: Words) -> bool:
    """A pattern and stop phrases are matched in Python."""
    return not words.pattern and not words._stop_phrases


class FormFinder:
    """The arguments of `find_forms`, for one thread at a time."""

    def __init__(self, words: Words) -> None:
        self._form = words.form
        self.rules = _rules_of(words)
        text = np.zeros(_FIRST_FORM + _LONGEST_CHARACTER * LONGEST_TEXT + PADDING, np.uint8)
        raw, forms = (Spans(text, *np.empty((2, MOST_FORMS), np.uint32)) for _ in range(2))
        keeps_forms = words == Words("whitespace")
        characters = read_only(np.zeros(0, np.int32)) if keeps_forms else character_forms(words)
        cache = _empty_cache()
        self.buffers = FormBuffers(raw, forms, EditRoom.for_bytes(LONGEST_TEXT + 1), characters, keeps_forms, cache)
        # A cell of a memoryview costs a fraction of an array's.
        self._counts = cache.counts.data
        self._words, self._word_offsets = cache.words.text.data, cache.words.offsets.data
        self._forms, self._form_offsets = cache.forms.data, cache.offsets.data

    def learn(self) -> None:
        """Work out the forms of the NEW_WORDS. A cache that is half full is emptied instead."""
        seen = self._counts[_SEEN]
        has_room = 2 * seen <= _SLOTS and 2 * self._word_offsets[seen] <= _CACHED_BYTES
        if has_room and all(map(self._store_form, range(self._counts[_LEARNED], seen))):
            self._counts[_LEARNED] = seen
        else:
            self.buffers.cache.counts[:] = 0
            self.buffers.cache.words.slots[:] = 0

    def _store_form(self, number: int) -> bool:
        """Returns whether it fits."""
        word = self._words[self._word_offsets[number] : self._word_offsets[number + 1]]
        form = as_bytes(self._form(as_text(word.tobytes())))
        start = self._form_offsets[number]
        end = start + len(form)
        if end > _CACHED_BYTES:
            return False
        self._forms[start:end] = form
        self._form_offsets[number + 1] = end
        return True


def _rules_of(words: Words) -> ScanRules | None:
    if words.splitter == "whitespace":
        return None
    stand_ins = words._typography.stand_ins if words._typography else read_only(np.zeros(0, np.uint8))
    return ScanRules(words._table, stand_ins, words._has_full_emoji)


def _empty_cache() -> _FormCache:
    """Its pages cost nothing until they are used."""
    words, forms = (np.zeros(_CACHED_BYTES, np.uint8) for _ in range(2))
    table = TableArrays(np.zeros((_SLOTS, 3), np.int64), words, np.zeros(_SLOTS, np.int64), 0)
    counts, number = np.zeros(2, np.int64), np.zeros(1, np.int32)
    return _FormCache(table, forms, np.zeros(_SLOTS, np.int64), counts, room_for_keys(), number)


@kernel
def find_forms(buffers: FormBuffers, rules: ScanRules | None, text: Array) -> int:
    """Fill `buffers.forms`, with an empty one after each line that is not blank.

    Without rules, white space parts words. Returns how many forms there are; or NO_ROOM; or NEW_WORDS, for which
    `FormFinder.learn` must be called first.
    """
    if len(text) > LONGEST_TEXT:
        return NO_ROOM
    copy, starts, ends = buffers.words
    for i in range(len(text)):
        copy[i] = _NEWLINE if text[i] == _RETURN else text[i]
    copy[len(text)] = _NEWLINE
    if rules is None:
        words = scan_whitespace(copy, len(text) + 1, starts, ends)
    else:
        words = scan_as_typed(copy, len(text) + 1, rules, buffers.edits, starts, ends)
    count = _list_forms(buffers, len(text) + 1, words)
    return NEW_WORDS if buffers.cache.counts[_SEEN] > buffers.cache.counts[_LEARNED] else count


@kernel
def _list_forms(buffers: FormBuffers, length: int, words: int) -> int:
    """Go through the words line by line. One whose form is empty is dropped."""
    text, starts, ends = buffers.words
    count = word = line = 0
    written = _FIRST_FORM
    while line < length:
        line_end = _end_of_line(text, line)
        while word < words and starts[unsigned(word)] < line_end:
            start = signed(starts[unsigned(word)])
            end = signed(ends[unsigned(word)])
            if not buffers.keeps_forms:
                start, end = written, _write_any_form(buffers, word, written)
                if end == NO_ROOM:
                    return NO_ROOM
                written = end
            buffers.forms.starts[unsigned(count)] = start
            buffers.forms.ends[unsigned(count)] = end
            count += start < end
            word += 1
        if not _is_blank(text, line, line_end):
            buffers.forms.starts[unsigned(count)] = buffers.forms.ends[unsigned(count)] = 0
            count += 1
        line = line_end + 1
    return count


@kernel
def _end_of_line(text: Array, at: int) -> int:
    """The place of the next newline."""
    while not bytes_between(text, at, _NEWLINE, _NEWLINE):
        at += 64
    return at + trailing_zeros(bytes_between(text, at, _NEWLINE, _NEWLINE))


@kernel
def _is_blank(text: Array, start: int, end: int) -> bool:
    """Whether there is only ASCII white space."""
    while start < end and (text[start] == _SPACE or _TAB <= text[start] <= _RETURN):
        start += 1
    return start == end


@kernel
def _write_any_form(buffers: FormBuffers, word: int, at: int) -> int:
    """Write a word's form from this place on. Returns where it ends, or NO_ROOM."""
    text, starts, ends = buffers.words
    start = signed(starts[unsigned(word)])
    end = signed(ends[unsigned(word)])
    if at + _LONGEST_CHARACTER * (end - start) + PADDING > len(text):
        return NO_ROOM
    form_end = write_form(text, start, end, buffers.characters, at)
    if form_end != NOT_BY_TABLE:
        return form_end
    return _copy_cached_form(buffers.cache, Spans(text, starts[word : word + 1], ends[word : word + 1]), at)


@kernel
def _copy_cached_form(cache: _FormCache, word: Spans, at: int) -> int:
    """Copy the form that one word is known to have. A new word is noted, and gets none."""
    table = TableArrays(cache.words.slots, cache.words.text, cache.words.offsets, cache.counts[_SEEN])
    done, cache.counts[_SEEN] = look_up(word, 0, table, True, cache.keys, cache.number)
    if not done:
        return NO_ROOM
    number = cache.number[0]
    if number >= cache.counts[_LEARNED]:
        return at
    first = cache.offsets[number]
    length = cache.offsets[number + 1] - first
    if at + length + PADDING > len(word.text):
        return NO_ROOM
    for i in range(length):
        word.text[unsigned(at + i)] = cache.forms[unsigned(first + i)]
    return at + length
