"""CKY (Kasami, 1965; Younger, 1967) for the best parse, and the inside algorithm (Baker, 1979) for the sum over all.

    best[i, j, A]   = max over the rules A → B C and the splits k of P(rule) × best[i, k, B] × best[k, j, C]
    inside[i, j, A] =  Σ  over the rules A → B C and the splits k of P(rule) × inside[i, k, B] × inside[k, j, C]

The span (i, j) has the words from i up to j. Unary rules are closed beforehand, so after the binary rules one step adds
every chain A → … → B to a span, even where the rules form a cycle. With weights of 1, `inside` counts the parses.

Few of a treebank's rules can start with what a span holds. So once a span is whole, those are listed, and tried on each
span that follows it. Nothing is pruned: the chart has every score, rounded as in the formula from left to right.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned


class Binary(NamedTuple):
    """The rule parent → left right."""

    parent: int
    left: int
    right: int
    weight: Any


class BinaryRules(NamedTuple):
    """Grouped by their right child, so that one test skips a group: rights[n] has the rules from firsts[n] on."""

    rights: Array
    firsts: Array
    lefts: Array
    parents: Array
    weights: Array

    @classmethod
    def of(cls, binary: Sequence[Binary], dtype: Any) -> "BinaryRules":
        rules = sorted(binary, key=lambda rule: (rule.right, rule.left))
        rights, firsts = np.unique(np.array([rule.right for rule in rules], np.int32), return_index=True)
        return cls(
            rights=rights,
            firsts=np.append(firsts, len(rules)),
            lefts=np.array([rule.left for rule in rules], np.int32),
            parents=np.array([rule.parent for rule in rules], np.int32),
            weights=np.array([rule.weight for rule in rules], dtype),
        )


class UnaryChains(NamedTuple):
    """Unary rules lead from tops[n] down to bottoms[n], with weights[n] for the best way or for all ways."""

    tops: Array
    bottoms: Array
    weights: Array

    @classmethod
    def of(cls, chains: Mapping[tuple[int, int], Any], dtype: Any) -> "UnaryChains":
        return cls(
            tops=np.array([top for top, _ in chains], np.int32),
            bottoms=np.array([bottom for _, bottom in chains], np.int32),
            weights=np.array(list(chains.values()), dtype),
        )


class Tables(NamedTuple):
    """A grammar made ready for one of the two recurrences."""

    binary: BinaryRules
    chains: UnaryChains
    is_sum: bool

    @classmethod
    def of(cls, binary: Sequence[Binary], unary: Mapping[tuple[int, int], Any], is_sum: bool, dtype: Any) -> "Tables":
        return cls(BinaryRules.of(binary, dtype), UnaryChains.of(closure(unary, is_sum), dtype), is_sum)


def closure(unary: Mapping[tuple[int, int], Any], is_sum: bool) -> dict[tuple[int, int], Any]:
    """The best or the sum of all chains between two symbols. Going round a cycle of weight w adds up to 1 / (1 − w)."""
    below = defaultdict[int, dict[int, Any]](dict)
    above = defaultdict[int, set[int]](set)
    for (parent, child), weight in unary.items():
        below[parent][child] = weight
        above[child].add(parent)
    for middle in sorted(below.keys() & above.keys()):
        cycle = below[middle].get(middle, 0) if is_sum else 0
        rounds: Any = 1
        if cycle:
            rounds = 1 / (1 - cycle) if cycle < 1 else math.inf
        downs = list(below[middle].items())
        for top, up in [(top, below[top][middle]) for top in sorted(above[middle])]:
            for bottom, down in downs:
                old = below[top].get(bottom, 0)
                new = up * rounds * down
                below[top][bottom] = old + new if is_sum else max(old, new)
                above[bottom].add(top)
    return {(top, bottom): weight for top, row in below.items() for bottom, weight in row.items()}


class _Started(NamedTuple):
    """The rules whose left child is in one cell, in groups as in BinaryRules. `scores` has P(rule) × that child's."""

    rights: Array
    firsts: Array
    rules: Array
    parents: Array
    scores: Array


class _Room(NamedTuple):
    """can_follow[k, n] says whether the right child of group n is in a span from word k. `cell` is a spare one."""

    started: _Started
    can_follow: Array
    cell: Array

    @classmethod
    def of(cls, binary: BinaryRules, lexical: Array) -> "_Room":
        words, symbols = lexical.shape
        rights, firsts = np.empty((2, len(binary.firsts)), np.int32)
        rules, parents = np.empty((2, len(binary.lefts)), np.int32)
        started = _Started(rights, firsts, rules, parents, np.empty(len(rules), lexical.dtype))
        return cls(started, np.zeros((words + 1, len(binary.rights)), np.bool_), np.zeros(symbols, lexical.dtype))


def fill_chart(tables: Tables, lexical: Array) -> Array:
    """`lexical` has each symbol's weight for each word. Arrays of Fractions or ints give exact results."""
    words, symbols = lexical.shape
    chart = np.zeros((words, words + 1, symbols), lexical.dtype)
    chart[range(words), range(1, words + 1)] = lexical
    fill = inside if tables.is_sum else cky
    fill.for_dtype(lexical.dtype)(tables.binary, tables.chains, chart, _Room.of(tables.binary, lexical))
    return chart


@kernel
def cky(rules: BinaryRules, chains: UnaryChains, chart: Array, room: _Room) -> None:
    """Fill the chart with each symbol's best score, from the last word back, and the narrowest spans first."""
    words = len(chart)
    for start in range(words - 1, -1, -1):
        for split in range(start + 1, words + 1):
            _keep_best_chains(chains, chart[start, split], room.cell)
            _note_right_children(rules, chart[start, split], room.can_follow[start])
            groups = _start_rules(rules, chart[start, split], room.can_follow[split], room.started)
            for end in range(split + 1, words + 1):
                _keep_best_rules(room.started, groups, chart[split, end], chart[start, end])


@kernel
def _note_right_children(rules: BinaryRules, cell: Array, is_present: Array) -> None:
    """Mark each group whose right child is in the cell."""
    for group in range(len(rules.rights)):
        is_present[group] |= cell[unsigned(rules.rights[group])] != 0


@kernel
def _start_rules(rules: BinaryRules, cell: Array, can_follow: Array, started: _Started) -> int:
    """List the rules whose left child is in the cell, and whose right child can follow. Gives the number of groups."""
    groups = count = 0
    started.firsts[0] = 0
    for group in range(len(rules.rights)):
        if can_follow[group]:
            for rule in range(unsigned(rules.firsts[group]), unsigned(rules.firsts[group + 1])):
                started.rules[unsigned(count)] = rule  # kept only if counted: a branch here could not be predicted
                count += cell[unsigned(rules.lefts[rule])] != 0
            if count > started.firsts[groups]:
                started.rights[groups] = rules.rights[group]
                groups += 1
                started.firsts[groups] = count
    for place in range(count):
        listed = unsigned(started.rules[place])
        started.parents[place] = rules.parents[listed]
        started.scores[place] = rules.weights[listed] * cell[unsigned(rules.lefts[listed])]
    return groups


@kernel
def _keep_best_rules(started: _Started, groups: int, right_cell: Array, cell: Array) -> None:
    """Keep for each parent the best rule over one split, if it beats those of the other splits."""
    for group in range(groups):
        right = right_cell[unsigned(started.rights[group])]
        if right:
            for rule in range(unsigned(started.firsts[group]), unsigned(started.firsts[group + 1])):
                parent = unsigned(started.parents[rule])
                cell[parent] = max(cell[parent], started.scores[rule] * right)


@kernel
def _keep_best_chains(chains: UnaryChains, cell: Array, before: Array) -> None:
    """Keep for each symbol the best chain down to one that was in the cell before."""
    for symbol in range(len(cell)):
        before[symbol] = cell[symbol]
    for chain in range(len(chains.tops)):
        bottom = before[chains.bottoms[chain]]
        if bottom:
            top = chains.tops[chain]
            cell[top] = max(cell[top], chains.weights[chain] * bottom)


@kernel
def inside(rules: BinaryRules, chains: UnaryChains, chart: Array, room: _Room) -> None:
    """Fill the chart with each symbol's sum over all its trees, in the order of `cky`."""
    words = len(chart)
    for start in range(words - 1, -1, -1):
        for split in range(start + 1, words + 1):
            _add_chains(chains, chart[start, split], room.cell)
            _note_right_children(rules, chart[start, split], room.can_follow[start])
            groups = _start_rules(rules, chart[start, split], room.can_follow[split], room.started)
            for end in range(split + 1, words + 1):
                _add_rules(room.started, groups, chart[split, end], chart[start, end])


@kernel
def _add_rules(started: _Started, groups: int, right_cell: Array, cell: Array) -> None:
    """Add to each parent all its rules over one split."""
    for group in range(groups):
        right = right_cell[unsigned(started.rights[group])]
        if right:
            for rule in range(unsigned(started.firsts[group]), unsigned(started.firsts[group + 1])):
                cell[unsigned(started.parents[rule])] += started.scores[rule] * right


@kernel
def _add_chains(chains: UnaryChains, cell: Array, before: Array) -> None:
    """Add to each symbol all chains down to those that were in the cell before."""
    for symbol in range(len(cell)):
        before[symbol] = cell[symbol]
    for chain in range(len(chains.tops)):
        bottom = before[chains.bottoms[chain]]
        if bottom:
            top = chains.tops[chain]
            cell[top] += chains.weights[chain] * bottom
