"""`predict` for one text: a single call of one kernel, with no chunk, matrix or pool around it.

The steps inside are the kernels that a batch runs too, so both give the same bits.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workings.classifier.deciding import NO_LABEL, Answer, Rule
from workings.classifier.features import Featurizer
from workings.classifier.formats.fasttext_counting import Dictionary, Line, Tally, share_out
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import Activations, FastTextHead, Layers, decide_by_shares
from workings.classifier.heads import Head
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.documents.labels import Label

LONGEST = 1 << 16  # bytes. A bound kernel holds the GIL, and for a longer text a batch's fixed costs do not matter.
_DECLINED = NO_LABEL - 1

# Fills in a text's probabilities, and gives its likeliest label and that one's probability.
Decide = Callable[[str, Array], tuple[int, float]]


class OneText:
    """Answers the texts that its kernel covers."""

    def __init__(self, decide: Decide, labels: int, *, multi_label: bool) -> None:
        self._decide, self._labels, self._rule = decide, labels, Rule([], multi_label, {})

    @classmethod
    def of(cls, features: Featurizer | None, head: Head) -> "OneText | None":
        if isinstance(features, HashedFeatures) and isinstance(head, FastTextHead):
            return cls(_bind_fasttext(features, head), head.layers.outputs.shape[1], multi_label=False)
        return None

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
        return None if likeliest == _DECLINED else rule.prediction(likeliest, probability, probabilities)


class _FastTextRoom(NamedTuple):
    line: Line
    tally: Tally
    columns: Array
    shares: Array
    activations: Activations


def _bind_fasttext(features: HashedFeatures, head: FastTextHead) -> Decide:
    most = features.most_features(LONGEST)
    room = _FastTextRoom(
        line=Line.empty(LONGEST),
        tally=Tally(np.zeros(features.size, np.uint32), np.empty(most, np.int64)),
        columns=np.empty(most, np.int32),
        shares=np.empty(most, np.float32),
        activations=Activations.empty(head.layers),
    )
    return _decide_as_fasttext.bind(features.dictionary, head.layers, room)


@kernel
def _decide_as_fasttext(
    dictionary: Dictionary, layers: Layers, room: _FastTextRoom, text: Array, probabilities: Array
) -> tuple[int, float]:
    """See `Decide`."""
    if len(text) > LONGEST:
        return _DECLINED, 0.0
    if _is_blank(text):
        return NO_LABEL, 0.0
    cells = share_out(text, dictionary, room.line, room.tally, room.columns, room.shares)
    label = decide_by_shares(room.columns[:cells], room.shares[:cells], layers, room.activations, probabilities)
    return label, probabilities[label]


@kernel
def _is_blank(text: Array) -> bool:
    """Whether it holds nothing but ASCII white space."""
    at = 0
    while at < len(text) and (text[at] == 32 or 9 <= text[at] <= 13):
        at += 1
    return at == len(text)
