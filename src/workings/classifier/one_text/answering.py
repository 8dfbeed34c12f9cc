"""From one text to its answer."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from workings.classifier.deciding import NO_LABEL, Answer, Rule
from workings.core.arrays import Array
from workings.documents.labels import Label

DECLINED = NO_LABEL - 1

# Fills in a text's probabilities. Gives its likeliest label, or NO_LABEL, or DECLINED; and that label's probability.
Decide = Callable[[str, Array], tuple[int, float]]


class OneText:
    def __init__(self, decide: Decide, labels: int, *, multi_label: bool) -> None:
        self._decide, self._labels, self._rule = decide, labels, Rule([], multi_label, {})

    def predict(
        self, text: str, labels: Sequence[Label], thresholds: Mapping[Label, float], least: float | None
    ) -> Answer | None:
        """None for a text that must go the way of a batch."""
        rule = self._rule
        if rule.least is not least or rule.labels != labels or rule.thresholds != thresholds:  # users may change them
            rule = self._rule = Rule(list(labels), rule.multi_label, dict(thresholds), least)
        probabilities = np.empty(self._labels)
        try:
            likeliest, probability = self._decide(text, probabilities)
        except UnicodeEncodeError:  # a lone surrogate
            return None
        return None if likeliest == DECLINED else rule.prediction(likeliest, probability, probabilities)
