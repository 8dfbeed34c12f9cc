"""Choosing tokens from any model that can say what comes next: greedily, by beam, or by sampling."""

import math
from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple, Protocol, Unpack

import numpy as np

from workings.algorithms.distribution import EVERY_TOKEN, Distribution
from workings.algorithms.settings import MOST_SEQUENCES, DecodingOptions
from workings.core.errors import UsageError
from workings.core.options import settled

_WIDE_NUCLEUS, _MARGIN = 0.3, 1e-7
_ROUNDING = 1e-12  # 0.8 + 0.15 must count as 0.95


class NextToken(Protocol):
    """A state is whatever the model needs to remember. `end` and `unknown` are ids, if it has such tokens."""

    end: int | None
    unknown: int | None

    def start(self, prefix: str) -> Any: ...

    def advance(self, state: Any, id: int) -> Any: ...

    def distribution(self, state: Any) -> Distribution: ...

    def name(self, id: int) -> str: ...

    def text(self, prefix: str, ids: Sequence[int]) -> str: ...


class Hypothesis(NamedTuple):
    ids: tuple[int, ...]
    log10_probability: float
    state: Any
    probability: Any = 1  # exact, if the model's are
    last_probability: Any = 1  # that of its last token


class Choice(NamedTuple):
    """One step of sampling: what the model offered, what was left of that, and the token drawn."""

    offered: Distribution
    kept: Distribution
    id: int


class BeamStep(NamedTuple):
    kept: list[Hypothesis]
    cut: list[Hypothesis]


def _best_first(extension: tuple[Hypothesis, bool]) -> Any:
    """Exact probabilities tie exactly, which their logarithms may not."""
    hypothesis, _ = extension
    return -hypothesis.probability if isinstance(hypothesis.probability, Fraction) else -hypothesis.log10_probability


class Decoder:
    """Temperature, top-k and the nucleus apply in that order, each to what the one before has left."""

    def __init__(self, model: NextToken, **options: Unpack[DecodingOptions]) -> None:
        asked = settled(DecodingOptions, options)
        self.model = model
        self.strategy: str | None = asked["strategy"]
        self.max_tokens: int = asked["max_tokens"]
        self.temperature: Fraction = asked["temperature"]
        self.top_k: int | None = asked["top_k"]
        self.top_p: Fraction | None = asked["top_p"]
        self.exceed_top_p: bool = asked["exceed_top_p"]
        self.beam: int | None = asked["beam"]
        self.allow_unknown: bool = asked["allow_unknown"]
        if self.beam and self.strategy not in (None, "beam"):
            raise UsageError(f"--strategy {self.strategy} has no beam", "Leave one of the two out.")

    @property
    def width(self) -> int:
        """Of the beam, or 0."""
        return self.beam or 5 * (self.strategy == "beam")

    @property
    def is_greedy(self) -> bool:
        return self.strategy == "greedy" or not self.temperature

    def generate(self, prefix: str, random: Random, steps: list[Any] | None = None) -> list[int]:
        """`steps` collects a Choice or a BeamStep for each token."""
        state, ids = self.model.start(prefix), list[int]()
        if self.width:
            return list(self._search(state, steps)[0].ids)
        while len(ids) < self.max_tokens and not self._has_ended(ids):
            offered = self.model.distribution(state)
            if not offered.total:
                break
            ids.append(self._draw(self.before_nucleus(offered), random))
            state = self.model.advance(state, ids[-1])
            if steps is not None and (kept := self.truncated(offered)):
                steps.append(Choice(offered, kept, ids[-1]))
        return ids

    def reachable(self, prefix: str) -> list[tuple[tuple[int, ...], Any]]:
        """Every sequence that can come out, with its chance; for a beam, those left in it, with their probability."""
        if self.width:
            return [(found.ids, found.probability) for found in self._search(self.model.start(prefix), None)]
        done: list[tuple[tuple[int, ...], Any]] = []
        growing: list[tuple[tuple[int, ...], Any, Any]] = [((), 1, self.model.start(prefix))]
        while growing:
            ids, chance, state = growing.pop()
            is_whole = len(ids) == self.max_tokens or self._has_ended(ids)
            if is_whole or not (kept := self.truncated(self.model.distribution(state))):
                done.append((ids, chance))
                continue
            following, weights = kept.top(MOST_SEQUENCES + 1)
            if len(done) + len(growing) + len(following) > MOST_SEQUENCES:
                cure = "Lower --max-tokens, or narrow each step with --top-k or --top-p."
                raise UsageError(f"over {MOST_SEQUENCES:,} sequences are reachable, too many to list", cure)
            for id, weight in zip(following[::-1].tolist(), weights[::-1].tolist(), strict=True):
                growing.append(((*ids, id), chance * weight / kept.total, self.model.advance(state, id)))
        return sorted(done, key=lambda entry: -entry[1])

    def truncated(self, weights: Distribution) -> Distribution | None:
        """None at a dead end."""
        return self._nucleus(self.before_nucleus(weights)) if weights.total else None

    def _draw(self, weights: Distribution, random: Random) -> int:
        """A wide nucleus takes long to list. So a token is drawn from all, and drawn again if it lies outside."""
        if self.top_p is None or Fraction(self.top_p) < _WIDE_NUCLEUS:
            return self._nucleus(weights).draw(random)
        needed = float(self.top_p) * weights.total
        while True:
            id = weights.draw(random)
            if weights.total_above(weights.weight(id) * (1 - _MARGIN)) < needed * (1 - _MARGIN):
                return id
            is_at_edge = weights.total_above(weights.weight(id) * (1 + _MARGIN)) < needed * (1 + _MARGIN)
            if is_at_edge and self._nucleus(weights).weight(id):
                return id

    def before_nucleus(self, weights: Distribution) -> Distribution:
        unknown = self.model.unknown
        if (
            not self.allow_unknown
            and unknown is not None
            and 0 < weights.weight(unknown) < weights.total * (1 - _ROUNDING)
        ):
            weights = weights.without(unknown)
        top_k = 1 if self.is_greedy else self.top_k
        if top_k:
            weights = Distribution.of(*weights.top(top_k))
        if self.temperature not in (0, 1):
            power = 1 / Fraction(self.temperature)
            weights = weights.tempered(int(power) if power.denominator == 1 and power < 100 else float(power))
        return weights

    def _nucleus(self, weights: Distribution) -> Distribution:
        if self.top_p is None:
            return weights
        needed = Fraction(self.top_p) * weights.total
        if not isinstance(needed, Fraction):
            needed += weights.total * (_ROUNDING if self.exceed_top_p else -_ROUNDING)
        count = 256
        while True:
            ids, heaviest = weights.top(count)
            size = np.cumsum(heaviest).searchsorted(needed, "right" if self.exceed_top_p else "left") + 1
            if size <= len(ids) or len(ids) < count:
                return Distribution.of(ids[:size], heaviest[:size])
            count = min(8 * count, EVERY_TOKEN)

    def _search(self, state: Any, steps: list[Any] | None) -> list[Hypothesis]:
        """A sequence that has ended keeps its place in the beam until better ones push it out."""
        beam = [Hypothesis((), 0.0, state)]
        for _ in range(self.max_tokens):
            if all(self._has_ended(known.ids) for known in beam):
                break
            ranked = sorted((new for known in beam for new in self._extended(known)), key=_best_first)
            beam = [
                new._replace(state=self.model.advance(new.state, new.ids[-1])) if grew else new
                for new, grew in ranked[: self.width]
            ]
            if steps is not None:
                steps.append(BeamStep(beam, [new for new, _ in ranked[self.width :]]))
        return beam

    def _extended(self, known: Hypothesis) -> list[tuple[Hypothesis, bool]]:
        """Each with its parent's state, and whether it is longer than its parent."""
        offered = None if self._has_ended(known.ids) else self.model.distribution(known.state)
        if not offered or not (kept := self.truncated(offered)):
            return [(known, False)]
        ids = kept.top(self.width + 1)[0]
        extended = []
        for id, weight in zip(ids.tolist(), offered.at(ids).tolist(), strict=True):
            log = known.log10_probability + math.log10(weight)
            extended.append((Hypothesis((*known.ids, id), log, known.state, known.probability * weight, weight), True))
        return extended

    def _has_ended(self, ids: Sequence[int]) -> bool:
        return bool(ids) and ids[-1] == self.model.end
