"""The working of Chu, Liu and Edmonds's algorithm: the arc that each word takes, and then each cycle."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, Symbol, argmax, most, over, total
from workings.explain.steps import Formula, Note, Omitted, Rule, Step, Table
from workings.parser.arc_formulas import MOST_CANDIDATES, Arc, ArcScores, Derivation, arc_name
from workings.parser.decoding import Search

_MOST_ROWS, _MOST_TERMS = 40, 2


class _Node(NamedTuple):
    """A word, or a cycle of `members`, and the arc that it took."""

    name: str
    words: list[int]
    members: list[str]
    arc: Arc


class _GivenUp:
    """By word, the gains of the nodes so far that hold it: those which an arc into that word would replace."""

    def __init__(self, search: Search, is_whole: bool) -> None:
        self.is_whole = is_whole
        self.sums = np.zeros(len(search.scores), search.scores.dtype)
        self.terms: dict[int, list[Formula]] = {}
        self.formulas: list[Formula] = []

    def add(self, node: _Node, gain: Formula) -> None:
        self.sums[node.words] += gain.value
        for word in node.words:
            self.terms[word] = terms = [*self.terms.get(word, []), gain] if self.is_whole else [gain]
            if len(terms) > _MOST_TERMS:
                self.formulas.append(Formula(f"gains of {word} within {node.name}", total(terms)))
                self.terms[word] = self.formulas[-1:]

    def operand(self, word: int) -> Expression | int:
        if word not in self.terms:
            return 0
        return total(self.terms[word]) if self.is_whole else Given(self.sums[word])


def derive(search: Search, arcs: ArcScores) -> Derivation:
    given_up = _GivenUp(search, arcs.is_whole)
    rows: list[list[Any]] = []
    choices, gains = [], []
    for node in _nodes(search):
        candidates = _candidates(search, node, given_up.sums, arcs.is_whole)
        options = {arc_name(*arc): arcs.operand(arc) - given_up.operand(arc[1]) for arc in candidates}
        gain = Formula(f"gain({node.name})", most(*options.values()))
        choice = Formula(f"arc into {node.name}", argmax(options), arc_name(*node.arc))
        given_up.add(node, gain)
        choices.append((node.arc, choice))
        gains.append(gain)
        rows.append([node.name, ", ".join(node.members), choice, gain])

    kept = {word: choice for (head, word), choice in choices if search.heads[word - 1] == head}
    for row in rows:
        row.append("kept" if any(row[2] is choice for choice in kept.values()) else "replaced")
    columns = ("node", "a cycle of", "takes", "gain", "in the end")
    caption = "Each node takes its best arc. Arcs that close a cycle make it a new node, which takes one too"
    steps: list[Step] = [*_rules(search), Table(caption, columns, rows[-_MOST_ROWS:], has_lines=False, decimals=2)]
    if earlier := rows[:-_MOST_ROWS]:
        steps.append(Omitted(f"{len(earlier):,} nodes came before these.", [Table("", columns, earlier)]))
    if arcs.is_whole:
        steps += [*gains, Omitted("", given_up.formulas)]
    if search.chart:
        steps.append(
            Note("Cycles are opened, the last first. The arc into each replaces that of the member it enters.")
        )
    return Derivation([*steps, Formula("best", total(gains), search.score)], kept)


def _nodes(search: Search) -> Iterator[_Node]:
    """The words, and then the cycles in the order in which they were contracted."""
    groups = [[word] for word in range(1, len(search.scores))]
    names: dict[tuple[int, ...], str] = {(word,): str(word) for [word] in groups}
    members, taken = dict[tuple[int, ...], list[str]](), dict[tuple[int, ...], Arc]()
    for number, cycle in enumerate(search.chart, 1):
        words = sorted(word for member in cycle.members for word in member)
        groups.append(words)
        names[tuple(words)] = f"c{number}"
        members[tuple(words)] = [names[tuple(member)] for member in sorted(cycle.members)]
        taken |= zip(map(tuple, cycle.members), cycle.arcs, strict=True)
    for words in groups:
        key = tuple(words)
        yield _Node(names[key], words, members.get(key, []), taken.get(key) or _arc_into(search.heads, words))


def _arc_into(heads: list[int], words: list[int]) -> Arc:
    """That of a node which is on no cycle is still in the tree."""
    inside = set(words)
    return next((heads[word - 1], word) for word in words if heads[word - 1] not in inside)


def _candidates(search: Search, node: _Node, given_up: Array, is_whole: bool) -> list[Arc]:
    outside = np.setdiff1d(np.arange(len(search.scores)), node.words)
    if search.single_root and len(outside) > 1:
        outside = outside[1:]
    gains = search.scores[outside[:, None], node.words] - given_up[node.words]
    places = np.arange(gains.size)
    if not is_whole and gains.size > MOST_CANDIDATES:
        places = np.argpartition(-gains.ravel(), MOST_CANDIDATES)[: MOST_CANDIDATES - 1]
    found = {(int(outside[place // len(node.words)]), node.words[place % len(node.words)]) for place in places}
    return sorted({*found, (node.arc[0], node.arc[1])})


def _rules(search: Search) -> list[Step]:
    gain = over("max", "h→d", Symbol("s(h→d)") - Symbol("the gains of d and of the inner cycles that hold it"))
    where = "for the arcs that enter the node"
    if search.single_root:
        where += ". Arcs from the root count only when one node is left, so that it gets one child"
    words = Given(len(search.heads))
    return [Rule("gain(node)", gain, where), Formula("arcs compared, in O(n²) time", words * words)]
