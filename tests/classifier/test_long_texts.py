import tracemalloc
from functools import reduce

import numpy as np
import pytest
from samples import labelled, mixed_text, prose

import workings as wk
from workings.algorithms.fasttext_hashing import Hashing
from workings.classifier import features, long_texts
from workings.classifier.formats import fasttext_features
from workings.classifier.settings import WEIGHTINGS
from workings.core.arrays import Ragged
from workings.documents.chunk import Chunk, as_bytes, as_text

KNOWN = ["</s>", "the", "cat", "café"]
TEXTS = ["", *prose(4), "cat", " " * 30, "x" * 50, "cat </s> dog __label__a", " ".join(mixed_text(30)), "a dog"]


def word_and_character_ngrams(weighting="tfidf"):
    options = {"order": 3, "char_ngrams": (2, 5), "weighting": weighting}
    return wk.Classifier.train(*labelled(40), algorithm="svm", **options).features


def hashed_ngrams(kept=None):
    words = Ragged.of_bytes([word.encode() for word in KNOWN])
    return fasttext_features.HashedFeatures(words, Hashing(word_ngrams=3, buckets=5000, shortest=1, longest=5), kept)


def at_once_and_in_windows(featurizer, window, monkeypatch):
    chunk = Chunk.of(list(map(as_bytes, TEXTS)))
    at_once = featurizer.matrix(chunk)
    for module in (long_texts, features):
        monkeypatch.setattr(module, "WINDOW", window)
    return at_once, featurizer.matrix(chunk)


@pytest.mark.parametrize("window", [2, 7])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_windows_give_the_same_cells_in_the_same_order(weighting, window, monkeypatch):
    at_once, in_windows = at_once_and_in_windows(word_and_character_ngrams(weighting), window, monkeypatch)
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(in_windows, part), getattr(at_once, part))


def plain_hash(piece):
    state = 2166136261
    for byte in piece:
        state = (state ^ (byte - 256 * (byte > 127))) * 16777619 % 2**32
    return state


def plain_buckets(words):
    """Those of `hashed_ngrams`, for the words of a line."""
    for word in words[:-1]:
        marked = f"<{word}>"
        runs = (
            marked[i : i + n] for n in range(1, 6) for i in range(len(marked) - n + 1) if n > 1 or 0 < i <= len(word)
        )
        yield from (plain_hash(as_bytes(run)) % 5000 for run in runs)
    hashes = [(plain_hash(as_bytes(word)) + 2**31) % 2**32 - 2**31 for word in words]
    for length in (2, 3):
        for first in range(len(words) - length + 1):
            yield reduce(lambda state, next: state * 116049371 + next, hashes[first : first + length]) % 2**64 % 5000


@pytest.mark.parametrize("kept", [None, np.arange(4999, 0, -3, np.int32)], ids=["whole", "pruned"])
def test_hashed_ngrams_have_their_shares_at_any_length(kept):
    """The lengths lie around those at which a window of words, and a list of buckets, is full."""
    words = [as_text(word) for word in as_bytes(" ".join(mixed_text(600)).replace("\0", " ")).split()]
    texts = [words[:count] for count in (0, 1, 2, 254, 255, 256, 257, 258, 513, 600)] + [["é" * 700, "the", "cat"]]
    assert len(texts[-2]) == 600
    featurizer, row_of = (
        hashed_ngrams(kept),
        {b: 4 + row for row, b in enumerate(range(5000) if kept is None else kept)},
    )
    found = featurizer.matrix(Chunk.of([as_bytes(" ".join(text)) for text in texts])).toarray()
    for text, shares in zip(texts, found, strict=True):
        line = [*text, "</s>"]
        uses = [KNOWN.index(word) for word in line if word in KNOWN]
        uses += [row_of[bucket] for bucket in plain_buckets(line) if bucket in row_of]
        np.testing.assert_allclose(shares, np.bincount(uses, minlength=featurizer.size) / len(uses), rtol=1e-6)
        assert sorted(row for row, *_ in featurizer.locate(" ".join(text))[1]) == sorted(uses)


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
