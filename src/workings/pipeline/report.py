"""report.html: one page, with no script and nothing to fetch, on a corpus and the models made from it."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
import regex
from markupsafe import Markup

from workings.core.output_kinds import GENERATOR
from workings.core.progress import progress
from workings.core.sizes import format_size
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain import html
from workings.explain.colours import BLUE
from workings.explain.plots import as_svg, new_plot
from workings.explain.values import Quoted, show
from workings.explain.working import Working
from workings.lm.model import NgramModel
from workings.pipeline.built import Build
from workings.speller.model import Speller
from workings.tokenizer.model import Tokenizer
from workings.vectors.model import Vectors
from workings.vectors.plots import frequent_words, telling_words
from workings.words.splitting import Words
from workings.words.statistics import Statistics, heaps_plot, zipf_plot

_LINES_SHOWN, _LONGEST_QUOTE = 5, 260
_SENTENCE_END = regex.compile(r"(?<=\p{Ll}{4}[.!?]) (?=\p{Lu})")
_WORDS_SHOWN, _NEIGHBORS = 10, 6
_HEADLINE_SCORES = {
    "accuracy": "of tags right",
    "upos": "of parts of speech right",
    "lemma": "of lemmas right",
    "uas": "of heads right",
    "las": "of heads and labels right",
    "f1": "bracket F1",
    "held_out_accuracy": "of labels right",
}


def write_report(built: Build, training: CachedCorpus, held_out: CachedCorpus, *, excerpts: bool, threads: int) -> str:
    statistics = Statistics.of(TrainingText(training, "Counting for the report"), Words(lowercase=True), threads)
    lines = _lines(held_out if held_out.documents else training)
    # Without excerpts, the workings are about two frequent words, which say nothing of any one document.
    example = built.example = (
        _example(lines) if excerpts else " ".join(frequent_words(list(dict(statistics.most_common(200))))[:2])
    )
    with progress("Drawing the report"):
        sections = {
            "tokenizer": built.tokenizer and _tokenizer(built.tokenizer, example, excerpts),
            "lm": built.lm and _lm(built.lm, held_out, lines if excerpts else [], example, threads),
            "vectors": built.vectors and _vectors(built.vectors),
            "speller": built.speller and _speller(built.speller, statistics),
            "annotated": list(_annotated(built, example)),
        }
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        environment.filters |= {"show": show, "size": format_size, "token": lambda token: show(Quoted(token))}
        return environment.from_string(files(__package__).joinpath("report.html.j2").read_text("utf-8")).render(
            generator=Markup(GENERATOR),
            working_style=Markup(html.stylesheet()),
            excerpts=excerpts,
            held_out=held_out,
            corpus=statistics,
            once=float(np.mean(statistics.counts == 1)) if statistics.types else 0,
            zipf_plot=Markup(zipf_plot(statistics)),
            heaps_plot=Markup(heaps_plot(statistics)),
            **sections,
        )


def _drawn(working: Working) -> Markup:
    return Markup(html.fragment(working, styled=False))


def _lines(cached: CachedCorpus) -> list[str]:
    lines: dict[str, None] = {}
    for chunk in cached:
        lines |= dict.fromkeys(chunk.sequences()[0].texts())
        if len(lines) > 20_000:
            break
    return list(lines)


def _example(lines: list[str]) -> str:
    """A line that is short enough to follow by hand."""
    sentences = [_SENTENCE_END.split(line)[0].strip() for line in lines[:500]]

    def misfit(sentence: str) -> int:
        return abs(len(sentence) - 55) + 20 * sentence[:1].islower() + 20 * sentence[-1:].isalnum()

    return min(sentences, key=misfit)[:80]


def _tokenizer(tokenizer: Tokenizer, example: str, excerpts: bool) -> dict[str, Any]:
    merged = [tokenizer.token(id) for id in range(256, tokenizer.vocab_size)]
    return {
        "card": tokenizer.card,
        "size": tokenizer.vocab_size,
        "first": merged[:24],
        "last": merged[24:][-12:] if excerpts else [],
        "working": _drawn(tokenizer.explain(example)),
    }


def _lm(lm: NgramModel, held_out: CachedCorpus, lines: list[str], example: str, threads: int) -> dict[str, Any]:
    section = {
        "card": lm.card,
        "order": lm.order,
        "working": _drawn(lm.explain(example)),
        "by_order": [],
        "typical": [],
        # An n-gram model repeats stretches of its corpus, so a sample counts as an excerpt.
        "samples": lm.generate(samples=3, max_tokens=50) if lines else [],
    }
    if not held_out.documents:
        return section
    orders = range(1, lm.order + 1)
    results = [(lm.reestimate(order=k) if k < lm.order else lm).evaluate(held_out, threads=threads) for k in orders]
    with new_plot(4.8, 2.8) as axes:
        bars = axes.bar(list(map(str, orders)), [result.perplexity for result in results], color=BLUE, width=0.6)
        axes.bar_label(bars, fmt="{:,.0f}", padding=2)
        axes.set(xlabel="order", ylabel="held-out perplexity")
        section |= {
            "plot": Markup(as_svg(axes)),
            "by_order": list(zip(orders, lm.sizes()["ngrams"], results, strict=True)),
        }
    scored = list(zip(lm.score(lines), lines, strict=True))
    # A line of a few tokens is typical or not by chance.
    long_enough = [(score, line) for score, line in scored if score.tokens >= 12] or scored
    ranked = sorted(
        (score.perplexity, line[:_LONGEST_QUOTE] + "…" * (len(line) > _LONGEST_QUOTE)) for score, line in long_enough
    )
    shown = min(_LINES_SHOWN, len(ranked) // 2)
    return section | {"typical": ranked[:shown], "atypical": ranked[::-1][:shown]}


def _vectors(vectors: Vectors) -> dict[str, Any]:
    neighbors = {word: vectors.neighbors(word, _NEIGHBORS) for word in telling_words(vectors.space, _WORDS_SHOWN)}
    return {
        "card": vectors.card,
        "size": len(vectors),
        "neighbors": list(neighbors.items()),
        "map": Markup(vectors.plot(method="tsne").svg()) if len(vectors) >= 4 else "",
        "working": _drawn(vectors.explain(next(iter(neighbors)))),
    }


def _speller(speller: Speller, statistics: Statistics) -> dict[str, Any]:
    """Frequent words with two letters swapped."""
    words = [word for word, _ in statistics.most_common(300) if word.isalpha() and len(set(word[1:3])) > 1]
    slips = [word[0] + word[2] + word[1] + word[3:] for word in sorted(words, key=lambda word: len(word) < 6)[:6]]
    return {
        "corrections": list(zip(slips, speller.correct(slips), strict=True)),
        "working": _drawn(speller.explain(slips[0])) if slips else "",
    }


def _annotated(built: Build, example: str) -> Iterator[dict[str, Any]]:
    """The models that learned from a treebank or from labels, each at work on the corpus."""
    for model in filter(None, (built.parser or built.tagger, built.grammar, built.classifier)):
        scores = model.card.scores
        yield {
            "kind": model.kind,
            "data": [(count, name) for name, count in model.card.data.items() if isinstance(count, int)],
            "scores": [(f"{scores[key]:.1%}", name) for key, name in _HEADLINE_SCORES.items() if key in scores],
            "working": _drawn(model.explain(example)),
        }
