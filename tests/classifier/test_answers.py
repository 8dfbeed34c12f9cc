"""What `predict` gives for one label and for several: in Python, in records, and for plain lines."""

import csv
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

import workings as wk

WORDS = {"food": "soup bread cake", "price": "cheap dear cost", "staff": "waiter rude kind"}


def reviews(count, seed=0):
    draw = random.Random(seed)
    labels = [sorted(draw.sample(sorted(WORDS), draw.choice([0, 1, 1, 2]))) for _ in range(count)]
    words = [[draw.choice(WORDS[label].split()) for label in own] for own in labels]
    return [" ".join([*own, *(f"w{draw.randrange(30)}" for _ in range(3))]) for own in words], labels


@pytest.fixture(scope="module")
def several():
    return wk.Classifier.train(*reviews(300))


@pytest.fixture(scope="module")
def one():
    """P(food | soup) = 2/4 and P(food | snow) = 1/3."""
    return wk.Classifier.train(["soup", "cheap", "rude"], list(WORDS), algorithm="naive-bayes", calibrate=False)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_several_labels_survive_saving_with_their_thresholds(several, tmp_path):
    several.save(tmp_path / "m.wk")
    for model in (wk.load(tmp_path / "m.wk"), pickle.loads(pickle.dumps(several))):
        assert model.multi_label
        assert model.thresholds == several.thresholds
        answers = model.predict(["cheap soup w1", "w1 w2 w3", ""])
        assert [sorted(answer.labels) for answer in answers] == [["food", "price"], [], []]
        assert answers[2].probabilities == {}


def test_a_threshold_can_be_set_by_hand(one, tmp_path):
    model = pickle.loads(pickle.dumps(one))
    model.thresholds["staff"] = 0.2
    model.save(tmp_path / "m.wk")
    prediction = wk.load(tmp_path / "m.wk").predict("soup")
    assert (prediction.label, prediction.probability) == ("staff", pytest.approx(0.25))
    assert prediction.top(1)[0] == ("food", pytest.approx(0.5))
    model.explain("soup").check()
    unsure = model.predict("soup", min=0.4)
    assert (unsure.label, unsure.probability) == (None, pytest.approx(0.25))
    model.thresholds["stuff"] = 0.2
    with pytest.raises(wk.UsageError, match="Did you mean staff"):
        model.predict("soup")


def test_top_probabilities_and_open_rows_in_a_table(one, run):
    one.save("m.wk")
    pd.DataFrame({"id": [1, 2, 3], "text": ["cheap", "snow", ""]}).to_csv("new.csv", index=False)
    options = ("--top", 2, "--probabilities", "--min", 0.4)
    assert "Left 1 of 2 texts open" in run("classifier", "predict", "m.wk", "new.csv", "-o", "out.csv", *options).err
    sure, unsure, empty = rows_of("out.csv")
    assert list(sure)[2:] == [
        *("prediction", "probability", "top_1", "top_1_probability", "top_2", "top_2_probability"),
        *("probability_food", "probability_price", "probability_staff"),
    ]
    assert (sure["prediction"], sure["top_1"], sure["top_2"]) == ("price", "price", "food")
    assert [float(sure[f"probability_{label}"]) for label in WORDS] == pytest.approx([0.25, 0.5, 0.25])
    assert (unsure["prediction"], unsure["top_1"]) == ("", "food")
    assert float(unsure["probability"]) == pytest.approx(1 / 3)
    assert set(list(empty.values())[1:]) == {""}


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        (("--min", 0.4), ["price\t0.5", "", ""]),
        (("--top", 2), ["price\t0.5\tfood\t0.25", "food\t0.333333\tprice\t0.333333", ""]),
        (("--top", 9, "--min", 0.4), ["price\t0.5", "", ""]),
        (("--probabilities", "--min", 0.3), ["price\t0.5", "food\t0.333333\tprice\t0.333333\tstaff\t0.333333", ""]),
    ],
)
def test_plain_lines_get_pairs_of_a_label_and_its_probability(one, run, options, lines):
    one.save("m.wk")
    outcome = run("classifier", "predict", "m.wk", "--unit", "line", *options, stdin="cheap\nsnow\n\n")
    assert outcome.out.split("\n")[:-1] == lines


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_several_labels_that_were_written_can_be_trained_on(several, run, suffix):
    several.save("m.wk")
    texts, _ = reviews(40, seed=1)
    pd.DataFrame({"text": texts}).to_csv("new.csv", index=False)
    assert run("classifier", "predict", "m.wk", "new.csv", "-o", f"out.{suffix}").status == 0
    read = wk.read_labelled(f"out.{suffix}", label_field="prediction", multi_label=True)
    given = {text: answer.labels for text, answer in zip(texts, several.predict(texts), strict=True) if answer.labels}
    assert max(map(len, given.values())) == 2
    assert {text: labels for text, labels in zip(*read, strict=True) if labels} == given


def test_a_label_that_looks_like_a_formula_stays_text_among_several(run):
    texts, labels = reviews(100)
    wk.Classifier.train(texts, [[f"={label}" for label in own] for own in labels]).save("m.wk")
    run("classifier", "predict", "m.wk", "-o", "out.csv", "--top", 1, stdin="cheap soup\n")
    [row] = rows_of("out.csv")
    assert row["prediction"].startswith("'=")
    assert row["top_1"].startswith("'=")


@pytest.mark.parametrize("labels", [[10, 2, -1], [True, False, False], ["1", "2", "2"]])
def test_labels_come_back_as_they_were_given(labels, run):
    frame = pd.DataFrame({"text": ["hot soup", "cold rain", "cold snow"], "label": labels})
    wk.Classifier.train(frame, algorithm="naive-bayes").save("m.wk")
    model = wk.load("m.wk")
    found = [prediction.label for prediction in model.predict(frame)]
    assert [(type(label), label) for label in found] == [(type(label), label) for label in labels]
    assert model.evaluate(frame).accuracy == 1
    assert model.weights(labels[0]) == model.weights(str(labels[0]))
    assert json.loads(run("classifier", "predict", "m.wk", "--json", stdin="soup\n").out)["label"] == labels[0]
    assert run("classifier", "filter", "m.wk", "--label", labels[0], "--min", 0.4, stdin="soup\nrain\n").out == "soup\n"


def test_a_model_reads_again_the_fields_that_it_learned_from(run):
    frame = pd.DataFrame({"subject": ["soup", "rain"] * 4, "body": [f"please read message {n}" for n in range(8)]})
    frame.assign(label=["food", "weather"] * 4).to_csv("train.csv", index=False)
    frame.to_csv("new.csv", index=False)
    assert run("classifier", "train", "train.csv", "--text-field", "subject,body", "-o", "m.wk").status == 0
    model, expected = wk.load("m.wk"), ["food", "weather"] * 4

    for output, written in (("out.csv", "out.csv"), ("shards/", "shards/new.csv")):
        assert run("classifier", "predict", "m.wk", "new.csv", "-o", output).status == 0
        assert [row["prediction"] for row in rows_of(written)] == expected
    for answers in (model.predict(frame), model.predict(frame.to_dict("records")), model.predict_corpus("new.csv")):
        assert [answer.label for answer in answers] == expected
    assert model.predict(frame.assign(id=1).iloc[1]).label == "weather"
    assert model.predict({"Subject": "rain", "body": None}).label == model.predict("rain").label == "weather"
    assert run("classifier", "predict", "m.wk", stdin="rain\n").out.startswith("weather")
    assert ",weather," in run("classifier", "predict", "m.wk", stdin="Subject,Body\nrain,hello\n").out
    assert model.filter("new.csv", "kept.csv", label="food", min=0.5).kept == 4
    assert model.evaluate("train.csv", folds=2).accuracy == 1
    assert "subject" in run("classifier", "explain", "m.wk", "rain", "please read").out
    assert "subject, body" in run("classifier", "explain", "m.wk", "a", "b", "c").err

    frame[["body"]].assign(id=1).to_csv("lacking.csv", index=False)
    outcome = run("classifier", "predict", "m.wk", "lacking.csv")
    assert outcome.status == 2
    assert "subject" in outcome.err


def test_the_estimator_reads_every_column_of_text_unless_one_is_named():
    frame = pd.DataFrame({"subject": ["soup", "rain"] * 4, "body": ["please read this message"] * 8, "id": range(8)})
    gold = ["food", "weather"] * 4
    assert wk.TextClassifier().fit(frame, gold).score(frame, gold) == 1
    assert wk.TextClassifier(text_field="subject").fit(frame, gold).score(frame, gold) == 1
    assert wk.TextClassifier(text_field="body").fit(frame, gold).score(frame, gold) == 0.5


def test_a_working_names_a_word_of_which_the_model_knows_no_letter():
    model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="svm", char_ngrams=(2, 3))
    assert "a word ends there: “zzzz”, “ξξ”." in model.explain("zzzz soups ξξ").render("text")


def test_a_review_suggests_a_label_for_one_that_is_misspelt():
    texts = [f"{word} {thing}" for thing in ("soup", "rain") for word in ["hot", "cold", "more", "no", "some", "my"]]
    [doubt] = wk.Classifier.review(texts, ["food"] * 5 + ["fodo"] + ["weather"] * 6)
    assert (doubt.row, doubt.suggested, doubt.is_judged, doubt.words[0]) == (5, "food", False, "soup")


def test_the_estimator_takes_a_matrix_of_labels_or_lists():
    (texts, lists), (new, gold) = reviews(200), reviews(50, seed=1)
    binarizer = MultiLabelBinarizer(classes=["food", "never", "price", "staff"])
    matrix = binarizer.fit_transform(lists)

    estimator = wk.TextClassifier().fit(texts, matrix)
    assert f1_score(binarizer.transform(gold), estimator.predict(new), average="micro") > 0.95
    assert not estimator.predict_proba(new)[:, 1].any()
    assert np.array_equal(clone(estimator).fit(texts, matrix.tolist()).predict(new), estimator.predict(new))
    assert cross_val_score(wk.TextClassifier("logistic"), texts, matrix, cv=2, scoring="f1_micro").min() > 0.9

    listing = wk.TextClassifier().fit(texts, lists)
    assert listing.predict(["cheap soup w1"]) == [["food", "price"]]
    assert listing.score(new, gold) > 0.9
    assert listing.model_.thresholds.keys() == WORDS.keys()
