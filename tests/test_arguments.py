"""A wrong argument is reported in the name of what was called, whatever its options are passed on to."""

import inspect
import re

import pytest
from samples import prose

import workings as wk

MODELS = [name for name in wk.__all__ if hasattr(getattr(wk, name), "unpack") and hasattr(getattr(wk, name), "save")]


@pytest.mark.parametrize("name", MODELS)
def test_a_misspelled_option_of_train(name):
    with pytest.raises(TypeError, match=rf"^{name}\.train\(\) got an unexpected keyword argument 'sead'"):
        getattr(wk, name).train(prose(3), sead=1)


@pytest.mark.parametrize("name", ["build", "corpus_statistics", "count_table", "read_labelled"])
def test_the_nearest_option_is_suggested(name):
    message = f"{name}() got an unexpected keyword argument 'encodng'.\nDid you mean 'encoding'?"
    with pytest.raises(TypeError, match=f"^{re.escape(message)}$"):
        getattr(wk, name)(prose(3), encodng="utf-8")


def test_options_that_are_passed_on_and_methods_that_are_inherited(tmp_path):
    lm = wk.NgramModel.train(prose(3))
    with pytest.raises(TypeError, match=r"^NgramModel\.generate\(\) .* 'topk'"):
        lm.generate(topk=3)
    with pytest.raises(TypeError, match=r"^run_shards\(\) .* 'mx'"):
        (tmp_path / "a.txt").write_text("a")
        wk.run_shards("filter", lm, tmp_path / "a.txt", tmp_path / "out", mx=3)
    with pytest.raises(TypeError, match=r"^NgramModel\.save\(\) missing 1"):
        lm.save()
    assert "order" in inspect.signature(wk.NgramModel.train).parameters


def test_another_type_error_is_left_as_it_is():
    def texts():
        yield "a"
        (lambda: None)(1)

    with pytest.raises(TypeError, match="<lambda>"):
        wk.NgramModel.train(texts())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wk.Words(lowercse=True), r"Words\(\) .* 'lowercse'.\nDid you mean 'lowercase'"),
        (lambda: wk.Words(True), "splitter cannot be True"),
        (lambda: wk.Words(stem=True), "stem cannot be True"),
        (lambda: wk.Words(pattern=3), "pattern cannot be 3"),
        (lambda: wk.Words(stop_words=True), "stop_words cannot be True"),
        (lambda: wk.Words(stop_words=["a", 1]), "stop_words cannot be 1"),
        (lambda: wk.Words().split(["a"]), "must be a str"),
        (lambda: wk.sentences("A.", abbreviation=["a"]), r"sentences\(\) .*\nDid you mean 'abbreviations'"),
        (lambda: wk.sentences(3), "int is not a kind of text"),
        (lambda: wk.sentences([["A."]]), r"text cannot be \['A.'\]"),
        (lambda: wk.sentences("A.", abbreviations=3), "abbreviations cannot be 3"),
    ],
)
def test_a_wrong_argument_for_splitting_is_named(call, message):
    with pytest.raises(wk.UsageError, match=message):
        call()


def test_predict_corpus_streams_what_predict_gives_in_every_family():
    texts = ["dogs bark", "", "bark dogs"]
    classifier = wk.Classifier.train(["dogs", "bark"], ["noun", "verb"], algorithm="naive-bayes")
    tagger = wk.Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], algorithm="hmm")
    grammar = wk.Grammar.from_text("S -> 'dogs' 'bark'")
    for model, essence in [
        (classifier, lambda prediction: prediction),
        (tagger, lambda document: [sentence["upos"] for sentence in document]),
        (grammar, lambda parses: [parse.tree for parse in parses]),
    ]:
        assert list(map(essence, model.predict_corpus(texts))) == list(map(essence, model.predict(texts)))
