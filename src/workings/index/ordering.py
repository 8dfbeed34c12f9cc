"""Sorting hits by the words beside them, and drawing a sample of them."""

import unicodedata

import numpy as np

from workings.core.arrays import Array
from workings.index.finding import Matcher
from workings.index.hits import Hits

MOST_WORDS = 20  # hits that agree so far stay in the corpus's order


def sampled(hits: Hits, size: int, seed: int) -> Hits:
    """Each set of so many hits is as likely. They keep their order."""
    if size >= len(hits):
        return hits
    return hits.take(np.sort(np.random.default_rng(seed).choice(len(hits), size, replace=False)))


def sorted_by(matcher: Matcher, hits: Hits, side: str, limit: int) -> Hits:
    """The first `limit` in the order of their nearest word on this side, then of the next, up to the line's end.

    A hit's rank is the number of hits that are known to come before it. Only those that still share a rank below the
    limit are read further.
    """
    ranks = np.zeros(len(hits), np.int64)
    tied, cursors = np.arange(len(hits)), matcher.cursors(hits, side)
    for _ in range(MOST_WORDS):
        if not len(tied):
            break
        words, numbers, cursors = matcher.next_words(cursors, side)
        keys = _alphabetical_ranks(words)[numbers]
        if len(tied) > 2 * limit:  # most of them can be ruled out without a sort
            pairs = ranks[tied] * (int(keys.max()) + 1) + keys
            is_out = pairs > np.partition(pairs, limit)[limit]
            ranks[tied[is_out]] = len(hits)
            tied, cursors, keys = tied[~is_out], cursors[~is_out], keys[~is_out]
        ranks[tied], is_tied = _refined(ranks[tied], keys)
        goes_on = is_tied & (keys > 0) & (ranks[tied] < limit)
        tied, cursors = tied[goes_on], cursors[goes_on]
    chosen = np.flatnonzero(ranks < limit)
    return hits.take(chosen[np.argsort(ranks[chosen], kind="stable")[:limit]])


def _refined(ranks: Array, keys: Array) -> tuple[Array, Array]:
    """The ranks once the keys have parted those that were equal, and which are equal still."""
    bound = int(keys.max()) + 1
    pairs, groups, sizes = np.unique(ranks * bound + keys, return_inverse=True, return_counts=True)
    before, old_ranks = np.cumsum(sizes) - sizes, pairs // bound
    new_ranks = old_ranks + before - before[np.searchsorted(old_ranks, old_ranks)]
    return new_ranks[groups], sizes[groups] > 1


def _alphabetical_ranks(words: list[str]) -> Array:
    """The empty word has 0. Case makes no difference, and accents one only between words that are otherwise alike."""
    keys = list(map(_alphabetical_key, words))
    ranks = {key: rank for rank, key in enumerate(sorted({*keys, ("", "")}))}
    return np.array([ranks[key] for key in keys], np.int64)


def _alphabetical_key(word: str) -> tuple[str, str]:
    folded = word.casefold()
    if folded.isascii():
        return folded, folded
    parts = [part for character in folded for part in unicodedata.normalize("NFD", character)]
    return "".join(part for part in parts if not unicodedata.combining(part)), "".join(parts)
