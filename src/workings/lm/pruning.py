"""Dropping rare n-grams. Each history remembers what it lost, so the others' probabilities stay as they were."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from workings.algorithms.positions import even_ranges
from workings.algorithms.wordtable import Spans, WordTable
from workings.core.arrays import Array, Ragged, padded
from workings.core.errors import UsageError
from workings.core.spill import Spool, scratch
from workings.lm.counts import Counts, Pruned
from workings.lm.trie import Trie

_NGRAMS_AT_ONCE = 1 << 19
_ROW_BYTES = 3 * 8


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
    dropped = [(book.counts <= most) & (most > 0) for book, most in zip(counts.codebooks, thresholds, strict=True)]
    words, children, codes, pruned = zip(*(_prune_order(counts, k, dropped) for k in range(len(dropped))), strict=True)
    return Counts(Trie(words, children), codes, counts.codebooks, pruned)


def _prune_order(counts: Counts, k: int, dropped: list[Array]) -> tuple[Array, Array, Array, Pruned]:
    """Few histories differ in what they lost. Hashing that as bytes is far quicker than sorting it."""
    book, all_offsets, table = counts.codebooks[k], counts.trie.children[k], WordTable()
    columns = [column * dropped[k] for column in (book.counts, book.continuations, np.ones_like(book.counts))]
    words, children, codes, losses = (Spool() for _ in range(4))
    children.append(np.zeros(1, np.uint32))
    for first, stop in even_ranges(all_offsets, _NGRAMS_AT_ONCE):
        offsets = all_offsets[first : stop + 1].astype(np.int64)
        nodes, offsets = slice(offsets[0], offsets[-1]), offsets - offsets[0]
        stays = ~dropped[k - 1][counts.codes[k - 1][first:stop]] if k else np.ones(1, np.bool_)
        own_codes = counts.codes[k][nodes]
        lost = np.stack([Ragged(column[own_codes], offsets).sums()[stays] for column in columns], axis=1)
        children.append((words.items + np.cumsum(np.diff(offsets)[stays] - lost[:, 2])).astype(np.uint32))
        words.append(counts.trie.words[k][nodes][~dropped[k][own_codes]])
        codes.append(own_codes[~dropped[k][own_codes]])
        losses.append(table.add(Spans.of_rows(Ragged(padded(lost.tobytes()), np.arange(len(lost) + 1) * _ROW_BYTES))))
    sums = table.words().values[: table.size * _ROW_BYTES].view(np.int64).reshape(-1, 3)
    loss_codes = scratch(losses.items, np.min_scalar_type(table.size))
    loss_codes[:] = losses.joined(np.int32)
    kept = words.joined(np.int32), children.joined(np.uint32), codes.joined(counts.codes[k].dtype)
    return *kept, Pruned(loss_codes, *sums.T.copy())
