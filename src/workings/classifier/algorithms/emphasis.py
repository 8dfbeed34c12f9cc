"""How much each feature of a text has to do with some label, which lets an SVM lean on those that have most.

With several labels to a text, most labels are rare and hang on a few words. One penalty for all weights either holds
those words back or lets the others fit noise. Scaling the features by their association with the labels eases the
penalty on the first kind alone (supervised term weighting: Debole and Sebastiani, 2003).
"""

import numpy as np
from scipy import sparse

from workings.classifier.algorithms.base import Examples
from workings.core.arrays import Array

_UNSEEN_ROWS = 10  # added to a feature's, so that a few coincidences count for little


def emphasis(examples: Examples) -> Array:
    """ln(1 + z) of each feature, scaled so that rows keep their length on average.

    z is the most standard deviations by which its count among a label's rows departs from chance.
    """
    matrix, members = examples.matrix, examples.members().astype(np.float32)
    has = sparse.csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), matrix.shape)
    is_learned_from = np.bincount(examples.rows, minlength=matrix.shape[0]).astype(np.float32)
    frequencies, together = is_learned_from @ has, members @ has
    departures = np.zeros(matrix.shape[1])
    for label, share in enumerate(members.sum(axis=1) / len(examples.rows)):
        deviations = np.sqrt((frequencies + _UNSEEN_ROWS) * share * (1 - share) + 1)
        departures = np.maximum(departures, np.abs(together[[label]].toarray()[0] - frequencies * share) / deviations)
    squared = sparse.csr_array((np.square(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
    scales, squares = np.log1p(departures), is_learned_from @ squared
    scaled_squares = squares @ scales**2
    if not scaled_squares > 0:  # every row has the same labels
        return np.ones(len(scales), np.float32)
    return (scales * np.sqrt(squares.sum() / scaled_squares)).astype(np.float32)
