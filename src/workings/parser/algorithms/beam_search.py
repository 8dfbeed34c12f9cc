"""Beam search over transitions, and the perceptron's two ways to learn for it."""

from typing import NamedTuple

import numpy as np

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import scramble
from workings.parser.algorithms.transition_systems import (
    ARC_LABEL,
    DEPENDENT,
    HEAD,
    IS_GOLD,
    MOVE,
    PREVIOUS,
    SHIFT,
    Gold,
    advance,
    arc_of,
    empty_states,
    hybrid_cost,
    static_oracle,
)
from workings.parser.state_features import Scorer, View, look, reward_move, score_moves

_EXPLORING = 0.9


class Beam(NamedTuple):
    """Step t has the states from 1 + t × (width + 1) on, best first; the last of them is the gold one, in training."""

    states: Array
    totals: Array
    picks: Array  # for the next step: a state, a move, a label
    pick_totals: Array

    @classmethod
    def empty(cls, words: int, width: int) -> "Beam":
        count = 2 * words * (width + 1) + 1
        return cls(empty_states(count), np.zeros(count), np.zeros((width + 1, 3), np.int64), np.zeros(width + 1))


@kernel
def _offer(beam: Beam, count: int, at: int, move: int, label: int, total: float) -> int:
    picks, totals, width = beam.picks, beam.pick_totals, len(beam.picks) - 1
    if total == -np.inf or (count == width and total <= totals[width - 1]):
        return count
    place = min(count, width - 1)
    while place and totals[place - 1] < total:
        for field in range(3):
            picks[place, field] = picks[place - 1, field]
        totals[place], place = totals[place - 1], place - 1
    picks[place, 0], picks[place, 1], picks[place, 2], totals[place] = at, move, label, total
    return min(count + 1, width)


@kernel
def _search(
    scorer: Scorer, items: Items, sentence: int, gold: Gold, margin: float, beam: Beam, view: View
) -> tuple[int, int]:
    """The best last state. With `gold`: the best state and the gold one, where that is furthest behind, or else 0."""
    states, totals, picks, pick_totals = beam
    words, is_hybrid = items.lengths[sentence], scorer.is_hybrid
    width, is_training = len(picks) - 1, len(gold.heads) > 0
    first, count, right, worst, found = 0, 1, 0, -np.inf, (0, 0)
    for step in range(2 * words - 1):
        offered = 0
        for turn in range(count + is_training):
            at = first + turn if turn < count else right
            look(scorer, items, sentence, states, at, view)
            score_moves(scorer, states[at], words, view)
            if turn == count:
                move = static_oracle(states, at, words, is_hybrid, gold)
                label = gold.labels[arc_of(states, at, move, is_hybrid)[1]] if move != SHIFT else -1
                label = view.labels[move] if label < 0 else label
                picks[width, 0], picks[width, 1], picks[width, 2] = at, move, label
                pick_totals[width] = totals[at] + view.scores[move] + view.label_scores[move, label]
                continue
            for move in range(3):
                label, total = view.labels[move], totals[at] + view.scores[move]
                if is_training and move != SHIFT and total > -np.inf:
                    head, word = arc_of(states, at, move, is_hybrid)
                    total += margin * (gold.heads[word] != head)
                offered = _offer(beam, offered, at, move, label, total + view.label_scores[move, label])
        first, count = 1 + step * (width + 1), offered
        for turn in range(count + is_training):
            place = turn if turn < count else width
            at, move, label = picks[place, 0], picks[place, 1], picks[place, 2]
            advance(states, at, move, label, is_hybrid, first + place)
            totals[first + place] = pick_totals[place]
            is_gold = states[at, IS_GOLD] and move == picks[width, 1] and label == picks[width, 2]
            states[first + place, IS_GOLD] = is_gold
        right = first + width
        if is_training and not states[first, IS_GOLD] and totals[first] - totals[right] >= max(worst, 0):
            worst, found = totals[first] - totals[right], (first, right)
    return found if is_training else (first, 0)


@kernel
def run_beam(
    scorer: Scorer,
    items: Items,
    order: Array,
    gold: Gold,
    margin: float,
    beam: Beam,
    view: View,
    heads: Array,
    labels: Array,
) -> None:
    """Parses the sentences. With `gold`, it learns from each one's greatest violation instead (Huang et al., 2012)."""
    states = beam.states
    for sentence in order:
        start, end = items.firsts[sentence] - 1, items.firsts[sentence] + items.lengths[sentence]
        own = Gold(gold.heads[start:end], gold.dependents[start:end], gold.labels[start:end])
        best, right = _search(scorer, items, sentence, own, margin, beam, view)
        while right and not states[best, IS_GOLD]:
            for at, change in ((best, -1.0), (right, 1.0)):
                look(scorer, items, sentence, states, states[at, PREVIOUS], view)
                reward_move(scorer, view, states[at, MOVE], states[at, ARC_LABEL], change)
            best, right = states[best, PREVIOUS] + 0, states[right, PREVIOUS] + 0
        if len(gold.heads):
            scorer.weights.clock[0] += 1
            continue
        while best:
            word = start + states[best, DEPENDENT]
            heads[word], labels[word], best = states[best, HEAD], states[best, ARC_LABEL], states[best, PREVIOUS] + 0


@kernel
def learn_greedily(
    scorer: Scorer,
    items: Items,
    order: Array,
    gold: Gold,
    margin: float,
    states: Array,
    view: View,
    is_dynamic: bool,
    lots: int,
) -> None:
    """An update at each wrong move. With the dynamic oracle and `lots` to draw, it mostly goes on from its mistake."""
    for sentence in order:
        start, words = items.firsts[sentence] - 1, items.lengths[sentence]
        own = Gold(gold.heads[start:], gold.dependents[start:], gold.labels[start:])
        for at in range(2 * words - 1):
            look(scorer, items, sentence, states, at, view)
            score_moves(scorer, states[at], words, view)
            wanted = static_oracle(states, at, words, scorer.is_hybrid, own)
            chosen, right, plain = (-np.inf, 0, 0), (-np.inf, -np.inf, 0, 0), (-np.inf, 0)
            for move in range(3):
                if view.scores[move] > -np.inf:
                    head, word = arc_of(states, at, move, scorer.is_hybrid)
                    cost = hybrid_cost(states, at, move, words, own.heads) if is_dynamic else int(move != wanted)
                    guess = view.labels[move]
                    has_label = move != SHIFT and own.heads[word] == head and own.labels[word] >= 0
                    label = own.labels[word] + 0 if has_label else guess
                    total = view.scores[move] + view.label_scores[move, guess]
                    plain = (total, move) if total > plain[0] else plain
                    chosen = (total + margin * cost, move, guess) if total + margin * cost > chosen[0] else chosen
                    total = view.scores[move] + view.label_scores[move, label]
                    if -cost > right[0] or (-cost == right[0] and total > right[1]):
                        right = (-cost + 0.0, total, move, label)
            if chosen[1] != right[2] or chosen[2] != right[3]:
                reward_move(scorer, view, chosen[1], chosen[2], -1.0)
                reward_move(scorer, view, right[2], right[3], 1.0)
            scorer.weights.clock[0] += 1
            explores = is_dynamic and lots and scramble(lots + scorer.weights.clock[0]) % 1000 < 1000 * _EXPLORING
            move, label = (plain[1], view.labels[plain[1]]) if explores else (right[2], right[3])
            advance(states, at, move, label, scorer.is_hybrid, at + 1)
