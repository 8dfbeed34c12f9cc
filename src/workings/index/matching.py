"""The longest matches of a sequence of entries, with where they lie in an index."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.index.algorithms.maximal_matches import Matcher
from workings.index.contents import Contents


class Match(NamedTuple):
    """The `length` entries from `start` on are also in the index, from `position` on."""

    start: int
    length: int
    position: int


def longest_matches(contents: Contents, ids: Array, shortest: int = 1) -> list[Match]:
    """The matches of at least `shortest` entries that can be made longer at neither end, the longest first.

    They may overlap. UNKNOWN matches nothing, and a BOUNDARY matches the end of any line.
    """
    found = Matcher(contents.shards).matches(Ragged(np.asarray(ids), offsets_of([len(ids)])), shortest)
    rows = zip(found.starts.tolist(), found.lengths.tolist(), found.positions.tolist(), strict=True)
    return sorted((Match(*row) for row in rows if row[1] >= shortest), key=lambda match: -match.length)
