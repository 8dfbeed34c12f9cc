from fractions import Fraction

import pytest
from proofs import assert_proves_itself

import workings as wk

DEPENDENCIES = {
    "kind": "parse-scores",
    "words": "She saw the video lecture",
    "gold_heads": [2, 0, 5, 5, 2],
    "gold_labels": "nsubj root det compound obj",
    "predicted_heads": [2, 0, 4, 5, 2],
    "predicted_labels": "nsubj:pass root det nsubj ccomp",
}
GOLD = "(ROOT (S (NP-SBJ (N we)) (VP (V gave) (PRT (P up)) (NP (NP (D the) (N fight)))) (. .)))"
PREDICTED = "(S (NP (N we)) (VP (V gave) (ADVP (R up)) (NP (D the) (N fight)) (. .)))"
TREES = {"kind": "parse-scores", "gold_tree": GOLD, "predicted_tree": PREDICTED}


def test_attachment_by_hand():
    working = wk.solve(DEPENDENCIES)
    assert working.result == {"uas": Fraction(4, 5), "las": Fraction(2, 5)}
    assert "without the subtype" in working.render()
    assert_proves_itself(working)


def test_heads_alone_give_uas_even_if_they_are_no_tree():
    assert wk.solve({"kind": "parse-scores", "gold_heads": [2, 0, 2], "predicted_heads": [2, 1, 1]}).result == {
        "uas": Fraction(1, 3)
    }


def test_brackets_by_hand_with_each_convention_that_matters_stated():
    working = wk.solve(TREES)
    assert working.result == {"precision": 1, "recall": Fraction(5, 6), "f1": Fraction(10, 11)}
    assert_proves_itself(working)
    stated, plain = (" ".join(each.working().render().split()) for each in wk.practice(TREES, "parse-scores"))
    for convention in ("outer bracket (ROOT)", "are deleted first", "PRT counts as ADVP", "A repeated bracket"):
        assert convention in stated and convention not in plain


def test_trees_with_no_bracket_in_common_score_0():
    working = wk.solve(TREES | {"gold_tree": "(S (N a) (V b))", "predicted_tree": "(NP (N a) (N b))"})
    assert working.result == {"precision": 0, "recall": 0, "f1": 0}
    assert working.check().results == 3


def test_a_variant_keeps_the_gold_trees():
    for question in wk.practice(DEPENDENCIES | TREES, vary=True, count=5):
        assert "(PRT (P up)) (NP (NP (D the)" in " ".join(question.working().render().split())
        assert question.solution.check().results == 5


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "parse-scores"}, "nothing to score"),
        (DEPENDENCIES | {"predicted_heads": [2, 0]}, "differ in number"),
        (DEPENDENCIES | {"predicted_labels": []}, "differ in number"),
        (DEPENDENCIES | {"predicted_heads": [2, 0, 9, 5, 2]}, "past the last word"),
        (DEPENDENCIES | {"gold_heads": [2, 1, 5, 5, 2]}, "cycle"),
        (TREES | {"predicted_tree": ""}, "one tree"),
        (TREES | {"predicted_tree": "(S (N we) (V fish))"}, "words differ"),
        (TREES | {"gold_tree": "(N a)", "predicted_tree": "(N a)"}, "no bracket"),
    ],
)
def test_what_cannot_be_scored_is_refused(fields, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.solve(fields)
