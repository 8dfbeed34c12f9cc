"""The public class of indexes."""

from typing import Any, Self, Unpack

from workings.core.model import Card, Model
from workings.core.stored import Stored
from workings.documents.corpus import Data
from workings.documents.training import CachedCorpus
from workings.index import training
from workings.index.contents import Contents
from workings.index.settings import TrainingOptions


class Index(Model):
    """A corpus's text, sorted so that any phrase is found at once, with the file and line of each document.

    Make one with `train`, or open one with `workings.load`.
    """

    kind = "index"

    def __init__(self, contents: Contents, card: Card) -> None:
        self.contents, self.card = contents, card

    @classmethod
    def train(cls, data: Data | CachedCorpus, **options: Unpack[TrainingOptions]) -> Self:
        """Index a corpus. The index holds the text itself.

        Parameters
        ----------
        data
            Files, or an iterable of texts.

        Examples
        --------
        >>> wk.Index.train(["the cat sat", "the dog sat"]).sizes()["tokens"]
        6
        """
        return cls(*training.train(data, options))

    def sizes(self) -> dict[str, Any]:
        contents = self.contents
        return {"tokens": contents.tokens, "types": contents.vocabulary.lexicon.size, "shards": len(contents.shards)}

    def pack(self) -> Stored:
        return self.contents.pack()

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        return cls(Contents.unpack(stored), card)
