"""The features of a parser's state, after Zhang and Nivre (2011), and the scores that they give its moves.

`s0` is the top of the stack and `b0` the front of the buffer. `s0l` is the leftmost dependent of s0, `s0ll` the next,
and `s0+` the word after s0. A word has its attributes, and also `label`, `lefts`, `rights` and the sets `leftset`,
`rightset`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import Features, Weights, find_cells, sum_rows, templates_of, update_weights
from workings.algorithms.rows import aligned_matrix
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.parser.algorithms import transition_systems as systems
from workings.parser.algorithms.transition_systems import (
    BELOW,
    CHILD,
    FRONT,
    ITEM,
    LEFT,
    NEXT_CHILD,
    RIGHT,
    RIGHT_ARC,
    SHIFT,
    TOP,
    is_legal,
)
from workings.parser.attributes import ATTRIBUTES

MOVE_TEMPLATES = templates_of("""
    bias, s0.word, s0.tag, s0.word s0.tag, s0.morph, s0.lemma s0.pos, s1.word, s1.tag, s1.word s1.tag, s1.morph, b0.word
    b0.tag, b0.word b0.tag, b0.morph, b1.word, b1.tag, b2.word, s2.word, s2.tag, h.word d.word, h.lemma d.lemma
    h.word h.tag d.tag, h.tag d.word d.tag, h.tag d.tag, h.pos d.pos, h.morph d.morph, h.lemma d.case, h.case d.lemma
    h.pos d.morph, h.morph d.pos, s0.tag b0.tag, s0.word b0.word, s0.word b0.tag, s0.tag b0.word, s1.tag s0.tag
    s1.lemma s0.lemma, s1.word s0.pos, s1.pos s0.word, s1.morph s0.morph, s0.morph b0.morph, s1.lemma s0.case
    s1.tag s0.tag b0.tag, s1.pos s0.pos b0.pos, s1.pos s0.word b0.pos, s1.pos s0.pos b0.word, s1.word s0.pos b0.pos
    s0.tag b0.tag b1.tag, s0.word b0.pos b1.pos, s0.pos b0.word b1.pos, b0.tag b1.tag b2.tag
    s0.pos b0.pos b1.pos b2.pos, s2.tag s1.tag s0.tag, s2.pos s1.pos s0.pos b0.pos, s1.pos s0.pos b0.pos b1.pos
    s2.pos s1.pos s0.word, s2.word s0.pos, s1.tag s0.tag s0l.tag, s1.tag s0.tag s0r.tag, s1.tag s1l.tag s0.tag
    s1.tag s1r.tag s0.tag, s0.tag s0r.tag b0.tag, s1.pos s0.pos s0l.word, s1.lemma s0.pos s0l.word
    s1.lemma s0.lemma s0l.word, s1.pos s0.lemma s0l.word, s1.pos s0.pos s0ll.word, s1.pos s1l.word s0.pos s0l.word
    s1.pos s1r.label s0.pos s0l.label, s1.pos s1l.label s0.pos s0l.label, s0.pos s0l.word b0.pos, s0l.word, s0l.tag
    s0l.label, s0r.word, s0r.label, s1l.word, s1l.label, s1r.word, s1r.label, s0ll.word, s0ll.label, s1rr.label
    s0.pos s0l.label s0ll.label, s0.pos s0r.label s0rr.label, s1.pos s1l.label s1ll.label, s1.pos s1r.label s1rr.label
    s0.tag s0.leftset, s0.tag s0.rightset, s1.tag s1.leftset, s1.tag s1.rightset, s0.lemma s0.rightset
    s1.lemma s1.rightset, s0.pos s0.leftset s1.pos, s0.pos s0.leftset b0.pos, s1.pos s1.leftset s0.pos
    s1.pos s1.rightset s0.pos, s0.pos s0.rightset b0.pos, s0.word s0.lefts, s0.tag s0.lefts, s0.word s0.rights
    s1.word s1.rights, s1.tag s1.rights, s1.tag s1.lefts, gap s0.tag, gap s1.tag, gap s0.word, gap s1.word
    gap s1.pos s0.pos, reach s0.pos b0.pos, reach s0.word, s1.pos s1+.pos s0-.pos s0.pos, s1-.pos s1.pos s0.pos
    s1.pos s0.pos s0+.pos, s0.pos b0-.word b0.pos, s1.pos s1+.word s0.pos, s0.pos b0.pos b0l.word
    s0.lemma b0.pos b0l.word, s0.tag b0.tag b0l.tag, b0.tag b0.leftset, s0.pos b0.pos b0.leftset
    b0l.label b0ll.label b0.pos, b0l.word, b0.word b0.lefts, s0.pos s0l.label b0.pos b0l.label
    s0.pos s0.leftset b0.pos b0.leftset, h.cluster d.cluster, h.region d.region, h.pos d.cluster, h.cluster d.pos
    s1.region s0.region s0l.word, b0.cluster, s0.cluster
""")
LABEL_TEMPLATES = templates_of("""
    d.word, d.tag, d.morph, h.lemma, h.morph, h.tag d.tag, h.pos d.word, h.lemma d.case, h.lemma d.lemma, h.pos d.morph
    dl.word d.pos, dl.word h.lemma, dl.word h.pos d.pos, d.leftset d.pos h.pos, d.rightset d.pos h.pos, dll.word
    dl.word d.lemma, h.leftset h.tag d.pos, h.rightset h.pos d.pos, hl.label hl.word, d-.word d.pos, d+.word d.pos
    b0.tag h.pos d.pos, span h.pos d.pos, d.cluster, h.region d.region
""")

_OWNERS, _SIDES = ("s0", "s1", "b0"), ("l", "ll", "r", "rr")
_OTHERS = ("s2", "b1", "b2", "s0-", "s0+", "s1-", "s1+", "b0-")
_PLACES = (*_OWNERS, *_OTHERS, *(owner + side for owner in _OWNERS for side in _SIDES))
_FIRST_CHILD, _WIDTH = _PLACES.index("s0l"), len(ATTRIBUTES)
_ITEMS = len(_PLACES) * _WIDTH  # the values are the places' attributes, then the owners' items, then two distances
_GAP, _REACH = _ITEMS + 3 * ITEM, _ITEMS + 3 * ITEM + 1
_FIELDS = {
    "lefts": LEFT + systems.COUNT,
    "rights": RIGHT + systems.COUNT,
    "leftset": LEFT + systems.LABELS,
    "rightset": RIGHT + systems.LABELS,
}


def for_system(templates: Sequence[str], move: int, is_hybrid: bool) -> list[str]:
    """`h` and `d` become the head and dependent of that move's arc. In arc-standard, b0 has no dependents."""
    if move == RIGHT_ARC:
        head, dependent, span = "s1", "s0", "gap"
    elif is_hybrid:
        head, dependent, span = "b0", "s0", "reach"
    else:
        head, dependent, span = "s0", "s1", "gap"
    named = (
        re.sub(r"\bd(?=[lr+-]*\.)", dependent, re.sub(r"\bh(?=[lr+-]*\.)", head, t)).replace("span", span)
        for t in templates
    )
    return list(dict.fromkeys(t for t in named if is_hybrid or not re.search(r"b0l|b0\.left", t)))


def place(name: str) -> int:
    word, _, attribute = name.partition(".")
    if attribute in ATTRIBUTES:
        return _PLACES.index(word) * _WIDTH + ATTRIBUTES.index(attribute)
    if not attribute:
        return _GAP if word == "gap" else _REACH
    side = (LEFT if word[2:3] == "l" else RIGHT) + (systems.NEXT_LABEL if word[3:] else systems.LABEL)
    return _ITEMS + _OWNERS.index(word[:2]) * ITEM + _FIELDS.get(attribute, side)


class Scorer(NamedTuple):
    """`features` has those for the move, the left arc's label, and the right arc's."""

    features: tuple[Features, Features, Features]
    weights: Weights
    labels: int
    is_hybrid: bool


class View(NamedTuple):
    """A state as the features see it. `cells` has a row for each set of features, `label_scores` one for each move."""

    places: Array
    values: Array
    cells: Array
    label_scores: Array
    scores: Array
    labels: Array

    @classmethod
    def empty(cls, scorer: Scorer) -> "View":
        return cls(
            places=np.zeros(len(_PLACES), np.int64),
            values=np.zeros(_REACH + 1, np.uint32),
            cells=np.zeros((3, max(len(features.picks) for features in scorer.features)), np.int32),
            label_scores=aligned_matrix(3, scorer.labels),
            scores=np.zeros(3),
            labels=np.zeros(3, np.int64),
        )


@kernel
def _bucket(distance: int) -> int:
    return distance if distance < 5 else 5 + (distance > 6) + (distance > 10)


@kernel
def look(scorer: Scorer, items: Items, sentence: int, states: Array, at: int, view: View) -> None:
    """Finds the cells of a state's features."""
    places, values, cells = view.places, view.values, view.cells
    state, second = states[at], states[states[at, BELOW]]
    top, under, front = state[TOP], second[TOP], state[FRONT]
    places[0], places[1], places[2], places[3] = top, under, front, states[second[BELOW], TOP]
    places[4], places[5], places[10] = front + 1, front + 2, front - 1
    places[6], places[7], places[8], places[9] = top - 1, top + (top > 0), under - 1, under + (under > 0)
    for owner in range(3):
        item = (second if owner == 1 else state)[FRONT if owner == 2 else TOP :]
        for side in range(4):
            child = (LEFT if side < 2 else RIGHT) + (NEXT_CHILD if side % 2 else CHILD)
            places[_FIRST_CHILD + 4 * owner + side] = item[child]
        for field in range(ITEM):
            values[_ITEMS + owner * ITEM + field] = item[field]
    for number in range(len(places)):
        attributes = items.attributes[unsigned(items.firsts[sentence] + places[number] - 1)]
        for attribute in range(_WIDTH):
            values[number * _WIDTH + attribute] = attributes[attribute]
    values[_GAP], values[_REACH] = _bucket(top - under) * (under > 0), _bucket(front - top) * (top > 0)
    for kind in range(3):
        if kind == SHIFT or is_legal(state, kind, items.lengths[sentence], scorer.is_hybrid):
            classes = scorer.labels if kind else 3
            find_cells(scorer.features[kind], values, 0, kind, scorer.weights.values, classes, cells[kind])


@kernel
def score_moves(scorer: Scorer, state: Array, words: int, view: View) -> None:
    """Each move's own score, or −∞ if it is not legal; and each arc's best label, whose score adds to that."""
    table, shift, left, right = scorer.weights.values, 0.0, 0.0, 0.0
    for f in range(len(scorer.features[0].picks)):
        cell = unsigned(view.cells[0, f])
        shift, left, right = shift + table[cell], left + table[cell + unsigned(1)], right + table[cell + unsigned(2)]
    view.scores[0], view.scores[1], view.scores[2] = shift, left, right
    for move in range(3):
        view.labels[move], scores = 0, view.label_scores[move]
        if not is_legal(state, move, words, scorer.is_hybrid):
            view.scores[move] = -np.inf
        elif move != SHIFT:
            sum_rows(table, view.cells[move, : len(scorer.features[move].picks)], scores)
            best, most = 0, scores[0]
            for label in range(1, scorer.labels):
                best, most = (label, scores[label]) if scores[label] > most else (best, most)
            view.labels[move] = best


@kernel
def reward_move(scorer: Scorer, view: View, move: int, label: int, change: float) -> None:
    update_weights(scorer.weights, view.cells[0, : len(scorer.features[0].picks)], move, change)
    update_weights(
        scorer.weights, view.cells[move, : len(scorer.features[move].picks) * (move != SHIFT)], label, change
    )
