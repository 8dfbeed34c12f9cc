"""A dependency parser in the explorer."""

from workings.tagger.exhibit import TaggingExhibit
from workings.tagger.model import Tagger


class ArcsExhibit(TaggingExhibit):
    @property
    def tagger(self) -> Tagger:
        return self.model.tagger
