import subprocess
import sys
from fractions import Fraction

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.problems.reading import read_problem

NETWORK = {
    "kind": "backprop",
    "inputs": [1, 2],
    "weights": [[[1, -1], [0.5, 1]], [[2, -1]]],
    "biases": [[0, 1], [0.5]],
    "target": [1],
    "rate": 0.1,
}


def backprop(expression, **values):
    return {"kind": "backprop", "expression": expression, "values": values}


def mistakes(fields):
    problem = read_problem(fields)
    return list(problem.misconceptions(problem.solve()))


def test_no_kind_imports_pytorch():
    code = "import sys, workings as wk; wk.practice('networks'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "text", ["(x + y) * z", "f = (x + y) × z", "f(x, y, z) = (x + y)·z", "q = x + y; f = q * z", "q = y − -x\n\nq*z\n"]
)
def test_an_expression_is_read_as_people_type_it(text):
    working = wk.solve(backprop(text, x=-2, y=5, z=-4))
    assert working.result == {"value": -12, "gradients": {"x": -4, "y": -4, "z": 3}}
    assert_proves_itself(working)


def test_constants_stay_exact():
    found = wk.solve(backprop("1/2 * (0.1 * w₁ - 1)²", **{"w₁": 3})).result
    assert found == {"value": Fraction("0.245"), "gradients": {"w1": Fraction("-0.07")}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x", "cannot be read"),
        ("x + y", "“y” has no value"),
        ("3 + 4", "does not depend on “x”"),
        ("h = x + 1; x * 2", "does not depend on “h”"),
        ("x = x + 1", "twice"),
        ("x + 1; x", "has no name"),
        ("x.real", "no operation"),
        ("abs(x)", "no operation"),
        ("max(x)", "no operation"),
        ("x + 'a'", "no operation"),
        ("1 / (x - 2)", "no finite value"),
        ("ln(-x)", "no finite value"),
        ("sqrt(x - 2)", "no finite value"),
        ("((x ^ 9999) ^ 9999) ^ 9999", "is over"),
        ("tanh(x * 1e15)", "lost in the rounding"),
        ("x * 1e999", "too many digits"),
        ("-" * 900 + "x", "over 40 operations|cannot be read"),
        ("(" * 400 + "x" + ")" * 400, "cannot be read"),
        (" ", "empty"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_expression_is_refused(text, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.solve(backprop(text, x=2))


def test_a_network_by_hand():
    working = wk.solve(NETWORK)  # h = (0, 3.5), and the output is −3
    gradients = working.result["gradients"]
    assert working.result["value"] == 8
    assert [gradients[name] for name in ("W2[1, 2]", "b2[1]", "W1[2, 2]", "W1[1, 2]")] == [-14, -4, 8, 0]
    assert working.result["updated"]["W1[2, 2]"] == Fraction("0.2")
    assert_proves_itself(working)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"inputs": [1]}, "layer 1"),
        ({"biases": [[0, 1]]}, "biases"),
        ({"target": [1, 0]}, "target"),
        ({"target": [2], "loss": "cross-entropy"}, "probabilities"),
        ({"expression": "x"}, "neither"),
    ],
)
def test_a_network_that_does_not_fit_is_refused(change, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.solve(NETWORK | change)


def test_mistaken_gradients():
    assert {mistake.result["gradients"]["x"] for mistake in mistakes(backprop("x * (x + 1)", x=3))} == {3, 4}
    [open_relu] = mistakes(NETWORK)
    assert open_relu.result["gradients"]["W1[1, 2]"] == -16


def test_mistaken_counts_of_a_bert_layer():
    fields = {"kind": "parameters", "network": "transformer", "dim": 768, "heads": 12}
    assert wk.solve(fields).result == {"parameters": 7_087_872}
    left_out = {7_087_872 - mistake.result["parameters"] for mistake in mistakes(fields)}
    assert left_out == {4 * 768 + 3072 + 768, 4 * 768, 768 * 768 + 768}


@pytest.mark.parametrize(
    "fields", [{"network": "averaging", "words": 15000, "dim": 100}, {"network": "transformer", "dim": 64, "heads": 8}]
)
def test_varied_parameters_gain_no_fields(fields):
    for question in wk.practice({"kind": "parameters", **fields}, vary=True, count=4):
        assert question.solution.result.keys() == {"parameters"}
        assert "hidden layer of" not in question.working().render() or fields["network"] == "transformer"


def test_attention_states_its_keys_and_values_and_asks_no_masked_weight():
    [question] = wk.practice({"kind": "attention", "queries": [[1, 0], [0, 2]], "causal": True})
    assert "2 (0, 2) (0, 2) (0, 2)" in " ".join(question.working().render().split())
    assert [blank.place for blank in question.blanks] == [(1, 1), (1, 2), None]


@pytest.mark.parametrize(
    "problem",
    [
        {"kind": "attention", "queries": [[10**15]]},
        {"kind": "attention", "queries": [[1] * 60] * 30},
        {"kind": "rnn", "inputs": [1, 1], "recurrent": 10**15},
    ],
)
def test_numbers_too_large_to_work_are_refused(problem):
    with pytest.raises(wk.WorkingsError, match="10,000"):
        wk.solve(problem)


def test_masking_does_not_ask_one_count_twice():
    [question] = wk.practice({"kind": "masking", "tokens": 200, "rate": 0.15})
    assert [blank.answer for blank in question.blanks] == ["30", "24", "3"]
