"""Dropping rare n-grams. Each history remembers what it lost, so the others' probabilities stay as they were."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from workings.core.arrays import Array, Ragged, padded
from workings.core.errors import UsageError
from workings.core.spill import Spool, scratch
from workings.lm.counts import Counts, Pruned
from workings.lm.trie import Trie
from workings.structures.positions import even_ranges
from workings.structures.wordtable import Spans, WordTable

_NGRAMS_AT_ONCE = 1 << 19
_ROW_BYTES = 3 * 8


def thresholds_by_order(thresholds: int | Sequence[int], order: int) -> list[int]:
    """As `lmplz --prune` reads them: one for each order, and the last goes on. A single one spares the unigrams."""
    given = [thresholds] if isinstance(thresholds, int) else list(thresholds)
    if len(given) == 1:
        given = [0, *given]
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
    book, all_offsets = counts.codebooks[k], counts.trie.children[k]
    distinct_losses = WordTable()
    columns = [column * dropped[k] for column in (book.counts, book.continuations, np.ones_like(book.counts))]
    words, children, codes, losses = (Spool() for _ in range(4))
    children.append(np.zeros(1, np.uint32))
    for first, stop in even_ranges(all_offsets, _NGRAMS_AT_ONCE):
        offsets = all_offsets[first : stop + 1].astype(np.int64)
        nodes = slice(offsets[0], offsets[-1])
        offsets = offsets - offsets[0]
        history_stays = ~dropped[k - 1][counts.codes[k - 1][first:stop]] if k else np.ones(1, np.bool_)
        own_codes = counts.codes[k][nodes]
        ngram_stays = ~dropped[k][own_codes]
        lost = np.stack([Ragged(column[own_codes], offsets).sums()[history_stays] for column in columns], axis=1)
        remaining = np.diff(offsets)[history_stays] - lost[:, 2]
        children.append((words.items + np.cumsum(remaining)).astype(np.uint32))
        words.append(counts.trie.words[k][nodes][ngram_stays])
        codes.append(own_codes[ngram_stays])
        lost_as_bytes = Ragged(padded(lost.tobytes()), np.arange(len(lost) + 1) * _ROW_BYTES)
        losses.append(distinct_losses.add(Spans.of_rows(lost_as_bytes)))
    sums = distinct_losses.words().values[: distinct_losses.size * _ROW_BYTES].view(np.int64).reshape(-1, 3)
    loss_codes = scratch(losses.items, np.min_scalar_type(distinct_losses.size))
    loss_codes[:] = losses.joined(np.int32)
    kept = words.joined(np.int32), children.joined(np.uint32), codes.joined(counts.codes[k].dtype)
    return *kept, Pruned(loss_codes, *sums.T.copy())
