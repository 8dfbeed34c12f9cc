from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.kinds.trees import Cky

TREES = ["(S (NP (N we)) (VP (V help) (NP (N them))))", "(S (NP (N we)) (VP (V help) (NP (D the) (A old) (N dog))))"]


@pytest.mark.parametrize("seed", range(10))
def test_drawn_problems_prove_themselves_in_decimals(seed):
    working = wk.solve({"kind": "cky", **Cky.draw(Random(seed))})
    assert working.result["parses"] == 2 and "/" not in working.answer
    assert_proves_itself(working)


@pytest.mark.parametrize("reduce_fractions", [True, False])
@pytest.mark.parametrize(
    "fields",
    [
        {"trees": TREES, "sentence": "them help the old dog"},
        {"trees": TREES, "parents": 1, "sentence": "them help we"},
        {"trees": TREES, "sentence": "help them"},
        {"grammar": "S -> S S | 'a'", "sentence": "a " * 20},
        {"grammar": "S -> S S | 'a'", "sentence": "b"},
        {"grammar": "S -> A [1]\nA -> S [1/3] | 'x' [2/3]", "sentence": "x"},
    ],
)
def test_problems_prove_themselves(fields, reduce_fractions):
    assert_proves_itself(wk.solve({"kind": "cky", **fields}, course={"reduce_fractions": reduce_fractions}), 15)


def test_rules_are_counted_in_the_open():
    assert "P(NP → N) = 3/4" in (text := wk.solve({"kind": "cky", "trees": TREES, "sentence": "we help we"}).render())
    assert "P(V → 'help') = 2 / 2 = 1" in text
