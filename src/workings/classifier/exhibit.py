"""A classifier in the explorer: its likeliest labels, as bars."""

from typing import Any
from unicodedata import category

import numpy as np

from workings.classifier.features import Features
from workings.classifier.heads import Linear
from workings.explain.exhibit import Chance, Exhibit, Lead, Sample
from workings.explain.values import quote
from workings.explain.working import Working

_LABELS, _WORDS_IN_A_SAMPLE, _FEATURES_TRIED = 5, 5, 500
_MOST_AVERAGED = 50  # labels, which together tell what a word weighs for any label


class LabelsExhibit(Exhibit):
    def lead(self, text: str, working: Working) -> Lead:
        """Every label that is given has a bar, however many there are."""
        result = working.result
        given = result.labels if hasattr(result, "labels") else [result.label]
        ranked = sorted(result.probabilities.items(), key=lambda item: -item[1])
        chances = [
            Chance(str(label), float(probability), label in given)
            for place, (label, probability) in enumerate(ranked)
            if place < _LABELS or label in given
        ]
        note = f"These are {len(chances)} of its {len(ranked):,} labels." if len(chances) < len(ranked) else ""
        return Lead(working.answer, chances=chances, note=note)

    def sample(self, seed: int) -> Sample | None:
        """The words that speak most for one label. Each seed takes the next label."""
        features, head = self.model.features, self.model.head
        if not (isinstance(features, Features) and isinstance(head, Linear)):
            return None
        label = seed % len(self.model.labels)
        weights = head.weights_for(label)
        averaged = range(min(len(self.model.labels), _MOST_AVERAGED))
        others = sum(map(head.weights_for, averaged)) / len(averaged)
        used = np.flatnonzero(features.used)
        ranked = used[np.argsort((others - weights)[used], kind="stable")[:_FEATURES_TRIED]]
        words = [name for name in map(features.name, ranked.tolist()) if _is_word(name)]
        source = f"These words weigh most for the label {quote(str(self.model.labels[label]))}."
        return Sample([" ".join(words[:_WORDS_IN_A_SAMPLE])], source, rank=2)

    def learned_from(self, index: Any) -> bool:
        """The card's `fingerprint` covers the labels too."""
        own = self.model.card.data.get("text_fingerprint")
        return own is not None and own == index.card.data.get("fingerprint")


def _is_word(name: str) -> bool:
    """The names of longer and shorter features have spaces or signs. Marks are part of a word."""
    return bool(name) and all(category(character)[0] in "LM" for character in name)
