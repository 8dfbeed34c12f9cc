"""What a grammar says of a sentence, and what it can still say where it has no tree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workings.explain.results import Record
from workings.explain.steps import Note, Step, Table
from workings.explain.values import quote
from workings.explain.working import Working
from workings.grammar.forest import Forest, Node
from workings.grammar.transforms import TOP
from workings.grammar.tree import Tree


class Scored(NamedTuple):
    """A `tree`, with its `probability` and `log10_probability` if the grammar has those."""

    tree: Tree
    probability: Any
    log10_probability: float | None


class Span(NamedTuple):
    """The `symbols` that could be built over the words from `start` up to `end`, which count from 0."""

    start: int
    end: int
    symbols: list[str]


@dataclass(frozen=True)
class Parse(Record):
    """What a grammar says of a sentence.

    Attributes
    ----------
    words
        The sentence as it was split.
    tree
        The best one, or None if there is none.
    probability, log10_probability
        Those of the tree. They are None if it was pieced, or if the grammar has no probabilities.
    pieced
        Whether the tree was put together from parts, for want of a whole one.
    others
        The next best trees.
    start, spans, uncovered
        Without a tree: the symbol that was needed, the largest spans that could be built, and the words that no rule
        has.
    """

    words: list[str]
    tree: Tree | None = None
    probability: Any = None
    log10_probability: float | None = None
    pieced: bool = False
    others: list[Scored] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    start: str | None = None

    @property
    def failure(self) -> str:
        """For a sentence without a tree, a message that says what was built and what is missing."""
        message = f"No parse from {self.start}."
        if self.uncovered:
            message += f" No rule has {', '.join(map(quote, self.uncovered))}."
        if self.spans:
            built = (f"{'/'.join(symbols)}: {' '.join(self.words[start:end])}" for start, end, symbols in self.spans)
            message += f" Built: {'; '.join(built)}."
        return message

    def _steps(self) -> list[Step]:
        if self.tree is None:
            return [Note(self.failure)]
        steps: list[Step] = [self.tree.drawing()]
        if self.pieced:
            steps.append(Note("The grammar has no tree for the whole sentence, so this one is pieced together."))
        if self.others:
            rows = [(str(tree), chance) for tree, chance, _ in self.others]
            steps.append(Table("The next best", ["tree", "probability"], rows))
        return steps

    def __rich__(self) -> Any:
        return Working("", self, self._steps()).__rich__()

    def _repr_html_(self) -> str:
        return Working("", self, self._steps())._repr_html_()


def whole_tree(parts: Sequence[Tree | str], has_outer: bool) -> Tree:
    """Under an outer bracket without a name, if the treebank has one or the parts need one."""
    if len(parts) == 1 and isinstance(parts[0], Tree) and not has_outer:
        return parts[0]
    return Tree("", tuple(parts))


def pieced_tree(parts: Sequence[Tree | str], start: str, has_outer: bool) -> Tree:
    """The parts side by side under the start symbol."""
    outer = ("", start) if start.upper() in ("ROOT", "TOP") else ("",)
    inner: list[Tree | str] = []
    for part in parts:
        inner += part.children if isinstance(part, Tree) and part.label in outer else [part]
    return whole_tree([Tree("X" if start == TOP else start, tuple(inner))], has_outer)


def largest_spans(forest: Forest, hidden: Any) -> list[Span]:
    """Those that lie in no other."""
    spans, reach = [], 0
    for start in range(len(forest.words)):
        for end in range(len(forest.words), max(reach, start), -1):
            names = (forest.name(node.symbol) for node, _ in forest.cell(start, end))
            if visible := [name for name in names if name not in hidden]:
                spans.append(Span(start, end, visible))
                reach = end
                break
    return spans


def fewest_pieces(forest: Forest) -> Sequence[Node]:
    """The best node of each of the fewest spans that cover the sentence. Every word must have one."""
    covers: list[tuple[int, float, list[Node]]] = [(0, 0.0, [])]
    for end in range(1, len(forest.words) + 1):
        options = []
        for start, (count, cost, nodes) in enumerate(covers):
            if cell := forest.cell(start, end):
                node, score = cell[0]
                options.append((count + 1, cost - math.log(score or 1e-300), [*nodes, node]))
        covers.append(min(options))
    return covers[-1][2]
