"""The size of a corpus, and the laws of Zipf and Heaps fitted to it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.algorithms.wordtable import Spans
from workings.core.arrays import Array, Ragged
from workings.text.chunk import as_text, map_chunks
from workings.text.counting import WordCounts
from workings.text.training import TrainingText
from workings.text.words import Words

_CHECKPOINTS = np.unique(np.geomspace(1, 1e13, 200).astype(np.int64))


class PowerLaw(NamedTuple):
    """y = factor × x ^ exponent"""

    factor: float
    exponent: float

    @classmethod
    def fit(cls, x: Array, y: Array) -> "PowerLaw | None":
        """By least squares on the logarithms. It takes two points."""
        if len(x) < 2:
            return None
        exponent, intercept = np.polyfit(np.log(x), np.log(y), 1)
        return cls(float(np.exp(intercept)), float(exponent))

    def __call__(self, x: Array) -> Array:
        return self.factor * x.astype(float) ** self.exponent


@dataclass(frozen=True)
class Statistics:
    """`counts` falls, and `words` follows it. `growth` has rows (tokens read, types seen so far)."""

    documents: int
    bytes: int
    words: Ragged
    counts: Array
    growth: Array

    @classmethod
    def of(cls, text: TrainingText, words: Words, threads: int | None) -> "Statistics":
        raw, tokens, checkpoints = WordCounts(), 0, []
        for pieces in map_chunks(words.cut, text, threads):
            before, numbers = len(raw.counts), raw.add(pieces.spans)
            for checkpoint in _CHECKPOINTS[(tokens < _CHECKPOINTS) & (tokens + len(numbers) >= _CHECKPOINTS)]:
                checkpoints.append((checkpoint, max(before - 1, numbers[: checkpoint - tokens].max())))
            tokens += len(numbers)
        forms = WordCounts()
        # Both tables number words as they first come, so the highest number so far tells how many there are.
        types = np.maximum.accumulate(forms.add(Spans.of_rows(words.forms(raw.words)), raw.counts)) + 1
        growth = {read: types[newest] for read, newest in checkpoints} | {tokens: len(forms.counts)}
        by_count = np.argsort(-forms.counts, kind="stable")
        return cls(
            text.documents, text.bytes, forms.words.take(by_count), forms.counts[by_count], np.array([*growth.items()])
        )

    @property
    def tokens(self) -> int:
        return int(self.counts.sum())

    @property
    def types(self) -> int:
        return len(self.counts)

    @property
    def ranks(self) -> Array:
        """Ranks spread evenly on a log scale, so that the long tail does not outweigh the rest."""
        return np.unique(np.geomspace(1, max(self.types, 1), 150).astype(np.int64))[: self.types]

    @property
    def zipf(self) -> PowerLaw | None:
        return PowerLaw.fit(self.ranks, self.counts[self.ranks - 1])

    @property
    def heaps(self) -> PowerLaw | None:
        """The first few tokens are nearly all new, and are left out where there are enough others."""
        return PowerLaw.fit(*self.growth[self.growth[:, 0] >= min(1000, self.tokens / 100)].T)

    def most_common(self, count: int) -> list[tuple[str, int]]:
        return [(as_text(self.words.row(i).tobytes()), int(self.counts[i])) for i in range(min(count, self.types))]
