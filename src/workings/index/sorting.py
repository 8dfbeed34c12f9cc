"""Cutting the stream into shards, and sorting the suffixes of each."""

from functools import partial
from itertools import pairwise

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.cluster import Cluster
from workings.core.jobs import Workers, thread_count
from workings.core.kernel import kernel
from workings.core.memory import cap
from workings.core.progress import progress
from workings.core.spill import scratch
from workings.index.algorithms.induced_sorting import suffix_array
from workings.index.contents import Contents
from workings.index.sources import Sources
from workings.index.spelling import number_dtype
from workings.index.vocabulary import Vocabulary

SHARD_POSITIONS = 1 << 25
_BYTES_TO_SORT_A_POSITION = 16


def sort_shards(
    vocabulary: Vocabulary, stream: Array, sources: Sources, threads: int | None, cluster: Cluster | None
) -> Contents:
    edges, alphabet = _edges(sources.starts), len(vocabulary.counts)
    entry_of = vocabulary.entry_of.astype(number_dtype(alphabet))
    suffixes = scratch(len(stream) - 1, np.uint32)
    buckets = scratch((len(edges) - 1) * (alphabet + 1), np.uint32).reshape(-1, alphabet + 1)

    def entries_of(shard: int) -> Array:
        """The shard's text as entries. Its buckets are filled on the way."""
        spellings = stream[edges[shard] : edges[shard + 1] + 1]
        text, sizes = scratch(len(spellings), entry_of.dtype), np.zeros(alphabet, np.int64)
        _look_up_entries(spellings, entry_of, text, sizes)
        buckets[shard] = offsets_of(sizes)
        return text

    def sort(shard: int) -> int:
        suffixes[edges[shard] : edges[shard + 1]] = _suffixes(entries_of(shard), alphabet)
        return edges[shard + 1] - edges[shard]

    shards = range(len(buckets))
    if cluster:
        done = cluster.stream("Sorting", partial(_suffixes, alphabet=alphabet), map(entries_of, shards), len(shards))
        for own, (start, end) in zip(done, pairwise(edges), strict=True):
            suffixes[start:end] = own
    else:
        with Workers(_side_by_side(edges, threads)) as workers, progress("Sorting", len(suffixes)) as advance:
            for size in workers.map(sort, shards):
                advance(size)
    return Contents(vocabulary, sources, stream, suffixes, edges, buckets)


def _suffixes(text: Array, alphabet: int) -> Array:
    """Without the closing BOUNDARY, which sorts first, and belongs to the next shard."""
    return suffix_array(text, alphabet)[1:].view(np.uint32)


def _edges(starts: Array) -> Array:
    """The shards are of about one size, and each ends with the BOUNDARY that closes a document."""
    last = int(starts[-1]) - 1
    evenly = np.linspace(0, last, -(-last // SHARD_POSITIONS) + 1).astype(starts.dtype)
    return np.unique(starts[np.searchsorted(starts, evenly + 1)]).astype(np.int64) - 1


def _side_by_side(edges: Array, threads: int | None) -> int:
    """How many shards to sort at once. Half of the memory is for that."""
    affordable = cap() // 2 // (_BYTES_TO_SORT_A_POSITION * int(np.diff(edges).max()))
    return max(min(thread_count(threads), affordable), 1)


@kernel
def _look_up_entries(spellings: Array, entry_of: Array, text: Array, sizes: Array) -> None:
    """Also count the entries, but for the closing BOUNDARY."""
    for i in range(len(spellings)):
        text[i] = entry_of[spellings[i]]
        sizes[text[i]] += 1
    sizes[text[-1]] -= 1
