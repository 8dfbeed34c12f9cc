"""Equal texts with different labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from heapq import merge
from itertools import islice
from typing import Any

from workings.documents.chunk import as_bytes


def plain_text(text: str) -> bytes:
    """The same for copies of a text, whatever their case and spacing."""
    return as_bytes(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))


class Copies:
    """The numbers of the texts that are equal and do not all have the same labels."""

    def __init__(self, plain_texts: Sequence[bytes], labels: Sequence[Any]) -> None:
        by_text: dict[bytes, list[int]] = defaultdict(list)
        for number, text in enumerate(plain_texts):
            by_text[text].append(number)
        self.groups: list[list[int]] = []
        self._sides: dict[int, tuple[list[int], list[list[int]]]] = {}  # a text's own, and all of its group
        for group in (group for group in by_text.values() if len(group) > 1):
            by_label = defaultdict(list)
            for number in group:
                label = labels[number]
                by_label[frozenset(label) if isinstance(label, list) else label].append(number)
            if len(sides := list(by_label.values())) > 1:
                self.groups.append(group)
                self._sides |= {number: (side, sides) for side in sides for number in side}

    @property
    def numbers(self) -> list[int]:
        return list(self._sides)

    def against(self, number: int, most: int) -> list[int]:
        """The first copies of a text that have other labels than it has."""
        own, sides = self._sides.get(number, ([], []))
        return list(islice(merge(*(side for side in sides[: most + 1] if side is not own)), most))
