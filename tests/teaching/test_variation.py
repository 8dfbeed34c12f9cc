"""Variants of problems as a teacher writes them, and not as they are drawn."""

import tomllib
from pathlib import Path
from random import Random

import pytest

import workings as wk
from workings.teaching.asking.flaws import texts_in
from workings.teaching.asking.variation import shape_of, varied_fields
from workings.teaching.catalog import KINDS, class_of
from workings.teaching.problems.reading import read_problem

FILE = tomllib.loads(Path(__file__).with_name("worked_cases.toml").read_text("utf-8"))
SMALL_CASES = [case for case in FILE["cases"] if "followers" not in case]


@pytest.mark.parametrize("case", SMALL_CASES, ids=lambda case: case["kind"])
def test_a_worked_case_gains_no_field_and_can_keep_its_shape(case):
    fields = {name: value for name, value in case.items() if name not in ("id", "expect")}
    problem = read_problem({name: FILE["shared"].get(str(value), value) for name, value in fields.items()})
    random = Random(0)
    varied = [read_problem(varied_fields(problem, random)) for _ in range(10)]
    assert all(each.model_fields_set == problem.model_fields_set for each in varied)
    assert any(shape_of(each) == shape_of(problem) and each.own_fields() != problem.own_fields() for each in varied)


@pytest.mark.parametrize(
    "problem",
    [
        {"kind": "ngram", "counts": {"": 100, "a": 20, "b": 10, "a b": 4}, "history": "a", "word": "b"},
        {"kind": "softmax", "scores": [2, 0, 1], "right": 1},
        {"kind": "parameters", "network": "averaging", "words": 1000, "dim": 50},
        {"kind": "bpe", "merges": 768},
        {"kind": "longest-match", "vocabulary": ["un", "re", "##lock", "##load", "##ed", "##s"], "words": ["unlocks"]},
    ],
    ids=lambda problem: problem["kind"],
)
def test_variants_have_other_answers_to_as_many_blanks(problem):
    questions = wk.practice(problem, count=4)
    assert len({tuple(blank.answer for blank in question.blanks) for question in questions}) == 4
    assert len({(question.points, len(question.blanks)) for question in questions}) == 1


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "choice"])
def test_a_teachers_wording_shows_the_numbers_of_each_variant(kind):
    fields = {"kind": kind, **class_of(kind).draw(Random(2))}
    wording = "\n".join(f"Mine:\n{{{name}}}" for name in read_problem(fields).own_fields())
    questions = wk.practice(fields | {"question": wording}, count=2)
    first, second = (" ".join(texts_in(question.statement)) for question in questions)
    assert first.startswith("Mine:") and second.startswith("Mine:") and first != second
