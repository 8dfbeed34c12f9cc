"""The perceptron for a greedy parser, with a static or a dynamic oracle (Goldberg and Nivre, 2013).

    predicted = the legal transition with the highest score + margin × cost
    right     = of those with the least cost, the one with the highest score

Where the two differ, the weights move towards `right` and away from `predicted`. The static oracle gives one transition
the cost 0 and the others 1. The dynamic one counts the gold arcs that each would lose, from any state. So with it the
parser can explore: it goes on from its own choice, and learns what to do after a mistake.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import scramble
from workings.parser.algorithms.transition_systems import (
    SHIFT,
    TRANSITIONS,
    Gold,
    apply_transition,
    arc_of,
    gold_of_sentence,
    hybrid_cost,
    is_legal,
    static_oracle,
)
from workings.parser.shared_sums import forget
from workings.parser.state_features import ScoredState, Scorer, find_features, update_transition
from workings.parser.state_scores import score_state

_SHARE_EXPLORED = 0.9


class Oracle(NamedTuple):
    """`costs` and `labels` have the verdict on the current state, by transition. `seed` decides when to explore."""

    is_dynamic: bool
    explores: bool
    seed: int
    costs: Array
    labels: Array

    @classmethod
    def for_epoch(cls, epoch: int, is_dynamic: bool) -> "Oracle":
        """In the first epoch, the parser's own choices are too poor to follow."""
        costs, labels = np.zeros((2, len(TRANSITIONS)), np.int64)
        return cls(is_dynamic, is_dynamic and epoch > 0, epoch << 40, costs, labels)


@kernel
def learn_greedily(
    scorer: Scorer, items: Items, order: Array, trees: Gold, oracle: Oracle, states: Array, scored: ScoredState
) -> None:
    """A step of the perceptron for each transition of each sentence of `order`."""
    for sentence in order:
        gold = gold_of_sentence(trees, items.firsts[sentence])
        words = items.lengths[sentence]
        forget(scored.sums)
        for at in range(2 * words - 1):
            score_state(scorer, items, sentence, states, at, scored)
            _find_costs(oracle, states, at, words, scorer.is_hybrid, gold)
            _find_right_labels(oracle, states, at, scorer.is_hybrid, gold, scored)
            predicted = _best_transition(scored, oracle.costs, scorer.margin)
            right = _best_of_cheapest(scored, oracle)
            if predicted != right or scored.best_labels[predicted] != oracle.labels[right]:
                find_features(scorer, items, sentence, states, at, scored)
                update_transition(scorer, scored, predicted, scored.best_labels[predicted], -1.0)
                update_transition(scorer, scored, right, oracle.labels[right], 1.0)
                forget(scored.sums)
            scorer.weights.clock[0] += 1

            if _explores_now(oracle, scorer.weights.clock[0]):
                transition = _best_transition(scored, oracle.costs, 0.0)
                label = scored.best_labels[transition]
            else:
                transition = right
                label = oracle.labels[right]
            apply_transition(states, at, transition, label, scorer.is_hybrid, at + 1)


@kernel
def _find_costs(oracle: Oracle, states: Array, at: int, words: int, is_hybrid: bool, gold: Gold) -> None:
    """Fill the oracle's `costs`. Those of illegal transitions mean nothing."""
    if oracle.is_dynamic:
        for transition in range(len(TRANSITIONS)):
            is_legal_here = is_legal(states[at], transition, words, is_hybrid)
            oracle.costs[transition] = hybrid_cost(states, at, transition, words, gold.heads) if is_legal_here else 0
    else:
        wanted = static_oracle(states, at, words, is_hybrid, gold)
        for transition in range(len(TRANSITIONS)):
            oracle.costs[transition] = 0 if transition == wanted else 1


@kernel
def _find_right_labels(
    oracle: Oracle, states: Array, at: int, is_hybrid: bool, gold: Gold, scored: ScoredState
) -> None:
    """Fill the oracle's `labels`. Where the arc is wrong or the treebank has no label, the model's own will do."""
    for transition in range(len(TRANSITIONS)):
        oracle.labels[transition] = scored.best_labels[transition]
        if transition != SHIFT:
            head, dependent = arc_of(states, at, transition, is_hybrid)
            if gold.heads[dependent] == head and gold.labels[dependent] >= 0:
                oracle.labels[transition] = gold.labels[dependent]


@kernel
def _best_transition(scored: ScoredState, costs: Array, margin: float) -> int:
    """The transition with the highest score + margin × cost, each with its best label."""
    best = SHIFT
    highest = -np.inf
    for transition in range(len(TRANSITIONS)):
        score = scored.scores[transition] + scored.label_scores[transition, scored.best_labels[transition]]
        score += margin * costs[transition]
        if score > highest:
            best = transition
            highest = score
    return best


@kernel
def _best_of_cheapest(scored: ScoredState, oracle: Oracle) -> int:
    """Of the legal transitions with the least cost, the one that scores highest with its right label."""
    best = SHIFT
    least = np.inf
    highest = -np.inf
    for transition in range(len(TRANSITIONS)):
        cost = oracle.costs[transition]
        score = scored.scores[transition] + scored.label_scores[transition, oracle.labels[transition]]
        if score > -np.inf and (cost < least or (cost == least and score > highest)):
            best = transition
            least = cost
            highest = score
    return best


@kernel
def _explores_now(oracle: Oracle, step: int) -> bool:
    """A random draw that depends only on the epoch and the step."""
    return oracle.explores and scramble(oracle.seed + step) % 1000 < 1000 * _SHARE_EXPLORED
