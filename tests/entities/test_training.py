"""What the CRF learns from its options and from real text, its working, and its file."""

import random
from dataclasses import replace

import numpy as np
import pytest
from inconsistent import assert_refused_or_usable
from proofs import assert_proves_itself
from samples import names

import workings as wk
from workings.algorithms.calibration import calibration_error
from workings.entities.algorithms.platt_scaling import PlattScaling
from workings.entities.alignment import examples_in
from workings.entities.gazetteer import Gazetteer
from workings.entities.reading import read_annotated
from workings.explain.steps import Formula, Note, Section, flattened

SENTENCE = "Ada Lovelace flew to Quito and Zed Corp."


def made_up_words(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices("abcdefghijklmnop", k=7)) for _ in range(count)]


DRUGS, OTHERS = made_up_words(200, 1), made_up_words(200, 2)


def doses(part):
    """Nothing in the words or around them tells a drug from the rest."""
    tagged = [
        pair for drug, other in zip(DRUGS[part], OTHERS[part], strict=True) for pair in ((drug, "B-DRUG"), (other, "O"))
    ]
    return [[("take", "O"), pair, ("daily", "O")] for pair in tagged]


@pytest.fixture(scope="module")
def vectors():
    rng = np.random.default_rng(0)
    # Each word has near twins on both sides of the split, so that new words fall into known clusters.
    centres = rng.normal(0, 1, (2, 10, 8))
    return wk.Vectors.from_vectors(
        {word: centres[kind, n % 10] for kind, words in enumerate((DRUGS, OTHERS)) for n, word in enumerate(words)}
    )


@pytest.fixture(scope="module")
def model(vectors):
    return wk.EntityRecognizer.train(names(), vectors=vectors, gazetteer={"city": ["Paris", "New York", "Quito"]})


def test_only_a_gazetteer_or_vectors_can_tell_new_names(vectors):
    def f1(**options):
        return wk.EntityRecognizer.train(doses(slice(150)), **options).evaluate(doses(slice(150, None)))["f1"]

    assert f1() < 0.75
    assert f1(gazetteer={"drugs": DRUGS}) > 0.95
    assert f1(vectors=vectors) > 0.95


def test_the_longest_name_matches_whole_words_however_they_are_written():
    lists = {"city": ["St. Louis", "New York", "北京", "Zürich"], "paper": ["New York Times"], "state": ["new york"]}
    gazetteer = Gazetteer.read(lists, "utf-8")
    described = {
        "ST . LOUIS": "B-city I-city E-city",
        "the New York Times": "O B-paper I-paper E-paper",
        "New York Time": "B-city+state E-city+state O",
        "New Yorker": "O O",
        "北 京 北京 Zu\u0308rich": "B-city E-city S-city S-city",
    }
    assert {text: " ".join(gazetteer.describe(text.split())) for text in described} == described
    assert not gazetteer.is_found_in([["New"], ["York"]])


@pytest.mark.parametrize(
    "content",
    [
        b"Paris\nWashington, D.C.\n",
        b"\xef\xbb\xbfParis \r\n\r\nWashington, D.C.",
        b'Paris,,\r\n"Washington, D.C.",,\r\n,,\r\n',
        b"Paris;\nWashington, D.C.;\n",
        "Paris\t\nWashington, D.C.\t\n".encode("utf-16"),
    ],
)
def test_a_list_is_read_as_people_save_it(content, tmp_path):
    (tmp_path / "cities.txt").write_bytes(content)
    assert Gazetteer.read(tmp_path / "cities.txt", "utf-8").kinds == {"paris": "cities", "washington,d.c.": "cities"}


@pytest.mark.parametrize(
    ("content", "message"),
    [("Paris\nLyon\tFrance\n", "line 2.*more than one column"), ("Paris,FR\nRome,IT\n", "line 1"), ("\n", "no names")],
)
def test_a_file_that_is_no_list_is_refused(content, message, tmp_path):
    (tmp_path / "cities.csv").write_text(content, "utf-8")
    with pytest.raises(wk.FormatError, match=f"cities.csv.*{message}"):
        Gazetteer.read([tmp_path / "cities.csv"], "utf-8")


def test_a_gazetteer_that_training_never_meets_is_reported(caplog):
    wk.EntityRecognizer.train(names(10), gazetteer={"city": ["Atlantis"]})
    assert "No name of the gazetteer" in caplog.text


def test_the_number_of_threads_changes_nothing():
    one, two = (wk.EntityRecognizer.train(names(), threads=threads) for threads in (1, 2))
    assert one.fingerprint() == two.fingerprint() != wk.EntityRecognizer.train(names(), seed=1).fingerprint()
    sentences = [[word for word, _ in sentence] for sentence in names(6000, seed=3)]
    assert one.finder.find(sentences, 2)[-50:] == [one.finder.find([words])[0] for words in sentences[-50:]]


def test_a_text_without_sentence_breaks_is_learned_and_calibrated():
    whole, other = ([pair for sentence in names(600, seed) for pair in sentence] for seed in (0, 1))
    model = wk.EntityRecognizer.train([whole])
    assert model.evaluate([other])["f1"] > 0.99
    assert model.card.scores["f1"] > 0.99


def test_a_single_sentence_is_learned():
    words, tags = ["the", "red", "sea", "near", "aden"], ["O", "B-WATER", "I-WATER", "O", "B-CITY"]
    assert wk.EntityRecognizer.train([list(zip(words, tags, strict=True))]).tag(words) == tags


@pytest.mark.parametrize("eagerness", [0.0, 1.5])
def test_the_working_proves_itself(model, eagerness):
    eager = wk.EntityRecognizer(replace(model.finder, eagerness=eagerness), model.splitter, model.card)
    assert_proves_itself(eager.explain(SENTENCE), changes=15)


def test_the_runner_up_is_the_likeliest_other_reading(model):
    """A sentence of one word has a path for each label, and one without a span."""
    finder = model.finder
    (span,) = finder.find([["Paris"]])[0]
    _, work = finder.model.decode(finder.features.items([["Paris"]]), finder.eagerness)
    shares = dict(zip(finder.model.scheme.names, work.sums.forward[1] * work.sums.backward[1], strict=False))
    best, second = sorted(shares, key=shares.get, reverse=True)[:2]
    section = next(step for step in finder.steps(["Paris"]).steps if isinstance(step, Section))
    reading = "no span" if second == "O" else f"[Paris] {second[2:]}"
    lead = next(step for step in section.steps if isinstance(step, Formula))
    assert best == f"S-{span.label}" and Note(f"The runner-up is {reading}.") in flattened(section.steps)
    assert lead.value == pytest.approx(np.log(shares[best] / shares[second]), abs=1e-4)


def test_an_inconsistent_file_is_refused_or_works(tmp_path):
    vectors = wk.Vectors.from_vectors({"paris": [1, 0], "flew": [0, 1]})
    model = wk.EntityRecognizer.train(names(20), vectors=vectors, gazetteer={"city": ["Paris", "New York"]})
    assert_refused_or_usable(model, lambda opened: opened.explain("Ada in Paris"), tmp_path, only="finder.")


@pytest.mark.parametrize(("language", "crfsuite"), [("swa", 0.786), ("yor", 0.675)])
def test_it_is_ahead_of_crfsuite_and_calibrated_on_real_text(shared, language, crfsuite):
    """CRFsuite's figures are those of the benchmark's settings on the dev sets."""
    folder = shared / "data/spans" / language
    model = wk.EntityRecognizer.train(folder / "train.conll.gz")
    assert model.evaluate(folder / "dev.conll.gz")["f1"] > crfsuite + 0.01

    examples = examples_in(read_annotated(folder / "dev.conll.gz"), model.splitter)

    def error(finder):
        found = zip(finder.find([example.words for example in examples]), examples, strict=True)
        judged = [(span, example.spans) for spans, example in found for span in spans]
        is_right = [span._replace(probability=1.0) in gold for span, gold in judged]
        return calibration_error(np.array([span.probability for span, _ in judged]), np.array(is_right))

    assert error(model.finder) < min(0.07, error(replace(model.finder, scaling=PlattScaling())))
