"""What the CRF sees of a sentence: the tagger's attributes of each word, and its place in a listed name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from workings.algorithms.features import templates_of
from workings.algorithms.structured_perceptron import Items, reference
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.entities.gazetteer import Gazetteer
from workings.entities.spans import Example
from workings.treebank import perceptron
from workings.treebank.attributes import WordAttributes
from workings.treebank.tagset import Tag

TEMPLATES = perceptron.TEMPLATES + templates_of("listed, listed shape, listed[-1], listed[1], listed kinds")
_FOLDS = 5


@dataclass(frozen=True)
class SentenceFeatures:
    word_attributes: WordAttributes
    gazetteer: Gazetteer | None

    @classmethod
    def learn(
        cls, examples: Sequence[Example], clusters: Mapping[str, str], gazetteer: Gazetteer | None
    ) -> tuple["SentenceFeatures", Items]:
        """And the items to train on, in which a word has only the labels that it has in other parts of the text."""
        words = [word for example in examples for word in example.words]
        pairs = list(zip(words, chain.from_iterable(map(_labels_of, examples)), strict=True))
        counts, tables = Counter(pairs), []
        for first, end in pairwise(np.linspace(0, len(words), _FOLDS + 1).astype(int).tolist()):
            others = WordAttributes.learn(counts - Counter(pairs[first:end]), clusters)
            tables.append(others.fresh_table(words[first:end]))
        features = cls(WordAttributes.learn(counts, clusters), gazetteer)
        return features, features._items(words, [len(example.words) for example in examples], np.vstack(tables))

    @property
    def attributes(self) -> list[str]:
        return list(self.describe([]))

    @property
    def templates(self) -> list[str]:
        known = {"bias", *self.attributes}
        return [template for template in TEMPLATES if all(reference(name)[0] in known for name in template.split())]

    def describe(self, words: Sequence[str]) -> dict[str, list[str]]:
        """Each attribute of each word of a sentence."""
        listed = {"listed": self.gazetteer.describe(words)} if self.gazetteer else {}
        return self.word_attributes.describe(words) | listed

    def items(self, sentences: Sequence[Sequence[str]]) -> Items:
        words = list(chain.from_iterable(sentences))
        return self._items(words, list(map(len, sentences)), self.word_attributes.table(words))

    def pack(self) -> Stored:
        stored = Stored().add("words", self.word_attributes.pack())
        return stored.add("gazetteer", self.gazetteer.pack()) if self.gazetteer else stored

    @classmethod
    def unpack(cls, stored: Stored) -> "SentenceFeatures":
        gazetteer = Gazetteer.unpack(stored.part("gazetteer")) if "gazetteer" in stored.facts else None
        return cls(WordAttributes.unpack(stored.part("words")), gazetteer)

    def _items(self, words: Sequence[str], lengths: Sequence[int], table: Array) -> Items:
        if self.gazetteer:
            table = np.column_stack([table, self.gazetteer.column(words, lengths)])
        return Items.of(table, lengths)


def _labels_of(example: Example) -> list[Tag]:
    labels: list[Tag] = [("O",)] * len(example.words)
    for span in example.spans:
        labels[span.first : span.end] = [(span.label,)] * (span.end - span.first)
    return labels
