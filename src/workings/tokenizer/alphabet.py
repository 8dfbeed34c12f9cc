"""The symbols from which BPE starts: a word's bytes, or its characters."""

from dataclasses import dataclass

import numpy as np

from workings.core.arrays import Array, Ragged, read_only
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.tokenizer.description import Description
from workings.tokenizer.spelling import to_alphabet
from workings.words.characters import CODE_POINTS, code_point

MISSING = -1


@dataclass(frozen=True)
class Alphabet:
    """A character without an id falls back on its bytes. What has neither becomes `unknown`, or is dropped."""

    character_ids: Array
    byte_ids: Array
    unknown: int = MISSING
    fuses_unknown: bool = False

    @classmethod
    def of(cls, description: Description, pieces: list[str]) -> "Alphabet":
        model, ids = description.model, description.ids
        unknown = ids.get(model.get("unk_token") or "", MISSING), bool(model.get("fuse_unk"))
        if description.is_byte_level:
            byte_ids = [ids.get(to_alphabet(bytes([byte])), MISSING) for byte in range(256)]
            return cls(np.zeros(0, np.int32), np.array(byte_ids, np.int32), *unknown)
        single = {piece: id for id, piece in enumerate(pieces) if len(piece) == 1}
        return cls(character_table(single), description.fallback_ids, *unknown)

    def spell(self, words: Ragged, ends: Array | None = None) -> Ragged:
        """`ends`, if given, gets the byte at which each symbol ends."""
        symbols = Ragged(np.empty(words.offsets[-1], np.int32), np.zeros_like(words.offsets))
        ends = np.zeros(0, np.int64) if ends is None else ends
        tables = read_only(self.character_ids), read_only(self.byte_ids)
        _spell(words, *tables, self.unknown, self.fuses_unknown, symbols, ends)
        return Ragged(symbols.values[: symbols.offsets[-1]], symbols.offsets)


def character_table(ids: dict[str, int]) -> Array:
    table = np.full(CODE_POINTS, MISSING, np.int32)
    table[list(map(ord, ids))] = list(ids.values())
    return table


@kernel
def _spell(
    words: Ragged, character_ids: Array, byte_ids: Array, unknown: int, fuses: bool, out: Ragged, ends: Array
) -> None:
    text, count = words.values, 0
    for word in range(len(words.offsets) - 1):
        at, after_unknown, whole_from = words.offsets[word], False, 0
        while at < words.offsets[word + 1]:
            id, after = byte_ids[text[unsigned(at)]], at + 1
            if len(character_ids) and at >= whole_from:
                code, whole_from = code_point(text, at)
                has_bytes = True
                for i in range(at, whole_from):
                    has_bytes &= byte_ids[text[i]] != MISSING
                if character_ids[code] != MISSING or not has_bytes:
                    id, after = character_ids[code], whole_from
            if id != MISSING or unknown != MISSING:
                count += not (id == MISSING and fuses and after_unknown)
                out.values[unsigned(count - 1)] = unknown if id == MISSING else id
                if len(ends):
                    ends[count - 1] = after
            at, after_unknown = after, id == MISSING
        out.offsets[word + 1] = count
