"""The working of a fastText model. A feature's weight is its vector's dot product with a label's or a fork's."""

import math
from collections.abc import Sequence

import numpy as np

from workings.classifier.evidence import Evidence, Reasons
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.linear_working import Scorer, scorers_of, softmax_reasons, terms
from workings.classifier.softmax_working import Outcome, Verdict, ranking
from workings.classifier.word_parts import Caption, lead_caption
from workings.explain import arithmetic
from workings.explain.expression import Operator, argmax, product, sigmoid
from workings.explain.steps import Formula, Key, Note, Omitted, Step
from workings.explain.values import quote


def _tabled_sigmoid(score: float) -> float:
    return float(score > 0) if abs(score) > 8 else arithmetic.sigmoid(math.floor(score * 32) / 32)


_stepped = Operator("stepped σ", _tabled_sigmoid)


def reasons(head: FastTextHead, evidence: Evidence, verdict: Verdict) -> Reasons:
    labels = list(verdict.probabilities)
    names = [f"fork {number}" for number in range(1, len(labels) + 1)] if head.loss == "hs" else labels
    scores = head.scores(evidence.row)
    scorers = scorers_of(names, head.weights_of(evidence.row.indices), np.zeros(len(names)), scores)
    if head.loss == "softmax":
        return softmax_reasons(evidence, scorers, verdict, temperature=1)
    if head.loss == "hs":
        return _by_forks(head, evidence, scorers, verdict)
    return _each_alone(evidence, scorers, verdict)


def _each_alone(evidence: Evidence, scorers: dict[str, Scorer], verdict: Verdict) -> Reasons:
    """The losses `ns` and `ova`."""
    ranked = verdict.ranked({label: scorer.score for label, scorer in scorers.items()})
    found = terms(evidence, scorers, ranked[:2], lead_caption(ranked, is_ahead=verdict.is_ahead), evidence.skipped())
    chances = {
        label: Formula(f"P({label} | text)", _stepped(found.scores[label]), verdict.probabilities[label])
        for label in ranked
    }
    label = Formula("label", argmax(chances), verdict.likeliest)
    steps = [
        *ranking(chances, found.scores),
        label,
        *(chances[name] for name in ranked[:2]),
        Note("Each label has a probability of its own, so they need not add up to 1."),
        Key({"stepped σ": "fastText's sigmoid, which rounds a score down to a 32nd, and is 0 or 1 beyond ±8"}),
    ]
    return Reasons(found.steps, Outcome(label, chances, steps), found.strongest)


def _by_forks(head: FastTextHead, evidence: Evidence, scorers: dict[str, Scorer], verdict: Verdict) -> Reasons:
    """The hierarchical softmax. Its table is of the fork at which the two leading labels part."""
    ranked, forks = verdict.ranked(verdict.probabilities), list(scorers)
    sides = dict(zip(verdict.probabilities, head.branches.T, strict=True))
    parting = int((sides[ranked[0]] * sides[ranked[:2][-1]]).argmin())
    # Scores are turned so that a positive one favours the winner's side.
    towards = np.where(sides[ranked[0]] < 0, -1, 1)
    turned = {
        fork: Scorer(sign * scorer.weights, 0, sign * scorer.score)
        for (fork, scorer), sign in zip(scorers.items(), towards.tolist(), strict=True)
    }
    share = lead_caption(ranked, is_ahead=verdict.is_ahead).share
    caption = Caption(share + f" at {forks[parting]}, where their paths part" * (len(ranked) > 1))
    found = terms(evidence, turned, [forks[parting]], caption, evidence.skipped())
    turns: dict[tuple[int, int], Formula] = {}
    paths = {}
    for name in ranked:
        paths[name] = [(node, int(sides[name][node])) for node in np.flatnonzero(sides[name])[::-1].tolist()]
        for node, side in (turn for turn in paths[name] if turn not in turns):
            score = found.scores[forks[node]]
            expression = sigmoid(score if side == towards[node] else -score)
            turns[node, side] = Formula(f"P({'right' if side > 0 else 'left'} at {forks[node]})", expression)
    chances = {
        name: Formula(f"P({name} | text)", product(turns[turn] for turn in path), verdict.probabilities[name])
        for name, path in paths.items()
    }
    label = Formula("label", argmax(chances), verdict.likeliest)
    drawn: Sequence[tuple[int, int]] = list(dict.fromkeys(turn for name in ranked[:2] for turn in paths[name]))
    steps: list[Step] = [
        *ranking(chances),
        label,
        Note(
            "The labels are the leaves of a tree, and a label's probability is that of each turn on its path. "
            f"On the path of {quote(ranked[0])}, a positive score favours its side."
        ),
        *(turns[turn] for turn in drawn),
        Omitted("", [formula for turn, formula in turns.items() if turn not in drawn]),
        *(chances[name] for name in ranked[:2]),
    ]
    return Reasons(found.steps, Outcome(label, chances, steps), found.strongest)
