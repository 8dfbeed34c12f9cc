"""The features of a parser's state, after Zhang and Nivre (2011).

`s0` is the top of the stack and `b0` the front of the buffer. `s0l` is the leftmost dependent of s0, `s0ll` the next,
and `s0+` the word after s0. A word has its attributes, and also `label`, `lefts`, `rights` and the sets `leftset`,
`rightset`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import Features, Weights, find_cells, templates_of, update_weights
from workings.algorithms.rows import aligned_matrix
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.parser import shared_sums
from workings.parser.algorithms.transition_systems import (
    BELOW,
    CHILD,
    COUNT,
    FRONT,
    ITEM,
    LABEL,
    LABELS,
    LEFT,
    NEXT_CHILD,
    NEXT_LABEL,
    RIGHT,
    RIGHT_ARC,
    SHIFT,
    SIDE,
    TOP,
    TRANSITIONS,
    WORD,
    is_legal,
)
from workings.parser.attributes import ATTRIBUTES
from workings.parser.network.terms import NetworkScores
from workings.parser.shared_sums import Groups, Sums

TRANSITION_TEMPLATES = templates_of("""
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

_OWNERS = ("s0", "s1", "b0")
_OTHERS = ("s2", "b1", "b2", "s0-", "s0+", "s1-", "s1+", "b0-")
_CHILDREN = ("l", "ll", "r", "rr")
_PLACES = (*_OWNERS, *_OTHERS, *(owner + child for owner in _OWNERS for child in _CHILDREN))
_S0, _S1, _B0, _S2, _B1, _B2, _BEFORE_S0, _AFTER_S0, _BEFORE_S1, _AFTER_S1, _BEFORE_B0, _FIRST_CHILD = range(12)
_CHILD_FIELDS = (LEFT + CHILD, LEFT + NEXT_CHILD, RIGHT + CHILD, RIGHT + NEXT_CHILD)

# The values that templates draw on: the attributes of each place, then the items of the owners, then two distances.
_WIDTH = len(ATTRIBUTES)
_ITEMS = len(_PLACES) * _WIDTH
_GAP = _ITEMS + len(_OWNERS) * ITEM  # from s1 to s0
_REACH = _GAP + 1  # from s0 to b0
_FIELDS = {
    "lefts": LEFT + COUNT,
    "rights": RIGHT + COUNT,
    "leftset": LEFT + LABELS,
    "rightset": RIGHT + LABELS,
}


def for_system(templates: Sequence[str], transition: int, is_hybrid: bool) -> list[str]:
    """`h` and `d` become the head and dependent of its arc. In arc-standard, b0 has no dependents."""
    if transition == RIGHT_ARC:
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
    """Where a name of a template, such as `s0.tag`, stands among the values."""
    word, _, attribute = name.partition(".")
    if attribute in ATTRIBUTES:
        return _PLACES.index(word) * _WIDTH + ATTRIBUTES.index(attribute)
    if not attribute:
        return _GAP if word == "gap" else _REACH
    side = (LEFT if word[2:3] == "l" else RIGHT) + (NEXT_LABEL if word[3:] else LABEL)
    return _ITEMS + _OWNERS.index(word[:2]) * ITEM + _FIELDS.get(attribute, side)


def grouped(features: Sequence[Features]) -> Groups:
    """By the parts of a state that their values depend on."""
    words = {"s0": shared_sums.S0, "s1": shared_sums.S1, "s2": shared_sums.S2}
    sides = {
        "s0l": shared_sums.S0_LEFT,
        "s0r": shared_sums.S0_RIGHT,
        "s1l": shared_sums.S1_LEFT,
        "s1r": shared_sums.S1_RIGHT,
        "b0l": shared_sums.B0_LEFT,
    }

    def bit(word: str) -> int:
        """The words of the buffer follow from b0, which has no dependents on its right."""
        return 1 << sides.get(word[:3], words.get(word[:2], shared_sums.B0))

    of_places = [bit(word) for word in _PLACES for _ in ATTRIBUTES]
    of_items = [bit(owner + side) for owner in _OWNERS for side in ["", *"l" * SIDE, *"r" * SIDE]]
    return Groups.of(features, [*of_places, *of_items, bit("s1") | bit("s0"), bit("s0") | bit("b0")])


class Scorer(NamedTuple):
    """`features` go by transition: those of an arc choose its label, and those at SHIFT choose the transition.

    `groups` has the same features, in the order in which they are added up.
    """

    features: tuple[Features, Features, Features]
    groups: Groups
    weights: Weights
    labels: int
    is_hybrid: bool
    margin: float
    network: NetworkScores | None


class ScoredState(NamedTuple):
    """The work on one state. `words` go by place, and all from `cells` on by transition, as `Scorer.features` do.

    `head_terms` and `label_terms` are the network's parts of `scores` and `label_scores`. `sums` are kept from state
    to state, and must be forgotten when the sentence or a weight changes.
    """

    words: Array
    values: Array
    cells: Array
    scores: Array
    label_scores: Array
    best_labels: Array
    head_terms: Array
    label_terms: Array
    sums: Sums

    @classmethod
    def empty(cls, scorer: Scorer, width: int = 1) -> "ScoredState":
        """For a beam of that width."""
        return cls(
            words=np.zeros(len(_PLACES), np.int64),
            values=np.zeros(_REACH + 1, np.uint32),
            cells=np.zeros((len(TRANSITIONS), max(len(features.picks) for features in scorer.features)), np.int32),
            scores=np.zeros(len(TRANSITIONS)),
            label_scores=aligned_matrix(len(TRANSITIONS), scorer.labels),
            best_labels=np.zeros(len(TRANSITIONS), np.int64),
            head_terms=np.zeros(len(TRANSITIONS)),
            label_terms=aligned_matrix(len(TRANSITIONS), scorer.labels),
            sums=Sums.empty(scorer.groups, scorer.labels, _REACH + 1 + (_REACH + 1) % 2, width),
        )


@kernel
def find_features(scorer: Scorer, items: Items, sentence: int, states: Array, at: int, scored: ScoredState) -> None:
    """Find the cells of a state's features: those for the transition, and those for each legal arc's label."""
    read_values(items, sentence, states, at, scored.words, scored.values)
    table = scorer.weights.values
    for transition in range(len(TRANSITIONS)):
        if transition == SHIFT or is_legal(states[at], transition, items.lengths[sentence], scorer.is_hybrid):
            classes = len(TRANSITIONS) if transition == SHIFT else scorer.labels
            cells = scored.cells[transition]
            find_cells(scorer.features[transition], scored.values, 0, transition, table, classes, cells)


@kernel
def read_values(items: Items, sentence: int, states: Array, at: int, words: Array, values: Array) -> None:
    """Note the `words` of a state, and all the `values` that templates draw on."""
    _read_state(states, at, words, values)
    _read_attributes(items, sentence, words, values)


@kernel
def _read_state(states: Array, at: int, words: Array, values: Array) -> None:
    """Note the word at each place, or 0 for none, and the values that the state itself holds."""
    state = states[unsigned(at)]
    below = states[unsigned(state[BELOW])]
    _read_item(state[TOP:], _S0, words, values)
    _read_item(below[TOP:], _S1, words, values)
    _read_item(state[FRONT:], _B0, words, values)
    s0 = state[TOP + WORD]
    s1 = below[TOP + WORD]
    b0 = state[FRONT + WORD]
    words[_S2] = states[unsigned(below[BELOW]), TOP + WORD]
    words[_B1] = b0 + 1
    words[_B2] = b0 + 2
    words[_BEFORE_S0] = s0 - 1
    words[_AFTER_S0] = s0 + 1 if s0 else 0
    words[_BEFORE_S1] = s1 - 1
    words[_AFTER_S1] = s1 + 1 if s1 else 0
    words[_BEFORE_B0] = b0 - 1
    values[_GAP] = _bucket(s0 - s1) if s1 else 0
    values[_REACH] = _bucket(b0 - s0) if s0 else 0


@kernel
def _read_item(item: Array, owner: int, words: Array, values: Array) -> None:
    """Note the word of s0, s1 or b0, its outermost dependents, and their labels and counts."""
    words[owner] = item[WORD]
    for child in range(len(_CHILD_FIELDS)):
        words[_FIRST_CHILD + len(_CHILD_FIELDS) * owner + child] = item[_CHILD_FIELDS[child]]
    for field in range(ITEM):
        values[_ITEMS + owner * ITEM + field] = item[field]


@kernel
def _read_attributes(items: Items, sentence: int, words: Array, values: Array) -> None:
    """Copy the attributes of the word at each place. The rows around a sentence are blank."""
    before = items.firsts[sentence] - 1
    pairs = values[:_ITEMS].view(np.uint64)  # two at a time
    for number in range(_ITEMS // _WIDTH):
        attributes = items.attributes[unsigned(before + words[number])].view(np.uint64)
        for pair in range(_WIDTH // 2):
            pairs[number * _WIDTH // 2 + pair] = attributes[pair]


@kernel
def _bucket(distance: int) -> int:
    """1 to 4 stand for themselves. Then come 5 to 6, 7 to 10, and all that is further."""
    return min(distance, 5) + (distance > 6) + (distance > 10)


@kernel
def _feature_count(scorer: Scorer, transition: int) -> int:
    """How many of a transition's row of cells are in use."""
    return len(scorer.features[transition].picks)


@kernel
def update_transition(scorer: Scorer, scored: ScoredState, transition: int, label: int, change: float) -> None:
    """Change the weights of a state's features for a transition, and for the label of its arc."""
    update_weights(scorer.weights, scored.cells[SHIFT, : _feature_count(scorer, SHIFT)], transition, change)
    if transition != SHIFT:
        update_weights(scorer.weights, scored.cells[transition, : _feature_count(scorer, transition)], label, change)
