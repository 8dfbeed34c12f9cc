"""Choosing settings on held-out parts of the training data, calibrating on them, and training on all."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from workings.classifier import learners
from workings.classifier.algorithms.base import Examples, frozen
from workings.classifier.heads import Linear
from workings.classifier.multi_label import Sigmoids
from workings.classifier.trials import FOLDS, best_trial
from workings.classifier.trials import Candidate as Candidate
from workings.classifier.trials import calibrated as calibrated
from workings.classifier.trials import label_sizes as label_sizes
from workings.core.arrays import Array
from workings.core.progress import progress

_FEWEST_TO_HOLD_OUT = 50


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


def stratified_folds(labels: Array, identities: Array, folds: int) -> Array:
    """Each label is spread evenly, in the order of the rows' hashes. Copies of a row share a fold.

    A row with several labels goes by its rarest.
    """
    if labels.ndim == 2:
        rarest_first = np.argsort(labels.sum(axis=0), kind="stable")
        labels = np.where(labels.any(axis=1), labels[:, rarest_first].argmax(axis=1), -1)
    _, firsts, distinct = np.unique(identities, return_index=True, return_inverse=True)
    return (np.argsort(np.argsort(labels[firsts], kind="stable")) % folds)[distinct]


def train(
    matrix: Any, used: Array | None, labels: Array, identities: Array, candidates: Sequence[Candidate], wishes: Wishes
) -> Trained:
    """The candidate with the least held-out cross-entropy wins. With too few rows to tell, the first does.

    `used` marks the columns that texts can fill, and is None for rows of numbers.
    """
    sizes, is_multi_label = label_sizes(labels), labels.ndim == 2
    examples = {}
    for columns in {candidate.columns for candidate in candidates}:
        part = matrix if columns == matrix.shape[1] else sparse.csr_array(matrix[:, :columns])
        features, rows = columns if used is None else int(used[:columns].sum()), np.arange(len(labels))
        examples[columns] = Examples(
            part, frozen(part), labels, rows, len(sizes), features, wishes.threads, are_texts=used is not None
        )
    learners.require_room(examples[max(examples)], candidates[0].settings)
    all_folds = wishes.all_folds or is_multi_label
    best, trial, scores = candidates[0], None, dict[str, Any]()
    is_wanted = wishes.calibrate or all_folds or len(candidates) > 1
    if is_wanted and len(np.unique(identities)) >= _FEWEST_TO_HOLD_OUT:
        trial = best_trial(examples, stratified_folds(labels, identities, FOLDS), candidates, all_folds=all_folds)
        best, scores = trial.candidate, {"held_out_cross_entropy": trial.loss, "settings_tried": len(candidates)}
    with progress("Training"):
        best = best._replace(settings=learners.settled(best.settings, examples[best.columns]))
        learned = learners.learn(examples[best.columns], best.settings)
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
