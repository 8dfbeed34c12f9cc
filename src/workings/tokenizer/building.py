"""The tokeniser's part in `build`."""

from collections.abc import Mapping
from typing import Any

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import render
from workings.core.errors import require_range
from workings.tokenizer.model import Tokenizer

_BYTES = 256


class TokenizerPart(Part[Tokenizer]):
    def check(self, options: Mapping[str, Any]) -> None:
        require_range(_BYTES, vocab_size=options["vocab_size"])

    def cost(self, materials: Materials) -> Cost:
        return Cost(materials.training.bytes * 2e-8, 4e5)

    def train(self, materials: Materials) -> Tokenizer:
        vocab_size = materials.options["vocab_size"]
        return Tokenizer.train(materials.training, vocab_size=vocab_size, threads=materials.threads)

    def judge(self, model: Tokenizer, materials: Materials) -> None:
        model.card.scores |= model.evaluate(materials.held_out, threads=materials.threads)

    def section(self, model: Tokenizer, showcase: Showcase) -> str:
        merged = [model.token(id) for id in range(_BYTES, model.vocab_size)]
        return render(
            "tokenizer/report.html.j2",
            scores=model.card.scores,
            size=model.vocab_size,
            first=merged[:24],
            last=merged[24:][-12:] if showcase.quotable_lines else [],
            working=showcase.explain(model, showcase.example),
        )

    def gist(self, model: Tokenizer) -> str:
        gist = f"BPE, {model.vocab_size:,} tokens"
        if scores := model.card.scores:
            gist += f"; {scores['bytes_per_token']:.2f} bytes per token held out"
        return gist
