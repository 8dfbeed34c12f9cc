"""A score as a sum of terms, each a feature's value times its weight."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workings.classifier.evidence import Evidence, Parts, Reasons, by_influence
from workings.classifier.softmax_working import Verdict, shown_and_rest, softmax_outcome
from workings.classifier.word_parts import Caption, lead_caption
from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, dot, total
from workings.explain.steps import Cell, Formula, Omitted, Step, Table, premise
from workings.explain.values import Quoted, show

_TERMS_SHOWN = 12


class Scorer(NamedTuple):
    """It has a weight for each of the text's features. `score` is the one that the model found."""

    weights: Array
    bias: float
    score: float


class Terms(NamedTuple):
    steps: list[Step]
    scores: dict[str, Formula]
    strongest: str | None


def scorers_of(names: Sequence[str], weights: Array, bias: Array, scores: Array) -> dict[str, Scorer]:
    return dict(zip(names, map(Scorer, weights.astype(float).T, bias.tolist(), scores.tolist()), strict=True))


def softmax_reasons(evidence: Evidence, scorers: Mapping[str, Scorer], verdict: Verdict, temperature: float) -> Reasons:
    ranked = verdict.ranked({label: scorer.score for label, scorer in scorers.items()})
    caption = lead_caption(ranked, is_ahead=verdict.is_ahead)
    found = terms(evidence, {label: scorers[label] for label in ranked}, ranked[:2], caption, evidence.skipped())
    return Reasons(found.steps, softmax_outcome(found.scores, verdict, temperature), found.strongest)


def terms(
    evidence: Evidence,
    scorers: Mapping[str, Scorer],
    shown: Sequence[str],
    caption: Caption,
    notes: Sequence[Step] = (),
) -> Terms:
    """Every scorer's score, with a table of the terms of the one or two that are `shown`.

    The `caption` stands above the words, and the `notes` below them.
    """
    values = evidence.row.data.astype(float)
    weights = [scorers[name].weights for name in shown]
    leads = values * (weights[0] - (weights[1] if len(shown) > 1 else 0))

    def lead_of(cell: int) -> Expression:
        return Given(values[cell]) * (Given(weights[0][cell]) - (weights[1][cell] if len(shown) > 1 else 0))

    parts = Parts(evidence, leads)
    table, tabled = _table(evidence, {name: scorers[name] for name in shown}, by_influence(leads), parts)
    others = {name: summed_score(name, values, scorer) for name, scorer in scorers.items() if name not in shown}
    first, rival = scorers[shown[0]], scorers[shown[1]] if len(shown) > 1 else Scorer(np.zeros(0), 0, 0)
    steps = [
        *parts.marked(caption, lead_of),
        *notes,
        *parts.by_field(caption, Formula("bias", Given(first.bias) - rival.bias), first.score - rival.score),
        *table,
        *parts.rows_behind(shown),
        Omitted("", list(others.values())),
    ]
    scores = tabled | others
    return Terms(steps, {name: scores[name] for name in scorers}, parts.strongest())


def summed_score(name: str, values: Array, scorer: Scorer) -> Formula:
    """The score of a label that gets no column."""
    return Formula(f"score({name})", _sum_of_terms(values, scorer.weights) + scorer.bias, scorer.score)


def _table(
    evidence: Evidence, scorers: Mapping[str, Scorer], order: list[int], shared: Parts
) -> tuple[list[Step], dict[str, Formula]]:
    cells, rest = shown_and_rest(order, _TERMS_SHOWN)
    values, features = evidence.row.data.astype(float), [evidence.names[cell] for cell in cells]
    given, lengths = evidence.values(cells, next(iter(scorers)))
    has_bias = any(scorer.bias for scorer in scorers.values())
    closing = ["bias", "score"] if has_bias else ["score"]
    if rest:
        closing.insert(0, f"the other {len(rest):,}")
    blanks = [None] * len(closing)
    whereabouts = shared.whereabouts(cells)
    columns: list[Sequence[Cell]] = [[*map(Quoted, features), *closing]]
    columns += [[*column, *[""] * len(closing)] for column in whereabouts.values()]
    columns.append([*given, *blanks])
    headings, scores = ["feature", *whereabouts, "value"], {}
    first_term = len(headings) + 1
    for name, scorer in scorers.items():
        weights, parts = [], []
        for feature, cell, value in zip(features, cells, given, strict=True):
            weights.append(premise(f"weight({feature}, {name})", scorer.weights[cell]))
            parts.append(Formula(f"term({feature}, {name})", value * weights[-1]))
        if rest:
            parts.append(Formula(f"other terms({name})", _sum_of_terms(values[rest], scorer.weights[rest])))
        if has_bias:
            parts.append(premise(f"bias({name})", scorer.bias))
        scores[name] = Formula(f"score({name})", total(parts), scorer.score)
        columns += [[*weights, *blanks], [*parts, scores[name]]]
        headings += [f"weight for {show(name)}", "term"]
    rows = list(zip(*columns, strict=True))
    caption = "Each term is value × weight, and the score is their sum. Those that decide most come first."
    table = Table(caption, headings, rows, [(len(rows) - 1, first_term)], has_lines=False)
    first_row = [given[0], *(column[0] for column in columns[first_term::2])] if cells else []
    lines = [line for line in first_row if isinstance(line, Formula) and line.expression is not None]
    if len(scores) > 1:
        first, second = scores.values()
        lines.append(Formula("lead", first - second))
    return [table, Omitted("", lengths), *lines], scores


def _sum_of_terms(values: Array, weights: Array) -> Expression:
    used = np.flatnonzero(values * weights)
    return dot(Given(values[used], "values"), Given(weights[used], "weights")) if len(used) else Given(0)
