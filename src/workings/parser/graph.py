"""A parser that scores each possible arc alone (McDonald et al., 2005), finds the best tree, and then labels it.

In a template, `h` is the head, `d` the dependent, and `h+` the word after the head. Each counts twice: with the arc's
direction, and with its length too. `between` stands for each kind of word that the arc passes over.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.features import Features, Weights, find_cells, templates_of, update_weights
from workings.algorithms.structured_perceptron import Decoded, Items, StructuredPerceptron
from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.core.stored import Stored
from workings.parser.algorithms.transition_systems import Gold
from workings.parser.attributes import ATTRIBUTES, usable
from workings.parser.decoding import Search, decode

LONGEST_SENTENCE = 2000
LONGEST_TOLD_APART = 5  # of the lengths of arcs, by the features for labels
_TEMPLATES = templates_of("""
    h.word, h.tag, h.word h.tag, d.word, d.tag, h.word d.word, h.lemma d.lemma, h.word d.tag, h.tag d.word, h.tag d.tag
    h.pos d.pos, h.morph d.morph, h.lemma d.case, h.morph d.pos, h.pos d.morph, h.pos d-.word d.pos, h.pos d.pos d+.word
    h.pos h+.word d.pos, h-.word h.pos d.pos, h.lemma d-.word, h.pos h+.pos d.pos, h-.pos h.pos d.pos
    h.pos d-.pos d.pos, h.pos d.pos d+.pos, h.pos h+.pos d-.pos d.pos, h-.pos h.pos d-.pos d.pos
    h.pos h+.pos d.pos d+.pos, h-.pos h.pos d.pos d+.pos, h.tag d-.tag d.tag, h-.tag h.tag d.tag, h.tag d.tag d+.tag
    h.cluster d.cluster, h.region d.region, h.pos d.cluster, h.cluster d.pos, h.pos between.tag d.pos
    h.tag between.pos d.tag, h.pos between.word d.pos, h.pos between.pos d.word
""")
_PLACES = ("h-", "h", "h+", "d-", "d", "d+", "between")
_HEAD, _DEPENDENT, _BETWEEN = map(_PLACES.index, ("h", "d", "between"))
_WIDTH = len(ATTRIBUTES)
_TAG = ATTRIBUTES.index("tag")
_FARTHEST_SEEN = 12  # of the words under an arc, from each end
_RELATIVES = ("head", "grandparent", "first", "second", "last", "head's_first")
_LABEL_ATTRIBUTES = [
    *ATTRIBUTES,
    *(f"{relative}.{attribute}" for relative in _RELATIVES for attribute in ATTRIBUTES),
    "side",
    "length",
]
_LABEL_TEMPLATES = templates_of("""
    side word, side tag, side morph, side head.lemma, side head.morph, side head.tag tag, side head.pos word
    length head.pos pos, side head.lemma case, side head.lemma lemma, side head.pos morph, first.word pos
    first.word head.lemma, first.word lemma, side first.word head.pos pos, second.word pos, first.tag second.tag pos
    last.tag pos, last.word, word[-1] pos, word[1] pos, side pos[-1] pos pos[1], side grandparent.pos head.pos pos
    head's_first.word pos side, side first.tag head.tag tag, cluster side
""")


class _Scorer(NamedTuple):
    features: Features
    between: Features
    weights: Weights
    values: Array
    cells: Array


@dataclass(frozen=True)
class GraphParser:
    settings: dict[str, Any]
    templates: Sequence[str]
    labels: int
    weights: Weights
    labeller: StructuredPerceptron | None = None

    @classmethod
    def untrained(cls, settings: dict[str, Any], labels: int, words: int, has_clusters: bool) -> "GraphParser":
        return cls(settings, usable(_TEMPLATES, has_clusters), labels, Weights.table(int(60_000 * words**0.5)))

    def learn(self, items: Items, gold: Gold, order: Array, epoch: int) -> None:
        scorer = self._scorer()
        for sentence in order.tolist():
            scores = self._scores(scorer, items, sentence)
            right = gold.heads[items.firsts[sentence] :][: items.lengths[sentence]]
            scores[right, np.arange(1, len(scores))] -= self.margin
            _update(scorer, items, sentence, right, np.array(self._decode(scores), np.int32))

    def finished(self, items: Items, gold: Gold) -> "GraphParser":
        rows = items.rows()
        parts = Ragged.of_lists([[label] for label in range(self.labels)])
        seen = _with_relatives(items, gold.heads[rows])
        truths = np.where(gold.heads, gold.labels, -1)[rows]
        labeller = StructuredPerceptron.train(
            _LABEL_ATTRIBUTES,
            _LABEL_TEMPLATES,
            parts,
            seen,
            truths,
            epochs=5,
            dropped=("word", "lemma"),
            seed=self.settings["seed"],
            advance=lambda part: None,
        )
        return replace(self, weights=self.weights.averaged(), labeller=labeller)

    def require_length(self, words: int) -> None:
        if words > LONGEST_SENTENCE:
            cause = f"a sentence has over {LONGEST_SENTENCE:,} words, the limit of this algorithm"
            raise UsageError(cause, "Train with --algorithm arc-standard.")

    def parse(self, items: Items) -> tuple[Array, Array]:
        scorer = self._scorer()
        trees = (self._decode(self._scores(scorer, items, sentence)) for sentence in range(len(items.firsts)))
        heads = np.array([head for tree in trees for head in tree], np.int32)
        return heads, self.label(items, heads)[0]

    def label(self, items: Items, heads: Array) -> tuple[Array, Decoded]:
        """Each arc's label, and the work on the last sentence."""
        assert self.labeller
        return self.labeller.decode(_with_relatives(items, heads))

    def search(self, items: Items) -> Search:
        """For the first sentence."""
        scores = self._scores(self._scorer(), items, 0)
        return Search.of(scores, self.settings["algorithm"], self.settings["single_root"])

    @property
    def margin(self) -> int:
        """By how much training asks each right arc to win."""
        return 3 * len(self.templates)

    @property
    def arc_features(self) -> list[str]:
        own, between = self._own_and_between
        return [*own, *(f"{template} length" for template in own), *between]

    def arc_weights(self, items: Items, head: int, word: int) -> Array:
        """Of the `arc_features` of an arc in the first sentence. Those for the words between are added up."""
        scorer, (own, between) = self._scorer(), self._own_and_between
        count = _arc_cells(scorer, items, 0, head, word, scorer.cells[0])
        weights = self.weights.values[scorer.cells[0, :count]].astype(float)
        passed = weights[2 * len(own) :]
        return np.append(weights[: 2 * len(own)], [passed[n :: len(between)].sum() for n in range(len(between))])

    def pack(self) -> Stored:
        assert self.labeller
        stored = Stored({"templates": self.templates})
        return stored.add("weights", self.weights.pack()).add("labeller", self.labeller.pack())

    @classmethod
    def unpack(cls, stored: Stored, settings: Stored, labels: int) -> "GraphParser":
        settings.choice("single_root", (True, False))
        weights = Weights.unpack(stored.part("weights"))
        labeller = StructuredPerceptron.unpack(stored.part("labeller"), _LABEL_ATTRIBUTES, labels)
        parser = cls(settings.facts, stored.fact("templates", list[str]), labels, weights, labeller)
        _ = parser._features  # refuses a template that it cannot compile
        return parser

    def _decode(self, scores: Array) -> list[int]:
        return decode(scores, self.settings["algorithm"], self.settings["single_root"])[0]

    def _scores(self, scorer: _Scorer, items: Items, sentence: int) -> Array:
        self.require_length(items.lengths[sentence])
        scores = np.zeros((items.lengths[sentence] + 1,) * 2)
        _score_arcs(scorer, items, sentence, scores)
        return scores

    def _scorer(self) -> _Scorer:
        cells = np.zeros((2, len(self.templates) * (2 + 2 * _FARTHEST_SEEN)), np.int32)
        return _Scorer(*self._features, self.weights, np.zeros(len(_PLACES) * _WIDTH, np.uint32), cells)

    @cached_property
    def _features(self) -> tuple[Features, Features]:
        def place(name: str) -> int:
            return _PLACES.index(name.partition(".")[0]) * _WIDTH + ATTRIBUTES.index(name.partition(".")[2])

        own, between = self._own_and_between
        return Features.of(own, place), Features.of(between, place)

    @cached_property
    def _own_and_between(self) -> tuple[list[str], list[str]]:
        own = [template for template in self.templates if "between" not in template]
        return own, [template for template in self.templates if "between" in template]


def relatives_of(items: Items, heads: Array) -> dict[str, Array]:
    """By row, the row of each of its _RELATIVES, or 0. `first`, `second` and `last` are among its dependents."""
    rows = items.rows()
    head, first, second, last = np.zeros((4, len(items.attributes)), np.int64)
    head[rows] = np.where(heads, np.repeat(items.firsts, items.lengths) + heads - 1, 0)
    children = rows[heads > 0][np.argsort(head[rows[heads > 0]], kind="stable")]
    parents, starts, counts = np.unique(head[children], return_index=True, return_counts=True)
    first[parents] = children[starts]
    last[parents] = children[starts + counts - 1]
    second[parents[counts > 1]] = children[starts[counts > 1] + 1]
    return dict(zip(_RELATIVES, (head, head[head], first, second, last, first[head]), strict=True))


def _with_relatives(items: Items, heads: Array) -> Items:
    """Each word with the attributes of its relatives, and the side and the length of its arc."""
    relatives = relatives_of(items, heads)
    head = relatives["head"]
    offsets = np.where(head, head - np.arange(len(head)), 0).clip(-LONGEST_TOLD_APART, LONGEST_TOLD_APART)
    seen = [items.attributes[places] for places in relatives.values()]
    attributes = np.column_stack([items.attributes, *seen, np.sign(offsets), offsets])
    return items._replace(attributes=attributes.astype(np.uint32))


@kernel
def _arc_cells(scorer: _Scorer, items: Items, sentence: int, head: int, word: int, cells: Array) -> int:
    """Find the cells of an arc's features, and give their number."""
    table = scorer.weights.values
    before = items.firsts[sentence] - 1  # a blank row, which stands for the root and its neighbours
    for offset in range(-1, 2):
        _read_word(items, before + head + offset if head else before, _HEAD + offset, scorer.values)
        _read_word(items, before + word + offset, _DEPENDENT + offset, scorer.values)
    direction = 2 if head == 0 else int(head > word)
    count = 0
    for salt in (direction, direction + 3 * _bucket(abs(head - word))):
        find_cells(scorer.features, scorer.values, 0, salt, table, 1, cells[count:])
        count += len(scorer.features.picks)
    if head:
        left = before + min(head, word)
        right = before + max(head, word)
        count += _cells_between(scorer, items, left, right, direction, cells[count:])
    return count


@kernel
def _cells_between(scorer: _Scorer, items: Items, left: int, right: int, direction: int, cells: Array) -> int:
    """Find the cells for the first word with each tag between two rows, and give their number."""
    count = 0
    for step in range(min(right - left - 1, 2 * _FARTHEST_SEEN)):
        row = _inwards(left, right, step)
        is_new = True
        for earlier in range(step):
            is_new &= items.attributes[_inwards(left, right, earlier), _TAG] != items.attributes[row, _TAG]
        if is_new:
            _read_word(items, row, _BETWEEN, scorer.values)
            find_cells(scorer.between, scorer.values, 0, direction, scorer.weights.values, 1, cells[count:])
            count += len(scorer.between.picks)
    return count


@kernel
def _inwards(left: int, right: int, step: int) -> int:
    """The rows between two others, taken from each end in turn."""
    return right - 1 - step // 2 if step % 2 else left + 1 + step // 2


@kernel
def _read_word(items: Items, row: int, place: int, values: Array) -> None:
    """Copy a word's attributes to one of the _PLACES."""
    for attribute in range(_WIDTH):
        values[place * _WIDTH + attribute] = items.attributes[unsigned(row), attribute]


@kernel
def _bucket(length: int) -> int:
    """1 to 4 stand for themselves. Then come 5 to 6, 7 to 10, 11 to 20, and all that is longer."""
    return min(length, 5) + (length > 6) + (length > 10) + (length > 20)


@kernel
def _score_arcs(scorer: _Scorer, items: Items, sentence: int, scores: Array) -> None:
    """Fill scores[head, word]. An arc's weights are added up while the next one's are on their way into the cache."""
    size = len(scores)
    waiting = 0
    for arc in range(size * size + 1):
        head, word = divmod(arc, size)
        is_possible = head < size and word != 0 and word != head
        count = _arc_cells(scorer, items, sentence, head, word, scorer.cells[arc % 2]) if is_possible else 0
        total = 0.0
        for cell in scorer.cells[1 - arc % 2, :waiting]:
            total += scorer.weights.values[unsigned(cell)]
        if waiting:
            scores[(arc - 1) // size, (arc - 1) % size] = total
        waiting = count


@kernel
def _update(scorer: _Scorer, items: Items, sentence: int, gold: Array, predicted: Array) -> None:
    """Move the weights towards each gold arc that was missed, and away from the arc predicted in its place."""
    for place in range(len(gold)):
        if gold[place] != predicted[place]:
            for head, change in ((gold[place], 1.0), (predicted[place], -1.0)):
                count = _arc_cells(scorer, items, sentence, signed(head), place + 1, scorer.cells[0])
                update_weights(scorer.weights, scorer.cells[0, :count], 0, change)
    scorer.weights.clock[0] += 1
