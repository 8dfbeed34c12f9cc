"""Pseudo-projective trees (Nivre and Nilsson, 2005). A crossing arc moves up, and its label keeps its old head's."""

from collections import defaultdict, deque
from collections.abc import Sequence

from workings.parser.trees import Heads, non_projective_words

MARK = "\t"  # no label of CoNLL-U can hold one


def lift(heads: Heads, labels: Sequence[str]) -> tuple[list[int], list[str]]:
    """The shortest arc first."""
    lifted = list(heads)
    while crossing := non_projective_words(lifted):
        word = min(crossing, key=lambda word: abs(word - lifted[word - 1]))
        lifted[word - 1] = lifted[lifted[word - 1] - 1]
    marked = zip(labels, heads, lifted, strict=True)
    return lifted, [label if old == new else label + MARK + labels[old - 1] for label, old, new in marked]


def lower(heads: Heads, labels: Sequence[str]) -> tuple[list[int], list[str]]:
    """A marked word goes to the nearest word under its head that has the label which it kept."""
    if MARK not in "".join(labels):
        return list(heads), list(labels)
    lowered, plain = list(heads), [label.partition(MARK)[0] for label in labels]
    dependents = defaultdict[int, set[int]](set)
    for word, head in enumerate(heads, 1):
        dependents[head].add(word)
    for word, label in enumerate(labels, 1):
        if MARK not in label:
            continue
        dependents[lowered[word - 1]].remove(word)
        pending = deque([lowered[word - 1]])
        while pending:
            children = sorted(dependents[pending.popleft()], key=lambda n: (abs(n - word), n))
            if found := [child for child in children if plain[child - 1] == label.partition(MARK)[2]]:
                lowered[word - 1] = found[0]
                break
            pending += children
        dependents[lowered[word - 1]].add(word)
    return lowered, plain
