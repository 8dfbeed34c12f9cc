"""Vectors that are typed in, or weighed from a table of counts that is typed in."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from workings.core.errors import UsageError, require_choice
from workings.core.model import Card
from workings.core.options import checked
from workings.vectors.settings import AlgorithmOptions
from workings.vectors.space import Space


def from_vectors(vectors: Mapping[str, ArrayLike], contexts: Mapping[str, ArrayLike] | None) -> tuple[Space, Card]:
    try:
        matrix = np.array(list(vectors.values()), np.float32)
        outputs = None if contexts is None else np.array([contexts[word] for word in vectors], np.float32)
    except (ValueError, TypeError, KeyError):
        matrix, outputs = np.zeros(0, np.float32), None
    is_matrix = matrix.ndim == 2 and matrix.size and np.isfinite(matrix).all()
    if not is_matrix or (outputs is not None and outputs.shape != matrix.shape):
        raise UsageError("these are not vectors of one length", "Give each word the same number of finite numbers.")
    settings = {"algorithm": "given"} | ({} if contexts is None else {"objective": "softmax"})
    return Space(Space.lexicon_of(vectors), matrix, None, outputs), Card(settings)


def from_counts(
    counts: Mapping[str, Sequence[float]], columns: Sequence[str], algorithm: str, shift: float, smoothing: float
) -> tuple[Space, Card]:
    from scipy.sparse import csr_array

    from workings.vectors.training import weigh

    require_choice("algorithm for a table", algorithm, ("ppmi", "co-occurrence"))
    settings = {"algorithm": algorithm, **checked(AlgorithmOptions, {"shift": shift, "smoothing": smoothing})}
    if not counts or not all(_are_counts(row, len(columns)) for row in counts.values()):
        raise UsageError("this is not a table of counts", "Give each word a count of 0 or more for each column.")
    table = csr_array(np.array(list(counts.values()), float))
    return Space(Space.lexicon_of(counts), weigh(table, settings), None, None, table, list(columns)), Card(settings)


def _are_counts(row: Sequence[float], length: int) -> bool:
    return len(row) == length and all(0 <= count < np.inf for count in row)
