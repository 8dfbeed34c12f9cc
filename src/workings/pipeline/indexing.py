"""The index's part in `build`. It holds the text itself, so it is made only on request."""

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import render
from workings.index.cached import index_cached
from workings.index.model import Index

_BYTES_PER_TOKEN = 4.4


class IndexPart(Part[Index]):
    def cost(self, materials: Materials) -> Cost:
        tokens = materials.training.bytes / _BYTES_PER_TOKEN
        return Cost(tokens * 2e-7, tokens * 6.5)

    def train(self, materials: Materials) -> Index:
        """Of the training part and over the language model's tokens, so that it has that model's counts."""
        tokenizer, origins = materials.model("tokenizer"), materials.annotated["origins"]
        return Index(*index_cached(materials.training, tokenizer, origins, materials.threads))

    def section(self, model: Index, showcase: Showcase) -> str:
        return render("pipeline/index.html.j2", tokens=model.sizes()["tokens"], is_quoted=showcase.evidence is not None)

    def gist(self, model: Index) -> str:
        return f"the training text itself, {model.sizes()['tokens']:,} tokens"
