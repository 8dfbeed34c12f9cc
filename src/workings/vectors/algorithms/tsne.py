"""Exact t-SNE (van der Maaten and Hinton, 2008), for the few hundred words of a map.

It moves points y in the plane so that q_ij ∝ 1 / (1 + |y_i − y_j|²) comes near to the affinities p_ij of the vectors.
The gradient of KL(p ‖ q) at y_i is 4 Σ_j (p_ij − q_ij) (y_i − y_j) / (1 + |y_i − y_j|²).
"""

import numpy as np

from workings.core.arrays import Array

_BISECTIONS = 50
_RATE = 50.0
_LEAST_GAIN = 0.01
# Each has its steps, its factor on p, and its momentum. The first draws clusters together before they settle.
_PHASES = ((250, 12.0, 0.5), (750, 1.0, 0.8))


def tsne(points: Array, perplexity: float, seed: int) -> Array:
    """Places in the plane, where each point keeps about `perplexity` neighbours."""
    wanted = affinities(points.astype(np.float64), perplexity).astype(np.float32)
    places = 1e-4 * np.random.default_rng(seed).standard_normal((2, len(points)), np.float32)
    for steps, exaggeration, momentum in _PHASES:
        places = _descend(places, exaggeration * wanted, steps, momentum)
    return places.T.astype(np.float64)


def affinities(points: Array, perplexity: float) -> Array:
    """p_ij. Each point's Gaussian is made as wide as gives that perplexity, by bisection of its log precision."""
    lengths = (points**2).sum(axis=1)
    distances = lengths[:, None] + lengths - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    distances -= distances.min(axis=1, keepdims=True)
    low, high = np.full(len(points), -25.0), np.full(len(points), 25.0)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        chances = np.exp(-distances * np.exp(middle)[:, None])
        chances /= chances.sum(axis=1, keepdims=True)
        entropy = -(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=1)
        is_too_wide = entropy > np.log(perplexity)
        low, high = np.where(is_too_wide, middle, low), np.where(is_too_wide, high, middle)
    return (chances + chances.T) / (2 * len(points))


def _descend(places: Array, wanted: Array, steps: int, momentum: float) -> Array:
    """A coordinate's gain grows while its gradient keeps its direction."""
    move, gains = np.zeros_like(places), np.ones_like(places)
    for _ in range(steps):
        gradient = _gradient(places, wanted)
        gains = np.maximum(np.where(move * gradient < 0, gains + 0.2, gains * 0.8), _LEAST_GAIN)
        move = momentum * move - _RATE * gains * gradient
        places = places + move
    return places


def _gradient(places: Array, wanted: Array) -> Array:
    gaps = places[:, :, None] - places[:, None, :]
    nearness = 1 / (1 + gaps[0] ** 2 + gaps[1] ** 2)
    np.fill_diagonal(nearness, 0)
    pulls = (wanted - nearness / nearness.sum()) * nearness
    return 4 * np.einsum("ij,dij->di", pulls, gaps)
