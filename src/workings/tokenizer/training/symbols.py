"""The first symbols of a vocabulary, and a corpus's words written in them."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.progress import log
from workings.documents.chunk import as_bytes, as_text
from workings.tokenizer.alphabet import MISSING

_CONTINUES = 1 << 21  # above every code point


class Symbols(NamedTuple):
    """`spellings` are the bytes of each symbol. In `words`, a character that did not get one is MISSING."""

    spellings: list[bytes]
    words: Ragged


def byte_symbols(words: Ragged) -> Symbols:
    return Symbols([bytes([byte]) for byte in range(256)], words)


def code_points(words: Ragged) -> Ragged:
    text = words.values[: words.offsets[-1]]
    codes = np.frombuffer(as_text(text.tobytes()).encode("utf-32-le", "surrogatepass"), "<i4")
    return Ragged(codes, np.searchsorted(np.flatnonzero(text & 0xC0 != 0x80), words.offsets))


def _marked_code_points(words: Ragged, marker: str) -> Ragged:
    codes, offsets = code_points(words)
    if marker:
        codes = codes | _CONTINUES
        codes[offsets[:-1]] ^= _CONTINUES
    return Ragged(codes, offsets)


def alphabet_size(words: Ragged, marker: str) -> int:
    return int(np.count_nonzero(np.bincount(_marked_code_points(words, marker).values)))


def character_symbols(words: Ragged, counts: Array, room: int, *, marker: str = "", min_count: int = 1) -> Symbols:
    """With a marker, a character inside a word is another symbol than one that opens it."""
    if room < 1:
        raise UsageError("the vocabulary has no room for any character", f"Raise --vocab-size by at least {1 - room}.")
    codes, offsets = _marked_code_points(words, marker)
    uses = np.bincount(codes, np.repeat(counts, np.diff(offsets)))
    kept = np.flatnonzero(uses >= min_count)
    if len(kept) > room:  # half of the room is then left for longer tokens
        notice = "The corpus has %d characters, so the rarer ones get no token. Raise --vocab-size to keep them all."
        log.warning(notice, len(kept))
        kept = np.sort(kept[np.argsort(-uses[kept], kind="stable")[: -(-room // 2)]])
    symbol_of = np.full(len(uses), MISSING, np.int32)
    symbol_of[kept] = np.arange(len(kept))
    spellings = [as_bytes(marker * (code >= _CONTINUES) + chr(code % _CONTINUES)) for code in kept.tolist()]
    return Symbols(spellings, Ragged(symbol_of[codes], offsets))


def count_at_rank(counts: Array, rank: int) -> int:
    return int(-np.partition(-counts, rank)[rank]) if 0 <= rank < len(counts) else 1
