"""Training a CRF by AdaGrad (Duchi, Hazan and Singer, 2011), a sentence at a time.

    ∂ log P(gold tags) / ∂ score(t, j)      = [j is gold at t] − forward[t, j] × backward[t, j]
    ∂ log P(gold tags) / ∂ transition(i, j) = how often gold has i and then j
                                              − Σ over t of forward[t − 1, i] × step(i, j) × arrivals[t, j]

A feature's weights share one sum of squares. Dropout is the regulariser: each word is shown a random part of its
features, so that its neighbours and its spelling learn what the word itself would have told.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import (
    LANES,
    in_all_lanes,
    lanes,
    multiply_add,
    set_lanes,
    single,
    unsigned,
)
from workings.entities.algorithms.bioes import OUTSIDE, Bioes
from workings.entities.algorithms.path_sums import LARGEST_TRANSITION, Chain, Sums, dot, multiply, sum_paths, times

H = {"rate": 0.15, "trate": 0.1, "floor": 0.1, "cost": 1.0, "rcost": 0.0, "least": 1e-4, "decay": 1.0, "l2": 0.0}
_SENTENCES_PER_CALL = 2000
NO_ROW = 0


class Lessons(NamedTuple):
    """Word w has the features rows[w], and sentence s the words from offsets[s] up to offsets[s + 1]."""

    rows: Array
    gold: Array
    offsets: Array


class Learner(NamedTuple):
    weights: Array
    squares: Array
    transitions: Array
    transition_squares: Array
    chain: Chain
    sums: Sums
    tag_gradient: Array
    part_gradient: Array
    transition_gradient: Array
    h: Array

    @classmethod
    def new(cls, scheme: Bioes, features: int, longest: int) -> "Learner":
        tags, parts = scheme.parts.shape
        transitions = np.zeros((tags, tags), np.float32)
        chain = Chain.of(scheme, transitions)
        return cls(
            weights=aligned_matrix(features, parts),
            squares=np.full(features, H["floor"], np.float32),
            transitions=transitions,
            transition_squares=np.ones((tags, tags), np.float32),
            chain=chain,
            sums=Sums.empty(chain, longest),
            tag_gradient=aligned_matrix(1, tags)[0],
            part_gradient=aligned_matrix(1, parts)[0],
            transition_gradient=aligned_matrix(tags, tags),
            h=np.array([H["trate"] / H["rate"], H["cost"], H["rcost"], H["least"], H["l2"]], np.float32),
        )


def learn(
    scheme: Bioes,
    lessons: Lessons,
    masks: Array,
    epochs: int,
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> Learner:
    sentences = len(lessons.offsets) - 1
    learner = Learner.new(scheme, int(lessons.rows.max(initial=0)) + 1, int(np.diff(lessons.offsets).max()))
    rates = np.linspace(
        H["rate"], H["rate"] * (1 - H["decay"]), epochs * sentences, endpoint=False, dtype=np.float32
    ).reshape(epochs, -1)
    for epoch in range(epochs):
        order = random.permutation(sentences)
        shown = random.integers(len(masks), size=len(lessons.gold))
        for first in range(0, sentences, _SENTENCES_PER_CALL):
            part = slice(first, first + _SENTENCES_PER_CALL)
            _learn(learner, lessons, masks, shown, order[part], rates[epoch, part])
            advance(len(order[part]) / sentences / epochs)
    return learner


@kernel
def _learn(learner: Learner, lessons: Lessons, masks: Array, shown: Array, order: Array, rates: Array) -> None:
    """A step for each sentence of `order`."""
    sums = learner.sums
    for n in range(len(order)):
        first, end = lessons.offsets[order[n]], lessons.offsets[order[n] + 1]
        gold = lessons.gold[first:end]
        for w in range(first, end):
            _score(learner.weights, lessons.rows[w], masks[shown[w]], sums.part_scores[w - first + 1])
            if lessons.gold[w] == OUTSIDE:
                sums.part_scores[w - first + 1, 0] -= learner.h[1]
            else:
                sums.part_scores[w - first + 1, 0] += learner.h[2]
        sum_paths(learner.chain, len(gold), sums)
        for w in range(first, end):
            find_part_gradient(learner, w - first + 1, lessons.gold[w])
            _update_weights(learner, lessons.rows[w], masks[shown[w]], rates[n])
        find_transition_gradient(learner, gold)
        _update_transitions(learner, rates[n] * learner.h[0])


@kernel
def _score(weights: Array, rows: Array, mask: Array, part_scores: Array) -> None:
    """Add up the weights of a word's features, each times its mask."""
    for d in range(0, len(part_scores), LANES):
        total = in_all_lanes(0)
        for f in range(len(rows)):
            total = multiply_add(in_all_lanes(mask[f]), lanes(weights[unsigned(rows[f])], d), total)
        set_lanes(part_scores, d, total)


@kernel
def find_part_gradient(learner: Learner, t: int, gold: int) -> None:
    """Of the log-likelihood, for the scores of the parts at word t."""
    multiply(learner.sums.forward[t], learner.sums.backward[t], single(-1), learner.tag_gradient)
    learner.tag_gradient[gold] += 1
    times(learner.tag_gradient, learner.chain.parts_of_tags, learner.part_gradient)


@kernel
def find_transition_gradient(learner: Learner, gold: Array) -> None:
    """Of the log-likelihood of a sentence."""
    gradient, sums = learner.transition_gradient, learner.sums
    for i in range(len(gradient)):
        for d in range(0, gradient.shape[1], LANES):
            total = in_all_lanes(0)
            for t in range(len(gold) + 1):
                total = multiply_add(in_all_lanes(sums.forward[t, i]), lanes(sums.arrivals[t + 1], d), total)
            set_lanes(gradient[i], d, total)
        multiply(gradient[i], learner.chain.steps[i], single(-1), gradient[i])
    before = OUTSIDE
    for tag in gold:
        gradient[before, tag] += 1
        before = tag
    gradient[before, OUTSIDE] += 1


@kernel
def _update_weights(learner: Learner, rows: Array, mask: Array, rate: float) -> None:
    """Step along `part_gradient`. Most words are right already, and are passed over."""
    gradient = learner.part_gradient
    square = dot(gradient, gradient)
    if square < learner.h[3]:
        return
    for f in range(len(rows)):
        row = unsigned(rows[f])
        shown = mask[f] * single(rows[f] != NO_ROW)
        learner.squares[row] += shown * shown * square
        s = rate * shown / math.sqrt(learner.squares[row])
        step = in_all_lanes(s)
        keep = in_all_lanes(single(1) - s * learner.h[4])
        weights = learner.weights[row]
        for d in range(0, len(gradient), LANES):
            set_lanes(
                weights,
                d,
                multiply_add(step, lanes(gradient, d), multiply_add(keep, lanes(weights, d), in_all_lanes(0))),
            )


@kernel
def _update_transitions(learner: Learner, rate: float) -> None:
    """Step along `transition_gradient`, and keep the chain's steps in line."""
    for i in range(len(learner.transitions)):
        for j in range(len(learner.transitions)):
            gradient = learner.transition_gradient[i, j]
            if gradient * gradient >= learner.h[3]:
                learner.transition_squares[i, j] += gradient * gradient
                moved = learner.transitions[i, j] + rate * gradient / math.sqrt(learner.transition_squares[i, j])
                learner.transitions[i, j] = min(max(moved, -LARGEST_TRANSITION), LARGEST_TRANSITION)
                step = math.exp(learner.transitions[i, j])
                learner.chain.steps[i, j] = step
                learner.chain.steps_back[j, i] = step
