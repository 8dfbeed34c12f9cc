"""Which rows a review puts first, and why."""

import gzip
import random

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB

import workings as wk
from workings.algorithms.rows import SparseRows
from workings.classifier.algorithms.base import Examples
from workings.classifier.evidence import Evidence
from workings.classifier.review import judges, ranking
from workings.classifier.review.plausibility import Overlap, Standing
from workings.classifier.review.words import parts_of_words
from workings.documents.chunk import Chunk

TOPICS = {"food": "soup bread cheese", "weather": "rain snow wind", "sport": "goal match team"}
FILLERS = ["the", "a", "some", "more", "very", "today", "again", "here", "now", "there"]


def about(topics, draw):
    words = [word for topic in topics for word in draw.sample(TOPICS[topic].split(), 2)]
    return " ".join([*draw.sample(FILLERS, 3), *words])


def examples(count=90, seed=0):
    draw, labels = random.Random(seed), list(TOPICS) * (count // 3)
    return [about([label], draw) for label in labels], labels


@pytest.mark.parametrize("seed", range(5))
def test_changed_labels_come_first_with_the_right_label_and_its_words(seed):
    texts, right = examples(seed=seed)
    changed = random.Random(seed).sample(range(len(texts)), 4)
    labels = [right[row - 1] if row in changed else label for row, label in enumerate(right)]
    found = wk.Classifier.review(texts, labels, seed=seed)
    assert {doubt.row for doubt in found} == set(changed) and found.disputed == 4
    for doubt in found:
        assert (doubt.text, doubt.label, doubt.suggested) == (texts[doubt.row], labels[doubt.row], right[doubt.row])
        assert doubt.doubt > 0.8 and set(doubt.words[:2]) <= set(TOPICS[doubt.suggested].split())


def test_top_goes_on_to_the_rows_that_stand_in_falling_order():
    texts, labels = examples()
    labels[0] = "sport"
    found = wk.Classifier.review(texts, labels, top=1000)
    assert sorted(doubt.row for doubt in found) == list(range(90))
    assert [doubt.doubt for doubt in found] == sorted((doubt.doubt for doubt in found), reverse=True)
    assert all(doubt.suggested == doubt.label and doubt.words[0] in TOPICS[doubt.label] for doubt in found[1:])
    assert wk.Classifier.review(texts, labels, top=3, threads=1) == found[:3]


def test_no_judge_sees_its_row_or_a_copy_of_it(monkeypatch):
    texts, labels = examples()
    texts += ["the Soup and  bread", "the soup and bread", "THE SOUP AND BREAD "] * 3
    labels += ["sport"] * 9
    learned_from, learn, opine = {}, judges.Judges.learn, judges.Judges.opinions

    def rows_of(matrix):
        return {tuple(sorted(columns)) for columns in np.split(matrix.indices, matrix.indptr[1:-1])}

    def learning(examples, seed):
        learned = learn(examples, seed)
        learned_from[id(learned)] = learned, rows_of(examples.matrix[examples.rows])
        return learned

    def opining(self, matrix):
        assert not rows_of(matrix) & learned_from[id(self)][1]
        return opine(self, matrix)

    monkeypatch.setattr(judges.Judges, "learn", learning)
    monkeypatch.setattr(judges.Judges, "opinions", opining)
    found = wk.Classifier.review(texts, labels)
    assert {doubt.row for doubt in found[:9]} == set(range(90, 99)) and len(learned_from) >= 15


def test_equal_texts_with_different_labels_name_each_other():
    texts, labels = examples()
    texts += ["Hot soup", "hot  SOUP", "hot soup", "cold rain", "cold rain"]
    labels += ["food", "sport", "food", "weather", "weather"]
    found = wk.Classifier.review(texts, labels)
    against = {doubt.row: [(copy.row, copy.label) for copy in doubt.same_text] for doubt in found}
    assert against == {91: [(90, "food"), (92, "food")], 90: [(91, "sport")], 92: [(91, "sport")]}
    assert found[0].row == 91 and found.to_records()[0]["note"] == "the same text is food in row 90; food in row 92"
    [conflict] = wk.Classifier.review(texts, labels, top=1).conflicts
    assert [copy.row for copy in conflict.rows] == [90, 91, 92]


def test_thousands_of_copies_name_only_a_few():
    texts, labels = examples()
    found = wk.Classifier.review(texts + ["ok"] * 3000, labels + ["food", "sport"] * 1500)
    assert len(found) >= 3000 and max(len(doubt.same_text) for doubt in found) == 10


def test_a_label_with_one_example_follows_the_real_doubts():
    texts, labels = examples()
    labels[0], labels[3] = "fod", "sport"
    first, second = wk.Classifier.review(texts, labels)
    assert (first.row, first.is_judged) == (3, True)
    assert (second.row, second.is_judged, second.suggested, second.doubt) == (0, False, "food", 0.5)


def test_several_labels_get_one_to_add_or_remove():
    draw = random.Random(0)
    labels = [draw.sample(list(TOPICS), draw.choice([1, 2])) for _ in range(200)]
    texts = [about(own, draw) for own in labels]
    texts += [about(["food", "sport"], draw), about(["food"], draw), about(["weather"], draw)]
    labels += [["food"], ["food", "weather"], ["sport"]]
    found = {doubt.row: doubt for doubt in wk.Classifier.review(texts, labels)}
    changes = {row: (doubt.add, doubt.remove, doubt.suggested) for row, doubt in found.items()}
    assert changes == {
        200: (["sport"], [], ["food", "sport"]),
        201: ([], ["weather"], ["food"]),
        202: (["weather"], ["sport"], ["weather"]),
    }
    assert found[200].words[0] in TOPICS["sport"]


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["hot soup", "cold rain"], ["food", "weather"]),
        (["same", "same"], [1, 2]),
        (["!", "?", "\u200b", "\x00"], [True, False, True, False]),
        (["a", "b", "c"], [["x"], [], ["x", "y"]]),
        (["a", "a"], [["x"], ["x", "y"]]),
        (["a b", "a c", "a d"], [["x"], ["x"], []]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_tiny_data_is_reviewed_with_a_warning(texts, labels, caplog):
    found = wk.Classifier.review(texts, labels, top=10)
    assert sorted(doubt.row for doubt in found) == list(range(len(texts)))
    assert all(0 <= doubt.doubt <= 1 and type(doubt.suggested) is type(labels[0]) for doubt in found)
    assert "know little" in caplog.text and found.working().render("text") and found._repr_html_()


def test_what_cannot_be_reviewed_is_refused():
    with pytest.raises(wk.UsageError, match="the same label"):
        wk.Classifier.review(["a", "b"], ["x", "x"])
    with pytest.raises(wk.UsageError, match="rows of numbers"):
        wk.Classifier.review(np.eye(2), ["x", "y"])


@pytest.mark.slow
def test_a_thousand_labels():
    draw = random.Random(0)
    names = ["".join(draw.choices("abcdefghijklmnop", k=5)) for _ in range(1000)]
    labels = names * 4
    texts = [f"{name} {word}" for word in ("a", "b", "c", "d") for name in names]
    labels[:5] = names[5:10]
    found = wk.Classifier.review(texts, labels, top=5)
    assert {(doubt.row, doubt.suggested) for doubt in found} == set(enumerate(names[:5]))


def test_unspaced_text_is_explained_by_stretches():
    draw, words = random.Random(0), {"food": ["面包", "米饭"], "weather": ["下雨", "刮风"]}
    labels = list(words) * 30
    texts = ["".join([*draw.sample("我你他她们的了在", 3), draw.choice(words[label])]) for label in labels]
    labels[0] = "weather"
    assert texts[0][-2:] in wk.Classifier.review(texts, labels)[0].words[0]


def test_the_parts_of_words_are_those_of_a_working():
    texts = ["Hot soup, hot  soup and SOUP!", "ﬁne isn't İt", "…", "今天下雨 ok", "a\n\nb\u00adc \u200b d", "x"]
    features = wk.Classifier.train(texts, [0, 1] * 3, algorithm="svm", char_ngrams=(2, 5)).features
    terms = features.matrix(Chunk.of([text.encode() for text in texts]))
    terms.data[:] = np.random.default_rng(0).normal(size=terms.nnz)
    for row, (text, parts) in enumerate(zip(texts, parts_of_words(features, texts, terms), strict=True)):
        evidence = Evidence.of(features, text)
        assert parts == pytest.approx(evidence.shares @ terms.toarray()[row, evidence.row.indices], abs=1e-5)


def random_examples(labels, classes):
    random = np.random.default_rng(0)
    matrix = sparse.csr_array((random.random((len(labels), 12)) < 0.4) * random.random((len(labels), 12)), dtype="f")
    return Examples(matrix, SparseRows.of(matrix), labels, np.arange(5, len(labels)), classes, 12)


def test_naive_bayes_is_that_of_scikit_learn():
    examples = random_examples(np.arange(40) % 4, 4)
    peer = MultinomialNB(alpha=0.01).fit(examples.matrix[5:], examples.labels[5:])
    expected = examples.matrix @ peer.feature_log_prob_.T
    assert judges.NaiveBayes.learn(examples).scores(examples.matrix) == pytest.approx(expected, abs=1e-4)

    examples = random_examples(np.random.default_rng(1).random((40, 3)) < 0.3, 3)
    scores = judges.NaiveBayes.learn(examples).scores(examples.matrix)
    for label in range(3):
        no, yes = MultinomialNB(alpha=0.01).fit(examples.matrix[5:], examples.labels[5:, label]).feature_log_prob_
        assert scores[:, label] == pytest.approx(examples.matrix @ (yes - no), abs=1e-3)


def test_single_weights_are_those_of_the_whole_table():
    bayes = judges.NaiveBayes.learn(random_examples(np.arange(40) % 20, 20))
    table = bayes.scores(sparse.eye_array(12, format="csr", dtype="f"))
    assert bayes.weights(*np.indices(table.shape).reshape(2, -1)) == pytest.approx(table.ravel())


def test_the_terms_add_up_to_the_log_odds_but_for_the_bias():
    """Rows of one fold with the same two labels have the same bias, so they leave the same remainder."""
    examples = random_examples(np.arange(200) % 2, 2)
    _, verdicts, terms = ranking.rank(examples.matrix, examples.labels, np.arange(200, dtype=np.uint64), 0, 1)
    remainders = np.sort(np.abs(verdicts.log_odds - terms.sum(axis=1)))
    assert (np.diff(remainders) > 1e-5).sum() < 10 < (np.diff(np.sort(verdicts.log_odds)) > 1e-5).sum()


def test_plausibility_in_blocks_is_that_of_the_whole_matrix():
    random = np.random.default_rng(0)
    scores, truths, knows = random.normal(0, 3, (30, 5)), random.integers(5, size=30), np.ones(5, bool)
    overlap = Overlap(5)
    first, second = (overlap.add(scores[part], knows, truths[part]) for part in (np.s_[:2], np.s_[2:]))
    standing = Standing(np.r_[first.softened, second.softened], sparse.vstack([first.leaders, second.leaders]))
    sharp, soft = softmax(scores, axis=1), softmax(scores / 2, axis=1)
    sizes = np.sqrt(sharp.sum(axis=0) + 1)
    likeness = sharp @ (sharp.T @ sharp / np.outer(sizes, sizes))
    expected = np.cbrt(soft**2 * likeness)[np.arange(30), truths]
    assert np.exp(overlap.log_plausibilities(standing, truths)) == pytest.approx(expected, rel=1e-4)


def sampled(shared, name, seed):
    [path] = (shared / "data/classify" / name).glob("train.tsv*")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        pairs = [line.decode().rstrip("\n").split("\t") for line in list(file)[1:]]
    return map(list, zip(*random.Random(seed).sample(pairs, 6000), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [50, 51])
def test_it_finds_the_changed_labels_of_clinc150_as_well_as_cleanlab(shared, seed):
    from cleanlab.rank import get_label_quality_scores

    labels, texts = sampled(shared, "clinc150", seed)
    draw, names = random.Random(seed + 1), sorted(set(labels))
    changed = set(draw.sample(range(6000), 200))
    for row in sorted(changed):
        labels[row] = draw.choice([name for name in names if name != labels[row]])
    ours = len(changed & {doubt.row for doubt in wk.Classifier.review(texts, labels)[:200]})

    matrix, numbers = TfidfVectorizer(sublinear_tf=True).fit_transform(texts), np.searchsorted(names, labels)
    probabilities = cross_val_predict(LogisticRegression(C=20), matrix, numbers, cv=5, method="predict_proba")
    for method in ("self_confidence", "normalized_margin"):
        first = np.argsort(get_label_quality_scores(numbers, probabilities, method=method))[:200]
        assert ours >= max(172, len(changed & set(first.tolist())))
