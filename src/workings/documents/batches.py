"""Documents together with the rest of their records, for commands that pass the records on."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar

from workings.documents.chunk import Chunk
from workings.documents.treebank import Sentence
from workings.documents.wrapping import Wrapping


@dataclass(frozen=True)
class Batch:
    """Plain text, which has no other fields."""

    format: ClassVar[str] = "text"
    texts: Chunk

    def records(self) -> list[Any]:
        """A dict for each document, or None for one that could not be read."""
        return [{"text": text} for text in self.texts.texts()]

    def unwrapped(self) -> Chunk:
        """The texts as a trainer would see them."""
        return self.texts


@dataclass(frozen=True)
class WrappedBatch(Batch):
    """Paragraphs or files of hard-wrapped text, as they were written."""

    wrapping: Wrapping

    def unwrapped(self) -> Chunk:
        return Chunk.of(["\n".join(self.wrapping.undo(text.split("\n"))).encode() for text in self.texts.texts()])


@dataclass(frozen=True)
class TreebankBatch(Batch):
    sentences: list[Sentence]


@dataclass(frozen=True)
class JsonBatch(Batch):
    """`lines` are as they were written; those of a JSON array have none."""

    format = "jsonl"
    parsed: list[Any]
    lines: list[str] | None

    def records(self) -> list[Any]:
        return [
            {"text": record} if isinstance(record, str) else record if isinstance(record, dict) else None
            for record in self.parsed
        ]

    def line(self, row: int) -> str:
        return self.lines[row] if self.lines else json.dumps(self.parsed[row], ensure_ascii=False)


@dataclass(frozen=True)
class TableBatch(Batch):
    format = "csv"
    names: list[str]
    rows: list[list[str]]
    separator: str
    text_column: int

    def records(self) -> list[Any]:
        names: list[str] = []
        for name in [*self.names, *[""] * (max(map(len, self.rows), default=0) - len(self.names))]:
            names.append(free_name(name, names))
        return [dict(zip(names, row, strict=False)) for row in self.rows]


@dataclass(frozen=True)
class ArrowBatch(Batch):
    format = "parquet"
    table: Any

    def records(self) -> list[Any]:
        return self.table.to_pylist()


def free_name(name: str, taken: Any) -> str:
    """The name itself, or else the first of name_2, name_3, … that is not taken."""
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
