"""Eisner's algorithm (1996), in O(n³). Each chart is indexed by a head and the other end of its span.

open[h, d]   = max over k of closed[h, k] + closed[d, k ± 1] + score(h → d)
closed[h, e] = max over d of open[h, d] + closed[d, e]

The two open spans between a pair of words differ only in their arc. In the shared form, one table has them without it.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel


class Chart(NamedTuple):
    closed: Array
    opened: Array
    closed_splits: Array
    opened_splits: Array


def decode(scores: Array, single_root: bool, *, shared: bool = False) -> tuple[list[int], Chart]:
    """A single root's child is chosen last, between its two closed spans."""
    last = len(scores) - 1
    closed, opened = np.zeros((2, *scores.shape), scores.dtype)
    splits = np.zeros((2, *scores.shape), np.int32)
    chart, heads = Chart(closed, opened, splits[0], splits[1]), [0] * last
    (_fill.plain if scores.dtype == object else _fill)(scores, int(single_root), shared, chart)
    top = 1 + int(np.argmax(scores[0, 1:] + closed[1:, 1] + closed[1:, last])) if single_root else 0
    spans = [(top, last), (top, int(single_root))]
    while spans:
        head, end = spans.pop()
        if head != end:
            word = int(chart.closed_splits[head, end])
            left, right = sorted((head, word))
            split, heads[word - 1] = int(chart.opened_splits[(left, right) if shared else (head, word)]), head
            spans += [(word, end), (left, split), (right, split + 1)]
    return heads, chart


@kernel
def _fill(scores: Array, first: int, shared: bool, chart: Chart) -> None:
    closed, opened, closed_splits, opened_splits = chart
    for width in range(1, len(scores) - first):
        for left in range(first, len(scores) - width):
            right = left + width
            for head, word in ((left, right), (right, left)):
                if word and (head == left or not shared):
                    best, split = closed[left, left] + closed[right, left + 1], left
                    for k in range(left + 1, right):
                        if closed[left, k] + closed[right, k + 1] > best:
                            best, split = closed[left, k] + closed[right, k + 1], k
                    opened[head, word], opened_splits[head, word] = best if shared else best + scores[head, word], split
            for head, end in ((left, right), (right, left)):
                start = left + (head == left)
                for word in range(start, start + width if end else 0):
                    if shared:
                        arc = opened[min(head, word), max(head, word)] + scores[head, word]
                    else:
                        arc = opened[head, word]
                    if word == start or arc + closed[word, end] > closed[head, end]:
                        closed[head, end], closed_splits[head, end] = arc + closed[word, end], word
