"""The lines of a file on which documents stand, where joining or cutting them has changed only white space."""

import re
from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.documents.chunk import Chunk, as_bytes, unify_line_ends
from workings.documents.written import Written

_NEWLINE, _SPACE = b"\n "
_WIDE_SPACE = re.compile(rb"\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80")


def lines_of(documents: Chunk, written: Sequence[Written]) -> tuple[Array, Array]:
    """Each document's first line; and for each further line, a row of the document, the offset in it, and the line."""
    source = Chunk.of([unify_line_ends(as_bytes(one.text)) for one in written])
    numbers = np.array([one.line for one in written], np.int64)
    firsts = np.full(documents.size, written[0].line if written else 1, np.int64)
    breaks = np.empty((source.text.count(b"\n"), 3), np.int64)
    count = _follow(_with_plain_spaces(documents), _with_plain_spaces(source), numbers, firsts, breaks)
    return firsts, breaks[:count].copy()


def _with_plain_spaces(chunk: Chunk) -> Ragged:
    text = _WIDE_SPACE.sub(lambda space: b" " * len(space[0]), chunk.text) if not chunk.text.isascii() else chunk.text
    return Ragged(np.frombuffer(text, np.uint8), chunk.offsets)


@kernel
def _follow(documents: Ragged, source: Ragged, numbers: Array, firsts: Array, breaks: Array) -> int:
    """Walk along both, from one byte that is not white space to the next. Returns the number of breaks."""
    count = at = row = line = 0
    for document in range(len(firsts)):
        last_line = 0
        for i in range(documents.offsets[document], documents.offsets[document + 1]):
            if documents.values[i] <= _SPACE:
                continue
            while at < len(source.values):
                if at == source.offsets[row]:
                    line = numbers[row]
                    row += 1
                at += 1
                if source.values[at - 1] > _SPACE:
                    break
                line += source.values[at - 1] == _NEWLINE
            if not last_line:
                firsts[document] = line
            elif line != last_line and count < len(breaks):
                breaks[count, 0] = document
                breaks[count, 1] = i - documents.offsets[document]
                breaks[count, 2] = line
                count += 1
            last_line = line
    return count
