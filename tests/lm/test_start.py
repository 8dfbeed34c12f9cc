"""Training on from a model gives what training on both texts gives."""

import random

import numpy as np
import pytest
from samples import prose

import workings as wk
from workings.lm import merging
from workings.lm.settings import ESTIMATORS


def lines(seed, words, count):
    draw = random.Random(seed)
    return [" ".join(draw.choices(words, k=draw.randint(1, 7))) for _ in range(count)]


OLD, NEW = lines(1, "aabbcdex", 300), lines(2, "abccfgy", 200)
TEST = lines(3, "abcdefgxyz", 60)


def scores(model, texts=TEST):
    return [score.log10_probability for score in model.score(texts)]


def table(model):
    """Each n-gram with its count and its number of preceding words."""
    counts, rows = model.estimator.counts, {}
    for order, (codes, book) in enumerate(zip(counts.codes, counts.codebooks, strict=True), 1):
        grams = counts.trie.spell(order, np.arange(len(codes))).T.tolist()
        for gram, code in zip(grams, codes, strict=True):
            rows[tuple(map(model.lexicon.name, gram))] = (book.counts[code], book.continuations[code])
    return rows


@pytest.mark.parametrize("seed", range(30))
def test_the_counts_are_those_of_both_texts(seed, monkeypatch):
    monkeypatch.setattr(merging, "_TOKENS_AT_ONCE", 20)
    draw = random.Random(seed)
    old, new = lines(seed, "abcd", draw.choice([1, 5, 400])), lines(seed + 100, "cdefg", draw.choice([1, 5, 400]))
    start = wk.NgramModel.train(old, order=draw.choice([1, 2, 4, 12]))
    last_step = {"order": draw.randint(1, start.order), **draw.choice([{}, {"vocab_size": 3}, {"prune": 1}])}
    if "vocab_size" in last_step:  # equal counts at the cut would leave the choice to the order of the words
        new += ["a " * 3000, "e " * 2000, "c " * 1000]

    continued = wk.NgramModel.train(new, start=start, **last_step)

    both = wk.NgramModel.train(old + new, **last_step)
    assert table(continued) == table(both)
    assert continued.card == both.card


@pytest.mark.parametrize("algorithm", ESTIMATORS)
def test_each_estimator_is_inherited_and_scores_as_on_both_texts(algorithm, tmp_path):
    own = {"add-k": {"k": "1/3"}, "stupid-backoff": {"factor": 0.2}, "kneser-ney": {"discount": 0.6}}
    settings = {"algorithm": algorithm, "order": 3, "closed": True, **own.get(algorithm, {})}
    wk.NgramModel.train(OLD, **settings).save(tmp_path / "old.wk")

    wk.LanguageModel.train(NEW, start=tmp_path / "old.wk").save(tmp_path / "new.wk")

    assert scores(wk.load(tmp_path / "new.wk")) == pytest.approx(scores(wk.NgramModel.train(OLD + NEW, **settings)))


def test_another_estimator_does_not_inherit_the_first_ones_settings():
    start = wk.NgramModel.train(OLD, algorithm="add-k", k=2)
    continued = wk.NgramModel.train(NEW, start=start, algorithm="katz")
    assert scores(continued) == pytest.approx(scores(wk.NgramModel.train(OLD + NEW, algorithm="katz")))


def test_subwords_and_lower_case_carry_over():
    old, new, test = prose(200, seed=1), prose(200, seed=2), prose(20, seed=3)
    for splitting in ({"tokenizer": wk.Tokenizer.train(old, vocab_size=300)}, {"lowercase": True}):
        start = wk.NgramModel.train(old, **splitting)
        expected = scores(wk.NgramModel.train(old + new, **splitting), test)
        assert scores(wk.NgramModel.train(new, start=start), test) == pytest.approx(expected)
        assert scores(wk.NgramModel.train(new, start=start, **splitting), test) == pytest.approx(expected)


@pytest.mark.parametrize("vocabulary", ["abf", "abcdexf"])
def test_a_fixed_vocabulary_still_holds(vocabulary):
    start = wk.NgramModel.train(OLD, vocabulary=list(vocabulary))
    expected = table(wk.NgramModel.train(OLD + NEW, vocabulary=list(vocabulary)))
    assert table(wk.NgramModel.train(NEW, start=start)) == expected
    assert table(wk.NgramModel.train(NEW, start=start, vocabulary=list(vocabulary))) == expected


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"prune": 1}, {}, "was pruned"),
        ({"vocab_size": 2}, {}, "because of --vocab-size"),
        ({"min_count": 200}, {}, "because of --min-count"),
        ({"order": 2}, {"order": 3}, "up to order 2"),
        ({}, {"lowercase": True}, "split otherwise"),
        ({}, {"tokenizer": "whitespace"}, "split otherwise"),
        ({"vocabulary": ["a"]}, {"vocabulary": ["a", "b"]}, "would have counted as <unk>"),
    ],
)
def test_what_could_not_equal_training_on_both_is_refused(first, second, message):
    with pytest.raises(wk.UsageError, match=message):
        wk.NgramModel.train(NEW, start=wk.NgramModel.train(OLD, **first), **second)


def test_a_model_without_a_texts_counts_is_refused(tmp_path):
    wk.NgramModel.train(OLD).export(tmp_path / "old.arpa")
    for start in (tmp_path / "old.arpa", wk.NgramModel.from_counts({"a": 3, "a b": 2})):
        with pytest.raises(wk.UsageError, match="does not hold the counts"):
            wk.NgramModel.train(NEW, start=start)


def test_a_corpus_in_place_of_the_model_is_not_taken_for_vectors(tmp_path):
    (tmp_path / "old.txt").write_text("\n".join(OLD))
    with pytest.raises(wk.FormatError, match="not a model"):
        wk.NgramModel.train(NEW, start=tmp_path / "old.txt")
