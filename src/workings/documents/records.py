"""The record that a text came from, so that answers can be joined back to it."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from workings.documents.fields import flattened, plain_name
from workings.documents.values import cell_text, is_missing

ID_NAMES = ("id", "_id", "doc_id", "docid", "document_id", "uid", "uuid", "guid")


@dataclass(frozen=True)
class SourceRecord:
    """A document as the user has it.

    Attributes
    ----------
    number
        Its place among the documents, from 1.
    text
        As it was written, line ends and all. Offsets count its characters.
    fields
        Those of its record, with the one that holds the text. Plain text has the `line` where it starts, and among
        several files its `file`.
    """

    number: int
    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, number: int, text: str, fields: Mapping[str, Any]) -> "SourceRecord":
        """Make one from what a reader gave.

        Parameters
        ----------
        number, fields
            As for the class.
        text
            With plain newlines, where its field may have others.
        """
        if "\n" in text:
            values = [value for value in flattened(fields).values() if isinstance(value, str)]
            alike = (value for value in values if value.replace("\r\n", "\n").replace("\r", "\n") == text)
            text = text if text in values else next(alike, text)
        return cls(number, text, fields)

    @property
    def id(self) -> Any:
        """Its field `id`, `_id`, `doc_id`, `uid` or the like; and without one, its number."""
        return self.number if (own := self._own_id()) is None else own

    def _own_id(self) -> Any:
        values = {plain_name(name): value for name, value in self.fields.items()}
        return next((values[name] for name in ID_NAMES if not is_missing(values.get(name))), None)

    @cached_property
    def _other_fields(self) -> dict[str, Any]:
        """Without the text, and with each nested field under its path."""
        fields = flattened(self.fields).items()
        return {name: value for name, value in fields if not (isinstance(value, str) and value == self.text)}

    @cached_property
    def _comments(self) -> list[str]:
        """Its fields for CoNLL-U, under the prefix that the treebank GUM gives them."""
        comments = []
        for name, value in self._other_fields.items():
            if not is_missing(value) and (text := cell_text(value)):
                key = "_".join(name.replace("=", " ").split())
                comments.append(f"# meta::{comment_text(key)} = {comment_text(text)}")
        return comments


def comment_text(text: str) -> str:
    """What a line of CoNLL-U cannot hold as it is becomes a string of JSON."""
    is_plain = text.isprintable() and text == text.strip() and unicodedata.is_normalized("NFC", text)
    return text if is_plain and not text.startswith('"') else json.dumps(text)
