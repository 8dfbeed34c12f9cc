"""Breaking ties between suffixes by prefix doubling (Larsson and Sadakane, 2007).

Suffixes that agree in their first h symbols are ordered by the ranks of those that start h further on, which settles
2h symbols. Only tied suffixes are visited, so this is quick where few are tied for long. Elsewhere it gives up.
"""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned


def break_ties(ranks: Array, tied: Array) -> bool:
    """A suffix's rank is how many are known to sort before it. The last is not tied. Returns whether now none is."""
    budget, reach = len(ranks), 1
    while 0 < 2 * len(tied) <= budget:
        budget -= len(tied)
        keys = ranks[tied].astype(np.int64) << 32 | ranks[tied + reach]
        still_tied = np.empty_like(tied)
        tied = still_tied[: _rank_again(keys, np.argsort(keys), tied, ranks, still_tied)]
        reach *= 2
    return not len(tied)


@kernel
def _rank_again(keys: Array, order: Array, tied: Array, ranks: Array, still_tied: Array) -> int:
    """A key is a suffix's rank, and then that of the one further on. Returns how many are still tied."""
    count = old_start = new_start = 0
    previous = -1
    for i in range(len(order)):
        key = keys[unsigned(order[i])]
        suffix = tied[unsigned(order[i])]
        old_start = old_start if key >> 32 == previous >> 32 else i
        new_start = new_start if key == previous else i
        ranks[unsigned(suffix)] = (key >> 32) + new_start - old_start
        still_tied[unsigned(count)] = suffix
        count += key == previous or (i + 1 < len(order) and key == keys[unsigned(order[i + 1])])
        previous = key
    return count
