"""From a stream of bytes to lines of text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

import webencodings

from workings.core.errors import FormatError, UsageError
from workings.documents.bad_records import BadRecords, Fault
from workings.documents.byte_scans import is_utf8
from workings.documents.chunk import CHUNK_BYTES, MAX_DOCUMENT_BYTES, Chunk, unify_line_ends

_LONGEST_MODEL_LINE = 16 << 20
_LINE_END = re.compile(rb"\r\n?|\n")
_UNDECODED = re.compile("[\udc80-\udcff]")


def _escape_bytes(error: UnicodeError) -> tuple[str, int]:
    """As Python's `surrogateescape`, which gives up on the bytes below 128 that UTF-16 can reject."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC80 | byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("workings.escape", _escape_bytes)


@dataclass(frozen=True)
class TextStyle:
    """How a file was saved, so that its copy can be saved in the same way."""

    encoding: str = "utf-8"
    has_byte_order_mark: bool = False
    line_end: str = "\n"


class TextFile:
    """A stream of text, which can be gone through once. A byte-order mark overrules the encoding that is given.

    In the lines that it gives as strings, a byte that could not be decoded stands as a lone surrogate. So a reader can
    find the end of the record that holds it, and ask for that record's `fault`.
    """

    def __init__(self, stream: IO[bytes], source: str, encoding: str) -> None:
        self.source, self._has_undecoded_bytes = source, False
        # read1 takes what a pipe holds now, so that a line can be answered before the next is written.
        read = stream.read if stream.seekable() else getattr(stream, "read1", stream.read)
        head = read(CHUNK_BYTES)
        encoding = _marked_encoding(head, encoding)
        pieces: Iterable[bytes] = chain([head], iter(partial(read, CHUNK_BYTES), b"") if head else ())
        if encoding != "utf-8":
            pieces = _recoded(pieces, source, encoding)
        self._rest = _whole_lines(pieces, source, MAX_DOCUMENT_BYTES)
        first = next(self._rest, b"")
        if first.count(b"\0", 0, 1000) > max(2, min(len(first), 1000) // 20):
            cure = "If it is UTF-16 without a mark, give --encoding utf-16-le. Otherwise its name must show its format."
            raise FormatError(source, f"it is full of zero bytes, so it is not {encoding} text", cure, 1)
        line_end = _LINE_END.search(first)
        self.style = TextStyle(encoding, first.startswith(codecs.BOM_UTF8), line_end[0].decode() if line_end else "\n")
        self._ahead = [first.removeprefix(codecs.BOM_UTF8)]

    def opening(self, size: int, *, wait: bool = True) -> str:
        """About the first `size` bytes, with plain newlines. Unless told to `wait`, only what has arrived."""
        while wait and sum(map(len, self._ahead)) < size and (block := next(self._rest, None)):
            self._ahead.append(block)
        return unify_line_ends(b"".join(block[:size] for block in self._ahead)[:size]).decode(errors="ignore")

    def blocks_of_lines(self) -> Iterator[list[str]]:
        """The lines as they arrive, each with its own line end."""
        return map(self._decoded, self._blocks())

    def lines_as_written(self) -> Iterator[str]:
        """Each with its own line end."""
        return chain.from_iterable(self.blocks_of_lines())

    def lines(self) -> Iterator[str]:
        """Without their line ends."""
        return (line.rstrip("\r\n") for line in self.lines_as_written())

    def checked_lines(self, bad: BadRecords) -> Iterator[str]:
        """The same, for a reader that does not ask for faults: they are reported here."""
        for number, line in enumerate(self.lines(), 1):
            if fault := self.fault(line):
                bad.report(self.source, number, fault)
            yield line

    def chunks(self, bad: BadRecords) -> Iterator[tuple[Chunk, dict[int, str]]]:
        """A document for each line. A skipped one is empty, and comes as it was under its place in the chunk."""
        first = 1
        for block in self._blocks():
            chunk, unread = Chunk.of_lines(_with_plain_newlines(block)), {}
            if not is_utf8(chunk.text):
                lines = [line.rstrip("\r\n") for line in self._decoded(block)]
                for place, line in enumerate(lines):
                    if fault := self.fault(line):
                        bad.report(self.source, first + place, fault)
                        unread[place], lines[place] = line, ""
                chunk = Chunk.of([line.encode() for line in lines])
            yield chunk, unread
            first += chunk.size

    def fault(self, text: str) -> Fault | None:
        """What is wrong with a piece of this file, if it holds bytes that could not be decoded."""
        if not (self._has_undecoded_bytes and (found := _UNDECODED.search(text))):
            return None
        before = text[max(found.start() - 20, 0) : found.start()]
        cause = f"the bytes {f'after {before!r}' if before else 'at its start'} are not {self.style.encoding} text"
        return Fault(cause, "Name the file's encoding with --encoding, such as cp1252 or utf-16.")

    def _blocks(self) -> Iterator[bytes]:
        ahead, self._ahead = self._ahead, []
        return filter(None, chain(ahead, self._rest))

    def _decoded(self, block: bytes) -> list[str]:
        lines = block.splitlines(keepends=True)  # unlike a string, bytes are split at CR and LF alone
        try:
            return list(map(bytes.decode, lines))
        except UnicodeDecodeError:
            self._has_undecoded_bytes = True
            errors = "surrogateescape" if self.style.encoding == "utf-8" else "surrogatepass"
            return [line.decode(errors=errors) for line in lines]


def check_encoding(encoding: str) -> None:
    try:
        b"\0\0\0\0".decode(encoding)
    except (LookupError, UnicodeError):
        raise UsageError(f"there is no text encoding called {encoding!r}", "Try utf-8, cp1252 or utf-16.") from None


def line_blocks(stream: IO[bytes], source: str) -> Iterator[bytes]:
    """Whole lines of a model in any encoding that extends ASCII, each ended by a plain newline."""
    pieces = iter(partial(stream.read, CHUNK_BYTES), b"")
    for number, block in enumerate(_whole_lines(pieces, source, _LONGEST_MODEL_LINE)):
        yield _with_plain_newlines(block if number else block.removeprefix(codecs.BOM_UTF8))


def _marked_encoding(head: bytes, given: str) -> str:
    codec = codecs.lookup(given)
    if codec.name.startswith("utf-32"):  # its mark opens as that of UTF-16 does
        return codec.name
    _, found = webencodings.decode(head[:4], webencodings.Encoding(codec.name, codec), "ignore")
    return found.codec_info.name.removesuffix("-sig")


def _with_plain_newlines(block: bytes) -> bytes:
    block = unify_line_ends(block)
    return block if block.endswith(b"\n") else block + b"\n"


def _recoded(pieces: Iterable[bytes], source: str, encoding: str) -> Iterator[bytes]:
    """As UTF-8, in which the bytes that the encoding rejects are invalid too, so that one check finds them all."""
    try:
        for text in codecs.iterdecode(pieces, encoding, "workings.escape"):
            yield text.encode("utf-8", "surrogatepass")
    except UnicodeError as error:
        raise FormatError(source, f"it is not {encoding} text ({error})", "Give another --encoding.", 1) from None


def _whole_lines(pieces: Iterable[bytes], source: str, longest: int) -> Iterator[bytes]:
    held: list[bytes | memoryview] = []
    length = 0
    for piece in pieces:
        # A carriage return at the very end may be the first half of a Windows line end.
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*held, memoryview(piece)[:end]])
            held, length = [], 0
        held.append(piece[end:])
        length += len(piece) - end
        if length > longest:
            cause = f"a line is longer than {longest >> 20:,} MiB, which is the limit"
            raise FormatError(source, cause, "Check that it is the right file, and break it into lines.")
    if length:
        yield b"".join(held)
