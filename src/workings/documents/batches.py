"""Documents together with the rest of their records, for commands that pass the records on.

Each format has its own kind of batch, beside its reader.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

from workings.documents.chunk import Chunk, in_chunks
from workings.documents.lines import TextStyle
from workings.documents.records import SourceRecord
from workings.documents.wrapping import Wrapping
from workings.documents.written import Written

Item = TypeVar("Item")


@dataclass(frozen=True)
class Batch:
    """Plain text, which has no other fields. `unread` has the skipped records as they were written, by place.

    `written` is for a model that finds sentences itself, and only where documents were made of several lines.
    """

    format: ClassVar[str] = "text"
    texts: Chunk
    style: TextStyle = field(default=TextStyle(), kw_only=True)
    unread: Mapping[int, str] = field(default_factory=dict, kw_only=True)
    written: Sequence[Written] = field(default=(), kw_only=True)

    def records(self) -> list[dict[str, Any]]:
        """The fields of each document. One that could not be read has none."""
        return [{"text": text} for text in self.texts.texts()]

    def text_fields(self) -> Sequence[str]:
        """The names of the fields that the texts were taken from."""
        return ["text"]

    def unwrapped(self) -> Chunk:
        """The texts as a trainer would see them."""
        return self.texts


@dataclass(frozen=True)
class WrappedBatch(Batch):
    """Paragraphs or files of hard-wrapped text, as they were written."""

    wrapping: Wrapping

    def unwrapped(self) -> Chunk:
        return Chunk.of(["\n".join(self.wrapping.undo(text.split("\n"))).encode() for text in self.texts.texts()])


def source_records(batch: Batch, first: int, file: str | None, line: int | None) -> list[SourceRecord]:
    """Its documents, numbered from `first`. `line` is that of the first if each is a line, and None without a file."""
    texts = batch.texts.texts()
    if batch.format != "text":
        records = enumerate(zip(texts, batch.records(), strict=True), first)
        return [SourceRecord.of(number, text, fields) for number, (text, fields) in records]
    if line is None:
        return [SourceRecord(number, text) for number, text in enumerate(texts, first)]
    written = batch.written or [Written(number, text) for number, text in enumerate(texts, line)]
    named = {"file": file} if file else {}
    return [SourceRecord(number, own.text, {**named, "line": own.line}) for number, own in enumerate(written, first)]


def in_batches(items: Iterable[Item], text_of: Callable[[Item], bytes]) -> Iterator[tuple[Chunk, Sequence[Item]]]:
    """The items' texts in chunks, each with its items. Where there are none, there is still one empty chunk."""
    taken: list[Item] = []

    def texts() -> Iterator[bytes]:
        for item in items:
            taken.append(item)
            yield text_of(item)

    is_empty = True
    for chunk in in_chunks(texts()):
        yield chunk, taken.copy()
        taken.clear()
        is_empty = False
    if is_empty:
        yield Chunk.of([]), []


def free_name(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of name_2, name_3, … that is not taken."""
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
