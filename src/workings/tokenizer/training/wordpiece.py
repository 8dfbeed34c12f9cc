"""Learning WordPiece: again and again, merge the pair with the highest score c(xy) / (c(x) × c(y)).

A merge changes the score of every pair that holds x or y, so a heap would not help. Each step scans the pairs that
reach the minimum count, which are few.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from workings.core.arrays import Array, grown
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.tokenizer.training.frequent_pairs import MAX_TOKEN_BYTES, Merge
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import COUNT, LEFT, RIGHT, PairTable
from workings.tokenizer.training.symbols import Symbols, count_at_rank

_ROW, _LEFT, _RIGHT, _BOUND = range(4)


def fitting_min_count(symbols: Symbols, counts: Array, marker: bytes, merges: int) -> int:
    """The score favours rare pairs, so compression is best at the highest minimum that still fills the vocabulary.

    Trials find it from above: the merges that a minimum allows grow a little slower than the words that reach it.
    """
    rank, min_count = merges / 12, counts.sum()
    while (min_count := min(count_at_rank(counts, int(rank)), min_count - 1)) > 1:
        trial = learn_merges(symbols._replace(spellings=symbols.spellings.copy()), counts, marker, min_count)
        made = sum(1 for _ in islice(trial, merges))
        if made == merges:
            return int(min_count)
        rank = (rank + 1) * 1.02 * min(merges / (made + 1), 10) ** 1.1
    return 1


def learn_merges(
    symbols: Symbols, counts: Array, marker: bytes, min_count: int, history: History | None = None
) -> Iterator[Merge]:
    """Ties go to the smallest (left, right) by spelling. Each merge adds its spelling to `symbols.spellings`."""
    spellings, words = symbols
    table, known = PairTable(words, counts, len(spellings)), words.values >= 0
    uses = np.bincount(words.values[known], np.repeat(counts, words.lengths)[known], len(spellings))
    lengths = np.array(list(map(len, spellings)))
    candidates = np.zeros((0, 4), np.int64)
    tied = np.zeros(0, np.int64)
    size = 0
    seen = 0
    while True:
        candidates = grown(candidates, size + table.size - seen)
        tied = grown(tied, len(candidates))
        size, ties, score = _best(table.pairs, seen, min_count, uses, lengths, candidates, size, tied)
        if not ties:
            return
        seen, pairs = table.size, candidates[tied[:ties], _LEFT:_BOUND].tolist()
        left, right = min(pairs, key=lambda pair: (spellings[pair[0]], spellings[pair[1]]))
        if history:
            history.add_merge((left, right), table, spellings, min_count, uses)
        joined, new = table.merge(left, right), len(spellings)
        spellings.append(spellings[left] + spellings[right].removeprefix(marker))
        uses, lengths = grown(uses, new + 1), grown(lengths, new + 1)
        uses[left] -= joined
        uses[right] -= joined
        uses[new], lengths[new] = joined, len(spellings[new])
        yield Merge(left, right, score)


@kernel
def _best(
    pairs: Array, seen: int, min_count: int, uses: Array, lengths: Array, candidates: Array, size: int, tied: Array
) -> tuple[int, int, float]:
    """Takes in the pairs from row `seen` on. Returns the number of candidates, that of the best, and their score.

    A pair's count only falls, so a candidate keeps the last one known, and is looked up only if that could win.
    """
    for row in range(seen, len(pairs)):
        left, right = pairs[row, LEFT], pairs[row, RIGHT]
        if pairs[row, COUNT] >= min_count and lengths[left] + lengths[right] <= MAX_TOKEN_BYTES:
            entry, size = candidates[size], size + 1
            entry[_ROW], entry[_LEFT], entry[_RIGHT], entry[_BOUND] = row, left, right, pairs[row, COUNT]
    best, ties, i = 0.0, 0, 0
    while i < size:
        entry = candidates[unsigned(i)]
        product = uses[unsigned(entry[_LEFT])] * uses[unsigned(entry[_RIGHT])]
        if entry[_BOUND] >= 0.999 * best * product:
            entry[_BOUND] = pairs[entry[_ROW], COUNT]
            if entry[_BOUND] < min_count:
                size -= 1
                for column in range(4):
                    entry[column] = candidates[size, column]
                continue
            score = entry[_BOUND] / product
            if score >= best:
                ties, best = ties * (score == best) + 1, score
                tied[ties - 1] = i
        i += 1
    return size, ties, best
