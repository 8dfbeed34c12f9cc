"""Dependency trees as lists of heads. Words count from 1, and 0 is the root."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from workings.core.errors import UsageError, require_range

MOST_LISTED = 100_000
Heads = Sequence[int]


def first_fault(heads: Heads) -> tuple[int, str] | None:
    """A word that keeps these from being a tree, and why. A head of −1 is left open."""
    settled = {0, -1}
    for word, head in enumerate(heads, 1):
        if not -1 <= head <= len(heads):
            return word, f"has head {head}, but its sentence has only {len(heads)} words"
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in settled:
            if word in path:
                return word, "lies on a cycle of heads"
            path.add(word)
            word = heads[word - 1]
        settled |= path
    return None


def require_tree(heads: Heads) -> None:
    require_range(0, head=min(heads, default=0))
    if fault := first_fault(heads):
        raise UsageError(f"word {fault[0]} {fault[1]}", "Give each word's head, with 0 for the root.")


def non_projective_words(heads: Heads) -> list[int]:
    """Those whose arc passes over a word that their head does not dominate."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        children[head].append(word)
    order, pending, sizes = [], [0], [1] * len(children)
    while pending:
        order.append(pending.pop())
        pending += children[order[-1]]
    for word in order[:0:-1]:
        sizes[heads[word - 1]] += sizes[word]
    ranks = sorted(range(len(order)), key=order.__getitem__)  # a word's descendants come right after it in `order`
    spans = ((word, head, ranks[min(word, head) : max(word, head) + 1]) for word, head in enumerate(heads, 1))
    return [
        word
        for word, head, inside in spans
        if not ranks[head] <= min(inside) <= max(inside) < ranks[head] + sizes[head]
    ]


def is_projective(heads: Heads) -> bool:
    """Say whether no two arcs of a tree cross, the root's included.

    Parameters
    ----------
    heads
        Each word's head. Words count from 1, and 0 is the root. Heads that make no tree are refused.

    Examples
    --------
    >>> wk.is_projective([2, 0, 2]), wk.is_projective([3, 0, 2])
    (True, False)
    """
    require_tree(heads)
    return not non_projective_words(heads)


def count_trees(words: int, *, projective: bool = True, single_root: bool = True) -> int:
    """Count the unlabelled dependency trees of a sentence.

    Parameters
    ----------
    words
        Its length, up to 1,000.
    projective
        Only those in which no arcs cross.
    single_root
        Only those whose root has one child.

    Examples
    --------
    >>> wk.count_trees(3), wk.count_trees(3, projective=False)
    (7, 9)
    """
    require_range(1, 1000, words=words)
    if not projective:
        return (words + (not single_root)) ** (words - 1)
    if single_root:
        return math.comb(3 * words - 2, words - 1) // words
    return math.comb(3 * words, words) // (2 * words + 1)


def list_trees(words: int, *, projective: bool = True, single_root: bool = True) -> list[list[int]]:
    """List the unlabelled dependency trees of a sentence, each as its heads. Over 100,000 are refused.

    Parameters
    ----------
    words, projective, single_root
        As for `count_trees`.

    Examples
    --------
    >>> sorted(wk.list_trees(2))
    [[0, 1], [2, 0]]
    """
    if count_trees(words, projective=projective, single_root=single_root) > MOST_LISTED:
        raise UsageError(f"there are over {MOST_LISTED:,} such trees, the most that are listed", "Count them instead.")

    @cache
    def forests(first: int, end: int, head: int) -> list[tuple[int, ...]]:
        """The ways for a span of words to hang under a head outside it."""
        if first == end:
            return [()]
        cuts = range(first + 1, end + 1)
        return [tree + rest for cut in cuts for tree in trees(first, cut, head) for rest in forests(cut, end, head)]

    def trees(first: int, end: int, head: int) -> Iterator[tuple[int, ...]]:
        for top in range(first, end):
            for left, right in product(forests(first, top, top), forests(top + 1, end, top)):
                yield (*left, head, *right)

    if projective:
        return sorted(map(list, trees(1, words + 1, 0) if single_root else forests(1, words + 1, 0)))
    lists = product(*([head for head in range(words + 1) if head != word] for word in range(1, words + 1)))
    return [list(heads) for heads in lists if (heads.count(0) == 1 or not single_root) and not first_fault(heads)]
