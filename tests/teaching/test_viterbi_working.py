"""The working of a `viterbi` problem, and the slips in its tables that are refused."""

import itertools
import math
import random
from fractions import Fraction

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.kinds.sequences.trellises import Viterbi

TRANSITION = {"BOS": {"N": 0.8, "V": 0.2}, "N": {"N": 0.4, "V": 0.6}, "V": {"N": 0.7, "V": 0.3}}
EMISSION = {"N": {"we": 0.4, "can": 0.2, "fish": 0.4}, "V": {"we": 0.1, "can": 0.5, "fish": 0.4}}


def solve(**changes):
    problem = {"kind": "viterbi", "words": "we can fish", "transition": TRANSITION, "emission": EMISSION}
    return wk.solve(problem | changes)


@pytest.mark.parametrize("seed", range(12))
def test_a_drawn_problem_proves_itself(seed):
    conventions = {"end_state": seed % 2 == 0, "ties": ["first", "last"][seed % 3 == 0]}
    conventions |= {"orientation": ["rows", "columns"][seed % 4 == 0]}
    assert_proves_itself(solve(**Viterbi.draw(random.Random(seed)), conventions=conventions))


@pytest.mark.parametrize("scores", ["costs", "probabilities"])
@pytest.mark.parametrize("words", ["we", "we can fish", "we can fish " * 4])
def test_tables_with_gaps_prove_themselves(scores, words):
    emission = {"N": {"we": 0.4, "fish": 0.4}, "V": {"can": 0.5, "fish": 0}}
    transition = TRANSITION | {"V": {"N": 1}}
    assert_proves_itself(solve(scores=scores, words=words, emission=emission, transition=transition))


def test_each_cell_has_its_line_with_the_losers():
    transition = {"BOS": {"N": 20, "V": 10}, "N": {"N": 7, "V": 1}, "V": {"N": 5, "V": 2}}
    emission = {"N": {"we": 1, "can": 6}, "V": {"we": 8, "can": 3}}
    text = solve(scores="costs", words="we can", transition=transition, emission=emission).render()
    assert "δ(2, N) = min(21 + 7, 18 + 5) + 6 = 29" in text and "δ(2, V) = min(21 + 1, 18 + 2) + 3 = 23" in text
    assert "δ(t, j) = min over i" in text and "words × tags²" in text and "paths searched = 2 ^ 2 = 4" in text


def test_decimals_in_give_decimals_out():
    working = solve()
    assert "δ(3, N) = max(0.0256 × 0.4, 0.096 × 0.7) × 0.4 = 0.02688" in working.render()
    assert "/625" not in working.render()
    chances = [
        math.prod(Fraction(str(TRANSITION[a][b])) for a, b in itertools.pairwise(["BOS", *tags]))
        * math.prod(Fraction(str(EMISSION[tag][word])) for tag, word in zip(tags, ["we", "can", "fish"], strict=True))
        for tags in itertools.product("NV", repeat=3)
    ]
    assert (working.result["probability"], working.result["sum"]) == (max(chances), sum(chances))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transition": TRANSITION | {"N": {"N": 0.9, "V": 0.6}}}, "transition.N add up to 1.5"),
        ({"transition": TRANSITION | {"N": {"N": 0.41, "V": 0.6}}}, "transition.N add up to 1.01"),
        ({"emission": EMISSION | {"V": {"we": "1/2", "can": "1/2", "fish": "1/2"}}}, "emission.V add up to 3/2"),
        ({"transition": {"BOS": TRANSITION["BOS"], "N": TRANSITION["N"]}}, "the tag V has no row of transitions"),
        ({"emission": {"N": EMISSION["N"]}}, "no tag with emissions called 'V'"),
        ({"emission": EMISSION | {"V": {"cna": 0.5}}}, "emission.V has “cna”.* lacks “can”"),
        ({"emission": EMISSION | {"V": {"we": 0.1, "can": 0.5, "fisj": 0.4}}}, "emission.V has “fisj”.* lacks “fish”"),
        ({"emission": EMISSION | {"V": {"we": 0.1, "Can": 0.5, "fish": 0.4}}}, "emission.V has “Can”.* lacks “can”"),
    ],
)
def test_a_slip_is_refused(changes, message):
    with pytest.raises(wk.UsageError, match=message):
        solve(**changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"emission": {"N": {"we": 0.1, "cat": 0.2, "fish": 0.1}, "V": {"can": 0.01}}},
        {"emission": {"N": {"we": 0.34, "can": 0.33, "fish": 0.34}, "V": EMISSION["V"]}},
        {"emission": {"N": EMISSION["N"] | {"cna": 0}, "V": {"cna": 0.5}}},
        {"transition": TRANSITION | {"V": {}}},
        {"transition": {"BOS": TRANSITION["BOS"]}, "words": "we"},
    ],
    ids=["excerpts", "rounded", "both meant", "nothing follows", "one word"],
)
def test_what_a_textbook_leaves_out_is_no_slip(changes):
    assert solve(**changes).result["tags"][0] == "N"
