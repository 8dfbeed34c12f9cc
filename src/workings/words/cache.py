"""Encoding running text by encoding each distinct word once."""

from workings.core.arrays import Ragged
from workings.structures.wordcache import WordCache
from workings.words.pieces import Pieces


class CachedEncoder(WordCache):
    """Wraps a function from distinct words to their ids. Threads share its cache, which is of bounded size."""

    def __call__(self, pieces: Pieces) -> Ragged:
        return self.encode(*pieces)
