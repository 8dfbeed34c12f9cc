"""Workings with several labels, thresholds, typed labels and several text fields."""

import math
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from proofs import assert_proves_itself
from samples import TOPICS, labelled

import workings as wk
from workings.classifier.settings import ALGORITHMS
from workings.classifier.threshold_working import Hurdle
from workings.explain.steps import Section, Table, Tokens, flattened, premise

TEXTS, LABELS = labelled(120)
SEVERAL = [
    [topic for topic, words in TOPICS.items() if sum(word in words for word in text.split()) > 2] for text in TEXTS
]
MIXED = "cold snow and rain, with soup, bread and cheese qqq"
TINY_NETWORK = {"algorithm": "dan", "dim": 16, "epochs": 30, "threads": 1}


@pytest.fixture(scope="module")
def several():
    return wk.Classifier.train(TEXTS, SEVERAL, algorithm="svm", threads=1)


def sections(working):
    return [step.title for step in working.steps if isinstance(step, Section)]


def table(working, caption):
    return next(s for s in flattened(working.steps) if isinstance(s, Table) and s.caption.startswith(caption))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_several_labels_by_each_algorithm(algorithm):
    model = wk.Classifier.train(TEXTS, SEVERAL, algorithm=algorithm, threads=1)
    working = model.explain(MIXED)
    assert working.result == model.predict(MIXED)
    assert_proves_itself(working, changes=6)
    assert model.explain("qqq").check().results == 4
    assert model.explain(" ").check().results == 1


def test_the_labels_given_and_the_nearest_miss_are_worked_out(several):
    working = several.explain(MIXED)
    given, chances = working.result.labels, working.result.probabilities
    assert sorted(given) == ["food", "weather"]
    assert sections(working) == [*(f"“{label}”: given" for label in given), "“animals”: the nearest miss"]
    assert table(working, "A label is given").values() == [
        [label, chances[label], several.thresholds[label], label in given] for label in [*given, "animals"]
    ]
    asked = several.explain(MIXED, label="animals")
    assert sections(asked) == ["“animals”: not given"] and asked.answer.startswith("“animals” is not given")
    assert asked.check().results == 4


def test_a_wrong_list_of_labels_fails_the_check(several):
    working = several.explain(MIXED)
    first, second = working.result.labels
    for labels in ([], [first], [second, first], [first, second, "animals"]):
        with pytest.raises(wk.FalseWorkingError, match="labels"):
            replace(working, result=replace(working.result, labels=labels)).check()


def test_a_thousand_labels_have_a_short_working_that_checks_them_all():
    rng = np.random.default_rng(0)
    labels = [[n % 1000, (7 * n + 1) % 1000] for n in range(1000)]
    rows = rng.integers(0, 3, (1000, 6))
    model = wk.Classifier.train(rows, labels, algorithm="naive-bayes", calibrate=False, threads=1)
    for threshold, most_lines in ((0.9, 60), (0, 160)):
        model.thresholds = dict.fromkeys(model.labels, threshold)
        working = model.explain(rows[0])
        assert working.check().results == 1001 and working.render().count("\n") < most_lines
    chances = working.result.probabilities
    unshown = working.result.labels[500]
    with pytest.raises(wk.FalseWorkingError):
        replace(working, result=replace(working.result, probabilities=chances | {unshown: 0.75})).check()


@pytest.mark.parametrize("algorithm", ["svm", "naive-bayes"])
def test_the_conclusion_follows_the_thresholds(algorithm):
    model, rng, seen = wk.Classifier.train(TEXTS, LABELS, algorithm=algorithm, threads=1), random.Random(0), set()
    for text in TEXTS[:60]:
        chances = model.predict(text).probabilities
        bars = {
            label: rng.choice([0, 0.05, p, 0.999, 1, math.inf]) for label, p in chances.items() if rng.random() < 0.75
        }
        model.thresholds = bars
        running = [label for label in bars if chances[label] >= bars[label]] or [c for c in chances if c not in bars]
        expected, likeliest = max(running, key=chances.get, default=None), max(chances, key=chances.get)
        working = model.explain(text)
        working.check()
        opening = "The text is left open" if expected is None else f"The label is “{expected}”"
        assert working.answer.startswith(opening)
        assert (f"The likeliest, “{likeliest}”" in working.answer) == (expected != likeliest)
        for other in {None, *chances} - {expected}:
            with pytest.raises(wk.FalseWorkingError):
                replace(working, result=replace(working.result, label=other)).check()
        if (kind := (expected is None, expected == likeliest, expected in bars)) not in seen:
            assert_proves_itself(working, changes=8)
            seen.add(kind)
    assert len(seen) == 5


@pytest.mark.parametrize(
    ("chance", "threshold", "expected"),
    [
        (0.29996, 0.3, ("0.29996", "0.3")),
        (0.5, 0.99999, ("0.5", "0.99999")),
        (0.99998, 0.99999, ("0.99998", "0.99999")),
        (0.99998, 0.4, ("over 0.999", "0.4")),
    ],
)
def test_a_sentence_tells_a_probability_from_its_threshold(chance, threshold, expected):
    assert Hurdle.of("a", premise("P", chance), threshold).figures() == expected


@pytest.mark.parametrize("algorithm", ["svm", "naive-bayes"])
@pytest.mark.parametrize("names", [(2024, 0, -1), (False, True, True)], ids=str)
def test_typed_labels_are_shown_as_they_are_written(algorithm, names):
    typed = dict(zip(TOPICS, names, strict=True))
    model = wk.Classifier.train(TEXTS, [typed[label] for label in LABELS], algorithm=algorithm, threads=1)
    working = model.explain("cat dog horse")
    assert_proves_itself(working, changes=8)
    assert f"= {names[0]}\n" in working.render() and working.to_dict()["result"]["label"] == names[0]
    for wrong in (names[1], int(names[0]) if names[0] is False else 2025):
        with pytest.raises(wk.FalseWorkingError):
            replace(working, result=replace(working.result, label=wrong)).check()


def test_several_whole_numbers_and_a_question_about_zero():
    numbers = dict(zip(TOPICS, (0, 1000, 2000), strict=True))
    model = wk.Classifier.train(TEXTS, [[numbers[label] for label in own] for own in SEVERAL], algorithm="svm")
    assert_proves_itself(model.explain(MIXED), changes=8)
    assert sections(model.explain(MIXED, label=0)) == ["“0”: not given"]


def with_fields(labels, **options):
    frame = pd.DataFrame({"subject": [text.split()[0] for text in TEXTS], "body": TEXTS, "label": labels})
    return wk.Classifier.train(frame, text_field="subject,body", **{"threads": 1} | options)


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (LABELS, {"algorithm": "svm", "char_ngrams": (2, 4)}),
        (LABELS, {"algorithm": "naive-bayes"}),
        (SEVERAL, {"algorithm": "logistic"}),
    ],
)
def test_each_word_is_shown_in_its_field_and_the_fields_add_up(labels, options):
    model = with_fields(labels, **options)
    working = model.explain({"subject": "the dog", "body": "cheese, soup and bread"})
    assert_proves_itself(working, changes=12)
    subject, body, *_ = (step for step in flattened(working.steps) if isinstance(step, Tokens))
    assert subject.caption.startswith("subject: ") and subject.tokens == ["the", "dog"]
    assert body.caption.startswith("body: ") and len(body.tokens) == 5
    parts = dict(table(working, "Each field's part").values())
    for name, row in (("subject", subject), ("body", body)):
        assert parts[name] == pytest.approx(sum(part.value for part in row.labels), abs=1e-5)
    features = next(s for s in flattened(working.steps) if isinstance(s, Table) and "field" in s.columns[1:])
    assert {row[1] for row in features.values() if row[0] in ("soup", "cheese", "bread")} == {"body"}
    assert "” in body adds most" in working.answer
    assert "” in subject adds most" in model.explain({"subject": "soup and cheese", "body": ""}).answer


def test_a_long_first_field_does_not_hide_the_second():
    working = with_fields(LABELS, algorithm="svm").explain({"subject": "cat " * 400, "body": "soup"})
    assert [len(step.tokens) for step in working.steps if isinstance(step, Tokens)] == [300, 1]
    working.check()


def test_a_network_with_several_labels_and_fields():
    model = with_fields(SEVERAL, **TINY_NETWORK, context=10)
    for body in ("soup bread cheese", MIXED * 3):
        working = model.explain({"subject": "the dog", "body": body})
        assert_proves_itself(working, changes=8)
        assert "body: each token's part in the score of" in working.render()


def test_a_network_with_thresholds_and_whole_numbers():
    model = wk.Classifier.train(TEXTS, [list(TOPICS).index(label) for label in LABELS], **TINY_NETWORK)
    first, _, last = (guess.label for guess in model.predict("soup bread cheese").top(3))
    for thresholds, label in (({last: 0}, last), ({0: 1, 1: 1.5, 2: 1}, None)):
        model.thresholds = thresholds
        working = model.explain("soup bread cheese")
        assert working.result.label == label and f"The likeliest, “{first}”" in working.answer
        assert_proves_itself(working, changes=8)


def test_markdown_shows_each_word_of_a_long_text_once(several):
    shown = several.explain("zebra " + "cold soup " * 40, label="food").render("markdown")
    assert shown.count("| zebra |") == 1 and shown.partition("Each term")[0].count(" soup |") == 40
