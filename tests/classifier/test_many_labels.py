"""Models with so many labels that their weights are sparse, against the dense learners and scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import workings as wk
from workings.classifier import trials
from workings.classifier.algorithms import base
from workings.classifier.fitting import fit
from workings.classifier.sparse_weights import SparseWeights
from workings.core.stored import InconsistentError
from workings.tokenizer.lexicon import choose_units

LABELS, WORDS = 200, 25_000


def topics(seed, each=4, labels=LABELS):
    """A text has a few words of its label's, which other labels share, among common words."""
    own = np.random.default_rng(0).integers(100, 100 + 4 * labels, (labels, 10))
    random, gold = np.random.default_rng(seed), np.repeat(np.arange(labels), each)
    rows = [[*random.choice(own[label], 4), *(random.zipf(1.3, 8) % WORDS)] for label in gold]
    cells = (
        np.ones(12 * len(rows)),
        (np.repeat(np.arange(len(rows), dtype=np.int32), 12), np.ravel(rows).astype(np.int32)),
    )
    return sparse.csr_array(cells, (len(rows), WORDS)), gold


def accuracy(model, rows, gold):
    return np.mean(model.decide(rows)[0] == gold)


@pytest.mark.parametrize("seed", range(5))
def test_sparse_weights_act_as_the_dense_table(seed):
    random = np.random.default_rng(seed)
    listed, shift = random.normal(size=(9, 4)) * (random.random((9, 4)) < 0.3), random.normal(size=4)
    weights, rows = SparseWeights.of(sparse.csr_array(listed), shift), random.normal(size=(3, 9))
    np.testing.assert_allclose(weights.rows(np.array([8, 0, 8])), (listed + shift)[[8, 0, 8]], atol=1e-6)
    np.testing.assert_allclose(np.array([weights.column(n) for n in range(4)]).T, listed + shift, atol=1e-6)
    np.testing.assert_allclose(weights.scores(rows), rows @ (listed + shift), atol=1e-5)


@pytest.mark.parametrize(("name", "wrong"), [("labels", 3), ("offsets", 7), ("values", np.nan), ("base", np.inf)])
def test_sparse_weights_that_would_lead_a_kernel_astray_are_refused(name, wrong):
    stored = SparseWeights.of(sparse.csr_array(np.eye(3))).pack()
    stored.scans = True
    SparseWeights.unpack(stored, 3, 3)
    stored.arrays[name][1] = wrong
    with pytest.raises(InconsistentError, match=name):
        SparseWeights.unpack(stored, 3, 3)


def test_the_sparse_svm_is_close_to_the_exact_one():
    (rows, gold), (new_rows, new_gold) = topics(1), topics(2)
    rows, new_rows = rows / 4, new_rows / 4
    ours, peer = wk.Classifier.train(rows, gold, algorithm="svm"), LinearSVC().fit(rows, gold)
    assert len(ours.head.weights.values) < 0.03 * WORDS * LABELS
    assert accuracy(ours, new_rows, new_gold) >= peer.score(new_rows, new_gold) - 0.01
    gaps = np.abs(ours.head.scores(new_rows) - peer.decision_function(new_rows))
    assert gaps[np.arange(len(new_gold)), new_gold].mean() < 0.03


def test_sparse_naive_bayes_is_exact():
    (rows, gold), (new_rows, _) = topics(1), topics(2)
    ours = wk.Classifier.train(rows, gold, algorithm="naive-bayes", alpha=0.1, calibrate=False)
    assert isinstance(ours.head.weights, SparseWeights)
    expected = MultinomialNB(alpha=0.1).fit(rows, gold).predict_proba(new_rows)
    np.testing.assert_allclose(ours.decide(new_rows)[1], expected, atol=1e-4)


@pytest.mark.parametrize(("algorithm", "tolerance"), [("perceptron", 1e-5), ("logistic", 0.03)])
def test_thinned_weights_give_the_probabilities_of_the_full_ones(algorithm, tolerance, monkeypatch):
    (rows, gold), (new_rows, _) = topics(1), topics(2)
    thinned = wk.Classifier.train(rows / 4, gold, algorithm=algorithm, calibrate=False)
    monkeypatch.setattr(base, "MANY_LABELS", LABELS)
    full = wk.Classifier.train(rows / 4, gold, algorithm=algorithm, calibrate=False)
    assert len(thinned.head.weights.values) < full.head.weights.size / 10
    np.testing.assert_allclose(thinned.decide(new_rows / 4)[1], full.decide(new_rows / 4)[1], atol=tolerance)


def as_texts(rows):
    return [" ".join(f"w{column}" for column in row.indices) for row in rows[:, :]]


@pytest.mark.parametrize("options", [{}, {"algorithm": "naive-bayes", "order": 3}])
def test_a_sparse_model_is_saved_explained_and_the_same_at_any_thread_count(options, tmp_path, monkeypatch):
    monkeypatch.setattr(base, "_LARGE_TABLE", 0)
    monkeypatch.setattr(trials, "_CHEAP", 0)
    monkeypatch.setattr(trials, "_PLENTY_WITH_MANY_LABELS", 50)
    monkeypatch.setattr(trials, "_LABELS_TO_CHOOSE_BY", 50)
    rows, gold = topics(1)
    texts = as_texts(rows)
    for threads in (1, 3):
        wk.Classifier.train(texts, gold, threads=threads, **options).save(tmp_path / f"{threads}.wk")
    assert (tmp_path / "1.wk").read_bytes() == (tmp_path / "3.wk").read_bytes()
    model = wk.load(tmp_path / "1.wk")
    assert isinstance(model.head.weights, SparseWeights)
    assert accuracy(model, texts, gold) > 0.9
    model.explain(texts[0]).check()
    assert max(model.weights(0).values()) > min(model.weights(0).values())


def test_several_labels_among_many():
    (one, first), (other, second) = topics(1), topics(2)
    order = np.random.default_rng(0).permutation(len(first))
    gold = [sorted({a, b}) for a, b in zip(first.tolist(), second[order].tolist(), strict=True)]
    model = wk.Classifier.train((one + other[order]) / 5, gold, algorithm="svm")
    assert isinstance(model.head.weights, SparseWeights)
    (new_one, _), (new_other, _) = topics(3), topics(4)
    assert model.evaluate((new_one + new_other[order]) / 5, gold).micro_f1 > 0.5


def test_only_a_sample_of_rows_is_held_out_when_labels_are_many(monkeypatch):
    monkeypatch.setattr(trials, "_CELLS_OF_A_FOLD", 20 * LABELS)
    held_out = fit(*topics(1), choose_units("words"), {"algorithm": "naive-bayes", "alpha": 0.1}).held_out
    assert held_out.probabilities.shape == (20 * trials.FOLDS, LABELS)
    assert np.mean(held_out.probabilities.argmax(axis=1) == held_out.truths) > 0.3


@pytest.mark.parametrize("algorithm", ["logistic", "perceptron", "cbow"])
def test_a_table_that_memory_cannot_hold_is_refused_with_the_cure(algorithm):
    rows = sparse.eye_array(3000, 2_000_000, format="csr")
    with wk.resources(memory="8GB"), pytest.raises(wk.UsageError, match="--algorithm svm"):
        wk.Classifier.train(rows, np.arange(3000), algorithm=algorithm)


def test_a_sparse_matrix_with_many_labels_gets_sparse_weights_by_default():
    assert isinstance(wk.Classifier.train(*topics(1, each=2)).head.weights, SparseWeights)


def test_without_a_bias_every_row_bears_on_every_label():
    (rows, gold), (new_rows, new_gold) = topics(1), topics(2)
    ours = wk.Classifier.train(rows / 4, gold, algorithm="svm", bias=False, calibrate=False)
    peer = LinearSVC(fit_intercept=False).fit(rows / 4, gold)
    assert accuracy(ours, new_rows / 4, new_gold) >= peer.score(new_rows / 4, new_gold) - 0.01


@pytest.mark.parametrize(("room", "held"), [(100, 100), (350, 320), (800, 800)])
def test_thresholds_get_as_many_held_out_rows_as_there_is_room_for(room, held, monkeypatch):
    monkeypatch.setattr(trials, "_CHEAP", 0)
    monkeypatch.setattr(trials, "_CELLS_OF_A_FOLD", 20 * LABELS)
    monkeypatch.setattr(trials, "_CELLS_FOR_THRESHOLDS", room * LABELS)
    options = {"algorithm": "naive-bayes", "precision": 0.9}
    assert len(fit(*topics(1), choose_units("words"), options).held_out.truths) == held


def test_rows_are_decided_alike_a_few_at_a_time():
    rows, gold = topics(1)
    head = wk.Classifier.train(rows, gold, algorithm="naive-bayes", calibrate=False).head
    chosen, probabilities = head.decide(rows)
    np.testing.assert_equal(head.decide(rows[3:9]), (chosen[3:9], probabilities[3:9]))
