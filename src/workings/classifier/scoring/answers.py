"""A classifier's answers beside the gold labels, in sparse tables with a row for each text and a column for each label.

One label for a text and several are then the same case, and thousands of labels take little memory.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from workings.core.arrays import Array, offsets_of

_MOST_PROBABILITIES, _FEWEST_IN_A_ROW = 10_000_000, 20
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Answers:
    """`truths` and `chosen` have a 1 for each label of a text, and `losses` has each text's cross-entropy.

    Past ten million `probabilities`, only each text's largest are kept, and curves take the others for 0.
    """

    truths: Any
    chosen: Any
    probabilities: Any
    losses: Array

    @classmethod
    def of(cls, truths: Any, chosen: Array, probabilities: Array, columns: Array, rows_in_all: int) -> "Answers":
        """From what `decide` gives for some of the rows. `columns` has the place in `truths` of each of its labels."""
        is_multi_label = chosen.ndim == 2
        is_chosen = chosen if is_multi_label else chosen[:, None] == np.arange(len(columns))
        is_true = truths[:, columns].toarray() > 0
        if is_multi_label:
            losses = _surprisal(np.where(is_true, probabilities, 1 - probabilities)).sum(axis=1)
        else:
            losses = _surprisal(probabilities.sum(axis=1, where=is_true))
        is_kept = is_chosen | _largest(probabilities, max(_MOST_PROBABILITIES // rows_in_all, _FEWEST_IN_A_ROW))

        def table(is_filled: Array, values: Array) -> Any:
            places = columns[np.nonzero(is_filled)[1]].astype(np.int32)
            return sparse.csr_array((values, places, offsets_of(is_filled.sum(axis=1))), truths.shape)

        ones = np.ones(int(is_chosen.sum()), np.int64)
        return cls(truths, table(is_chosen, ones), table(is_kept, probabilities[is_kept].astype(float)), losses)

    @classmethod
    def joined(cls, parts: Sequence["Answers"], rows: Iterable[Array]) -> "Answers":
        """In the order of the data. `rows` has the places in it of each part's rows."""
        order = np.argsort(np.concatenate(list(rows)))
        return cls(
            sparse.vstack([part.truths for part in parts], "csr")[order],
            sparse.vstack([part.chosen for part in parts], "csr")[order],
            sparse.vstack([part.probabilities for part in parts], "csr")[order],
            np.concatenate([part.losses for part in parts])[order],
        )

    @property
    def size(self) -> int:
        return len(self.losses)

    @cached_property
    def right(self) -> Any:
        return self.truths.multiply(self.chosen).tocsr()

    @cached_property
    def missed(self) -> Any:
        return self.truths - self.right

    @cached_property
    def added(self) -> Any:
        return self.chosen - self.right

    @cached_property
    def is_answered(self) -> Array:
        return self.chosen.sum(axis=1) > 0

    @cached_property
    def is_exact(self) -> Array:
        """Whether a text was given all its labels, and no other."""
        return (self.missed + self.added).sum(axis=1) == 0

    @cached_property
    def given(self) -> tuple[Array, Array, Array]:
        """For each label that was given: its row, its probability, and whether it is right."""
        rows, labels = self.chosen.nonzero()
        return rows, cells(self.probabilities, rows, labels), cells(self.truths, rows, labels) > 0

    def of_label(self, label: int) -> tuple[Array, Array]:
        """Its probability for each text, and whether the text has it."""
        probabilities, truths = self._by_column
        return _column(probabilities, label), _column(truths, label) > 0

    @cached_property
    def _by_column(self) -> tuple[Any, Any]:
        return self.probabilities.tocsc(), self.truths.tocsc()


def label_table(labels: Sequence[Sequence[int]], width: int) -> Any:
    """From the numbers of each text's labels."""
    distinct = [sorted(set(own)) for own in labels]
    columns = np.array([number for own in distinct for number in own], np.int32)
    offsets = offsets_of([len(own) for own in distinct])
    return sparse.csr_array((np.ones(len(columns), np.int64), columns, offsets), (len(labels), width))


def labels_in(table: Any, row: int) -> list[int]:
    return sorted(table.indices[table.indptr[row] : table.indptr[row + 1]].tolist())


def first_labels(table: Any) -> Array:
    """The number of each text's first label, or −1 if it has none."""
    rows, labels = table.nonzero()
    first = np.full(table.shape[0], -1)
    first[rows[::-1]] = labels[::-1]
    return first


def cells(table: Any, rows: Array, columns: Array) -> Array:
    return np.asarray(table[rows, columns]).ravel() if len(rows) else np.zeros(0)


def _column(table: Any, number: int) -> Array:
    own = slice(table.indptr[number], table.indptr[number + 1])
    column = np.zeros(table.shape[0])
    column[table.indices[own]] = table.data[own]
    return column


def _largest(probabilities: Array, most: int) -> Array:
    """A mask of so many in each row."""
    if probabilities.shape[1] <= most:
        return np.ones(probabilities.shape, bool)
    mask = np.zeros(probabilities.shape, bool)
    np.put_along_axis(mask, np.argpartition(probabilities, -most, axis=1)[:, -most:], values=True, axis=1)
    return mask


def _surprisal(probabilities: Array) -> Array:
    return -np.log(probabilities.clip(_LEAST_PROBABILITY), dtype=float)
