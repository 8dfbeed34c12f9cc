"""A word on each line, and a blank line after each sentence: CoNLL 2002 and 2003, WNUT and Universal NER."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from workings.core.files import format_suffix
from workings.core.output_kinds import FileKind
from workings.documents.bad_records import Fault
from workings.documents.batches import Batch, in_batches
from workings.documents.chunk import Chunk
from workings.documents.lines import TextFile
from workings.documents.request import Request
from workings.entities.formats.column_layout import DOCUMENT_START, NOTE, SPACE, Layout, Sample, cells_of, is_comment
from workings.entities.passages import Passage
from workings.entities.tags import OUTSIDE, spans_of

SUFFIXES = (".conll", ".conll2002", ".conll2003", ".iob", ".iob1", ".iob2", ".bio", ".bioes", ".iobes", ".bilou")
COLUMNS = FileKind("columns with a tag last", (".csv", ".tsv", ".tab", ".txt"), None)

_SAMPLE_BYTES = 1 << 18
_NEW_HEADING = "predicted"


@dataclass
class ColumnSentence:
    """A sentence, with all lines from the end of the one before, as they were written."""

    lines: list[str] = field(default_factory=list)
    word_places: list[int] = field(default_factory=list)  # among the lines
    passage: Passage = field(default_factory=lambda: Passage.of_words([]))
    delimiter: str | None = None  # that of a CSV
    has_header: bool = False  # as its first line

    def with_tags(self, tags: Sequence[str]) -> str:
        """Its lines, with one more column."""
        added = dict(zip(self.word_places, tags, strict=True))
        if self.has_header:
            added[0] = _NEW_HEADING
        lines = []
        for place, line in enumerate(self.lines):
            tag = OUTSIDE if line.startswith(DOCUMENT_START) else added.get(place)
            content = line.rstrip(SPACE)
            separator = self.delimiter or (" " if " " in content and "\t" not in content else "\t")
            ending = line[len(line.rstrip("\r\n")) :] or "\n"
            lines.append(line if tag is None else content + separator + tag + ending)
        # The last of a file gets its blank line, so that it stays apart from the first of the next.
        return "".join(lines) + "\n" * (self.lines[-1:] == [""] and not self.delimiter)


@dataclass(frozen=True)
class ColumnsBatch(Batch):
    """A document is a sentence. `closing` is what the file has after its last one."""

    format = "columns"
    sentences: Sequence[ColumnSentence]
    closing: str = ""
    has_tags: bool = False  # that were read


def two_columns(words: Sequence[str], tags: Sequence[str]) -> str:
    return "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"


def sample_of(file: TextFile, *, wait: bool = True) -> Sample:
    """With `wait`, a pipe is read until the sample is full."""
    return Sample.of(file.opening(_SAMPLE_BYTES, wait=wait), is_csv=format_suffix(file.source) == ".csv")


def read_columns(
    file: TextFile, request: Request, *, needs_tags: bool | None, tag_column: int | None = None
) -> Iterator[ColumnsBatch]:
    """`tag_column` counts from 1. A sentence that is skipped as bad comes without words.

    If `needs_tags` is None, they are read if there are any.
    """
    sample = sample_of(file)
    if needs_tags is None:
        needs_tags = tag_column is not None or bool(sample.tag_places)
    layout = sample.tagged_layout(request, tag_column) if needs_tags and sample.rows else sample.layout
    closing: list[str] = []
    sentences = _sentences(file, layout, request, closing)
    for chunk, taken in in_batches(sentences, lambda sentence: sentence.passage.text.encode()):
        yield ColumnsBatch(chunk, taken, has_tags=needs_tags, style=file.style)
    if closing:
        yield ColumnsBatch(Chunk.of([]), [], ColumnSentence(closing).with_tags([]), style=file.style)


def _sentences(file: TextFile, layout: Layout, request: Request, closing: list[str]) -> Iterator[ColumnSentence]:
    """The lines that follow the last sentence are put in `closing`."""
    sentence, first_line = ColumnSentence(delimiter=layout.delimiter, has_header=layout.has_header), 1
    name = ""  # of the sentence, where a column gives one
    for number, line in enumerate(chain(file.lines_as_written(), [""]), 1):
        cells = cells_of(line, layout.delimiter)
        is_break = not any(cells) or line.startswith(DOCUMENT_START)
        is_note = (not sentence.word_places and is_comment(line, cells)) or (number == 1 and layout.has_header)
        is_word = not (is_break or is_note or layout.is_range(cells))
        if is_word and layout.sentence is not None and cells[layout.sentence] not in ("", name):
            name = cells[layout.sentence]
            if sentence.word_places:
                yield _read(sentence, first_line, file, layout, request)
                sentence, first_line = ColumnSentence(delimiter=layout.delimiter), number
        if is_word:
            sentence.word_places.append(len(sentence.lines))
        sentence.lines.append(line)
        if is_break and sentence.word_places:
            yield _read(sentence, first_line, file, layout, request)
            sentence, first_line = ColumnSentence(delimiter=layout.delimiter), number + 1
    closing += filter(None, sentence.lines)


def _read(
    sentence: ColumnSentence, first_line: int, file: TextFile, layout: Layout, request: Request
) -> ColumnSentence:
    words, tags = [], []
    for place in sentence.word_places:
        found = file.fault(sentence.lines[place]) or layout.word_and_tag(sentence.lines[place])
        if isinstance(found, Fault):
            request.report(first_line + place, found)
            return ColumnSentence(sentence.lines)
        word, tag = found
        words.append(word)
        tags.append(tag)
    notes = filter(None, map(NOTE.match, sentence.lines[: sentence.word_places[0]]))
    id = next((note["value"].strip() for note in notes if note["key"] in ("sent_id", "id")), None)
    if layout.sentence is not None:
        id = cells_of(sentence.lines[sentence.word_places[0]], layout.delimiter)[layout.sentence] or id
    line = first_line + sentence.word_places[0]
    sentence.passage = Passage.of_words(words, spans_of(tags), source=file.source, line=line, id=id)
    return sentence
