"""Mixtures, against a twin in plain dictionaries that asks the parts for one probability at a time, and KenLM."""

import json
import math
import pickle
from functools import cache
from itertools import product

import kenlm
import numpy as np
import pytest
from back_off_tables import Table, random_lines
from inconsistent import assert_refused_or_usable
from proofs import assert_proves_itself
from samples import prose

import workings as wk
from workings.cli import run
from workings.core.errors import FalseWorkingError
from workings.explain import steps

mix, train = wk.NgramModel.mix, wk.NgramModel.train
ESTIMATORS = [
    {"algorithm": "kneser-ney"},
    {"algorithm": "katz"},
    {"algorithm": "witten-bell", "min_count": 12},
    {"algorithm": "add-k", "k": 0.5},
    {"algorithm": "interpolation"},
    {"algorithm": "absolute-discounting", "redistribute": "evenly"},
    {"algorithm": "mle"},
    {"algorithm": "absolute-discounting", "redistribute": "back-off", "closed": True},
    {"algorithm": "kneser-ney", "prune": 1},
    {"algorithm": "absolute-discounting", "redistribute": "evenly-to-unseen"},
]


def lines_of(seed, own="x"):
    """One of the words is spelled as only this text spells it."""
    return [line.replace("w1", own) for line in random_lines(seed, lines=25, words=4)]


def part_of(seed, own="x", order=3, **options):
    return train(lines_of(seed, own), order=order, tokenizer="whitespace", **options)


def exact_mixture(parts, weights):
    """The function P(history, word) of the weighted sum, and the words that it is over."""
    words = {word for part in parts for word in part.lexicon.names()}

    def by_part(part, history, word):
        lacking = sum(other not in part for other in words)
        probability = part.probability(word, history)
        if word == "<unk>" and lacking:
            return probability / 2
        return probability / 2 / lacking if word in words and word not in part else probability

    @cache
    def probability(history, word):
        return sum(weight * by_part(part, history, word) for part, weight in zip(parts, weights, strict=True))

    return probability, [*words, "</s>", "<unk>"]


def ngrams_of(part):
    trie = part.estimator.trie
    for order in range(2, part.order + 1):
        for first, *others in trie.spell(order, np.arange(trie.size(order))).T.tolist():
            yield ("<s>" if first == 0 else part.lexicon.name(first), *map(part.lexicon.name, others))


def assert_is_the_static_mixture(mixture, parts, weights):
    exact, words = exact_mixture(parts, weights)
    listed = {ngram[start:] for part in parts for ngram in ngrams_of(part) for start in range(len(ngram))}

    @cache
    def twin(history, word):
        if not history or (*history, word) in listed:
            return exact(history, word)
        others = [other for other in words if (*history, other) not in listed]
        if len(others) == len(words):
            return twin(history[1:], word)
        room = sum(twin(history[1:], other) for other in others)
        return twin(history[1:], word) * sum(exact(history, other) for other in others) / (room or 1)

    inner = [word for word in words if word != "</s>"]
    histories = [(), *(h for n in range(mixture.order - 1) for h in product(["<s>", *inner], *[inner] * n))]
    for history in histories:
        found = [mixture.probability(word, history) for word in words]
        assert found == pytest.approx([twin(history, word) for word in words], rel=1e-4, abs=2e-6), history
        assert sum(found) == pytest.approx(1, abs=1e-5)


def assert_kenlm_agrees(mixture, texts, folder):
    mixture.export(folder / "mixture.arpa")
    peer, again = kenlm.Model(str(folder / "mixture.arpa")), wk.load(folder / "mixture.arpa")
    for text in texts:
        ours = mixture.score(text).log10_probability
        assert peer.score(" ".join(mixture.split(text))) == pytest.approx(ours, rel=1e-5)
        assert again.score(text).log10_probability == pytest.approx(ours, rel=1e-6)


def share_tables(working):
    return [step for step in steps.flattened(working.steps) if "share" in getattr(step, "columns", ())]


@pytest.fixture(scope="module")
def parts():
    return [part_of(1, "x"), part_of(2, "y", order=2, algorithm="witten-bell")]


@pytest.fixture(scope="module")
def mixture(parts):
    return mix(parts, weights=[0.7, 0.3])


@pytest.mark.parametrize("seed", range(12))
def test_every_probability_is_the_twins_and_kenlm_and_the_working_agree(seed, tmp_path):
    rng = np.random.default_rng(seed)
    chosen = [ESTIMATORS[seed % len(ESTIMATORS)], *rng.choice(ESTIMATORS, rng.integers(0, 2)), ESTIMATORS[seed % 2]]
    orders = [3 + (seed > 10), *rng.integers(1, 4, 2).tolist()]
    parts = [part_of(3 * seed + n, "xyz"[n], orders[n], **options) for n, options in enumerate(chosen)]
    weights = rng.dirichlet(np.ones(len(parts))).tolist()
    mixture = mix(parts, weights=weights)
    assert_is_the_static_mixture(mixture, parts, weights)
    texts = [*lines_of(3 * seed)[:5], *lines_of(99, "y")[:5], "x y new z w0"]
    assert_kenlm_agrees(mixture, texts, tmp_path)
    for text in texts:
        working = mixture.explain(text)
        working.check()
        assert "scale" not in working.render()


@pytest.mark.parametrize("seed", range(2))
def test_arpa_files_and_mixtures_are_parts_too(seed, mixture, tmp_path):
    part_of(seed, "z", order=3).export(tmp_path / "z.arpa")
    mixed = mix([tmp_path / "z.arpa", mixture], weights=["1/3", "2/3"])
    assert_is_the_static_mixture(mixed, [wk.load(tmp_path / "z.arpa"), mixture], [1 / 3, 2 / 3])
    assert pickle.loads(pickle.dumps(mixed)).explain("z x y").check()


@pytest.mark.parametrize("seed", range(4))
def test_a_part_with_gaps_and_wrong_sums_gives_a_sound_mixture_and_a_true_working(seed, parts, tmp_path):
    broken = Table.of(part_of(seed, "z", order=4), tmp_path).with_gaps(seed).model(tmp_path)
    mixture = mix([broken, parts[1]], weights=[0.9, 0.1])
    table = Table.of(mixture, tmp_path)
    assert table.has_every_prefix_and_suffix()
    assert table.largest_error_of_a_sum() < 1e-5
    assert_kenlm_agrees(mixture, lines_of(seed, "z"), tmp_path)
    for text in lines_of(seed, "z")[:8]:
        mixture.explain(text).check()


def test_unigrams_that_do_not_sum_to_one_are_scaled_and_that_is_said(caplog):
    short = wk.NgramModel.from_probabilities({"heads": 0.4, "tails": 0.2})
    mixture = mix([short, wk.NgramModel.from_probabilities({"heads": 0.5, "tails": 0.5})], weights=[0.5, 0.5])
    assert "add up to 0.6" in caplog.text
    assert mixture.probability("heads") == pytest.approx(0.45 / 0.8)
    assert "scale to a sum of 1(heads) = 1.25" in mixture.explain("heads").render()


def test_a_model_mixed_with_itself_or_with_a_weightless_one_is_itself(parts):
    texts = [*lines_of(7, "y"), "new x"]
    for mixture in (mix([parts[0], parts[0]], weights=[0.2, 0.8]), mix(parts, weights=[1, 0])):
        assert mixture.token_probabilities(texts) == pytest.approx(parts[0].token_probabilities(texts), rel=1e-4)


def test_em_finds_the_weights_that_drew_the_text():
    coins = [wk.NgramModel.from_probabilities({"heads": p, "tails": 1 - p}) for p in (0.75, 0.25)]
    mixture = mix(coins, dev=["heads " * 13 + "tails " * 7])  # 0.8 × 0.75 + 0.2 × 0.25 = 13/20
    assert mixture.card.settings["weights"] == [0.8, 0.2]


def test_no_other_weights_do_better_and_the_card_has_the_true_perplexities(parts):
    dev = [*lines_of(1, "x")[:9], *lines_of(2, "y")[:9], *lines_of(3, "new")[:6]]
    mixture = mix(parts, dev=dev)
    scores, (weight, other) = mixture.card.scores, mixture.card.settings["weights"]

    def perplexity(weight):
        exact, words = exact_mixture(parts, [weight, 1 - weight])
        lines = [("<s>", *(word if word in words else "<unk>" for word in line.split()), "</s>") for line in dev]
        return math.exp(-np.mean([math.log(exact(line[:n], line[n])) for line in lines for n in range(1, len(line))]))

    assert weight + other == pytest.approx(1)
    assert perplexity(weight) < min(perplexity(weight - 0.002), perplexity(weight + 0.002))
    assert scores["dev_perplexity_of_exact_sum"] == pytest.approx(perplexity(weight))
    assert scores["dev_perplexity_of_parts"] == pytest.approx([perplexity(1), perplexity(0)])
    assert scores["dev_perplexity"] == pytest.approx(mixture.evaluate(dev).perplexity)
    assert scores["dev_unknown_to_parts"] == [part.evaluate(dev).unknown for part in parts]


def test_tokens_that_no_part_allows_are_left_out_of_the_fit(caplog, tmp_path):
    parts = [train([text], algorithm="mle", order=1) for text in ("a a a b", "a c c c")]
    mixture = mix(parts, dev=["b b c new"])
    assert "probability zero to 1 of" in caplog.text
    assert mixture.card.settings["weights"] == pytest.approx([2 / 3, 1 / 3], abs=1e-4)
    mixture.save(tmp_path / "mixture.wk")
    assert wk.load(tmp_path / "mixture.wk").card.scores["dev_perplexity_of_parts"] == [None, None]
    assert mixture.explain("b new").check()
    with pytest.raises(wk.UsageError, match="no word of the dev text"):
        mix(parts, dev=["other words"])


def test_the_working_shows_each_parts_share(parts, mixture):
    working = mixture.explain("x y w0 new")
    assert_proves_itself(working)
    first, second = share_tables(working)[0].values()
    own = 0.7 * parts[0].probability("x", "<s>")
    lent = 0.3 * parts[1].probability("<unk>", "<s>") / 2
    assert (first[0], second[0]) == ("part 1", "part 2, as <unk>")
    assert (first[-1], second[-1]) == pytest.approx((own / (own + lent), lent / (own + lent)))
    assert len(share_tables(working)) == 5


def test_the_working_fails_if_a_part_does_not_give_what_is_listed():
    mixture = mix([part_of(1), part_of(2)], weights=[0.7, 0.3])
    mixture.estimator.weights = [0.6, 0.4]
    with pytest.raises(FalseWorkingError, match="listed"):
        mixture.explain("x w0").check()


def test_it_does_all_that_an_ngram_model_does(mixture, tmp_path):
    mixture.save(tmp_path / "mixture.wk")
    text = "x w0 y"
    for model in (wk.load(tmp_path / "mixture.wk"), pickle.loads(pickle.dumps(mixture))):
        assert model.score(text) == mixture.score(text)
        assert model.explain(text).render() == mixture.explain(text).render()
        assert model.info() == mixture.info()
        assert model.generate("x", seed=1) == mixture.generate("x", seed=1)
    best = mixture.next("x", top=1)[0]
    assert best.probability == pytest.approx(mixture.probability(best.token, "<s> x"))
    scorer = mixture.scorer()
    first = scorer.score(scorer.start(), "y")
    assert first.log10_probability + scorer.end(first.state) == pytest.approx(mixture.score("y").log10_probability)
    assert ("x" in mixture, "y" in mixture, "z" in mixture) == (True, True, False)
    mixture.filter([text], tmp_path / "kept.jsonl")
    kept = json.loads((tmp_path / "kept.jsonl").read_text())
    assert kept["perplexity"] == pytest.approx(mixture.score(text).perplexity, rel=1e-3)


def test_many_blocks_give_the_same_bytes_on_any_threads_and_hold_the_parts_sums(tmp_path):
    rng = np.random.default_rng(0)
    texts = [[" ".join(f"w{id}" for id in line) for line in rng.zipf(1.2, (4000, 20)) % n] for n in (500, 700)]
    parts = [train(text, order=4, algorithm=name) for text, name in zip(texts, ("kneser-ney", "katz"), strict=True)]
    one, two = (mix(parts, dev=texts[1][:5] + texts[0][:9], threads=threads) for threads in (1, 2))
    assert one.fingerprint() == two.fingerprint()
    assert one.sizes()["ngrams"][-1] > 1 << 17
    assert all(word in parts[1] for word in parts[0].lexicon.names())
    exact = np.dot(one.card.settings["weights"], [part.token_probabilities(texts[0]) for part in parts])
    assert one.token_probabilities(texts[0]) == pytest.approx(exact, rel=1e-5)


def test_a_subword_model_mixes_with_an_export_over_the_same_tokeniser(tmp_path):
    texts = prose(40, rare_words=30)
    tokenizer = wk.Tokenizer.train(texts, vocab_size=300)
    tokenizer.export(tmp_path / "tokenizer.json")
    first = train(texts[:20], tokenizer=tokenizer)
    second = train(texts[20:], tokenizer=tmp_path / "tokenizer.json")
    second.export(tmp_path / "second.arpa")
    direct, exported = (mix([first, other], weights=[0.5, 0.5]) for other in (second, tmp_path / "second.arpa"))
    assert exported.sizes() == direct.sizes()
    assert exported.token_probabilities(texts) == pytest.approx(direct.token_probabilities(texts), rel=1e-4)
    assert_kenlm_agrees(exported, [text for text in texts if "\n" not in text][:5], tmp_path)
    with pytest.raises(wk.UsageError, match="split text differently"):
        mix([first, train(texts, tokenizer=wk.Tokenizer.train(texts, vocab_size=290))], weights=[0.5, 0.5])


def test_another_tools_file_mixes_once_its_splitting_is_named(tmp_path):
    ours = train(["We don't drink tea."], lowercase=True)
    train(["we do n't drink rum ."], tokenizer="whitespace").export(tmp_path / "other.arpa")
    both = [ours, tmp_path / "other.arpa"]
    with pytest.raises(wk.UsageError, match=r"other.arpa may just not say.*--tokenizer"):
        mix(both, weights=[0.5, 0.5])
    with pytest.raises(wk.UsageError, match="trained with --tokenizer words --lowercase, and cannot take"):
        mix(both, weights=[0.5, 0.5], tokenizer="words")
    ours.export(tmp_path / "ours.arpa")
    with pytest.raises(wk.UsageError, match=r"ours\.arpa was trained with"):
        mix([tmp_path / "ours.arpa", both[1]], weights=[0.5, 0.5], tokenizer="words")
    mixture = mix(both, weights=[0.5, 0.5], tokenizer=wk.Words(lowercase=True))
    assert mixture.score("We DON'T drink rum.").unknown == 0
    assert_kenlm_agrees(mixture, ["We don't drink rum."], tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--dev FILE.*--weights 1/2,1/2"),
        ({"weights": [0.5, 0.5], "dev": ["x"]}, "one of the two"),
        ({"weights": [1]}, "2 models cannot have 1 weight"),
        ({"weights": [0.2, 0.3, 0.5]}, "2 models cannot have 3 weights"),
        ({"weights": [-0.5, 1.5]}, "a weight cannot be -0.5"),
        ({"weights": [0.5, 0.6]}, "add up to 1.1"),
        ({"weights": [math.nan, 1]}, "a weight cannot be nan"),
        ({"weights": 0.5}, "list of numbers"),
        ({"dev": []}, "holds no text"),
    ],
)
def test_bad_weights_are_refused(parts, options, message):
    with pytest.raises(wk.WorkingsError, match=f"(?s){message}"):
        mix(parts, **options)


def test_what_cannot_be_mixed_is_refused(parts):
    table = {"": 1000, "white": 40, "snow": 10, "white snow": 8}
    refused = {
        "no probabilities": part_of(1, algorithm="stupid-backoff"),
        "from a table": wk.NgramModel.from_counts(table),
        "<s> and </s>": wk.NgramModel.from_probabilities({"x": 1}),
        "the second by --tokenizer words": train(["x"]),
        "of kind vectors": wk.Vectors.from_vectors({"x": [1, 0]}),
        "3 is no model": 3,
    }
    for message, other in refused.items():
        with pytest.raises(wk.UsageError, match=message):
            mix([parts[0], other], weights=[0.5, 0.5])
    for alone in (parts[0], parts[:1], "a.wk"):
        with pytest.raises(wk.UsageError, match="two models or more"):
            mix(alone, weights=[1])


def test_the_command(parts, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    parts[0].save("a.wk")
    parts[1].save("b.arpa")
    (tmp_path / "dev.txt").write_text("\n".join(lines_of(1) + lines_of(2, "y")))
    expected = mix(["a.wk", "b.arpa"], dev="dev.txt")
    assert run(["lm", "mix", "a.wk", "b.arpa", "--dev", "dev.txt", "-o", "c.wk"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["b.arpa", str(expected.card.settings["weights"][1])] in [row[:2] for row in rows]
    assert wk.load("c.wk").fingerprint() == expected.fingerprint()
    assert run(["lm", "mix", "a.wk", "b.arpa", "--weights", "0.33,0.66", "-o", "c.arpa", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["weights"] == [1 / 3, 2 / 3]
    assert kenlm.Model("c.arpa").order == 3
    for output in ("a.wk", "b.arpa", "dev.txt"):
        assert run(["lm", "mix", "a.wk", "b.arpa", "--dev", "dev.txt", "-o", output, "--force"]) == 2
        assert "is an input" in capsys.readouterr().err


def test_a_mixture_whose_parts_disagree(tmp_path):
    def use(model):
        model.score("x y new"), model.explain("x y new")

    part_of(2, "y", order=2).export(tmp_path / "y.arpa")
    mixture = mix([tmp_path / "y.arpa", part_of(1, order=1)], weights=[0.5, 0.5])
    assert_refused_or_usable(mixture, use, tmp_path, only="estimator.", skip=["estimator.part2.estimator."])


@pytest.mark.parametrize("orders", [(1, 1), (5, 4), (1, 5)])
def test_orders_without_ngrams_and_words_that_spell_a_marker(orders, tmp_path):
    first = train(["<s>", "a"], order=orders[0], tokenizer="whitespace")
    train(["<unk>", "b"], order=orders[1], tokenizer="whitespace").export(tmp_path / "second.arpa")
    mixture = mix([first, tmp_path / "second.arpa"], dev=["a", "<unk>", "b b"])
    assert mixture.score("<s> <unk> a b").unknown == 0
    assert Table.of(mixture, tmp_path).largest_error_of_a_sum() < 1e-5
    assert_kenlm_agrees(mixture, ["<s> <unk> a", "b", "new"], tmp_path)
    assert mixture.explain("<s> b").check()


def test_weights_are_not_fitted_on_a_parts_training_text():
    texts = ["we drink tea"], ["we drink coffee"]
    with pytest.raises(wk.UsageError, match="was trained on the text"):
        mix([wk.NgramModel.train(text) for text in texts], dev=texts[1])
