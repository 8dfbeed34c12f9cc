"""Where a tokeniser's tokens end in the lines that they came from.

Byte-level tokens spell their line. Others have lost case, accents or spaces, but keep its *letters*: what is left of
characters that are decomposed and folded, without marks, spaces and controls. So a token ends where the line has had as
many letters as the tokens have. A line of which neither is true, as it has an unknown token, is traced step by step.
"""

import unicodedata
from functools import cache, cached_property

import numpy as np

from workings.core.arrays import Array, Ragged, padded, read_only
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.documents.chunk import Chunk, as_bytes
from workings.tokenizer.model import Tokenizer

_TABULATED = 0x20000  # characters beyond are ideographs, and one letter each
_BLANK = -1  # in the table: a space, which goes with the token after it, whereas a mark goes with the one before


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
            _by_letters(Ragged(padded(lines.text), lines.offsets), tokens, self.usual, _letters(), ends, is_done)
        for row in np.flatnonzero(~is_done):
            start, end = lines.offsets[row : row + 2]
            own = Ragged(ends, tokens.offsets).row(row)
            own[:] = start + self._traced(lines.text[start : end - 1], len(own))
        return ends

    @cached_property
    def _lengths(self) -> Array:
        return self.usual.lengths.astype(np.int32)

    def _traced(self, line: bytes, count: int) -> Array:
        encoder, ends = self._tokenizer._encoder(False), []
        for word in encoder.trace(line):
            segments = () if word.added_id is not None else encoder.segmenter.segment(word.text)
            ends += [word.origins[end - 1, 1] for _, _, end in segments] or [word.origins[-1, 1]] * (
                word.added_id is not None
            )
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
def _character(text: Array, at: int, letters: Array) -> tuple[int, int]:
    """The letters of the character that starts here, and where it ends."""
    code, missing = _next_byte(signed(text[at]), 0, 0)
    while missing:
        at += 1
        code, missing = _next_byte(signed(text[at]), code, missing)
    return signed(letters[min(code, _TABULATED)]), at + 1


@kernel
def _by_letters(lines: Ragged, tokens: Ragged, usual: Ragged, letters: Array, ends: Array, is_done: Array) -> None:
    """For the lines that have as many letters as their tokens."""
    for row in range(len(is_done)):
        if is_done[row]:
            continue
        at = lines.offsets[row]
        stop = lines.offsets[row + 1] - 1
        owed = code = missing = 0
        for i in range(tokens.offsets[row], tokens.offsets[row + 1]):
            token = signed(tokens.values[i])
            for j in range(usual.offsets[token], usual.offsets[token + 1]):
                code, missing = _next_byte(signed(usual.values[j]), code, missing)
                owed += 0 if missing else max(letters[min(code, _TABULATED)], 0)
            while at < stop:
                count, following = _character(lines.values, at, letters)
                if owed <= 0 and count != 0:
                    break
                owed -= max(count, 0)
                at = following
            ends[i] = min(at, stop)
        while at < stop:
            count, at = _character(lines.values, at, letters)
            owed -= max(count, 0)
        is_done[row] = owed == 0
