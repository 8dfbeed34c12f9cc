"""A tagger in the explorer."""

from typing import Any

from workings.core.errors import UsageError
from workings.explain.exhibit import Exhibit
from workings.tagger.evidence import GoldWords
from workings.tagger.model import Tagger


class TagsExhibit(Exhibit):
    @property
    def tagger(self) -> Tagger:
        return self.model

    def learned_from(self, index: Any) -> bool:
        try:
            gold = GoldWords(index.contents, self.tagger.tagset)
        except UsageError:  # an index of plain text has no tags
            return False
        return gold.are_those_of(self.model.card.data, self.model._seen)
