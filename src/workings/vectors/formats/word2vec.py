"""The text and binary files of word2vec, which fastText's .vec and GloVe's files follow; GloVe's have no header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, cast

import numpy as np

from workings.algorithms.numbers import read_number
from workings.core.arrays import Array, padded
from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, exporting
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.core.output_kinds import VECTORS
from workings.core.progress import log
from workings.documents.chunk import CHUNK_BYTES
from workings.documents.lines import line_blocks
from workings.documents.sources import Source
from workings.structures.wordtable import Spans
from workings.tokenizer.spelling import readable
from workings.vectors.formats.last_number import TailKeeper, ends_whole
from workings.words.scanner import last_field_of_line, scan_whitespace

FORMATS = {".txt": "text", ".vec": "text", ".bin": "binary", ".glove": "glove"}
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]+([1-9]\d{0,7})(?:[ \t\r]*\n|[ \t]*\r)")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d++\.?|\.\d)\d*+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_COMPONENT = re.compile(rb"-.*|.*\.\d{4,}|.*e.*", re.IGNORECASE)  # of numbers, those that end no name
_LONGEST_WORD, _LARGEST = 1 << 16, float(np.finfo(np.float32).max)
_MOST_DIMENSIONS = 1_000_000
_Rows = tuple[list[bytes], Array]


def write(path: PathLike, words: Sequence[bytes], matrix: Array, format: str) -> None:
    template = b" ".join([b"%.9g"] * matrix.shape[1])  # nine digits bring every float32 back exactly
    words = [word.replace(b" ", b"_") for word in words]
    if len(set(words)) < len(words):
        raise UsageError("a word would be written like another, with _ for its space", "Save a .wk.")
    with exporting(path, VECTORS) as file:
        file.write(b"%d %d\n" % matrix.shape if format != "glove" else b"")
        for word, row in zip(words, matrix, strict=True):
            numbers = row.astype("<f4").tobytes() if format == "binary" else template % tuple(row.tolist())
            file.write(b"%b %b\n" % (word, numbers))


def read(path: Path, threads: int | None = None) -> _Rows:
    """The content tells the format. Of a word that is listed twice, the first vector stands."""
    source = Source(str(path))
    with source.open() as (stream, _):
        opening = stream.read(CHUNK_BYTES)
    declared, dim, start, is_binary = _layout(opening, source.name)
    if dim > _MOST_DIMENSIONS:
        cause = f"its header gives {dim:,} dimensions, and the limit is {_MOST_DIMENSIONS:,}"
        raise FormatError(path, cause, "Correct its first line.")
    with source.open() as (stream, _), Workers(threads) as workers:
        stream.read(start)
        if is_binary:
            parts = list(_binary_rows(stream, dim, source.name))
        else:
            kept = TailKeeper(stream)
            blocks = line_blocks(cast(IO[bytes], kept), source.name)
            first_line = 1 + opening.count(b"\n", 0, start)
            read_block = partial(_text_rows, dim, declared is not None, source.name)
            parts = workers.run(read_block, _numbered(blocks, first_line))
            if not ends_whole(kept.tail, dim, has_header=declared is not None):
                cause = f"it seems to be cut off inside its last number, at {readable(kept.tail[-20:])!r}"
                raise FormatError(path, cause, "Copy it again. If it is whole, end its last line with a line break.")
    words = list(chain.from_iterable(words for words, _ in parts))
    if not words or declared not in (None, len(words)):
        cause = f"its header counts {declared or 0:,} vectors, and it has {len(words):,}"
        raise FormatError(
            path, cause, "Check that it is whole. If it was shortened on purpose, correct its first line."
        )
    matrix = np.concatenate([matrix for _, matrix in parts])
    if not is_binary:
        _check_numbers_in_words(words, matrix, source.name)
    return _without_repeats(words, matrix, source.name)


def _layout(opening: bytes, source: str) -> tuple[int | None, int, int, bool]:
    """The declared count, the dimension, where the rows start, and whether they are binary."""

    def numbers_ending(line: bytes) -> int:
        fields = line.split()[:0:-1]
        return next((count for count, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))

    header = _HEADER.match(opening)
    lines = [line for line in opening[header.end() if header else 0 :].splitlines()[:6] if line.strip()]
    if header and not (lines and numbers_ending(lines[0]) == 1 < int(header[2]) and not _looks_binary(opening)):
        is_text = (
            not _looks_binary(opening[: header.end() + 100 + 40 * int(header[2])])
            and lines
            and numbers_ending(lines[0])
        )
        return int(header[1]), int(header[2]), header.end(), not is_text
    if not lines or not (dim := numbers_ending(lines[0])):
        cure = "Each line needs a word and its numbers, parted by spaces."
        raise FormatError(source, "this is not a model that workings can read, nor a file of word vectors", cure)
    return None, dim, 0, False


def _looks_binary(sample: bytes) -> bool:
    return len(re.findall(rb"[\0-\x08\x0e-\x1f]", sample[:4000])) > min(len(sample), 4000) // 100


def _numbered(blocks: Iterable[bytes], line: int) -> Iterator[tuple[int, bytes]]:
    for block in blocks:
        yield line, block
        line += block.count(b"\n")


def _text_rows(dim: int, has_header: bool, source: str, numbered: tuple[int, bytes]) -> _Rows:
    first_line, block = numbered
    fields = Spans(padded(block), *np.empty((2, len(block) // 2 + 1), np.uint32))
    count = scan_whitespace(fields.text, len(block), fields.starts, fields.ends)
    matrix = np.empty((count // (dim + 1), dim), np.float32)
    rows, bad_at = _take_vectors(fields, count, has_header, matrix)
    if bad_at >= 0:
        cause = f"{readable(block[bad_at:][:30].splitlines()[0])!r}… is not a word with {dim} finite numbers"
        raise FormatError(source, cause, "Check that the file is whole.", first_line + block.count(b"\n", 0, bad_at))
    return Spans(fields.text, fields.starts[:rows], fields.ends[:rows]).to_bytes(), matrix[:rows]


@kernel
def _take_vectors(fields: Spans, count: int, has_header: bool, matrix: Array) -> tuple[int, int]:
    """Leaves only the words in `fields`. Returns the rows, and where a bad one starts or -1.

    A word can hold spaces. It can end in a number, as `route 66` does, only where a header vouches for the dimension.
    """
    (text, starts, ends) = fields
    first = 0
    rows = 0
    while first < count:
        last = last_field_of_line(fields, first, count)
        word_end = last - matrix.shape[1]
        has_extra_number = word_end > first and not np.isnan(
            read_number(text, signed(starts[word_end]), ends[word_end])
        )
        if word_end < first or (has_extra_number and not has_header):
            return rows, signed(starts[first])
        for d in range(matrix.shape[1]):
            number = read_number(text, signed(starts[word_end + 1 + d]), ends[word_end + 1 + d])
            if not abs(number) <= _LARGEST:
                return rows, signed(starts[first])
            matrix[rows, d] = number
        starts[rows] = starts[first]
        ends[rows] = ends[word_end]
        first = last + 1
        rows += 1
    return rows, -1


def _check_numbers_in_words(words: list[bytes], matrix: Array, source: str) -> None:
    """A number that ends a word must not be a part of its vector that the header fails to count."""
    endings = {word: parts[-1] for word in words if len(parts := word.split()) > 1 and _NUMBER.fullmatch(parts[-1])}
    suspects = [word for word, ending in endings.items() if _COMPONENT.fullmatch(ending)]
    if all(word in endings for word in words):
        are_unlike_components = all(map(bytes.isdigit, endings.values())) and (matrix % 1).any()
        suspects = suspects if are_unlike_components else words
    if suspects:
        line_start = readable(suspects[0][:40])
        cause = f"the line that starts {line_start!r} has more numbers than the {matrix.shape[1]} that the header gives"
        raise FormatError(source, cause, "Correct the header or the line. In a word, write _ for a space.")


def _binary_rows(stream: IO[bytes], dim: int, source: str) -> Iterator[_Rows]:
    rest = b""
    for piece in iter(partial(stream.read, max(CHUNK_BYTES, 8 * dim)), b""):
        block, at, words, rows = rest + piece, 0, [], []
        while 0 <= (space := block.find(b" ", at)) < len(block) - 4 * dim:
            words.append(block[at:space].lstrip(b"\n"))
            rows.append(block[space + 1 : (at := space + 1 + 4 * dim)])
        rest, matrix = block[at:], np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim)
        if len(rest) > _LONGEST_WORD + 4 * dim:
            break
        if len(bad := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
            cause = f"the vector of {readable(words[bad[0]][:40])!r} is not finite"
            raise FormatError(source, cause, "Check that the file is whole, and in word2vec's binary format.")
        yield words, matrix
    if rest.strip():
        raise FormatError(source, "it ends in the middle of a vector", "Check that it is whole.")


def _without_repeats(words: list[bytes], matrix: Array, source: str) -> _Rows:
    if broken := [
        (row, word) for row, word in enumerate(words, 1) if not word.isascii() and readable(word).encode() != word
    ]:
        notice = "%s: %d words are not UTF-8, such as entry %d, “%s”. They keep their vectors."
        log.warning(notice, source, len(broken), broken[0][0], readable(broken[0][1]))
    first_rows = {word: row for row, word in reversed(list(enumerate(words)))}
    if len(first_rows) == len(words):
        return words, matrix
    repeated = next(word for row, word in enumerate(words) if first_rows[word] != row)
    log.warning(
        "%s: %d entries repeat a word, such as “%s”, and are left out.",
        source,
        len(words) - len(first_rows),
        readable(repeated),
    )
    rows = sorted(first_rows.values())
    return [words[row] for row in rows], matrix[rows]
