"""How a word divides among its tag's subcategories. A rare word is taken to divide as others of its signature do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from workings.core.arrays import Array
from workings.treebank.attributes import normal, plain, shape
from workings.treebank.spelling import plain_spelling

_RARE, _DOUBT, _SIGNATURE_DOUBT, _SMOOTHING = 10, 2.0, 5.0, 0.1


def signature(word: str) -> str:
    return shape(word)[:3] + plain(word)[-2:] * (len(word) > 3)


@dataclass(frozen=True)
class Lexicon:
    """Entries are the pairs of a word and a tag that the treebank has. A table of counts has a row for each."""

    words: Sequence[str]
    tags: Array
    uses: Array
    symbols: int

    def odds(self, counts: Array) -> Array:
        """P(word | subcategory) / P(word | tag), in a row for each entry, then each signature, then each tag."""
        _, kinds, kind_tags = self._keys
        of_tags = _shares(self._by_tag @ counts, np.where(counts.any(axis=0), 1e-9, 0), 1)
        rare = counts * self._is_rare
        of_rare = _shares(self._by_tag @ rare, of_tags, 1)
        of_kinds = _shares(adding(kinds, len(kind_tags)) @ rare, of_rare[kind_tags], _SIGNATURE_DOUBT)
        shares = np.vstack([_shares(counts, of_kinds[kinds], _DOUBT), of_kinds, of_rare])
        usual = of_tags[np.concatenate([self.tags, kind_tags, np.arange(self.symbols)])]
        return ((1 - _SMOOTHING) * shares / usual.clip(1e-20) + _SMOOTHING).astype(np.float32)

    def row(self, word: str, tag: int) -> int:
        rows, form = self._keys[0], normal(word)
        if (form, tag) not in rows:  # the treebank may have it with or without a ligature or an invisible mark
            form = plain_spelling(form)
        found = rows.get((form, tag), rows.get((form.lower(), tag), rows.get((signature(form), tag, 0))))
        return len(rows) + tag if found is None else found

    @cached_property
    def _keys(self) -> tuple[dict[tuple[Any, ...], int], Array, Array]:
        """The row of each entry and signature; each entry's signature; and each signature's tag."""
        entries, kinds = list(zip(self.words, self.tags.tolist(), strict=True)), dict[tuple[str, int, int], int]()
        numbers = [kinds.setdefault((signature(word), tag, 0), len(kinds)) for word, tag in entries]
        rows: dict[tuple[Any, ...], int] = {key: row for row, key in enumerate([*entries, *kinds])}
        return rows, np.array(numbers), np.array([tag for _, tag, _ in kinds])

    @cached_property
    def _is_rare(self) -> Array:
        return (self.uses <= _RARE)[:, None]

    @cached_property
    def _by_tag(self) -> Any:
        return adding(self.tags, self.symbols)


def adding(groups: Array, count: int) -> Any:
    return sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (count, len(groups)))


def _shares(counts: Array, prior: Array, doubt: float) -> Array:
    mixed = counts + doubt * prior
    return mixed / mixed.sum(axis=1, keepdims=True)
