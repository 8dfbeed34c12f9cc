from collections import Counter

import numpy as np
import pytest
from samples import TOPICS, prose

import workings as wk
from workings.algorithms.rows import aligned_matrix
from workings.core.jobs import Workers
from workings.vectors.algorithms import glove
from workings.vectors.algorithms.cbow import Cbow
from workings.vectors.algorithms.hierarchical_softmax import HierarchicalSoftmax, huffman_paths, log_probabilities
from workings.vectors.algorithms.negative_sampling import NegativeSampling
from workings.vectors.algorithms.objective import random_blocks
from workings.vectors.algorithms.schedule import Windows
from workings.vectors.algorithms.skip_gram import SkipGram
from workings.vectors.algorithms.softmax import FullSoftmax, log_softmax
from workings.vectors.settings import OBJECTIVES, Settings

PREDICTORS = [{"algorithm": name, "objective": objective} for name in ("skip-gram", "cbow") for objective in OBJECTIVES]
LEARNERS = [*PREDICTORS, {"algorithm": "glove"}]
name_of = lambda settings: " ".join(settings.values())  # noqa: E731


def slopes(loss, matrices):
    """By central differences."""
    for matrix in matrices:
        slope = np.zeros(matrix.shape)
        for cell in np.ndindex(matrix.shape):
            values = []
            for change in (1e-5, -2e-5, 1e-5):
                matrix[cell] += change
                values.append(loss())
            slope[cell] = (values[0] - values[1]) / 2e-5
        yield slope


@pytest.mark.parametrize("blocks", [1, 2])
@pytest.mark.parametrize("kind", [NegativeSampling, HierarchicalSoftmax, FullSoftmax])
@pytest.mark.parametrize("architecture", [SkipGram, Cbow])
def test_a_round_follows_the_gradient_of_the_loss_that_it_reports(architecture, kind, blocks):
    rng, rate, blocks, counts = (
        np.random.default_rng(0),
        1e-4,
        min(blocks, kind.most_blocks),
        np.array([9, 7, 5, 4, 3, 2, 1, 1]),
    )
    inputs, outputs = aligned_matrix(10, 3), aligned_matrix(10, 3)
    inputs[2:, :3], outputs[2:, :3] = rng.normal(size=(2, 8, 3)) / 2
    v, u = inputs[2:, :3].astype(float), outputs[2:, :3].astype(float)
    # Only words 0 and 1 are ever noise, and each block has one of them.
    objective = kind(outputs, counts * (np.arange(8) < blocks) if kind is NegativeSampling else counts, blocks, 2)
    trainer = architecture(
        None, counts, inputs, objective, Settings.fitted("cbow", 100, 0, {"dim": 3, "window": 3}), blocks
    )
    trainer._block_of = block_of = random_blocks(8, blocks, rng)
    objective.assign(block_of)
    words, windows = np.array([5, 2, 7, 2, 3, 4, 6]), [(0, 0, 4), (2, 0, 4), (3, 2, 6), (6, 3, 7)]
    around = [
        (words[centre], [words[at] for at in range(start, end) if at != centre]) for centre, start, end in windows
    ]
    examples = around if architecture is Cbow else [(word, [other]) for word, others in around for other in others]

    def loss_of(word, given):
        scores = u @ v[given].mean(axis=0)
        if kind is NegativeSampling:
            return np.logaddexp(0, -scores[word]) + 2 * np.logaddexp(0, scores[int(block_of[word + 2] != block_of[2])])
        return -(log_softmax(scores) if kind is FullSoftmax else log_probabilities(huffman_paths(counts), scores))[word]

    def loss():
        return sum(loss_of(*example) for example in examples)

    with Workers(blocks) as workers:
        reported = trainer._round([trainer._prepare(Windows(np.int32(words + 2), np.int32(windows)))], rate, workers)
    assert reported == (pytest.approx(loss(), rel=1e-3), len(examples))
    rates = rate * (3 if architecture is Cbow else 1), rate
    for trained, old, slope, step in zip((inputs, outputs), (v, u), slopes(loss, (v, u)), rates, strict=True):
        np.testing.assert_allclose((old - trained[2:, :3]) / step, slope, atol=0.01)


def test_glove_follows_the_gradient_of_its_loss():
    rng, rate, counts = np.random.default_rng(0), 1e-3, np.array([[0, 3.0, 0], [20, 0, 0], [0, 0, 0.5]])
    matrices = aligned_matrix(3, 2), aligned_matrix(3, 2)
    for matrix in matrices:
        matrix[:, :2] = rng.normal(size=(3, 2))
    sides, old = (
        list(map(glove.Side.of, matrices)),
        [*(matrix[:, :2].astype(float) for matrix in matrices), np.zeros(3), np.zeros(3)],
    )

    def loss():
        gaps = old[0] @ old[1].T + old[2][:, None] + old[3] - np.log(counts + (counts == 0))
        return (np.minimum(counts / 10, 1) ** 0.75 * gaps**2).sum() / 2

    assert glove.descend(
        glove.entries_of(np.array(counts)[np.nonzero(counts)], *np.nonzero(counts), 10), *sides, 16, 2, np.float32(rate)
    ) == pytest.approx(loss())
    trained = [matrix[:, :2] for matrix in matrices] + [side.extras[:, 0] for side in sides]
    for new, before, slope in zip(trained, old, slopes(loss, old), strict=True):
        np.testing.assert_allclose((before - new) / rate, slope, atol=2e-3)


@pytest.mark.parametrize("settings", [*LEARNERS, {"algorithm": "svd"}], ids=name_of)
def test_several_threads_learn_the_topics(settings):
    more = {"dim": 5} if settings["algorithm"] == "svd" else {"dim": 24, "epochs": 4}
    model = wk.Vectors.train(prose(900), min_count=1, threads=3, **settings, **more)
    assert model.card.scores["loss"][-1] <= model.card.scores["loss"][0]
    everything = [word for topic in TOPICS.values() for word in topic]
    for words in TOPICS.values():
        for word in words:
            assert max(set(everything) - {word}, key=lambda other: model.similarity(word, other)) in words
    if "objective" in settings:
        assert model.explain("cat", show="contexts").check().results == 8
        step = model.explain("cat dog", show="step", rate=0.01)
        assert step.check().formulas
        assert step.result["loss_after"] < step.result["loss_before"]


@pytest.mark.parametrize("settings", LEARNERS, ids=name_of)
def test_a_wild_rate_is_an_error_and_no_model(settings):
    with pytest.raises(wk.UsageError, match="diverged"):
        wk.Vectors.train(prose(), rate=1e7, **settings)


@pytest.mark.parametrize("corpus", [["a a"], ["a b"], ["a", "b c"]])
@pytest.mark.parametrize("settings", [*LEARNERS, {"algorithm": "ppmi"}, {"algorithm": "svd"}], ids=name_of)
def test_a_tiny_corpus_trains_or_is_refused_clearly(settings, corpus):
    try:
        model = wk.Vectors.train(corpus, **settings)
    except wk.UsageError:
        assert corpus == ["a a"]
    else:
        assert np.isfinite(model[model.words]).all()


@pytest.mark.parametrize(
    ("weighting", "weights"), [("flat", (1, 1, 1)), ("linear", (1, 2 / 3, 1 / 3)), ("harmonic", (1, 1 / 2, 1 / 3))]
)
def test_counts_equal_their_definition(weighting, weights):
    model = wk.Vectors.train(
        prose(20), algorithm="co-occurrence", window=3, weighting=weighting, min_count=2, tokenizer="whitespace"
    )
    expected, row = np.zeros(model.matrix.shape), {word: number for number, word in enumerate(model.words)}
    for line in ([row[word] for word in text.split() if word in row] for text in prose(20)):
        for distance, weight in enumerate(weights, 1):
            for (first, second), count in Counter(zip(line, line[distance:], strict=False)).items():
                expected[first, second] += weight * count
    np.testing.assert_allclose(model[model.words], expected + expected.T, rtol=1e-6)


@pytest.mark.parametrize("exactly_up_to", [0, 1000])
def test_svd_is_the_best_product_of_its_rank(exactly_up_to, monkeypatch):
    monkeypatch.setattr("workings.vectors.algorithms.svd._LARGEST_DONE_EXACTLY", exactly_up_to)
    counts = wk.Vectors.train(prose(), algorithm="co-occurrence").matrix.toarray()
    contexts = counts.sum(axis=0) ** 0.75
    with np.errstate(divide="ignore"):
        ppmi = np.log2(counts / counts.sum(axis=1, keepdims=True) / (contexts / contexts.sum()) / 2).clip(0)
    model, values = wk.Vectors.train(prose(), algorithm="svd", dim=8, shift=2, epochs=12), np.linalg.svd(ppmi)[1]
    missed = np.square(ppmi - model.matrix @ model.space.contexts.T).sum() / np.square(ppmi).sum()
    assert (
        missed
        == pytest.approx(model.card.scores["loss"][-1], abs=1e-4)
        == pytest.approx(np.square(values[8:]).sum() / np.square(values).sum(), abs=2e-3)
    )


@pytest.mark.parametrize("foreign", [False, True])
@pytest.mark.parametrize("settings", LEARNERS, ids=name_of)
def test_training_goes_on_from_earlier_vectors(settings, foreign, tmp_path):
    first = wk.Vectors.train(prose(150), dim=12, epochs=2, **settings)
    first.save(path := tmp_path / ("first.vec" if foreign else "first.wk"))
    second = wk.Vectors.train(["The cat and the yak barks"] * 30, start=path, epochs=2, **settings if foreign else {})
    assert set(second.words) == {*first.words, "yak"} and second.card.settings["algorithm"] == settings["algorithm"]
    np.testing.assert_array_equal(second["soup"], first["soup"])
    assert 0.5 < second["cat"] @ first["cat"] / np.linalg.norm(second["cat"]) / np.linalg.norm(first["cat"]) < 1


def test_counting_on_equals_counting_both():
    options = {"algorithm": "ppmi", "min_count": 1}
    both = wk.Vectors.train(prose(30) + prose(20, seed=1), **options)
    added = wk.Vectors.train(prose(20, seed=1), start=wk.Vectors.train(prose(30), **options), min_count=1)
    assert [added.similarity("cat", word) for word in both.words] == pytest.approx(
        [both.similarity("cat", word) for word in both.words], abs=1e-6
    )


@pytest.mark.parametrize(("first_window", "window"), [(4, 1), (1, 4)])
def test_the_first_window_is_for_a_quarter_of_the_epochs(first_window, window, monkeypatch):
    reaches, prepare = [], SkipGram._prepare

    def measuring(self, windows):
        centres, starts, _ = windows.rows.T
        reaches.append((centres - starts).max())
        return prepare(self, windows)

    monkeypatch.setattr(SkipGram, "_prepare", measuring)
    wk.Vectors.train(prose(), first_window=first_window, window=window, epochs=8, dim=8, threads=1)
    assert np.reshape(reaches, (8, -1)).max(axis=1).tolist() == [first_window] * 2 + [window] * 6


def test_only_a_large_corpus_without_a_given_window_narrows_it():
    def windows(tokens, given, algorithm="skip-gram", goes_on=False):
        settings = Settings.fitted(algorithm, tokens, 0, given, goes_on=goes_on)
        return settings.window_in(0), settings.window_in(settings.epochs - 1)

    assert windows(10**7, {}) == (8, 2)
    assert windows(10**7, {"first_window": 6}) == (6, 2)
    assert windows(10**7, {"window": 5}) == windows(10**7 - 1, {}) == (5, 5)
    assert windows(10**7, {}, "cbow") == windows(10**7, {}, goes_on=True) == (5, 5)
