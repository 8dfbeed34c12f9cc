"""The nearest words, and the words that a model expects around others."""

from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_range
from workings.explain.results import Records
from workings.explain.steps import Table
from workings.explain.values import quote
from workings.vectors.algorithms.hierarchical_softmax import huffman_paths, log_probabilities
from workings.vectors.algorithms.sampling import noise_distribution
from workings.vectors.algorithms.softmax import log_softmax
from workings.vectors.evaluation import mean_cosines
from workings.vectors.space import Space


class Neighbor(NamedTuple):
    """A word in a ranking.

    Attributes
    ----------
    word, score
        The word, and its value of the ranking's `measure`.
    count
        How often it occurs in the training corpus, if that is known.
    """

    word: str
    score: float
    count: int | None  # type: ignore[assignment]


class Ranking(Records[Neighbor]):
    """A list of Neighbors in order. `measure` names what their scores are."""

    def __init__(self, neighbors: Iterable[Neighbor] = (), measure: str = "cosine") -> None:
        super().__init__(neighbors)
        self.measure = measure

    @classmethod
    def _of(cls, space: Space, rows: Iterable[int], scores: Iterable[float], measure: str) -> "Ranking":
        pairs = zip(rows, scores, strict=True)
        return cls((Neighbor(space.name(row), float(score), space.count(row)) for row, score in pairs), measure)

    def table(self, caption: str = "") -> Table:
        return Table(caption, ("word", self.measure, "count"), self)


def best_rows(scores: Array, top: int, excluded: Sequence[int] = ()) -> list[int]:
    """Of equals, the earlier comes first."""
    require_range(1, top=top)
    wanted = min(top + len(excluded), len(scores))
    rows = np.flatnonzero(scores >= np.partition(scores, -wanted)[-wanted])
    best = rows[np.argsort(-scores[rows], kind="stable")][:wanted]
    return [row for row in best.tolist() if row not in excluded][:top]


def nearest(space: Space, target: Array, excluded: Sequence[int], top: int, metric: str = "cosine") -> Ranking:
    scores = space.cosines(target) if metric == "cosine" else space.matrix @ target
    if metric != "euclidean":
        rows = best_rows(scores, top, excluded)
        return Ranking._of(space, rows, scores[rows], metric)
    rows = best_rows(2 * scores - space.norms**2, top, excluded)
    return Ranking._of(space, rows, np.linalg.norm(space.vectors(rows) - target, axis=1), "distance")


def meaningful_rows(space: Space, words: Iterable[str]) -> tuple[Space, list[int]]:
    """`Space.including`, for a query that would rank words by noise if nothing had been learned of one."""
    space, rows = space.including(words)
    for row in filter(space.is_unlearned, rows):
        cause = f"{quote(space.name(row))} has no vector, as training saw neither it nor any of its n-grams"
        raise UsageError(cause, "Try a word in the language of the training text.")
    return space, rows


def neighbors(space: Space, query: Any, top: int, metric: str) -> Any:
    """A Ranking for a word or a vector, and a list of them for many."""
    if isinstance(query, str):
        return nearest_to_word(space, query, top, metric) if query else Ranking()
    items = _items(query)
    if items and isinstance(items[0], Number):
        return nearest_to_vector(space, items, top, metric)
    return [neighbors(space, item, top, metric) for item in items]


def nearest_to_word(space: Space, word: str, top: int, metric: str) -> Ranking:
    space, rows = meaningful_rows(space, [word])
    return nearest(space, space.vectors(rows)[0], rows, top, metric)


def analogy(space: Space, rows: Sequence[int], top: int) -> Ranking:
    """For the rows of a, b and c: the other words nearest to b − a + c, on unit vectors."""
    return nearest(space, np.array([-1, 1, 1], np.float32) @ space.units(rows), rows, top)


def odd_one_out(space: Space, rows: Sequence[int]) -> Ranking:
    """By rising mean cosine with the others."""
    require_range(3, 10_000, the_number_of_words=len(rows))
    means = mean_cosines(space.units(rows))
    order = np.argsort(means, kind="stable")
    return Ranking._of(space, np.array(rows)[order], means[order], "mean cosine")


def nearest_to_vector(space: Space, given: Any, top: int, metric: str) -> Ranking:
    """No word is left out. A zero vector has no direction, and so no neighbours by cosine."""
    dim = space.dim
    try:
        with np.errstate(over="ignore"):
            target = np.asarray(given, np.float32)
    except (ValueError, TypeError):
        raise UsageError("this is neither a word nor a vector", f"Give a word, or {dim:,} numbers.") from None
    if target.shape != (dim,):
        cause = f"the vector has {target.size:,} numbers, and this model's have {dim:,}"
        raise UsageError(cause, "Give a vector of the same model.")
    if not np.isfinite(target).all():
        raise UsageError("the vector is not finite", "Give numbers that a 32-bit float can hold.")
    if metric == "cosine" and not target.any():
        return Ranking()
    return nearest(space, target, (), top, metric)


def context_probabilities(space: Space, objective: str | None, rows: Sequence[int], base: float = np.e) -> Array:
    """Over all context words, given the mean of some words' vectors. `base` stands in for e."""
    if space.cooccurrences is not None:
        counts = space.cooccurrences[list(rows)].sum(axis=0)
        return counts / (counts.sum() or 1)
    if space.contexts is None or objective is None:
        raise UsageError("these vectors predict no contexts", "Those that skip-gram, CBOW or counting made here do.")
    scores = space.contexts @ space.inputs(rows).mean(axis=0).astype(float) * np.log(base)
    if space.counts is None or objective == "softmax":
        return np.exp(log_softmax(scores))
    if objective == "hierarchical-softmax":
        return np.exp(log_probabilities(huffman_paths(space.counts), scores))
    return np.exp(log_softmax(scores + np.log(noise_distribution(space.counts))))


def _items(query: Any) -> list[Any]:
    """The words, numbers or rows of a list, an array, a tensor or a sparse array."""
    if hasattr(query, "toarray"):
        query = query.toarray()
    if not isinstance(query, Iterable):
        cause = f"a {type(query).__name__} is neither a word nor a vector"
        raise UsageError(cause, "Give a str, or a list of numbers.")
    return list(np.asarray(query) if hasattr(query, "__array__") else query)
