import tracemalloc

import numpy as np
import pytest
from samples import labelled, mixed_text, prose

import workings as wk
from workings.algorithms.fasttext_hashing import Hashing
from workings.classifier import features, long_texts
from workings.classifier.formats import fasttext_features
from workings.classifier.settings import WEIGHTINGS
from workings.core.arrays import Ragged
from workings.documents.chunk import Chunk, as_bytes

TEXTS = ["", *prose(4), "cat", " " * 30, "x" * 50, "cat </s> dog __label__a", " ".join(mixed_text(30)), "a dog"]


def word_and_character_ngrams(weighting="tfidf"):
    options = {"order": 3, "char_ngrams": (2, 5), "weighting": weighting}
    return wk.Classifier.train(*labelled(40), algorithm="svm", **options).features


def hashed_ngrams(kept=None):
    words = Ragged.of_bytes([b"</s>", b"the", b"cat", "café".encode()])
    return fasttext_features.HashedFeatures(words, Hashing(word_ngrams=3, buckets=5000, shortest=1, longest=5), kept)


def at_once_and_in_windows(featurizer, window, monkeypatch):
    chunk = Chunk.of(list(map(as_bytes, TEXTS)))
    at_once = featurizer.matrix(chunk)
    for module in (long_texts, features, fasttext_features):
        monkeypatch.setattr(module, "WINDOW", window)
    return at_once, featurizer.matrix(chunk)


@pytest.mark.parametrize("window", [2, 7])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_windows_give_the_same_cells_in_the_same_order(weighting, window, monkeypatch):
    at_once, in_windows = at_once_and_in_windows(word_and_character_ngrams(weighting), window, monkeypatch)
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(in_windows, part), getattr(at_once, part))


@pytest.mark.parametrize("window", [2, 7])
@pytest.mark.parametrize("kept", [None, np.arange(4999, 0, -3, np.int32)], ids=["whole", "pruned"])
def test_windows_give_the_same_shares_of_hashed_ngrams(kept, window, monkeypatch):
    at_once, in_windows = at_once_and_in_windows(hashed_ngrams(kept), window, monkeypatch)
    np.testing.assert_allclose(in_windows.toarray(), at_once.toarray(), rtol=1e-5)


@pytest.mark.parametrize("unit", [b"the cat barks ", b"cat"], ids=["one line", "one word"])
@pytest.mark.parametrize("make", [word_and_character_ngrams, hashed_ngrams])
def test_a_long_text_takes_little_more_memory_than_its_ids(make, unit):
    featurizer, chunk = make(), Chunk.of([unit * (6_000_000 // len(unit))])
    featurizer.matrix(Chunk.of([b"compiled", b"first " * 100_000]))
    tracemalloc.start()
    try:
        featurizer.matrix(chunk)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 30 * len(chunk.text)  # with the room that is set aside and never touched; at once, it is over 90
