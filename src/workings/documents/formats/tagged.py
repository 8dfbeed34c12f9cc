"""Reading tagged text: a sentence of `word/TAG` on each line, or a word and its tag on each. Tags become `upos`."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from workings.core.errors import FormatError
from workings.core.progress import log
from workings.documents.bad_records import BadRecords, Fault
from workings.documents.lines import TextFile
from workings.documents.treebank import BLANK, Sentence
from workings.explain.values import quote

_MOST = 0.7  # of a file's opening must fit a layout; the rest is then reported line by line
_LONGEST_LIKELY_SENTENCE, _ENOUGH_KINDS = 1000, 5000
_JOINERS, _DELIMITERS = "/_", "\t ,;"
_WORD_NAMES = ("word", "words", "token", "tokens", "form")
_TAG_NAMES = ("tag", "tags", "pos", "upos", "xpos", "label", "pos_tag", "postag")
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_ITEM = re.compile(r"[^ \t]+")


class _Word(NamedTuple):
    form: str
    tag: str
    line: int


@dataclass(frozen=True)
class WordSlashTag:
    """As the Brown corpus and NLTK have it. The tag follows the last `joiner`, so `1/2/CD` is a number."""

    joiner: str

    def fits(self, lines: list[str]) -> bool:
        items = [item for line in lines for item in _ITEM.findall(line)]
        return sum(self._is_tagged(item) for item in items) > _MOST * len(items)

    def blocks(self, lines: Iterator[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
        return ([(number, line)] for number, line in lines if line.strip() and not line.startswith("# "))

    def words(self, source: str, number: int, line: str) -> Iterator[_Word]:
        for item in _ITEM.findall(line):
            if not self._is_tagged(item):
                cure = f"Write each word as word{self.joiner}TAG, with spaces only between words."
                raise FormatError(source, f"{quote(item)} is not a word with a tag", cure, number)
            form, _, tag = item.rpartition(self.joiner)
            yield _Word(form.replace("\\/", "/"), tag, number)  # the Penn Treebank escapes its slashes

    def _is_tagged(self, item: str) -> bool:
        form, _, tag = item.rpartition(self.joiner)
        return bool(form and tag)


@dataclass(frozen=True)
class TwoColumns:
    """A blank line ends a sentence. A `delimiter` that is a space stands for any run of spaces and tabs."""

    delimiter: str
    has_header: bool = False
    has_tag_first: bool = False  # which only a header can show

    def fits(self, lines: list[str]) -> bool:
        rows = [cells for line in lines if not self._is_comment(line) and (cells := self._cells(line))]
        return sum(len(cells) == 2 and " " not in "".join(cells) for cells in rows) > _MOST * len(rows)

    def blocks(self, lines: Iterator[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
        kept = ((number, line) for number, line in lines if not self._is_comment(line))
        rows = ((number, line) for number, line in kept if not (number == 1 and self._is_header(line)))
        runs = groupby(rows, lambda row: self._cells(row[1])[:1] not in ([], ["-DOCSTART-"]))
        return (list(run) for is_filled, run in runs if is_filled)

    def words(self, source: str, number: int, line: str) -> Iterator[_Word]:
        cells = self._cells(line)
        if len(cells) != 2 or not cells[0]:
            cure = "Give a word and its tag on each line, with _ for a missing tag, and a blank line after a sentence."
            raise FormatError(source, f"{quote(line)} is not a word and a tag", cure, number)
        form, tag = reversed(cells) if self.has_tag_first else cells
        yield _Word(form, tag, number)

    def _cells(self, line: str) -> list[str]:
        if self.delimiter in ",;":
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=self.delimiter), [])
        elif self.delimiter == "\t" and "\t" in line:
            # A spreadsheet puts a cell in quotes if it holds one, but a bare quotation mark is a word.
            cells = [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in line.split("\t")]
        else:
            cells = _ITEM.findall(line)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def in_order_of(self, first_line: str) -> "TwoColumns":
        orders = (replace(self, has_header=True, has_tag_first=is_turned) for is_turned in (False, True))
        return next((order for order in orders if order._is_header(first_line)), self)

    def _is_comment(self, line: str) -> bool:
        """`#` with a tag is a word."""
        if self.delimiter == " ":
            return line.startswith("# ") and (len(self._cells(line)) > 2 or line.startswith(("# newdoc", "# newpar")))
        return line.startswith("# ") and (self.delimiter not in line or " = " in line)

    def _is_header(self, line: str) -> bool:
        match self._cells(line.lower())[:: -1 if self.has_tag_first else 1]:
            case [word, tag]:
                return word in _WORD_NAMES and tag in _TAG_NAMES
        return False


Layout = WordSlashTag | TwoColumns


def layout_of(opening: str) -> Layout | None:
    """That of tagged text which opens so, if it is any."""
    lines = [line for line in opening.split("\n") if line.strip()]
    delimiters = (delimiter for delimiter in _DELIMITERS if sum(delimiter in line for line in lines) > len(lines) / 2)
    layouts: list[Layout] = [
        *map(WordSlashTag, _JOINERS),
        *(TwoColumns(each).in_order_of(lines[0]) for each in delimiters),
    ]
    return next((layout for layout in layouts if layout.fits(lines)), None)


def read_tagged(file: TextFile, layout: Layout, bad: BadRecords) -> Iterator[Sentence]:
    """A sentence that is skipped as bad comes without words."""
    forms, tags = set[str](), set[str]()
    for block in layout.blocks(enumerate(file.lines(), 1)):
        words: list[_Word] = []
        try:
            for number, line in block:
                if fault := file.fault(line):
                    raise FormatError(file.source, *fault, number)
                words += layout.words(file.source, number, line)
        except FormatError as error:
            bad.report(file.source, error.line or 0, Fault(error.cause, error.cure))
            words = []
        if len(words) > _LONGEST_LIKELY_SENTENCE:
            notice = "%s, line %d: this sentence has %s words. Are the breaks between sentences missing?"
            log.warning(notice, file.source, words[0].line, f"{len(words):,}")
        sentence = Sentence.of([word.form for word in words], upos=[word.tag or BLANK for word in words])
        sentence.source, sentence.lines = file.source, [word.line for word in words]
        if len(tags) < _ENOUGH_KINDS:
            forms.update(sentence.words)
            tags.update(sentence["upos"])
        yield sentence
    if len(tags) > 2 * len(forms):
        _doubt_the_order(file.source, layout)


def _doubt_the_order(source: str, layout: Layout) -> None:
    """Letters with their sounds are such data too. Columns can have a header that says so, and slashes cannot."""
    if isinstance(layout, WordSlashTag):
        log.warning("%s has far more different tags than words. Each word must come before its tag.", source)
    elif not layout.has_header:
        cure = "Give it a header: the cells `tag` and `word` if the tags come first, or else `word` and `tag`."
        raise FormatError(source, "its second column has far more different values than tags usually do", cure)
