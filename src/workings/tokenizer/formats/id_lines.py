"""Token ids as text: a line of decimal numbers for each document."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.documents.bad_records import BadRecords
from workings.documents.lines import TextFile
from workings.documents.sources import find_sources

_SPACE, _NEWLINE, _ZERO = b" \n0"
_JSON_PUNCTUATION = re.compile(rb'{"ids":|[][,}]')


def read_id_lines(names: Iterable[str], vocab_size: int) -> Iterator[list[list[int]]]:
    """Batches of rows. A line may also be a JSON list, or what `encode --json` prints."""
    for source in (source for name in names for source in find_sources(name)):
        with source.open() as (stream, _):
            first = 1
            for chunk, _ in TextFile(stream, source.name, "utf-8").chunks(BadRecords(skip=False)):
                lines = enumerate(chunk.documents(), first)
                yield [_parse(line, vocab_size, source.name, number) for number, line in lines]
                first += chunk.size


def _parse(line: bytes, vocab_size: int, source: str, number: int) -> list[int]:
    words = _JSON_PUNCTUATION.sub(b" ", line).split()
    for word in words:
        if not (word.isdigit() and len(word) < 10 and int(word) < vocab_size):
            cause = f"{word[:30].decode(errors='replace')!r} is not a token id"
            raise FormatError(
                source, cause, f"Give whole numbers from 0 to {vocab_size - 1}, parted by spaces.", number
            )
    return list(map(int, words))


def format_id_lines(ids: Ragged) -> bytes:
    text = np.empty(len(ids.values) * (len(str(ids.values.max(initial=0))) + 1) + ids.size, np.uint8)
    return text[: _format(ids, text)].tobytes()


@kernel
def _format(ids: Ragged, text: Array) -> int:
    """Write a line of decimal ids for each row, and return the length of the text."""
    at = 0
    for row in range(len(ids.offsets) - 1):
        for i in range(ids.offsets[row], ids.offsets[row + 1]):
            id = np.uint32(ids.values[i])
            digits = 1
            bound = 10
            while id >= bound:
                digits += 1
                bound = 10 * bound
            for place in range(digits):
                text[unsigned(at + digits - 1 - place)] = _ZERO + id % np.uint32(10)
                id = np.uint32(id // np.uint32(10))
            text[at + digits] = _SPACE
            at += digits + 1
        at -= ids.offsets[row + 1] > ids.offsets[row]
        text[at] = _NEWLINE
        at += 1
    return at
