"""Moving one language's vectors into another's space, with a dictionary."""

from collections import defaultdict
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.progress import log
from workings.vectors.algorithms.retrofitting import pull
from workings.vectors.space import Space, unit

_BLOCK, _NEIGHBORHOOD = 1024, 10


def retrofit(
    source: Space,
    target: Space,
    dictionary: list[list[str]],
    test: list[list[str]] | None,
    alpha: float,
    beta: float | None,
    induce: int,
) -> tuple[Array, Array, dict[str, Any]]:
    """The source's unit vectors, turned and then pulled; the rotation; and their precision at each stage."""
    originals = unit(source.dense())
    anchors = unit(target.dense())
    if originals.shape[1] != anchors.shape[1]:
        raise UsageError(
            f"the vectors have {originals.shape[1]} and {anchors.shape[1]} dimensions", "Train both with one --dim."
        )
    links = _links(source, target, dictionary)
    held_out = _links(source, target, test or [])
    if leaks := np.isin(links[:, 0], held_out[:, 0]).sum():
        log.warning("Left out %d pairs of the dictionary, whose first words are in the test.", leaks)
        links = links[~np.isin(links[:, 0], held_out[:, 0])]
    if not len(links) or (test and not len(held_out)):
        cause = f"no pair of the {'test' if len(links) else 'dictionary'} can be used"
        raise UsageError(cause, "Each needs a word of the first model, and then one of the second.")
    rotation = procrustes(originals[links[:, 0]], anchors[links[:, 1]])
    aligned = originals @ rotation
    induced = _mutual_neighbors(aligned[:induce], anchors[:induce]) if induce else links[:0]
    pulled = pull(aligned, np.vstack([links, induced[~np.isin(induced[:, 0], links[:, 0])]]), alpha, beta, anchors)
    scores: dict[str, Any] = {"dictionary_pairs": len(links)}
    for name, pairs in {"dictionary": links, **({"test": held_out} if test else {})}.items():
        stages = {"before": originals, "aligned": aligned, "after": pulled}
        scores |= {f"{name}_{stage}": precision(vectors, anchors, pairs) for stage, vectors in stages.items()}
    if test:
        scores["test_coverage"] = len(set(held_out[:, 0].tolist())) / len({word for word, _ in test})
    return pulled, rotation, scores


def procrustes(sources: Array, targets: Array) -> Array:
    """The orthogonal W that minimises ‖sources W − targets‖."""
    left, _, right = np.linalg.svd(sources.T.astype(float) @ targets)
    return (left @ right).astype(np.float32)


def precision(vectors: Array, anchors: Array, links: Array) -> dict[str, float]:
    """The share of words that have a translation as their nearest target by cosine, or among their five nearest."""
    translations = defaultdict(list)
    ranks = []
    for word, translation in links.tolist():
        translations[word].append(translation)
    for words in np.array_split(list(translations), len(translations) // 256 + 1):
        for word, cosines in zip(words.tolist(), vectors[words] @ anchors.T, strict=True):
            best = cosines[translations[word]].max()
            cosines[translations[word]] = -np.inf
            ranks.append(np.count_nonzero(cosines >= best))
    return {f"precision_at_{k}": float(np.mean(np.array(ranks) < k)) for k in (1, 5)}


def _links(source: Space, target: Space, pairs: list[list[str]]) -> Array:
    rows = {(source.find(word), target.find(translation)) for word, translation in pairs}
    return np.array(sorted((i, j) for i, j in rows if i is not None and j is not None), np.int64).reshape(-1, 2)


def _mutual_neighbors(sources: Array, targets: Array) -> Array:
    """By CSLS (Conneau et al., 2018), which discounts a word by how near it is to its own neighbourhood."""

    def blocks(queries: Array, others: Array) -> Any:
        return (queries[start : start + _BLOCK] @ others.T for start in range(0, len(queries), _BLOCK))

    def nearest(queries: Array, others: Array) -> Array:
        size = min(_NEIGHBORHOOD, len(queries))
        crowding = np.concatenate([np.partition(c, -size)[:, -size:].mean(axis=1) for c in blocks(others, queries)])
        return np.concatenate([(2 * cosines - crowding).argmax(axis=1) for cosines in blocks(queries, others)])

    forward = nearest(sources, targets)
    words = np.arange(len(sources))
    return np.stack([words, forward], axis=1)[nearest(targets, sources)[forward] == words]
