"""A fastText model's steps for one text, in a single call. That keeps the GIL, so threads can share its arrays."""

from typing import NamedTuple

import numpy as np

from workings.classifier.deciding import NO_LABEL
from workings.classifier.formats.fasttext_counting import Dictionary, Line, Tally, share_out
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import Activations, FastTextHead, Layers, decide_by_shares
from workings.classifier.one_text.answering import DECLINED, OneText
from workings.core.arrays import Array
from workings.core.kernel import kernel

LONGEST = 1 << 16  # bytes. For a longer text, the fixed costs of a batch do not matter.
_SPACE, _TAB, _RETURN = b" \t\r"


class _Room(NamedTuple):
    line: Line
    tally: Tally
    columns: Array
    shares: Array
    activations: Activations


def of_fasttext_model(features: HashedFeatures, head: FastTextHead) -> OneText:
    most = features.most_features(LONGEST)
    room = _Room(
        line=Line.empty(LONGEST),
        tally=Tally(np.zeros(features.size, np.uint32), np.empty(most, np.int64)),
        columns=np.empty(most, np.int32),
        shares=np.empty(most, np.float32),
        activations=Activations.empty(head.layers),
    )
    return OneText(
        _decide.bind(features.dictionary, head.layers, room), len(room.activations.scores), multi_label=False
    )


@kernel
def _decide(
    dictionary: Dictionary, layers: Layers, room: _Room, text: Array, probabilities: Array
) -> tuple[int, float]:
    """See `answering.Decide`."""
    if len(text) > LONGEST:
        return DECLINED, 0.0
    if _is_blank(text):
        return NO_LABEL, 0.0
    cells = share_out(text, dictionary, room.line, room.tally, room.columns, room.shares)
    label = decide_by_shares(room.columns[:cells], room.shares[:cells], layers, room.activations, probabilities)
    return label, probabilities[label]


@kernel
def _is_blank(text: Array) -> bool:
    """Whether it holds nothing but ASCII white space."""
    at = 0
    while at < len(text) and (text[at] == _SPACE or _TAB <= text[at] <= _RETURN):
        at += 1
    return at == len(text)
