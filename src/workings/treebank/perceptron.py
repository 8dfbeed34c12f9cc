"""A tagger that weighs a word's spelling and its neighbours: the structured perceptron over their attributes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workings.algorithms.features import codes, templates_of
from workings.algorithms.perceptron_working import PerceptronWorking
from workings.algorithms.structured_perceptron import UNKNOWN, Items, StructuredPerceptron, reference
from workings.algorithms.viterbi import Lattice
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.treebank.attributes import WordAttributes, normal
from workings.treebank.tagset import Tagset, Text

TEMPLATES = templates_of("""
    bias, form, word, shape, usual, kinds, stem, shape kinds, shape suffix2, kinds suffix2
    prefix1, prefix2, prefix3, prefix4, suffix1, suffix2, suffix3, suffix4, suffix5
    word[-2], word[-1], word[1], word[2], word[-1] word, word word[1], suffix3[-1], suffix3[1], suffix2[-1] suffix2
    shape[-1] shape, shape shape[1], shape[-1] shape shape[1], shape[-1] shape kinds
    usual[-1], usual[1], kinds[1], kinds[2], kinds[-2], kinds[1] kinds[2], kinds[-1] kinds[1], kinds[-2] kinds[-1]
    kinds kinds[1], kinds[-1] kinds, word kinds[1], kinds[-1] word, word kinds[2], word[-1] kinds, kinds word[1]
    cluster, region, region shape, cluster[-1], cluster[1], region[-1] region, region region[1]
""")
_FOLDS = 10


@dataclass(frozen=True)
class Perceptron:
    word_attributes: WordAttributes
    model: StructuredPerceptron

    @classmethod
    def train(
        cls,
        text: Text,
        gold: Array,
        tagset: Tagset,
        *,
        templates: Sequence[str] = TEMPLATES,
        clusters: Mapping[str, str] | None = None,
        epochs: int,
        seed: int,
        advance: Callable[[float], None],
    ) -> "Perceptron":
        """Each part of the text sees only the tags that its words have in the other parts, as new text will."""
        edges = np.linspace(0, len(gold), _FOLDS + 1).astype(int).tolist()
        forms = list(map(normal, text.words))
        pairs = [
            (form, tagset.tags[tag]) if tag != UNKNOWN else None for form, tag in zip(forms, gold.tolist(), strict=True)
        ]
        counts = Counter(filter(None, pairs))
        tables = []
        for first, end in pairwise(edges):
            others = counts - Counter(filter(None, pairs[first:end]))
            tables.append(WordAttributes.learn(others, clusters or {}).fresh_table(forms[first:end]))
        word_attributes = WordAttributes.learn(counts, clusters or {})
        attributes = [*word_attributes.names, *text.attributes]
        usable = [t for t in templates if all(reference(name)[0] in ("bias", *attributes) for name in t.split())]
        items = _items(text, np.vstack(tables))
        dropped = ("form", "word")
        model = StructuredPerceptron.train(
            attributes,
            usable,
            tagset.parts,
            items,
            gold,
            epochs=epochs,
            dropped=dropped,
            seed=seed,
            advance=advance,
        )
        return cls(word_attributes, model)

    def decode(self, text: Text) -> Array:
        return self.decode_with(text, self.word_attributes.table(text.words))

    def decode_with(self, text: Text, table: Array) -> Array:
        """For a caller that has the table of the words' attributes."""
        return self.model.tags(_items(text, table))

    def lattices(self, text: Text, width: int) -> Iterator[Lattice]:
        return self.model.lattices(_items(text, self.word_attributes.table(text.words)), width)

    def working(self, text: Text, names: Sequence[str]) -> PerceptronWorking:
        """For a text of one sequence. `names` are the tags'."""
        _, decoded = self.model.decode(_items(text, self.word_attributes.table(text.words)))
        attributes = {**self.word_attributes.describe(text.words), **text.attributes}
        return PerceptronWorking(text.words, names, attributes, self.model, decoded)

    def pack(self) -> Stored:
        return Stored().add("words", self.word_attributes.pack()).add("chain", self.model.pack())

    @classmethod
    def unpack(cls, stored: Stored, tagset: Tagset, given_attributes: Sequence[str] = ()) -> "Perceptron":
        """`given_attributes` are those that each Text will bring."""
        word_attributes = WordAttributes.unpack(stored.part("words"))
        attributes = [*word_attributes.names, *given_attributes]
        return cls(word_attributes, StructuredPerceptron.unpack(stored.part("chain"), attributes, len(tagset.tags)))


def _items(text: Text, table: Array) -> Items:
    if text.attributes:
        table = np.column_stack([table, *map(codes, text.attributes.values())])
    return Items.of(table, text.lengths)
