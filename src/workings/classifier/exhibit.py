"""A classifier in the explorer: its likeliest labels, as bars."""

from typing import Any

from workings.explain.exhibit import Chance, Exhibit, Lead
from workings.explain.working import Working

_LABELS = 5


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

    def learned_from(self, index: Any) -> bool:
        """The card's `fingerprint` covers the labels too."""
        own = self.model.card.data.get("text_fingerprint")
        return own is not None and own == index.card.data.get("fingerprint")
