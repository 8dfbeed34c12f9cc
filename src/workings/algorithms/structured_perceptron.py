"""The structured perceptron for sequences (Collins, 2002).

    score(tags) = Σ over the items t of emission(t, tags[t]) + transition(tags[t − 1], tags[t])

Viterbi finds the tags with the highest score. Where they are wrong, each weight that the gold tags use goes up by 1,
and each that the predicted tags use goes down by 1. The model is the mean of the weights over all steps.

An emission is the sum of the weights of an item's features for each part of the tag, so that `NOUN Case=Acc` learns
from every noun and from every accusative. Only the few best tags of each item go into the lattice.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import (
    MOST_CLASSES,
    Features,
    Weights,
    find_cells,
    sum_rows,
    update_weight,
    update_weights,
)
from workings.algorithms.rows import aligned_matrix
from workings.algorithms.viterbi import Lattice, Trellis, bigram_viterbi
from workings.core.arrays import Array, Ragged
from workings.core.jobs import ObjectPool
from workings.core.kernel import kernel
from workings.core.stored import Stored

REACH = 3
UNKNOWN = -1
_WIDTH = 4  # of the lattice
_SEQUENCES_PER_CALL = 500
_FETCHED_AHEAD = 2  # an item's weights are on their way into the cache while those of the two before are added
_LONGEST_IN_KEPT_ROOM = 200
_DROPOUT = 0.15


class Items(NamedTuple):
    """A row of attributes for each item of some sequences. REACH rows of zeros lie before and after each sequence."""

    attributes: Array
    firsts: Array
    lengths: Array

    @classmethod
    def of(cls, attributes: Array, lengths: Sequence[int]) -> "Items":
        *firsts, rows = accumulate((length + REACH for length in lengths), initial=REACH)
        blank = np.zeros((rows, attributes.shape[1]), np.uint32)
        items = cls(blank, np.array(firsts, np.int64), np.array(lengths, np.int64))
        items.attributes[items.selection()] = attributes
        return items

    @property
    def longest(self) -> int:
        return max(self.lengths.tolist(), default=0)

    def rows(self) -> Array:
        blanks = np.arange(REACH, REACH * len(self.lengths) + 1, REACH).repeat(self.lengths)
        return np.arange(len(blanks)) + blanks

    def selection(self) -> slice | Array:
        """The `rows`, as an index that costs little for one sequence."""
        return slice(REACH, REACH + self.lengths.item()) if len(self.lengths) == 1 else self.rows()

    def spread(self, values: Array) -> Array:
        """A value for each item, at its row."""
        spread = np.zeros(len(self.attributes), np.int32)
        spread[self.rows()] = values
        return spread

    def with_dropout(self, columns: list[int], share: float, random: np.random.Generator) -> "Items":
        """With those attributes of some items hidden, as they are for a word that training never saw."""
        attributes = self.attributes.copy()
        attributes[
            np.ix_((random.random(len(attributes)) < share) & attributes.any(axis=1), np.array(columns, int))
        ] = 1
        return self._replace(attributes=attributes)


class _PartTrie(NamedTuple):
    """Tags that start with the same parts share their sum. Node n + 1 adds parts[n] to the node parents[n]."""

    parents: Array
    parts: Array
    nodes_of_tags: Array

    @classmethod
    def of(cls, parts: Ragged) -> "_PartTrie":
        """The nodes are numbered level by level, so that no sum has to wait for the one before."""
        tags, nodes = parts.to_lists(), dict[tuple[int, int], int]()
        reached = [0] * len(tags)
        for depth in range(max(map(len, tags))):
            for tag, own in enumerate(tags):
                if depth < len(own):
                    reached[tag] = nodes.setdefault((reached[tag], own[depth]), len(nodes) + 1)
        parents, last_parts = np.array(list(nodes), np.uint32).reshape(-1, 2).T.copy()
        return cls(parents, last_parts, np.array(reached, np.uint32))


class _Scorer(NamedTuple):
    features: Features
    weights: Weights
    parts: Ragged
    trie: _PartTrie
    transition_weights: Weights
    transitions: Array  # the same values, by tag and next tag
    siblings: Array  # for each tag, the range of those with the same first part
    margin: float


class Decoded(NamedTuple):
    """The work on the last sequence. Item t has row t of `cells`, and row t + 1 of the lattice, trellis and `tags`."""

    lattice: Lattice
    trellis: Trellis
    tags: Array
    cells: Array
    part_scores: Array
    node_scores: Array

    @classmethod
    def empty(cls, scorer: _Scorer, longest: int, width: int = _WIDTH) -> "Decoded":
        rows = longest + 2
        shape = rows, min(width, scorer.parts.size)
        lattice = Lattice(np.zeros(shape, np.int32), np.zeros(rows, np.int32), np.zeros(shape))
        return cls(
            lattice=lattice,
            trellis=Trellis.empty(lattice, order=2),
            tags=np.zeros(rows, np.int32),
            cells=np.zeros((rows, len(scorer.features.picks)), np.int32),
            part_scores=aligned_matrix(1, int(scorer.parts.values.max()) + 1)[0],
            node_scores=np.zeros(len(scorer.trie.parts) + 1),
        )


@dataclass(frozen=True)
class StructuredPerceptron:
    """In a template, `shape[-1]` is that attribute of the item before. Tags with the same first part lie together."""

    attributes: Sequence[str]
    templates: Sequence[str]
    parts: Ragged
    weights: Weights
    transition_weights: Weights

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
        dropped: Sequence[str] = (),
        seed: int,
        advance: Callable[[float], None],
    ) -> "StructuredPerceptron":
        """An item whose tag is UNKNOWN teaches nothing. The `dropped` attributes are hidden now and then."""
        cells = int(len(gold) ** 0.6 * len(templates) * 110 * (len(parts.values) / parts.size) ** 0.7)
        model = cls(attributes, templates, parts, Weights.table(cells), Weights.zeros((parts.size + 1) ** 2))
        random = np.random.default_rng(seed)
        gold_by_row = items.spread(gold)
        decoded = Decoded.empty(model._scorer, items.longest)
        sequences = len(items.firsts)
        for _ in range(epochs):
            shown = items.with_dropout([attributes.index(name) for name in dropped], _DROPOUT, random)
            for order in np.array_split(random.permutation(sequences), sequences // _SEQUENCES_PER_CALL + 1):
                _learn(model._scorer, shown, shown.attributes.ravel(), order, gold_by_row, decoded)
                advance(len(order) / sequences / epochs)
        return replace(model, weights=model.weights.averaged(), transition_weights=model.transition_weights.averaged())

    def decode(self, items: Items) -> tuple[Array, Decoded]:
        """A tag for each item, and the work on the last sequence."""
        decoded = Decoded.empty(self._scorer, items.longest)
        return self._tags(items, decoded), decoded

    def tags(self, items: Items) -> Array:
        """The same without the work, so that its room can serve again."""
        if items.longest > _LONGEST_IN_KEPT_ROOM:
            return self.decode(items)[0]
        with self._kept_room as decoded:
            return self._tags(items, decoded)

    def lattices(self, items: Items, width: int) -> Iterator[Lattice]:
        """For each sequence, the `width` best tags of each item."""
        tags = np.full(len(items.attributes), UNKNOWN, np.int32)
        decoded = Decoded.empty(self._scorer, items.longest, width)
        for number, length in enumerate(items.lengths.tolist()):
            alone = Items(items.attributes, items.firsts[number : number + 1], items.lengths[number : number + 1])
            _tag(self._scorer, alone, items.attributes.ravel(), decoded, tags)
            yield Lattice(*(part[: length + 2].copy() for part in decoded.lattice))

    @property
    def transitions(self) -> Array:
        """By tag and next tag. The last stands for both ends."""
        return self.transition_weights.values.reshape(self.parts.size + 1, -1)

    @property
    def margin(self) -> int:
        """By how much training asks a gold tag to win: as much as one update adds to its score."""
        return len(self.templates)

    def pack(self) -> Stored:
        stored = Stored({"traits": list(self.attributes), "templates": list(self.templates)}, self.parts._asdict())
        return stored.add("weights", self.weights.pack()).add("moves", self.transition_weights.pack())

    @classmethod
    def unpack(cls, stored: Stored, attributes: Sequence[str], tags: int) -> "StructuredPerceptron":
        """One that takes items with these attributes, and chooses among so many tags."""
        values = stored.indices("values", np.int32, [None], below=MOST_CLASSES)
        parts = Ragged(values.copy(), stored.offsets("offsets", end=len(values)).copy())
        stored.require(parts.size == tags, "offsets", f"is not for {tags} tags")
        stored.require(stored.fact("traits", list[str]) == list(attributes), "traits")
        weights = Weights.unpack(stored.part("weights"))
        transition_weights = Weights.unpack(stored.part("moves"), (tags + 1) ** 2)
        model = cls(attributes, stored.fact("templates", list[str]), parts, weights, transition_weights)
        _ = model._scorer  # refuses a template that looks at what is not there
        return model

    @cached_property
    def _part_count(self) -> int:
        return int(self.parts.values.max()) + 1

    @cached_property
    def _scorer(self) -> _Scorer:
        firsts = np.append(self.parts.values[self.parts.offsets[:-1]], self._part_count)
        return _Scorer(
            features=Features.of(self.templates, partial(place_among, self.attributes)),
            weights=self.weights,
            parts=self.parts,
            trie=_PartTrie.of(self.parts),
            transition_weights=self.transition_weights,
            transitions=self.transitions,
            siblings=np.stack([np.searchsorted(firsts, firsts, side) for side in ("left", "right")], axis=1),
            margin=float(self.margin),
        )

    def _tags(self, items: Items, decoded: Decoded) -> Array:
        tags = np.full(len(items.attributes), UNKNOWN, np.int32)
        _tag(self._scorer, items, items.attributes.ravel(), decoded, tags)
        return tags[items.selection()]

    @cached_property
    def _kept_room(self) -> ObjectPool[Decoded]:
        return ObjectPool(partial(Decoded.empty, self._scorer, _LONGEST_IN_KEPT_ROOM))


def reference(name: str) -> tuple[str, int]:
    """The attribute and the offset that a template names: ("shape", -1) for `shape[-1]`."""
    attribute, _, offset = name.removesuffix("]").partition("[")
    return attribute, int(offset or 0)


def place_among(attributes: Sequence[str], name: str) -> int:
    """Where the value that a template names lies among the flat attributes, counted from an item's first."""
    attribute, offset = reference(name)
    if attribute not in attributes or abs(offset) > REACH:
        raise ValueError(f"a template cannot look at {name}")
    return offset * len(attributes) + attributes.index(attribute)


@kernel
def _tag(scorer: _Scorer, items: Items, values: Array, decoded: Decoded, tags: Array) -> None:
    """Replace each item's UNKNOWN in `tags` by the best tag. `values` are the items' attributes, flat."""
    for sequence in range(len(items.firsts)):
        first = items.firsts[sequence]
        own = tags[first : first + items.lengths[sequence]]
        _decode(scorer, items, values, first, own, decoded)
        for t in range(len(own)):
            own[t] = decoded.tags[t + 1]


@kernel
def _learn(scorer: _Scorer, items: Items, values: Array, order: Array, gold: Array, decoded: Decoded) -> None:
    """A step of the perceptron for each sequence of `order`."""
    for sequence in order:
        first = items.firsts[sequence]
        own = gold[first : first + items.lengths[sequence]]
        _decode(scorer, items, values, first, own, decoded)
        _update(scorer, own, decoded)
        scorer.weights.clock[0] += 1
        scorer.transition_weights.clock[0] += 1


@kernel
def _decode(scorer: _Scorer, items: Items, values: Array, first: int, gold: Array, decoded: Decoded) -> None:
    """Find the best tags of the sequence from row `first`. A gold tag, where one is known, must win by the margin."""
    lattice, trellis, tags, cells, part_scores, node_scores = decoded
    table = scorer.weights.values
    length = len(gold)
    for ahead in range(length + _FETCHED_AHEAD):
        if ahead < length:
            base = (first + ahead) * items.attributes.shape[1]
            find_cells(scorer.features, values, base, 0, table, len(part_scores), cells[ahead])
        t = ahead - _FETCHED_AHEAD
        if t >= 0:
            sum_rows(table, cells[t], part_scores)
            _add_up_parts(scorer.trie, part_scores, node_scores)
            _keep_best_tags(scorer, node_scores, gold[t], lattice.tags[t + 1], lattice.emissions[t + 1])
            lattice.widths[t + 1] = lattice.tags.shape[1]
    for row in (0, length + 1):
        lattice.tags[row, 0] = len(scorer.transitions) - 1
        lattice.widths[row] = 1
        lattice.emissions[row, 0] = 0
    bigram_viterbi(lattice, length + 2, scorer.transitions, trellis)
    for row in range(length + 2):
        tags[row] = lattice.tags[row, trellis.path[row]]


@kernel
def _add_up_parts(trie: _PartTrie, part_scores: Array, node_scores: Array) -> None:
    """Give each node the sum of the parts that lead to it."""
    for n in range(len(trie.parts)):
        node_scores[n + 1] = node_scores[trie.parents[n]] + part_scores[trie.parts[n]]


@kernel
def _keep_best_tags(scorer: _Scorer, node_scores: Array, gold: int, tags: Array, emissions: Array) -> None:
    """Fill a row of the lattice with the tags whose parts score highest, the best first."""
    nodes = scorer.trie.nodes_of_tags
    last = len(emissions) - 1
    for place in range(len(emissions)):
        emissions[place] = -np.inf
    for tag in range(len(nodes)):
        score = node_scores[nodes[tag]] - (scorer.margin if tag == gold else 0.0)
        if score > emissions[last]:
            place = last
            while place and emissions[place - 1] < score:
                tags[place] = tags[place - 1]
                emissions[place] = emissions[place - 1]
                place -= 1
            tags[place] = tag
            emissions[place] = score


@kernel
def _update(scorer: _Scorer, gold: Array, decoded: Decoded) -> None:
    """Move the weights towards the gold tags and away from the predicted ones, wherever they differ."""
    right_before = decoded.tags[0]
    for t in range(len(gold) + 1):  # the last turn is for the transition to the end
        predicted_before = decoded.tags[t]
        predicted = decoded.tags[t + 1]
        right = gold[t] if t < len(gold) and gold[t] != UNKNOWN else predicted
        if right != predicted:
            _update_emission(scorer, decoded.cells[t], right, 1.0)
            _update_emission(scorer, decoded.cells[t], predicted, -1.0)
        if right != predicted or right_before != predicted_before:
            _update_transition(scorer, right_before, right, 1.0)
            _update_transition(scorer, predicted_before, predicted, -1.0)
        right_before = right


@kernel
def _update_emission(scorer: _Scorer, cells: Array, tag: int, change: float) -> None:
    """Change the weights of an item's features for each part of a tag."""
    for at in range(scorer.parts.offsets[tag], scorer.parts.offsets[tag + 1]):
        update_weights(scorer.weights, cells, scorer.parts.values[at], change)


@kernel
def _update_transition(scorer: _Scorer, before: int, tag: int, change: float) -> None:
    """Change the weight of a pair of tags, and then those of all pairs with the same first parts."""
    size = len(scorer.transitions)
    update_weight(scorer.transition_weights, before * size + tag, change)
    for a in range(scorer.siblings[before, 0], scorer.siblings[before, 1]):
        for b in range(scorer.siblings[tag, 0], scorer.siblings[tag, 1]):
            update_weight(scorer.transition_weights, a * size + b, change)
