"""Tokens that are found in the raw text before anything else is done to it, such as `<|endoftext|>`."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Ragged
from workings.text.chunk import Chunk, as_bytes


class AddedToken(NamedTuple):
    """A special token is found only when the caller allows it; otherwise its spelling is ordinary text."""

    id: int
    content: str
    special: bool = True


class AddedTokens:
    def __init__(self, tokens: Sequence[AddedToken]) -> None:
        self._ids = {as_bytes(token.content): token.id for token in tokens}
        longest_first = sorted(self._ids, key=len, reverse=True)
        self._pattern = re.compile(b"(%b)" % b"|".join(map(re.escape, longest_first))) if tokens else None

    def split(self, document: bytes) -> tuple[list[bytes], list[int]]:
        """The stretches of ordinary text, and the id that stands between each and the next."""
        parts = self._pattern.split(document) if self._pattern else [document]
        return parts[::2], [self._ids[part] for part in parts[1::2]]

    def encode(self, chunk: Chunk, encode_ordinary: Callable[[Chunk], Ragged]) -> Ragged:
        if not (self._pattern and self._pattern.search(chunk.text)):
            return encode_ordinary(chunk)
        stretches: list[bytes] = []
        added: list[int] = []
        before_stretch: list[int] = []
        first_stretch = [0]
        for texts, ids in map(self.split, chunk.documents()):
            before_stretch += range(len(stretches) + 1, len(stretches) + len(texts))
            stretches += texts
            added += ids
            first_stretch.append(len(stretches))
        encoded = encode_ordinary(Chunk.of(stretches))
        added_earlier = np.array(first_stretch) - np.arange(len(first_stretch))
        values = np.insert(encoded.values, encoded.offsets[before_stretch], added)
        return Ragged(values, encoded.offsets[first_stretch] + added_earlier)
