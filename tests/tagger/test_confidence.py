"""Confidences are probabilities, and a review finds what is wrong."""

import itertools
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import workings as wk
from workings.algorithms.calibration import calibration_error
from workings.tagger import posteriors
from workings.treebank.confidence import Calibration, Evidence, values_of
from workings.treebank.tagset import Text

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format1"
PLAIN, ODD = "The cat watched the dog.", "Zork blen the the fish fish quux old."


@pytest.fixture(scope="module")
def parser(small_treebank):
    return wk.Parser.train(small_treebank[0], dev=small_treebank[1])


@pytest.fixture(scope="module")
def saved(parser, tmp_path_factory):
    parser.save(path := tmp_path_factory.mktemp("model") / "parser.wk")
    return path


def plant(sentences, column, count, seed=0):
    """Spoil one word in each of some sentences, and give the lines of those words."""
    rng, lines = random.Random(seed), set()
    tags = sorted(set(values_of(sentences, "upos")))
    for sentence in rng.sample([sentence for sentence in sentences if len(sentence) > 3], count):
        leaves = [word for word in range(len(sentence)) if word + 1 not in sentence.heads]
        word = rng.choice(leaves)
        others = tags if column == "upos" else [str(head + 1) for head in range(len(sentence)) if head != word]
        sentence[column][word] = rng.choice([other for other in others if other != sentence[column][word]])
        lines.add(sentence.lines[word])
    return lines


def lines_found(review):
    return {found.sentence.lines[found.doubts[0].first] for found in review}


def test_a_perceptrons_posteriors_are_the_shares_of_all_paths(small_treebank):
    labeller = wk.Tagger.train(wk.read_treebank(small_treebank[0])[:3], epochs=1).labeller
    text, moves = Text.of([["zork", "fish", "blen"]]), labeller.model.transitions
    [lattice] = labeller.lattices(text, len(moves))
    emissions = [dict(zip(*row, strict=True)) for row in zip(lattice.tags[1:-1], lattice.emissions[1:-1], strict=True)]
    expected = np.zeros((3, len(moves) - 1))
    for path in itertools.product(range(len(moves) - 1), repeat=3):
        score = sum(float(moves[pair]) for pair in itertools.pairwise([-1, *path, -1]))
        score += sum(row[tag] for row, tag in zip(emissions, path, strict=True))
        expected[range(3), path] += np.exp(score / posteriors._TEMPERATURE / labeller.model.margin)
    expected /= expected.sum(axis=1, keepdims=True)
    found = posteriors.posteriors(labeller, text)
    assert expected.max() < 0.999
    np.testing.assert_allclose(found.probabilities, np.take_along_axis(expected, found.tags, axis=1))


def test_calibration_recovers_known_weights():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(20_000, 2))
    chance = 1 / (1 + np.exp(-(0.5 * signals[:, 0] - 2 * signals[:, 1] + 1)))
    gold = wk.Sentence.of(["a"] * len(chance), upos=np.where(rng.random(len(chance)) < chance, "X", "Y"))
    predicted, evidence = wk.Sentence.of(gold.words, upos=["X"] * len(gold)), Evidence(signals, None, None)
    calibration = Calibration.fit({"upos": evidence}, [predicted], [gold])
    assert calibration.weights["upos"] == pytest.approx([0.5, -2, 1], abs=0.06)
    assert calibration.probabilities("upos", evidence) == pytest.approx(chance, abs=0.03)


def test_confidence_changes_no_answer_and_is_the_same_alone_or_saved(parser, saved):
    [plain], [odd] = found = parser.predict([PLAIN, ODD], confidence=True)
    assert found == parser.predict([PLAIN, ODD]) and not parser.predict(odd).confidence
    assert list(odd.confidence) == ["upos", "feats", "head", "deprel"]
    assert wk.load(saved).predict(ODD, confidence=True)[0].confidence == odd.confidence
    assert all(min(odd.confidence[column]) < min(plain.confidence[column]) for column in odd.confidence)


def test_predict_writes_confidences(run, saved):
    [record] = map(json.loads, run("parser", "predict", saved, "--confidence", "--json", stdin=ODD).out.splitlines())
    run("parser", "predict", saved, "--confidence", "-o", "out.conllu", stdin=ODD)
    written = values_of(wk.read_treebank("out.conllu"), "misc.HeadConfidence").astype(float)
    words = [word for sentence in record["sentences"] for word in sentence["words"]]
    assert written == pytest.approx([word["head_confidence"] for word in words], abs=0.0005)
    assert "UposConfidence" in run("tagger", "predict", saved, "--confidence", stdin=ODD).out
    assert "Confidence" not in run("parser", "predict", saved, stdin=ODD).out


@pytest.mark.parametrize("name", ["tagger-perceptron", "tagger-hmm3", "parser-arc-standard", "parser-eisner"])
def test_a_model_of_format_1_says_what_it_lacks(name, caplog):
    model = wk.load(FORMAT_1 / f"{name}.wk")
    with pytest.raises(wk.UsageError, match=r"before models had a calibration\.\sTrain it again"):
        model.predict(PLAIN, confidence=True)
    assert model.review([PLAIN, ODD])[0].sentence.record.id == 2
    assert "not calibrated" in caplog.text


def test_a_model_without_held_out_data_says_so(small_treebank):
    with pytest.raises(wk.UsageError, match="--dev"):
        wk.Tagger.train(wk.read_treebank(small_treebank[0])[:20]).predict(PLAIN, confidence=True)


def test_the_least_sure_of_raw_text_come_first_with_their_records(parser):
    frame = pd.DataFrame({"id": ["a", "b", "c"], "text": [PLAIN, f"{PLAIN}\n\n{ODD}", ""]})
    for model in (parser, parser.tagger):
        first, second = review = model.review(frame, top=2)
        assert first.score > second.score and first.doubts[0].given is None
        assert first.place == {"id": "b", "fields": {"id": "b"}, "start": len(PLAIN) + 2}
        assert review.to_records()[0]["words"] in ODD.replace(".", " .").split()


@pytest.mark.parametrize(("kind", "column"), [(wk.Tagger, "upos"), (wk.Parser, "head")])
def test_planted_errors_come_first_also_if_the_model_learned_them(small_treebank, parser, kind, column, caplog):
    caplog.set_level("INFO")
    train, test = map(wk.read_treebank, small_treebank)
    lines = plant(test, column, 5)
    assert lines_found((parser if kind is wk.Parser else parser.tagger).review(test, top=5)) == lines
    lines, before = plant(train, column, 5), train.conllu()
    model = kind.train(train, epochs=40)
    assert lines_found(model.review(train, top=5)) == lines and train.conllu() == before
    assert "learned 100% of this treebank" in caplog.text
    assert len(lines_found(model.review(train, top=5, cross_validate=False)) & lines) < 5


def test_the_command_names_the_line_and_writes_conllu(run, saved, small_treebank, tmp_path):
    sentences = wk.read_treebank(small_treebank[1])
    [line] = plant(sentences, "upos", 1)
    (tmp_path / "in.conllu").write_text(sentences.conllu(), "utf-8")
    [found] = json.loads(run("tagger", "review", saved, "in.conllu", "--top", 1, "--json").out)["sentences"]
    assert (found["file"], found["doubts"][0]["line"]) == ("in.conllu", line)
    assert f"line {found['line']}" in run("tagger", "review", saved, "in.conllu", "-o", "out.conllu").out
    assert wk.read_treebank("out.conllu")[0].columns in [s.columns for s in sentences if line in s.lines]
    assert "is an input" in run("tagger", "review", saved, "in.conllu", "-o", "in.conllu").err
    assert "Zork" in run("parser", "review", saved, "--top", 1, stdin=f"{PLAIN}\n{ODD}\n").out
    assert "nothing to correct" in run("parser", "review", saved, stdin="").out


@pytest.mark.parametrize("algorithm", ["perceptron", "hmm"])
def test_any_column_of_any_tagger_has_a_confidence(small_treebank, algorithm):
    tagger = wk.Tagger.train(small_treebank[0], algorithm=algorithm, columns="deprel,misc.SpaceAfter")
    empty, [sentence] = tagger.predict(["", ODD], confidence=True, one_sentence_per_line=True)
    assert not empty and list(sentence.confidence) == ["deprel", "misc.SpaceAfter"]
    assert "SpaceAfterConfidence=" in sentence.conllu(details=True)
    assert tagger.review(small_treebank[0], top=1)[0].doubts[0].given
    with pytest.raises(wk.UsageError, match="has no deprel"):
        tagger.review([[("The", "DET")]])


@pytest.mark.parametrize("settings", [{"algorithm": "eisner"}, {"algorithm": "arc-hybrid", "beam": 1}], ids=str)
def test_other_parsers_have_confidences_and_reviews(small_treebank, settings):
    train = wk.read_treebank(small_treebank[0])
    lines, model = plant(train, "head", 3), wk.Parser.train(train, **settings)
    [plain], [odd] = model.predict([PLAIN, ODD], confidence=True)
    assert 0 < min(odd.confidence["head"]) < min(plain.confidence["head"]) < 1
    assert lines_found(model.review(train, top=3)) == lines


def test_a_users_text_stays_text_in_a_drawing(parser):
    assert "<b>" not in parser.review(["The <b> cat."], tokenizer="whitespace")._repr_html_()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["en_ewt", "hu_szeged"])
def test_confidences_hold_on_real_text(shared, name):
    train, dev = (wk.read_treebank(shared / f"data/ud/{name}/{part}.conllu.gz") for part in ("train", "dev"))
    model, gold = wk.Parser.train(train[:: len(train) // 900], dev=dev[::4], epochs=4), dev[1::4]
    found = model.predict(gold, confidence=True)
    for column in ("upos", "head"):
        confidence = np.concatenate([sentence.confidence[column] for sentence in found])
        is_right = values_of(found, column) == values_of(gold, column)
        assert calibration_error(confidence, is_right) < 0.04 and roc_auc_score(is_right, confidence) > 0.8
