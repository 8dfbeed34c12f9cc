"""The scores, curves and thresholds of `evaluate`, against scikit-learn and brute force."""

import json
import pickle
import random
import tracemalloc
from dataclasses import dataclass, field

import numpy as np
import pytest
from samples import labelled
from scipy import sparse
from sklearn import metrics

import workings as wk
from workings.classifier import evaluation
from workings.classifier.deciding import Rule
from workings.classifier.scoring import answers
from workings.core.model import Card
from workings.explain.values import jsonable

(TEXTS, LABELS), (NEW_TEXTS, NEW_LABELS) = labelled(300), labelled(600, seed=1)


@dataclass
class Table:
    """A model that looks its probabilities up. A row is the number of a line of the table."""

    probabilities: np.ndarray
    multi_label: bool = False
    thresholds: dict = field(default_factory=dict)
    card: Card = field(default_factory=Card)

    @property
    def labels(self):
        return list(range(self.probabilities.shape[1]))

    def decide(self, rows, threads=None):
        found = self.probabilities[rows.astype(int)]
        return Rule(self.labels, self.multi_label, self.thresholds).apply(found.argmax(axis=1), found).chosen, found

    def judge(self, truths, **options):
        gold = [np.flatnonzero(row).tolist() for row in truths] if self.multi_label else truths.tolist()
        texts = list(map(str, range(len(gold))))
        return evaluation.evaluate(self, np.array(texts), gold, texts, folds=None, threads=1, **options)


def one_label(seed, rows=200, labels=4):
    """Calibrated probabilities, with ties, and labels drawn from them."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 6, (rows, labels)) ** 4.0
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    return probabilities, rng.multinomial(1, probabilities).argmax(axis=1)


def several_labels(seed, rows=200, labels=5):
    rng = np.random.default_rng(seed)
    probabilities = rng.beta(0.3, 0.8, (rows, labels)).round(2).clip(0.01, 0.99)
    return probabilities, rng.random((rows, labels)) < probabilities


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("thresholds", [{}, {1: 0.2}, {0: 0.6, 1: 0.5, 2: 0.7, 3: 2}])
def test_one_label_agrees_with_scikit_learn(seed, thresholds):
    probabilities, truths = one_label(seed)
    model = Table(probabilities, thresholds=thresholds)
    result, chosen, labels = model.judge(truths), model.decide(np.arange(200))[0], model.labels
    assert result.accuracy == pytest.approx(metrics.accuracy_score(truths, chosen))
    for average in ("micro", "macro"):
        expected = metrics.f1_score(truths, chosen, labels=labels, average=average)
        assert result[f"{average}_f1"] == pytest.approx(expected)
    by_label = metrics.precision_recall_fscore_support(truths, chosen, labels=labels, zero_division=0)
    np.testing.assert_allclose([list(result.classes[label].values()) for label in labels], np.transpose(by_label))
    counts = [[result.confusion[gold].get(given, 0) for given in labels] for gold in labels]
    assert counts == metrics.confusion_matrix(truths, chosen, labels=labels).tolist()
    assert result.cross_entropy == pytest.approx(metrics.log_loss(truths, probabilities))
    assert result.baseline_accuracy == np.mean(truths == result.commonest_label) == np.bincount(truths).max() / 200
    assert result.answered == np.mean(chosen >= 0) and (result.answered < 1) == (len(thresholds) == 4)
    assert result.answered_accuracy == pytest.approx(np.mean((chosen == truths)[chosen >= 0]))
    wrong = sorted((probabilities[row, n] for row, n in enumerate(chosen) if n not in (-1, truths[row])), reverse=True)
    assert [mistake["probability"] for mistake in result.mistakes] == wrong[:10]
    assert all((m["predicted"], m["gold"]) == (chosen[m["row"]], truths[m["row"]]) for m in result.mistakes)


@pytest.mark.parametrize("seed", range(6))
def test_several_labels_agree_with_scikit_learn(seed):
    probabilities, truths = several_labels(seed)
    bars = np.array([0.2, 0.3, 0.5, 0.7, 2])
    result, chosen = Table(probabilities, True, dict(enumerate(bars))).judge(truths), probabilities >= bars
    micro = metrics.precision_recall_fscore_support(truths, chosen, average="micro")[:3]
    assert (result.micro_precision, result.micro_recall, result.micro_f1) == pytest.approx(micro)
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truths, chosen, average="macro"))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(truths, chosen))
    expected = [
        *metrics.precision_recall_fscore_support(truths, chosen, zero_division=0),
        metrics.average_precision_score(truths, probabilities, average=None),
        bars,
    ]
    np.testing.assert_allclose([list(scores.values()) for scores in result.classes.values()], np.transpose(expected))
    assert result.cross_entropy == pytest.approx(sum(map(metrics.log_loss, truths.T, probabilities.T)))
    always = np.tile(np.arange(5) == truths.sum(axis=0).argmax(), (200, 1))
    assert result.baseline_micro_f1 == pytest.approx(metrics.f1_score(truths, always, average="micro"))
    for missed, added in np.ndindex(5, 5):
        count = np.sum((truths & ~chosen)[:, missed] & (chosen & ~truths)[:, added])
        assert result.confusion.get(missed, {}).get(added, 0) == count
    first, second = result.mistakes[:2]
    assert first["probability"] == probabilities[chosen & ~truths].max() and first["label"] in first["predicted"]
    assert len({mistake["row"] for mistake in result.mistakes}) == 10
    assert all(m["gold"] == np.flatnonzero(truths[m["row"]]).tolist() != m["predicted"] for m in (first, second))


@pytest.mark.parametrize("is_multi_label", [False, True])
def test_the_curves_are_what_each_threshold_gives(is_multi_label):
    probabilities, truths = (several_labels if is_multi_label else one_label)(0)
    model = Table(probabilities, is_multi_label)
    result, has = model.judge(truths), truths if is_multi_label else truths[:, None] == np.arange(4)
    precision, recall, thresholds = metrics.precision_recall_curve(has[:, 2], probabilities[:, 2])
    np.testing.assert_allclose(result.precision_recall("2")[::-1], np.c_[thresholds, precision[:-1], recall[:-1]])
    assert len(result.coverage()) > 20
    for least, answered, accuracy in result.coverage():
        chosen = Rule(model.labels, is_multi_label, {}, least).apply(probabilities.argmax(axis=1), probabilities).chosen
        given = chosen if is_multi_label else chosen[:, None] == np.arange(4)
        assert (answered, accuracy) == pytest.approx((given.any(axis=1).mean(), has[given].mean()))


def test_thresholds_are_not_judged_on_the_rows_that_chose_them():
    """With labels that are pure chance, some threshold is always precise on the rows at hand."""
    rng = np.random.default_rng(0)
    probabilities, truths = rng.random((300, 40)), rng.random((300, 40)) < 0.5
    result = Table(probabilities, True).judge(truths, precision=0.8)
    flattered = truths[probabilities >= [result.thresholds[label] for label in range(40)]].mean()
    assert result.micro_precision < 0.65 < 0.8 <= flattered
    assert "came out below the aim" in str(result.working()) and "train --precision 0.8" in str(result.working())


@pytest.mark.parametrize("measure", ["precision", "recall"])
@pytest.mark.parametrize("is_multi_label", [False, True])
def test_the_scores_of_a_target_hold_on_new_rows(measure, is_multi_label):
    make = several_labels if is_multi_label else one_label
    (probabilities, truths), (new_probabilities, new_truths) = make(0, 4000), make(1, 20_000)
    result = Table(probabilities, is_multi_label).judge(truths, label="1", **{measure: 0.8})
    assert result.target == {measure: 0.8, "label": 1} and list(result.thresholds) == [1]
    later = Table(new_probabilities, is_multi_label, result.thresholds).judge(new_truths)
    assert later.classes[1][measure] == pytest.approx(0.8, abs=0.03)
    for label, scores in result.classes.items():
        assert scores["f1"] == pytest.approx(later.classes[label]["f1"], abs=0.04)


def test_memory_follows_the_data_with_5000_labels(monkeypatch):
    class Neighbours(Table):
        labels = list(range(5000))  # noqa: RUF012

        def decide(self, rows, threads=None):
            chosen = (rows.astype(int) + (rows.astype(int) % 4 == 0)) % 5000
            found = np.full((len(rows), 5000), 1e-4, np.float32)
            found[np.arange(len(rows)), chosen] = 0.5
            return chosen, found

    monkeypatch.setattr(answers, "_MOST_PROBABILITIES", 100_000)
    tracemalloc.start()
    result = Neighbours(None).judge(np.arange(10_000) % 5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 5000 * 8 * 0.7 and result.accuracy == 0.75 and result.confusion[4] == {5: 2}
    assert len(str(result.working()).splitlines()) < 300


@pytest.mark.parametrize(
    ("own", "gold"), [((1, 2), ("1", "2.0")), (("1", "2"), (1, 2)), ((True, False), ("true", "FALSE"))]
)
def test_a_label_matches_in_another_type(own, gold):
    model = wk.Classifier.train(["hot soup", "cold rain"], own, algorithm="naive-bayes")
    result = model.evaluate(["soup", "rain", "more soup"], [*gold, gold[1]])
    assert result.confusion == {own[0]: {own[0]: 1}, own[1]: {own[0]: 1, own[1]: 1}}
    assert {type(label) for label in result.classes} == {type(own[0])}


def test_a_label_that_the_model_lacks_is_always_missed(caplog):
    model = wk.Classifier.train(["hot soup", "cold rain"], [1, 2], algorithm="naive-bayes")
    result = model.evaluate(["soup", "rain", "goal"], ["1", "2", "sport"])
    assert result.classes["sport"]["recall"] == 0 and result.accuracy == 2 / 3 and "'sport'" in caplog.text
    assert result.cross_entropy == model.evaluate(["soup", "rain"], [1, 2]).cross_entropy


def with_two_topics(count, seed):
    texts, labels = labelled(2 * count, seed)
    rng = random.Random(seed)
    taken = [range(2 * row, 2 * row + rng.choice([1, 2])) for row in range(count)]
    return [" ".join(texts[n] for n in own) for own in taken], [sorted({labels[n] for n in own}) for own in taken]


@pytest.mark.parametrize("data", [(TEXTS, LABELS), with_two_topics(200, 0)], ids=["one", "several"])
@pytest.mark.parametrize("options", [{"algorithm": "svm", "seed": 3}, {"algorithm": "naive-bayes", "seed": 3}])
def test_the_training_data_is_recognised(data, options, caplog):
    model = wk.Classifier.train(*data, **options)
    assert not model.evaluate(*data, folds=2).is_training_data
    assert not model.evaluate([f"{text} too" for text in data[0]], data[1]).is_training_data
    assert "--folds" not in caplog.text
    assert model.evaluate(*data).is_training_data and "--folds" in caplog.text
    assert model.evaluate(*data, precision=0.9) == model.evaluate(*data, precision=0.9, folds=5)


def test_a_part_of_the_training_data_is_suspected():
    model = wk.Classifier.train(TEXTS, LABELS, algorithm="svm")
    assert "--folds" in str(model.evaluate(TEXTS[::-2], LABELS[::-2]).working())
    assert "--folds" not in str(model.evaluate(NEW_TEXTS, NEW_LABELS).working())


def test_each_fold_decides_by_its_own_thresholds():
    careful = wk.Classifier.train(TEXTS, LABELS, algorithm="naive-bayes", precision=0.99)
    result = careful.evaluate(NEW_TEXTS, NEW_LABELS, folds=3)
    assert result.answered < 0.95 and result.answered_accuracy > 0.96 and result.thresholds != careful.thresholds


def test_cross_validation_with_several_labels_never_sees_the_row_that_it_judges():
    texts, labels = with_two_topics(200, 0)
    model = wk.Classifier.train(texts, labels, algorithm="svm", penalty=0.01)
    shuffled = random.Random(0).sample(labels, len(labels))
    assert model.evaluate(texts, labels, folds=3).micro_f1 > 0.75
    assert model.evaluate(texts * 2, shuffled * 2, folds=3).micro_f1 < 0.68


def test_a_matrix_is_scored_and_recognised():
    rows = np.random.default_rng(0).normal(size=(120, 3))
    labels = (rows[:, 0] + rows[:, 1] ** 2 > 1).tolist()
    result = wk.Classifier.train(rows, labels).evaluate(sparse.csr_array(rows), labels)
    assert result.is_training_data and all(mistake["gold"] == labels[mistake["row"]] for mistake in result.mistakes)


def test_mistakes_name_their_origins_and_the_json_has_no_curves():
    probabilities, truths = one_label(0, 3000)
    result = Table(probabilities).judge(truths, origins=[(f"part{n % 2}.csv", n + 2) for n in range(3000)])
    printed = json.dumps(jsonable(result))
    assert len(printed) < 5000
    for mistake in json.loads(printed)["mistakes"]:
        assert (mistake["file"], mistake["row"]) == (f"part{int(mistake['text']) % 2}.csv", int(mistake["text"]) + 2)


def test_the_command_gives_the_row_in_the_file(run, tmp_path):
    wk.Classifier.train(TEXTS, LABELS, algorithm="naive-bayes").save(tmp_path / "model.wk")
    lines = ["text,label", ",food", *map(",".join, zip(NEW_TEXTS, NEW_LABELS, strict=True))]
    (tmp_path / "new.csv").write_text("\n".join(lines), "utf-8")
    printed = run("classifier", "eval", tmp_path / "model.wk", tmp_path / "new.csv", "--json").out
    for mistake in json.loads(printed)["mistakes"]:
        assert mistake["file"].endswith("new.csv") and lines[mistake["row"] - 1].startswith(mistake["text"])


def test_a_result_can_be_pickled():
    result = wk.Classifier.train(TEXTS, LABELS, algorithm="naive-bayes").evaluate(NEW_TEXTS, NEW_LABELS)
    again = pickle.loads(pickle.dumps(result))
    assert again == result and again.coverage() == result.coverage()


def test_folds_that_leave_one_label_to_train_on_are_refused():
    texts, labels = ["soup", "rain"] * 4, ["food", "weather"] * 4
    with pytest.raises(wk.UsageError, match="so few distinct rows"):
        wk.Classifier.train(texts, labels).evaluate(texts, labels, folds=2)
