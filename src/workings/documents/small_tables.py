"""Small files of rows, such as word pairs with ratings, as people save them: with any separator and maybe a header."""

import csv
import tomllib
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from workings.core.errors import FormatError
from workings.core.files import PathLike
from workings.core.progress import log
from workings.documents.lines import BadRecords, check_encoding, each_line, read_lines
from workings.documents.sources import find_sources
from workings.explain.values import quote

_MOST_LINES_ABOVE, _SAMPLE_LINES = 5, 2000


class Row(NamedTuple):
    source: str
    line: int
    cells: list[str]


def each_file(name: PathLike, encoding: str) -> Iterator[tuple[str, Iterator[str]]]:
    """The name and the lines of each source."""
    check_encoding(encoding)
    for source in find_sources(name):
        with source.open() as (stream, _):
            yield source.name, each_line(read_lines(stream, source.name, encoding, BadRecords(skip=False)))


def numbered_lines(name: PathLike, encoding: str) -> list[tuple[str, int, str]]:
    """The source, number and text of each line that holds more than separators."""
    files = each_file(name, encoding)
    return [
        (source, number, line)
        for source, lines in files
        for number, line in enumerate(lines, 1)
        if line.strip(' \t;,"')
    ]


def read_toml(path: PathLike) -> dict[str, Any]:
    return next(parse_toml("\n".join(lines), source) for source, lines in each_file(path, "utf-8"))


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """A decimal comes as it was written, so that it can be read as an exact fraction."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise FormatError(source, f"it is not TOML: {error}", 'Texts and fractions go in quotes: "3/7".') from None


def read_rows(
    name: PathLike, encoding: str, fits: Callable[[list[str]], bool], cure: str, *, last_apart: bool = False
) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows. The separator is the one with which most rows fit.

    Spaces part all cells of a file without another separator, or with `last_apart` only the last from the rest.
    """

    def split(line: str, separator: str) -> list[str]:
        if separator == " ":
            return line.strip().rsplit(None, 1 if last_apart else -1)
        try:
            cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=separator != "\t"))
        except csv.Error:  # a stray quotation mark is text
            cells = line.split(separator)
        while cells and not cells[-1].strip():
            cells.pop()
        return [cell.strip(" \t\xa0") for cell in cells]

    lines = numbered_lines(name, encoding)
    separator = max("\t;,| ", key=lambda mark: sum(fits(split(line, mark)) for *_, line in lines[:_SAMPLE_LINES]))
    above: list[Row] = []
    rows: list[Row] = []
    for source, number, line in lines:
        row = Row(source, number, split(line, separator))
        if fits(row.cells):
            rows.append(row)
        elif line.startswith(("#", ":")) or (above and row.cells == above[-1].cells):
            continue
        elif rows or len(above) == _MOST_LINES_ABOVE:
            source, number, line = (source, number, line) if rows else lines[0]
            raise FormatError(source, f"{quote(line)} is not such a row", cure, number)
        else:
            above.append(row)
    if not rows:
        raise FormatError(name, "it holds no row that can be read", cure)
    if above:
        log.info(
            "%s: the rows start at line %d, and what is above is taken as a heading.", rows[0].source, rows[0].line
        )
    return above[-1].cells if above else [], rows
