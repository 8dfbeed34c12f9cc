"""From signs of how sure a model is to the probability that it is right, by logistic regression (Platt, 1999).

    P(right) = σ(weights · signals + bias)

The first signal is the log-odds of the answer's share among its rivals. The weights are fitted on sentences that the
model did not learn from, and are drawn towards taking that share as it is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.documents.treebank import BLANK, Sentence

_SMALLEST_SHARE = 1e-6
_PRIOR_STRENGTH, _DECIMALS, _LARGEST_WEIGHT = 1.0, 4, 1e6
_MOST_WORDS = 12_000  # enough for a few weights


class Evidence(NamedTuple):
    """On one column, with a row for each word: the signals, and some values that it could have with their shares."""

    signals: Array
    values: Array
    shares: Array

    def share_of(self, values: Array) -> Array:
        return share_of(values, self.values, self.shares)


@dataclass(frozen=True)
class Calibration:
    """By column: a weight for each signal, and last the bias."""

    weights: Mapping[str, Sequence[float]]

    @classmethod
    def fit(
        cls, evidence: Mapping[str, Evidence], predicted: Sequence[Sentence], gold: Sequence[Sentence]
    ) -> "Calibration":
        """For the columns that `gold` has."""
        weights = {}
        for column, found in evidence.items():
            if (is_known := is_annotated(gold, column)).any():
                is_right = values_of(predicted, column) == values_of(gold, column)
                if column == "deprel" and "head" in evidence:
                    is_right &= values_of(predicted, "head") == values_of(gold, "head")
                weights[column] = _logistic_regression(found.signals[is_known], is_right[is_known])
        return cls(weights)

    def probabilities(self, column: str, evidence: Evidence) -> Array:
        """For a column without weights, these are the plain shares."""
        *weights, bias = self.weights.get(column) or _taking_the_share(evidence.signals.shape[1])
        return np.exp(-np.logaddexp(0, -(evidence.signals * weights).sum(axis=1) - bias))

    def pack(self) -> Stored:
        return Stored({"weights": dict(self.weights)})

    @classmethod
    def unpack(cls, stored: Stored, columns: Sequence[str], signals: int) -> "Calibration":
        """That of a model, which may have none."""
        if "calibration" not in stored.facts:
            return cls({})
        weights = stored.part("calibration").fact("weights", dict[str, list[float]])
        for column, row in weights.items():
            is_in_range = all(abs(weight) < _LARGEST_WEIGHT for weight in row)
            stored.require(column in columns and len(row) == signals + 1 and is_in_range, "calibration")
        return cls(weights)


def log_odds(shares: Array) -> Array:
    return np.log((shares + _SMALLEST_SHARE) / ((1 - shares).clip(0) + _SMALLEST_SHARE))


def share_of(wanted: Array, values: Array, shares: Array) -> Array:
    """For each word, the sum of the shares of those of its values that are the wanted one."""
    return (shares * (values == wanted[:, None])).sum(axis=1)


def values_of(sentences: Sequence[Sentence], column: str) -> Array:
    return np.array([value for sentence in sentences for value in sentence[column]], object)


def is_annotated(sentences: Sequence[Sentence], column: str) -> Array:
    """For each word. In `feats` and MISC, a blank is an answer too, if the word is tagged and any word has a value."""
    is_filled = values_of(sentences, column) != BLANK
    if (column == "feats" or column.startswith("misc")) and is_filled.any():
        return is_filled | (values_of(sentences, "upos") != BLANK) | (values_of(sentences, "xpos") != BLANK)
    return is_filled


def sample_to_fit(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    return sentences[:: sum(map(len, sentences)) // _MOST_WORDS + 1]


def _taking_the_share(signals: int) -> list[float]:
    return [1.0] + [0.0] * signals


def _logistic_regression(signals: Array, is_right: Array) -> list[float]:
    from scipy.optimize import minimize
    from scipy.special import expit

    inputs, prior = np.column_stack([signals, np.ones(len(signals))]), np.array(_taking_the_share(signals.shape[1]))
    targets = is_right.astype(float)

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        """With plain sums, as those of BLAS depend on the number of threads."""
        scores, drift = (inputs * weights).sum(axis=1), weights - prior
        loss = (np.logaddexp(0, scores) - targets * scores).sum() + _PRIOR_STRENGTH * (drift**2).sum() / 2
        return loss, (inputs * (expit(scores) - targets)[:, None]).sum(axis=0) + _PRIOR_STRENGTH * drift

    return minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B").x.round(_DECIMALS).tolist()
