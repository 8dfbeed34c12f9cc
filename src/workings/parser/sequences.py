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
from workings.parser.algorithms import transition_systems as systems
from workings.parser.algorithms.transition_systems import (
    BELOW,
    DEPENDENT,
    DEPTH,
    FRONT,
    HEAD,
    MOVES,
    SHIFT,
    SYSTEMS,
    TOP,
    Gold,
)
from workings.parser.trees import MOST_LISTED, Heads, is_projective

_SHOWN_OF_STACK = 4


class Run:
    """A sequence of transitions, and the arcs that it has built."""

    def __init__(self, words: int, system: str, root: bool) -> None:
        require_choice("transition system", system, SYSTEMS)
        require_range(1, 1000, words=words)
        # Inside, an artificial root is word 1.
        self.size, self.is_hybrid, self.root = words + root, system == "arc-hybrid", root
        self.states, self.at = systems.empty_states(2 * self.size), 0
        if root:
            self.take(SHIFT)

    @property
    def is_done(self) -> bool:
        return self.at == 2 * self.size - 1

    @property
    def moves(self) -> list[str]:
        """The transitions, such as SH, LA and RA."""
        return [MOVES[move] for move in self.states[1 + self.root : self.at + 1, systems.MOVE]]

    @property
    def heads(self) -> list[int]:
        """Each word's head. Words count from 1, and 0 is the root."""
        arcs = {word: head - self.root for head, word in self.states[: self.at + 1, [HEAD, DEPENDENT]].tolist()}
        return [arcs.get(word, 0) for word in range(1 + self.root, self.size + 1)]

    def legal(self) -> list[int]:
        state = self.states[self.at]
        allowed = (move for move in range(3) if systems.is_legal.plain(state, move, self.size, self.is_hybrid))
        return [move for move in allowed if not (self.root and move != SHIFT and self.arc(move)[1] == 1)]

    def arc(self, move: int) -> tuple[int, int]:
        return systems.arc_of.plain(self.states, self.at, move, self.is_hybrid)

    def take(self, move: int) -> None:
        systems.advance.plain(self.states, self.at, move, 0, self.is_hybrid, self.at + 1)
        self.at += 1

    def gold(self, heads: Heads) -> Gold:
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
            [*describe(self.states, at, names), move, describe_arc(self.states[at + 1], names)]
            for at, move in enumerate(self.moves, self.root)
        ]
        rows.append([*describe(self.states, self.at, names), "", ""])
        return Table("", ["stack", "buffer", "transition", "new arc"], rows, order="rows")


def run(moves: str | Sequence[str], words: int, system: str = "arc-standard", *, root: bool = False) -> Run:
    """A whole sequence, such as `SH SH LA`."""
    found = Run(words, system, root)
    for number, move in enumerate(moves.upper().replace(",", " ").split() if isinstance(moves, str) else moves, 1):
        require_choice("transition", move, MOVES)
        if MOVES.index(move) not in found.legal():
            raise UsageError(f"transition {number}, {move}, is not allowed there", "Check the stack and the buffer.")
        found.take(MOVES.index(move))
    if not found.is_done:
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
    gold = found.gold(heads)
    while not found.is_done:
        found.take(systems.static_oracle.plain(found.states, found.at, found.size, found.is_hybrid, gold))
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
    ways, state = Counter({(int(root), 1 + root): 1}), start.states[0]
    for _ in range(2 * start.size - 1 - root):
        earlier, ways = ways, Counter()
        for (depth, front), count in earlier.items():
            state[DEPTH], state[FRONT] = depth, front
            for move in range(3):
                takes_bottom = move == systems.LEFT_ARC and depth == 2 - start.is_hybrid
                if systems.is_legal.plain(state, move, start.size, start.is_hybrid) and not (root and takes_bottom):
                    ways[(depth + 1, front + 1) if move == SHIFT else (depth - 1, front)] += count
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
    gold = None if isinstance(words, int) else found.gold(words)

    def is_right(move: int) -> bool:
        if gold is None or move == SHIFT:
            return True
        head, word = found.arc(move)
        return bool(gold.heads[word] == head and found.heads.count(word - root) == gold.dependents[word])

    def extend() -> Iterator[tuple[str, list[int]]]:
        if found.is_done:
            yield " ".join(found.moves), found.heads
        for move in list(filter(is_right, found.legal())):
            found.take(move)
            yield from extend()
            found.at -= 1

    return list(extend()) if isinstance(words, int) or is_projective(words) else []


def describe(states: Array, at: int, words: Sequence[str]) -> list[Value]:
    """The near ends of the stack and the buffer."""
    stack, buffer = list[str](), list(words[states[at, FRONT] - 1 :])
    while states[at, DEPTH]:
        stack, at = [words[states[at, TOP] - 1], *stack], states[at, BELOW]
    if len(stack) > _SHOWN_OF_STACK:
        stack = ["…", *stack[-_SHOWN_OF_STACK:]]
    if len(buffer) > _SHOWN_OF_STACK:
        buffer = [*buffer[:_SHOWN_OF_STACK], "…"]
    return [" ".join(stack), " ".join(buffer)]


def describe_arc(state: Array, words: Sequence[str]) -> str:
    return f"{words[state[HEAD] - 1]} → {words[state[DEPENDENT] - 1]}" if state[DEPENDENT] else ""
