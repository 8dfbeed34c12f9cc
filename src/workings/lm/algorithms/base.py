"""What all estimators share. Each gives three terms for an n-gram, and they mix with the order below:

    P(w | h) = (kept + freed × P(w | h without its first word)) / total

Under the unigrams lies the uniform distribution. A history that was never seen leaves the order below as it is.
"""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.lm.trie import Matches, Trie
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

_FEWEST_TO_TABULATE = 1000
_TOKENS_PER_PASS = 1 << 14  # the arrays of one pass stay in the processor's cache


class Terms(NamedTuple):
    kept: Array
    freed: Array
    total: Array

    def mix(self, lower: Array) -> Array:
        return (self.kept + self.freed * lower) / self.total


class Level(NamedTuple):
    """What one order did for the tokens of a text."""

    matches: Matches
    terms: Terms
    lower: Array
    mixed: Array


class Cell(NamedTuple):
    """The same for one token."""

    order: int
    history: int
    node: int
    kept: Any
    freed: Any
    total: Any
    shorter_history: int  # its node at the order below


class Markers(NamedTuple):
    """Which of `<s>`, `</s>` and `<unk>` a model knows. A table need have none, and a closed vocabulary no `<unk>`."""

    start: bool = True
    end: bool = True
    unknown: bool = True


class Estimator(ABC):
    is_normalized = True
    not_for_arpa = ""  # the reason, if there is one
    spreads_evenly = False  # every order mixes with the uniform distribution, and not with the order below
    weighs_childless_histories = False
    minds_unseen_histories = False

    def __init__(self, trie: Trie, order: int, markers: Markers, *, exact: bool = False) -> None:
        self.trie = trie
        self.order = order
        self.markers = markers
        self.exact = exact
        self.size = trie.size(1) - (not markers.end) - (not markers.unknown)

    @abstractmethod
    def terms(self, matches: Matches, below: Matches | None) -> Terms:
        """`below` has the same positions, and maybe more, at the order below."""

    @abstractmethod
    def exactly(self) -> "Estimator":
        """The same estimator in Fractions."""

    @abstractmethod
    def pack(self) -> Stored: ...

    def sizes(self) -> list[int]:
        """As an ARPA file counts them, where `<s>`, `</s>` and `<unk>` are unigrams."""
        return [self.trie.size(k) + (k == 1) for k in range(1, self.order + 1)]

    def facts(self) -> dict[str, Any]:
        """What it has estimated from the counts."""
        return {}

    def unseen_history_weight(self, skipped_orders: Any) -> Any:
        """If it minds them: the factor on the lower order, or on the uniform distribution if it spreads evenly."""
        return 1

    def number(self, value: Fraction | int) -> Any:
        return Fraction(value) if self.exact else float(value)

    def numbers(self, values: Any) -> Array:
        return (
            np.array([Fraction(value) for value in np.ravel(values).tolist()])
            if self.exact
            else np.array(values, float)
        )

    def uniform(self, ids: Array) -> Array:
        shares = np.full(len(ids), self.number(Fraction(1, self.size)))
        for id, is_known in ((BOUNDARY, self.markers.end), (UNKNOWN, self.markers.unknown)):
            if not is_known:
                shares[ids == id] *= 0
        return shares

    def probabilities(self, stream: Array, levels: list[Level] | None = None, *, bos: bool = True) -> Array:
        """Of each id of a stream, given those before it. `levels` collects what each order did."""
        walk = self.trie.walk(stream, self.order, childless=self.weighs_childless_histories, bos=bos)
        below = None
        if levels is None and not self.exact and len(stream) > _FEWEST_TO_TABULATE:
            probabilities = self.unigrams[stream]
            below = next(walk)
        else:
            probabilities = self.uniform(stream)
        reached = np.ones(len(stream) * self.minds_unseen_histories, np.int64)
        for matches in walk:
            positions = matches.positions
            terms = self.terms(matches, below)
            lower = self.uniform(stream[positions]) if self.spreads_evenly else probabilities[positions]
            probabilities[positions] = mixed = terms.mix(lower)
            below = matches
            if self.minds_unseen_histories:
                reached[positions] = matches.order
            if levels is not None:
                levels.append(Level(matches, terms, lower, mixed))
        if self.minds_unseen_histories:
            short = np.flatnonzero(reached < self.full_orders(stream, bos=bos))
            lower = self.uniform(stream[short]) if self.spreads_evenly else probabilities[short]
            skipped = (self.order - reached[short]).astype(probabilities.dtype)
            probabilities[short] = self.unseen_history_weight(skipped) * lower
        return probabilities

    def log10_probabilities(self, stream: Array, *, bos: bool = True) -> Array:
        """Of each id after the first. It goes in passes, each with the history that it needs, however long a line."""
        logs = np.empty(len(stream))
        for start in range(1, len(stream), _TOKENS_PER_PASS):
            stop = start + _TOKENS_PER_PASS
            history = min(start, self.order)
            with np.errstate(divide="ignore"):
                np.log10(self.probabilities(stream[start - history : stop], bos=bos)[history:], out=logs[start:stop])
        return logs[1:]

    @cached_property
    def unigrams(self) -> Array:
        """The probability of each id after no history."""
        ids = np.arange(self.trie.size(1))
        return self.terms(next(self.trie.walk(ids, 1)), None).mix(self.uniform(ids))

    def full_orders(self, stream: Array, *, bos: bool = True) -> Array:
        """For each token, the order of the n-gram that has all of its history."""
        places = np.arange(len(stream))
        starts = np.maximum.accumulate(np.where(np.roll(stream, 1) == BOUNDARY, places, 0))
        return np.minimum(places - starts + 1 + (self.markers.start and bos), self.order)
