"""Counting one phrase or many, given as text or as a tokeniser's ids."""

from array import array
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import ArgumentError, UsageError
from workings.index.contents import Contents
from workings.index.finding import Matcher
from workings.tokenizer.lexicon import UNKNOWN
from workings.words.splitting import Words


def count(contents: Contents, matcher: Matcher, phrases: Any, ignore_case: bool) -> int | list[int]:
    if isinstance(phrases, str):
        return int(matcher.count([phrases], ignore_case=ignore_case)[0])
    if isinstance(phrases, bytes) or not isinstance(phrases, Iterable):
        raise _not_phrases()
    if isinstance(phrases, np.ndarray) and phrases.ndim == 2:
        rows = Ragged(phrases.ravel(), phrases.shape[1] * np.arange(len(phrases) + 1))
        return _count_ids(contents, rows, ignore_case).tolist()
    items = list(phrases)
    if all(isinstance(item, str) for item in items):
        return matcher.count(items, ignore_case=ignore_case).tolist()
    if isinstance(items[0], Integral):
        return int(_count_ids(contents, _rows([items]), ignore_case)[0])
    return _count_ids(contents, _rows(items), ignore_case).tolist()


def _rows(lists: list[Any]) -> Ragged:
    ids: list[int] = []
    try:
        for row in lists:
            ids.extend(row)
        values = array("q", ids)  # twice as quick as NumPy, which looks for the type first
    except (TypeError, OverflowError):
        raise _not_phrases() from None
    return Ragged(np.frombuffer(values, np.int64), offsets_of(np.fromiter(map(len, lists), np.int64, len(lists))))


def _count_ids(contents: Contents, tokens: Ragged, ignore_case: bool) -> Array:
    lexicon, ids = contents.vocabulary.lexicon, tokens.values
    if ids.ndim > 1 or (len(ids) and ids.dtype.kind not in "iu"):
        raise _not_phrases()
    if isinstance(lexicon.units, Words):
        raise UsageError("this index is of words, which have no token ids", "Give each phrase as a string.")
    if ignore_case:
        raise UsageError("token ids have no case to ignore", "Give each phrase as a string.")
    if not len(ids):
        return np.zeros(tokens.size, np.int64)
    for extreme in (ids.min(), ids.max()):
        if not 0 <= extreme < lexicon.units.vocab_size:
            raise lexicon.units._not_an_id(int(extreme))
    return contents.count(Ragged(np.maximum(lexicon._id_of_token[ids], UNKNOWN), tokens.offsets))


def _not_phrases() -> ArgumentError:
    return ArgumentError("these are no phrases to count", "Give a string or a list of token ids, or a list of either.")
