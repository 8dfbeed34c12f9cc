from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.kinds.trees.cky import Cky

TREES = ["(S (NP (N we)) (VP (V help) (NP (N them))))", "(S (NP (N we)) (VP (V help) (NP (D the) (A old) (N dog))))"]


@pytest.mark.parametrize("seed", range(10))
def test_drawn_problems_prove_themselves_in_decimals(seed):
    working = wk.solve({"kind": "cky", **Cky.draw(Random(seed))})
    assert working.result["parses"] in (2, 3) and "/" not in working.answer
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


FISHING = """
S -> NP VP [1]
VP -> V NP [0.6] | VP PP [0.4]
NP -> NP PP [0.2] | 'we' [0.3] | 'fish' [0.4] | 'nets' [0.1]
PP -> P NP [1]
V -> 'catch' [1]
P -> 'with' [1]
"""


def test_the_chart_is_filled_in_from_the_narrow_spans_to_the_wide():
    [question] = wk.practice({"kind": "cky", "grammar": FISHING, "sentence": "we catch fish with nets"})
    cells = {blank.label.partition("best ")[2]: blank.answer for blank in question.blanks if blank.place}
    assert cells == {
        "VP from 1 to 3": "0.24",
        "PP from 3 to 5": "0.1",
        "S from 0 to 3": "0.072",
        "NP from 2 to 5": "0.008",
        "VP from 1 to 5": "0.0096",
        "S from 0 to 5": "0.00288",
    }
    order = list(cells)
    assert order.index("NP from 2 to 5") < order.index("VP from 1 to 5") < order.index("S from 0 to 5")
    assert [blank.answer for blank in question.blanks if not blank.place][1:] == ["2", "0.00432"]


def test_without_probabilities_the_chart_holds_symbols():
    grammar = "S -> N V\nN -> 'fish' | 'we' | N N\nV -> 'fish'"
    [question] = wk.practice({"kind": "cky", "grammar": grammar, "sentence": "fish fish we"})
    cells = {blank.place: blank.answer for blank in question.blanks if blank.place}
    assert cells == {(0, 1): "N V", (1, 2): "N V", (2, 3): "N", (0, 2): "N S", (1, 3): "N", (0, 3): "N"}
    assert_proves_itself(question.solution)


def test_a_chart_that_would_take_long_is_refused():
    symbols = [f"X{n}" for n in range(6)]
    pairs = " | ".join(f"{left} {right}" for left in symbols for right in symbols)
    with pytest.raises(wk.WorkingsError, match="too many"):
        wk.solve({"kind": "cky", "grammar": "\n".join(f"{x} -> {pairs} | 'a'" for x in symbols), "sentence": "a " * 20})
