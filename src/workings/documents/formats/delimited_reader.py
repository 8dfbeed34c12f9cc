"""CSV and TSV as people save them: any separator, a title above the header, empty rows, stray quotes in TSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import chain, islice

from workings.documents.bad_records import Fault
from workings.documents.batches import in_batches
from workings.documents.chunk import Chunk
from workings.documents.formats.dialects import (
    SAMPLE_LINES,
    SEPARATORS,
    Dialect,
    Row,
    RowReader,
    usual_width,
)
from workings.documents.formats.headers import Layout, filled, find_layout, named_header
from workings.documents.formats.tables import TableBatch, confirm_layout, is_record, text_in
from workings.documents.lines import TextFile
from workings.documents.request import Request

_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}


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


def read_delimited(file: TextFile, named_format: str, request: Request) -> Iterator[DelimitedBatch]:
    lines = file.lines_as_written()
    sample = list(islice(lines, SAMPLE_LINES))
    while sample and not any(line.strip('\r\n\t ;,"') for line in sample[-SAMPLE_LINES:]):
        if not (more := list(islice(lines, SAMPLE_LINES))):
            break
        sample += more
    usual = "," if named_format == "csv" else "\t"
    dialect = _find_dialect(sample, usual, request.text_field)
    rows = _sample_rows(sample, dialect)
    if not rows:
        _report_any_fault(sample, dialect, request)
        return
    if dialect.separator != usual and dialect.separator in "".join(sample):
        request.say(f"its cells are parted by {_SEPARATOR_NAMES[dialect.separator]}")
    layout = find_layout(rows, request)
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
            if fault := file.fault(row.written) or row.fault or _misfit(row, layout, dialect):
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


def opens_tsv(opening: str, *, needs_header: bool) -> bool:
    """Whether a text is a table of cells parted by tabs. If it `needs_header`, one that names the text's column."""
    if "\t" not in opening:
        return False
    lines = [f"{line}\n" for line in opening.split("\n", SAMPLE_LINES)[:-1]]
    rows = _sample_rows(lines, Dialect("\t"))
    if (place := named_header(rows, None)) is not None:
        return filled(rows[place]) > 1 and _share_of_width(rows[place + 1 :], len(rows[place].cells)) > 0.5
    has_columns = 2 * sum(filled(row) > 1 for row in rows) > len(rows) > 1
    return not needs_header and has_columns and _share_of_width(rows, usual_width(row.cells for row in rows)) > 0.7


def _find_dialect(sample: list[str], usual: str, text_field: str | None) -> Dialect:
    """The one in which a header names the text's column, or else the one in which the rows are most alike."""

    def fit(dialect: Dialect) -> tuple[_Evidence, float, bool, bool]:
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
        share = _share_of_width([*below, *(row for row in all_rows if row.fault)], width)
        return evidence, share, width == 1 and dialect.separator == usual, dialect.is_padded == has_spaces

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


def _misfit(row: Row, layout: Layout, dialect: Dialect) -> Fault | None:
    width = len(layout.names)
    if len(row.cells) == width or (len(row.cells) > layout.text_column and not "".join(row.cells[width:]).strip()):
        return None
    cause = f"the row has {len(row.cells)} cells, and {'the header' if layout.header else 'the others have'} {width}"
    if len(row.cells) < width:
        return Fault(cause, "Complete the row, or put quotes round a cell that holds a line break.")
    return Fault(cause, f"Put quotes round a cell that holds {dialect.separator!r}.")
