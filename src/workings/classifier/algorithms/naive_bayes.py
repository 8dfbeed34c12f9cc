"""Multinomial Naive Bayes: P(feature | label) = (count + α) / (the label's total + α × the number of features).

With several labels to a row, a label's score is its log odds against the rows that lack it.
"""

import numpy as np

from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.errors import UsageError

_LEAST_ALPHA = 1e-10  # for odds: a feature that neither side has seen would make them 0 / 0


def learn(examples: Examples, settings: Settings) -> Learned:
    matrix, members = examples.matrix, examples.members()
    if matrix.data.min(initial=0) < 0:
        raise UsageError("Naive Bayes counts features, and the matrix has a negative one", "Choose another algorithm.")
    counts = (members @ matrix).T.toarray()
    if examples.is_multi_label:
        alpha = max(settings.alpha, _LEAST_ALPHA)
        rest = (matrix[examples.rows].astype(float).sum(axis=0)[:, None] - counts).clip(0)
        weights = _log_likelihoods(counts, alpha, examples.features) - _log_likelihoods(rest, alpha, examples.features)
        return Learned(weights, examples.log_odds())
    documents = np.diff(members.indptr).astype(np.int64)
    with np.errstate(divide="ignore"):
        weights = _log_likelihoods(counts, settings.alpha, examples.features)
        bias = np.log(documents / len(examples.rows))
    return Learned(
        weights, bias, kept={"counts": counts.astype(np.float32), "totals": counts.sum(axis=0), "documents": documents}
    )


def _log_likelihoods(counts: Array, alpha: float, features: int) -> Array:
    totals = counts.sum(axis=0) + alpha * features
    return np.log(counts + alpha) - np.log(np.where(totals, totals, 1))
