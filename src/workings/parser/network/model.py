"""The network as a part of a parser: learning it, reading sentences with it, and storing it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.parser.gold_trees import GoldTrees
from workings.parser.network.inputs import Inputs
from workings.parser.network.layers import Parameters, Pass, shapes
from workings.parser.network.terms import NetworkScores
from workings.parser.network.training import Examples, learn_parameters

# What a factor of e in the network's probabilities is worth in the perceptron's scores. Chosen on English's dev set.
_HEAD_WEIGHT, _LABEL_WEIGHT = 70.0, 25.0
_LARGEST_VALUE = 1000  # far above what training gives, and low enough that no score can overflow


@dataclass(frozen=True)
class ArcNetwork:
    inputs: Inputs
    parameters: Parameters
    head_weight: float = _HEAD_WEIGHT
    label_weight: float = _LABEL_WEIGHT

    @classmethod
    def train(
        cls,
        inputs: Inputs,
        items: Items,
        trees: GoldTrees,
        wanted: Array,
        settings: dict[str, Any],
        advance: Callable[[float], None],
    ) -> "ArcNetwork":
        """From the wanted sentences that have every head."""
        places = items.rows() - np.repeat(items.firsts, items.lengths) + 1
        has_head = trees.heads > 0
        examples = Examples(
            lengths=items.lengths,
            rows=inputs.rows(items.attributes[items.rows()]),
            offsets=np.where(has_head, trees.heads - places, 0),
            labels=np.where(has_head, trees.numbers, -1),
        ).part(np.flatnonzero(wanted & trees.is_whole))
        epochs, seed = settings["network_epochs"], settings["seed"]
        return cls(inputs, learn_parameters(inputs, examples, len(trees.labels), epochs, seed, advance))

    def read(self, items: Items) -> NetworkScores | None:
        if not items.lengths.any():
            return None
        rows = self.inputs.rows(items.attributes[items.rows()])
        roles = Pass(self.parameters, items.lengths).forward(self.inputs.read(rows, self.parameters["embeddings"]))
        return NetworkScores.of(roles, items.lengths, self.head_weight, self.label_weight)

    def weakened(self, share: float) -> "ArcNetwork":
        return replace(self, head_weight=share * self.head_weight, label_weight=share * self.label_weight)

    def pack(self) -> Stored:
        facts = {"head_weight": self.head_weight, "label_weight": self.label_weight}
        return Stored(facts, dict(self.parameters)).add("inputs", self.inputs.pack())

    @classmethod
    def unpack(cls, stored: Stored, labels: int) -> "ArcNetwork":
        inputs = Inputs.unpack(stored.part("inputs"))
        parameters = {
            name: stored.numbers(name, np.float32, shape, -_LARGEST_VALUE, _LARGEST_VALUE)
            for name, shape in shapes(len(inputs.values) + 1, labels).items()
        }
        weights = (float(stored.number(name, float, 0, _LARGEST_VALUE)) for name in ("head_weight", "label_weight"))
        return cls(inputs, parameters, *weights)
