"""Trying settings on held-out folds, and calibrating the scores that they give there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from workings.classifier import learners
from workings.classifier.algorithms.base import Examples
from workings.classifier.heads import finite
from workings.classifier.multi_label import Sigmoids, cross_entropy
from workings.classifier.settings import Settings
from workings.classifier.sparse_weights import SparseWeights
from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import progress

FOLDS = 5
_TRIAL_EPOCHS = 6
_PLENTY_HELD_OUT, _CHEAP = 3000, 3e7  # rows; cells × labels
_PLENTY_WITH_MANY_LABELS, _LABELS_TO_CHOOSE_BY = 400, 500
_CELLS_OF_A_FOLD, _CELLS_FOR_THRESHOLDS = 5_000_000, 25_000_000  # rows × labels


class Candidate(NamedTuple):
    """Settings to try, on the matrix's first `columns`."""

    settings: Settings
    columns: int


class Trial(NamedTuple):
    """A candidate's `scores` on the held-out `rows`, and their cross-entropy once calibrated."""

    candidate: Candidate
    rows: Array
    scores: Array
    loss: float
    temperature: float
    sigmoids: Sigmoids | None


def label_sizes(labels: Array) -> Array:
    """The number of rows that have each label."""
    return labels.sum(axis=0) if labels.ndim == 2 else np.bincount(labels)


def best_trial(
    examples: dict[int, Examples], fold_of: Array, candidates: Sequence[Candidate], *, all_folds: bool
) -> Trial:
    """The candidate with the least held-out cross-entropy, on as many folds as it takes to tell, or on all."""
    tried = _Trials(examples, fold_of)
    with progress("Trying settings", len(candidates)) as advance:
        if tried.widest.has_many_labels and len(candidates) > 1:
            sample = tried.of_fewer_labels()
            best = _stepwise_best(sample, candidates, advance)
            if sample is not tried:
                return next(tried.of([best.candidate], all_folds=all_folds))
        else:
            best = _least(tried.of(candidates), advance)
        return tried.completed(best) if all_folds else best


def _stepwise_best(tried: "_Trials", candidates: Sequence[Candidate], advance: Callable[[int], None]) -> Trial:
    """First the features, at the first penalty; then the other penalties, with the better features."""
    first_penalty = candidates[0].settings.penalty
    best = _least(tried.of([one for one in candidates if one.settings.penalty == first_penalty]), advance)
    others = [one for one in candidates if one.columns == best.candidate.columns and one is not best.candidate]
    return _least(chain([best], tried.of(others)), advance)


def _least(trials: Iterable[Trial], advance: Callable[[int], None]) -> Trial:
    def loss(trial: Trial) -> float:
        advance(1)
        return trial.loss

    return min(trials, key=loss)


@dataclass
class _Trials:
    """Trains on all folds but one, and scores that one. `examples` has the same rows for each number of columns."""

    examples: dict[int, Examples]
    fold_of: Array

    @property
    def widest(self) -> Examples:
        return self.examples[max(self.examples)]

    def of(self, candidates: Sequence[Candidate], *, all_folds: bool = False) -> Iterator[Trial]:
        folds = range(self._most_folds() if all_folds else self._enough_folds())
        with self._workers() as workers:
            results = workers.map(partial(self._scores, all_folds=all_folds), product(candidates, folds))
            for candidate in candidates:
                yield self._judged(candidate, [next(results) for _ in folds])

    def completed(self, trial: Trial) -> Trial:
        """With the folds that choosing did not need."""
        if len(trial.rows) < np.sum(self.fold_of < self._enough_folds()):  # it has only a sample of their rows
            return next(self.of([trial.candidate], all_folds=True))
        jobs = [(trial.candidate, fold) for fold in range(self._enough_folds(), self._most_folds())]
        with self._workers() as workers:
            others = workers.run(partial(self._scores, all_folds=True), jobs)
        return self._judged(trial.candidate, [(trial.rows, trial.scores), *others]) if others else trial

    def of_fewer_labels(self) -> "_Trials":
        """Settings that suit a sample of the labels, common and rare alike, suit all."""
        labels = self.widest.labels
        stride = round(self.widest.classes / _LABELS_TO_CHOOSE_BY)
        if stride < 2:
            return self
        kept = np.sort(np.argsort(label_sizes(labels), kind="stable")[stride // 2 :: stride])
        is_multi_label = self.widest.is_multi_label
        rows = np.flatnonzero(labels[:, kept].any(axis=1) if is_multi_label else np.isin(labels, kept))
        if len(np.unique(self.fold_of[rows])) < FOLDS:
            return self
        labels = labels[np.ix_(rows, kept)] if is_multi_label else np.searchsorted(kept, labels[rows])
        fewer = {
            columns: whole.with_rows(whole.matrix[rows], labels, len(kept)) for columns, whole in self.examples.items()
        }
        return _Trials(fewer, self.fold_of[rows])

    def _enough_folds(self) -> int:
        if self.widest.matrix.nnz * self.widest.classes < _CHEAP:
            return FOLDS
        plenty = _PLENTY_WITH_MANY_LABELS if self.widest.has_many_labels else _PLENTY_HELD_OUT
        return min(FOLDS, -(-FOLDS * plenty // len(self.fold_of)))

    def _most_folds(self) -> int:
        """All, or with many labels as many as a table of their scores has room for."""
        if not self.widest.has_many_labels:
            return FOLDS
        return min(FOLDS, max(FOLDS * _CELLS_FOR_THRESHOLDS // (len(self.fold_of) * self.widest.classes), 1))

    def _workers(self) -> Workers:
        """A large table of weights is learned one at a time."""
        return Workers(1 if self.widest.wants_sparse_weights else self.widest.threads)

    def _scores(self, job: tuple[Candidate, int], all_folds: bool) -> tuple[Array, Array]:
        """The rows of a fold, and their scores. With many labels, only as many rows as a modest table holds."""
        (settings, columns), fold = job
        examples, rows = self.examples[columns], np.flatnonzero(self.fold_of == fold)
        if settings.algorithm == "svm" and self._enough_folds() < FOLDS:
            # Long before it converges, it predicts as it will.
            settings = settings.replace(epochs=min(settings.epochs, _TRIAL_EPOCHS))
        learned = learners.learn(examples._replace(rows=np.flatnonzero(self.fold_of != fold)), settings)
        most = (_CELLS_FOR_THRESHOLDS if all_folds else _CELLS_OF_A_FOLD) // examples.classes
        if examples.has_many_labels and len(rows) > most:
            rows = np.sort(np.random.default_rng([settings.seed, fold]).choice(rows, most, replace=False))
        matrix, weights = examples.matrix[rows], learned.weights
        return rows, finite(
            (weights.scores(matrix) if isinstance(weights, SparseWeights) else matrix @ weights) + learned.bias
        )

    def _judged(self, candidate: Candidate, parts: list[tuple[Array, Array]]) -> Trial:
        rows, scores = (np.concatenate(part) for part in zip(*parts, strict=True))
        parts.clear()
        truths = self.widest.labels[rows]
        if not self.widest.is_multi_label:
            return Trial(candidate, rows, scores, *calibrated(scores, truths), None)
        sigmoids = Sigmoids.fit(scores, truths)
        return Trial(candidate, rows, scores, cross_entropy(sigmoids.probabilities(scores), truths), 1.0, sigmoids)


def calibrated(scores: Array, truths: Array) -> tuple[float, float]:
    """The cross-entropy at the best temperature, and that. As Platt did, it allows for an unseen mistake."""
    rows, doubt = np.arange(len(truths)), 1 / (len(truths) + 2)
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -1e4)

    def loss(log_temperature: float) -> float:
        logs = log_softmax(scores / np.exp(log_temperature), axis=1)
        return float(-(1 - doubt) * logs[rows, truths].clip(-30).mean() - doubt * logs.mean())

    best = minimize_scalar(loss, bounds=(-5, 9), method="bounded", options={"xatol": 0.01})
    return float(best.fun), float(f"{np.exp(best.x):.4g}")
