"""A linear-chain conditional random field (Lafferty, McCallum and Pereira, 2001) over the legal BIOES paths.

    score(tags)     = Σ over the words t of score(t, tags[t]) + transition(tags[t − 1], tags[t])
    P(tags | words) = exp(score(tags)) / Σ over all legal paths of exp(score(path))

score(t, tag) is the sum of the weights of a word's features for each part of the tag. A feature is a template and what
it sees, and has a row of weights. Row 0, all zeros, is for the features that training did not keep.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import Features, feature_hash, sum_rows
from workings.algorithms.rows import fetch_row
from workings.algorithms.structured_perceptron import Items, place_among
from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.stored import Stored
from workings.entities.algorithms.adagrad import NO_ROW, Lessons, Schedule, learn
from workings.entities.algorithms.best_spans import Found, Search, add_best_spans
from workings.entities.algorithms.bioes import MOST_LABELS, OUTSIDE, Bioes
from workings.entities.algorithms.path_sums import LARGEST_TRANSITION, Chain, Sums, in_lanes
from workings.structures.pairmap import map_of, number_pairs, prefetch_pair, value_of

_LEAST_WEIGHT = 0.015  # that a feature needs to stay in the model
_WORDS_PER_OCCURRENCE = 500_000  # that a feature needs to be trained


class View(NamedTuple):
    """The attributes that items have, and the templates that look at them."""

    attributes: Sequence[str]
    templates: Sequence[str]

    def features(self) -> Features:
        return Features.of(self.templates, partial(place_among, self.attributes))


class _Numbered(NamedTuple):
    """The rows of the weights by word and template; and from row 1 on, the template and the hash that each is for."""

    rows: Array
    templates: Array
    hashes: Array


class Work(NamedTuple):
    """What decoding leaves of the last sentence."""

    cells: Array  # where each feature's row starts among the flat weights, by word and template
    sums: Sums
    search: Search


class _Scorer(NamedTuple):
    features: Features
    rows: Array  # a map from a template and a hash
    weights: Array  # flat
    chain: Chain


@dataclass(frozen=True)
class LinearChain:
    """Row r + 1 of the weights is for the template feature_templates[r] when it sees what has feature_hashes[r]."""

    scheme: Bioes
    view: View
    feature_templates: Array
    feature_hashes: Array
    weights: Array
    transitions: Array

    @classmethod
    def train(
        cls, scheme: Bioes, view: View, items: Items, gold: Array, schedule: Schedule, advance: Callable[[float], None]
    ) -> "LinearChain":
        """`gold` has a tag for each item."""
        numbered = _number_features(view, items)
        learner = learn(scheme, Lessons(numbered.rows, gold, offsets_of(items.lengths)), schedule, advance)
        weights = learner.weights[NO_ROW + 1 :, : len(scheme.part_names)]
        kept = np.flatnonzero(np.abs(weights).max(axis=1) >= _LEAST_WEIGHT)
        halved = weights[kept].astype(np.float16)
        return cls(scheme, view, numbered.templates[kept], numbered.hashes[kept], halved, learner.transitions)

    def decode(self, items: Items, eagerness: float = 0.0) -> tuple[Found, Work]:
        """The spans of the best paths. `eagerness` is taken off each word's score for O."""
        longest = int(items.lengths.max(initial=0))
        cells = np.empty((longest, len(self.view.templates)), np.int64)
        work = Work(cells, Sums.empty(self.chain, longest), Search.empty(self._legal_transitions, longest))
        found = Found.empty(int(items.lengths.sum()))
        size = _decode(self._scorer, items, items.attributes.ravel(), float(eagerness), work, found)
        return found.head(size), work

    def weights_in(self, work: Work) -> Array:
        """Those that the last sentence used, by word, template and part."""
        return self._scorer.weights[work.cells[:, :, None] + np.arange(len(self.scheme.part_names))].astype(float)

    @cached_property
    def chain(self) -> Chain:
        return Chain.of(self.scheme, self.transitions)

    def pack(self) -> Stored:
        facts = {"labels": list(self.scheme.labels)} | {name: list(part) for name, part in self.view._asdict().items()}
        names = ("feature_templates", "feature_hashes", "weights", "transitions")
        return Stored(facts, {name: getattr(self, name) for name in names})

    @classmethod
    def unpack(cls, stored: Stored, attributes: Sequence[str]) -> "LinearChain":
        """One that takes items with these attributes."""
        labels, templates = stored.fact("labels", list[str]), stored.fact("templates", list[str])
        stored.require(0 < len(set(labels)) == len(labels) <= MOST_LABELS, "labels")
        stored.require(stored.fact("attributes", list[str]) == list(attributes), "attributes")
        view = View(attributes, templates)
        view.features()  # refuses a template that looks at what is not there
        scheme = Bioes(labels)
        tags, parts = scheme.parts.shape
        feature_templates = stored.indices("feature_templates", np.uint8, [None], below=len(templates))
        return cls(
            scheme,
            view,
            feature_templates,
            stored.array("feature_hashes", np.uint32, feature_templates.shape),
            stored.finite("weights", np.float16, [len(feature_templates), parts]),
            stored.numbers("transitions", np.float32, [tags, tags], -LARGEST_TRANSITION, LARGEST_TRANSITION),
        )

    @cached_property
    def _legal_transitions(self) -> Array:
        return np.where(self.scheme.legal, self.transitions.astype(float), -np.inf)

    @cached_property
    def _scorer(self) -> _Scorer:
        weights = in_lanes(np.pad(self.weights, [(1, 0), (0, 0)]))
        starts = np.arange(1, len(weights)) * weights.shape[1]
        rows = map_of(self.feature_templates, self.feature_hashes, starts)
        return _Scorer(self.view.features(), rows, weights.ravel(), self.chain)


def _number_features(view: View, items: Items) -> _Numbered:
    """A large text has too many to keep the rarest. Which stay must not depend on the tags, or that would tell them."""
    features, bases = view.features(), items.rows() * len(view.attributes)
    fewest = 1 + len(bases) // _WORDS_PER_OCCURRENCE
    rows = np.empty((len(view.templates), len(bases)), np.int32)
    hashes, kept_hashes, size = np.empty(len(bases), np.int64), [], 0
    for f in range(len(view.templates)):
        _hash_template(features, f, items.attributes.ravel(), bases, hashes)
        numbers, firsts = number_pairs(np.zeros_like(hashes), hashes, len(hashes))
        is_kept = np.bincount(numbers) >= fewest
        rows[f] = np.where(is_kept, size + np.cumsum(is_kept), NO_ROW)[numbers]
        kept_hashes.append(hashes[firsts[is_kept]].astype(np.uint32))
        size += len(kept_hashes[-1])
    templates = np.repeat(np.arange(len(rows), dtype=np.uint8), list(map(len, kept_hashes)))
    return _Numbered(np.ascontiguousarray(rows.T), templates, np.concatenate(kept_hashes))


@kernel
def _hash_template(features: Features, f: int, values: Array, bases: Array, hashes: Array) -> None:
    """What one template sees from each of the bases."""
    for w in range(len(bases)):
        hashes[w] = feature_hash(features, f, values, bases[w], 0)


@kernel
def _decode(scorer: _Scorer, items: Items, values: Array, eagerness: float, work: Work, found: Found) -> int:
    """Fill `found`, and give its size. `values` are the items' attributes, flat."""
    cells = work.cells
    size = 0
    for sentence in range(len(items.firsts)):
        words = items.lengths[sentence]
        for t in range(words):
            base = (items.firsts[sentence] + t) * items.attributes.shape[1]
            for f in range(cells.shape[1]):
                cells[t, f] = feature_hash(scorer.features, f, values, base, 0)
                prefetch_pair(scorer.rows, f, cells[t, f])
        for t in range(words):
            for f in range(cells.shape[1]):
                cells[t, f] = value_of(scorer.rows, f, cells[t, f], NO_ROW)
                fetch_row(scorer.weights, cells[t, f], work.sums.part_scores.shape[1])
        for t in range(words):
            sum_rows(scorer.weights, cells[t], work.sums.part_scores[t + 1])
            work.sums.part_scores[t + 1, OUTSIDE] -= eagerness
        size = add_best_spans(scorer.chain, sentence, words, work.sums, work.search, found, size)
    return size
