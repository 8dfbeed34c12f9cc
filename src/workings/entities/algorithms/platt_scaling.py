"""Calibration by Platt scaling (Platt, 1999): a logistic curve over the log-odds of a span's share of all paths.

probability = σ(slope × ln(share / (1 − share)) + intercept)
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.stored import Stored

SUREST = 1e-4  # float32 cannot tell how near to 1 a larger share is
_PRIOR_WEIGHT, _NEWTON_STEPS, _LARGEST = 1.0, 60, 20.0
_LEAST_SLOPE = 0.05  # so that the order of spans stays


class PlattScaling(NamedTuple):
    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, shares: Array, is_right: Array) -> "PlattScaling":
        """By maximum likelihood. A Gaussian prior keeps it near to no scaling where there are few spans."""
        inputs = np.stack([log_odds(shares), np.ones(len(shares))])
        targets = is_right.astype(float)
        unscaled = curve = np.array(cls())
        for _ in range(_NEWTON_STEPS):
            probabilities = cls(*curve).probabilities(shares)
            gradient = (inputs * (targets - probabilities)).sum(axis=1) - _PRIOR_WEIGHT * (curve - unscaled)
            hessian = (inputs[:, None] * inputs * probabilities * (1 - probabilities)).sum(axis=2)
            hessian += _PRIOR_WEIGHT * np.eye(2)
            step = np.linalg.solve(hessian, gradient)
            if curve[0] + step[0] < _LEAST_SLOPE:  # then only the intercept is free
                step[0] = _LEAST_SLOPE - curve[0]
                step[1] = (gradient[1] - hessian[1, 0] * step[0]) / hessian[1, 1]
            curve = curve + step / max(1, 4 * np.abs(step).max())  # a whole step from far away can overshoot
        return cls(*curve.round(4).tolist())

    def probabilities(self, shares: Array) -> Array:
        return 1 / (1 + np.exp(-(self.slope * log_odds(shares) + self.intercept)))

    def pack(self) -> Stored:
        return Stored(self._asdict())

    @classmethod
    def unpack(cls, stored: Stored) -> "PlattScaling":
        return cls(stored.number("slope", float, 0, _LARGEST), stored.number("intercept", float, -_LARGEST, _LARGEST))


def log_odds(shares: Array) -> Array:
    bounded = shares.clip(SUREST, 1 - SUREST)
    return np.log(bounded / (1 - bounded))
