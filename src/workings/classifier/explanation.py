"""The working of a decision: each feature's part in the chosen label's score, and in its nearest rival's."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from workings.classifier.heads import Head, Linear
from workings.core.arrays import Array
from workings.explain.steps import Formula, Note, Step, Table, Tokens
from workings.explain.values import Quoted, Value, quote, show

LABELS_SHOWN = 5
_TERMS_SHOWN, _MOST_FACTORS = 15, 30
Uses = Sequence[tuple[int, str, list[int]]]


def decision_steps(head: Head, labels: Sequence[str], row: Any, words: Sequence[str], uses: Uses) -> list[Step]:
    [chosen], [probabilities] = head.decide(row)
    ranked = [int(chosen), *(n for n in np.argsort(-probabilities, kind="stable").tolist() if n != chosen)]
    pair = ranked[:2] if len(ranked) > 1 else ranked * 2
    names = {column: name for column, name, _ in uses}
    weights = head.weights_of(row.indices).astype(float)
    terms = row.data[:, None] * weights
    scores, margins = terms.sum(axis=0) + head.bias, terms[:, pair].clip(-1e6) @ [1, -1]
    best, rest = np.split(np.argsort(-np.abs(margins), kind="stable"), [_TERMS_SHOWN])
    first, second = (show(labels[n]) for n in pair)
    rows: list[tuple[Value, ...]] = [
        (Quoted(names.get(row.indices[t], f"x{row.indices[t]}")), row.data[t], weights[t, chosen], *terms[t, pair])
        for t in best
    ]
    if len(rest):
        rows.append((f"the other {len(rest):,}", None, None, *terms[rest][:, pair].sum(axis=0)))
    rows += [("bias", None, None, *head.bias[pair]), ("score", None, None, *scores[pair])]
    columns = ("feature", "value", f"weight for {first}", f"term for {first}", f"term for {second}")
    ranking = [(labels[n], scores[n], probabilities[n]) for n in ranked[:LABELS_SHOWN]]
    steps: list[Step] = [
        Table("Each term is value × weight. Those that decide most come first.", columns, rows, [(len(rows) - 1, 3)]),
        Table("", ("label", "score", "probability"), ranking, [(0, 0)]),
    ]
    if isinstance(head, Linear):
        steps.append(
            Note(f"The probabilities are the softmax of the scores over the temperature {show(head.temperature)}.")
        )
    if words:
        shares = _by_word(len(words), uses, dict(zip(row.indices.tolist(), margins.tolist(), strict=True)))
        caption = f"Each word's part in the lead of {quote(first)} over {quote(second)}"
        steps.insert(0, shaded_tokens(caption, words, shares))
    return steps


def naive_bayes_steps(head: Linear, labels: Sequence[str], row: Any, alpha: Fraction, features: int) -> list[Step]:
    """The same products in fractions, where they are short enough to write out."""
    counts, totals, documents = (head.kept[name] for name in ("counts", "totals", "documents"))
    if row.data.sum() > _MOST_FACTORS or (row.data % 1).any() or (totals % 1).any() or not (totals + alpha).all():
        return []
    steps: list[Step] = [
        Note(f"Each factor is (count + {alpha}) / (the label's total + {alpha} × {features:,}), after the prior.")
    ]
    joints = []
    for n, label in enumerate(labels):
        factors = [Fraction(int(documents[n]), int(documents.sum()))]
        for column in np.repeat(row.indices, row.data.astype(int)):
            factors.append((int(counts[column, n]) + alpha) / (int(totals[n]) + alpha * features))
        joints.append(math.prod(factors))
        if len(labels) <= LABELS_SHOWN:
            steps.append(Formula(f"P({show(label)}, text)", " × ".join(["{}"] * len(factors)), factors, joints[-1]))
    if any(joints):
        name = f"P({show(labels[joints.index(max(joints))])} | text)"
        if head.temperature != 1:
            name += ", before calibration"
        steps.append(Formula(name, "{} / {}", (max(joints), sum(joints)), Fraction(max(joints), sum(joints))))
    return steps


def shaded_tokens(caption: str, tokens: Sequence[str], values: Array) -> Tokens:
    shades = values / (np.abs(values).max(initial=0) or 1)
    return Tokens(caption, tokens, np.round(values, 2).tolist(), shades.tolist())


def _by_word(words: int, uses: Uses, margins: dict[int, float]) -> Array:
    """A feature's part is shared among its uses, and each use's among the words that it covers."""
    shares, counts = np.zeros(words), Counter(column for column, *_ in uses)
    for column, _, covered in uses:
        np.add.at(shares, covered, margins[column] / counts[column] / max(len(covered), 1))
    return shares
