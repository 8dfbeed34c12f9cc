"""Words for people who will not read a working: those that decided a text, and the names of features."""

import numpy as np

from workings.classifier.evidence import Evidence, Parts
from workings.classifier.features import Featurizer
from workings.classifier.stretches import closed_up
from workings.classifier.word_parts import totals
from workings.core.arrays import Array

_LEAST_SHARE = 0.15  # of the strongest word's part, below which a word did not decide


def deciding_words(features: Featurizer, text: str, columns: Array, contributions: Array, top: int = 3) -> list[str]:
    """The words or stretches that add most, the strongest first, as the text's working would mark them.

    `contributions` says what the feature in each of the `columns` adds, such as value × (weight − rival's weight).
    """
    evidence = Evidence.of(features, text)
    given = dict(zip(np.asarray(columns).tolist(), np.asarray(contributions).tolist(), strict=True))
    parts = Parts(evidence, np.array([given.get(column, 0) for column in evidence.row.indices.tolist()], float))
    sums: dict[str, float] = {}
    for stretch, part in zip(parts.stretches, totals(parts.stretches, parts.of_words).tolist(), strict=True):
        sums[stretch.text] = sums.get(stretch.text, 0) + part
    least = _LEAST_SHARE * max([0, *sums.values()])
    return [word for word in sorted(sums, key=sums.__getitem__, reverse=True)[:top] if sums[word] > least]


def readable_feature(name: str) -> str:
    """A feature's name without the signs that need a key.

    >>> [readable_feature(name) for name in ("hot soup", "好 吃", "<s> why", "[oup ]", "[ sou]")]
    ['hot soup', '好吃', 'why (at the start)', '…oup', 'sou…']
    """
    is_characters = name.startswith("[") and name.endswith("]") and bool(name[1:-1].strip())
    inner = name[1:-1] if is_characters else name
    is_first, is_last = inner.startswith("<s>"), inner.endswith("</s>")
    bare = inner.removeprefix("<s>").removesuffix("</s>")
    words = closed_up(bare.strip())
    if not words:
        return name
    if is_characters:
        words = f"{'' if is_first or bare.startswith(' ') else '…'}{words}{'' if bare.endswith(' ') else '…'}"
    if is_first and is_last:
        return f"{words} (the whole text)"
    return words + (" (at the start)" if is_first else " (at the end)" if is_last else "")
