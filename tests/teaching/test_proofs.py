from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.catalog import KINDS, class_of

COURSES = [
    {},
    {"ties": "last", "orientation": "columns", "reduce_fractions": False, "log_base": 10},
    {"end_state": False, "artificial_root": True, "log_base": "e", "nucleus": "more-than"},
]


@pytest.mark.parametrize("course", COURSES, ids=["usual", "transposed", "open-ended"])
@pytest.mark.parametrize("kind", KINDS)
def test_random_problems_prove_themselves(kind, course):
    first, *others = wk.practice(kind, count=6, seed=1, course=course)
    assert_proves_itself(first.solution, changes=15)
    for question in others:
        assert question.solution.check().formulas


@pytest.mark.parametrize("kind", KINDS)
def test_a_problem_with_new_numbers_proves_itself(kind):
    problem = {"kind": kind, **class_of(kind).draw(Random(0))}
    for question in wk.practice(problem, count=3, vary=True):
        assert question.solution.check().formulas


def test_a_statement_keeps_the_form_of_what_was_typed():
    tables = {"transition": {"BOS": {"N": "8/10", "V": "2/10"}, "N": {"N": 1}, "V": {"V": 1}}}
    emission = {"N": {"fish": "1/2"}, "V": {"fish": "1/3"}}
    drawn = wk.solve({"kind": "viterbi", "words": "fish", "emission": emission, **tables}).render()
    assert "8/10 (0.8)" in drawn

    vectors = {"happy": [1200, 0], "glad": [0, 1], "joyful": [1, 1]}
    drawn = wk.solve(
        {"kind": "retrofit", "vectors": vectors, "links": [["happy", "glad"], ["glad", "joyful"]]}
    ).render()
    assert "(1,200; 0)" in drawn
    assert "links “happy” with “glad”, and “glad” with “joyful”" in drawn
