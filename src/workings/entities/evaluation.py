"""Scoring spans. One is right if its edges and its label are, as in conlleval and seqeval."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from workings.core.progress import log
from workings.entities.passages import Passage, Span
from workings.explain.results import Record, Records, facts_table
from workings.explain.steps import Step, Table
from workings.explain.values import first_few, show
from workings.explain.working import Working

MISTAKES = ("wrong_label", "wrong_edges", "wrong_label_and_edges", "missed", "spurious")

_EXAMPLES_OF_EACH = 3


@dataclass(frozen=True, repr=False)
class Evaluation(Record):
    """How well spans were found. A score with nothing to divide by is 0.

    Attributes
    ----------
    f1, precision, recall
        Over all spans together.
    macro_f1
        The mean of the labels' `f1`.
    spans, predicted
        How many are annotated, and how many were found.
    labels
        For each, its `precision`, `recall` and `f1`, and the number of its annotated `spans`.
    mistakes
        How many there are of each kind. An annotated span that was not found has the `wrong_label`, `wrong_edges` or
        `wrong_label_and_edges`, or was `missed`. A predicted one that touches none is `spurious`.
    examples
        A few of each kind, the most confident first.
    """

    f1: float
    precision: float
    recall: float
    macro_f1: float
    spans: int
    predicted: int
    labels: dict[str, dict[str, float]]
    mistakes: dict[str, int]
    examples: list[dict[str, Any]]

    def working(self) -> Working:
        """Give the figures and the mistakes as tables."""
        facts = {name: value for name, value in self.items() if not isinstance(value, dict | list)}
        rows: list[Any] = [[label, *scores.values()] for label, scores in self.labels.items()]
        steps: list[Step] = [
            facts_table(facts),
            Table("", ("label", "precision", "recall", "F1", "spans"), rows, decimals=3),
            facts_table(self.mistakes, "Mistakes"),
        ]
        if self.examples:
            steps.append(Records(self.examples).table("Some of each kind"))
        return Working("", self, steps)

    def __repr__(self) -> str:
        return repr(self.working())

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


@dataclass(frozen=True)
class Mistake:
    kind: str
    gold: Span | None
    predicted: Span | None


def score(passages: Sequence[Passage], predictions: Sequence[Sequence[Span]]) -> Evaluation:
    gold, predicted, right = Counter[str](), Counter[str](), Counter[str]()
    mistakes: dict[str, list[tuple[Passage, Mistake]]] = {kind: [] for kind in MISTAKES}
    for passage, found in zip(passages, predictions, strict=True):
        annotated = set(map(_identity, passage.spans))
        gold.update(span.label for span in passage.spans)
        predicted.update(span.label for span in found)
        right.update(span.label for span in found if _identity(span) in annotated)
        for mistake in mistakes_in(passage.spans, found):
            mistakes[mistake.kind].append((passage, mistake))
    labels = {
        label: {**_scores(right[label], predicted[label], gold[label]), "spans": gold[label]}
        for label in sorted(gold | predicted)
    }
    return Evaluation(
        **_scores(right.total(), predicted.total(), gold.total()),
        macro_f1=sum(scores["f1"] for scores in labels.values()) / max(len(labels), 1),
        spans=gold.total(),
        predicted=predicted.total(),
        labels=labels,
        mistakes={kind: len(found) for kind, found in mistakes.items()},
        examples=[example for found in mistakes.values() for example in _examples(found)],
    )


def check_labels(passages: Sequence[Passage], known: Sequence[str]) -> None:
    """Data sets spell their labels differently, and a score would not show that."""
    if unknown := sorted({span.label for passage in passages for span in passage.spans}.difference(known)):
        log.warning(
            "The model has no label %s. Its own are %s.", show(first_few(unknown, 10)), show(first_few(known, 10))
        )


def mistakes_in(gold: Sequence[Span], predicted: Sequence[Span]) -> Iterator[Mistake]:
    """An annotated span is compared with the prediction that shares most of it. Predictions must be in order."""
    right = set(map(_identity, gold)) & set(map(_identity, predicted))
    starts, ends = [span.start for span in predicted], [span.end for span in predicted]
    touched: set[Span] = set()
    for span in gold:
        touching = predicted[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
        touched.update(touching)
        if _identity(span) in right:
            continue
        wrong = (other for other in touching if _identity(other) not in right)
        nearest = max(wrong, key=partial(_shared, span), default=None)
        if nearest is None:
            yield Mistake("missed", span, None)
        elif (nearest.start, nearest.end) == (span.start, span.end):
            yield Mistake("wrong_label", span, nearest)
        else:
            yield Mistake("wrong_edges" if nearest.label == span.label else "wrong_label_and_edges", span, nearest)
    yield from (Mistake("spurious", None, span) for span in predicted if span not in touched)


def described(span: Span | None) -> str | None:
    return span and f"{span.text} ({span.label})"


def _identity(span: Span) -> tuple[str, int, int]:
    return span.label, span.start, span.end


def _shared(one: Span, other: Span) -> int:
    return min(one.end, other.end) - max(one.start, other.start)


def _scores(right: int, predicted: int, gold: int) -> dict[str, Any]:
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(gold + predicted, 1),
    }


def _examples(found: Sequence[tuple[Passage, Mistake]]) -> list[dict[str, Any]]:
    examples: list[dict[str, Any]] = [
        {
            "kind": mistake.kind,
            "gold": described(mistake.gold),
            "predicted": described(mistake.predicted),
            "probability": mistake.predicted and mistake.predicted.probability,
            "line": passage.line,
        }
        for passage, mistake in found
    ]
    return sorted(examples, key=lambda example: -(example["probability"] or 0))[:_EXAMPLES_OF_EACH]
