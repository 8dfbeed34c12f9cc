"""The id and the label of each record, for a reader that must do without them where there are none."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workings.core.errors import WorkingsError
from workings.core.progress import muted
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk
from workings.documents.fields import LABEL_NAMES, SAMPLE_RECORDS, flattened, plain_name, values_in
from workings.documents.label_cells import items_of
from workings.documents.label_columns import Marks, without_parent
from workings.documents.label_fields import label_fields
from workings.documents.label_tables import FASTTEXT_LABEL, Table, of_sample
from workings.documents.labels import label_of
from workings.documents.lines import TextFile
from workings.documents.records import ID_NAMES
from workings.documents.request import Request

_SNIFFED_BYTES = 1 << 16


@dataclass(frozen=True)
class Naming:
    """Which fields of a file's records hold the id and the labels."""

    id_fields: Sequence[str]
    label_fields: Sequence[str]
    has_marks: bool  # each of the label fields says whether the label of its name applies

    @classmethod
    def of(cls, opening: Sequence[Batch], source: str, label_field: str | None) -> "Naming":
        """From the file's first records, as many whatever the size of a batch."""
        table = of_sample(opening, source, SAMPLE_RECORDS)
        names = {plain_name(name): name for name in table.columns}
        ids = [names[name] for name in (*ID_NAMES, "url") if name in names]
        labels = label_fields(table, label_field, None) if label_field else _likely_labels(table)
        return cls(ids[:1], labels, len(labels) > 1 and all(table.marks(name).is_column_of_marks for name in labels))

    def id_of(self, record: Mapping[str, Any]) -> str:
        return _listed(values_in(record, self.id_fields))

    def label_of(self, record: Mapping[str, Any]) -> str:
        if not self.has_marks:
            return _listed(values_in(record, self.label_fields))
        marks = Marks(list(map(flattened(record).get, self.label_fields))).values
        return _listed([name for name, mark in zip(without_parent(self.label_fields), marks, strict=True) if mark])


def _likely_labels(table: Table) -> list[str]:
    """Those that a classifier would take, but for a last resort that differs from record to record."""
    try:
        with muted():
            names = label_fields(table, None, None)
    except WorkingsError:
        return []
    if len(names) != 1 or plain_name(names[0]).rpartition(".")[2] in LABEL_NAMES:
        return names
    values = Counter(str(item) for value in table.columns[names[0]] for item in items_of(value) or [value])
    is_label = 1 < len(values) <= max(values.total() / 2, 2) and plain_name(names[0]) not in ID_NAMES
    return names if is_label else []


def _listed(values: Sequence[Any]) -> str:
    items: list[Any] = []
    for value in values:
        items += [value] if (own := items_of(value)) is None else own
    return ", ".join(str(label) for label in map(label_of, items) if label is not None)


@dataclass(frozen=True)
class FasttextBatch(Batch):
    """Lines without their `__label__` words."""

    labels: Sequence[str]


def read_if_fasttext(file: TextFile, request: Request) -> Iterator[FasttextBatch] | None:
    """Most of its first lines must open or close with a label: other text may speak of fastText."""
    lines = [line.split() for line in file.opening(_SNIFFED_BYTES).split("\n", 100)[:100] if line.strip()]
    labelled = sum(words[0].startswith("__label__") or words[-1].startswith("__label__") for words in lines)
    if request.text_field or 2 * labelled <= len(lines):
        return None
    request.say("its __label__ words are taken as labels (--input-format text reads it as it stands)")
    return (_without_labels(chunk.texts()) for chunk, _ in file.chunks(request.bad))


def _without_labels(lines: Sequence[str]) -> FasttextBatch:
    texts = Chunk.of([FASTTEXT_LABEL.sub("", line).strip().encode() for line in lines])
    return FasttextBatch(texts, [", ".join(FASTTEXT_LABEL.findall(line)) for line in lines])
