"""Collocates and keywords, against a plain recount, SciPy's G-test and NLTK's measures."""

import csv
import json
import math
import random
from collections import Counter

import pytest
from nltk.metrics import BigramAssocMeasures
from proofs import assert_proves_itself
from samples import prose, treebank
from scipy.stats import chi2_contingency

import workings as wk

TEA = ["Strong tea, please", "strong tea, now", "strong Tea", "weak coffee and more weak coffee, please"]


def random_lines(rng, weights=(5, 4, 3, 2, 1, 1)):
    return [rng.choices("abcdef", weights, k=rng.randint(1, 14)) for _ in range(40)]


def written(lines, rng):
    return [" ".join(rng.choice([word, word.upper()]) for word in line) for line in lines]


def g_test(table):
    return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def recount(lines, node, left, right):
    hits, near, far = 0, Counter(), Counter()
    for line in lines:
        starts = [i for i in range(len(line)) if line[i : i + len(node)] == node]
        hits += len(starts)
        for place, word in enumerate(line):
            if not any(start <= place < start + len(node) for start in starts):
                is_near = any(start - left <= place < start + len(node) + right for start in starts)
                (near if is_near else far)[word] += 1
    return hits, near, far


@pytest.mark.parametrize("seed", range(30))
def test_collocates_are_those_of_a_recount(seed):
    rng = random.Random(seed)
    lines, node = random_lines(rng), rng.choice([["a"], ["e"], ["a", "a"], ["b", "a"]])
    left, right = rng.choice([(0, 1), (1, 0), (2, 2), (5, 1), (0, 20)])
    measure, field = rng.choice([("ll", "log_likelihood"), ("logDice", "log_dice"), ("pmi", "pmi")])
    texts = written(lines, rng)
    index = wk.Index.train(["\n".join(texts[:20]), *texts[20:]], lowercase=seed % 3 == 0)
    found = index.collocates(" ".join(node), left=left, right=right, min_count=1, top=0, measure=measure)

    hits, near, far = recount(lines, node, left, right)
    assert {row.word.lower() for row in found} == {w for w in near if near[w] * far.total() > far[w] * near.total()}
    assert [getattr(row, field) for row in found] == sorted((getattr(row, field) for row in found), reverse=True)
    for word in near:
        row, frequency = found.explain(word).result, near[word] + far[word]
        marginals = near[word], (near.total(), frequency), near.total() + far.total()
        assert (row.count, row.frequency) == (near[word], frequency)
        assert row.log_likelihood == pytest.approx(BigramAssocMeasures.likelihood_ratio(*marginals), abs=1e-8)
        assert row.pmi == pytest.approx(BigramAssocMeasures.pmi(*marginals))
        assert row.log_dice == pytest.approx(14 + math.log2(BigramAssocMeasures.dice(near[word], (hits, frequency), 0)))


def test_case_and_punctuation_are_left_aside_unless_asked_for():
    index = wk.Index.train(TEA)
    assert [(row.word, row.count) for row in index.collocates("tea")] == [("strong", 3)]
    assert {row.word for row in index.collocates("tea", punctuation=True)} == {"strong", ","}
    assert index.collocates("tea", keep_case=True).explain("Strong").result.count == 1
    assert index.collocates("t*", window=1)[0].count == 3
    assert "does not occur" in index.collocates("milk").summary


def test_lemmas_are_counted_over_conllu(tmp_path):
    pairs = [("dogs dog", "barked bark"), ("dog dog", "barks bark"), ("cats cat", "slept sleep")]
    rows = (
        [f"{n}\t{word.replace(' ', chr(9))}\tX\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, word in enumerate(pair, 1)]
        for pair in pairs
    )
    (tmp_path / "a.conllu").write_text("".join("".join(row) + "\n" for row in rows))
    (tmp_path / "b.conllu").write_text(treebank(seed=0), "utf-8")
    index = wk.Index.train(tmp_path / "a.conllu")
    assert [(row.word, row.count) for row in index.collocates("dog", by="lemma")] == [("bark", 2)]
    assert not index.collocates("dog")
    assert wk.keywords(index, wk.Index.train(tmp_path / "b.conllu"), by="lemma").explain("bark").result.count == 2
    with pytest.raises(wk.UsageError, match="no lemmas"):
        wk.Index.train(TEA).collocates("tea", by="lemma")


@pytest.mark.parametrize("seed", range(12))
def test_keywords_are_those_of_a_recount(seed):
    rng = random.Random(seed)
    lines = random_lines(rng, (5, 4, 3, 2, 1, 0)), random_lines(rng, (4, 5, 3, 1, 0, 2))
    sides = [written(side, rng) for side in lines]
    sides = [wk.Index.train(side) if seed >> place & 1 else side for place, side in enumerate(sides)]
    a, b = (Counter(word for line in side for word in line) for side in lines)
    found = wk.keywords(*sides, direction="both", min_count=1)
    assert {row.word.lower() for row in found} == set("abcdef")
    assert [row.log_likelihood for row in found] == sorted((row.log_likelihood for row in found), reverse=True)
    for row in found:
        here, there = a[row.word.lower()], b[row.word.lower()]
        assert (row.count, row.count_against) == (here, there)
        assert row.log_likelihood == pytest.approx(g_test([[here, a.total() - here], [there, b.total() - there]]))
        assert 2**row.log_ratio == pytest.approx((here or 0.5) * b.total() / (there or 0.5) / a.total())
    assert "½" in found.summary
    assert wk.keywords(*sides, min_count=1) == [row for row in found if row.log_ratio > 0]
    assert wk.keywords(*sides, min_count=1, direction="less") == [row for row in found if row.log_ratio < 0]


def test_an_index_of_subwords_gives_words():
    index = wk.Index.train(TEA, tokenizer=wk.Tokenizer.train(prose(50), vocab_size=300))
    assert wk.keywords(index, prose(20)) == wk.keywords(TEA, prose(20))
    assert index.collocates("tea", min_count=1) == wk.Index.train(TEA).collocates("tea", min_count=1) != []


def test_sides_must_be_split_alike():
    plain, lower, stems = (
        wk.Index.train(TEA, tokenizer=wk.Words(**how)) for how in ({}, {"lowercase": True}, {"stem": "english"})
    )
    assert wk.keywords(plain, lower, direction="both") == []
    assert wk.keywords(stems, TEA, direction="both") == []
    with pytest.raises(wk.UsageError, match="by stem"):
        wk.keywords(plain, stems)
    with pytest.raises(wk.UsageError, match="by lowercase"):
        wk.keywords(plain, lower, keep_case=True)


@pytest.mark.parametrize("word", ["strong", ",", "please"])
def test_workings_prove_themselves(word):
    assert_proves_itself(wk.Index.train(TEA).collocates("tea").explain(word))
    assert_proves_itself(wk.keywords(TEA[:3], TEA[3:]).explain(word))


def test_the_commands_print_explain_and_save(run, tmp_path):
    (tmp_path / "tea.txt").write_text("\n".join(TEA))
    (tmp_path / "other.txt").write_text("\n".join(prose(20)), "utf-8")
    run("corpus", "index", "tea.txt", "-o", "tea.wk")
    for command in (("collocates", "tea.wk", "tea"), ("keywords", "tea.wk", "--against", "other.txt")):
        rows = json.loads(run("corpus", *command, "--json").out)[command[0]]
        assert {row["word"]: row["count"] for row in rows}["strong"] == 3
        assert "G²" in run("corpus", *command, "--explain", "strong").out
        assert run("corpus", *command, "--explain", "zebra").status == 2
        assert [run("corpus", *command, "-o", name).status for name in ("list.csv", "list.xlsx", "list.tsv")] == [0] * 3
        with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
            assert [row["word"] for row in csv.DictReader(file)] == [row["word"] for row in rows]

    assert run("corpus", "collocates", "tea.wk", "zebra", "-o", "list.csv").status == 0
    assert (tmp_path / "list.csv").read_text("utf-8-sig").startswith("word,count,expected")
    (tmp_path / "mine.csv").write_text("name,age\nAnn,3\n")
    assert run("corpus", "collocates", "tea.wk", "tea", "-o", "mine.csv").status == 2
