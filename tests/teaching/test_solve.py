import contextlib
import json
import math
import re
import shutil
import subprocess
import tomllib
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

import workings as wk
from workings.explain.steps import Section
from workings.explain.working import FORMATS, Working
from workings.teaching import catalog

FILE = tomllib.loads(Path(__file__).with_name("worked_cases.toml").read_text("utf-8"))
TIED = (
    'kind = "viterbi"\nscores = "costs"\nwords = "x"\ntransition.BOS = {A = 1, B = 1}\nemission = {A.x = 1, B.x = 1}\n'
)


def problem_of(case):
    fields = {name: value for name, value in case.items() if name not in ("id", "expect")}
    return {name: FILE["shared"].get(str(value), value) for name, value in fields.items()}


def agrees(found, expected):
    if isinstance(expected, dict):
        return found.keys() == expected.keys() and all(agrees(found[key], expected[key]) for key in found)
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(agrees, found, expected))
    if isinstance(expected, float):
        return float(Fraction(found)) == pytest.approx(
            expected, rel=2e-6, abs=1e-6 * (abs(expected) > 1e-3 or not expected)
        )
    return found == expected and type(found) is type(expected)


@pytest.mark.parametrize("case", FILE["cases"], ids=lambda case: case["kind"])
def test_worked_case(case):
    working = wk.solve(problem_of(case))
    result = json.loads(working.render("json"))["result"]
    assert all(agrees(result[name], value) for name, value in case["expect"].items()), result
    assert all(working.render(format) for format in FORMATS.values())


def test_no_worked_case_is_missing(shared):
    assert set(re.findall(r"\*\*([A-Z]+-\d+)", (shared / "worked-cases.md").read_text("utf-8"))) == {
        c["id"] for c in FILE["cases"]
    }


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_solution_compiles(tmp_path):
    Working("", None, [Section(case["id"], wk.solve(problem_of(case)).steps) for case in FILE["cases"]]).save(
        tmp_path / "all.tex"
    )
    result = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all.tex"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]


@pytest.mark.parametrize("kind", catalog.KINDS)
def test_the_example_is_solved_and_spoiled_ones_get_our_own_error(kind, run):
    text = run("solve", "--example", kind).out
    assert json.loads(run("solve", "-", "--json", stdin=text).out)["result"]
    given, random = tomllib.loads(text), Random(0)
    for name in [name for name in catalog.class_of(kind).model_fields if name != "kind"]:
        for value in random.sample(
            [0, -1, 10**12, "", " ", "x", [], [0], ["x"], [[0]], [[1, 2], [3]], {}, {"x": 0}, {"x": {}}, {"x": []}], 8
        ):
            with contextlib.suppress(wk.WorkingsError):
                wk.solve(given | {name: value}).render()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('kind = "edit-distance"\nsource = "a"\ntraget = "b"', "(?s)traget: .*no such field.*Did you mean target"),
        ('kind = "rnn"\ninputs = [1, "x"]\nrecurrent = 1', "inputs.2: give a number"),
        ('kind = "rnn"\ninputs = [1]', "recurrent: field required"),
        ('kind = "viterbo"', "Did you mean viterbi"),
        ("kind = viterbi", "line 1: a text needs quotes"),
        ('kind = "count-trees"\nwords = 1000000', "words: .*less than or equal to 100"),
        (f'kind = "rnn"\nrecurrent = 1\ninputs = {[1] * 10_000}', "too many"),
    ],
    ids=range(7),
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.solve(text + "\n")


def test_conventions_come_from_the_course_and_are_stated(run, tmp_path):
    (tmp_path / "tied.toml").write_text(TIED)
    assert wk.solve("tied.toml").result["tags"] == ["A"]
    (tmp_path / "course.toml").write_text('ties = "last"')
    assert wk.solve("tied.toml").result["tags"] == ["B"]
    assert re.search(r"tags B and A.* take the one named first", " ".join(run("solve", "tied.toml").out.split()))
    assert wk.solve(TIED + 'ties = "first"', course="course.toml").result["tags"] == ["A"]


def test_unreduced_fractions():
    problem = {"kind": "ngram", "corpus": FILE["shared"]["C"], "history": "b", "word": "c"}
    assert [str(wk.solve(problem | {"reduce_fractions": flag}).result["probability"]) for flag in (True, False)] == [
        "1/2",
        "2/4",
    ]


@pytest.mark.parametrize(("base", "largest"), [(None, 345), (2, 498), (100, 75), ("0.001", 50)])
def test_a_tiny_probability_has_its_true_loss_or_is_refused(base, largest):
    def losses(score):
        common = {"right": 2 - (base == "0.001"), "log_base": "e"} | ({"base": base} if base else {})
        yield wk.solve({"kind": "softmax", "scores": [score, -score], **common}).result["cross_entropy"]
        yield wk.solve({"kind": "contexts", "inputs": [[score]], "outputs": [[1], [-1]], **common}).result["loss"]

    assert list(losses(largest)) == pytest.approx([2 * largest * abs(math.log(float(base or math.e)))] * 2)
    with pytest.raises(wk.WorkingsError, match=f"within ±{largest}"):
        list(losses(largest + 1))


def test_a_joint_probability_below_all_floats_has_its_log():
    problem = {"kind": "naive-bayes", "classes": {"a": ["x"], "b": ["y"]}, "text": "x " * 30, "alpha": "1e-15"}
    assert wk.solve(problem).result["log_joint"]["b"] == pytest.approx(math.log(0.5) + 30 * math.log(1e-15))
