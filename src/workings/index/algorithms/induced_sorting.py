"""A suffix array by induced sorting, SA-IS (Nong, Zhang and Chan, 2009). Its time is linear, however the text repeats.

A suffix is *small* if it sorts before the next one in the text, and otherwise *large*. A small one after a large one is
a *valley* (their LMS). From the valleys in order, one pass places all the large suffixes, and another all the small
ones. The same two passes, from valleys in any order, sort the stretches between valleys. Naming those gives a text of
at most half the length, whose suffix array is the order of the valleys. In prose most of the names differ, and
prefix doubling finds that order sooner than doing all this again.

In a pass, a suffix p is held as ~p while the one before it is small and has yet to be placed. An empty place is 0.
"""

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, unsigned
from workings.core.spill import scratch
from workings.index.algorithms.prefix_doubling import break_ties
from workings.structures.positions import tally


def suffix_array(text: Array, alphabet: int) -> Array:
    """The positions of a text of numbers below `alphabet`, in the order of their suffixes. The shorter comes first."""
    suffixes = scratch(len(text), np.int32)
    sizes = np.zeros(alphabet, np.int32)
    tally(text, sizes)
    buckets = offsets_of(sizes).astype(np.int32)
    valleys = scratch(len(text) // 2 + 1, np.int32)
    valleys = valleys[_find_valleys(text, valleys) :]
    if len(valleys) > 1:
        _induce(text, buckets, valleys, suffixes, keep=0)
        valleys = _sorted_valleys(text, valleys, suffixes)
    _induce(text, buckets, valleys, suffixes, keep=1)
    return suffixes


def _induce(text: Array, buckets: Array, valleys: Array, suffixes: Array, *, keep: int) -> None:
    """Place all suffixes from the valleys. With `keep=0`, only the valleys are left, sorted by their stretches."""
    suffixes[:] = 0
    _place_valleys(text, valleys, buckets[1:].copy(), suffixes)
    _place_large(text, buckets[:-1].copy(), suffixes, keep)
    _place_small(text, buckets[1:].copy(), suffixes, keep)


def _sorted_valleys(text: Array, valleys: Array, suffixes: Array) -> Array:
    """`suffixes` has them sorted by their stretches, and is used up."""
    _drop_empty_places(suffixes)
    by_stretch, names = np.split(suffixes, [len(valleys)])  # valleys are two or more apart, so `names` has room
    _measure_stretches(valleys, names)
    _name_stretches(text, by_stretch, names)
    ranks = by_stretch
    tied = names[: _gather_names(valleys, names, ranks)]
    if break_ties(ranks, tied):
        _put_in_order(valleys, ranks, names)
        valleys[:] = names[: len(valleys)]
        return valleys
    order = suffix_array(ranks, _close_gaps(ranks, names[: len(ranks)]))
    _look_up(valleys, order)
    return order


@kernel
def _find_valleys(text: Array, valleys: Array) -> int:
    """Write them in ascending order at the end of `valleys`. Returns where they start."""
    at = len(valleys)
    is_small = False  # the last suffix sorts after the empty one
    for p in range(len(text) - 1, 0, -1):
        before = text[unsigned(p - 1)]
        here = text[unsigned(p)]
        before_is_small = (before < here) | ((before == here) & is_small)
        valleys[unsigned(at - 1)] = p
        at -= is_small & (not before_is_small)
        is_small = before_is_small
    return at


@kernel
def _place_valleys(text: Array, valleys: Array, tails: Array, suffixes: Array) -> None:
    """Put each at the end of its first symbol's bucket, keeping their order."""
    for i in range(len(valleys) - 1, -1, -1):
        prefetch(text, valleys[unsigned(max(i - AHEAD, 0))])
        symbol = unsigned(text[unsigned(valleys[i])])
        tails[symbol] -= 1
        suffixes[unsigned(tails[symbol])] = valleys[i]


@kernel
def _put_large(text: Array, p: int, heads: Array, suffixes: Array) -> None:
    """Give a large suffix the first free place of its bucket."""
    symbol = text[unsigned(p)]
    follows_small = text[unsigned(max(p - 1, 0))] < symbol
    suffixes[unsigned(heads[unsigned(symbol)])] = ~p if follows_small else p
    heads[unsigned(symbol)] += 1


@kernel
def _place_large(text: Array, heads: Array, suffixes: Array, keep: int) -> None:
    """From left to right, each suffix places the one before it, if that is large."""
    last = len(text) - 1
    _put_large(text, last, heads, suffixes)
    for i in range(len(text)):
        prefetch(text, max(suffixes[unsigned(min(i + AHEAD, last))] - 1, 0))
        soon = max(suffixes[unsigned(min(i + AHEAD // 2, last))] - 1, 0)
        prefetch(heads, text[unsigned(soon)])
        p = signed(suffixes[i])
        if p > 0:
            suffixes[i] = p * keep
            _put_large(text, p - 1, heads, suffixes)


@kernel
def _place_small(text: Array, tails: Array, suffixes: Array, keep: int) -> None:
    """From right to left, each suffix places the one before it, if that is small."""
    for i in range(len(text) - 1, -1, -1):
        prefetch(text, max(~suffixes[unsigned(max(i - AHEAD, 0))] - 1, 0))
        soon = max(~suffixes[unsigned(max(i - AHEAD // 2, 0))] - 1, 0)
        prefetch(tails, text[unsigned(soon)])
        p = ~signed(suffixes[unsigned(i)])
        if p > 0:
            suffixes[unsigned(i)] = p * keep
            symbol = text[unsigned(p - 1)]
            follows_small = p > 1 and text[unsigned(p - 2)] <= symbol
            tails[unsigned(symbol)] -= 1
            suffixes[unsigned(tails[unsigned(symbol)])] = ~(p - 1) if follows_small else p - 1


@kernel
def _drop_empty_places(suffixes: Array) -> None:
    """Move what is left to the front."""
    kept = 0
    for i in range(len(suffixes)):
        p = suffixes[i]
        suffixes[unsigned(kept)] = p
        kept += p > 0


@kernel
def _measure_stretches(valleys: Array, lengths: Array) -> None:
    """lengths[p // 2] reaches from valley p through the next. The last stretch is like no other, and gets 0."""
    for i in range(len(valleys) - 1):
        lengths[unsigned(valleys[i] >> 1)] = valleys[i + 1] - valleys[i] + 1
    lengths[valleys[-1] >> 1] = 0


@kernel
def _name_stretches(text: Array, by_stretch: Array, names: Array) -> None:
    """Replace each stretch's length with the number of stretches below it, or with ~number if another is the same."""
    below = 0
    previous = 0
    previous_length = -1
    for i in range(len(by_stretch)):
        soon = by_stretch[unsigned(min(i + AHEAD // 2, len(by_stretch) - 1))]
        prefetch(text, soon)
        prefetch(names, soon >> 1)
        p = signed(by_stretch[i])
        length = signed(names[unsigned(p >> 1)])
        same = 0
        if length == previous_length:
            while same < length and text[unsigned(p + same)] == text[unsigned(previous + same)]:
                same += 1
        if 0 < same == length:
            names[unsigned(p >> 1)] = ~below
            names[unsigned(previous >> 1)] = ~below
        else:
            below = i
            names[unsigned(p >> 1)] = below
        previous = p
        previous_length = length


@kernel
def _gather_names(valleys: Array, names: Array, shorter_text: Array) -> int:
    """Put the names in the order of the text. `names` then opens with the places of the tied: returns how many."""
    tied = 0
    for i in range(len(valleys)):
        name = names[unsigned(valleys[i] >> 1)]
        shorter_text[i] = max(name, ~name)
        names[unsigned(tied)] = i
        tied += name < 0
    return tied


@kernel
def _put_in_order(values: Array, ranks: Array, ordered: Array) -> None:
    """For ranks that are all different."""
    for i in range(len(values)):
        prefetch(ordered, ranks[unsigned(min(i + AHEAD, len(ranks) - 1))])
        ordered[unsigned(ranks[i])] = values[i]


@kernel
def _close_gaps(ranks: Array, spare: Array) -> int:
    """Number the distinct ranks from 0, keeping their order. Returns how many they are."""
    for i in range(len(spare)):
        spare[i] = 0
    for i in range(len(ranks)):
        spare[unsigned(ranks[i])] = 1
    distinct = 0
    for i in range(len(spare)):
        is_used = spare[i]
        spare[i] = distinct
        distinct += is_used
    for i in range(len(ranks)):
        ranks[i] = spare[unsigned(ranks[i])]
    return distinct


@kernel
def _look_up(values: Array, places: Array) -> None:
    """Replace each place with the value that is there."""
    for i in range(len(places)):
        prefetch(values, places[unsigned(min(i + AHEAD, len(places) - 1))])
        places[i] = values[unsigned(places[i])]
