import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from samples import labelled, prose

import workings as wk
from workings.explain.steps import Formula
from workings.neural import loop

SMALL = {"dim": 32, "layers": 2, "context": 16}
LINES = ["the cat barks at the rain", "a dog tastes of soup and bread"]
CLASSIFIERS = [{"algorithm": "dan"}, {"algorithm": "transformer", "layers": 2, "distinct_layers": 1}]
CLASSIFIERS += [{"algorithm": "rnn", "cell": cell, "bidirectional": cell != "gru"} for cell in ("elman", "gru", "lstm")]


@pytest.fixture(scope="module")
def causal():
    return wk.LanguageModel.train(LINES * 8, algorithm="transformer", dev=LINES, epochs=80, rate=0.01, **SMALL)


@pytest.fixture(scope="module")
def masked():
    return wk.LanguageModel.train(
        LINES * 16, algorithm="masked", dev=LINES * 9, epochs=200, rate=0.004, patience=999, batch_size=32, **SMALL
    )


@pytest.mark.parametrize("settings", CLASSIFIERS, ids=str)
def test_a_classifier_overfits_ignores_padding_and_explains(settings):
    texts, labels = labelled(24)[0], ["a", "b", "c"] * 8
    model = wk.Classifier.train(
        texts, labels, dim=32, hidden=32, epochs=150, rate=0.005, dropout=0, word_dropout=0, **settings
    )
    assert model.evaluate(texts, labels).accuracy == 1
    batch = ["soup", texts[0], texts[1] * 9, texts[2] * 200]
    np.testing.assert_allclose(model.decide(batch)[1], [model.decide([text])[1][0] for text in batch], atol=1e-5)
    working = model.explain(texts[0])
    found = {step.name: step.value for step in working.steps if isinstance(step, Formula)}
    first, second = sorted(working.result.probabilities.values())[::-1][:2]
    assert found["lead"] == pytest.approx(np.log(first / second), rel=1e-3)
    assert abs(found["remainder"]) < 0.1 * found["lead"]


def test_the_end_of_a_long_text_counts():
    model = wk.Classifier.train(*labelled(200), algorithm="dan", dim=16, context=10)
    assert model.predict("soup bread " * 4 + "snow storm " * 50).label == "weather"


@pytest.mark.parametrize("algorithm", ["dan", "transformer"])
def test_frozen_vectors_serve_words_that_training_lacks(algorithm, tmp_path):
    vectors = wk.Vectors.from_vectors(
        {"a": [1, 0, 0, 0], "b": [0, 1, 0, 0], "like_a": [1, 0, 0, 0], "like_b": [0, 1, 0, 0]}
    )
    wk.Classifier.train(["a", "b"] * 9, "xy" * 9, algorithm=algorithm, vectors=vectors, freeze=True, rate=0.01).save(
        tmp_path / "m.wk"
    )
    found = wk.load(tmp_path / "m.wk").predict(["a", "b", "like_a", "like_b"])
    assert [p.label for p in found] == list("xyxy") and found[0].probability == pytest.approx(found[2].probability)


def test_a_causal_model_overfits_and_generates(causal):
    assert causal.evaluate(LINES).perplexity < 1.3
    assert causal.generate("a dog", strategy="greedy") == causal.generate("a dog", beam=3) == LINES[1]


def test_no_position_sees_a_later_one(causal):
    short, long = (causal.token_probabilities([text]) for text in ("the cat", "the cat soup and rain"))
    np.testing.assert_allclose(short[:-1], long[: len(short) - 1], rtol=1e-5)
    for is_causal in (True, False):
        machine = wk.LanguageModel.train(LINES, algorithm="masked", left_to_right=is_causal, epochs=1, **SMALL).machine
        with machine.running() as network:
            first, second = network(**machine.batch([np.array([1, 2, 3]), np.array([1, 2, 4])])).logits[:, :2]
        assert torch.allclose(first, second, atol=1e-6) == is_causal


def test_cached_steps_and_long_texts_agree_with_plain_passes(causal):
    text, steps = " ".join(LINES * 4), causal._next_tokens()
    ids = causal.machine.reader.marked(np.array(causal.tokenizer.encode(text)))
    scored = causal.token_probabilities([text])
    assert len(scored) == len(ids) - 1 == causal.score(text).tokens > 40
    state = steps.start("")
    for place in range(1, len(ids)):
        end = min(max(-(-place // 8) * 8, 16), len(ids) - 1)
        with causal.machine.running() as network:
            chances = network(input_ids=torch.tensor(ids[None, max(end - 16, 0) : place])).logits[0, -1].softmax(0)
        assert scored[place - 1] == pytest.approx(float(chances[ids[place]]), rel=1e-3)
        cached = steps.distribution(state).weight(ids[place])
        state = steps.advance(state, int(ids[place]))
        assert place > 16 or cached == pytest.approx(scored[place - 1], rel=1e-3)


def test_a_masked_model_fills_in_and_serves_as_a_base(masked, run, tmp_path):
    assert masked.fill("the cat [MASK] at the rain")[0].token == " barks"
    masked.save(tmp_path / "masked.wk")
    (tmp_path / "train.csv").write_text(f"text,label\n{LINES[0]},x\n{LINES[1]},y")
    options = "--algorithm", "bert", "--base", "masked.wk", "--rate", 0.001, "--curve", "loss.svg"
    assert run("classifier", "train", "train.csv", "-o", "m.wk", *options).status == 0
    assert run("classifier", "export", "m.wk", "-o", "folder").status == 0
    ours = wk.load(tmp_path / "m.wk").predict(LINES)
    theirs = transformers.pipeline("text-classification", str(tmp_path / "folder"))(LINES)
    assert [(p.label, p.probability) for p in ours] == [
        (p["label"], pytest.approx(p["score"], abs=1e-5)) for p in theirs
    ]
    assert [p.label for p in ours] == ["x", "y"] and (tmp_path / "loss.svg").exists()
    assert json.loads(run("info", "m.wk", "--json").out)["layers"]["classifier.weight"] == "2 × 32 = 64"


@pytest.mark.parametrize("algorithm", ["transformer", "masked"])
def test_an_interrupted_run_ends_as_a_whole_one(algorithm, tmp_path, monkeypatch):
    def train():
        model = wk.LanguageModel.train(
            prose(60), algorithm=algorithm, epochs=2, dropout=0.1, checkpoint=tmp_path / "run", **SMALL
        )
        model.save(tmp_path / "model.wk")
        return (tmp_path / "model.wk").read_bytes()

    def save_and_stop(run, history, save=loop._Run.save):
        save(run, history)
        checks.append(history.steps[-1])
        if len(checks) == 3:
            raise KeyboardInterrupt

    expected, checks = train(), []
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop._Run, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        train()
    assert train() == expected and checks == sorted(set(checks)) and not (tmp_path / "run").exists()


def test_training_stops_early_and_keeps_the_best():
    texts, labels = labelled(60)
    model = wk.Classifier.train(
        texts,
        labels,
        algorithm="dan",
        dim=16,
        dev=(texts, labels[::-1]),
        epochs=99,
        patience=2,
        rate=0.01,
        calibrate=False,
    )
    losses = model.card.scores["held_out_loss"]
    assert len(losses) == np.argmin(losses) + 3
    assert model.evaluate(texts, labels[::-1]).cross_entropy == pytest.approx(min(losses), abs=1e-3)


def test_distilgpt2_has_the_log_probabilities_of_transformers(hub, run):
    name, text = "distilbert/distilgpt2", "The cat sat on the café's mat."
    hub(name, "model.safetensors")
    ids = torch.tensor([[50256, *transformers.AutoTokenizer.from_pretrained(name)(text).input_ids, 50256]])
    logits = transformers.AutoModelForCausalLM.from_pretrained(name)(ids).logits
    logs = logits[0, :-1].log_softmax(1).gather(1, ids[0, 1:, None])
    ours = wk.load(f"hf:{name}", kind="lm").token_probabilities(
        [text, "Another, longer text to pad the batch with more tokens."]
    )
    np.testing.assert_allclose(np.log(ours[: len(logs)]), logs.detach().ravel(), atol=1e-4)
    found = json.loads(run("lm", "next", f"hf:{name}", "The United States of", "--json").out)
    assert found["next"][0]["token"] == " America"


def test_a_hub_classifier_needs_no_tokenizer_json(hub):
    name, texts = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", ["A lovely café", "Awful and DULL."]
    hub(name, "model.safetensors")
    ours = wk.load(f"hf:{name}", kind="classifier").predict(texts)
    theirs = transformers.pipeline("text-classification", name)(texts)
    assert [(p.label, p.probability) for p in ours] == [(p["label"], pytest.approx(p["score"])) for p in theirs]


def test_without_the_extra_it_says_what_to_install(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\na,x\nb,y")
    script = "import sys; sys.modules['torch'] = None; from workings.cli import main; main()"
    command = [sys.executable, "-c", script, "classifier", "train", "a.csv", "-o", "m.wk", "--algorithm"]
    assert subprocess.run([*command, "naive-bayes"], cwd=tmp_path, capture_output=True).returncode == 0
    assert b"workings[neural]" in subprocess.run([*command, "dan"], cwd=tmp_path, capture_output=True).stderr
