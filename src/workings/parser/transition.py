"""A parser that builds its tree move by move."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workings.algorithms.features import Features, Weights
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.explain.steps import Note, Step, Table
from workings.explain.values import Value
from workings.parser import sequences, state_features
from workings.parser.algorithms import transition_systems as systems
from workings.parser.algorithms.beam_search import Beam, learn_greedily, run_beam
from workings.parser.algorithms.transition_systems import LEFT_ARC, MOVES, RIGHT_ARC, SHIFT, Gold
from workings.parser.attributes import usable
from workings.parser.settings import WIDEST_BEAM
from workings.parser.state_features import LABEL_TEMPLATES, MOVE_TEMPLATES, Scorer, View, for_system
from workings.tagger import annotator

LONGEST_SENTENCE = 20_000
_LARGEST_WEIGHT = 1e30  # a sum of larger ones could overflow, and then no move would be legal
_NO_GOLD = Gold(*[np.zeros(0, np.int32)] * 3)


@dataclass(frozen=True)
class TransitionParser:
    settings: dict[str, Any]
    templates: Sequence[Sequence[str]]
    labels: int
    weights: Weights

    @classmethod
    def untrained(cls, settings: dict[str, Any], labels: int, words: int, has_clusters: bool) -> "TransitionParser":
        is_hybrid = settings["algorithm"] == "arc-hybrid"
        kinds = (MOVE_TEMPLATES, LEFT_ARC), (LABEL_TEMPLATES, LEFT_ARC), (LABEL_TEMPLATES, RIGHT_ARC)
        templates = [usable(for_system(kind, move, is_hybrid), has_clusters) for kind, move in kinds]
        return cls(settings, templates, labels, Weights.table(int(1000 * words**0.5 * len(templates[0]))))

    def learn(self, items: Items, gold: Gold, order: Array, epoch: int) -> None:
        scorer, margin = self._scorer, float(len(self.templates[0]))
        beam, view = Beam.empty(items.lengths[order].max(), self.settings["beam"]), View.empty(scorer)
        if self.settings["beam"] > 1:
            run_beam(scorer, items, order, gold, margin, beam, view, _NO_GOLD.heads, _NO_GOLD.heads)
        else:
            is_dynamic = self.settings["oracle"] == "dynamic"
            learn_greedily(scorer, items, order, gold, margin, beam.states, view, is_dynamic, epoch << 40)

    def finished(self, items: Items, gold: Gold) -> "TransitionParser":
        return replace(self, weights=self.weights.averaged())

    def require_length(self, words: int) -> None:
        """The beam keeps every state of a sentence, some kilobytes for each word."""
        annotator.require_length(words, LONGEST_SENTENCE)

    def parse(self, items: Items) -> tuple[Array, Array]:
        """Each word's head and label."""
        return self._parse(items)[:2]

    def explain(self, items: Items, words: Sequence[str], labels: Sequence[str]) -> list[Step]:
        states, totals, *_ = self._parse(items)[2]
        width, view = self.settings["beam"], View.empty(self._scorer)
        rows, marked = list[list[Value]](), []
        path = [1 + (2 * len(words) - 2) * (width + 1)]
        while states[path[0], systems.PREVIOUS]:
            path.insert(0, int(states[path[0], systems.PREVIOUS]))
        for at in path:
            before, move = int(states[at, systems.PREVIOUS]), states[at, systems.MOVE]
            state_features.look(self._scorer, items, 0, states, before, view)
            state_features.score_moves(self._scorer, states[before], len(words), view)
            with_labels = view.scores + view.label_scores[range(3), view.labels]
            scores = [round(float(score), 1) if np.isfinite(score) else None for score in with_labels]
            name = MOVES[move] if move == SHIFT else f"{MOVES[move]} {labels[states[at, systems.ARC_LABEL]]}"
            marked.append((len(rows), 3 + move))
            rows.append([*sequences.describe(states, before, words), name, *scores, round(float(totals[at]), 1)])
        columns = ["stack", "buffer", "transition", *MOVES, "total"]
        table = Table("The transitions, with the score of each move", columns, rows, marked, order="rows")
        if width == 1:
            return [table]
        return [table, Note(f"The best of {width} sequences in the beam, so a step need not take its highest score.")]

    def pack(self) -> Stored:
        return Stored({"templates": self.templates}).add("weights", self.weights.pack())

    @classmethod
    def unpack(cls, stored: Stored, settings: Stored, labels: int) -> "TransitionParser":
        settings.number("beam", int, 1, WIDEST_BEAM)
        stored.part("weights").numbers("values", np.float32, [None], -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        templates = stored.fact("templates", tuple[list[str], list[str], list[str]])
        parser = cls(settings.facts, templates, labels, Weights.unpack(stored.part("weights")))
        _ = parser._scorer  # refuses a template that it cannot compile
        return parser

    def _parse(self, items: Items) -> tuple[Array, Array, Beam]:
        heads, labels = np.zeros((2, len(items.attributes)), np.int32)
        beam, order = Beam.empty(items.lengths.max(initial=0), self.settings["beam"]), np.arange(len(items.firsts))
        run_beam(self._scorer, items, order, _NO_GOLD, 0.0, beam, View.empty(self._scorer), heads, labels)
        return heads[items.rows()], labels[items.rows()], beam

    @cached_property
    def _scorer(self) -> Scorer:
        move, left, right = (Features.of(templates, state_features.place) for templates in self.templates)
        return Scorer((move, left, right), self.weights, self.labels, self.settings["algorithm"] == "arc-hybrid")
