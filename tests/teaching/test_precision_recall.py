from fractions import Fraction
from random import Random

import pytest
from proofs import assert_proves_itself
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

import workings as wk
from workings.teaching.kinds.classifiers import precision_recall

MEASURES = ("precision", "recall", "f1")
MAIL = {
    "kind": "precision-recall",
    "rows": "predicted",
    "confusion": {"urgent": [8, 10, 1], "normal": [5, 60, 50], "spam": [3, 30, 200]},
}
LISTS = {"kind": "precision-recall", "gold": "a a b b c", "predicted": "a b b b a"}


@pytest.mark.parametrize("seed", range(30))
def test_scores_and_averages_are_those_of_scikit_learn(seed):
    random = Random(seed)
    classes = list("abcd")
    gold, predicted = (random.choices(classes, k=3 + seed) for _ in range(2))
    ignored = classes[: seed % 3]
    scored = classes[len(ignored) :]
    fields = {"gold": gold, "predicted": predicted, "classes": classes, "ignore": ignored}
    working = wk.solve({"kind": "precision-recall", **fields})
    working.check()
    for average in (None, "macro", "micro"):
        *scores, _ = precision_recall_fscore_support(gold, predicted, labels=scored, average=average, zero_division=0)
        for measure, expected in zip(MEASURES, scores, strict=True):
            found = working.result[f"{average}_{measure}"] if average else list(working.result[measure].values())
            assert found == pytest.approx(expected)
    assert working.result["accuracy"] == pytest.approx(accuracy_score(gold, predicted))


def test_a_matrix_may_have_the_predictions_in_its_rows():
    working = wk.solve(MAIL)
    assert working.result["precision"] == {
        "urgent": Fraction(8, 19),
        "normal": Fraction(60, 115),
        "spam": Fraction(200, 233),
    }
    assert working.result["recall"]["urgent"] == Fraction(8, 16)
    assert working.result["micro_precision"] == Fraction(268, 367)
    assert "predicted: urgent" in working.render()
    assert_proves_itself(working)


def test_every_form_of_the_data_gives_the_same_scores():
    forms = [
        {"classes": ["a", "b", "c"], "confusion": [[1, 1, 0], [0, 2, 0], [1, 0, 0]]},
        {"confusion": {"a": {"a": 1, "b": 1}, "b": {"b": 2}, "c": {"a": 1}}},
        {"confusion": {"a": [1, 0, 1], "b": [1, 2, 0], "c": [0, 0, 0]}, "rows": "predicted"},
    ]
    for form in forms:
        assert wk.solve({"kind": "precision-recall", **form}).result == wk.solve(LISTS).result


def test_a_positive_class_is_scored_alone():
    working = wk.solve({"kind": "precision-recall", "gold": [1, 1, 1, 0], "predicted": [1, 0, 0, 1], "positive": 1})
    assert [working.result[measure] for measure in MEASURES] == [
        {"1": Fraction(*terms)} for terms in [(1, 2), (1, 3), (2, 5)]
    ]
    assert "macro_f1" not in working.result
    assert_proves_itself(working)


def test_the_check_holds_the_scores_to_the_evaluations(monkeypatch):
    monkeypatch.setattr(precision_recall, "class_scores", lambda counts, label: dict.fromkeys(MEASURES, 0.5))
    with pytest.raises(wk.FalseWorkingError):
        wk.solve(MAIL).check()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "just one of them"),
        ({"gold": "a b", "predicted": "a"}, "2 and 1 labels"),
        ({"confusion": [[1, 2], [3]]}, "not a square"),
        ({"confusion": [[0, 0], [0, 0]]}, "all its counts are 0"),
        ({"confusion": [[1, 2], [3, 4]], "classes": "a a"}, "twice"),
        ({"gold": "a b", "predicted": "a c", "classes": "a b"}, "'c'"),
        ({"gold": "a b", "predicted": "a b", "ignore": "a b"}, "no class to score"),
    ],
)
def test_bad_data_is_refused_with_its_cause(fields, cause):
    with pytest.raises(wk.WorkingsError, match=cause):
        wk.solve({"kind": "precision-recall", **fields})
