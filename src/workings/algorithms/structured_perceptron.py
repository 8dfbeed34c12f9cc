"""The structured perceptron for sequences (Collins, 2002).

A tag's score at an item is the sum of its parts' scores, so that `NOUN Case=Acc` learns from every noun and from every
accusative. The few best tags of each item go into a lattice, and Viterbi adds the scores of neighbouring tags.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import MOST_CLASSES, Features, Weights, find_cells, reward, reward_all, sum_rows
from workings.algorithms.rows import aligned_matrix
from workings.algorithms.viterbi import Lattice, Trellis, fill_trellis
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.stored import Stored

REACH = 3
UNKNOWN = -1
_WIDTH, _SEQUENCES_PER_CALL = 4, 500
_SHARE_FORGOTTEN = 0.15


class Items(NamedTuple):
    """A row of attributes for each item of some sequences. REACH rows of zeros lie before and after each sequence."""

    attributes: Array
    firsts: Array
    lengths: Array

    @classmethod
    def of(cls, attributes: Array, lengths: Sequence[int]) -> "Items":
        sizes = np.array(lengths, np.int64)
        firsts = offsets_of(sizes + REACH) + REACH
        items = cls(np.zeros((firsts[-1], attributes.shape[1]), np.uint32), firsts[:-1], sizes)
        items.attributes[items.rows()] = attributes
        return items

    def rows(self) -> Array:
        return np.arange(self.lengths.sum()) + np.repeat(REACH * np.arange(1, len(self.lengths) + 1), self.lengths)

    def spread(self, values: Array) -> Array:
        """A value for each item, at its row."""
        spread = np.zeros(len(self.attributes), np.int32)
        spread[self.rows()] = values
        return spread

    def forgetting(self, columns: list[int], share: float, random: np.random.Generator) -> "Items":
        """With those attributes of some items hidden, as they are for a word that training never saw."""
        attributes = self.attributes.copy()
        attributes[
            np.ix_((random.random(len(attributes)) < share) & attributes.any(axis=1), np.array(columns, int))
        ] = 1
        return self._replace(attributes=attributes)


class _Scorer(NamedTuple):
    features: Features
    weights: Weights
    parts: Ragged
    moves: Weights
    move: Array  # the same values, by tag and next tag
    kin: Array  # for each tag, the range of those with the same first part


class Decoded(NamedTuple):
    """Of the last sequence. Row t of `cells` has those of item t's features."""

    lattice: Lattice
    trellis: Trellis
    cells: Array
    scores: Array


@dataclass(frozen=True)
class StructuredPerceptron:
    """In a template, `shape[-1]` is that attribute of the item before. Tags with the same first part are neighbours."""

    attributes: Sequence[str]
    templates: Sequence[str]
    parts: Ragged
    weights: Weights
    moves: Weights

    @classmethod
    def train(
        cls,
        attributes: Sequence[str],
        templates: Sequence[str],
        parts: Ragged,
        items: Items,
        gold: Array,
        *,
        epochs: int,
        forgotten: Sequence[str] = (),
        seed: int,
        advance: Callable[[float], None],
    ) -> "StructuredPerceptron":
        """The right tag must win by a margin. An item whose tag is UNKNOWN teaches nothing."""
        cells = int(len(gold) ** 0.6 * len(templates) * 110 * (len(parts.values) / parts.size) ** 0.7)
        chain = cls(attributes, templates, parts, Weights.table(cells), Weights.zeros((parts.size + 1) ** 2))
        random, truths, scratch = np.random.default_rng(seed), items.spread(gold), chain._scratch(items)
        margin, found = float(len(templates)), np.zeros_like(truths)
        for _ in range(epochs):
            shown = items.forgetting([attributes.index(name) for name in forgotten], _SHARE_FORGOTTEN, random)
            for order in np.array_split(
                random.permutation(len(items.firsts)), len(items.firsts) // _SEQUENCES_PER_CALL + 1
            ):
                _run(chain._scorer, shown, shown.attributes.ravel(), order, truths, margin, scratch, found)
                advance(len(order) / len(items.firsts) / epochs)
        return replace(chain, weights=chain.weights.averaged(), moves=chain.moves.averaged())

    def decode(self, items: Items) -> tuple[Array, Decoded]:
        """A tag for each item."""
        found, scratch, order = (
            np.zeros(len(items.attributes), np.int32),
            self._scratch(items),
            np.arange(len(items.firsts)),
        )
        _run(self._scorer, items, items.attributes.ravel(), order, found[:0], 0.0, scratch, found)
        return found[items.rows()], scratch

    @property
    def move(self) -> Array:
        return self.moves.values.reshape(1, self.parts.size + 1, -1)

    def pack(self) -> Stored:
        stored = Stored({"traits": list(self.attributes), "templates": list(self.templates)}, self.parts._asdict())
        return stored.add("weights", self.weights.pack()).add("moves", self.moves.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "StructuredPerceptron":
        values = stored.indices("values", np.int32, [None], below=MOST_CLASSES)
        parts = Ragged(values.copy(), stored.offsets("offsets", end=len(values)).copy())
        weights = Weights.unpack(stored.part("weights"))
        moves = Weights.unpack(stored.part("moves"), (parts.size + 1) ** 2)
        chain = cls(stored.fact("traits", list[str]), stored.fact("templates", list[str]), parts, weights, moves)
        _ = chain._scorer  # refuses a template that looks at what is not there
        return chain

    @cached_property
    def _scorer(self) -> _Scorer:
        def place(name: str) -> int:
            attribute, offset = reference(name)
            if attribute not in self.attributes or abs(offset) > REACH:
                raise ValueError(f"a template cannot look at {name}")
            return offset * len(self.attributes) + self.attributes.index(attribute)

        firsts = np.append(self.parts.values[self.parts.offsets[:-1]], self.parts.values.max() + 1)
        kin = np.stack([np.searchsorted(firsts, firsts, side) for side in ("left", "right")], axis=1)
        return _Scorer(Features.of(self.templates, place), self.weights, self.parts, self.moves, self.move, kin)

    def _scratch(self, items: Items) -> Decoded:
        shape = int(items.lengths.max(initial=0)) + 2, min(_WIDTH, self.parts.size)
        lattice = Lattice(np.zeros(shape, np.int32), np.zeros(shape[0], np.int32), np.zeros(shape))
        cells, [scores] = (
            np.zeros((shape[0], len(self.templates)), np.int32),
            aligned_matrix(1, self.parts.values.max() + 1),
        )
        return Decoded(lattice, Trellis.empty(lattice, self.move), cells, scores)


def reference(name: str) -> tuple[str, int]:
    attribute, _, offset = name.removesuffix("]").partition("[")
    return attribute, int(offset or 0)


@kernel
def _offer_best(parts: Ragged, scores: Array, truth: int, margin: float, tags: Array, emit: Array) -> None:
    for place in range(len(emit)):
        emit[place] = -np.inf
    for tag in range(len(parts.offsets) - 1):
        score = -margin * (tag == truth)
        for at in range(parts.offsets[tag], parts.offsets[tag + 1]):
            score += scores[unsigned(parts.values[unsigned(at)])]
        if score > emit[len(emit) - 1]:
            place = len(emit) - 1
            while place and emit[place - 1] < score:
                tags[place], emit[place], place = tags[place - 1], emit[place - 1], place - 1
            tags[place], emit[place] = tag, score


@kernel
def _update(scorer: _Scorer, cells: Array, truths: Array, found: Array) -> None:
    """Towards the right tags and away from those found, wherever they differ."""
    (parts, offsets), end = scorer.parts, len(scorer.kin) - 1
    right_before = found_before = end
    for t in range(len(found) + 1):
        chosen = found[t] if t < len(found) else end
        right = truths[t] if t < len(found) and truths[t] != UNKNOWN else chosen
        for before, tag, change in ((right_before, right + 0, 1.0), (found_before, chosen + 0, -1.0)):
            for at in range(offsets[tag], offsets[tag + 1]) if right != chosen else range(0):
                reward_all(scorer.weights, cells[t], parts[at], change)
            if right != chosen or right_before != found_before:
                reward(scorer.moves, before * (end + 1) + tag, change)
                for a in range(scorer.kin[before, 0], scorer.kin[before, 1]):
                    for b in range(scorer.kin[tag, 0], scorer.kin[tag, 1]):
                        reward(scorer.moves, a * (end + 1) + b, change)
        right_before, found_before = right + 0, chosen + 0
    scorer.weights.clock[0] += 1
    scorer.moves.clock[0] += 1


@kernel
def _run(
    scorer: _Scorer,
    items: Items,
    values: Array,
    order: Array,
    truths: Array,
    margin: float,
    scratch: Decoded,
    found: Array,
) -> None:
    """Tags the sequences, and learns from each if there are `truths`."""
    (lattice, trellis, cells, scores), table = scratch, scorer.weights.values
    for sequence in order:
        first, length = items.firsts[sequence], items.lengths[sequence]
        for t in range(length + 2):  # an item's weights are read two turns after they were asked for
            if t < length:
                find_cells(
                    scorer.features, values, (first + t) * items.attributes.shape[1], 0, table, len(scores), cells[t]
                )
            if t >= 2:
                sum_rows(table, cells[t - 2], scores)
                truth = truths[first + t - 2] if len(truths) else UNKNOWN
                _offer_best(scorer.parts, scores, truth, margin, lattice.tags[t - 1], lattice.emit[t - 1])
                lattice.widths[t - 1] = lattice.tags.shape[1]
        for t in (0, length + 1):
            lattice.tags[t, 0], lattice.widths[t], lattice.emit[t, 0] = len(scorer.kin) - 1, 1, 0
        fill_trellis(lattice, length + 2, scorer.move, False, trellis)
        for t in range(length):
            found[first + t] = lattice.tags[t + 1, trellis.path[t + 1]]
        if len(truths):
            _update(scorer, cells, truths[first : first + length], found[first : first + length])
