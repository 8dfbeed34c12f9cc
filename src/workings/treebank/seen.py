"""Which sentences a model learned from. It cannot judge their annotation, as it has learned their errors too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workings.algorithms.features import codes
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.documents.treebank import Sentence


@dataclass(frozen=True)
class Seen:
    """A checksum of the words of each, so that a sentence is known again after its annotation was corrected."""

    checksums: Array

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Seen":
        return cls(np.unique(_checksums(sentences)))

    def share_of(self, sentences: Sequence[Sentence]) -> float:
        """That of their words."""
        return float(np.average(np.isin(_checksums(sentences), self.checksums), weights=list(map(len, sentences))))

    def pack(self) -> Stored:
        return Stored({}, {"checksums": self.checksums})

    @classmethod
    def unpack(cls, stored: Stored) -> "Seen":
        return cls(stored.array("checksums", np.uint32, [None]))


def _checksums(sentences: Sequence[Sentence]) -> Array:
    return codes([" ".join(sentence.words) for sentence in sentences])
