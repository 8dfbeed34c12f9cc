from collections import Counter

import numpy as np
import pytest
from gensim.models import KeyedVectors
from samples import prose

import workings as wk
from workings.algorithms.rows import aligned_matrix
from workings.vectors.algorithms import sampling
from workings.vectors.algorithms.negative_sampling import NOISE_LISTS, NegativeSampling, Step, take_step
from workings.vectors.algorithms.step import Terms, Weights, sigmoid


@pytest.fixture(scope="module")
def vectors():
    return wk.Vectors.train(prose(1500), dim=24, epochs=5, subsample=0.01, min_count=1, threads=3)


@pytest.fixture(scope="module")
def peer(vectors, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "v.bin"
    vectors.export(path)
    return KeyedVectors.load_word2vec_format(path, binary=True)


def test_one_step():
    inputs, outputs = aligned_matrix(1, 2), aligned_matrix(3, 2)
    inputs[0, :2], outputs[:, :2] = (0.5, -1), [(1, 0.5), (-0.5, 1), (1, -1)]

    def loss_of_step(rate):
        terms, rows = Terms.empty(2), (0, 0, 0, 0)
        step = Step(rows, rows, np.array([16, 32]), 1)
        take_step(Weights.of(inputs, outputs), step, step, np.float32(rate), terms)
        return -np.log(terms.likelihoods).sum()

    assert loss_of_step(0.1) == pytest.approx(2.646490, abs=2e-6)
    np.testing.assert_allclose(inputs[0, :2], (0.479378, -0.915513), atol=1e-6)
    np.testing.assert_allclose(outputs[:, :2], [(1.025, 0.45), (-0.511135, 1.022270), (0.959121, -0.918243)], atol=1e-6)
    assert loss_of_step(0) == pytest.approx(2.463331, abs=5e-6)


def test_the_sigmoid():
    for score in np.float32([*np.linspace(-20, 20, 1001), np.inf, -np.inf]):
        assert sigmoid(score) == pytest.approx(1 / (1 + np.exp(-float(score))), abs=1.5e-6)


def test_noise():
    noise = sampling.noise_distribution(np.array([81, 16, 1]))
    np.testing.assert_allclose(noise, [3 / 4, 2 / 9, 1 / 36])
    table = sampling.alias_table(np.arange(3), noise)
    drawn = [sampling.draw(table, sampling.random_bits(7, n)) for n in range(40_000)]
    np.testing.assert_allclose(np.bincount(drawn) / len(drawn), noise, atol=0.006)


@pytest.mark.parametrize("negatives", [1, 5])
def test_steps_use_each_word_as_noise_by_its_share(negatives):
    """At so low a rate, each use of a noise word by a pair moves it by half of the rate."""
    inputs, outputs, rate = aligned_matrix(6, 1), aligned_matrix(6, 1), 1e-9
    inputs[5, 0] = 1
    objective = NegativeSampling(outputs, np.array([81, 16, 1, 0]), 1, negatives)
    objective.assign(np.zeros(6, np.int32))
    pairs = np.full((4 * 2000 * NOISE_LISTS + 3, 2), 5, np.int32)
    objective.train(pairs, inputs, 0, rate, seed=3)
    shares = -outputs[2:5, 0] / (rate / 2) / (negatives * len(pairs))
    np.testing.assert_allclose(shares, [3 / 4, 2 / 9, 1 / 36], atol=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_an_alias_table_holds_its_distribution_exactly(seed):
    weights = np.random.default_rng(seed).integers(1, 3 + seed**2, size=1 + 3 * seed).astype(float)
    chance, word, other = sampling.alias_table(np.arange(len(weights)), weights).T
    shares = np.bincount(word, chance / 2**31) + np.bincount(other, 1 - chance / 2**31, len(weights))
    np.testing.assert_allclose(shares / len(weights), weights / weights.sum(), atol=1e-8)


def test_subsampling():
    keep = sampling.keep_probabilities(np.array([100, 1, 9899]), 1e-4)
    np.testing.assert_allclose(1 - keep[:2], [0.9, 0], atol=1e-12)
    stream = np.zeros(100_000, np.int32)
    kept = sampling.subsample(stream, 0, len(stream), sampling.as_chances(keep), 3, np.empty(len(stream) + 1, np.int32))
    assert kept / len(stream) == pytest.approx(0.1, abs=0.004)


def test_windows_stop_at_the_end_of_a_line():
    kept, pairs = np.arange(2, 50_002, dtype=np.int32), np.empty((500_001, 2), np.int32)
    kept[25_000] = 0
    windows = np.empty((len(kept) + 1, 3), np.int32)
    pairs = pairs[
        : sampling.window_pairs(kept, windows[: sampling.draw_windows(kept, 0, len(kept), 5, 1, windows)], pairs)
    ]
    distances = Counter(np.abs(pairs[:, 0] - pairs[:, 1]).tolist())
    assert sorted(distances) == [1, 2, 3, 4, 5]
    np.testing.assert_allclose([distances[d] / 100_000 for d in range(1, 6)], [1, 0.8, 0.6, 0.4, 0.2], atol=0.01)
    assert pairs.all() and ((pairs[:, 0] < 25_002) == (pairs[:, 1] < 25_002)).all()


def test_gensim_loads_both_formats_exactly(vectors, peer, tmp_path):
    vectors.export(tmp_path / "v.txt.gz")
    for loaded in (peer, KeyedVectors.load_word2vec_format(tmp_path / "v.txt.gz")):
        assert loaded.index_to_key == vectors.words
        np.testing.assert_array_equal(loaded.vectors, vectors.matrix)


def test_neighbors_and_analogies_equal_gensims(vectors, peer):
    for ours, theirs in [
        (vectors.neighbors("Cat"), peer.most_similar("cat")),
        (vectors.analogy("cat", "dog", "rain"), peer.most_similar(["dog", "rain"], ["cat"])),
    ]:
        assert [(found.word, found.score) for found in ours] == [(w, pytest.approx(c, abs=1e-5)) for w, c in theirs]


def test_evaluation_equals_gensims(vectors, peer, tmp_path):
    rng, words = np.random.default_rng(0), [*vectors.words[:40], "CAT", "unseen"]
    questions = [rng.choice(words[:40], 3, replace=False) for _ in range(300)]
    answers = [peer.most_similar([b, c], [a], topn=2)[rng.integers(2)][0] for a, b, c in questions]
    lines = [" ".join([*question, answer]) for question, answer in zip(questions, answers, strict=True)]
    (tmp_path / "q.txt").write_text("\n".join([": all", *lines, "a b unseen d"]), "utf-8")
    (tmp_path / "s.tsv").write_text(
        "".join(f"{rng.choice(words)}\t{rng.choice(words)}x\t1\n{w}\tdog\t{rng.integers(9)}\n" for w in words), "utf-8"
    )
    assert vectors.evaluate(tmp_path / "q.txt").score == peer.evaluate_word_analogies(tmp_path / "q.txt")[0]
    _, spearman, missing = peer.evaluate_word_pairs(tmp_path / "s.tsv")
    result = vectors.evaluate(tmp_path / "s.tsv")
    assert (result.score, result.coverage) == pytest.approx((spearman.statistic, 1 - missing / 100), abs=1e-3)


def test_the_working_adds_up(vectors):
    _, _, terms, *_ = vectors.explain("cat dog").steps
    assert sum(row[-1] for row in terms.values()) == pytest.approx(vectors["cat"] @ vectors["dog"], abs=1e-5)


def test_an_unknown_word_gets_the_nearest_spellings(vectors):
    with pytest.raises(wk.UsageError, match="cheese"):
        vectors.neighbors("chese")
