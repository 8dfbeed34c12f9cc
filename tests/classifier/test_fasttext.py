import copy
import dataclasses
import json
import pickle
import struct

import fasttext
import numpy as np
import pytest
from proofs import assert_proves_itself
from samples import labelled, mixed_text

import workings as wk
from workings.classifier.deciding import Prediction
from workings.classifier.formats import fasttext_head, quantized

LOSSES = ["softmax", "hs", "ns", "ova"]
NGRAMS = {"wordNgrams": 3, "minn": 1, "maxn": 4}


def trained(folder, kinds=2, **options):
    """Each topic has `kinds` labels. The numbered words make a vocabulary that is large enough to quantise."""
    rows = enumerate(zip(*labelled(3000), strict=True))
    lines = (f"__label__{label}{number % kinds} {text} w{number % 400}\n" for number, (text, label) in rows)
    (folder / "train.txt").write_text("".join(lines), "utf-8")
    # With few threads, this build leaves part of its matrix unset.
    peer = fasttext.train_supervised(str(folder / "train.txt"), dim=20, thread=11, bucket=5000, verbose=0, **options)
    peer.save_model(str(folder / "model.bin"))
    return peer


def quantised(folder, peer, **options):
    peer.quantize(**options)
    peer.save_model(str(folder / "model.ftz"))
    return folder / "model.ftz"


def assert_predicts_as_fasttext(path):
    model, peer = wk.load(path), fasttext.load_model(str(path))
    texts = [f"{text} w{number}" for number, text in enumerate(labelled(50, seed=1)[0])]
    texts += [f"café {text}".replace("\n", " ") for text in mixed_text(200)]
    model.save(path.with_suffix(".wk"))
    loss = model.card.settings["loss"]
    # fastText's sigmoid is a table, and rounding can put a score at the edge of a step on either side of it.
    largest_step, at_an_edge = 1 / 128 if loss in ("ns", "ova") else 0, 0
    for ours, labels, probabilities in zip(
        wk.load(path.with_suffix(".wk")).predict(texts), *peer.predict(texts, k=-1), strict=True
    ):
        expected = {label.removeprefix("__label__"): p for label, p in zip(labels, probabilities, strict=True)}
        difference = max(abs(ours.probabilities[label] - p) for label, p in expected.items())
        assert difference <= 1e-4 + largest_step
        if difference > 1e-4:
            at_an_edge += 1
        else:
            assert expected[ours.label] >= max(probabilities) - (1e-4 if loss == "hs" else 1e-6)
    assert at_an_edge <= 2
    for text in (texts[0], "qqq", texts[-1], " ".join(texts[:50])):
        working = model.explain(text)
        assert working.result == model.predict(text)
        assert_proves_itself(working, changes=5)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("features", [{}, NGRAMS], ids=["words", "n-grams"])
def test_predictions_are_fasttexts(tmp_path, loss, features):
    trained(tmp_path, loss=loss, **features)
    assert_predicts_as_fasttext(tmp_path / "model.bin")


@pytest.mark.parametrize(
    ("training", "quantising"),
    [
        *(({"loss": loss, **NGRAMS}, {"cutoff": 600, "qnorm": True}) for loss in LOSSES),
        ({}, {}),
        ({}, {"cutoff": 300, "dsub": 3}),  # no bucket is kept, and the last part is narrower
        (NGRAMS, {"dsub": 32}),
        ({"kinds": 100, "loss": "hs", "lr": 1}, {"qout": True, "qnorm": True, "dsub": 7}),
        ({"kinds": 100, "lr": 1}, {"qout": True}),
    ],
    ids=str,
)
def test_quantised_predictions_are_fasttexts(tmp_path, training, quantising):
    assert_predicts_as_fasttext(quantised(tmp_path, trained(tmp_path, **training), **quantising))


def test_a_matrix_that_is_too_large_to_decode_at_once_gives_the_same(lid_176, monkeypatch):
    texts = [*mixed_text(100), ""]
    _, at_once = wk.load(lid_176).decide(texts)
    monkeypatch.setattr(fasttext_head, "_MOST_DECODED", 1000)
    np.testing.assert_allclose(wk.load(lid_176).decide(texts)[1], at_once, rtol=1e-9)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7])
def test_rows_of_any_width_of_parts_are_added_as_they_are_decoded(width):
    random = np.random.default_rng(width)
    codes, norm_codes = (random.integers(0, 256, shape, np.uint8) for shape in ((30, -(-7 // width)), 30))
    centroids, norms, values = (random.random(shape, np.float32) for shape in ((256, 7), 256, 20))
    matrix, columns = quantized.QuantizedMatrix(codes, centroids, width, norm_codes, norms), random.permutation(30)[:20]
    sums = np.zeros(7)
    quantized.add_coded_rows(columns, values, matrix.for_kernels(), sums)
    np.testing.assert_allclose(sums, values.astype(float) @ matrix[columns], rtol=1e-12)


def test_the_published_identifier_names_the_languages_that_fasttext_does(lid_176, parallel, tmp_path):
    texts = [*parallel[::10], " ".join(parallel[:4000])]
    wk.load(lid_176).save(tmp_path / "lid.wk")
    assert (tmp_path / "lid.wk").stat().st_size < lid_176.stat().st_size
    model = wk.load(tmp_path / "lid.wk")
    ours, (labels, probabilities) = model.predict(texts), fasttext.load_model(str(lid_176)).predict(texts)
    assert [[f"__label__{one.label}"] for one in ours] == labels
    # fastText adds 0.00001 at each fork.
    np.testing.assert_allclose([one.probability for one in ours], np.ravel(probabilities), atol=3e-4)
    for text in ("Der Zug nach Köln fällt heute aus.", "今日は雨が降っています。", "?"):
        working = model.explain(text)
        assert working.result == model.predict([*texts[:3], text])[-1]
        assert_proves_itself(working, changes=3)


def test_the_commands_identify_and_filter_languages(lid_176, run, tmp_path):
    texts = ["The train is late again today.", "Der Zug fällt heute aus.\nWir nehmen den Bus.", "Поезд опаздывает."]
    (tmp_path / "all.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    answers = run("classifier", "predict", lid_176, "all.jsonl").out.splitlines()
    assert [json.loads(line)["prediction"] for line in answers] == ["en", "de", "ru"]
    run("classifier", "filter", lid_176, "all.jsonl", "--label", "de", "--min", 0.5, "-o", "de.jsonl")
    assert list(wk.Corpus(tmp_path / "de.jsonl")) == [texts[1]]


@pytest.mark.parametrize(
    "use", [repr, dict, copy.deepcopy, dataclasses.asdict, lambda one: pickle.loads(pickle.dumps(one))]
)
def test_a_prediction_among_many_labels_is_like_any_other(lid_176, use):
    model, texts = wk.load(lid_176), ["Der Zug fällt heute aus.", "qqq", ""]
    _, table = model.decide(texts)
    german, unsure = (dict(zip(model.labels, row, strict=True)) for row in table[:2].tolist())
    expected = [Prediction("de", german["de"], german), Prediction(None, max(unsure.values()), unsure)]
    assert list(map(use, model.predict(texts, min=0.9))) == list(map(use, [*expected, Prediction(None, None, {})]))


@pytest.mark.parametrize("is_quantised", [False, True])
def test_a_cut_file_is_refused(tmp_path, is_quantised):
    peer = trained(tmp_path, **NGRAMS)
    path = quantised(tmp_path, peer, cutoff=600, qnorm=True) if is_quantised else tmp_path / "model.bin"
    content = path.read_bytes()
    for length in (10, 100, *range(500, len(content), len(content) // 50), len(content) - 1):
        (tmp_path / "cut.bin").write_bytes(content[:length])
        with pytest.raises(wk.FormatError, match="cut off"):
            wk.load(tmp_path / "cut.bin")


@pytest.mark.parametrize("pair", [(-2, 0), (2_000_000, 0), (7, -1), (7, 42_765)])
def test_a_kept_bucket_that_is_out_of_range_is_refused(lid_176, tmp_path, pair):
    content = lid_176.read_bytes()
    first_pair = content.index(b"\0", content.rindex(b"__label__")) + 10
    [row] = struct.unpack_from("<i", content, first_pair + 4)
    damaged = content[:first_pair] + struct.pack("<2i", pair[0], pair[1] or row) + content[first_pair + 8 :]
    (tmp_path / "damaged.ftz").write_bytes(damaged)
    with pytest.raises(wk.FormatError, match="damaged"):
        wk.load(tmp_path / "damaged.ftz")
