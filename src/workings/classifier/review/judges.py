"""The two models that judge rows which they have not seen, and the blend of their scores.

An SVM tells similar labels apart. But its loss ignores a label that is far behind, so it cannot tell an unlikely label
from an absurd one. Naive Bayes with little smoothing can. Both are linear, so their blend is a sum of terms.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from workings.classifier.algorithms import svm
from workings.classifier.algorithms.base import Examples
from workings.classifier.settings import Settings
from workings.classifier.sparse_rows import times
from workings.classifier.sparse_weights import SparseWeights
from workings.core.arrays import Array
from workings.core.kernel import kernel

_PENALTY, _EPOCHS, _ALPHA = 2.0, 3, 0.01
_WRONG = 0.03  # the share of labels that the blend expects to be wrong, and so does not try to explain
# The blend of the SVM, Naive Bayes, a label's log odds and a constant, as far as the rows are too few to show another.
_USUAL_BLEND, _PULL = np.array([2.0, 0.1, 0.0, 0.0]), np.array([1.0, 10.0, 1.0, 1.0])
_LEAST_PART = 1e-3


class _Weights:
    """A table of features by labels, dense or sparse."""

    def __init__(self, table: Any) -> None:
        if not sparse.issparse(table):
            self._table: Array | SparseWeights = np.ascontiguousarray(table)
            return
        table.sort_indices()
        self._table = SparseWeights.of(table)

    def scores(self, matrix: Any) -> Array:
        return self._table.scores(matrix) if isinstance(self._table, SparseWeights) else times(matrix, self._table)

    def cells(self, features: Array, labels: Array) -> Array:
        """Of each of the features for the label beside it."""
        if not isinstance(self._table, SparseWeights):
            return self._table[features, labels]
        found = np.zeros(len(features), np.float32)
        _look_up(self._table.offsets, self._table.labels, self._table.values, features.astype(int), labels, found)
        return found


@kernel
def _look_up(offsets: Array, listed: Array, values: Array, features: Array, labels: Array, found: Array) -> None:
    """By bisection. SciPy would go through the whole row of each feature."""
    for i in range(len(found)):
        low, high, end = offsets[features[i]], offsets[features[i] + 1], offsets[features[i] + 1]
        while low < high:
            middle = (low + high) // 2
            if listed[middle] < labels[i]:
                low = middle + 1
            else:
                high = middle
        if low < end and listed[low] == labels[i]:
            found[i] = values[low]


class NaiveBayes(NamedTuple):
    """The weight of a feature for a label is seen[feature, label] + of_feature[feature] + of_label[label].

    `seen` has a cell only where the two occur together, so its size follows the data however many labels there are.
    """

    seen: _Weights
    of_feature: Array
    of_label: Array

    @classmethod
    def learn(cls, examples: Examples) -> "NaiveBayes":
        """A weight is ln P(feature | label). With several labels to a row, it is less ln P(feature | not label)."""
        counts = sparse.csr_array((examples.members() @ examples.matrix).T)
        added = _ALPHA * examples.features
        totals = counts.sum(axis=0)
        seen = counts.copy()
        seen.data = np.log1p(counts.data / _ALPHA)
        if not examples.is_multi_label:
            return cls(_Weights(seen), np.zeros(counts.shape[0]), np.log(_ALPHA / (totals + added)))
        overall = np.bincount(examples.rows, minlength=examples.matrix.shape[0]).astype(float) @ examples.matrix
        beside = np.repeat(overall, np.diff(counts.indptr))
        seen.data += np.log((beside + _ALPHA) / (np.maximum(beside - counts.data, 0) + _ALPHA))
        rest = np.maximum(overall.sum() - totals, 0)
        return cls(_Weights(seen), -np.log1p(overall / _ALPHA), np.log((rest + added) / (totals + added)))

    def scores(self, matrix: Any) -> Array:
        of_features = (matrix @ self.of_feature)[:, None]
        return self.seen.scores(matrix) + of_features + np.outer(matrix.sum(axis=1), self.of_label)

    def weights(self, features: Array, labels: Array) -> Array:
        return self.seen.cells(features, labels) + self.of_feature[features] + self.of_label[labels]


@dataclass(frozen=True)
class Judges:
    """`knows` says of each label whether they saw an example of it."""

    machine: _Weights
    bias: Array
    bayes: NaiveBayes
    knows: Array
    log_odds: Array | None  # only for several labels to a row

    @classmethod
    def learn(cls, examples: Examples, seed: int) -> "Judges":
        settings = Settings.of("svm", seed, {}).replace(penalty=_PENALTY, epochs=_EPOCHS)
        knows = np.diff(examples.members().indptr) > 0
        log_odds = examples.log_odds() if examples.is_multi_label else None
        machine = svm.learn(examples, settings)
        return cls(_Weights(machine.weights), machine.bias, NaiveBayes.learn(examples), knows, log_odds)

    def opinions(self, matrix: Any) -> Array:
        """What a blend weighs, by row, label and kind."""
        kinds = [self.machine.scores(matrix) + self.bias, self.bayes.scores(matrix)]
        if self.log_odds is not None:
            kinds += [self.log_odds, np.ones(1)]
        return np.stack(np.broadcast_arrays(*kinds), axis=-1)

    def weights(self, features: Array, labels: Array, blend: Array) -> Array:
        """The blended weight of each of the features for the label beside it. For the label −1 it is 0."""
        of_machine = self.machine.cells(features, labels.clip(0))
        of_bayes = self.bayes.weights(features, labels.clip(0))
        return np.where(labels >= 0, blend[0] * of_machine + blend[1] * of_bayes, 0)


def fit_blend(opinions: Array, knows: Array, truths: Array) -> Array:
    """The weights of the opinions under which held-out labels are likeliest, if a few of them were drawn at random.

    Parameters
    ----------
    opinions
        From `Judges.opinions`.
    knows
        For each row and label, whether that row's judges knew the label.
    truths
        Each row's label number, or a yes or no for each label.
    """
    kinds = opinions.shape[-1]
    usual, pull = _USUAL_BLEND[:kinds], _PULL[:kinds]
    if truths.ndim == 1:
        is_known = knows[np.arange(len(truths)), truths]
        opinions, knows, truths = opinions[is_known], knows[is_known], truths[is_known]
    misfit = _misfit_of_one_label if truths.ndim == 1 else _misfit_of_several_labels

    def loss(blend: Array) -> tuple[float, Array]:
        value, slopes = misfit(opinions @ blend, knows, truths)
        gradient = slopes.ravel() @ opinions.reshape(-1, kinds) + pull * (blend - usual)
        return value + pull @ (blend - usual) ** 2 / 2, gradient

    bounds = [(_LEAST_PART, None), (_LEAST_PART, None), (None, None), (None, None)][:kinds]
    return minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5, "maxiter": 40}).x


def _misfit_of_one_label(scores: Array, knows: Array, truths: Array) -> tuple[float, Array]:
    """−Σ ln P(the given label), and its slope in each score."""
    given = np.arange(len(truths)), truths
    slopes = softmax(np.where(knows, scores, -np.inf), axis=1)
    if_right = (1 - _WRONG) * slopes[given]
    likelihoods = if_right + _WRONG / scores.shape[1]
    slopes[given] -= 1
    return -np.log(likelihoods).sum(), slopes * (if_right / likelihoods)[:, None]


def _misfit_of_several_labels(scores: Array, knows: Array, truths: Array) -> tuple[float, Array]:
    """The same for a yes or no to each label."""
    signs, flipped = np.where(truths, 1.0, -1.0), _WRONG / scores.shape[1]
    right = expit(signs * scores)
    likelihoods = flipped + (1 - 2 * flipped) * right
    slopes = -signs * (1 - 2 * flipped) * right * (1 - right) / likelihoods
    return -np.log(likelihoods[knows]).sum(), slopes * knows
