import re
from itertools import product

import numpy as np
import pytest

import workings as wk
from workings.parser.pseudocode import pseudocode

AS_PYTHON = [
    (r"−∞", "float('-inf')"),
    (r"−", "-"),
    (r"←", "="),
    (r"s\((\w)→(\w)\)", r"s[\1, \2]"),
    (r"\b([BCO])\(([^()]*)\)", r"\1[\2]"),
    (r"max over (\w) from (.*) to (.*) of (.*)", r"max(\4 for \1 in range(\2, \3 + 1))"),
    (r"for (\w+) from (.*) to (.*)", r"for \1 in range(\2, \3 + 1):"),
    (r"(if .*)", r"\1:"),
    (r"return", "best ="),
]


@pytest.mark.parametrize(
    ("decoder", "single_root"), list(product(["eisner", "eisner-shared", "collins"], [True, False]))
)
@pytest.mark.parametrize("words", range(1, 6))
def test_the_pseudocode_runs_and_fills_the_decoders_chart(decoder, single_root, words):
    code = "\n".join(pseudocode(decoder, single_root).lines)
    for pattern, python in AS_PYTHON:
        code = re.sub(pattern, python, code)
    tree = wk.best_tree(
        np.random.default_rng(words).integers(-9, 10, (words + 1, words)).tolist(), decoder, single_root=single_root
    )
    names = {"n": words, "s": tree.scores, "B": {}, "C": {}, "O": {}}
    exec(code, names)

    assert names["best"] == tree.score
    for letter, chart in (("B", "best"), ("C", "complete"), ("O", "incomplete")):
        for place, value in names[letter].items():
            assert value in (getattr(tree.chart, chart)[place], float("-inf"))
