import numpy as np
import pytest
from inconsistent import assert_refused_or_usable
from samples import labelled

import workings as wk
from workings.algorithms.fasttext_hashing import Hashing
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.formats.quantized import QuantizedMatrix
from workings.core.arrays import Ragged
from workings.core.model import Card

TEXTS, LABELS = labelled(12)
SHARED_PARTS = ["features.channel0.lexicon.", "features.channel1.words.", "card.data", "card.scores"]


def use(model):
    model.predict([*TEXTS, "unseen Ünïcode"])
    model.explain(TEXTS[0])
    model.weights(model.labels[-1])
    if model.card.settings["algorithm"] == "cbow":
        model.embeddings().neighbors("the")


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "svm", "order": 3, "char_ngrams": (2, 3)},
        {"algorithm": "naive-bayes"},
        {"algorithm": "cbow", "dim": 2},
    ],
    ids=lambda settings: settings["algorithm"],
)
def test_a_classifier_of_texts(settings, tmp_path):
    model = wk.Classifier.train(TEXTS, LABELS, **settings)
    skip = SHARED_PARTS if settings["algorithm"] == "svm" else [*SHARED_PARTS, "features."]
    assert_refused_or_usable(model, use, tmp_path, skip=skip)


def test_a_classifier_with_several_labels_thresholds_and_fields(tmp_path):
    records = [{"subject": text[:9], "body": text, "label": [1, 2][: n % 3]} for n, text in enumerate(TEXTS)]
    model = wk.Classifier.train(records, text_field="subject,body", algorithm="svm")

    def use(opened):
        opened.predict(TEXTS)
        opened.explain(TEXTS[0])

    assert_refused_or_usable(model, use, tmp_path, skip=[*SHARED_PARTS, "features."])


def test_a_classifier_of_numbers_and_the_settings_that_it_trains_again_with(tmp_path):
    rows, labels = np.eye(6), list("ababab")
    model = wk.Classifier.train(rows, labels, algorithm="perceptron", epochs=1)

    def use(opened):
        opened.explain(rows[0].tolist())
        opened.evaluate(rows, labels, folds=2)

    assert_refused_or_usable(model, use, tmp_path)


@pytest.mark.parametrize("loss", ["softmax", "hs"])
def test_a_model_from_fasttext(loss, tmp_path):
    random = np.random.default_rng(0)
    features = HashedFeatures(Ragged.of_bytes([b"</s>", b"the", b"cat"]), Hashing(2, 50, 2, 4))
    head = FastTextHead(
        random.random((53, 4), np.float32), random.random((3, 4), np.float32), np.array([5, 3, 1]), loss
    )
    model = wk.Classifier(features, head, list("abc"), Card({"algorithm": "fasttext", "loss": loss}))
    assert_refused_or_usable(model, lambda opened: (opened.predict(TEXTS), opened.explain(TEXTS[0])), tmp_path)


def test_a_pruned_and_quantised_model_from_fasttext(tmp_path):
    random = np.random.default_rng(0)
    kept = random.permutation(50)[:20].astype(np.int32)
    features = HashedFeatures(Ragged.of_bytes([b"</s>", b"the", b"cat"]), Hashing(2, 50, 2, 4), kept)
    codes, norm_codes = (random.integers(0, 256, shape, np.uint8) for shape in ((23, 2), 23))
    matrix = QuantizedMatrix(codes, random.random((256, 4), np.float32), 3, norm_codes, random.random(256, np.float32))
    head = FastTextHead(matrix, random.random((3, 4), np.float32), np.array([5, 3, 1]), "hs")
    model = wk.Classifier(features, head, list("abc"), Card({"algorithm": "fasttext", "loss": "hs"}))
    assert_refused_or_usable(model, lambda opened: (opened.predict(TEXTS), opened.explain(TEXTS[0])), tmp_path)
