"""Dropping rare n-grams. Each history remembers what it lost, so the others' probabilities stay as they were."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from workings.algorithms.wordtable import Spans, WordTable
from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.errors import UsageError
from workings.lm.counts import Counts, Pruned
from workings.lm.trie import Trie


def thresholds_by_order(thresholds: int | Sequence[int], order: int) -> list[int]:
    """As `lmplz --prune` reads them: one for each order, and the last goes on. A single one spares the unigrams."""
    given = [thresholds] if isinstance(thresholds, int) else list(thresholds)
    given = [0, *given] if len(given) == 1 else given
    if not given or given[0] or any(high < low for low, high in pairwise(given)):
        cure = "Give counts that start at 0 and never fall, such as 0,0,1. For rare words, use --min-count."
        raise UsageError(f"n-grams cannot be pruned at {given}", cure)
    return (given + given[-1:] * order)[:order]


def prune(counts: Counts, thresholds: Sequence[int]) -> Counts:
    """Without the n-grams that occur no more often than their order's threshold."""
    words, children, codes, pruned = [], [], [], []
    kept_histories = np.ones(1, np.bool_)
    for k, threshold in enumerate(thresholds):
        book, offsets = counts.codebooks[k], counts.trie.children[k].astype(np.int64)
        is_dropped = (book.counts <= threshold) & (threshold > 0)
        columns = book.counts, book.continuations, np.ones_like(book.counts)
        lost = [Ragged((column * is_dropped)[counts.codes[k]], offsets).sums()[kept_histories] for column in columns]
        kept = ~is_dropped[counts.codes[k]]
        words.append(counts.trie.words[k][kept])
        codes.append(counts.codes[k][kept])
        children.append(offsets_of(np.diff(offsets)[kept_histories] - lost[2]).astype(np.uint32))
        pruned.append(_coded(np.stack(lost, axis=1)))
        kept_histories = kept
    return Counts(Trie(words, children), codes, counts.codebooks, pruned)


def _coded(lost: Array) -> Pruned:
    """Few rows are distinct. Hashing them as bytes is far quicker than sorting them."""
    table, codes = WordTable(), []
    for block in np.array_split(lost, len(lost) // (1 << 20) + 1):
        rows = Ragged(padded(block.tobytes()), np.arange(len(block) + 1) * 3 * lost.itemsize)
        codes.append(table.add(Spans.of_rows(rows)))
    sums = table.words().values[: table.size * 3 * lost.itemsize].view(lost.dtype).reshape(-1, 3)
    return Pruned(np.concatenate(codes).astype(np.min_scalar_type(table.size)), *sums.T.copy())
