"""CSV and TSV as people save them: any separator, a title above the header, empty rows, stray quotes in TSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from workings.core.errors import FormatError
from workings.documents.bad_records import Fault
from workings.documents.batches import in_batches
from workings.documents.chunk import Chunk
from workings.documents.fields import is_figure
from workings.documents.formats.dialects import (
    SAMPLE_LINES,
    SEPARATORS,
    Dialect,
    Row,
    RowReader,
    usual_width,
)
from workings.documents.formats.header_signs import is_usual_name
from workings.documents.formats.headers import Layout, filled, find_layout, named_header
from workings.documents.formats.tables import TableBatch, confirm_layout, is_record, text_in
from workings.documents.lines import TextFile
from workings.documents.request import Request

_SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}


@dataclass(frozen=True)
class DelimitedBatch(TableBatch):
    """Besides the records it has all else that the file holds, as it was written, so that the file can be copied."""

    dialect: Dialect
    named_format: str  # csv or tsv, whatever the separator turned out to be
    title: str
    before: Mapping[int, str]  # by a record's line, the blank rows above it
    after: str = ""


class _Evidence(IntEnum):
    """That a dialect is the right one, from the weakest up."""

    ONE_COLUMN = 0
    UNEVEN_COLUMNS = 1
    ONE_NAMED_COLUMN = 2
    EVEN_COLUMNS = 3
    NAMED_COLUMNS = 4


class _Fit(NamedTuple):
    """Of a dialect. Fits are compared field by field."""

    evidence: _Evidence
    share_of_whole_rows: float
    is_usual_for_one_column: bool
    pads_as_the_lines_do: bool


def read_delimited(file: TextFile, named_format: str, request: Request) -> Iterator[DelimitedBatch]:
    lines = file.lines_as_written()
    sample = _sample_lines(lines)
    usual = "," if named_format == "csv" else "\t"
    dialect = _find_dialect(sample, usual, request.text_field)
    rows = _sample_rows(sample, dialect)
    if not rows:
        _report_any_fault(sample, dialect, request)
        return
    if dialect.separator != usual:
        request.say(f"its separator is taken to be the {_SEPARATOR_NAMES[dialect.separator]}")
    rows = _with_column_for_row_names(rows)
    layout = find_layout(rows, request)
    if dialect.is_padded and layout.header is None and request.text_field is None and _could_be_prose(rows):
        cause = "it is not clear whether its commas part cells, or stand inside the texts"
        raise FormatError(request.source, cause, "Give --input-format text, or a column's number with --text-field.")
    whole_rows = [row for row in rows if len(row.cells) == len(layout.names) and row.line > layout.heading_end]
    opens_with_figure = (
        0 not in layout.text_columns and bool(whole_rows) and all(is_figure(row.cells[0]) for row in whole_rows)
    )
    title, first_line = "", 1
    if header := layout.header:
        title = "".join(sample[: header.line - 1])
        first_line = header.line + len(header.written.encode(errors="replace").splitlines())
        if fault := file.fault(title + header.written):
            request.report(header.line, fault)

    reader = RowReader(chain(sample[first_line - 1 :], lines), dialect, len(layout.names), first_line)
    before: dict[int, str] = {}
    passed: list[str] = []

    def records() -> Iterator[Row]:
        for row in reader:
            if not is_record(row, layout, request):
                passed.append(row.written)
                continue
            if passed:
                before[row.line] = "".join(passed)
                passed.clear()
            if fault := file.fault(row.written) or row.fault or _misfit(row, layout, dialect, opens_with_figure):
                request.report(row.line, fault)
                row = row._replace(fault=fault)
            yield row

    def batch(texts: Chunk, rows: Sequence[Row], after: str = "") -> DelimitedBatch:
        return DelimitedBatch(
            texts, layout, rows, reader.dialect, named_format, title, before.copy(), after, style=file.style
        )

    for texts, taken in in_batches(records(), partial(text_in, layout=layout)):
        confirm_layout(layout, taken, request)
        yield batch(texts, taken)
        before.clear()
    if passed:
        yield batch(Chunk.of([]), [], "".join(passed))


def _sample_lines(lines: Iterator[str]) -> list[str]:
    """Enough to guess from, however many blank rows come first."""
    sample: list[str] = []
    while more := list(islice(lines, SAMPLE_LINES)):
        sample += more
        if any(line.strip('\r\n\t ;,"') for line in more):
            break
    return sample


def opens_tsv(opening: str, *, needs_header: bool) -> bool:
    """Whether a text is a table of cells parted by tabs. If it `needs_header`, one that names the text's column."""
    if "\t" not in opening:
        return False
    rows = _sample_rows(_opening_lines(opening), Dialect("\t"))
    if (place := named_header(rows, None)) is not None:
        return filled(rows[place]) > 1 and _share_of_width(rows[place + 1 :], len(rows[place].cells)) > 0.5
    has_columns = 2 * sum(filled(row) > 1 for row in rows) > len(rows) > 1
    return not needs_header and has_columns and _share_of_width(rows, usual_width(row.cells for row in rows)) > 0.7


def opens_csv(opening: str) -> bool:
    """Whether a text opens with a header that has a usual name, such as `id`, over rows of its width."""
    first_line = opening.lstrip("\n").partition("\n")[0]
    for dialect in map(Dialect, ",;"):
        names = dialect.split(first_line)
        if len(names) > 1 and any(map(is_usual_name, names)) and not any(name.startswith(" ") for name in names):
            rows = _sample_rows(_opening_lines(opening), dialect)
            return len(rows) > 1 and _share_of_width(rows[1:], len(rows[0].cells)) > 0.8
    return False


def _opening_lines(opening: str) -> list[str]:
    return [f"{line}\n" for line in opening.split("\n", SAMPLE_LINES)[:-1]]


def _find_dialect(sample: list[str], usual: str, text_field: str | None) -> Dialect:
    """The one in which a header names the text's column, or else the one in which the rows are most alike."""

    def fit(dialect: Dialect) -> _Fit:
        all_rows = [row for row in RowReader(sample, dialect) if not row.is_blank]
        rows = [row for row in all_rows if not row.fault]
        place = named_header(rows, text_field)
        width = usual_width(row.cells for row in rows) if place is None else len(rows[place].cells)
        below = rows if place is None else rows[place + 1 :]
        has_spaces = _has_space_after_each_separator(sample, dialect.separator, width)
        if place is not None:
            evidence = _Evidence.NAMED_COLUMNS if filled(rows[place]) > 1 else _Evidence.ONE_NAMED_COLUMN
        elif sum(len(row.cells) > 1 for row in rows) <= 0.7 * len(rows):
            evidence, width = _Evidence.ONE_COLUMN, 1
        else:
            is_even = _share_of_width(rows, width) > 0.9 and not has_spaces
            evidence = _Evidence.EVEN_COLUMNS if is_even else _Evidence.UNEVEN_COLUMNS
        # Malformed rows count against a separator. One column has none, and they are reported as they are.
        malformed = [row for row in all_rows if row.fault and width > 1]
        share = _share_of_width([*below, *malformed], width)
        return _Fit(evidence, share, width == 1 and dialect.separator == usual, dialect.is_padded == has_spaces)

    text = "".join(sample)
    present = [Dialect(mark) for mark in SEPARATORS if mark in text]
    padded = [Dialect(mark, is_padded=True) for mark in SEPARATORS if f"{mark} " in text and mark != "\t"]
    # In a table of one column, the separator is one that the lines do not have.
    absent = [Dialect(mark) for mark in (usual, ";", "\t") if mark not in text]
    return max([*present, *padded, *absent[:1]], key=fit)


def _sample_rows(lines: Iterable[str], dialect: Dialect) -> list[Row]:
    return [row for row in RowReader(lines, dialect) if not row.is_blank and not row.fault]


def _report_any_fault(lines: Iterable[str], dialect: Dialect, request: Request) -> None:
    for row in RowReader(lines, dialect):
        if row.fault:
            request.report(row.line, row.fault)


def _share_of_width(rows: Sequence[Row], width: int) -> float:
    return (sum(len(row.cells) == width for row in rows) + 1) / (len(rows) + 1)


def _has_space_after_each_separator(lines: Iterable[str], separator: str, width: int) -> bool:
    rows = (line.rstrip("\r\n").split(separator) for line in lines)
    cells = [cell for row in rows if len(row) == width for cell in row[1:] if cell[:1] not in ("", '"')]
    return bool(cells) and all(cell.startswith(" ") for cell in cells)


def _could_be_prose(rows: Sequence[Row]) -> bool:
    """Before the first comma of a table there are ids, or labels that recur."""
    firsts = [row.cells[0] for row in rows]
    return 2 * len(set(firsts)) > len(firsts) and not all(map(is_figure, firsts))


def _with_column_for_row_names(rows: list[Row]) -> list[Row]:
    """R numbers the rows of a table, and has no cell for that column in the header."""
    header, *below = rows
    if below and all(len(row.cells) == len(header.cells) + 1 and row.cells[0].isdecimal() for row in below):
        is_quoted = all(row.written.startswith('"') for row in rows)
        return [header._replace(cells=["", *header.cells]), *below] if is_quoted else rows
    return rows


def _misfit(row: Row, layout: Layout, dialect: Dialect, opens_with_figure: bool) -> Fault | None:
    """A row may lack its last cells, or have empty ones to spare, unless that shows that its text was cut in two."""
    width, cells = len(layout.names), row.cells
    if len(cells) == width:
        return None
    if len(cells) < width:
        is_second_half = opens_with_figure and bool(cells[0]) and not is_figure(cells[0])
        fits = len(cells) > min(layout.text_columns) and not is_second_half
    else:
        following = [cells[column + 1] for column in layout.text_columns]
        is_cut = any(cell.startswith(" ") and cell.strip() for cell in following)
        fits = not "".join(cells[width:]).strip() and not is_cut
    if fits:
        return None
    cause = f"the row has {len(row.cells)} cells, and {'the header' if layout.header else 'the others have'} {width}"
    if len(row.cells) < width:
        return Fault(cause, "Complete the row, or put quotes round a cell that holds a line break.")
    return Fault(cause, f"Put quotes round a cell that holds {dialect.separator!r}.")
