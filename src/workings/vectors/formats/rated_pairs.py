"""Similarity sets with more columns than two words and a rating: SimLex-999's ten, or one for each rater."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import FormatError
from workings.core.exact import parse_number
from workings.core.progress import log
from workings.documents.fields import spread
from workings.documents.small_tables import LIST_SEPARATORS, Row, cells_of
from workings.explain.values import quote

RatedPair = tuple[str, str, float]

# Of several columns that are named like a rating, one that matches an earlier pattern wins.
_RATING_NAMES = (
    re.compile(r"sim_?lex[-_ ]?(999)?|(human\W*)?(mean|average|avg)([\W_]*(score|rating|similarity))?\W*"),
    re.compile(r"(human |gold )?(score|rating|sim|similarity|relatedness)|human|gold"),
)
_RATER_NAME = re.compile(r"((rater|annotator|judge|subject|sub|participant|worker|rating|score|[ars])[-_ #]*)?\d+")
_NOT_RATED = re.compile(r"|n/?a|nan|null|[-?]", re.IGNORECASE)
_PART_OF_SPEECH = re.compile(r"[A-Za-z]|[A-Z]{2,5}|(?i:noun|verb|adj|adjective|adv|adverb)s?")
_MOST_LINES_ABOVE = 5
_MEAN_ROUNDING = 0.051  # a mean may be given to one decimal
_NAME_THE_RATING = "Add a header that names the rating's column `score`, or the raters' `rater 1`, `rater 2` and so on."
_LIKE_THE_OTHERS = "Give each line two words and their rating, in the columns where the other lines have them."


def is_wide_row(cells: list[str]) -> bool:
    """Whether it has over three cells, with two words side by side and a number after them."""
    first = _first_word(cells)
    return len(cells) > 3 and first is not None and any(map(_is_number, cells[first + 2 :]))


def read_wide_rows(lines: Sequence[tuple[str, int, str]]) -> list[RatedPair]:
    """Each pair with its rating, or with the mean of its raters'. `lines` are as `numbered_lines` gives them."""
    header, rows = _header_and_rows(lines)
    width = max(len(header), *(len(row.cells) for row in rows))
    rows = [row._replace(cells=row.cells + [""] * (width - len(row.cells))) for row in rows]
    numbers = np.array([[_number(cell) for cell in row.cells] for row in rows])
    first = _commonest_first_word(rows)
    if all(row.cells[first + 1] in ("A", "N", "V") for row in rows):
        cause = "it has parts of speech where the second words should be"
        raise FormatError(rows[0].source, cause, "Put each pair's words in two columns side by side.")
    numeric = [column for column in range(first + 2, width) if _holds_numbers(rows, column)]
    columns = _by_name(header, numeric, width) or _by_content(rows, first, numeric, numbers[:, numeric])
    if not columns:
        raise FormatError(rows[0].source, "it does not show which of its columns is the rating", _NAME_THE_RATING)
    if len(columns) > 1:
        log.info("%s: a pair's rating is the mean of %d raters' columns.", rows[0].source, len(columns))
    else:
        log.info("%s: the ratings are taken from column %d.", rows[0].source, columns[0] + 1)
    pairs = []
    for (source, line, cells), ratings in zip(rows, numbers[:, columns], strict=True):
        given = [cells[column] for column in columns if not _NOT_RATED.fullmatch(cells[column])]
        if not (given and all(map(_is_number, given)) and cells[first] and cells[first + 1]):
            cause = f"{quote(' '.join(cells).strip())} lacks a word or a rating that can be read"
            raise FormatError(source, cause, _LIKE_THE_OTHERS, line)
        pairs.append((cells[first], cells[first + 1], float(np.nanmean(ratings))))
    return pairs


def _header_and_rows(lines: Sequence[tuple[str, int, str]]) -> tuple[list[str], list[Row]]:
    separator = _separator(spread([line for *_, line in lines]))
    above: list[Row] = []
    rows: list[Row] = []
    for source, number, line in lines:
        row = Row(source, number, cells_of(line, separator))
        is_comment = line.startswith("# ") or (line.startswith("#") and not is_wide_row(row.cells))
        if rows and (is_comment or (above and row.cells == above[-1].cells)):
            continue
        if rows or (is_wide_row(row.cells) and not is_comment and not _is_header(row.cells)):
            rows.append(row)
        else:
            above.append(row)
    if not rows or sum(not row.cells[0].startswith("#") for row in above if row.cells) > _MOST_LINES_ABOVE:
        source, number, line = lines[0]
        raise FormatError(source, f"{quote(line)} is not such a row", _LIKE_THE_OTHERS, number)
    if above:
        heading = quote(" ".join(cell for row in above for cell in row.cells))
        log.info("%s: the rows start at line %d, and %s is taken as a heading.", rows[0].source, rows[0].line, heading)
    return above[-1].cells if above else [], rows


def _separator(sample: Sequence[str]) -> str:
    """The first that makes half of the lines wide. Commas and spaces come last, as they also stand inside cells."""
    for mark in sorted(LIST_SEPARATORS, key=lambda mark: mark in ", "):
        if 2 * sum(is_wide_row(cells_of(line, mark)) for line in sample) >= len(sample):
            return mark
    return " "


def _is_header(cells: list[str]) -> bool:
    """WordSim-353's looks like a row, as its raters are named 1, 2, 3."""
    first = _first_word(cells) or 0
    rest = cells[first + 2 :]
    raters = list(filter(_is_number, rest))
    if raters != [str(number) for number in range(1, len(raters) + 1)]:
        return False
    has_numbered_words = cells[first].endswith("1") and cells[first + 1].endswith("2")
    return has_numbered_words or any(name.fullmatch(cell.lower()) for name in _RATING_NAMES for cell in rest)


def _by_name(header: list[str], numeric: list[int], width: int) -> list[int]:
    names = {column: header[column].lower() for column in numeric if column < len(header)}
    for pattern in _RATING_NAMES:
        if named := [column for column, name in names.items() if pattern.fullmatch(name)]:
            may_be_cut_at_its_comma = named == [len(header) - 1] == [width - 2]
            return named if len(named) == 1 and not may_be_cut_at_its_comma else []
    raters = [column for column, name in names.items() if _RATER_NAME.fullmatch(name)]
    return raters if len(raters) > 1 else []


def _by_content(rows: list[Row], first: int, numeric: list[int], numbers: Array) -> list[int]:
    """`numbers` has the `numeric` columns. Empty unless they leave no doubt."""
    if not numeric:
        return []
    # Anything but a part of speech after the second word may be more of a phrase that was cut at its spaces.
    between = [cell for row in rows for cell in row.cells[first + 2 : numeric[0]]]
    if not all(map(_PART_OF_SPEECH.fullmatch, between)):
        return []
    is_simlex = numeric == list(range(3, 10)) and np.isin(numbers[:, 5], (0, 1)).all()  # SimAssoc333 is a flag
    if len(numeric) == 1 or is_simlex:
        return numeric[:1]
    if len(numeric) == 2:  # a mean and its deviation, two raters, or a number cut at its decimal comma
        return []
    for place in (0, -1):
        if _sums_up(numbers[:, place], np.delete(numbers, place, axis=1)):
            return [numeric[place]]
    return numeric if _are_raters(numbers) else []


def _sums_up(column: Array, others: Array) -> bool:
    """Whether it is the others' mean. Rare Words leaves outliers out of that, so only its decimals give it away."""
    given = np.ma.masked_invalid(others)
    if np.ma.allclose(column, given.mean(axis=1), atol=_MEAN_ROUNDING):
        return True
    is_within = ((given.min(axis=1) <= column) & (column <= given.max(axis=1))).all()
    return bool(is_within and (column % 1 > 0).any() and not (given % 1).any())


def _are_raters(numbers: Array) -> bool:
    """Raters share a scale, and tend to agree."""
    given = np.ma.masked_invalid(numbers)
    highest = given.max(axis=0)
    centred = given - given.mean(axis=0)
    rest = centred.sum(axis=1, keepdims=True) - centred
    return bool(highest.max() <= 2 * highest.min() and ((centred * rest).sum(axis=0) > 0).all())


def _holds_numbers(rows: list[Row], column: int) -> bool:
    given = [row.cells[column] for row in rows if not _NOT_RATED.fullmatch(row.cells[column])]
    return 2 * sum(map(_is_number, given)) > len(given)


def _commonest_first_word(rows: list[Row]) -> int:
    """A word can be a number too, so a single row does not tell."""
    places = [place for row in rows if (place := _first_word(row.cells)) is not None]
    return int(np.bincount(places).argmax())


def _first_word(cells: list[str]) -> int | None:
    """The place of the pair's first word. The pair's number may stand before it."""
    are_words = [bool(cell) and not _is_number(cell) for cell in cells[:3]]
    return next((place for place, pair in enumerate(pairwise(are_words)) if all(pair)), None)


def _is_number(cell: str) -> bool:
    return parse_number(cell) is not None


def _number(cell: str) -> float:
    number = parse_number(cell)
    return np.nan if number is None else float(number)
