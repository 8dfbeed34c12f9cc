"""Networks that give a text any number of labels."""

import itertools

import numpy as np
import pytest
import torch
import transformers

import workings as wk

TOPICS = {"soup": "food", "cheap": "price", "waiter": "staff"}
SUBSETS = [words for size in range(3) for words in itertools.combinations(TOPICS, size)]
TEXTS = [f"the {' and '.join(words)} here n{number}" for number in range(40) for words in SUBSETS]
LABELS = [[TOPICS[word] for word in words] for words in SUBSETS] * 40


@pytest.mark.parametrize("algorithm", ["dan", "rnn", "transformer"])
def test_a_network_learns_each_label_and_explains_it(algorithm, tmp_path):
    settings = {"dim": 32, "hidden": 32, "epochs": 40, "rate": 0.003, "dropout": 0, "word_dropout": 0}
    wk.Classifier.train(TEXTS, LABELS, algorithm=algorithm, **settings).save(tmp_path / "m.wk")
    model = wk.load(tmp_path / "m.wk")
    assert model.thresholds.keys() == set(TOPICS.values())
    assert model.card.scores["held_out_micro_f1"] > 0.9
    assert [sorted(answer.labels) for answer in model.predict(TEXTS[:7])] == LABELS[:7]
    model.explain(TEXTS[4]).check()
    model.explain(TEXTS[4], label="staff").check()


def test_transformers_reads_an_exported_model_as_multi_label(tmp_path):
    base = wk.LanguageModel.train(TEXTS, algorithm="masked", dim=16, layers=1, context=16, epochs=1)
    model = wk.Classifier.train(TEXTS, LABELS, algorithm="bert", base=base, epochs=1)
    assert model.sigmoids.intercepts.any() and set(model.thresholds.values()) != {0.5}
    model.export(tmp_path / "bert")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "bert")
    tokens = transformers.AutoTokenizer.from_pretrained(tmp_path / "bert")(TEXTS[4], return_tensors="pt")
    with torch.no_grad():
        expected = network(**tokens).logits.sigmoid().numpy()
    assert network.config.problem_type == "multi_label_classification"
    for ours in (model, wk.load(tmp_path / "bert", kind="classifier")):
        assert ours.multi_label and ours.thresholds == model.thresholds
        np.testing.assert_allclose(ours.decide([TEXTS[4]])[1], expected, atol=1e-5)


def test_an_export_with_one_label_to_a_text_keeps_its_temperature_and_thresholds(tmp_path):
    base = wk.LanguageModel.train(TEXTS, algorithm="masked", dim=16, layers=1, context=16, epochs=1)
    model = wk.Classifier.train(TEXTS, [str(len(own)) for own in LABELS], algorithm="bert", base=base, epochs=1)
    model.temperature, model.thresholds = 0.01, {"0": 0.2}
    before = model.decide(TEXTS[:7])[1]
    model.export(tmp_path / "bert")
    exported = wk.load(tmp_path / "bert", kind="classifier")
    assert exported.thresholds == model.thresholds
    for ours in (model, exported):
        np.testing.assert_allclose(ours.decide(TEXTS[:7])[1], before, atol=1e-4)
