"""Multinomial Naive Bayes: P(feature | label) = (count + α) / (the label's total + α × the number of features)."""

import numpy as np
from scipy import sparse

from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.core.errors import UsageError


def learn(examples: Examples, settings: Settings) -> Learned:
    matrix = examples.matrix
    labels = examples.labels[examples.rows]
    if matrix.data.min(initial=0) < 0:
        raise UsageError("Naive Bayes counts features, and the matrix has a negative one", "Choose another algorithm.")
    members = sparse.csr_array((np.ones(len(labels)), (labels, examples.rows)), (examples.classes, matrix.shape[0]))
    counts = (members @ matrix).T.toarray()
    documents = np.bincount(labels, minlength=examples.classes)
    with np.errstate(divide="ignore"):
        totals = counts.sum(axis=0) + settings.alpha * examples.features
        weights = np.log(counts + settings.alpha) - np.log(np.where(totals, totals, 1))
        bias = np.log(documents / len(labels))
    return Learned(
        weights, bias, kept={"counts": counts.astype(np.float32), "totals": counts.sum(axis=0), "documents": documents}
    )
