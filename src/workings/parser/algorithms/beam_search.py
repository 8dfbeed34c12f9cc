"""Beam search over a parser's transitions (Zhang and Clark, 2008).

    beam[0]     = the start state
    beam[t + 1] = the `width` best of apply(state, transition), over the states of beam[t] and their legal transitions

A state's total is the sum of the scores of the transitions and labels that led to it. An arc is tried only with its
best label, and ties go to the candidate that came first. Every parse of n words takes 2n − 1 steps, so the states of a
beam are always comparable. With a width of 1, this is greedy parsing.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.parser.algorithms.transition_systems import (
    ARC_LABEL,
    DEPENDENT,
    HEAD,
    PREVIOUS,
    TRANSITIONS,
    apply_transition,
    empty_states,
)
from workings.parser.shared_sums import forget
from workings.parser.state_features import ScoredState, Scorer
from workings.parser.state_scores import recall, score_states


class Candidate(NamedTuple):
    """A transition from the state `source`, and the total of the state that it would lead to."""

    source: int
    transition: int
    label: int
    total: float


class Candidates(NamedTuple):
    """The best of a step so far, in order, with an array for each field of a Candidate."""

    sources: Array
    transitions: Array
    labels: Array
    totals: Array


class Beam(NamedTuple):
    """Every state of a sentence, and its total. Each step has `width` rows, and one more for training's gold state."""

    width: int
    states: Array
    totals: Array
    candidates: Candidates

    @classmethod
    def empty(cls, words: int, width: int) -> "Beam":
        rows = 2 * words * (width + 1) + 1
        sources, transitions, labels = np.zeros((3, width), np.int64)
        return cls(width, empty_states(rows), np.zeros(rows), Candidates(sources, transitions, labels, np.zeros(width)))


@kernel
def first_row(beam: Beam, step: int) -> int:
    """The row of the best state after a step. Row 0 is the start."""
    return 1 + step * (beam.width + 1)


@kernel
def parse_sentences(scorer: Scorer, items: Items, beam: Beam, scored: ScoredState, heads: Array, labels: Array) -> None:
    """Fill in the head and label of each item. The root's child is left as it is."""
    for sentence in range(len(items.firsts)):
        best = _search(scorer, items, sentence, beam, scored)
        before = items.firsts[sentence] - 1
        _read_arcs(beam.states, best, heads[before:], labels[before:])


@kernel
def _search(scorer: Scorer, items: Items, sentence: int, beam: Beam, scored: ScoredState) -> int:
    """The best final state."""
    first = signed(0)  # a plain 0 would have the callees compiled once more, for that constant
    size = signed(1)
    forget(scored.sums)
    for step in range(2 * items.lengths[sentence] - 1):
        score_states(scorer, items, sentence, beam.states, (first, first + size), scored)
        kept = signed(0)
        for at in range(first, first + size):
            recall(scored, at - first)
            kept = offer_transitions(beam, kept, at, scored)
        first = first_row(beam, step)
        size = kept
        add_candidates(beam, size, scorer.is_hybrid, first)
    return first


@kernel
def offer_transitions(beam: Beam, kept: int, at: int, scored: ScoredState) -> int:
    """Offer each legal transition of a state to the candidates. Gives how many are kept now."""
    for transition in range(len(TRANSITIONS)):
        if scored.scores[transition] > -np.inf:
            label = scored.best_labels[transition]
            total = beam.totals[at] + scored.scores[transition] + scored.label_scores[transition, label]
            kept = _keep_if_among_best(beam.candidates, kept, Candidate(at, transition, label, total))
    return kept


@kernel
def _keep_if_among_best(candidates: Candidates, kept: int, new: Candidate) -> int:
    """A step of insertion sort, in which the worst drops out when there is no room. Gives how many are kept now."""
    width = len(candidates.totals)
    if kept == width and new.total <= candidates.totals[width - 1]:
        return kept
    rank = min(kept, width - 1)
    while rank and candidates.totals[rank - 1] < new.total:
        _set_candidate(candidates, rank, _candidate(candidates, rank - 1))
        rank -= 1
    _set_candidate(candidates, rank, new)
    return min(kept + 1, width)


@kernel
def add_candidates(beam: Beam, kept: int, is_hybrid: bool, first: int) -> None:
    """Build the states of the next beam, from row `first` on."""
    for rank in range(kept):
        add_state(beam, _candidate(beam.candidates, rank), is_hybrid, first + rank)


@kernel
def add_state(beam: Beam, candidate: Candidate, is_hybrid: bool, to: int) -> None:
    """Build a candidate's state in row `to`."""
    apply_transition(beam.states, candidate.source, candidate.transition, candidate.label, is_hybrid, to)
    beam.totals[to] = candidate.total


@kernel
def _read_arcs(states: Array, at: int, heads: Array, labels: Array) -> None:
    """Follow a state back to the start, and note each arc by its dependent. A shift writes to the unused place 0."""
    while at:
        dependent = states[at, DEPENDENT]
        heads[dependent] = states[at, HEAD]
        labels[dependent] = states[at, ARC_LABEL]
        at = signed(states[at, PREVIOUS])


@kernel
def _candidate(candidates: Candidates, rank: int) -> Candidate:
    """Read one candidate out of the arrays."""
    sources, transitions, labels, totals = candidates
    return Candidate(sources[rank], transitions[rank], labels[rank], totals[rank])


@kernel
def _set_candidate(candidates: Candidates, rank: int, candidate: Candidate) -> None:
    """Write one candidate into the arrays."""
    candidates.sources[rank] = candidate.source
    candidates.transitions[rank] = candidate.transition
    candidates.labels[rank] = candidate.label
    candidates.totals[rank] = candidate.total
