"""Small files of rows, such as word pairs with ratings, as people save them: with any separator and maybe a header."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from workings.core.errors import FormatError
from workings.core.exact import parse_number
from workings.core.files import PathLike
from workings.core.progress import log
from workings.documents.bad_records import BadRecords
from workings.documents.fields import spread
from workings.documents.formats.dialects import SEPARATORS, Dialect
from workings.documents.lines import TextFile, check_encoding
from workings.documents.sources import find_sources
from workings.explain.values import quote

# Of two that fit as well, the earlier wins. Lists of misspellings are often written with arrows.
LIST_SEPARATORS = ("\t", "-->", "->", "=>", "→", *SEPARATORS[1:], " ")
_MOST_LINES_ABOVE = 5
_FAILED_NUMBER = re.compile(r"(?i)^(|n/?a|nan|null|none|[-+]?inf(inity)?|#.*|[-?])$|(^|\s)[^\w\s(]?\d[^\sa-z]*+$")


class Row(NamedTuple):
    source: str
    line: int
    cells: list[str]


def each_file(name: PathLike, encoding: str) -> Iterator[tuple[str, Iterator[str]]]:
    """The name and the lines of each source."""
    check_encoding(encoding)
    for source in find_sources(name):
        with source.open() as (stream, _):
            yield source.name, TextFile(stream, source.name, encoding).checked_lines(BadRecords(skip=False))


def numbered_lines(name: PathLike, encoding: str) -> list[tuple[str, int, str]]:
    """The source, number and text of each line that holds more than separators."""
    files = each_file(name, encoding)
    return [
        (source, number, line)
        for source, lines in files
        for number, line in enumerate(lines, 1)
        if line.strip(' \t;,"')
    ]


def read_rows(
    name: PathLike, encoding: str, fits: Callable[[list[str]], bool], cure: str, *, last_apart: bool = False
) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows. The separator is the one with which most rows fit.

    Spaces part all cells of a file without another separator, or with `last_apart` only the last from the rest.
    """
    lines = numbered_lines(name, encoding)
    separator = best_separator([line for *_, line in lines], fits, last_apart=last_apart)
    above: list[Row] = []
    rows: list[Row] = []
    for source, number, line in lines:
        row = Row(source, number, cells_of(line, separator, last_apart=last_apart))
        is_comment = line.startswith(("#", ":"))
        if fits(row.cells) and not (is_comment and line[1:2] == " " and separator != "\t" and not last_apart):
            rows.append(row)
        elif is_comment or (above and row.cells == above[-1].cells):
            continue
        elif rows or _is_row_with_another_separator(line, fits):
            raise FormatError(source, f"{quote(line)} is not such a row, or not parted as the others are", cure, number)
        elif len(above) == _MOST_LINES_ABOVE:
            source, number, line = lines[0]
            raise FormatError(source, f"{quote(line)} is not such a row", cure, number)
        else:
            above.append(row)
    if not rows:
        raise FormatError(name, "it holds no row that can be read", cure)
    if above and _is_row_without_its_number(above[-1], rows[0]):
        source, number, cells = above[-1]
        raise FormatError(source, f"{quote(' '.join(cells))} is neither a header nor such a row", cure, number)
    if above:
        heading = quote(" ".join(cell for row in above for cell in row.cells))
        log.info("%s: the rows start at line %d, and %s is taken as a heading.", rows[0].source, rows[0].line, heading)
    return above[-1].cells if above else [], rows


def best_separator(lines: Sequence[str], fits: Callable[[list[str]], bool], *, last_apart: bool = False) -> str:
    sample = spread(lines)
    return max(
        LIST_SEPARATORS, key=lambda mark: sum(fits(cells_of(line, mark, last_apart=last_apart)) for line in sample)
    )


def cells_of(line: str, separator: str, *, last_apart: bool = False) -> list[str]:
    """Without their padding, and without the empty ones at the end."""
    if separator == " ":
        return line.strip().rsplit(None, 1 if last_apart else -1)
    dialect = Dialect(separator, has_quoting=separator in SEPARATORS, is_padded=separator != "\t")
    cells = [cell.strip(" \t\xa0") for cell in dialect.cells(line)]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_row_without_its_number(row: Row, below: Row) -> bool:
    """Where the row below has a number, a header has a name. This has none, or a number that cannot be read."""
    if row.line + 1 != below.line or len(row.cells) < 2:
        return False
    cells = zip_longest(row.cells, below.cells, fillvalue="")
    return any(parse_number(number) is not None and _FAILED_NUMBER.search(cell) for cell, number in cells)


def _is_row_with_another_separator(line: str, fits: Callable[[list[str]], bool]) -> bool:
    """Such a line is data, and must not be dropped as a heading. A title has spaces between its words."""
    rows = (cells_of(line, separator) for separator in LIST_SEPARATORS if separator != " ")
    return ", " not in line and any(fits(cells) and " " not in "".join(cells) for cells in rows)
