import math
import re
import tomllib
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.classifier.algorithms import logistic
from workings.classifier.heads import Linear
from workings.teaching.catalog import class_of
from workings.teaching.kinds.classifiers import logistic as logistic_kinds

KINDS = ("perceptron", "naive-bayes", "logistic-step", "softmax")
FILE = tomllib.loads((Path(__file__).parent / "worked_cases.toml").read_text("utf-8"))
WORKED = [
    {name: value for name, value in case.items() if name not in ("id", "expect")}
    for case in FILE["cases"]
    if case["kind"] in KINDS
]
SOUP = {"kind": "naive-bayes", "classes": {"food": ["hot soup", "cold soup"], "weather": ["cold rain"]}}
STEP = {"kind": "logistic-step", "weights": [1, 0], "x": [1, 2], "y": 1, "rate": "0.1"}
POINTS = {"kind": "perceptron", "rows": [[0, 1], [1, 0], [1, 2]], "labels": ["a", "b", "a"], "epochs": 3}
ODD = [
    SOUP | {"text": "zzz"},
    SOUP | {"text": "soup " * 40},
    SOUP | {"text": "soup rain", "alpha": 0},
    SOUP | {"text": "soup cold", "alpha": 0},
    SOUP | {"text": "soup cold", "alpha": "1/3", "reduce_fractions": False, "log_base": 2},
    {
        "kind": "naive-bayes",
        "classes": {"雨": ["雨 冷"], "湯": ["湯 熱"], "日": ["熱"]},
        "text": "熱 湯",
        "alpha": "0.5",
    },
    STEP | {"rate": 0},
    STEP | {"weights": ["1000.1", -500], "bias": "1/3", "log_base": 10},
    POINTS | {"ties": "last", "bias": True},
    POINTS | {"labels": ["a", "b", "c"], "epochs": 50},
    POINTS | {"rows": [[999, -998] * 20, [997, 999] * 20, [999, -997] * 20]},
    {"kind": "softmax", "scores": [5]},
    {"kind": "softmax", "scores": [300, -300, 0], "right": 2},
    {"kind": "softmax", "scores": [0, 1], "base": "0.5", "reduce_fractions": False},
    {"kind": "softmax", "scores": list(range(30)), "base": 3, "right": 25},
]


@pytest.mark.parametrize("problem", [*WORKED, *ODD], ids=lambda problem: problem["kind"])
def test_worked_and_odd_problems_prove_themselves(problem):
    working = wk.solve(problem)
    assert_proves_itself(working)
    assert not re.search(r"\d{20}", working.render())


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", KINDS)
def test_drawn_problems_prove_themselves(kind, seed):
    assert_proves_itself(wk.solve({"kind": kind, **class_of(kind).draw(Random(seed))}))


def test_naive_bayes_names_its_words_and_keeps_the_form_of_alpha():
    shown = wk.solve(SOUP | {"text": "cold soup zzz"}).render()
    assert "P(soup | food) = (2 + 1) / (4 + 1 × 4) = 3/8" in shown and "unknown to the model: “zzz”" in shown
    assert "(2 + 0.25) / (4 + 0.25 × 4) = 0.45" in wk.solve(SOUP | {"text": "soup", "alpha": "0.25"}).render()
    assert "(2 + 1/4) / (4 + 1/4 × 4) = 9/20" in wk.solve(SOUP | {"text": "soup", "alpha": "1/4"}).render()
    assert wk.solve(SOUP | {"text": "soup " * 40}).result["joint"]["food"] == Fraction(2, 3) * Fraction(3, 8) ** 40


@pytest.mark.parametrize("log_base", ["e", 2])
@pytest.mark.parametrize("y", [0, 1])
@pytest.mark.parametrize("score", [-5000, -800, -60, -20, 6, 20, 60, 800])
def test_a_logistic_step_is_true_for_large_scores(score, y, log_base):
    working = wk.solve(STEP | {"weights": [score, 0], "y": y, "log_base": log_base})
    small = math.exp(-abs(score))
    is_right = (score > 0) == y
    loss = math.log1p(small) + (0 if is_right else abs(score))
    error = (small if is_right else 1) / (1 + small) * (1 if y else -1)
    found = [working.result["probability"], working.result["loss"], working.result["weights"][1]]
    expected = [(1 if score > 0 else small) / (1 + small), loss / (math.log(2) if log_base == 2 else 1), 0.2 * error]
    assert found == pytest.approx(expected, rel=1e-9, abs=0)
    assert_proves_itself(working)


def test_the_perceptron_shows_each_score_and_update():
    shown = wk.solve(POINTS).render()
    assert "w after step 2 = (0, 0) − (1, 0) = (-1, 0)" in shown
    assert "score at step 3 = (-1, 0) · (1, 2) = -1" in shown


@pytest.mark.parametrize(
    ("owner", "name", "wrong", "problem"),
    [
        (Linear, "scores", lambda scores: scores + 0.001, SOUP | {"text": "soup"}),
        (logistic_kinds, "softmax", lambda shares: shares[:, ::-1], {"kind": "softmax", "scores": [1, 2], "base": 2}),
        (logistic, "one_step", lambda found: (*found[:2], found[2] + 0.001), STEP),
    ],
)
def test_the_check_holds_a_problem_to_the_models_code(monkeypatch, owner, name, wrong, problem):
    true = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: wrong(true(*arguments)))
    with pytest.raises(wk.FalseWorkingError):
        wk.solve(problem).check()


@pytest.mark.parametrize(
    ("fields", "weights"),
    [
        ({"labels": [-1, 1, -1]}, {"1": [1, -2]}),
        ({"labels": [0, 1, 0]}, {"1": [1, -2]}),
        ({"labels": ["-1", "+1", "-1"], "positive": "+1"}, {"+1": [1, -2]}),
        ({"labels": ["-1", "+1", "-1"]}, {"-1": [-2, 1]}),
        ({"labels": [-1, 1, -1], "positive": -1}, {"-1": [-2, 1]}),
    ],
)
def test_the_positive_class_owns_the_weights(fields, weights):
    working = wk.solve({"kind": "perceptron", "rows": [[1, 1], [2, -1], [0, 1]], **fields})
    assert working.result["weights"] == weights
    is_surprising = fields == {"labels": ["-1", "+1", "-1"]}
    assert ("“-1” is the positive class here" in working.answer) == is_surprising
    assert_proves_itself(working)


def test_decimal_features_are_exact_even_at_a_tie():
    rows = [[0.1, 0.2, 0.3], [0.7, 0.7, -0.7], [1, 0.5, 0]]
    working = wk.solve({"kind": "perceptron", "rows": rows, "labels": [-1, 1, 1]})
    assert working.result["weights"] == {"1": [Fraction("0.9"), Fraction("0.3"), Fraction("-0.3")]}
    assert working.result["mistakes"] == [2] and "(0.9, 0.3, -0.3)" in working.answer
    assert_proves_itself(working)


@pytest.mark.parametrize("fields", [{"positive": "c"}, {"rows": [[1000]] * 3}, {"rows": [[1.00001]] * 3}])
def test_a_perceptron_refuses_what_it_cannot_work(fields):
    with pytest.raises(wk.UsageError):
        wk.solve(POINTS | fields)


def test_an_answer_keeps_its_fraction_unreduced():
    assert (
        "probability 2/4"
        in wk.solve({"kind": "softmax", "scores": [1, 1], "base": 2, "reduce_fractions": False}).answer
    )
