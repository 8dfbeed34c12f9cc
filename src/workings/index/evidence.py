"""An index as the source of the lines under a working's numbers."""

import os
from pathlib import PurePath
from typing import Self, TypeAlias

import numpy as np

from workings.core.arguments import require_type
from workings.core.arrays import Array
from workings.core.files import PathLike
from workings.core.model import Card, Model
from workings.core.registry import load_as
from workings.core.sizes import counted, format_size
from workings.explain.steps import Excerpt, Note, Occurrences, Step
from workings.index.lines import where
from workings.index.model import Index
from workings.index.resplitting import split_as
from workings.tokenizer.lexicon import BOUNDARY, Units

EvidenceSource: TypeAlias = Index | PathLike

LINES_SHOWN = 3
_CHARACTERS_BESIDE, _LONGEST_MATCH = 60, 2000
_TOKENS_BESIDE = 4 * (_CHARACTERS_BESIDE + 1)  # enough to reach past those characters, even at a byte each


class Witness:
    """An index, held against the card of the model that it gives evidence for."""

    def __init__(self, source: EvidenceSource, card: Card) -> None:
        require_type((Model, str, os.PathLike), evidence=source)
        self.name = PurePath(source).name if isinstance(source, str | os.PathLike) else ""
        self.index = load_as(Index, source, "" if self.name else "the evidence")
        self.contents, self._card = self.index.contents, card

    @property
    def title(self) -> str:
        """To open a sentence with."""
        return f"The index {self.name}" if self.name else "The index"

    @property
    def is_same_text(self) -> bool:
        """Whether it holds just the text that the model was trained on."""
        own = self._card.data.get("fingerprint")
        return own is not None and own == self.index.card.data.get("fingerprint")

    def notes(self) -> list[Step]:
        """They name an index that may not hold the model's text."""
        if self.is_same_text:
            return []
        if "fingerprint" not in self._card.data:
            cause = "The model does not record the text that it was made from, so the lines may not be from that text."
            return [Note(f"{cause} {self.title} holds {_described(self.index.card)}.")]
        return [
            Note(
                f"{self.title} is of other text than the model's, so its counts can differ. It holds "
                f"{_described(self.index.card)}. The model was trained on {_described(self._card)}."
            )
        ]

    def split_as(self, units: Units) -> Self:
        """The same text, cut where a model cuts it. The model may still fold several entries into one."""
        witness = type(self)(split_as(self.index, units, self.name or "the index"), self._card)
        witness.name = self.name
        return witness

    def occurrences(
        self, caption: str, positions: Array, length: int, backs: str = "", is_exact: bool = False
    ) -> Occurrences:
        """For a phrase of so many tokens, which starts at each of the positions."""
        lines = [self.excerpt(position, length) for position in spread(positions).tolist()]
        return Occurrences(caption, len(positions), lines, backs, is_exact)

    def excerpt(self, position: int, length: int, label: str = "", *, beside: int | None = None) -> Excerpt:
        """So many tokens within their line. `beside` is the position of a token next to them, which is marked too."""
        left, match, right, origin = self.contents.passage(position, length, _TOKENS_BESIDE)
        left, right = left.rpartition("\n")[2], right.partition("\n")[0]
        left = left if len(left) <= _CHARACTERS_BESIDE else f"…{left[-_CHARACTERS_BESIDE:]}"
        right = right if len(right) <= _CHARACTERS_BESIDE else f"{right[:_CHARACTERS_BESIDE]}…"
        match = match if len(match) <= _LONGEST_MATCH else f"{match[:_LONGEST_MATCH]}…"
        marked = []
        if beside is not None and self.contents.entries_at(np.array(beside)) != BOUNDARY:
            token = self.contents.passage(beside, 1, 0).match
            is_before = beside < position
            start = left.rfind(token) if is_before else right.find(token)
            if token and start >= 0:
                start += 0 if is_before else len(left) + len(match)
                marked.append((start, start + len(token)))
        return Excerpt(left, match, right, where(origin), label, marked)


def spread(positions: Array, most: int = LINES_SHOWN) -> Array:
    """A few at even steps from the first to the last, so that they do not all come from one document."""
    return positions[np.linspace(0, len(positions) - 1, min(most, len(positions))).round().astype(np.int64)]


def _described(card: Card) -> str:
    data = card.data
    sizes = [counted(data["documents"], "document")] if isinstance(data.get("documents"), int) else []
    sizes += [format_size(data["bytes"])] if isinstance(data.get("bytes"), int) else []
    return f"{', '.join(sizes) or 'text'}, with the fingerprint {data.get('fingerprint')}"
