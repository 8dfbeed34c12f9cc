"""Where each document of an index came from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.stored import Stored
from workings.documents.chunk import as_text


class Origin(NamedTuple):
    """Where a text stands.

    Attributes
    ----------
    file
        Its name, or None for texts that came from Python.
    line
        From 1: the line of the file, the row of a sheet or of Parquet, or the place in a list.
    id, label
        Those of its record, or None. Several labels are parted by commas.
    """

    file: str | None
    line: int
    id: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Sources:
    """A document has the positions from its first token through its last BOUNDARY. One without a token has none."""

    starts: Array  # each document's first position, and then the length of the stream
    files: list[str | None]
    file_starts: Array  # each file's first document, and then the number of documents
    lines: Array  # by document
    ids: Ragged  # by document, or without rows if none has one
    labels: list[str]
    label_of: Array  # by document, with -1 for none; or empty if none has one
    break_positions: Array  # the first position of each further line of the file that a plain document runs over
    break_lines: Array

    @property
    def size(self) -> int:
        return len(self.lines)

    def documents_of(self, positions: Array) -> Array:
        """A BOUNDARY belongs to the document that it closes, and the very first to the one that it opens."""
        return np.searchsorted(self.starts, np.maximum(positions, 1).astype(self.starts.dtype), "right") - 1

    def span(self, document: int) -> tuple[int, int]:
        return int(self.starts[document]), int(self.starts[document + 1])

    def origin(self, document: int) -> Origin:
        file = self.files[np.searchsorted(self.file_starts, document, "right") - 1]
        id = as_text(self.ids.row(document).tobytes()) if self.ids.size else ""
        label = self.label_of[document] if len(self.label_of) else -1
        return Origin(file, int(self.lines[document]), id or None, self.labels[label] if label >= 0 else None)

    def origin_at(self, position: int) -> Origin:
        """That of its document, but with the line on which this position stands."""
        document = int(self.documents_of(np.array(position)))
        last = np.searchsorted(self.break_positions, self.break_positions.dtype.type(position), "right") - 1
        if last >= 0 and self.break_positions[last] >= self.starts[document]:
            return self.origin(document)._replace(line=int(self.break_lines[last]))
        return self.origin(document)

    def pack(self) -> Stored:
        names = ("starts", "file_starts", "lines", "label_of", "break_positions", "break_lines")
        arrays = {name: getattr(self, name) for name in names}
        stored = Stored({}, arrays | {"id_text": self.ids.values, "id_offsets": self.ids.offsets})
        return stored.add_rows("files", self.files).add_rows("labels", self.labels)

    @classmethod
    def unpack(cls, stored: Stored, positions: int) -> "Sources":
        lines = stored.array("lines", np.unsignedinteger, [None])
        position_type = position_dtype(positions).type
        starts = stored.array("starts", position_type, [len(lines) + 1])
        stored.require(starts[0] == 1 and starts[-1] == positions, "starts", "does not span the text")
        stored.require(not stored.scans or (starts[:-1] <= starts[1:]).all(), "starts", "runs backwards")
        files = stored.rows("files", str | None)
        file_starts = stored.offsets("file_starts", rows=len(files), end=len(lines))
        ids = stored.text("id_text", "id_offsets")
        stored.require(ids.size in (0, len(lines)), "id_offsets")
        labels = stored.rows("labels", str)
        label_of = stored.indices("label_of", np.int32, [len(lines) if labels else 0], below=len(labels), lowest=-1)
        break_positions = stored.array("break_positions", position_type, [None])
        break_lines = stored.array("break_lines", np.unsignedinteger, [len(break_positions)])
        return cls(starts, files, file_starts, lines, ids, labels, label_of, break_positions, break_lines)


def position_dtype(positions: int) -> np.dtype[np.signedinteger]:
    return np.dtype(np.int32 if positions < 1 << 31 else np.int64)
