"""The algorithm of Collins (1996): CKY over spans that carry their head, in O(n⁵).

    best[i, j, h] = max over the split k and the other half's head d of best[.., h] + best[.., d] + score(h → d)

The halves are the words i to k and k + 1 to j. Ties go to the first split.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel

LONGEST = 100


class Chart(NamedTuple):
    """By a span's first word, last word and head: its score, and the k and d that gave it. d is 0 until one has."""

    best: Array
    splits: Array
    dependents: Array


def decode(scores: Array, single_root: bool) -> tuple[list[int], Chart]:
    """Each word's head, from scores[head, word], and the chart."""
    first = 1 if single_root else 0
    shape = (len(scores),) * 3
    chart = Chart(np.zeros(shape, scores.dtype), np.zeros(shape, np.int32), np.zeros(shape, np.int32))
    _fill_chart.for_dtype(scores.dtype)(scores, first, chart)
    top = 1 + int(np.argmax(scores[0, 1:] + chart.best[1, -1, 1:])) if single_root else 0
    return _follow_backpointers(chart, top, first), chart


def _follow_backpointers(chart: Chart, top: int, first: int) -> list[int]:
    last = len(chart.best) - 1
    heads = [0] * last
    spans = [(first, last, top)]
    while spans:
        left, right, head = spans.pop()
        if left < right:
            split = int(chart.splits[left, right, head])
            dependent = int(chart.dependents[left, right, head])
            heads[dependent - 1] = head
            spans += [(left, split, min(head, dependent)), (split + 1, right, max(head, dependent))]
    return heads


@kernel
def _fill_chart(scores: Array, first: int, chart: Chart) -> None:
    """Fill the spans of the words from `first` on, the narrowest first."""
    for width in range(1, len(scores) - first):
        for left in range(first, len(scores) - width):
            for split in range(left, left + width):
                _join_halves(scores, chart, left, split, left + width)


@kernel
def _join_halves(scores: Array, chart: Chart, left: int, split: int, right: int) -> None:
    """Try an arc each way between each head of the left half and each of the right half."""
    best, splits, dependents = chart
    last_left_head = split if left else 0  # a span that holds the root has no other head
    for left_head in range(left, last_left_head + 1):
        for right_head in range(split + 1, right + 1):
            halves = best[left, split, left_head] + best[split + 1, right, right_head]
            for head, dependent in ((left_head, right_head), (right_head, left_head)):
                score = halves + scores[head, dependent]
                if dependent and (not dependents[left, right, head] or score > best[left, right, head]):
                    best[left, right, head] = score
                    splits[left, right, head] = split
                    dependents[left, right, head] = dependent
