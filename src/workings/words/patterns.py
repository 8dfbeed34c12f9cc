"""A user's own regular expression, run over chunks."""

import re
from itertools import chain

import numpy as np
import regex

from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError
from workings.documents.chunk import Chunk, as_text
from workings.explain.values import quote
from workings.words.characters import UNASSIGNED, Characters

_NEVER_ASSIGNED, _SMALL_LETTER = 0x378, 0x250
_RECLASSED_SINCE_16 = 0x295

_LONGEST_UNROLLED = 100_000
_ESCAPE_OR_SET = r"\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^]])*+\]"
_ITEM = re.compile(rf"(?P<comment>\(\?#[^)]*\))|{_ESCAPE_OR_SET}|\{{(?P<least>[0-9]+),?[0-9]*\}}|.", re.DOTALL)
_VERBOSE_FLAG, _PADDING = re.compile(r"\(\?\w*x"), re.compile(rf"(?P<kept>{_ESCAPE_OR_SET})|\s|#.*")


def compile_pattern(source: str) -> "regex.Pattern[str]":
    """The library writes out each required repetition, at some hundred bytes an item, so their number is limited."""
    if _unrolled_length(source) > _LONGEST_UNROLLED + len(source):
        cause = f"the pattern {quote(source)} repeats its parts over {_LONGEST_UNROLLED:,} times"
        raise UsageError(cause, "Use smaller counts, and fewer repetitions inside each other.")
    try:
        return regex.compile(source)
    except (regex.error, RecursionError) as error:
        raise UsageError(f"{source!r} is not a regular expression ({error})", "Mend the pattern.") from None


def _unrolled_length(source: str) -> int:
    """No less than the number of items once `x{3}` has become `xxx`, and `x+` has become `xx*`."""
    if _VERBOSE_FLAG.search(source):
        source = _PADDING.sub(lambda match: match["kept"] or "", source)
    groups, last = [0], 0  # the length of each open group so far, and that of the item that a count would repeat
    for item in _ITEM.finditer(source):
        if item[0] == "(":
            groups.append(0)
        elif item[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif item["least"] or item[0] == "+":
            copies = int((item["least"] or "1").lstrip("0")[:12] or 0)
            groups[-1] += last * copies
        elif not item["comment"]:
            groups[-1], last = groups[-1] + 1, 1
    return sum(groups)


class Pattern:
    """With `characters`, the pattern sees the categories of Unicode 16, however new the `regex` library's are."""

    def __init__(self, source: str, characters: Characters | None = None) -> None:
        self._compiled = compile_pattern(source)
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
