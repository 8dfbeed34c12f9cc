"""The grammar's part in `build`."""

from collections.abc import Mapping, Sequence
from typing import Any

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import annotated_section, gist_with_score
from workings.documents.chunk import as_bytes
from workings.documents.corpus import Corpus
from workings.documents.holdout import SHARE, canonical
from workings.grammar.formats.brackets import Trees, read_trees
from workings.grammar.model import Grammar
from workings.grammar.tree import Tree

_FEWEST_TREES_TO_HOLD_OUT = 100
_MOST_TREES_HELD_OUT = 300


class GrammarPart(Part[Grammar]):
    def read(self, source: Trees, corpus: Corpus, options: Mapping[str, Any]) -> Sequence[Tree]:
        return read_trees(source, corpus.encoding)

    def cost(self, materials: Materials) -> Cost:
        words = sum(len(tree.words) for tree in materials.annotated["trees"])
        return Cost(words * 5e-4, words**0.6 * 5e3)

    def train(self, materials: Materials) -> Grammar:
        training, held_out = _hold_out(materials.annotated["trees"])
        return Grammar.train(training, dev=held_out, seed=materials.seed, threads=materials.threads)

    def section(self, model: Grammar, showcase: Showcase) -> str:
        return annotated_section(
            model,
            showcase.example,
            title="The grammar",
            about="It finds a sentence’s phrases from the rules of the trees, shortest spans first.",
            scores={"f1": "bracket F1"},
        )

    def gist(self, model: Grammar) -> str:
        return gist_with_score(model, "f1", "F1")


def _hold_out(trees: Sequence[Tree]) -> tuple[list[Tree], list[Tree]]:
    """All trees of one sentence fall on one side."""
    sentences = [canonical(as_bytes(" ".join(tree.words))) for tree in trees]
    distinct = list(dict.fromkeys(sentences))
    every = max(round(1 / SHARE), len(trees) // _MOST_TREES_HELD_OUT)
    held = set(distinct[every - 1 :: every]) if len(trees) >= _FEWEST_TREES_TO_HOLD_OUT else set()
    training = [tree for tree, sentence in zip(trees, sentences, strict=True) if sentence not in held]
    held_out = [tree for tree, sentence in zip(trees, sentences, strict=True) if sentence in held]
    return training, held_out
