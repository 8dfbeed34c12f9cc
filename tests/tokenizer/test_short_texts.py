"""One short text takes a quicker way to its ids than a list does. Both must give the same."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from samples import mixed_text, prose

import workings as wk
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.short_texts import LONGEST

HARD = ["", " ", "\n", "\0", "a\ud800b", "e\u0301 ﬁ İ", "it's 'll\r\n  x ", "▁a ▁", "1234567", "<|end|>", "x" * 300]
TEXTS = [*HARD, *mixed_text(300, seed=3), *prose(10, seed=3)]
AT_THE_LIMIT = [(unit * LONGEST)[: LONGEST + more] for unit in ("a", "a.", "a ", "7", " ") for more in (-1, 0, 1)]
KINDS = {
    "bpe": {},
    "o200k": {"pretokenizer": "o200k", "normalize": "nfkc", "lowercase": True},
    "char-bpe": {"algorithm": "char-bpe"},
    "sp-bpe": {"algorithm": "sp-bpe"},
    "wordpiece": {"algorithm": "wordpiece", "split_digits": True},
    "unigram": {"algorithm": "unigram"},
}
PUBLISHED = [
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-uncased",
    "google-t5/t5-small",
]


def trained(**options):
    return wk.Tokenizer.train(prose(50) + mixed_text(300), vocab_size=900, special_tokens=["<|end|>"], **options)


@pytest.fixture(scope="module")
def tokenizer():
    return trained()


def assert_same_alone(tokenizer, monkeypatch):
    texts = TEXTS + AT_THE_LIMIT + ["中" * (LONGEST // 3), "ﷺ" * (LONGEST // 3)]
    for options in ({}, {"allow_special": True, "template": False}):
        assert [tokenizer.encode(text, **options) for text in texts] == tokenizer.encode(texts, **options)
    expected = tokenizer.encode(TEXTS)
    monkeypatch.delattr(Encoder, "encode")  # so that falling back on it would fail
    assert list(map(tokenizer.encode, TEXTS)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_text_alone_has_the_ids_that_it_has_in_a_list(kind, monkeypatch):
    assert_same_alone(trained(**KINDS[kind]), monkeypatch)


@pytest.mark.parametrize("repository", PUBLISHED)
def test_so_it_has_with_a_published_tokenizer(repository, hub, monkeypatch):
    assert_same_alone(wk.load(hub(repository, "tokenizer.json")), monkeypatch)


def test_so_it_has_where_whole_words_are_taken_as_they_are(tokenizer, monkeypatch):
    half_the_merges = tokenizer.description.merges[::2]
    whole = replace(tokenizer.description, model={"type": "BPE", "ignore_merges": True}, merges=half_the_merges)
    assert_same_alone(wk.Tokenizer(whole, tokenizer.card), monkeypatch)


def test_a_full_cache_of_short_texts_starts_again(tokenizer):
    letters = np.random.default_rng(0).choice(list("abcdefgh "), (120, LONGEST))
    texts = list(map("".join, letters))
    assert list(map(tokenizer.encode, texts)) == tokenizer.encode(texts)


def test_threads_and_a_pickled_copy_give_the_same_ids(tokenizer):
    expected = tokenizer.encode(TEXTS)
    tokenizer.encode("Its calls are bound now.")
    copy, interval = pickle.loads(pickle.dumps(tokenizer)), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(lambda _: list(map(copy.encode, TEXTS)), range(8))) == [expected] * 8
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("id", [True, -1, 900, 2.0, 1 << 70, np.int8(-1), None, "1"])
def test_a_bad_id_among_good_ones_is_named(tokenizer, id):
    with pytest.raises(wk.UsageError, match="not a token id"):
        tokenizer.decode([5, id, 6])


def test_ids_of_any_type_and_number_are_decoded(tokenizer):
    text = "".join(TEXTS) * 4
    ids = tokenizer.encode(text)
    assert len(ids) > 10_000
    for given in (ids, tuple(ids), iter(ids), np.array(ids), list(np.array(ids, np.uint16))):
        assert tokenizer.decode(given) == text
    assert tokenizer.decode([]) == "" and tokenizer.decode([[], ids[:1]]) == ["", " "]
