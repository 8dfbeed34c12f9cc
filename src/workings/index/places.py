"""From entries to their positions in the whole index, in the order of the corpus."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.index.contents import Contents

_SCANNED_SHARE = 1 / 6  # of a shard: for more places than this, reading its stream costs less than sorting them
_MOST_SLICES = 2000


def places_of_run(contents: Contents, ids: list[int]) -> Array:
    """Where these entries follow each other."""
    return contents.positions(np.array(ids, np.int32)).astype(np.int64, copy=False)


def places_of_entries(contents: Contents, entries: Array) -> Array:
    """Where any of these distinct entries stands."""
    places = [np.zeros(0, np.int64)]
    phrases = Ragged(entries.astype(np.int32), np.arange(len(entries) + 1))
    for shard in contents.shards:
        firsts, ends = shard.ranges(phrases)
        if (ends - firsts).sum() > _SCANNED_SHARE * len(shard.suffixes):
            found = np.flatnonzero(np.isin(contents.vocabulary.entry_of, entries)[shard.stream[:-1]])
        else:
            found = _joined(shard.suffixes, firsts, ends)
            found.sort()
        places.append(np.add(found, shard.start, dtype=np.int64))
    return places[1] if len(places) == 2 else np.concatenate(places)


def _joined(values: Array, firsts: Array, ends: Array) -> Array:
    if len(firsts) <= _MOST_SLICES:
        slices = (values[first:end] for first, end in zip(firsts.tolist(), ends.tolist(), strict=True))
        return np.concatenate([values[:0], *slices])
    lengths = ends - firsts
    return values[np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())]
