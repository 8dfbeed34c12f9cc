"""The transition systems on plain lists, apart from the kernels, so that a working can hold those to them.

A tree is the names of its arcs, such as `2→1`. A move is `SH`, `LA` or `RA`, and maybe a space and a label.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from workings.parser.arc_formulas import arc_name


class Configuration(NamedTuple):
    """`arcs` are each a head, a dependent and a label."""

    system: str
    stack: tuple[int, ...]
    buffer: tuple[int, ...]
    arcs: tuple[tuple[int, int, str], ...] = ()

    @classmethod
    def start(cls, system: str, words: int, has_root: bool = False) -> "Configuration":
        return cls(system, (0,) * has_root, tuple(range(1, words + 1)))

    def arc_of(self, move: str) -> tuple[int, int] | None:
        """That which LA or RA would add, if it has the words for one."""
        if move == "LA" and self.system == "arc-hybrid":
            return (self.buffer[0], self.stack[-1]) if self.buffer and self.stack else None
        if len(self.stack) < 2:
            return None
        return (self.stack[-1], self.stack[-2]) if move == "LA" else (self.stack[-2], self.stack[-1])

    def after(self, move: str) -> "Configuration":
        name, _, label = move.partition(" ")
        if name == "SH":
            return self._replace(stack=(*self.stack, self.buffer[0]), buffer=self.buffer[1:])
        if not (arc := self.arc_of(name)):
            raise ValueError(f"{name} has too few words")
        stack = tuple(word for word in self.stack if word != arc[1])
        return self._replace(stack=stack, arcs=(*self.arcs, (*arc, label)))

    def lacking(self, tree: Sequence[str], word: int) -> list[int]:
        """The dependents that a word has in the tree and has not got yet."""
        return [other for other in (*self.stack, *self.buffer) if arc_name(word, other) in tree]

    def right_moves(self, tree: Sequence[str]) -> list[str]:
        """An arc is right if it is in the tree, and its dependent has all of its own."""
        arcs = {move: arc for move in ("LA", "RA") if (arc := self.arc_of(move))}
        right = [move for move, arc in arcs.items() if arc_name(*arc) in tree and not self.lacking(tree, arc[1])]
        return ["SH", *right] if self.buffer else right


def built(system: str, moves: Sequence[str]) -> tuple[tuple[int, str], ...]:
    """Each word's head and label after a whole sequence without an artificial root."""
    words = (len(moves) + 1) // 2
    end = reduce(Configuration.after, moves, Configuration.start(system, words))
    arcs = {word: (head, label) for head, word, label in end.arcs}
    return tuple(arcs.get(word, (0, "")) for word in range(1, words + 1))


def oracle_move(system: str, has_root: bool, tree: Sequence[str], *moves: str) -> str:
    """The static oracle's next, which is an arc whenever one is right."""
    state = reduce(Configuration.after, moves, Configuration.start(system, len(tree), has_root))
    return state.right_moves(tree)[-1]


def sequences_for(system: str, has_root: bool, tree: Sequence[str]) -> tuple[str, ...]:
    def endings(state: Configuration) -> Iterator[tuple[str, ...]]:
        if not state.buffer and len(state.stack) == 1:
            yield ()
        for move in state.right_moves(tree):
            yield from ((move, *rest) for rest in endings(state.after(move)))

    return tuple(map(" ".join, endings(Configuration.start(system, len(tree), has_root))))
