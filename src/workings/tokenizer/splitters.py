"""The cuts that come before subwords: no token crosses one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from workings.core.arrays import PADDING, Array, offsets_of, padded, read_only
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.documents.chunk import Chunk, as_bytes
from workings.structures.wordtable import Spans
from workings.tokenizer import scanners
from workings.tokenizer.spelling import to_alphabet
from workings.words.characters import CODE_POINTS, JOINER, LETTER, MARK, NUMBER, Characters, code_point
from workings.words.patterns import Pattern
from workings.words.pieces import Pieces

STYLES = {"marks": scanners.MARKS, "gpt2": scanners.GPT2, "cl100k": scanners.CL100K, "o200k": scanners.O200K}
SCANNED = {scanners.pattern(style, single): (style, single) for style in range(5) for single in (False, True)}

# The roles that a character can have. Those from RUN on are classes: a piece is a run of one class.
DROPPED, ALONE, LEADS, RUN_LEADS, RUN = range(5)


class Splitter(Protocol):
    def cut(self, chunk: Chunk) -> Pieces: ...


class Cutting(NamedTuple):
    """A text, where its documents start, and room for their pieces, which `offsets` groups by document."""

    documents: Array
    spans: Spans
    offsets: Array

    @classmethod
    def of(cls, chunk: Chunk) -> "Cutting":
        return cls._around(padded(chunk.text), np.require(chunk.offsets, np.int64, "W"))

    @classmethod
    def with_room(cls, length: int, documents: int) -> "Cutting":
        return cls._around(np.zeros(length + PADDING, np.uint8), np.zeros(documents + 1, np.int64))

    @classmethod
    def _around(cls, text: Array, documents: Array) -> "Cutting":
        # The padding leaves the kernels the spare cells that they write to.
        spans = Spans(text, np.empty(len(text), np.uint32), np.empty(len(text), np.uint32))
        return cls(documents, spans, np.zeros_like(documents))

    def pieces(self, count: int) -> Pieces:
        return Pieces(Spans(self.spans.text, self.spans.starts[:count], self.spans.ends[:count]), self.offsets)


@dataclass(frozen=True)
class Scanner:
    style: int
    single_digits: bool
    characters: Characters

    def cut(self, chunk: Chunk) -> Pieces:
        cutting, table = Cutting.of(chunk), self.characters.table
        return cutting.pieces(scanners.scan(self.style, self.single_digits, table, *cutting, chunk.size))

    def bind(self, cutting: Cutting) -> Callable[[int], int]:
        """A call that cuts so many documents, and gives the number of pieces."""
        return scanners.scan.bind(self.style, self.single_digits, self.characters.table, *cutting)


class RoleSplitter:
    """Cuts by each character's role. One that LEADS, or a run of RUN_LEADS, opens a piece with the run after it."""

    def __init__(self, *roles: tuple[int, Array | list[int]]) -> None:
        """Pairs of a role and the code points that have it. A later pair overrides, and all others have RUN."""
        table = np.full(CODE_POINTS, RUN, np.uint8)
        for role, code_points in roles:
            table[code_points] = role
        self._roles = read_only(table)

    def cut(self, chunk: Chunk) -> Pieces:
        cutting = Cutting.of(chunk)
        return cutting.pieces(_cut_by_roles(self._roles, cutting, chunk.size))

    def bind(self, cutting: Cutting) -> Callable[[int], int]:
        """A call that cuts so many documents, and gives the number of pieces."""
        return _cut_by_roles.bind(self._roles, cutting)


@dataclass(frozen=True)
class RegexSplitter:
    """For any other pattern. The matches are pieces, or the gaps between them are, or both."""

    pattern: Pattern
    matches: bool = True
    gaps: bool = True

    def cut(self, chunk: Chunk) -> Pieces:
        text, (starts, ends, offsets) = padded(chunk.text), self.pattern.find(chunk)
        if not self.gaps:
            return Pieces(Spans(text, starts, ends), offsets)
        edges = np.unique(np.concatenate([starts, ends, chunk.offsets, chunk.offsets[1:] - 1])).astype(np.uint32)
        return _pieces(chunk, edges, np.concatenate([chunk.offsets[1:] - 1, [] if self.matches else starts]))


@dataclass(frozen=True)
class MergingSplitter:
    """Cuts at a pattern, but each match stays with the gap before it, or with the gap after it."""

    pattern: Pattern
    with_previous: bool

    def cut(self, chunk: Chunk) -> Pieces:
        starts, ends, _ = self.pattern.find(chunk)
        # Where two matches touch, one's end is the other's start, so they stay apart.
        cuts = ends if self.with_previous else starts
        edges = np.unique(np.concatenate([cuts, chunk.offsets, chunk.offsets[1:] - 1])).astype(np.uint32)
        return _pieces(chunk, edges, left_out=chunk.offsets[1:] - 1)


def _pieces(chunk: Chunk, edges: Array, left_out: Array) -> Pieces:
    """The stretches between the edges, but for those that start at a place in `left_out`."""
    kept = ~np.isin(edges[:-1], left_out)
    starts, ends = edges[:-1][kept], edges[1:][kept]
    return Pieces(Spans(padded(chunk.text), starts, ends), np.searchsorted(starts, chunk.offsets))


@dataclass(frozen=True)
class AfterByteLevel:
    """A splitter that follows ByteLevel sees each byte as a letter of GPT-2's alphabet: to Falcon, 0xB2 is a digit."""

    splitter: Splitter

    def cut(self, chunk: Chunk) -> Pieces:
        letters = np.frombuffer(to_alphabet(chunk.text).encode("utf-16-le"), "<u2").copy()
        letters[chunk.offsets[1:] - 1] = ord("\n")
        places = offsets_of(np.where(letters < 0x80, 1, 2))
        spelled = Chunk(as_bytes(letters.tobytes().decode("utf-16-le")), places[chunk.offsets])
        (_, *edges), offsets = self.splitter.cut(spelled)
        starts, ends = (np.searchsorted(places, edge).astype(np.uint32) for edge in edges)
        return Pieces(Spans(padded(chunk.text), starts, ends), offsets)


def classes_pattern(single_digits: bool) -> str:
    """Letters, digits and other signs apart, each with the space before. It needs no context, so SentencePiece, which
    does not split, finds the same tokens."""
    letters = "\\p{L}\\p{M}\u200c\u200d"
    number = r"\p{N}" if single_digits else r" ?\p{N}+"
    return rf" ?[{letters}]+|{number}| ?[^ {letters}\p{{N}}]+| "


def classes_splitter(single_digits: bool, characters: Characters) -> RoleSplitter:
    letters, numbers = (characters.table & flags != 0 for flags in (LETTER | MARK | JOINER, NUMBER))
    return RoleSplitter((RUN + 1, letters), (ALONE if single_digits else RUN + 2, numbers), (LEADS, [ord(" ")]))


@kernel
def _cut_by_roles(roles: Array, cutting: Cutting, document_count: int) -> int:
    """Cut each document into pieces, by the role of each character and of the one before. Returns how many."""
    documents, spans, offsets = cutting
    text, starts, ends = spans
    count = 0
    for document in range(document_count):
        at = documents[document]
        previous = DROPPED
        while at < documents[document + 1] - 1:
            code, after = code_point(text, at)
            role = roles[unsigned(code)]
            is_led = (role >= RUN) & ((previous == LEADS) | (previous == RUN_LEADS))
            opens = (role != DROPPED) & ~(is_led | ((role >= RUN_LEADS) & (role == previous)))
            # No branch here: where a word ends cannot be predicted. Writing one cell too far is harmless.
            starts[unsigned(count)] = at
            count += opens
            ends[unsigned(count - (role != DROPPED))] = after
            at = after
            previous = role
        offsets[document + 1] = count
    return count
