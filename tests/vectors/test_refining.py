import random
from collections import defaultdict

import numpy as np
import pytest
from inconsistent import assert_refused_or_usable
from proofs import assert_proves_itself
from samples import prose

import workings as wk
from workings.core.arrays import Ragged
from workings.vectors.algorithms.refining import refine
from workings.vectors.settings import Settings
from workings.vectors.space import unit

SMALL = {"dim": 20, "epochs": 3, "threads": 1}


def spelled(words):
    return Ragged.of_bytes([word.encode() for word in words])


def refined_copy(words, counts, blend):
    copy = blend.copy()
    refine(words, counts, copy)
    return copy


def plain_refining(words, counts, blend):
    mixed = blend - np.average(blend, axis=0, weights=counts**0.5)
    units = unit(mixed)
    holders = defaultdict(set)
    for row, word in enumerate(words):
        marked = f"<{word}>"
        for length in (4, 5, 6):
            for start in range(len(marked) - length + 1):
                holders[marked[start : start + length]].add(row)
    votes = np.zeros((len(words), len(words)))
    for rows in holders.values():
        for row in rows:
            votes[row, list(rows - {row})] += 1 / (len(rows) + 1)
    guesses = votes @ units / np.maximum(votes.sum(axis=1, keepdims=True), 1)
    trust = np.clip((guesses * units).sum() / (guesses**2).sum(), 0, 1)
    assert trust > 0
    pulls = trust * 750 / (500 + counts)
    return unit(units + pulls[:, None] * guesses) * np.linalg.norm(mixed, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def refined():
    return wk.Vectors.train(prose(), refine=True, **SMALL)


@pytest.fixture(scope="module")
def unrefined():
    return wk.Vectors.train(prose(), **SMALL)


@pytest.mark.parametrize("seed", range(5))
def test_refining_follows_its_formula(seed):
    letters, rng = random.Random(seed), np.random.default_rng(seed)
    words = sorted({"".join(letters.choices("abğ字", k=letters.randint(1, 9))) for _ in range(150)} | {"a" * 12})
    vectors = rng.normal(1, 1, (len(words), 37)).astype(np.float32)
    vectors[:, :4] += [[(1 + seed) * word.count(letter) for letter in "abğ字"] for word in words]
    counts = rng.integers(1, 300, len(words))
    expected = plain_refining(words, counts, vectors.astype(float))
    np.testing.assert_allclose(refined_copy(spelled(words), counts, vectors), expected, atol=1e-4)


def test_a_rare_word_joins_its_family_and_a_frequent_one_stays():
    rng = np.random.default_rng(0)
    stems = ["".join(rng.choice(list("abcdefghijklmnop"), 6)) for _ in range(100)]
    words = [stem + ending for stem in stems for ending in ("", "s", "ed", "ing")]
    meanings = rng.normal(size=(100, 50)).repeat(4, axis=0)
    vectors = (meanings + rng.normal(size=meanings.shape)).astype(np.float32)
    counts = np.tile([10**6, 5, 5, 5], 100)
    found = refined_copy(spelled(words), counts, vectors)
    before, after = ((unit(matrix) * unit(meanings)).sum(axis=1) for matrix in (vectors, found))
    assert after[counts == 5].mean() > before[counts == 5].mean() + 0.1
    centred = vectors - np.average(vectors, axis=0, weights=counts**0.5)
    np.testing.assert_allclose(found[counts > 5], centred[counts > 5], atol=0.01)


def test_ids_are_not_pulled_by_their_spelling():
    vectors = np.random.default_rng(0).normal(size=(3000, 50)).astype(np.float32)
    found = refined_copy(spelled(f"item{n}" for n in range(3000)), np.full(3000, 5), vectors)
    assert (unit(found) * unit(vectors)).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("corpus", [["a a a"], ["a b"], ["walks walked"]])
def test_a_tiny_vocabulary_stays_finite(corpus):
    assert np.isfinite(wk.Vectors.train(corpus, refine=True, subsample=0, **SMALL).matrix).all()


def test_queries_use_the_refined_mean_of_the_last_epochs(refined, unrefined, monkeypatch):
    ends = []

    def take_note(matrices, *_, **__):
        vectors, contexts = (matrix[2:, : SMALL["dim"]].astype(float) for matrix in matrices)
        ends.append(vectors + contexts / 2)

    monkeypatch.setattr("workings.vectors.algorithms.schedule.require_stable", take_note)
    space = wk.Vectors.train(prose(), **SMALL).space
    expected = refined_copy(space.lexicon.entries, space.counts, (ends[1] + ends[2]) / 2)
    np.testing.assert_allclose(refined[refined.words], expected, atol=1e-5)
    assert refined.card.settings == unrefined.card.settings | {"refine": True}
    assert_proves_itself(refined.explain(*refined.words[10:12]), changes=5)


@pytest.mark.parametrize("show", ["step", "contexts"])
def test_workings_of_training_use_what_training_left(show, refined, unrefined, tmp_path):
    refined.save(tmp_path / "vectors.wk")
    words = refined.words[10:13]
    working = wk.load(tmp_path / "vectors.wk").explain(*words, show=show)
    assert working.result == unrefined.explain(*words, show=show).result
    assert_proves_itself(working, changes=5)


def test_training_goes_on_from_what_training_left(refined, unrefined):
    later, expected = (wk.Vectors.train(prose(seed=1), start=start, threads=1) for start in (refined, unrefined))
    np.testing.assert_array_equal(later.space.unrefined, expected.matrix)
    assert later.card.settings["refine"]


@pytest.mark.parametrize(
    "change", [{"refine": False}, {"algorithm": "cbow"}, {"objective": "hierarchical"}, {"char_ngrams": (3, 4)}]
)
def test_training_can_go_on_without_refining(change, refined):
    later = wk.Vectors.train(prose(30), start=refined, epochs=1, **change)
    assert later.space.unrefined is None
    assert "refine" not in later.card.settings


@pytest.mark.parametrize("change", [{"algorithm": "cbow"}, {"objective": "hierarchical"}, {"char_ngrams": (3, 4)}])
def test_refining_is_only_for_plain_skip_gram(change):
    assert not Settings.fitted(change.get("algorithm", "skip-gram"), 10**7, 0, change).refine
    with pytest.raises(wk.UsageError, match="refine"):
        wk.Vectors.train(prose(30), refine=True, **change)


def test_a_large_corpus_is_refined_by_default():
    assert Settings.fitted("skip-gram", 10**6, 0, {}).refine
    assert not Settings.fitted("skip-gram", 10**6 - 1, 0, {}).refine
    assert not Settings.fitted("skip-gram", 10**6, 0, {"refine": False}).refine


def test_a_file_whose_unrefined_vectors_disagree(refined, tmp_path):
    def use(vectors):
        vectors.explain(vectors.words[0], vectors.words[-1], show="step")

    assert_refused_or_usable(refined, use, tmp_path, only="unrefined")
