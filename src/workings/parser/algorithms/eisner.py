"""The algorithm of Eisner (1996): the best projective tree, in O(n³).

    incomplete[h, d] = max over the split k of (complete[left, k] + complete[right, k + 1]) + score(h → d)
    complete[h, e]   = max over the dependent d of incomplete[h, d] + complete[d, e]

A span is indexed by its head and its other end; left and right are the lesser and the greater of h and d. A complete
(or closed) span has all of the head's descendants on one side. An incomplete (or open) one ends at a dependent that
still lacks those on its far side. Ties go to the leftmost choice.

The two incomplete spans between a pair of words differ only in their arc. The shared form keeps one, without it.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel


class Chart(NamedTuple):
    """The best score of each span, and the choice that gave it: d for a complete span, and k for an incomplete one."""

    complete: Array
    incomplete: Array
    dependents: Array
    splits: Array

    @classmethod
    def empty(cls, scores: Array) -> "Chart":
        return cls(
            complete=np.zeros(scores.shape, scores.dtype),
            incomplete=np.zeros(scores.shape, scores.dtype),
            dependents=np.zeros(scores.shape, np.int32),
            splits=np.zeros(scores.shape, np.int32),
        )


def decode(scores: Array, single_root: bool, *, shared: bool = False) -> tuple[list[int], Chart]:
    """Each word's head, from scores[head, word]. A single root stays out of the chart, and takes its child last."""
    first = 1 if single_root else 0
    chart = Chart.empty(scores)
    fill = _fill_shared_chart if shared else _fill_chart
    fill.for_dtype(scores.dtype)(scores, first, chart)
    top = _best_child_of_root(scores, chart) if single_root else 0
    return _follow_backpointers(chart, top, first), chart


def _best_child_of_root(scores: Array, chart: Chart) -> int:
    totals = scores[0, 1:] + chart.complete[1:, 1] + chart.complete[1:, -1]
    return 1 + int(np.argmax(totals))


def _follow_backpointers(chart: Chart, top: int, first: int) -> list[int]:
    """The heads in the two complete spans from `top` to the ends of the sentence."""
    last = len(chart.complete) - 1
    heads = [0] * last
    spans = [(top, last), (top, first)]
    while spans:
        head, end = spans.pop()
        if head != end:
            dependent = int(chart.dependents[head, end])
            heads[dependent - 1] = head
            left, right = sorted((head, dependent))
            split = int(chart.splits[left, right])
            spans += [(dependent, end), (left, split), (right, split + 1)]
    return heads


@kernel
def _fill_chart(scores: Array, first: int, chart: Chart) -> None:
    """Fill the spans of the words from `first` on, the narrowest first."""
    for width in range(1, len(scores) - first):
        for left in range(first, len(scores) - width):
            right = left + width
            halves = _join_halves(chart, left, right)
            chart.incomplete[left, right] = halves + scores[left, right]
            _complete(chart, left, right)
            if left:  # the root is no word's dependent
                chart.incomplete[right, left] = halves + scores[right, left]
                _complete(chart, right, left)


@kernel
def _join_halves(chart: Chart, left: int, right: int) -> float:
    """The best score of two complete spans that meet between these heads. Notes where they meet."""
    best = chart.complete[left, left] + chart.complete[right, left + 1]
    split = left
    for k in range(left + 1, right):
        score = chart.complete[left, k] + chart.complete[right, k + 1]
        if score > best:
            best = score
            split = k
    chart.splits[left, right] = split
    chart.splits[right, left] = split
    return best


@kernel
def _complete(chart: Chart, head: int, end: int) -> None:
    """Fill a complete span, by choosing the head's outermost dependent in it."""
    leftmost = min(head + 1, end)
    for dependent in range(leftmost, leftmost + abs(end - head)):
        score = chart.incomplete[head, dependent] + chart.complete[dependent, end]
        if dependent == leftmost or score > chart.complete[head, end]:
            chart.complete[head, end] = score
            chart.dependents[head, end] = dependent


@kernel
def _fill_shared_chart(scores: Array, first: int, chart: Chart) -> None:
    """Fill the spans in the shared form: incomplete[left, right] has no arc, and serves both directions."""
    for width in range(1, len(scores) - first):
        for left in range(first, len(scores) - width):
            right = left + width
            chart.incomplete[left, right] = _join_halves(chart, left, right)
            _complete_with_arc(scores, chart, left, right)
            if left:
                _complete_with_arc(scores, chart, right, left)


@kernel
def _complete_with_arc(scores: Array, chart: Chart, head: int, end: int) -> None:
    """Fill a complete span in the shared form, where the arc's score is added only now."""
    leftmost = min(head + 1, end)
    for dependent in range(leftmost, leftmost + abs(end - head)):
        halves = chart.incomplete[min(head, dependent), max(head, dependent)]
        score = halves + scores[head, dependent] + chart.complete[dependent, end]
        if dependent == leftmost or score > chart.complete[head, end]:
            chart.complete[head, end] = score
            chart.dependents[head, end] = dependent
