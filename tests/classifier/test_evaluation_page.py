"""The plots and the page of an evaluation."""

import html
import random
import re
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager, get_font
from samples import TOPICS, labelled

import workings as wk
from workings.classifier.scoring.learning_curve import learning_curve
from workings.explain.plots import Plot

(TEXTS, LABELS), (NEW_TEXTS, NEW_LABELS) = labelled(300), labelled(200, seed=1)
QUICK = {"algorithm": "naive-bayes", "threads": 1}


@pytest.fixture
def page_of(tmp_path):
    def write(result):
        result.save(tmp_path / "report.html")
        return (tmp_path / "report.html").read_text("utf-8")

    return write


def words_on(page):
    cards = re.findall(r'<h3><bdi>([^<]*)</bdi></h3>(?:(?!<h3>).)*?class="words[^>]*>(.*?)</p>', page, re.DOTALL)
    return {label: list(map(html.unescape, re.findall("<bdi>(.*?)</bdi>", words))) for label, words in cards}


def with_cues(count, cues, seed=0, noise=0.0):
    """Each text has one of its label's cue words. The more cues there are, the more texts it takes to meet them."""
    rng = random.Random(seed)
    labels = rng.choices("ab", k=count)
    texts = [f"{label}{rng.randrange(cues)}x filler{rng.randrange(20)} filler{rng.randrange(20)}" for label in labels]
    return texts, [rng.choice("ab") if rng.random() < noise else label for label in labels]


@pytest.mark.parametrize("options", [{"algorithm": "svm", "order": 0, "char_ngrams": (2, 4)}, {"algorithm": "cbow"}])
def test_the_strongest_words_are_whole_words_of_the_topic(options, page_of):
    model = wk.Classifier.train(TEXTS, LABELS, **options)
    found = words_on(page_of(model.evaluate(NEW_TEXTS[:90], NEW_LABELS[:90])))
    assert set(found) == set(TOPICS)
    for label, phrases in found.items():
        assert len(phrases) >= 3 and set(" ".join(phrases[:3]).split()) <= {word.lower() for word in TOPICS[label]}


@pytest.mark.parametrize(
    ("cues", "fillers"),
    [
        (["天气预报", "足球比赛"], "我们今他在有这个上来到说"),
        (["อากาศ", "ฟุตบอล"], ["มี", "ไป", "ดู", "คน", "ที่", "จะ", "นี้"]),
    ],
)
def test_without_spaces_the_strongest_words_are_not_pieces(cues, fillers, page_of):
    rng = random.Random(0)
    labels = rng.choices([0, 1], k=90)
    texts = ["".join([*rng.sample(fillers, 3), cues[label], *rng.sample(fillers, 3)]) for label in labels]
    found = words_on(page_of(wk.Classifier.train(texts, labels).evaluate(texts, labels)))
    assert [found["0"][0], found["1"][0]] == cues


@pytest.mark.parametrize(
    ("data", "verdict"),
    [
        (with_cues(600, 200), "Yes, more labels are likely to help"),
        (with_cues(1500, 2, noise=0.2), "levelled off"),
        (with_cues(60, 20), "too little here to tell"),
    ],
)
def test_the_page_says_whether_more_labels_would_help(data, verdict, page_of):
    assert verdict in page_of(wk.Classifier.train(*data, **QUICK).evaluate(*data, folds=2))


@pytest.mark.parametrize(
    ("training", "data", "verdict"),
    [
        (with_cues(3000, 200), with_cues(200, 200, seed=1), "Whether still more would, this curve cannot tell"),
        (with_cues(3000, 2), with_cues(200, 2, seed=1), "Probably not much, if"),
        (with_cues(3000, 1), with_cues(200, 4, seed=1), "texts like these would probably help"),
    ],
)
def test_the_page_is_wary_if_the_curve_ends_far_below_the_model(training, data, verdict, page_of):
    page = page_of(wk.Classifier.train(*training, **QUICK).evaluate(*data))
    assert verdict in page and "learned from 3,000 texts" in page and "Yes," not in page


def test_the_learning_curve_never_sees_the_rows_that_it_judges():
    shuffled = random.Random(0).sample(LABELS, len(LABELS))
    model = wk.Classifier.train(TEXTS, shuffled, algorithm="svm", penalty=0.01)
    curve = learning_curve(model, model.evaluate(TEXTS * 2, shuffled * 2)._trial.gold, 1)
    assert len(curve.points) == 5 and max(point.scores[0] for point in curve.points) < 0.45
    assert "rising" not in curve.verdicts()


def test_only_the_page_trains_again(tmp_path, monkeypatch):
    model = wk.Classifier.train(TEXTS, LABELS, **QUICK)
    monkeypatch.setattr(wk.Classifier, "_retrained", None)
    model.evaluate(NEW_TEXTS, NEW_LABELS).save(tmp_path / "plots.png")
    assert (tmp_path / "plots.png").read_bytes().startswith(b"\x89PNG")


def test_the_page_warns_of_training_data_and_is_the_same_each_time(page_of):
    model = wk.Classifier.train(TEXTS, LABELS, **QUICK)
    page = page_of(model.evaluate(TEXTS, LABELS))
    assert "These scores are too good" in page and page == page_of(model.evaluate(TEXTS, LABELS))
    assert "too good" not in page_of(model.evaluate(NEW_TEXTS, NEW_LABELS))


@pytest.mark.parametrize("is_multi_label", [False, True])
def test_users_text_stays_text(is_multi_label, page_of, tmp_path):
    names = dict(zip(TOPICS, ["<script>_</script>", "_$\\frac{$ \x1b\u202e", '"><img src=x>'], strict=True))
    texts = [f"{text} <iframe> {{{{ 7 * 7 }}}}" for text in NEW_TEXTS]
    labels = [[names[label]] if is_multi_label else names[label] for label in NEW_LABELS]
    model = wk.Classifier.train(texts[:100], labels[:100], multi_label=is_multi_label, **QUICK)
    result = model.evaluate(texts, labels)
    page = page_of(result)
    assert not re.search('<script|<img|<iframe|\x1b|\u202e|(?:src|href)="(?!#)|@import', page)
    assert "&lt;script&gt;" in page and "&lt;iframe&gt; {{ 7 * 7 }}" in page
    result.save(tmp_path / "plots.svg")
    drawn = list(ElementTree.parse(tmp_path / "plots.svg").getroot().itertext())
    assert drawn.count("<script>_</script>") == 3 and "precision" in drawn and "share of texts answered" in drawn


def test_a_png_takes_glyphs_from_an_installed_font():
    fonts = (get_font(font.fname) for font in fontManager.ttflist if not font.name.startswith("Last Resort"))
    if not any(font.get_char_index(ord("天")) for font in fonts):
        pytest.skip("needs a Chinese font")
    first, second = (Plot("", partial(Axes.set_title, label=name), 1, 1).png() for name in ("天", "地"))
    assert first != second


def test_many_labels_show_the_commonest_pairs(page_of):
    names = [f"topic{number}" for number in range(40)]
    model = wk.Classifier.train(names, names, **QUICK)
    result = model.evaluate([*names, "topic3", "topic3", "topic9"], [*names, "topic7", "topic7", "topic1"])
    pairs = re.findall(r"<td><bdi>(\w+)</bdi></td><td><bdi>(\w+)</bdi></td><td[^>]*>(\d+)", page_of(result))
    assert pairs == [("topic7", "topic3", "2"), ("topic1", "topic9", "1")]
    assert "30 of 40 labels with the lowest F1" in result.plot().svg()


@pytest.mark.slow
def test_odd_cases_still_give_a_page_and_plots(page_of):
    rows = np.random.default_rng(0).normal(size=(120, 2))
    labels = (rows[:, 0] > 0).tolist()
    silent = wk.Classifier.train(TEXTS, [[label] for label in LABELS], multi_label=True, **QUICK)
    silent.thresholds = dict.fromkeys(silent.labels, 2)
    plain = wk.Classifier.train(TEXTS, LABELS, **QUICK)
    cases = {
        "no words to show": wk.Classifier.train(rows, labels).evaluate(rows, labels),
        "none was answered": silent.evaluate(["soup", "rain"], [["food"], []]),
        "never learned": plain.evaluate(["soup", "?"], ["food", "other"]),
        "1 labelled text.": plain.evaluate(["!"], ["food"]),
        "could not be trained": plain.evaluate(NEW_TEXTS, ["food"] * len(NEW_TEXTS)),
    }
    for sentence, result in cases.items():
        assert sentence in page_of(result)
        assert result.plot("all").svg().startswith("<svg")
