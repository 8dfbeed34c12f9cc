from functools import cache
from itertools import product

import numpy as np
import pytest

import workings as wk
from workings.parser import lifting, sequences
from workings.parser.algorithms.transition_systems import SYSTEMS, hybrid_cost
from workings.parser.decoding import DECODERS

SCORES = [[3, 3, 7, 8], [0, 7, 2, 3], [5, 0, 5, 1], [9, 1, 0, 3], [7, 9, 2, 0]]


@cache
def all_trees(words, projective, single_root):
    """By the definitions alone."""

    def reaches_root(heads, word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    def crosses(heads):
        arcs = [sorted(arc) for arc in enumerate(heads, 1)]
        return any(a < c < b < d for a, b in arcs for c, d in arcs)

    lists = (list(heads) for heads in product(range(words + 1), repeat=words) if heads.count(0) == 1 or not single_root)
    return [h for h in lists if all(reaches_root(h, w + 1) for w in range(words)) and not (projective and crosses(h))]


def test_counts_of_trees_and_sequences():
    def row(count, *arguments, **options):
        return [count(n, *arguments, **options) for n in range(1, 7)]

    assert row(wk.count_trees) == [1, 2, 7, 30, 143, 728]
    assert row(wk.count_trees, single_root=False) == [1, 3, 12, 55, 273, 1428]
    assert row(wk.count_trees, projective=False) == [1, 2, 9, 64, 625, 7776]
    assert row(wk.count_sequences, "arc-standard") == [1, 2, 8, 40, 224, 1344]
    assert row(wk.count_sequences, "arc-hybrid") == [1, 2, 7, 32, 169, 974]
    assert [row(wk.count_sequences, system, root=True) for system in SYSTEMS] == [[1, 3, 13, 67, 381, 2307]] * 2


@pytest.mark.parametrize(("projective", "single_root"), list(product([True, False], repeat=2)))
def test_listed_trees_are_all_that_there_are(projective, single_root):
    expected, kind = all_trees(5, projective, single_root), {"projective": projective, "single_root": single_root}
    assert wk.list_trees(5, **kind) == expected and wk.count_trees(5, **kind) == len(expected)
    assert list(filter(wk.is_projective, expected)) == all_trees(5, True, single_root)


@pytest.mark.parametrize(("system", "root"), list(product(SYSTEMS, [False, True])))
def test_sequences_reach_exactly_the_projective_trees(system, root):
    found = wk.list_sequences(5, system, root=root)
    assert len(found) == wk.count_sequences(5, system, root=root)
    assert sorted(map(list, {tuple(heads) for _, heads in found})) == all_trees(5, True, not root)
    for heads in all_trees(5, True, not root):
        assert wk.list_sequences(heads, system, root=root) == [pair for pair in found if pair[1] == heads]
        assert sequences.run(wk.oracle(heads, system, root=root).moves, 5, system, root=root).heads == heads


def test_textbook_transition_sequences():
    assert wk.list_trees(3) == [[0, 1, 1], [0, 1, 2], [0, 3, 1], [2, 0, 2], [2, 3, 0], [3, 1, 0], [3, 3, 0]]
    assert wk.list_sequences([2, 0, 1]) == wk.list_sequences([3, 0, 2]) == []
    found = [sorted(moves for moves, _ in wk.list_sequences([2, 0, 2], system)) for system in SYSTEMS]
    assert found == [["SH SH LA SH RA", "SH SH SH RA LA"], ["SH LA SH SH RA"]]
    found = [
        (" ".join(wk.oracle([2, 0, 4, 2, 2], s).moves), len(wk.list_sequences([2, 0, 4, 2, 2], s))) for s in SYSTEMS
    ]
    assert found == [("SH SH LA SH SH LA RA SH RA", 3), ("SH LA SH SH LA SH RA SH RA", 1)]


def test_the_dynamic_oracle_counts_the_arcs_that_a_move_loses():
    for heads in all_trees(5, True, True)[::4]:
        run = sequences.Run(5, "arc-hybrid", False)

        def fewest_errors(run=run, heads=heads):
            if run._is_done:
                return sum(a != b for a, b in zip(run.heads, heads, strict=True))
            errors, costs = {}, {}
            for move in run._legal():
                costs[move] = hybrid_cost.plain(run.states, run.at, move, 5, np.array([0, *heads]))
                run._take(move)
                errors[move] = fewest_errors()
                run.at -= 1
            assert {m for m in costs if costs[m] == min(costs.values())} <= {
                m for m in errors if errors[m] == min(errors.values())
            }
            return min(errors.values())

        assert fewest_errors() == 0


@pytest.mark.parametrize("decoder", DECODERS)
def test_best_tree(decoder):
    found = [
        (tree.heads, tree.score) for tree in (wk.best_tree(SCORES, decoder, single_root=one) for one in (False, True))
    ]
    crossing = [([3, 4, 0, 0], 33), ([3, 4, 2, 0], 31)]
    assert found == (crossing if decoder == "chu-liu-edmonds" else [([3, 1, 0, 0], 31), ([4, 4, 2, 0], 29)])
    assert wk.best_tree(SCORES, decoder).working().result["score"] == found[1][1]


def test_structured_perceptron():
    scores, gold = np.array(SCORES), [3, 1, 4, 0]
    for heads, change in ((wk.best_tree(scores).heads, -1), (gold, 1)):
        scores[heads, range(4)] += change
    assert (wk.best_tree(scores).heads, wk.best_tree(scores).score) == (gold, 29)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("single_root", [True, False])
def test_decoders_against_exhaustive_search(decoder, single_root):
    for seed in range(150):
        rng, words = np.random.default_rng(seed), 1 + seed % 5
        scores = rng.integers(-4, 5 if seed % 2 else 100, (words + 1, words))
        trees = all_trees(words, decoder != "chu-liu-edmonds", single_root)
        found = wk.best_tree(scores if seed % 3 else scores.tolist(), decoder, single_root=single_root)
        assert found.heads in trees and found.score == scores[np.array(trees), range(words)].sum(axis=1).max()


def test_lifted_trees_are_projective_and_come_back():
    for heads in all_trees(5, False, True):
        lifted = lifting.lift(heads, list("abcde"))
        assert wk.is_projective(lifted[0]) and lifted[0].count(0) == 1
        lowered = lifting.lower(*lifted)
        assert lowered[0] in all_trees(5, False, True)
        if sum(a != b for a, b in zip(heads, lifted[0], strict=True)) == 1:
            assert lowered == (heads, list("abcde"))
