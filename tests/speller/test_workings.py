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


@pytest.mark.parametrize("seed", range(60))
def test_an_edit_distance_proves_itself(seed):
    rng = random.Random(seed)
    source, target = ("".join(rng.choices("abc", k=rng.randint(seed % 2, 5))) for _ in range(2))
    costs = {"substitute": rng.choice([1, 2, 0.3, "1/3"]), "delete": rng.choice([1, 0.5])}
    found = wk.edit_distance(source, target + "a", transpositions=rng.choice(["none", "restricted", "full"]), **costs)
    assert_proves_itself(found.working(), changes=None if seed < 5 else 10)


@pytest.mark.parametrize("length", [0, 29, 40, 400])
def test_a_long_edit_distance_is_checked_whole_and_drawn_in_part(length):
    source, target = ("".join(random.Random(seed).choices("abcd", k=length)) for seed in (1, 2))
    working = wk.edit_distance(source, target, transpositions="full").working()
    assert working.check().results > length
    assert working.render().count("\n") < 300


def test_learned_costs_prove_themselves(speller):
    assert_proves_itself(speller.distance("cheese", "chees").working())
    assert_proves_itself(speller.distance("from", "form").working())


def test_a_cell_shows_its_losers_in_the_form_of_the_costs():
    def lines(substitute):
        return wk.edit_distance("a", "b", substitute=substitute).working().render().splitlines()

    assert "D(1, 1) = min(0 + 1.5, 1 + 1, 1 + 1) = 1.5" in lines(1.5)
    assert "D(1, 1) = min(0 + 3/2, 1 + 1, 1 + 1) = 3/2 = 1.5" in lines(Fraction(3, 2))


def test_the_alignments_searched_are_all_paths_through_the_matrix():
    def paths(i, j):
        return 1 if not (i and j) else paths(i - 1, j) + paths(i, j - 1) + paths(i - 1, j - 1)

    values = {step.name: step.value for step in expressions_in(wk.edit_distance("table", "cab").working().steps)}
    assert values["alignments searched"] == paths(5, 3)
