"""The base of the estimators that work from counts."""

import pkgutil
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.stored import Stored
from workings.lm.algorithms.base import Cell, Estimator, Markers, Terms
from workings.lm.algorithms.smoothing import ALGORITHMS, Smoothing
from workings.lm.counts import Codebook, Counts, Masses, Pruned, unpack_wide_sums
from workings.lm.trie import UNSEEN, Matches


class Counted(Estimator):
    """A subclass says what an n-gram of each count keeps and frees. A pruned one frees all that it had."""

    needs_every_count = False

    def __init__(
        self,
        counts: Counts,
        order: int,
        markers: Markers,
        smoothing: Smoothing,
        *,
        exact: bool = False,
        wide: Sequence[Array] | None = None,
    ) -> None:
        super().__init__(counts.trie, order, markers, exact=exact)
        self.counts = counts
        self.smoothing = smoothing
        if counts.is_partial and self.needs_every_count:
            cause = f"{smoothing.algorithm} needs every n-gram, and the table lists only some of a history's followers"
            raise UsageError(cause, "List them all, or choose another --algorithm.")
        if smoothing.redistribute in ("evenly", "evenly-to-unseen"):
            self.spreads_evenly = True
            self.not_for_arpa = "it spreads freed mass evenly, and not by the order below"
        if counts.is_partial:
            self.not_for_arpa = "its table lists only some of the n-grams"
        self.masses = [
            Masses(counts, k, *self.amounts(k, codebook), wide[k - 1] if wide else None)
            for k, codebook in enumerate(counts.codebooks[:order], 1)
        ]

    def amounts(self, order: int, codebook: Codebook) -> tuple[Array, Array]:
        """Kept and freed, by code."""
        return self.numbers(codebook.counts), self.numbers(0 * codebook.counts)

    def lost(self, order: int, pruned: Pruned) -> Array:
        return pruned.counts

    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        kept, all_kept, freed = self.masses[matches.order - 1].gather(matches.firsts, matches.ends, matches.nodes)
        if self.counts.pruned:
            pruned = self.counts.pruned[matches.order - 1]
            freed += self.lost(matches.order, pruned)[pruned.codes[matches.histories]].astype(freed.dtype)
        return Terms(kept, freed, all_kept + freed)

    def exactly(self) -> "Counted":
        return type(self)(self.counts, self.order, self.markers, self.smoothing, exact=True)

    def pack(self) -> Stored:
        stored = Stored({}, {f"wide{k}": masses.wide for k, masses in enumerate(self.masses, 1)})
        return stored.add("counts", self.counts.pack())

    def count(self, cell: Cell) -> int:
        return int(self.counts.of(cell.order, np.array([cell.node]))[0])

    def follower_codes(self, cell: Cell) -> Array:
        first, end = self.trie.children[cell.order - 1][cell.history : cell.history + 2]
        return self.counts.codes[cell.order - 1][first:end]

    def follower_counts(self, cell: Cell) -> Array:
        return self.counts.codebooks[cell.order - 1].counts[self.follower_codes(cell)]

    def pruned_mass(self, cell: Cell) -> int:
        """What the history's pruned followers free."""
        if not self.counts.pruned:
            return 0
        pruned = self.counts.pruned[cell.order - 1]
        return int(self.lost(cell.order, pruned)[pruned.codes[cell.history]])

    def history_terms(self, order: int, histories: Array) -> tuple[Matches, Terms]:
        """The plain sums over each history's followers, before a subclass has changed them."""
        places = np.arange(len(histories))
        matches = Matches(order, places, histories, *self.trie.ranges(order, histories), np.full(len(places), UNSEEN))
        return matches, Counted.terms(self, matches, None)

    def history_count(self, cell: Cell) -> Any:
        return round(self.history_terms(cell.order, np.array([cell.history]))[1].total[0])

    def opens_line(self, order: int, histories: Any) -> Any:
        """Whether each history starts with `<s>`. It then also stands for those that more padding would make."""
        return histories < self.opening_histories[order - 1]

    @cached_property
    def opening_histories(self) -> list[int]:
        """They are the first nodes of each order."""
        sizes = [0, 1]
        for children in self.trie.children[1:]:
            sizes.append(int(children[sizes[-1]]))
        return sizes


def estimator_for(smoothing: Smoothing) -> type[Counted]:
    backs_off = smoothing.redistribute in ("back-off", "evenly-to-unseen")
    name = "absolute:AbsoluteBackOff" if backs_off else ALGORITHMS[smoothing.algorithm]
    return pkgutil.resolve_name(f"{__package__}.{name}")


def unpack_counted(stored: Stored, settings: Stored, markers: Markers) -> Counted:
    """The estimator that a card's settings name, over its stored counts."""
    counts = Counts.unpack(stored.part("counts"))
    smoothing = Smoothing.from_settings(settings.facts)
    order = settings.number("order", int, 1, counts.trie.order)
    if smoothing.algorithm == "interpolation":
        settings.require(len(smoothing.weights or ()) in (order, order + 1), "weights")
    wide = [unpack_wide_sums(stored, counts.trie, k) for k in range(1, order + 1)]
    return estimator_for(smoothing)(counts, order, markers, smoothing, wide=wide)
