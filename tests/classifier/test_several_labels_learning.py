"""Learning several labels to a text, their calibration and thresholds, and what is held out."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import workings as wk
from workings.classifier import multi_label, preparation, training
from workings.classifier.fitting import fit
from workings.classifier.multi_label import Sigmoids, best_f1_thresholds
from workings.tokenizer.lexicon import choose_units

ALGORITHMS = ["auto", "svm", "logistic", "naive-bayes", "perceptron", "cbow"]
CUES = {"food": ["soup", "bread", "cheese"], "price": ["cheap", "costly", "bill"], "staff": ["waiter", "rude", "chef"]}


def reviews(count, seed):
    """Some have no label."""
    random, texts, gold = np.random.default_rng(seed), [], []
    for _ in range(count):
        gold.append([label for label in CUES if random.random() < 0.4])
        words = [random.choice(CUES[label]) for label in gold[-1]] + [f"w{n}" for n in random.integers(30, size=3)]
        texts.append(" ".join(random.permutation(words)))
    return texts, gold


def counts_with_labels(width):
    random = np.random.default_rng(0)
    rows = random.poisson(2, (200, 6)).astype(float)
    truths = rows[:, :width] + random.normal(size=(200, width)) > 2.5
    truths[0] = False  # the two perceptrons settle a score of 0 differently
    return rows / 4, truths, [np.flatnonzero(row).tolist() for row in truths]


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize(
    ("options", "peer", "tolerance"),
    [
        ({"algorithm": "svm", "penalty": 20}, LinearSVC(C=1 / 20), 0.05),
        ({"algorithm": "logistic", "penalty": 2}, LogisticRegression(C=1 / 2, tol=1e-8), 0.005),
        ({"algorithm": "logistic", "penalty": 2, "epochs": 400, "rate": 0.1}, LogisticRegression(C=1 / 2), 0.05),
    ],
)
def test_each_label_is_learned_as_scikit_learn_learns_it_against_the_rest(width, options, peer, tolerance):
    rows, truths, gold = counts_with_labels(width)
    head = wk.Classifier.train(rows, gold, multi_label=True, **options).head
    for label, column in enumerate(truths.T):
        np.testing.assert_allclose(head.weights_for(label), peer.fit(rows, column).coef_[0], atol=tolerance)


def test_naive_bayes_gives_each_label_its_odds_against_the_rest():
    rows, truths, gold = counts_with_labels(3)
    _, found = wk.Classifier.train(rows, gold, algorithm="naive-bayes", calibrate=False).decide(rows)
    expected = [MultinomialNB().fit(rows, column).predict_proba(rows)[:, 1] for column in truths.T]
    np.testing.assert_allclose(found.T, expected, atol=0.002)


def test_each_label_has_a_binary_perceptron():
    rows, truths, gold = counts_with_labels(3)
    rows += np.random.default_rng(1).normal(size=rows.shape) / 10
    head = wk.Classifier.train(rows, gold, algorithm="perceptron", shuffle=False, average=False, epochs=3).head
    for label, column in enumerate(truths.T):
        peer = Perceptron(shuffle=False, max_iter=3, tol=None).fit(rows, column)
        np.testing.assert_allclose(head.weights_for(label), peer.coef_[0], atol=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_labels_that_are_everywhere_or_nearly_nowhere_do_not_disturb_the_others(algorithm):
    texts, gold = reviews(200, 0)
    gold = [[*row, "always"] for row in gold]
    gold[0].append("once")
    gold[1].append("twice")
    gold[2].append("twice")
    model = wk.Classifier.train(texts, gold, algorithm=algorithm)
    new_texts, new_gold = reviews(200, 1)
    chosen, probabilities = model.decide(new_texts)
    assert model.labels == ["always", "food", "once", "price", "staff", "twice"]
    assert np.isfinite(probabilities).all() and chosen[:, 0].all() and chosen[:, [2, 5]].mean() < 0.03
    assert f1_score(preparation.label_numbers(new_gold, list(CUES)), chosen[:, [1, 3, 4]], average="macro") > 0.9


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_few_texts_are_learned_with_nothing_held_out(algorithm):
    texts = ["hot soup", "cheap bill", "hot soup cheap bill", "rude waiter", "we came by bus"]
    gold = [["food"], ["price"], ["food", "price"], ["staff"], []]
    model = wk.Classifier.train(texts, gold, algorithm=algorithm)
    assert [sorted(prediction.labels) for prediction in model.predict(texts)] == gold


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_row_may_have_the_same_labels(algorithm):
    texts, _ = reviews(60, 0)
    model = wk.Classifier.train(texts, [["a", "b"]] * 60, algorithm=algorithm)
    assert model.decide(reviews(20, 1)[0])[0].all()


@pytest.mark.parametrize("scale", [0.01, 1, 300])
def test_sigmoids_find_the_curves_that_drew_the_labels(scale):
    random = np.random.default_rng(0)
    scores = random.normal(size=(30_000, 3))
    expected = expit(scores * [1, 2, 3] + [0, -2, -5])
    fitted = Sigmoids.fit(scores * scale, random.random(scores.shape) < expected)
    assert np.abs(fitted.probabilities(scores * scale) - expected).mean(axis=0).max() < 0.006


def test_a_higher_score_never_makes_a_label_less_likely():
    scores = np.random.default_rng(0).normal(size=(500, 2))
    assert (Sigmoids.fit(scores, scores < 0).slopes > 0).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_threshold_lies_between_the_best_of_all_cuts_for_its_label_and_for_all(seed):
    random = np.random.default_rng(seed)
    probabilities = random.choice([0.02, 0.1, 0.3, 0.6, 0.9], (40, 3))
    truths = random.random((40, 3)) < probabilities

    def best_cut(column, gold):
        values = np.unique(column)[::-1]
        best = np.argmax([2 * (gold & (column >= v)).sum() / (gold.sum() + (column >= v).sum()) for v in values])
        return np.append(values, multi_label._LOWEST_CUT / 2)[best : best + 2].mean()

    shared = best_cut(probabilities, truths)
    assert best_f1_thresholds(probabilities.reshape(-1, 1), truths.reshape(-1, 1)) == pytest.approx([shared])
    for threshold, column, gold in zip(
        best_f1_thresholds(probabilities, truths), probabilities.T, truths.T, strict=True
    ):
        assert threshold == pytest.approx((best_cut(column, gold) + shared) / 2, abs=0.05)


def lopsided(seed, common, rare):
    gold = np.repeat([0, 1], [common, rare])
    return np.random.default_rng(seed).normal(size=(len(gold), 4)) + gold[:, None], gold


def test_held_out_probabilities_are_those_of_the_balanced_model():
    rows, gold = lopsided(0, 2000, 30)
    new_rows, new_gold = lopsided(1, 20_000, 300)
    recalls = []
    for balance in (False, True):
        _, head, _, card, (probabilities, truths) = fit(rows, gold, choose_units("words"), {"balance": balance})
        chosen = head.decide(new_rows)[0]
        assert np.mean(probabilities.argmax(axis=1) == truths) == pytest.approx(np.mean(chosen == new_gold), abs=0.02)
        assert card.scores["held_out_accuracy"] == np.mean(probabilities.argmax(axis=1) == truths)
        recalls.append(chosen[new_gold == 1].mean())
    assert recalls[0] < 0.3 < 0.75 < recalls[1]


def test_each_held_out_row_is_scored_by_a_model_that_did_not_see_it():
    rows, gold = lopsided(0, 60, 40)
    options = {"algorithm": "logistic", "penalty": 1, "calibrate": False, "precision": 0.9}
    held_out = fit(rows, gold, choose_units("words"), options).held_out
    fold_of = training.stratified_folds(gold, preparation.row_hashes(preparation.as_matrix(rows), 0), 5)
    expected = [
        LogisticRegression(tol=1e-8).fit(rows[fold_of != n], gold[fold_of != n]).predict_proba(rows[fold_of == n])
        for n in range(5)
    ]
    np.testing.assert_allclose(held_out.probabilities, np.vstack(expected), atol=1e-3)


@pytest.mark.slow
def test_defaults_reach_the_marks_on_goemotions(shared):
    folder = shared / "data/classify/goemotions"
    model = wk.Classifier.train(folder / "train.tsv.gz", multi_label=True)
    result = model.evaluate(folder / "test.tsv.gz")
    assert result.micro_f1 >= 0.56 and result.macro_f1 >= 0.48


@pytest.mark.parametrize("algorithm", ["auto", "logistic", "naive-bayes"])
def test_threads_that_share_the_matrix_give_the_model_that_one_gives(algorithm):
    draw = np.random.default_rng(0)
    numbers = draw.integers(0, 400, (600, 20))
    texts = [" ".join(f"w{number}" for number in row) for row in numbers]
    labels = [[f"l{number}" for number in set(row[row < 20] % 4)] for row in numbers]
    models = [wk.Classifier.train(texts, labels, algorithm=algorithm, threads=threads) for threads in (1, 4)]
    assert models[0].fingerprint() == models[1].fingerprint()
