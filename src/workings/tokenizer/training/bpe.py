"""Learning BPE (Sennrich et al., 2016): again and again, merge the most frequent pair of adjacent symbols.

This is the whole algorithm. Of equally frequent pairs, the first in alphabetical order wins.

>>> from collections import Counter
>>> from itertools import pairwise
>>> def plain_bpe(counts):
...     words = {word: list(word) for word in counts}
...     while True:
...         pairs = Counter()
...         for word, symbols in words.items():
...             for pair in pairwise(symbols):
...                 pairs[pair] += counts[word]
...         if not pairs:
...             return
...         left, right = min(pairs, key=lambda pair: (-pairs[pair], pair))
...         yield left, right
...         for symbols in words.values():
...             for at in range(len(symbols)):
...                 if symbols[at : at + 2] == [left, right]:
...                     symbols[at : at + 2] = [left + right]
>>> counts = {"low": 5, "lower": 2, "newest": 6, "widest": 3, "banana": 2, "aaaaa": 1}
>>> list(plain_bpe(counts))[:4]
[('e', 's'), ('es', 't'), ('l', 'o'), ('lo', 'w')]

It counts every pair again for each merge. `learn_merges` counts once: `pairs.py` corrects the counts around the places
that a merge changes, and `frequent_pairs.py` keeps the best pairs in a heap. The merges are the same:

>>> spellings = [bytes([byte]) for byte in range(256)]
>>> table = PairTable(Ragged.of_bytes([word.encode() for word in counts]), np.array([*counts.values()]), 256)
>>> merges = list(learn_merges(table, spellings, min_count=1))
>>> [(spellings[left].decode(), spellings[right].decode()) for left, right, _ in merges] == list(plain_bpe(counts))
True
"""

from collections.abc import Iterator

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.tokenizer.training.frequent_pairs import MAX_TOKEN_BYTES, FrequentPairs, Merge
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import PairTable

_MOST_AT_ONCE = 512


def assured_count(words: Ragged, counts: Array, merges: int) -> int:
    """A count that the pair of each of the first so many merges reaches. `words` are distinct rows of bytes.

    Until a word is one token it has a pair that is as frequent as itself, and each word needs a last merge of its own.
    """
    lengths = words.lengths
    candidates = counts[(lengths > 1) & (lengths <= MAX_TOKEN_BYTES)]
    return int(np.partition(candidates, -merges)[-merges]) if 0 < merges <= len(candidates) else 0


def learn_merges(
    table: PairTable, spellings: list[bytes], min_count: int, history: History | None = None, *, only_new: bool = False
) -> Iterator[Merge]:
    """Make merges until no pair is frequent enough. Each adds its spelling to `spellings`."""
    queue = FrequentPairs(table, spellings, min_count, only_new=only_new)
    alphabet = len(spellings)
    while True:
        if history and (best := queue.best()):
            history.add_merge((best.left, best.right), table, spellings, min_count)
        # The first merges touch most words, so they come a few at a time, for progress and Ctrl-C.
        at_once = 1 if history else min(1 + (len(spellings) - alphabet) // 8, _MOST_AT_ONCE)
        if not (merges := queue.merge_best(at_once)):
            return
        for merge in merges:
            spellings.append(spellings[merge.left] + spellings[merge.right])
            if history:
                history.add_outcome(table, spellings)
            yield merge
