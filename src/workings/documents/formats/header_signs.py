"""Whether a row is a header, judged by how its cells compare with those below them.

Each cell gives a sign. Clear signs are counted, and faint ones only where there are no clear ones. A tie is unclear.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

from workings.documents.fields import LABEL_NAMES, TEXT_NAMES, is_figure
from workings.documents.formats.dialects import Row, shape_of

_ROWS_COMPARED, _COLUMNS_COMPARED = 300, 50
_USUAL_NAMES = frozenset(
    (*TEXT_NAMES, *LABEL_NAMES, "id", "name", "date", "title", "subject", "abstract", "summary", "description")
) | {"comment", "feedback", "complaint", "question", "answer", "response", "note", "tweet", "post", "ticket", "query"}
_MISSING = frozenset(("", "-", "?", "na", "n/a", "nan", "null", "none", "unknown"))
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_SENTENCE_ENDS = tuple(".!?…。！？")


class Role(Enum):
    HEADER = auto()
    RECORD = auto()
    UNCLEAR = auto()


class _Sign(Enum):
    NAME = auto()
    VALUE = auto()
    FAINT_NAME = auto()
    FAINT_VALUE = auto()
    NONE = auto()


def role_of(row: Row, below: Sequence[Row], ignored: int | None = None) -> Role:
    """The cell in the column `ignored` has no say."""
    cells = [cell.strip() for cell in row.cells]
    others = [other.cells for other in below[:_ROWS_COMPARED] if other.cells != row.cells]
    if _is_header_of_a_frame(cells, others):
        return Role.HEADER
    places = [place for place, cell in enumerate(cells) if cell.casefold() not in _MISSING and place != ignored]
    are_single_words = not any(" " in cell for cell in cells)
    signs: Counter[_Sign] = Counter()
    for place in places[:_COLUMNS_COMPARED]:
        column = [other[place].strip() for other in others if place < len(other)]
        signs[_sign(cells[place], [cell for cell in column if cell.casefold() not in _MISSING], are_single_words)] += 1
    names, values = signs[_Sign.NAME], signs[_Sign.VALUE]
    if not (names or values):
        names, values = signs[_Sign.FAINT_NAME], signs[_Sign.FAINT_VALUE]
    if names == values:
        return Role.UNCLEAR
    return Role.HEADER if names > values else Role.RECORD


def is_usual_name(cell: str) -> bool:
    name = cell.strip('" ').casefold()
    return name in _USUAL_NAMES or name.removesuffix("s") in _USUAL_NAMES


def _is_header_of_a_frame(cells: list[str], below: Sequence[list[str]]) -> bool:
    """pandas and R leave the index without a name, and pandas numbers the columns that have none."""
    has_index = cells[:1] == [""]
    names = cells[1:] if has_index else cells
    if len(cells) > 1 and names == [str(number) for number in range(len(names))]:
        return True
    index = [row[0] for row in below[:3]]
    counts_up = index in (["0", "1", "2"][: len(index)], ["1", "2", "3"][: len(index)])
    return has_index and bool(index) and counts_up and not any(map(_is_sentence, names))


def _sign(cell: str, column: Sequence[str], is_among_single_words: bool) -> _Sign:
    counts = Counter(other.casefold() for other in column)
    if cell.casefold() in counts:
        return _Sign.VALUE
    figures = [other for other in column if is_figure(other)]
    if 10 * len(figures) > 9 * len(column):
        if not any(map(str.isdigit, cell)):
            return _Sign.NAME
        return _Sign.VALUE if _NUMBER.fullmatch(cell) or shape_of(cell) in map(shape_of, figures) else _Sign.NONE
    if is_usual_name(cell):
        return _Sign.NAME
    if _is_sentence(cell):
        return _sign_of_sentence(cell, column)
    if _NUMBER.fullmatch(cell):
        return _Sign.FAINT_VALUE
    # In a column of a few labels, the share of those seen once is the chance of a new one (Good, 1953).
    seen_once = sum(count == 1 for count in counts.values())
    if len(column) >= 4 and 10 * seen_once < len(column):
        differs_in_case = all(other[0].isupper() != cell[0].isupper() for other in column)
        return _Sign.FAINT_NAME if differs_in_case or is_among_single_words else _Sign.NONE
    return _Sign.NONE


def _sign_of_sentence(cell: str, column: Sequence[str]) -> _Sign:
    """A survey's columns are named by its questions."""
    sentences = sum(map(_is_sentence, column))
    if not sentences and len(set(column)) < len(column):
        return _Sign.NAME
    if cell.endswith(("?", ":")):
        return _Sign.NONE if 4 * sum(other.endswith("?") for other in column) < len(column) else _Sign.FAINT_VALUE
    return _Sign.VALUE if 2 * sentences > len(column) else _Sign.FAINT_VALUE


def _is_sentence(cell: str) -> bool:
    return len(cell.split(maxsplit=4)) >= 4 or cell.endswith(_SENTENCE_ENDS)
