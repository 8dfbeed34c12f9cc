import math
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import kenlm
import nltk.lm
import pytest
from samples import prose

import workings as wk

VARIANTS = {
    **{
        name: {"algorithm": name}
        for name in ("kneser-ney", "witten-bell", "absolute-discounting", "katz", "interpolation")
    },
    "back-off": {"algorithm": "absolute-discounting", "redistribute": "back-off"},
    **{way: {"algorithm": "absolute-discounting", "redistribute": way} for way in ("evenly", "evenly-to-unseen")},
    **{name: {"algorithm": name} for name in ("mle", "add-k", "stupid-backoff")},
}
FOR_ARPA = list(VARIANTS)[:6]


def corpus(seed, size):
    rng = random.Random(seed)
    return [" ".join(f"w{int(size ** rng.random())}" for _ in range(rng.randint(1, 7))) for _ in range(8 + 6 * size)]


def random_model(variant, seed):
    rng, lines = random.Random(seed), corpus(seed, (3, 12, 90)[seed % 3])
    limits = {
        "closed": rng.random() < 0.5,
        "min_count": rng.choice([1, 1, 3]),
        "prune": rng.choice([0, 0, 1, [0, 0, 2]]),
    }
    return wk.NgramModel.train(lines[4:], order=1 + seed % 4, **limits, **VARIANTS[variant]), [
        *lines[:6],
        "w1 new w1 w2",
        "new",
    ]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_distribution_sums_to_one_and_agrees_with_the_scores(variant, seed):
    model, lines = random_model(variant, seed)
    scorer = model.scorer()
    for line in lines:
        state, total, words = scorer.start(), 0, line.split()
        for length in range(len(words) + 1) if variant != "stupid-backoff" else ():
            assert sum(p for _, p in model.next(" ".join(words[:length]), None)) == pytest.approx(1, abs=1e-9)
        for word in words:
            score, state = scorer.score(state, word)
            total += score
        assert total + scorer.end(state) == pytest.approx(model.score(line).log10_probability, abs=1e-9)
    exact = model.next(lines[0], None, exact=True)
    assert dict(exact) == pytest.approx(dict(model.next(lines[0], None)))
    assert variant == "stupid-backoff" or sum(p for _, p in exact) == 1


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_formula_of_the_working_is_true(variant, seed):
    model, lines = random_model(variant, seed)
    working = model.explain("\n".join(lines[-3:]), exact=True)
    assert working.check().results == 4


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("variant", FOR_ARPA)
def test_kenlm_and_our_reader_score_the_export_the_same(variant, seed, tmp_path):
    model, lines = random_model(variant, seed)
    model.export(tmp_path / "m.arpa")
    peer, read = kenlm.Model(str(tmp_path / "m.arpa")), wk.load(tmp_path / "m.arpa")
    for line, score in zip(lines, model.score(lines), strict=True):
        if not score.zero_ngram:
            assert peer.score(line) == pytest.approx(score.log10_probability, abs=1e-4)
            assert read.score(line).log10_probability == pytest.approx(score.log10_probability, abs=1e-4)


@pytest.mark.parametrize("variant", list(VARIANTS)[6:])
def test_what_arpa_cannot_hold_is_refused(variant, tmp_path):
    with pytest.raises(wk.UsageError, match="ARPA cannot hold"):
        wk.NgramModel.train(prose(5), **VARIANTS[variant]).export(tmp_path / "m.arpa")


def test_katz_equals_its_definition():
    lines = [("<s>", *line.split(), "</s>") for line in prose(200)]
    c = Counter(line[i : i + n] for line in lines for n in (1, 2, 3) for i in range(len(line) - n + 1))
    del c["<s>",]
    model = wk.NgramModel.train(prose(200), algorithm="katz", order=3, tokenizer="whitespace")
    ratios = model.info()["good_turing_ratios"]
    n = Counter(count for gram, count in c.items() if len(gram) == 3)
    s = (len(ratios[2]) + 1) * n[len(ratios[2]) + 1] / n[1]
    assert len(ratios[2]) > 1 and ratios[2] == pytest.approx(
        [((r + 1) * n[r + 1] / n[r] / r - s) / (1 - s) for r in range(1, len(ratios[2]) + 1)]
    )

    @cache
    def after(history):
        seen, d = {g[-1]: count for g, count in c.items() if g[:-1] == history}, [*ratios[len(history)], *[1] * 10**4]
        lower = after(history[1:]) if history else {"<unk>": 1}
        kept = {word: count * d[count - 1] for word, count in seen.items()}
        total = sum(seen.values()) + (kept == seen)
        alpha = (1 - sum(kept.values()) / total) / sum(p for word, p in lower.items() if word not in seen)
        return {word: alpha * p for word, p in lower.items()} | {word: share / total for word, share in kept.items()}

    for history in [("the", "cat"), ("<s>", "The"), ("cat", "cat"), lines[0][3:5]]:
        assert dict(model.next(" ".join(history).removeprefix("<s>"), None)) == pytest.approx(after(history))


@pytest.mark.parametrize(
    ("algorithm", "peer"),
    [
        ("mle", nltk.lm.MLE(3)),
        ("witten-bell", nltk.lm.WittenBellInterpolated(3)),
        ("stupid-backoff", nltk.lm.StupidBackoff(0.4, 3)),
    ],
)
def test_nltk_agrees(algorithm, peer):
    lines = [("<s>", *line.split(), "</s>") for line in corpus(0, 12)]
    peer.fit(
        [[gram for gram in nltk.everygrams(line, max_len=3) if gram != ("<s>",)] for line in lines],
        [w for line in lines for w in line],
    )
    model = wk.NgramModel.train(corpus(0, 12), algorithm=algorithm, order=3, closed=True)
    for history in (("w1", "w2"), ("w3", "w1")):
        for word in ("w1", "w5", "w11", "</s>"):
            # NLTK's Witten–Bell leaves the unigrams unsmoothed, which shows a little through two higher orders.
            assert model.probability(word, " ".join(history)) == pytest.approx(
                peer.score(word, history), abs=1e-3 * (algorithm == "witten-bell") + 1e-12
            )


def test_pruning_keeps_each_own_share_and_passes_on_the_rest():
    lines = ["a b", "a b", "a b", "a c", "a d"]
    whole, pruned = (
        wk.NgramModel.train(lines, algorithm="absolute-discounting", discount=0.5, order=2, prune=p) for p in (0, 1)
    )
    assert pruned.sizes()["ngrams"][1] == 3
    for word, own in {"b": Fraction(5, 10), "c": 0}.items():
        assert pruned.probability(word, "a", exact=True) == own + whole.probability(word, exact=True) / 2


def test_em_finds_the_best_weights():
    train, dev = prose(200), prose(30, seed=1)
    model = wk.NgramModel.train(train, algorithm="interpolation", order=3, dev=dev)
    best, weights = model.evaluate(dev).perplexity, model.card.settings["weights"]
    for raised in range(4):
        moved = [0.97 * weight + 0.03 * (k == raised) for k, weight in enumerate(weights)]
        assert model.reestimate(weights=moved).evaluate(dev).perplexity > best
    assert wk.NgramModel.train(train, algorithm="interpolation", order=3).evaluate(dev).perplexity < 1.03 * best


@pytest.mark.parametrize("variant", VARIANTS)
def test_estimating_again_equals_training(variant):
    again = wk.NgramModel.train(prose(40), order=4).reestimate(order=3, **VARIANTS[variant])
    assert again.score(prose(3, seed=1)) == wk.NgramModel.train(prose(40), order=3, **VARIANTS[variant]).score(
        prose(3, seed=1)
    )


@pytest.mark.parametrize("limit", [{"vocab_size": 2}, {"min_count": 2}, {"vocabulary": ["a", "b"]}])
def test_rare_words_are_counted_as_unknown(limit):
    model = wk.NgramModel.train(["a b x", "a y b a"], algorithm="mle", order=2, **limit)
    assert dict(model.next("a", None, exact=True)) == dict.fromkeys(("b", "<unk>", "</s>"), Fraction(1, 3))
    result = model.evaluate(["a long"])
    assert (result.unknown, result.bits_per_byte_spelled) == (1, pytest.approx((math.log2(6) + 8 * 5) / 7))


def test_a_fixed_vocabulary_has_room_for_words_that_the_corpus_lacks():
    model = wk.NgramModel.train(["a"], algorithm="add-k", order=1, vocabulary=["a", "b", "c"], closed=True)
    assert model.probability("b", exact=True) == Fraction(1, 2 + 4)


def test_a_zero_is_reported_with_its_ngram():
    model = wk.NgramModel.train(["a b c"], algorithm="mle", order=3)
    assert [score.zero_ngram for score in model.score(["a b c", "a b c\na b a", "b", "new"])] == [
        None,
        "a b a",
        "<s> b",
        "<s> new",
    ]
    result = model.evaluate(["a b c", "a c"])
    assert (result.perplexity, result.zero_ngram) == (math.inf, "<s> a c")


@pytest.mark.parametrize("algorithm", ["kneser-ney", "katz", "interpolation", "add-k", "stupid-backoff"])
@pytest.mark.parametrize("order", [1, 4])
def test_a_line_that_spans_many_passes_scores_as_in_one(algorithm, order, monkeypatch):
    model, texts = wk.NgramModel.train(prose(30), algorithm=algorithm, order=order), ["a", *prose(3), *prose(3, seed=1)]
    in_one_pass = model.score(texts)
    monkeypatch.setattr("workings.lm.algorithms.base._TOKENS_PER_PASS", 7)
    assert model.score(texts) == in_one_pass
