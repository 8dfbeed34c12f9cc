"""Words, pairs of words and lexicons, from Python or from a file."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence

from workings.core.errors import FormatError
from workings.core.files import PathLike
from workings.documents.small_tables import best_separator, cells_of, numbered_lines, read_rows
from workings.documents.sources import Source

Groups = PathLike | Mapping[str, Iterable[str]] | Iterable[str | Sequence[str]]


def read_groups(source: Groups, encoding: str, size: int | None = None) -> list[list[str]]:
    """Rows of words: a line's, or an item's of a JSON list. JSON's numbers are left out. With a `size`, all have it."""
    items: Iterable[object] = source if not isinstance(source, str | os.PathLike) else _items(source, encoding, size)
    if isinstance(items, Mapping):
        listed = [(word, _words(others)) for word, others in items.items()]
        pairs = [[word, other] for word, others in listed for other in others]
        items = pairs if size == 2 else [[word, *others] for word, others in listed]
    groups = list(map(_words, items))
    if not groups or any(not group or len(group) != (size or len(group)) for group in groups):
        name = source if isinstance(source, str | os.PathLike) else "the words given"
        wanted = "pairs of words" if size == 2 else "words"
        raise FormatError(name, f"it is not a list of {wanted}", "Check that it is the right one.")
    return groups


def _words(item: object) -> list[str]:
    parts = item if isinstance(item, Iterable) and not isinstance(item, str) else [item]
    return [word for word in parts if isinstance(word, str)]


def _items(path: PathLike, encoding: str, size: int | None) -> Iterable[object]:
    if Source(os.fspath(path)).suffix == ".json":
        try:
            items = json.loads("\n".join(line for *_, line in numbered_lines(path, encoding)))
        except (json.JSONDecodeError, RecursionError):
            raise FormatError(path, "it is not JSON", 'Write a list, such as [["she", "he"]].') from None
        return items if isinstance(items, list | dict) else []
    if size:
        return [
            row.cells
            for row in read_rows(path, encoding, lambda cells: len(cells) == size, f"Each line needs {size} words.")[1]
        ]
    lines = [line for *_, line in numbered_lines(path, encoding)]
    separator = best_separator(lines, lambda cells: len(cells) > 1)
    rows = (cells_of(line, separator if separator in line.strip() else " ") for line in lines)
    return [[word for cell in row if (word := cell.strip('"'))] for row in rows]
