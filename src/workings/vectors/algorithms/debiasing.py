"""Hard debiasing (Bolukbasi et al., 2016), and the test of Gonen and Goldberg (2019) for what it leaves behind."""

import warnings
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.progress import log
from workings.vectors.space import Space, unit

_FREQUENT, _MOST_BIASED = 50_000, 500


def debias(
    space: Space, pairs: list[list[str]], equal: list[list[str]], specific: list[str], neutral: list[str] | None
) -> tuple[Array, Array, dict[str, Any]]:
    """The new vectors, the matrix that takes the direction out of any other vector, and the measures of bias."""
    before = unit(space.dense())
    defining = _rows(space, pairs, "defining pairs")
    equalized = _rows(space, equal, "pairs to equalise")
    if not len(defining):
        raise UsageError("no defining pair has vectors for both its words", "Give pairs of frequent words.")
    direction, explained = find_direction(before[defining])
    is_neutral = np.ones(len(before), np.bool_)
    is_neutral[[row for word in specific if (row := space.find(word)) is not None]] = False
    is_neutral[np.append(defining, equalized).astype(int)] = False
    after = np.where(is_neutral[:, None], neutralize(before, direction), before)
    for pair in equalized:
        after[pair] = equalize(before[pair], direction)
    candidates = np.flatnonzero(is_neutral[:_FREQUENT])
    measured = candidates if neutral is None else _rows(space, [[word] for word in neutral], "words to measure").ravel()
    ranked = candidates[np.argsort(before[candidates] @ direction)]
    size = min(_MOST_BIASED, len(candidates) // 10)
    scores: dict[str, Any] = {"variance_along_direction": explained}
    for stage, vectors in (("before", before), ("after", after)):
        scores[f"direct_bias_{stage}"] = float(np.abs(vectors[measured] @ direction).mean()) if len(measured) else None
        scores[f"cluster_accuracy_{stage}"] = (
            _clustering(vectors[ranked[:size]], vectors[ranked[-size:]]) if size > 1 else None
        )
    if (accuracy := scores["cluster_accuracy_after"] or 0) > 0.6:
        notice = "This is no cure: %.0f%% of the %d most biased words still cluster by their old side (chance: 50%%)."
        log.warning(notice, 100 * accuracy, 2 * size)
    return after, np.eye(len(direction), dtype=np.float32) - np.outer(direction, direction), scores


def find_direction(pairs: Array) -> tuple[Array, float]:
    """The first principal component of the pairs' differences, and its share of their variance."""
    _, values, components = np.linalg.svd(pairs[:, 0] - pairs[:, 1], full_matrices=False)
    return components[0], float(values[0] ** 2 / (np.square(values).sum() or 1))


def neutralize(vectors: Array, direction: Array) -> Array:
    return unit(vectors - np.outer(vectors @ direction, direction))


def equalize(pair: Array, direction: Array) -> Array:
    """Two unit vectors, which come to differ only along the direction, each on its own side."""
    shared = pair.mean(axis=0) - (pair.mean(axis=0) @ direction) * direction
    reach = np.copysign(np.sqrt(max(1 - shared @ shared, 0)), (pair[0] - pair[1]) @ direction)
    return np.stack([shared + reach * direction, shared - reach * direction])


def _rows(space: Space, groups: list[list[str]], name: str) -> Array:
    rows = [list(map(space.find, group)) for group in groups]
    if lacking := [" ".join(group) for group, found in zip(groups, rows, strict=True) if None in found]:
        log.info("%d of the %d %s lack a vector, such as “%s”.", len(lacking), len(groups), name, lacking[0])
    return np.array([found for found in rows if None not in found], np.int64)


def _clustering(one_side: Array, other_side: Array) -> float:
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):  # it warns when all points coincide
        labels = KMeans(2, n_init=10, random_state=0).fit_predict(np.vstack([one_side, other_side]))
    agreement = float(np.mean(labels == (np.arange(len(labels)) >= len(one_side))))
    return max(agreement, 1 - agreement)
