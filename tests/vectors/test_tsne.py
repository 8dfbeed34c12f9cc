"""Our t-SNE beside scikit-learn's."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import TSNE

from workings.vectors.algorithms.tsne import affinities, tsne


def divergence(wanted, places):
    nearness = 1 / (1 + pdist(places, "sqeuclidean"))
    p, q = squareform(wanted, checks=False), nearness / (2 * nearness.sum())
    return 2 * np.sum(p * np.log(np.maximum(p, 1e-300) / q))


def test_it_has_the_same_objective_and_comes_as_low():
    rng = np.random.default_rng(0)
    points = np.repeat(rng.normal(size=(12, 20)), 7, axis=0) + rng.normal(size=(84, 20))
    peer = TSNE(perplexity=18, init="random", method="exact", random_state=0).fit(points)
    wanted = affinities(points, 18)
    assert divergence(wanted, peer.embedding_) == pytest.approx(peer.kl_divergence_, rel=0.01)
    assert divergence(wanted, tsne(points, 18, seed=0)) < 1.15 * peer.kl_divergence_


@pytest.mark.parametrize("points", [np.zeros((4, 3)), np.ones((30, 1)), np.eye(4)])
def test_points_that_coincide_or_are_all_as_far_apart_get_finite_places(points):
    assert np.isfinite(tsne(points, len(points) / 3, seed=0)).all()
