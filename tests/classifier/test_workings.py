import random
from pathlib import Path

import numpy as np
import pytest
from proofs import assert_proves_itself
from samples import labelled

import workings as wk
from workings.classifier.settings import ALGORITHMS

TEXTS, LABELS = labelled(120)
INPUTS = ["The cold soup tastes of salt and snow, qqq", "soup", "qqq", "雨 が 降る 🌧", " ".join(TEXTS)]
TINY = ["hot soup", "cold soup", "cold rain"], ["food", "food", "weather"]
RELEASED = ["cbow", "chosen", "fasttext", "logistic", "naive-bayes", "perceptron", "svm"]


def assert_proven(model, inputs):
    for given in inputs:
        working = model.explain(given)
        assert working.result == model.predict([given])[0]
        assert_proves_itself(working, changes=8)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_on_texts(algorithm):
    model = wk.Classifier.train(TEXTS, LABELS, algorithm=algorithm, order=2, char_ngrams=(2, 3))
    assert_proven(model, INPUTS[:-1])
    assert model.explain(" ").check().results == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_rows_of_numbers_and_many_labels(algorithm):
    rows = np.random.default_rng(0).integers(0, 4, (80, 20)) / 8
    model = wk.Classifier.train(rows, np.arange(80) % 20, algorithm=algorithm)
    assert_proven(model, [rows[0].tolist(), [0] * 20, [1] + [0] * 19])
    assert "the other 15" in model.explain(rows[0]).render()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"alpha": 0},
        {"alpha": 0.1, "balance": True},
        *({"weighting": name} for name in ("tfidf", "mean", "presence")),
    ],
    ids=str,
)
def test_each_setting_of_naive_bayes(settings):
    assert_proven(wk.Classifier.train(TEXTS, LABELS, algorithm="naive-bayes", **settings), INPUTS)
    assert_proven(wk.Classifier.train(*TINY, algorithm="naive-bayes", **settings), ["soup rain", "cold soup", "cold"])


@pytest.mark.parametrize("name", RELEASED)
def test_models_of_the_first_release(name):
    assert_proven(wk.load(Path(__file__).parents[1] / "fixtures" / "format1" / f"classifier-{name}.wk"), INPUTS[:3])


@pytest.mark.parametrize("algorithm", ["naive-bayes", "svm"])
def test_a_long_text_has_a_short_working_that_holds(algorithm):
    words = [f"w{number}" for number in range(20_000)]
    model = wk.Classifier.train([" ".join(words[:12_000]), " ".join(words[9000:])], ["a", "b"], algorithm=algorithm)
    working = model.explain(" ".join(random.Random(0).choices(words, k=30_000)))
    assert working.check().formulas < 500
    assert working.render().count("\n") < 130 and "first 300 words of 30,000" in working.render()


def test_naive_bayes_names_its_words_and_counts():
    model = wk.Classifier.train(*TINY, algorithm="naive-bayes")
    for text in ("cold soup zzz", "cold soup zzz " * 500):
        shown = model.explain(text).render()
        assert "P(soup | food) = (2 + 1) / (4 + 1 × 4) = 3/8" in shown and "unknown to the model: “zzz”." in shown


@pytest.mark.parametrize("text", ["cold soup", "cold soup " * 500], ids=["exact", "in logarithms"])
def test_counts_that_disagree_with_the_weights_fail_the_check(text):
    model = wk.Classifier.train(*TINY, algorithm="naive-bayes")
    model.head.kept["counts"] = model.head.kept["counts"] + 1
    with pytest.raises(wk.FalseWorkingError, match="score"):
        model.explain(text).check()


def test_the_answer_names_a_tie_and_the_strongest_word():
    model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
    assert "ties with “weather”" in model.explain("zzz").answer
    assert "“rain” adds most" in model.explain("hot rain rain").answer
