"""The SVM of `svm.py` for many labels, in time and memory that follow the data and not rows × labels.

Only the rows within a label's margin bear on its weights. So each label learns from its own rows and a few others,
looks up through an inverted index the rows that its weights would now mistake for it, adds those, and learns again
(an active set, as in Yen et al., 2017). Weights too small to matter are then dropped (Babbar and Schölkopf, 2017).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from workings.algorithms.rows import SparseRows
from workings.classifier.algorithms.base import Examples, Learned
from workings.classifier.settings import Settings
from workings.core.arrays import Array, offsets_of
from workings.core.jobs import ObjectPool, Workers
from workings.core.kernel import kernel
from workings.core.machine import scramble, unsigned

# How many rows a search may add: for any label, more where rows are short and so cheap; and for each row of its own.
_FEWEST_RIVALS, _MOST_RIVALS, _CELLS_OF_RIVALS, _RIVALS_FOR_EACH_ROW = 40, 120, 4000, 4
_SEARCHES, _ROUGH_EPOCHS, _TOLERANCE = 2, 2, 0.1
_CLEAR = 0.05  # a row so far beyond the margin is unlikely to come within it
_NEGLIGIBLE = 0.015  # of the length of a typical step
_LABELS_IN_A_JOB = 50


class _Problem(NamedTuple):
    """`postings` is the inverted index: for each feature, the rows that have it."""

    rows: SparseRows
    postings: SparseRows
    curvatures: Array  # ‖x‖² + ridge, and 1 for the bias
    least_weight: float
    ridge: float


class _Machine(NamedTuple):
    """One label's SVM. All is zero between labels, and only what a label has touched is cleared after it."""

    weights: Array
    bias: Array  # of one number
    duals: Array
    signs: Array  # 1 for the label's rows, −1 for the others that it learns from
    sums: Array  # room for a score of each row
    found: Array  # room for a list of rows, or of features
    taken: Array  # room for the weights of those features


class _Column(NamedTuple):
    features: Array
    weights: Array
    bias: float


def applies(examples: Examples, settings: Settings) -> bool:
    """It is the bias that puts a label's unrelated rows beyond its margin. Without one, they all bear on it."""
    return examples.wants_sparse_weights and bool(settings.bias)


def learn(examples: Examples, settings: Settings) -> Learned:
    matrix, members = examples.matrix[examples.rows], examples.members()[:, examples.rows]
    height, width = matrix.shape
    ridge = max(float(settings.penalty), 1e-6) / 2
    squares = matrix.power(2).sum(axis=1, dtype=float)
    least_weight = _NEGLIGIBLE * float(np.sqrt(squares.mean()) / (squares.mean() + ridge))
    rows, postings = SparseRows.of(matrix), SparseRows.of(matrix.tocsc())
    problem = _Problem(rows, postings, squares + ridge + 1, least_weight, ridge)

    def blank() -> _Machine:
        duals, sums = np.zeros((2, height), np.float32)
        found = np.zeros(max(height + 1, width), np.int32)
        weights, taken = np.zeros((2, width), np.float32)
        return _Machine(weights, np.zeros(1), duals, np.zeros(height, np.int8), sums, found, taken)

    def learn_labels(labels: Sequence[int]) -> list[_Column]:
        random = np.random.default_rng([settings.seed, labels[0]])
        with machines as machine:
            own_rows = (members.indices[members.indptr[label] : members.indptr[label + 1]] for label in labels)
            return [_learn_label(problem, machine, own.astype(np.int32), settings, random) for own in own_rows]

    machines, labels = ObjectPool(blank), range(examples.classes)
    with Workers(examples.threads) as workers:
        jobs = (labels[first : first + _LABELS_IN_A_JOB] for first in labels[::_LABELS_IN_A_JOB])
        features, weights, bias = zip(
            *(column for job in workers.map(learn_labels, jobs) for column in job), strict=True
        )
    cells = np.concatenate(weights), np.concatenate(features), offsets_of(list(map(len, features))).astype(np.int32)
    del features, weights
    return Learned(sparse.csc_array(cells, (width, examples.classes)).tocsr(), np.array(bias))


def _learn_label(
    problem: _Problem, machine: _Machine, own: Array, settings: Settings, random: np.random.Generator
) -> _Column:
    height = len(machine.signs)
    row_length = max(len(problem.rows.values) / height, 1)
    quota = min(max(int(_CELLS_OF_RIVALS / row_length), _FEWEST_RIVALS), _MOST_RIVALS) + _RIVALS_FOR_EACH_ROW * len(own)
    machine.signs[own] = 1

    def joined(rows: Array, others: Array) -> Array:
        return np.concatenate([rows, others[: _admit(problem, machine, others)]])

    def solve(rows: Array, epochs: int) -> None:
        _descend(problem, machine, rows, epochs, int(random.integers(1 << 62)) if settings.shuffle else 0)

    if quota * (_SEARCHES + 1) >= height:
        rows = joined(own, np.arange(height, dtype=np.int32))
    else:
        rows = joined(own, random.integers(height, size=quota // 2, dtype=np.int32))
        features = machine.found[: _list_features(problem.rows, own, machine)].copy()
        for _ in range(_SEARCHES):
            solve(rows, min(_ROUGH_EPOCHS, settings.epochs))
            telling = _most_telling(problem.postings, features, machine.weights, quota * row_length)
            rows = joined(rows, _likeliest_rivals(problem.postings, telling, machine, quota))
    solve(rows, settings.epochs)
    size = _take_weights(problem, machine, rows)
    column = _Column(machine.found[:size].copy(), machine.taken[:size].copy(), float(machine.bias[0]))
    machine.signs[rows] = machine.duals[rows] = machine.sums[rows] = machine.bias[0] = 0
    return column


def _most_telling(postings: SparseRows, features: Array, weights: Array, budget: float) -> Array:
    """Those that are heaviest for the time that their rows take to look up, as far as `budget` postings go."""
    lengths = postings.offsets[features + 1] - postings.offsets[features]
    if lengths.sum() <= budget:
        return features
    order = np.argsort(-np.square(weights[features]) / lengths)
    return features[order[: np.searchsorted(np.cumsum(lengths[order]), budget) + 1]]


def _likeliest_rivals(postings: SparseRows, features: Array, machine: _Machine, quota: int) -> Array:
    """Of the rows not yet learned from, those that score highest by these features alone."""
    rows = machine.found[: _add_postings(postings, features, machine)]
    sums = machine.sums[rows]
    machine.sums[rows] = 0
    return rows[np.argpartition(-sums, quota)[:quota]] if len(rows) > quota else rows.copy()


@kernel
def _list_features(rows: SparseRows, own: Array, machine: _Machine) -> int:
    """Fill `found` with the features of these rows, each once. The weights must be zero, and serve as marks."""
    size = 0
    for row in own:
        for feature in rows.columns[rows.offsets[row] : rows.offsets[row + 1]]:
            if not machine.weights[feature]:
                machine.weights[feature] = 1
                machine.found[size] = feature
                size += 1
    for feature in machine.found[:size]:
        machine.weights[feature] = 0
    return size


@kernel
def _add_postings(postings: SparseRows, features: Array, machine: _Machine) -> int:
    """Add the terms of these features to the `sums` of the rows not yet learned from, and list those in `found`."""
    size = 0
    for feature in features:
        weight = machine.weights[feature]
        for i in range(postings.offsets[feature], postings.offsets[feature + 1]):
            row = unsigned(postings.columns[unsigned(i)])
            before = machine.sums[row]
            machine.found[unsigned(size)] = row
            size += (before == 0) & (machine.signs[row] == 0)
            machine.sums[row] = (before + weight * postings.values[unsigned(i)]) or 1e-30  # 0 is for a row not met
    return size


@kernel
def _admit(problem: _Problem, machine: _Machine, others: Array) -> int:
    """Move to the front those of the rows that are new and not clear of the margin, and count them."""
    size = 0
    for row in others:
        if not machine.signs[row] and _score(problem.rows, row, machine) > -1 - _CLEAR:
            machine.signs[row] = -1
            others[size] = row
            size += 1
    return size


@kernel
def _score(rows: SparseRows, row: int, machine: _Machine) -> float:
    """The row times the weights, plus the bias."""
    even = odd = np.float32(0)  # two sums, so that an addition need not wait for the last
    first, end = rows.offsets[row], rows.offsets[row + 1]
    for i in range(first, end - 1, 2):
        even += rows.values[unsigned(i)] * machine.weights[unsigned(rows.columns[unsigned(i)])]
        odd += rows.values[unsigned(i + 1)] * machine.weights[unsigned(rows.columns[unsigned(i + 1)])]
    if (end - first) % 2:
        even += rows.values[end - 1] * machine.weights[rows.columns[end - 1]]
    return even + odd + machine.bias[0]


@kernel
def _descend(problem: _Problem, machine: _Machine, order: Array, epochs: int, seed: int) -> None:
    """Coordinate descent on the duals of the rows in `order`, which is shuffled unless `seed` is 0."""
    rows = problem.rows
    for epoch in range(epochs):
        steepest = 0.0
        for place in range(len(order)):
            if seed:
                other = place + scramble(seed + epoch * len(order) + place) % (len(order) - place)
                order[place], order[other] = order[other], order[place]
            row = order[place]
            y, dual = machine.signs[row], machine.duals[row]
            step = max((1 - y * _score(rows, row, machine) - problem.ridge * dual) / problem.curvatures[row], -dual)
            if step:
                machine.duals[row] = dual + step
                change = np.float32(y * step)
                for i in range(rows.offsets[row], rows.offsets[row + 1]):
                    machine.weights[unsigned(rows.columns[unsigned(i)])] += change * rows.values[unsigned(i)]
                machine.bias[0] += change
                steepest = max(steepest, abs(step) * problem.curvatures[row])
        if steepest < _TOLERANCE:
            break


@kernel
def _take_weights(problem: _Problem, machine: _Machine, learned_from: Array) -> int:
    """Clear the weights. Those that matter go to `taken`, and their features to `found`."""
    rows, size = problem.rows, 0
    for row in learned_from:
        for i in range(rows.offsets[row], rows.offsets[row + 1]):
            feature = unsigned(rows.columns[unsigned(i)])
            weight = machine.weights[feature]
            machine.weights[feature] = 0
            if abs(weight) > problem.least_weight:
                machine.found[size] = feature
                machine.taken[size] = weight
                size += 1
    return size
