"""The header of a KenLM binary, and the means to go through the parts that follow it.

The file has the header, the hashes of the words, the n-grams order by order, and usually the words themselves. It gives
no offsets: the size of each part follows from the header.
"""

import re
import struct
from typing import Any, NamedTuple

from workings.core.arrays import Array
from workings.core.errors import FormatError

_MAGIC = b"mmap lm http://kheafield.com/code "
_VERSION = 5
# The magic line, and numbers that show how the machine that wrote the file stores them.
_OPENING = "56s3f3IQ"
_OPENING_VALUES = (b"%bformat version %d\n" % (_MAGIC, _VERSION), 0.0, 1.0, -0.5, 1, 0xFFFFFFFF, 0, 1)
_PARAMETERS = "B3xfI?3xI"
_PROBING, _REST_PROBING, _TRIE, _QUANTIZED_TRIE, _ARRAY_TRIE, _QUANTIZED_ARRAY_TRIE = range(6)
_MOST_WORDS, _MOST_NGRAMS = 2**31 - 4, 2**56
_REBUILD = "Build it again from the ARPA file with a current build_binary, or give the ARPA file itself."
_GET_AGAIN = "Get the file again from its source."


class Header(NamedTuple):
    """`counts` has the number of n-grams of each order. A hash table has `multiplier` slots for each."""

    counts: tuple[int, ...]
    structure: int
    multiplier: float
    has_words: bool

    @property
    def is_trie(self) -> bool:
        return self.structure >= _TRIE

    @property
    def has_rest_costs(self) -> bool:
        return self.structure == _REST_PROBING

    @property
    def is_quantized(self) -> bool:
        return self.structure in (_QUANTIZED_TRIE, _QUANTIZED_ARRAY_TRIE)

    @property
    def compresses_pointers(self) -> bool:
        return self.structure in (_ARRAY_TRIE, _QUANTIZED_ARRAY_TRIE)


class Cursor:
    """Hands out the parts of a file in turn, and none that would reach past its end."""

    def __init__(self, content: Array, name: str) -> None:
        self.content = content
        self.name = name
        self.at = 0

    def take(self, size: int) -> int:
        """Returns where the part starts."""
        start = self.at
        self.at += size
        if self.at > len(self.content):
            raise self.cut_off(f"it has {len(self.content):,} bytes, and needs at least {self.at:,}")
        return start

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack_from(f"<{layout}", self.content.data, self.take(struct.calcsize(f"<{layout}")))

    def require_version(self, part: str, found: int, known: int) -> None:
        if found != known:
            cause = f"this KenLM model has version {found} of the {part}, and workings reads version {known}"
            raise FormatError(self.name, cause, _REBUILD)

    def cut_off(self, sign: str) -> FormatError:
        return FormatError(self.name, f"this KenLM model is cut off or damaged: {sign}", _GET_AGAIN)

    def damaged(self, sign: str) -> FormatError:
        return FormatError(self.name, f"this KenLM model is damaged: {sign}", _GET_AGAIN)


def read_header(file: Cursor) -> Header:
    _check_opening(file)
    order, multiplier, structure, has_words, version = file.unpack(_PARAMETERS)
    if structure > _QUANTIZED_ARRAY_TRIE:
        raise FormatError(file.name, f"this KenLM model has a data structure of the unknown type {structure}", _REBUILD)
    header = Header(file.unpack(f"{order}Q"), structure, multiplier, has_words)
    file.take(-file.at % 8)
    file.require_version("data structure", version, 1 if header.is_trie else 0)
    if order < 2 or not 0 < header.counts[0] <= _MOST_WORDS or max(header.counts) > _MOST_NGRAMS:
        raise file.damaged("its header has impossible numbers of n-grams")
    if not header.is_trie and not 1 <= multiplier <= len(file.content):
        raise file.damaged(f"its hash tables cannot have {multiplier:g} slots for each entry")
    return header


def _check_opening(file: Cursor) -> None:
    expected = struct.pack(f"<{_OPENING}", *_OPENING_VALUES)
    opening = file.content[: len(expected)].tobytes()
    if not opening.startswith(_MAGIC):
        raise FormatError(file.name, "this is no KenLM binary as build_binary wrote it", "If it is packed, unpack it.")
    if opening.startswith(_MAGIC + b"incomplete"):
        raise FormatError(file.name, "build_binary did not finish this KenLM model", _REBUILD)
    if version := re.match(rb"format version (\d+)", opening.removeprefix(_MAGIC)):
        file.require_version("file format", int(version[1]), _VERSION)
    file.take(len(expected))
    if opening == struct.pack(f">{_OPENING}", *_OPENING_VALUES):
        raise FormatError(file.name, "this KenLM model was built on a big-endian machine", _REBUILD)
    if opening != expected:
        cause = "this KenLM model is damaged, or an old KenLM wrote it for another kind of machine"
        raise FormatError(file.name, cause, _REBUILD)
