"""Whether a model is right as often as it claims."""

import numpy as np

from workings.core.arrays import Array

_BINS = 10


def calibration_error(confidence: Array, is_right: Array) -> float:
    """Give the expected calibration error (Naeini et al. 2015), over ten bins of equal width.

    Parameters
    ----------
    confidence
        The probability that the model gave each of its answers.
    is_right
        Whether each was right.

    Examples
    --------
    >>> calibration_error(np.array([0.75, 0.75]), np.array([True, False]))
    0.25
    """
    bins = (confidence * _BINS).astype(int).clip(0, _BINS - 1)
    expected_right = np.bincount(bins, weights=confidence, minlength=_BINS)
    really_right = np.bincount(bins[is_right], minlength=_BINS)
    return float(np.abs(expected_right - really_right).sum() / len(confidence))
