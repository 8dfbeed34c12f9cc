"""The working of a CRF for one sentence: its best path, what parted each span from its runner-up, and how sure it is.

A span's runner-up is the best path without it. The two differ at a few words, and only those words' features and the
transitions around them tell the paths apart. Words count from 1, but those of a `WordSpan` from 0.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workings.algorithms.perceptron_working import values_seen
from workings.algorithms.viterbi import Lattice, viterbi
from workings.algorithms.viterbi_working import SCORES, Ngram, Terms, ViterbiWorking
from workings.core.arrays import Array
from workings.entities.algorithms.best_spans import LEAST_SHARE, Search
from workings.entities.algorithms.bioes import OUTSIDE
from workings.entities.algorithms.platt_scaling import SUREST, PlattScaling
from workings.entities.path_sums_working import PathSumsWorking
from workings.entities.spans import SpanSteps, WordSpan
from workings.explain.expression import Given, least, length, ln, most, sequence, sigmoid
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula, Key, Note, Omitted, Section, Step
from workings.explain.terms import Choice, terms_table

Path = tuple[int, ...]  # a tag for each word, and O for each end
_NEAR_MISS = 0.1  # the share of the paths that have a word in a span, from which its being left out is explained
_KEY = Key(
    {
        "B, I, E": "the first, an inner and the last word of a span",
        "S": "a span of a single word",
        "O": "outside all spans",
        "usual": "a form's most common label in training",
        "kinds": "a word's likely labels, with ? if it is rare",
        "eagerness": "a fitted amount that is taken off the score of each O",
        "share": "the probability of all paths with the span, by forward–backward",
        "P": "the share after calibration",
    }
)


@dataclass(frozen=True)
class CrfWorking:
    words: Sequence[str]
    attributes: Mapping[str, Sequence[str]]
    sums: PathSumsWorking
    search: Search
    scaling: PlattScaling

    def span_steps(self, spans: Sequence[WordSpan], shares: Array) -> SpanSteps:
        """For the spans that were found, with their shares of all paths."""
        labels = self._viterbi.choices("label", self.sums.scheme.labels_of_tags)
        sections: list[Step] = []
        unshown: list[Step] = list(labels)
        conclusion: list[dict[str, Any]] = []
        joined = 0  # the words so far that are drawn in one token with the word before
        for span, share in zip(spans, shares, strict=True):
            rival = self._best_path_without(range(span.first + 1, span.end + 1))
            *calibration, probability = self._calibration(span, share)
            steps = [*self._contest(rival), *calibration, probability]
            sections.append(Section(self._spelled([span]), steps, prominent=True, tokens=[span.first - joined]))
            joined += span.end - span.first - 1
            edges = {name: self._words_before(name, span, getattr(span, name)) for name in ("first", "end")}
            unshown += edges.values()
            conclusion.append({"label": labels[span.first], "probability": probability, **edges})
        for rival in self._near_misses():
            title = f"Not {self._spelled(self._spans_only_in(rival, self._path))}"
            sections.append(Section(title, self._contest(rival)))
        note = Note(f"At each word, the search has O and the tags with at least {LEAST_SHARE} of the probability.")
        sections.append(Section("The search", [note, self._viterbi.path_table({}, decimals=2)]))
        unshown += [*self._viterbi.cells.values(), *self._viterbi.tags, self._illegal, self.sums.unshown_scores()]
        if spans:
            unshown.append(self.sums.unshown_sums())
        return SpanSteps([*sections, _KEY, Omitted("", unshown)], conclusion)

    @cached_property
    def _viterbi(self) -> ViterbiWorking:
        def emission(t: int, choice: int) -> Formula:
            return self.sums.scores[t][self.search.lattice.tags[t, choice]]

        lattice, trellis, names = self.search.lattice, self.search.trellis, self.sums.scheme.names
        terms = Terms(self._transition, emission)
        return ViterbiWorking(self.words, names, lattice, trellis, SCORES, terms, precision=SINGLE, impossible=-np.inf)

    @cached_property
    def _illegal(self) -> Formula:
        return Formula("an illegal transition", Given(-np.inf))

    def _transition(self, ngram: Ngram) -> Formula:
        before, tag = ngram
        return self.sums.transitions.get((before, tag), self._illegal)

    @cached_property
    def _path(self) -> Path:
        return tuple(map(self._viterbi.tag, range(self.sums.end + 1)))

    def _best_path_without(self, places: Iterable[int]) -> Path:
        """The best of all paths that differ from the best one at any of these words."""
        rows, tags = len(self._path), len(self.search.transitions)
        widths = np.array([1, *[tags] * len(self.words), 1], np.int32)
        every_tag = np.tile(np.arange(tags, dtype=np.int32), (rows, 1))
        trellises = []
        for t in places:
            emissions = self.sums.sums.scores[:, :tags].astype(float)
            emissions[t, self._path[t]] = -np.inf
            trellises.append(viterbi(Lattice(every_tag, widths, emissions), self.search.transitions))
        return tuple(max(trellises, key=lambda trellis: trellis.best[-1, 0]).path.tolist())

    def _near_misses(self) -> list[Path]:
        outside = self.sums.sums.forward[:, OUTSIDE] * self.sums.sums.backward[:, OUTSIDE]
        doubted = (t for t in range(1, self.sums.end) if self._path[t] == OUTSIDE and outside[t] <= 1 - _NEAR_MISS)
        rivals = dict.fromkeys(self._best_path_without([t]) for t in doubted)
        return [rival for rival in rivals if not self._spans_only_in(self._path, rival)]

    def _spans_only_in(self, path: Path, other: Path) -> list[WordSpan]:
        others = self.sums.scheme.spans_of(other[1:-1])
        return [span for span in self.sums.scheme.spans_of(path[1:-1]) if span not in others]

    def _spelled(self, spans: Sequence[WordSpan]) -> str:
        return " ".join(f"[{' '.join(self.words[span.first : span.end])}] {span.label}" for span in spans) or "no span"

    def _contest(self, rival: Path) -> list[Step]:
        """The best path against another, over the words where they differ."""
        places = [t for t, tag in enumerate(rival) if tag != self._path[t]]
        span_of_words = range(places[0], places[-1] + 1)
        templates = self.sums.model.view.templates
        features = [f"{self.words[t - 1]}: {template}" for t in span_of_words for template in templates]
        values = [values_seen(template, self.attributes, t - 1) for t in span_of_words for template in templates]
        readings = [self._spelled(self._spans_only_in(*paths)) for paths in ((self._path, rival), (rival, self._path))]
        choices = [
            self._choice(path, span_of_words, reading)
            for path, reading in zip((self._path, rival), readings, strict=True)
        ]
        table, (own, other) = terms_table([*features, "transitions", "eagerness"], [*values, [], []], choices)
        return [Note(f"The runner-up is {readings[1]}."), table, Formula(f"lead over {readings[1]}", own - other)]

    def _choice(self, path: Path, places: range, reading: str) -> Choice:
        """A path's weights at some words, then its transitions around them, and what eagerness takes off it."""
        weights = [self.sums.weights[t - 1][:, self.sums.scheme.parts[path[t]]].sum(axis=1) for t in places]
        transitions = sum(self.search.transitions[pair] for pair in pairwise(path[places.start - 1 : places.stop + 1]))
        eagerness = -self.sums.eagerness * sum(path[t] == OUTSIDE for t in places)
        score = transitions + sum(float(self.sums.sums.scores[t, path[t]]) for t in places)
        return Choice(reading, f"score({reading})", np.concatenate([*weights, [transitions, eagerness]]), score)

    def _calibration(self, span: WordSpan, share: float) -> Iterator[Formula]:
        name = self._spelled([span])
        found = Formula(
            f"share({name})", self.sums.share(span.first + 1, self._path[span.first + 1 : span.end + 1]), share
        )
        yield found
        if not SUREST <= share <= 1 - SUREST:
            found = Formula(f"bounded share({name})", least(most(found, SUREST), 1 - SUREST))
            yield found
        log_odds = Given(self.scaling.slope) * ln(found / (1 - found)) + self.scaling.intercept
        yield Formula(f"P({name})", sigmoid(log_odds), span.probability)

    def _words_before(self, name: str, span: WordSpan, count: int) -> Formula:
        """An edge of a span counts the tags before it."""
        return Formula(f"{name}({self._spelled([span])})", length(sequence(self._viterbi.tags[:count])), count)
