"""Wrong labels, several labels to a text, and many labels."""

import random
import statistics
from collections import defaultdict
from itertools import combinations

from classifier_jobs import WORD, rows, tfidf_svm
from harness import THREADS, Race, Side, Study, on_one_and_two_threads, table, timed
from inputs import SAMPLE

SAMPLED, CHANGED = 6000, 200
SEEDS = range(100, 103)  # none of which was used to choose the review's settings
MANY_LABELS = 1000
WARMING_TEXTS = [f"{text} {n}" for n, text in enumerate(SAMPLE)]


def with_wrong_labels(name, seed):
    """Texts, their labels, and the numbers of the rows whose label was changed to another at random."""
    draw = random.Random(seed)
    pairs = list(zip(*rows(name, "train"), strict=True))
    texts, labels = map(list, zip(*draw.sample(pairs, min(SAMPLED, len(pairs))), strict=True))
    names, changed = sorted(set(labels)), draw.sample(range(len(texts)), CHANGED)
    for row in changed:
        labels[row] = draw.choice([label for label in names if label != labels[row]])
    return texts, labels, set(changed)


def first_by_review(texts, labels):
    import workings as wk

    return [doubt.row for doubt in wk.Classifier.review(texts, labels, top=CHANGED, threads=THREADS)]


def firsts_by_cleanlab(texts, labels):
    """By each of its scores, from logistic regression on words and characters in five folds."""
    import numpy as np
    from cleanlab.rank import get_label_quality_scores
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_union

    features = make_union(
        TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True, min_df=2),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )
    _, numbers = np.unique(labels, return_inverse=True)
    matrix = features.fit_transform(texts).astype(np.float32)
    probabilities = cross_val_predict(LogisticRegression(C=10), matrix, numbers, cv=5, method="predict_proba")
    return [
        np.argsort(get_label_quality_scores(numbers, probabilities, method=method))[:CHANGED].tolist()
        for method in ("self_confidence", "normalized_margin")
    ]


def wrong_labels_found():
    lines = []
    for name in ("clinc150", "trec", "sst2"):
        found = []
        for seed in SEEDS:
            texts, labels, changed = with_wrong_labels(name, seed)
            firsts = [first_by_review(texts, labels), *firsts_by_cleanlab(texts, labels)]
            found.append([len(changed.intersection(first)) for first in firsts])
        sides = zip(*found, strict=True)
        lines.append((name, *(f"{statistics.mean(side):.1f} ({min(side)} to {max(side)})" for side in sides)))
    return table(["", "workings", "cleanlab, self-confidence", "cleanlab, margin"], lines)


def our_review():
    texts, labels, changed = with_wrong_labels("clinc150", SEEDS[0])
    first_by_review(WARMING_TEXTS, ["a", "b"] * 50)
    with timed():
        first = first_by_review(texts, labels)
    return {"Found": len(changed.intersection(first))}


def cleanlab_review():
    import cleanlab  # noqa: F401 (importing it is not timed)

    texts, labels, changed = with_wrong_labels("clinc150", SEEDS[0])
    with timed():
        firsts = firsts_by_cleanlab(texts, labels)
    return {"Found": max(len(changed.intersection(first)) for first in firsts)}


def emotions(part):
    texts, cells = rows("goemotions", part)
    return texts, [cell.split(";") for cell in cells]


def f1_scores(truths, chosen):
    from sklearn.metrics import f1_score

    return {f"{mean.title()} F1": f1_score(truths, chosen, average=mean) for mean in ("micro", "macro")}


def our_multi_label_training():
    import workings as wk

    wk.Classifier.train(WARMING_TEXTS, [["a"], ["a", "b"]] * 50)
    data, (texts, labels) = emotions("train"), emotions("test")
    with timed():
        model = wk.Classifier.train(*data, threads=THREADS)
    return f1_scores([[label in own for label in model.labels] for own in labels], model.decide(texts)[0])


def logistic_multi_label_training():
    """Each label's threshold is the one with the best F1 on the dev set."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import precision_recall_curve
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MultiLabelBinarizer

    def best_threshold(truths, probabilities):
        precision, recall, thresholds = precision_recall_curve(truths, probabilities)
        return thresholds[np.argmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1])]

    (texts, labels), (dev_texts, dev_labels), (test_texts, test_labels) = map(emotions, ("train", "dev", "test"))
    columns = MultiLabelBinarizer().fit(labels)
    model = make_pipeline(
        TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True, min_df=2),
        OneVsRestClassifier(LogisticRegression(C=4, solver="liblinear")),
    )
    with timed():
        model.fit(texts, columns.transform(labels))
        thresholds = list(map(best_threshold, columns.transform(dev_labels).T, model.predict_proba(dev_texts).T))
    return f1_scores(columns.transform(test_labels), model.predict_proba(test_texts) >= thresholds)


def pairs_of_intents(part, each):
    """A text is two requests of CLINC150, and its label their two intents."""
    by_intent = defaultdict(list)
    for text, intent in zip(*rows("clinc150", part), strict=True):
        by_intent[intent].append(text)
    intents = sorted(set(rows("clinc150", "train")[1]))
    draw = random.Random(0)
    pairs = draw.sample(list(combinations(intents, 2)), MANY_LABELS) * each
    return [". ".join(draw.choice(by_intent[intent]) for intent in pair) for pair in pairs], list(map("+".join, pairs))


def our_training_with_many_labels():
    import workings as wk

    wk.Classifier.train(WARMING_TEXTS, ["a", "b"] * 50)
    data = pairs_of_intents("train", 5)
    with timed():
        model = wk.Classifier.train(*data, threads=THREADS)
    return {"Accuracy": model.evaluate(*pairs_of_intents("test", 2)).accuracy}


def svm_training_with_many_labels():
    model, data = tfidf_svm(), pairs_of_intents("train", 5)
    with timed():
        model.fit(*data)
    return {"Accuracy": model.score(*pairs_of_intents("test", 2))}


SKLEARN, CLEANLAB = ("scikit-learn",), ("cleanlab", "scikit-learn")
JOBS = {
    "review-found": Study(
        f"Of {CHANGED} labels changed at random, those among the first {CHANGED} rows; mean and range of three seeds",
        f"up to {SAMPLED:,} training rows of each set",
        wrong_labels_found,
        packages=CLEANLAB,
    ),
    "review": Race(
        f"Find {CHANGED} wrong labels",
        f"{SAMPLED:,} training rows of CLINC150",
        [
            *on_one_and_two_threads(our_review),
            Side("cleanlab on logistic regression, its better score", cleanlab_review, packages=CLEANLAB),
        ],
    ),
    "classifier-multi-label": Race(
        "Train with several labels to a text, and choose the thresholds",
        "GoEmotions",
        [
            *on_one_and_two_threads(our_multi_label_training),
            Side("scikit-learn's logistic regression", logistic_multi_label_training, threads=1, packages=SKLEARN),
        ],
    ),
    "classifier-many-labels": Race(
        f"Train with {MANY_LABELS:,} labels; only we also choose its settings",
        "5,000 pairs of requests from CLINC150, each labelled with its two intents",
        [
            *on_one_and_two_threads(our_training_with_many_labels),
            Side("scikit-learn's TF-IDF and `LinearSVC`", svm_training_with_many_labels, threads=1, packages=SKLEARN),
        ],
    ),
}
