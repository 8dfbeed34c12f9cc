"""Several labels to a text: from each label's score to its probability, and from that to a yes or a no."""

from dataclasses import dataclass

import numpy as np

from workings.core.arrays import Array
from workings.core.stored import Stored

_FLATTEST, _LARGEST, _LARGEST_SCORE = 1e-6, 1e30, 1e6
_NEWTON_STEPS, _HALVINGS, _SETTLED = 50, 20, 1e-4
_CELLS_AT_ONCE, _POOLED = 1 << 17, 30_000
# How firmly a label's curve is held to that of all labels: 1 / variance, in units of the common slope and of log odds.
_SLOPE_PULL, _HEIGHT_PULL = 10.0, 1.0
_LOWEST_CUT, _FEW_EXAMPLES = 0.01, 2


@dataclass(frozen=True)
class Sigmoids:
    """Platt's scaling of each label: P(label) = sigmoid(slope × score + intercept)."""

    slopes: Array
    intercepts: Array

    @classmethod
    def identity(cls, labels: int) -> "Sigmoids":
        """For so many labels, whose scores are taken as log odds."""
        return cls(np.ones(labels), np.zeros(labels))

    @classmethod
    def fit(cls, scores: Array, truths: Array) -> "Sigmoids":
        """Fit one curve to all labels, and then each label's own, which stays near it as far as examples are few.

        Parameters
        ----------
        scores, truths
            For each held-out row and each label, the score, and whether the row has the label.
        """
        labels = scores.shape[1]
        cells, hits, weights = _pooled(scores, truths)
        centre = float(cells[hits].mean()) if hits.any() else 0.0
        spread = float(cells.std()) or 1.0
        yes, no = weights[hits].sum(), weights[~hits].sum()
        targets = np.where(hits, (yes + 1) / (yes + 2), 1 / (no + 2))  # Platt's, which allow for an unseen mistake
        start, slack = np.array([0, np.log((yes + 1) / (no + 1))]), np.full(2, 1e-3)
        common = _platt((cells[:, None] - centre) / spread, targets[:, None], weights[:, None], start, slack)[:, 0]
        pull = np.array([_SLOPE_PULL / max(common[0], 0.1) ** 2, _HEIGHT_PULL])
        curves, width = np.empty((2, labels)), max(_CELLS_AT_ONCE // len(scores), 1)
        for first in range(0, labels, width):
            part = np.s_[:, first : first + width]
            curves[part] = _platt((_bounded(scores[part]) - centre) / spread, truths[part], 1.0, common, pull)
        slopes = np.maximum(curves[0], _FLATTEST) / spread  # a higher score never makes a label less likely
        return cls(slopes, curves[1] - slopes * centre)

    def probabilities(self, scores: Array) -> Array:
        """Of each label, from `scores` with a column for each."""
        from scipy.special import expit  # slow to import, and a linear model predicts without it

        return expit(self.slopes * scores + self.intercepts)

    def pack(self) -> Stored:
        return Stored({}, {"slopes": self.slopes, "intercepts": self.intercepts})

    @classmethod
    def unpack(cls, stored: Stored, labels: int) -> "Sigmoids":
        slopes = stored.numbers("slopes", np.float64, [labels], 0, _LARGEST)
        return cls(slopes, stored.numbers("intercepts", np.float64, [labels], -_LARGEST, _LARGEST))


def _bounded(scores: Array) -> Array:
    return scores.astype(float).clip(-_LARGEST_SCORE, _LARGEST_SCORE)


def _pooled(scores: Array, truths: Array) -> tuple[Array, Array, Array]:
    """The scores of all labels together, whether each is a yes, and for how many it stands."""
    yes, no = scores[truths], scores[~truths]
    if len(no) <= 2 * _POOLED:
        stands_for = np.ones(len(no))
    else:  # the highest matter most, and a sample serves for the others
        no.sort()
        others, stride = len(no) - _POOLED, (len(no) - _POOLED) // _POOLED
        sample = no[stride // 2 : others : stride]
        no = np.concatenate([sample, no[others:]])
        stands_for = np.concatenate([np.full(len(sample), others / len(sample)), np.ones(_POOLED)])
    cells = _bounded(np.concatenate([yes, no]))
    return cells, np.arange(len(cells)) < len(yes), np.concatenate([np.ones(len(yes)), stands_for])


def _platt(scores: Array, targets: Array, weights: Array | float, prior: Array, pull: Array) -> Array:
    """For each column, the slope and intercept with the least cross-entropy + Σ pull × (their gap to `prior`)² / 2."""

    def losses(curves: Array) -> Array:
        odds = curves[0] * scores + curves[1]
        misfit = (weights * (np.logaddexp(0, odds) - targets * odds)).sum(axis=0)
        return misfit + pull @ np.square(curves - prior[:, None]) / 2

    curves = np.repeat(prior[:, None], scores.shape[1], axis=1)
    least = losses(curves)
    for _ in range(_NEWTON_STEPS):
        found = Sigmoids(*curves).probabilities(scores)
        errors, bends = weights * (found - targets), weights * found * (1 - found)
        gradient = np.array([(errors * scores).sum(axis=0), errors.sum(axis=0)])
        gradient += pull[:, None] * (curves - prior[:, None])
        mixed = (bends * scores).sum(axis=0)
        hessian = np.array([[(bends * scores**2).sum(axis=0) + pull[0], mixed], [mixed, bends.sum(axis=0) + pull[1]]])
        step = np.linalg.solve(hessian.T, gradient.T[..., None])[..., 0].T
        if (gradient * step).sum(axis=0).max() < _SETTLED:
            break
        for _ in range(_HALVINGS):
            tried = losses(curves - step)
            if not (is_worse := tried > least + _SETTLED).any():
                break
            step[:, is_worse] /= 2
        curves, least = curves - step, tried
    return curves


def cross_entropy(probabilities: Array, truths: Array) -> float:
    """In nats, for a row and a label on average."""
    of_truth = np.where(truths, probabilities, 1 - probabilities)
    return float(-np.log(of_truth.clip(1e-12)).mean(dtype=float))


def best_f1_thresholds(probabilities: Array, truths: Array) -> Array:
    """For each label, the probability from which to say yes.

    The cut with a label's best F1 follows the chance of its few examples, and the cut with the best F1 over all labels
    together neglects the rare ones. Halfway between them does well by both on new rows. A label with hardly any
    examples stays nearer to the second.

    Parameters
    ----------
    probabilities, truths
        For each held-out row and each label, the calibrated probability, and whether the row has the label.
    """
    shared = _best_cut(probabilities.ravel(), truths.ravel(), otherwise=0.5)
    own = np.array([_best_cut(*label, otherwise=shared) for label in zip(probabilities.T, truths.T, strict=True)])
    examples = truths.sum(axis=0)
    return shared + (own - shared) * examples / (examples + _FEW_EXAMPLES) / 2


def _best_cut(probabilities: Array, truths: Array, otherwise: float) -> float:
    """The middle of the gap between the last row that the best F1 takes, and the first that it leaves."""
    likely = np.flatnonzero(probabilities >= _LOWEST_CUT)
    if not truths[likely].any():
        return otherwise
    order = likely[np.argsort(-probabilities[likely], kind="stable")]
    ranked = np.append(probabilities[order].astype(float), _LOWEST_CUT / 2)
    f1 = 2 * np.cumsum(truths[order]) / (np.arange(1, len(order) + 1) + truths.sum())
    last = np.argmax(f1 * (ranked[:-1] > ranked[1:]))  # no cut parts equal probabilities
    return float(ranked[last] + ranked[last + 1]) / 2
