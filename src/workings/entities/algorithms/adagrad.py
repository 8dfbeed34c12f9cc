"""Training a CRF by AdaGrad (Duchi, Hazan and Singer, 2011), a sentence at a time.

    ∂ log P(gold) / ∂ score(t, j)      = [j is gold at t] − forward[t, j] × backward[t, j]
    ∂ log P(gold) / ∂ transition(i, j) = its gold count − Σ over t of forward[t − 1, i] × step(i, j) × arrivals[t, j]

A feature's weights share one sum of squares. Dropout is the regulariser: each word is shown a random part of its
features, so that its neighbours and its spelling learn what the word itself would have told. Most words are O, which
makes a plain CRF miss names, so O gets a start at the words of a gold span (softmax-margin: Gimpel and Smith, 2010).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, single, unsigned
from workings.entities.algorithms.bioes import OUTSIDE, Bioes
from workings.entities.algorithms.path_sums import LARGEST_TRANSITION, Chain, Sums, dot, multiply, sum_paths, times

NO_ROW = 0
_RATE = 0.1  # at the start, from where it falls to 0
_TRANSITION_SPEED = 2.0
_COST_OF_A_MISS = 1.3
_NEGLIGIBLE = 3e-3  # as the square of a gradient
_SENTENCES_PER_CALL = 2000


class Lessons(NamedTuple):
    """Word w has the features rows[w], and sentence s the words from offsets[s] up to offsets[s + 1]."""

    rows: Array
    gold: Array
    offsets: Array


class Dropout(NamedTuple):
    """Word w has its features multiplied by masks[choices[w]]."""

    masks: Array
    choices: Array


class Learner(NamedTuple):
    """The parameters, the sums of their squared gradients, and room for the work on a sentence."""

    weights: Array
    squares: Array
    transitions: Array
    transition_squares: Array
    chain: Chain
    sums: Sums
    tag_gradient: Array
    part_gradient: Array
    transition_gradient: Array

    @classmethod
    def new(cls, scheme: Bioes, features: int, longest: int) -> "Learner":
        tags, parts = scheme.parts.shape
        transitions = np.zeros((tags, tags), np.float32)
        chain = Chain.of(scheme, transitions)
        return cls(
            weights=aligned_matrix(features, parts),
            squares=np.ones(features, np.float32),
            transitions=transitions,
            transition_squares=np.ones((tags, tags), np.float32),
            chain=chain,
            sums=Sums.empty(chain, longest),
            tag_gradient=aligned_matrix(1, tags)[0],
            part_gradient=aligned_matrix(1, parts)[0],
            transition_gradient=aligned_matrix(tags, tags),
        )


class Schedule(NamedTuple):
    """`masks` are the ways to hide features: rows of factors, by template."""

    epochs: int
    masks: Array
    random: np.random.Generator


def learn(scheme: Bioes, lessons: Lessons, schedule: Schedule, advance: Callable[[float], None]) -> Learner:
    epochs, masks, random = schedule
    lengths = np.diff(lessons.offsets)
    learner = Learner.new(scheme, int(lessons.rows.max(initial=NO_ROW)) + 1, int(lengths.max(initial=0)))
    for epoch in range(epochs):
        order = random.permutation(len(lengths))
        dropout = Dropout(masks, random.integers(len(masks), size=len(lessons.gold)))
        done = np.linspace(epoch, epoch + 1, len(order), endpoint=False) / epochs
        rates = (_RATE * (1 - done)).astype(np.float32)
        for first in range(0, len(order), _SENTENCES_PER_CALL):
            part = slice(first, first + _SENTENCES_PER_CALL)
            _learn(learner, lessons, dropout, order[part], rates[part])
            advance(len(order[part]) / len(order) / epochs)
    return learner


@kernel
def _learn(learner: Learner, lessons: Lessons, dropout: Dropout, order: Array, rates: Array) -> None:
    """A step for each sentence of `order`."""
    for n in range(len(order)):
        first, end = lessons.offsets[order[n]], lessons.offsets[order[n] + 1]
        for w in range(first, end):
            part_scores = learner.sums.part_scores[w - first + 1]
            _score(learner.weights, lessons.rows[w], dropout.masks[dropout.choices[w]], part_scores)
            if lessons.gold[w] != OUTSIDE:
                part_scores[OUTSIDE] += _COST_OF_A_MISS
        sum_paths(learner.chain, end - first, learner.sums)
        for w in range(first, end):
            find_part_gradient(learner, w - first + 1, lessons.gold[w])
            _update_weights(learner, lessons.rows[w], dropout.masks[dropout.choices[w]], rates[n])
        find_transition_gradient(learner, lessons.gold[first:end])
        _update_transitions(learner, rates[n] * _TRANSITION_SPEED)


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
    if square < _NEGLIGIBLE:
        return
    for f in range(len(rows)):
        if rows[f] != NO_ROW:
            row = unsigned(rows[f])
            learner.squares[row] += mask[f] * mask[f] * square
            step = in_all_lanes(rate * mask[f] / math.sqrt(learner.squares[row]))
            weights = learner.weights[row]
            for d in range(0, len(gradient), LANES):
                set_lanes(weights, d, multiply_add(step, lanes(gradient, d), lanes(weights, d)))


@kernel
def _update_transitions(learner: Learner, rate: float) -> None:
    """Step along `transition_gradient`, and keep the chain's steps in line. An illegal step has no gradient."""
    for i in range(len(learner.transitions)):
        for j in range(len(learner.transitions)):
            gradient = learner.transition_gradient[i, j]
            if gradient * gradient >= _NEGLIGIBLE:
                learner.transition_squares[i, j] += gradient * gradient
                moved = learner.transitions[i, j] + rate * gradient / math.sqrt(learner.transition_squares[i, j])
                learner.transitions[i, j] = min(max(moved, -LARGEST_TRANSITION), LARGEST_TRANSITION)
                step = math.exp(learner.transitions[i, j])
                learner.chain.steps[i, j] = step
                learner.chain.steps_back[j, i] = step
