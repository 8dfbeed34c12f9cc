"""All the parses of a sentence, packed; and the way to take them out, best first."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol

from workings.grammar.transforms import Origins, restored
from workings.grammar.tree import Tree


class Node(NamedTuple):
    start: int
    end: int
    symbol: int


class Edge(NamedTuple):
    """One way to build a node: by a rule of that `weight`, and with the best of its children for that `score`."""

    score: Any
    weight: Any
    children: tuple[Node, ...]

    @property
    def split(self) -> int | None:
        return self.children[0].end if len(self.children) > 1 else None


Derivation = list[tuple[Node, Edge]]  # each node before its children, from the left


class Forest(Protocol):
    words: Sequence[str]
    root: Node

    def name(self, symbol: int) -> str: ...

    def cell(self, start: int, end: int) -> list[tuple[Node, Any]]:
        """The nodes of a span, each with the figure that a chart shows, the highest first."""

    def edges(self, node: Node) -> Sequence[Edge]:
        """The best first."""

    def probability(self, derivation: Derivation) -> tuple[Any, float]:
        """And its log10, which does not underflow."""


def derivations(forest: Forest, root: Node) -> Iterator[Derivation]:
    """Each differs from an earlier one by a worse edge at one node, and takes the best edges after that."""
    if not forest.edges(root):
        return
    ties = count()
    waiting: list[tuple[Any, int, Derivation, tuple[Node, ...], int]] = [(-1, next(ties), [], (root,), 0)]
    while waiting:
        share, _, done, pending, choice = heapq.heappop(waiting)
        while pending:
            edges = forest.edges(pending[0])
            if choice + 1 < len(edges):
                worse = share * edges[choice + 1].score / edges[choice].score
                heapq.heappush(waiting, (worse, next(ties), done, pending, choice + 1))
            done = [*done, (pending[0], edges[choice])]
            pending = edges[choice].children + pending[1:]
            choice = 0
        yield done


def trees_of(forest: Forest, derivation: Derivation, origins: Origins) -> list[Tree | str]:
    """Several, if its top symbol is not one of the treebank's."""
    built: list[list[Tree | str]] = []
    for node, edge in reversed(derivation):
        children = [part for _ in edge.children for part in built.pop()] or [forest.words[node.start]]
        built.append(restored(forest.name(node.symbol), children, origins))
    return built[0]
