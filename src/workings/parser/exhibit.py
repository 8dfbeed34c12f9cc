"""A dependency parser in the explorer."""

from workings.tagger.exhibit import TagsExhibit
from workings.tagger.model import Tagger


class ArcsExhibit(TagsExhibit):
    @property
    def tagger(self) -> Tagger:
        return self.model.tagger
