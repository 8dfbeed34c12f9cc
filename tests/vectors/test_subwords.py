"""Training with character n-grams, and asking about unseen words."""

import doctest
import json
import pickle

import numpy as np
import pytest
from gensim.models.fasttext import compute_ngrams_bytes, ft_hash_bytes
from inconsistent import assert_refused_or_usable
from proofs import assert_proves_itself
from samples import prose

import workings as wk
from workings.algorithms.fasttext_hashing import Hashing
from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Ragged
from workings.core.jobs import Workers
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms import ngram_sharing
from workings.vectors.space import unit

ENDINGS = ["", "ler", "de", "den", "in", "imiz", "lerde", "siz"]
FOREIGN = "日本語です"


def stems(topic):
    random = np.random.default_rng(topic)
    return ["".join(random.choice(list("abcçdefgğhıklmnoöprsştuüvyz"), 6)) for _ in range(10)]


def inflected(lines=1500, topics=range(6), seed=0):
    """Each line has the stems of one topic, with any ending."""
    random = np.random.default_rng(seed)
    words = [[stem + ending for stem in stems(topic) for ending in ENDINGS] for topic in topics]
    return [" ".join(random.choice(words[line % len(words)], 12)) for line in range(lines)]


def train(text=None, **options):
    return wk.Vectors.train(text or inflected(), **{"char_ngrams": (3, 6), "dim": 20, "epochs": 5} | options)


@pytest.fixture(scope="module")
def model():
    return train()


UNSEEN = [stems(topic)[0] + "lerimizden" for topic in range(6)]


@pytest.mark.parametrize("objective", ["negative-sampling", "hierarchical-softmax"])
@pytest.mark.parametrize("algorithm", ["skip-gram", "cbow"])
def test_an_unseen_form_lies_among_the_words_of_its_topic(algorithm, objective):
    model = train(algorithm=algorithm, objective=objective, threads=2)
    for topic, word in enumerate(UNSEEN):
        assert word not in model.words and word in model
        assert {near.word[:6] for near in model.neighbors(word, 30)} <= set(stems(topic))


@pytest.mark.parametrize("algorithm", ["skip-gram", "cbow"])
@pytest.mark.parametrize("threads", [1, 2])
def test_the_same_seed_gives_the_same_bytes(algorithm, threads):
    first, again, other = (train(algorithm=algorithm, threads=threads, seed=seed, epochs=1) for seed in (0, 0, 1))
    assert first.card.settings["threads"] == threads
    assert first.fingerprint() == again.fingerprint()
    assert not np.array_equal(first.matrix, other.matrix)


@pytest.mark.parametrize("blocks", [1, 3])
def test_a_round_is_the_plain_one_of_the_docstring(blocks):
    names = {"np": np}
    exec(doctest.DocTestParser().get_examples(ngram_sharing.__doc__)[0].source, names)
    words = Ragged.of_bytes([(stem + ending).encode() for stem in stems(0) for ending in ENDINGS] + [b"aaaaaaa"])
    random = np.random.default_rng(0)
    inputs = aligned_matrix(FIRST_ENTRY + words.size, 20)
    sharing = ngram_sharing.NgramSharing(words, Hashing(1, 500, 3, 6), inputs, 20, None)
    own, subwords = (np.zeros((words.size, 20)), sharing.result()[1])
    ngrams = np.zeros(subwords.vectors.shape)
    rows = [subwords.rows(np.array([bucket for _, bucket in subwords.ngrams(word)])) for word in words.to_bytes()]
    for _ in range(2):
        texts = random.integers(len(inputs), size=(blocks, 60))
        uses = np.bincount(texts.ravel(), minlength=len(inputs))[FIRST_ENTRY:]
        changes = random.normal(size=own.shape) * (uses > 0)[:, None]
        means = np.array([(own[word] + ngrams[row].sum(axis=0)) / (1 + len(row)) for word, row in enumerate(rows)])
        with Workers(2) as workers, sharing.round(list(texts), 40, workers):
            assert np.allclose(inputs[FIRST_ENTRY:, :20][uses > 0], means[uses > 0], atol=1e-5)
            inputs[FIRST_ENTRY:, :20] += changes
        progress = np.minimum(uses * 40 * ngram_sharing.PROGRESS_PER_TARGET * sharing._caution, 1)
        names["plain_round"](rows, own, ngrams, changes, progress)
    assert np.allclose(sharing.result()[0], own, atol=1e-4)
    assert np.allclose(sharing.result()[1].vectors, ngrams, atol=1e-4)


def test_one_words_step_moves_its_vector_by_that_step():
    """As the working of a step says."""
    words = Ragged.of_bytes([f"{number}ing".encode() for number in range(300)])
    inputs = aligned_matrix(FIRST_ENTRY + words.size, 4)
    sharing = ngram_sharing.NgramSharing(words, Hashing(1, 2_000_000, 3, 6), inputs, 4, None)
    with Workers(1) as workers, sharing.round([FIRST_ENTRY + np.array([123, 223])], 0.02, workers):
        inputs[FIRST_ENTRY + 123, :4] += [1, 2, 3, 4]
    own, subwords = sharing.result()
    assert np.allclose(subwords.compose(words, own)[123], [1, 2, 3, 4])


@pytest.mark.parametrize("algorithm", ["skip-gram", "cbow"])
def test_ngrams_that_every_word_shares_do_not_make_training_diverge(algorithm):
    random = np.random.default_rng(0)
    text = [" ".join(f"productcode{line % 10}{n:03}" for n in random.integers(300, size=20)) for line in range(3000)]
    model = train(text, algorithm=algorithm, epochs=10)
    losses = model.card.scores["loss"]
    assert losses[-1] < min(losses[0], 2.5)
    assert {near.word[:12] for near in model.neighbors("productcode7123")} == {"productcode7"}
    urls = "https_www_example_com_items_of_the_shop_"
    text = [" ".join(f"{urls}{line % 3}x{n}" for n in random.integers(3000, size=50)) for line in range(400)]
    assert max(train(text, algorithm=algorithm, dim=32, epochs=50).card.scores["loss"]) < 4.5


def test_a_vector_is_the_mean_of_the_buckets_that_gensim_finds(model):
    subwords = model.space.subwords
    table = dict(zip(subwords.kept.tolist(), subwords.vectors, strict=True))
    for word in (UNSEEN[0], "çğ", FOREIGN, "de" * 5000):
        buckets = [ft_hash_bytes(ngram) % subwords.hashing.buckets for ngram in compute_ngrams_bytes(word, 3, 6)]
        assert np.allclose(model[word], np.mean([table.get(b, np.zeros(20)) for b in buckets], axis=0), atol=1e-4)
    assert np.array_equal(model[model.words], model.matrix)
    assert np.array_equal(model["Lerimizden"], model["lerimizden"])


def test_queries_take_unseen_words_and_answer_with_seen_ones(model):
    a, b, c = UNSEEN[:3]
    assert model.similarity(a, b) == pytest.approx(unit(model[a]) @ unit(model[b]), abs=1e-6)
    target = unit(model[b]) - unit(model[a]) + unit(model[c])
    assert model.analogy(a, b, c)[0].word == model.words[(unit(model.matrix) @ target).argmax()]
    assert model.odd_one_out([a, *stems(1)[:3]])[0][::2] == (a, None)
    assert a in model.plot([a, b], method="pca").svg()
    matrix, has_vector = model.space.look_up([a, FOREIGN, model.words[3], ""])
    assert has_vector.tolist() == [True, False, True, False]
    assert np.array_equal(matrix, [model[a], np.zeros(20), model.matrix[3], np.zeros(20)])


def test_a_word_with_no_trained_ngram_is_said_to_have_none():
    model = train(buckets=50, epochs=1)  # so that its buckets are full of other n-grams
    assert model[FOREIGN].any() and FOREIGN not in model
    with pytest.raises(wk.UsageError, match="neither it nor any of its n-grams"):
        model.neighbors(FOREIGN)
    assert "saw neither" in model.explain(FOREIGN).answer
    assert "saw neither" in model.explain(FOREIGN, UNSEEN[0]).render()


def test_workings_prove_themselves(model):
    known = model.words[:2]
    for words, show in [
        (UNSEEN[:1], None),
        (["lerde" * 20], None),
        ([FOREIGN], None),
        (known[:1], "lookup"),
        (UNSEEN[:1], "cosine"),
        (UNSEEN[:2], None),
        (UNSEEN[:3], None),
        (UNSEEN[:4], None),
        (UNSEEN[:1], "contexts"),
        (known, "step"),
    ]:
        assert_proves_itself(model.explain(*words, show=show), changes=3)
    working = model.explain(UNSEEN[0])
    assert working.result == model[UNSEEN[0]].tolist()
    assert ["den>", str(ft_hash_bytes(b"den>") % model.sizes()["buckets"])] in [r[:2] for r in working.steps[1].rows]


def test_evaluation_covers_unseen_words(model, tmp_path):
    pairs = [f"{word} {stems(topic)[1]} {int(topic == n)}" for n, word in enumerate(UNSEEN) for topic in (n, n - 1 & 3)]
    (tmp_path / "pairs.txt").write_text("\n".join([*pairs, f"{FOREIGN} {UNSEEN[0]} 1"]), "utf-8")
    judgement = model.evaluate(tmp_path / "pairs.txt")
    assert judgement.coverage == 12 / 13 and judgement.score > 0.8


def test_a_saved_model_has_only_the_buckets_in_use(tmp_path):
    model = train(buckets=2_000_000, epochs=1)
    model.save(tmp_path / "model.wk")
    assert (tmp_path / "model.wk").stat().st_size < 1_000_000
    for copy in (wk.load(tmp_path / "model.wk"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy[UNSEEN + model.words], model[UNSEEN + model.words])


def test_a_file_whose_parts_disagree(tmp_path):
    def use(vectors):
        vectors.explain("cheeses"), vectors.neighbors(vectors.words[-1]), vectors.space.look_up(["cats"])

    skip = ["lexicon.", "card."]
    assert_refused_or_usable(train(prose(20), dim=4, epochs=1, buckets=200), use, tmp_path, skip=skip)


@pytest.mark.parametrize("suffix", [".wk", ".bin"])
def test_training_goes_on_from_the_ngrams_of_a_start(suffix, tmp_path):
    small = train(inflected(topics=[0, 1]))
    small.save(tmp_path / f"start{suffix}")
    more = [*inflected(topics=range(2, 12)), f"{UNSEEN[1]} " * 5]
    unmoved = wk.Vectors.train(more, start=tmp_path / f"start{suffix}", rate=1e-9, epochs=1)
    assert unmoved.sizes()["buckets"] > small.sizes()["buckets"]
    assert np.allclose(unmoved[small.words], small.matrix, atol=1e-5)
    assert unit(unmoved[UNSEEN[0]]) @ unit(small[UNSEEN[0]]) > 0.95
    assert UNSEEN[1] in unmoved.words
    assert np.allclose(unmoved[UNSEEN[1]], small[UNSEEN[1]], atol=1 / 20)  # but for its random start
    further = wk.Vectors.train(more, start=tmp_path / f"start{suffix}")
    for topic in (0, 3):
        assert {near.word[:6] for near in further.neighbors(UNSEEN[topic])} <= set(stems(topic))


def test_retrofitting_and_debiasing_keep_unseen_words_in_step(model):
    plain = wk.Vectors.from_vectors(dict(zip(model.words, model.matrix, strict=True)))
    pair = [model.words[:2]]
    assert np.allclose(model.retrofit(pair).matrix, plain.retrofit(pair).matrix, atol=1e-5)
    assert np.array_equal(model.retrofit(pair)[UNSEEN], model[UNSEEN])
    debiased = model.debias(pair)
    assert np.allclose(debiased.matrix, plain.debias(pair).matrix, atol=1e-5)
    direction = unit(np.subtract(*unit(model.matrix[:2])))
    assert np.allclose(debiased[UNSEEN], model[UNSEEN] - np.outer(model[UNSEEN] @ direction, direction), atol=1e-5)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(20, 20)))[0]
    target = wk.Vectors.from_vectors(dict(zip(model.words, model.matrix @ rotation, strict=True)))
    aligned = model.retrofit_bilingual(target, [[word, word] for word in model.words])
    assert np.allclose(aligned[UNSEEN], model[UNSEEN] @ rotation, atol=1e-3)


def test_settings_that_cannot_hold_are_refused(model):
    for options, message in [
        ({"char_ngrams": (6, 3)}, "shortest and the longest"),
        ({"char_ngrams": (3, 6), "algorithm": "glove"}, "no setting char-ngrams"),
        ({"buckets": 100}, "--char-ngrams"),
        ({"char_ngrams": (3, 6), "tokenizer": wk.Tokenizer.train(prose(50))}, "for words"),
        ({"start": model, "char_ngrams": (2, 4)}, "3 to 6 characters"),
        ({"start": model, "buckets": 7}, "multiple"),
        ({"start": model, "algorithm": "glove"}, "would lose"),
    ]:
        with pytest.raises(wk.UsageError, match=message):
            wk.Vectors.train(prose(20), **options)


def test_from_the_command_line(run, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(inflected()), "utf-8")
    for _ in range(2):  # the second time, it replaces its own file
        run("vectors", "train", "text.txt", "--char-ngrams", "3,6", "--dim", "20", "--epochs", "5", "-o", "model.bin")
    answer = json.loads(run("vectors", "neighbors", "model.bin", UNSEEN[2], "--json").out)
    assert answer["neighbors"][0]["word"][:6] in stems(2)
