"""The kinds about n-grams, decoding and networks."""

from fractions import Fraction
from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.kinds.networks import Attention, Masking, Parameters, Rnn
from workings.teaching.kinds.ngrams import Decoding, Ngram

KINDS = {"ngram": Ngram, "decoding": Decoding, "masking": Masking}
NETWORKS = {"parameters": Parameters, "attention": Attention, "rnn": Rnn}
SAM = ["<s> I am Sam </s>", "<S> Sam I am </S>", "<s>I do not like <UNK></s>"]
AFTER = {"<s>": {"a": 0.6, "b": 0.4}, "a": {"a": 0.3, "b": 0.3, "</s>": 0.4}, "b": {"a": 0.9, "b": 0.1}}


def solve(kind, **fields):
    working = wk.solve({"kind": kind, **fields})
    assert_proves_itself(working, changes=15)
    return working


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS | NETWORKS)
def test_random_draws_prove_themselves(kind, seed):
    if kind in NETWORKS:
        pytest.importorskip("transformers")
    solve(kind, **(KINDS | NETWORKS)[kind].draw(Random(seed)))


@pytest.mark.parametrize("history", ["", "<s>", "am", "<s> I", "I am", "Sam Sam", "zzz"])
@pytest.mark.parametrize("algorithm", ["kneser-ney", "katz", "stupid-backoff", "add-k", "interpolation", "witten-bell"])
def test_a_distribution_proves_itself(algorithm, history):
    working = wk.solve({"kind": "ngram", "corpus": SAM, "order": 3, "algorithm": algorithm, "history": history})
    assert working.check().results > 8
    assert algorithm == "stupid-backoff" or sum(working.result["distribution"].values()) == 1


def test_unreduced_fractions_are_each_ngrams_own_counts():
    corpus = ["a b", "a c", "x y", "x y", "x z", "x z"]
    working = solve("ngram", corpus=corpus, sentences=["a b", "x y"], conventions={"reduce_fractions": False})
    assert "P(b | a) = 1/2 " in working.render()
    assert "P(y | x) = 2/4 " in working.render()


@pytest.mark.parametrize(
    ("history", "word", "expected"),
    [("<s>", "I", "2/3"), ("<S>", "Sam", "1/3"), ("Sam", "</S>", "1/2"), ("like", "ham", 1), ("<Unk>", "</s>", 1)],
)
def test_markers_are_markers(history, word, expected):
    assert solve("ngram", corpus=SAM, history=history, word=word).result["probability"] == Fraction(expected)


def test_markers_in_sentences_and_counts():
    sentences = ["<s> I am Sam </s>", "I am Sam", "I do not like ham"]
    found = solve("ngram", corpus=SAM, sentences=sentences).result["sentences"]
    assert list(found.values()) == [Fraction(1, 9), Fraction(1, 9), Fraction(2, 9)]
    counts = {"<S> a": 3, "<S> <UNK>": 1, "a </S>": 3, "<UNK> </S>": 1}
    assert solve("ngram", counts=counts, history="<s>", word="zzz").result["probability"] == Fraction(1, 4)


@pytest.mark.parametrize("fields", [{"word": "<s>"}, {"word": "I am"}, {"sentences": ["<s> </s>"]}])
def test_what_cannot_be_predicted_is_refused(fields):
    with pytest.raises(wk.UsageError, match=next(iter(fields))):
        wk.solve({"kind": "ngram", "corpus": SAM, **fields})


def test_a_long_sentence_has_its_probability():
    found = solve("ngram", corpus=["a a"], sentences=["a " * 70]).result["sentences"]
    assert list(found.values()) == [Fraction(1, 2**70)]


def test_counts_and_decimals_keep_their_form():
    counts, followers = {"": 100_000, "purple": 11_218, "snow": 500, "purple snow": 0}, {"": 5000, "purple": 2462}
    smoothing = {"algorithm": "absolute-discounting", "discount": 0.2}
    working = solve("ngram", counts=counts, followers=followers, history="purple", word="snow", **smoothing)
    assert "0.2 × 2,462 / 11,218" in working.render()


@pytest.mark.parametrize("options", [{"strategy": "greedy"}, {"temperature": 0.5}, {"temperature": 2, "top_p": 0.7}])
def test_each_way_of_decoding_proves_itself(options):
    solve("decoding", after=AFTER, length=3, **options)


def test_beam_search_shows_its_beams():
    working = solve("decoding", after=AFTER, beam=2)
    assert working.result["sequences"] == {"b a": Fraction("0.36"), "a": Fraction("0.24")}
    assert "P(b a) = 0.4 × 0.9 = 0.36" in working.render()
    assert "P(a b) = 0.6 × 0.3 = 0.18" in working.render()


def test_attention_to_large_scores_proves_itself():
    pytest.importorskip("transformers")
    solve("attention", queries=[[100, 0]], keys=[[100, 0], [0, 1], [99, 2]], values=[[1], [0], [2]])
