"""The working of a text: its spans drawn in their sentences, and the finder's steps for each sentence."""

from collections.abc import Mapping, Sequence
from typing import Any

from workings.core.sizes import counted
from workings.entities.answers import Entities, drawing
from workings.entities.evaluation import described
from workings.entities.passages import Cut, Span
from workings.entities.spans import SpanFinder
from workings.explain.expression import Given, length
from workings.explain.steps import Formula, Omitted, Step
from workings.explain.working import Working
from workings.treebank.explanation import Explained, sentence_working


def text_working(entities: Entities, finder: SpanFinder) -> Working:
    sentences = [_explained(entities, cut, finder) for cut in entities.sentences]
    working = sentence_working(entities, sentences)
    answer = _answer(entities, "text") if len(sentences) > 1 else working.answer
    conclusion = [span for sentence in sentences for span in sentence.conclusion]
    return Working(working.title, entities, working.steps, answer=answer, conclusion=conclusion)


def _explained(entities: Entities, cut: Cut, finder: SpanFinder) -> Explained:
    start, end = cut.starts[0], cut.ends[-1]
    spans = entities._within(cut)
    found = finder.steps(cut.words)
    offsets: list[Step] = []
    conclusion = []
    for span, formulas in zip(spans, found.conclusion, strict=True):
        edges = _offsets(entities.text, cut, span, formulas)
        offsets += edges.values()
        conclusion.append({"label": formulas["label"], "probability": formulas["probability"], **edges})
    steps = [drawing(cut, spans), *found.steps, Omitted("", offsets)]
    return Explained(entities.text[start:end], _answer(spans, "sentence"), steps, conclusion)


def _offsets(text: str, cut: Cut, span: Span, formulas: Mapping[str, Any]) -> dict[str, Formula]:
    """A span's offsets count the characters before its first word, and those up to the end of its last."""
    before, through = text[: cut.starts[formulas["first"].value]], text[: cut.ends[formulas["end"].value - 1]]
    return {
        "start": Formula(f"start({span.text})", length(Given(before)), span.start),
        "end": Formula(f"end({span.text})", length(Given(through)), span.end),
    }


def _answer(spans: Sequence[Span], whole: str) -> str:
    if not spans:
        return f"The {whole} has no span."
    return f"The {whole} has {counted(len(spans), 'span')}: {', '.join(filter(None, map(described, spans)))}."
