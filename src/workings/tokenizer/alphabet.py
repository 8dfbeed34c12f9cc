"""The symbols from which BPE starts: a word's bytes, or its characters."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, read_only
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.tokenizer.description import Description
from workings.tokenizer.spelling import to_alphabet
from workings.words.characters import CODE_POINTS, code_point

MISSING = -1
_NO_ENDS, _NO_IDS = np.zeros(0, np.int64), np.zeros(0, np.int32)


class _Tables(NamedTuple):
    character_ids: Array
    byte_ids: Array
    final_ids: Array
    unknown: int
    fuses_unknown: bool
    is_plain: bool  # each byte is a symbol, wherever it stands


@dataclass(frozen=True)
class Alphabet:
    """A character without an id falls back on its bytes. What has neither becomes `unknown`, or is dropped.

    Where words end in a suffix, `final_ids` has the ids that a word's last byte or character takes instead.
    """

    character_ids: Array
    byte_ids: Array
    unknown: int = MISSING
    fuses_unknown: bool = False
    final_ids: Array = field(default_factory=lambda: np.zeros(0, np.int32))

    @classmethod
    def of(cls, description: Description, pieces: list[str]) -> "Alphabet":
        model, ids = description.model, description.ids
        unknown = ids.get(model.get("unk_token") or "", MISSING), bool(model.get("fuse_unk"))
        suffix, none = description.word_suffix, np.zeros(0, np.int32)
        if description.is_byte_level:
            return cls(none, _byte_table(ids, ""), *unknown, _byte_table(ids, suffix) if suffix else none)
        single = {piece: id for id, piece in enumerate(pieces) if len(piece) == 1}
        final = {piece[0]: id for id, piece in enumerate(pieces) if suffix and piece[1:] == suffix}
        final_ids = character_table(final) if suffix else none
        return cls(character_table(single), description.fallback_ids, *unknown, final_ids)

    def spell(self, words: Ragged, ends: Array = _NO_ENDS, whole: Array = _NO_IDS) -> Ragged:
        """`ends`, if given, gets the byte at which each symbol ends. A word with an id in `whole` is that symbol."""
        symbols = Ragged(np.empty(words.offsets[-1], np.int32), np.zeros_like(words.offsets))
        _spell(words, self._tables, whole, symbols, ends, words.size)
        return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)

    def bind(self, words: Ragged, symbols: Ragged, whole: Array = _NO_IDS) -> Callable[[int], None]:
        """A call that spells so many of the words."""
        return _spell.bind(words, self._tables, whole, symbols, _NO_ENDS)

    @cached_property
    def _tables(self) -> _Tables:
        character_ids, byte_ids, final_ids = map(read_only, (self.character_ids, self.byte_ids, self.final_ids))
        is_plain = not len(character_ids) and not len(final_ids) and MISSING not in byte_ids
        return _Tables(character_ids, byte_ids, final_ids, self.unknown, self.fuses_unknown, is_plain)


def _byte_table(ids: dict[str, int], suffix: str) -> Array:
    return np.array([ids.get(to_alphabet(bytes([byte])) + suffix, MISSING) for byte in range(256)], np.int32)


def character_table(ids: dict[str, int]) -> Array:
    table = np.full(CODE_POINTS, MISSING, np.int32)
    table[list(map(ord, ids))] = list(ids.values())
    return table


@kernel
def _spell(words: Ragged, tables: _Tables, whole: Array, out: Ragged, ends: Array, word_count: int) -> None:
    """Fill `out` with each word's symbols. With `fuses`, a run of unknown characters makes one unknown symbol."""
    if tables.is_plain and not len(whole) and not len(ends):
        _spell_bytes(words, tables.byte_ids, out, word_count)
        return
    text = words.values
    character_ids, byte_ids, final_ids, unknown, fuses, _ = tables
    count = 0
    for word in range(word_count):
        at = words.offsets[word]
        if len(whole) and whole[word] != MISSING:
            out.values[count] = whole[word]
            count += 1
            at = words.offsets[word + 1]
        after_unknown = False
        next_character = 0
        while at < words.offsets[word + 1]:
            code = signed(text[unsigned(at)])
            id = byte_ids[unsigned(code)]
            after = at + 1
            if len(character_ids) and at >= next_character:
                code, next_character = code_point(text, at)
                if character_ids[code] != MISSING or not _has_bytes(text, at, next_character, byte_ids):
                    id = character_ids[code]
                    after = next_character
            if len(final_ids) and after == words.offsets[word + 1]:
                id = final_ids[code]
            if id != MISSING or unknown != MISSING:
                count += not (id == MISSING and fuses and after_unknown)
                out.values[unsigned(count - 1)] = unknown if id == MISSING else id
                if len(ends):
                    ends[count - 1] = after
            at = after
            after_unknown = id == MISSING
        out.offsets[word + 1] = count


@kernel
def _spell_bytes(words: Ragged, byte_ids: Array, out: Ragged, word_count: int) -> None:
    """Give each byte its symbol."""
    first = words.offsets[0]
    for at in range(words.offsets[word_count] - first):
        out.values[at] = byte_ids[words.values[unsigned(first + at)]]
    for word in range(word_count + 1):
        out.offsets[word] = words.offsets[word] - first


@kernel
def _has_bytes(text: Array, start: int, end: int, byte_ids: Array) -> bool:
    """Whether each byte of a character has an id."""
    has_all = True
    for at in range(start, end):
        has_all &= byte_ids[text[at]] != MISSING
    return has_all
