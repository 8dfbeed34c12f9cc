"""The transition systems arc-standard (Nivre, 2004) and arc-hybrid (Kuhlmann et al., 2011), and their oracles.

    SHIFT                      moves b0 onto the stack
    RIGHT_ARC                  adds s1 → s0, and removes s0
    LEFT_ARC in arc-standard   adds s0 → s1, and removes s1
    LEFT_ARC in arc-hybrid     adds b0 → s0, and removes s0

s0 is the top of the stack, s1 the word under it, and b0 the front of the buffer. A run starts with an empty stack, and
ends with an empty buffer and one word on the stack, which is the root's child.

A state is a row of a table, with the columns named below. It holds only s0 and b0, and points to the state that has the
rest of the stack, so the states of a beam share all else.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed

SYSTEMS = ("arc-standard", "arc-hybrid")
TRANSITIONS = ("SH", "LA", "RA")
SHIFT, LEFT_ARC, RIGHT_ARC = range(3)

# A side of a word: its outermost two dependents, their labels, the number of its dependents, and a bit for each label.
CHILD, NEXT_CHILD, LABEL, NEXT_LABEL, COUNT, LABELS, SIDE = range(7)
# An item: a word and its two sides.
WORD = 0
LEFT = 1
RIGHT = LEFT + SIDE
ITEM = RIGHT + SIDE
# A state: the items s0 and b0; the state whose top is s1, and the stack's depth; and how the state was reached.
TOP = 0
FRONT = ITEM
BELOW, DEPTH, PREVIOUS, TRANSITION, HEAD, DEPENDENT, ARC_LABEL, IS_GOLD, FIELDS = range(2 * ITEM, 2 * ITEM + 9)


class Arc(NamedTuple):
    head: int
    dependent: int


class Gold(NamedTuple):
    """By word, from a place 0 that is not used: its head, its number of dependents, and its label or −1."""

    heads: Array
    dependents: Array
    labels: Array


def empty_states(count: int) -> Array:
    """State 0 is the start."""
    states = np.zeros((count, FIELDS), np.int32)
    states[0, FRONT + WORD] = 1
    states[0, IS_GOLD] = True
    return states


@kernel
def gold_of_sentence(gold: Gold, first: int) -> Gold:
    """The part of a treebank's trees in which row `first` is word 1."""
    return Gold(gold.heads[first - 1 :], gold.dependents[first - 1 :], gold.labels[first - 1 :])


@kernel
def is_legal(state: Array, transition: int, words: int, is_hybrid: bool) -> bool:
    """Whether the stack and the buffer have the words that a transition needs."""
    has_buffer = state[FRONT + WORD] <= words
    if transition == SHIFT:
        return has_buffer
    if transition == LEFT_ARC and is_hybrid:
        return has_buffer and state[DEPTH] > 0
    return state[DEPTH] > 1


@kernel
def arc_of(states: Array, at: int, transition: int, is_hybrid: bool) -> Arc:
    """The arc that LEFT_ARC or RIGHT_ARC would add to state `at`."""
    s0 = states[at, TOP + WORD]
    s1 = states[states[at, BELOW], TOP + WORD]
    if transition == RIGHT_ARC:
        return Arc(s1, s0)
    if is_hybrid:
        return Arc(states[at, FRONT + WORD], s0)
    return Arc(s0, s1)


@kernel
def apply_transition(states: Array, at: int, transition: int, label: int, is_hybrid: bool, to: int) -> None:
    """Write into row `to` the state that a transition leads to from state `at`."""
    new = states[to]
    new[PREVIOUS] = at
    new[TRANSITION] = transition
    new[ARC_LABEL] = label
    if transition == SHIFT:
        _shift(states, at, new)
    else:
        _reduce(states, at, arc_of(states, at, transition, is_hybrid), label, new)


@kernel
def _shift(states: Array, at: int, new: Array) -> None:
    """Push b0. The next word, which has no dependents yet, comes to the front."""
    old = states[at]
    for field in range(ITEM):
        new[TOP + field] = old[FRONT + field]
        new[FRONT + field] = 0
    new[FRONT + WORD] = old[FRONT + WORD] + 1
    new[BELOW] = at
    new[DEPTH] = old[DEPTH] + 1
    new[HEAD] = 0
    new[DEPENDENT] = 0


@kernel
def _reduce(states: Array, at: int, arc: Arc, label: int, new: Array) -> None:
    """Add an arc, and take its dependent off the stack."""
    old = states[at]
    below = states[old[BELOW]]
    staying = below if arc.dependent == old[TOP + WORD] else old
    for field in range(ITEM):
        new[TOP + field] = staying[TOP + field]
        new[FRONT + field] = old[FRONT + field]
    new[BELOW] = below[BELOW]
    new[DEPTH] = old[DEPTH] - 1
    new[HEAD] = arc.head
    new[DEPENDENT] = arc.dependent
    item = FRONT if arc.head == old[FRONT + WORD] else TOP
    side = LEFT if arc.dependent < arc.head else RIGHT
    _add_dependent(new[item + side :], arc.dependent, label)


@kernel
def _add_dependent(side: Array, dependent: int, label: int) -> None:
    """Make a word the outermost dependent on one side of its head. Labels count from 1 here, as 0 is for none."""
    side[NEXT_CHILD] = side[CHILD]
    side[NEXT_LABEL] = side[LABEL]
    side[CHILD] = dependent
    side[LABEL] = label + 1
    side[COUNT] += 1
    side[LABELS] |= 1 << label % 31


@kernel
def static_oracle(states: Array, at: int, words: int, is_hybrid: bool, gold: Gold) -> int:
    """Attach as soon as the arc is right and the dependent has all of its own dependents. Otherwise shift."""
    state = states[at]
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        if is_legal(state, transition, words, is_hybrid):
            head, dependent = arc_of(states, at, transition, is_hybrid)
            holder = state if dependent == state[TOP + WORD] else states[state[BELOW]]
            attached = holder[TOP + LEFT + COUNT] + holder[TOP + RIGHT + COUNT]
            if gold.heads[dependent] == head and attached == gold.dependents[dependent]:
                return transition
    return SHIFT


@kernel
def hybrid_cost(states: Array, at: int, transition: int, words: int, heads: Array) -> int:
    """Arc-hybrid's dynamic oracle: the gold arcs that a transition puts out of reach (Goldberg and Nivre, 2013)."""
    if transition == SHIFT:
        return _cost_of_shift(states, at, heads)
    s0 = states[at, TOP + WORD]
    s1 = states[states[at, BELOW], TOP + WORD]
    b0 = states[at, FRONT + WORD]
    lost_dependents = 0
    for word in range(b0, words + 1):
        lost_dependents += heads[word] == s0
    if transition == RIGHT_ARC:
        return lost_dependents + (heads[s0] >= b0)
    return lost_dependents + (heads[s0] > b0 or heads[s0] == s1)


@kernel
def _cost_of_shift(states: Array, at: int, heads: Array) -> int:
    """Once pushed, b0 can take no dependent from the stack, and no head from it but s0. The root lies under it all."""
    s0 = states[at, TOP + WORD]
    b0 = states[at, FRONT + WORD]
    lost = 1 if s0 and heads[b0] == 0 else 0
    while states[at, DEPTH]:
        word = states[at, TOP + WORD]
        lost += heads[word] == b0
        lost += heads[b0] == word and word != s0
        at = signed(states[at, BELOW])
    return lost
