"""A column for each label, in which 1, TRUE, yes or x says that the label applies."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from workings.core.errors import FormatError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.label_cells import Cell, items_of
from workings.documents.labels import Label, label_key, label_of

_MARKS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "t", "yes", "y", "x", "×", "✓", "✔", "✔️", "☑", "✅"), True),
    **dict.fromkeys(("false", "f", "no", "n", "-", "–", "☐"), False),
    **dict.fromkeys(("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "ja", "oui", "sí"), True),
    **dict.fromkeys(("falsch", "faux", "falso", "onwaar", "nein", "nee", "non"), False),
    **dict.fromkeys(("na", "n/a", "nan", "null", "<na>"), None),
}
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0*)?(?:e[-+]?0+)?")
_SHARE_OF_STRAYS = 0.02
_SHORTEST_UNLABELLED_END, _CHANCE_OF_A_BLANK_END = 10, 1e-6


class Marks:
    """The cells of a column as True, False, or None for a blank. `strays` has the rows that hold anything else."""

    def __init__(self, values: Sequence[Any], texts: Sequence[str] = ()) -> None:
        self.values: list[bool | None] = []
        self.strays: list[int] = []
        known: dict[Any, Any] = {}
        for row, value in enumerate(values):
            if isinstance(value, str | int | None):
                mark = known[value] if value in known else known.setdefault(value, _mark(value))
            else:
                mark = _mark(value)
            if mark is ... and (not texts or texts[row].strip()):  # a row of totals has no text
                self.strays.append(row)
            self.values.append(None if mark is ... else mark)
        self.ones, self.zeros = self.values.count(True), self.values.count(False)

    @property
    def is_column_of_marks(self) -> bool:
        """A slip of the hand must not make it another kind of column, or its label would be lost without a word."""
        marks = self.ones + self.zeros
        return marks > 2 * len(self.strays) and len(self.strays) <= max(1, _SHARE_OF_STRAYS * marks)

    @property
    def varies(self) -> bool:
        return 0 < self.ones < len(self.values)


def _mark(value: object) -> Any:
    """An ellipsis for what is no mark."""
    if items_of(value) is not None:
        return ...
    if (label := label_of(value)) is None:
        return None
    number = _ZERO_OR_ONE.fullmatch(key := label_key(label))
    return number[1] == "1" if number else _MARKS.get(key, ...)


def matrix_columns(values: Sequence[Any]) -> dict[Label, Marks] | None:
    """For cells that are the rows of a matrix of 0 and 1, such as [0, 1, 0]. Its labels are the columns' numbers."""
    rows = [value for value in values if isinstance(value, list)]
    if not rows or (width := len(rows[0])) < 2 or any(len(row) != width for row in rows):
        return None
    if any(label_of(value) is not None for value in values if not isinstance(value, list)):
        return None
    if not all(not isinstance(item, str | list) and label_of(item) in (0, 1, None) for row in rows for item in row):
        return None
    filled = (value if isinstance(value, list) else [None] * width for value in values)
    return {number: Marks(column) for number, column in enumerate(zip(*filled, strict=True))}


def ones_by_row(matrix: Any) -> list[list[int]] | None:
    """For a matrix or frame of nothing but 0 and 1, the columns that have a 1. A sparse one is never made dense."""
    if len(getattr(matrix, "shape", ())) != 2 or matrix.shape[1] < 2:
        return None
    from scipy import sparse

    if not sparse.issparse(matrix) and (matrix := np.asarray(matrix)).dtype.kind not in "biuf":
        return None
    rows = sparse.csr_array(matrix.astype(np.float32) if matrix.dtype == np.float16 else matrix, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return [rows.indices[a:b].tolist() for a, b in pairwise(rows.indptr)] if (rows.data == 1).all() else None


def read_marks(columns: Mapping[Label, Marks], source: str) -> list[Cell]:
    """A row of blanks is not labelled, unless blanks are how this table writes 0."""
    rows = zip(*(column.values for column in columns.values()), strict=True)
    cells: list[Cell] = [
        None if row.count(None) == len(row) else [label for label, mark in zip(columns, row, strict=True) if mark]
        for row in rows
    ]
    labelled = sum(cell is not None for cell in cells)
    zeros, ones = (sum(getattr(column, kind) for column in columns.values()) for kind in ("zeros", "ones"))
    if 2 * zeros >= labelled * len(columns) - ones > 0 or None not in cells:
        return cells
    end = _end_of_labelling(cells)
    if end < len(cells):
        notice = "%s: its last %s have no mark, and are taken as not labelled yet. A 0 says that no label applies."
        log.warning(notice, source, counted(len(cells) - end, "row"))
    return [cell or [] for cell in cells[:end]] + cells[end:]


def _end_of_labelling(cells: Sequence[Cell]) -> int:
    """People label from the top. They stopped where more blank rows follow than those above would make likely."""
    end = max((row + 1 for row, cell in enumerate(cells) if cell is not None), default=0)
    blank_share, run = (cells[:end].count(None) + 1) / (end + 2), len(cells) - end
    is_chance = run < _SHORTEST_UNLABELLED_END or run * math.log(blank_share) > math.log(_CHANCE_OF_A_BLANK_END)
    return len(cells) if is_chance else end


def stray_mark(source: str, name: str, value: object, line: int | None) -> FormatError:
    cause = f"the column {name!r} says whether a label applies, but has {str(value)[:40]!r}"
    return FormatError(source, cause, "Write 1 or 0 there, or name the labels' columns with --label-field.", line)


def without_parent(names: Iterable[str]) -> list[str]:
    """The fields of one object, `labels.food` and `labels.price`, are the labels food and price."""
    names = list(names)
    parents = {name.rpartition(".")[0] for name in names}
    return [name.rpartition(".")[2] for name in names] if len(parents) == 1 else names
