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

# A pair that reaches the minimum count: its row in the table, its symbols, and its count when last seen.
_CANDIDATE = np.dtype([("row", np.int64), ("left", np.int64), ("right", np.int64), ("count", np.int64)], align=True)


def fitting_min_count(symbols: Symbols, counts: Array, marker: bytes, merges: int) -> int:
    """The score favours rare pairs, so compression is best at the highest minimum that still fills the vocabulary.

    Trials find it from above: the merges that a minimum allows grow a little slower than the words that reach it.
    """
    rank = merges / 12
    min_count = counts.sum()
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
    table = PairTable(words, counts, len(spellings))
    known = words.values >= 0
    uses = np.bincount(words.values[known], np.repeat(counts, words.lengths)[known], len(spellings))
    lengths = np.array(list(map(len, spellings)))
    candidates = np.zeros(0, _CANDIDATE)
    tied = np.zeros(0, np.int64)
    size = 0
    seen = 0
    while True:
        candidates = grown(candidates, size + table.size - seen)
        tied = grown(tied, len(candidates))
        pairs = table.pairs
        size = _admit(pairs, seen, min_count, lengths, candidates, size)
        seen = len(pairs)
        size, ties, score = _best(pairs, min_count, uses, candidates, size, tied)
        if not ties:
            return
        best = pairs[tied[:ties], LEFT : RIGHT + 1].tolist()
        left, right = min(best, key=lambda pair: (spellings[pair[LEFT]], spellings[pair[RIGHT]]))
        if history:
            history.add_merge((left, right), table, spellings, min_count, uses)
        joined = table.merge(left, right)
        new = len(spellings)
        spellings.append(spellings[left] + spellings[right].removeprefix(marker))
        uses = grown(uses, new + 1)
        uses[left] -= joined
        uses[right] -= joined
        uses[new] = joined
        lengths = grown(lengths, new + 1)
        lengths[new] = len(spellings[new])
        if history:
            history.add_outcome(table, spellings)
        yield Merge(left, right, score)


@kernel
def _admit(pairs: Array, seen: int, min_count: int, lengths: Array, candidates: Array, size: int) -> int:
    """Add the pairs from row `seen` on that are frequent and short enough. Returns the number of candidates."""
    for row in range(seen, len(pairs)):
        left = pairs[row, LEFT]
        right = pairs[row, RIGHT]
        if pairs[row, COUNT] >= min_count and lengths[left] + lengths[right] <= MAX_TOKEN_BYTES:
            candidate = candidates[size]
            candidate["row"] = row
            candidate["left"] = left
            candidate["right"] = right
            candidate["count"] = pairs[row, COUNT]
            size += 1
    return size


@kernel
def _best(
    pairs: Array, min_count: int, uses: Array, candidates: Array, size: int, tied: Array
) -> tuple[int, int, float]:
    """Put the rows of the best pairs in `tied`. Returns the number of candidates left, that of the best, and the score.

    A pair's count only falls, so a candidate keeps the last one known, and is looked up only if that could win.
    """
    best = 0.0
    ties = i = 0
    while i < size:
        candidate = candidates[unsigned(i)]
        product = uses[unsigned(candidate["left"])] * uses[unsigned(candidate["right"])]
        if candidate["count"] >= 0.999 * best * product:
            candidate["count"] = pairs[candidate["row"], COUNT]
            if candidate["count"] < min_count:
                size -= 1
                candidates[i] = candidates[size]
                continue
            score = candidate["count"] / product
            if score > best:
                best = score
                ties = 0
            if score == best:
                tied[ties] = candidate["row"]
                ties += 1
        i += 1
    return size, ties, best
