import tomllib
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching import catalog

KINDS = ("contexts", "ppmi", "skip-gram-step", "hierarchical-softmax", "sampling", "retrofit", "debias", "analogy")
WORKED = [
    {name: value for name, value in case.items() if name not in ("id", "expect")}
    for case in tomllib.loads(Path(__file__).with_name("worked_cases.toml").read_text("utf-8"))["cases"]
    if case["kind"] in KINDS
]
STEP = {"kind": "skip-gram-step", "target": [3, 4], "positive": [1, 0], "negatives": [[4, 3]], "rate": "0.1"}
PPMI = {"kind": "ppmi", "columns": ["x", "y"], "counts": {"a": [1, 5], "b": [4, 2], "c": [0, 0]}}
RING = {"kind": "retrofit", "vectors": {"a": [1, 0], "b": [0, 2], "c": [3, 3], "d": [-1, 5]}}
ODD = [
    STEP,
    STEP | {"target": [3000, 4000], "positive": ["0.01", 0]},
    STEP | {"target": ["0.01", 0], "positive": [900, 1], "negatives": [[-900, 1]], "rate": 5},
    STEP | {"target": [0, 0], "rate": 0},
    PPMI | {"shift": "1.5", "conventions": {"log_base": 10, "orientation": "columns"}},
    PPMI | {"counts": {"a": [1, 3], "b": [7, 21]}},
    RING | {"links": ["ab", "bc", "cd", "da"], "beta": 1000},
    RING | {"links": ["ab"], "beta": 0},
    RING | {"links": []},
    {"kind": "debias", "direction": [1, 1, 0], "word": [1, 2, 3], "pair": [[1, -1, 1], [1, -1, 1]]},
    {"kind": "sampling", "counts": [5, 1], "threshold": "0.5", "frequency": "0.1", "window": 1},
    {"kind": "contexts", "inputs": [[0]], "outputs": [[1], [2]], "right": 1, "conventions": {"log_base": 2}},
]


@pytest.mark.parametrize("problem", WORKED + ODD, ids=lambda problem: problem["kind"])
def test_a_worked_or_odd_problem_proves_itself(problem):
    if "links" in problem:
        problem = problem | {"links": list(map(list, problem["links"]))}
    assert_proves_itself(wk.solve(problem))


@pytest.mark.parametrize("kind", KINDS)
def test_drawn_problems_prove_themselves(kind):
    for seed in range(30):
        working = wk.solve({"kind": kind, **catalog.class_of(kind).draw(Random(seed))})
        assert working.check().results
        if seed < 3:
            assert_proves_itself(working, 15)


def test_losses_are_true_beyond_the_trainers_clamp():
    working = wk.solve(STEP)
    assert working.result["loss_before"] == pytest.approx(24.0486, abs=1e-4)
    assert working.result["loss_after"] == pytest.approx(19.32, abs=5e-3)
    assert "beyond ±16" in working.render()
    assert "beyond ±16" not in wk.solve(STEP | {"target": [1, 1]}).render()


def test_a_coordinate_that_cancels_is_zero():
    working = wk.solve(STEP | {"target": ["0.15", 0], "positive": [0, 1], "negatives": [[0, 1]], "rate": "0.3"})
    assert working.result["target"] == [0.15, 0]
    working = wk.solve(STEP | {"target": [3, 1], "positive": ["-0.15", "0.45"], "negatives": [[0, 0]]})
    assert working.result["positive"][0] == 0
    assert "e-" not in working.render().replace("Skip-gram", "")


def test_retrofitting_is_solved_as_the_model_converges():
    links = [["a", "b"], ["b", "c"], ["c", "d"], ["d", "a"]]
    working = wk.solve(RING | {"links": links})
    found = wk.Vectors.from_vectors(RING["vectors"]).retrofit(links).matrix
    np.testing.assert_allclose(np.array(list(working.result["vectors"].values()), float), found, atol=1e-5)
    assert "Eliminate q(a)" in working.render()


def test_decimals_in_mean_decimals_out():
    working = wk.solve({"kind": "retrofit", "vectors": {"a": ["0.3"], "b": ["0.9"]}, "links": [["a", "b"]]})
    assert working.result["vectors"] == {"a": [Fraction(1, 2)], "b": [Fraction(7, 10)]}
    assert "“a” to (0.5); “b” to (0.7)" in working.answer


def test_ppmi_is_the_answer_of_its_problem():
    small = wk.solve({"kind": "ppmi", "columns": ["a", "b"], "counts": {"x": [4, 0], "y": [0, 4]}})
    assert small.answer == "The PPMI with “a”, “b” is (1, 0) for “x”; (0, 1) for “y”."
    counts = {"x": [1, 1, 1, 1, 1, 1, 0], "y": [0, 0, 0, 0, 0, 0, 2]}
    large = wk.solve({"kind": "ppmi", "columns": list("abcdefg"), "counts": counts})
    assert large.answer == "The highest PPMI is 2, that of “y” with “g”."
