"""One text or word takes a way of its own through the code, and must get what a batch gets."""

import dataclasses
import math
import pickle
import random
import sys
import threading
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from samples import prose

import workings as wk
from workings.documents.chunk import Chunk
from workings.lm.scoring.workspaces import MOST_IDS
from workings.tokenizer.lexicon import with_boundaries

BINARIES = Path(__file__).parents[1] / "fixtures" / "kenlm"
WORDS = """the The cat sat isn't don’t l’eau “so” it`s ﬁne co\xadop a\u200bb … 3.14 www.a.org/x a@b.org <s> </s> <unk>
ΟΔΟΣ İz IŞIK Straße café cafe\u0301 Москва и\u0306 中文 か\u3099 한국 \u1112\u1161 क़ न\u093c கொ می\u200cروم
👨\u200d👩 🇩🇪 𠀀 ㎒ \0 \ud800"""
PIECES = [
    *WORDS.split(),
    *[" "] * 12,
    *["\n", "\r", "\r\n", "\t", "\xa0", "\u2028", "\x0b", "\x1c", "\ufeff"],
]
SMOOTHINGS = [
    {},
    {"order": 1},
    {"order": 9},
    {"prune": [0, 1]},
    {"closed": True},
    {"algorithm": "mle"},
    {"algorithm": "add-k"},
    {"algorithm": "witten-bell", "prune": [0, 1]},
    {"algorithm": "katz"},
    {"algorithm": "stupid"},
    {"algorithm": "interpolation"},
    *({"algorithm": "absolute", "redistribute": way} for way in ("evenly", "back-off", "evenly-to-unseen")),
]
SPLITTINGS = [
    wk.Words(),
    wk.Words("whitespace"),
    wk.Words("whitespace", lowercase=True),
    wk.Words(casefold=True, normalize="nfkc"),
    wk.Words(lowercase=True, language="tr"),
    wk.Words(normalize="none", word_characters="'"),
    wk.Words(stem="english", stop_words=["the"]),
    wk.Words(stop_words=["the cat"]),
    wk.Words(pattern=r"\w+"),
]


def hostile(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randrange(12))) for _ in range(count)]


def assert_alone_as_in_a_batch(model, texts):
    for markers in ({}, {"bos": False}, {"eos": False}):
        assert [model.score(text, **markers) for text in texts] == model.score(texts, **markers)
    alone = np.concatenate([model.token_probabilities(text) for text in texts])
    np.testing.assert_allclose(alone, model.token_probabilities(texts), rtol=1e-14)


def word_by_word(scorer, line):
    total, state = 0.0, scorer.start()
    for word in line.split(" "):
        log, state = scorer.score(state, word)
        total += log
    return total + scorer.end(state)


@pytest.fixture(scope="module")
def model():
    return wk.NgramModel.train(prose())


@pytest.fixture(scope="module")
def fluent_lines():
    return wk.load(BINARIES / "order8.arpa").generate(samples=40)


@pytest.mark.parametrize("options", SMOOTHINGS, ids=str)
def test_compiled_scoring_gives_what_the_estimators_terms_give(options):
    model = wk.NgramModel.train(prose(), **{"order": 4} | options)
    lines = [*prose(300, seed=1), *prose()[:30], "unheard of " * 3000]
    stream = with_boundaries(model.lexicon.encode(Chunk.of([line.encode() for line in lines])))
    for bos in (True, False):
        expected = 10 ** model.estimator.log10_probabilities(stream, bos=bos)
        np.testing.assert_allclose(model._workspaces.predictor.values(stream, bos=bos)[1:], expected, rtol=1e-11)
    assert_alone_as_in_a_batch(model, lines[280:310])
    for line in lines[280:310]:
        assert word_by_word(model.scorer(), line) == pytest.approx(model.score(line).log10_probability)


@pytest.mark.parametrize("words", SPLITTINGS, ids=range(len(SPLITTINGS)))
def test_hostile_text_is_split_as_in_a_batch(words):
    texts = hostile(600, seed=0)
    assert_alone_as_in_a_batch(wk.NgramModel.train(texts[:300], order=3, tokenizer=words), texts[200:])


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_hostile_text_gets_the_subwords_that_it_gets_in_a_batch(algorithm):
    tokenizer = wk.Tokenizer.train(prose(), algorithm=algorithm, vocab_size=400)
    model = wk.NgramModel.train(prose(), order=3, tokenizer=tokenizer)
    assert_alone_as_in_a_batch(model, [*prose(10, seed=1), *hostile(100, seed=3), "a line\n" * 20])


@pytest.mark.parametrize("name", sorted({path.stem for path in BINARIES.glob("*.binary")} - {"one-bit"}))
def test_kenlms_files(name, fluent_lines):
    model, lines, rng = wk.load(BINARIES / f"{name}.binary"), fluent_lines, random.Random(0)
    texts = [*lines, *(" ".join(rng.sample(line.split(), len(line.split()))) for line in lines), *hostile(60, seed=1)]
    assert_alone_as_in_a_batch(model, texts)
    assert_alone_as_in_a_batch(model.with_tokenizer(wk.Words(lowercase=True)), [text.upper() for text in texts])


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize(("bos", "eos"), [(True, True), (False, True), (True, False)])
def test_the_first_impossible_ngram_is_named(order, bos, eos):
    rng = random.Random(order)
    lines = [" ".join(rng.choices("abcé", k=rng.randint(1, 5))) for _ in range(60)]
    model = wk.NgramModel.train([line for line in lines[:12] if "c" not in line], algorithm="mle", order=order)
    for line in lines:
        words = ["<s>"] * bos + line.split() + ["</s>"] * eos
        ngrams = [words[max(end - order, 0) : end] for end in range(1 + bos, len(words) + 1)]
        impossible = (" ".join(ngram) for ngram in ngrams if not model.probability(ngram[-1], ngram[:-1]))
        [alone, [in_batch]] = (model.score(text, bos=bos, eos=eos) for text in (line, [line]))
        assert alone.zero_ngram == in_batch.zero_ngram == next(impossible, None)


def test_texts_and_words_at_the_limit_of_the_scratch_arrays(model):
    texts = [
        sign * length
        for sign in ("!", "\n!", "\ufdfa")
        for length in (MOST_IDS // 3, *range(MOST_IDS - 2, MOST_IDS + 1))
    ]
    assert [model.score(text) for text in texts] == model.score(texts)
    assert word_by_word(model.scorer(), "!" * 70_000) == pytest.approx(model.score("!" * 70_000).log10_probability)


def test_more_distinct_words_than_are_remembered():
    words = [unicodedata.normalize("NFD", f"é{number}") for number in range(150_000)]
    model = wk.NgramModel.train([" ".join(words[::7])], order=2)
    texts = [" ".join(words[start : start + 2000]) for start in range(0, len(words), 1500)]
    assert [model.score(text) for text in texts] == model.score(texts)


def test_threads_share_a_model_and_a_scorer(model):
    lines = [*prose(100, seed=2), *(" ".join(text.split()) or "a" for text in hostile(100, seed=2))]
    expected, scorer, found = model.score(lines), model.scorer(), {}
    totals = [word_by_word(scorer, line) for line in lines]

    def work(name):
        found[name] = [
            ([model.score(line) for line in lines], [word_by_word(scorer, line) for line in lines]) for _ in range(3)
        ]

    threads = [threading.Thread(target=work, args=[name]) for name in range(4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert found == {name: [(expected, totals)] * 3 for name in range(4)}


def test_a_used_model_its_scores_and_its_states_can_be_pickled(model):
    scorer = model.scorer()
    score, state = model.score("the cat"), scorer.score(scorer.start(), "the").state
    copy, copied_scorer, copied_score, copied_state = pickle.loads(pickle.dumps((model, scorer, score, state)))
    assert copy.score("the cat") == copied_score == dataclasses.replace(score)
    assert copied_scorer.score(copied_state, "cat") == scorer.score(state, "cat")


@pytest.mark.parametrize("kind", ["ours", "kenlm"])
def test_a_state_from_elsewhere_is_refused(kind, model):
    scorer = (model if kind == "ours" else wk.load(BINARIES / "trie.binary")).scorer()
    sound = scorer.score(scorer.start(), "the").state
    for state in [None, (1, 2), "the", sound[:-1], sound + sound, sound[:8] + b"\x7f" * (len(sound) - 8)]:
        with pytest.raises(wk.UsageError, match="no state of this model"):
            scorer.score(state, "the")
        with pytest.raises(wk.UsageError, match="no state of this model"):
            scorer.end(state)
    with pytest.raises(wk.UsageError, match="must be a str"):
        scorer.score(sound, b"the")


def test_the_state_of_a_smaller_model_is_refused_though_its_nodes_exist(model):
    other = wk.NgramModel.train(prose()[:20], order=model.order).scorer()
    state = other.score(other.start(), prose()[0].split()[0]).state
    with pytest.raises(wk.UsageError, match="no state of this model"):
        model.scorer().score(state, "the")


def test_states_are_equal_once_the_words_that_differ_are_too_far_back(model):
    scorer = model.scorer()

    def after(line):
        state = scorer.start()
        for word in line.split():
            state = scorer.score(state, word).state
        return state

    first, second = prose()[0].split()[:2]
    assert after(f"{first} a b c d") == after(f"{second} a b c d") != after(first)
    assert math.isfinite(scorer.end(after("a b c d")))
