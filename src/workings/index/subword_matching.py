"""Patterns over an index of subword tokens. They are matched in the text, wherever the tokeniser cut it."""

import unicodedata
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array, Ragged, read_only
from workings.core.errors import UsageError
from workings.documents.chunk import as_text
from workings.documents.wrapping import UNSPACED
from workings.explain.values import quote
from workings.index.algorithms import spelled_words
from workings.index.algorithms.spelled_words import (
    ALONE,
    LETTER,
    LINE_END,
    SPACE,
    STAR,
    Memo,
    Openings,
    Pattern,
    Spelled,
)
from workings.index.contents import Contents
from workings.index.hits import Hits
from workings.index.names import DOTLESS_I
from workings.index.phrases import ANY_WORD, Glob, Token, hint_at_bar, parse
from workings.index.places import places_of_entries
from workings.index.sources import position_dtype
from workings.tokenizer.model import Tokenizer
from workings.words import characters
from workings.words.normal_forms import normalize

_BLOCK = 1 << 21  # of the hits for which room is made at once
_MOST_ANCHORS = 4
_MEMOIZED_WORDS = 16  # few candidates get further into a phrase
_FEW_PLACES = 20_000  # to confirm so many costs no more than to weigh another anchor
_IDEOGRAPHS, _PAST_IDEOGRAPHS = 0x20000, 0x40000
_VARIATION_SELECTORS = slice(0xFE00, 0xFE10)
_PLAIN_MARKS = {"'": "‘’‚‛", '"': "“”„‟", "-": "\u2010\u2011"}
_LAST_ACCENTED = 0x2000


class _Word(NamedTuple):
    glob: Glob
    is_attached: bool = False

    @property
    def letters(self) -> str:
        """Those that it is found by: its first, or after an opening star its longest run."""
        return self.glob[0] or max(self.glob, key=len)

    @property
    def ends_with_letters(self) -> bool:
        """Whether no letter may follow those that it is found by."""
        are_last = len(self.glob) == 1 or (not self.glob[0] and self.letters == self.glob[-1])
        return are_last and bool(self.letters) and _kinds()[ord(self.letters[-1])] == LETTER

    def in_form(self, form: str) -> "_Word":
        return self._replace(glob=tuple(normalize(form, part) for part in self.glob))


class SubwordMatcher:
    def __init__(self, contents: Contents, tokenizer: Tokenizer) -> None:
        self._contents, self._vocabulary, self._tokenizer = contents, contents.vocabulary, tokenizer

    def find(self, phrase: str, *, ignore_case: bool = False) -> Hits:
        return self._find_in_any_form(_words(phrase), ignore_case)

    def narrowing(self, phrase: str, ignore_case: bool, most: int) -> list[tuple[str, int]]:
        """The first words of the phrase, each with the hits of the phrase up to there."""
        words = _words(phrase)[:most]
        counts = (len(self._find_in_any_form(words[: place + 1], ignore_case)) for place in range(len(words)))
        return [("*".join(word.glob), count) for word, count in zip(words, counts, strict=True)]

    def _find_in_any_form(self, words: list[_Word], ignore_case: bool) -> Hits:
        """As the words are typed, and with their accents composed or apart."""
        forms = dict.fromkeys([tuple(words), *(tuple(word.in_form(form) for word in words) for form in ("NFC", "NFD"))])
        if ignore_case:
            forms |= dict.fromkeys(other for form in forms for other in _with_either_sharp_s(form))
        found = [self._find(list(form), ignore_case) for form in forms]
        if ignore_case and {"I", DOTLESS_I} & {letter for word in words for part in word.glob for letter in part}:
            found += [self._find(list(form), ignore_case, dotless_i=True) for form in forms]
        rows = max(found, key=lambda rows: rows.shape[1])
        if sum(part.shape[1] for part in found) > rows.shape[1]:
            rows = np.concatenate(found, axis=1)
            rows = rows[:, np.lexsort((rows[2], rows[0]))]
            rows = rows[:, np.any(np.diff(rows[[0, 2]], prepend=-1) != 0, axis=0)]
        varies = ignore_case or any(self._folding) or any(len(word.glob) > 1 for word in words)
        return Hits(rows[0], rows[1], rows[2:].T, varies=varies)

    def count(self, phrases: list[str], *, ignore_case: bool = False) -> Array:
        return np.array([len(self.find(phrase, ignore_case=ignore_case)) for phrase in phrases], np.int64)

    def why_none(self, phrase: str, *, ignore_case: bool) -> str:
        if hint := hint_at_bar(phrase):
            return f"A bar is a sign of the text here. Search for each word in turn, or use an index of words. {hint}"
        words = _words(phrase)
        for glob in dict.fromkeys(word.glob for word in words if word.glob != ANY_WORD):
            if not len(self._find_in_any_form([_Word(glob)], ignore_case)):
                return f"No word of the corpus is {quote('*'.join(glob))}."
        return "Each of its words occurs, but never in this order within a line." if len(words) > 1 else ""

    def form_keys(self, hits: Hits) -> Array:
        """A number for each hit, which is the same for the same words."""
        keys = np.empty(len(hits), np.int64)
        spelled_words.hash_words(self._text(False), self.cursors(hits, "left"), self.cursors(hits, "right"), keys)
        return keys

    def form(self, hits: Hits, row: int) -> str:
        hit = hits.take(np.array([row]))
        return " ".join(self._between(self.cursors(hit, "left")[0], self.cursors(hit, "right")[0]).split())

    def cursors(self, hits: Hits, side: str) -> Array:
        """From which `next_words` moves outwards."""
        assert hits.edges is not None
        if side == "right":
            return np.stack([hits.positions + hits.lengths - 1, hits.edges[:, 1]], axis=1, dtype=np.int64)
        return np.stack([hits.positions, hits.edges[:, 0]], axis=1, dtype=np.int64)

    def next_words(self, cursors: Array, side: str) -> tuple[list[str], Array, Array]:
        """The distinct words beside the cursors, the number of each cursor's, and the cursors past them.

        The word at a line's end is empty.
        """
        moved, keys = cursors.copy(), np.empty(len(cursors), np.int64)
        spelled_words.pass_words(self._text(False), moved, side == "right", keys)
        distinct, numbers = np.unique(keys, return_inverse=True)
        samples = np.empty(len(distinct), np.int64)
        samples[numbers] = np.arange(len(keys))
        starts, ends = (cursors, moved) if side == "right" else (moved, cursors)
        spans = zip(starts[samples].tolist(), ends[samples].tolist(), strict=True)
        return [self._between(start, end).strip() for start, end in spans], numbers, moved

    def widened(self, hits: Hits, words: int) -> Hits:
        """With so many words more on each side, within the line."""
        starts, ends, keys = self.cursors(hits, "left"), self.cursors(hits, "right"), np.empty(len(hits), np.int64)
        text = self._text(False)
        for cursors in (starts, ends):
            for _ in range(words):
                spelled_words.pass_words(text, cursors, cursors is ends, keys)
                if not keys.any():
                    break
        return Hits(starts[:, 0], ends[:, 0] - starts[:, 0] + 1, np.stack([starts[:, 1], ends[:, 1]], axis=1))

    def _between(self, start: Array | list[int], end: Array | list[int]) -> str:
        written = self._vocabulary.written
        spellings = self._contents.stream[start[0] : end[0] + 1].tolist()
        text = b"".join(written.row(spelling).tobytes() for spelling in spellings)
        excess = written.offsets[spellings[-1] + 1] - end[1]
        return as_text(text[start[1] - written.offsets[spellings[0]] : len(text) - excess])

    def _find(self, words: list[_Word], ignore_case: bool, *, dotless_i: bool = False) -> Array:
        """The rows that `confirm` writes."""
        if not words:
            return np.zeros((4, 0), np.int64)
        text = self._text(ignore_case, dotless_i=dotless_i)
        anchor, openings, entries = self._anchor(text, words)
        codes = Ragged.of_lists([_codes(word.glob, text.folded) for word in words])
        pattern = Pattern(*codes, np.array([word.is_attached for word in words]), anchor)
        candidates = places_of_entries(self._contents, entries)
        dtype = position_dtype(max(len(text.stream), len(text.written)))  # fresh memory is much of the cost
        most_in_one = max(int(np.diff(openings.offsets).max()), 1)
        verdicts = np.zeros((min(len(words), _MEMOIZED_WORDS), len(text.entry_of)), np.uint8)
        memo = Memo(verdicts, reached=np.zeros(2, np.int64))
        step, found = max(_BLOCK // most_in_one, 1), []
        for start in range(0, len(candidates), step):
            block = candidates[start : start + step]
            rows = np.empty((4, len(block) * most_in_one), dtype)
            found.append(rows[:, : spelled_words.confirm(text, pattern, openings, memo, block, rows)])
        return found[0] if len(found) == 1 else np.concatenate([np.zeros((4, 0), dtype), *found], axis=1)

    def _anchor(self, text: Spelled, words: list[_Word]) -> tuple[int, Openings, Array]:
        """Of the longest words, the one that can start in the fewest places; where it can; and in which entries."""
        spelled = [place for place, word in enumerate(words) if word.letters] or [0]
        choices = {}
        for place in sorted(spelled, key=lambda place: -len(words[place].letters))[:_MOST_ANCHORS]:
            openings = _openings(text, words[place])
            is_candidate = np.zeros(len(self._vocabulary.counts), np.bool_)
            is_candidate[text.entry_of[np.diff(openings.offsets) > 0]] = True
            entries = np.flatnonzero(is_candidate)
            count = int(self._vocabulary.counts[entries].sum())
            choices[count] = place, openings, entries
            if count < _FEW_PLACES:
                break
        return choices[min(choices)]

    def _text(self, ignore_case: bool, *, dotless_i: bool = False) -> Spelled:
        lowers, strips_accents = self._folding
        arrays = (self._contents.stream, self._vocabulary.entry_of, *self._vocabulary.written)
        folded = _folded(lowers or ignore_case, strips_accents, dotless_i)
        return Spelled(*map(read_only, (*arrays, _kinds(), folded)))

    @cached_property
    def _folding(self) -> tuple[bool, bool]:
        """Whether the tokeniser puts text in lower case, and whether it strips accents."""

        def normalized(text: bytes) -> bytes:
            return b"".join(word.text for word in self._tokenizer._encoder(False).trace(text))

        return normalized(b"E") == normalized(b"e"), normalized("é".encode()) == normalized(b"e")


def _words(phrase: str) -> list[_Word]:
    words = []
    for part in parse(phrase):
        if isinstance(part, Token):
            if part.conditions:
                cure = r"Build an index of words. For a bracket in the text, write \[."
                raise UsageError("an index of subword tokens takes no conditions in brackets", cure)
            words.append(_Word(ANY_WORD))
            continue
        kinds, end = "".join(str(_kinds()[ord(character)]) for character in part.masked()), -1
        for word in regex.finditer(f"{LETTER}+|{ALONE}", kinds):
            words.append(_Word(part.glob(*word.span()), word.start() == end))
            end = word.end()
    return words


def _openings(text: Spelled, word: _Word) -> Openings:
    spellings = len(text.entry_of)
    places = np.empty(text.offsets[-1] + 1, np.int64)
    openings = Openings(places, np.zeros(spellings + 1, np.int64), np.zeros(spellings, np.bool_))
    letters = _codes((word.letters,), text.folded)
    if word.ends_with_letters:
        letters.append(spelled_words.WORD_END)
    spelled_words.find_openings(text, np.array(letters, np.int32), word.letters != word.glob[0], openings)
    return openings


def _with_either_sharp_s(words: tuple[_Word, ...]) -> list[tuple[_Word, ...]]:
    """Characters are compared one by one, and the capital of ß is two."""
    return [
        tuple(word._replace(glob=tuple(regex.sub(old, new, part) for part in word.glob)) for word in words)
        for old, new in (("[ßẞ]", "ss"), ("[sS]{2}", "ß"))
    ]


def _codes(glob: Glob, folded: Array) -> list[int]:
    return [code for part in glob for code in (STAR, *(int(folded[ord(character)]) for character in part))][1:]


@cache
def _kinds() -> Array:
    """By code point. In a script without spaces, each character is a word."""
    flags = characters.installed_characters().table
    kinds = np.full(LINE_END + 1, ALONE, np.uint8)
    kinds[:-1][flags & (characters.LETTER | characters.MARK | characters.NUMBER | characters.JOINER) != 0] = LETTER
    alphabet = np.arange(_IDEOGRAPHS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    for unspaced in regex.finditer(f"{UNSPACED}+", alphabet):
        kinds[unspaced.start() : unspaced.end()] = ALONE
    kinds[_IDEOGRAPHS:_PAST_IDEOGRAPHS] = kinds[_VARIATION_SELECTORS] = ALONE
    kinds[:-1][flags & characters.GAP != 0] = kinds[LINE_END] = SPACE
    return kinds


@cache
def _folded(lowers: bool, strips_accents: bool, dotless_i: bool = False) -> Array:
    """By code point, the one that it is compared as. Curly quotes are always straight ones."""
    folded = np.arange(LINE_END + 1, dtype=np.int32)
    for plain, variants in _PLAIN_MARKS.items():
        folded[list(map(ord, variants))] = ord(plain)
    if lowers:
        for code in np.flatnonzero(characters.installed_characters().table & characters.UPPER).tolist():
            folded[code] = ord(chr(code).lower()[0])
        folded[ord("ς")] = ord("σ")
    if dotless_i:
        folded[ord("I")] = ord(DOTLESS_I)
    if strips_accents:
        for code in np.flatnonzero(_kinds()[:_LAST_ACCENTED] == LETTER).tolist():
            folded[code] = ord(unicodedata.normalize("NFD", chr(folded[code]))[0])
    return folded
