"""A map of words in two dimensions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len

from workings.core.arrays import Array
from workings.core.errors import require_range
from workings.explain.colours import PALETTE
from workings.explain.plots import Plot
from workings.explain.values import show
from workings.vectors.algorithms.tsne import tsne
from workings.vectors.queries import best_rows
from workings.vectors.space import Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_WORDS = 500
_GROUPS, _NEIGHBORS, _FEWEST_FOR_TSNE = 24, 6, 30
_WIDTH, _HEIGHT = 10, 6.5
_LETTER = np.array([0.076 / _WIDTH, 0.16 / _HEIGHT])  # as shares of the plot


def word_map(space: Space, rows: Sequence[int], neighbors: int | None, method: str | None, seed: int) -> Plot:
    """A few words come with their neighbours unless told otherwise, and many alone."""
    neighbors = _NEIGHBORS * (len(rows) < 6) if neighbors is None else neighbors
    rows = rows or [space.words.index(word) for word in telling_words(space, _GROUPS)]
    require_range(1, MOST_WORDS, the_number_of_words=len(rows) * (1 + neighbors))
    colours = {row: PALETTE[number % len(PALETTE) if neighbors else 0] for number, row in enumerate(rows)}
    for row, cosines in zip(rows, space.cosines(space.vectors(rows)) if neighbors else (), strict=False):
        colours = dict.fromkeys(best_rows(cosines, neighbors, [row]), colours[row]) | colours
    places = project(space.units(list(colours)), method, seed)
    labels = [show(space.name(row)[:24]) for row in colours]
    places = _spread(places, np.array([(cell_len(label) + 1, 1) for label in labels]) * _LETTER)

    def draw(axes: "Axes") -> None:
        for label, (row, colour), (x, y) in zip(labels, colours.items(), places, strict=True):
            weight = "bold" if neighbors and row in rows else "normal"
            axes.text(x, y, label, color=colour, fontsize=9, fontweight=weight, ha="center", va="center")
        axes.set(xlim=(-0.06, 1.06), ylim=(-0.04, 1.04))
        axes.set_axis_off()

    return Plot("A map of words", draw, _WIDTH, _HEIGHT)


def project(points: Array, method: str | None, seed: int) -> Array:
    """Into the unit square."""
    if len(points) > 3 and (method == "tsne" or (method is None and len(points) >= _FEWEST_FOR_TSNE)):
        places = tsne(points, perplexity=min(18, len(points) / 3), seed=seed % 2**32)
    else:
        left, values, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        places = np.pad((left * values).astype(float), ((0, 0), (0, 1)))[:, :2]
    return (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-6)


def frequent_words(ranked: Sequence[str]) -> list[str]:
    """Words to show: real words, and past the most frequent, which are mostly grammar."""
    words = [word for word in ranked if word[:1].isalpha()] or list(ranked)
    words = words[min(len(words) // 4, 100) :]
    return [word for word in words if len(word.encode()) > 3] or words


def telling_words(space: Space, count: int) -> list[str]:
    """Frequent words that have a close neighbour and are unlike each other."""
    candidates = frequent_words(space.words[:1500])
    units = space.units([space.words.index(word) for word in candidates])
    cosines = units @ units.T
    closeness = np.sort(cosines, axis=1)[:, -_NEIGHBORS:].mean(axis=1)
    chosen = [int(closeness[:50].argmax())]
    while len(chosen) < min(count, len(candidates)):
        merit = closeness - cosines[chosen].max(axis=0)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return [candidates[index] for index in chosen]


def _spread(places: Array, sizes: Array) -> Array:
    """Nudge labels apart until none covers another."""
    reach = (sizes[:, None] + sizes) / 2 * 1.15
    for _ in range(300):
        gaps = places[:, None] - places
        overlapping = (np.abs(gaps) < reach).all(axis=2, keepdims=True)
        places = (places + (overlapping * np.sign(gaps)).sum(axis=1) * (0.0005, 0.002)).clip(0, 1)
    return places
