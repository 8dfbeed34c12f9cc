"""Labelled data of every kind as tables: the texts, and the other fields of their records, column by column."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from workings.core.errors import FormatError, UsageError
from workings.documents.batches import Batch
from workings.documents.chunk import as_bytes, as_text
from workings.documents.fields import TextField, flattened
from workings.documents.formats.json_reader import JsonBatch
from workings.documents.formats.tables import TableBatch
from workings.documents.frames import (
    frame_keys,
    frame_records,
    frame_text_fields,
    is_frame,
    plain_texts,
    record_text,
    record_text_fields,
)
from workings.documents.label_cells import Cell
from workings.documents.label_columns import Marks, ones_by_row
from workings.documents.labels import Label, Untyped, label_of
from workings.documents.values import is_missing

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+) ?")
_NO_LABELS = "Give a table with a column of labels, lines with __label__NAME, a folder for each class, or --class."


@dataclass
class Table:
    """Each column has a value for every text, which is None in a gap. Those that hold the text are left out."""

    source: str
    texts: list[str]
    columns: dict[str, list[Any]]
    text_fields: Sequence[str] = ()
    lines: Sequence[int] = ()  # where each record starts, in a format that has lines
    is_untyped: bool = False  # as the cells of CSV are, and those of a workbook that hold text
    keys: Mapping[str, Any] = field(default_factory=dict)  # a frame's columns need not be named by strings
    index: Sequence[Any] = ()  # a frame's
    has_only_labels: bool = False  # so that no field needs to be found
    known_cells: list[Cell] | None = None  # the labels of each row, where they came as a matrix
    _marks: dict[str, Marks] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return max(map(len, self.columns.values()), default=len(self.known_cells or self.texts))

    def line(self, row: int) -> int | None:
        return self.lines[row] if self.lines else None

    def cells(self, name: str) -> list[Any]:
        values = self.columns[name]
        return [Untyped(value) if type(value) is str else value for value in values] if self.is_untyped else values

    def marks(self, name: str) -> Marks:
        if name not in self._marks:
            self._marks[name] = Marks(self.columns[name], self.texts)
        return self._marks[name]

    def label_named(self, name: str) -> Label:
        """The label that a column of 0 and 1 stands for."""
        label = label_of(Untyped(name) if self.is_untyped else self.keys.get(name, name))
        return name if label is None else label


def of_batches(batches: Sequence[Batch], source: str) -> Table:
    texts = [text for batch in batches for text in batch.texts.texts()]
    if all(batch.format == "text" for batch in batches):
        return _of_fasttext(texts, source)
    names = batches[0].text_fields()
    columns = _columns([record for batch in batches for record in batch.records()], names)
    lines = [row.line for batch in batches if isinstance(batch, TableBatch) for row in batch.rows]
    lines += [item.line for batch in batches if isinstance(batch, JsonBatch) for item in batch.items]
    if isinstance(batches[0], TableBatch) and (tops := batches[0].merged_texts()):
        by_line = dict(zip(lines, texts, strict=True))
        texts = [text or by_line.get(tops.get(line, line), "") for line, text in by_line.items()]
    return Table(source, texts, columns, names, lines, is_untyped=isinstance(batches[0], TableBatch))


def of_sample(batches: Sequence[Batch], source: str, size: int) -> Table:
    """The first so many records."""
    texts = [text for batch in batches for text in batch.texts.texts()][:size]
    names = batches[0].text_fields()
    columns = _columns([record for batch in batches for record in batch.records()][:size], names)
    return Table(source, texts, columns, names, is_untyped=isinstance(batches[0], TableBatch))


def _of_fasttext(lines: Sequence[str], source: str) -> Table:
    found = [FASTTEXT_LABEL.findall(line) for line in lines]
    if not any(found):
        raise FormatError(source, "it has no labels", _NO_LABELS)
    texts = [FASTTEXT_LABEL.sub("", line).strip() for line in lines]
    cells = [labels if len(labels) > 1 else "".join(labels) for labels in found]
    return Table(source, texts, {"label": cells}, lines=range(1, len(lines) + 1), has_only_labels=True)


def of_frame(frame: Any, text_field: TextField | None) -> Table:
    names = frame_text_fields(frame, text_field)
    texts = checked_texts(plain_texts(frame, text_field))
    columns = _columns(frame_records(frame), names)
    return Table("the table", texts, columns, names, keys=frame_keys(frame), index=_index(frame))


def of_records(records: Sequence[Mapping[str, Any]], text_field: TextField | None) -> Table:
    names = record_text_fields(records, text_field)
    texts = checked_texts(plain_texts([record_text(record, names) for record in records]))
    return Table("the records given", texts, _columns(records, names), names)


def of_labels(labels: Any) -> Table:
    """What is given beside the texts: a label or a list for each, a matrix of 0 and 1, or a table. It has no texts."""
    if not (isinstance(labels, Iterable) or is_frame(labels) or hasattr(labels, "__getitem__")):
        raise UsageError(f"the labels cannot be {labels!r}", "Give a list, with a label for each text.")
    keys = frame_keys(labels) if is_frame(labels) else {}
    if (ones := ones_by_row(labels)) is not None:
        names = list(map(label_of, getattr(labels, "column_names", labels.columns))) if keys else []
        cells: list[Any] = [[names[column] for column in row] for row in ones] if names else ones
        return Table("the labels given", [], {}, has_only_labels=True, known_cells=cells)
    if hasattr(labels, "toarray"):
        labels = labels.toarray()
    values = frame_records(labels) if keys else _python_values(labels)
    is_table = bool(values) and all(isinstance(value, Mapping) for value in values)
    columns = _columns(values, ()) if is_table else {"label": values}
    return Table("the labels given", [], columns, keys=keys, index=_index(labels), has_only_labels=True)


def checked_texts(texts: Iterable[Any]) -> list[str]:
    return [text if type(text) is str else as_text(as_bytes(text)) for text in texts]


def _python_values(values: Any) -> list[Any]:
    if hasattr(values, "to_pylist"):
        return values.to_pylist()
    return values.tolist() if getattr(values, "ndim", 1) > 1 else list(values)


def _index(frame: Any) -> list[Any]:
    index = getattr(frame, "index", None)
    return index.tolist() if index is not None and hasattr(index, "tolist") else []


def _columns(records: Sequence[Mapping[str, Any]], text_fields: Sequence[str]) -> dict[str, list[Any]]:
    """Records need not agree on the case of a name. The columns of a table may differ in nothing else."""
    columns: dict[str, list[Any]] = {}
    for row, record in enumerate(records):
        for name, value in flattened(record).items():
            if name not in columns:
                columns[name] = [None] * len(records)
            columns[name][row] = value if type(value) is str or not is_missing(value) else None
    spellings: dict[str, str] = {}
    named: dict[str, list[Any]] = {}
    texts = {name.casefold() for name in text_fields}
    for name, values in zip(map(str, columns), columns.values(), strict=True):
        earlier = named.get(first := spellings.setdefault(name.casefold(), name))
        if earlier and all(a is None or b is None for a, b in zip(earlier, values, strict=True)):
            named[first] = [b if a is None else a for a, b in zip(earlier, values, strict=True)]
        elif name.casefold() not in texts:
            named[name] = values
    return named
