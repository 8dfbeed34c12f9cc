"""report.html: one page, with nothing to fetch, on a corpus and its models. It can be read without its script."""

import numpy as np
import regex
from markupsafe import Markup

from workings.building.part import Materials, Showcase
from workings.building.sections import render
from workings.core.output_kinds import GENERATOR
from workings.core.progress import progress
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain import html
from workings.pipeline.built import Build, part_of
from workings.vectors.plots import frequent_words
from workings.words.statistics import Statistics, heaps_plot, zipf_plot

_SENTENCE_END = regex.compile(r"(?<=\p{Ll}{4}[.!?]) (?=\p{Lu})")


def write_report(built: Build, materials: Materials, *, excerpts: bool) -> str:
    held_out = materials.held_out
    counted = TrainingText(materials.training, "Counting for the report")
    statistics = Statistics._of(counted, materials.words, materials.threads)
    lines = _lines(held_out if held_out.documents else materials.training) if excerpts else []
    built.example = _example(lines) if excerpts else _two_frequent_words(statistics)
    evidence = built.index if excerpts else None
    showcase = Showcase(built.models, held_out, statistics, lines, built.example, materials.threads, evidence)
    with progress("Drawing the report"):
        return render(
            "pipeline/report.html.j2",
            generator=Markup(GENERATOR),
            page_style=Markup(html.page_style()),
            script=Markup(html.script()),
            working_style=Markup(html.stylesheet()),
            excerpts=excerpts,
            held_out=held_out,
            corpus=statistics,
            once=float(np.mean(statistics.counts == 1)) if statistics.types else 0,
            zipf_plot=Markup(zipf_plot(statistics)),
            heaps_plot=Markup(heaps_plot(statistics)),
            sections=[part_of(kind).section(model, showcase) for kind, model in built.models.items()],
        )


def _two_frequent_words(statistics: Statistics) -> str:
    """They say nothing of any one document."""
    return " ".join(frequent_words([word for word, _ in statistics.most_common(200)])[:2])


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
