"""Running an algorithm: the settings that the data decide, the memory that it needs, and whether it diverged."""

import pkgutil

import numpy as np
from scipy import sparse

from workings.classifier.algorithms import naive_bayes, sparse_svm
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.classifier.sparse_weights import SparseWeights
from workings.core import memory
from workings.core.errors import UsageError
from workings.core.sizes import format_size

_LARGEST_FOR_LBFGS, _CBOW_STEPS = 1_000_000, 150_000
_BYTES_FOR_A_WEIGHT = {"svm": 8, "logistic": 4, "naive-bayes": 40, "perceptron": 12, "cbow": 4}  # while it learns


def settled(settings: Settings, examples: Examples) -> Settings:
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


def require_room(examples: Examples, settings: Settings) -> None:
    """Refuse at once a table of weights for many labels that memory cannot hold."""
    algorithm, features = settings.algorithm, examples.matrix.shape[1]
    stays_sparse = {"svm": sparse_svm.applies, "naive-bayes": naive_bayes.has_sparse_form}.get(algorithm)
    if not examples.wants_sparse_weights or (stays_sparse and stays_sparse(examples, settings)):
        return
    needed = features * examples.classes * _BYTES_FOR_A_WEIGHT[algorithm]
    if needed > memory.cap():
        cure = "Leave --no-bias out" if algorithm == "svm" else "Use --algorithm svm"
        raise UsageError(
            f"{algorithm} needs {format_size(needed)} for {examples.classes:,} labels and {features:,} features, "
            f"and may use {format_size(memory.cap())}",
            f"{cure}, so that only the weights that matter are kept; or use fewer features (--min-count 2).",
        )


def learn(examples: Examples, settings: Settings) -> Learned:
    learner = pkgutil.resolve_name(f"{__package__}.algorithms.{settings.algorithm.replace('-', '_')}:learn")
    learned: Learned = learner(examples, settled(settings, examples))
    if sparse.issparse(learned.weights):
        learned.weights = SparseWeights.of(learned.weights, learned.base)
        values = learned.weights.values
    else:
        values = learned.weights = np.ascontiguousarray(learned.weights, np.float32)
    largest = np.maximum(values.max(initial=0), -values.min(initial=0)) + np.abs(learned.bias).max()
    if settings.algorithm != "naive-bayes" and not largest < 1e30:
        cure = (
            f"Use a --rate below {settings.rate:g}, or smaller features." if settings.rate else "Use smaller features."
        )
        raise UsageError("training diverged", cure)
    return learned
