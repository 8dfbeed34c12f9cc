"""CKY over rules of one or two children. One recurrence gives the best parse's score, or the sum over all.

chart[i, j, A] = max or Σ over the rules A → B C and the splits k of P(rule) × chart[i, k, B] × chart[k, j, C]

Unary rules are closed beforehand, so chains and cycles cost one step for each span.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned

Binary = tuple[int, int, int, Any]  # parent, left, right, weight


class Tables(NamedTuple):
    """Binary rules by their right child: `rights[n]` has those from firsts[n] on. `chains` are (top, bottom)."""

    rights: Array
    firsts: Array
    lefts: Array
    parents: Array
    weights: Array
    chains: Array
    chain_weights: Array
    is_sum: bool

    @classmethod
    def of(cls, binary: Sequence[Binary], unary: Mapping[tuple[int, int], Any], is_sum: bool, dtype: Any) -> "Tables":
        rules = sorted(binary, key=lambda rule: (rule[2], rule[1]))
        chains = closure(unary, is_sum)
        parents, lefts, rights = (np.array([rule[part] for rule in rules], np.int32) for part in range(3))
        distinct, firsts = np.unique(rights, return_index=True)
        firsts = np.append(firsts, len(rules))
        weights = np.array([rule[3] for rule in rules], dtype)
        chain_ends = np.array(list(chains), np.int32).reshape(-1, 2)
        chain_weights = np.array(list(chains.values()), dtype)
        return cls(distinct, firsts, lefts, parents, weights, chain_ends, chain_weights, is_sum)


def closure(unary: Mapping[tuple[int, int], Any], is_sum: bool) -> dict[tuple[int, int], Any]:
    """The best or the sum of all chains between two symbols. Going round a cycle of weight w adds up to 1 / (1 − w)."""
    below, above = defaultdict[int, dict[int, Any]](dict), defaultdict[int, set[int]](set)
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
                old, new = below[top].get(bottom, 0), up * rounds * down
                below[top][bottom] = old + new if is_sum else max(old, new)
                above[bottom].add(top)
    return {(top, bottom): weight for top, row in below.items() for bottom, weight in row.items()}


def fill_chart(tables: Tables, lexical: Array) -> Array:
    """`lexical` has each symbol's weight for each word. Arrays of Fractions or ints give exact results."""
    words, symbols = lexical.shape
    chart = np.zeros((words, words + 1, symbols), lexical.dtype)
    chart[range(words), range(1, words + 1)] = lexical
    (_fill.plain if lexical.dtype == object else _fill)(tables, chart, np.zeros(symbols, lexical.dtype))
    return chart


@kernel
def _fill(tables: Tables, chart: Array, before: Array) -> None:
    rights, firsts, lefts, parents, weights, chains, chain_weights, is_sum = tables
    for width in range(1, len(chart) + 1):
        for start in range(len(chart) - width + 1):
            cell = chart[start, start + width]
            for split in range(start + 1, start + width):
                left_cell, right_cell = chart[start, split], chart[split, start + width]
                for n in range(len(rights)):
                    right = right_cell[rights[n]]
                    for rule in range(firsts[n], firsts[n + 1] if right else 0):
                        left, parent = left_cell[unsigned(lefts[unsigned(rule)])], unsigned(parents[unsigned(rule)])
                        if left:
                            score = weights[unsigned(rule)] * left * right
                            cell[parent] = cell[parent] + score if is_sum else max(cell[parent], score)
            for symbol in range(len(cell)):
                before[symbol] = cell[symbol]
            for n in range(len(chains)):
                top, score = chains[n, 0], before[chains[n, 1]]
                if score:
                    chained = chain_weights[n] * score
                    cell[top] = cell[top] + chained if is_sum else max(cell[top], chained)
