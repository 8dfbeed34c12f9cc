"""Every family takes a frame, a series and missing values as it takes a list."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import labelled, prose

import workings as wk

TEXTS = ["The cat barks in the rain.", "", "the soup and the chese", "", "A dog of fur."]
WITH_GAPS = [TEXTS[0], None, TEXTS[2], np.nan, TEXTS[4]]
WITH_NULLS = [text or None for text in TEXTS]
FORMS = {
    "list": lambda: WITH_GAPS,
    "generator": lambda: iter(WITH_GAPS),
    "array": lambda: np.array(WITH_GAPS, object),
    "series": lambda: pd.Series(WITH_GAPS, index=list("edcba")),
    "nullable series": lambda: pd.Series(WITH_NULLS, dtype="string"),
    "frame": lambda: pd.DataFrame({"id": range(5), "Text": WITH_GAPS}),
    "frame without a name for its text": lambda: pd.DataFrame({"id": range(5), 7: WITH_GAPS}),
    "Arrow": lambda: pa.table({"id": range(5), "text": WITH_NULLS}),
}


@pytest.fixture(scope="module")
def answerers(small_treebank):
    tokenizer, parser = wk.Tokenizer.train(prose(), vocab_size=300), wk.Parser.train(small_treebank[0], epochs=1)
    grammar = wk.Grammar.from_text("S -> 'a' [1]")
    return {
        "encode": tokenizer.encode,
        "tokenize": tokenizer.tokenize,
        "score": wk.NgramModel.train(prose()).score,
        "classify": wk.Classifier.train(*labelled(40), algorithm="naive-bayes").predict,
        "correct": wk.Speller.train(prose()).correct,
        "tag": parser.tagger.predict,
        "parse": parser.predict,
        "recognize": wk.EntityRecognizer.train([[(word, "B-X")] for word in ("cat", "soup")]).predict,
        "bracket": grammar.predict,
        "sentences": wk.sentences,
    }


@pytest.mark.parametrize("form", FORMS)
def test_answers_are_those_for_a_list(answerers, form):
    for name, answer in answerers.items():
        found = answer(FORMS[form]())
        assert len(found) == len(TEXTS) and repr(found) == repr(answer(TEXTS)), name


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("family", ["Tokenizer", "NgramModel", "Vectors", "Speller"])
def test_models_are_those_of_a_list(family, form):
    train = getattr(wk, family).train
    assert train(FORMS[form](), threads=1).fingerprint() == train(TEXTS, threads=1).fingerprint()


def test_a_frame_with_two_columns_of_prose_is_refused(answerers):
    frame = pd.DataFrame({"title": prose(5), "abstract": prose(5, seed=1)})
    with pytest.raises(wk.FormatError, match="'title', 'abstract'"):
        answerers["score"](frame)
    assert list(wk.Corpus(frame, text_field="abstract")) == prose(5, seed=1)


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_value_alone_is_named(answerers, missing):
    for name in ("encode", "score", "correct", "classify"):
        with pytest.raises(wk.UsageError, match="is a missing value"):
            answerers[name](missing)


@pytest.mark.parametrize("wrong", [3, {"a": "b"}, b"bytes"])
def test_what_is_no_text_is_refused(answerers, wrong):
    for name in ("encode", "score", "correct", "classify"):
        with pytest.raises(wk.UsageError, match="not a kind of text"):
            answerers[name](wrong)
