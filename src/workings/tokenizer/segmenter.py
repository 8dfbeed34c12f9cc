"""What BPE, WordPiece and Unigram have in common: each cuts one word into tokens."""

from typing import NamedTuple, Protocol

from workings.core.arrays import Ragged


class Segment(NamedTuple):
    """A token, and the bytes that it covers."""

    id: int
    start: int
    end: int


class Segmenter(Protocol):
    def encode_words(self, words: Ragged) -> Ragged: ...

    def segment(self, word: bytes) -> list[Segment]: ...
