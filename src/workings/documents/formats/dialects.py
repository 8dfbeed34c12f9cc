"""Cutting lines into rows of cells, for corpora and for small tables alike."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from workings.documents.bad_records import Fault
from workings.documents.chunk import MAX_DOCUMENT_BYTES

csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))

SEPARATORS = ("\t", ";", ",", "|")  # commas also stand in prose and in numbers, so the others win a tie
SAMPLE_LINES = 1000

_QUOTED_TSV_CELL = re.compile(r'(?<![^\t\r\n])"[^"]*+(?:""[^"]*+)*+(?:"(?![^\t\r\n])|\Z)')
_MALFORMED = Fault(
    "a quoted cell is not closed where it should be",
    'Close the quotation marks, and double those inside a quoted cell ("").',
)


class Row(NamedTuple):
    line: int
    cells: list[str]
    written: str = ""  # all its lines, with their line ends
    fault: Fault | None = None

    @property
    def is_blank(self) -> bool:
        """A lone "" is not: that is how a table of one column writes an empty text."""
        if self.fault or self.cells[0].strip() or "".join(self.cells).strip():
            return False
        return len(self.cells) > 1 or '"' not in self.written


@dataclass(frozen=True)
class Dialect:
    separator: str
    has_quoting: bool = True
    is_padded: bool = False  # whether the spaces after a separator belong to it

    def cells(self, line: str) -> list[str]:
        """Of one line alone. Quotation marks that do not enclose a cell are text."""
        if self.has_quoting and '"' in line:
            try:
                return next(self.parser([line]))
            except csv.Error:
                pass
        return self.split(line)

    def split(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self.separator)
        return [cell.lstrip(" ") for cell in cells] if self.is_padded else cells

    def parser(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.is_padded, strict=True)

    def quoted(self, cell: str) -> str:
        """The cell as it must be written."""
        has_break = self.separator in cell or "\n" in cell or "\r" in cell
        if has_break or (self.has_quoting and '"' in cell) or (self.is_padded and cell.startswith(" ")):
            return '"' + cell.replace('"', '""') + '"'
        return cell


class RowReader:
    """The rows of lines that have their line ends. A malformed row has a fault, and costs no other row.

    `width` is the header's. It shows where the rows go on after a quotation mark that is not closed.
    """

    def __init__(
        self,
        lines: Iterable[str],
        dialect: Dialect,
        width: int | None = None,
        first_line: int = 1,
        *,
        judges_quoting: bool = True,
    ) -> None:
        self._lines, self._ahead = iter(lines), deque[str]()
        self._width, self._line = width, first_line
        self.dialect = dialect
        # Making a parser costs as much as parsing a line, so one serves all the rows that have a single line.
        self._one_line: list[str] = []
        self._one_line_parser = dialect.parser(iter(self._one_line.pop, None))
        # TSV comes with and without quoting, and the lines from its first quotation mark on show which.
        self._quoting_is_known_until = 0 if judges_quoting and dialect.separator == "\t" else float("inf")

    def __iter__(self) -> Iterator[Row]:
        while line := self._take():
            has_quotes = '"' in line
            if has_quotes and self._line > self._quoting_is_known_until:
                self._judge_quoting(line)
            if has_quotes and self.dialect.has_quoting:
                yield self._quoted_row(line)
            else:
                yield Row(self._line, self.dialect.split(line), line)
                self._line += 1

    def _quoted_row(self, first: str) -> Row:
        self._one_line.append(first)
        try:
            return self._row(next(self._one_line_parser), [first])
        except (IndexError, csv.Error):  # the row has more lines, or is malformed
            taken = [first]
        cells = self._parse(taken)
        if cells is not None and not self._has_swallowed_rows(cells, taken):
            return self._row(cells, taken)
        self._ahead.extendleft(reversed(taken[1:]))
        if self.dialect.separator == "\t":
            return self._row(self.dialect.split(first), [first])
        return self._row([], self._lines_of_malformed_row(first) if cells is None else [first], _MALFORMED)

    def _row(self, cells: list[str], lines: list[str], fault: Fault | None = None) -> Row:
        row = Row(self._line, cells, "".join(lines), fault)
        self._line += len(lines)
        return row

    def _parse(self, taken: list[str]) -> list[str] | None:
        """The cells of the row that opens with the one line in `taken`, to which its other lines are added."""

        def lines() -> Iterator[str]:
            yield taken[0]
            # Lines that were given back are not searched to their end again and again.
            while not (self._ahead and len(taken) > 10 * SAMPLE_LINES) and (line := self._take()):
                taken.append(line)
                yield line

        try:
            return next(self.dialect.parser(lines()))
        except csv.Error:
            return None

    def _take(self) -> str:
        return self._ahead.popleft() if self._ahead else next(self._lines, "")

    def _has_swallowed_rows(self, cells: list[str], lines: list[str]) -> bool:
        """Whether a quotation mark that was left open has been closed, by chance, in a later row."""
        rows = list(map(self.dialect.split, lines))
        if len(rows) > 1 and self._width and len(cells) > self._width and all(len(row) == self._width for row in rows):
            return True
        ids = {row[0] for row in rows if len(row) > 1 and '"' not in row[0] and any(map(str.isdigit, row[0][:100]))}
        return len(ids) == len(rows) > 2 and len(set(map(shape_of, ids))) == 1

    def _lines_of_malformed_row(self, first: str) -> list[str]:
        """Its open cell runs on until it is closed, or until a line can be a row by itself."""
        lines, is_open = [first], first.count('"') % 2 == 1
        while is_open and self._width and (line := self._take()):
            is_open = not self._closes_a_cell(line)
            if is_open and self._opens_a_row(line):
                self._ahead.appendleft(line)
                break
            lines.append(line)
        return lines

    def _closes_a_cell(self, line: str) -> bool:
        before, _, after = line.rstrip("\r\n").rpartition('"')
        separator = self.dialect.separator
        opens_one = not before or before.endswith(separator)
        return line.count('"') % 2 == 1 and after[:1] in ("", separator) and not (opens_one and after)

    def _opens_a_row(self, line: str) -> bool:
        opens_a_cell = line.count('"') % 2 == 1 and (line.startswith('"') or f'{self.dialect.separator}"' in line)
        return opens_a_cell or len(self.dialect.cells(line)) == self._width

    def _judge_quoting(self, line: str) -> None:
        self._ahead.extend(islice(self._lines, max(SAMPLE_LINES - len(self._ahead), 0)))
        lines = [line, *islice(self._ahead, SAMPLE_LINES)]
        quoting = _quoting_of_tsv(lines, self._width)
        self.dialect = replace(self.dialect, has_quoting=quoting.is_used)
        self._quoting_is_known_until = float("inf") if quoting.is_certain else self._line + len(lines) - 1


def shape_of(cell: str) -> str:
    """The same for the ids, or the dates, of one column."""
    return re.sub(r"\d+", "0", cell[:100])


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The most common number of cells, and of two that tie the greater."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


class _Quoting(NamedTuple):
    is_used: bool
    is_certain: bool = True


def _quoting_of_tsv(lines: list[str], width: int | None) -> _Quoting:
    reader = RowReader(lines, Dialect("\t"), judges_quoting=False)
    quoted = [row.cells for row in reader if not row.is_blank]
    bare = [line.split("\t") for line in lines if line.strip()]
    width = width or usual_width(quoted)
    misfits_quoted, misfits_bare = (sum(len(cells) != width for cells in rows) for rows in (quoted, bare))
    if misfits_quoted != misfits_bare:
        return _Quoting(misfits_quoted < misfits_bare)

    text = "".join(lines)
    cells = _QUOTED_TSV_CELL.findall(text)
    # A sample may stop inside a cell, but a whole file may not.
    ends_open = bool(cells) and cells[-1].count('"') % 2 == 1 and len(lines) <= SAMPLE_LINES
    if ends_open or '"' in _QUOTED_TSV_CELL.sub("", text):
        return _Quoting(is_used=False)
    if any('""' in cell[1:-1] for cell in cells):
        return _Quoting(is_used=True)
    # Where every line is a whole row already, a quotation mark that opens one cell does not run on to the next.
    runs_on = width > 1 and len(quoted) < len(bare) and not misfits_bare
    return _Quoting(is_used=not runs_on, is_certain=runs_on)
