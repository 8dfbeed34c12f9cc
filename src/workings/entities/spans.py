"""Spans of words, and what a model that finds them must do."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

from workings.core.stored import Stored
from workings.explain.steps import Step


class WordSpan(NamedTuple):
    """The words of a sentence from `first` up to `end`, which count from 0."""

    label: str
    first: int
    end: int
    probability: float = 1.0


class Example(NamedTuple):
    """An annotated sentence. Its spans are in order, and do not overlap."""

    words: Sequence[str]
    spans: Sequence[WordSpan]


class SpanSteps(NamedTuple):
    """How the spans of one sentence were found."""

    steps: list[Step]
    conclusion: list[dict[str, Any]]  # for each span that `find` gives, the formulas of its fields, by their names


class SpanFinder(Protocol):
    """Finds spans in sentences that are already split into words."""

    labels: list[str]

    def find(self, sentences: Sequence[Sequence[str]], threads: int | None = None) -> list[list[WordSpan]]:
        """The spans of each sentence, in order. They do not overlap."""

    def steps(self, words: Sequence[str]) -> SpanSteps:
        """The working of `find` for one sentence."""

    def pack(self) -> Stored: ...

    @classmethod
    def unpack(cls, stored: Stored) -> Self: ...
