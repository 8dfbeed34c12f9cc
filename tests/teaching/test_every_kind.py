"""What a teacher needs of every kind, to hand its questions out unchanged."""

import re
from functools import cache
from random import Random

import pytest

import workings as wk
from workings.core.options import settings_from
from workings.explain.values import is_number
from workings.teaching import catalog
from workings.teaching.asking.flaws import flaws_of, shown_answers, texts_in
from workings.teaching.asking.variation import shape_of, varied_fields
from workings.teaching.practising import variants_of
from workings.teaching.problems import examples
from workings.teaching.problems.reading import read_problem
from workings.teaching.settings import DrawingOptions
from workings.teaching.solving import solved, written

CALCULATIONS = [kind for kind in catalog.KINDS if kind != "choice"]
FIELD_NAME = re.compile(r"\b[a-z]{2,}_[a-z]{2,}\b")
pytestmark = pytest.mark.parametrize("kind", CALCULATIONS)


@cache
def variants(topic):
    return [question for [question] in variants_of([topic], range(4), settings_from(DrawingOptions, {}))]


def drawn(kind, seed):
    return read_problem({"kind": kind, **catalog.class_of(kind).draw(Random(seed))})


def test_questions_are_seeded_and_their_keys_are_marked_right(kind):
    assert variants(kind)[0].working() == wk.practice(kind)[0].working()
    for question in [*variants(kind), *variants(examples.example(kind))]:
        for blank in question.blanks:
            assert blank.mark(blank.answer) and not blank.mark("12345") and not blank.mark("") and blank.steps, blank


def test_it_is_worded_in_sentences_without_the_names_of_fields(kind):
    for question in variants(kind):
        texts = [*texts_in(question.statement), *(blank.label for blank in question.blanks)]
        assert not FIELD_NAME.findall(" ".join(texts))
        assert len({blank.label for blank in question.blanks}) == len(question.blanks)


def test_no_answer_is_shown(kind):
    assert not [answer for question in variants(kind) for answer in shown_answers(question)]


def test_answers_suit_pencil_and_paper_and_are_not_trivial(kind):
    assert not [flaw for question in variants(kind) for flaw in flaws_of(drawn(kind, 0), question)]


def test_no_blank_has_the_same_answer_whatever_the_numbers(kind):
    answers = {}
    for question in wk.practice(kind, count=10):
        for blank in question.blanks:
            answers.setdefault(blank.label, []).append(blank.answer)
    assert not [label for label, given in answers.items() if len(given) == 10 and len(set(given)) == 1]


def test_variants_differ_and_have_equal_points(kind):
    for questions in (variants(kind), variants(examples.example(kind))[:3]):
        assert len({question.working().render() for question in questions}) == len(questions)
        assert len({question.points for question in questions}) == 1


def test_varying_keeps_the_shape(kind):
    for seed in range(3):
        problem, random = drawn(kind, seed), Random(seed)
        varied = [read_problem(varied_fields(problem, random)) for _ in range(5)]
        assert all(each.model_fields_set == problem.model_fields_set for each in varied)
        assert any(shape_of(each) == shape_of(problem) and each.own_fields() != problem.own_fields() for each in varied)


def test_each_misconception_can_lead_to_a_wrong_answer(kind):
    misleads = {}
    for seed in range(12):
        problem = drawn(kind, seed)
        solution = solved(problem)
        cells = {cell.name: cell.value for cell in solution.table.formulas().values()} if solution.table else {}
        for mistake in problem.misconceptions(solution):
            assert mistake.result.keys() <= solution.result.keys()
            pairs = [(value, solution.result[name]) for name, value in mistake.result.items()]
            pairs += [(value, cells.get(name)) for name, value in mistake.cells.items()]
            misleads[mistake.remark] = misleads.get(mistake.remark) or any(differ(*pair) for pair in pairs)
    assert all(misleads.values()), misleads


def differ(wrong, right):
    if is_number(wrong) and is_number(right):
        return float(wrong) != pytest.approx(float(right))
    return written(wrong) != written(right)
