"""The span finder that we train: features, a linear-chain CRF over them, and the calibration of its spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np

from workings.core.jobs import Workers
from workings.core.stored import Stored
from workings.entities.algorithms.best_spans import Found
from workings.entities.algorithms.linear_chain import LinearChain
from workings.entities.algorithms.platt_scaling import PlattScaling
from workings.entities.explanation import CrfWorking
from workings.entities.features import SentenceFeatures
from workings.entities.path_sums_working import PathSumsWorking
from workings.entities.spans import SpanSteps, WordSpan

MOST_EAGERNESS = 10.0
_WORDS_PER_JOB = 20_000


@dataclass
class Crf:
    """`eagerness` is taken off each word's score for O, which trades precision for recall."""

    features: SentenceFeatures
    model: LinearChain
    eagerness: float = 0.0
    scaling: PlattScaling = field(default_factory=PlattScaling)
    labels: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.labels = list(self.model.scheme.labels)

    def find(self, sentences: Sequence[Sequence[str]], threads: int | None = None) -> list[list[WordSpan]]:
        with Workers(threads) as workers:
            jobs = list(_in_jobs(sentences))
            parts = workers.map(self._find, jobs, at_once=lambda job: len(jobs) == 1)
            return [spans for part in parts for spans in part]

    def steps(self, words: Sequence[str]) -> SpanSteps:
        if not words:
            return SpanSteps([], [])
        found, work = self.model.decode(self.features.items([words]), self.eagerness)
        sums = PathSumsWorking(self.model, self.model.weights_in(work), self.eagerness, work.sums)
        working = CrfWorking(words, self.features.describe(words), sums, work.search, self.scaling)
        return working.span_steps(self._spans_of(found, 1)[0], found.shares)

    def pack(self) -> Stored:
        stored = Stored({"eagerness": self.eagerness}).add("features", self.features.pack())
        return stored.add("chain", self.model.pack()).add("scaling", self.scaling.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> Self:
        features = SentenceFeatures.unpack(stored.part("features"))
        return cls(
            features,
            LinearChain.unpack(stored.part("chain"), features.view.attributes),
            stored.number("eagerness", float, -MOST_EAGERNESS, MOST_EAGERNESS),
            PlattScaling.unpack(stored.part("scaling")),
        )

    def _find(self, sentences: Sequence[Sequence[str]]) -> list[list[WordSpan]]:
        found, _ = self.model.decode(self.features.items(sentences), self.eagerness)
        return self._spans_of(found, len(sentences))

    def _spans_of(self, found: Found, sentences: int) -> list[list[WordSpan]]:
        labels = map(self.labels.__getitem__, found.labels.tolist())
        probabilities = self.scaling.probabilities(found.shares).tolist()
        spans = list(map(WordSpan, labels, found.firsts.tolist(), found.ends.tolist(), probabilities))
        bounds = np.searchsorted(found.sentences, np.arange(sentences + 1)).tolist()
        return [spans[first:end] for first, end in pairwise(bounds)]


def _in_jobs(sentences: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    first = words = 0
    for end, sentence in enumerate(sentences, 1):
        words += len(sentence) + 1
        if words >= _WORDS_PER_JOB or end == len(sentences):
            yield sentences[first:end]
            first, words = end, 0
