"""Multinomial Naive Bayes: P(feature | label) = (count + α) / (the label's total + α × the number of features).

With several labels to a row, a label's score is its log odds against the rows that lack it.
"""

from typing import Any

import numpy as np

from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.classifier.sparse_weights import SparseWeights
from workings.core.arrays import Array
from workings.core.errors import UsageError

_LEAST_ALPHA = 1e-10  # for odds: a feature that neither side has seen would make them 0 / 0


def learn(examples: Examples, settings: Settings) -> Learned:
    matrix, members = examples.matrix, examples.members()
    if matrix.data.min(initial=0) < 0:
        raise UsageError("Naive Bayes counts features, and the matrix has a negative one", "Choose another algorithm.")
    documents = np.diff(members.indptr).astype(np.int64)
    with np.errstate(divide="ignore"):
        log_priors = np.log(documents / len(examples.rows))
    if has_sparse_form(examples, settings):
        return _from_sparse_counts(
            (members @ matrix).T.tocsr(), settings.alpha, examples.features, log_priors, documents
        )
    counts = (members @ matrix).T.toarray()
    if examples.is_multi_label:
        alpha = max(settings.alpha, _LEAST_ALPHA)
        rest = (matrix[examples.rows].astype(float).sum(axis=0)[:, None] - counts).clip(0)
        weights = _log_likelihoods(counts, alpha, examples.features) - _log_likelihoods(rest, alpha, examples.features)
        return Learned(weights, examples.log_odds())
    with np.errstate(divide="ignore"):
        weights = _log_likelihoods(counts, settings.alpha, examples.features)
    kept = {"counts": counts.astype(np.float32), "totals": counts.sum(axis=0), "documents": documents}
    return Learned(weights, log_priors, kept=kept)


def has_sparse_form(examples: Examples, settings: Settings) -> bool:
    return examples.wants_sparse_weights and not examples.is_multi_label and settings.alpha > 0


def _from_sparse_counts(counts: Any, alpha: float, features: int, log_priors: Array, documents: Array) -> Learned:
    """All features that a label has not seen have one weight, to which the others add ln(1 + count / α)."""
    totals, gains = counts.sum(axis=0), counts.copy()
    gains.data = np.log(gains.data + alpha) - np.log(alpha)
    kept = {"counts": SparseWeights.of(counts), "totals": totals, "documents": documents}
    return Learned(gains, log_priors, kept=kept, base=np.log(alpha) - np.log(totals + alpha * features))


def _log_likelihoods(counts: Array, alpha: float, features: int) -> Array:
    totals = counts.sum(axis=0) + alpha * features
    return np.log(counts + alpha) - np.log(np.where(totals, totals, 1))
