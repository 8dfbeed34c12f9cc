"""Choosing settings on held-out parts of the training data, calibrating on them, and training on all."""

import pkgutil
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from workings.algorithms.rows import SparseRows
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.heads import Linear, finite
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


class Trained(NamedTuple):
    candidate: Candidate
    head: Linear
    scores: dict[str, Any]


def stratified_folds(labels: Array, identities: Array, folds: int) -> Array:
    """Each label is spread evenly, in the order of the rows' hashes. Copies of a row share a fold."""
    _, firsts, distinct = np.unique(identities, return_index=True, return_inverse=True)
    return (np.argsort(np.argsort(labels[firsts], kind="stable")) % folds)[distinct]


def train(
    matrix: Any,
    used: Array,
    labels: Array,
    identities: Array,
    candidates: Sequence[Candidate],
    *,
    calibrate: bool,
    threads: int | None,
) -> Trained:
    """The candidate with the least held-out cross-entropy wins. With too few rows to tell, the first does."""
    classes, fold_of = int(labels.max()) + 1, stratified_folds(labels, identities, FOLDS)
    examples = {}
    for columns in {candidate.columns for candidate in candidates}:
        part = matrix if columns == matrix.shape[1] else sparse.csr_array(matrix[:, :columns])
        features = int(used[:columns].sum())
        examples[columns] = Examples(part, SparseRows.of(part), labels, np.arange(len(labels)), classes, features)
    best, temperature, scores = candidates[0], 1.0, {}
    if len(np.unique(identities)) >= _FEWEST_TO_HOLD_OUT and (calibrate or len(candidates) > 1):
        enough = min(FOLDS, -(-FOLDS * _PLENTY_HELD_OUT // len(labels)))
        folds = range(FOLDS if matrix.nnz * classes < _CHEAP else enough)
        truths = np.concatenate([labels[fold_of == fold] for fold in folds])

        def held_out_scores(job: tuple[Candidate, int]) -> Array:
            (settings, columns), fold = job
            if settings.algorithm == "svm" and len(folds) < FOLDS:  # long before it converges, it predicts as it will
                settings = settings.replace(epochs=min(settings.epochs, _TRIAL_EPOCHS))
            learned = _learn(examples[columns]._replace(rows=np.flatnonzero(fold_of != fold)), settings)
            return finite(examples[columns].matrix[fold_of == fold] @ learned.weights + learned.bias)

        with Workers(threads) as workers, progress("Trying settings", len(candidates)) as advance:
            results, trials = workers.map(held_out_scores, product(candidates, folds)), []
            for _ in candidates:
                found = np.vstack([next(results) for _ in folds])
                trials.append((*calibrated(found, truths), float(np.mean(found.argmax(axis=1) == truths))))
                advance(1)
        winner = min(range(len(trials)), key=lambda place: trials[place][0])
        best, (loss, temperature, accuracy) = candidates[winner], trials[winner]
        scores = {"held_out_accuracy": accuracy, "held_out_cross_entropy": loss, "settings_tried": len(candidates)}
    with progress("Training"):
        best = best._replace(settings=_settled(best.settings, examples[best.columns]))
        learned = _learn(examples[best.columns], best.settings)
    head = Linear(learned.weights, learned.bias.astype(float), temperature if calibrate else 1.0, learned.kept)
    return Trained(best, head, scores | learned.history)


def _settled(settings: Settings, examples: Examples) -> Settings:
    if settings.algorithm == "logistic" and not settings.optimizer:
        is_small = examples.matrix.shape[1] * examples.classes <= _LARGEST_FOR_LBFGS
        usual = Settings.of("logistic", settings.seed, {})
        is_default = (settings.rate, settings.epochs) == (usual.rate, usual.epochs)
        return settings.replace(optimizer="lbfgs" if is_small and is_default else "sgd")
    if settings.algorithm == "cbow" and not settings.epochs:  # long texts and many labels each dilute a step
        dilution = max(examples.matrix.nnz / len(examples.labels) / 20, 1) ** 0.5
        steps = _CBOW_STEPS * np.log2(examples.classes) * dilution / 4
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
