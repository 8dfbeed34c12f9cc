"""CSV and TSV as people save them: any separator, a title above the header, empty rows, stray quotes in TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from workings.core.progress import log
from workings.documents.batches import TableBatch
from workings.documents.chunk import MAX_DOCUMENT_BYTES, Chunk, in_chunks
from workings.documents.fields import find_field, find_prose, no_text_field
from workings.documents.lines import BadRecords

csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))

_SEPARATORS = ",\t;|"
_SAMPLE_LINES = 1000
_MOST_ROWS_ABOVE_HEADER = 20
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"[^"]*+(?:""[^"]*+)*+(?:"(?![^\t\n])|\Z)')


class _Header(NamedTuple):
    fit: float
    separator: str
    line: int
    names: list[str]
    text_column: int


def read_delimited(
    lines: Iterator[str], source: str, usual_separator: str, text_field: str | None, bad: BadRecords
) -> Iterator[TableBatch]:
    sample = list(islice(lines, _SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        return
    header = _find_header(sample, source, usual_separator, text_field)
    if any(line.strip(_SEPARATORS + ' "') for line in sample[: max(header.line - 1, 0)]):
        log.info("%s: line %d is the header, and what is above it is left out.", source, header.line)
    rows: list[list[str]] = []

    def texts() -> Iterator[bytes]:
        for text, row in _checked(_rows(chain(sample[header.line :], lines), header.separator), header, source, bad):
            rows.append(row)
            yield text.encode()

    is_empty = True
    for chunk in in_chunks(texts()):
        yield TableBatch(chunk, header.names, rows.copy(), header.separator, header.text_column)
        rows.clear()
        is_empty = False
    if is_empty:
        yield TableBatch(Chunk.of([]), header.names, [], header.separator, header.text_column)


def _checked(
    rows: Iterable[tuple[int, list[str] | csv.Error]], header: _Header, source: str, bad: BadRecords
) -> Iterator[tuple[str, list[str]]]:
    """The text and cells of each row."""
    for line, row in rows:
        if isinstance(row, csv.Error):
            cure = 'Close the quotation marks, and double those inside a quoted cell ("").'
            bad.report(source, header.line + line, f"a quoted cell is malformed ({row})", cure)
            yield "", []
        elif _is_blank(row) or (row == header.names and len(row) > 1):
            continue
        elif len(row) <= header.text_column or not _is_blank(row[len(header.names) :]):
            cause = f"the row has {len(row)} cells, and the header {len(header.names)}"
            bad.report(source, header.line + line, cause, f"Put quotes round a cell that holds {header.separator!r}.")
            yield "", row
        else:
            yield row[header.text_column], row


def _find_header(sample: list[str], source: str, usual_separator: str, text_field: str | None) -> _Header:
    """The row and separator that name the text column and that the rows below fit best."""
    headers, guess, guessed = [], (1, [""]), None
    for separator in dict.fromkeys(usual_separator + _SEPARATORS):
        rows = [(line, row) for line, row in _rows(sample, separator) if isinstance(row, list) and not _is_blank(row)]
        for index, (line, names) in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER]):
            below = [row for _, row in rows[index + 1 :]]
            fit = (sum(len(row) == len(names) for row in below) + 1) / (len(below) + 1)
            # Below full rows like itself, a row that holds a word such as "content" is data too.
            is_close = index > 1 and line - rows[index - 1][0] == 1 + "".join(rows[index - 1][1]).count("\n")
            is_data = (
                is_close
                and not text_field
                and all(_width(row) == _width(names) > 1 for _, row in rows[index - 2 : index])
            )
            if not is_data and (column := find_field(names, text_field)) is not None:
                last_line = line + sum(name.count("\n") for name in names)
                headers.append(_Header(fit, separator, last_line, names, column))
                if _width(names) > 1 or all(_width(row) == 1 for row in below[:3]):
                    break
            elif fit > 0.5 and _width(names) > _width(guess[1]):
                guess, guessed = (line, names), _by_content(separator, line, names, below, text_field)
    if not headers and guessed:
        log.info("%s: taking the column %r as the text.", source, guessed.names[guessed.text_column])
        return guessed
    if not headers:
        raise no_text_field(source, guess[1], text_field, guess[0])
    best = max(headers, key=lambda header: (_width(header.names) > 1, header.fit))
    if not text_field and _width(best.names) > 2 and best.names[best.text_column].strip().lower() != "text":
        log.info("%s: taking the column %r as the text.", source, best.names[best.text_column])
    return best


def _by_content(
    separator: str, line: int, first: list[str], below: list[list[str]], wanted: str | None
) -> _Header | None:
    """For a table that names no text column. If its first row reads like the others, the columns get numbers."""
    columns = list(zip_longest(*below, fillvalue=""))[: len(first)]
    place, numbers = find_prose(columns), [str(number) for number in range(1, len(first) + 1)]
    is_repeated = any(name.strip() and name in cells for name, cells in zip(first, columns, strict=False))
    has_header = not is_repeated and (place is None or len(first[place].split()) < 4)
    if wanted is not None:
        place = numbers.index(wanted) if wanted in numbers else None
    if place is None:
        return None
    return _Header(1, separator, line, first, place) if has_header else _Header(1, separator, line - 1, numbers, place)


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each row, or what is wrong with it, and the line on which it starts."""
    lines, skipped = iter(lines), 0
    options: dict[str, Any] = {"skipinitialspace": True}
    if separator == "\t":  # TSV comes with and without quoting; the first quotation marks show which
        ahead = []
        for line in lines:
            if '"' in line:
                ahead = [line, *islice(lines, _SAMPLE_LINES)]
                break
            skipped += 1
            yield skipped, line.split("\t")
        text = "\n".join(ahead) + ("" if len(ahead) > _SAMPLE_LINES else '\n"')
        # Where every line is a whole row already, a quotation mark that opens one cell does not run on to the next.
        tabs = {line.count("\t") for line in ahead if line.strip()}
        runs_on = len(tabs) == 1 and tabs != {0} and any("\n" in cell for cell in _QUOTED_CELL.findall(text))
        is_quoted = not runs_on and '"' not in _QUOTED_CELL.sub("", text)
        lines, options = chain(ahead, lines), {"quoting": csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE}
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, strict=True, **options)
    with suppress(StopIteration):
        while True:
            start = skipped + reader.line_num + 1
            try:
                yield start, next(reader)
            except csv.Error as error:
                yield start, error


def _width(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_blank(row: list[str]) -> bool:
    return not any(cell.strip() for cell in row)
