"""What the CRF sees of a sentence: the tagger's attributes of each word, and its place in a listed name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from workings.algorithms.features import templates_of
from workings.algorithms.structured_perceptron import Items, reference
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.entities.algorithms.linear_chain import View
from workings.entities.gazetteer import Gazetteer
from workings.entities.spans import Example
from workings.treebank import perceptron
from workings.treebank.attributes import WordAttributes
from workings.treebank.tagset import Tag

# These help with parts of speech, but only cost time with spans.
_NEEDLESS = templates_of("""
    kinds[2], kinds[-2], kinds[1] kinds[2], kinds[-2] kinds[-1], word kinds[2]
    kinds suffix2, suffix2[-1] suffix2, shape[-1] shape shape[1]
""")
TEMPLATES = [template for template in perceptron.TEMPLATES if template not in _NEEDLESS]
TEMPLATES += templates_of("listed, listed shape, listed kinds, listed[-1], listed[1]")


@dataclass(frozen=True)
class SentenceFeatures:
    word_attributes: WordAttributes
    gazetteer: Gazetteer | None

    @classmethod
    def learn(
        cls, examples: Sequence[Example], folds: Array, clusters: Mapping[str, str], gazetteer: Gazetteer | None
    ) -> tuple["SentenceFeatures", Array]:
        """And a row of codes for each word, which has only the labels that it has in other folds, as new text will."""
        lengths = [len(example.words) for example in examples]
        words = [word for example in examples for word in example.words]
        labelled = list(zip(words, chain.from_iterable(map(_labels_of, examples)), strict=True))
        counts = Counter(labelled)
        features = cls(WordAttributes.learn(counts, clusters), gazetteer)
        table = np.empty((len(words), len(features.word_attributes.describe([]))), np.uint32)
        for fold in np.unique(folds):
            is_own = np.repeat(folds == fold, lengths)
            others = WordAttributes.learn(counts - Counter(compress(labelled, is_own.tolist())), clusters)
            table[is_own] = others.fresh_table(list(compress(words, is_own.tolist())))
        return features, features._with_listed(table, words, lengths)

    @property
    def view(self) -> View:
        attributes = list(self.describe([]))
        known = {"bias", *attributes}
        return View(attributes, [t for t in TEMPLATES if all(reference(name)[0] in known for name in t.split())])

    def describe(self, words: Sequence[str]) -> dict[str, list[str]]:
        """Each attribute of each word of a sentence."""
        listed = {"listed": self.gazetteer.describe(words)} if self.gazetteer else {}
        return self.word_attributes.describe(words) | listed

    def items(self, sentences: Sequence[Sequence[str]]) -> Items:
        words = list(chain.from_iterable(sentences))
        lengths = list(map(len, sentences))
        return Items.of(self._with_listed(self.word_attributes.table(words), words, lengths), lengths)

    def pack(self) -> Stored:
        stored = Stored().add("words", self.word_attributes.pack())
        return stored.add("gazetteer", self.gazetteer.pack()) if self.gazetteer else stored

    @classmethod
    def unpack(cls, stored: Stored) -> "SentenceFeatures":
        gazetteer = Gazetteer.unpack(stored.part("gazetteer")) if "gazetteer" in stored.facts else None
        return cls(WordAttributes.unpack(stored.part("words")), gazetteer)

    def _with_listed(self, table: Array, words: Sequence[str], lengths: Sequence[int]) -> Array:
        return np.column_stack([table, self.gazetteer.column(words, lengths)]) if self.gazetteer else table


def _labels_of(example: Example) -> list[Tag]:
    labels: list[Tag] = [("O",)] * len(example.words)
    for span in example.spans:
        labels[span.first : span.end] = [(span.label,)] * (span.end - span.first)
    return labels
