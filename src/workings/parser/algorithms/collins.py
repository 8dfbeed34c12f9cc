"""Collins's algorithm (1996), in O(n⁵): CKY over spans that carry their head.

best[i, j, h] = max over the split k and the other half's head d of best[.., h] + best[.., d] + score(h → d)
"""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel

LONGEST = 100


def decode(scores: Array, single_root: bool) -> tuple[list[int], Array]:
    last, first = len(scores) - 1, int(single_root)
    best = np.zeros((last + 1,) * 3, scores.dtype)
    back = np.zeros((*best.shape, 2), np.int32)
    heads = [0] * last
    (_fill.plain if scores.dtype == object else _fill)(scores, first, best, back)
    spans = [(first, last, 1 + int(np.argmax(scores[0, 1:] + best[1, last, 1:])) if single_root else 0)]
    while spans:
        left, right, head = spans.pop()
        if left < right:
            split, word = back[left, right, head].tolist()
            heads[word - 1] = head
            spans += [(left, split, min(head, word)), (split + 1, right, max(head, word))]
    return heads, best


@kernel
def _fill(scores: Array, first: int, best: Array, back: Array) -> None:
    """A span that holds the root has no other head."""
    for width in range(1, len(scores) - first):
        for left in range(first, len(scores) - width):
            right = left + width
            for split in range(left, right):
                for a in range(left, split + 1 if left else 1):
                    for b in range(split + 1, right + 1):
                        for head, word in ((a, b), (b, a)):
                            total = best[left, split, a] + best[split + 1, right, b] + scores[head, word]
                            if word and (not back[left, right, head, 1] or total > best[left, right, head]):
                                best[left, right, head] = total
                                back[left, right, head, 0], back[left, right, head, 1] = split, word
