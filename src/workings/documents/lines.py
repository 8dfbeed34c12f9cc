"""From a stream of bytes to blocks of whole lines in valid UTF-8, each line ended by a plain newline."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

import numpy as np

from workings.core.errors import FormatError, UsageError
from workings.core.progress import log
from workings.documents.chunk import CHUNK_BYTES, MAX_DOCUMENT_BYTES, Chunk, unify_line_ends

# Bytes that another encoding rejects become invalid UTF-8, so that one check finds them all, with their line.
codecs.register_error("workings.mark", lambda error: ("\udcff", error.end))

_MOST_LOGGED = 10
_LONGEST_MODEL_LINE = 16 << 20


@dataclass
class BadRecords:
    """What happens to a record that cannot be read: it stops the job, or is counted and logged."""

    skip: bool
    is_silent: bool = False
    count: int = 0

    def report(self, source: str, line: int, cause: str, cure: str) -> None:
        if not self.skip:
            raise FormatError(source, cause, f"{cure} To go on without such records, use --on-error skip.", line)
        if self.is_silent:
            return
        self.count += 1
        if self.count <= _MOST_LOGGED:
            log.warning("Skipped %s, line %d: %s.", source, line, cause)


def check_encoding(encoding: str) -> None:
    try:
        b"\0\0\0\0".decode(encoding)
    except (LookupError, UnicodeError):
        raise UsageError(f"there is no text encoding called {encoding!r}", "Try utf-8, cp1252 or utf-16.") from None


def read_lines(stream: IO[bytes], source: str, encoding: str, bad: BadRecords) -> Iterator[Chunk]:
    """Chunks of lines. A skipped line stays as an empty one, so that the others keep their numbers."""
    # read1 takes what a pipe holds now, so that a line can be answered before the next is written.
    read = stream.read if stream.seekable() else getattr(stream, "read1", stream.read)
    pieces: Iterable[bytes] = iter(partial(read, CHUNK_BYTES), b"")
    if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
        pieces = _recoded(pieces, source, encoding)
    line = 1
    for block in _whole_lines(pieces, source, MAX_DOCUMENT_BYTES):
        if line == 1:
            block = block.removeprefix(codecs.BOM_UTF8)
            if block.count(b"\0", 0, 1000) > max(2, min(len(block), 1000) // 20):
                cure = (
                    "If it is UTF-16, give --encoding utf-16. If it is compressed or Parquet, its name must show that."
                )
                raise FormatError(source, f"it is full of zero bytes, so it is not {encoding} text", cure, 1)
        lines = Chunk.of_lines(unify_line_ends(block))
        if not _is_utf8(lines.text):
            lines = Chunk.of([*_checked(lines, line, source, encoding, bad)])
        yield lines
        line += lines.size


def line_blocks(stream: IO[bytes], source: str) -> Iterator[bytes]:
    """Whole lines of a model in any encoding that extends ASCII, each ended by a plain newline."""
    pieces = iter(partial(stream.read, CHUNK_BYTES), b"")
    for number, block in enumerate(_whole_lines(pieces, source, _LONGEST_MODEL_LINE)):
        yield unify_line_ends(block if number else block.removeprefix(codecs.BOM_UTF8))


def peek(chunks: Iterator[Chunk], size: int) -> tuple[bytes, Iterator[Chunk]]:
    """The first `size` bytes of the lines, and all the chunks again."""
    seen, length = [], 0
    while length < size and (chunk := next(chunks, None)):
        seen.append(chunk)
        length += len(chunk.text)
    return b"".join(chunk.text[:size] for chunk in seen)[:size], chain(seen, chunks)


def each_line(chunks: Iterable[Chunk]) -> Iterator[str]:
    """The lines one by one, without their newlines."""
    for chunk in chunks:
        yield from chunk.text.decode().split("\n")[:-1]


def _recoded(pieces: Iterable[bytes], source: str, encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(pieces, encoding, "workings.mark"):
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
        yield b"".join([*held, b"\n"])


def _is_utf8(text: bytes) -> bool:
    # Decoding is slow and holds the GIL, so stretches of ASCII are first cut down to eight bytes.
    eights = np.frombuffer(text, np.uint64, len(text) // 8)
    wanted = eights & 0x8080808080808080 != 0
    wanted[1:] |= wanted[:-1].copy()
    wanted[-1:] = True
    try:
        (eights[wanted].tobytes() + text[eights.nbytes :]).decode()
        return True
    except UnicodeDecodeError:
        return False


def _checked(lines: Chunk, first: int, source: str, encoding: str, bad: BadRecords) -> Iterator[bytes]:
    for number, line in enumerate(lines.documents(), first):
        try:
            line.decode()
            yield line
        except UnicodeDecodeError as error:
            before = line[: error.start].decode()[-20:]
            cause = f"the bytes {f'after {before!r}' if before else 'at its start'} are not {encoding} text"
            bad.report(source, number, cause, "Name the file's encoding with --encoding, such as cp1252 or utf-16.")
            yield b""
