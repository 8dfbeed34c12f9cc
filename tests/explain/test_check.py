import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from proofs import assert_proves_itself, unnoticed_changes

import workings as wk
from workings.core.exact import parse_number
from workings.explain.expression import Given, Reference, Symbol, argmax, dot, least, ln, log2, most, sqrt, total
from workings.explain.layout import arc_lines, equation
from workings.explain.notation import plain
from workings.explain.steps import Arcs, Formula, Note, Table, premise
from workings.explain.values import show
from workings.explain.working import Working


def trellis():
    noun, verb = premise("δ(1, N)", 21), premise("δ(1, V)", 18)
    cell = Formula("δ(2, N)", least(noun + 7, verb + 5) + 6, 29)
    table = Table("", ["", "1", "2"], [["N", noun, cell], ["V", verb, None]], order="columns")
    return Working("", {"cost": 29}, [table], answer="It costs 29.", conclusion={"cost": cell})


def test_a_cell_has_its_line_and_knows_its_sources():
    working = trellis()
    assert "δ(2, N) = min(21 + 7, 18 + 5) + 6 = 29" in working.render()
    assert working.steps[0].sources() == {(0, 2): [(0, 1), (1, 1)]}


def test_the_check_fails_when_any_one_number_is_changed():
    assert_proves_itself(trellis(), changes=None)


def test_a_number_that_no_step_uses_is_noticed_by_these_tests():
    working = trellis()
    loose = Working("", working.result, [*working.steps, Table("", (), [[3]])], conclusion=working.conclusion)
    assert len(unnoticed_changes(loose)) == 1


@pytest.mark.parametrize(
    ("steps", "result", "message"),
    [
        ([Formula("x", Given(2) + 2, 5)], 5, r"in x, 2 \+ 2 is 4, not 5"),
        ([Formula("x", Given(2) + 2)], 5, "the result is 5, but x is 4"),
        ([Formula("x", Given(1) / 3, 0.3333)], 0.3333, "1 / 3 is 1/3, not 0.3333"),
        ([Formula("x", Reference("y", 2) + 2)], 4, "x takes y to be 2, but no step gives it"),
        ([Formula("x", Reference("y", 2) + 2), premise("y", 3)], 4, "x takes y to be 2, but it is 3"),
        ([Formula("x", Reference("x", 4))], 4, "x is not calculated from anything"),
        ([Formula("x", Symbol("y") + 1, 4)], 4, "x is not calculated from anything"),
        ([Formula("x", argmax({"a": 1, "b": 2}), "a")], "a", "is b, not a"),
    ],
)
def test_a_false_step_is_named(steps, result, message):
    with pytest.raises(wk.FalseWorkingError, match=message):
        Working("", result, steps, conclusion=steps[0]).check()


@pytest.mark.parametrize("result", [4, "label", {"words": ["a"]}, {"x": 4, "y": 1}])
def test_a_result_that_no_step_gives_fails(result):
    x = Formula("x", Given(2) + 2)
    conclusion = {"x": x} if result == {"x": 4, "y": 1} else None
    with pytest.raises(wk.FalseWorkingError, match="no step gives"):
        Working("", result, [x, Note("2 + 2 = 5")], conclusion=conclusion).check()


def test_either_of_two_that_tie_may_win():
    for winner in "ab":
        choice = Formula("best", argmax({"a": 0.1 + 0.2, "b": 0.3, "c": 0}), winner)
        assert Working("", winner, [choice], conclusion=choice).check() == (1, 1)


@pytest.mark.parametrize("seed", range(20))
def test_floats_of_32_bits_get_the_room_that_they_need_and_little_more(seed):
    left, right = np.random.default_rng(seed).normal(size=(2, 300)).astype(np.float32)

    def check(value):
        product = Formula("product", dot(left, right), value)
        return Working("", value, [product], conclusion=product).check()

    check(left @ right)
    with pytest.raises(wk.FalseWorkingError):
        check(left @ right + np.float32(0.002))


def random_expression(rng, depth):
    if not depth:
        return Given(rng.choice([rng.randint(-9, 9), Fraction(rng.randint(-9, 9), 7), parse_number("0.25")]))
    left, right = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    options = [left + right, left - right, left * right, -left, left**2, most(left, right)]
    return rng.choice([*options, left / right] if right.value else options)


@pytest.mark.parametrize("seed", range(300))
def test_what_is_printed_reads_back_as_the_same_number(seed):
    expression = random_expression(random.Random(seed), 4)
    python = plain(expression).translate(str.maketrans({"×": "*", "−": "-", "^": "**"}))
    assert eval(python, {"max": max}) == pytest.approx(float(expression.value), abs=1e-9)


@pytest.mark.parametrize(
    ("expression", "line"),
    [
        (Given(parse_number("0.2")) * 2462 / 11218, "x = 0.2 × 2,462 / 11,218 = 0.0438937"),
        (Given(parse_number("0.16")) * parse_number("0.24"), "x = 0.16 × 0.24 = 0.0384"),
        (Given(Fraction(4, 25)) * Fraction(6, 25), "x = 4/25 × 6/25 = 24/625 = 0.0384"),
        (Given(1) / 3, "x = 1/3 ≈ 0.333333"),
        (Given(2) / 6, "x = 2 / 6 = 1/3 ≈ 0.333333"),
        (Given(Fraction(1, 3)) ** 700, "x = (1/3) ^ 700 = 1.03543e-334"),
        (Given(5) ** 1 - log2(1) + Given(0) * Fraction(1, 4) + 2, "x = 5 + 2 = 7"),
        ((Given(0) + 1) / 8, "x = (0 + 1) / 8 = 1/8 = 0.125"),
        (total([0.1, 0.2, -0.3]), "x = 0.1 + 0.2 − 0.3 = 0"),
        (sqrt(Given(9) + 16) - ln(math.e), "x = √(9 + 16) − ln(2.71828) = 4"),
    ],
)
def test_numbers_keep_their_form_and_idle_terms_go(expression, line):
    assert equation(Formula("x", expression)) == line


def test_a_zero_is_not_the_rounding_error_of_a_kernel():
    assert show(Formula("cosine", dot([0.6, 0.8], [0.8, -0.6]), np.float32(7.15256e-09)).value) == "0"
    assert show(Formula("small", Given(1e-9) * 2, 2e-9).value) == "2e-09"


def test_a_working_survives_pickling():
    assert pickle.loads(pickle.dumps(trellis())).check() == (1, 1)


def test_each_renderer_sets_mathematics():
    working = Working("", None, [Formula("p", (Given(2) + 1) / 7)])
    assert "<mfrac><mrow><mn>2</mn><mo>+</mo><mn>1</mn></mrow><mn>7</mn></mfrac>" in working.render("html")
    assert r"\frac{2 + 1}{7}" in working.render("latex")
    assert r"p $= \frac{2 + 1}{7} = \frac{3}{7} \approx 0.428571$" in working.render("markdown")


def test_the_terminal_draws_a_chain_unlike_a_flat_tree():
    def drawn(heads):
        return [line.split()[0] for line in arc_lines(Arcs(list("abc"), [""] * 3, heads, [""] * 3))]

    assert drawn([0, 1, 1]) != drawn([0, 1, 2])
