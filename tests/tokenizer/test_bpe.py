import random
import unicodedata
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from samples import mixed_text, prose

import workings as wk
from workings.core.arrays import Ragged
from workings.explain.steps import Tree, flattened
from workings.tokenizer.training.bpe import assured_count, learn_merges
from workings.tokenizer.training.pairs import PairTable

TART_WORDS = {"tar": 6, "tart": 3, "star": 4, "art": 2, "sit": 1}


def learned(counts, limit):
    spellings = [bytes([byte]) for byte in range(256)]
    table = PairTable(Ragged.of_bytes([word.encode() for word in counts]), np.array([*counts.values()]), 256)
    merges = zip(range(limit), learn_merges(table, spellings, 1), strict=False)
    return [(spellings[merge.left].decode(), spellings[merge.right].decode(), merge.score) for _, merge in merges]


def merged(symbols, pair):
    out = []
    for symbol in symbols:
        out[-1:] = ["".join(pair)] if (*out[-1:], symbol) == pair else [*out[-1:], symbol]
    return out


def learned_by_recounting(counts):
    words, merges = [(list(word), count) for word, count in counts.items()], []
    while True:
        pairs = Counter()
        for symbols, count in words:
            for pair in pairwise(symbols):
                pairs[pair] += count
        if not pairs:
            return merges
        best = min(pairs, key=lambda pair: (-pairs[pair], pair))
        merges.append((*best, pairs[best]))
        words = [(merged(symbols, best), count) for symbols, count in words]


@pytest.fixture(scope="module")
def tokenizer():
    return wk.Tokenizer.train(prose() + mixed_text(2000), vocab_size=1500, special_tokens=["<|endoftext|>"])


def test_utf8():
    plain, text = wk.Tokenizer.train(["x"], vocab_size=256), "o\u00f3\u0913"
    assert bytes(plain.encode(text)).hex(" ") == "6f c3 b3 e0 a4 93"
    assert len(plain.encode(unicodedata.normalize("NFD", text))) == 7


@pytest.mark.parametrize("merges", [256, 768, 1024])
def test_size(merges):
    assert wk.Tokenizer.train(mixed_text(3000), vocab_size=256 + merges).sizes() == {
        "tokens": 256 + merges,
        "merges": merges,
    }


def test_runs_out_of_pairs():
    assert learned({"aaaa": 1}, 4) == [("a", "a", 3), ("aa", "aa", 1)]
    assert wk.Tokenizer.train(["aaaa"], vocab_size=260).tokenize("aaaaaaa") == ["aaaa", "aa", "a"]


def test_the_most_frequent_pair_is_merged_first():
    assert learned(TART_WORDS, 5) == [("a", "r", 15), ("t", "ar", 13), ("s", "tar", 4), ("tar", "t", 3), ("ar", "t", 2)]
    model = wk.Tokenizer.train(Counter(TART_WORDS).elements(), vocab_size=261)
    assert [model.tokenize(word) for word in ("start", "tarts", "rat")] == [
        ["star", "t"],
        ["tart", "s"],
        ["r", "a", "t"],
    ]
    [star] = [step for step in flattened(model.explain("start").steps) if isinstance(step, Tree)]
    tar = star.children[1]
    assert [(node.label, node.note) for node in (star, tar, tar.children[1])] == [
        ("star", "rank 2"),
        ("tar", "rank 1"),
        ("ar", "rank 0"),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_training_and_encoding_equal_their_slow_twins(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abc"[: 2 + seed % 2], k=rng.choice([1, 3, 7, 12, 60]))) for _ in range(30)]
    counts = {word: rng.randint(1, 4) for word in words[:20]}
    expected = learned_by_recounting(counts)
    assert learned(counts, 10_000) == expected
    model = wk.Tokenizer.train(Counter(counts).elements(), vocab_size=270)
    for word in words:
        symbols = list(word)
        for left, right, _ in expected[:14]:
            symbols = merged(symbols, (left, right))
        assert model.tokenize(word) == symbols


def test_the_default_keeps_marks_with_letters():
    assert wk.Tokenizer.train(["हिन्दी"], vocab_size=300).tokenize("हिन्दी") == ["हिन्दी"]
    assert len(wk.Tokenizer.train(["हिन्दी"], vocab_size=300, pretokenizer="gpt2").encode("हिन्दी")) == 6


@pytest.mark.parametrize("id", [-1, 1500, 1.5])
def test_decoding_checks_ids(tokenizer, id):
    with pytest.raises(wk.UsageError, match="not a token id"):
        tokenizer.decode([id])


def test_a_full_cache_starts_again(tokenizer, monkeypatch):
    texts = mixed_text(300, seed=5)
    expected = tokenizer.encode(texts)
    monkeypatch.setattr("workings.structures.wordcache._MOST_CELLS", 20)
    assert [tokenizer.encode([text])[0] for text in texts] == expected


@pytest.mark.parametrize("seed", range(3))
def test_hundreds_of_tied_merges_made_in_batches_are_those_of_recounting(seed):
    rng = random.Random(seed)
    counts = {"".join(rng.choices("abcd", k=rng.randint(2, 12))): rng.choice([1, 1, 2, 40]) for _ in range(150)}
    expected = learned_by_recounting(counts)
    assert len(expected) > 300 and learned(counts, 10_000) == expected


def test_a_pair_that_spells_an_old_symbol_can_be_passed_over():
    spellings = [*(bytes([byte]) for byte in range(256)), b"zz", b"ab", b"abcd"]
    table = PairTable(Ragged.of_bytes([b"abcd", b"ab", b"bc"]), np.array([5, 9, 1]), len(spellings))
    assert [merge.score for merge in learn_merges(table, spellings, 1, only_new=True)] == [6, 5]
    assert spellings[259:] == [b"bc", b"abc"]


@pytest.mark.parametrize("seed", range(4))
def test_leaving_out_pairs_below_the_assured_count_changes_no_merge(seed):
    rng = random.Random(seed)
    counts = {"".join(rng.choices("abc", k=rng.randint(1, 9))): 1 + 300 // rng.randint(1, 100) for _ in range(150)}
    expected = learned_by_recounting(counts)
    words, weights = Ragged.of_bytes([word.encode() for word in counts]), np.array([*counts.values()])
    for wanted in (1, 7, 40, 90):
        floor = assured_count(words, weights, wanted)
        spellings = [bytes([byte]) for byte in range(256)]
        merges = list(learn_merges(PairTable(words, weights, 256, floor), spellings, floor))
        spelled = [(spellings[left].decode(), spellings[right].decode(), count) for left, right, count in merges]
        assert floor > 1 and len(merges) >= wanted
        assert spelled == [merge for merge in expected if merge[2] >= floor]


def test_the_assured_count_is_reached_where_each_word_takes_one_merge():
    counts = {"ab": 9, "cd": 7, "x": 8, "y" * 300: 8, "ef": 5}
    words, weights = Ragged.of_bytes([word.encode() for word in counts]), np.array([*counts.values()])
    assert [assured_count(words, weights, merges) for merges in range(5)] == [0, 9, 7, 5, 0]
