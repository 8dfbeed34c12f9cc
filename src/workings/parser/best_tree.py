"""The best tree for a matrix of arc scores, by any of the decoders, and its working."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.core.exact import Number, as_written
from workings.explain.steps import Arcs, Formula, Note, Step, Table
from workings.explain.values import Quoted, Value
from workings.explain.working import Working
from workings.parser.algorithms import chu_liu_edmonds, collins, eisner

DECODERS = ("eisner", "eisner-shared", "collins", "chu-liu-edmonds")
_LONGEST_EXACT, _LONGEST_SHOWN = 30, 14


def decode(scores: Array, decoder: str, single_root: bool) -> tuple[list[int], Any]:
    """Of a square scores[head, word]. Past its length, Collins's algorithm gives way to Eisner's, which agrees."""
    if decoder == "chu-liu-edmonds":
        return chu_liu_edmonds.decode(scores, single_root)
    if decoder == "collins" and len(scores) <= collins.LONGEST:
        return collins.decode(scores, single_root)
    return eisner.decode(scores, single_root, shared=decoder == "eisner-shared")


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

    @classmethod
    def _of(cls, scores: Array, decoder: str, single_root: bool) -> "BestTree":
        heads, chart = decode(scores, decoder, single_root)
        return cls(heads, scores, decoder, single_root, chart)

    @property
    def score(self) -> Any:
        """The sum of its arcs' scores."""
        return sum(self._terms())

    def _steps(self, words: Sequence[str]) -> list[Step]:
        names, size = [Quoted(name) for name in ("ROOT", *words)], len(self.scores)
        total = Formula("score", " + ".join(["{}"] * (size - 1)), list(map(_short, self._terms())), _short(self.score))
        if size > _LONGEST_SHOWN:
            return [total, Note(f"Charts are shown for up to {_LONGEST_SHOWN - 1} words.")]
        rows = [
            [names[h], *(None if h == w else _short(self.scores[h, w]) for w in range(1, size))] for h in range(size)
        ]
        arcs = Table("Arc scores", ["head \\ word", *names[1:]], rows, [(h, w) for w, h in enumerate(self.heads, 1)])
        if isinstance(self.chart, eisner.Chart):
            return [arcs, *self._eisner_steps(names), total]
        if self.decoder == "collins":
            return [arcs, self._collins_table(names), total]
        cycles = [", ".join(f"{names[head]} → {names[word]}" for head, word in found.arcs) for found in self.chart]
        notes = [Note(f"These best arcs close a cycle, which becomes one node: {cycle}.") for cycle in cycles]
        return [arcs, *(notes or [Note("The best heads form no cycle.")]), total]

    def working(self, words: Sequence[str] = ()) -> Working:
        """Show the tree, the scores, and the algorithm's chart.

        Parameters
        ----------
        words
            Their names: by default w1, w2 and so on.
        """
        words, blanks = words or [f"w{n}" for n in range(1, len(self.scores))], [""] * len(self.heads)
        steps = [Arcs(words, blanks, self.heads, blanks), *self._steps(words)]
        return Working(f"The best tree, by {self.decoder}", {"heads": self.heads, "score": self.score}, steps)

    def _terms(self) -> list[Any]:
        return [self.scores[head, word] for word, head in enumerate(self.heads, 1)]

    def _eisner_steps(self, names: Sequence[str]) -> list[Step]:
        chart, first, places = self.chart, int(self.single_root), range(len(names))
        is_shared = self.decoder == "eisner-shared"

        def table(caption: str, values: Array, splits: Array, is_upper: bool) -> Table:
            def cell(h: int, e: int) -> Value:
                if h == e or not e or (is_upper and e < h):
                    return None
                return Formula("", "{} ({})", (_short(values[h, e]), splits[h, e]), 0).filled()

            columns = ["", *(f"{e} {names[e]}" for e in places[1:])]
            rows = [[f"{h} {names[h]}", *(cell(h, e) for e in places[1:])] for h in places[first:]]
            spans = product(places[first:], places[1:]) if values is chart.complete else ()
            sources = [((h - first, e), (int(splits[h, e]) - first, e)) for h, e in spans if h != e]
            return Table(caption, columns, rows, sources=sources, order="spans" if first else "spans-from-root")

        if is_shared:
            opened = "Open spans between two words, without their arc (the left half's last word)"
        else:
            opened = "Open spans, from a head to its dependent (the left half's last word)"
        closed = "Closed spans, from a head to their end (the head's outermost dependent)"
        steps: list[Step] = [
            table(opened, chart.incomplete, chart.splits, is_shared),
            table(closed, chart.complete, chart.dependents, False),
        ]
        if self.single_root:
            parts = [(self.scores[0, w], chart.complete[w, 1], chart.complete[w, -1]) for w in places[1:]]
            rows = [[name, *map(_short, (*part, sum(part)))] for name, part in zip(names[1:], parts, strict=True)]
            columns = ["word", "arc", "left span", "right span", "total"]
            steps.append(Table("The root's child", columns, rows, [(self.heads.index(0), 4)]))
        return steps

    def _collins_table(self, names: Sequence[str]) -> Table:
        spans = [(i, i + width) for width in range(1, len(names)) for i in range(self.single_root, len(names) - width)]
        rows = [
            [
                f"{i}–{j}",
                *(_short(self.chart[i, j, h]) if i <= h <= (j if i else 0) else None for h in range(len(names))),
            ]
            for i, j in spans
        ]
        return Table("The best score of each span, by its head", ["span", *names], rows)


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
    return BestTree._of(np.insert(matrix, 0, 0, axis=1), algorithm, single_root)


def _short(score: Any) -> Any:
    return round(float(score), 1) if isinstance(score, float) else score
