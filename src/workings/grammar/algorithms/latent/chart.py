"""Inside and outside over all trees of a sentence, for the symbols that a coarser pass has left in each span.

A span has two layers: what a binary rule or a word builds, and above it the same with at most one unary rule added.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.grammar.algorithms.latent.refinement import NOTHING, Refinement

BELOW, ABOVE = range(2)
_MOST_EDGES = 1 << 18


class Pass(NamedTuple):
    """Rules are (parent, left, right, first weight). Binary ones are by left child: those with a phrase on the right
    from ranges[left, 0], and those with a tag from ranges[left, 1] to ranges[left, 2].
    """

    binary: Array
    ranges: Array
    unary: Array
    offsets: Array
    weights: Array
    stride: int

    @classmethod
    def of(cls, refinement: Refinement, is_tag: Array) -> "Pass":
        stride = int(refinement.sizes.max())
        rules = np.column_stack([refinement.rules, refinement.firsts[:-1] * stride])
        binary = rules[rules[:, 2] != NOTHING]
        keys = 2 * binary[:, 1] + is_tag[binary[:, 2]]
        ranges = np.searchsorted(np.sort(keys), 2 * np.arange(len(is_tag))[:, None] + np.arange(3))
        weights = refinement.weights[:, :stride].astype(float).ravel()
        binary = binary[np.argsort(keys, kind="stable")]
        unary = rules[rules[:, 2] == NOTHING]
        return cls(binary, ranges, unary, offsets_of(refinement.sizes), weights, stride)


class Posteriors(NamedTuple):
    """`edges` has rows (start, split, end, parent, left, right), from the widest spans down, with their `chances`."""

    total: float
    symbols: Array
    edges: Array
    chances: Array


def posteriors(rules: Pass, lexical: Array, allowed: Array, least: float, *, with_edges: bool) -> Posteriors:
    """`allowed` and the result's `symbols` go by layer, start, end and symbol. What is under `least` is dropped."""
    words, symbols = len(lexical), np.zeros(allowed.shape, np.float32)
    inside, outside = np.zeros((2, 2, words, words + 1, rules.offsets[-1]))
    inside[BELOW, range(words), range(1, words + 1)], is_built = lexical, allowed.copy()
    edges, chances = np.empty((_MOST_EDGES * with_edges, 6), np.int32), np.empty(_MOST_EDGES * with_edges)
    _inside(rules, is_built, inside)
    total, count = inside[ABOVE, 0, words, 0], 0
    if total:
        outside[ABOVE, 0, words, 0] = 1 / total
        count = _outside(rules, is_built, inside, outside, least, symbols, edges, chances)
    return Posteriors(float(total), symbols, edges[:count], chances[:count])


@kernel
def _build(rules: Pass, rule: Array, left: Array, right: Array, cell: Array) -> None:
    offsets, at = rules.offsets, rule[3]
    if rules.stride == 1:
        cell[unsigned(rule[0])] += (
            rules.weights[unsigned(at)]
            * left[unsigned(rule[1])]
            * (right[unsigned(rule[2])] if rule[2] != NOTHING else 1.0)
        )
        return
    first, size = offsets[rule[0]], offsets[rule[0] + 1] - offsets[rule[0]]
    for b in range(offsets[rule[1]], offsets[rule[1] + 1]):
        for c in range(offsets[rule[2]], offsets[rule[2] + 1]):
            children = left[b] * (right[c] if rule[2] != NOTHING else 1.0)
            for a in range(size):
                cell[unsigned(first + a)] += children * rules.weights[unsigned(at + a)]
            at += rules.stride


@kernel
def _spread(
    rules: Pass, rule: Array, left: Array, right: Array, cell: Array, left_out: Array, right_out: Array
) -> float:
    """Passes the parent's outside weights to its children, and returns the rule's posterior."""
    offsets, at, chance, is_binary = rules.offsets, rule[3], 0.0, rule[2] != NOTHING
    first, size = offsets[rule[0]], offsets[rule[0] + 1] - offsets[rule[0]]
    for b in range(offsets[rule[1]], offsets[rule[1] + 1]):
        for c in range(offsets[rule[2]], offsets[rule[2] + 1]):
            through, other = 0.0, right[c] if is_binary else 1.0
            for a in range(size):
                through += cell[unsigned(first + a)] * rules.weights[unsigned(at + a)]
            left_out[b] += through * other
            right_out[c] += through * left[b] * is_binary
            chance, at = chance + through * other * left[b], at + rules.stride
    return chance


@kernel
def _keep_built(rules: Pass, cell: Array, is_built: Array) -> None:
    for symbol in range(len(is_built)):
        total = 0.0
        for a in range(rules.offsets[symbol], rules.offsets[symbol + 1]):
            cell[a] *= is_built[symbol]
            total += cell[a]
        is_built[symbol] = total > 0


@kernel
def _inside(rules: Pass, is_built: Array, inside: Array) -> None:
    words = inside.shape[1]
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            below, above, wanted = inside[BELOW, start, end], inside[ABOVE, start, end], is_built[BELOW, start, end]
            for split in range(start + 1, end if wanted.any() else 0):
                left, right = inside[ABOVE, start, split], inside[ABOVE, split, end]
                has_right = is_built[ABOVE, split, end]
                for symbol in range(len(wanted)):
                    if is_built[ABOVE, start, split, symbol]:
                        for r in range(rules.ranges[symbol, 0], rules.ranges[symbol, 1 + (end == split + 1)]):
                            rule = rules.binary[unsigned(r)]
                            if has_right[unsigned(rule[2])] & wanted[unsigned(rule[0])]:
                                _build(rules, rule, left, right, below)
            _keep_built(rules, below, wanted)
            for a in range(len(above)):
                above[a] = below[a]
            for r in range(len(rules.unary)):
                if wanted[rules.unary[r, 1]] & is_built[ABOVE, start, end, rules.unary[r, 0]]:
                    _build(rules, rules.unary[r], below, below, above)
            _keep_built(rules, above, is_built[ABOVE, start, end])


@kernel
def _keep_likely(rules: Pass, inside: Array, outside: Array, least: float, chances: Array, is_built: Array) -> None:
    for symbol in range(len(chances)):
        if is_built[symbol]:
            total = 0.0
            for a in range(rules.offsets[symbol], rules.offsets[symbol + 1]):
                total += inside[a] * outside[a]
            chances[symbol], is_built[symbol] = total * (total >= least), total >= least


@kernel
def _note(
    edges: Array, chances: Array, count: int, start: int, split: int, end: int, rule: Array, chance: float
) -> int:
    if count < len(edges):
        edges[count, 0], edges[count, 1], edges[count, 2], chances[count] = start, split, end, chance
        edges[count, 3], edges[count, 4], edges[count, 5] = rule[0], rule[1], rule[2]
    return min(count + 1, len(edges))


@kernel
def _outside(
    rules: Pass,
    is_built: Array,
    inside: Array,
    outside: Array,
    least: float,
    symbols: Array,
    edges: Array,
    chances: Array,
) -> int:
    words, count = inside.shape[1], 0
    for width in range(words, 0, -1):
        for start in range(words - width + 1):
            end = start + width
            below, above, wanted = outside[BELOW, start, end], outside[ABOVE, start, end], is_built[BELOW, start, end]
            _keep_likely(
                rules, inside[ABOVE, start, end], above, least, symbols[ABOVE, start, end], is_built[ABOVE, start, end]
            )
            for a in range(len(above)):
                below[a] = above[a]
            for r in range(len(rules.unary)):
                if wanted[rules.unary[r, 1]] & is_built[ABOVE, start, end, rules.unary[r, 0]]:
                    built = inside[BELOW, start, end]
                    chance = _spread(rules, rules.unary[r], built, built, above, below, below)
                    if chance >= least:
                        count = _note(edges, chances, count, start, end, end, rules.unary[r], chance)
            _keep_likely(rules, inside[BELOW, start, end], below, least, symbols[BELOW, start, end], wanted)
            for split in range(start + 1, end if wanted.any() else 0):
                left, right = inside[ABOVE, start, split], inside[ABOVE, split, end]
                has_right = is_built[ABOVE, split, end]
                for symbol in range(len(wanted)):
                    if is_built[ABOVE, start, split, symbol]:
                        for r in range(rules.ranges[symbol, 0], rules.ranges[symbol, 1 + (end == split + 1)]):
                            rule = rules.binary[unsigned(r)]
                            if has_right[unsigned(rule[2])] & wanted[unsigned(rule[0])]:
                                left_out, right_out = outside[ABOVE, start, split], outside[ABOVE, split, end]
                                chance = _spread(rules, rule, left, right, below, left_out, right_out)
                                if chance >= least:
                                    count = _note(edges, chances, count, start, split, end, rule, chance)
    return count
