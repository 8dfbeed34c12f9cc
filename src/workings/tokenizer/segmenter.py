"""What BPE, WordPiece and Unigram have in common: each cuts one word into tokens."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from workings.core.arrays import Ragged


class Segment(NamedTuple):
    """A token, and the bytes that it covers."""

    id: int
    start: int
    end: int


class Segmenter(Protocol):
    def encode_words(self, words: Ragged) -> Ragged: ...

    def bind(self, words: Ragged, ids: Ragged) -> Callable[[int], object]:
        """A call that encodes so many of `words` into `ids`, which has a cell for each byte. For one thread."""

    def segment(self, word: bytes) -> list[Segment]: ...
