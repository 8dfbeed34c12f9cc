"""The CRF's sums, gradient, best path and spans, against an enumeration of every way to mark spans."""

from itertools import pairwise

import numpy as np
import pytest

from workings.algorithms.forward_backward import forward_backward
from workings.algorithms.viterbi import Lattice
from workings.entities.algorithms.adagrad import Learner, find_part_gradient, find_transition_gradient
from workings.entities.algorithms.best_spans import Found, Search, add_best_spans
from workings.entities.algorithms.bioes import Bioes
from workings.entities.algorithms.path_sums import LARGEST_TRANSITION, Chain, Sums, sum_paths
from workings.entities.algorithms.platt_scaling import PlattScaling


def markings(labels, words, first=0):
    """Every set of spans that do not overlap."""
    if first == words:
        yield ()
        return
    yield from markings(labels, words, first + 1)
    for end in range(first + 1, words + 1):
        for label in labels:
            yield from (((label, first, end), *rest) for rest in markings(labels, words, end))


class Sentence:
    """Random scores. Four labels or more need a second row of lanes."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.scheme = Bioes("abcde"[: random.integers(1, 6)])
        self.words = int(random.integers(0, 5))
        tags, parts = self.scheme.parts.shape
        self.part_scores = random.normal(0, 1, (self.words, parts)).astype(np.float32).astype(float)
        self.transitions = random.normal(0, 1, (tags, tags)).astype(np.float32).astype(float)
        self.markings = list(markings(self.scheme.labels, self.words))
        self.paths = np.array([self.path(spans) for spans in self.markings])
        self.chain = Chain.of(self.scheme, self.transitions)
        self.sums = Sums.empty(self.chain, self.words)
        self.sums.part_scores[1:-1, :parts] = self.part_scores

    def path(self, spans):
        names = ["O"] * self.words
        for label, first, end in spans:
            roles = "S" if end == first + 1 else f"B{'I' * (end - first - 2)}E"
            names[first:end] = [f"{role}-{label}" for role in roles]
        return [self.scheme.names.index(name) for name in ["O", *names, "O"]]

    def path_scores(self):
        by_tag = self.part_scores @ self.scheme.parts.T
        emitted = by_tag[np.arange(self.words), self.paths[:, 1:-1]].sum(axis=1)
        return emitted + self.transitions[self.paths[:, :-1], self.paths[:, 1:]].sum(axis=1)

    def log_probabilities(self):
        return self.path_scores() - np.logaddexp.reduce(self.path_scores())


def best_spans(scheme, chain, transitions, sums, words):
    search, found = Search.empty(np.where(scheme.legal, transitions, -np.inf), words), Found.empty(words)
    return found.head(add_best_spans(chain, 0, words, sums, search, found, 0))


def test_the_legal_paths_are_the_ways_to_mark_spans():
    scheme = Bioes("ab")
    for words in range(6):
        paths = np.linalg.matrix_power(scheme.legal.astype(int), words + 1)[0, 0]
        assert paths == len(list(markings("ab", words)))


@pytest.mark.parametrize("seed", range(40))
def test_the_scales_multiply_to_the_partition_function(seed):
    sentence = Sentence(seed)
    sum_paths(sentence.chain, sentence.words, sentence.sums)
    highest = sentence.sums.scores[1:-1, : len(sentence.scheme.names)].max(axis=1)
    found = np.log(sentence.sums.scales[1:]).sum() + highest.sum()
    assert found == pytest.approx(np.logaddexp.reduce(sentence.path_scores()), abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_the_spans_are_those_of_the_best_path_each_with_its_share_of_all(seed):
    sentence = Sentence(seed)
    found = best_spans(sentence.scheme, sentence.chain, sentence.transitions, sentence.sums, sentence.words)
    labels = [sentence.scheme.labels[label] for label in found.labels]
    spans = tuple(zip(labels, found.firsts.tolist(), found.ends.tolist(), strict=True))
    probabilities = np.exp(sentence.log_probabilities())
    assert spans == sentence.markings[probabilities.argmax()]
    shares = [probabilities[[span in marking for marking in sentence.markings]].sum() for span in spans]
    assert found.shares == pytest.approx(shares, rel=1e-4)


@pytest.mark.parametrize("seed", range(15))
def test_the_gradient_is_the_slope_of_the_log_likelihood(seed):
    sentence = Sentence(seed)
    choice = np.random.default_rng(seed).integers(len(sentence.paths))
    gold = sentence.paths[choice, 1:-1].astype(np.int32)

    def slopes(parameters):
        found, before = np.zeros(parameters.shape), sentence.log_probabilities()[choice]
        for place in np.ndindex(parameters.shape):
            parameters[place] += 1e-6
            found[place] = (sentence.log_probabilities()[choice] - before) / 1e-6
            parameters[place] -= 1e-6
        return found

    learner = Learner.new(sentence.scheme, 1, sentence.words)._replace(chain=sentence.chain, sums=sentence.sums)
    sum_paths(sentence.chain, sentence.words, sentence.sums)
    for t, expected in enumerate(slopes(sentence.part_scores)):
        find_part_gradient(learner, t + 1, int(gold[t]))
        assert learner.part_gradient[: len(expected)] == pytest.approx(expected, abs=1e-4)
    find_transition_gradient(learner, gold)
    expected = slopes(sentence.transitions)
    assert learner.transition_gradient[:, : len(expected)] == pytest.approx(expected, abs=1e-4)


def test_a_long_sentence_has_the_posteriors_of_the_plain_forward_backward():
    random, scheme, words = np.random.default_rng(0), Bioes("abcd"), 2000
    tags, parts = scheme.parts.shape
    transitions = random.normal(0, 1, (tags, tags))
    chain = Chain.of(scheme, transitions)
    sums = Sums.empty(chain, words)
    sums.part_scores[1:-1, :parts] = random.normal(0, 1, (words, parts))
    emissions = np.exp(sums.part_scores[:, :parts].astype(float) @ scheme.parts.T)
    lattice = Lattice(np.tile(np.arange(tags), (words + 2, 1)), np.array([1, *[tags] * words, 1]), emissions)
    sum_paths(chain, words, sums)
    expected = forward_backward(lattice, np.exp(transitions) * scheme.legal).posteriors()
    assert (sums.forward * sums.backward)[1:, :tags] == pytest.approx(expected[1:], abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_huge_scores_still_give_legal_spans_and_finite_shares(seed):
    random, scheme, words = np.random.default_rng(seed), Bioes("ab"), 300
    tags, parts = scheme.parts.shape
    transitions = random.choice([-LARGEST_TRANSITION, LARGEST_TRANSITION], (tags, tags))
    chain = Chain.of(scheme, transitions)
    sums = Sums.empty(chain, words)
    sums.part_scores[1:-1, :parts] = random.normal(0, 100, (words, parts))
    found = best_spans(scheme, chain, transitions, sums, words)
    edges = np.column_stack([found.firsts, found.ends]).ravel()
    assert len(edges) and all(a <= b for a, b in pairwise([0, *edges, words])) and all(found.firsts < found.ends)
    assert all(found.shares >= 0) and all(found.shares <= 1.001)


def test_platt_scaling_recovers_the_curve_that_made_the_data():
    random = np.random.default_rng(0)
    log_odds = random.normal(1, 2, 50_000)
    is_right = random.random(len(log_odds)) < 1 / (1 + np.exp(0.4 - 0.5 * log_odds))
    assert PlattScaling.fit(1 / (1 + np.exp(-log_odds)), is_right) == pytest.approx((0.5, -0.4), abs=0.03)


@pytest.mark.parametrize("is_right", [[], [True] * 1000, [False] * 1000])
def test_platt_scaling_of_one_sided_data_keeps_the_order_and_claims_no_certainty(is_right):
    scaling = PlattScaling.fit(np.full(len(is_right), 0.9), np.array(is_right, bool))
    low, high = scaling.probabilities(np.array([0.5, 0.9]))
    assert 0 < low < high < 1
    assert high == pytest.approx(np.mean(is_right) if is_right else 0.9, abs=0.02)
    assert PlattScaling.unpack(scaling.pack()) == scaling
