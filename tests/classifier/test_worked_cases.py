import math
from fractions import Fraction

import numpy as np
import pytest

import workings as wk
from workings.classifier.algorithms.logistic import one_step
from workings.explain.steps import Formula

PLAIN = {"algorithm": "perceptron", "bias": False, "shuffle": False, "average": False, "classes": ["pos", "neg"]}
TEXTS, LABELS = ["goodx", "great", "not greatq", "not good"], ["pos", "pos", "neg", "neg"]
POINTS = [[0, 1], [1, 0], [1, 2], [2, 1]]


def test_binary_perceptron():
    model = wk.Classifier.train(TEXTS, LABELS, vocabulary=["good", "great", "not"], epochs=3, **PLAIN)
    assert model.weights("pos") == {"good": 0, "great": 0, "not": -1}
    assert model.card.scores["mistakes"] == [1, 0, 0]


def test_subword_features():
    tokens = ["good", "x", "q", "not", "gre", "at", "great"]
    tokenizer = wk.Tokenizer.from_vocabulary(tokens, marker="")
    weights = wk.Classifier.train(TEXTS, LABELS, tokenizer=tokenizer, epochs=1, **PLAIN).weights("pos")
    assert [weights[token] for token in tokens] == [0, 0, -1, -1, 0, 0, -1]


@pytest.mark.parametrize(
    ("labels", "first", "mistakes", "weights", "accuracy"),
    [
        ("pos neg pos neg", "pos", [3, 0, 0], [-2, 1], 1),
        ("pos neg pos neg", "neg", [], [-3, 2], 1),
        ("pos neg neg pos", "pos", [2, 3, 3, 4, 4], [1, -1], 0.5),
    ],
)
def test_multi_class_perceptron(labels, first, mistakes, weights, accuracy):
    model = wk.Classifier.train(POINTS, labels.split(), multiclass=True, epochs=100, **PLAIN | {"classes": [first]})
    assert model.card.scores["mistakes"][: len(mistakes)] == mistakes
    assert list(model.weights("pos").values()) == weights == [-weight for weight in model.weights("neg").values()]
    assert model.evaluate(POINTS, labels.split()).accuracy == accuracy


def test_naive_bayes():
    classes = {"pos": ["fun fun plot", "fun cast", "good plot"], "neg": ["dull plot dull", "dull cast"]}
    working = wk.Classifier.train(classes, algorithm="naive-bayes").explain("fun dull dull zzz")
    assert (working.result.label, working.result.probability) == ("neg", pytest.approx(576 / 701))
    found = {step.name: step.value for step in working.steps if isinstance(step, Formula)}
    exact = [found[name] for name in ("P(pos, text)", "P(neg, text)", "P(neg | text)")]
    assert exact == [Fraction(1, 720), Fraction(4, 625), Fraction(576, 701)]
    assert (found["score(neg)"], found["score(pos)"]) == pytest.approx((-5.051457, -6.579251), abs=1e-6)
    unsmoothed = wk.Classifier.train(classes, algorithm="naive-bayes", alpha=0).explain("fun dull dull zzz")
    assert [step.value for step in unsmoothed.steps if getattr(step, "name", "").endswith(", text)")] == [0, 0]


def test_logistic_step():
    loss, weights, bias = one_step([0.5, -0.5], 0, [1, 2], 1, 0.1)
    assert (loss, *weights, bias) == pytest.approx((0.974077, 0.562246, -0.375508, 0.062246), abs=1e-6)


def test_cross_entropy_and_softmax():
    rows, labels = [[0]] * 100, list(range(100))
    uniform = wk.Classifier.train(rows, labels, algorithm="naive-bayes")
    assert uniform.evaluate(rows, labels).cross_entropy == pytest.approx(math.log(100))
    model = wk.Classifier.train(POINTS, ["pos", "neg"] * 2, **PLAIN)
    model.head.weights[:] = np.eye(2)
    assert model.predict([[2, 0.5]])[0].probability == pytest.approx(0.817574, abs=1e-6)


def test_naive_bayes_tells_its_prior_from_its_calibrated_posterior():
    model = wk.Classifier.train({"pos": ["fun", "fun plot"], "neg": ["dull"]}, algorithm="naive-bayes", calibrate=False)
    model.head.temperature = 2.0
    working = model.explain("fun")
    working.check()
    lines = working.render().splitlines()
    assert [line for line in lines if line.startswith("P(pos) =")] == ["P(pos) = 2/3 ≈ 0.666667"]
    [posterior] = [line for line in lines if line.startswith("P(pos | text) =")]
    assert float(posterior.split()[-1]) == pytest.approx(1 / (1 + (1 / 12 / (1 / 3)) ** 0.5), abs=1e-6)
    assert "The temperature was fitted" in working.render()
