"""Spans as tags: B begins a span, I is inside it, E ends it, S is a span of a single word, and O is outside all.

A tag's score is the sum of those of its *parts*, so that B-PER learns from every word of a person's name, from every
first word of one, and from the first word of every other name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.entities.spans import Example, WordSpan

MOST_LABELS = 200
OUTSIDE = 0
# Label n has the tags ROLES × n + BEGIN, and so on.
BEGIN, INSIDE, END, SINGLE = 1, 2, 3, 4
ROLES = 4


@dataclass(frozen=True)
class Bioes:
    labels: Sequence[str]

    @cached_property
    def names(self) -> list[str]:
        return ["O", *(f"{role}-{label}" for label in self.labels for role in "BIES")]

    @cached_property
    def legal(self) -> Array:
        """Whether a tag may follow another, by tag and next tag. The words beyond a sentence's ends count as O."""
        tags = np.arange(len(self.names))
        is_open = np.isin(tags % ROLES, (BEGIN, INSIDE))
        goes_on = np.isin(tags % ROLES, (INSIDE, END))
        label = (tags - 1) // ROLES
        return np.where(is_open[:, None], goes_on & (label[:, None] == label), ~goes_on)

    @cached_property
    def part_names(self) -> list[str]:
        own = (f"{place} {label}" for label in self.labels for place in ("in", "first of", "last of"))
        return ["outside", "first", "last", "alone", *own]

    @cached_property
    def parts(self) -> Array:
        """Whether a tag has a part, by tag and part."""
        has = np.zeros((len(self.names), len(self.part_names)), np.bool_)
        has[OUTSIDE, 0] = True
        for n in range(len(self.labels)):
            inside, first, last = range(4 + 3 * n, 7 + 3 * n)
            has[ROLES * n + BEGIN, [inside, first, 1]] = True
            has[ROLES * n + INSIDE, inside] = True
            has[ROLES * n + END, [inside, last, 2]] = True
            has[ROLES * n + SINGLE, [inside, first, last, 1, 2, 3]] = True
        return has

    @cached_property
    def labels_of_tags(self) -> list[str]:
        return ["O", *(label for label in self.labels for _ in range(ROLES))]

    def spans_of(self, tags: Sequence[int]) -> list[WordSpan]:
        """Of a legal path."""
        firsts = [t for t, tag in enumerate(tags) if self.names[tag][0] in "BS"]
        ends = [t for t, tag in enumerate(tags, 1) if self.names[tag][0] in "ES"]
        return [WordSpan(self.labels_of_tags[tags[first]], first, end) for first, end in zip(firsts, ends, strict=True)]

    def span_tags(self, label: str, length: int) -> list[int]:
        before = ROLES * self.labels.index(label)
        roles = [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
        return [before + role for role in roles]

    def tags_of(self, examples: Sequence[Example]) -> Array:
        """A tag for each word of them all."""
        starts = offsets_of([len(example.words) for example in examples]).tolist()
        tags = np.full(starts[-1], OUTSIDE, np.int32)
        for start, example in zip(starts, examples, strict=False):
            for span in example.spans:
                tags[start + span.first : start + span.end] = self.span_tags(span.label, span.end - span.first)
        return tags
