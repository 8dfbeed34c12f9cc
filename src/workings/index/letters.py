"""Finding some letters in an index, wherever its tokens happen to cut them.

A model often splits text otherwise than the index does. One byte of the letters is the *anchor*, and in any occurrence
one token covers it. So the search lists the spellings that could be that token, takes their positions from the suffix
array, and reads on to both sides of each. What it finds are candidates, which the model's own splitter then confirms.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, read_only
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed
from workings.documents.chunk import as_bytes
from workings.index.contents import Contents
from workings.tokenizer.lexicon import BOUNDARY

_EDGE = 0xFF  # no text has this byte; among the letters it stands for anything that is no part of a word
_SPACE = ord(" ")  # among the letters it stands for any white space, or for none
_AS_WRITTEN = bytes(range(256)).translate(bytes.maketrans(b"\t\n\r\v\f", b"     "))
_IN_ANY_CASE = _AS_WRITTEN.lower()
_FIRST_BATCH, _GROWTH = 512, 8
_RUN = re.compile(rb"[^ \xff]+")


class Letters(NamedTuple):
    """What to look for. `opens_word` and `closes_word` rule out a letter or a digit before and after it."""

    text: bytes
    opens_word: bool = False
    closes_word: bool = False
    keeps_case: bool = False

    def variants(self) -> list["Letters"]:
        """The search itself overlooks only the case of ASCII, so other ways to write the text are searched apart."""
        try:
            text = self.text.decode()
        except UnicodeDecodeError:
            return [self]
        cases = [text] if self.keeps_case else [text, text.lower(), text.capitalize(), text.title(), text.upper()]
        forms = [unicodedata.normalize(form, case) for form in ("NFC", "NFD") for case in cases]
        spelled = [*cases, *forms, *(form.replace("'", "’") for form in forms), text.replace("’", "'")]
        folded = (as_bytes(form).translate(self._folding) for form in spelled)
        return [self._replace(text=form) for form in dict.fromkeys(folded)]

    @property
    def _folding(self) -> bytes:
        return _AS_WRITTEN if self.keeps_case else _IN_ANY_CASE


class _Needle(NamedTuple):
    letters: Array
    anchor: int
    folding: Array  # by byte of the text, what it is compared as


class _Text(NamedTuple):
    """A `stream` of spellings. If they stand `apart`, anything may lie beyond each; otherwise they run on."""

    stream: Array
    written: Ragged
    entry_of: Array
    apart: bool


def candidates(contents: Contents, letters: Letters) -> Iterator[Array]:
    """Positions of tokens that lie within an occurrence, in growing batches. Each batch is a fair sample, shuffled."""
    random = np.random.default_rng(0)
    searches = [_search(contents, needle) for needle in map(_needle, letters.variants()) if needle]
    while searches:
        batches = {search: next(search, None) for search in searches}
        searches = [search for search, batch in batches.items() if batch is not None]
        if searches:
            yield random.permutation(np.unique(np.concatenate([batches[search] for search in searches])))


def _needle(letters: Letters) -> _Needle | None:
    """The middle of the longest word is the anchor, as few spellings are likely to fit there."""
    text = letters.text.translate(letters._folding).strip()
    if letters.opens_word:
        text = bytes([_EDGE]) + text
    if letters.closes_word:
        text += bytes([_EDGE])
    longest = max(_RUN.finditer(text), key=lambda run: len(run[0]), default=None)
    if longest is None:
        return None
    anchor = (longest.start() + longest.end()) // 2
    return _Needle(np.frombuffer(text, np.uint8), anchor, np.frombuffer(letters._folding, np.uint8))


def _search(contents: Contents, needle: _Needle) -> Iterator[Array]:
    vocabulary = contents.vocabulary
    written, entry_of = Ragged(*map(read_only, vocabulary.written)), read_only(vocabulary.entry_of)
    spellings = np.arange(written.size)
    alone = _Text(read_only(spellings.astype(contents.stream.dtype)), written, entry_of, True)
    entries = np.unique(entry_of[_those_with(alone, needle, spellings)])
    starts = contents.edges[:-1].astype(np.int64)
    firsts = (contents.buckets[:, entries] + starts[:, None]).ravel()
    ends = (contents.buckets[:, entries + 1] + starts[:, None]).ravel()
    offsets = offsets_of(ends - firsts)
    running = _Text(read_only(contents.stream), written, entry_of, False)
    for numbers in _ever_denser(int(offsets[-1])):
        ranges = np.searchsorted(offsets, numbers, "right") - 1
        positions = contents.suffixes[firsts[ranges] + numbers - offsets[ranges]] + starts[ranges // len(entries)]
        yield _those_with(running, needle, positions)


def _ever_denser(size: int) -> Iterator[Array]:
    """Each number below the size once: first a few that are evenly spread, and then those between."""
    stride = 1
    while size > stride * _FIRST_BATCH:
        stride *= _GROWTH
    yield np.arange(0, size, stride)
    while stride > 1:
        stride //= _GROWTH
        numbers = np.arange(0, size, stride)
        yield numbers[numbers % (stride * _GROWTH) > 0]


def _those_with(text: _Text, needle: _Needle, positions: Array) -> Array:
    is_found = np.zeros(len(positions), np.bool_)
    _find(text, needle, positions, is_found)
    return positions[is_found]


@kernel
def _find(text: _Text, needle: _Needle, positions: Array, is_found: Array) -> None:
    """Whether the token at each position has a byte that is the anchor of an occurrence."""
    for i in range(len(positions)):
        prefetch(text.stream, positions[min(i + 16, len(positions) - 1)])
        spelling = signed(text.stream[positions[i]])
        for at in range(text.written.offsets[spelling], text.written.offsets[spelling + 1]):
            is_anchor = needle.folding[text.written.values[at]] == needle.letters[needle.anchor]
            if is_anchor and _reads_on(text, needle, positions[i], at, 1):
                is_found[i] |= _reads_on(text, needle, positions[i], at, -1)


@kernel
def _reads_on(text: _Text, needle: _Needle, position: int, at: int, step: int) -> bool:
    """Whether the text agrees with the letters on one side of the anchor, which is at byte `at` of the spellings."""
    values, offsets = text.written
    spelling = signed(text.stream[position])
    place = needle.anchor + step
    at += step
    while 0 <= place < len(needle.letters):
        wanted = needle.letters[place]
        if not offsets[spelling] <= at < offsets[spelling + 1]:
            if text.apart:
                return True
            earlier = position + min(step, 0)  # of the two tokens that meet here
            if earlier < 0 or text.entry_of[text.stream[earlier]] == BOUNDARY:
                return wanted == _EDGE
            position += step
            spelling = signed(text.stream[position])
            at = offsets[spelling] if step > 0 else offsets[spelling + 1] - 1
            continue
        byte = needle.folding[values[at]]
        if wanted == _EDGE and byte > 127:  # beside ASCII it is mostly a sign, and otherwise mostly a letter
            return needle.letters[place - step] <= 127 or _is_sign(values, at, step)
        if wanted == _EDGE:
            return not (48 <= byte <= 57 or 97 <= (byte | 32) <= 122)
        if wanted == _SPACE and byte == _SPACE:  # more may follow
            at += step
        elif wanted == _SPACE:
            place += step
        elif byte == wanted:
            at += step
            place += step
        else:
            return False
    return True


@kernel
def _is_sign(values: Array, at: int, step: int) -> bool:
    """Whether the character that starts or ends here is among the signs that include “ ” and « »."""
    if step > 0:
        return values[at] == 0xE2 or values[at] == 0xC2
    return values[max(at - 2, 0)] == 0xE2 or values[max(at - 1, 0)] == 0xC2
