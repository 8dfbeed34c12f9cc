"""The entity recogniser's part in `build`."""

from collections.abc import Mapping, Sequence
from typing import Any

from workings.building.part import BYTES_PER_WORD, Cost, Materials, Part, Showcase
from workings.building.sections import annotated_section, gist_with_score
from workings.documents.corpus import Corpus
from workings.entities.model import EntityRecognizer
from workings.entities.passages import Passage
from workings.entities.reading import AnnotatedData, read_annotated

_SECONDS_PER_WORD, _BYTES_HELD_PER_WORD = 4e-5, 1000


class EntitiesPart(Part[EntityRecognizer]):
    def read(self, source: AnnotatedData, corpus: Corpus, options: Mapping[str, Any]) -> Sequence[Passage]:
        return read_annotated(source, encoding=corpus.encoding, on_error=corpus.on_error)

    def cost(self, materials: Materials) -> Cost:
        words = sum(len(passage.text) for passage in materials.annotated["entities"]) / BYTES_PER_WORD
        return Cost(words * _SECONDS_PER_WORD, words * _BYTES_HELD_PER_WORD)

    def train(self, materials: Materials) -> EntityRecognizer:
        return EntityRecognizer.train(materials.annotated["entities"], seed=materials.seed, threads=materials.threads)

    def section(self, model: EntityRecognizer, showcase: Showcase) -> str:
        return annotated_section(
            model,
            showcase.example,
            title="The entity recogniser",
            about="It finds names and other spans in raw text, and gives each a label and a probability.",
            scores={"f1": "F1 of spans"},
        )

    def gist(self, model: EntityRecognizer) -> str:
        return gist_with_score(model, "f1", "F1")
