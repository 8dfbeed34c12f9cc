"""Fitting a mixture's weights to held-out text by EM (Jelinek and Mercer, 1980), and measuring on that text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.progress import log
from workings.documents.corpus import Data
from workings.documents.training import TrainingText
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.mixture import Member
from workings.lm.normalizing import powers_of_ten
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, unwraps, with_boundaries

_MOST_ROUNDS, _SETTLED = 2000, 1e-7
_DECIMALS = 5


class Dev:
    """Held-out text in the union's ids, and the probability that each part gives to each of its tokens."""

    def __init__(self, data: Data, lexicon: Lexicon, members: Sequence[Member], workers: Workers) -> None:
        text = TrainingText(data, "Fitting weights", unwrap=unwraps(lexicon.units))
        streams = [with_boundaries(lexicon.encode(chunk.sequences()[0]))[1:] for chunk in text]
        self.facts = text.facts()
        self._members = members
        self._stream = np.concatenate([np.full(1, BOUNDARY, np.int32), *streams])
        self._is_predicted = (self._stream[1:] != BOUNDARY) | members[0].estimator.markers.end
        self._tokens = self._stream[1:][self._is_predicted]
        self._probabilities = np.stack(workers.run(self._by_part, members))
        self._is_possible = self._probabilities.any(axis=0)
        self._check()

    def weights(self) -> list[float]:
        """Rounded, so that those on the card are the ones used. None is zero, so no part's words become impossible."""
        weights = np.maximum(_maximize(self._probabilities[:, self._is_possible]), 10**-_DECIMALS).round(_DECIMALS)
        weights[weights.argmax()] += 1 - weights.sum()
        return weights.round(_DECIMALS).tolist()

    def scores(self, weights: Sequence[float], mixture: Estimator) -> dict[str, Any]:
        """For the card. All the perplexities are of the same tokens, over the same vocabulary."""
        exact = np.einsum("p,pt->t", weights, self._probabilities)
        mixed = powers_of_ten(mixture.log10_probabilities(self._stream)[self._is_predicted])
        return {
            "dev_perplexity": self._perplexity(mixed),
            "dev_perplexity_of_exact_sum": self._perplexity(exact),
            "dev_perplexity_of_parts": list(map(self._perplexity, self._probabilities)),
            "dev_tokens": len(self._tokens),
            "dev_unknown": _unknown(self._tokens),
            "dev_unknown_to_parts": [_unknown(member.own_ids[self._tokens]) for member in self._members],
        }

    def _by_part(self, member: Member) -> Array:
        logs = member.estimator.log10_probabilities(member.own_ids[self._stream])
        return powers_of_ten(logs[self._is_predicted]) * member.portions()[self._tokens]

    def _check(self) -> None:
        words = self._tokens != BOUNDARY
        if not (self._is_possible & words & (self._tokens != UNKNOWN)).any():
            cure = "Check that it is text like theirs, and split as theirs was."
            raise UsageError("the models can predict no word of the dev text", cure)
        if (unknown := _unknown(self._tokens) / np.count_nonzero(words)) > 1 / 2:
            notice = "%.0f%% of the dev text's tokens are unknown. Is it split as the models' was? See --tokenizer."
            log.warning(notice, 100 * unknown)
        if impossible := np.count_nonzero(~self._is_possible):
            notice = "Every part gives probability zero to %s of the dev text's tokens, so those are left out."
            log.warning(notice, f"{impossible:,}")

    def _perplexity(self, probabilities: Array) -> float | None:
        """None if it is infinite, which a card cannot hold."""
        probabilities = probabilities[self._is_possible]
        return float(f"{np.exp(-np.log(probabilities).mean()):.7g}") if probabilities.all() else None


def _unknown(ids: Array) -> int:
    return int(np.count_nonzero(ids == UNKNOWN))


def _maximize(probabilities: Array) -> Array:
    """Each round makes a part's weight its mean share of the tokens' probabilities. The likelihood has one peak."""
    parts, tokens = probabilities.shape
    probabilities = probabilities / probabilities.max(axis=0)  # shares stay the same, and no sum underflows
    weights = np.full(parts, 1 / parts)
    for _ in range(_MOST_ROUNDS):
        # Not `@`, whose rounding depends on the number of threads.
        mixed = np.einsum("p,pt->t", weights, probabilities)
        before, weights = weights, weights * np.einsum("pt,t->p", probabilities, 1 / mixed) / tokens
        if np.abs(weights - before).max() < _SETTLED:
            break
    return weights
