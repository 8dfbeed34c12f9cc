"""Lists of wrong and right words, or sentences."""

import os
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any

from workings.core.errors import FormatError
from workings.documents.frames import is_frame, plain_texts
from workings.documents.small_tables import read_rows
from workings.documents.sources import Source
from workings.documents.word_lists import Groups, read_groups

_WRONG = re.compile(r"(?i)wrong|incorrect|missp[ae]l|typo|typed|error|mistake|source|input|original|falsch|faux")
_RIGHT = re.compile(r"(?i)right|correct|intended|meant|target|gold|expected|word|truth|richtig")
_MOST_ROWS_ABOVE = 5
_WORD, _ALIKE = re.compile(r"[\w'’]+"), 0.5


def read_errors(source: Groups, encoding: str) -> list[list[str]]:
    """Pairs (wrong, right). A header can name the two columns, among others and in any order."""
    if is_frame(source):
        return _pairs_of_frame(source)
    if not isinstance(source, str | os.PathLike) or Source(os.fspath(source)).suffix == ".json":
        return read_groups(source, encoding, 2)
    cure = "Give a wrong and a right word on each line, or a header that has `wrong` and `right`."
    rows = read_rows(source, encoding, lambda cells: len(cells) > 1, cure)[1]
    columns, width = [0, 1], 2
    for place, (_, _, cells) in enumerate(rows[:_MOST_ROWS_ABOVE]):
        if named := _named_columns(cells):
            rows, columns, width = rows[place + 1 :], named, len(cells)
            break
    if not rows:
        raise FormatError(source, "it has a header and no pairs", cure)
    for name, line, cells in rows:
        if not max(columns) < len(cells) <= width or not all(cells[c] for c in columns):
            raise FormatError(name, "it is not clear which two words are the pair", cure, line)
    return _one_for_each_alternative([cells[column] for column in columns] for *_, cells in rows)


def are_sentences(pairs: Sequence[Sequence[str]]) -> bool:
    """A list of words may have a few entries such as `a lot`."""
    return 2 * sum(len(wrong.split()) > 1 for wrong, _ in pairs) > len(pairs)


def misspelled_words(wrong: str, right: str) -> list[tuple[str, str]]:
    """The pair itself; or of two sentences, the words that stand in for each other and are spelled much alike."""
    if len(wrong.split()) == 1 or len(right.split()) == 1:
        return [(wrong, right)]
    typed, meant = _WORD.findall(wrong), _WORD.findall(right)
    pairs: list[tuple[str, str]] = []
    for operation, start, stop, right_start, right_stop in SequenceMatcher(None, typed, meant).get_opcodes():
        if operation == "replace" and stop - start == right_stop - right_start:
            pairs += zip(typed[start:stop], meant[right_start:right_stop], strict=True)
    return [pair for pair in pairs if SequenceMatcher(None, *pair).ratio() >= _ALIKE]


def _named_columns(header: Sequence[str]) -> list[int] | None:
    """The places of the wrong side and the right one."""
    wrong, right = ([place for place, cell in enumerate(header) if name.match(cell)] for name in (_WRONG, _RIGHT))
    return [wrong[0], right[0]] if wrong and right else None


def _pairs_of_frame(frame: Any) -> list[list[str]]:
    cure = "Give two columns of text, the wrong side first, or name them `wrong` and `right`."
    header = list(map(str, getattr(frame, "column_names", frame.columns)))
    columns = _named_columns(header)
    if columns is None and len(header) != 2:
        raise FormatError("the table", "it is not clear which two columns are the pairs", cure)
    pairs = list(zip(*(plain_texts(frame, header[column]) for column in columns or [0, 1]), strict=True))
    if not pairs:
        raise FormatError("the table", "it has no pairs", cure)
    for number, pair in enumerate(pairs, 1):
        if not all(isinstance(side, str) and side.strip() for side in pair):
            raise FormatError("the table", f"row {number} lacks the text of one side", "Fill it in, or drop the row.")
    return _one_for_each_alternative([wrong.strip(), right.strip()] for wrong, right in pairs)


def _one_for_each_alternative(pairs: Iterable[Sequence[str]]) -> list[list[str]]:
    return [
        [wrong, right] for wrong, listed in pairs for right in ([listed] if " " in wrong else _alternatives(listed))
    ]


def _alternatives(cell: str) -> list[str]:
    """A misspelling can stand for several words, as in `adn->and, an`."""
    words = [word.strip() for word in cell.split(",") if word.strip()]
    return words if words and not any(" " in word for word in words) else [cell]
