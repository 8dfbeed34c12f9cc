"""The parser's part in `build`. The tagger's part, which comes before it, has read the treebank."""

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import annotated_section, gist_with_score
from workings.documents.treebank import BLANK
from workings.parser.model import Parser
from workings.tagger.building import TAGGING_SCORES


class ParserPart(Part[Parser]):
    def cost(self, materials: Materials) -> Cost:
        words = sum(map(len, materials.annotated["treebank"]))
        return Cost(words * 1e-3, words**0.6 * 6e4)

    def train(self, materials: Materials) -> Parser | None:
        sentences = materials.annotated["treebank"]
        if all(BLANK in sentence["head"] for sentence in sentences):
            return None
        return Parser.train(sentences, seed=materials.seed, threads=materials.threads)

    def section(self, model: Parser, showcase: Showcase) -> str:
        return annotated_section(
            model,
            showcase.example,
            title="The tagger and the parser",
            about="They split raw text, tag each word, and attach it to its head, move by move.",
            scores=TAGGING_SCORES | {"uas": "of heads right", "las": "of heads and labels right"},
        )

    def gist(self, model: Parser) -> str:
        return gist_with_score(model, "las", "LAS")
