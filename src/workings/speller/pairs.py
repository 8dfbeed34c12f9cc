"""Lists of wrong and right words."""

import os
import re

from workings.core.errors import FormatError
from workings.documents.small_tables import read_rows
from workings.documents.sources import Source
from workings.documents.word_lists import Groups, read_groups

_WRONG = re.compile(r"(?i)wrong|incorrect|missp[ae]l|typo|typed|error|mistake|source|input|original|falsch|faux")
_RIGHT = re.compile(r"(?i)right|correct|intended|meant|target|gold|expected|word|truth|richtig")
_MOST_ROWS_ABOVE = 5


def read_errors(source: Groups, encoding: str) -> list[list[str]]:
    """Pairs (wrong, right). A header can name the two columns, among others and in any order."""
    if not isinstance(source, str | os.PathLike) or Source(os.fspath(source)).suffix == ".json":
        return read_groups(source, encoding, 2)
    cure = "Give a wrong and a right word on each line, or a header that has `wrong` and `right`."
    rows = read_rows(source, encoding, lambda cells: len(cells) > 1, cure)[1]
    columns, width = [0, 1], 2
    for place, (_, _, cells) in enumerate(rows[:_MOST_ROWS_ABOVE]):
        wrong, right = ([c for c, cell in enumerate(cells) if name.match(cell)] for name in (_WRONG, _RIGHT))
        if wrong and right:
            rows, columns, width = rows[place + 1 :], [wrong[0], right[0]], len(cells)
            break
    if not rows:
        raise FormatError(source, "it has a header and no pairs", cure)
    for name, line, cells in rows:
        if not max(columns) < len(cells) <= width or not all(cells[c] for c in columns):
            raise FormatError(name, "it is not clear which two words are the pair", cure, line)
    pairs = ([cells[column] for column in columns] for *_, cells in rows)
    return [[wrong, right] for wrong, listed in pairs for right in _alternatives(listed)]


def _alternatives(cell: str) -> list[str]:
    """A misspelling can stand for several words, as in `adn->and, an`."""
    words = [word.strip() for word in cell.split(",") if word.strip()]
    return words if words and not any(" " in word for word in words) else [cell]
