"""A word on each line, and a blank line after each sentence: CoNLL 2002 and 2003, WNUT and Universal NER."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from workings.core.errors import FormatError
from workings.core.output_kinds import FileKind
from workings.documents.bad_records import Fault
from workings.documents.batches import Batch, in_batches
from workings.documents.chunk import Chunk
from workings.documents.lines import TextFile
from workings.documents.request import Request
from workings.entities.passages import Passage
from workings.entities.tags import OUTSIDE, is_tag, spans_of
from workings.explain.values import quote

SUFFIXES = (".conll", ".conll2002", ".conll2003", ".iob", ".iob1", ".iob2", ".bio", ".bioes", ".iobes", ".bilou")
COLUMNS = FileKind("columns with a tag last", (".tsv", ".tab", ".txt"), None)

_SAMPLE_BYTES = 1 << 18
_DOCUMENT_START = "-DOCSTART-"
_SPACE = " \t\r\n"  # a word may be any other kind of space
_NOTE = re.compile(r"# ?(?:(?P<key>\w[\w. ]{0,60}?) *+=(?P<value>.*)|new(?:doc|par)\s*$)")
_NUMBER, _RANGE = re.compile(r"[0-9]+"), re.compile(r"[0-9]+[-.][0-9]+")
_QUOTED = re.compile(r'"[^",;]*(?:""|[,;])(?:[^"]|"")*"')
_TAG_HEADINGS = ("tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "entity", "bio", "iob")
_FEWEST_WITHOUT_LABELS = 10
_SHARE_OF_TAGS = 0.7  # in a column of tags, so that its slips are reported and do not hide it


@dataclass
class ColumnSentence:
    """A sentence, with all lines from the end of the one before, as they were written."""

    lines: list[str] = field(default_factory=list)
    word_places: list[int] = field(default_factory=list)  # among the lines
    passage: Passage = field(default_factory=lambda: Passage.of_words([]))

    def with_tags(self, tags: Sequence[str]) -> str:
        """Its lines, with one more column."""
        added = dict(zip(self.word_places, tags, strict=True))
        lines = []
        for place, line in enumerate(self.lines):
            tag = OUTSIDE if line.startswith(_DOCUMENT_START) else added.get(place)
            content = line.rstrip(_SPACE)
            separator = " " if " " in content and "\t" not in content else "\t"
            ending = line[len(line.rstrip("\r\n")) :] or "\n"
            lines.append(line if tag is None else content + separator + tag + ending)
        # The last of a file gets its blank line, so that it stays apart from the first of the next.
        return "".join(lines) + "\n" * (self.lines[-1:] == [""])


@dataclass(frozen=True)
class ColumnsBatch(Batch):
    """A document is a sentence. `closing` is what the file has after its last one."""

    format = "columns"
    sentences: Sequence[ColumnSentence]
    closing: str = ""
    has_tags: bool = False  # that were read


@dataclass(frozen=True)
class Layout:
    """Places count from 0. With `has_bare_labels`, a word has its label without B- or I-, as Stanford's NER has it."""

    width: int
    word: int
    tag: int | None = None
    has_bare_labels: bool = False

    def word_and_tag(self, line: str) -> tuple[str, str] | Fault:
        cells = _cells(line)
        surplus = len(cells) - self.width
        if surplus > 0 and "\t" not in line and self.word == 0:  # a word with spaces in it
            cells[: surplus + 1] = [" ".join(cells[: surplus + 1])]
        word = cells[self.word] if self.word < len(cells) else ""
        if self.tag is None:
            return (word, OUTSIDE) if word else Fault("the line has no word", "Put one in, or take the line out.")
        # Published files have lines that lack a column in the middle.
        place = min(self.tag, len(cells) - 1) if self.tag == self.width - 1 else self.tag
        if not word or not self.word < place < len(cells):
            cause = f"the line {quote(line.strip(_SPACE))} lacks its word or its tag"
            return Fault(cause, "Give each word a tag, and put a blank line after each sentence.")
        tag = cells[place]
        if self.has_bare_labels and tag and tag != OUTSIDE:
            tag = f"I-{tag}"
        if not is_tag(tag):
            cause = f"{quote(word)} has the tag {quote(tag)}"
            return Fault(cause, "Write O, or a label after B-, I-, E- or S-, as in B-PER.")
        return word, tag


def two_columns(words: Sequence[str], tags: Sequence[str]) -> str:
    return "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"


def opens_columns(opening: str) -> bool:
    """Whether a text has single words with their tags."""
    rows = _rows(opening)
    are_words = sum(" " not in row[0] for row in rows) >= _SHARE_OF_TAGS * len(rows)
    # “Plan B” and “Type O” are texts, so in a few lines some tag must have a label.
    tags = (tag for place in _tag_places(rows) for tag in _column(rows, place))
    return are_words and any(len(rows) >= _FEWEST_WITHOUT_LABELS or (is_tag(tag) and "-" in tag) for tag in tags)


def read_columns(
    file: TextFile, request: Request, *, needs_tags: bool | None, tag_column: int | None = None
) -> Iterator[ColumnsBatch]:
    """`tag_column` counts from 1. A sentence that is skipped as bad comes without words.

    If `needs_tags` is None, they are read if there are any.
    """
    rows = _rows(file.opening(_SAMPLE_BYTES))
    if needs_tags is None:
        needs_tags = tag_column is not None or bool(_tag_places(rows))
    layout = _layout(rows, request, tag_column) if needs_tags and rows else Layout(_width(rows), _word_place(rows))
    closing: list[str] = []
    sentences = _sentences(file, layout, request, closing)
    for chunk, taken in in_batches(sentences, lambda sentence: sentence.passage.text.encode()):
        yield ColumnsBatch(chunk, taken, has_tags=needs_tags, style=file.style)
    if closing:
        yield ColumnsBatch(Chunk.of([]), [], ColumnSentence(closing).with_tags([]), style=file.style)


def _sentences(file: TextFile, layout: Layout, request: Request, closing: list[str]) -> Iterator[ColumnSentence]:
    """The lines that follow the last sentence are put in `closing`."""
    sentence, first_line = ColumnSentence(), 1
    for number, line in enumerate(chain(file.lines_as_written(), [""]), 1):
        is_break = not line.strip(_SPACE) or line.startswith(_DOCUMENT_START)
        is_other = is_break or (not sentence.word_places and _is_comment(line)) or (number == 1 and _is_header(line))
        if not is_other and not (layout.word and _RANGE.fullmatch(_cells(line)[0])):
            sentence.word_places.append(len(sentence.lines))
        sentence.lines.append(line)
        if is_break and sentence.word_places:
            yield _read(sentence, first_line, file, layout, request)
            sentence, first_line = ColumnSentence(), number + 1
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
    notes = filter(None, map(_NOTE.match, sentence.lines[: sentence.word_places[0]]))
    id = next((note["value"].strip() for note in notes if note["key"] in ("sent_id", "id")), None)
    line = first_line + sentence.word_places[0]
    sentence.passage = Passage.of_words(words, spans_of(tags), source=file.source, line=line, id=id)
    return sentence


def _cells(line: str) -> list[str]:
    if "\t" in line.strip(_SPACE):
        cells = [cell.strip(" ") for cell in line.rstrip(_SPACE).split("\t")]
        return list(map(_unquoted, cells)) if '"' in line else cells
    return [cell for cell in line.strip(_SPACE).split(" ") if cell]


def _unquoted(cell: str) -> str:
    """A spreadsheet puts a word in quotation marks if it holds one, or a comma."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _is_comment(line: str) -> bool:
    """A hashtag is a word, and so is a # that has a tag."""
    if not line.startswith("#"):
        return False
    return bool(_NOTE.match(line)) or (line.startswith("# ") and not any(map(is_tag, _cells(line)[1:])))


def _is_header(line: str) -> bool:
    return any(cell.lower() in _TAG_HEADINGS for cell in _cells(line)[1:]) and not any(map(is_tag, _cells(line)))


def _rows(opening: str) -> list[list[str]]:
    """The cells of the words' lines. The last line of a sample may be cut off."""
    lines = opening.split("\n")
    if len(lines) > 1000:
        lines.pop()
    if _is_header(lines[0]):
        del lines[0]
    filled = (line for line in lines if line.strip(_SPACE) and not line.startswith(_DOCUMENT_START))
    return [_cells(line) for line in filled if not _is_comment(line)]


def _width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _column(rows: Iterable[Sequence[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _word_place(rows: Sequence[Sequence[str]]) -> int:
    """The second, if the first column numbers the words."""
    firsts = _column(rows, 0)
    are_numbers = all(_NUMBER.fullmatch(cell) or _RANGE.fullmatch(cell) for cell in firsts)
    is_numbered = are_numbers and _width(rows) > 1 and not all(map(is_tag, _column(rows, 1)))
    return 1 if is_numbered else 0


def _tag_places(rows: Sequence[Sequence[str]]) -> list[int]:
    places = range(_word_place(rows) + 1, _width(rows))
    return [place for place in places if sum(map(is_tag, _column(rows, place))) >= _SHARE_OF_TAGS * len(rows)]


def _layout(rows: Sequence[Sequence[str]], request: Request, tag_column: int | None) -> Layout:
    """CoNLL 2003 has its names last, after the chunks. Files that number their words have theirs first."""
    width, word = _width(rows), _word_place(rows)
    places = _tag_places(rows)
    if tag_column is not None:
        place = tag_column - 1
    elif word and places:
        place = places[0]
    else:  # a last column that is rich in slips must not hand its role to the chunks
        place = width - 1 if not places or OUTSIDE in _column(rows, width - 1) else places[-1]
    if tag_column is None and set(places) - {place}:
        request.say(f"taking the tags from column {place + 1} (--tag-column names another)")
    cells = _column(rows, place)
    if not word < place < width or (place not in places and OUTSIDE not in cells):
        cause = "no column has tags such as B-PER and O" if tag_column is None else f"column {tag_column} has no tags"
        cure = "Give a word and its tag on each line, parted by a tab or a space; or JSON Lines with character offsets."
        raise FormatError(request.source, cause, cure)
    labels = set(cells) - {OUTSIDE}
    has_bare_labels = bool(labels) and not any(is_tag(label[:3].upper().replace("_", "-")) for label in labels)
    return Layout(width, word, place, has_bare_labels)
