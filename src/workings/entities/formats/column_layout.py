"""Which columns of a file hold the words, their tags and their sentences, as its opening lines show."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from workings.core.errors import FormatError
from workings.documents.bad_records import Fault
from workings.documents.request import Request
from workings.entities.tags import OUTSIDE, is_tag
from workings.explain.values import quote

DOCUMENT_START = "-DOCSTART-"
SPACE = " \t\r\n"  # a word may be any other kind of space
NOTE = re.compile(r"# ?(?:(?P<key>\w[\w. ]{0,60}?) *+=(?P<value>.*)|new(?:doc|par)\s*$)")

_NUMBER, _RANGE = re.compile(r"[0-9]+"), re.compile(r"[0-9]+[-.][0-9]+")
_QUOTED = re.compile(r'"[^",;]*(?:""|[,;])(?:[^"]|"")*"')
# Headings, without their case, spaces and signs.
_TAG_HEADINGS = ("tag", "tags", "label", "labels", "ner", "nertag", "nertags", "entity", "bio", "iob")
_WORD_HEADINGS = ("word", "words", "token", "tokens", "form")
_SENTENCE_HEADINGS = ("sentence", "sentenceid", "sentenceno", "sentencenumber", "sentenceidx", "sent", "sentid", "sid")
_FEWEST_WITHOUT_LABELS = 10
_SHARE_OF_TAGS = 0.7  # in a column of tags, so that its slips are reported and do not hide it
_SHARE_OF_REPEATS = 0.5  # in a column that names sentences


@dataclass(frozen=True)
class Layout:
    """Places count from 0. With `has_bare_labels`, a word has its label without B- or I-, as Stanford's NER has it."""

    width: int
    word: int
    tag: int | None = None
    has_bare_labels: bool = False
    sentence: int | None = None  # a column that names each word's sentence, or just its first word's
    has_header: bool = False
    delimiter: str | None = None

    def is_range(self, cells: Sequence[str]) -> bool:
        """Whether a line stands for several numbered words, as `3-4` does."""
        return self.word > 0 and self.sentence != 0 and _RANGE.fullmatch(cells[0]) is not None

    def word_and_tag(self, line: str) -> tuple[str, str] | Fault:
        cells = cells_of(line, self.delimiter)
        surplus = len(cells) - self.width
        if surplus > 0 and "\t" not in line and not self.delimiter and self.word == 0:  # a word with spaces in it
            cells[: surplus + 1] = [" ".join(cells[: surplus + 1])]
        word = cells[self.word] if self.word < len(cells) else ""
        if self.tag is None:
            return (word, OUTSIDE) if word else Fault("the line has no word", "Put one in, or take the line out.")
        # Published files have lines that lack a column in the middle.
        place = min(self.tag, len(cells) - 1) if self.tag == self.width - 1 else self.tag
        if not word or not self.word < place < len(cells):
            cause = f"the line {quote(line.strip(SPACE))} lacks its word or its tag"
            return Fault(cause, "Give each word a tag, which is O outside spans. Put a blank line after each sentence.")
        tag = cells[place]
        if self.has_bare_labels and tag and tag != OUTSIDE:
            tag = f"I-{tag}"
        if not is_tag(tag):
            cause = f"{quote(word)} has the tag {quote(tag)}"
            return Fault(cause, "Write O, or a label after B-, I-, E- or S-, as in B-PER.")
        return word, tag


@dataclass(frozen=True)
class Sample:
    """The cells of the words' lines at the start of a file, and the headings above them, if there are any."""

    rows: Sequence[Sequence[str]]
    headings: Sequence[str]
    delimiter: str | None

    @classmethod
    def of(cls, opening: str, *, is_csv: bool) -> "Sample":
        lines = opening.split("\n")
        if len(lines) > 1000:  # the last may be cut off
            lines.pop()
        delimiter = max(",;", key=lines[0].count) if is_csv and "\t" not in lines[0] else None
        cut = [(line, cells_of(line, delimiter)) for line in lines if not line.startswith(DOCUMENT_START)]
        rows = [cells for line, cells in cut if any(cells) and not is_comment(line, cells)]
        first = cells_of(lines[0], delimiter)
        headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in first]
        if set(headings[1:]).isdisjoint(_TAG_HEADINGS) or any(map(is_tag, first)) or rows[:1] != [first]:
            return cls(rows, [], delimiter)
        return cls(rows[1:], headings, delimiter)

    @property
    def shows_columns(self) -> bool:
        """Whether the file has single words with their tags."""
        words = self._column(self.layout.word)
        are_words = sum(" " not in word for word in words) >= _SHARE_OF_TAGS * len(self.rows)
        # “Plan B” and “Type O” are texts, so in a few lines some tag must have a label.
        tags = (tag for place in self.tag_places for tag in self._column(place))
        return are_words and any(len(self.rows) >= _FEWEST_WITHOUT_LABELS or _has_label(tag) for tag in tags)

    @cached_property
    def layout(self) -> Layout:
        """Without tags."""
        word, sentence = self._headed(_WORD_HEADINGS), self._headed(_SENTENCE_HEADINGS)
        if sentence is None and word != 0 and self._first_names_sentences():
            sentence = 0
        if word is None:
            word = 1 if sentence == 0 else 0
            word += 1 if self._numbers_words(word) else 0
        sentence = sentence if sentence is not None and sentence < word else None
        return Layout(self._width, word, sentence=sentence, has_header=bool(self.headings), delimiter=self.delimiter)

    @cached_property
    def tag_places(self) -> list[int]:
        places = range(self.layout.word + 1, self._width)
        return [place for place in places if sum(map(is_tag, self._column(place))) >= _SHARE_OF_TAGS * len(self.rows)]

    def tagged_layout(self, request: Request, tag_column: int | None) -> Layout:
        """CoNLL 2003 has its names last, after the chunks. Files that number their words have theirs first."""
        width, word, places = self._width, self.layout.word, self.tag_places
        sparse = {place for row in self.rows for place in range(word + 1, len(row)) if _has_label(row[place])}
        if tag_column is not None:
            place = tag_column - 1
        elif places and word > 0 and self._numbers_words(word - 1) and self.layout.sentence != word - 1:
            place = places[0]
        elif not places and sparse and OUTSIDE not in self._column(width - 1):  # a line without its O will be named
            return replace(self.layout, width=max(sparse) + 1, tag=max(sparse))
        else:  # a last column that is rich in slips must not hand its role to the chunks
            place = width - 1 if not places or OUTSIDE in self._column(width - 1) else places[-1]
        if tag_column is None and set(places) - {place}:
            request.say(f"taking the tags from column {place + 1} (--tag-column names another)")
        cells = self._column(place)
        if not word < place < width or (place not in places and OUTSIDE not in cells):
            cause = f"column {tag_column} has no tags" if tag_column else "no column has tags such as B-PER and O"
            cure = "Give a word and its tag on each line, parted by a tab or a space; or JSON Lines with offsets."
            raise FormatError(request.source, cause, cure)
        labels = set(cells) - {OUTSIDE}
        has_bare_labels = bool(labels) and not any(is_tag(label[:3].upper().replace("_", "-")) for label in labels)
        return replace(self.layout, tag=place, has_bare_labels=has_bare_labels)

    @cached_property
    def _width(self) -> int:
        widths = Counter(map(len, self.rows))
        return max(widths, key=lambda width: (widths[width], width), default=1)

    def _column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows if place < len(row)]

    def _headed(self, names: Collection[str]) -> int | None:
        return next((place for place, heading in enumerate(self.headings) if heading in names), None)

    def _first_names_sentences(self) -> bool:
        """Words seldom repeat the line above, and the names of sentences mostly do, or are left out."""
        repeats = sum(cell in (above, "") for above, cell in pairwise(self._column(0)))
        return self._width > 2 and repeats >= _SHARE_OF_REPEATS * len(self.rows)

    def _numbers_words(self, place: int) -> bool:
        are_numbers = all(_NUMBER.fullmatch(cell) or _RANGE.fullmatch(cell) for cell in self._column(place))
        return are_numbers and self._width > place + 1 and not all(map(is_tag, self._column(place + 1)))


def cells_of(line: str, delimiter: str | None) -> list[str]:
    """Without the `delimiter` of a CSV, they are parted by tabs, or in a line that has none, by spaces."""
    if delimiter:
        return [cell.strip(" ") for row in csv.reader([line.rstrip("\r\n")], delimiter=delimiter) for cell in row]
    if "\t" in line.strip(SPACE):
        cells = [cell.strip(" ") for cell in line.rstrip(SPACE).split("\t")]
        return list(map(_unquoted, cells)) if '"' in line else cells
    return [cell for cell in line.strip(SPACE).split(" ") if cell]


def is_comment(line: str, cells: Sequence[str]) -> bool:
    """A hashtag is a word, and so is a # that has a tag."""
    if not line.startswith("#"):
        return False
    return bool(NOTE.match(line)) or (line.startswith("# ") and not any(map(is_tag, cells[1:])))


def _unquoted(cell: str) -> str:
    """A spreadsheet puts a word in quotation marks if it holds one, or a comma."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _has_label(cell: str) -> bool:
    return is_tag(cell) and "-" in cell
