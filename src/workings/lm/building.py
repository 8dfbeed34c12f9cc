"""The language model's part in `build`."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from workings.building.part import Cost, Materials, Part, Showcase
from workings.building.sections import render
from workings.core.options import checked
from workings.explain.colours import BLUE
from workings.explain.plots import as_svg, new_plot
from workings.lm.counting import fitting_order
from workings.lm.evaluation import Perplexity
from workings.lm.model import NgramModel
from workings.lm.settings import CountingOptions

_BYTES_PER_TOKEN = 4.4
_LINES_SHOWN = 5
_LONGEST_QUOTE = 260
_FEWEST_TOKENS_TO_RANK = 12  # a shorter line is typical or not by chance


class LanguageModelPart(Part[NgramModel]):
    def check(self, options: Mapping[str, Any]) -> None:
        checked(CountingOptions, {"order": options["order"]})

    def cost(self, materials: Materials) -> Cost:
        tokens = int(materials.training.bytes / _BYTES_PER_TOKEN)
        order = materials.options["order"] or fitting_order(tokens)
        ngrams = tokens * max(order - 2.4, 0.2)
        return Cost(ngrams * 2.2e-7, ngrams * 9.5)

    def train(self, materials: Materials) -> NgramModel:
        return NgramModel.train(
            materials.training,
            order=materials.options["order"],
            tokenizer=materials.model("tokenizer"),
            threads=materials.threads,
        )

    def judge(self, model: NgramModel, materials: Materials) -> None:
        model.card.scores |= model.evaluate(materials.held_out, threads=materials.threads)

    def section(self, model: NgramModel, showcase: Showcase) -> str:
        results = _perplexity_by_order(model, showcase) if showcase.held_out.documents else {}
        ranked = _ranked_by_perplexity(model, showcase.quotable_lines) if showcase.held_out.documents else []
        shown = min(_LINES_SHOWN, len(ranked) // 2)
        return render(
            "lm/report.html.j2",
            order=model.order,
            by_order=[(order, model.sizes()["ngrams"][order - 1], result) for order, result in results.items()],
            plot=_bar_chart(results) if results else "",
            typical=ranked[:shown],
            atypical=ranked[::-1][:shown],
            # An n-gram model repeats stretches of its corpus, so a sample counts as a quotation.
            samples=model.generate(samples=3, max_tokens=50) if showcase.quotable_lines else [],
            working=showcase.explain(model, showcase.example),
        )

    def gist(self, model: NgramModel) -> str:
        gist = f"Kneser–Ney, order {model.order}"
        if scores := model.card.scores:
            gist += f"; perplexity {scores['perplexity']:,.1f}, {scores['bits_per_byte']:.2f} bits per byte held out"
        return gist


def _perplexity_by_order(model: NgramModel, showcase: Showcase) -> dict[int, Perplexity]:
    results = {}
    for order in range(1, model.order + 1):
        shortened = model.reestimate(order=order) if order < model.order else model
        results[order] = shortened.evaluate(showcase.held_out, threads=showcase.threads)
    return results


def _bar_chart(results: Mapping[int, Perplexity]) -> Markup:
    perplexities = [result.perplexity for result in results.values()]
    with new_plot(4.8, 2.8) as axes:
        bars = axes.bar(list(map(str, results)), perplexities, color=BLUE, width=0.6)
        axes.bar_label(bars, fmt="{:,.0f}", padding=2)
        axes.set(xlabel="order", ylabel="held-out perplexity")
        return Markup(as_svg(axes))


def _ranked_by_perplexity(model: NgramModel, lines: list[str]) -> list[tuple[float, str]]:
    scored = list(zip(model.score(lines), lines, strict=True))
    long_enough = [(score, line) for score, line in scored if score.tokens >= _FEWEST_TOKENS_TO_RANK] or scored
    return sorted((score.perplexity, _shortened(line)) for score, line in long_enough if score.perplexity is not None)


def _shortened(line: str) -> str:
    return f"{line[:_LONGEST_QUOTE]}…" if len(line) > _LONGEST_QUOTE else line
