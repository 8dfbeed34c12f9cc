"""A textbook-sized problem needs no compiler, and has the answer that compiled kernels give."""

import os
import subprocess
import sys
from random import Random

import pytest

import workings as wk
from workings.core.kernel import is_uncompiled
from workings.teaching import catalog
from workings.teaching.problems import examples, problem
from workings.teaching.problems.reading import read_problem

EVERY_KIND = """
import sys
import workings as wk
from workings.teaching import catalog
from workings.teaching.problems import examples
from workings.web import solve_api

for kind in catalog.KINDS:
    example = examples.example(kind)
    wk.solve(example).check()
    wk.practice(kind, example, vary=True)
    solve_api._solved_form({"kind": kind, "values": solve_api.drawn_values(kind, 2)})
    assert not {"numba", "llvmlite"} & set(sys.modules), kind
"""
WORDS = ["naïve", "Привет", "中文", "ọ̀rọ̀", "😀😀", "it's", "internationalisation", "internationalisations", "a"]


def sentences(count):
    random = Random(0)
    return [" ".join(random.choices(WORDS, k=random.randint(1, 12))) for _ in range(count)]


IN_MANY_SCRIPTS = [
    {"kind": "bpe", "counts": dict(zip(WORDS, range(1, 99), strict=False)), "merges": 30, "encode": WORDS},
    {"kind": "wordpiece", "counts": dict(zip(WORDS, range(1, 99), strict=False)), "merges": 30, "encode": WORDS},
    {"kind": "ngram", "corpus": sentences(20), "order": 3, "algorithm": "kneser-ney", "sentences": sentences(2)},
    {
        "kind": "ngram",
        "counts": {"": 10**6, "中文": 9, "中文 a": 2},
        "vocabulary_size": 50_000,
        "sentences": ["中文 a"],
    },
    {"kind": "naive-bayes", "classes": {"a": sentences(9)[:4], "b": sentences(9)[4:]}, "text": sentences(1)[0]},
    {"kind": "logistic-step", "weights": [900, -1], "bias": 0, "x": [-1, 1], "y": 1, "rate": 1},
]


def test_no_kind_compiles_a_kernel_or_warns(tmp_path):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", EVERY_KIND]
    run = subprocess.run(command, env=os.environ | {"WORKINGS_CACHE": str(tmp_path)}, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert not (tmp_path / "kernels").exists()


def require_the_same_when_compiled(source, monkeypatch):
    uncompiled = wk.solve(source).to_dict()
    monkeypatch.setattr(problem, "MOST_VALUES_UNCOMPILED", 0)
    assert wk.solve(source).to_dict() == uncompiled


@pytest.mark.parametrize("kind", catalog.KINDS)
def test_an_example_has_the_same_working_when_compiled(kind, monkeypatch):
    require_the_same_when_compiled(examples.example(kind), monkeypatch)


@pytest.mark.parametrize("fields", IN_MANY_SCRIPTS, ids=lambda fields: fields["kind"])
def test_long_words_other_scripts_and_extreme_numbers_have_the_same_working_when_compiled(fields, monkeypatch):
    require_the_same_when_compiled(fields, monkeypatch)


@pytest.mark.parametrize(("size", "is_small"), [(10, True), (140, False)])
def test_only_a_long_problem_uses_the_compiler(size, is_small):
    with read_problem({"kind": "ngram", "corpus": sentences(size), "sentences": ["a"]}).compiling_if_large():
        assert is_uncompiled.get() == is_small


def test_a_few_lines_that_ask_for_a_huge_vocabulary_are_a_large_problem():
    assert read_problem({"kind": "ngram", "counts": {"a": 1}, "vocabulary_size": 10**6, "word": "a"}).is_large()
