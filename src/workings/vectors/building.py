"""The word vectors' part in `build`."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from workings.building.part import BYTES_PER_WORD, Cost, Materials, Part, Showcase
from workings.building.sections import render
from workings.core.options import checked
from workings.vectors.model import Vectors
from workings.vectors.plots import telling_words
from workings.vectors.settings import Options, fitting_dim, fitting_epochs

_WORDS_SHOWN = 10
_NEIGHBORS = 6
_FEWEST_WORDS_TO_MAP = 4


class VectorsPart(Part[Vectors]):
    def check(self, options: Mapping[str, Any]) -> None:
        checked(Options, _own(options))

    def cost(self, materials: Materials) -> Cost:
        words = int(materials.training.bytes / BYTES_PER_WORD) + 1
        dim = materials.options["dim"] or fitting_dim(words)
        epochs = materials.options["epochs"] or fitting_epochs(words)
        return Cost(words * epochs * dim * 4e-9, 18 * words**0.5 * dim * 8)

    def train(self, materials: Materials) -> Vectors:
        settings: dict[str, Any] = _own(materials.options) | {"tokenizer": materials.words}
        return Vectors.train(materials.training, seed=materials.seed, threads=materials.threads, **settings)

    def section(self, model: Vectors, showcase: Showcase) -> str:
        words = telling_words(model.space, _WORDS_SHOWN)
        return render(
            "vectors/report.html.j2",
            size=len(model),
            dim=model.card.settings["dim"],
            neighbors=[(word, model.neighbors(word, _NEIGHBORS)) for word in words],
            map=Markup(model.plot(method="tsne").svg()) if len(model) >= _FEWEST_WORDS_TO_MAP else "",
            working=showcase.explain(model, words[0]),
        )

    def gist(self, model: Vectors) -> str:
        gist = "skip-gram, {words:,} words × {dim}; {epochs} epochs, minimum count {min_count}"
        return gist.format_map(model.card.settings | model.sizes())

    def suggestion(self, model: Vectors, example: str, word: str) -> tuple[str, str]:
        return "neighbors", word

    def telling_word(self, model: Vectors) -> str:
        return telling_words(model.space, 1)[0]


def _own(options: Mapping[str, Any]) -> dict[str, Any]:
    """`build` has a `vocab_size` too, but that is the tokeniser's."""
    return {name: options[name] for name in ("dim", "epochs", "min_count")}
