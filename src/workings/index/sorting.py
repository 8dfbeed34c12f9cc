"""Cutting the stream into shards, and sorting the suffixes of each."""

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.jobs import Workers
from workings.core.progress import progress
from workings.core.spill import scratch
from workings.index.algorithms.induced_sorting import suffix_array
from workings.index.contents import Contents
from workings.index.sources import Sources
from workings.index.spelling import number_dtype
from workings.index.vocabulary import Vocabulary
from workings.structures.positions import tally

SHARD_POSITIONS = 1 << 25


def sort_shards(vocabulary: Vocabulary, stream: Array, sources: Sources, threads: int | None) -> Contents:
    edges, alphabet = _edges(sources.starts), len(vocabulary.counts)
    entry_of = vocabulary.entry_of.astype(number_dtype(alphabet))
    suffixes = scratch(len(stream) - 1, np.uint32)
    buckets = scratch((len(edges) - 1) * (alphabet + 1), np.uint32).reshape(-1, alphabet + 1)

    def sort(shard: int) -> int:
        start, end = edges[shard : shard + 2]
        text = entry_of[stream[start : end + 1]]
        sizes = np.zeros(alphabet, np.int64)
        tally(text[:-1], sizes)
        buckets[shard] = offsets_of(sizes)
        suffixes[start:end] = suffix_array(text, alphabet)[1:]
        return end - start

    with Workers(threads) as workers, progress("Sorting", len(suffixes)) as advance:
        for done in workers.map(sort, range(len(buckets))):
            advance(done)
    return Contents(vocabulary, sources, stream, suffixes, edges, buckets)


def _edges(starts: Array) -> Array:
    """The shards are of about one size, and each ends with the BOUNDARY that closes a document."""
    last = int(starts[-1]) - 1
    evenly = np.linspace(0, last, -(-last // SHARD_POSITIONS) + 1).astype(starts.dtype)
    return np.unique(starts[np.searchsorted(starts, evenly + 1)]).astype(np.int64) - 1
