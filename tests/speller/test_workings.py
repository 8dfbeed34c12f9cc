import math
import random
from fractions import Fraction

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.explain.steps import expressions_in

TEXTS = [
    "we paint a hose red",
    "The rabit didnt go, alot.",
    "He came form the farm in Febuary, and I can’t see teh dgo",
    "overthe fence, some times `teh code` Teh Teh",
    "chese",
    "we ride a horse home",
    "Das ist leider nicht mein Problem",
    "猫 🙂",
    "",
    "we paint a hose red and ride a hors home. " * 40,
]


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: text[:20])
@pytest.mark.parametrize("threshold", [0.5, 0.999])
def test_a_correction_proves_itself(speller, text, threshold):
    working = speller.explain(text, threshold=threshold)
    assert working.result == speller.correct(text, threshold=threshold)
    if text:
        assert_proves_itself(working, changes=10)
    working.check()


@pytest.mark.parametrize("text", ["the chese", "chese", "thecheese"])
def test_a_speller_without_a_corpus_proves_itself(text):
    assert_proves_itself(wk.Speller.from_dictionary({"the": 90, "cheese": 5, "chase": 3}).explain(text))


def test_a_corrections_prior_is_its_share_of_the_corpus():
    corpus = ["the cheese was cold"] * 30 + ["the soup was hot"] * 70
    working = wk.Speller.train(corpus).explain("the chese was cold")
    values = {step.name: step.value for step in expressions_in(working.steps)}
    assert values["count(cheese)"] == 30
    assert values["prior(cheese)"] == pytest.approx(math.log(400 / 30), abs=0.3)
    assert "/ 30) = " in working.render()
