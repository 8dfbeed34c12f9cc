"""The questions on classifiers and vectors: what they say, what they ask, and the mistakes that they know."""

import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.catalog import TOPICS, class_of
from workings.teaching.problems.reading import read_problem
from workings.teaching.solving import solved

KINDS = [*TOPICS["classifiers"], *TOPICS["vectors"]]
SOUP = {
    "kind": "naive-bayes",
    "classes": {"food": ["hot soup", "cold soup"], "weather": ["cold rain"]},
    "text": "soup soup",
}
SOFTMAX = {"kind": "softmax", "scores": [1, 3], "base": 2}
POINTS = {"kind": "perceptron", "rows": [[1, 0], [0, 1]], "labels": ["b", "c"]}
PPMI = {"kind": "ppmi", "columns": ["x", "y"], "counts": {"x": [1, 3], "y": [3, 1]}}
STEP = {"kind": "logistic-step", "weights": [1], "bias": -1, "x": [1], "y": 1, "rate": "0.1"}
MATRIX = {"kind": "precision-recall", "classes": ["a", "b"], "confusion": [[1, 1], [2, 6]]}
TREE = {"kind": "hierarchical-softmax", "codes": ["0", "10", "11"], "scores": [0, 0]}
NOISE = {"kind": "sampling", "counts": [16, 81], "threshold": "0.01", "frequency": "0.16", "window": 1}
PAIR = {"kind": "retrofit", "vectors": {"a": [0], "b": [6], "c": [1]}, "links": [["a", "b"]]}
GRAPH = {"kind": "backprop", "values": {"a": 2, "b": 5}}
SHARED_CONTEXT = PPMI | {"counts": {"a": [3, 1], "b": [4, 1], "c": [1, 5]}}
TERMS = {"kind": "tf-idf", "documents": ["a a a b", "b"], "log_base": 2}


def sheet_of(problem):
    [question] = wk.practice(problem)
    return " ".join(question.working().render().split())


def answers_of(problem):
    [question] = wk.practice(problem)
    return {blank.label: blank.answer for blank in question.blanks}


def shape_of(value):
    if isinstance(value, dict):
        return {key: shape_of(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(shape_of, value))
    return len(value.split()) if isinstance(value, str) else None


@pytest.mark.parametrize("kind", KINDS)
def test_drawn_questions_have_as_many_blanks_and_small_fractions(kind):
    questions = wk.practice(kind, count=12, seed=5)
    assert len({len(question.blanks) for question in questions}) == 1
    for question in questions:
        labels = [blank.label for blank in question.blanks]
        assert len(set(labels)) == len(labels) and not any("_" in label for label in labels)
        fractions = [part for blank in question.blanks for part in blank.answer.split() if "/" in part]
        assert all(Fraction(fraction).denominator <= 1000 for fraction in fractions)


@pytest.mark.parametrize("kind", KINDS)
def test_new_numbers_keep_the_fields_and_their_sizes(kind):
    problem = read_problem({"kind": kind, **class_of(kind).draw(Random(2))})
    for seed in range(10):
        for name, value in problem.varied(Random(seed)).items():
            assert name in problem.model_fields_set
            assert shape_of(value) == shape_of(getattr(problem, name))


def test_new_numbers_for_classes_that_are_all_alike_add_no_scores():
    assert read_problem({"kind": "softmax", "classes": 100}).varied(Random(0)).keys() == {"classes"}


@pytest.mark.parametrize(
    ("log_base", "words", "log"), [(None, "in nats", math.log), (2, "in bits", math.log2), (10, "base 10", math.log10)]
)
def test_the_softmax_marks_in_the_base_that_it_states(log_base, words, log):
    [question] = wk.practice(SOFTMAX | {"log_base": log_base})
    assert "powers of 2 in place of powers of e" in sheet_of(SOFTMAX)
    assert words in question.blanks[-1].label and question.blanks[-1].mark(f"{log(5):.4f}")


def test_a_posterior_names_its_class_unless_that_is_asked_too():
    assert answers_of(SOUP | {"ask": ["posteriors"]})["The posterior probability P(weather | d)"] == "8/89"
    assert answers_of(SOUP | {"ask": ["posterior"]}) == {"The posterior probability P(food | d)": "81/89"}
    assert not any("food" in label for label in answers_of(SOUP | {"ask": ["posterior", "label"]}))


def test_ppmi_is_defined_with_its_base_and_shift():
    assert "PPMI(w, c) = max(0, log2(P(w, c) / (P(w) × P(c))))" in sheet_of(PPMI)
    assert "P(c))) − ln(5))" in sheet_of(PPMI | {"shift": 5, "log_base": "e"})


@pytest.mark.parametrize(
    ("problem", "trivial"),
    [
        (PPMI, "PPMI vectors"),
        (NOISE, "distance"),
        (PAIR, "“c”"),
        (SOUP, "P(weather | d)"),
        (POINTS, "Step 1: score"),
        (POINTS, "Step 1: w"),
        (POINTS, "final weights w"),
    ],
)
def test_what_is_known_without_work_is_not_asked(problem, trivial):
    assert not any(trivial in label for label in answers_of(problem))


@pytest.mark.parametrize(
    ("problem", "words", "change"),
    [
        (GRAPH | {"expression": "max(a, b) * a"}, "half of the gradient", {"values": {"a": 3, "b": 3}}),
        (GRAPH | {"expression": "min(a, 3) * b"}, "half of the gradient", {"values": {"a": 3, "b": 5}}),
        (GRAPH | {"expression": "relu(b - a) * a"}, "slope of ReLU at 0", {"values": {"a": 3, "b": 3}}),
        (SHARED_CONTEXT, "all zeros", {"counts": {"a": [1, 1], "b": [3, 1], "c": [1, 3]}}),
        (NOISE, "width", {"window": 3}),
        (NOISE | {"ask": ["discard"]}, "power 0.75", {"blanks": "all"}),
    ],
)
def test_a_rule_is_stated_only_where_it_matters(problem, words, change):
    assert words not in sheet_of(problem)
    assert words in sheet_of(problem | change)


@pytest.mark.parametrize(
    ("kind", "in_order"),
    [
        ("contexts", ["The vector h", "The prediction", "The loss"]),
        ("analogy", ["The target t", "The candidates", "The word that"]),
    ],
)
def test_a_sheet_asks_for_what_a_table_needs_before_that_table(kind, in_order, tmp_path):
    sheet, _ = wk.write_exercises(tmp_path / "sheet.txt", kind)
    text = sheet.read_text("utf-8")
    assert sorted(in_order, key=text.index) == in_order and text.count(in_order[0]) == 1


def test_a_list_of_topics_is_refused_with_the_cure():
    with pytest.raises(wk.UsageError, match="separate arguments"):
        wk.practice(["softmax", "ppmi"])


def test_an_analogy_in_another_case_has_the_same_candidates():
    vectors = {"Man": [1, 0], "Woman": [0, 1], "King": [3, 4], "Queen": [-3, 4], "Duke": [4, 3]}
    problem = {"kind": "analogy", "vectors": vectors}
    typed = answers_of(problem | {"words": ["man", "woman", "king"]})
    assert typed == answers_of(problem | {"words": ["Man", "Woman", "King"]})
    assert typed["The word that the vectors give"] == "Queen"


def test_a_perceptron_has_weights_for_a_class_without_examples():
    working = wk.solve(POINTS | {"classes": ["a", "b", "c", "d"]})
    assert working.result["weights"] == {"a": [-1, -1], "b": [1, 0], "c": [0, 1], "d": [0, 0]}
    assert_proves_itself(working)
    last = wk.solve(POINTS | {"labels": [1, 2], "classes": 3, "ties": "last"})
    assert last.result["weights"] == {"1": [1, 0], "2": [0, 1], "3": [-1, -1]}


@pytest.mark.parametrize("ties", ["first", "last"])
@pytest.mark.parametrize("seed", range(5))
def test_the_perceptrons_table_follows_the_stated_rule(seed, ties):
    fields = class_of("perceptron").draw(Random(seed))
    problem = {"kind": "perceptron", "ties": ties, **fields}
    positive = fields["classes"][0]
    assert f"predicts “{positive}” if the score w · x is {'0 or more' if ties == 'first' else 'above 0'}" in sheet_of(
        problem
    )
    answers, weights = answers_of(problem), np.zeros(2, int)
    for step, (x, label) in enumerate(zip(np.array(fields["rows"]), fields["labels"], strict=True), 1):
        is_positive = weights @ x >= 0 if ties == "first" else weights @ x > 0
        weights += (int(label == positive) - int(is_positive)) * x
        is_given = step == 1 and not weights.any()
        assert answers.get(f"Step {step}: w after the step") == (None if is_given else f"{weights[0]} {weights[1]}")


@pytest.mark.parametrize(
    ("problem", "words", "name", "expected"),
    [
        (SOUP, "α × V", "joint", {"food": Fraction(2, 3) * Fraction(3, 4) ** 2, "weather": Fraction(1, 12)}),
        (SOUP, "priors", "joint", {"food": Fraction(9, 64), "weather": Fraction(1, 36)}),
        (SOUP, "repeated word", "joint", {"food": Fraction(1, 4), "weather": Fraction(1, 18)}),
        (SOFTMAX, "logarithm to base 2", "cross_entropy", math.log2(5)),
        (SOFTMAX, "powers of e", "probabilities", [1 / (1 + math.e**2), 1 / (1 + math.e**-2)]),
        (STEP, "up the gradient", "weights", [0.95]),
        (STEP, "learning rate", "bias", -0.5),
        (MATRIX, "is the micro average", "macro_recall", 0.7),
        (MATRIX, "swapped", "precision", {"a": 0.5, "b": 0.75}),
        (TREE, "last branch", "probabilities", [0.5, 0.5, 0.5]),
        (NOISE, "keeping", "discard", 0.25),
        (NOISE, "without the power", "noise", [16 / 97, 81 / 97]),
        (TERMS, "every use", "idf", {"a": math.log2(2 / 3), "b": 0}),
        (POINTS | {"labels": ["b", "b"], "classes": ["b", "c"]}, "ties", "mistakes", [2]),
    ],
)
def test_a_misconception_has_the_answer_of_one_who_holds_it(problem, words, name, expected):
    problem = read_problem(problem)
    [found] = [each for each in problem.misconceptions(solved(problem)) if words in each.remark]
    assert found.result[name] == pytest.approx(expected)


@pytest.mark.parametrize(
    "problem",
    [
        TREE | {"codes": ["0", "1", "10", "11"]},
        TREE | {"words": ["a", "b"]},
        PPMI | {"columns": ["x", "x"]},
        POINTS | {"classes": ["a", "b"]},
        POINTS | {"rows": [[1, 0]] * 100, "labels": ["b", "c"] * 50, "epochs": 1000},
        {"kind": "softmax"},
        SOFTMAX | {"scores": [400] * 500},
        SOUP | {"classes": {"food": ["soup"], "weather": []}},
    ],
)
def test_fields_that_do_not_fit_together_are_refused(problem):
    with pytest.raises(wk.WorkingsError):
        wk.solve(problem)
