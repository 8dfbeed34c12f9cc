"""Transition sequences by hand: running one, finding those of a tree, and counting them.

With `root`, the word 0 is on the stack from the start and is never a dependent, so it can get several children.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.steps import Table
from workings.explain.values import Value
from workings.parser.algorithms.transition_systems import (
    BELOW,
    DEPENDENT,
    DEPTH,
    FRONT,
    HEAD,
    LEFT_ARC,
    SHIFT,
    SYSTEMS,
    TOP,
    TRANSITION,
    TRANSITIONS,
    Arc,
    Gold,
    apply_transition,
    arc_of,
    empty_states,
    is_legal,
    static_oracle,
)
from workings.parser.trees import MOST_LISTED, Heads, is_projective

_SHOWN_OF_STACK = 4


class Run:
    """A sequence of transitions, and the arcs that it has built."""

    def __init__(self, words: int, system: str, root: bool) -> None:
        require_choice("transition system", system, SYSTEMS)
        require_range(1, 1000, words=words)
        # Inside, an artificial root is word 1.
        self.size = words + root
        self.is_hybrid = system == "arc-hybrid"
        self.root = root
        self.states = empty_states(2 * self.size)
        self.at = 0
        if root:
            self._take(SHIFT)

    @property
    def _is_done(self) -> bool:
        return self.at == 2 * self.size - 1

    @property
    def moves(self) -> list[str]:
        """The transitions, such as SH, LA and RA."""
        return [TRANSITIONS[transition] for transition in self.states[1 + self.root : self.at + 1, TRANSITION]]

    @property
    def heads(self) -> list[int]:
        """Each word's head. Words count from 1, and 0 is the root."""
        arcs = {word: head - self.root for head, word in self.states[: self.at + 1, [HEAD, DEPENDENT]].tolist()}
        return [arcs.get(word, 0) for word in range(1 + self.root, self.size + 1)]

    def _legal(self) -> list[int]:
        state = self.states[self.at]
        allowed = [t for t in range(len(TRANSITIONS)) if is_legal.plain(state, t, self.size, self.is_hybrid)]
        return [t for t in allowed if not (self.root and t != SHIFT and self._arc(t).dependent == 1)]

    def _arc(self, transition: int) -> Arc:
        return arc_of.plain(self.states, self.at, transition, self.is_hybrid)

    def _take(self, transition: int) -> None:
        apply_transition.plain(self.states, self.at, transition, 0, self.is_hybrid, self.at + 1)
        self.at += 1

    def _gold(self, heads: Heads) -> Gold:
        shifted = np.array([0, *[0] * self.root, *(head + self.root for head in heads)])
        return Gold(shifted, np.bincount(shifted[1:], minlength=len(shifted)), shifted * 0)

    def table(self, words: Sequence[str]) -> Table:
        """Give the stack, the buffer and the new arc at each transition, as a step of a Working.

        Parameters
        ----------
        words
            The sentence.
        """
        names = [*["ROOT"] * self.root, *words]
        rows = [
            [*describe(self.states, at, names), transition, describe_arc(self.states[at + 1], names)]
            for at, transition in enumerate(self.moves, self.root)
        ]
        rows.append([*describe(self.states, self.at, names), "", ""])
        return Table("", ["stack", "buffer", "transition", "new arc"], rows, order="rows")


def run(sequence: str | Sequence[str], words: int, system: str = "arc-standard", *, root: bool = False) -> Run:
    """A whole sequence, such as `SH SH LA`."""
    found = Run(words, system, root)
    names = sequence.upper().replace(",", " ").split() if isinstance(sequence, str) else sequence
    for number, transition in enumerate(names, 1):
        require_choice("transition", transition, TRANSITIONS)
        if TRANSITIONS.index(transition) not in found._legal():
            raise UsageError(
                f"transition {number}, {transition}, is not allowed there", "Check the stack and the buffer."
            )
        found._take(TRANSITIONS.index(transition))
    if not found._is_done:
        raise UsageError("the transitions stop too early", "End with an empty buffer and one item on the stack.")
    return found


def oracle(heads: Heads, system: str = "arc-standard", *, root: bool = False) -> Run:
    """Give the transitions by which the static oracle builds a projective tree.

    Parameters
    ----------
    heads
        Each word's head. Words count from 1, and 0 is the root.
    system
        `arc-standard` or `arc-hybrid`.
    root
        Start with an artificial root on the stack. Without one, the tree must have one top word.

    Examples
    --------
    >>> wk.oracle([2, 0]).moves
    ['SH', 'SH', 'LA']
    """
    if not is_projective(heads) or not (root or list(heads).count(0) == 1):
        cure = "Give one that is projective and, without a root on the stack, has one top word."
        raise UsageError("no sequence builds this tree", cure)
    found = Run(len(heads), system, root)
    gold = found._gold(heads)
    while not found._is_done:
        found._take(static_oracle.plain(found.states, found.at, found.size, found.is_hybrid, gold))
    return found


def count_sequences(words: int, system: str = "arc-standard", *, root: bool = False) -> int:
    """Count the complete sequences of transitions for a sentence.

    Parameters
    ----------
    words
        Its length, up to 200.
    system, root
        As for `oracle`.

    Examples
    --------
    >>> wk.count_sequences(3)
    8
    """
    require_range(1, 200, words=words)
    start = Run(words, system, root)
    # What is allowed depends only on the sizes of the stack and the buffer.
    ways = Counter({(int(root), 1 + root): 1})
    state = start.states[0]
    for _ in range(2 * start.size - 1 - root):
        earlier = ways
        ways = Counter()
        for (depth, front), count in earlier.items():
            state[DEPTH] = depth
            state[FRONT] = front
            for transition in range(len(TRANSITIONS)):
                takes_bottom = transition == LEFT_ARC and depth == 2 - start.is_hybrid
                if is_legal.plain(state, transition, start.size, start.is_hybrid) and not (root and takes_bottom):
                    ways[(depth + 1, front + 1) if transition == SHIFT else (depth - 1, front)] += count
    return ways.total()


def list_sequences(
    words: int | Heads, system: str = "arc-standard", *, root: bool = False
) -> list[tuple[str, list[int]]]:
    """List complete sequences of transitions, each with the heads that it builds.

    Parameters
    ----------
    words
        A sentence's length, for all its sequences, up to 100,000; or the heads of up to 24 words, for all that build
        that tree.
    system, root
        As for `oracle`.

    Examples
    --------
    >>> wk.list_sequences(2)
    [('SH SH LA', [2, 0]), ('SH SH RA', [0, 1])]
    """
    found = Run(words if isinstance(words, int) else len(words), system, root)
    if count_sequences(words, system, root=root) > MOST_LISTED if isinstance(words, int) else len(words) > 24:
        raise UsageError("there are too many sequences to list", "Use fewer words, or count them.")
    gold = None if isinstance(words, int) else found._gold(words)

    def is_right(transition: int) -> bool:
        if gold is None or transition == SHIFT:
            return True
        head, word = found._arc(transition)
        return bool(gold.heads[word] == head and found.heads.count(word - root) == gold.dependents[word])

    def extend() -> Iterator[tuple[str, list[int]]]:
        if found._is_done:
            yield " ".join(found.moves), found.heads
        for transition in list(filter(is_right, found._legal())):
            found._take(transition)
            yield from extend()
            found.at -= 1

    return list(extend()) if isinstance(words, int) or is_projective(words) else []


def describe(states: Array, at: int, words: Sequence[str]) -> list[Value]:
    """The near ends of the stack and the buffer."""
    stack: list[str] = []
    buffer = list(words[states[at, FRONT] - 1 :])
    while states[at, DEPTH]:
        stack.insert(0, words[states[at, TOP] - 1])
        at = states[at, BELOW]
    if len(stack) > _SHOWN_OF_STACK:
        stack = ["…", *stack[-_SHOWN_OF_STACK:]]
    if len(buffer) > _SHOWN_OF_STACK:
        buffer = [*buffer[:_SHOWN_OF_STACK], "…"]
    return [" ".join(stack), " ".join(buffer)]


def describe_arc(state: Array, words: Sequence[str]) -> str:
    return f"{words[state[HEAD] - 1]} → {words[state[DEPENDENT] - 1]}" if state[DEPENDENT] else ""
