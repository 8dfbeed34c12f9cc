"""Where documents stand in their files, and what their records say about them, as arrays."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.documents.chunk import as_bytes

_NO_BREAKS = np.zeros((0, 3), np.int64)


class Places(NamedTuple):
    """Each Ragged has a text for each document, or is None if no document has one."""

    lines: Array
    breaks: Array = _NO_BREAKS  # for each further line of plain text: the document, the offset in it, and the line
    ids: Ragged | None = None
    labels: Ragged | None = None
    annotations: Ragged | None = None  # a line for each word: its lemma, UPOS, XPOS and FEATS, parted by tabs

    @classmethod
    def joined(cls, runs: Sequence["Places"]) -> "Places":
        sizes = [len(run.lines) for run in runs]
        breaks = [run.breaks + np.array([first, 0, 0]) for run, first in zip(runs, offsets_of(sizes), strict=False)]
        return cls(
            np.concatenate([np.zeros(0, np.int64), *(run.lines for run in runs)]),
            np.concatenate([_NO_BREAKS, *breaks]),
            _joined([run.ids for run in runs], sizes),
            _joined([run.labels for run in runs], sizes),
            _joined([run.annotations for run in runs], sizes),
        )

    def take(self, rows: Array) -> "Places":
        """The rows ascend. Only those without breaks may repeat."""
        breaks = self.breaks[np.isin(self.breaks[:, 0], rows)]
        breaks[:, 0] = np.searchsorted(rows, breaks[:, 0])
        texts = (column and column.take_text(rows) for column in (self.ids, self.labels, self.annotations))
        return Places(self.lines[rows], breaks, *texts)

    def select(self, wanted: Array) -> "Places":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))


def column_of(texts: Iterable[str]) -> Ragged | None:
    column = Ragged.of_bytes(list(map(as_bytes, texts)))
    return column if column.offsets[-1] else None


def _joined(columns: Sequence[Ragged | None], sizes: Sequence[int]) -> Ragged | None:
    text = b"".join(column.values[: column.offsets[-1]].data for column in columns if column)
    if not text:
        return None
    lengths = [
        column.lengths if column else np.zeros(size, np.int64) for column, size in zip(columns, sizes, strict=True)
    ]
    return Ragged(padded(text), offsets_of(np.concatenate(lengths)))
