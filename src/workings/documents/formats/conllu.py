"""Reading CoNLL-U."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from operator import methodcaller

from workings.core.errors import FormatError, UsageError, require_choice
from workings.core.files import PathLike
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.bad_records import BadRecords, Fault
from workings.documents.batches import Batch
from workings.documents.chunk import in_chunks
from workings.documents.formats.tagged import layout_of, read_tagged
from workings.documents.lines import TextFile, check_encoding
from workings.documents.request import Request
from workings.documents.sources import find_sources
from workings.documents.treebank import BLANK, COLUMNS, Document, Sentence, column_name
from workings.documents.universal_dependencies import announce
from workings.explain.values import quote

Treebank = PathLike | Iterable[PathLike | Sentence | Sequence[tuple[str, str]]]

_OTHER_ID = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})|\.[0-9]+)")
_BYTES_PER_BATCH, _SNIFFED_BYTES = 100_000, 1 << 16
_FIRST_WORD = re.compile(r"(?:1|1-\d++|0\.1)(?:\t[^\t]*+){9}\s*+")
_LINE_STARTS = ["1", *(f"\n{number}" for number in range(2, 1000))]


@dataclass(frozen=True)
class TreebankBatch(Batch):
    sentences: list[Sentence]


def opens_conllu(opening: str) -> bool:
    lines = (line for line in opening.split("\n") if line.strip() and not line.startswith("#"))
    return bool(_FIRST_WORD.fullmatch(next(lines, "")))


def read_treebank(data: Treebank, encoding: str = "utf-8", on_error: str = "stop") -> Document:
    """Read annotated sentences into a list.

    Parameters
    ----------
    data
        CoNLL-U, lines of `word/TAG` or two columns, in a file, folder, glob or URL, or in several; or Sentences; or
        lists of (word, tag). Tags that come alone become `upos`.
    encoding
        That of the files.
    on_error
        `stop` at a bad sentence, or `skip` it.

    Examples
    --------
    >>> wk.read_treebank([[("dogs", "NOUN"), ("bark", "VERB")]])[0]["upos"]
    ['NOUN', 'VERB']
    """
    check_encoding(encoding)
    require_choice("way to treat errors", on_error, ("stop", "skip"))
    sentences, bad, names = Document(), BadRecords(skip=on_error == "skip"), []
    for item in [data] if isinstance(data, str | os.PathLike) else data:
        if isinstance(item, str | os.PathLike):
            for source in find_sources(item):
                names.append(source.name)
                with source.open() as (stream, _):
                    sentences += read_sentences(TextFile(stream, source.name, encoding), bad)
        elif isinstance(item, Sentence):
            sentences.append(item)
        elif all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in item):
            sentences.append(Sentence.of([word for word, _ in item], upos=[tag for _, tag in item]))
        else:
            raise UsageError("this is no treebank", "Give CoNLL-U files, Sentences, or lists of (word, tag).")
    announce(names)
    if bad.count:
        log.warning("Skipped %s in all.", counted(bad.count, "bad sentence"))
    if not any(sentences):
        raise FormatError(", ".join(names[:3]) or "the sentences given", "the treebank holds no text", "Give CoNLL-U.")
    return Document(filter(None, sentences))


def read_sentences(file: TextFile, bad: BadRecords) -> Iterator[Sentence]:
    """A sentence that is skipped as bad comes without words."""
    opening = file.opening(_SNIFFED_BYTES, wait=False)
    if not opens_conllu(opening) and (layout := layout_of(opening)):
        return read_tagged(file, layout, bad)
    return _read_conllu(file, bad)


def _read_conllu(file: TextFile, bad: BadRecords) -> Iterator[Sentence]:
    lines: list[tuple[int, str]] = []  # comments that a blank line parts from their sentence wait here
    end = 1
    for is_blank, group in groupby(file.lines_as_written(), str.isspace):
        block = list(group)
        first, end = end, end + len(block)
        if is_blank:
            continue
        if not lines and (sentence := _regular_sentence(block, first, file)):
            yield sentence
            continue
        lines += enumerate((line.rstrip("\r\n") for line in block), first)
        if rows := [(number, _cells(line)) for number, line in lines if not line.startswith("#")]:
            try:
                for number, line in lines:
                    if fault := file.fault(line):
                        raise FormatError(file.source, *fault, number)
                yield _sentence(rows, [line.strip() for _, line in lines if line.startswith("#")], file.source)
            except FormatError as error:
                bad.report(file.source, error.line or 0, Fault(error.cause, error.cure))
                yield Sentence.of([])
            lines = []


def _regular_sentence(lines: list[str], first: int, file: TextFile) -> Sentence | None:
    """The usual sentence, whose columns can be cut all at once. None, if it needs a look at each line.

    It has comments and then only words, each with ten cells that need no mending.
    """
    comments = list(takewhile(methodcaller("startswith", "#"), lines))
    words = len(lines) - len(comments)
    text = "".join(lines[len(comments) :]).replace("\r\n", "\n").removesuffix("\n").replace("\n", "\t\n")
    cells = text.split("\t")
    if len(cells) != 10 * words or cells[::10] != _LINE_STARTS[:words] or not all(cells) or "\r" in text:
        return None
    if " " in text and (" \t" in text or "\t " in text or text.endswith(" ")):
        return None
    if any(map(file.fault, [*comments, text])):
        return None
    columns = {name: cells[place::10] for place, name in enumerate(COLUMNS, 1)}
    numbers = range(first + len(comments), first + len(lines))
    return Sentence(columns, [], list(map(str.strip, comments)), file.source, numbers)


def read_column(file: TextFile, request: Request) -> Iterator[TreebankBatch]:
    """A text for each sentence, with spaces between the words. A word without a lemma gives its form."""
    column, sentences = column_name(request.text_field or "form"), []

    def text_of(sentence: Sentence) -> bytes:
        sentences.append(sentence)
        cells = sentence[column]
        if set(cells) == {BLANK} != set(sentence.words):
            cure = "Choose another column with --text-field."
            request.report(sentence.lines[0], Fault(f"the sentence has no {column}", cure))
            cells = []
        elif column == "lemma":
            cells = [form if lemma == BLANK else lemma for form, lemma in zip(sentence.words, cells, strict=True)]
        return " ".join(cell.replace(" ", "\xa0") for cell in cells).encode()

    for chunk in in_chunks(map(text_of, read_sentences(file, request.bad)), _BYTES_PER_BATCH):
        yield TreebankBatch(chunk, sentences.copy())
        sentences.clear()


def read_if_tagged(file: TextFile, request: Request) -> Iterator[TreebankBatch] | None:
    """For a corpus that may be raw text or a treebank: lines of `word/TAG` and two columns are taken for the latter."""
    opening = file.opening(_SNIFFED_BYTES)
    if request.text_field or opening.lstrip().startswith(("{", "[")) or opens_conllu(opening) or not layout_of(opening):
        return None
    request.say("it is read as words with tags (--input-format text reads it as it stands)")
    return read_column(file, request)


def _cells(line: str) -> list[str]:
    cells = line.split("\t")
    if len(cells) == 10 and "" not in cells and " " not in line:
        return cells
    if len(cells) < 10 and len(line.split()) == 10:  # an editor has turned tabs into spaces
        return line.split()
    while len(cells) > 10 and not cells[-1].strip():
        cells.pop()
    return [cell.strip(" ") or BLANK for cell in cells]


def _sentence(rows: list[tuple[int, list[str]]], comments: list[str], source: str) -> Sentence:
    words: list[list[str]] = []
    others, numbers, range_end, range_line = [], [], 0, 0
    for number, cells in rows:
        if len(cells) != 10:
            cause = f"a word's line needs ten columns, and this one has {len(cells)}"
            if cells[0].startswith("("):
                raise UsageError(f"{source} has bracketed trees, not CoNLL-U", "`workings grammar` reads those.")
            raise FormatError(
                source,
                cause,
                "CoNLL-U has ID, FORM, LEMMA, UPOS and six more, parted by tabs, with _ in an empty one. "
                "Tags alone can be lines of word/TAG, or two columns. `workings entities` reads tags such as B-PER.",
                number,
            )
        if cells[0] == str(len(words) + 1):
            words.append(cells[1:])
            numbers.append(number)
            continue
        match = _OTHER_ID.fullmatch(cells[0])
        if not match or (match[2] and not range_end < len(words) + 1 == int(match[1]) < int(match[2])):
            cause = f"the id {quote(cells[0])} stands where word {len(words) + 1} should"
            raise FormatError(
                source, cause, "Number the words from 1, and put a blank line after each sentence.", number
            )
        range_end, range_line = (int(match[2]), number) if match[2] else (range_end, range_line)
        others.append((len(words), cells))
    if range_end > len(words) or not words:
        cause = "the sentence ends before the words of this line have come"
        raise FormatError(source, cause, "Add them, or take the line out.", range_line or rows[0][0])
    columns = dict(zip(COLUMNS, map(list, zip(*words, strict=True)), strict=True))
    return Sentence(columns, others, comments, source, numbers)
