"""A user's own regular expression, run over chunks."""

from itertools import chain

import numpy as np
import regex

from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError
from workings.documents.chunk import Chunk, as_text
from workings.words.characters import UNASSIGNED, Characters

_NEVER_ASSIGNED, _SMALL_LETTER = 0x378, 0x250
_RECLASSED_SINCE_16 = 0x295


class Pattern:
    """With `characters`, the pattern sees the categories of Unicode 16, however new the `regex` library's are."""

    def __init__(self, source: str, characters: Characters | None = None) -> None:
        try:
            self._compiled = regex.compile(source)
        except regex.error as error:
            raise UsageError(f"{source!r} is not a regular expression ({error})", "Mend the pattern.") from None
        self._characters = characters

    def find(self, chunk: Chunk) -> tuple[Array, Array, Array]:
        """The start and end, in bytes, of each match that is not empty, and offsets that group them by document."""
        text, finditer = self._visible(as_text(chunk.text)), self._compiled.finditer
        byte_of = np.flatnonzero(np.frombuffer(chunk.text + b" ", np.uint8) & 0xC0 != 0x80).astype(np.uint32)
        firsts = np.searchsorted(byte_of, chunk.offsets)
        bounds = zip(firsts[:-1].tolist(), (firsts[1:] - 1).tolist(), strict=True)
        found = [[match.span() for match in finditer(text[start:end]) if match[0]] for start, end in bounds]
        counts = np.fromiter(map(len, found), np.int64, len(found))
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.int64).reshape(-1, 2)
        starts, ends = (byte_of[edges + np.repeat(firsts[:-1], counts)] for edges in spans.T)
        return starts, ends, offsets_of(counts)

    def _visible(self, text: str) -> str:
        if self._characters is None or text.isascii():
            return text
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").copy()
        codes[self._characters.table[codes] & UNASSIGNED != 0] = _NEVER_ASSIGNED
        codes[codes == _RECLASSED_SINCE_16] = _SMALL_LETTER
        return codes.tobytes().decode("utf-32-le", "surrogatepass")
