"""Decoding ids as users give them: in lists or arrays, one row or many, and not always valid."""

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from workings.core.errors import UsageError
from workings.tokenizer.decoding import Decoder, Template, unused_ids
from workings.tokenizer.description import Description


class Detokenizer:
    def __init__(self, description: Description, template: Template) -> None:
        self._decoder, self._template = Decoder.of(description), template
        self._vocab_size, self._unused = len(description.spellings), unused_ids(description)

    def decode(self, ids: Any) -> Any:
        """A text, or one for each row."""
        if type(ids) is not list:
            ids = _listed(ids)
        if list(map(type, ids)).count(int) < len(ids):
            if _is_row(ids[0]):
                return list(map(self.decode, ids))
            for id in ids:
                require_id(id, self._vocab_size)
            ids = list(map(int, ids))
        try:
            return self._decoder.decode(self._template.remove(ids))
        except (IndexError, TypeError):
            for id in ids:
                if not 0 <= id < self._vocab_size or id in self._unused:
                    raise not_an_id(id, self._vocab_size) from None
            raise


def require_id(id: object, vocab_size: int) -> None:
    if not isinstance(id, int | np.integer) or isinstance(id, bool) or not 0 <= int(id) < vocab_size:
        raise not_an_id(id, vocab_size)


def not_an_id(id: object, vocab_size: int) -> UsageError:
    cure = f"This tokeniser's are whole numbers from 0 to {vocab_size - 1}."
    return UsageError(f"{reprlib.repr(id.item() if isinstance(id, np.generic) else id)} is not a token id", cure)


def _listed(ids: Any) -> list[Any]:
    items = ids.tolist() if hasattr(ids, "tolist") else ids
    if not _is_row(items):
        raise UsageError(f"{reprlib.repr(items)} is not a list of token ids", "Give a list, as `encode` returns.")
    return list(items)


def _is_row(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
