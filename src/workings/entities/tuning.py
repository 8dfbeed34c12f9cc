"""What is settled on sentences that a model did not learn from: its eagerness, its calibration and its scores."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.calibration import calibration_error
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.entities.algorithms.linear_chain import LinearChain
from workings.entities.algorithms.platt_scaling import PlattScaling
from workings.entities.spans import Example

_EAGERNESS = (0.0, -0.5, 0.5, 1.0, 1.5, 2.0)
# The F1 that each unit of eagerness must gain is this over the root of the number of gold spans, as chance gains less.
_DOUBT = 0.2


class HeldOut(NamedTuple):
    """A model, and sentences that it did not learn from."""

    model: LinearChain
    items: Items
    examples: Sequence[Example]


class Tuned(NamedTuple):
    eagerness: float
    scaling: PlattScaling
    scores: dict[str, Any]


class _Trial(NamedTuple):
    """The spans that are found with some eagerness."""

    eagerness: float
    shares: Array
    is_right: Array
    gold_spans: int

    @classmethod
    def of(cls, held_out: Sequence[HeldOut], eagerness: float) -> "_Trial":
        shares, is_right, gold_spans = [], [], 0
        for model, items, examples in held_out:
            gold = {(n, span.label, span.first, span.end) for n, (_, spans) in enumerate(examples) for span in spans}
            found, _ = model.decode(items, eagerness)
            labels = [model.scheme.labels[label] for label in found.labels.tolist()]
            places = zip(found.sentences.tolist(), labels, found.firsts.tolist(), found.ends.tolist(), strict=True)
            is_right += [place in gold for place in places]
            shares += found.shares.tolist()
            gold_spans += len(gold)
        return cls(eagerness, np.array(shares), np.array(is_right, np.bool_), gold_spans)

    @property
    def right(self) -> int:
        return int(self.is_right.sum())

    @property
    def f1(self) -> float:
        return 2 * self.right / (len(self.shares) + self.gold_spans)

    @property
    def merit(self) -> float:
        return self.f1 - _DOUBT * abs(self.eagerness) / math.sqrt(self.gold_spans)


def tune(held_out: Sequence[HeldOut]) -> Tuned:
    """Without any gold span to go by, the model stays as it was trained."""
    if not any(example.spans for part in held_out for example in part.examples):
        return Tuned(0.0, PlattScaling(), {})
    best = max((_Trial.of(held_out, eagerness) for eagerness in _EAGERNESS), key=lambda trial: trial.merit)
    scaling = PlattScaling.fit(best.shares, best.is_right)
    scores = {"f1": best.f1, "precision": best.right / max(len(best.shares), 1), "recall": best.right / best.gold_spans}
    if len(best.shares):
        scores["calibration_error"] = calibration_error(scaling.probabilities(best.shares), best.is_right)
    return Tuned(best.eagerness, scaling, scores)
