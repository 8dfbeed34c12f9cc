"""Where a phrase occurs."""

from dataclasses import dataclass, field

import numpy as np

from workings.core.arrays import Array


@dataclass(frozen=True)
class Hits:
    """In the order of the corpus, each hit's first position in the whole index, and its length in tokens.

    A subword token can reach beyond the words that were asked for. So over those, `edges` has a row for each hit: where
    it starts in its first spelling and ends in its last, as places in the bytes of `Vocabulary.written`.
    `varies` says that the hits need not all be the same words.
    """

    positions: Array
    lengths: Array
    edges: Array | None = None
    varies: bool = field(default=False, kw_only=True)

    @classmethod
    def of_length(cls, positions: Array, length: int, *, varies: bool = False) -> "Hits":
        return cls(positions, np.broadcast_to(np.int64(length), positions.shape), varies=varies)

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, rows: Array) -> "Hits":
        edges = None if self.edges is None else self.edges[rows]
        return Hits(self.positions[rows], self.lengths[rows], edges, varies=self.varies)
