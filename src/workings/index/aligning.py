"""Where a tokeniser's tokens end in the lines that they came from.

Byte-level tokens spell their line. Others have lost case, accents or spaces, but keep its *letters*: what is left of
characters that are decomposed and folded, without marks, spaces and controls. So a token ends where the line has had as
many letters as the tokens have. An unknown token takes a word, or a run of characters that the vocabulary lacks.

A line whose letters do not come out even is traced step by step. That is slow, so a very long one stays as it is: its
text is whole all the same, and only the ends of a match can be off.
"""

import unicodedata
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array, Ragged, padded, read_only
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.tokenizer.model import Tokenizer

_TABULATED = 0x20000  # characters beyond are ideographs, and one letter each
_BLANK = -1  # in the table: a space, which goes with the token after it, whereas a mark goes with the one before
_SPACE = ord(" ")
_LONGEST_TRACED = 10_000
_STANDS_ALONE = regex.compile(r"[\s\p{P}!-/:-@\[-`{-~\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")  # in BERT's splitting


class _Alphabet(NamedTuple):
    """By code point."""

    letters: Array
    runs_on: Array  # a run of such characters is one unknown token
    unknown: int  # that token's id, or -1


class Aligner:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.usual = Ragged.of_bytes(_usual_spellings(tokenizer))

    def ends(self, lines: Chunk, tokens: Ragged) -> Array:
        """For each token, an offset in the lines' text. They never run backwards."""
        ends, is_done = np.empty(len(tokens.values), np.uint32), np.zeros(lines.size, np.bool_)
        if self._tokenizer.description.is_byte_level:
            _by_lengths(lines.offsets, tokens, self._lengths, ends, is_done)
        if not is_done.all():
            _by_letters(Ragged(padded(lines.text), lines.offsets), tokens, self.usual, self._alphabet, ends, is_done)
        for row in np.flatnonzero(~is_done & (lines.lengths <= _LONGEST_TRACED)).tolist():
            start, end = lines.offsets[row : row + 2]
            own = Ragged(ends, tokens.offsets).row(row)
            own[:] = start + self._traced(lines.text[start : end - 1], len(own))
        return ends

    @cached_property
    def _lengths(self) -> Array:
        return self.usual.lengths.astype(np.int32)

    @cached_property
    def _alphabet(self) -> _Alphabet:
        unknown = self._tokenizer.unknown_id
        runs_on = np.zeros(_TABULATED + 1, np.bool_) if unknown is None else _runs_on(self._tokenizer)
        return _Alphabet(_letters(), runs_on & (_letters() != _BLANK), -1 if unknown is None else unknown)

    def _traced(self, line: bytes, count: int) -> Array:
        encoder, ends = self._tokenizer._encoder(False), []
        for word in encoder.trace(line):
            if word.added_id is None:
                ends += [word.origins[end - 1, 1] for _, _, end in encoder.segmenter.segment(word.text)]
            else:
                ends.append(word.origins[-1, 1])
        return np.maximum.accumulate(np.array([*ends, *[len(line)] * (count - len(ends))][:count], np.int64))


def _usual_spellings(tokenizer: Tokenizer) -> list[bytes]:
    """How each token is most often written."""
    model, tokens = tokenizer.description.model, tokenizer.vocabulary
    if suffix := model.get("end_of_word_suffix"):
        tokens = [token.removesuffix(as_bytes(suffix)) for token in tokens]
    if prefix := as_bytes(model.get("continuing_subword_prefix") or ""):
        return [token.removeprefix(prefix) if token.startswith(prefix) else b" " + token for token in tokens]
    if tokenizer.description.is_byte_level:
        return tokens
    return [token.replace("▁".encode(), b" ") for token in tokens]


def _runs_on(tokenizer: Tokenizer) -> Array:
    model, characters = tokenizer.description.model, map(chr, range(_TABULATED + 1))
    if model["type"] == "WordPiece":
        return np.array([ord(one) < _TABULATED and not _STANDS_ALONE.match(one) for one in characters])
    if model["type"] == "BPE" and not model.get("fuse_unk"):
        return np.zeros(_TABULATED + 1, np.bool_)
    known = set(map(as_text, tokenizer.vocabulary))
    forms = ((character, unicodedata.normalize("NFKC", character)[0]) for character in characters)
    return np.array([known.isdisjoint((character, normal, normal.lower())) for character, normal in forms])


@cache
def _letters() -> Array:
    """By code point."""

    def count(character: str) -> int:
        if character.isspace() or character == "▁":
            return _BLANK
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
        return sum(unicodedata.category(part) not in ("Mn", "Mc", "Me", "Cc", "Cf", "Zs") for part in parts)

    return read_only(np.array([*map(count, map(chr, range(_TABULATED))), 1], np.int8))


@kernel
def _by_lengths(lines: Array, tokens: Ragged, lengths: Array, ends: Array, is_done: Array) -> None:
    """For the lines that are as long as their tokens."""
    for row in range(len(is_done)):
        at = lines[row]
        for i in range(tokens.offsets[row], tokens.offsets[row + 1]):
            at += lengths[tokens.values[unsigned(i)]]
            ends[unsigned(i)] = at
        is_done[row] = at == lines[row + 1] - 1


@kernel
def _next_byte(byte: int, code: int, missing: int) -> tuple[int, int]:
    """A step of decoding UTF-8: the code point so far, and how many bytes it still lacks."""
    if byte < 0x80:
        return byte, 0
    if byte < 0xC0:
        return (code << 6 | byte & 0x3F) & 0x1FFFFF, max(missing - 1, 0)
    following = 1 + (byte >= 0xE0) + (byte >= 0xF0)
    return byte & (0x3F >> following), following


@kernel
def _character(text: Array, at: int) -> tuple[int, int]:
    """The place in the tables of the character that starts here, and where it ends."""
    code, missing = _next_byte(signed(text[at]), 0, 0)
    while missing:
        at += 1
        code, missing = _next_byte(signed(text[at]), code, missing)
    return min(code, _TABULATED), at + 1


@kernel
def _past_unknown(text: Array, at: int, stop: int, alphabet: _Alphabet) -> int:
    """Where the unknown token ends that comes next."""
    code = _SPACE
    while at < stop and alphabet.letters[code] == _BLANK:
        code, at = _character(text, at)
    while at < stop and alphabet.runs_on[code]:
        code, following = _character(text, at)
        at = following if alphabet.runs_on[code] else at
    return at


@kernel
def _by_letters(lines: Ragged, tokens: Ragged, usual: Ragged, alphabet: _Alphabet, ends: Array, is_done: Array) -> None:
    """A line is done if it has as many letters as its tokens."""
    letters = alphabet.letters
    for row in range(len(is_done)):
        if is_done[row]:
            continue
        at = lines.offsets[row]
        stop = lines.offsets[row + 1] - 1
        owed = code = missing = 0
        for i in range(tokens.offsets[row], tokens.offsets[row + 1]):
            token = signed(tokens.values[i])
            if token != alphabet.unknown:
                for j in range(usual.offsets[token], usual.offsets[token + 1]):
                    code, missing = _next_byte(signed(usual.values[j]), code, missing)
                    owed += 0 if missing else max(letters[min(code, _TABULATED)], 0)
            elif owed < 0:  # it is part of a character that has been passed, such as the stroke of ½
                owed += 1
            else:
                at = _past_unknown(lines.values, at, stop, alphabet)
            while at < stop:
                character, following = _character(lines.values, at)
                if owed <= 0 and letters[character] != 0:
                    break
                owed -= max(letters[character], 0)
                at = following
            ends[i] = min(at, stop)
        while at < stop:
            character, at = _character(lines.values, at)
            owed -= max(letters[character], 0)
        is_done[row] = owed == 0
