"""How usual each annotation is in its own treebank. A slip tends to make a pattern that is rare (Dickinson, 2010)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.documents.treebank import BLANK, Sentence

_UNSEEN = 0.01  # the share of a pattern in a context that comes only once


class _Pattern(NamedTuple):
    context: tuple[object, ...]
    outcome: object


class Patterns:
    """A head is counted by its tag and side, given the word's tag and label; a label by those; a tag by the label."""

    def __init__(self, treebank: Sequence[Sentence], column: str, *, is_of_arcs: bool) -> None:
        self._column, self._is_of_arcs = column, is_of_arcs
        self._counts = Counter(self._patterns(treebank))
        self._contexts = Counter(pattern.context for pattern in self._counts.elements())

    def shares(self, sentences: Sequence[Sentence]) -> Array:
        """For each word of some of the treebank: its outcome's share among the other words with its context."""
        patterns = self._patterns(sentences)
        return np.array([(self._counts[each] - 1 + _UNSEEN) / self._contexts[each.context] for each in patterns])

    def _patterns(self, sentences: Sequence[Sentence]) -> Iterator[_Pattern]:
        for sentence in sentences:
            if not self._is_of_arcs:
                labels = [BLANK] * len(sentence) if self._column == "deprel" else sentence["deprel"]
                pairs = zip(labels, sentence[self._column], strict=True)
                yield from (_Pattern((label,), value) for label, value in pairs)
                continue
            tags = sentence["xpos"] if set(sentence["upos"]) == {BLANK} else sentence["upos"]
            for word, (tag, head, label) in enumerate(zip(tags, sentence.heads, sentence["deprel"], strict=True), 1):
                arc = (tags[head - 1], head > word) if head > 0 else None
                yield _Pattern((tag, label), arc) if self._column == "head" else _Pattern((tag, arc), label)
