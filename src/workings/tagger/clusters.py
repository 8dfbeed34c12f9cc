"""Word vectors as features: the region of the space that a word lies in, and its cluster within that."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from workings.core.arrays import Array
from workings.treebank.attributes import normal, plain
from workings.vectors.model import Vectors
from workings.vectors.space import unit

_MOST_WORDS, _MOST_FITTED, _REGIONS, _CLUSTERS_PER_REGION = 200_000, 20_000, 48, 12


def word_clusters(vectors: Vectors, seed: int) -> dict[str, str]:
    points = unit(vectors.space.dense()[:_MOST_WORDS])

    def k_means(rows: Array, clusters: int) -> Array:
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):  # threads would change the sums
            model = KMeans(min(clusters, len(rows)), random_state=seed, max_iter=30)
            return model.fit(rows[:_MOST_FITTED]).predict(rows)

    regions, clusters = k_means(points, _REGIONS), np.zeros(len(points), int)
    for region in np.unique(regions):
        clusters[regions == region] = k_means(points[regions == region], _CLUSTERS_PER_REGION)
    named = zip(vectors.words, regions.tolist(), clusters.tolist(), strict=False)
    return {plain(normal(word)): f"{region}.{cluster}" for word, region, cluster in reversed(list(named))}
