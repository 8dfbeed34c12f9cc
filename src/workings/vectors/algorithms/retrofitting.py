"""Retrofitting (Faruqui et al., 2015): each word moves towards those it is linked to, and stays near its original.

q(i) = (α × original(i) + Σ β(i) × q(j)) / (α + Σ β(i)),   over the words j that are linked to i
"""

import numpy as np
from scipy import sparse

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.vectors.space import Space

_MOST_ROUNDS, _TOLERANCE = 5000, 1e-7


def links_of(space: Space, groups: list[list[str]]) -> Array:
    """Distinct rows (i, j), both ways round, between the first word of each group and the others."""
    rows = {word: space.find(word) for word in {word for group in groups for word in group}}
    pairs = {(rows[head], rows[word]) for head, *others in groups for word in others}
    links = sorted({link for i, j in pairs if i is not None and j is not None and i != j for link in ((i, j), (j, i))})
    if not links:
        raise UsageError("no two words that the lexicon links both have vectors", "Check that it is in their language.")
    return np.array(links)


def pull(originals: Array, links: Array, alpha: float, beta: float | None, anchors: Array | None = None) -> Array:
    """The fixed point. By default β is 1 over the word's links. With `anchors`, j is a row of those, which stay."""
    moving, rows, degrees = np.unique(links[:, 0], return_inverse=True, return_counts=True)
    betas = 1 / degrees if beta is None else np.full(len(degrees), float(beta))
    totals = alpha + betas * degrees
    columns, others = (
        (np.searchsorted(moving, links[:, 1]), len(moving)) if anchors is None else (links[:, 1], len(anchors))
    )
    shares = sparse.csr_array(((betas / totals)[rows], (rows, columns)), (len(moving), others))
    moved = originals[moving].astype(float)
    own = moved * (alpha / totals)[:, None]
    scale = np.abs(moved).max()
    for _ in range(_MOST_ROUNDS):
        before = moved
        moved = own + shares @ (moved if anchors is None else anchors)
        if np.abs(moved - before).max() <= _TOLERANCE * scale:
            break
    result = originals.copy()
    result[moving] = moved
    return result
