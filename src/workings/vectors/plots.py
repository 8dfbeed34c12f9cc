"""A map of words in two dimensions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len

from workings.core.arrays import Array
from workings.explain.plots import PALETTE, as_svg, new_plot
from workings.explain.values import show

if TYPE_CHECKING:
    from workings.vectors.model import Vectors

_WIDTH, _HEIGHT = 10, 6.5
_LETTER = np.array([0.076 / _WIDTH, 0.16 / _HEIGHT])  # as shares of the plot


def word_map(vectors: "Vectors", groups: Sequence[Sequence[str]], seed: int = 0) -> str:
    """By t-SNE on cosines, with a colour for each group. It takes at least three words."""
    from sklearn.manifold import TSNE

    words = [(word, PALETTE[number % len(PALETTE)]) for number, group in enumerate(groups) for word in group]
    points = vectors.unit_vectors[[vectors.row(word) for word, _ in words]]
    projection = TSNE(perplexity=min(18, len(words) / 3), init="random", method="exact", random_state=seed % 2**32)
    places = projection.fit_transform(points).astype(float)
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    labels = [show(word[:24]) for word, _ in words]
    places = _spread(places, np.array([(cell_len(label) + 1, 1) for label in labels]) * _LETTER)
    with new_plot(_WIDTH, _HEIGHT) as axes:
        for label, (_, colour), (x, y) in zip(labels, words, places, strict=True):
            axes.text(x, y, label, color=colour, fontsize=9, ha="center", va="center")
        axes.set(xlim=(-0.06, 1.06), ylim=(-0.04, 1.04))
        axes.set_axis_off()
        return as_svg(axes)


def _spread(places: Array, sizes: Array) -> Array:
    """Nudge labels apart until none covers another."""
    reach = (sizes[:, None] + sizes) / 2 * 1.15
    for _ in range(300):
        gaps = places[:, None] - places
        overlapping = (np.abs(gaps) < reach).all(axis=2, keepdims=True)
        places = (places + (overlapping * np.sign(gaps)).sum(axis=1) * (0.0005, 0.002)).clip(0, 1)
    return places
