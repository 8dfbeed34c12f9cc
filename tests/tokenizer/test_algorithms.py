import math
import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
from samples import mixed_text, prose

import workings as wk
from workings.core.arrays import Ragged
from workings.core.jobs import Workers
from workings.documents.chunk import Chunk
from workings.explain.steps import Section
from workings.tokenizer.splitters import SCANNED, Scanner, classes_pattern, classes_splitter
from workings.tokenizer.training import unigram
from workings.tokenizer.training.symbols import character_symbols
from workings.words.characters import installed_characters

TART_WORDS = list(Counter({"tar": 6, "tart": 3, "star": 4, "art": 2, "sit": 1}).elements())
SPLITTERS = {pattern: Scanner(*style, installed_characters()) for pattern, style in SCANNED.items()}
SPLITTERS |= {classes_pattern(single): classes_splitter(single, installed_characters()) for single in (False, True)}


@pytest.mark.parametrize("pattern", SPLITTERS, ids=range(len(SPLITTERS)))
def test_each_scanner_equals_its_pattern(pattern):
    split, rng = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated"), random.Random(0)
    texts = mixed_text(10_000) + [
        "".join(rng.choices("aaabbAB   12.-/'s\n", k=rng.randrange(150))) for _ in range(2000)
    ]
    # Plain stretches that run over the edges of the scanner's blocks, up to something else or to the end.
    for length in range(50, 200):
        for parts in (["a", "b ", "cde", "c ", ", "], ["a", " b", "1", ".", "A"], ["a"]):
            plain = "".join(rng.choices(parts, k=length))[:length]
            texts += [plain + rest for rest in ("", " ", "  a", "'s a", "é b", "\u0301", "B1", "\n")]
    spans, offsets = SPLITTERS[pattern].cut(Chunk.of([text.encode() for text in texts]))
    pieces = [piece.decode() for piece in spans.to_bytes()]
    for text, (start, end) in zip(texts, pairwise(offsets), strict=True):
        assert pieces[start:end] == [piece for piece, _ in split.pre_tokenize_str(text)], ascii(text)


def sections(working):
    return [step for step in working.steps if isinstance(step, Section)]


def candidates(replay):
    return [section.steps[0].values() for section in sections(replay)]


def test_over_characters_and_its_replay():
    model = wk.Tokenizer.train(TART_WORDS, algorithm="char-bpe", vocab_size=11)
    assert [model.tokenize(word) for word in ("start", "tarts", "rat")] == [["star", "t"], ["tart", "s"], list("rat")]
    winners = [tuple(table[0]) for table in candidates(model.replay(TART_WORDS))]
    assert winners == [("a", "r", 15), ("t", "ar", 13), ("s", "tar", 4), ("tar", "t", 3), ("ar", "t", 2)]


def test_wordpiece_training():
    model = wk.Tokenizer.train(TART_WORDS, algorithm="wordpiece", vocab_size=11, min_count=1)
    assert model.vocabulary[-3:] == [b"si", b"st", b"sit"]
    first, second, third = (
        [(x, y, str(score)) for x, y, *_, score in table] for table in candidates(model.replay(TART_WORDS))
    )
    assert first == [
        ("s", "##i", "1/5"),
        ("##i", "##t", "1/10"),
        ("s", "##t", "2/25"),
        ("t", "##a", "1/13"),
        ("##a", "##r", "1/15"),
    ]
    assert second[:2] == [("s", "##t", "1/10"), ("si", "##t", "1/10")]
    assert third[0] == ("si", "##t", "1/6")


@pytest.mark.parametrize("seed", range(20))
def test_wordpiece_equals_its_slow_twin(seed):
    rng, marker, min_count = random.Random(seed), ("##", "")[seed % 2], 1 + seed % 3
    corpus = ["".join(rng.choices("abcd", k=rng.randint(1, 7))) for _ in range(25)] * 2
    words, learned = [[word[0], *(marker + letter for letter in word[1:])] for word in corpus[:40]], []
    while True:
        symbols, pairs = (
            Counter(s for word in words for s in word),
            Counter(p for word in words for p in pairwise(word)),
        )
        scores = {(x, y): Fraction(c, symbols[x] * symbols[y]) for (x, y), c in pairs.items() if c >= min_count}
        if not scores:
            break
        x, y = min(scores, key=lambda pair: (-scores[pair], pair))
        learned.append(x + y.removeprefix(marker))
        for word in words:
            for i in range(len(word)):
                if word[i : i + 2] == [x, y]:
                    word[i : i + 2] = [learned[-1]]
    model = wk.Tokenizer.train(corpus[:40], algorithm="wordpiece", marker=marker, vocab_size=500, min_count=min_count)
    assert [token.decode() for token in model.vocabulary[-len(learned) :]] == learned


def test_longest_match():
    model = wk.Tokenizer.from_vocabulary(["good", "x", "q", "not", "gre", "at", "great"], marker="")
    assert [" ".join(model.tokenize(w)) for w in ("goodx", "great", "greatq", "greqat")] == [
        "good x",
        "great",
        "great q",
        "gre q at",
    ]


def test_longest_match_never_backtracks():
    model = wk.Tokenizer.from_vocabulary(["un", "unl", "##lock", "##o", "##ck", "##ed", "##able", "a", "ab", "##bc"])
    assert [" ".join(model.tokenize(w)) for w in ("unlocked", "unable", "abc", "lock")] == [
        "unl ##o ##ck ##ed",
        "un ##able",
        "[UNK]",
        "[UNK]",
    ]
    assert sections(model.explain("abc"))[0].steps[0].values() == [["abc", ("a", "ab"), "ab"], ["c", (), None]]


def segmentations(word, vocabulary):
    if not word:
        yield ()
    for end in range(1, len(word) + 1):
        if word[:end] in vocabulary:
            yield from ((word[:end], *rest) for rest in segmentations(word[end:], vocabulary))


def test_unigram_takes_the_best_of_all_segmentations_and_shows_every_edge():
    rng = random.Random(0)
    words = ["".join(rng.choices("aab", k=rng.randint(1, 9))) for _ in range(300)]
    model = wk.Tokenizer.train(words[:250], algorithm="unigram", vocab_size=290)
    scores = dict(zip(model.description.spellings, model.description.scores, strict=True))
    assert sum(math.exp(score) for score in model.description.scores[257:]) == pytest.approx(1, abs=0.01)
    for word in (f" {word}" for word in words[250:]):
        best = max(sum(map(scores.get, tokens)) for tokens in segmentations(word, scores))
        lattice, searched, tried = sections(model.explain(word[1:]))[0].steps
        assert sum(map(scores.get, model.tokenize(word[1:]))) == best
        for j, (_, _, cell, _, count) in enumerate(lattice.values(), 1):
            paths = list(segmentations(word[:j], scores))
            assert (cell, count) == (max(sum(map(scores.get, path)) for path in paths), len(paths))
        assert searched.value == len(paths)
        assert tried.value == sum(word[a:b] in scores for b in range(len(word) + 1) for a in range(b))
        assert [lattice.values()[row][column] for row, column in sorted(lattice.marked)] == model.tokenize(word[1:])


def test_unigram_expected_counts_equal_those_of_enumeration():
    words, counts = ["abab", "aab", "babab"], np.array([3, 2, 2])
    symbols = character_symbols(Ragged.of_bytes([word.encode() for word in words]), counts, 10)
    lattice, pieces = unigram._seed(*unigram._stretches(symbols.words, counts), 2, 1, 100)
    names = [
        "".join(words)[place : place + length] for place, length in zip(pieces.places, pieces.lengths, strict=True)
    ]
    weights, expected = dict(zip(names, np.random.default_rng(0).random(len(names)), strict=True)), Counter()
    for word, count in zip(words, counts, strict=True):
        paths = {tokens: math.prod(map(weights.get, tokens)) for tokens in segmentations(word, weights)}
        for tokens, weight in paths.items():
            for token in tokens:
                expected[token] += count * weight / sum(paths.values())
    with Workers(2) as workers:
        found = unigram._expected_counts(lattice, np.array([*weights.values()]), workers)
    assert len(names) > 6 and found == pytest.approx([expected[name] for name in names])


@pytest.mark.parametrize("algorithm", ["bpe", "char-bpe", "sp-bpe", "wordpiece", "unigram"])
def test_digits_can_be_kept_apart(algorithm):
    corpus = ["in 2024 or 1999"] * 9
    assert "2024" in "|".join(wk.Tokenizer.train(corpus, algorithm=algorithm, vocab_size=300).tokenize("in 2024"))
    assert wk.Tokenizer.train(corpus, algorithm=algorithm, split_digits=True).tokenize("in 2024")[-4:] == list("2024")


@pytest.mark.parametrize("algorithm", ["bpe", "sp-bpe"])
def test_extending_on_the_same_text_equals_training_further(algorithm):
    small, large = (wk.Tokenizer.train(prose(), algorithm=algorithm, vocab_size=size) for size in (350, 450))
    assert small.extend(prose(), vocab_size=450).vocabulary == large.vocabulary


@pytest.mark.parametrize("base", ["bpe", "sp-bpe", "openai-community/gpt2", "FacebookAI/roberta-base"])
def test_extending_keeps_every_old_id(base, hub, tmp_path):
    old = wk.load(hub(base)) if "/" in base else wk.Tokenizer.train(prose(), algorithm=base, special_tokens=["<|end|>"])
    greek = [text.translate(str.maketrans("aeiostn", "αειοστν")) for text in prose()]
    new = old.extend(greek, new_tokens=100)
    assert new.vocabulary[: old.vocab_size] == old.vocabulary and new.vocab_size == old.vocab_size + 100
    assert new.evaluate(greek).tokens < 0.6 * old.evaluate(greek).tokens
    new.export(tmp_path / "t.json")
    texts = [*greek[:20], "a<|end|> <|endoftext|>", *mixed_text(500)]
    home = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json"))
    assert new.encode(texts, allow_special=True) == [found.ids for found in home.encode_batch(texts)]
