import tomllib
from itertools import product
from pathlib import Path

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.parser.decoding import DECODERS

WORKED = tomllib.loads(Path(__file__).with_name("worked_cases.toml").read_text("utf-8"))


@pytest.mark.parametrize("words", [1, 2, 3, 4, 9, 40])
def test_counts_prove_themselves(words):
    for single_root, root in product((True, False), repeat=2):
        problem = {"kind": "count-trees", "words": words, "single_root": single_root, "artificial_root": root}
        assert_proves_itself(wk.solve(problem), changes=4)


@pytest.mark.parametrize("system", ["arc-standard", "arc-hybrid"])
@pytest.mark.parametrize("root", [True, False])
def test_the_transitions_of_any_tree_prove_themselves(system, root):
    trees = [heads for words in (1, 2, 3, 4) for heads in wk.list_trees(words, projective=False, single_root=False)]
    for number, heads in enumerate([*trees, [6, 6, 6, 6, 6, 0, 6, 6, 6, 6, 6, 6]]):
        working = wk.solve({"kind": "transitions", "heads": heads, "system": system, "artificial_root": root})
        assert working.check().results
        if number % 20 == 0:
            assert_proves_itself(working, changes=5)


def test_transitions_say_why_and_have_a_key():
    shown = wk.solve({"kind": "transitions", "heads": [0, 1, 2], "words": ["看", "ёж", "x"]}).render()
    assert "not yet: ёж lacks x" in shown and "SH shift" in " ".join(shown.split())
    assert "the arcs 0→2 and 1→3 cross" in wk.solve({"kind": "transitions", "heads": [2, 0, 1]}).answer


@pytest.mark.parametrize("algorithm", DECODERS)
@pytest.mark.parametrize("gold", [[], [3, 1, 4, 0], [4, 4, 2, 0]], ids=str)
def test_a_best_tree_and_its_update_prove_themselves(algorithm, gold):
    problem = {"kind": "best-tree", "scores": WORKED["shared"]["ARCS"], "algorithm": algorithm, "gold": gold}
    assert_proves_itself(wk.solve(problem), changes=15)


def test_an_update_keeps_decimals():
    working = wk.solve({"kind": "best-tree", "scores": [[0.1, 5], [0, 2], [4, 0]], "gold": [0, 1]})
    assert "new s(0→1) = 0.1 + 1 = 1.1" in working.render()


def test_the_topic_of_trees_has_them():
    titles = {question.solution.title for question in wk.practice("trees", count=20, seed=1)}
    assert titles >= {"Counting dependency trees", "Transition-based parsing", "The best dependency tree"}


def test_trees_with_an_arc_are_counted():
    working = wk.solve({"kind": "count-trees", "words": 3, "arc": [1, 3]})
    assert (working.result["projective_with_arc"], working.result["all_with_arc"]) == (2, 3)  # 0 1 1, 0 3 1; and 2 0 1
    assert_proves_itself(working)


@pytest.mark.parametrize("algorithm", ["eisner", "eisner-shared", "collins"])
@pytest.mark.parametrize("single_root", [True, False])
def test_the_chart_of_a_best_tree_is_asked_beside_its_pseudocode(algorithm, single_root):
    problem = {"kind": "best-tree", "scores": WORKED["shared"]["ARCS"], "algorithm": algorithm}
    [question] = wk.practice(problem | {"single_root": single_root})
    assert "for width from 1 to n" in question.working().render()
    assert sum(blank.place is not None for blank in question.blanks) >= 9
    assert all(blank.mark(blank.answer) for blank in question.blanks)


def test_a_tie_leaves_only_what_has_one_answer_or_a_known_few():
    def asked(words):
        problem = {"kind": "best-tree", "scores": [[1] * words] * (words + 1), "gold": list(range(words)), "blanks": 0}
        return wk.practice(problem)[0].blanks

    heads, score = asked(3)
    assert heads.mark("2 0 2") and heads.mark("0 1 2") and not heads.mark("2 0 1") and score.answer == "3"
    assert [blank.answer for blank in asked(7)] == ["7"]
