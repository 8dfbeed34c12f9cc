"""One word at a time gets what a batch gets."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import workings as wk
from workings.vectors import lookup
from workings.vectors.space import Space, unit

TEXT = "The running runs agreed isn’t O’Brien New_York ﬁsh café IŞIK İzmir Straße ΟΔΟΣ Москва 日本語 a\\xe9 `x ㎒ </s>"
ODD = ["", " ", "new york", "\ud800", "\udce9", "\\xe9", "cafe\u0301", "fi\xadsh", "agre", "runner", "é" * 3000]
CASES = (str, str.lower, str.upper, str.capitalize)
QUERIES = [case(word) for word in [*TEXT.split(), *ODD] for case in CASES]


def trained(**options):
    return wk.Vectors.train([TEXT] * 3, **{"dim": 7, "epochs": 1} | options)


def with_broken_words(model):
    """As another tool's file can have them: one word is not UTF-8, and another is spelled like its name."""
    words = [b"\xe9", b"\\xe9", b"a\xe9", b"\xed\xa0\x80", *dict.fromkeys(TEXT.encode().split()[:9])]
    own = np.random.default_rng(0).normal(size=(len(words), 7)).astype(np.float32)
    return wk.Vectors(Space(Space.lexicon_of(words), own, subwords=model.space.subwords), model.card)


MODELS = {
    "lower case": trained,
    "kept case": lambda: trained(lowercase=False),
    "whitespace": lambda: trained(tokenizer="whitespace"),
    "stems": lambda: trained(tokenizer=wk.Words(stem="english", stop_words=["the"])),
    "turkish": lambda: trained(tokenizer=wk.Words(lowercase=True, language="tr", normalize="nfkc")),
    "tokens": lambda: trained(tokenizer=wk.Tokenizer.train([TEXT] * 3, vocab_size=300)),
    "sparse": lambda: wk.Vectors.train([TEXT], algorithm="ppmi"),
    "subwords": lambda: trained(char_ngrams=(1, 4)),
    "foreign": lambda: with_broken_words(trained()),
    "foreign subwords": lambda: with_broken_words(trained(char_ngrams=(2, 3))),
}


def in_a_batch(model, word):
    try:
        space, rows = model.space.including([word])
    except wk.UsageError as error:
        return str(error)
    return space.vectors(rows)[0].tolist()


def alone(model, word):
    try:
        return model[word].tolist()
    except wk.UsageError as error:
        return str(error)


@pytest.mark.parametrize("name", MODELS)
def test_a_word_alone_has_the_vector_that_it_has_in_a_batch(name):
    model = MODELS[name]()
    queries = [*QUERIES, *model.words]
    expected = [in_a_batch(model, word) for word in queries]
    assert [alone(model, word) for word in queries] == expected
    assert [word in model for word in queries] == model.space.look_up(queries)[1].tolist()

    found = {word: vector for word, vector in zip(queries, expected, strict=True) if isinstance(vector, list)}
    assert model[iter(found)].tolist() == list(found.values())
    units = unit(np.array(list(found.values())))
    assert [model.similarity(word, next(iter(found))) for word in found] == pytest.approx(units @ units[0], abs=1e-6)

    copy = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda word: alone(copy, word), queries)) == expected


def test_a_large_model_with_subwords_composes_only_the_word(monkeypatch):
    monkeypatch.setattr(lookup, "_MOST_COMPOSED_CELLS", 0)
    model = MODELS["subwords"]()
    assert [alone(model, word) for word in QUERIES] == [in_a_batch(model, word) for word in QUERIES]
    assert "matrix" not in vars(model.space)


@pytest.mark.parametrize("name", ["lower case", "subwords"])
def test_changing_a_vector_leaves_the_model_as_it_was(name):
    model = MODELS[name]()
    before = model["café"].tolist()
    model["café"][:] = 0
    model[["café"]][:] = 0
    assert model["café"].tolist() == before != [0] * 7


def test_cosines_at_the_edges():
    model = wk.Vectors.from_vectors({"a": [0.1, 0.7, 0.3], "zero": [0, 0, 0], "large": [1e15, 7e15, 3e15]})
    assert model.similarity("a", "a") == model.similarity("large", "large") == 1
    assert model.similarity("a", "zero") == 0
    assert model[[]].shape == (0, 3)


@pytest.mark.parametrize("name", ["lower case", "subwords", "foreign"])
@pytest.mark.parametrize("value", [None, float("nan"), 3, b"the"])
def test_what_is_no_string_is_no_word(name, value):
    model = MODELS[name]()
    assert value not in model
    for ask in (lambda: model[value], lambda: model[["runs", value]], lambda: model.similarity(value, "runs")):
        with pytest.raises(wk.UsageError, match="is not a word"):
            ask()


@pytest.mark.parametrize(
    ("word", "message"), [("zzzq", "has no vector"), (" ", "a blank"), ("runs " * 200_000, "200,000 words")], ids=len
)
def test_an_unknown_word_is_a_key_error_too(word, message):
    with pytest.raises(KeyError, match=message) as caught:
        trained()[word]
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), wk.UsageError)
