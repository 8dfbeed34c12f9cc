"""The best tree for a matrix of arc scores, as users ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.core.exact import Number, as_written
from workings.explain.working import Working
from workings.parser.decoding import DECODERS, Search, score_of
from workings.parser.tree_working import working_of

_LONGEST_EXACT = 30


@dataclass(frozen=True)
class BestTree:
    """The dependency tree with the highest score.

    Attributes
    ----------
    heads
        Each word's head. Words count from 1, and 0 is the root.
    scores
        The square array `scores[head, word]`.
    decoder, single_root
        The algorithm that found it, and whether the root could have only one child.
    chart
        What the algorithm kept on its way, which `working` shows.
    """

    heads: list[int]
    scores: Array
    decoder: str
    single_root: bool
    chart: Any

    @property
    def score(self) -> Any:
        """The sum of its arcs' scores."""
        return score_of(self.scores, self.heads)

    def working(self, words: Sequence[str] = ()) -> Working:
        """Show the tree, each cell of the algorithm's chart, and the second best tree.

        Parameters
        ----------
        words
            Their names: by default w1, w2 and so on.
        """
        if words and len(words) != len(self.heads):
            raise UsageError(f"the tree has {len(self.heads)} words, not {len(words)}", "Give a name for each.")
        search = Search(self.heads, self.scores, self.decoder, self.single_root, self.chart)
        return working_of(search, words or [f"w{n}" for n in range(1, len(self.scores))])


def best_tree(
    scores: Sequence[Sequence[Number]] | Array, algorithm: str = "eisner", *, single_root: bool = True
) -> BestTree:
    """Find the dependency tree whose arcs have the highest total score.

    Parameters
    ----------
    scores
        A row for each head, the root's first, and a column for each word. Lists are exact, for up to 30 words; a NumPy
        array is worked in floats.
    algorithm
        `eisner`, `eisner-shared` or `collins` for a projective tree, or `chu-liu-edmonds` for any.
    single_root
        Give the root only one child.

    Examples
    --------
    >>> wk.best_tree([[1, 5], [0, 2], [4, 0]]).heads
    [2, 0]
    """
    require_choice("decoder", algorithm, DECODERS)
    return BestTree(*Search.of(square_scores(scores), algorithm, single_root))


def square_scores(scores: Sequence[Sequence[Number]] | Array) -> Array:
    """With a column for the root, as the decoders take them."""
    if len(scores) < 2 or any(len(row) != len(scores) - 1 for row in scores):
        cure = "Give a row for the root and for each word, and a column for each word."
        raise UsageError("the scores have the wrong shape", cure)
    if isinstance(scores, np.ndarray):
        matrix = scores.astype(float)
        np.fill_diagonal(matrix[1:], 0)
        if not np.isfinite(matrix).all():
            raise UsageError("a score is not finite", "Give an impossible arc a very low score.")
    elif len(scores) > _LONGEST_EXACT + 1:
        raise UsageError(f"exact scores are for up to {_LONGEST_EXACT} words", "Give a NumPy array of floats.")
    else:
        cells = [
            [0 if h == w else as_written(score, "a score", -np.inf) for w, score in enumerate(row, 1)]
            for h, row in enumerate(scores)
        ]
        matrix = np.array(cells, object)
    return np.insert(matrix, 0, 0, axis=1)
