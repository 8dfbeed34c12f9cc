"""`predict` of one text takes a path of its own, which must give just what a batch gives."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import labelled, mixed_text
from scipy import sparse

import workings as wk
from workings.algorithms.fasttext_hashing import Hashing
from workings.classifier.deciding import Rule
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.one_text.fasttext import LONGEST
from workings.classifier.sparse_weights import SparseWeights
from workings.core.arrays import Ragged
from workings.core.model import Card
from workings.words.short_texts import LONGEST_TEXT

USUAL = [
    *labelled(20, seed=1)[0],
    "The Café isn’t open.\nIt RAINS\r\nagain",
    "Поезд опаздывает.",
    "今日は雨です。",
    "?",
]
HOSTILE = ["", " \t\r\n\v\f", "\0", "\u3000", "a\0b", "</s>", "cat </s> dog", "__label__a", "__label__", "\ud800 cat"]
HOSTILE += ["x" * 3000, "a " * 3000, *mixed_text(150)]


def hashed(loss, hashing, kept=None):
    random, words = np.random.default_rng(0), ["</s>", *sorted(set(" ".join(USUAL[:10]).split()))]
    features = HashedFeatures(Ragged.of_bytes([word.encode() for word in words]), hashing, kept)
    embeddings, outputs = (random.normal(size=(rows, 7)).astype(np.float32) for rows in (features.size, 40))
    head = FastTextHead(embeddings, outputs, np.arange(40, 0, -1), loss)
    return wk.Classifier(features, head, list(map(str, range(40))), Card({"algorithm": "fasttext", "loss": loss}))


def linear(**options):
    texts, labels = labelled(40)
    return wk.Classifier.train(
        [*texts, *USUAL[20:], "a a ! ! é"], [*labels, *labels[:5]], **{"algorithm": "svm"} | options
    )


def with_several_labels():
    texts, labels = labelled(40)
    return wk.Classifier.train(
        texts, [[label, "long"][: 1 + len(text) % 2] for text, label in zip(texts, labels, strict=True)]
    )


def with_sparse_weights():
    model = linear()
    model.head.weights = SparseWeights.of(sparse.csr_array(model.head.weights), np.linspace(0, 0.1, len(model.labels)))
    return model


MODELS = {
    "words and characters": lambda: linear(order=3, char_ngrams=(2, 5)),
    "characters": lambda: linear(order=0, char_ngrams=(1, 3), weighting="mean", tokenizer="whitespace"),
    "unsmoothed": lambda: linear(algorithm="naive-bayes", alpha=0),
    "stems": lambda: linear(tokenizer=wk.Words(stem="english", stop_words=["the", "is"]), char_ngrams=(2, 3)),
    "several labels": with_several_labels,
    "sparse weights": with_sparse_weights,
    "softmax": lambda: hashed("softmax", Hashing(1, 0, 0, 0)),
    "ova": lambda: hashed("ova", Hashing(3, 1_000_000, 1, 5)),
    "pruned tree": lambda: hashed("hs", Hashing(2, 5000, 2, 4), np.arange(4999, 0, -3, np.int32)),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]()


def test_one_text_gets_what_a_batch_gives_it(model):
    texts = USUAL + HOSTILE
    assert [model.predict(text) for text in texts] == model.predict(texts)


def test_a_usual_text_needs_no_chunk(model, monkeypatch):
    expected = model.predict(USUAL)
    monkeypatch.setattr(wk.Classifier, "_decide_chunk", None)
    assert list(map(model.predict, USUAL)) == expected


@pytest.mark.parametrize("unit", ["a ", "!", "é", "qz", "İ!"])
def test_texts_around_the_longest_that_one_call_takes(model, unit):
    longest = LONGEST if isinstance(model.features, HashedFeatures) else LONGEST_TEXT
    fitting = longest // len(unit.encode())
    texts = [unit * fitting, unit * (fitting + 1)]
    assert list(map(model.predict, texts)) == model.predict(texts)


def test_changed_thresholds_and_labels_hold_from_the_next_call(model):
    model, texts = copy.copy(model), USUAL + HOSTILE[:3]
    first, expected = model.predict(texts[0]), model.predict(texts[:1])[0]
    middle = float(np.median([max(one.probabilities.values()) for one in model.predict(USUAL)]))
    assert [model.predict(text, min=middle) for text in texts] == model.predict(texts, min=middle)
    model.thresholds[first.label] = 1.0
    assert list(map(model.predict, texts)) == model.predict(texts)
    model.thresholds.clear()
    model.labels[:] = [f"new {label}" for label in model.labels]
    assert list(map(model.predict, texts)) == model.predict(texts)
    assert first == expected
    with pytest.raises(wk.UsageError, match="min"):
        model.predict(texts[0], min=2)


def test_threads_share_a_model_and_a_pickled_one_agrees(model):
    texts = (USUAL + HOSTILE) * 5
    expected = model.predict(texts)
    model.predict(texts[0])
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(pickle.loads(pickle.dumps(model)).predict, texts))
    assert pickle.loads(pickle.dumps(found)) == expected


@pytest.mark.parametrize("words", [wk.Words(pattern=r"\w+"), wk.Words(stop_words=["hot soup"])], ids=str)
def test_units_that_no_kernel_finds_go_the_way_of_a_batch(words):
    model, texts = linear(tokenizer=words), [*USUAL, "hot soup, and more"]
    assert list(map(model.predict, texts)) == model.predict(texts)


def test_the_published_identifier_too(lid_176, parallel):
    model, texts = wk.load(lid_176), parallel[::50] + HOSTILE
    assert list(map(model.predict, texts)) == model.predict(texts)


def test_predicting_does_not_wait_for_scipy_or_the_training_code(tmp_path):
    texts, labels = labelled(40)
    wk.Classifier.train(texts, labels, algorithm="svm", char_ngrams=(2, 3)).save(tmp_path / "model.wk")
    program = f"import sys, workings; print(workings.load('model.wk').predict({texts[:1]!r})[0].label, *sys.modules)"
    label, *modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    assert label == labels[0]
    assert not {"scipy.sparse", "scipy.special", "workings.classifier.training"} & set(modules)


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_rule_for_one_row_is_that_for_many(multi_label):
    random, labels, levels = np.random.default_rng(0), list("abcd"), [0.0, 0.25, 0.5, 1.0]  # few, so that ties abound
    for _ in range(200):
        barred = random.choice(labels, random.integers(5), replace=False).tolist()
        thresholds = {label: random.choice(levels) for label in barred}
        rule, rows = (
            Rule(labels, multi_label, thresholds, random.choice([None, *levels])),
            random.choice(levels, (9, 4)),
        )
        likeliest = rows.argmax(axis=1)
        found = [rule.prediction(best, row[best], row) for best, row in zip(likeliest.tolist(), rows, strict=True)]
        assert found == rule.predictions(rule.apply(likeliest, rows))
