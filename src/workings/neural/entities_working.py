"""The working of the spans that a network finds. Its scores for each word's tags are taken as given."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workings.core.arrays import Array
from workings.entities.spans import SpanSteps, WordSpan
from workings.entities.tags import OUTSIDE, spans_of
from workings.explain.expression import Symbol, argmax, exp, length, most, over, product, sequence, total
from workings.explain.steps import Cell, Formula, Key, Omitted, Rule, Step, Table, premise
from workings.explain.values import quote

_PRECISION = 1e-4  # a network's last digits depend on the other sentences in its batch
_SIGNS = {
    "score(t, tag)": "the network's output at the first token of word t",
    "lead": "the best tag's score less the runner-up's",
}


class Tagging(NamedTuple):
    """For each word of a sentence: the scores of all tags, the best tag, and its probability. Then the spans."""

    scores: Array
    chosen: list[str]
    probabilities: Array
    spans: list[WordSpan]


class _Choice(NamedTuple):
    """A word's best tag, and how it compares with the others."""

    tag: Formula
    probability: Formula
    runner_up: Formula
    lead: Formula


def span_steps(words: Sequence[str], tags: Sequence[str], tagging: Tagging) -> SpanSteps:
    scores = [
        {tag: premise(f"score({t}, {tag})", score) for tag, score in zip(tags, row, strict=True)}
        for t, row in enumerate(tagging.scores.tolist(), 1)
    ]
    choices = [
        _choice(t, own, tagging.chosen[t - 1], float(tagging.probabilities[t - 1])) for t, own in enumerate(scores, 1)
    ]
    conclusion = [_span_formulas(span, words, scores[span.first], choices) for span in tagging.spans]
    power = exp(Symbol("score(t, tag)"))
    rows: list[list[Cell]] = [[word, *choice] for word, choice in zip(words, choices, strict=True)]
    steps: list[Step] = [
        Omitted("", [score for own in scores for score in own.values()]),
        Rule("P(t, tag)", power / over("sum", "tags", power), "the softmax"),
        Table("Each word's best tag", ["word", "tag", "probability", "runner-up", "lead"], rows, has_lines=False),
        *(formulas["probability"] for formulas in conclusion),
        Omitted("", [formulas[name] for formulas in conclusion for name in ("label", "first", "end")]),
        Key(_SIGNS),
    ]
    return SpanSteps(steps, conclusion)


def _choice(t: int, scores: Mapping[str, Formula], chosen: str, probability: float) -> _Choice:
    best, rivals = scores[chosen], {tag: score for tag, score in scores.items() if tag != chosen}
    runner_up = Formula(f"runner-up({t})", argmax(rivals))
    share = 1 / (1 + total(exp(score - best) for score in rivals.values()))
    return _Choice(
        tag=Formula(f"tag({t})", argmax(scores), chosen),
        probability=Formula(f"P({t}, {chosen})", share, probability),
        runner_up=runner_up,
        lead=Formula(f"lead({t})", best - scores[runner_up.value]),
    )


def _span_formulas(
    span: WordSpan, words: Sequence[str], first_scores: Mapping[str, Formula], choices: Sequence[_Choice]
) -> dict[str, Formula]:
    """Its label is that of its first word's best tag, and each edge counts the tags before it."""
    name = quote(" ".join(words[span.first : span.end]))
    by_label = defaultdict[str, list[Formula]](list)
    for tag, score in first_scores.items():
        by_label[OUTSIDE if tag == OUTSIDE else spans_of([tag])[0].label].append(score)
    tags = [choice.tag for choice in choices]
    probability = product(choice.probability for choice in choices[span.first : span.end])
    return {
        "label": Formula(f"label({name})", argmax({key: most(*own) for key, own in by_label.items()}), span.label),
        "probability": Formula(f"P({name} is {span.label})", probability, span.probability, _PRECISION),
        "first": Formula(f"first({name})", length(sequence(tags[: span.first])), span.first),
        "end": Formula(f"end({name})", length(sequence(tags[: span.end])), span.end),
    }
