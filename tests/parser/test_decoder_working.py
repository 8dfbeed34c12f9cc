"""The working of `best_tree`, against trees that are listed one by one."""

import numpy as np
import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.explain.steps import Formula, expressions_in
from workings.parser.decoding import DECODERS

SCORES = [[3, 3, 7, 8], [0, 7, 2, 3], [5, 0, 5, 1], [9, 1, 0, 3], [7, 9, 2, 0]]
each_search = pytest.mark.parametrize(("decoder", "single_root"), [(d, one) for d in DECODERS for one in (True, False)])


def values_in(working):
    return {item.name: item.value for item in expressions_in(working.steps) if isinstance(item, Formula)}


@each_search
def test_the_runner_up_and_the_counts_are_those_of_exhaustive_search(decoder, single_root):
    for seed in range(20):
        rng, words = np.random.default_rng(seed), 1 + seed % 5
        scores = rng.integers(-2, 3 if seed % 2 else 100, (words + 1, words))  # few values make ties
        working = wk.best_tree(scores if seed % 3 else scores.tolist(), decoder, single_root=single_root).working()
        trees = wk.list_trees(words, projective=decoder != "chu-liu-edmonds", single_root=single_root)
        totals = np.sort(scores[np.array(trees), range(words)].sum(axis=1))
        values = values_in(working)

        assert_proves_itself(working, changes=8)
        assert values["trees searched"] == len(trees)
        assert values.get("lead") == (totals[-1] - totals[-2] if words > 1 else None)
        if decoder != "chu-liu-edmonds":
            [claimed] = [value for name, value in values.items() if name.startswith("cells filled")]
            assert claimed == sum(name[:2] in ("O(", "C(", "B(") for name in values)


@pytest.mark.parametrize("decoder", DECODERS)
def test_no_number_can_be_changed_unnoticed(decoder):
    assert_proves_itself(wk.best_tree([row[:3] for row in SCORES[:4]], decoder).working(), changes=None)


def test_each_cell_has_its_line_with_the_losers():
    lines = [line.strip() for line in wk.best_tree(SCORES).working().render().splitlines()]
    assert "O(4, 1) = max(14, 7 + 2, 12) + 7 = 21" in lines
    assert "C(4, 1) = max(21, 14 + 5, 2 + 16) = 21" in lines
    assert sum(line[:2] in ("O(", "C(") and line[2].isdigit() and " = " in line for line in lines) == 24


def test_a_cycle_shows_what_each_arc_into_it_would_gain():
    assert (
        "gain(c1) = max(3 − 9, 3 − 9, 7 − 5, 8 − 3) = 5" in wk.best_tree(SCORES, "chu-liu-edmonds").working().render()
    )


def test_decimals_stay_decimals():
    assert "score = 0.4 + 0.25 = 0.65" in wk.best_tree([[0.1, 0.25], [0, 0.2], [0.4, 0]]).working().render()


@each_search
@pytest.mark.parametrize("words", [8, 20, 110])
def test_a_long_sentence_has_a_short_working(decoder, single_root, words):
    scores = np.random.default_rng(words).normal(size=(words + 1, words))
    working = wk.best_tree(scores, decoder, single_root=single_root).working()
    assert working.check().results == words + 1
    assert len(working.render().splitlines()) < 200 + words


def test_a_wrong_chart_is_found_out():
    tree = wk.best_tree(SCORES)
    tree.chart.complete[2, 4] += 1
    with pytest.raises(wk.FalseWorkingError, match=r"C\(2, 4\)"):
        tree.working().check()


def test_each_word_needs_a_name():
    with pytest.raises(wk.UsageError, match="has 4 words, not 2"):
        wk.best_tree(SCORES).working(["dogs", "bark"])
