"""The tagger's part in `build`. Where the treebank gives a parser too, the tagger is the one that the parser holds."""

from collections.abc import Mapping, Sequence
from typing import Any

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import annotated_section
from workings.documents.corpus import Corpus
from workings.documents.formats.conllu import Treebank, read_treebank
from workings.documents.treebank import Sentence
from workings.tagger.model import Tagger

TAGGING_SCORES = {"accuracy": "of tags right", "upos": "of parts of speech right", "lemma": "of lemmas right"}


class TaggerPart(Part[Tagger]):
    def read(self, source: Treebank, corpus: Corpus, options: Mapping[str, Any]) -> Sequence[Sentence]:
        return read_treebank(source, corpus.encoding, corpus.on_error)

    def cost(self, materials: Materials) -> Cost:
        """The parser's forecast includes it."""
        return Cost(0, 0)

    def train(self, materials: Materials) -> Tagger:
        if parser := materials.model("parser"):
            return parser.tagger
        return Tagger.train(materials.annotated["treebank"], seed=materials.seed, threads=materials.threads)

    def section(self, model: Tagger, showcase: Showcase) -> str:
        if "parser" in showcase.models:
            return ""
        return annotated_section(
            model,
            showcase.example,
            title="The tagger",
            about="It splits raw text as the treebank does, and gives each word its tags and lemma.",
            scores=TAGGING_SCORES,
        )
