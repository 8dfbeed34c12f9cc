from dataclasses import replace

import pytest
from inconsistent import assert_refused_or_usable

import workings as wk
from workings.documents.formats.conllu import read_treebank

TEXT = "Dr. Lee cannot paint zebras."
SHARED_PARTS = ["splitter.words.", "card.data", "card.scores"]


@pytest.fixture(scope="module")
def sentences(small_treebank):
    return read_treebank(small_treebank[0])[:60]


def use(model):
    model.explain(TEXT)
    model.tag(TEXT.split())


def test_a_perceptron_and_a_lemmatiser(sentences, tmp_path):
    model = wk.Tagger.train(sentences[:5], epochs=1)
    assert_refused_or_usable(model, use, tmp_path, skip=[*SHARED_PARTS, "splitter."])


def test_a_splitter(sentences, tmp_path):
    model = wk.Tagger.train(sentences, algorithm="hmm", order=2)
    assert model.splitter.token_ends
    assert model.splitter.sentence_ends
    seen_above = [
        f"splitter.{name}.{part}"
        for name in ("token_ends", "sentence_ends")
        for part in ("words.", "chain.weights.", "chain.moves.")
    ]
    skip = [*SHARED_PARTS, *seen_above, "labeller.", "lemmatizer.", "tags"]
    assert_refused_or_usable(model, lambda opened: opened.predict(TEXT), tmp_path, skip=skip)


@pytest.mark.parametrize("order", [2, 3])
def test_a_hidden_markov_model(order, sentences, tmp_path):
    model = wk.Tagger.train(sentences[:5], algorithm="hmm", order=order)
    assert_refused_or_usable(model, use, tmp_path, skip=[*SHARED_PARTS, "splitter.", "lemmatizer."])


def test_given_tables(tmp_path):
    transition = {"BOS": {"N": 1}, "N": {"V": "1/2", "EOS": "1/2"}, "V": {"EOS": 1}}
    model = wk.Tagger.from_tables(transition, {"N": {"we": 1}, "V": {"fish": 1}})
    assert_refused_or_usable(model, lambda opened: opened.explain("we fish"), tmp_path, skip=["splitter."])


def test_the_labeller_of_another_tagset_is_refused(sentences, tmp_path):
    model = wk.Tagger.train(sentences[:5], epochs=1)
    model.tagset, model.lemmatizer = replace(model.tagset, tags=model.tagset.tags[:2]), None
    model.save(tmp_path / "tagger.wk")
    with pytest.raises(wk.FormatError, match=r"tagger\.wk: the parts .* do not agree"):
        wk.load(tmp_path / "tagger.wk")
