"""CKY tries only the rules that can fit, and a node's edges are ranked only as they are read. Nothing may be missed."""

from itertools import product
from random import Random

import numpy as np
import pytest

import workings as wk
from workings.grammar.algorithms.cky import Binary, Tables, fill_chart

SYMBOLS = 7


@pytest.mark.parametrize("is_sum", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_each_cell_has_what_all_rules_over_all_splits_give(seed, is_sum):
    random = Random(seed)
    sides = random.sample(list(product(range(SYMBOLS), repeat=3)), random.choice([0, 4, 15, 90]))
    rules = [Binary(*symbols, random.random()) for symbols in sides]
    words, combine = random.randrange(1, 8), sum if is_sum else max
    lexical = np.array([[random.random() * (random.random() < 0.3) for _ in range(SYMBOLS)] for _ in range(words)])

    expected = np.zeros((words, words + 1, SYMBOLS))
    for width, start in product(range(1, words + 1), range(words)):
        if (end := start + width) <= words:
            for parent in range(SYMBOLS):
                ways = [
                    rule.weight * expected[start, split, rule.left] * expected[split, end, rule.right]
                    for rule in rules
                    if rule.parent == parent
                    for split in range(start + 1, end)
                ]
                expected[start, end, parent] = combine([*ways, lexical[start, parent] * (width == 1)])
            expected[start, end, 0] = combine([expected[start, end, 0], 0.5 * expected[start, end, 1]])

    chart = fill_chart(Tables.of(rules, {(0, 1): 0.5}, is_sum, float), lexical)
    np.testing.assert_allclose(chart, expected, rtol=1e-12 if is_sum else 0)


@pytest.mark.parametrize("exact", [False, True])
def test_edges_come_best_first_and_ties_by_their_split(exact):
    grammar = wk.Grammar.from_text("S -> S S [1/4] | S T [1/8] | T [1/8] | 'a' [1/2]\nT -> S S [1/2] | 'a' [1/2]")
    forest = grammar.search.pcfg.forest(["a"] * 7, exact=exact)
    first, edges = forest.edges(forest.root)[0], list(forest.edges(forest.root))
    assert len(edges) == 2 * 6 + 1
    assert len({edge.score for edge in edges}) < len(edges)
    assert edges == sorted(edges, key=lambda edge: (-edge.score, edge.split or 7))
    assert (first, edges[1:4]) == (edges[0], forest.edges(forest.root)[1:4])
