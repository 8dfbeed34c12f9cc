"""Parts of the sentences in which a question is put."""

from collections.abc import Iterable
from typing import Any

from workings.explain.steps import Note
from workings.explain.values import quote, show


def listed(items: Iterable[Any], conjunction: str = "and") -> str:
    """As in “N, V and D”."""
    *others, last = map(show, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def in_full(text: str) -> str:
    """In quotation marks, and never shortened, as the answer may hang on any of it."""
    return quote(text, len(text))


def paragraph(*sentences: str) -> Note:
    """Of those that are not empty."""
    return Note(" ".join(filter(None, sentences)))
