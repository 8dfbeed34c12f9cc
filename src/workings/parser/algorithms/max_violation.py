"""The perceptron for beam search, with max-violation updates (Huang et al., 2012).

    violation(t) = total of the best state of beam[t] − total of the gold state after as many steps

The gold state follows the static oracle beside the beam, whether or not the beam has kept it. At the step with the
greatest violation, the weights move towards the gold transitions so far, and away from those of the best state. A wrong
arc gets a margin added to its score, so the right ones must win by that much.
"""

from typing import NamedTuple

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.parser.algorithms.beam_search import (
    Beam,
    Candidate,
    add_candidates,
    add_state,
    first_row,
    offer_transitions,
)
from workings.parser.algorithms.transition_systems import (
    ARC_LABEL,
    IS_GOLD,
    LEFT_ARC,
    PREVIOUS,
    RIGHT_ARC,
    SHIFT,
    TRANSITION,
    Gold,
    arc_of,
    gold_of_sentence,
    static_oracle,
)
from workings.parser.shared_sums import forget
from workings.parser.state_features import ScoredState, Scorer, find_features, update_transition
from workings.parser.state_scores import recall, score_state, score_states


class Violation(NamedTuple):
    """The rows of a beam's best state and of the gold state that it beat. Both are the start if there was none."""

    predicted: int
    gold: int


@kernel
def learn_with_beam(scorer: Scorer, items: Items, order: Array, trees: Gold, beam: Beam, scored: ScoredState) -> None:
    """A step of the perceptron for each sentence of `order`."""
    for sentence in order:
        gold = gold_of_sentence(trees, items.firsts[sentence])
        violation = _greatest_violation(scorer, items, sentence, gold, beam, scored)
        _update(scorer, items, sentence, beam.states, violation, scored)
        scorer.weights.clock[0] += 1


@kernel
def _greatest_violation(
    scorer: Scorer, items: Items, sentence: int, gold: Gold, beam: Beam, scored: ScoredState
) -> Violation:
    """Search as in parsing, with the gold state alongside. Of equal violations, the last counts."""
    words = items.lengths[sentence]
    first = gold_row = signed(0)  # a plain 0 would have each callee compiled once more, for that constant
    size = signed(1)
    greatest = 0.0
    violation = Violation(first, gold_row)
    forget(scored.sums)
    for step in range(2 * words - 1):
        score_states(scorer, items, sentence, beam.states, (first, first + size), scored)
        kept = signed(0)
        for at in range(first, first + size):
            recall(scored, at - first)
            _add_margins(scorer, beam.states, at, gold, scored)
            kept = offer_transitions(beam, kept, at, scored)
        score_state(scorer, items, sentence, beam.states, gold_row, scored)
        right = _gold_candidate(scorer, beam, gold_row, words, gold, scored)

        first = first_row(beam, step)
        size = kept
        gold_row = first + beam.width
        add_candidates(beam, size, scorer.is_hybrid, first)
        add_state(beam, right, scorer.is_hybrid, gold_row)
        _mark_gold_states(beam.states, first, size, right)

        lead = beam.totals[first] - beam.totals[gold_row]
        if not beam.states[first, IS_GOLD] and lead >= greatest:
            greatest = lead
            violation = Violation(first, gold_row)
    return violation


@kernel
def _add_margins(scorer: Scorer, states: Array, at: int, gold: Gold, scored: ScoredState) -> None:
    """Raise the score of each transition whose arc is wrong. That of an illegal one stays −∞."""
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        arc = arc_of(states, at, transition, scorer.is_hybrid)
        scored.scores[transition] += scorer.margin * (gold.heads[arc.dependent] != arc.head)


@kernel
def _gold_candidate(scorer: Scorer, beam: Beam, at: int, words: int, gold: Gold, scored: ScoredState) -> Candidate:
    """The oracle's transition from the gold state. Where the treebank has no label, the model's own is right."""
    transition = static_oracle(beam.states, at, words, scorer.is_hybrid, gold)
    label = scored.best_labels[transition]
    if transition != SHIFT:
        dependent = arc_of(beam.states, at, transition, scorer.is_hybrid).dependent
        if gold.labels[dependent] >= 0:
            label = signed(gold.labels[dependent])
    total = beam.totals[at] + scored.scores[transition] + scored.label_scores[transition, label]
    return Candidate(at, transition, label, total)


@kernel
def _mark_gold_states(states: Array, first: int, size: int, right: Candidate) -> None:
    """A state of the new beam is gold if it came from a gold one by the right transition and label."""
    for at in range(first, first + size):
        state = states[at]
        is_right = state[TRANSITION] == right.transition and state[ARC_LABEL] == right.label
        state[IS_GOLD] = is_right and states[state[PREVIOUS], IS_GOLD] != 0


@kernel
def _update(
    scorer: Scorer, items: Items, sentence: int, states: Array, violation: Violation, scored: ScoredState
) -> None:
    """Walk both sequences back to where they part. Before that, their updates would cancel out."""
    predicted, gold = violation
    while not states[predicted, IS_GOLD]:
        for at, change in ((predicted, -1.0), (gold, 1.0)):
            find_features(scorer, items, sentence, states, signed(states[at, PREVIOUS]), scored)
            update_transition(scorer, scored, states[at, TRANSITION], states[at, ARC_LABEL], change)
        predicted = signed(states[predicted, PREVIOUS])
        gold = signed(states[gold, PREVIOUS])
