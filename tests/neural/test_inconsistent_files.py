import pytest
from inconsistent import assert_refused_or_usable
from samples import labelled, prose

import workings as wk

TINY = {"dim": 4, "hidden": 4, "layers": 1, "epochs": 1, "context": 8}
TEXT = "The cat barks in the rain, and the soup was cold and grey"
SHARED_PARTS = ["machine.reader.units.", "reader.units.", "reader.tokenizer.", "card."]


@pytest.mark.parametrize("algorithm", ["dan", "rnn", "transformer"])
def test_a_classifier(algorithm, tmp_path):
    model = wk.Classifier.train(*labelled(12), algorithm=algorithm, **TINY)
    skip = SHARED_PARTS if algorithm == "dan" else [*SHARED_PARTS, "machine.weights."]
    assert_refused_or_usable(model, lambda opened: (opened.predict(TEXT), opened.explain("a cat")), tmp_path, skip=skip)


@pytest.mark.parametrize("algorithm", ["transformer", "masked"])
def test_a_language_model(algorithm, tmp_path):
    model = wk.LanguageModel.train(prose(5), algorithm=algorithm, vocab_size=270, **TINY)

    def use(opened):
        opened.explain(TEXT)
        return opened.fill("a [MASK]") if algorithm == "masked" else opened.generate("a", max_tokens=2)

    assert_refused_or_usable(model, use, tmp_path, skip=[*SHARED_PARTS, "weights."])
