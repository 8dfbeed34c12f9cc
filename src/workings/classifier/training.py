"""Choosing settings on held-out parts of the training data, calibrating on them, and training on all."""

import pkgutil
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, logit

from workings.algorithms.rows import SparseRows
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.heads import Linear, finite
from workings.classifier.multi_label import Sigmoids, cross_entropy
from workings.classifier.settings import Settings
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.progress import progress

FOLDS = 5
_FEWEST_TO_HOLD_OUT, _TRIAL_EPOCHS = 50, 6
_PLENTY_HELD_OUT, _CHEAP = 3000, 3e7  # rows; cells × labels
_LARGEST_FOR_LBFGS, _CBOW_STEPS = 1_000_000, 150_000


class Candidate(NamedTuple):
    """Settings to try, on the matrix's first `columns`."""

    settings: Settings
    columns: int


class HeldOut(NamedTuple):
    """What the saved model's settings make of rows that they were not trained on.

    `probabilities` has a column for each label. `truths` has each row's label number, or for several labels to a row,
    a yes or no for each label.
    """

    probabilities: Array
    truths: Array


class Trained(NamedTuple):
    candidate: Candidate
    head: Linear
    scores: dict[str, Any]
    held_out: HeldOut | None


class Wishes(NamedTuple):
    """`all_folds` is for thresholds, which need every row held out."""

    calibrate: bool
    balance: bool
    all_folds: bool
    threads: int | None


class _Trial(NamedTuple):
    """A candidate's `scores` on the held-out `rows`, and their cross-entropy once calibrated."""

    candidate: Candidate
    rows: Array
    scores: Array
    loss: float
    temperature: float
    sigmoids: Sigmoids | None


def stratified_folds(labels: Array, identities: Array, folds: int) -> Array:
    """Each label is spread evenly, in the order of the rows' hashes. Copies of a row share a fold.

    A row with several labels goes by its rarest.
    """
    if labels.ndim == 2:
        rarest_first = np.argsort(labels.sum(axis=0), kind="stable")
        labels = np.where(labels.any(axis=1), labels[:, rarest_first].argmax(axis=1), -1)
    _, firsts, distinct = np.unique(identities, return_index=True, return_inverse=True)
    return (np.argsort(np.argsort(labels[firsts], kind="stable")) % folds)[distinct]


def label_sizes(labels: Array) -> Array:
    """The number of rows that have each label."""
    return labels.sum(axis=0) if labels.ndim == 2 else np.bincount(labels)


def train(
    matrix: Any, used: Array, labels: Array, identities: Array, candidates: Sequence[Candidate], wishes: Wishes
) -> Trained:
    """The candidate with the least held-out cross-entropy wins. With too few rows to tell, the first does."""
    sizes, is_multi_label = label_sizes(labels), labels.ndim == 2
    examples = {}
    for columns in {candidate.columns for candidate in candidates}:
        part = matrix if columns == matrix.shape[1] else sparse.csr_array(matrix[:, :columns])
        features = int(used[:columns].sum())
        examples[columns] = Examples(part, SparseRows.of(part), labels, np.arange(len(labels)), len(sizes), features)
    wishes = wishes._replace(all_folds=wishes.all_folds or is_multi_label)
    best, trial, scores = candidates[0], None, dict[str, Any]()
    is_wanted = wishes.calibrate or wishes.all_folds or len(candidates) > 1
    if is_wanted and len(np.unique(identities)) >= _FEWEST_TO_HOLD_OUT:
        trial = _best_trial(examples, stratified_folds(labels, identities, FOLDS), candidates, wishes)
        best, scores = trial.candidate, {"held_out_cross_entropy": trial.loss, "settings_tried": len(candidates)}
    with progress("Training"):
        best = best._replace(settings=_settled(best.settings, examples[best.columns]))
        learned = _learn(examples[best.columns], best.settings)
    head = Linear(learned.weights, learned.bias.astype(float), 1.0, learned.kept)
    if trial and wishes.calibrate:
        head.temperature, head.sigmoids = trial.temperature, trial.sigmoids
    elif is_multi_label:
        head.sigmoids = Sigmoids.identity(len(sizes))
    shift = _balancing_shift(head, sizes, len(labels)) if wishes.balance else np.zeros(len(sizes))
    head.bias = head.bias + shift
    if trial is None:
        return Trained(best, head, learned.history, None)
    chosen, probabilities = head.decide_by(trial.scores + shift)
    if not is_multi_label:
        scores = {"held_out_accuracy": float(np.mean(chosen == labels[trial.rows]))} | scores
    return Trained(best, head, scores | learned.history, HeldOut(probabilities.astype(np.float32), labels[trial.rows]))


def _balancing_shift(head: Linear, sizes: Array, rows: int) -> Array:
    """What to add to each score, so that the probabilities are as if all labels were equally common."""
    if head.sigmoids is None:
        return -head.temperature * np.log(sizes / sizes.mean())
    shares = (sizes + 0.5) / (rows + 1)
    return (logit(shares.mean()) - logit(shares)) / head.sigmoids.slopes


def _best_trial(
    examples: dict[int, Examples], fold_of: Array, candidates: Sequence[Candidate], wishes: Wishes
) -> _Trial:
    widest = examples[max(examples)]
    enough = min(FOLDS, -(-FOLDS * _PLENTY_HELD_OUT // len(fold_of)))
    folds = range(FOLDS if widest.matrix.nnz * widest.classes < _CHEAP else enough)
    rows_of = [np.flatnonzero(fold_of == fold) for fold in range(FOLDS)]

    def held_out_scores(job: tuple[Candidate, int]) -> Array:
        (settings, columns), fold = job
        if settings.algorithm == "svm" and len(folds) < FOLDS:  # long before it converges, it predicts as it will
            settings = settings.replace(epochs=min(settings.epochs, _TRIAL_EPOCHS))
        learned = _learn(examples[columns]._replace(rows=np.flatnonzero(fold_of != fold)), settings)
        return finite(examples[columns].matrix[rows_of[fold]] @ learned.weights + learned.bias)

    def judged(candidate: Candidate, parts: list[Array]) -> _Trial:
        rows, scores = np.concatenate(rows_of[: len(parts)]), np.vstack(parts)
        truths = widest.labels[rows]
        if not widest.is_multi_label:
            return _Trial(candidate, rows, scores, *calibrated(scores, truths), None)
        sigmoids = Sigmoids.fit(scores, truths)
        return _Trial(candidate, rows, scores, cross_entropy(sigmoids.probabilities(scores), truths), 1.0, sigmoids)

    with Workers(wishes.threads) as workers, progress("Trying settings", len(candidates)) as advance:
        results, best = workers.map(held_out_scores, product(candidates, folds)), None
        for candidate in candidates:
            trial = judged(candidate, [next(results) for _ in folds])
            best = trial if best is None or trial.loss < best.loss else best
            advance(1)
        assert best is not None
        if wishes.all_folds and len(folds) < FOLDS:
            parts = np.split(best.scores, np.cumsum([len(rows_of[fold]) for fold in folds])[:-1])
            parts += workers.run(held_out_scores, product([best.candidate], range(len(folds), FOLDS)))
            best = judged(best.candidate, parts)
    return best


def _settled(settings: Settings, examples: Examples) -> Settings:
    if settings.algorithm == "logistic" and not settings.optimizer:
        is_small = examples.matrix.shape[1] * examples.classes <= _LARGEST_FOR_LBFGS
        usual = Settings.of("logistic", settings.seed, {})
        is_default = (settings.rate, settings.epochs) == (usual.rate, usual.epochs)
        return settings.replace(optimizer="lbfgs" if is_small and is_default else "sgd")
    if settings.algorithm == "cbow" and not settings.epochs:  # long texts and many labels each dilute a step
        dilution = max(examples.matrix.nnz / len(examples.labels) / 20, 1) ** 0.5
        steps = _CBOW_STEPS * np.log2(max(examples.classes, 2)) * dilution / 4
        return settings.replace(epochs=int(np.clip(steps / len(examples.labels), 5, 500)))
    return settings


def _learn(examples: Examples, settings: Settings) -> Learned:
    learn = pkgutil.resolve_name(f"{__package__}.algorithms.{settings.algorithm.replace('-', '_')}:learn")
    learned: Learned = learn(examples, _settled(settings, examples))
    learned.weights = np.ascontiguousarray(learned.weights, np.float32)
    largest = np.abs(learned.weights).max(initial=0) + np.abs(learned.bias).max()
    if settings.algorithm != "naive-bayes" and not largest < 1e30:
        cure = (
            f"Use a --rate below {settings.rate:g}, or smaller features." if settings.rate else "Use smaller features."
        )
        raise UsageError("training diverged", cure)
    return learned


def calibrated(scores: Array, truths: Array) -> tuple[float, float]:
    """The cross-entropy at the best temperature, and that. As Platt did, it allows for an unseen mistake."""
    rows, doubt = np.arange(len(truths)), 1 / (len(truths) + 2)
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -1e4)

    def loss(log_temperature: float) -> float:
        logs = log_softmax(scores / np.exp(log_temperature), axis=1)
        return float(-(1 - doubt) * logs[rows, truths].clip(-30).mean() - doubt * logs.mean())

    best = minimize_scalar(loss, bounds=(-5, 9), method="bounded", options={"xatol": 0.01})
    return float(best.fun), float(f"{np.exp(best.x):.4g}")
