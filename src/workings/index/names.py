"""Looking words, lemmas or tags up by a pattern."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import regex

from workings.core.arrays import Array
from workings.documents.chunk import as_bytes, as_text
from workings.index.phrases import Glob
from workings.words.patterns import compile_pattern

DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_BARE_CAPITAL_I = re.compile("I(?!\u0307)")
_EITHER_I = {"i": "[iI]", DOTLESS_I: f"(?:{DOTLESS_I}|I)", "I": f"(?:{DOTLESS_I}|[iI])"}


class Names:
    """A list of names as one text with a line for each, which a pattern runs through at the speed of `re`."""

    def __init__(self, lines: bytes, fold: Callable[[str], str]) -> None:
        self._lines, self._fold = b"\n" + lines, fold

    def like(self, glob: Glob, *, ignore_case: bool) -> Array:
        """The numbers of the names that fit, in order."""
        lines, starts = self._folded if ignore_case else self._exact
        first, *others = (self._in_any_case(part) if ignore_case else re.escape(as_bytes(part)) for part in glob)
        # The earliest place will do for a part between two stars, so nothing is tried twice.
        inner = b"".join(b"(?>.*?%b)" % part for part in others[:-1])
        last = b".*" + others[-1] if others else b""
        found = re.finditer(b"\n" + first + inner + last + b"(?=\n)", lines)
        return np.searchsorted(starts, np.array([match.start() for match in found], np.int64))

    def matching(self, expression: str, *, ignore_case: bool) -> Array:
        pattern = compile_pattern(expression)
        if ignore_case:
            pattern = regex.compile(expression, regex.IGNORECASE | regex.FULLCASE)
        names = as_text(self._lines).split("\n")[1:-1]
        return np.array([number for number, name in enumerate(names) if pattern.fullmatch(name)], np.int64)

    def _in_any_case(self, part: str) -> bytes:
        return as_bytes("".join(_EITHER_I.get(letter) or re.escape(letter) for letter in self._fold_but_i(part)))

    def _fold_but_i(self, text: str) -> str:
        """Unless the language settles it, I stays, as it is the capital of both i and the dotless one."""
        if self._fold("I") != "i":
            return self._fold(text)
        return "I".join(map(self._fold, _BARE_CAPITAL_I.split(text)))

    @cached_property
    def _exact(self) -> tuple[bytes, Array]:
        return _with_starts(self._lines)

    @cached_property
    def _folded(self) -> tuple[bytes, Array]:
        return _with_starts(as_bytes(self._fold_but_i(as_text(self._lines))))


def _with_starts(lines: bytes) -> tuple[bytes, Array]:
    return lines, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
