"""What the writers of all formats share."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import IO, Any

from workings.core.errors import UsageError
from workings.core.progress import log
from workings.documents.batches import Batch, free_name
from workings.documents.lines import TextStyle

# By the name of a field of ours, its value for each document of a batch.
Added = Mapping[str, Sequence[Any]]

_mentioned = ContextVar[set[tuple[str, str]] | None]("mentioned", default=None)


@contextmanager
def mentioning_names_once() -> Iterator[None]:
    """For a job with several outputs, each of which renames the same fields."""
    token = _mentioned.set(set())
    try:
        yield
    finally:
        _mentioned.reset(token)


def _mention_renaming(name: str, new_name: str) -> None:
    mentioned = _mentioned.get()
    if mentioned is None or (name, new_name) not in mentioned:
        log.warning("The input has a field %s already, so ours is called %s.", name, new_name)
    if mentioned is not None:
        mentioned.add((name, new_name))


@dataclass(frozen=True)
class Output:
    """A stream has no `file`."""

    put: Callable[[bytes], object]
    file: IO[bytes] | None


class Writer(ABC):
    def __init__(self, output: Output) -> None:
        self._output = output
        self._names: dict[str, str] = {}

    @abstractmethod
    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        """Write the records at these places in the batch, with our fields."""

    def finish(self) -> None:  # noqa: B027 (most formats have no ending)
        """Called after the last batch, if all went well."""

    def close(self) -> None:  # noqa: B027
        """Called last, whatever happened."""

    def _named(self, added: Added, taken: Container[str]) -> Added:
        """A field of ours never takes a name of the user's. It keeps its first name wherever that is free."""
        for name in added:
            if name not in self._names:
                self._names[name] = free_name(name, taken)
                if self._names[name] != name:
                    _mention_renaming(name, self._names[name])
        return {free_name(self._names[name], taken): values for name, values in added.items()}


class TextOutput:
    """Encodes text as the input was. A stream is always UTF-8, as it may go to a terminal or to our next command."""

    def __init__(self, output: Output, style: TextStyle) -> None:
        if output.file is None and style.encoding != "utf-8":
            style = replace(style, encoding="utf-8", has_byte_order_mark=False)
        self.style, self._put = style, output.put
        # The bytes of a skipped record go back as they came, where the encoding has room for single bytes.
        errors = "replace" if style.encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        self._encoder = codecs.getincrementalencoder(style.encoding)(errors)
        if style.has_byte_order_mark:
            self.write("\ufeff")

    def write(self, text: str) -> None:
        try:
            self._put(self._encoder.encode(text))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            cause = f"the output is in {self.style.encoding}, as the input is, and that has no {character!r}"
            raise UsageError(cause, "Name the output .xlsx or .jsonl, or save the input as UTF-8.") from None


def encodable(text: str) -> str:
    """A value from JSON or from Python can hold half of a surrogate pair, which is written as its escape."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def cannot_hold(format: str, reason: object) -> UsageError:
    cure = "Name the output .jsonl, which can hold any records, or name a folder, to get a file for each input."
    return UsageError(f"the records do not fit in one {format} file: {reason}", cure)
