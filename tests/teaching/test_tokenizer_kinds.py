import math
import tomllib
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.explain.steps import Table, flattened
from workings.teaching import catalog

KINDS = ("utf8", "bpe", "wordpiece", "longest-match", "compression", "word-split", "heaps")
CASES = tomllib.loads(Path(__file__).with_name("worked_cases.toml").read_text("utf-8"))["cases"]
SENNRICH = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
ODD = [
    {"kind": "bpe", "counts": {"a": 1}, "merges": 2},
    {"kind": "bpe", "counts": {"中文": 2, "a+b": 3, "++": 4}, "merges": 9, "encode": ["文中文", "z", "a+b" * 30]},
    {"kind": "bpe", "counts": {f"w{n}": n for n in range(1, 60)}, "merges": 3},
    {"kind": "wordpiece", "counts": {"aaaa": 2, "#a": 1}, "merges": 9, "encode": ["aaa", "b"], "end_mark": "</w>"},
    {"kind": "longest-match", "vocabulary": ["a", "##a"], "words": ["a" * 200, " ", "a aa", "b"]},
    {"kind": "compression", "pieces": ["a"], "texts": ["é" * 200, "é" * 200]},
    {"kind": "word-split", "text": "It’s ﬁne, e\u0301h\u00ad? \u0130"},
    {"kind": "word-split", "text": " ", "pattern": "x*"},
    {"kind": "word-split", "text": "ab ab\nc", "pattern": r"(a)(b) |\s"},
    {"kind": "heaps", "sizes": [[1, 1], [10, 1]]},
    {"kind": "heaps", "sizes": [[10, 7], [1000, 7], [100, 7]]},
    {"kind": "heaps", "sizes": [[10**6, 31_000], [10**6 + 9, 31_001]]},
    {"kind": "utf8", "text": "🙂"},
]


def solve(kind, **fields):
    working = wk.solve({"kind": kind, **fields})
    assert_proves_itself(working)
    return working.result


@pytest.mark.parametrize("case", [case for case in CASES if case["kind"] in KINDS] + ODD, ids=lambda case: case["kind"])
def test_worked_and_odd_cases_prove_themselves(case):
    solve(**{name: value for name, value in case.items() if name not in ("id", "expect")})


@pytest.mark.parametrize("kind", KINDS)
def test_random_draws_prove_themselves(kind):
    for seed in range(8):
        solve(kind, **catalog.class_of(kind).draw(Random(seed)), reduce_fractions=bool(seed % 2))


def test_a_word_is_what_was_typed():
    found = solve("bpe", counts={"mp3": 9, "ps3": 2, "map": 1}, merges=2, encode=["mp3's"])
    assert found == {"merges": ["m+p", "mp+3"], "scores": [9, 9], "tokens": {"mp3's": ["mp3", "'", "s"]}}
    found = solve("wordpiece", counts={"a-1": 2}, merges=2, encode=["a-1"])
    assert found["merges"] == ["##-+##1", "a+##-1"] and found["tokens"] == {"a-1": ["a-1"]}
    assert solve("longest-match", vocabulary=["e-", "##mail"], words=["e-mail"])["tokens"] == {
        "e-mail": ["e-", "##mail"]
    }
    assert solve("compression", pieces=["mp3", "a b"], texts=["mp3", "a b!"])["tokens"] == [1, 2]


@pytest.mark.parametrize("mark", ["_", "</w>", "▁", "$"])
@pytest.mark.parametrize("way", ["option", "typed", "spaced", "both"])
def test_an_end_mark_is_one_symbol_however_it_is_given(mark, way):
    def typed(word):
        return {"option": word, "spaced": " ".join([*word, mark])}.get(way, word + mark)

    fields = {"counts": {typed(word): count for word, count in SENNRICH.items()}, "encode": ["lowest", typed("nest")]}
    fields |= {"end_mark": mark} if way in ("option", "both") else {}
    found = solve("bpe", merges=5, **fields)
    assert found["merges"] == ["e+s", "es+t", f"est+{mark}", "l+o", "lo+w"]
    assert list(found["tokens"].values()) == [["low", f"est{mark}"], ["n", f"est{mark}"]]
    assert solve("wordpiece", merges=1, **fields)["tokens"]["lowest"][-1] == f"##{mark}"


def test_a_sign_that_ends_only_some_words_is_no_mark():
    assert solve("bpe", counts={"us$": 2, "us": 1}, merges=2, encode=["us"])["tokens"] == {"us": ["us"]}


@pytest.mark.parametrize("word", ["new york", " ", "</w>"])
def test_what_is_not_one_word_is_refused(word):
    with pytest.raises(wk.UsageError, match="not one word"):
        wk.solve({"kind": "bpe", "counts": {word: 1}, "merges": 1})


def test_a_word_cannot_open_with_the_marker():
    with pytest.raises(wk.UsageError, match="inside of a word"):
        wk.solve({"kind": "wordpiece", "counts": {"##ing": 1}, "merges": 1})


@pytest.mark.parametrize("seed", range(10))
def test_the_words_after_each_merge_are_those_of_the_textbook_loop(seed):
    random = Random(seed)
    counts = {"".join(random.choices("ab3-", k=random.randint(2, 6))): random.randint(1, 4) for _ in range(6)}
    working = wk.solve({"kind": "bpe", "counts": counts, "merges": 4, "end_mark": "</w>"})
    shown = [step for step in flattened(working.steps) if isinstance(step, Table) and "after" in step.caption]
    words = {word: [*word, "</w>"] for word in counts}
    assert len(shown) == 4
    for table in shown:
        pairs = Counter(pair for word in words for pair in list(pairwise(words[word])) * counts[word])
        x, y = min(pairs, key=lambda pair: (-pairs[pair], pair))
        for symbols in words.values():
            for at in range(len(symbols)):
                if symbols[at : at + 2] == [x, y]:
                    symbols[at : at + 2] = [x + y]
        assert table.values() == [[counts[word], tuple(symbols)] for word, symbols in words.items()]


def test_a_vocabulary_size_counts_the_first_symbols():
    assert solve("bpe", counts=SENNRICH, vocab_size=14, end_mark="_")["merges"] == ["e+s", "es+t", "est+_"]
    assert solve("bpe", vocab_size=1000) == {"number_of_merges": 744}
    with pytest.raises(wk.WorkingsError, match="start with 10 symbols"):
        wk.solve({"kind": "bpe", "counts": SENNRICH, "vocab_size": 10})


@pytest.mark.parametrize("seed", range(20))
def test_wordpiece_breaks_ties_as_its_sheet_says(seed):
    random = Random(seed)
    words = {"".join(random.choices("abc!", k=random.randint(2, 4))) for _ in range(4)}
    splits = [[word[0], *(f"##{letter}" for letter in word[1:])] for word in words]
    symbols = Counter(symbol for split in splits for symbol in split)
    pairs = Counter(pair for split in splits for pair in pairwise(split))
    first = min(pairs, key=lambda pair: (-Fraction(pairs[pair], symbols[pair[0]] * symbols[pair[1]]), pair))
    found = wk.solve({"kind": "wordpiece", "counts": dict.fromkeys(words, 1), "merges": 1})
    assert found.result["merges"] == ["+".join(first)]


def splits_of(word, tokens):
    if not word:
        return [[]]
    return [[t, *rest] for t in tokens if word.startswith(t) for rest in splits_of(word.removeprefix(t), tokens)]


@pytest.mark.parametrize("seed", range(20))
def test_a_unigram_tokenizer_accepts_exactly_the_best_splits(seed):
    random = Random(seed)
    tokens = sorted({"".join(random.choices("aé", k=random.randint(1, 3))) for _ in range(7)})
    chances = {token: Fraction(1, random.choice([2, 4]) ** len(token)) for token in tokens}
    word = "".join(random.choices(tokens, k=3))
    scores = {" ".join(split): math.prod(map(chances.get, split)) for split in splits_of(word, tokens)}
    problem = {"kind": "unigram-tokenizer", "word": word, "probabilities": chances, "ask": ["tokens"]}
    [question] = wk.practice(problem)
    assert question.solution.result["probability"] == max(scores.values())
    assert all(question.blanks[0].mark(split) == (score == max(scores.values())) for split, score in scores.items())
    assert_proves_itself(question.solution, changes=10)


def test_a_unigram_tokenizer_adds_log_probabilities():
    logs = {"un": -2, "h": -6, "happy": -5, "unh": -4, "appy": -3.5}
    assert solve("unigram-tokenizer", word="unhappy", log_probabilities=logs) == {
        "tokens": ["un", "happy"],
        "log_probability": -7,
    }
    with pytest.raises(wk.WorkingsError, match="cannot spell"):
        wk.solve({"kind": "unigram-tokenizer", "word": "unhappier", "log_probabilities": logs})


def test_utf8_asks_for_the_bytes_of_a_wide_character():
    [question] = wk.practice({"kind": "utf8", "text": "é €5"})
    assert question.blanks[1].label == "the bytes of “€”, in hexadecimal"
    assert all(map(question.blanks[1].mark, ["E2 82 AC", "e282ac", "0xE2, 0x82, 0xAC", r"\xe2\x82\xac"]))
    assert not any(map(question.blanks[1].mark, ["20 AC", "e2 82 ad"]))
    assert "11100010 10000010 10101100" in " ".join(question.solution.render().split())
    assert len(wk.practice({"kind": "utf8", "text": "plain"})[0].blanks) == 1


def test_word_split_asks_for_tokens_that_can_be_listed():
    tokens, _ = wk.practice({"kind": "word-split", "text": "It's 3.50, too!"})[0].blanks
    assert tokens.mark("It 's 3 . 50 , too !") and not tokens.mark("It 's 3.50 , too !")
    spaced = wk.practice({"kind": "word-split", "text": "a b c", "pattern": r"\w \w|\w"})[0]
    assert [blank.answer for blank in spaced.blanks] == ["2", "3"]


@pytest.mark.parametrize(
    ("counts", "merges", "stated"),
    [({"ab": 2, "cd": 1}, 2, []), ({"ab": 1, "cd": 1}, 2, ["that tie"]), ({"ab": 2, "cd": 1}, 3, ["Stop sooner"])],
)
def test_a_rule_of_merging_is_stated_only_where_it_applies(counts, merges, stated):
    rules = wk.practice({"kind": "bpe", "counts": counts, "merges": merges})[0].statement[-1].text
    assert [rule for rule in ("that tie", "Stop sooner") if rule in rules] == stated


def test_two_measurements_are_fitted_by_their_ratio():
    sizes = [[100_000, 800], [24_300_000, 7200]]
    assert solve("heaps", sizes=sizes) == {"k": 8, "beta": 0.4}
    assert "mean" not in wk.solve({"kind": "heaps", "sizes": sizes}).render()
