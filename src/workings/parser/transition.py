"""A parser that builds its tree one transition at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from workings.algorithms.features import Features, Weights
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.jobs import ObjectPool
from workings.core.stored import Stored
from workings.parser import state_features
from workings.parser.algorithms.beam_search import Beam, parse_sentences
from workings.parser.algorithms.greedy_training import Oracle, learn_greedily
from workings.parser.algorithms.max_violation import learn_with_beam
from workings.parser.algorithms.transition_systems import (
    LEFT_ARC,
    RIGHT_ARC,
    Gold,
)
from workings.parser.attributes import usable
from workings.parser.network.model import ArcNetwork
from workings.parser.scored_sequences import ScoredSequences
from workings.parser.settings import WIDEST_BEAM
from workings.parser.state_features import LABEL_TEMPLATES, TRANSITION_TEMPLATES, ScoredState, Scorer, for_system
from workings.tagger import annotator

LONGEST_SENTENCE = 20_000
_LARGEST_WEIGHT = 1e30  # a sum of larger ones could overflow, and then no transition would be legal


@dataclass(frozen=True)
class TransitionParser:
    settings: dict[str, Any]
    templates: Sequence[Sequence[str]]
    labels: int
    weights: Weights
    network: ArcNetwork | None = None

    @classmethod
    def untrained(cls, settings: dict[str, Any], labels: int, words: int, has_clusters: bool) -> "TransitionParser":
        is_hybrid = settings["algorithm"] == "arc-hybrid"
        kinds = (TRANSITION_TEMPLATES, LEFT_ARC), (LABEL_TEMPLATES, LEFT_ARC), (LABEL_TEMPLATES, RIGHT_ARC)
        templates = [usable(for_system(kind, arc, is_hybrid), has_clusters) for kind, arc in kinds]
        return cls(settings, templates, labels, Weights.table(int(1000 * words**0.5 * len(templates[0]))))

    def learn(self, items: Items, gold: Gold, order: Array, epoch: int) -> None:
        beam = Beam.empty(items.lengths[order].max(), self.settings["beam"])
        scored = ScoredState.empty(self._scorer, beam.width)
        if beam.width > 1:
            learn_with_beam(self._scorer, items, order, gold, beam, scored)
        else:
            oracle = Oracle.for_epoch(epoch, is_dynamic=self.settings["oracle"] == "dynamic")
            learn_greedily(self._scorer, items, order, gold, oracle, beam.states, scored)

    def finished(self, items: Items, gold: Gold) -> "TransitionParser":
        return replace(self, weights=self.weights.averaged())

    def require_length(self, words: int) -> None:
        """The beam keeps every state of a sentence, some kilobytes for each word."""
        annotator.require_length(words, LONGEST_SENTENCE)

    def parse(self, items: Items) -> tuple[Array, Array]:
        """Each word's head and label."""
        heads, labels, _ = self._parse(items)
        return heads, labels

    def search(self, items: Items, labels: Sequence[str]) -> ScoredSequences:
        """For one sentence."""
        return ScoredSequences(self._scorer_of(items), items, self._parse(items)[2], labels)

    def pack(self) -> Stored:
        stored = Stored({"templates": self.templates}).add("weights", self.weights.pack())
        return stored.add("network", self.network.pack()) if self.network else stored

    @classmethod
    def unpack(cls, stored: Stored, settings: Stored, labels: int) -> "TransitionParser":
        settings.number("beam", int, 1, WIDEST_BEAM)
        stored.part("weights").numbers("values", np.float32, [None], -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        templates = stored.fact("templates", tuple[list[str], list[str], list[str]])
        network = ArcNetwork.unpack(stored.part("network"), labels) if "network" in stored.facts else None
        parser = cls(settings.facts, templates, labels, Weights.unpack(stored.part("weights")), network)
        _ = parser._scorer  # refuses a template that it cannot compile
        return parser

    def _parse(self, items: Items) -> tuple[Array, Array, Beam]:
        heads, labels = np.zeros((2, len(items.attributes)), np.int32)
        beam = Beam.empty(items.longest, self.settings["beam"])
        with self._room_to_score as scored:
            parse_sentences(self._scorer_of(items), items, beam, scored, heads, labels)
        rows = items.selection()
        return heads[rows], labels[rows], beam

    def _scorer_of(self, items: Items) -> Scorer:
        return self._scorer._replace(network=self.network.read(items)) if self.network else self._scorer

    @cached_property
    def _room_to_score(self) -> ObjectPool[ScoredState]:
        """Kept from call to call, as making it takes as long as parsing a short sentence."""
        return ObjectPool(partial(ScoredState.empty, self._scorer, self.settings["beam"]))

    @cached_property
    def _scorer(self) -> Scorer:
        transition, left, right = (Features.of(templates, state_features.place) for templates in self.templates)
        return Scorer(
            features=(transition, left, right),
            groups=state_features.grouped([transition, left, right]),
            weights=self.weights,
            labels=self.labels,
            is_hybrid=self.settings["algorithm"] == "arc-hybrid",
            margin=float(len(transition.picks)),
            network=None,
        )
