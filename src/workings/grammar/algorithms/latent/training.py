"""Split–merge EM for latent subcategories (Petrov et al., 2006).

Each cycle splits every subcategory in two, runs EM, and undoes the half of the splits that help least. The trees are
known and only their nodes' subcategories are hidden, so the expectation step is inside–outside over a single tree:

    inside[node, a]  = Σ over b and c of P(a → b c) × inside[left, b] × inside[right, c]
    outside[left, b] = Σ over a and c of P(a → b c) × outside[node, a] × inside[right, c]
    count(a → b c)  += P(a → b c) × outside[node, a] × inside[left, b] × inside[right, c] / P(tree)
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, single, sum_lanes
from workings.grammar.algorithms.latent.lexicon import Lexicon, adding
from workings.grammar.algorithms.latent.refinement import NOTHING, Refinement
from workings.grammar.tree import Tree
from workings.treebank.attributes import normal

_AFTER_SPLIT, _AFTER_MERGE, _SMOOTHING, _NOISE = 40, 15, 0.02, 0.3
_SHARDS = 4  # fixed, so that the sums do not depend on the threads
_LEAST = 1e-12  # products of smaller floats would be subnormal, and slow


class Nodes(NamedTuple):
    """The nodes of all trees, children first. A word's rule is −1, and node 0 is a unary rule's missing child."""

    rules: Array
    lefts: Array
    rights: Array
    symbols: Array


@dataclass(frozen=True)
class Treebank:
    names: list[str]
    rules: Array
    nodes: Nodes
    edges: Array  # where each tree's nodes start
    lexicon: Lexicon
    entries: Array  # of the words, in the nodes' order

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Treebank":
        """A tag is a symbol apart from any phrase of the same name."""
        symbols = {(trees[0].label, False): 0, ("", True): NOTHING}
        rules: dict[tuple[int, ...], int] = {}
        entries: dict[tuple[str, int], int] = {}
        rows, edges, used = [(-2, 0, 0, NOTHING)], [1], []
        for tree in trees:
            built: list[int] = []
            for node in reversed(list(tree.nodes())):
                symbol = symbols.setdefault((node.label, node.is_tag), len(symbols))
                if node.is_tag:
                    used.append(entries.setdefault((normal(str(node.children[0])), symbol), len(entries)))
                    rows.append((-1, 0, 0, symbol))
                else:
                    right = built.pop() if len(node.children) > 1 else 0
                    left = built.pop()
                    rule = rules.setdefault((symbol, rows[left][3], rows[right][3]), len(rules))
                    rows.append((rule, left, right, symbol))
                built.append(len(rows) - 1)
            edges.append(len(rows))
        words, tags = zip(*entries, strict=True)
        lexicon = Lexicon(words, np.array(tags), np.bincount(used), len(symbols))
        names = [name for name, _ in symbols]
        nodes = Nodes(*np.array(rows, np.int32).T.copy())
        return cls(names, np.array(list(rules), np.int32), nodes, np.array(edges), lexicon, np.array(used))


class Stage(NamedTuple):
    """A grammar, and the counts of its lexicon's entries."""

    refinement: Refinement
    word_counts: Array


class _Rules(NamedTuple):
    """A Refinement for kernels, flat in rows of `stride`. A rule's expected count is its `shares` times its weight."""

    firsts: Array
    sizes: Array
    stride: int
    weights: Array
    shares: Array


def train(
    treebank: Treebank, cycles: int, seed: int, workers: Workers, advance: Callable[[float], None]
) -> Iterator[Stage]:
    """The grammar without subcategories, and then that of each cycle."""
    random = np.random.default_rng(seed)
    counts = Refinement.blank(treebank.rules, np.ones(len(treebank.names), np.int64))
    counts.weights[:, 0] = np.bincount(treebank.nodes.rules[treebank.nodes.rules >= 0])
    word_counts = np.zeros((len(treebank.lexicon.words), LANES), np.float32)
    word_counts[:, 0] = treebank.lexicon.uses
    found = Stage(counts, word_counts)
    yield Stage(_normalized(counts, 0), word_counts)
    for cycle in range(cycles):
        found, inside, outside = _iterate(treebank, _split(treebank, found, random), _AFTER_SPLIT, workers)
        found, *_ = _iterate(treebank, _merge(treebank, found, inside, outside), _AFTER_MERGE, workers)
        yield found._replace(refinement=_normalized(found.refinement, _SMOOTHING))
        advance(2**cycle / (2**cycles - 1))


def _normalized(counts: Refinement, smoothing: float) -> Refinement:
    """Each subcategory's rules add up to 1, and lean a little towards those of its siblings."""
    parents = counts.rows.parent
    weights = counts.weights / (adding(parents, len(counts.sizes)) @ counts.weights).clip(_LEAST)[parents]
    mean = weights.sum(axis=1, keepdims=True) / counts.sizes[parents, None].astype(np.float32)
    return replace(counts, weights=np.maximum(weights + smoothing * (mean - weights), _LEAST) * counts.exists[parents])


def _iterate(treebank: Treebank, counts: Stage, iterations: int, workers: Workers) -> tuple[Stage, Array, Array]:
    """New expected counts, and each node's inside and outside weights."""
    layout, word_counts = counts
    rule_counts = layout.weights
    nodes = treebank.nodes
    leaves = np.flatnonzero(nodes.rules == -1)
    inside, outside = np.zeros((2, len(nodes.rules), layout.weights.shape[1]), np.float32)
    inside[0, 0] = 1
    by_entry = adding(treebank.entries, len(word_counts))
    shards = np.linspace(0, len(treebank.edges) - 1, _SHARDS + 1).astype(int).tolist()

    def expect(shard: tuple[int, int]) -> Array:
        first, end = shard
        shares = np.zeros_like(weights)
        rules = _Rules(layout.firsts, layout.sizes, inside.shape[1], weights.ravel(), shares.ravel())
        _expect(nodes, treebank.edges[first : end + 1], rules, inside.ravel(), outside.ravel())
        return shares

    for _ in range(iterations):
        np.copyto(layout.weights, rule_counts)
        weights = _normalized(layout, _SMOOTHING).weights
        odds = treebank.lexicon.odds(word_counts)[: len(word_counts)] * layout.exists[treebank.lexicon.tags]
        inside[leaves] = odds[treebank.entries]
        rule_counts = sum(workers.run(expect, pairwise(shards))) * weights
        word_counts = (by_entry @ outside[leaves]) * odds
    return Stage(replace(layout, weights=rule_counts), word_counts), inside, outside


def _split(treebank: Treebank, counts: Stage, random: np.random.Generator) -> Stage:
    old, factors = counts.refinement, np.where(np.arange(len(counts.refinement.sizes)) <= NOTHING, 1, 2)
    new = Refinement.blank(old.rules, old.sizes * factors)
    rows, columns = new.rows, np.arange(new.weights.shape[1]) // 2

    def shaken(values: Array, symbols: Array) -> Array:
        noise = random.uniform(1 - _NOISE, 1 + _NOISE, (len(values), len(columns)))
        return (values[:, columns] * new.exists[symbols] * noise).astype(np.float32)

    ways = factors[new.rules[rows.rule]].prod(axis=1, keepdims=True)
    weights = shaken(old.weights[old.row_of(rows.rule, rows.left // 2, rows.right // 2)] / ways, rows.parent)
    return Stage(replace(new, weights=weights), shaken(counts.word_counts / 2, treebank.lexicon.tags))


def _merge(treebank: Treebank, counts: Stage, inside: Array, outside: Array) -> Stage:
    """A pair's worth is the likelihood that is lost if it is one at each node in turn. Σ inside × outside is 1."""
    old, symbols = counts.refinement, treebank.nodes.symbols[1:]
    by_symbol = adding(symbols, len(old.sizes))
    inside = inside[1:].reshape(len(symbols), -1, 2)
    outside = outside[1:].reshape(len(symbols), -1, 2)
    uses = (by_symbol @ (inside * outside).reshape(len(symbols), -1)).reshape(len(old.sizes), -1, 2) + _LEAST
    as_one = (inside * (uses / uses.sum(axis=2, keepdims=True))[symbols]).sum(axis=2) * outside.sum(axis=2)
    worth = -(by_symbol @ np.log((1 - (inside * outside).sum(axis=2) + as_one).clip(_LEAST)))
    is_pair = old.exists[:, 1::2]
    stays = old.exists.copy()
    stays[:, 1::2] &= worth > np.median(worth[is_pair])
    places, new, rows = np.cumsum(stays, axis=1) - 1, Refinement.blank(old.rules, stays.sum(axis=1)), old.rows
    lefts, rights = places[old.rules[rows.rule, 1], rows.left], places[old.rules[rows.rule, 2], rows.right]
    np.add.at(new.weights, (new.row_of(rows.rule, lefts, rights)[:, None], places[rows.parent]), old.weights)
    word_counts = np.zeros((len(counts.word_counts), new.weights.shape[1]), np.float32)
    np.add.at(word_counts, (np.arange(len(word_counts))[:, None], places[treebank.lexicon.tags]), counts.word_counts)
    return Stage(new, word_counts)


@kernel
def _scale(values: Array, at: int, stride: int, factor: float) -> None:
    """Multiply the row that starts at values[at]."""
    for d in range(at, at + stride, LANES):
        set_lanes(values, d, multiply_add(lanes(values, d), in_all_lanes(single(factor)), in_all_lanes(0)))


@kernel
def _dot(first: Array, at: int, second: Array, other: int, stride: int) -> float:
    """The dot product of the rows that start at first[at] and second[other]."""
    total = in_all_lanes(0)
    for d in range(0, stride, LANES):
        total = multiply_add(lanes(first, at + d), lanes(second, other + d), total)
    return sum_lanes(total)


@kernel
def _expect(nodes: Nodes, edges: Array, rules: _Rules, inside: Array, outside: Array) -> None:
    """The expectation step, for the trees between these edges.

    Each node's inside is scaled to add up to 1, and its outside so that the dot product of the two is 1.
    """
    stride = rules.stride
    for tree in range(len(edges) - 1):
        first = edges[tree]
        root = edges[tree + 1] - 1
        for node in range(first, root + 1):
            if nodes.rules[node] >= 0:
                _find_inside(nodes, node, rules, inside)
        outside[root * stride] = 1
        for node in range(root, first - 1, -1):
            at = node * stride
            _scale(outside, at, stride, 1 / _dot(inside, at, outside, at, stride))
            if nodes.rules[node] >= 0:
                total = _pass_outside_down(nodes, node, rules, inside, outside)
                _add_shares(nodes, node, rules, inside, outside, total)


@kernel
def _child(nodes: Nodes, child: int, rules: _Rules) -> tuple[int, int]:
    """Where a node's row of inside or outside scores starts, and how many subcategories it has."""
    return child * rules.stride, rules.sizes[nodes.symbols[child]]


@kernel
def _find_inside(nodes: Nodes, node: int, rules: _Rules, inside: Array) -> None:
    """Fill a node's inside from its children's, a register of its subcategories at a time."""
    stride = rules.stride
    left, left_size = _child(nodes, nodes.lefts[node], rules)
    right, right_size = _child(nodes, nodes.rights[node], rules)
    total = 0.0
    for d in range(0, stride, LANES):
        row = rules.firsts[nodes.rules[node]] * stride + d
        sums = in_all_lanes(0)
        for b in range(left_size):
            part = in_all_lanes(0)
            for c in range(right_size):
                part = multiply_add(in_all_lanes(inside[right + c]), lanes(rules.weights, row), part)
                row += stride
            sums = multiply_add(in_all_lanes(inside[left + b]), part, sums)
        set_lanes(inside, node * stride + d, sums)
        total += sum_lanes(sums)
    _scale(inside, node * stride, stride, 1 / total)


@kernel
def _pass_outside_down(nodes: Nodes, node: int, rules: _Rules, inside: Array, outside: Array) -> float:
    """Fill the outside of a node's children, and give P(tree) on the scale of these three nodes."""
    stride = rules.stride
    left, left_size = _child(nodes, nodes.lefts[node], rules)
    right, right_size = _child(nodes, nodes.rights[node], rules)
    is_binary = right != 0
    if is_binary:
        for c in range(right_size):
            outside[right + c] = 0
    row = rules.firsts[nodes.rules[node]] * stride
    total = 0.0
    for b in range(left_size):
        left_outside = single(0)
        for c in range(right_size):
            from_above = _dot(rules.weights, row, outside, node * stride, stride)
            left_outside += from_above * inside[right + c]
            if is_binary:
                outside[right + c] += from_above * inside[left + b]
            row += stride
        outside[left + b] = left_outside
        total += left_outside * inside[left + b]
    return total


@kernel
def _add_shares(nodes: Nodes, node: int, rules: _Rules, inside: Array, outside: Array, total: float) -> None:
    """shares[a → b c] += outside[node, a] × inside[left, b] × inside[right, c] / total"""
    stride = rules.stride
    left, left_size = _child(nodes, nodes.lefts[node], rules)
    right, right_size = _child(nodes, nodes.rights[node], rules)
    row = rules.firsts[nodes.rules[node]] * stride
    for b in range(left_size):
        for c in range(right_size):
            children = in_all_lanes(single(inside[left + b] * inside[right + c] / total))
            for d in range(0, stride, LANES):
                above = lanes(outside, node * stride + d)
                set_lanes(rules.shares, row + d, multiply_add(children, above, lanes(rules.shares, row + d)))
            row += stride
