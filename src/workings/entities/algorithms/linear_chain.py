"""A linear-chain conditional random field (Lafferty, McCallum and Pereira, 2001) over the legal BIOES paths.

    score(tags)     = Σ over the words t of score(t, tags[t]) + transition(tags[t − 1], tags[t])
    P(tags | words) = exp(score(tags)) / Σ over all legal paths of exp(score(path))

score(t, tag) is the sum of the weights of a word's features for each part of the tag. A feature is a template and what
it sees, and has a row of weights. Row 0, all zeros, is for the features that training did not keep.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import Features, feature_hash, sum_rows
from workings.algorithms.rows import fetch_row
from workings.algorithms.structured_perceptron import REACH, Items, reference
from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.stored import Stored
from workings.entities.algorithms.adagrad import NO_ROW, Lessons, learn
from workings.entities.algorithms.best_spans import Found, Search, add_best_spans
from workings.entities.algorithms.bioes import MOST_LABELS, OUTSIDE, Bioes
from workings.entities.algorithms.path_sums import LARGEST_TRANSITION, Chain, Sums, in_lanes
from workings.structures.pairmap import map_of, number_pairs, prefetch_pair, value_of

G = {"fewest": 2, "prune": 0.01}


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
    attributes: Sequence[str]
    templates: Sequence[str]
    feature_templates: Array
    feature_hashes: Array
    weights: Array
    transitions: Array

    @classmethod
    def train(
        cls,
        scheme: Bioes,
        attributes: Sequence[str],
        templates: Sequence[str],
        items: Items,
        gold: Array,
        *,
        masks: Array,
        epochs: int,
        random: np.random.Generator,
        advance: Callable[[float], None],
    ) -> "LinearChain":
        features, bases = _features(templates, attributes), items.rows() * len(attributes)
        rows = np.empty((len(templates), len(gold)), np.int32)
        hashes, kept_hashes, size = np.empty(len(gold), np.int64), [], 1
        for f in range(len(templates)):
            _hash_template(features, f, items.attributes.ravel(), bases, hashes)
            numbers, firsts = number_pairs(np.zeros_like(hashes), hashes, len(hashes))
            is_kept = np.bincount(numbers) >= G["fewest"]
            is_kept[numbers[gold != OUTSIDE]] = True
            rows[f] = np.where(is_kept, size - 1 + np.cumsum(is_kept), NO_ROW)[numbers]
            kept_hashes.append(hashes[firsts[is_kept]])
            size += len(kept_hashes[-1])
        lessons = Lessons(np.ascontiguousarray(rows.T), gold, offsets_of(items.lengths))
        learner = learn(scheme, lessons, masks, epochs, random, advance)
        weights = learner.weights[1:, : len(scheme.part_names)]
        matters = np.abs(weights).max(axis=1) >= G["prune"]
        feature_templates = np.repeat(np.arange(len(templates), dtype=np.uint8), list(map(len, kept_hashes)))
        feature_hashes = np.concatenate(kept_hashes).astype(np.uint32)
        return cls(
            scheme,
            attributes,
            templates,
            feature_templates[matters],
            feature_hashes[matters],
            weights[matters].astype(np.float16),
            learner.transitions,
        )

    def decode(self, items: Items, eagerness: float = 0.0) -> tuple[Found, Work]:
        """The spans of the best paths. `eagerness` is taken off each word's score for O."""
        longest = int(items.lengths.max(initial=0))
        cells = np.empty((longest, len(self.templates)), np.int64)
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
        facts = {
            "labels": list(self.scheme.labels),
            "attributes": list(self.attributes),
            "templates": list(self.templates),
        }
        names = ("feature_templates", "feature_hashes", "weights", "transitions")
        return Stored(facts, {name: getattr(self, name) for name in names})

    @classmethod
    def unpack(cls, stored: Stored, attributes: Sequence[str]) -> "LinearChain":
        """One that takes items with these attributes."""
        labels, templates = stored.fact("labels", list[str]), stored.fact("templates", list[str])
        stored.require(0 < len(set(labels)) == len(labels) <= MOST_LABELS, "labels")
        stored.require(stored.fact("attributes", list[str]) == list(attributes), "attributes")
        _features(templates, attributes)  # refuses a template that looks at what is not there
        scheme = Bioes(labels)
        tags, parts = scheme.parts.shape
        feature_templates = stored.indices("feature_templates", np.uint8, [None], below=len(templates))
        return cls(
            scheme,
            attributes,
            templates,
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
        return _Scorer(_features(self.templates, self.attributes), rows, weights.ravel(), self.chain)


def _features(templates: Sequence[str], attributes: Sequence[str]) -> Features:
    def place(name: str) -> int:
        attribute, offset = reference(name)
        if attribute not in attributes or abs(offset) > REACH:
            raise ValueError(f"a template cannot look at {name}")
        return offset * len(attributes) + attributes.index(attribute)

    return Features.of(templates, place)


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
