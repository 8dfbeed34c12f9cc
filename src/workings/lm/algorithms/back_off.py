"""Backing off: a seen n-gram has its discounted share, and only the unseen followers get what was freed.

P(w | h) = kept(hw) / c(h) if hw was seen, and else α(h) × P(w | h without its first word)
α(h) = (freed(h) / c(h)) / (1 − the sum of that lower probability over the words seen after h)
"""

from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.lm.algorithms.base import Cell, Terms
from workings.lm.algorithms.counted import Counted
from workings.lm.counts import WIDE
from workings.lm.trie import Matches, require_suffixes

_Followers = tuple[Array, Array, Array]  # those of history i are words[firsts[i]:ends[i]]


class BackOff(Counted):
    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        (kept, freed, total), is_full = self._discounted(matches, super().terms(matches, below))
        passed = 0 * freed
        unseen = np.flatnonzero((kept == 0) & ~is_full)
        passed[unseen] = freed[unseen] / self._unclaimed(matches.take(unseen), below)
        return Terms(kept, passed, total)

    def unclaimed(self, cell: Cell) -> Any:
        """What the order below leaves for the words that were not seen after the history."""
        matches = self.history_terms(cell.order, np.array([cell.history]))[0]
        below = self.history_terms(cell.order - 1, np.array([cell.shorter_history]))[0]
        return self._unclaimed(matches, below)[0]

    def _discounted(self, matches: Matches, terms: Terms) -> tuple[Terms, Array]:
        """A history that every word has followed is not discounted. One that would free nothing counts one more."""
        is_full = self._followers(matches) == self.size
        kept = np.where(is_full, self.counts.of(matches.order, matches.nodes).astype(terms.kept.dtype), terms.kept)
        extra = (terms.freed == 0) & ~is_full
        return Terms(kept, terms.freed + extra, terms.total + extra), is_full

    def _followers(self, matches: Matches) -> Array:
        return matches.ends - matches.firsts - (matches.order == 1) * self.unseen_words

    def _unclaimed(self, matches: Matches, below: Matches | None) -> Array:
        if below is None or self.spreads_evenly:
            return self.numbers(self.size - self._followers(matches)) / self.size
        places = below.positions.searchsorted(matches.positions)
        require_suffixes(places < len(below.positions))
        shorter, terms = self.history_terms(below.order, below.histories[places])
        require_suffixes(shorter.ends - shorter.firsts >= matches.ends - matches.firsts)
        (_, _, total), is_full = self._discounted(shorter, terms)
        claimed = 0 * total
        lower = self.masses[below.order - 1]
        known = self._claimed_by_wide[matches.order - 1]
        longer, shorter_followers = ((m.firsts, m.ends, self.trie.words[m.order - 1]) for m in (matches, shorter))
        add_up = _claimed.plain if self.exact else _claimed
        add_up(longer, shorter_followers, lower.codes, lower.amounts, is_full, known, claimed)
        return (total - claimed) / total

    @cached_property
    def unseen_words(self) -> int:
        codebook = self.counts.codebooks[0]
        return int(codebook.ngrams[codebook.counts == 0].sum())

    @cached_property
    def _claimed_by_wide(self) -> list[Array]:
        """Filled as histories are asked about."""
        dtype = object if self.exact else float
        return [np.zeros(self.trie.size(k) // WIDE + 1, dtype) for k in range(1, self.order + 1)]


@kernel
def _claimed(
    longer: _Followers,
    shorter: _Followers,
    codes: Array,
    amounts: Array,
    is_full: Array,
    known: Array,
    claimed: Array,
) -> None:
    """What the shorter history keeps for the longer one's followers, all of which follow it too."""
    (firsts, ends, words) = longer
    (lower_firsts, lower_ends, lower_words) = shorter
    for i in range(len(claimed)):
        is_wide = ends[i] - firsts[i] >= WIDE
        if is_wide and known[firsts[i] // WIDE]:
            claimed[i] = known[firsts[i] // WIDE]
            continue
        low = lower_firsts[i]
        for node in range(firsts[i], ends[i]):
            high = lower_ends[i] - 1
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if lower_words[middle] < words[node] else (low, middle)
            claimed[i] += amounts[codes[low], 0] + amounts[codes[low], 1] * int(is_full[i])
        if is_wide:
            known[firsts[i] // WIDE] = claimed[i]
