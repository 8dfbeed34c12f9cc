import pytest
from inconsistent import assert_refused_or_usable

import workings as wk
from workings.documents.formats.conllu import read_treebank


@pytest.fixture(scope="module")
def sentences(small_treebank):
    return read_treebank(small_treebank[0])[:2]


@pytest.mark.parametrize("algorithm", ["arc-hybrid", "eisner"])
def test_a_parser(algorithm, sentences, tmp_path):
    model = wk.Parser.train(sentences, algorithm=algorithm, epochs=1)
    skip = ["tagger.", "builder.labeller.weights.", "builder.labeller.moves.", "card.data", "card.scores"]
    assert_refused_or_usable(model, lambda opened: opened.explain("Lee liked zebras."), tmp_path, skip=skip)


def test_weights_whose_sums_would_overflow_are_refused(sentences, tmp_path):
    model = wk.Parser.train(sentences, epochs=1)
    model.builder.weights.values[:] = 3e38
    model.save(tmp_path / "parser.wk")
    with pytest.raises(wk.FormatError, match="out of range"):
        wk.load(tmp_path / "parser.wk")
