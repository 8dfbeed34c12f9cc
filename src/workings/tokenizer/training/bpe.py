"""Learning BPE: again and again, merge the most frequent pair of adjacent symbols."""

from collections.abc import Iterator

from workings.tokenizer.training.frequent_pairs import FrequentPairs, Merge
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import PairTable

_MOST_AT_ONCE = 512


def learn_merges(
    table: PairTable, spellings: list[bytes], min_count: int, history: History | None = None, *, only_new: bool = False
) -> Iterator[Merge]:
    """Make merges until no pair is frequent enough. Each adds its spelling to `spellings`."""
    queue, alphabet = FrequentPairs(table, spellings, min_count, only_new=only_new), len(spellings)
    while True:
        if history and (best := queue.best()):
            history.add_merge(best[:2], table, spellings, min_count)
        # The first merges touch most words, so they come a few at a time, for progress and Ctrl-C.
        at_once = 1 if history else min(1 + (len(spellings) - alphabet) // 8, _MOST_AT_ONCE)
        if not (merges := queue.merge_best(at_once)):
            return
        for merge in merges:
            spellings.append(spellings[merge.left] + spellings[merge.right])
            yield merge
