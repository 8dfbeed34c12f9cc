"""The weights of the next token, without a cell for each word of a large vocabulary.

An n-gram model lists a few tokens after a history, and scales a shorter history's weights for all others. Shorter
histories recur, so what has been sorted or summed for them is kept.
"""

from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from workings.core.arrays import Array

EVERY_TOKEN = 1 << 40
_MOST_REJECTIONS, _LONGEST_RANKING_KEPT = 200, 1024


class Distribution:
    """`weights` for the ascending `ids`, and `scale` × `below` for any other token. They may be Fractions."""

    def __init__(
        self,
        ids: Array,
        weights: Array,
        scale: Any = 0,
        below: "Distribution | None" = None,
        *,
        replaced: Array | None = None,
    ) -> None:
        """`replaced` is `below.at(ids)`, for a caller that has it already."""
        if replaced is not None:
            self._replaced = replaced
        self._ids, self._weights, self._scale, self._below = ids, weights, scale, below if scale else None
        self._ranked = 0, ids[:0], weights[:0]
        self._tempered: tuple[Any, Distribution] = 1, self

    @classmethod
    def of(cls, ids: Array, weights: Array) -> "Distribution":
        """From ids in any order."""
        order = np.argsort(ids)
        return cls(ids[order], weights[order])

    def without(self, id: int) -> "Distribution":
        return Distribution(np.array([id], self._ids.dtype), np.zeros(1, self._weights.dtype), 1, self)

    def scaled(self, factor: Any) -> "Distribution":
        return Distribution(self._ids[:0], self._weights[:0], factor, self)

    def weight(self, id: int) -> Any:
        place = self._ids.searchsorted(self._ids.dtype.type(id))
        if place < len(self._ids) and self._ids[place] == id:
            return self._weights[place]
        return self._scale * self._below.weight(id) if self._below else 0

    def at(self, ids: Array) -> Array:
        places, listed = self._find(ids)
        if len(self._ids) and listed.all():
            return self._weights[places]
        weights = self._scale * self._below.at(ids) if self._below else np.zeros(len(ids), self._weights.dtype)
        weights[listed] = self._weights[places[listed]]
        return weights

    @cached_property
    def total(self) -> Any:
        rest = self._below.total - self._replaced.sum() if self._below else 0
        return self._weights.sum() + self._scale * max(rest, 0)

    def total_above(self, weight: float) -> float:
        if self._below is None:
            ascending, running = self._ascending
            return running[-1] - running[ascending.searchsorted(weight, "right")]
        lower = weight / self._scale
        rest = self._below.total_above(lower) - self._replaced @ (self._replaced > lower)
        return self._weights @ (self._weights > weight) + self._scale * rest

    def top(self, count: int) -> tuple[Array, Array]:
        """The heaviest tokens and their weights, falling. Those of weight zero are never among them."""
        depth, ids, weights = self._ranked
        if count > depth:
            ids, weights = self._rank(count)
            if len(ids) <= _LONGEST_RANKING_KEPT:
                self._ranked = count if len(ids) == count else EVERY_TOKEN, ids, weights
        return ids[:count], weights[:count]

    def draw(self, random: Random) -> int:
        point = random.random() * self.total
        if self._below is None or (len(self._ids) and point < self._running[-1]):
            return int(self._ids[self._running.searchsorted(min(point, np.nextafter(self._running[-1], 0)), "right")])
        for _ in range(_MOST_REJECTIONS):
            id = self._below.draw(random)
            place = self._ids.searchsorted(self._ids.dtype.type(id))
            if place == len(self._ids) or self._ids[place] != id:
                return id
        ids, weights = self._below.top(EVERY_TOKEN)
        unlisted = ~self._find(ids)[1]
        return Distribution.of(ids[unlisted], weights[unlisted]).draw(random) if unlisted.any() else self.draw(random)

    def tempered(self, power: Any) -> "Distribution":
        """Each weight over the largest, to a power."""
        known, tempered = self._tempered
        if power != known:
            tempered = self._temper(power)
            self._tempered = power, tempered
        return tempered

    def _temper(self, power: Any) -> "Distribution":
        peak = self._peak
        if self._below is None:
            return Distribution(self._ids, (self._weights / peak) ** power)
        ratio = self._scale * self._below._peak / peak
        if np.log(float(ratio)) * power < 10:  # beyond, the listed tokens' share of `below` would swamp the rest
            replaced = (self._replaced / self._below._peak) ** power
            weights, below = (self._weights / peak) ** power, self._below.tempered(power)
            return Distribution(self._ids, weights, ratio**power, below, replaced=replaced)
        return Distribution.of(*self.top(EVERY_TOKEN)).tempered(power)

    @cached_property
    def _peak(self) -> Any:
        own = self._weights.max(initial=0)
        return own if self._below is None or own >= self._scale * self._below._peak else self.top(1)[1].max()

    @cached_property
    def _replaced(self) -> Array:
        assert self._below
        return self._below.at(self._ids)

    @cached_property
    def _ascending(self) -> tuple[Array, Array]:
        ascending = np.sort(self._weights)
        return ascending, np.append(0, np.cumsum(ascending))

    @cached_property
    def _running(self) -> Array:
        return np.cumsum(self._weights, dtype=float)

    @cached_property
    def _own_ranking(self) -> tuple[Array, Array]:
        order = np.argsort(-self._weights, kind="stable")[: np.count_nonzero(self._weights)]
        return self._ids[order], self._weights[order]

    def _find(self, ids: Array) -> tuple[Array, Array]:
        if not len(self._ids):
            return np.zeros(len(ids), np.int64), np.zeros(len(ids), np.bool_)
        is_dense = self._ids[-1] == len(self._ids) - 1
        places = np.minimum(ids if is_dense else self._ids.searchsorted(ids), len(self._ids) - 1)
        return places, self._ids[places] == ids

    def _rank(self, count: int) -> tuple[Array, Array]:
        own_ids, own_weights = (column[:count] for column in self._own_ranking)
        depth = count
        while self._below:
            others, lower = self._below.top(depth)
            unlisted = ~self._find(others)[1]
            ids, weights = np.append(own_ids, others[unlisted]), np.append(own_weights, self._scale * lower[unlisted])
            order = np.argsort(-weights, kind="stable")[:count]
            if len(others) < depth or (len(order) == count and weights[order[-1]] >= self._scale * lower[-1]):
                return ids[order], weights[order]
            depth = 2 * depth + 2
        return own_ids, own_weights
