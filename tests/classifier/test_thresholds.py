"""Thresholds for a precision or a recall, against a search over every threshold and against fresh rows."""

import re

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import precision_score, recall_score

import workings as wk
from workings.classifier import thresholds
from workings.classifier.deciding import NO_LABEL, one_label


def drawn(seed, rows):
    """Calibrated probabilities, with many ties."""
    random = np.random.default_rng(seed)
    probabilities = expit(random.normal(-1, 2.5, rows)).round(2)
    return probabilities, random.random(rows) < probabilities


@pytest.mark.parametrize("seed", range(40))
def test_no_credible_threshold_with_the_precision_finds_more(seed):
    probabilities, is_right = drawn(seed, 5 + 3 * seed)
    target = (0.6, 0.8, 0.95, 1)[seed % 4]
    modesty, outcomes = max(is_right.sum() / probabilities.sum(), 1), []
    for reaches in (probabilities >= cut for cut in set(probabilities)):
        right, given, promised = is_right[reaches].sum(), reaches.sum(), probabilities[reaches].mean()
        if (right + 20 * min(modesty * promised, 1)) / (given + 20) >= min(target, 0.95):
            outcomes.append((right, given))
    safe = [right for right, given in outcomes if right / (given + 1) >= target]
    bare = [right for right, given in outcomes if right / given >= target]

    is_given = probabilities >= thresholds.for_precision(probabilities, is_right, target)

    assert is_right[is_given].sum() == max(safe or bare or [0])
    assert precision_score(is_right, is_given, zero_division=1) >= target


@pytest.mark.parametrize("target", [0.5, 0.9])
def test_a_recall_from_thirty_examples_holds_on_fresh_rows(target):
    random, reached = np.random.default_rng(0), []
    for _ in range(300):
        known, fresh = random.beta(2, 2, 30), random.beta(2, 2, 1000)
        threshold = thresholds.for_recall(known, np.ones(30, bool), target)
        assert (known >= threshold).mean() >= target
        reached.append((fresh >= threshold).mean())
    assert target - 0.01 < np.mean(reached) < target + 0.04


@pytest.mark.parametrize("seed", range(20))
def test_every_label_has_the_precision_when_all_decide_together(seed):
    random = np.random.default_rng(seed)
    probabilities = softmax(random.normal(0, 2, (300, 5)), axis=1)
    truths = np.array([random.choice(5, p=row) for row in probabilities])
    target = (0.6, 0.9)[seed % 2]

    found = thresholds.for_target(probabilities, truths, list("abcde"), precision=target)
    chosen = one_label(probabilities, np.array(list(found.values())))

    assert (chosen != NO_LABEL).any()
    assert precision_score(truths, chosen, labels=range(5), average=None, zero_division=1).min() >= target


def test_a_few_rows_that_are_right_by_luck_set_no_threshold():
    probabilities = np.linspace(0.6, 0.3, 200)
    is_right = (np.arange(200) < 6) | (np.arange(200) % 3 == 0)
    assert thresholds.for_precision(probabilities, is_right, 0.8) == thresholds.NEVER
    assert thresholds.for_precision(np.full(6, 0.99), np.ones(6, bool), 0.95) <= 0.99
    assert thresholds.for_precision(np.full(6, 0.02), np.ones(6, bool), 0.95) <= 0.02  # not calibrated


def test_training_gives_the_precision_and_recall_of_the_rare_label_itself(caplog):
    caplog.set_level("INFO", "workings")
    model = wk.Classifier.train(*noisy_texts(0, 2000, 400), precision=0.8)
    said = re.search(r"'spam' has a precision of (\S+) and a recall of (\S+)\.", caplog.text)
    fresh = model.evaluate(*noisy_texts(1, 4000, 800)).classes["spam"]
    assert list(map(float, said.groups())) == pytest.approx([fresh["precision"], fresh["recall"]], abs=0.07)


def test_a_label_with_a_threshold_comes_before_those_without():
    probabilities = np.array([[0.7, 0.2, 0.1], [0.2, 0.1, 0.7], [0.3, 0.6, 0.1]])
    assert one_label(probabilities, np.array([np.nan, 0.2, np.nan])).tolist() == [1, 2, 1]
    assert one_label(probabilities, np.array([np.nan, 0.9, np.nan])).tolist() == [0, 2, 0]
    assert one_label(probabilities, np.array([0.7, 0.7, 0.8])).tolist() == [0, NO_LABEL, NO_LABEL]


def noisy_texts(seed, common, rare):
    random = np.random.default_rng(seed)
    labels = ["ham"] * common + ["spam"] * rare
    centres = {"ham": 40, "spam": 52}
    return [" ".join(f"w{int(n)}" for n in random.normal(centres[label], 14, 8)) for label in labels], labels


@pytest.mark.parametrize("algorithm", ["auto", "naive-bayes"])
def test_training_keeps_thresholds_that_reach_their_target_on_new_texts(algorithm, tmp_path):
    texts, gold = noisy_texts(1, 4000, 800)

    def answers(**target):
        wk.Classifier.train(*noisy_texts(0, 2000, 400), algorithm=algorithm, **target).save(tmp_path / "m.wk")
        return [prediction.label or "open" for prediction in wk.load(tmp_path / "m.wk").predict(texts)]

    scored = {"labels": ["spam"], "average": "micro"}
    assert recall_score(gold, answers(), **scored) < 0.75
    assert 0.86 < recall_score(gold, answers(recall=0.9), **scored) < 0.95
    precise = answers(precision=0.9, label="Spam")
    assert "open" not in precise
    assert 0.85 < precision_score(gold, precise, **scored) < 0.97
    careful = answers(precision=0.97)
    assert "open" in careful
    assert precision_score(gold, careful, labels=["ham", "spam"], average="micro") > 0.955


def test_training_reports_the_balanced_model_that_it_saves():
    texts, gold = noisy_texts(1, 6000, 90)
    model = wk.Classifier.train(*noisy_texts(0, 2000, 30), balance=True)
    scores, fresh = model.card.scores, model.evaluate(texts, gold)
    assert scores["commonest_label_accuracy"] == pytest.approx(2000 / 2030)
    assert fresh.accuracy < 0.95
    assert scores["held_out_accuracy"] == pytest.approx(fresh.accuracy, abs=0.06)
    assert scores["held_out_macro_f1"] == pytest.approx(fresh.macro_f1, abs=0.05)
    assert list(scores["weakest_labels_f1"]) == ["spam", "ham"]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (90, {"precision": 0.9, "recall": 0.9}, "cannot fix both"),
        (90, {"label": "a"}, "Add --precision or --recall"),
        (90, {"recall": 0.9}, "with --label"),
        (90, {"recall": 0.9, "label": "d"}, "no label called 'd'"),
        (90, {"recall": 90}, "from 0 to 1"),
        (9, {"precision": 0.9}, "too few texts"),
    ],
)
def test_a_target_that_cannot_be_met_is_refused(rows, options, cause):
    with pytest.raises(wk.UsageError, match=cause):
        wk.Classifier.train([f"text {n}" for n in range(rows)], list("abc") * (rows // 3), **options)
