import random

import numpy as np
import pytest
from samples import labelled
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import workings as wk
from workings.classifier.settings import ALGORITHMS

(TEXTS, LABELS), (NEW_TEXTS, NEW_LABELS) = labelled(300), labelled(600, seed=1)
SPLITTING = {"token_pattern": r"\S+", "lowercase": False}


def probabilities(texts, labels, **settings):
    model = wk.Classifier.train(texts, labels, tokenizer="whitespace", calibrate=False, **settings)
    return model.decide(NEW_TEXTS)[1][:, np.argsort(model.labels)]


@pytest.mark.parametrize(("weighting", "alpha"), [("counts", 1), ("presence", 0.25)])
def test_naive_bayes_agrees_with_scikit_learn(weighting, alpha):
    peer = make_pipeline(CountVectorizer(binary=weighting == "presence", **SPLITTING), MultinomialNB(alpha=alpha))
    ours = probabilities(TEXTS, LABELS, algorithm="naive-bayes", weighting=weighting, alpha=alpha)
    np.testing.assert_allclose(ours, peer.fit(TEXTS, LABELS).predict_proba(NEW_TEXTS), atol=1e-5)


@pytest.mark.parametrize("labels", [LABELS, [label == "food" for label in LABELS]], ids=["three", "two"])
@pytest.mark.parametrize(("optimizer", "tolerance"), [({}, 2e-3), ({"optimizer": "sgd", "epochs": 300}, 2e-2)])
def test_logistic_regression_agrees_with_scikit_learn(labels, optimizer, tolerance):
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True, **SPLITTING), LogisticRegression(C=2, tol=1e-8))
    ours = probabilities(TEXTS, labels, algorithm="logistic", order=1, penalty=0.5, **optimizer)
    np.testing.assert_allclose(ours, peer.fit(TEXTS, labels).predict_proba(NEW_TEXTS), atol=tolerance)


def test_the_svm_and_the_perceptron_agree_with_scikit_learn():
    rows = np.random.default_rng(0).normal(size=(200, 5))
    noisy = rows[:, :3] + np.random.default_rng(1).normal(size=(200, 3))
    svm = wk.Classifier.train(rows, noisy.argmax(axis=1), algorithm="svm", penalty=20, classes=["0", "1", "2"])
    np.testing.assert_allclose(svm.head.weights.T, LinearSVC(C=1 / 20).fit(rows, noisy.argmax(axis=1)).coef_, atol=0.02)
    labels = noisy[:, 0] > noisy[0, 0]  # the first is False, as the two settle a score of 0 differently
    plain = {"shuffle": False, "average": False, "epochs": 4, "classes": ["True"]}
    peer = Perceptron(shuffle=False, max_iter=4, tol=None).fit(rows, labels)
    ours = wk.Classifier.train(rows, labels, algorithm="perceptron", **plain)
    np.testing.assert_allclose(list(ours.weights("True").values()), peer.coef_[0], atol=1e-4)


def test_the_averaged_perceptron_is_the_mean_of_its_weights():
    rows, labels = np.random.default_rng(0).integers(-3, 4, (30, 4)), np.arange(30) % 3
    weights, history = np.zeros((4, 3)), []
    for row, label in [*zip(rows, labels, strict=True)] * 2:
        chosen = (row @ weights).argmax()
        weights[:, label] += row
        weights[:, chosen] -= row
        history.append(weights.copy())
    model = wk.Classifier.train(rows, labels, algorithm="perceptron", epochs=2, shuffle=False, bias=False)
    np.testing.assert_allclose(model.head.weights, np.mean(history, axis=0), atol=1e-5)


@pytest.mark.parametrize("algorithm", [None, *ALGORITHMS])
def test_sorted_rows_give_a_good_and_calibrated_model(algorithm):
    labels, texts = zip(*sorted(zip(*labelled(1000)[::-1], strict=True)), strict=True)
    result = wk.Classifier.train(texts, labels, algorithm=algorithm).evaluate(NEW_TEXTS, NEW_LABELS)
    assert result.accuracy > 0.78 and result.calibration_error < 0.07


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_words_parts_add_up_to_the_lead(algorithm):
    model = wk.Classifier.train(TEXTS, LABELS, algorithm=algorithm, char_ngrams=(2, 3))
    working = model.explain("The cold soup tastes of salt and snow")
    probabilities = np.array(list(working.result.probabilities.values()))
    pair = np.argsort(-probabilities)[:2]
    lead = np.log(probabilities[pair]) @ [1, -1] * model.head.temperature
    parts = sum(part.value for part in working.steps[0].labels)
    assert parts + model.head.bias[pair] @ [1, -1] == pytest.approx(lead, rel=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_final_newline_and_separable_classes(algorithm):
    epochs = {} if algorithm == "naive-bayes" else {"epochs": 2000}
    model = wk.Classifier.train(["a b", "c d"] * 3, ["x", "y"] * 3, algorithm=algorithm, **epochs)
    plain, ended, long = model.predict(["a b", "a b\n", "a " * 100_000])
    assert plain == ended and plain.label == long.label == "x"
    assert min(long.probabilities.values()) >= 0 and sum(long.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("algorithm", ["logistic", "cbow"])
@pytest.mark.parametrize("rate", [1e3, 1e30])
def test_conflicting_labels_and_a_huge_rate(algorithm, rate):
    try:
        model = wk.Classifier.train(["a b"] * 20, ["x", "y"] * 10, algorithm=algorithm, rate=rate)
    except wk.UsageError as error:
        assert "diverged" in str(error)
    else:
        assert np.isfinite(model.head.weights).all() and np.isfinite(model.predict("a").probability)


def test_the_scores_agree_with_scikit_learn(tmp_path):
    model = wk.Classifier.train(TEXTS, LABELS, algorithm="naive-bayes")
    result, predictions = model.evaluate(NEW_TEXTS, NEW_LABELS), model.predict(NEW_TEXTS)
    chosen = [prediction.label for prediction in predictions]
    names = sorted(model.labels)
    expected = np.transpose(metrics.precision_recall_fscore_support(NEW_LABELS, chosen))
    np.testing.assert_allclose([list(result.classes[name].values()) for name in names], expected)
    table = [[prediction.probabilities[name] for name in names] for prediction in predictions]
    assert result.cross_entropy == pytest.approx(metrics.log_loss(NEW_LABELS, table))
    assert result.interval == pytest.approx(binomtest(round(result.accuracy * 600), 600).proportion_ci(method="wilson"))
    wrong = [p.probability for p, gold in zip(predictions, NEW_LABELS, strict=True) if p.label != gold]
    assert result.mistakes[0]["probability"] == max(wrong)
    result.save(tmp_path / "confusion.svg")
    assert "weather" in (tmp_path / "confusion.svg").read_text("utf-8")


def test_cross_validation_never_sees_the_row_that_it_judges():
    labels = random.Random(0).sample(LABELS, len(LABELS))
    model = wk.Classifier.train(TEXTS, labels, algorithm="svm", penalty=0.01)
    assert model.evaluate(TEXTS * 2, labels * 2, folds=3).accuracy < 0.45 < 0.9 < model.evaluate(TEXTS, labels).accuracy


def test_it_is_a_scikit_learn_estimator():
    numbers = [sorted(set(LABELS)).index(label) * 10 for label in LABELS]
    search = GridSearchCV(wk.TextClassifier("logistic"), {"penalty": [1e6, 0.1]}, cv=2).fit(TEXTS, numbers)
    assert search.best_params_ == {"penalty": 0.1} and search.predict(["soup and bread"]).tolist() == [10]
    pipeline = make_pipeline(CountVectorizer(), wk.TextClassifier("naive-bayes")).fit(TEXTS, LABELS)
    assert pipeline.score(NEW_TEXTS, NEW_LABELS) > 0.8


@pytest.mark.slow
@pytest.mark.parametrize(("name", "peer"), [("sst2", 0.822), ("trec", 0.908)])
def test_defaults_match_a_tuned_pipeline(shared, name, peer):
    folder = shared / "data/classify" / name
    assert wk.Classifier.train(folder / "train.tsv").evaluate(folder / "test.tsv").accuracy > peer - 0.01


def test_balance_finds_more_of_a_rare_label():
    rows = [
        (text, label) for n, (text, label) in enumerate(zip(*labelled(900), strict=True)) if label != "food" or n < 45
    ]
    models = (wk.Classifier.train(*zip(*rows, strict=True), balance=balance) for balance in (False, True))
    plain, balanced = (model.evaluate(NEW_TEXTS, NEW_LABELS).classes["food"]["recall"] for model in models)
    assert balanced > plain + 0.15


@pytest.mark.parametrize(
    ("setting", "cure"), [("alpha", "naive-bayes"), ("layers", "dan"), ("penalti", "mean 'penalty'")]
)
def test_a_wrong_setting_is_sent_only_to_algorithms_that_take_it(setting, cure):
    with pytest.raises(wk.UsageError, match=cure):
        wk.Classifier.train(["good", "bad"], ["up", "down"], algorithm="svm", **{setting: 1})
