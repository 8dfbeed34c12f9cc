"""The working of Chu, Liu and Edmonds's algorithm: the arc that each word takes, and then each cycle."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, Symbol, argmax, most, over, total
from workings.explain.steps import Formula, Note, Omitted, Rule, Step, Table
from workings.parser.arc_formulas import MOST_CANDIDATES, Arc, ArcScores, Derivation, arc_name
from workings.parser.decoding import Search

_MOST_ROWS = 40


class _Node(NamedTuple):
    """A word, or a cycle of `members`, and the arc that it took."""

    name: str
    words: list[int]
    members: list[str]
    arc: Arc


def derive(search: Search, arcs: ArcScores) -> Derivation:
    gains_of_word: dict[int, list[Formula]] = {word: [] for word in range(1, len(search.scores))}
    given_up = np.zeros(len(search.scores), search.scores.dtype)  # by word, the sum of those gains
    rows: list[list[Any]] = []
    choices, gains = [], []
    for node in _nodes(search):
        options: dict[str, Expression] = {}
        for arc in _candidates(search, node, given_up, arcs.is_whole):
            replaced = gains_of_word[arc[1]]
            is_summed = replaced and not arcs.is_whole
            options[arc_name(*arc)] = arcs.operand(arc) - (Given(given_up[arc[1]]) if is_summed else _sum(replaced))
        gain = Formula(f"gain({node.name})", most(*options.values()))
        choice = Formula(f"arc into {node.name}", argmax(options), arc_name(*node.arc))
        for word in node.words:
            gains_of_word[word].append(gain)
        given_up[node.words] += gain.value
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
        steps += gains
    if search.chart:
        steps.append(
            Note("Cycles are opened, the last first. The arc into each replaces that of the member it enters.")
        )
    return Derivation([*steps, Formula("best", total(gains), search.score)], kept)


def _sum(gains: list[Formula]) -> Expression | int:
    return total(gains) if gains else 0


def _nodes(search: Search) -> Iterator[_Node]:
    """The words, and then the cycles in the order in which they were contracted."""
    groups = [[word] for word in range(1, len(search.scores))]
    names = {(word,): str(word) for [word] in groups}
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
    gains = search.scores[np.ix_(outside, node.words)] - given_up[node.words]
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
