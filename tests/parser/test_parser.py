import io
import json

import pytest
from samples import mixed_text
from udtools import udeval
from udtools.validator import Validator

import workings as wk
from workings.parser.settings import ALGORITHMS
from workings.parser.trees import first_fault
from workings.tagger.answers import as_conllu

SETTINGS = [
    *({"algorithm": name} for name in ALGORITHMS),
    {"beam": 1},
    {"algorithm": "arc-hybrid", "oracle": "dynamic"},
]


@pytest.fixture(scope="module")
def parser(small_treebank):
    return wk.Parser.train(small_treebank[0])


def validate(path):
    messages = io.StringIO()
    assert Validator(lang="ud", level=2, output=messages).validate_files([str(path)]).passed(), messages.getvalue()


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_each_algorithm_learns_crossing_arcs_too(small_treebank, settings):
    assert wk.Parser.train(small_treebank[0], **settings).evaluate(small_treebank[1], raw=True).las > 0.99


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_barely_trained_parser_gives_one_tree(small_treebank, settings):
    model = wk.Parser.train(wk.read_treebank(small_treebank[0])[:1], epochs=1, **settings)
    for length in (1, 2, 7, 150):
        found = model.predict(wk.Sentence.of((["it", "rains", "we", "sing", "."] * 30)[:length]))
        assert found.heads.count(0) == found["deprel"].count("root") == 1 and not first_fault(found.heads)


def test_many_roots_and_no_labels():
    sentences = [wk.Sentence.of(["a", "b", "c"], upos="XYZ", head=[0, 0, 2])] * 5
    found = wk.Parser.train(sentences, algorithm="eisner", single_root=False).predict(sentences[0])
    assert (found.heads, found["deprel"]) == ([0, 0, 2], ["root", "root", "dep"])


def test_a_blank_head_is_neither_learned_nor_scored(small_treebank, caplog):
    sentences = wk.read_treebank(small_treebank[0])
    for sentence in sentences[50:]:
        sentence["head"] = ["_"] * (len(sentence) - 1) + sentence["head"][-1:]
    assert wk.Parser.train(sentences).evaluate(sentences).las > 0.99
    assert "100 sentences lack a head" in caplog.text


def test_annotation_is_never_read(parser, small_treebank):
    gold, spoiled = wk.read_treebank(small_treebank[1]), wk.read_treebank(small_treebank[1])
    for sentence in spoiled:
        for column in ("lemma", "upos", "xpos", "feats", "head", "deprel"):
            sentence[column] = ["X"] * len(sentence)
    for ours, other in zip(parser.predict(gold), parser.predict(spoiled), strict=True):
        assert ours.columns | {"xpos": 0} == other.columns | {"xpos": 0}


def test_any_raw_text_gives_valid_conllu(parser, tmp_path):
    texts = [
        "The cat\tliked\n the  dog.\r\n\n# Dr. Lee cannot\xa0fish _",
        *(text.replace("\ufffd", "") for text in mixed_text(300)),
    ]
    (tmp_path / "out.conllu").write_bytes("".join(as_conllu(parser._numbered(wk.Corpus(texts)))).encode())
    validate(tmp_path / "out.conllu")


def test_commands(run, small_treebank, tmp_path):
    train, test = small_treebank
    assert run("parser", "train", train, "-o", "parser.wk").status == 0
    assert json.loads(run("parser", "eval", "parser.wk", test, "--json").out)["las"] > 0.99
    assert run("parser", "predict", "parser.wk", stdin=test.read_bytes()).out == test.read_text("utf-8")
    assert run("tagger", "eval", "parser.wk", test).status == 0
    assert "is an input" in run("parser", "train", train, "-o", train).err
    run("parser", "explain", "parser.wk", "The cat liked the dog.", "-o", "tree.svg")
    assert ">nsubj</text>" in (tmp_path / "tree.svg").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["en_ewt", "hu_szeged"])
def test_scores_are_the_official_ones(shared, tmp_path, name):
    train, gold = (wk.read_treebank(shared / f"data/ud/{name}/{part}.conllu.gz") for part in ("train", "dev"))
    model = wk.Parser.train(train[:300], epochs=2)
    names = {
        "las": "LAS",
        "uas": "UAS",
        "upos": "UPOS",
        "feats": "UFeats",
        "word_f1": "Words",
        "sentence_f1": "Sentences",
    }
    for raw in (False, True):
        found = model.predict(gold.text if raw else gold)
        (tmp_path / "out.conllu").write_bytes("".join(as_conllu([[(0, sentence) for sentence in found]])).encode())
        validate(tmp_path / "out.conllu")
        files = (io.StringIO(gold.conllu()), io.StringIO((tmp_path / "out.conllu").read_text("utf-8")))
        official, ours = (
            udeval.evaluate(*(udeval.load_conllu(file, "", {}) for file in files)),
            model.evaluate(gold, raw=raw),
        )
        assert {n: ours.get(n, 1) for n in names} == pytest.approx({n: official[names[n]].f1 for n in names}, abs=1e-4)
