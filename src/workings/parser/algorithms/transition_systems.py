"""The transition systems arc-standard and arc-hybrid, and their oracles.

A run starts with an empty stack, and ends with an empty buffer and one word on the stack, which is the root's child. A
state is a row of a table. It holds only the top of its stack and the front of its buffer, and points to the state that
has the rest of the stack, so the states of a beam share all else.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel

SYSTEMS = ("arc-standard", "arc-hybrid")
MOVES = ("SH", "LA", "RA")
SHIFT, LEFT_ARC, RIGHT_ARC = range(3)

# An item is a word, and for each side: its outermost two dependents, their labels, their number, and all their labels.
CHILD, NEXT_CHILD, LABEL, NEXT_LABEL, COUNT, LABELS = range(6)
WORD, LEFT, RIGHT, ITEM = 0, 1, 7, 13
TOP, FRONT = 0, ITEM
BELOW, DEPTH, PREVIOUS, MOVE, HEAD, DEPENDENT, ARC_LABEL, IS_GOLD, FIELDS = range(2 * ITEM, 2 * ITEM + 9)


class Gold(NamedTuple):
    """By word, from a place 0 that is not used: its head, its number of dependents, and its label or −1."""

    heads: Array
    dependents: Array
    labels: Array


def empty_states(count: int) -> Array:
    """State 0 is the start."""
    states = np.zeros((count, FIELDS), np.int32)
    states[0, FRONT + WORD] = states[0, IS_GOLD] = 1
    return states


@kernel
def is_legal(state: Array, move: int, words: int, is_hybrid: bool) -> bool:
    has_buffer = state[FRONT + WORD] <= words
    if move == SHIFT:
        return has_buffer
    return has_buffer and state[DEPTH] > 0 if move == LEFT_ARC and is_hybrid else state[DEPTH] > 1


@kernel
def arc_of(states: Array, at: int, move: int, is_hybrid: bool) -> tuple[int, int]:
    """Its head and dependent."""
    top, second = states[at, TOP + WORD], states[states[at, BELOW], TOP + WORD]
    if move == RIGHT_ARC:
        return second, top
    return (states[at, FRONT + WORD], top) if is_hybrid else (top, second)


@kernel
def advance(states: Array, at: int, move: int, label: int, is_hybrid: bool, to: int) -> None:
    old, second, new = states[at], states[states[at, BELOW]], states[to]
    keeps_top = move == LEFT_ARC and not is_hybrid
    for field in range(ITEM):
        new[TOP + field] = old[FRONT + field] if move == SHIFT else (old if keeps_top else second)[TOP + field]
        new[FRONT + field] = old[FRONT + field] * (move != SHIFT)
    new[PREVIOUS], new[MOVE], new[ARC_LABEL], new[HEAD], new[DEPENDENT] = at, move, label, 0, 0
    if move == SHIFT:
        new[FRONT + WORD], new[BELOW], new[DEPTH] = old[FRONT + WORD] + 1, at, old[DEPTH] + 1
        return
    new[HEAD], new[DEPENDENT] = arc_of(states, at, move, is_hybrid)
    new[BELOW], new[DEPTH] = second[BELOW], old[DEPTH] - 1
    side = new[TOP + RIGHT if move == RIGHT_ARC else (FRONT if is_hybrid else TOP) + LEFT :]
    side[NEXT_CHILD], side[NEXT_LABEL], side[CHILD], side[LABEL] = side[CHILD], side[LABEL], new[DEPENDENT], label + 1
    side[COUNT] += 1
    side[LABELS] |= 1 << label % 31


@kernel
def static_oracle(states: Array, at: int, words: int, is_hybrid: bool, gold: Gold) -> int:
    """Attach as soon as the arc is right and the dependent has all of its own dependents."""
    for move in range(LEFT_ARC, RIGHT_ARC + 1):
        if is_legal(states[at], move, words, is_hybrid):
            head, word = arc_of(states, at, move, is_hybrid)
            item = states[at if word == states[at, TOP + WORD] else states[at, BELOW]]
            if gold.heads[word] == head and item[LEFT + COUNT] + item[RIGHT + COUNT] == gold.dependents[word]:
                return move
    return SHIFT


@kernel
def hybrid_cost(states: Array, at: int, move: int, words: int, heads: Array) -> int:
    """The right arcs that a move of arc-hybrid puts out of reach (Goldberg and Nivre, 2013)."""
    top, front, lost = states[at, TOP + WORD], states[at, FRONT + WORD], 0
    if move == SHIFT:
        lost += top > 0 and heads[front] == 0
        while states[at, DEPTH]:
            word, at = states[at, TOP + WORD], states[at, BELOW] + 0
            lost += (heads[word] == front) + (heads[front] == word != top)
        return lost
    for word in range(front, words + 1):
        lost += heads[word] == top
    if move == RIGHT_ARC:
        return lost + (heads[top] >= front)
    return lost + (heads[top] > front or heads[top] == states[states[at, BELOW], TOP + WORD])
