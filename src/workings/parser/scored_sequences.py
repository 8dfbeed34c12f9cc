"""The sequences in a beam as formulas: the score of each move from its features, and each running total."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.explain.expression import total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula
from workings.explain.terms import Choice, summed
from workings.parser.algorithms.beam_search import Beam, Candidate, add_state, first_row
from workings.parser.algorithms.transition_systems import (
    ARC_LABEL,
    DEPENDENT,
    HEAD,
    PREVIOUS,
    SHIFT,
    TRANSITION,
    TRANSITIONS,
)
from workings.parser.state_features import ScoredState, Scorer, find_features
from workings.parser.state_scores import score_state


class Taken(NamedTuple):
    """The move of a step, counting from 1, from the state in row `source` to that in `row`."""

    step: int
    source: int
    transition: int
    row: int


class ScoredSequences:
    """For a beam that has searched one sentence. A sequence goes by the row of its last state."""

    def __init__(self, scorer: Scorer, items: Items, beam: Beam, labels: Sequence[str]) -> None:
        self.scorer, self.items, self.labels = scorer, items, labels
        self.steps = 2 * int(items.lengths[0]) - 1
        # A copy, with rows to spare for one sequence that the search did not try.
        self._spare = len(beam.states)
        states, totals = np.pad(beam.states, [(0, self.steps), (0, 0)]), np.pad(beam.totals, (0, self.steps))
        self.beam = beam._replace(states=states, totals=totals)
        self.formulas: list[Formula] = []
        self._totals: dict[int, Formula] = {}
        self.scored, self.score = cache(self._scored), cache(self._score)

    def finalists(self) -> list[int]:
        """The last beam, the best first. It is not full if there were too few sequences."""
        first = first_row.plain(self.beam, self.steps - 1)
        rows = range(first, first + self.beam.width)
        return [row for row in rows if row == first or self.beam.states[row, PREVIOUS]]

    def path(self, row: int) -> list[Taken]:
        moves = []
        for step in range(self.steps, 0, -1):
            source, transition = self.beam.states[row, [PREVIOUS, TRANSITION]].tolist()
            moves.append(Taken(step, source, transition, row))
            row = source
        return moves[::-1]

    def place_in_beam(self, move: Taken) -> int:
        return move.row - first_row.plain(self.beam, move.step - 1) + 1

    def name(self, move: Taken) -> str:
        label = self.labels[self.beam.states[move.row, ARC_LABEL]]
        return TRANSITIONS[move.transition] + f" {label}" * (move.transition != SHIFT)

    def arcs(self, moves: Sequence[Taken]) -> list[tuple[int, int, str]]:
        arcs = self.beam.states[[move.row for move in moves]][:, [HEAD, DEPENDENT, ARC_LABEL]].tolist()
        return [(head, word, self.labels[label]) for head, word, label in arcs if word]

    def tree(self, row: int) -> list[tuple[int, str]]:
        """Each word's head and label."""
        arcs = {word: (head, label) for head, word, label in self.arcs(self.path(row))}
        return [arcs.get(word, (0, "")) for word in range(1, self.items.lengths[0] + 1)]

    def legal(self, source: int) -> list[int]:
        return np.flatnonzero(np.isfinite(self.scored(source).scores)).tolist()

    def weights(self, source: int, features: int, column: int) -> Array:
        """`features` is SHIFT for those that choose the transition, or else the arc whose label they choose.

        A network's term comes last.
        """
        scored = self.scored(source)
        cells = scored.cells[features, : len(self.scorer.features[features].picks)]
        weights = self.scorer.weights.values[cells + column].astype(float)
        if self.scorer.network is None:
            return weights
        terms = scored.head_terms if features == SHIFT else scored.label_terms[features]
        return np.append(weights, terms[column])

    def choice(self, step: int, source: int, transition: int) -> Choice:
        """The weights for the transition, and then those for the best label of its arc."""
        scored, name = self.scored(source), TRANSITIONS[transition]
        weights, heading = self.weights(source, SHIFT, transition), name
        if transition != SHIFT:
            label = scored.best_labels[transition]
            weights = np.concatenate([weights, self.weights(source, transition, label)])
            heading += f" {self.labels[label]}"
        return Choice(heading, f"{name}({step})", weights, _move_scores(scored)[transition])

    def total(self, move: Taken) -> Formula:
        """That of the step before must have been asked for."""
        if move.row not in self._totals:
            terms = [self._totals.get(move.source, 0), self.score(move.step, move.source, move.transition)]
            self._totals[move.row] = Formula(f"total({move.step})", total(terms), self.beam.totals[move.row], SINGLE)
            self.formulas.append(self._totals[move.row])
        return self._totals[move.row]

    def final_total(self, row: int) -> Formula:
        return [self.total(move) for move in self.path(row)][-1]

    def greedy_after(self, step: int, source: int, transition: int) -> int:
        """The sequence that takes this move and then always the best. It overwrites the last one like it."""
        for row in range(self._spare + step - 1, self._spare + self.steps):
            scored = self._scored(source)
            if row > self._spare + step - 1:
                transition = int(np.argmax(_move_scores(scored)))
            reached = self.beam.totals[source] + _move_scores(scored)[transition]
            candidate = Candidate(source, transition, scored.best_labels[transition], reached)
            add_state.plain(self.beam, candidate, self.scorer.is_hybrid, row)
            source = row
        return source

    def _scored(self, source: int) -> ScoredState:
        scored = ScoredState.empty(self.scorer)
        score_state(self.scorer, self.items, 0, self.beam.states, source, scored)
        find_features(self.scorer, self.items, 0, self.beam.states, source, scored)
        return scored

    def _score(self, step: int, source: int, transition: int) -> Formula:
        self.formulas.append(summed(self.choice(step, source, transition)))
        return self.formulas[-1]


def _move_scores(scored: ScoredState) -> Array:
    """Of each transition with its best label."""
    return scored.scores + scored.label_scores[range(len(TRANSITIONS)), scored.best_labels]
